//! Arguments that several operations share. Each is at once command-line flags and part of a tool's schema.
//!
//! The structs have plain comments, because clap and schemars would take a doc comment for the operation's own.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::context::Context;
use super::error::Error;
use super::reply::{Object, entry};
use crate::dataset::{Columns, Scoring};
use crate::metrics::{Gate, Metric, Options, Profile, Strategy};
use crate::store::results::{Filter, Kind};

/// Reads a flag whose value is JSON.
pub fn json<T: DeserializeOwned>(text: &str) -> Result<T, serde_json::Error> {
    serde_json::from_str(text)
}

// What to compute.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema, clap::Args)]
#[serde(default)]
pub struct Measure {
    /// The metrics to compute [default: accuracy]
    #[arg(long, value_delimiter = ',', value_name = "NAMES", visible_alias = "metric")]
    pub metrics: Vec<Metric>,
    #[command(flatten)]
    #[serde(flatten)]
    pub options: Options,
}

impl Measure {
    /// These choices, with `other`'s where none was made.
    pub fn or(self, other: Self) -> Self {
        let (ours, theirs) = (self.options, other.options);
        let ignore_case = ours.ignore_case || theirs.ignore_case;
        let averaging = if ours.average.is_some() || ours.positive.is_some() { ours } else { theirs };
        let metrics = if self.metrics.is_empty() { other.metrics } else { self.metrics };
        Self { metrics, options: Options { ignore_case, ..averaging } }
    }

    pub fn scoring(self, columns: Columns) -> Scoring {
        let metrics = if self.metrics.is_empty() { vec![Metric::Accuracy] } else { self.metrics };
        Scoring { metrics, options: self.options, columns }
    }
}

// What the scores must reach.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize, JsonSchema, clap::Args)]
#[serde(default)]
pub struct Bar {
    /// The least score that passes; for mse, mae and rmse, the greatest [default: 0.5]
    #[arg(long, allow_negative_numbers = true)]
    pub threshold: Option<f64>,
    /// Which metrics must meet the threshold [default: first]
    #[arg(long = "strategy", alias = "threshold-strategy", value_name = "WHICH")]
    pub threshold_strategy: Option<Strategy>,
}

impl Bar {
    pub fn or(self, other: Self) -> Self {
        Self {
            threshold: self.threshold.or(other.threshold),
            threshold_strategy: self.threshold_strategy.or(other.threshold_strategy),
        }
    }

    pub fn gate(self, metrics: &[Metric]) -> Result<Gate, Error> {
        let usual = Gate::default();
        let threshold = self.threshold.unwrap_or(usual.threshold);
        let gate = Gate { threshold, strategy: self.threshold_strategy.unwrap_or(usual.strategy) };
        gate.check(metrics)?;
        Ok(gate)
    }
}

// A stored eval set.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema, clap::Args)]
#[serde(default)]
pub struct EvalSetKey {
    /// The id of a stored eval set that holds the ground truth
    #[arg(skip)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub eval_set_id: Option<String>,
    /// A stored eval set that holds the ground truth
    #[arg(long = "eval-set", aliases = ["eval-set-id", "eval-set-name"], value_name = "NAME|ID")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub eval_set_name: Option<String>,
}

impl EvalSetKey {
    pub fn keys(&self) -> [&Option<String>; 2] {
        [&self.eval_set_id, &self.eval_set_name]
    }
}

// What a benchmark holds.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema, clap::Args)]
pub struct Settings {
    #[command(flatten)]
    #[serde(flatten)]
    pub measure: Measure,
    #[command(flatten)]
    #[serde(flatten)]
    pub bar: Bar,
    #[command(flatten)]
    #[serde(flatten)]
    pub eval_set: EvalSetKey,
}

// The arguments of `evaluate`.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema, clap::Args)]
#[serde(default)]
pub struct Subject {
    /// The predictions, one for each row
    #[arg(skip)]
    pub predictions: Option<Vec<Value>>,
    /// The true values, in the same order
    #[arg(skip)]
    pub ground_truth: Option<Vec<Value>>,
    /// A CSV, TSV, JSON or JSON Lines file in the project, in place of the two lists
    #[arg(value_name = "FILE", help = "A CSV, TSV, JSON or JSON Lines file, or - for standard input")]
    pub path: Option<PathBuf>,
    #[command(flatten)]
    #[serde(flatten)]
    pub settings: Settings,
    #[command(flatten)]
    #[serde(flatten)]
    pub columns: Columns,
    /// The id of a stored benchmark, which supplies what is not given here
    #[arg(skip)]
    pub benchmark_id: Option<String>,
    /// A stored benchmark, which supplies what is not given here
    #[arg(long = "benchmark", aliases = ["benchmark-id", "benchmark-name"], value_name = "NAME|ID")]
    pub benchmark_name: Option<String>,
    /// What the evaluation is for
    #[command(flatten)]
    pub evaluation_profile: Profile,
}

// What a caller attaches to a record.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema, clap::Args)]
#[serde(default)]
pub struct Notes {
    /// Words to find it by
    #[arg(long, value_delimiter = ',', visible_alias = "tag")]
    pub tags: Vec<String>,
    /// A JSON object to keep with it
    #[arg(long, value_name = "JSON", value_parser = json::<Object>, default_value = "{}", hide_default_value = true)]
    pub metadata: Object,
}

// Which records to list.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema, clap::Args)]
#[serde(default)]
pub struct Search {
    /// Only those whose name holds this text
    #[arg(long, value_name = "TEXT")]
    pub query: Option<String>,
    /// Only those with all of these tags
    #[arg(long, value_delimiter = ',', visible_alias = "tag")]
    pub tags: Vec<String>,
    /// The most to take, newest first [default: 20; for summaries and exports, all]
    #[arg(long, value_name = "N")]
    pub limit: Option<u32>,
}

pub const LISTED: u32 = 20;

impl Search {
    pub fn filter(&self) -> Filter<'_> {
        Filter { query: self.query.as_deref(), tags: &self.tags, limit: self.limit, ..Filter::default() }
    }

    pub fn entries(&self, context: &mut Context, kind: Kind) -> Result<Vec<Object>, Error> {
        let filter = Filter { limit: self.limit.or(Some(LISTED)), ..self.filter() };
        Ok(context.store.list(kind, &filter)?.into_iter().map(entry).collect())
    }
}
