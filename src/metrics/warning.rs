//! Reasons to doubt a score. They hold counts and line numbers, never a value from the data.

use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::agreement::Agreement;
use super::confusion::Confusion;
use super::label;
use super::rows::Place;
use crate::text;

const ENOUGH_ROWS: u64 = 30;
const ENOUGH_CLASS_ROWS: u64 = 10;
const LISTED_LINES: usize = 5;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Concern {
    FewRows,
    SmallClass,
    NearMissLabels,
    EmptyPredictions,
    UndefinedScore,
    ConstantTruth,
    MetricMisfit,
    Unpaired,
    FreeText,
}

impl Concern {
    pub fn remedy(self) -> &'static str {
        match self {
            Self::FewRows => "Score at least 30 rows before relying on the verdict.",
            Self::SmallClass => "Add rows to the small classes, until each has 10.",
            Self::NearMissLabels => "Spell each label one way, or use --ignore-case if only the letter case differs.",
            Self::EmptyPredictions => "Find out why some rows got no prediction.",
            Self::UndefinedScore | Self::ConstantTruth => "Add rows whose ground truth differs.",
            Self::MetricMisfit => "Choose metrics that fit the task, or correct the task in the profile.",
            Self::FreeText => "If the columns hold classes, add a metric such as f1 to have each one counted.",
            Self::Unpaired => "Score the same examples as the baseline, or compute the baseline again.",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Warning {
    pub code: Concern,
    pub message: String,
    /// The first few lines concerned; row numbers where the data has no lines.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lines: Vec<u64>,
}

impl Warning {
    pub fn new(code: Concern, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), lines: Vec::new() }
    }

    /// A warning about `places`, if there are any.
    fn at(code: Concern, message: String, mut places: Vec<Place>) -> Option<Self> {
        places.sort_unstable();
        places.dedup();
        let noun = if matches!(places.first()?, Place::Line(_)) { "line" } else { "row" };
        let lines: Vec<u64> = places.iter().take(LISTED_LINES).map(|place| place.number()).collect();
        let list = lines.iter().map(u64::to_string).collect::<Vec<_>>().join(", ");
        let (plural, more) =
            (if lines.len() > 1 { "s" } else { "" }, if places.len() > lines.len() { ", ..." } else { "" });
        Some(Self { code, message: format!("{message} (first seen on {noun}{plural} {list}{more})"), lines })
    }
}

pub fn few_rows(rows: u64) -> Option<Warning> {
    let message = || format!("only {}, so the scores are uncertain", text::count(rows as usize, "row"));
    (rows < ENOUGH_ROWS).then(|| Warning::new(Concern::FewRows, message()))
}

pub fn of_classes(confusion: &Confusion, categorical: bool) -> Vec<Warning> {
    let empty = confusion.entries().next().filter(|(label, ..)| label.is_empty());
    let empty = empty.and_then(|(_, class, place)| empty_predictions(class.predicted, Some(place)));
    [small_classes(confusion).filter(|_| categorical), near_misses(confusion), empty].into_iter().flatten().collect()
}

pub fn of_free_text(agreement: Agreement) -> Vec<Warning> {
    let message = "there are too many distinct values to count the rows of each, or to look for ones that are alike";
    let empty = empty_predictions(agreement.empty, agreement.first_empty);
    [Warning::new(Concern::FreeText, message)].into_iter().chain(empty).collect()
}

fn small_classes(confusion: &Confusion) -> Option<Warning> {
    let small = confusion.entries().filter(|(_, class, _)| (1..ENOUGH_CLASS_ROWS).contains(&class.actual));
    let places: Vec<Place> = small.map(|(.., place)| place).collect();
    let message = format!("{} with under {ENOUGH_CLASS_ROWS} rows", text::count(places.len(), "true label"));
    Warning::at(Concern::SmallClass, message, places)
}

fn near_misses(confusion: &Confusion) -> Option<Warning> {
    let mut first_alike = FxHashMap::default();
    let (mut places, mut pairs) = (Vec::new(), 0);
    for (label, _, place) in confusion.entries().filter(|(label, ..)| !label.is_empty()) {
        if let Some(other) = first_alike.insert(label::likeness(label), place) {
            places.extend([other, place]);
            pairs += 1;
        }
    }
    let pairs = text::count(pairs, "pair");
    let message =
        format!("{pairs} of labels counted as different, but alike except for case, spacing or number format");
    Warning::at(Concern::NearMissLabels, message, places)
}

fn empty_predictions(rows: u64, first: Option<Place>) -> Option<Warning> {
    let message = format!("{} counted as wrong", text::count(rows as usize, "empty prediction"));
    Warning::at(Concern::EmptyPredictions, message, Vec::from_iter(first))
}
