//! Scores judged against a threshold, with how far the verdict can be trusted and what to do next.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::confusion::Matrix;
use super::error::Error;
use super::interval::{Interval, LEVEL};
use super::metric::Metric;
use super::scores::{Score, Scores};
use super::warning::{Concern, Warning};

/// Which metrics must meet the threshold.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Strategy {
    #[default]
    First,
    All,
    Any,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Gate {
    pub threshold: f64,
    #[serde(rename = "threshold_strategy")]
    pub strategy: Strategy,
}

impl Default for Gate {
    fn default() -> Self {
        Self { threshold: 0.5, strategy: Strategy::First }
    }
}

impl Gate {
    /// Whether the metric at `position` in the list has a say.
    pub fn applies(self, position: usize) -> bool {
        position == 0 || self.strategy != Strategy::First
    }

    /// Refuses a threshold that no score could be on both sides of, such as 80 for 80%.
    pub fn check(self, metrics: &[Metric]) -> Result<(), Error> {
        let Self { threshold, .. } = self;
        for (_, &metric) in metrics.iter().enumerate().filter(|(position, _)| self.applies(*position)) {
            let (least, greatest) = metric.range();
            if !threshold.is_finite() || !(least..=greatest).contains(&threshold) {
                return Err(Error::Threshold { metric, threshold });
            }
        }
        Ok(())
    }

    /// An undefined score is an error if the verdict hangs on it.
    pub fn passes(self, metrics: &[Metric], scores: &BTreeMap<Metric, f64>) -> Result<bool, Error> {
        let decisive = self.strategy == Strategy::Any;
        let mut verdict = Ok(!decisive);
        for (_, &metric) in metrics.iter().enumerate().filter(|(position, _)| self.applies(*position)) {
            match scores.get(&metric) {
                Some(&score) if metric.meets(score, self.threshold) == decisive => return Ok(decisive),
                Some(_) => {}
                None => verdict = Err(Error::Undefined(metric)),
            }
        }
        verdict
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Task {
    Classification,
    Regression,
    Generation,
}

impl Task {
    fn fits(self, metric: Metric) -> bool {
        match self {
            Self::Classification => !metric.is_numeric(),
            Self::Regression => metric.is_numeric(),
            Self::Generation => matches!(metric, Metric::ExactMatch | Metric::Accuracy),
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema, clap::Args)]
#[serde(default, deny_unknown_fields)]
pub struct Profile {
    /// The kind of task, to warn of metrics that do not fit it
    #[arg(long)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task: Option<Task>,
    /// What the evaluation is meant to show; repeated in reports
    #[arg(long, value_name = "TEXT")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub intent: Option<String>,
    /// Why the threshold is where it is; repeated in reports
    #[arg(long, value_name = "TEXT")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub threshold_rationale: Option<String>,
}

impl Profile {
    /// What is filled in, with a heading for each.
    pub fn entries(&self) -> Vec<(&'static str, String)> {
        let task = self.task.map(|task| format!("{task:?}").to_lowercase());
        let all = [
            ("Task", task),
            ("Intent", self.intent.clone()),
            ("Threshold rationale", self.threshold_rationale.clone()),
        ];
        all.into_iter().filter_map(|(heading, text)| Some((heading, text?))).collect()
    }
}

/// Whether a result was computed cleanly, with a warning, or not at all. It never stands in for `passed`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum CompletionState {
    #[default]
    Verified,
    QualifiedDraft,
    BlockedEscalated,
}

/// The state that these warnings leave a result in, and its card.
pub fn warning_card(warnings: &[Warning]) -> (CompletionState, Map<String, Value>) {
    if warnings.is_empty() {
        return (CompletionState::Verified, Map::new());
    }
    let card = [("count".to_owned(), json!(warnings.len())), ("warnings".to_owned(), json!(warnings))];
    (CompletionState::QualifiedDraft, Map::from_iter(card))
}

/// The result of `evaluate`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Evaluation {
    pub scores: Scores,
    pub gate: Gate,
    pub profile: Profile,
    pub passed: bool,
}

/// An evaluation in the fields of the specification's `EvalOutput`, and a few more.
#[derive(Debug, Serialize)]
pub struct Output<'a> {
    pub scores: BTreeMap<Metric, f64>,
    pub confidence_intervals: BTreeMap<Metric, Interval>,
    pub confidence: f64,
    pub passed: bool,
    pub n_samples: u64,
    pub details: Vec<String>,
    pub next_steps: Vec<String>,
    pub degraded: bool,
    pub degradation_reason: &'static str,
    pub completion_state: CompletionState,
    pub warning_card: Map<String, Value>,
    pub evidence: Vec<Value>,
    #[serde(flatten)]
    pub gate: Gate,
    pub evaluation_profile: &'a Profile,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confusion: Option<&'a Matrix>,
}

