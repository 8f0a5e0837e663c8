//! Streams predictions and ground truth out of CSV, TSV, JSON and JSON Lines.

mod chunks;
mod collect;
mod columns;
mod counter;
mod decimal;
mod delimited;
mod document;
mod error;
mod json;
mod labels;
mod objects;
mod row;
mod scan;
mod source;
mod split;

pub use collect::inline;
pub use columns::Columns;
pub use error::Error;
pub use source::{Scoring, Source, score_rows};

#[cfg(test)]
mod tests;
