//! One metric over many runs.

use serde::Serialize;

use super::moments::{Moments, Sum};

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Summary {
    pub count: usize,
    pub mean: f64,
    /// The sample standard deviation; 0 for one run.
    pub spread: f64,
    pub best: f64,
    pub worst: f64,
}

impl Summary {
    /// Nothing for no scores, or for ones so large that their sum overflows.
    pub fn of(scores: &[f64], lower_is_better: bool) -> Option<Self> {
        let (least, greatest) = (scores.iter().copied().reduce(f64::min)?, scores.iter().copied().reduce(f64::max)?);
        let (best, worst) = if lower_is_better { (least, greatest) } else { (greatest, least) };
        let moments = Moments::of(scores);
        let (mean, spread) = (moments.mean(), if scores.len() > 1 { moments.deviation() } else { 0.0 });
        (mean.is_finite() && spread.is_finite()).then_some(Self { count: scores.len(), mean, spread, best, worst })
    }
}

/// The mean of scores, each weighted by its run's rows.
pub fn weighted_mean(scores: &[(f64, u64)]) -> f64 {
    let all: u64 = scores.iter().map(|(_, rows)| rows).sum();
    Sum::of(scores.iter().map(|&(score, rows)| score * (rows as f64 / all as f64)))
}
