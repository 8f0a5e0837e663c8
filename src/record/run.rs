//! One run of the gate.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::case::{BindingKind, CaseEntry, CaseRecord, Verdict};
use super::integrity::{Base, Integrity};
use super::invariant::{InvariantGate, Outcome};

/// Of runs and of the baseline. The TypeScript tool's files have none, and read as 0.
pub const FORMAT_VERSION: u32 = 1;

/// A part of the verdict.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Contributor {
    Deterministic,
    LlmJudge,
    Invariants,
    Regression,
    Integrity,
    Substance,
}

impl Contributor {
    pub const ALL: [Self; 6] =
        [Self::Deterministic, Self::LlmJudge, Self::Invariants, Self::Regression, Self::Integrity, Self::Substance];

    /// The one that answers for cases with this kind of binding.
    pub fn of(kind: BindingKind) -> Self {
        match kind {
            BindingKind::Deterministic | BindingKind::Web => Self::Deterministic,
            BindingKind::LlmJudge => Self::LlmJudge,
        }
    }
}

/// Which feature files a run covers.
#[derive(Debug, Default, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", content = "target", rename_all = "lowercase")]
pub enum Scope {
    #[default]
    Store,
    Changes,
    Change(String),
    Path(String),
}

impl Scope {
    /// Whether the feature file `source`, a path from `.ratchet/`, is covered.
    pub fn covers(&self, source: &str) -> bool {
        let within = |dir: &str| std::path::Path::new(source).starts_with(dir);
        match self {
            Self::Store => within("features"),
            Self::Changes => true,
            Self::Change(name) => within(&format!("changes/{name}/features")),
            Self::Path(path) => {
                let path = path.trim_start_matches("./").trim_start_matches(".ratchet/");
                let path = if path == "features" { "" } else { path.strip_prefix("features/").unwrap_or(path) };
                within(&format!("features/{path}"))
            }
        }
    }
}

/// Part `index` of `count`, from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Shard {
    pub index: usize,
    pub count: usize,
}

impl Shard {
    /// Whether this shard does the piece of work at `position`, from 0.
    pub fn takes(self, position: usize) -> bool {
        position % self.count == self.index - 1
    }
}

impl std::fmt::Display for Shard {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

/// What a shard keeps for the merge.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Part {
    pub shard: Shard,
    /// All that the shards of one run must have in common, by name.
    pub inputs: BTreeMap<String, String>,
    /// The ids of the whole run's cases, in order.
    pub cases: Vec<String>,
    /// The ids of the whole run's invariants, in order.
    pub invariants: Vec<String>,
    /// The whole run's contributors.
    pub gate: Vec<Contributor>,
    /// The whole run's promised cases.
    pub promised: Vec<String>,
    /// The outcomes that count the whole run's scenarios.
    pub counts: Vec<Outcome>,
    /// `--fail-fast` left mutants untried.
    pub stopped_early: bool,
}

/// What the caller's flags changed, beside the scope.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Selection {
    /// Only the held-out cases, or only the others.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub holdout: Option<bool>,
    /// A case was judged that would otherwise be skipped.
    pub included_skipped: bool,
    /// Contributors that the config has on.
    pub switched_off: Vec<Contributor>,
    /// `--fail-fast` left mutants untried, or the run is one shard.
    pub stopped_early: bool,
}

/// The run against the baseline that it saw.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Diff {
    /// Null without a baseline, and where it was promoted in another clone.
    pub baseline_run_id: Option<String>,
    pub regressions: Vec<String>,
    pub new_cases: Vec<String>,
    pub retired_cases: Vec<String>,
    pub skipped_regressions: Vec<String>,
    pub has_baseline: bool,
    /// From the id in the baseline to the present one.
    pub renamed_cases: BTreeMap<String, String>,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Overall {
    Pass,
    #[default]
    Fail,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Contribution {
    pub id: Contributor,
    pub status: Overall,
    pub failing: Vec<String>,
}

#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Run {
    #[serde(default)]
    pub format_version: u32,
    pub run_id: String,
    pub created_at: String,
    pub scope: Scope,
    /// The contributors that were on.
    #[serde(default = "first_contributors")]
    pub gate: Vec<Contributor>,
    pub cases: Vec<CaseEntry>,
    pub verdicts: BTreeMap<String, CaseRecord>,
    /// Absent when the `invariants` contributor was off.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub invariant_gate: Option<InvariantGate>,
    /// Absent when the `integrity` contributor was off.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub integrity: Option<Integrity>,
    #[serde(default)]
    pub selection: Selection,
    /// Present when the run is one shard, whose verdict covers only its share.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub partial: Option<Part>,
    #[serde(default)]
    pub commit: Option<String>,
    #[serde(default)]
    pub base: Option<Base>,
    #[serde(default)]
    pub interrupted: bool,
    #[serde(default)]
    pub duration_ms: u64,
    #[serde(default)]
    pub warnings: Vec<String>,
    /// The cases that the baseline says must pass, by their present ids.
    #[serde(default)]
    pub promised: Vec<String>,
    #[serde(default)]
    pub diff: Diff,
    #[serde(default)]
    pub contributors: Vec<Contribution>,
    #[serde(default)]
    pub overall: Overall,
}

fn first_contributors() -> Vec<Contributor> {
    Contributor::ALL[..4].to_vec()
}

impl Run {
    pub fn verdict_of(&self, case: &str) -> Verdict {
        self.verdicts.get(case).map(|record| record.verdict).unwrap_or_default()
    }

    /// Whether the case is bound, and its contributor is off.
    pub fn leaves_out(&self, case: &CaseEntry) -> bool {
        case.binding_kind.is_some_and(|kind| !self.gate.contains(&Contributor::of(kind)))
    }

    pub fn outcomes(&self) -> &[Outcome] {
        self.invariant_gate.as_ref().map_or(&[], |gate| &gate.outcomes)
    }

    pub fn passed(&self) -> bool {
        self.overall == Overall::Pass
    }
}
