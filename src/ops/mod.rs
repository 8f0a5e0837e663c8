//! The metrics operations, written once for the command line and the MCP server.

mod about;
mod arguments;
mod baselines;
mod benchmarks;
mod context;
mod error;
mod eval_sets;
mod evaluate;
mod progress;
mod reply;
mod reports;
mod results;
mod runs;
mod table;

pub use context::{Access, Context};
pub use error::Error;

pub use reply::{Object, Reply, Trend, View};
pub use table::{Effect, Entry, Request, TABLE};
