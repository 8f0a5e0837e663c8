//! A case and its verdict.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum BindingKind {
    Deterministic,
    LlmJudge,
    Web,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CaseEntry {
    pub id: String,
    pub feature: String,
    pub scenario: String,
    /// The feature file, from `.ratchet/`.
    pub source: String,
    pub steps: Vec<StepEntry>,
    /// Null for an unbound or skipped case.
    pub binding_kind: Option<BindingKind>,
    #[serde(default)]
    pub line: usize,
    #[serde(default)]
    pub holdout: bool,
    /// How many scenarios this case stands for: its Examples rows, or one.
    #[serde(default = "one")]
    pub scenario_count: usize,
    /// Of its steps and binding, by which it is known after a rename.
    #[serde(default)]
    pub fingerprint: String,
}

fn one() -> usize {
    1
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct StepEntry {
    pub keyword: String,
    pub text: String,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Pass,
    Fail,
    #[default]
    Unjudged,
    Skipped,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum RecordSource {
    #[default]
    Judged,
    Manual,
}

#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CaseRecord {
    pub verdict: Verdict,
    pub reason: String,
    pub source: RecordSource,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rubric: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub clauses: Vec<Clause>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub votes: Vec<Vote>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub abstentions: Vec<Abstention>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub skip: Option<Skip>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub artifacts: Option<WebArtifacts>,
    /// The end of the output of a command that failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub output: Option<String>,
    /// The command that was run, for a case that did not pass.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    /// It failed beside other cases, then passed twice alone.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub passed_alone: bool,
    /// The first verdict, where `eval record` has replaced it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub overrides: Option<Box<CaseRecord>>,
}

impl CaseRecord {
    pub fn unjudged(reason: impl Into<String>) -> Self {
        Self { reason: reason.into(), ..Self::default() }
    }

    /// The verdict of `votes`, with `clauses` as its evidence.
    pub fn judged(verdict: Verdict, clauses: Vec<Clause>, votes: Vec<Vote>) -> Self {
        let line = |c: &Clause| format!("[{}] {}: {}", if c.pass { "pass" } else { "fail" }, c.clause, c.evidence);
        let reason = clauses.iter().map(line).collect::<Vec<_>>().join("\n");
        let rubric = clauses.iter().map(|clause| clause.clause.clone()).collect();
        Self { verdict, reason, rubric, clauses, votes, ..Self::default() }
    }

    /// The verdict of one command.
    pub fn of_one_clause(clause: Clause) -> Self {
        let verdict = if clause.pass { Verdict::Pass } else { Verdict::Fail };
        let vote = Vote { pass: clause.pass, clauses: vec![clause.clone()], ..Vote::default() };
        Self::judged(verdict, vec![clause], vec![vote])
    }

    /// "2/3 passed", for a jury of several.
    pub fn tally(&self) -> Option<String> {
        let seats = self.votes.len() + self.abstentions.len();
        (seats > 1).then(|| format!("{}/{seats} passed", self.votes.iter().filter(|vote| vote.pass).count()))
    }

    /// The stored evidence, as paths from the project root.
    pub fn files(&self) -> impl Iterator<Item = &String> {
        let web = self.artifacts.iter().flat_map(|kept| [&kept.screenshot, &kept.trace, &kept.app_log]);
        let votes = self.votes.iter().map(|vote| &vote.transcript);
        web.chain(votes).chain(self.abstentions.iter().map(|absent| &absent.transcript)).flatten()
    }

    /// What ratchet itself found, whatever a person recorded since.
    pub fn first(&self) -> &Self {
        self.overrides.as_deref().unwrap_or(self)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Clause {
    pub clause: String,
    pub pass: bool,
    pub evidence: String,
}

#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Vote {
    pub pass: bool,
    pub clauses: Vec<Clause>,
    /// A juror's prompt and output, from the project root.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub transcript: Option<String>,
}

/// A juror that cast no vote.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Abstention {
    /// From 1.
    pub juror: usize,
    pub reason: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub transcript: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "source", content = "detail", rename_all = "lowercase")]
pub enum Skip {
    /// `@skip`, in this feature file.
    Tag(String),
    /// This pattern of `eval.skip`.
    Config(String),
}

/// Paths from the project root.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct WebArtifacts {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trace: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub screenshot: Option<String>,
    /// What the app printed, for a case that failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub app_log: Option<String>,
}
