//! The sinks that keep rows: for pairing two runs, and for an eval set.

use serde_json::{Map, Value};

use super::counter::Counter;
use super::error::{Error, Fault, Problem};
use super::json;
use super::row::{Cell, Row, Sink, Syntax};
use super::split::Splitter;
use crate::metrics::{Example, Place, Rows};

/// Keeps the id, truth and prediction of each row while there are at most `limit`, and counts them all.
pub(super) struct Keeper {
    pub counter: Counter,
    pub rows: Option<Rows>,
    pub limit: usize,
}

impl Sink for Keeper {
    fn row(&mut self, row: &Row<'_>, syntax: &Syntax<'_>) -> Result<(), Problem> {
        self.counter.row(row, syntax)?;
        self.rows.take_if(|rows| rows.len() == self.limit);
        if let Some(rows) = &mut self.rows {
            let (id, truth, prediction) = (row.id.text(syntax)?, row.truth.text(syntax)?, row.prediction.text(syntax)?);
            rows.push(Example { id: &id, truth: &truth, prediction: &prediction, place: row.place });
        }
        Ok(())
    }

    fn end_chunk(&mut self, index: u64) {
        self.counter.end_chunk(index);
    }
}

/// Keeps every column of each row.
#[derive(Default)]
pub(super) struct Records(pub Vec<Map<String, Value>>);

impl Sink for Records {
    fn row(&mut self, row: &Row<'_>, syntax: &Syntax<'_>) -> Result<(), Problem> {
        if row.truth.text(syntax)?.trim().is_empty() {
            return Err(Problem::EmptyTruth);
        }
        let record: Result<_, Problem> = if let Syntax::Delimited { separator, names } = syntax {
            let mut cells = Vec::new();
            Splitter::new(row.whole, *separator)
                .record(|_, start, end| cells.push(Cell::within(row.whole, start, end)));
            let named = names.iter().zip(cells).filter(|(name, _)| !name.is_empty());
            named.map(|(name, cell)| Ok((name.clone(), cell.text(syntax)?.into()))).collect()
        } else {
            let (names, values) = json::members(row.whole).ok_or(Problem::NotAnObject)?;
            let value =
                |raw: &[u8]| serde_json::from_slice(raw).or_else(|_| Cell::new(raw).text(syntax).map(Value::from));
            names.into_iter().zip(values).map(|(name, span)| Ok((name, value(&row.whole[span])?))).collect()
        };
        self.0.push(record?);
        Ok(())
    }
}

/// Rows from two lists of JSON values. With no `truths`, the rows' truth is empty.
pub fn inline(truths: Option<&[Value]>, predictions: &[Value]) -> Result<Rows, Error> {
    if let Some(truths) = truths.filter(|truths| truths.len() != predictions.len()) {
        let problem = Problem::Lengths("ground_truth".into(), truths.len(), "predictions".into(), predictions.len());
        return Err(Fault::from(problem).of("the arguments"));
    }
    let mut rows = Rows::default();
    for (index, prediction) in predictions.iter().enumerate() {
        let place = Place::Row(index as u64 + 1);
        let text = |value: &Value, list: &str| match value {
            Value::Array(_) | Value::Object(_) => Err(Problem::Nested.at(place).of(list)),
            Value::Null => Ok(String::new()),
            Value::String(text) => Ok(text.clone()),
            scalar => Ok(scalar.to_string()),
        };
        let truth = text(truths.map_or(&Value::Null, |truths| &truths[index]), "ground_truth")?;
        rows.push(Example { id: "", truth: &truth, prediction: &text(prediction, "predictions")?, place });
    }
    Ok(rows)
}
