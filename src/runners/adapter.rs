//! What each runner's file provides, and what they share.

use std::io;
use std::path::Path;

use super::call::{PlainCall, Runner};
use crate::record::suite::TestResult;
use crate::text;

/// Why there is no result for each test.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum ReportError {
    #[error("wrote no test report")]
    Missing,
    #[error("left only a test report from an earlier run ({0})")]
    Stale(String),
    #[error("has a test report that is cut short ({0})")]
    CutShort(String),
    #[error("has a test report that cannot be read ({0})")]
    Unreadable(String),
}

#[derive(Clone, Copy)]
pub struct Adapter {
    pub runner: Runner,
    /// The ways to start it.
    pub starts: &'static [&'static str],
    /// Globs of the files that decide which tests it runs and how they are judged.
    pub config: &'static [&'static str],
    /// The call, changed so that it reports on each test. The path is for the report, in a folder of its own.
    pub script: fn(PlainCall, &str) -> io::Result<String>,
    pub read: fn(&Written) -> Result<Vec<TestResult>, ReportError>,
    /// Whether `read` or the runner can tell when the code under test ends the process with status 0.
    pub notices_early_exit: bool,
}

/// What a run left behind.
pub struct Written<'a> {
    /// Without colours.
    pub stdout: &'a str,
    pub report: &'a Path,
}

impl Written<'_> {
    pub(super) fn report_text(&self) -> Result<String, ReportError> {
        text::read(self.report).map_err(|_| ReportError::Missing)
    }

    /// The report of one of our own reporters: a JSON list of results, written once the run has ended.
    pub(super) fn own_report(&self) -> Result<Vec<TestResult>, ReportError> {
        parse_json(&self.report_text()?)
    }
}

pub(super) fn parse_json<T: serde::de::DeserializeOwned>(report: &str) -> Result<T, ReportError> {
    serde_json::from_str(report).map_err(|error| match error.is_eof() {
        true => ReportError::CutShort("the runner stopped before its end".to_owned()),
        false => ReportError::Unreadable(error.to_string()),
    })
}

/// Drops the user's own choices of output: `switches`, and `options` with their values.
pub(super) fn without(mut call: PlainCall, switches: &[&str], options: &[&str]) -> PlainCall {
    let mut is_value = false;
    call.arguments.retain(|word| {
        let is_option = options.contains(&word.split('=').next().unwrap_or_default());
        let was_value = std::mem::replace(&mut is_value, is_option && !word.contains('='));
        !(was_value || is_option || switches.contains(&word.as_str()))
    });
    call
}

/// Where a runner never said how a test ended.
pub(super) fn stopped_in(place: &str) -> ReportError {
    ReportError::CutShort(format!("the process ended in the middle of {place}"))
}
