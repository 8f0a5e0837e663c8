//! `go test`, through its JSON events.

use std::collections::BTreeMap;
use std::io;

use serde::Deserialize;

use super::adapter::{Adapter, ReportError, Written, stopped_in, without};
use super::call::{PlainCall, Runner};
use crate::record::suite::{TestResult, TestStatus};

impl Runner {
    pub const GO: Self = Self("go test");
}

pub const ADAPTER: Adapter =
    Adapter { runner: Runner::GO, starts: &["go test"], config: &[], script, read, notices_early_exit: true };

fn script(call: PlainCall, _: &str) -> io::Result<String> {
    Ok(without(call, &["-json"], &[]).script(&["-json"], &[]))
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "PascalCase", default)]
struct Event {
    action: String,
    package: String,
    test: String,
    output: String,
}

fn read(written: &Written) -> Result<Vec<TestResult>, ReportError> {
    let mut events = written.stdout.lines().filter_map(|line| serde_json::from_str::<Event>(line).ok()).peekable();
    events.peek().ok_or(ReportError::Missing)?;
    let mut tests = Vec::new();
    // What each test that is running has printed.
    let mut running: BTreeMap<(String, String), String> = BTreeMap::new();
    for Event { action, package, test, output } in events.filter(|event| !event.test.is_empty()) {
        let key = (package, test);
        let status = match &*action {
            "pass" => TestStatus::Passed,
            "fail" => TestStatus::Failed,
            "skip" => TestStatus::Skipped,
            "run" if !key.1.starts_with("Benchmark") => {
                running.insert(key, String::new());
                continue;
            }
            _ => {
                running
                    .entry(key)
                    .and_modify(|said| said.push_str(if output.starts_with("=== ") { "" } else { &output }));
                continue;
            }
        };
        let message = running.remove(&key).filter(|_| status == TestStatus::Failed).unwrap_or_default();
        tests.push(TestResult { message, ..TestResult::new(&key.0, &key.1, status) });
    }
    match running.keys().next() {
        // A panic fails its test and leaves the parallel ones unfinished.
        Some((_, test)) if tests.iter().all(|test| test.status != TestStatus::Failed) => Err(stopped_in(test)),
        _ => Ok(tests),
    }
}
