//! `ratchet eval report`.

use crate::cli::output::{self, Exit};
use crate::project::Project;
use crate::{gate, report};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The run to show [default: the latest]
    #[arg(long, value_name = "ID")]
    run: Option<String>,
    /// Exit 1 if the run failed
    #[arg(long)]
    check: bool,
}

pub fn run(project: &Project, args: Args, json: bool) -> anyhow::Result<Exit> {
    let run = gate::open(project, args.run.as_deref())?;
    if json {
        output::print_json(&report::json::view(&run))?;
    } else {
        output::print(&report::terminal::render(&run, "report"))?;
    }
    Ok(Exit::from_passed(run.passed() || !args.check))
}
