//! The flags of `ratchet init` that put the gate into a CI job or an agent's loop.

use crate::init::Scaffold;

#[derive(Debug, clap::Args)]
#[group(skip)]
pub struct Args {}

/// Writes the files, and returns what the user still has to do.
pub fn apply(_: &Args, _: &mut Scaffold) -> anyhow::Result<Vec<String>> {
    Ok(Vec::new())
}
