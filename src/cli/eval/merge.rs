//! `ratchet eval merge`.

use std::path::PathBuf;

use super::publish;
use crate::cli::output::Exit;
use crate::gate;
use crate::project::Project;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Each shard's file from .ratchet/evals/runs, with its folder of evidence beside it
    #[arg(value_name = "RUN_FILE", required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    sign_off: publish::SignOff,
    #[command(flatten)]
    reports: publish::Reports,
}

pub fn run(project: &Project, args: Args, json: bool) -> anyhow::Result<Exit> {
    publish::verdict(project, &gate::merge(project, &args.files, &args.sign_off.ids())?, &args.reports, json)
}
