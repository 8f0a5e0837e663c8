//! `ratchet eval run`.

use std::num::NonZeroUsize;

use super::{filter, publish};
use crate::cli::output::Exit;
use crate::config::JudgeMode;
use crate::gate::{self, Options, Switches};
use crate::project::Project;
use crate::record::{Contributor, Shard};
use crate::{interrupt, text};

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
    #[command(flatten)]
    sign_off: publish::SignOff,
    /// How many commands run at once [default: the CPU count]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Stop trying mutants at the first survivor
    #[arg(long)]
    fail_fast: bool,
    /// Do part K of N of the cases and mutants; `eval merge` joins the parts
    #[arg(long, value_name = "K/N", value_parser = shard)]
    shard: Option<Shard>,
    #[command(flatten)]
    reports: publish::Reports,
}

fn shard(written: &str) -> Result<Shard, &'static str> {
    let read = |(index, count): (&str, &str)| {
        Some(Shard { index: index.trim().parse().ok()?, count: count.trim().parse().ok()? })
    };
    let shard = written.split_once('/').and_then(read).filter(|shard| (1..=shard.count).contains(&shard.index));
    shard.ok_or("write K/N with K from 1 to N, such as 1/3")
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
        accept: args.sign_off.ids(),
        shard: args.shard,
        fail_fast: args.fail_fast,
    };
    publish::verdict(project, &gate::run(project, &options)?, &args.reports, json)
}
