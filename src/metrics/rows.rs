//! Rows held in memory, for the comparisons that must pair them.

use std::fmt;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

/// Where a row is in its source, counted from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Place {
    Line(u64),
    /// For lists, which have no line per row.
    Row(u64),
}

impl Place {
    pub fn number(self) -> u64 {
        let (Self::Line(number) | Self::Row(number)) = self;
        number
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Line(number) => write!(f, "line {number}"),
            Self::Row(number) => write!(f, "row {number}"),
        }
    }
}

/// One row. What its source lacks is empty.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Example<'a> {
    pub id: &'a str,
    pub truth: &'a str,
    pub prediction: &'a str,
    pub place: Place,
}

/// All cells share one string, since a million rows would otherwise be three million allocations.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Rows {
    text: String,
    ends: Vec<([usize; 3], Place)>,
}

/// Why two sets of rows cannot be paired.
pub(super) enum Mismatch {
    Lengths,
    RepeatedId(Place),
    UnmatchedId(Place),
}

impl Rows {
    pub fn push(&mut self, example: Example<'_>) {
        let ends = [example.id, example.truth, example.prediction].map(|cell| {
            self.text.push_str(cell);
            self.text.len()
        });
        self.ends.push((ends, example.place));
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    fn get(&self, index: usize) -> Example<'_> {
        let start = index.checked_sub(1).map_or(0, |previous| self.ends[previous].0[2]);
        let ([id, truth, prediction], place) = self.ends[index];
        let text = &self.text;
        Example { id: &text[start..id], truth: &text[id..truth], prediction: &text[truth..prediction], place }
    }

    pub fn iter(&self) -> impl Iterator<Item = Example<'_>> {
        (0..self.len()).map(|index| self.get(index))
    }

    pub(super) fn has_ids(&self) -> bool {
        self.iter().any(|example| !example.id.is_empty())
    }

    /// Each of these rows beside its partner in `other`: by id if both sides have ids, else by position.
    pub(super) fn pairs<'a>(
        &'a self,
        other: &'a Self,
    ) -> Result<impl Iterator<Item = (Example<'a>, Example<'a>)>, Mismatch> {
        if self.len() != other.len() {
            return Err(Mismatch::Lengths);
        }
        let mut partners: Vec<usize> = (0..self.len()).collect();
        if self.has_ids() && other.has_ids() {
            let ours = self.by_id()?;
            other.by_id()?;
            for (index, example) in other.iter().enumerate() {
                partners[*ours.get(example.id).ok_or(Mismatch::UnmatchedId(example.place))?] = index;
            }
        }
        Ok(self.iter().zip(partners.into_iter().map(|index| other.get(index))))
    }

    fn by_id(&self) -> Result<FxHashMap<&str, usize>, Mismatch> {
        let mut indices = FxHashMap::with_capacity_and_hasher(self.len(), Default::default());
        for (index, example) in self.iter().enumerate() {
            if indices.insert(example.id, index).is_some() {
                return Err(Mismatch::RepeatedId(example.place));
            }
        }
        Ok(indices)
    }
}

impl<'a> FromIterator<Example<'a>> for Rows {
    fn from_iter<I: IntoIterator<Item = Example<'a>>>(examples: I) -> Self {
        let mut rows = Self::default();
        examples.into_iter().for_each(|example| rows.push(example));
        rows
    }
}

/// Stored as `[id, truth, prediction]` per row.
impl Serialize for Rows {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter().map(|example| [example.id, example.truth, example.prediction]))
    }
}

impl<'de> Deserialize<'de> for Rows {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let stored = Vec::<[String; 3]>::deserialize(deserializer)?;
        let rows = stored.iter().zip(1..);
        Ok(rows.map(|([id, truth, prediction], n)| Example { id, truth, prediction, place: Place::Row(n) }).collect())
    }
}
