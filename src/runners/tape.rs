//! tape, through the TAP that it prints. A test is a comment, and the assertions under it.

use super::adapter::{Adapter, ReportError, Written, stopped_in};
use super::call::Runner;
use crate::record::suite::{TestResult, TestStatus};

impl Runner {
    pub const TAPE: Self = Self("tape");
}

pub const ADAPTER: Adapter = Adapter {
    runner: Runner::TAPE,
    starts: &["tape"],
    config: &[],
    script: |call, _| Ok(call.script(&[], &[])),
    read,
    notices_early_exit: true,
};

fn read(written: &Written) -> Result<Vec<TestResult>, ReportError> {
    let (_, tap) = written.stdout.split_once("TAP version 13").ok_or(ReportError::Missing)?;
    let (tap, _) = tap.rsplit_once("\n1..").ok_or_else(|| stopped_in("the run"))?;
    Ok(tap.split("\n# ").skip(1).filter_map(test).collect())
}

/// None for a comment with no assertion, such as the name of a group.
fn test(section: &str) -> Option<TestResult> {
    let heading = section.lines().next()?;
    if let Some(name) = heading.strip_prefix("SKIP ") {
        return Some(TestResult::new("", name, TestStatus::Skipped));
    }
    let is_assertion = |line: &&str| line.starts_with("ok ") || line.starts_with("not ok ");
    let assertions: Vec<&str> = section.lines().skip(1).filter(is_assertion).collect();
    let failed = assertions.iter().find(|line| line.starts_with("not ok ") && !line.contains(" # TODO"));
    let status = match failed {
        _ if assertions.is_empty() => return None,
        Some(_) => TestStatus::Failed,
        None if assertions.iter().all(|line| line.contains(" # SKIP")) => TestStatus::Skipped,
        None if assertions.iter().all(|line| line.contains(" # TODO")) => TestStatus::ExpectedToFail,
        None => TestStatus::Passed,
    };
    let said = failed.and_then(|line| section[section.find(line)?..].split("\n    stack:").next());
    let name = heading.strip_prefix("TODO ").unwrap_or(heading);
    Some(TestResult { message: said.unwrap_or_default().to_owned(), ..TestResult::new("", name, status) })
}
