//! `ratchet eval baseline`.

use serde_json::json;

use crate::cli::output::{self, Exit};
use crate::project::{BASELINE, Project};
use crate::store::runs;
use crate::{gate, text};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The run to promote [default: the latest]
    #[arg(value_name = "ID")]
    run: Option<String>,
    /// Promote a run that is weaker than the baseline, or replace a broken baseline
    #[arg(long)]
    force: bool,
}

pub fn run(project: &Project, args: Args, json: bool) -> anyhow::Result<Exit> {
    let run = runs::load(project, args.run.as_deref())?;
    let promotion = gate::promote(project, &run, args.force)?;
    if json {
        output::print_json(
            &json!({"baseline": {"runId": run.run_id}, "changed": promotion.changed, "lost": promotion.lost}),
        )?;
    } else {
        let lost: String = promotion.lost.iter().map(|loss| format!("Given up: {loss}\n")).collect();
        let next = if promotion.changed {
            format!("Commit {BASELINE}.")
        } else {
            "It promises the same as before.".to_owned()
        };
        output::print(&text::printable(&format!("{lost}Run {} is the baseline. {next}\n", run.run_id)))?;
    }
    Ok(Exit::Pass)
}
