//! pytest, through its own JUnit report.

use std::collections::HashSet;
use std::io;

use super::adapter::{Adapter, ReportError, Written, stopped_in, without};
use super::call::{PlainCall, Runner};
use super::junit;
use crate::record::suite::{TestResult, TestStatus};

impl Runner {
    pub const PYTEST: Self = Self("pytest");
}

pub const ADAPTER: Adapter = Adapter {
    runner: Runner::PYTEST,
    starts: &["pytest", "py.test"],
    config: &[
        "**/conftest.py",
        "**/{pytest,.pytest}.{ini,toml}",
        "**/tox.ini",
        // `python -m pytest` finds these before the real ones.
        "{pytest,pytest.py,_pytest,pluggy,pluggy.py}",
        "**/{sitecustomize,usercustomize}.py",
    ],
    script,
    read,
    notices_early_exit: true,
};

fn script(call: PlainCall, report: &str) -> io::Result<String> {
    let report = format!("--junitxml={report}");
    // Only the older family names each test's file.
    let ours = [&report, "-o", "junit_family=xunit1", "--continue-on-collection-errors", "-rfEX"];
    Ok(without(call, &[], &["--junitxml", "--junit-xml"]).script(&ours, &[]))
}

fn read(written: &Written) -> Result<Vec<TestResult>, ReportError> {
    let cases = junit::cases(&written.report_text()?)?;
    let exited = written.stdout.lines().any(|line| line.starts_with('!') && line.contains("outcomes.Exit"));
    // The test that was running when pytest was told to stop has no name.
    if exited || cases.iter().any(|case| case.test.name.is_empty()) {
        return Err(stopped_in("the run"));
    }
    // The report has an xfail test that passed as a plain pass, though it can no longer fail.
    let marked = written.stdout.lines().filter_map(|line| line.strip_prefix("XPASS ")?.split(" - ").next());
    let marked: HashSet<String> = marked.map(|id| dotted(&id.trim_end().replacen(".py::", ".", 1))).collect();
    let test = |junit::Case { class, mut test, .. }| {
        if marked.contains(&dotted(&format!("{class}.{}", test.name))) {
            test.status = TestStatus::ExpectedToFail;
        }
        // A module that was skipped whole, or did not load, is a case with no class.
        test.suite = if class.is_empty() { std::mem::take(&mut test.name) } else { class };
        test
    };
    Ok(cases.into_iter().map(test).collect())
}

fn dotted(id: &str) -> String {
    id.replace("::", ".").replace('/', ".")
}
