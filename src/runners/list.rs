//! The one list of runners.

use super::adapter::Adapter;
use super::call::Runner;
use super::{cargo, go, jest, mocha, nextest, node, pytest, tape, vitest};

pub const ADAPTERS: &[Adapter] = &[
    cargo::ADAPTER,
    nextest::ADAPTER,
    pytest::ADAPTER,
    node::ADAPTER,
    jest::ADAPTER,
    vitest::ADAPTER,
    mocha::ADAPTER,
    tape::ADAPTER,
    go::ADAPTER,
];

pub fn adapter_of(runner: Runner) -> Adapter {
    *ADAPTERS.iter().find(|adapter| adapter.runner == runner).expect("a call is recognised by this list")
}

/// As users call them, for a sentence.
pub fn names() -> String {
    let names: Vec<&str> = ADAPTERS.iter().map(|adapter| adapter.runner.0).collect();
    format!("{} or {}", names[..names.len() - 1].join(", "), names[names.len() - 1])
}
