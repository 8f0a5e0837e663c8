//! The extra runs of a suite. They share one copy of the project, so that a build is paid for once.

use std::{fs, io};

use super::edits::Edits;
use crate::git::Change;
use crate::invariant::Context;
use crate::manifest::Suite;
use crate::progress::Progress;
use crate::record::suite::TestResult;
use crate::sandbox::cache;
use crate::sandbox::{Snapshot, Workspace};
use crate::store::write_atomically;
use crate::suite::{self, Ran};
use crate::text;
use crate::yaml::Timeout;

pub struct Trial<'a> {
    pub suite: &'a Suite,
    pub edits: &'a Edits,
    change: &'a Change,
    timeout: Option<Timeout>,
    context: &'a Context<'a>,
    copy: Option<Workspace>,
}

/// The base's own results, or the run that gave none.
pub enum AtBase {
    Cached(Vec<TestResult>),
    Ran(Ran),
}

impl AtBase {
    /// None unless a test ran.
    pub fn tests(&self) -> Option<&[TestResult]> {
        match self {
            Self::Cached(tests) => Some(tests),
            Self::Ran(ran) => {
                ran.tests.as_deref().ok().filter(|tests| any_ran(tests) && !ran.output.ending.is_no_answer())
            }
        }
    }
}

pub fn any_ran(tests: &[TestResult]) -> bool {
    tests.iter().any(|test| test.status.counts() && !test.is_load_error())
}

impl<'a> Trial<'a> {
    pub fn new(
        suite: &'a Suite,
        timeout: Option<Timeout>,
        edits: &'a Edits,
        change: &'a Change,
        context: &'a Context,
    ) -> Self {
        Self { suite, edits, change, timeout, context, copy: None }
    }

    /// Only a green run is cached: a red one may be the fault of this machine, on this day.
    pub fn base(&mut self) -> io::Result<AtBase> {
        let junit = self.suite.junit.as_ref().map_or("", |glob| glob.as_str());
        let key = text::digest([env!("CARGO_PKG_VERSION"), &self.change.base.commit, &self.suite.test, junit], 32);
        let file = cache::folder(self.context.project, "suite").map(|folder| folder.join(key + ".json"));
        let cached =
            file.as_ref().and_then(|file| serde_json::from_slice::<Vec<TestResult>>(&fs::read(file).ok()?).ok());
        if let Some(tests) = cached.filter(|tests| any_ran(tests)) {
            return Ok(AtBase::Cached(tests));
        }
        let ran = self.run("the tests at the base", Edits::undo_all)?;
        if let (Some(file), Ok(tests), true) = (file, &ran.tests, ran.is_green()) {
            // A cache that cannot be written only costs time.
            let _ = write_atomically(&file, &serde_json::to_vec(tests)?);
        }
        Ok(AtBase::Ran(ran))
    }

    /// The base's tests over the new code.
    pub fn replay(&mut self) -> io::Result<Ran> {
        self.run("the base's tests on the new code", Edits::undo_tests)
    }

    /// The change as it is, to show what fails only because it runs in a copy.
    pub fn control(&mut self) -> io::Result<Ran> {
        self.run("the tests in a copy", |_, _| Ok(()))
    }

    fn run(&mut self, what: &str, prepare: fn(&Edits, &mut Workspace) -> io::Result<()>) -> io::Result<Ran> {
        let _progress = Progress::waiting(what);
        let Context { project, config, shell, scratch, .. } = *self.context;
        let copy = match &mut self.copy {
            Some(copy) => copy.reset().map(|_| copy)?,
            none => none.insert(Workspace::new(&Snapshot::take(&project.root, scratch)?, scratch)?),
        };
        prepare(self.edits, copy)?;
        suite::run(self.suite, copy.request(&self.suite.test, config.timeout_for(self.timeout)), shell, scratch)
    }
}
