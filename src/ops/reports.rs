//! Stored results as Markdown, JSON or CSV. Users' text stays text in each.

use std::collections::BTreeMap;
use std::fmt::Write;

use schemars::JsonSchema;
use serde::Deserialize;

use super::arguments::Search;
use super::context::Context;
use super::error::Error;
use super::reply::{Object, Reply, entry};
use super::results::{self, ResultKey};
use crate::metrics::{Evaluation, Interval, Metric};
use crate::store::results::{Filter, Kind, Record};

#[derive(Debug, Clone, Copy, Default, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
enum Format {
    #[default]
    Markdown,
    Json,
    Csv,
}

#[derive(Debug, Deserialize, JsonSchema, clap::Args)]
pub struct ExportReport {
    /// One stored result [default: all that match]
    #[arg(value_name = "ID")]
    result_id: Option<String>,
    /// The form of the report [default: markdown]
    #[arg(long)]
    format: Option<Format>,
    #[command(flatten)]
    #[serde(flatten)]
    search: Search,
}

pub fn report(key: ResultKey, context: &mut Context) -> Result<Reply, Error> {
    let record = context.find(Kind::Result, &key.result_id)?;
    let evaluation = results::evaluation(context, &record)?;
    let report = markdown(&record, &evaluation);
    let Reply { scores, passed, n_samples, warnings, evidence, .. } = Reply::of_evaluation(evaluation);
    let result_id = Some(record.id);
    Ok(Reply { report, result_id, count: 1, scores, passed, n_samples, warnings, evidence, ..Reply::default() })
}

pub fn export(arguments: ExportReport, context: &mut Context) -> Result<Reply, Error> {
    let result_id = arguments.result_id.map(|key| context.find(Kind::Result, &key)).transpose()?.map(|it| it.id);
    let filter = Filter { id: result_id.as_deref(), ..arguments.search.filter() };
    let (report, count) = match (arguments.format.unwrap_or_default(), &result_id) {
        (Format::Markdown, Some(id)) => return report(ResultKey { result_id: id.clone() }, context),
        (Format::Json, _) => {
            let mut entries = Vec::new();
            context.store.each(Kind::Result, &filter, |record| {
                entries.push(serde_json::Value::from(entry(record)).to_string())
            })?;
            (format!("[\n{}\n]\n", entries.join(",\n")), entries.len())
        }
        (Format::Markdown, None) => {
            let (mut lines, count) = score_lines(context, &filter, escape)?;
            lines.insert(0, HEADINGS.map(str::to_owned));
            (format!("# Results\n\n{}", table(lines)), count)
        }
        (Format::Csv, _) => {
            let (lines, count) = score_lines(context, &filter, defuse)?;
            let mut bytes = Vec::new();
            let mut writer = csv::Writer::from_writer(&mut bytes);
            writer.write_record(HEADINGS)?;
            lines.into_iter().try_for_each(|line| writer.write_record(line))?;
            drop(writer);
            (String::from_utf8_lossy_owned(bytes), count)
        }
    };
    Ok(Reply { report, result_id, count, ..Reply::default() })
}

const HEADINGS: [&str; 10] =
    ["result_id", "result_name", "created_at", "n_samples", "threshold", "passed", "metric", "score", "low", "high"];

#[derive(Deserialize)]
struct Stored {
    scores: BTreeMap<Metric, f64>,
    confidence_intervals: BTreeMap<Metric, Interval>,
    n_samples: u64,
    threshold: f64,
    passed: bool,
}

/// A line for each score of each matching result, and the count of results.
fn score_lines(
    context: &mut Context,
    filter: &Filter<'_>,
    as_text: fn(&str) -> String,
) -> Result<(Vec<[String; 10]>, usize), Error> {
    let (mut lines, mut count) = (Vec::new(), 0);
    context.store.each(Kind::Result, filter, |record: Record<Stored>| {
        let Record { id, name, created_at, body, .. } = &record;
        for (metric, score) in &body.scores {
            let interval = body.confidence_intervals.get(metric);
            let [low, high] = interval.map(|bounds| bounds.map(|bound| bound.to_string())).unwrap_or_default();
            let cells: [&dyn ToString; 10] = [
                id,
                &as_text(name),
                created_at,
                &body.n_samples,
                &body.threshold,
                &body.passed,
                metric,
                score,
                &low,
                &high,
            ];
            lines.push(cells.map(ToString::to_string));
        }
        count += 1;
    })?;
    Ok((lines, count))
}

