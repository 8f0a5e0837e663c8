//! From a tally of rows to the scores that were asked for, as plain data.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::agreement::Agreement;
use super::classes;
use super::confusion::{self, Confusion, LabelCounts, Matrix};
use super::error::Error;
use super::interval::{Interval, wilson};
use super::losses::Losses;
use super::metric::{Average, Metric, Options};
use super::warning::{self, Concern, Warning};

/// Rows counted as labels, as numbers or as both, whichever the metrics need.
#[derive(Debug, Default)]
pub struct Tally {
    pub labels: LabelCounts,
    /// In place of `labels`, when there were too many and no metric needs them.
    pub free_text: Option<Agreement>,
    pub losses: Losses,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Score {
    pub metric: Metric,
    /// Absent where the metric is undefined for these rows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub value: Option<f64>,
    /// The 95% interval, where a method with known coverage exists.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub interval: Option<Interval>,
    /// How the classes were combined, for precision, recall and F1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub average: Option<Average>,
}

impl Score {
    /// `accuracy`, `f1 (macro)`.
    pub fn title(&self) -> String {
        self.average.map_or_else(|| self.metric.to_string(), |average| format!("{} ({})", self.metric, average.name()))
    }

    /// With all its digits where rounding would make a score that misses `threshold` look equal to it.
    pub fn value_text(&self, threshold: f64) -> String {
        match self.value {
            Some(value) if figure(value) == figure(threshold) && !self.metric.meets(value, threshold) => {
                value.to_string()
            }
            Some(value) => figure(value),
            None => "undefined".to_owned(),
        }
    }

    /// Empty if there is no interval.
    pub fn interval_text(&self) -> String {
        self.interval.map(span).unwrap_or_default()
    }
}

/// A score for people to read: four decimals, or an exponent where those would hide it or run long.
pub fn figure(value: f64) -> String {
    if value == 0.0 || (1e-3..1e9).contains(&value.abs()) { format!("{value:.4}") } else { format!("{value:.3e}") }
}

/// An interval for people to read.
pub fn span([low, high]: Interval) -> String {
    format!("{} to {}", figure(low), figure(high))
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Scores {
    pub rows: u64,
    /// In the order asked for.
    pub scores: Vec<Score>,
    /// Every true label, so its size is not bounded. Empty for numbers and for free text.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub rows_per_label: BTreeMap<String, u64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<Warning>,
    /// Present if a metric takes the labels for classes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub confusion: Option<Matrix>,
}

impl Scores {
    pub fn new(tally: Tally, metrics: &[Metric], options: &Options) -> Result<Self, Error> {
        let Tally { labels, free_text, losses } = tally;
        let confusion = Confusion::new(labels, options.ignore_case);
        let rows = free_text.map_or(confusion.rows, |agreement| agreement.rows).max(losses.rows());
        if rows == 0 {
            return Err(Error::NoRows);
        }
        let categorical = metrics.iter().any(|metric| metric.is_categorical());
        let fraction = free_text.map_or_else(|| confusion.stray_fraction(), |agreement| agreement.stray_fraction());
        if let Some(place) = fraction.filter(|_| categorical) {
            return Err(Error::Fraction(place));
        }
        let mut warnings = Vec::from_iter(warning::few_rows(rows));
        warnings.extend(free_text.map_or_else(|| warning::of_classes(&confusion, categorical), warning::of_free_text));

        let mut scores = Vec::<Score>::new();
        for &metric in metrics {
            if scores.iter().any(|score| score.metric == metric) {
                continue;
            }
            let (value, interval) = match free_text {
                _ if metric.is_numeric() => losses.score(metric)?,
                Some(agreement) if metric == Metric::Accuracy => share(agreement.same_label, rows),
                _ if metric == Metric::ExactMatch => {
                    share(free_text.map_or(confusion.verbatim, |it| it.verbatim), rows)
                }
                _ => {
                    let Confusion { labels, classes, cells, .. } = &confusion;
                    let averaging = confusion::averaging(labels, options)?;
                    (classes::score(classes, metric, averaging), classes::interval(classes, cells, metric, averaging))
                }
            };
            if value.is_none() {
                warnings.push(Warning::new(Concern::UndefinedScore, format!("{metric} is undefined for these rows")));
            } else if metric == Metric::R2 && losses.truth_is_constant() {
                let message = "the ground truth is constant, so r2 is 1 for a perfect fit and 0 for any other";
                warnings.push(Warning::new(Concern::ConstantTruth, message));
            }
            scores.push(Score { metric, value, interval, average: metric.is_averaged().then(|| options.averaging()) });
        }

        let matrix = (categorical && free_text.is_none()).then(|| confusion.matrix());
        let per_label = confusion.labels.into_iter().zip(confusion.classes).filter(|(_, class)| class.actual > 0);
        let rows_per_label = per_label.map(|((label, _), class)| (label, class.actual)).collect();
        Ok(Self { rows, scores, rows_per_label, warnings, confusion: matrix })
    }

    /// Nothing if the metric was not asked for or is undefined.
    pub fn value(&self, metric: Metric) -> Option<f64> {
        self.scores.iter().find(|score| score.metric == metric)?.value
    }

    /// The defined scores.
    pub fn values(&self) -> BTreeMap<Metric, f64> {
        self.scores.iter().filter_map(|score| Some((score.metric, score.value?))).collect()
    }

    pub fn intervals(&self) -> BTreeMap<Metric, Interval> {
        self.scores.iter().filter_map(|score| Some((score.metric, score.interval?))).collect()
    }

    pub fn metrics(&self) -> Vec<Metric> {
        self.scores.iter().map(|score| score.metric).collect()
    }
}

fn share(right: u64, rows: u64) -> (Option<f64>, Option<Interval>) {
    (Some(right as f64 / rows as f64), wilson(right, rows))
}
