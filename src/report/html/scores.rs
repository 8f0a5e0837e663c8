//! Each score on a scale beside its bar, and the confusion matrix as shaded cells.

use crate::metrics::{ClassScore, Matrix};
use crate::record::Outcome;
use crate::report::scores::{ScoreLine, lines};

pub struct Scored<'a> {
    pub id: &'a str,
    pub rows: usize,
    pub lines: Vec<(Option<Scale>, ScoreLine<'a>)>,
    pub confusion: Vec<Truth<'a>>,
}

/// Positions from 0 to 100.
pub struct Scale {
    pub value: f64,
    pub interval: Option<[f64; 2]>,
    pub required: f64,
    pub baseline: Option<f64>,
}

/// The rows that have one true label.
pub struct Truth<'a> {
    pub heading: String,
    pub cells: Vec<Cell>,
    /// Absent for the labels that share the last row.
    pub class: Option<&'a ClassScore>,
}

pub struct Cell {
    pub rows: u64,
    pub is_right: bool,
    /// How much of the tone to mix in, in percent. The count stays readable at the most.
    pub shade: u64,
}

pub fn scored(outcome: &Outcome) -> Option<Scored<'_>> {
    let scores = outcome.metric.as_ref()?;
    let lines = lines(outcome).into_iter().map(|line| (scale(&line), line));
    let confusion = scores.confusion.as_ref().map(truths).unwrap_or_default();
    Some(Scored { id: &outcome.id, rows: scores.rows as usize, lines: lines.collect(), confusion })
}

/// The scale spans what it shows, since the gaps that matter are often a hundredth of a metric's range.
fn scale(ScoreLine { score, bar, .. }: &ScoreLine) -> Option<Scale> {
    let value = score.value?;
    let shown = || [value, bar.require].into_iter().chain(bar.baseline).chain(score.interval.into_iter().flatten());
    let (low, high) = (shown().fold(value, f64::min), shown().fold(value, f64::max));
    let at = |number: f64| if high > low { (100.0 * (number - low) / (high - low)).round() } else { 50.0 };
    let interval = score.interval.map(|ends| ends.map(at));
    Some(Scale { value: at(value), interval, required: at(bar.require), baseline: bar.baseline.map(at) })
}

fn truths(matrix: &Matrix) -> Vec<Truth<'_>> {
    let truth = |(truth, (heading, counts)): (usize, (String, &Vec<u64>))| {
        let (class, total) = (matrix.classes.get(truth), counts.iter().sum::<u64>().max(1));
        let cell = |(prediction, &rows): (usize, &u64)| Cell {
            rows,
            is_right: prediction == truth,
            // The pooled labels' own cell mixes right and wrong rows.
            shade: if rows == 0 || (class.is_none() && prediction == truth) { 0 } else { 10 + 35 * rows / total },
        };
        Truth { heading, cells: counts.iter().enumerate().map(cell).collect(), class }
    };
    matrix.headings().into_iter().zip(&matrix.counts).enumerate().map(truth).collect()
}
