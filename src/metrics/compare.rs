//! Two runs on the same examples, row against row.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::classes::{self, Cell, Class};
use super::confusion::{self, LabelCounts};
use super::error::Error;
use super::interval::{self, Interval, LEVEL};
use super::label;
use super::losses::number;
use super::metric::{Metric, Options};
use super::moments::Moments;
use super::rows::{Example, Mismatch, Place, Rows};
use super::scores::Scores;
use super::significance::{Disagreement, Significance, mcnemar, paired_t, swap_test};

const LISTED_ROWS: usize = 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    Better,
    Worse,
    /// Within chance, or not tested.
    Unclear,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Difference {
    pub metric: Metric,
    pub reference: f64,
    pub score: f64,
    pub delta: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub interval: Option<Interval>,
    #[serde(flatten)]
    pub significance: Option<Significance>,
    pub change: Change,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Comparison {
    pub differences: Vec<Difference>,
    #[serde(flatten)]
    pub rows: Option<Flips>,
}

/// Rows that the first metric judges otherwise than before: right and wrong for labels, nearer and further for numbers.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Flips {
    pub paired_by: &'static str,
    pub broken: u64,
    pub fixed: u64,
    /// Where the first few broken rows are in the new run.
    pub first_broken: Vec<Place>,
}

impl Comparison {
    /// The differences alone, for runs whose rows cannot be paired.
    pub fn unpaired(reference: &Scores, run: &Scores) -> Self {
        let differences = run.scores.iter().filter_map(|score| {
            let (metric, reference, score) = (score.metric, reference.value(score.metric)?, score.value?);
            let (delta, change) = (score - reference, Change::Unclear);
            Some(Difference { metric, reference, score, delta, interval: None, significance: None, change })
        });
        Self { differences: differences.collect(), rows: None }
    }
}

impl Rows {
    /// The predictions of `run` beside the truth of these rows.
    pub fn with_predictions(&self, run: &Self) -> Result<Self, Error> {
        Ok(pairs(self, run)?.map(|(known, given)| Example { id: known.id, truth: known.truth, ..given }).collect())
    }
}

type Pair<'a> = (Example<'a>, Example<'a>);

fn pairs<'a>(first: &'a Rows, second: &'a Rows) -> Result<impl Iterator<Item = Pair<'a>>, Error> {
    first.pairs(second).map_err(|mismatch| match mismatch {
        Mismatch::Lengths => Error::Lengths(first.len(), second.len()),
        Mismatch::RepeatedId(place) => Error::RepeatedId(place),
        Mismatch::UnmatchedId(place) => Error::UnmatchedId(place),
    })
}

/// Tests each difference between two runs that were scored with the same `options`.
pub fn compare(reference: (&Rows, &Scores), run: (&Rows, &Scores), options: &Options) -> Result<Comparison, Error> {
    let mut comparison = Comparison::unpaired(reference.1, run.1);
    let numeric = run.1.scores.iter().all(|score| score.metric.is_numeric());
    let same_label = |a: &str, b: &str| label::same(a, b, options.ignore_case);
    let pairs: Vec<Pair> = pairs(reference.0, run.0)?.collect();
    let same_truth = |(a, b): &&Pair| same_label(a.truth, b.truth) || numeric && number(a.truth) == number(b.truth);
    if let Some((before, after)) = pairs.iter().find(|pair| !same_truth(pair)) {
        return Err(Error::DifferentTruth(after.place, before.place));
    }

    let paired_by = if reference.0.has_ids() && run.0.has_ids() { "id" } else { "position" };
    for difference in &mut comparison.differences {
        let metric = difference.metric;
        let loss = |row: &Example| match metric {
            Metric::ExactMatch => Some(f64::from(!label::same_text(row.truth, row.prediction, options.ignore_case))),
            Metric::Mae => Some((number(row.truth)? - number(row.prediction)?).abs()),
            _ if metric.is_numeric() => Some((number(row.truth)? - number(row.prediction)?).powi(2)),
            _ => Some(f64::from(!same_label(row.truth, row.prediction))),
        };
        let loss = |row: &Example| loss(row).ok_or(Error::NotANumber(row.place));
        let rises = pairs.iter().map(|(before, after)| Ok(loss(after)? - loss(before)?));
        let rises = rises.collect::<Result<Vec<f64>, Error>>()?;
        let broken_rows = || pairs.iter().zip(&rises).filter(|(_, rise)| **rise > 0.0).map(|((_, row), _)| row.place);
        let (broken, fixed) = (broken_rows().count() as u64, rises.iter().filter(|rise| **rise < 0.0).count() as u64);
        let first_broken = broken_rows().take(LISTED_ROWS).collect();
        comparison.rows.get_or_insert(Flips { paired_by, broken, fixed, first_broken });

        (difference.significance, difference.interval) = if metric.is_numeric() {
            let rises = Moments::of(&rises);
            // rmse and r2 move with the squared error, so they share its test but not its scale.
            (paired_t(&rises), interval::student(&rises).filter(|_| matches!(metric, Metric::Mse | Metric::Mae)))
        } else if matches!(metric, Metric::Accuracy | Metric::ExactMatch) {
            (Some(mcnemar(broken, fixed)), Some(interval::paired_shares(broken, fixed, pairs.len() as u64)))
        } else {
            (by_swapping(&pairs, metric, options)?, None)
        };
        if difference.significance.is_some_and(|test| test.p_value < 1.0 - LEVEL) {
            let worse = (difference.delta > 0.0) == metric.lower_is_better();
            difference.change = if worse { Change::Worse } else { Change::Better };
        }
    }
    Ok(comparison)
}

fn by_swapping(pairs: &[Pair], metric: Metric, options: &Options) -> Result<Option<Significance>, Error> {
    let (mut texts, mut numbers, mut by_text) = (LabelCounts::default(), FxHashMap::default(), FxHashMap::default());
    for (before, after) in pairs {
        let cells = [after.truth, before.prediction, after.prediction];
        let key = cells.map(|text| *numbers.entry(text).or_insert_with(|| texts.text(text, after.place)));
        *by_text.entry(key).or_insert(0) += 1;
    }
    let (labels, indices) = texts.labels(options.ignore_case);
    let mut by_label = BTreeMap::new();
    for (key, rows) in by_text {
        *by_label.entry(key.map(|text| indices[text as usize])).or_insert(0) += rows;
    }
    let (mut agreed, mut disagreements) = (vec![Class::default(); labels.len()], Vec::new());
    for ([truth, before, after], rows) in by_label {
        if before == after {
            classes::count(&mut agreed, Cell { truth, prediction: after, rows });
        } else {
            disagreements.push(Disagreement { truth, before, after, rows });
        }
    }
    let averaging = confusion::averaging(&labels, options)?;
    Ok(swap_test(&agreed, &disagreements, |classes| classes::score(classes, metric, averaging)))
}
