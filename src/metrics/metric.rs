//! The metrics on offer, the choices that shape them, and the test of a score against a bar.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::text;

/// Rounding may leave a score this far, relatively, on the wrong side of a bar that it meets on paper.
const SLACK: f64 = 1e-12;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "&'static str", try_from = "String")]
pub enum Metric {
    Accuracy,
    Precision,
    Recall,
    F1,
    ExactMatch,
    Mse,
    Mae,
    BalancedAccuracy,
    Mcc,
    CohenKappa,
    Rmse,
    R2,
}

impl Metric {
    pub const ALL: [Self; 12] = [
        Self::Accuracy,
        Self::Precision,
        Self::Recall,
        Self::F1,
        Self::ExactMatch,
        Self::Mse,
        Self::Mae,
        Self::BalancedAccuracy,
        Self::Mcc,
        Self::CohenKappa,
        Self::Rmse,
        Self::R2,
    ];

    pub fn name(self) -> &'static str {
        self.words().0
    }

    pub fn description(self) -> &'static str {
        self.words().1
    }

    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Accuracy => ("accuracy", "Share of rows whose label is right"),
            Self::Precision => ("precision", "Share of the predictions of a class that are right"),
            Self::Recall => ("recall", "Share of the rows of a class that are found"),
            Self::F1 => ("f1", "Harmonic mean of precision and recall"),
            Self::ExactMatch => ("exact_match", "Share of rows whose text is the same, verbatim"),
            Self::Mse => ("mse", "Mean squared error"),
            Self::Mae => ("mae", "Mean absolute error"),
            Self::BalancedAccuracy => ("balanced_accuracy", "Mean recall over the true classes"),
            Self::Mcc => ("mcc", "Matthews correlation, from -1 to 1"),
            Self::CohenKappa => ("cohen_kappa", "Agreement beyond chance, from -1 to 1"),
            Self::Rmse => ("rmse", "Square root of the mean squared error"),
            Self::R2 => ("r2", "Share of the variance explained, at most 1"),
        }
    }

    pub fn lower_is_better(self) -> bool {
        matches!(self, Self::Mse | Self::Mae | Self::Rmse)
    }

    /// Whether it reads its columns as numbers, not labels.
    pub fn is_numeric(self) -> bool {
        self.lower_is_better() || self == Self::R2
    }

    /// Whether it takes labels for classes, not free text.
    pub fn is_categorical(self) -> bool {
        !self.is_numeric() && self != Self::ExactMatch
    }

    /// Whether it needs the totals of each class, and not just which rows are right.
    pub fn needs_classes(self) -> bool {
        self.is_categorical() && self != Self::Accuracy
    }

    /// Whether [`Average`] applies to it.
    pub fn is_averaged(self) -> bool {
        matches!(self, Self::Precision | Self::Recall | Self::F1)
    }

    /// The least and the greatest score there can be.
    pub fn range(self) -> (f64, f64) {
        match self {
            Self::Mse | Self::Mae | Self::Rmse => (0.0, f64::INFINITY),
            Self::Mcc | Self::CohenKappa => (-1.0, 1.0),
            Self::R2 => (f64::NEG_INFINITY, 1.0),
            _ => (0.0, 1.0),
        }
    }

    /// Whether `score` reaches `threshold`, which for a loss is a ceiling. NaN never does.
    pub fn meets(self, score: f64, threshold: f64) -> bool {
        self.holds(score, threshold, 0.0)
    }

    /// Whether `score` is at most `tolerance` worse than `baseline`.
    pub fn holds(self, score: f64, baseline: f64, tolerance: f64) -> bool {
        let worse_by = if self.lower_is_better() { score - baseline } else { baseline - score };
        worse_by <= tolerance + SLACK * baseline.abs()
    }

    /// How a passing score stands to its threshold.
    pub fn relation(self) -> &'static str {
        if self.lower_is_better() { "<=" } else { ">=" }
    }
}

#[derive(Debug, thiserror::Error)]
#[error("unknown metric `{0}`{near} (built in: {all})", near = text::suggestion(.0, names()), all = names().join(", "))]
pub struct UnknownMetric(String);

fn names() -> [&'static str; 12] {
    Metric::ALL.map(Metric::name)
}

impl FromStr for Metric {
    type Err = UnknownMetric;

    fn from_str(name: &str) -> Result<Self, UnknownMetric> {
        let plain = name.trim().to_lowercase().replace('-', "_");
        Self::ALL.into_iter().find(|metric| metric.name() == plain).ok_or_else(|| UnknownMetric(name.to_owned()))
    }
}

impl TryFrom<String> for Metric {
    type Error = UnknownMetric;

    fn try_from(name: String) -> Result<Self, UnknownMetric> {
        name.parse()
    }
}

impl From<Metric> for &'static str {
    fn from(metric: Metric) -> Self {
        metric.name()
    }
}

impl fmt::Display for Metric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl JsonSchema for Metric {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Metric".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({"type": "string", "enum": names()})
    }
}

/// How precision, recall and F1 combine the classes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Average {
    Macro,
    Micro,
    Weighted,
    Binary,
}

impl Average {
    pub fn name(self) -> &'static str {
        match self {
            Self::Macro => "macro",
            Self::Micro => "micro",
            Self::Weighted => "weighted",
            Self::Binary => "binary",
        }
    }
}

// A plain comment: clap and schemars would show a doc comment as the help of whatever flattens this in.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema, clap::Args)]
#[serde(default)]
pub struct Options {
    /// How precision, recall and F1 combine the classes [default: macro, or binary with a positive label]
    #[arg(long)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub average: Option<Average>,
    /// The label that binary scores are about [default: 1 or true]
    #[arg(long, value_name = "LABEL", allow_negative_numbers = true)]
    #[serde(skip_serializing_if = "Option::is_none", deserialize_with = "Options::label")]
    #[schemars(with = "Option<Scalar>")]
    pub positive: Option<String>,
    /// Take labels that differ only in letter case for the same
    #[arg(long)]
    pub ignore_case: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a label: text, a number, true or false")]
enum Scalar {
    Text(String),
    Number(serde_json::Number),
    Truth(bool),
}

impl Options {
    pub fn averaging(&self) -> Average {
        self.average.unwrap_or(if self.positive.is_some() { Average::Binary } else { Average::Macro })
    }

    /// Reads a label that YAML or JSON may hold as a number or a boolean. For `deserialize_with`.
    pub fn label<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
        Ok(Option::<Scalar>::deserialize(deserializer)?.map(|scalar| match scalar {
            Scalar::Text(text) => text,
            Scalar::Number(number) => number.to_string(),
            Scalar::Truth(truth) => truth.to_string(),
        }))
    }
}
