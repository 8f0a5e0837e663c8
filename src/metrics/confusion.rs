//! A sparse confusion matrix over canonical labels, and the bounded view of it that reports keep.

use std::cmp::Reverse;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::agreement::Agreement;
use super::classes::{self, Averaging, Cell, Class};
use super::error::Error;
use super::label;
use super::metric::{Average, Metric, Options};
use super::rows::Place;
use crate::text;

const SHOWN_LABELS: usize = 20;
const SHOWN_LABEL_LENGTH: usize = 80;

/// How often each true text met each predicted text. Texts and pairs may repeat, and their order does not matter.
#[derive(Debug, Default)]
pub struct LabelCounts {
    texts: Vec<(Box<str>, Place)>,
    cells: Vec<Cell>,
}

impl LabelCounts {
    /// Registers a text first seen at `place`, and returns its number.
    pub fn text(&mut self, text: &str, place: Place) -> u32 {
        self.texts.push((text.into(), place));
        (self.texts.len() - 1) as u32
    }

    pub fn count(&mut self, truth: u32, prediction: u32, rows: u64) {
        self.cells.push(Cell { truth, prediction, rows });
    }

    pub fn merge(&mut self, other: Self) {
        let shift = self.texts.len() as u32;
        self.texts.extend(other.texts);
        let shifted = |cell: Cell| Cell { truth: cell.truth + shift, prediction: cell.prediction + shift, ..cell };
        self.cells.extend(other.cells.into_iter().map(shifted));
    }

    /// These rows without their labels.
    pub fn agreement(&self, ignore_case: bool) -> Agreement {
        let mut agreement = Agreement::default();
        for cell in &self.cells {
            let [(truth, _), (prediction, place)] = [cell.truth, cell.prediction].map(|it| &self.texts[it as usize]);
            agreement.add([truth, prediction], cell.rows, *place, ignore_case);
        }
        agreement
    }

    /// The distinct canonical labels in order, with where each first appears; and each text's index among them.
    pub(super) fn labels(&self, ignore_case: bool) -> (Vec<(String, Place)>, Vec<u32>) {
        let canonical = self.texts.iter().map(|(text, place)| (label::canonical(text, ignore_case), *place));
        let mut sorted: Vec<_> = canonical.zip(0usize..).collect();
        sorted.sort_unstable();
        let (mut labels, mut indices) = (Vec::<(String, Place)>::new(), vec![0; sorted.len()]);
        for ((label, place), text) in sorted {
            if labels.last().is_none_or(|(last, _)| *last != label) {
                labels.push((label.into_owned(), place));
            }
            indices[text] = (labels.len() - 1) as u32;
        }
        (labels, indices)
    }
}

/// Looks up the positive label among sorted `labels`.
pub fn averaging(labels: &[(String, Place)], options: &Options) -> Result<Averaging, Error> {
    let find = |wanted: &str| labels.binary_search_by(|(label, _)| label.as_str().cmp(wanted)).ok();
    let names = || labels.iter().map(|(label, _)| label.as_str()).filter(|label| !label.is_empty());
    match (options.averaging(), &options.positive) {
        (Average::Binary, Some(positive)) => match find(&label::canonical(positive, options.ignore_case)) {
            // With one label, a positive class that never occurs is plausible. With more, it is a misspelling.
            None if names().count() > 1 => {
                Err(Error::UnknownPositive { label: positive.clone(), suggestion: text::suggestion(positive, names()) })
            }
            index => Ok(Averaging::Binary(index)),
        },
        (Average::Binary, None) => [["1", "0"], ["1", "-1"], ["true", "false"]]
            .into_iter()
            .find(|pair| names().all(|label| pair.contains(&label)))
            .map(|[positive, _]| Averaging::Binary(find(positive)))
            .ok_or(Error::NoPositive),
        (_, Some(_)) => Err(Error::StrayPositive),
        (Average::Macro, None) => Ok(Averaging::Macro),
        (Average::Micro, None) => Ok(Averaging::Micro),
        (Average::Weighted, None) => Ok(Averaging::Weighted),
    }
}

/// Sorted throughout, so that no score depends on the order in which rows were counted.
pub struct Confusion {
    pub labels: Vec<(String, Place)>,
    pub classes: Vec<Class>,
    pub cells: Vec<Cell>,
    pub rows: u64,
    pub verbatim: u64,
}

