//! Runs the gate, and acts on its stored runs.

mod comparison;
mod merge;
mod promote;
mod reminders;
mod run;
mod shard;
mod stored;
mod switches;

pub use merge::{MergeError, merge};
pub use promote::{PromoteError, promote};
pub use reminders::Reminders;
pub use run::{GateError, Options, run};
pub use stored::{OverrideError, open, record_override};
pub use switches::Switches;
