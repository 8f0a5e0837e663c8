//! The scores of numeric predictions.

use super::error::Error;
use super::interval::{Interval, hall};
use super::metric::Metric;
use super::moments::{BLOCK, Moments};

/// A finite number, as programs write one.
#[inline]
pub fn number(text: impl AsRef<[u8]>) -> Option<f64> {
    fast_float2::parse::<f64, _>(text.as_ref().trim_ascii()).ok().filter(|value| value.is_finite())
}

/// All that the numeric metrics need to know of any number of rows.
#[derive(Debug, Clone, Copy, Default)]
pub struct Losses {
    truth: Moments,
    absolute: Moments,
    squared: Moments,
}

impl Losses {
    pub fn of(truths: &[f64], predictions: &[f64]) -> Self {
        let mut losses = Self { truth: Moments::of(truths), ..Self::default() };
        let mut buffer = [0.0; BLOCK];
        for (truths, predictions) in truths.chunks(BLOCK).zip(predictions.chunks(BLOCK)) {
            let errors = &mut buffer[..truths.len()];
            for (error, (truth, prediction)) in errors.iter_mut().zip(truths.iter().zip(predictions)) {
                *error = (truth - prediction).abs();
            }
            losses.absolute.merge(&Moments::of(errors));
            errors.iter_mut().for_each(|error| *error *= *error);
            losses.squared.merge(&Moments::of(errors));
        }
        losses
    }

    /// The last digits depend on the order of merging, so callers keep to one.
    pub fn merge(&mut self, other: &Self) {
        self.truth.merge(&other.truth);
        self.absolute.merge(&other.absolute);
        self.squared.merge(&other.squared);
    }

    pub(super) fn rows(&self) -> u64 {
        self.truth.count as u64
    }

    pub(super) fn truth_is_constant(&self) -> bool {
        self.truth.spread() == 0.0
    }

    /// The value of a numeric metric, if it is defined, and its interval.
    pub(super) fn score(&self, metric: Metric) -> Result<(Option<f64>, Option<Interval>), Error> {
        let mse = self.squared.mean();
        let (value, interval) = match metric {
            Metric::Mae => (self.absolute.mean(), hall(&self.absolute)),
            Metric::Mse => (mse, hall(&self.squared)),
            Metric::Rmse => (mse.sqrt(), hall(&self.squared).map(|interval| interval.map(f64::sqrt))),
            _ if self.rows() < 2 => return Ok((None, None)),
            // scikit-learn's convention where there is no variance to explain.
            _ if self.truth_is_constant() => (f64::from(mse == 0.0), None),
            _ => (1.0 - mse / self.truth.spread() / self.truth.spread(), None),
        };
        if value.is_finite() { Ok((Some(value), interval)) } else { Err(Error::Overflow(metric)) }
    }
}
