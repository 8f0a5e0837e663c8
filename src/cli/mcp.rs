//! `ratchet mcp`.

use super::metrics::StoreArgs;
use super::output::Exit;
use crate::ops::{Access, Effect, TABLE};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Serve only the five tools that need no store
    #[arg(long, conflicts_with = "db")]
    stateless: bool,
    #[command(flatten)]
    store: StoreArgs,
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let mut context = args.store.context(Access::Below)?;
    if args.stateless {
        let stateless = TABLE.iter().filter(|entry| entry.effect == Effect::Stateless);
        (context.stateful, context.operations) = (false, stateless.map(|entry| entry.name).collect());
    }
    crate::mcp::serve(context)?;
    Ok(Exit::Pass)
}
