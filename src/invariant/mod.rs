//! Evaluates one invariant to pass, fail or unevaluable. A file for each kind.

mod context;
mod deterministic;
mod evaluate;
mod metric;
mod monotonic;
mod mutation;
mod snapshot;
mod suite;

pub use context::{Context, Disk, Files, Standing};
pub use evaluate::{evaluate, evaluate_all};
pub use snapshot::{golden_diff, produce};

pub use crate::mutation::conclude as conclude_mutation;

#[cfg(test)]
mod tests;
