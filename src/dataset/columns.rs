//! Finds the truth, prediction and id columns by name.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::error::Problem;
use crate::text;

const TRUTH: [&str; 6] = ["ground_truth", "truth", "label", "expected", "target", "y_true"];
const PREDICTION: [&str; 5] = ["prediction", "predictions", "predicted", "output", "y_pred"];
const LISTED_COLUMNS: usize = 30;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema, clap::Args)]
#[serde(default)]
pub struct Columns {
    /// The column of true values [default: ground_truth, truth, label, expected, target or y_true]
    #[arg(long, value_name = "COLUMN")]
    pub truth: Option<String>,
    /// The column of predictions [default: prediction, predictions, predicted, output or y_pred]
    #[arg(long, value_name = "COLUMN")]
    pub prediction: Option<String>,
}

/// The columns that a source must have.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Need {
    Both,
    Truth,
    Predictions,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Wanted<'a> {
    pub columns: &'a Columns,
    pub need: Need,
}

/// The positions of the truth, the prediction and the id.
pub(super) type Picked = [Option<usize>; 3];

fn alike(a: &str, b: &str) -> bool {
    let letters = |name| str::chars(name).filter(|c| !c.is_whitespace() && !"_-".contains(*c));
    letters(a).flat_map(char::to_lowercase).eq(letters(b).flat_map(char::to_lowercase))
}

fn list<'a>(names: impl Iterator<Item = &'a String>) -> String {
    names.take(LISTED_COLUMNS).map(|name| format!("`{}`", text::head(name, 40))).collect::<Vec<_>>().join(", ")
}

/// One of the two scored columns.
struct Role<'a> {
    flag: &'static str,
    usual: &'static [&'static str],
    named: Option<&'a str>,
    /// The name given for the other role, which is then no candidate for this one.
    taken: Option<&'a str>,
}

impl Role<'_> {
    fn fits(&self, name: &str) -> bool {
        match self.named {
            Some(named) => alike(named, name),
            None => self.usual.iter().any(|usual| alike(usual, name)) && !self.taken.is_some_and(|t| alike(t, name)),
        }
    }

    fn find(&self, names: &[String]) -> Result<Option<usize>, Problem> {
        let exact = self.named.filter(|named| names.iter().any(|name| name == named));
        let fits = |name: &String| exact.map_or_else(|| self.fits(name), |exact| name == exact);
        if names.iter().filter(|name| fits(name)).count() > 1 {
            return Err(Problem::TwoColumns { role: self.flag, columns: list(names.iter().filter(|name| fits(name))) });
        }
        Ok(names.iter().position(fits))
    }

    fn missing(&self, names: &[String]) -> Problem {
        let wanted = self.named.map_or_else(|| format!("({})", self.usual.join(", ")), |named| format!("`{named}`"));
        Problem::NoColumn { role: self.flag, wanted, columns: list(names.iter()) }
    }
}

impl Wanted<'_> {
    fn roles(&self) -> [Role<'_>; 2] {
        let (truth, prediction) = (self.columns.truth.as_deref(), self.columns.prediction.as_deref());
        [
            Role { flag: "truth", usual: &TRUTH, named: truth, taken: prediction },
            Role { flag: "prediction", usual: &PREDICTION, named: prediction, taken: truth },
        ]
    }

    /// Whether a column of this name could be the truth or the prediction.
    pub fn fits(&self, name: &str) -> bool {
        self.roles().iter().any(|role| role.fits(name))
    }

    pub fn is_id(name: &str) -> bool {
        alike(name, "id")
    }

    /// The columns that are there.
    pub fn find(&self, names: &[String]) -> Result<Picked, Problem> {
        let [truth, prediction] = self.roles();
        let truth = if self.need == Need::Predictions { None } else { truth.find(names)? };
        let prediction = prediction.find(names)?;
        if truth.is_some() && truth == prediction {
            return Err(Problem::SameColumn);
        }
        Ok([truth, prediction, names.iter().position(|name| Self::is_id(name))])
    }

    /// The columns, of which the needed ones must be there.
    pub fn pick(&self, names: &[String]) -> Result<Picked, Problem> {
        let [truth, prediction] = self.roles();
        match self.find(names)? {
            [None, ..] if self.need != Need::Predictions => Err(truth.missing(names)),
            [_, None, _] if self.need != Need::Truth => Err(prediction.missing(names)),
            picked => Ok(picked),
        }
    }
}
