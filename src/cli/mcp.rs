//! `ratchet mcp`.

use super::output::Exit;

#[derive(Debug, clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> anyhow::Result<Exit> {
    anyhow::bail!("this command is not built yet")
}
