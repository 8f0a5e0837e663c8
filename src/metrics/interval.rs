//! 95% confidence intervals for a share and for a mean.

use super::distribution::{Z, t_quantile};
use super::moments::Moments;

/// `[low, high]`.
pub type Interval = [f64; 2];

pub const LEVEL: f64 = 0.95;

/// Wilson's score interval. There is none without a trial.
pub fn wilson(successes: u64, trials: u64) -> Option<Interval> {
    let (k, n) = (successes as f64, trials as f64);
    let centre = (k + Z * Z / 2.0) / (n + Z * Z);
    let reach = Z * (k * (n - k) / n + Z * Z / 4.0).sqrt() / (n + Z * Z);
    let high = if successes == trials { 1.0 } else { centre + reach };
    (trials > 0).then_some([centre - reach, high])
}

/// Hall's skew-corrected t interval for the mean of losses, which cannot be negative.
pub fn hall(losses: &Moments) -> Option<Interval> {
    let (n, skew) = (losses.count, losses.skew());
    let q = critical_t(n)?;
    finite([q, -q].map(|q| {
        let w = q / n.sqrt() - skew / (6.0 * n);
        let c = (1.0 + skew * w).cbrt();
        losses.mean() - losses.deviation() * 3.0 * w / (c * c + c + 1.0)
    }))
    .map(|[low, high]| [low.max(0.0), high])
}

/// Student's interval for a mean.
pub fn student(values: &Moments) -> Option<Interval> {
    let reach = critical_t(values.count)? * values.deviation() / values.count.sqrt();
    finite([values.mean() - reach, values.mean() + reach])
}

/// Bonett and Price's interval for the change in a share measured twice on the same rows.
pub fn paired_shares(broken: u64, fixed: u64, rows: u64) -> Interval {
    let n = rows as f64 + 2.0;
    let (down, up) = ((broken + 1) as f64 / n, (fixed + 1) as f64 / n);
    let reach = Z * ((up + down - (up - down).powi(2)) / n).sqrt();
    [(up - down - reach).max(-1.0), (up - down + reach).min(1.0)]
}

fn critical_t(count: f64) -> Option<f64> {
    (count > 1.0).then(|| t_quantile((1.0 - LEVEL) / 2.0, count - 1.0))
}

fn finite(interval: Interval) -> Option<Interval> {
    interval.iter().all(|bound| bound.is_finite()).then_some(interval)
}
