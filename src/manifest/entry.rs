//! One entry of the manifest.

use std::num::NonZeroUsize;

use schemars::JsonSchema;
use serde::Deserialize;

use super::binding::ScriptedCheck;
use super::metric::Quality;
use super::producer::Producer;
use crate::condition::Pattern;
use crate::record::{Direction, InvariantKind};
use crate::source::SourceError;
use crate::yaml::{Glob, Node, Text, Timeout};

#[derive(Debug, Clone, PartialEq)]
pub struct Invariant {
    pub id: Text,
    pub active: bool,
    pub timeout: Option<Timeout>,
    pub rule: Rule,
}

/// The keys that every kind has.
#[derive(Deserialize, JsonSchema)]
pub struct Shared {
    /// Unique in the manifest.
    pub id: Text,
    /// Only active invariants are enforced.
    pub active: bool,
    pub description: Option<String>,
    /// For each of its commands.
    pub timeout: Option<Timeout>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Rule {
    Deterministic(ScriptedCheck),
    Monotonic(Monotonic),
    Snapshot(Snapshot),
    Mutation(Mutation),
    Suite(Suite),
    Metric(Quality),
}

/// A number that must not get worse than in the baseline.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Monotonic {
    /// `scenario-count`, or any name if there is a `produce`.
    pub measure: Text,
    pub produce: Option<MeasureCommand>,
    /// `down` for what must not grow.
    #[serde(default)]
    pub direction: Direction,
    /// How much worse still passes.
    #[serde(default)]
    pub tolerance: f64,
}

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MeasureCommand {
    /// Prints one number, unless there is a `match`.
    pub run: Text,
    /// Captures the number from stdout.
    #[serde(rename = "match")]
    pub pattern: Option<Pattern>,
    /// The exit statuses that mean the command worked.
    #[serde(default = "only_zero")]
    pub exit: Vec<i32>,
}

fn only_zero() -> Vec<i32> {
    vec![0]
}

/// Output that must equal a checked-in file.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Snapshot {
    /// From the project root.
    pub golden: Text,
    pub produce: Producer,
}

/// Seeded faults that the tests must notice.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Mutation {
    /// The project's test command.
    pub test: Text,
    /// The most mutants to try.
    pub budget: NonZeroUsize,
    /// The fewest that must be killed or survive.
    pub threshold: NonZeroUsize,
    /// Default: the configured agent if there is one, else `builtin`.
    pub seeder: Option<Seeder>,
    #[serde(default)]
    pub scope: MutationScope,
    /// Seed only these files.
    #[serde(default)]
    pub include: Vec<Glob>,
    #[serde(default)]
    pub exclude: Vec<Glob>,
    /// A mutant that fails this command is unviable.
    pub build: Option<Text>,
    #[serde(default)]
    pub survivors: Survivors,
    /// Survivors that do not fail the invariant.
    #[serde(default)]
    pub allow: Vec<Allowance>,
    /// `false` makes one edit and runs the whole test command for each mutant.
    #[serde(default = "yes")]
    pub accelerate: bool,
}

fn yes() -> bool {
    true
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Seeder {
    Builtin,
    Agent,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum MutationScope {
    #[default]
    Project,
    /// Only lines changed since the base.
    Changed,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Survivors {
    #[default]
    None,
    /// Tolerate those in the baseline, and those in old code that it never tried.
    Known,
}

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Allowance {
    /// The mutant's id.
    pub id: Text,
    pub reason: Text,
}

/// The project's own tests, which a change may not weaken.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Suite {
    /// The project's test command.
    pub test: Text,
    /// The files that make up the tests. Default: each ecosystem's test, fixture and runner-config files.
    pub tests: Option<Vec<Glob>>,
    /// The JUnit reports that the command writes, if it does not write to `$RATCHET_JUNIT`.
    pub junit: Option<Glob>,
    /// Whether to run the base's tests against the new code.
    #[serde(default = "yes")]
    pub replay: bool,
    /// How many faults to try when a change edits or removes tests. Default: 300, or 30 where each needs a whole run.
    pub budget: Option<NonZeroUsize>,
}

/// How many faults a suite tries, by whether only the tests that reach them have to run.
#[derive(Debug, Clone, Copy)]
pub struct Budget {
    pub with_reach: usize,
    pub whole_runs: usize,
}

impl Suite {
    pub fn budget(&self) -> Budget {
        let or = |default| self.budget.map_or(default, NonZeroUsize::get);
        Budget { with_reach: or(300), whole_runs: or(30) }
    }

    pub fn tries_as_many_as(&self, other: &Self) -> bool {
        let (ours, theirs) = (self.budget(), other.budget());
        ours.with_reach >= theirs.with_reach && ours.whole_runs >= theirs.whole_runs
    }
}

impl Invariant {
    const SHARED_KEYS: [&str; 5] = ["id", "kind", "active", "description", "timeout"];

    pub(super) fn read(node: &Node) -> Result<Self, SourceError> {
        let keys = &Self::SHARED_KEYS;
        let rule = match node.kind()? {
            InvariantKind::Deterministic => Rule::Deterministic(node.read_without(keys)?),
            InvariantKind::Monotonic => Rule::Monotonic(node.read_without(keys)?),
            InvariantKind::Snapshot => Rule::Snapshot(node.read_without(keys)?),
            InvariantKind::Mutation => Rule::Mutation(node.read_without(keys)?),
            InvariantKind::Suite => Rule::Suite(node.read_without(keys)?),
            InvariantKind::Metric => Rule::Metric(node.read_without::<Quality>(keys)?.checked(node)?),
        };
        let Shared { id, active, timeout, .. } = node.read()?;
        match &rule {
            Rule::Mutation(Mutation { threshold, budget, .. }) if threshold > budget => {
                Err(node
                    .error_at("threshold", format!("{threshold} can never be met with a budget of {budget}; lower it")))
            }
            Rule::Monotonic(monotonic) if monotonic.tolerance < 0.0 => {
                Err(node.error_at("tolerance", "must not be negative"))
            }
            Rule::Monotonic(Monotonic { produce: Some(produce), .. }) if produce.exit.is_empty() => {
                Err(node.error_at("produce", "`exit` must list at least one status"))
            }
            _ => Ok(Self { id, active, timeout, rule }),
        }
    }
}
