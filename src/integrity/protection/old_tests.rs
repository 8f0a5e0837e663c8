//! The base's tests in a copy of the project, run by the user's own command.

use std::io;
use std::time::Duration;

use crate::integrity::trial::{Trial, Under};
use crate::invariant::Context;
use crate::mutation::{Attempt, Mutant, Untrusted};
use crate::process::{Ending, Request};
use crate::record::suite::TestResult;
use crate::sandbox::Workspace;
use crate::suite::{self, Ran};

pub struct OldTests<'t, 'a> {
    pub trial: &'t mut Trial<'a>,
    under: Under,
    /// The time and memory that only a mutant gone wrong would need.
    limits: Option<(Duration, u64)>,
    /// A mutant has been killed since the tests last passed.
    owes_a_control: bool,
}

impl<'t, 'a> OldTests<'t, 'a> {
    pub fn new(trial: &'t mut Trial<'a>, under: Under) -> Self {
        Self { trial, under, limits: None, owes_a_control: false }
    }

    pub fn workspace(&mut self) -> io::Result<&mut Workspace> {
        self.trial.settled(self.under)
    }

    /// The tests that fail with the mutant in place, if the runner names any. None if it survives or does not build.
    pub fn killers(&mut self, mutant: &Mutant) -> Result<Option<Vec<TestResult>>, Untrusted> {
        if self.limits.is_none() {
            self.require_green()?;
        }
        let mut ran = self.run(Some(mutant))?;
        // Other work on the machine may have been what slowed it down.
        if ran.as_ref().is_some_and(|ran| matches!(ran.output.ending, Ending::TimedOut(_))) {
            ran = self.run(Some(mutant))?;
        }
        let killed = ran.filter(|ran| !ran.output.succeeded() && !ran.lacks_only_coverage());
        self.owes_a_control |= killed.is_some();
        let brief = |test: &TestResult| TestResult { message: String::new(), ..test.clone() };
        Ok(killed.map(|ran| ran.failures().map(brief).collect()))
    }

    /// A kill means something only if the tests still pass without the mutant.
    pub fn control(&mut self) -> Result<(), Untrusted> {
        if std::mem::take(&mut self.owes_a_control) { self.require_green() } else { Ok(()) }
    }

    fn require_green(&mut self) -> Result<(), Untrusted> {
        match self.run(None)? {
            Some(ran) if ran.is_green() => {
                let limits =
                    self.trial.survey().oracle.limits_after(&[Attempt { build: None, test: Some(ran.output) }]);
                self.limits.get_or_insert((limits.test, limits.memory));
                Ok(())
            }
            ran => Err(Untrusted {
                why: "the base's tests passed, then failed on the same unmutated code: they are flaky".to_owned(),
                output: ran.map(|ran| ran.explanation()).unwrap_or_default(),
            }),
        }
    }

    /// None if it does not build.
    fn run(&mut self, mutant: Option<&Mutant>) -> io::Result<Option<Ran>> {
        let (suite, Context { shell, scratch, .. }) = (self.trial.suite, *self.trial.context);
        let oracle = self.trial.survey().oracle;
        let (timeout, memory) = self.limits.unwrap_or((oracle.timeout, u64::MAX));
        let copy = self.workspace()?;
        mutant.map(|mutant| copy.write(&mutant.file.path, Some(&mutant.applied()))).transpose()?;
        if let Some(build) = &oracle.build
            && !shell.run(&copy.request(build, oracle.timeout), &mut |_| {})?.succeeded()
        {
            return Ok(None);
        }
        let request = copy.request(&suite.test, timeout).env("RUST_BACKTRACE", "0");
        suite::run(suite, Request { memory_limit: Some(memory), ..request }, shell, scratch).map(Some)
    }
}
