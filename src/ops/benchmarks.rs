//! Benchmarks: metrics, a threshold and perhaps an eval set, kept under a name.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::arguments::{Bar, EvalSetKey, Measure, Notes, Search, Settings};
use super::context::Context;
use super::error::Error;
use super::reply::{Reply, View, entry};
use crate::dataset::Columns;
use crate::store::results::{Kind, Record};

#[derive(Debug, Deserialize, JsonSchema, clap::Args)]
pub struct StoreBenchmark {
    /// What to call the benchmark
    #[arg(value_name = "NAME")]
    benchmark_name: String,
    #[command(flatten)]
    #[serde(flatten)]
    settings: Settings,
    #[command(flatten)]
    #[serde(flatten)]
    notes: Notes,
}

fn reply(record: Record) -> Reply {
    Reply { benchmark_id: Some(record.id.clone()), benchmark: Some(entry(record)), ..Reply::default() }
}

pub fn store(arguments: StoreBenchmark, context: &mut Context) -> Result<Reply, Error> {
    let StoreBenchmark { benchmark_name: name, settings, notes } = arguments;
    let scoring = settings.measure.scoring(Columns::default());
    let gate = settings.bar.gate(&scoring.metrics)?;
    // By id, so that a later eval set of the same name does not change what the benchmark measures.
    let eval_set_id = context.find_either(Kind::EvalSet, settings.eval_set.keys())?.map(|set| set.id);
    let mut body = json!(Settings {
        measure: Measure { metrics: scoring.metrics, options: scoring.options },
        bar: Bar { threshold: Some(gate.threshold), threshold_strategy: Some(gate.strategy) },
        eval_set: EvalSetKey { eval_set_id, eval_set_name: None },
    });
    body["metadata"] = notes.metadata.into();
    let record = context.add(Kind::Benchmark, (&name, &notes.tags), body, Vec::new())?;
    Ok(Reply { message: format!("stored benchmark `{name}` as {}", record.id), ..reply(record) })
}

#[derive(Debug, Deserialize, JsonSchema, clap::Args)]
pub struct GetBenchmark {
    /// The id of a stored benchmark
    #[arg(skip)]
    benchmark_id: Option<String>,
    /// A stored benchmark
    #[arg(required = true, value_name = "NAME|ID")]
    benchmark_name: Option<String>,
}

pub fn get(key: GetBenchmark, context: &mut Context) -> Result<Reply, Error> {
    let record = context.find_either(Kind::Benchmark, [&key.benchmark_id, &key.benchmark_name])?;
    let record = record.ok_or_else(|| Error::arguments("give benchmark_id or benchmark_name"))?;
    Ok(Reply { view: View::Fields(entry(record.clone())), ..reply(record) })
}

pub fn list(search: Search, context: &mut Context) -> Result<Reply, Error> {
    let benchmarks = search.entries(context, Kind::Benchmark)?;
    let columns = &["benchmark_id", "benchmark_name", "created_at", "metrics", "threshold", "eval_set_id", "tags"];
    let listing = Reply::listing("benchmark", columns, &benchmarks);
    Ok(Reply { benchmarks, ..listing })
}
