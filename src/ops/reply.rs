//! The one envelope in which every operation answers, errors included.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::metrics::{self, Comparison, CompletionState, Evaluation, Metric, Warning};
use crate::store::results::{Kind, Record};

pub type Object = Map<String, Value>;

// The fields of the specification's `MCPEvalsOutput`. Doc comments would be repeated in the schema of every tool.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Reply {
    pub op: String,
    pub success: bool,
    pub scores: BTreeMap<String, f64>,
    pub passed: bool,
    pub n_samples: u64,
    pub details: Object,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<Object>,
    pub results: Vec<Object>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub benchmark_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub benchmark: Option<Object>,
    pub benchmarks: Vec<Object>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub eval_set_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub eval_set: Option<Object>,
    pub eval_sets: Vec<Object>,
    pub progress: Vec<Object>,
    pub metrics: Vec<Object>,
    pub report: String,
    pub count: usize,
    pub stats: Object,
    pub message: String,
    pub error: String,
    pub degraded: bool,
    pub degradation_reason: String,
    pub completion_state: CompletionState,
    pub warning_card: Object,
    pub evidence: Vec<Value>,
    // Whether `passed` is a verdict that the exit status should carry.
    #[serde(skip)]
    pub gates: bool,
    #[serde(skip)]
    pub warnings: Vec<Warning>,
    #[serde(skip)]
    pub view: View,
}

/// What a terminal shows above the warnings and the message.
#[derive(Debug, Default)]
pub enum View {
    #[default]
    Nothing,
    Evaluation(Box<Evaluation>),
    /// By the name of the run.
    Comparisons(Vec<(String, Comparison)>),
    /// These keys of each object.
    Table(&'static [&'static str], Vec<Object>),
    Fields(Object),
    Trends(Vec<Trend>),
}

/// One metric of one run over time.
#[derive(Debug, Serialize)]
pub struct Trend {
    pub run_name: String,
    pub metric_name: String,
    /// Oldest first.
    pub scores: Vec<f64>,
    pub change: f64,
    pub direction: &'static str,
}

impl Reply {
    pub fn failure(op: &str, error: &dyn std::fmt::Display) -> Self {
        Self {
            op: op.to_owned(),
            error: error.to_string(),
            degraded: true,
            degradation_reason: error.to_string(),
            completion_state: CompletionState::BlockedEscalated,
            ..Self::default()
        }
    }

    pub(super) fn message(message: impl Into<String>) -> Self {
        Self { message: message.into(), ..Self::default() }
    }

    /// Completes the reply of an operation that ran to its end.
    pub(super) fn succeeded(self, op: &str) -> Self {
        let (completion_state, warning_card) = metrics::warning_card(&self.warnings);
        Self { op: op.to_owned(), success: true, completion_state, warning_card, ..self }
    }

    pub(super) fn of_evaluation(evaluation: Evaluation) -> Self {
        let output = evaluation.output();
        let mut details = object(&output);
        details.insert("notes".to_owned(), json!(output.details));
        let in_envelope = ["scores", "passed", "n_samples", "details", "degraded", "degradation_reason"];
        let in_envelope = [&in_envelope[..], &["completion_state", "warning_card", "evidence"]].concat();
        details.retain(|key, _| !in_envelope.contains(&key.as_str()));
        Self {
            scores: by_name(output.scores),
            passed: evaluation.passed,
            n_samples: output.n_samples,
            details,
            evidence: output.evidence,
            gates: true,
            warnings: evaluation.scores.warnings.clone(),
            view: View::Evaluation(Box::new(evaluation)),
            ..Self::default()
        }
    }

    /// A reply that lists `entries`; the caller puts them in their field.
    pub(super) fn listing(noun: &str, columns: &'static [&'static str], entries: &[Object]) -> Self {
        let view = View::Table(columns, entries.to_vec());
        Self { count: entries.len(), view, ..Self::message(crate::text::count(entries.len(), noun)) }
    }
}

pub(super) fn by_name(scores: BTreeMap<Metric, f64>) -> BTreeMap<String, f64> {
    scores.into_iter().map(|(metric, score)| (metric.to_string(), score)).collect()
}

/// The fields of a struct or a `json!` object.
pub(super) fn object(value: impl Serialize) -> Object {
    match json!(value) {
        Value::Object(fields) => fields,
        other => Map::from_iter([("value".to_owned(), other)]),
    }
}

/// A stored record as callers see it. Its id and name go by the names of the arguments that take them.
pub(super) fn entry(record: Record) -> Object {
    let Record { kind, id, name, created_at, tags, body } = record;
    let owner = if kind == Kind::Progress { "run" } else { kind.name() };
    let mut entry = Object::new();
    entry.insert(format!("{}_id", kind.name()), id.into());
    entry.insert(format!("{owner}_name"), name.into());
    entry.insert("created_at".to_owned(), created_at.into());
    if !matches!(kind, Kind::Progress | Kind::Metric) {
        entry.insert("tags".to_owned(), tags.into());
    }
    entry.extend(body);
    entry
}
