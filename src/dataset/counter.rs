//! The sink that scoring uses: it counts pairs of labels and sums losses, and keeps no row.

use rustc_hash::FxHashMap;

use super::error::Problem;
use super::row::{Cell, Row, Sink, Syntax};
use crate::metrics::{self, LabelCounts, Losses, Metric, Place, Tally};

/// Numbers are summed in batches of this many rows.
const BATCH: usize = 1024;
/// Pairs among this many first-seen texts are counted in a table, and the rest in a map.
const COMMON: usize = 128;

pub(super) struct Counter {
    labels: Option<Labels>,
    numbers: Option<Numbers>,
}

impl Counter {
    pub fn new(metrics: &[Metric]) -> Self {
        Self {
            labels: metrics.iter().any(|metric| !metric.is_numeric()).then(Labels::default),
            numbers: metrics.iter().any(|metric| metric.is_numeric()).then(Numbers::default),
        }
    }

    pub fn tally(counters: impl IntoIterator<Item = Self>) -> Tally {
        let (mut tally, mut chunks) = (Tally::default(), Vec::new());
        for mut counter in counters {
            counter.end_chunk(u64::MAX);
            counter.labels.into_iter().for_each(|labels| tally.labels.merge(labels.counts()));
            chunks.extend(counter.numbers.into_iter().flat_map(|numbers| numbers.chunks));
        }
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

#[derive(Debug, Clone, Copy)]
struct Text {
    number: u32,
    blank: bool,
}

/// Cells are looked up as they stand in the file, so each distinct one is decoded once.
#[derive(Default)]
struct Labels {
    short: FxHashMap<[u64; 2], Text>,
    long: FxHashMap<Box<[u8]>, Text>,
    common_pairs: Vec<[u64; COMMON]>,
    other_pairs: FxHashMap<(u32, u32), u64>,
    counts: LabelCounts,
}

/// A cell of under 16 bytes, with its length, as two words: found without a branch on the length.
#[inline(always)]
fn short_key(cell: Cell<'_>) -> Option<[u64; 2]> {
    const MASKS: [u128; 16] = {
        let (mut masks, mut length) = ([0; 16], 0);
        while length < 16 {
            masks[length] = (1 << (8 * length)) - 1;
            length += 1;
        }
        masks
    };
    let mask = MASKS.get(cell.len)?;
    let bytes = cell.onward.first_chunk().copied();
    let bytes = bytes.unwrap_or_else(|| std::array::from_fn(|i| *cell.onward.get(i).unwrap_or(&0)));
    let word = u128::from_le_bytes(bytes) & mask;
    Some([word as u64, (word >> 64) as u64 | (cell.len as u64) << 56])
}

impl Labels {
    #[inline(always)]
    fn add(&mut self, row: &Row<'_>, syntax: &Syntax<'_>) -> Result<(), Problem> {
        let truth = self.text(row.truth, row.place, syntax)?;
        if truth.blank {
            return Err(Problem::EmptyTruth);
        }
        let prediction = self.text(row.prediction, row.place, syntax)?;
        match self.common_pairs.get_mut(truth.number as usize).and_then(|row| row.get_mut(prediction.number as usize)) {
            Some(count) => *count += 1,
            None => *self.other_pairs.entry((truth.number, prediction.number)).or_default() += 1,
        }
        Ok(())
    }

    #[inline(always)]
    fn text(&mut self, cell: Cell<'_>, place: Place, syntax: &Syntax<'_>) -> Result<Text, Problem> {
        let known = match short_key(cell) {
            Some(key) => self.short.get(&key),
            None => self.long.get(cell.bytes()),
        };
        known.copied().map_or_else(|| self.learn(cell, place, syntax), Ok)
    }

    #[cold]
    fn learn(&mut self, cell: Cell<'_>, place: Place, syntax: &Syntax<'_>) -> Result<Text, Problem> {
        let decoded = cell.text(syntax)?;
        let text = Text { number: self.counts.text(&decoded, place), blank: decoded.trim().is_empty() };
        match short_key(cell) {
            Some(key) => self.short.insert(key, text),
            None => self.long.insert(cell.bytes().into(), text),
        };
        if self.common_pairs.len() < COMMON {
            self.common_pairs.push([0; COMMON]);
        }
        Ok(text)
    }

    fn counts(self) -> LabelCounts {
        let mut counts = self.counts;
        let common = self.common_pairs.iter().zip(0..).flat_map(|(row, truth)| {
            row.iter()
                .zip(0..)
                .filter(|(rows, _)| **rows > 0)
                .map(move |(rows, prediction)| ((truth, prediction), *rows))
        });
        common.chain(self.other_pairs).for_each(|((truth, prediction), rows)| counts.count(truth, prediction, rows));
        counts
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
    metrics::number(cell.bytes()).map_or_else(|| cell.decoded_number(syntax, role), Ok)
}
