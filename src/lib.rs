//! The internals of the `ratchet` binary. The command line is the supported interface; this API changes freely.

pub mod cli;
pub mod project;
pub mod text;
