//! Tests of the real binary, a file per topic. Those marked `#[ignore]` need another runtime; `.ci/run` runs them.

mod metrics;
mod support;
