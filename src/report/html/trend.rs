//! Each measure over the stored runs, laid out as a plot.

use indexmap::IndexMap;

use crate::parallel;
use crate::project::Project;
use crate::record::{MutantOutcome, Run};
use crate::report::scorecard::Scorecard;
use crate::store::runs;

/// How many earlier runs are read.
const HISTORY: usize = 39;
/// The part of the template's 320 by 110 drawing that points fall in.
const LEFT: f64 = 52.0;
const WIDTH: f64 = 256.0;
const TOP: f64 = 14.0;
const HEIGHT: f64 = 70.0;

pub struct Trend {
    pub name: String,
    pub latest: String,
    /// The highest and the lowest value, each with its height.
    pub levels: Vec<(String, f64)>,
    pub points: Vec<Point>,
}

pub struct Point {
    pub x: f64,
    pub y: f64,
    pub label: String,
    pub passed: bool,
}

struct Sample {
    when: String,
    passed: bool,
    values: IndexMap<String, f64>,
}

/// Only runs up to this one count, so that later runs do not change its report.
pub fn trends(project: &Project, run: &Run) -> Vec<Trend> {
    let earlier: Vec<String> = runs::ids(project).into_iter().filter(|id| *id < run.run_id).take(HISTORY).collect();
    let is_alike = |other: &Run| {
        let is_whole = !other.interrupted && other.partial.is_none() && run.partial.is_none();
        is_whole && other.scope == run.scope && other.selection.holdout == run.selection.holdout
    };
    let read = |id: &String| runs::load(project, Some(id)).ok().filter(is_alike).map(|other| sample(&other));
    let mut samples: Vec<Sample> = parallel::map_all(&earlier, read).into_iter().flatten().rev().collect();
    samples.push(sample(run));
    let trends = samples[samples.len() - 1].values.keys().map(|name| trend(name, &samples));
    trends.filter(|trend| trend.points.len() > 1).collect()
}

fn sample(run: &Run) -> Sample {
    let mut values = IndexMap::new();
    if !run.cases.is_empty() && run.selection.switched_off.is_empty() {
        values.insert("cases that pass".to_owned(), Scorecard::of(run).pass as f64);
    }
    for outcome in run.outcomes() {
        values.extend(outcome.reading.as_ref().map(|reading| (reading.name.clone(), reading.value)));
        for score in outcome.metric.iter().flat_map(|scores| &scores.scores) {
            values.extend(score.value.map(|value| (format!("{}: {}", outcome.id, score.title()), value)));
        }
        let decided = outcome.artifacts.iter().filter(|mutant| mutant.outcome != MutantOutcome::Unviable).count();
        let caught = outcome.artifacts.iter().filter(|mutant| mutant.outcome.is_caught()).count();
        if decided > 0 && !run.selection.stopped_early {
            values.insert(format!("{}: % killed", outcome.id), 100.0 * caught as f64 / decided as f64);
        }
    }
    // The TypeScript tool stored no verdict.
    Sample { when: run.created_at.clone(), passed: run.passed() || run.format_version == 0, values }
}

fn trend(name: &str, samples: &[Sample]) -> Trend {
    let series: Vec<(&Sample, f64)> = samples.iter().filter_map(|s| Some((s, *s.values.get(name)?))).collect();
    let values = || series.iter().map(|(_, value)| *value);
    let (low, high) = (values().fold(f64::INFINITY, f64::min), values().fold(f64::NEG_INFINITY, f64::max));
    let height =
        |value: f64| TOP + HEIGHT * if number(high) != number(low) { (high - value) / (high - low) } else { 0.5 };
    let point = |(position, (sample, value)): (usize, &(&Sample, f64))| Point {
        x: LEFT + WIDTH * position as f64 / (series.len() - 1).max(1) as f64,
        y: height(*value),
        label: format!("{} at {}", number(*value), sample.when),
        passed: sample.passed,
    };
    let mut levels = vec![(number(high), height(high)), (number(low), height(low))];
    levels.dedup();
    let latest = values().next_back().map(number).unwrap_or_default();
    Trend { name: name.to_owned(), latest, levels, points: series.iter().enumerate().map(point).collect() }
}

/// At most four decimals, fewer for a large number, and an exponent where they would hide it or run long.
fn number(value: f64) -> String {
    if value != 0.0 && !(1e-3..1e7).contains(&value.abs()) {
        return format!("{value:.2e}");
    }
    let decimals = if value.abs() < 10.0 { 4 } else { 2 };
    format!("{value:.decimals$}").trim_end_matches('0').trim_end_matches('.').to_owned()
}
