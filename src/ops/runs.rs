//! Operations on several runs at once: `batch_evaluate`, `compare` and `summarize`.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::arguments::{self, Bar, Measure, Search};
use super::context::Context;
use super::error::Error;
use super::evaluate::Input;
use super::reply::{Object, Reply, View, by_name, object};
use super::results::{self, KEPT_ROWS};
use crate::dataset::{self, Columns, Scoring};
use crate::metrics::{self, Change, Metric, Rows, Scores, Summary, Warning};
use crate::store::results::Kind;
use crate::text;

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Run {
    /// What to call the run
    run_name: Option<String>,
    predictions: Option<Vec<Value>>,
    ground_truth: Option<Vec<Value>>,
    /// A data file in the project, in place of the two lists
    path: Option<PathBuf>,
    /// A stored result, in place of the two lists
    result_id: Option<String>,
}

/// A run that has been scored.
struct Scored {
    name: String,
    scores: Scores,
    rows: Option<Rows>,
}

impl Run {
    fn from_argument(word: &str) -> Result<Self, Infallible> {
        Ok(if word.starts_with(&Kind::Result.prefix()) && !word.contains('.') && !Path::new(word).exists() {
            Self { result_id: Some(word.to_owned()), ..Self::default() }
        } else {
            Self { path: Some(word.into()), ..Self::default() }
        })
    }

    fn score(&self, number: usize, context: &mut Context, scoring: &Scoring, keep: usize) -> Result<Scored, Error> {
        let Self { run_name, predictions, ground_truth, path, result_id } = self;
        let source = result_id.clone().or(path.as_ref().map(|path| path.display().to_string()));
        let name = run_name.clone().or(source).unwrap_or_else(|| format!("run {number}"));
        let (scores, rows) = match result_id {
            Some(id) if predictions.is_none() && ground_truth.is_none() && path.is_none() => {
                let record = context.find(Kind::Result, id)?;
                let too_large = || {
                    Error::Arguments(format!("{id} had over {KEPT_ROWS} rows, so they were not kept; give its file"))
                };
                let rows = results::rows(context, &record)?.ok_or_else(too_large)?;
                (dataset::score_rows(&name, &rows, scoring)?, Some(rows))
            }
            Some(_) => return Err(Error::Arguments(format!("{name}: give a result_id or rows, not both"))),
            None => {
                let (predictions, ground_truth) = (predictions.as_deref(), ground_truth.as_deref());
                let input = Input { path: path.as_deref(), predictions, ground_truth, eval_set: None };
                let named = |error| if path.is_some() { error } else { Error::Arguments(format!("{name}: {error}")) };
                input.score(context, scoring, keep).map_err(named)?
            }
        };
        Ok(Scored { name, scores, rows })
    }
}

impl Scored {
    fn entry(&self) -> Object {
        let Self { name, scores, .. } = self;
        object(json!({
            "run_name": name,
            "n_samples": scores.rows,
            "scores": scores.values(),
            "confidence_intervals": scores.intervals(),
        }))
    }
}

fn warnings(runs: &[Scored]) -> Vec<Warning> {
    let each = runs.iter().flat_map(|run| run.scores.warnings.iter().map(move |warning| (&run.name, warning)));
    each.map(|(name, warning)| Warning { message: format!("{name}: {}", warning.message), ..warning.clone() }).collect()
}

#[derive(Debug, Deserialize, JsonSchema, clap::Args)]
pub struct Runs {
    /// The runs
    #[arg(required = true, value_name = "FILE|RESULT_ID", value_parser = Run::from_argument)]
    data: Vec<Run>,
    #[command(flatten)]
    #[serde(flatten)]
    measure: Measure,
    #[command(flatten)]
    #[serde(flatten)]
    columns: Columns,
}

impl Runs {
    /// A stored result in first place supplies the choices that are not made.
    fn scoring(&self, context: &mut Context) -> Result<Scoring, Error> {
        let stored = match self.data.first().and_then(|run| run.result_id.as_ref()) {
            Some(id) => results::measure(&context.find(Kind::Result, id)?)?,
            None => Measure::default(),
        };
        Ok(self.measure.clone().or(stored).scoring(self.columns.clone()))
    }

    fn score(&self, context: &mut Context, scoring: &Scoring, keep: usize) -> Result<Vec<Scored>, Error> {
        self.data.iter().zip(1..).map(|(run, number)| run.score(number, context, scoring, keep)).collect()
    }
}

#[derive(Debug, Deserialize, JsonSchema, clap::Args)]
pub struct BatchEvaluate {
    #[command(flatten)]
    #[serde(flatten)]
    runs: Runs,
    #[command(flatten)]
    #[serde(flatten)]
    bar: Bar,
}

