//! Whether two runs on the same rows differ by more than chance.

use serde::Serialize;

use super::classes::{self, Cell, Class};
use super::distribution::{coin_tail, t_tail};
use super::moments::Moments;

/// Up to this many disagreements, every way to swap them is tried.
const EXACT_ROWS: u64 = 13;
/// Bounds the time of the sampled test on large data, in steps, at the cost of a coarser p-value.
const WORK: u64 = 100_000_000;

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Significance {
    pub test: &'static str,
    /// Two-sided.
    pub p_value: f64,
    /// One-sided: the chance of looking this much worse if nothing changed.
    pub p_worse: f64,
}

impl Significance {
    fn new(test: &'static str, p_worse: f64, p_better: f64) -> Self {
        Self { test, p_value: (2.0 * p_worse.min(p_better)).min(1.0), p_worse }
    }
}

pub fn mcnemar(broken: u64, fixed: u64) -> Significance {
    Significance::new("mcnemar", coin_tail(fixed, broken + fixed), coin_tail(broken, broken + fixed))
}

/// From each row's rise in loss.
pub fn paired_t(rises: &Moments) -> Option<Significance> {
    if rises.mean() == 0.0 && rises.spread() == 0.0 {
        return Some(Significance::new("paired_t", 1.0, 1.0));
    }
    let (t, freedom) = (rises.mean() / rises.deviation() * rises.count.sqrt(), rises.count - 1.0);
    (!t.is_nan()).then(|| Significance::new("paired_t", t_tail(t, freedom), t_tail(-t, freedom)))
}

/// Rows with one truth on which the two runs make the same two different predictions.
#[derive(Debug, Clone, Copy)]
pub struct Disagreement {
    pub truth: u32,
    pub before: u32,
    pub after: u32,
    pub rows: u64,
}

/// If neither run is better, each row's two predictions could as well have been swapped.
/// `agreed` counts the rows on which they are the same, and a higher `score` is better.
pub fn swap_test(
    agreed: &[Class],
    disagreements: &[Disagreement],
    score: impl Fn(&[Class]) -> Option<f64>,
) -> Option<Significance> {
    let (mut first, mut second) = (agreed.to_vec(), agreed.to_vec());
    let mut gain = |swapped_of: &mut dyn FnMut(u64) -> u64| {
        first.copy_from_slice(agreed);
        second.copy_from_slice(agreed);
        for &Disagreement { truth, before, after, rows } in disagreements {
            let swapped = swapped_of(rows);
            for (side, own, other) in [(&mut first, before, after), (&mut second, after, before)] {
                classes::count(side, Cell { truth, prediction: own, rows: rows - swapped });
                classes::count(side, Cell { truth, prediction: other, rows: swapped });
            }
        }
        Some(score(&second)? - score(&first)?)
    };
    let observed = gain(&mut |_| 0)?;
    let rows: u64 = disagreements.iter().map(|group| group.rows).sum();
    let steps = rows / 64 + 4 * (disagreements.len() + agreed.len()) as u64;
    let trials = if rows <= EXACT_ROWS { 1 << rows } else { (WORK / steps).clamp(200, 10_000) };
    // A fixed seed gives the same p-value for the same rows. Trial 0 is the observed one.
    let mut random = fastrand::Rng::with_seed(0);
    let (mut as_bad, mut as_good) = (1, 1);
    for mut pattern in 1..trials {
        let gain = gain(&mut |count| {
            if rows > EXACT_ROWS {
                return heads(&mut random, count);
            }
            let swapped = pattern & ((1 << count) - 1);
            pattern >>= count;
            swapped.count_ones().into()
        });
        // A tie, or a score that the swap leaves undefined, is no evidence of a difference.
        as_bad += u32::from(gain.is_none_or(|gain| gain <= observed + 1e-12));
        as_good += u32::from(gain.is_none_or(|gain| gain >= observed - 1e-12));
    }
    Some(Significance::new("swap", f64::from(as_bad) / trials as f64, f64::from(as_good) / trials as f64))
}

fn heads(random: &mut fastrand::Rng, tosses: u64) -> u64 {
    let full: u64 = (0..tosses / 64).map(|_| u64::from(random.u64(..).count_ones())).sum();
    full + u64::from((random.u64(..) & ((1 << (tosses % 64)) - 1)).count_ones())
}
