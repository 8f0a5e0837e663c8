//! Eval sets: examples with their ground truth, kept under a name.

use std::io::Cursor;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::arguments::{self, Notes, Search};
use super::context::Context;
use super::error::Error;
use super::reply::{Object, Reply, View, entry};
use crate::dataset::{Columns, Source};
use crate::metrics::Rows;
use crate::store::results::{Kind, Record};
use crate::text;

#[derive(Debug, Deserialize, JsonSchema, clap::Args)]
pub struct NewSet {
    /// What to call the eval set
    #[arg(value_name = "NAME")]
    eval_set_name: String,
    #[command(flatten)]
    #[serde(flatten)]
    columns: Columns,
    #[command(flatten)]
    #[serde(flatten)]
    notes: Notes,
}

/// One row a line, so that an error's line is the row's number.
fn source(name: &str, data: &[Object]) -> Result<Source<'static>, Error> {
    let lines: Vec<String> = data.iter().map(serde_json::to_string).collect::<Result<_, _>>()?;
    Ok(Source::new(name, Cursor::new(lines.join("\n"))))
}

impl NewSet {
    fn store(self, rows: Source<'_>, context: &mut Context) -> Result<Reply, Error> {
        let Self { eval_set_name: name, columns, notes } = self;
        let data = rows.records(&columns)?;
        let mut body = json!({"n_samples": data.len(), "columns": columns, "metadata": notes.metadata});
        body["columns"].as_object_mut().into_iter().for_each(|columns| columns.retain(|_, name| !name.is_null()));
        let parts = vec![("data", serde_json::to_string(&data)?)];
        let record = context.add(Kind::EvalSet, (&name, &notes.tags), body, parts)?;
        let message = format!("stored eval set `{name}` as {}, with {}", record.id, text::count(data.len(), "row"));
        Ok(Reply { message, ..reply(record, data.len()) })
    }
}

fn reply(record: Record, rows: usize) -> Reply {
    let eval_set_id = Some(record.id.clone());
    Reply { eval_set_id, eval_set: Some(entry(record)), n_samples: rows as u64, count: rows, ..Reply::default() }
}

#[derive(Debug, Deserialize, JsonSchema, clap::Args)]
pub struct CreateEvalSet {
    #[command(flatten)]
    #[serde(flatten)]
    set: NewSet,
    /// A list of objects, each with a ground_truth, and perhaps an id, a prediction and other fields
    #[arg(long, value_name = "JSON", value_parser = arguments::json::<Box<[Object]>>)]
    data: Box<[Object]>,
}

pub fn create(arguments: CreateEvalSet, context: &mut Context) -> Result<Reply, Error> {
    arguments.set.store(source("data", &arguments.data)?, context)
}

#[derive(Debug, Deserialize, JsonSchema, clap::Args)]
pub struct ImportEvalData {
    #[command(flatten)]
    #[serde(flatten)]
    set: NewSet,
    /// A data file in the project, in place of content
    #[arg(value_name = "FILE", help = "A CSV, TSV, JSON or JSON Lines file, or - for standard input")]
    path: Option<PathBuf>,
    /// The rows as CSV, TSV, JSON or JSON Lines text
    #[arg(long, value_name = "TEXT")]
    content: Option<String>,
}

pub fn import(arguments: ImportEvalData, context: &mut Context) -> Result<Reply, Error> {
    let rows = match (arguments.path, arguments.content) {
        (Some(path), None) => context.open(&path)?,
        (None, Some(content)) => Source::new("content", Cursor::new(content)),
        _ => return Err(Error::arguments("give the rows one way: as a file (path) or as content")),
    };
    arguments.set.store(rows, context)
}

/// The rows of a stored set, for scoring.
pub fn examples(context: &mut Context, set: &Record) -> Result<Rows, Error> {
    let data: Vec<Object> = context.part(set, "data")?;
    let columns = set.body.get("columns").map(Columns::deserialize).transpose()?.unwrap_or_default();
    Ok(source(&set.name, &data)?.examples(&columns)?)
}

#[derive(Debug, Deserialize, JsonSchema, clap::Args)]
pub struct GetEvalSet {
    /// The id of a stored eval set
    #[arg(skip)]
    eval_set_id: Option<String>,
    /// A stored eval set
    #[arg(required = true, value_name = "NAME|ID")]
    eval_set_name: Option<String>,
    /// The most rows to return [default: all]
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
}

pub fn get(key: GetEvalSet, context: &mut Context) -> Result<Reply, Error> {
    let record = context.find_either(Kind::EvalSet, [&key.eval_set_id, &key.eval_set_name])?;
    let record = record.ok_or_else(|| Error::arguments("give eval_set_id or eval_set_name"))?;
    let mut data: Vec<Object> = context.part(&record, "data")?;
    let mut reply = Reply { view: View::Fields(entry(record.clone())), ..reply(record, data.len()) };
    data.truncate(key.limit.unwrap_or(usize::MAX));
    reply.count = data.len();
    reply.eval_set.get_or_insert_default().insert("data".to_owned(), data.into());
    Ok(reply)
}

pub fn list(search: Search, context: &mut Context) -> Result<Reply, Error> {
    let eval_sets = search.entries(context, Kind::EvalSet)?;
    let columns = &["eval_set_id", "eval_set_name", "created_at", "n_samples", "tags"];
    let listing = Reply::listing("eval set", columns, &eval_sets);
    Ok(Reply { eval_sets, ..listing })
}
