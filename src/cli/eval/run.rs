//! `ratchet eval run`.

use std::num::NonZeroUsize;

use super::filter;
use crate::cli::output::{self, Exit};
use crate::config::JudgeMode;
use crate::gate::{self, Options, Switches};
use crate::project::Project;
use crate::record::Contributor;
use crate::{interrupt, report, text};

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    filter: filter::Args,
    /// Judge skipped cases too
    #[arg(long)]
    include_skipped: bool,
    /// Use these contributors instead of the config's: deterministic, llm-judge, invariants, regression, integrity
    #[arg(long, value_name = "IDS", value_parser = contributors)]
    gate: Option<Contributors>,
    /// Of the contributors that are on, use only these
    #[arg(long, value_name = "IDS", value_parser = contributors)]
    only: Option<Contributors>,
    /// Switch the llm-judge contributor off
    #[arg(long)]
    no_llm_judge: bool,
    /// Switch the invariants contributor off
    #[arg(long)]
    no_invariants: bool,
    #[arg(long, hide = true)]
    judge: Option<JudgeMode>,
    /// Do not read the baseline, so that a broken one can be replaced
    #[arg(long)]
    no_baseline: bool,
    /// The commit or branch that the change started from
    #[arg(long, value_name = "REF", env = "RATCHET_BASE", hide_env_values = true)]
    base: Option<String>,
    /// Sign off an integrity finding by its id, or `all`
    #[arg(long, value_name = "ID", env = "RATCHET_ACCEPT", hide_env_values = true, value_delimiter = ',')]
    accept: Vec<String>,
    /// How many commands run at once [default: the CPU count]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Stop trying mutants at the first survivor
    #[arg(long)]
    fail_fast: bool,
}

#[derive(Debug, Clone)]
struct Contributors(Vec<Contributor>);

fn contributors(list: &str) -> Result<Contributors, String> {
    let names = Contributor::ALL.map(|contributor| text::name(&contributor));
    let find = |id: &str| {
        let position = names.iter().position(|name| name == id);
        position.map(|at| Contributor::ALL[at]).ok_or(format!("unknown contributor `{id}`; use {}", names.join(", ")))
    };
    list.split(',').map(str::trim).filter(|id| !id.is_empty()).map(find).collect::<Result<_, _>>().map(Contributors)
}

pub fn run(project: &Project, args: Args, json: bool) -> anyhow::Result<Exit> {
    interrupt::catch()?;
    let off = [(args.no_llm_judge, Contributor::LlmJudge), (args.no_invariants, Contributor::Invariants)];
    let options = Options {
        filter: args.filter.into(),
        switches: Switches {
            gate: args.gate.map(|list| list.0),
            only: args.only.map(|list| list.0),
            judge: args.judge,
            off: off.into_iter().filter_map(|(flag, contributor)| flag.then_some(contributor)).collect(),
        },
        include_skipped: args.include_skipped,
        no_baseline: args.no_baseline,
        jobs: args.jobs.map(usize::from),
        base: args.base.filter(|base| !base.trim().is_empty()),
        accept: args.accept.iter().flat_map(|ids| ids.split_whitespace()).map(str::to_owned).collect(),
        fail_fast: args.fail_fast,
    };
    let run = gate::run(project, &options)?;
    if json {
        output::print_json(&report::json::view(&run))?;
    } else {
        output::print(&report::terminal::render(&run, "run"))?;
    }
    Ok(if run.interrupted { Exit::Interrupted } else { Exit::from_passed(run.passed()) })
}
