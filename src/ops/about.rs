//! What is on offer and what is stored: the metrics, the counts, the store's health and the safeguards.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::context::{Access, Context};
use super::error::Error;
use super::reply::{Object, Reply, View, entry, object};
use crate::metrics::Metric;
use crate::store::results::{FORMAT_VERSION, Filter, Kind};

#[derive(Debug, Deserialize, JsonSchema, clap::Args)]
pub struct Nothing {}

#[derive(Debug, Deserialize, JsonSchema, clap::Args)]
pub struct AddMetric {
    /// What to call the metric
    #[arg(value_name = "NAME")]
    metric_name: String,
    /// Its definition, which is recorded as text and never run
    #[arg(value_name = "DEFINITION")]
    metric_fn: Option<String>,
}

pub fn add_metric(arguments: AddMetric, context: &mut Context) -> Result<Reply, Error> {
    let AddMetric { metric_name: name, metric_fn } = arguments;
    if name.parse::<Metric>().is_ok() {
        return Err(Error::Arguments(format!("`{name}` is a built-in metric; choose another name")));
    }
    let body = json!({"metric_fn": metric_fn.unwrap_or_default(), "builtin": false, "executable": false});
    let record = context.add(Kind::Metric, (&name, &[]), body, Vec::new())?;
    let message = format!("recorded `{name}`; it is listed and can be tracked, but evaluate will not run it");
    Ok(Reply { metrics: vec![entry(record)], count: 1, ..Reply::message(message) })
}

pub fn list_metrics(_: Nothing, context: &mut Context) -> Result<Reply, Error> {
    let describe = |metric: Metric| {
        object(json!({
            "metric_name": metric,
            "description": metric.description(),
            "lower_is_better": metric.lower_is_better(),
            "builtin": true,
            "executable": true,
        }))
    };
    let mut custom = BTreeMap::new();
    if context.stateful {
        context.store.each(Kind::Metric, &Filter::default(), |record| {
            custom.entry(record.name.clone()).or_insert_with(|| entry(record));
        })?;
    }
    let metrics: Vec<Object> = Metric::ALL.map(describe).into_iter().chain(custom.into_values()).collect();
    let listing = Reply::listing("metric", &["metric_name", "builtin", "description", "metric_fn"], &metrics);
    Ok(Reply { metrics, ..listing })
}

fn counts(context: &mut Context) -> Result<Object, Error> {
    let name = |kind: Kind| match kind {
        Kind::Progress => "progress".to_owned(),
        Kind::Metric => "custom_metrics".to_owned(),
        _ => format!("{}s", kind.name()),
    };
    Kind::ALL.into_iter().map(|kind| Ok((name(kind), context.store.count(kind)?.into()))).collect()
}

pub fn stats(_: Nothing, context: &mut Context) -> Result<Reply, Error> {
    let stats = counts(context)?;
    Ok(Reply { view: View::Fields(stats.clone()), stats, ..Reply::default() })
}

pub fn health(_: Nothing, context: &mut Context) -> Result<Reply, Error> {
    let (details, stats) = (object(context.store.health()?), counts(context)?);
    let view = View::Fields(details.clone().into_iter().chain(stats.clone()).collect());
    Ok(Reply { details, stats, view, ..Reply::default() })
}

pub fn info(_: Nothing, context: &mut Context) -> Result<Reply, Error> {
    let details = object(json!({
        "name": env!("CARGO_PKG_NAME"),
        "version": env!("CARGO_PKG_VERSION"),
        "store_format_version": FORMAT_VERSION,
        "formats": ["csv", "tsv", "json", "jsonl"],
        "metrics": Metric::ALL,
        "operations": context.operations,
    }));
    Ok(Reply { count: context.operations.len(), view: View::Fields(details.clone()), details, ..Reply::default() })
}

const SAFEGUARDS: [(&str, &str); 9] = [
    ("fail_closed", "Data that cannot be scored is an error, never a pass"),
    ("no_dropped_rows", "An empty prediction counts as wrong and stays in the row count"),
    ("confidence_intervals", "Scores carry a 95% interval where a method with known coverage exists"),
    ("paired_tests", "Runs are compared row by row, on the same ground truth"),
    ("weighted_aggregation", "Runs of different sizes are weighted by their rows"),
    ("deterministic_scores", "Scores and p-values do not depend on threads or on chance"),
    ("no_code_execution", "Custom metrics are recorded and never run"),
    ("no_values_in_evidence", "Warning cards and evidence hold counts and line numbers only"),
    ("atomic_writes", "Each write to the store is one transaction, and overwrites no record"),
];

pub fn list_patterns(_: Nothing, context: &mut Context) -> Result<Reply, Error> {
    let confined = matches!(context.access, Access::Below(_));
    let confinement = confined.then_some(("confined_paths", "Only data files inside the project can be read"));
    let patterns = SAFEGUARDS.into_iter().chain(confinement);
    let patterns: Vec<Object> =
        patterns.map(|(name, what)| object(json!({"name": name, "description": what}))).collect();
    let listing = Reply::listing("safeguard", &["name", "description"], &patterns);
    Ok(Reply { details: object(json!({"patterns": patterns})), ..listing })
}
