//! Stores, fetches, lists and deletes results.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::arguments::{Measure, Notes, Search, Subject};
use super::context::Context;
use super::error::Error;
use super::evaluate::Evaluated;
use super::reply::{Reply, entry, object};
use crate::metrics::{Evaluation, Rows};
use crate::store::results::{Kind, Record};

/// Rows are stored for paired tests up to this many. Beyond it only the scores are.
pub const KEPT_ROWS: usize = 1_000_000;

#[derive(Debug, Deserialize, JsonSchema, clap::Args)]
pub struct StoreResult {
    /// What to call the result
    #[arg(value_name = "NAME")]
    result_name: String,
    #[command(flatten)]
    #[serde(flatten)]
    subject: Subject,
    #[command(flatten)]
    #[serde(flatten)]
    notes: Notes,
}

#[derive(Debug, Deserialize, JsonSchema, clap::Args)]
pub struct ResultKey {
    /// The id of a stored result, or a name for its newest
    #[arg(value_name = "ID")]
    pub result_id: String,
}

/// Evaluates `subject` and stores it as a result or a baseline.
pub fn keep(
    context: &mut Context,
    kind: Kind,
    name: &str,
    subject: Subject,
    notes: Notes,
) -> Result<(Record, Reply), Error> {
    let Evaluated { mut evaluation, scoring, rows } = subject.evaluate(context, KEPT_ROWS)?;
    evaluation.scores.rows_per_label.clear();
    let output = evaluation.output();
    let mut body = object(json!({
        "scores": output.scores,
        "confidence_intervals": output.confidence_intervals,
        "passed": output.passed,
        "n_samples": output.n_samples,
        "completion_state": output.completion_state,
        "metadata": notes.metadata,
    }));
    body.extend(object(output.gate));
    body.extend(object(Measure { metrics: scoring.metrics, options: scoring.options }));
    let mut parts = vec![("evaluation", serde_json::to_string(&evaluation)?)];
    parts.extend(rows.map(|rows| serde_json::to_string(&rows)).transpose()?.map(|rows| ("rows", rows)));
    let record = context.add(kind, (name, &notes.tags), body.into(), parts)?;
    let message = format!("stored {} `{name}` as {}", kind.name(), record.id);
    Ok((record, Reply { message, ..Reply::of_evaluation(evaluation) }))
}

pub fn evaluation(context: &mut Context, record: &Record) -> Result<Evaluation, Error> {
    context.part(record, "evaluation")
}

pub fn rows(context: &mut Context, record: &Record) -> Result<Option<Rows>, Error> {
    Ok(context.store.part(&record.id, "rows")?)
}

pub fn measure(record: &Record) -> Result<Measure, Error> {
    Ok(Measure::deserialize(&record.body)?)
}

pub fn store(arguments: StoreResult, context: &mut Context) -> Result<Reply, Error> {
    let (record, reply) = keep(context, Kind::Result, &arguments.result_name, arguments.subject, arguments.notes)?;
    Ok(Reply { result_id: Some(record.id.clone()), result: Some(entry(record)), ..reply })
}

pub fn get(key: ResultKey, context: &mut Context) -> Result<Reply, Error> {
    let record = context.find(Kind::Result, &key.result_id)?;
    let reply = Reply::of_evaluation(evaluation(context, &record)?);
    let message = format!("result `{}` ({}), stored {}", record.name, record.id, record.created_at);
    Ok(Reply { result_id: Some(record.id.clone()), result: Some(entry(record)), message, gates: false, ..reply })
}

pub fn list(search: Search, context: &mut Context) -> Result<Reply, Error> {
    let results = search.entries(context, Kind::Result)?;
    let columns = &["result_id", "result_name", "created_at", "n_samples", "passed", "scores", "tags"];
    let listing = Reply::listing("result", columns, &results);
    Ok(Reply { results, ..listing })
}

#[derive(Debug, Deserialize, JsonSchema, clap::Args)]
pub struct DeleteResult {
    /// The id of a stored result
    #[arg(value_name = "ID")]
    result_id: String,
}

pub fn delete(arguments: DeleteResult, context: &mut Context) -> Result<Reply, Error> {
    let record = context.find(Kind::Result, &arguments.result_id)?;
    // By name, a repeated call would delete one result after another.
    if record.id != arguments.result_id {
        return Err(Error::Arguments(format!("delete by id; the newest result of that name is {}", record.id)));
    }
    context.store.delete(&record)?;
    let message = format!("deleted result `{}` ({})", record.name, record.id);
    Ok(Reply { result_id: Some(record.id), count: 1, ..Reply::message(message) })
}