impl Confusion {
    pub fn new(counts: LabelCounts, ignore_case: bool) -> Self {
        let (labels, indices) = counts.labels(ignore_case);
        let LabelCounts { texts, mut cells } = counts;
        let (mut classes, mut rows, mut verbatim) = (vec![Class::default(); labels.len()], 0, 0);
        for cell in &mut cells {
            let (truth, prediction) = (cell.truth as usize, cell.prediction as usize);
            (cell.truth, cell.prediction) = (indices[truth], indices[prediction]);
            if cell.truth == cell.prediction && label::same_text(&texts[truth].0, &texts[prediction].0, ignore_case) {
                verbatim += cell.rows;
            }
            rows += cell.rows;
            classes::count(&mut classes, *cell);
        }
        let key = |cell: &Cell| u64::from(cell.truth) << 32 | u64::from(cell.prediction);
        cells.sort_unstable_by_key(key);
        cells.dedup_by(|next, kept| {
            let same = key(next) == key(kept);
            kept.rows += if same { next.rows } else { 0 };
            same
        });
        Self { labels, classes, cells, rows, verbatim }
    }

    /// Each label with its totals and its first place.
    pub fn entries(&self) -> impl Iterator<Item = (&str, Class, Place)> {
        self.labels.iter().zip(&self.classes).map(|((label, place), class)| (label.as_str(), *class, *place))
    }

    /// See [`Agreement::stray_fraction`].
    pub fn stray_fraction(&self) -> Option<Place> {
        let whole = self.entries().all(|(label, class, _)| class.actual == 0 || label::is_class_number(label));
        self.entries().filter(|(label, ..)| whole && label::is_fraction(label)).map(|(.., place)| place).min()
    }

    pub fn matrix(&self) -> Matrix {
        let mut shown: Vec<usize> = (0..self.labels.len()).collect();
        shown.sort_by_key(|&index| Reverse((self.classes[index].actual, self.classes[index].predicted)));
        shown.truncate(SHOWN_LABELS);
        shown.sort_by_key(|&index| {
            let label = &self.labels[index].0;
            (label.is_empty(), label.parse::<i128>().unwrap_or(i128::MAX), index)
        });
        let other_labels = self.labels.len() - shown.len();
        let size = shown.len() + usize::from(other_labels > 0);
        let mut slots = vec![shown.len(); self.labels.len()];
        shown.iter().enumerate().for_each(|(slot, &index)| slots[index] = slot);
        let mut counts = vec![vec![0; size]; size];
        for cell in &self.cells {
            counts[slots[cell.truth as usize]][slots[cell.prediction as usize]] += cell.rows;
        }
        let classes = shown.into_iter().map(|index| ClassScore::new(&self.labels[index].0, self.classes[index]));
        Matrix { classes: classes.collect(), other_labels, counts }
    }
}

/// The confusion matrix of the 20 most common labels.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Matrix {
    pub classes: Vec<ClassScore>,
    /// How many labels are not in `classes`. If any, they share the last row and column of `counts`.
    pub other_labels: usize,
    /// `counts[truth][prediction]`, in the order of `classes`.
    pub counts: Vec<Vec<u64>>,
}

impl Matrix {
    /// What to write beside each row of `counts` and above each column.
    pub fn headings(&self) -> Vec<String> {
        let named = self.classes.iter().map(|class| if class.label.is_empty() { "(empty)" } else { &class.label });
        let others = (self.other_labels > 0).then(|| format!("({} more)", self.other_labels));
        named.map(str::to_owned).chain(others).collect()
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ClassScore {
    /// Cut to 80 characters. Empty for the rows that have no prediction.
    pub label: String,
    /// Rows whose true label this is.
    pub rows: u64,
    pub precision: f64,
    pub recall: f64,
    pub f1: f64,
}

impl ClassScore {
    fn new(label: &str, class: Class) -> Self {
        let [precision, recall, f1] = [Metric::Precision, Metric::Recall, Metric::F1].map(|metric| class.score(metric));
        Self { label: text::head(label, SHOWN_LABEL_LENGTH).to_owned(), rows: class.actual, precision, recall, f1 }
    }
}
