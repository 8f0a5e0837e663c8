//! A named stream of rows, and what can be had from it.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use serde_json::{Map, Value};

use super::chunks::Plan;
use super::collect::{Keeper, Records};
use super::columns::{Columns, Need, Wanted};
use super::counter::Counter;
use super::error::{Error, Fault};
use super::row::{Cell, Row, Sink, Syntax};
use super::scan::scan;
use crate::metrics::{self, Metric, Options, Rows, Scores};

/// What to score, and how.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Scoring {
    pub metrics: Vec<Metric>,
    pub options: Options,
    pub columns: Columns,
}

impl Scoring {
    fn counter(&self) -> Counter {
        Counter::new(&self.metrics, &self.options)
    }

    fn finish(&self, counters: impl IntoIterator<Item = Counter>) -> Result<Scores, Fault> {
        Ok(Scores::new(Counter::tally(counters), &self.metrics, &self.options)?)
    }
}

/// Data in any readable format, which is told from the content.
pub struct Source<'a> {
    /// What errors call it.
    name: String,
    reader: Box<dyn Read + Send + 'a>,
}

impl<'a> Source<'a> {
    pub fn new(name: impl Into<String>, reader: impl Read + Send + 'a) -> Self {
        Self { name: name.into(), reader: Box::new(reader) }
    }

    /// The file at `path`, called `name` in errors.
    pub fn open(name: &str, path: &Path) -> Result<Self, Error> {
        Ok(Self::new(name, File::open(path).map_err(|error| Fault::from(error).of(name))?))
    }

    /// Scores it on all cores. Memory grows with the distinct labels, not with the rows.
    pub fn score(self, scoring: &Scoring) -> Result<Scores, Error> {
        self.score_by(scoring, Plan::parallel())
    }

    pub(super) fn score_by(self, scoring: &Scoring, plan: Plan) -> Result<Scores, Error> {
        let wanted = Wanted { columns: &scoring.columns, need: Need::Both };
        let counters = scan(self.reader, wanted, plan, || scoring.counter());
        counters.and_then(|counters| scoring.finish(counters)).map_err(|fault| fault.of(&self.name))
    }

    /// Scores it, and keeps its rows unless there are more than `limit`.
    pub fn score_and_keep(self, scoring: &Scoring, limit: usize) -> Result<(Scores, Option<Rows>), Error> {
        let name = self.name.clone();
        let Keeper { counter, rows, .. } = self.keep(scoring, Need::Both, limit)?;
        Ok((scoring.finish([counter]).map_err(|fault| fault.of(&name))?, rows))
    }

    /// Its ids and predictions, whose truth is kept elsewhere.
    pub fn predictions(self, columns: &Columns) -> Result<Rows, Error> {
        self.rows(columns, Need::Predictions)
    }

    /// Its ids and truth, and the predictions if it has any.
    pub fn examples(self, columns: &Columns) -> Result<Rows, Error> {
        self.rows(columns, Need::Truth)
    }

    /// Its rows with all their columns. Each has a truth; predictions are optional.
    pub fn records(self, columns: &Columns) -> Result<Vec<Map<String, Value>>, Error> {
        let name = self.name.clone();
        let Records(records) = self.in_order(Wanted { columns, need: Need::Truth }, Records::default)?;
        if records.is_empty() { Err(Fault::from(metrics::Error::NoRows).of(&name)) } else { Ok(records) }
    }

    fn rows(self, columns: &Columns, need: Need) -> Result<Rows, Error> {
        let unscored = Scoring { columns: columns.clone(), ..Scoring::default() };
        Ok(self.keep(&unscored, need, usize::MAX)?.rows.unwrap_or_default())
    }

    fn keep(self, scoring: &Scoring, need: Need, limit: usize) -> Result<Keeper, Error> {
        let keeper = || Keeper { counter: scoring.counter(), rows: Some(Rows::default()), limit };
        self.in_order(Wanted { columns: &scoring.columns, need }, keeper)
    }

    fn in_order<S: Sink>(self, wanted: Wanted<'_>, new_sink: impl Fn() -> S + Sync) -> Result<S, Error> {
        let mut sinks = scan(self.reader, wanted, Plan::SERIAL, new_sink).map_err(|fault| fault.of(&self.name))?;
        Ok(sinks.swap_remove(0))
    }
}

/// Scores rows that are in memory, by the same rules as a file's. Errors call them `name`.
pub fn score_rows(name: &str, rows: &Rows, scoring: &Scoring) -> Result<Scores, Error> {
    let mut counter = scoring.counter();
    for example in rows.iter() {
        let [truth, prediction, id] =
            [example.truth, example.prediction, example.id].map(|it| Cell::new(it.as_bytes()));
        let row = Row { truth, prediction, id, whole: &[], place: example.place };
        counter.row(&row, &Syntax::Plain).map_err(|problem| problem.at(example.place).of(name))?;
    }
    scoring.finish([counter]).map_err(|fault| fault.of(name))
}
