//! Counts right and wrong rows without keeping their labels, for free text that has too many to keep.

use super::label;
use super::rows::Place;

/// All that `accuracy` and `exact_match` need to know of any number of rows.
#[derive(Debug, Clone, Copy, Default)]
pub struct Agreement {
    pub(super) rows: u64,
    pub(super) same_label: u64,
    pub(super) verbatim: u64,
    pub(super) empty: u64,
    pub(super) first_empty: Option<Place>,
    first_fraction: Option<Place>,
    truth_has_text: bool,
}

impl Agreement {
    /// Counts `rows` alike, whose prediction was first seen at `place`.
    pub fn add(&mut self, [truth, prediction]: [&str; 2], rows: u64, place: Place, ignore_case: bool) {
        let empty = prediction.trim().is_empty();
        let truth_has_text = self.truth_has_text || !label::is_class_number(&label::canonical(truth, false));
        self.merge(&Self {
            rows,
            same_label: rows * u64::from(label::same(truth, prediction, ignore_case)),
            verbatim: rows * u64::from(label::same_text(truth, prediction, ignore_case)),
            empty: rows * u64::from(empty),
            first_empty: empty.then_some(place),
            first_fraction: (!truth_has_text && label::is_fraction(prediction)).then_some(place),
            truth_has_text,
        });
    }

    pub fn merge(&mut self, other: &Self) {
        let earliest = |a: Option<Place>, b: Option<Place>| a.into_iter().chain(b).min();
        self.rows += other.rows;
        self.same_label += other.same_label;
        self.verbatim += other.verbatim;
        self.empty += other.empty;
        self.first_empty = earliest(self.first_empty, other.first_empty);
        self.first_fraction = earliest(self.first_fraction, other.first_fraction);
        self.truth_has_text |= other.truth_has_text;
    }

    /// The first fraction predicted for what are all whole classes: probabilities, scored by mistake.
    pub(super) fn stray_fraction(&self) -> Option<Place> {
        self.first_fraction.filter(|_| !self.truth_has_text)
    }
}