pub fn batch_evaluate(arguments: BatchEvaluate, context: &mut Context) -> Result<Reply, Error> {
    let scoring = arguments.runs.scoring(context)?;
    let gate = arguments.bar.gate(&scoring.metrics)?;
    let runs = arguments.runs.score(context, &scoring, 0)?;
    let first = runs.first().ok_or_else(|| Error::arguments("data is empty; give at least one run"))?;
    let weighted = runs.iter().any(|run| run.scores.rows != first.scores.rows);
    let mean = |&metric: &Metric| {
        let scores: Option<Vec<_>> =
            runs.iter().map(|run| Some((run.scores.value(metric)?, run.scores.rows))).collect();
        Some((metric, metrics::weighted_mean(&scores?)))
    };
    let means: BTreeMap<Metric, f64> = scoring.metrics.iter().filter_map(mean).collect();
    let (mut entries, mut failing) = (Vec::new(), 0);
    for run in &runs {
        let passed =
            gate.passes(&scoring.metrics, &run.scores.values()).map_err(|it| Error::Run(run.name.clone(), it))?;
        failing += usize::from(!passed);
        entries.push(run.entry().into_iter().chain([("passed".to_owned(), passed.into())]).collect::<Object>());
    }
    let (passed, n_samples) = (gate.passes(&scoring.metrics, &means)?, runs.iter().map(|run| run.scores.rows).sum());
    let (aggregation, title) = if weighted { ("sample_weighted", "weighted mean") } else { ("simple_average", "mean") };
    let mut details =
        object(json!({"aggregation": aggregation, "weighted_aggregation_required": weighted, "runs": entries}));
    details.extend(object(gate));
    entries.push(object(
        json!({"run_name": format!("({title})"), "n_samples": n_samples, "passed": passed, "scores": means}),
    ));
    let verb = if passed { "meets" } else { "misses" };
    let message = format!(
        "the {title} {verb} the threshold of {}; {failing} of {} failed alone",
        gate.threshold,
        text::count(runs.len(), "run")
    );
    Ok(Reply {
        scores: by_name(means),
        passed,
        n_samples,
        details,
        count: runs.len(),
        gates: true,
        warnings: warnings(&runs),
        view: View::Table(&["run_name", "n_samples", "passed", "scores"], entries),
        ..Reply::message(message)
    })
}

pub fn compare(arguments: Runs, context: &mut Context) -> Result<Reply, Error> {
    if arguments.data.len() < 2 {
        return Err(Error::arguments("give two or more runs; the first is the reference"));
    }
    let scoring = arguments.scoring(context)?;
    let runs = arguments.score(context, &scoring, usize::MAX)?;
    let (reference, none) = (&runs[0], Rows::default());
    let (mut entries, mut shown, mut worse) = (Vec::new(), Vec::new(), Vec::new());
    for run in &runs[1..] {
        let [before, after] = [reference, run].map(|run| (run.rows.as_ref().unwrap_or(&none), &run.scores));
        let name = format!("{} against {}", run.name, reference.name);
        let undefined = scoring.metrics.iter().find(|&&it| before.1.value(it).and(after.1.value(it)).is_none());
        let comparison = match undefined {
            Some(&metric) => Err(metrics::Error::Undefined(metric)),
            None => metrics::compare(before, after, &scoring.options),
        };
        let comparison = comparison.map_err(|error| Error::Run(name.clone(), error))?;
        if comparison.differences.iter().any(|difference| difference.change == Change::Worse) {
            worse.push(run.name.as_str());
        }
        entries.push(run.entry().into_iter().chain(object(&comparison)).collect::<Object>());
        shown.push((name, comparison));
    }
    let message = match &worse[..] {
        [] => "no run is worse than the reference by more than chance".to_owned(),
        _ => format!("worse than the reference by more than chance: {}", worse.join(", ")),
    };
    Ok(Reply {
        scores: by_name(reference.scores.values()),
        passed: worse.is_empty(),
        n_samples: reference.scores.rows,
        details: object(json!({"reference": reference.entry(), "comparisons": entries})),
        count: runs.len(),
        gates: true,
        warnings: warnings(&runs),
        view: View::Comparisons(shown),
        ..Reply::message(message)
    })
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
pub struct Scoresheet {
    scores: BTreeMap<String, f64>,
}

#[derive(Debug, Deserialize, JsonSchema, clap::Args)]
pub struct Summarize {
    /// Objects with `scores` to summarize, in place of the stored results
    #[arg(long, value_name = "JSON", value_parser = arguments::json::<Box<[Scoresheet]>>)]
    #[serde(default)]
    data: Option<Box<[Scoresheet]>>,
    #[command(flatten)]
    #[serde(flatten)]
    search: Search,
}

pub fn summarize(arguments: Summarize, context: &mut Context) -> Result<Reply, Error> {
    let (mut series, mut count) = (BTreeMap::<String, Vec<f64>>::new(), 0);
    let mut add = |sheet: Scoresheet| {
        sheet.scores.into_iter().for_each(|(name, score)| series.entry(name).or_default().push(score));
        count += 1;
    };
    match arguments.data.filter(|data| !data.is_empty()) {
        Some(data) => data.into_iter().for_each(add),
        None if context.stateful => {
            context.store.each(Kind::Result, &arguments.search.filter(), |record| add(record.body))?;
        }
        None => return Err(Error::arguments("a stateless server keeps no results; give data")),
    }
    let (mut scores, mut entries) = (BTreeMap::new(), Vec::new());
    for (name, values) in series {
        let summary = Summary::of(&values, name.parse().is_ok_and(Metric::lower_is_better));
        let summary = summary
            .ok_or_else(|| Error::Arguments(format!("the scores of {name} are too large to sum; rescale them")))?;
        entries.push(object(json!({"metric_name": name})).into_iter().chain(object(&summary)).collect());
        scores.insert(name, summary.mean);
    }
    let view = View::Table(&["metric_name", "count", "mean", "spread", "best", "worst"], entries.clone());
    Ok(Reply { scores, metrics: entries, count, view, ..Reply::message(text::count(count, "result")) })
}
