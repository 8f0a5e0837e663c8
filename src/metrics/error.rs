//! Why rows could not be scored, judged or compared.

use super::metric::Metric;
use super::rows::Place;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("there are no rows to score")]
    NoRows,
    #[error(
        "{0}: the prediction is a fraction, but the true labels are whole classes; \
         turn probabilities into classes first, or score with mse or mae"
    )]
    Fraction(Place),
    #[error("{0} is too large for a 64-bit number; rescale the values")]
    Overflow(Metric),
    #[error("binary averaging needs --positive LABEL, since the labels are not 0 and 1, or false and true")]
    NoPositive,
    #[error("the positive label `{label}` is in neither column{suggestion}")]
    UnknownPositive { label: String, suggestion: String },
    #[error("a positive label only applies to binary averaging; drop --positive or --average")]
    StrayPositive,
    #[error("{0} is undefined for these rows, so it cannot gate; add rows with other values, or choose another metric")]
    Undefined(Metric),
    #[error(
        "{metric} lies between {} and {}, so a threshold of {threshold} decides nothing",
        .metric.range().0,
        .metric.range().1
    )]
    Threshold { metric: Metric, threshold: f64 },
    #[error("the two sides have {0} and {1} rows; they must hold the same examples")]
    Lengths(usize, usize),
    #[error("{0}: the id is on an earlier row too; ids pair the rows, so each must be unique")]
    RepeatedId(Place),
    #[error("{0}: the other side has no row with this id; both must hold the same examples")]
    UnmatchedId(Place),
    #[error("{0}: the ground truth differs from {1} of the reference; compare runs on the same examples")]
    DifferentTruth(Place, Place),
    #[error("{0}: expected a finite number")]
    NotANumber(Place),
}