impl Evaluation {
    pub fn new(mut scores: Scores, gate: Gate, profile: Profile) -> Result<Self, Error> {
        let metrics = scores.metrics();
        let passed = gate.passes(&metrics, &scores.values())?;
        for metric in metrics.into_iter().filter(|&metric| profile.task.is_some_and(|task| !task.fits(metric))) {
            let message = format!("{metric} does not fit the task in the evaluation profile");
            scores.warnings.push(Warning::new(Concern::MetricMisfit, message));
        }
        Ok(Self { scores, gate, profile, passed })
    }

    /// Each score, and whether it met the threshold if it had a say.
    pub fn outcomes(&self) -> impl Iterator<Item = (&Score, Option<bool>)> {
        self.scores.scores.iter().enumerate().map(|(position, score)| {
            let value = score.value.filter(|_| self.gate.applies(position));
            (score, value.map(|value| score.metric.meets(value, self.gate.threshold)))
        })
    }

    pub fn next_steps(&self) -> Vec<String> {
        let threshold = self.gate.threshold;
        let mut steps = Vec::new();
        for (score, met) in self.outcomes() {
            let Score { metric, interval, .. } = score;
            if met == Some(false) && !self.passed {
                steps.push(format!("Bring {metric} to {} {threshold}.", metric.relation()));
            }
            if met.is_some() && interval.is_some_and(|[low, high]| low < threshold && threshold < high) {
                steps.push(format!("The interval of {metric} spans the threshold: more rows would settle it."));
            }
        }
        steps.extend(self.scores.warnings.iter().map(|warning| warning.code.remedy().to_owned()));
        steps.dedup();
        steps
    }

    pub fn output(&self) -> Output<'_> {
        let Self { scores, gate, profile, passed } = self;
        let intervals = scores.intervals();
        let (completion_state, warning_card) = warning_card(&scores.warnings);
        let mut evidence = vec![json!({"kind": "rows", "count": scores.rows})];
        if let Some(matrix) = &scores.confusion {
            evidence.push(json!({"kind": "labels", "count": matrix.classes.len() + matrix.other_labels}));
        }
        let gating = self.outcomes().filter_map(|(score, met)| Some((score.metric, met?)));
        evidence.extend(gating.map(|(metric, met)| json!({"kind": "threshold", "metric": metric, "met": met})));
        Output {
            scores: scores.values(),
            confidence: if intervals.is_empty() { 0.0 } else { LEVEL },
            confidence_intervals: intervals,
            passed: *passed,
            n_samples: scores.rows,
            details: self.outcomes().map(|(score, met)| self.detail(score, met)).collect(),
            next_steps: self.next_steps(),
            degraded: false,
            degradation_reason: "",
            completion_state,
            warning_card,
            evidence,
            gate: *gate,
            evaluation_profile: profile,
            confusion: scores.confusion.as_ref(),
        }
    }

    fn detail(&self, score: &Score, met: Option<bool>) -> String {
        let (title, bar) = (score.title(), format!("{} {}", score.metric.relation(), self.gate.threshold));
        match (score.value, met) {
            (None, _) => format!("{title} is undefined and did not gate"),
            (Some(value), None) => format!("{title} = {value} did not gate: only the first metric does"),
            (Some(value), Some(true)) => format!("{title} = {value} meets {bar}"),
            (Some(value), Some(false)) => format!("{title} = {value} misses {bar}"),
        }
    }
}
