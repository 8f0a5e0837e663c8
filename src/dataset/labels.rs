//! Counts how often each true label meets each predicted one.

use std::mem;

use rustc_hash::{FxHashMap, FxHashSet};

use super::error::Problem;
use super::row::{Cell, Row, Syntax};
use crate::metrics::{Agreement, LabelCounts, Metric, Options, Place, Tally};

/// With more distinct cells than this, the columns are free text unless a metric needs classes.
const MOST_TEXTS: usize = 110_000;
/// Pairs among this many first-seen texts are counted in a table, and the rest in a map.
const COMMON: usize = 128;

#[derive(Debug, Clone, Copy)]
struct Text {
    number: u32,
    blank: bool,
}

/// Cells are looked up as they stand in the file, so each distinct one is decoded once.
#[derive(Default)]
pub(super) struct Labels {
    short: FxHashMap<[u64; 2], Text>,
    long: FxHashMap<Box<[u8]>, Text>,
    common_pairs: Vec<[u64; COMMON]>,
    other_pairs: FxHashMap<(u32, u32), u64>,
    counts: LabelCounts,
    /// Whether no metric needs the labels, so that they may be dropped once there are too many.
    optional: bool,
    overflowed: bool,
    ignore_case: bool,
    /// The rows so far, once the labels have been dropped.
    free_text: Option<Agreement>,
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
    pub fn new(metrics: &[Metric], options: &Options) -> Self {
        let optional = !metrics.iter().any(|metric| metric.needs_classes());
        Self { optional, ignore_case: options.ignore_case, ..Self::default() }
    }

    /// Whether the labels are dropped depends on how many the source has, not on how threads shared them.
    pub fn tally(mut all: Vec<Self>) -> Tally {
        let short: FxHashSet<_> = all.iter().filter(|it| it.optional).flat_map(|it| it.short.keys()).collect();
        let long: FxHashSet<_> = all.iter().filter(|it| it.optional).flat_map(|it| it.long.keys()).collect();
        let too_many = short.len() + long.len() > MOST_TEXTS || all.iter().any(|it| it.free_text.is_some());
        drop((short, long));
        let mut tally = Tally::default();
        for labels in &mut all {
            if too_many {
                tally.free_text.get_or_insert_default().merge(labels.drop_labels());
            } else {
                tally.labels.merge(labels.take_counts());
            }
        }
        tally
    }

    fn drop_labels(&mut self) -> &mut Agreement {
        let agreement = self.free_text.unwrap_or_else(|| self.take_counts().agreement(self.ignore_case));
        self.free_text.insert(agreement)
    }

    #[inline(never)]
    fn add_free_text(&mut self, cells: [Cell<'_>; 2], place: Place, syntax: &Syntax<'_>) -> Result<(), Problem> {
        let (truth, ignore_case) = (cells[0].text(syntax)?, self.ignore_case);
        if truth.trim().is_empty() {
            return Err(Problem::EmptyTruth);
        }
        self.drop_labels().add([&truth, &cells[1].text(syntax)?], 1, place, ignore_case);
        Ok(())
    }

    #[inline(always)]
    pub fn add(&mut self, row: &Row<'_>, syntax: &Syntax<'_>) -> Result<(), Problem> {
        if self.overflowed {
            return self.add_free_text([row.truth, row.prediction], row.place, syntax);
        }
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
        self.overflowed = self.optional && self.short.len() + self.long.len() > MOST_TEXTS;
        if self.common_pairs.len() < COMMON {
            self.common_pairs.push([0; COMMON]);
        }
        Ok(text)
    }

    fn take_counts(&mut self) -> LabelCounts {
        (self.short, self.long) = Default::default();
        let (mut counts, other_pairs) = (mem::take(&mut self.counts), mem::take(&mut self.other_pairs));
        let common = self.common_pairs.iter().zip(0..).flat_map(|(row, truth)| {
            row.iter()
                .zip(0..)
                .filter(|(rows, _)| **rows > 0)
                .map(move |(rows, prediction)| ((truth, prediction), *rows))
        });
        common.chain(other_pairs).for_each(|((truth, prediction), rows)| counts.count(truth, prediction, rows));
        counts
    }
}
