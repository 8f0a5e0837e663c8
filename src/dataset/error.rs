//! What can be wrong with a data set, and where.

use std::io;

use crate::metrics::{self, Place};

#[derive(Debug, thiserror::Error)]
#[error("{name}: {fault}")]
pub struct Error {
    name: String,
    fault: Fault,
}

/// A problem whose source is not named yet.
#[derive(Debug, thiserror::Error)]
#[error("{}{problem}", .place.map(|place| format!("{place}: ")).unwrap_or_default())]
pub(super) struct Fault {
    place: Option<Place>,
    problem: Box<Problem>,
}

impl Fault {
    pub fn of(self, name: &str) -> Error {
        Error { name: name.to_owned(), fault: self }
    }
}

impl<P: Into<Problem>> From<P> for Fault {
    fn from(problem: P) -> Self {
        Self { place: None, problem: Box::new(problem.into()) }
    }
}

#[derive(Debug, thiserror::Error)]
pub(super) enum Problem {
    #[error("cannot read it: {0}")]
    Io(io::Error),
    #[error(transparent)]
    Scores(#[from] metrics::Error),
    #[error("this is not a text file; export it as CSV or JSON Lines, in UTF-8")]
    Binary,
    #[error("the text is not UTF-8; save the file as UTF-8")]
    Encoding,
    #[error("the row is over the limit of 16 MiB; look for a quote that is never closed")]
    LongRow,
    #[error("a quote is opened and never closed; close it, and write a quote inside a cell as \"\"")]
    UnclosedQuote,
    #[error("the header has {expected} cells and this row has {found}; quote any cell that holds the separator")]
    Ragged { expected: usize, found: usize },
    #[error("no {role} column {wanted} among: {columns}; name it with --{role}")]
    NoColumn { role: &'static str, wanted: String, columns: String },
    #[error("more than one column could be the {role}: {columns}; name the right one with --{role}")]
    TwoColumns { role: &'static str, columns: String },
    #[error("--truth and --prediction name the same column, which would always score as perfect")]
    SameColumn,
    #[error("the ground truth is empty; fill it in or remove the row")]
    EmptyTruth,
    #[error("the {0} is not a finite number, which mse, mae, rmse and r2 need; write it like 1234.5")]
    NotANumber(&'static str),
    #[error("the comma in the {0} could mark decimals or thousands; write it like 1234.5")]
    AmbiguousComma(&'static str),
    #[error("this looks like a row of totals, which would be scored as data; remove it, or change its first cell")]
    Totals,
    #[error("there is other text before the JSON, such as a comment or a code fence; remove it")]
    Preamble,
    #[error("NaN and Infinity are not JSON; write null, or save the rows as JSON Lines")]
    NotFinite,
    #[error("rows with lists or objects in them can be imported only from a JSON list or JSON Lines; save them as one")]
    NestedInStream,
    #[error("expected one value, not a list or an object")]
    Nested,
    #[error("expected a JSON object with the truth and the prediction")]
    NotAnObject,
    #[error("not valid JSON ({0}); fix the syntax")]
    Json(String),
    #[error("two lists hold rows, `{0}` and `{1}`; score one at a time")]
    TwoTables(String, String),
    #[error("`{0}` has {1} values and `{2}` has {3}; give one of each for every row")]
    Lengths(String, usize, String, usize),
    #[error("`{0}` and `{1}` have different keys; write one object per row instead")]
    Keys(String, String),
}

impl From<io::Error> for Problem {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

impl Problem {
    #[cold]
    pub fn at(self, place: Place) -> Fault {
        Fault { place: Some(place), problem: Box::new(self) }
    }

    /// serde_json's complaint, without the position, which callers know better.
    pub fn json(error: &serde_json::Error) -> Self {
        let message = error.to_string();
        Self::Json(message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause).to_owned())
    }
}
