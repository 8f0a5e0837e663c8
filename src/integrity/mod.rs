//! The change against its base: a file for each rule.

mod baseline;
mod bindings;
mod config;
mod edits;
mod files;
mod findings;
mod gate_files;
mod invariants;
mod lost;
mod pairing;
mod protection;
mod scenarios;
mod sides;
mod suites;
mod trial;

pub use config::is_on;
pub use findings::accept;
pub use gate_files::compare_files;
pub use protection::replay;
pub use suites::{compare_tests, suites};

#[cfg(test)]
mod tests;
