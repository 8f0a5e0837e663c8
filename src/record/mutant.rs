//! A fault that was tried, and what a mutation invariant set out to do.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum MutantOutcome {
    Killed,
    /// Ran out of time or memory. Counts as killed.
    Timeout,
    Survived,
    /// Does not build, or is not part of the build. Counts as nothing.
    Unviable,
}

impl MutantOutcome {
    pub fn is_caught(self) -> bool {
        matches!(self, Self::Killed | Self::Timeout)
    }
}

/// Why a survivor does not fail its invariant.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Excuse {
    /// The manifest's `allow` lists it.
    Allowed,
    /// The baseline lists it.
    Known,
    /// Its line has not changed, and the baseline never saw it killed.
    Old,
}

/// The text that a mutant replaces. Lines and columns start at 1, and the end is exclusive.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Span {
    pub line: usize,
    pub column: usize,
    pub end_line: usize,
    pub end_column: usize,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct MutantRecord {
    pub index: usize,
    pub outcome: MutantOutcome,
    /// From the project root, like the other paths.
    pub diff_path: String,
    pub test_output_path: String,
    #[serde(default)]
    pub id: String,
    #[serde(default)]
    pub path: String,
    #[serde(flatten)]
    pub span: Span,
    /// The kind of fault, such as `boundary`.
    #[serde(default)]
    pub operator: String,
    #[serde(default)]
    pub replacement: String,
    /// Like `id`, but the same after the file has moved.
    #[serde(default)]
    pub fingerprint: String,
    /// A survivor's diff.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub diff: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub excuse: Option<Excuse>,
}

impl MutantRecord {
    /// A survivor with no excuse.
    pub fn fails(&self) -> bool {
        self.outcome == MutantOutcome::Survived && self.excuse.is_none()
    }
}

/// What the baseline remembers of a mutant.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct KnownMutant {
    pub survived: bool,
    pub path: String,
    pub fingerprint: String,
}

/// With the mutants' records, all that decides a mutation invariant.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct MutationSummary {
    pub test: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub build: Option<String>,
    pub budget: usize,
    pub threshold: usize,
    /// Under `scope: changed`, how many mutants the change has.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub in_change: Option<usize>,
    /// Why the mutants' outcomes cannot be trusted, or none was tried.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// Under `survivors: known`, the baseline's mutants that still exist, by their present ids.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub known: Option<BTreeMap<String, KnownMutant>>,
    /// The text of each file that has a mutant.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub sources: BTreeMap<String, String>,
}
