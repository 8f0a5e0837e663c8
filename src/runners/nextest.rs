//! `cargo nextest run`. The project's config decides where its JUnit report goes, and its JSON is experimental, so
//! this reads the status lines.

use std::io;
use std::sync::LazyLock;

use indexmap::IndexMap;
use regex::Regex;

use super::adapter::{Adapter, ReportError, Written, stopped_in, without};
use super::call::{PlainCall, Runner};
use crate::record::suite::{TestResult, TestStatus};

impl Runner {
    pub const NEXTEST: Self = Self("cargo nextest run");
}

pub const ADAPTER: Adapter = Adapter {
    runner: Runner::NEXTEST,
    starts: &["cargo nextest run"],
    config: &["**/.config/nextest.toml"],
    script,
    read,
    notices_early_exit: true,
};

fn script(call: PlainCall, _: &str) -> io::Result<String> {
    let switches = ["--no-fail-fast", "--fail-fast", "--nff", "--ff"];
    let options = ["--status-level", "--final-status-level", "--success-output", "--failure-output", "--max-fail"];
    let ours = [
        "--no-fail-fast",
        "--status-level=all",
        "--final-status-level=none",
        "--success-output=immediate",
        "--failure-output=immediate",
    ];
    Ok(format!("{} 2>&1", without(call, &switches, &options).script(&ours, &[])))
}

fn read(written: &Written) -> Result<Vec<TestResult>, ReportError> {
    static STATUS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?m)^ *(TRY \d+ )?([A-Z][A-Z+ -]*) \[[ \d.s]*\] (?:\([^)]*\) )?(\S+) +(.+)$").unwrap()
    });
    let Some((run, _)) = written.stdout.rsplit_once(" Summary [") else {
        return Err(if written.stdout.contains(" Starting ") { stopped_in("the run") } else { ReportError::Missing });
    };
    let lines: Vec<_> = STATUS.captures_iter(run).collect();
    let mut tests = IndexMap::new();
    for (position, line) in lines.iter().enumerate() {
        let end = lines.get(position + 1).map_or(run.len(), |next| next.get_match().start());
        let output = &run[line.get_match().end()..end];
        let status = match &line[2] {
            "START" | "SLOW" | "SETUP" | "SETUP PASS" | "TERMINATING" => continue,
            "SKIP" => TestStatus::Skipped,
            // Each test is a process, and nextest takes its status 0 for a pass.
            "PASS" | "LEAK" if output.contains("running 1 test") && !output.contains("test result: ") => {
                return Err(stopped_in(&line[4]));
            }
            "PASS" | "LEAK" if line.get(1).is_some() => TestStatus::Flaky,
            "PASS" | "LEAK" => TestStatus::Passed,
            _ => TestStatus::Failed,
        };
        let said = output.find("thread '").map_or(output, |start| &output[start..]);
        let message = if status == TestStatus::Failed { said.to_owned() } else { String::new() };
        let test = TestResult { message, ..TestResult::new(&line[3], &line[4], status) };
        tests.insert(test.title(), test);
    }
    Ok(tests.into_values().collect())
}
