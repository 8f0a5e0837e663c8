//! Why an operation could not be done.

use crate::store::results;
use crate::{dataset, metrics};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Dataset(#[from] dataset::Error),
    #[error(transparent)]
    Metrics(#[from] metrics::Error),
    #[error(transparent)]
    Store(#[from] results::Error),
    #[error("{0}: {1}")]
    Run(String, metrics::Error),
    /// Says what to give instead.
    #[error("{0}")]
    Arguments(String),
    #[error("the store has no {what} `{key}`{suggestion}")]
    NotFound { what: String, key: String, suggestion: String },
    #[error("cannot write the report: {0}")]
    Csv(#[from] csv::Error),
    #[error("a stored record is not in the expected form: {0}")]
    Json(#[from] serde_json::Error),
}

impl Error {
    pub(super) fn arguments(message: impl Into<String>) -> Self {
        Self::Arguments(message.into())
    }
}
