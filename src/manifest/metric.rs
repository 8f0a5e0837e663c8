//! The keys of `kind: metric`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::producer::Producer;
use crate::dataset::{Columns, Scoring};
use crate::metrics::{Average, Metric, Options};
use crate::source::SourceError;
use crate::yaml::{Node, Text};

/// Scores that predictions must reach.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Quality {
    /// Prints the truth and the predictions. Give this or `data`.
    pub produce: Option<Producer>,
    /// A file of truth and predictions, from the project root.
    pub data: Option<Text>,
    /// The least score of each metric; for a loss, the greatest.
    pub require: BTreeMap<Metric, f64>,
    /// How much worse than in the baseline a score may be. Default: scores are not compared with it.
    pub tolerance: Option<f64>,
    /// How precision, recall and F1 combine the classes.
    pub average: Option<Average>,
    /// The label that binary scores are about.
    #[serde(default, deserialize_with = "Options::label")]
    #[schemars(extend("type" = ["string", "number", "boolean", "null"]))]
    pub positive: Option<String>,
    /// Take labels that differ only in letter case for the same.
    #[serde(default)]
    pub ignore_case: bool,
    /// The column of true values.
    pub truth: Option<String>,
    /// The column of predictions.
    pub prediction: Option<String>,
}

impl Quality {
    pub fn scoring(&self) -> Scoring {
        Scoring {
            metrics: self.require.keys().copied().collect(),
            options: Options { average: self.average, positive: self.positive.clone(), ignore_case: self.ignore_case },
            columns: Columns { truth: self.truth.clone(), prediction: self.prediction.clone() },
        }
    }

    /// `accuracy >= 0.9, mae <= 2`.
    pub fn bars(&self) -> String {
        let bars = self.require.iter().map(|(metric, bar)| format!("{metric} {} {bar}", metric.relation()));
        bars.collect::<Vec<_>>().join(", ")
    }

    /// The keys in which this is not plainly as strict as `old`, each with its old and its new value.
    pub fn looser_than(&self, old: &Self) -> Vec<(&'static str, [String; 2])> {
        // Naming each field makes a new one a compile error here, so that no key goes uncompared.
        let Self {
            require,
            tolerance,
            ignore_case,
            produce: _,
            data: _,
            average: _,
            positive: _,
            truth: _,
            prediction: _,
        } = old;
        let bars_hold =
            require.iter().all(|(metric, bar)| self.require.get(metric).is_some_and(|new| metric.meets(*new, *bar)));
        let tolerance_holds = tolerance.is_none_or(|old| self.tolerance.is_some_and(|new| new <= old));
        let key = |key, stricter: bool, show: fn(&Self) -> Option<String>| {
            let sides = [old, self].map(show);
            (!stricter && sides[0] != sides[1])
                .then(|| (key, sides.map(|side| side.unwrap_or_else(|| "(none)".to_owned()))))
        };
        let keys = [
            key("produce.run", false, |e| e.produce.as_ref().map(|produce| produce.run.trim().to_owned())),
            key("data", false, |e| e.data.as_ref().map(Text::to_string)),
            key("require", bars_hold, |e| Some(e.bars())),
            key("tolerance", tolerance_holds, |e| e.tolerance.map(|tolerance| tolerance.to_string())),
            key("average", false, |e| Some(e.scoring().options.averaging().name().to_owned())),
            key("positive", false, |e| e.positive.clone()),
            key("ignore_case", *ignore_case, |e| Some(e.ignore_case.to_string())),
            key("truth", false, |e| e.truth.clone()),
            key("prediction", false, |e| e.prediction.clone()),
        ];
        keys.into_iter().flatten().collect()
    }

    /// Refuses what the types let through.
    pub(super) fn checked(self, node: &Node) -> Result<Self, SourceError> {
        if self.produce.is_some() == self.data.is_some() {
            return Err(node.error_at("data", "give exactly one of `produce` (a command) and `data` (a file)"));
        }
        if self.require.is_empty() {
            return Err(node.error_at("require", "must name a metric and its bar, such as `accuracy: 0.9`"));
        }
        if self.tolerance.is_some_and(|tolerance| tolerance < 0.0) {
            return Err(node.error_at("tolerance", "must not be negative"));
        }
        for (metric, bar) in &self.require {
            let (least, greatest) = metric.range();
            if !(least..=greatest).contains(bar) {
                let message = format!("{metric} runs from {least} to {greatest}; give a bar in that range, not {bar}");
                return Err(node.error_at("require", message));
            }
        }
        Ok(self)
    }
}
