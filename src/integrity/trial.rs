//! The extra runs of a suite. They share one copy of the project, so that a build is paid for once.

use std::cell::OnceCell;
use std::{fs, io};

use super::edits::Edits;
use crate::git::Change;
use crate::invariant::Context;
use crate::manifest::Suite;
use crate::mutation::{Oracle, Survey};
use crate::progress::Progress;
use crate::record::suite::TestResult;
use crate::sandbox::cache;
use crate::sandbox::{Snapshot, Workspace};
use crate::store::write_atomically;
use crate::suite::{self, Ran};
use crate::{interrupt, text};

pub struct Trial<'a> {
    pub suite: &'a Suite,
    pub edits: &'a Edits,
    pub with_dev_dependencies: Option<&'a Edits>,
    pub change: &'a Change,
    pub context: &'a Context<'a>,
    oracle: &'a Oracle,
    snapshot: OnceCell<Snapshot>,
    copy: Option<Workspace>,
    is_settled: bool,
}

/// The product code under the base's tests.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Under {
    NewCode,
    OldCode,
}

/// The base's own results, or the run that gave none.
pub enum AtBase {
    Cached(Vec<TestResult>),
    Ran(Ran),
}

impl AtBase {
    pub fn is_green(&self) -> bool {
        if let Self::Ran(ran) = self { ran.is_green() } else { true }
    }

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
        oracle: &'a Oracle,
        edits: &'a Edits,
        change: &'a Change,
        context: &'a Context,
    ) -> Self {
        Self {
            suite,
            edits,
            change,
            context,
            oracle,
            snapshot: OnceCell::new(),
            copy: None,
            is_settled: false,
            with_dev_dependencies: None,
        }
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
        interrupt::check()?;
        if let (Some(file), Ok(tests), true) = (file, &ran.tests, ran.is_green()) {
            // A cache that cannot be written only costs time.
            let _ = write_atomically(&file, &serde_json::to_vec(tests)?);
        }
        Ok(AtBase::Ran(ran))
    }

    /// The base's tests over the new code. If they do not build, they get a second try with the base's
    /// dev-dependencies, which then stay part of the suite.
    pub fn replay(&mut self) -> io::Result<Ran> {
        let what = "the base's tests on the new code";
        let ran = self.run(what, Edits::undo_tests)?;
        if let Some(wider) = self.with_dev_dependencies.take().filter(|_| ran.tests.is_err()) {
            let edits = std::mem::replace(&mut self.edits, wider);
            let again = self.run(what, Edits::undo_tests)?;
            if again.tests.is_ok() {
                return Ok(again);
            }
            self.edits = edits;
        }
        Ok(ran)
    }

    /// The change as it is, to show what fails only because it runs in a copy.
    pub fn control(&mut self) -> io::Result<Ran> {
        self.run("the tests in a copy", |_, _| Ok(()))
    }

    /// The copy, holding the base's tests from now on, whatever resets it. No other run can follow.
    pub fn settled(&mut self, under: Under) -> io::Result<&mut Workspace> {
        let (edits, is_settled) = (self.edits, std::mem::replace(&mut self.is_settled, true));
        let copy = self.copy()?;
        if !is_settled {
            if under == Under::NewCode { edits.undo_tests(copy) } else { edits.undo_all(copy) }?;
            copy.keep_edits();
        }
        Ok(copy)
    }

    /// Another copy of the working tree, kept in `slot`.
    pub fn second_copy<'s>(&self, slot: &'s mut Option<Workspace>) -> io::Result<&'s mut Workspace> {
        Ok(match slot {
            Some(copy) => copy,
            none => none.insert(self.new_copy()?),
        })
    }

    fn new_copy(&self) -> io::Result<Workspace> {
        if self.snapshot.get().is_none() {
            let _ = self.snapshot.set(Snapshot::take(&self.context.project.root, self.context.scratch)?);
        }
        self.survey().workspace(self.snapshot.get().expect("it has just been set"), self.copy.as_ref())
    }

    fn copy(&mut self) -> io::Result<&mut Workspace> {
        let mut copy = match self.copy.take() {
            Some(copy) => copy,
            None => self.new_copy()?,
        };
        copy.reset()?;
        Ok(self.copy.insert(copy))
    }

    pub fn survey(&self) -> Survey<'a> {
        Survey { oracle: self.oracle, scratch: self.context.scratch, jobs: self.context.jobs }
    }

    fn run(&mut self, what: &str, prepare: fn(&Edits, &mut Workspace) -> io::Result<()>) -> io::Result<Ran> {
        assert!(!self.is_settled, "the copy no longer resets to the working tree");
        let _progress = Progress::waiting(what);
        let Self { suite, edits, oracle, context, .. } = *self;
        let copy = self.copy()?;
        prepare(edits, copy)?;
        suite::run(suite, copy.request(&suite.test, oracle.timeout), context.shell, context.scratch)
    }
}
