//! The flags of `ratchet init` that put the gate into a CI job or an agent's loop.

use crate::config::Preset;
use crate::init::Scaffold;
use crate::init::integration::{Ci, add_hook, add_schemas};

#[derive(Debug, clap::Args)]
#[group(skip)]
pub struct Args {
    /// Write a CI job that runs the gate
    #[arg(long, value_name = "SYSTEM")]
    ci: Option<Ci>,
    /// Run the gate whenever this coding agent wants to stop; may be repeated
    #[arg(long, value_name = "AGENT", value_delimiter = ',')]
    hook: Vec<Preset>,
}

/// Writes the files, and returns what the user still has to do.
pub fn apply(args: &Args, scaffold: &mut Scaffold) -> anyhow::Result<Vec<String>> {
    add_schemas(scaffold)?;
    let mut to_do = Vec::from_iter(args.ci.map(|ci| ci.add_job(scaffold)).transpose()?);
    for agent in &args.hook {
        to_do.push(add_hook(scaffold, *agent)?);
    }
    Ok(to_do)
}
