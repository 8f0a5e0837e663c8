//! The internals of the `ratchet` binary. The command line is the supported interface; this API changes freely.

pub mod cli;
pub mod dataset;
pub mod mcp;
pub mod metrics;
pub mod ops;
pub mod project;
pub mod store;
pub mod text;
