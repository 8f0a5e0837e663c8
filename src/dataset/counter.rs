//! The sink that scoring uses: it counts pairs of labels and sums losses, and keeps no row.

use super::decimal;
use super::error::Problem;
use super::labels::Labels;
use super::row::{Cell, Row, Sink, Syntax};
use crate::metrics::{self, Losses, Metric, Options, Tally};

/// Numbers are summed in batches of this many rows.
const BATCH: usize = 1024;

pub(super) struct Counter {
    labels: Option<Labels>,
    numbers: Option<Numbers>,
}

impl Counter {
    pub fn new(metrics: &[Metric], options: &Options) -> Self {
        Self {
            labels: metrics.iter().any(|metric| !metric.is_numeric()).then(|| Labels::new(metrics, options)),
            numbers: metrics.iter().any(|metric| metric.is_numeric()).then(Numbers::default),
        }
    }

    pub fn tally(counters: impl IntoIterator<Item = Self>) -> Tally {
        let (mut labels, mut chunks) = (Vec::new(), Vec::new());
        for mut counter in counters {
            counter.end_chunk(u64::MAX);
            labels.extend(counter.labels);
            chunks.extend(counter.numbers.into_iter().flat_map(|numbers| numbers.chunks));
        }
        let mut tally = Labels::tally(labels);
        // In the order of the file, so that rounding does not depend on which thread took which chunk.
        chunks.sort_by_key(|(index, _)| *index);
        chunks.iter().for_each(|(_, losses)| tally.losses.merge(losses));
        tally
    }
}

impl Sink for Counter {
    #[inline(always)]
    fn row(&mut self, row: &Row<'_>, syntax: &Syntax<'_>) -> Result<(), Problem> {
        if let Some(labels) = &mut self.labels {
            labels.add(row, syntax)?;
        }
        if let Some(numbers) = &mut self.numbers {
            numbers.add(row, syntax)?;
        }
        Ok(())
    }

    fn end_chunk(&mut self, index: u64) {
        if let Some(numbers) = &mut self.numbers {
            numbers.sum_batch();
            numbers.chunks.push((index, std::mem::take(&mut numbers.current)));
        }
    }
}

#[derive(Default)]
struct Numbers {
    truths: Vec<f64>,
    predictions: Vec<f64>,
    current: Losses,
    chunks: Vec<(u64, Losses)>,
}

impl Numbers {
    #[inline(always)]
    fn add(&mut self, row: &Row<'_>, syntax: &Syntax<'_>) -> Result<(), Problem> {
        self.truths.push(number(row.truth, syntax, "ground truth")?);
        self.predictions.push(number(row.prediction, syntax, "prediction")?);
        if self.truths.len() == BATCH {
            self.sum_batch();
        }
        Ok(())
    }

    #[inline(never)]
    fn sum_batch(&mut self) {
        self.current.merge(&Losses::of(&self.truths, &self.predictions));
        self.truths.clear();
        self.predictions.clear();
    }
}

#[inline(always)]
fn number(cell: Cell<'_>, syntax: &Syntax<'_>, role: &'static str) -> Result<f64, Problem> {
    let mark = if matches!(syntax, Syntax::Delimited { separator: b';', .. }) { b',' } else { b'.' };
    let plain = decimal::plain(cell, mark).or_else(|| metrics::number(cell.bytes()));
    plain.map_or_else(|| cell.decoded_number(syntax, role), Ok)
}
