//! The scores of predicted classes, from each class's totals.

use super::distribution::Z;
use super::interval::{Interval, wilson};
use super::metric::Metric;
use super::moments::Sum;

/// One class's diagonal cell, row total and column total in the confusion matrix.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Class {
    pub right: u64,
    pub actual: u64,
    pub predicted: u64,
}

/// The rows that have one true and one predicted class.
#[derive(Debug, Clone, Copy)]
pub struct Cell {
    pub truth: u32,
    pub prediction: u32,
    pub rows: u64,
}

/// [`Average`](super::Average) with its positive label looked up. A label in neither column has no index.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Averaging {
    Macro,
    Micro,
    Weighted,
    Binary(Option<usize>),
}

impl Class {
    /// Precision, recall or F1 as a fraction.
    fn fraction(self, metric: Metric) -> (u64, u64) {
        match metric {
            Metric::Precision => (self.right, self.predicted),
            Metric::Recall => (self.right, self.actual),
            _ => (2 * self.right, self.actual + self.predicted),
        }
    }

    /// Precision, recall or F1; 0 where it would divide by zero.
    pub fn score(self, metric: Metric) -> f64 {
        let (part, whole) = self.fraction(metric);
        part as f64 / whole.max(1) as f64
    }
}

/// Counts `rows` more rows with this truth and prediction.
pub fn count(classes: &mut [Class], Cell { truth, prediction, rows }: Cell) {
    classes[truth as usize].actual += rows;
    classes[prediction as usize].predicted += rows;
    classes[truth as usize].right += if truth == prediction { rows } else { 0 };
}

fn total(classes: &[Class], of: impl Fn(&Class) -> u64) -> u64 {
    classes.iter().map(of).sum()
}

fn positive(classes: &[Class], index: Option<usize>) -> Class {
    index.map_or_else(Class::default, |index| classes[index])
}

/// The value of a categorical metric, if it is defined.
pub fn score(classes: &[Class], metric: Metric, averaging: Averaging) -> Option<f64> {
    let (rows, right) = (total(classes, |class| class.actual), total(classes, |class| class.right));
    let mean = |metric, weight: fn(&Class) -> u64| {
        Sum::of(classes.iter().map(|class| class.score(metric) * weight(class) as f64)) / total(classes, weight) as f64
    };
    // Whole numbers keep these differences of large products exact.
    let beyond_chance = |observed: u64, product: fn(&Class) -> (u64, u64)| {
        let chance: i128 = classes.iter().map(product).map(|(a, b)| i128::from(a) * i128::from(b)).sum();
        (i128::from(observed) * i128::from(rows) - chance) as f64
    };
    let both = |class: &Class| (class.actual, class.predicted);
    Some(match (metric, averaging) {
        (Metric::BalancedAccuracy, _) => mean(Metric::Recall, |class| u64::from(class.actual > 0)),
        (Metric::Mcc, _) => {
            let actual = beyond_chance(rows, |class| (class.actual, class.actual));
            let spread = (actual * beyond_chance(rows, |class| (class.predicted, class.predicted))).sqrt();
            if spread == 0.0 { 0.0 } else { beyond_chance(right, both) / spread }
        }
        (Metric::CohenKappa, _) => {
            beyond_chance(right, both) / Some(beyond_chance(rows, both)).filter(|room| *room > 0.0)?
        }
        (Metric::Accuracy, _) | (_, Averaging::Micro) => right as f64 / rows as f64,
        (_, Averaging::Macro) => mean(metric, |class| u64::from(class.actual + class.predicted > 0)),
        (_, Averaging::Weighted) => mean(metric, |class| class.actual),
        (_, Averaging::Binary(index)) => positive(classes, index).score(metric),
    })
}

/// The interval of a categorical metric, where a method with known coverage exists.
pub fn interval(classes: &[Class], cells: &[Cell], metric: Metric, averaging: Averaging) -> Option<Interval> {
    let accuracy = wilson(total(classes, |class| class.right), total(classes, |class| class.actual));
    match (metric, averaging) {
        (Metric::Accuracy, _) | (Metric::Recall, Averaging::Weighted) => accuracy,
        _ if !metric.is_averaged() => None,
        (_, Averaging::Weighted) => None,
        (_, Averaging::Micro) => accuracy,
        (_, Averaging::Macro) if classes.len() == 1 => accuracy,
        (_, Averaging::Macro) => Some(adjusted_delta(classes, cells, metric, score(classes, metric, averaging)?)),
        (Metric::F1, Averaging::Binary(index)) => {
            // F1 rises with the Jaccard index, which is a plain share.
            let Class { right, actual, predicted } = positive(classes, index);
            Some(wilson(right, actual + predicted - right)?.map(|jaccard| 2.0 * jaccard / (1.0 + jaccard)))
        }
        (_, Averaging::Binary(index)) => {
            let (part, whole) = positive(classes, index).fraction(metric);
            wilson(part, whole)
        }
    }
}

/// The delta method on a matrix smoothed as Agresti and Coull smooth a share: z²/2 pseudo-rows spread over the
/// diagonal, and as many over the other cells.
///
/// The score's slope in cell (i, j) is `row[i] + column[j]`, plus `diagonal[i]` if i = j. So the empty cells, which all
/// hold the same pseudo-count, can be summed without visiting them.
fn adjusted_delta(classes: &[Class], cells: &[Cell], metric: Metric, score: f64) -> Interval {
    struct Slope {
        row: f64,
        column: f64,
        diagonal: f64,
    }
    let k = classes.len() as f64;
    let on_diagonal = Z * Z / 2.0 / k;
    let off_diagonal = on_diagonal / (k - 1.0);
    let (of_row, of_column) = match metric {
        Metric::Precision => (0.0, 1.0),
        Metric::Recall => (1.0, 0.0),
        _ => (0.5, 0.5),
    };
    let (mut smoothed, mut variance, mut slopes) = (0.0, 0.0, Vec::with_capacity(classes.len()));
    for class in classes {
        let right = class.right as f64 + on_diagonal;
        let whole = of_row * class.actual as f64 + of_column * class.predicted as f64 + 2.0 * on_diagonal;
        let fall = -right / (whole * whole);
        let slope = Slope { row: of_row * fall, column: of_column * fall, diagonal: whole.recip() };
        smoothed += right / whole;
        variance += right * (fall + slope.diagonal).powi(2);
        variance += off_diagonal * (k * (slope.row.powi(2) + slope.column.powi(2)) - fall * fall);
        slopes.push(slope);
    }
    let (rows, columns) = slopes.iter().fold((0.0, 0.0), |sum, slope| (sum.0 + slope.row, sum.1 + slope.column));
    variance += off_diagonal * 2.0 * rows * columns;
    for cell in cells.iter().filter(|cell| cell.truth != cell.prediction) {
        let slope = slopes[cell.truth as usize].row + slopes[cell.prediction as usize].column;
        variance += cell.rows as f64 * slope * slope;
    }
    let (centre, reach) = (smoothed / k, Z * variance.sqrt() / k);
    [(centre - reach).max(0.0).min(score), (centre + reach).min(1.0).max(score)]
}
