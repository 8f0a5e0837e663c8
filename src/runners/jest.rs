//! Jest, through its JSON report, whose form Vitest has too.

use std::io;

use serde::Deserialize;

use super::adapter::{Adapter, ReportError, Written, parse_json, without};
use super::call::{PlainCall, Runner};
use crate::record::suite::{TestResult, TestStatus};

impl Runner {
    pub const JEST: Self = Self("jest");
}

pub const ADAPTER: Adapter = Adapter {
    runner: Runner::JEST,
    starts: &["jest"],
    config: &["**/jest.{config,setup,workspace}.*", "**/setupTests.*"],
    script,
    read,
    notices_early_exit: true,
};

fn script(call: PlainCall, report: &str) -> io::Result<String> {
    Ok(without(call, &["--json"], &["--outputFile"]).script(&["--json", &format!("--outputFile={report}")], &[]))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Report {
    test_results: Vec<File>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct File {
    name: String,
    status: String,
    message: Option<String>,
    assertion_results: Vec<Test>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Test {
    ancestor_titles: Vec<String>,
    title: String,
    status: String,
    failure_messages: Option<Vec<String>>,
    invocations: Option<usize>,
    failing: Option<bool>,
}

pub(super) fn read(written: &Written) -> Result<Vec<TestResult>, ReportError> {
    let mut tests = Vec::new();
    for file in parse_json::<Report>(&written.report_text()?)?.test_results {
        let result = |name: &str, status, message| TestResult {
            file: Some(file.name.clone()),
            message,
            ..TestResult::new(&file.name, name, status)
        };
        if file.status == "failed" && file.assertion_results.iter().all(|test| test.status != "failed") {
            tests.push(result("", TestStatus::Failed, file.message.clone().unwrap_or_default()));
        }
        for test in &file.assertion_results {
            let message = test.failure_messages.as_deref().unwrap_or_default().join("\n");
            let status = match &*test.status {
                "passed" if test.failing == Some(true) => TestStatus::ExpectedToFail,
                "passed" if test.invocations > Some(1) || !message.is_empty() => TestStatus::Flaky,
                "passed" => TestStatus::Passed,
                "failed" => TestStatus::Failed,
                _ => TestStatus::Skipped,
            };
            let titles = test.ancestor_titles.iter().chain([&test.title]).filter(|title| !title.is_empty());
            tests.push(result(&titles.map(String::as_str).collect::<Vec<_>>().join(" > "), status, message));
        }
    }
    Ok(tests)
}
