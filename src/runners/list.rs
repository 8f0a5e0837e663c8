//! The one list of adapters.

use super::adapter::Adapter;
use super::call::Runner;
use super::{cargo, go, jest, mocha, nextest, node, pytest, tape, vitest};

pub fn adapter_of(runner: Runner) -> Adapter {
    match runner {
        Runner::Cargo => cargo::ADAPTER,
        Runner::Nextest => nextest::ADAPTER,
        Runner::Pytest => pytest::ADAPTER,
        Runner::Node => node::ADAPTER,
        Runner::Jest => jest::ADAPTER,
        Runner::Vitest => vitest::ADAPTER,
        Runner::Mocha => mocha::ADAPTER,
        Runner::Tape => tape::ADAPTER,
        Runner::Go => go::ADAPTER,
    }
}
