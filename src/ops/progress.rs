//! Scores over time.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::arguments::{self, LISTED};
use super::context::Context;
use super::error::Error;
use super::reply::{Object, Reply, Trend, View, entry, object};
use crate::metrics::Metric;
use crate::store::results::{Filter, Kind};
use crate::text;

#[derive(Debug, Deserialize, JsonSchema, clap::Args)]
pub struct TrackProgress {
    /// The run or model that the score belongs to
    #[arg(value_name = "RUN")]
    run_name: String,
    /// Any name; it need not be a built-in metric
    #[arg(value_name = "METRIC")]
    metric_name: String,
    /// The score
    #[arg(allow_negative_numbers = true)]
    score: f64,
    /// A JSON object to keep with it
    #[arg(long, value_name = "JSON", value_parser = arguments::json::<Object>)]
    metadata: Option<Object>,
}

pub fn track(arguments: TrackProgress, context: &mut Context) -> Result<Reply, Error> {
    let TrackProgress { run_name, metric_name, score, metadata } = arguments;
    if !score.is_finite() || metric_name.trim().is_empty() {
        return Err(Error::arguments("give a metric name and a finite score"));
    }
    let body = json!({"metric_name": metric_name, "score": score, "metadata": metadata.unwrap_or_default()});
    let record = context.add(Kind::Progress, (&run_name, std::slice::from_ref(&metric_name)), body, Vec::new())?;
    let message = format!("recorded {metric_name} = {score} for `{run_name}`");
    Ok(Reply { progress: vec![entry(record)], count: 1, ..Reply::message(message) })
}

#[derive(Debug, Deserialize, JsonSchema, clap::Args)]
pub struct GetProgress {
    /// Only this run
    #[arg(value_name = "RUN")]
    run_name: Option<String>,
    /// Only this metric
    #[arg(value_name = "METRIC")]
    metric_name: Option<String>,
    /// How many of the latest scores to return [default: 20]
    #[arg(long, value_name = "N")]
    limit: Option<u32>,
}

#[derive(Deserialize)]
struct Point {
    metric_name: String,
    score: f64,
}

pub fn get(arguments: GetProgress, context: &mut Context) -> Result<Reply, Error> {
    let (name, tags) = (arguments.run_name.as_deref(), arguments.metric_name.as_slice());
    let filter = Filter { name, tags, limit: arguments.limit.or(Some(LISTED)), ..Filter::default() };
    let (mut progress, mut series) = (Vec::new(), BTreeMap::<_, Vec<f64>>::new());
    for record in context.store.list(Kind::Progress, &filter)?.into_iter().rev() {
        let point = Point::deserialize(&record.body)?;
        series.entry((record.name.clone(), point.metric_name)).or_default().push(point.score);
        progress.push(entry(record));
    }
    let trends: Vec<Trend> = series.into_iter().map(|((run, metric), scores)| trend(run, metric, scores)).collect();
    Ok(Reply {
        count: progress.len(),
        message: text::count(progress.len(), "score"),
        progress,
        details: object(json!({"trends": trends})),
        view: View::Trends(trends),
        ..Reply::default()
    })
}

fn trend(run_name: String, metric_name: String, scores: Vec<f64>) -> Trend {
    let change = (scores[scores.len() - 1] - scores[0]).clamp(f64::MIN, f64::MAX);
    // Which way is better is known only for the built-in metrics.
    let direction = match metric_name.parse::<Metric>() {
        _ if change == 0.0 => "flat",
        Ok(metric) if metric.lower_is_better() == (change < 0.0) => "improving",
        Ok(_) => "worsening",
        Err(_) if change > 0.0 => "rising",
        Err(_) => "falling",
    };
    Trend { run_name, metric_name, scores, change, direction }
}
