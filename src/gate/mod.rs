//! Runs the gate, and acts on its stored runs.

mod comparison;
mod promote;
mod run;
mod stored;
mod switches;

pub use promote::{PromoteError, promote};
pub use run::{GateError, Options, run};
pub use stored::{OverrideError, open, record_override};
pub use switches::Switches;
