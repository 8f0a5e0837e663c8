//! The scores of a metric invariant, worded once for every format.

use crate::metrics::{Score, figure};
use crate::record::{Bar, Outcome};

pub struct ScoreLine<'a> {
    pub score: &'a Score,
    pub bar: &'a Bar,
    pub value: String,
    /// `>= 0.9`.
    pub required: String,
    /// With the tolerance. Empty if the baseline has no such score.
    pub baseline: String,
}

/// Empty for an outcome of another kind.
pub fn lines(outcome: &Outcome) -> Vec<ScoreLine<'_>> {
    let tolerance = outcome.tolerance.map(|tolerance| format!(" (tolerance {tolerance})")).unwrap_or_default();
    let scores = outcome.metric.iter().flat_map(|scores| &scores.scores);
    let with_bars = scores.filter_map(|score| Some((score, outcome.bars.get(&score.metric)?)));
    let lines = with_bars.map(|(score, bar)| ScoreLine {
        score,
        bar,
        value: score.value_text(bar.require),
        required: format!("{} {}", score.metric.relation(), bar.require),
        baseline: bar.baseline.map(|before| figure(before) + &tolerance).unwrap_or_default(),
    });
    lines.collect()
}

/// The warnings about the data of an outcome that passed. A violation shows them with its evidence.
pub fn warnings(outcome: &Outcome) -> impl Iterator<Item = &str> {
    let passed = outcome.metric.iter().filter(|_| !outcome.is_violation());
    passed.flat_map(|scores| &scores.warnings).map(|warning| &*warning.message)
}
