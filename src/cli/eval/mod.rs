//! `ratchet eval`.

mod baseline;
mod filter;
mod golden;
mod list;
mod merge;
mod publish;
mod record;
mod replay;
mod report;
mod run;
mod set;

pub use publish::SignOff;

use super::output::Exit;
use crate::project::Project;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Print one JSON document
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// List the cases in scope and their bindings
    Set(filter::Args),
    /// Judge the cases, evaluate the invariants, store the run and print the verdict
    Run(run::Args),
    /// Show a stored run
    Report(report::Args),
    /// Make a run the baseline
    Baseline(baseline::Args),
    /// Override one case's verdict in a stored run
    Record(record::Args),
    /// List the stored runs, newest first
    List(list::Args),
    /// Apply a stored mutant in a copy and run the tests again
    Replay(replay::Args),
    /// Show how snapshots differ from their goldens, and rewrite the goldens
    Golden(golden::Args),
    /// Join the runs of `eval run --shard` into one verdict
    Merge(merge::Args),
}

pub fn run(Args { json, command }: Args) -> anyhow::Result<Exit> {
    let project = &Project::find(&std::env::current_dir()?)?;
    match command {
        Command::Set(args) => set::run(project, args, json),
        Command::Run(args) => run::run(project, args, json),
        Command::Report(args) => report::run(project, args, json),
        Command::Baseline(args) => baseline::run(project, args, json),
        Command::Record(args) => record::run(project, args, json),
        Command::List(args) => list::run(project, args, json),
        Command::Replay(args) => replay::run(project, args, json),
        Command::Merge(args) => merge::run(project, args, json),
        Command::Golden(args) => golden::run(project, args, json),
    }
}