/// Keeps a spreadsheet from running a cell as a formula, even one that splits the line at `;` or a tab.
fn defuse(text: &str) -> String {
    let guard =
        |part: &str| if part.trim_start_matches([' ', '"']).starts_with(['=', '+', '-', '@']) { "'" } else { "" };
    text.split_inclusive([';', '\t', '\r', '\n']).flat_map(|part| [guard(part), part]).collect()
}

/// Keeps Markdown from taking text for markup, a link or the end of a cell.
fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for c in text.chars() {
        match c {
            '<' => escaped.push_str("&lt;"),
            '&' => escaped.push_str("&amp;"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '#' | '!' | '$' | '>' | '@' | ':' => {
                escaped.extend(['\\', c])
            }
            _ => escaped.push(if c.is_control() { ' ' } else { c }),
        }
    }
    escaped
}

/// The first line is the headings.
fn table<L: AsRef<[String]>>(lines: impl IntoIterator<Item = L>) -> String {
    let mut text = String::new();
    for (index, line) in lines.into_iter().enumerate() {
        let _ = writeln!(text, "| {} |", line.as_ref().join(" | "));
        if index == 0 {
            let _ = writeln!(text, "|{}", "---|".repeat(line.as_ref().len()));
        }
    }
    text
}

fn markdown(record: &Record, evaluation: &Evaluation) -> String {
    let Evaluation { scores, gate, profile, passed } = evaluation;
    let verdict = if *passed { "passed" } else { "failed" };
    let mut facts =
        vec![("Result", format!("{}, stored {}", record.id, record.created_at)), ("Rows", scores.rows.to_string())];
    facts.extend(profile.entries().into_iter().map(|(heading, text)| (heading, escape(&text))));
    facts.extend((!record.tags.is_empty()).then(|| ("Tags", escape(&record.tags.join(", ")))));
    let metadata = record.body.get("metadata").filter(|it| it.as_object() != Some(&Object::new()));
    facts.extend(metadata.map(|metadata| ("Metadata", escape(&metadata.to_string()))));
    let facts: String = facts.iter().map(|(heading, text)| format!("- {heading}: {text}\n")).collect();

    let lines = evaluation.outcomes().map(|(score, met)| {
        let bar = met.map(|met| {
            format!("{} {} {}", if met { "meets" } else { "misses" }, score.metric.relation(), gate.threshold)
        });
        [
            score.title(),
            score.value_text(gate.threshold),
            score.interval_text(),
            bar.unwrap_or_default().replace('<', "&lt;"),
        ]
    });
    let headings = ["Metric", "Score", "95% interval", "Threshold"].map(str::to_owned);
    let mut text =
        format!("# {}: {verdict}\n\n{facts}\n{}", escape(&record.name), table([headings].into_iter().chain(lines)));

    if let Some(matrix) = &scores.confusion {
        let labels: Vec<String> = matrix.headings().iter().map(|label| escape(label)).collect();
        let line = |first: &str, rest: Vec<String>| [vec![first.to_owned()], rest].concat();
        let rows =
            labels.iter().zip(&matrix.counts).map(|(label, row)| line(label, row.iter().map(u64::to_string).collect()));
        let lines = [line("Truth, by prediction", labels.clone())].into_iter().chain(rows);
        let _ = write!(text, "\n## Confusion matrix\n\n{}", table(lines));
    }
    let warnings = scores.warnings.iter().map(|warning| warning.message.clone()).collect();
    for (heading, items) in [("Warnings", warnings), ("Next steps", evaluation.next_steps())] {
        if !items.is_empty() {
            let _ = write!(text, "\n## {heading}\n\n- {}\n", items.join("\n- "));
        }
    }
    text
}
