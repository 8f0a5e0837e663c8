//! The metrics store: results, baselines, benchmarks, eval sets, progress and custom metrics, in one SQLite file.

mod database;
mod records;

pub use database::{Error, FORMAT_VERSION, Health, Location, Store};
pub use records::{Filter, Kind, NewRecord, Record};
