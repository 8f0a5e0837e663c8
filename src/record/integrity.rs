//! How a change compares with its base.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The commit that a change started from.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Base {
    pub commit: String,
    /// How it was found, such as "merge base with origin/main".
    pub source: String,
}

#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Integrity {
    /// The base commit. Null outside git and before the first commit, where there is nothing to compare.
    pub base: Option<String>,
    pub findings: Vec<Finding>,
    /// Why the comparison could not be made, and what to do. No sign-off covers this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// What was and was not compared.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum FindingRule {
    InvariantWeakened,
    ConfigWeakened,
    ScenarioWeakened,
    BindingChanged,
    FixtureChanged,
    GoldenChanged,
    BaselineLowered,
    BaseUnreadable,
    ProtectedFileChanged,
    BaseTestFails,
    TestLost,
    MutantLost,
}

/// A way in which the change checks less than its base.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Finding {
    /// Short, and the same for the same weakening.
    pub id: String,
    pub rule: FindingRule,
    pub message: String,
    /// From the project root.
    pub path: String,
    pub line: Option<usize>,
    pub accepted: bool,
    /// What the base had.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub before: Option<String>,
    /// What the change has.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub after: Option<String>,
    /// More evidence: a unified diff, or a runner's output.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    /// The faults behind `mutant-lost`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub mutants: Vec<LostMutant>,
}

/// A fault that the base's tests notice, and the change's do not.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct LostMutant {
    /// What `ratchet eval replay` takes.
    pub id: String,
    /// From the project root.
    pub path: String,
    pub line: usize,
    pub diff: String,
    /// The base's tests that fail with it, where the runner names them.
    pub caught_by: Vec<String>,
    /// The id of the suite invariant.
    pub suite: String,
}
