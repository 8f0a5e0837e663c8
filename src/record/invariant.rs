//! The outcome of an invariant.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::mutant::{MutantRecord, MutationSummary};
use super::suite::SuiteResults;
use crate::metrics::{Metric, Scores};

/// The built-in measure. It counts what is declared, so by itself it checks nothing.
pub const SCENARIO_COUNT: &str = "scenario-count";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum InvariantKind {
    Deterministic,
    Monotonic,
    Snapshot,
    Mutation,
    Suite,
    Metric,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Pass,
    Fail,
    /// Could not be checked, which is a violation too.
    #[default]
    Unevaluable,
}

/// The way in which a measure may move.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    #[default]
    Up,
    Down,
}

impl Direction {
    /// Whether `now` is worse than `before` by more than `tolerance`.
    pub fn worsened(self, before: f64, now: f64, tolerance: f64) -> bool {
        let loss = if self == Self::Up { before - now } else { now - before };
        // 80.3 - 80.2 is a little over 0.1 in binary, and must still be within a tolerance of 0.1.
        let rounding = if tolerance > 0.0 { 4.0 * f64::EPSILON * before.abs().max(now.abs()) } else { 0.0 };
        loss > tolerance + rounding
    }
}

/// The value of a measure in one run.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Reading {
    pub name: String,
    pub value: f64,
    pub baseline: Option<f64>,
    pub direction: Direction,
    pub tolerance: f64,
}

/// What one score was held to.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Bar {
    pub require: f64,
    pub baseline: Option<f64>,
    /// The score meets `require`, and the baseline too if there is a tolerance.
    pub met: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Outcome {
    pub id: String,
    pub kind: InvariantKind,
    pub status: Status,
    pub measure: String,
    pub evidence: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub artifacts: Vec<MutantRecord>,
    /// More evidence: a unified diff, or the end of a command's output.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    /// What to do about a violation.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub remedy: Option<String>,
    /// Of a violated entry, in the manifest.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reading: Option<Reading>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mutation: Option<MutationSummary>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub suite: Option<SuiteResults>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub metric: Option<Scores>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub bars: BTreeMap<Metric, Bar>,
    /// How much worse than in the baseline the scores of `metric` may be.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tolerance: Option<f64>,
}

impl Outcome {
    /// An outcome that is a violation until it is told otherwise.
    pub fn new(id: &str, kind: InvariantKind, measure: String) -> Self {
        Self {
            id: id.to_owned(),
            kind,
            status: Status::Unevaluable,
            measure,
            evidence: String::new(),
            artifacts: Vec::new(),
            detail: None,
            remedy: None,
            line: None,
            reading: None,
            mutation: None,
            suite: None,
            metric: None,
            bars: BTreeMap::new(),
            tolerance: None,
        }
    }

    pub fn pass(self, evidence: impl Into<String>) -> Self {
        Self { status: Status::Pass, evidence: evidence.into(), remedy: None, ..self }
    }

    pub fn fail(self, evidence: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { status: Status::Fail, evidence: evidence.into(), remedy: Some(remedy.into()), ..self }
    }

    pub fn unevaluable(self, evidence: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { status: Status::Unevaluable, ..self.fail(evidence, remedy) }
    }

    pub fn with_detail(self, detail: String) -> Self {
        Self { detail: Some(detail).filter(|detail| !detail.trim().is_empty()), ..self }
    }

    pub fn is_violation(&self) -> bool {
        self.status != Status::Pass
    }

    pub fn counts_scenarios(&self) -> bool {
        self.kind == InvariantKind::Monotonic && self.measure.split(": ").next() == Some(SCENARIO_COUNT)
    }
}

#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct InvariantGate {
    pub outcomes: Vec<Outcome>,
    pub failing: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub load_error: Option<String>,
}

impl InvariantGate {
    pub fn of(outcomes: Vec<Outcome>) -> Self {
        let failing = outcomes.iter().filter(|outcome| outcome.is_violation()).map(|o| o.id.clone()).collect();
        Self { outcomes, failing, load_error: None }
    }

    pub fn unloadable(error: String) -> Self {
        Self { outcomes: Vec::new(), failing: vec!["invariants.yaml".to_owned()], load_error: Some(error) }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2000, rng_seed: prop::test_runner::RngSeed::Fixed(3), ..Default::default() })]

        #[test]
        fn a_worse_measure_or_a_higher_baseline_or_less_tolerance_never_turns_a_fail_into_a_pass(
            [before, now] in prop::array::uniform2(-20..20),
            [tolerance, step] in prop::array::uniform2(0..10),
            unit in prop::sample::select(vec![1e-9, 0.1, 1.0, 1e15]),
            (direction, sign) in prop::sample::select(vec![(Direction::Up, 1), (Direction::Down, -1)]),
        ) {
            let fails = |before: i32, now: i32, tolerance: i32| {
                let [before, now, tolerance] = [sign * before, sign * now, tolerance].map(|it| f64::from(it) * unit);
                direction.worsened(before, now, tolerance)
            };
            let failed = fails(before, now, tolerance);
            prop_assert_eq!(failed, before - now > tolerance);
            prop_assert!(!failed || fails(before, now - step, tolerance) && fails(before + step, now, tolerance));
            prop_assert!(!failed || fails(before, now, (tolerance - step).max(0)));
        }
    }
}
