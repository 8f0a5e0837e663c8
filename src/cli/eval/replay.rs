//! `ratchet eval replay`.

use crate::cli::output::Exit;
use crate::project::Project;

#[derive(Debug, clap::Args)]
pub struct Args {}

pub fn run(_: &Project, _: Args, _: bool) -> anyhow::Result<Exit> {
    anyhow::bail!("this command is not built yet")
}
