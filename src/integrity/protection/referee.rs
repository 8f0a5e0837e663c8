//! Puts a mutant to one set of tests by the user's own command, and reads the result as the suite does.

use std::collections::BTreeMap;
use std::io;

use crate::manifest::Suite;
use crate::mutation::{Attempt, Limits, Mutant, Survey, Trial, Untrusted};
use crate::process::{self, Bash, Ending, Request};
use crate::record::MutantOutcome;
use crate::record::suite::TestResult;
use crate::sandbox::Workspace;
use crate::suite::{self, Ran};

pub struct Referee<'a> {
    suite: &'a Suite,
    survey: Survey<'a>,
    /// Such as "the base's tests".
    subject: &'static str,
    limits: Option<Limits>,
    /// The files in which a mutant was killed since the last control, each with an edit that does no harm.
    to_control: BTreeMap<String, Vec<u8>>,
}

impl<'a> Referee<'a> {
    pub fn new(suite: &'a Suite, survey: Survey<'a>, subject: &'static str) -> Self {
        Self { suite, survey, subject, limits: None, to_control: BTreeMap::new() }
    }

    /// What came of it, and the tests that failed if the runner names any.
    pub fn judge(&mut self, copy: &mut Workspace, mutant: &Mutant) -> Result<(Trial, Vec<TestResult>), Untrusted> {
        if self.limits.is_none() {
            let output = self.require_green(copy, &BTreeMap::new(), "in a copy of the project")?.output;
            self.limits = Some(self.survey.oracle.limits_after(&[Attempt { build: None, test: Some(output) }]));
        }
        let edit = BTreeMap::from([(mutant.file.path.clone(), mutant.applied())]);
        let mut ran = self.run(copy, &edit)?;
        // Other work on the machine may have been what slowed it down.
        if ran.as_ref().is_ok_and(|ran| matches!(ran.output.ending, Ending::TimedOut(_))) {
            ran = self.run(copy, &edit)?;
        }
        let ran = match ran {
            Ok(ran) => ran,
            Err(log) => return Ok((Trial { outcome: MutantOutcome::Unviable, log }, Vec::new())),
        };
        let outcome = if passes(&ran) { MutantOutcome::Survived } else { MutantOutcome::Killed };
        if outcome.is_caught() {
            self.to_control.insert(mutant.file.path.clone(), mutant.file.with_harmless_edit());
        }
        let brief = |test: &TestResult| TestResult { message: String::new(), ..test.clone() };
        Ok((Trial { outcome, log: ran.output.log() }, ran.failures().map(brief).collect()))
    }

    pub fn owes_a_control(&self) -> bool {
        !self.to_control.is_empty()
    }

    /// The kills so far mean something only if the tests are not flaky, and do not fail on just any edit.
    pub fn control(&mut self, copy: &mut Workspace) -> Result<(), Untrusted> {
        let edits = std::mem::take(&mut self.to_control);
        let when = "after a harmless edit (a comment): they are flaky, or they check the text of the code";
        if edits.is_empty() { Ok(()) } else { self.require_green(copy, &edits, when).map(drop) }
    }

    fn require_green(&self, copy: &mut Workspace, edits: &Edits, when: &str) -> Result<Ran, Untrusted> {
        match self.run(copy, edits)? {
            Ok(ran) if passes(&ran) => Ok(ran),
            red => Err(Untrusted {
                why: format!("{} fail {when}", self.subject),
                output: red.map_or_else(|log| log, |ran| ran.explanation()),
            }),
        }
    }

    fn run(&self, copy: &mut Workspace, edits: &Edits) -> io::Result<Result<Ran, String>> {
        copy.reset()?;
        edits.iter().try_for_each(|(path, content)| copy.write(path, Some(content)))?;
        self.run_as_it_is(copy)
    }

    /// The inner error is the compiler's refusal.
    pub fn run_as_it_is(&self, copy: &Workspace) -> io::Result<Result<Ran, String>> {
        let Survey { oracle, scratch, .. } = self.survey;
        let limits = self.limits.unwrap_or(oracle.no_limits());
        let built =
            oracle.build.as_ref().map(|build| process::run(&copy.request(build, oracle.timeout))).transpose()?;
        if let Some(refusal) = built.filter(|built| !built.succeeded()) {
            return Ok(Err(refusal.tail()));
        }
        // Printing a backtrace costs more than most tests.
        let request = copy.request(&self.suite.test, limits.test).env("RUST_BACKTRACE", "0");
        suite::run(self.suite, Request { memory_limit: Some(limits.memory), ..request }, &Bash, scratch).map(Ok)
    }
}

type Edits = BTreeMap<String, Vec<u8>>;

/// A mutant may leave lines unreached, and a coverage floor is no test.
fn passes(ran: &Ran) -> bool {
    ran.is_green() || ran.lacks_only_coverage()
}
