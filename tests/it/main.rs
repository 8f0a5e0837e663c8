//! Tests of the real binary, a file per topic. Those marked `#[ignore]` need another runtime; `.ci/run` runs them.

mod agents;
mod examples;
mod gate;
mod integrity;
mod metrics;
mod mutation;
mod reports;
mod structure;
mod support;
