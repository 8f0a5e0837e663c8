//! Runs a check against its pass condition.

use std::io;

use super::bench::INTERRUPTED;
use crate::condition::Undecided;
use crate::manifest::Check;
use crate::process::{Ending, Output, Request, Shell};
use crate::record::{CaseRecord, Clause};

pub struct CheckResult {
    pub output: Output,
    /// Whether stdout met the condition, whatever the exit status.
    pub met: Result<bool, Undecided>,
}

pub fn run_check(shell: &dyn Shell, check: &Check, request: &Request) -> io::Result<CheckResult> {
    let mut watcher = check.pass.watch();
    let output = shell.run(request, &mut |bytes| watcher.feed(bytes))?;
    let met = if output.succeeded() { watcher.is_met(request.timeout) } else { Ok(false) };
    Ok(CheckResult { output, met })
}

impl CheckResult {
    /// Why the check did not pass, and what it said.
    pub fn failure(&self) -> Option<String> {
        let reason = match self.output.ending {
            Ending::Exit(0) if self.met == Ok(true) => return None,
            Ending::Exit(0) => "pass-condition-unmet".to_owned(),
            Ending::Exit(_) | Ending::Signal(_) => "nonzero-exit".to_owned(),
            stopped => stopped.to_string(),
        };
        Some(format!("failed ({reason}){}", self.output.detail()))
    }

    /// The end of the output, where the evidence holds only its start.
    pub fn more_output(&self) -> Option<String> {
        let tail = self.output.tail();
        (!self.output.detail().contains(tail.trim())).then_some(tail)
    }

    pub(super) fn record(&self, check: &Check) -> CaseRecord {
        let clause = check.pass.written.clone();
        let record = match (&self.met, self.failure()) {
            _ if self.output.ending == Ending::Interrupted => CaseRecord::unjudged(INTERRUPTED),
            (Err(undecided), _) => {
                CaseRecord::unjudged(format!("The pass condition could not be decided: {undecided}."))
            }
            (_, Some(failure)) => {
                CaseRecord::of_one_clause(Clause { clause, pass: false, evidence: format!("check {failure}") })
            }
            (_, None) => {
                let evidence = format!("check passed ({clause})");
                return CaseRecord::of_one_clause(Clause { clause, pass: true, evidence });
            }
        };
        CaseRecord { output: self.more_output(), command: Some(check.run.to_string()), ..record }
    }
}
