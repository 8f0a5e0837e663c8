//! Named baselines, and the gate against one.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::arguments::{Bar, Notes, Subject};
use super::context::Context;
use super::error::Error;
use super::reply::{Reply, View, entry, object};
use super::results::{self, KEPT_ROWS};
use crate::metrics::{self, Comparison, Concern, Evaluation, Gate, Metric, Strategy, Warning};
use crate::store::results::Kind;

#[derive(Debug, Deserialize, JsonSchema, clap::Args)]
pub struct ComputeBaseline {
    /// What to call the baseline; it takes the place of an older one of that name
    #[arg(value_name = "NAME")]
    baseline_name: String,
    #[command(flatten)]
    #[serde(flatten)]
    subject: Subject,
    #[command(flatten)]
    #[serde(flatten)]
    notes: Notes,
}

pub fn compute(arguments: ComputeBaseline, context: &mut Context) -> Result<Reply, Error> {
    let ComputeBaseline { baseline_name, subject, notes } = arguments;
    let (record, reply) = results::keep(context, Kind::Baseline, &baseline_name, subject, notes)?;
    Ok(Reply { result: Some(entry(record)), gates: false, ..reply })
}

#[derive(Debug, Deserialize, JsonSchema, clap::Args)]
pub struct CompareToBaseline {
    /// A stored baseline, whose metrics and averaging are used
    #[arg(value_name = "NAME")]
    baseline_name: String,
    #[command(flatten)]
    #[serde(flatten)]
    subject: Subject,
    /// How much worse than the baseline a score may be
    #[arg(long, default_value_t)]
    #[serde(default)]
    tolerance: f64,
}

pub fn compare(arguments: CompareToBaseline, context: &mut Context) -> Result<Reply, Error> {
    let CompareToBaseline { baseline_name: name, subject, tolerance } = arguments;
    if !(0.0..f64::INFINITY).contains(&tolerance) {
        return Err(Error::arguments("the tolerance must be a finite number, 0 or more"));
    }
    let record = context.find(Kind::Baseline, &name)?;
    let (before, stored) = (results::evaluation(context, &record)?.scores, results::measure(&record)?);
    let subject = subject.resolve(context)?;
    let scoring = subject.settings.measure.clone().or(stored.clone()).scoring(subject.columns.clone());
    let (ours, theirs) = (&scoring.options, &stored.options);
    let alike = (ours.averaging(), &ours.positive, ours.ignore_case)
        == (theirs.averaging(), &theirs.positive, theirs.ignore_case);
    let lacks = |metric: &&Metric| before.value(**metric).is_none() || !alike;
    if let Some(metric) = scoring.metrics.iter().find(lacks) {
        let problem = format!("baseline `{name}` has no {metric} computed this way");
        return Err(Error::Arguments(format!("{problem}; keep to its metrics and options, or compute it again")));
    }
    // Only a threshold that the caller gives has a say here.
    let Bar { threshold, .. } = subject.settings.bar;
    let gate = threshold.map(|_| subject.settings.bar.gate(&scoring.metrics)).transpose()?;

    let (scores, rows) = subject.score(context, &scoring, KEPT_ROWS)?;
    if let Some(score) = scores.scores.iter().find(|score| score.value.is_none()) {
        return Err(metrics::Error::Undefined(score.metric).into());
    }
    let paired = match (results::rows(context, &record)?, rows) {
        (Some(old), Some(new)) => metrics::compare((&old, &before), (&new, &scores), ours).map_err(|it| it.to_string()),
        _ => Err(format!("rows are kept only up to {KEPT_ROWS}")),
    };
    let unpaired = paired.as_ref().err().map(|why| Warning::new(Concern::Unpaired, format!("no paired test: {why}")));
    let comparison = paired.unwrap_or_else(|_| Comparison::unpaired(&before, &scores));
    let dropped = comparison.differences.iter().filter(|it| !it.metric.holds(it.score, it.reference, tolerance));
    let dropped: Vec<&str> = dropped.map(|difference| difference.metric.name()).collect();

    let evaluation = Evaluation::new(
        scores,
        gate.unwrap_or(Gate { threshold: 0.0, strategy: Strategy::First }),
        subject.evaluation_profile,
    )?;
    let reaches = gate.is_none() || evaluation.passed;
    let message = match (&dropped[..], reaches) {
        ([], true) => format!("no score is worse than baseline `{name}` by more than {tolerance}"),
        ([], false) => {
            format!("no worse than baseline `{name}`, but the threshold of {} is missed", evaluation.gate.threshold)
        }
        _ => format!("worse than baseline `{name}` by more than {tolerance}: {}", dropped.join(", ")),
    };
    let mut details = object(json!({
        "baseline_id": record.id,
        "baseline_scores": before.values(),
        "baseline_n_samples": before.rows,
        "tolerance": tolerance,
        "dropped": dropped,
    }));
    details.extend(object(&comparison));
    let passed = dropped.is_empty() && reaches;
    let mut reply = Reply { passed, details, message, ..Reply::of_evaluation(evaluation) };
    reply.evidence.retain(|item| gate.is_some() || item["kind"] != "threshold");
    reply.warnings.extend(unpaired);
    Ok(Reply { view: View::Comparisons(vec![(format!("against baseline `{name}`"), comparison)]), ..reply })
}
