//! Scores, intervals and comparisons. Pure arithmetic: no I/O.

mod agreement;
mod classes;
mod compare;
mod confusion;
mod distribution;
mod error;
mod evaluation;
mod interval;
mod label;
mod losses;
mod metric;
mod moments;
mod rows;
mod scores;
mod significance;
mod summary;
mod warning;

pub use agreement::Agreement;
pub use compare::{Change, Comparison, Difference, compare};
pub use confusion::{ClassScore, LabelCounts, Matrix};
pub use error::Error;
pub use evaluation::{CompletionState, Evaluation, Gate, Profile, Strategy, Task, warning_card};
pub use interval::Interval;
pub use losses::{Losses, number};
pub use metric::{Average, Metric, Options};
pub use rows::{Example, Place, Rows};
pub use scores::{Score, Scores, Tally, figure, span};
pub use summary::{Summary, weighted_mean};
pub use warning::{Concern, Warning};

#[cfg(test)]
mod tests;
