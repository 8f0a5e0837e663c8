//! Holds the change's tests against the base's: decides which extra runs are needed, and reads their results.

use std::collections::HashSet;
use std::io;

use super::edits::{Edit, Edits};
use super::files::excerpts;
use super::findings::{self, Weakening};
use super::lost::{Fate, Lost, Place, lost_tests, missing};
use super::protection::{self, Known};
use super::sides::Sides;
use super::trial::{AtBase, Trial, any_ran};
use crate::git::{Change, GitError};
use crate::invariant::Context;
use crate::manifest::{Invariant, Manifest, Rule, Suite};
use crate::mutation::Oracle;
use crate::project::MANIFEST;
use crate::record::suite::{TestResult, TestStatus};
use crate::record::{FindingRule, Integrity, InvariantGate};
use crate::suite::{self, Ran};
use crate::{interrupt, text};

#[derive(Debug, thiserror::Error)]
enum Unmeasured {
    #[error(transparent)]
    Git(#[from] GitError),
    #[error("the base's tests could not be run in a copy of the project: {0}")]
    Copy(#[from] io::Error),
}

/// Adds the findings of the active suites, once the invariants are evaluated.
pub fn compare_tests(integrity: &mut Integrity, manifest: &Manifest, gate: &InvariantGate, context: &Context) {
    let Ok(Some(change)) = context.standing.change else { return };
    let mut found = Vec::new();
    for outcome in gate.outcomes.iter().filter(|_| !interrupt::requested()) {
        let Some((entry, suite)) = suites(manifest).find(|(entry, _)| *entry.id == outcome.id) else { continue };
        let Some(results) = outcome.suite.as_ref().filter(|_| !outcome.is_violation()) else {
            integrity.notes.push(format!("{}: its tests are compared with the base's once they pass.", entry.id));
            continue;
        };
        let mut comparison = Comparison { now: &results.tests, found: Vec::new(), notes: Vec::new() };
        if let Err(error) = comparison.make(entry, suite, change, context) {
            integrity.error.get_or_insert(error.to_string());
        }
        found.extend(comparison.found);
        integrity.notes.extend(comparison.notes.iter().map(|note| format!("{}: {note}.", entry.id)));
    }
    integrity.findings.extend(findings::group(found).into_iter().filter(|_| !interrupt::requested()));
}

/// The active ones.
pub fn suites(manifest: &Manifest) -> impl Iterator<Item = (&Invariant, &Suite)> {
    manifest.active().filter_map(|entry| if let Rule::Suite(suite) = &entry.rule { Some((entry, suite)) } else { None })
}

/// One suite against the base.
struct Comparison<'a> {
    now: &'a [TestResult],
    found: Vec<Weakening>,
    notes: Vec<String>,
}

impl Comparison<'_> {
    fn make(&mut self, entry: &Invariant, suite: &Suite, change: &Change, context: &Context) -> Result<(), Unmeasured> {
        let old_manifest = Sides::new(change)?.load(MANIFEST, Manifest::parse)?.ok().flatten().unwrap_or_default();
        // The base says which files are tests and whether to replay them, where it has this suite.
        let old =
            suites(&old_manifest).find(|(_, old)| old.test.trim() == suite.test.trim() && old.junit == suite.junit);
        let suite = old.map_or(suite.clone(), |(_, old)| {
            let budget = if suite.tries_as_many_as(old) { suite.budget } else { old.budget };
            Suite { replay: old.replay || suite.replay, budget, ..old.clone() }
        });
        let edits = Edits::of(change, &suite)?;
        let (tests_changed, product_changed) =
            (edits.of_the_suite().next().is_some(), edits.of_the_product().next().is_some());
        let could_have_lost = || {
            self.now.iter().any(|test| !test.status.counts())
                || !suite::notices_early_exit(&suite, &context.project.root)
                || edits.may_drop_tests()
        };
        if !(tests_changed || (edits.of_the_code().next().is_some() && could_have_lost())) {
            return Ok(());
        }
        let oracle = Oracle::new(&suite.test, None, &context.project.root, context.config.timeout_for(entry.timeout));
        let wider = edits.with_dev_dependencies();
        let mut trial = Trial::new(&suite, &oracle, &edits, change, context);
        trial.with_dev_dependencies = wider.as_ref();
        let base = trial.base()?;
        let replays = suite.replay && tests_changed && product_changed;
        let replay = if replays { Some(trial.replay()?) } else { None };
        // The base may not run any more, as when the change drops a dependency. Its tests still can, on the new code.
        let in_replay = replay.as_ref().and_then(|replay| replay.tests.as_deref().ok()).filter(|tests| any_ran(tests));
        let Some(expected) = base.tests().or(in_replay) else {
            self.without_a_base(&base, &edits, old.is_some());
            self.show_causes(&edits, 0);
            return Ok(());
        };
        let lost = lost_tests(expected, self.now, &edits);
        // With the product as it was, the run at the base is the replay.
        let at_base = if let AtBase::Ran(ran) = &base { Some(ran) } else { None };
        if let Some(replay) = replay.as_ref().or(at_base.filter(|_| suite.replay && !product_changed)) {
            self.read_replay(replay, expected, &lost, &mut trial)?;
        }
        let how = if replays { ", and those were run on the new code" } else { "" };
        self.notes.push(format!("compared with the base's {}{how}", text::count(expected.len(), "test")));
        let gone = lost.iter().filter(|lost| lost.fate == Fate::Gone).map(|lost| lost.test).collect();
        let known = Known { id: &entry.id, base: &base, expected, replay: replay.as_ref(), gone };
        let measured = protection::measure(known, &mut trial)?;
        let stands = |lost: &&Lost| !measured.harmless.contains(&lost.test.key()) || lost.fate != Fate::Gone;
        self.found.splice(0..0, lost.iter().filter(stands).map(Lost::weakening));
        self.show_causes(&edits, 0);
        let shown = self.found.len();
        self.found.extend(measured.found);
        self.show_causes(&edits, shown);
        self.notes.extend(measured.notes);
        Ok(())
    }

    /// Gives each file's first weakening the edit that led to it, as before and after. Those before `from` have theirs.
    fn show_causes(&mut self, edits: &Edits, from: usize) {
        let found = &mut self.found[from..];
        let edit_of = |path: &str| edits.of_the_suite().find(|edit| edit.path == path);
        let cause = Place::of_the_cause(edits);
        // One hook or filter can drop the tests of many files, and is still one thing to sign off.
        let bystanders: HashSet<String> =
            found.iter().map(|one| &one.path).filter(|path| edit_of(path).is_none()).cloned().collect();
        let mut shown = HashSet::new();
        for one in found {
            if bystanders.len() > 1 && bystanders.contains(&one.path) {
                one.path.clone_from(&cause);
            }
            if !shown.insert(one.path.clone()) {
                continue;
            }
            let Some(edit) = edit_of(&one.path).or_else(|| edit_of(&cause)).or_else(|| edits.of_the_product().next())
            else {
                continue;
            };
            let before = if edit.replayed == edit.now { &edit.base } else { &edit.replayed };
            let (_, sides) = excerpts([before.as_deref(), edit.now.as_deref()]);
            let label = if edit.path == one.path { String::new() } else { format!("in {}:\n", edit.path) };
            [one.before, one.after] = sides.map(|side| Some(format!("{label}{side}")));
        }
    }

    fn without_a_base(&mut self, base: &AtBase, edits: &Edits, was_active: bool) {
        let is_harmless = |edit: &Edit| !was_active && (edit.base.is_none() || edit.part != Some(suite::Part::Test));
        if edits.of_the_suite().all(is_harmless) {
            return self.notes.push("no test runs at the base, so there is none to lose".to_owned());
        }
        let message =
            "no test runs at the base, so the change's tests cannot be compared; it may be the repair".to_owned();
        let detail = if let AtBase::Ran(ran) = base { Some(ran.explanation()) } else { None };
        let weakening = Weakening::new(FindingRule::BaseUnreadable, &Place::of_the_cause(edits), message);
        self.found.push(Weakening { detail, state: state_of(edits), ..weakening });
    }

    /// `base-test-fails`.
    fn read_replay(
        &mut self,
        replay: &Ran,
        expected: &[TestResult],
        lost: &[Lost],
        trial: &mut Trial,
    ) -> io::Result<()> {
        let edits = trial.edits;
        let mut failures: Vec<&TestResult> = replay.failures().collect();
        let failed_at_base: HashSet<_> =
            expected.iter().filter(|test| test.status == TestStatus::Failed).map(TestResult::key).collect();
        if failures.iter().any(|test| failed_at_base.contains(&test.key())) {
            let control = trial.control()?;
            let unfit: HashSet<_> =
                control.failures().map(TestResult::key).filter(|key| failed_at_base.contains(key)).collect();
            failures.retain(|test| !unfit.contains(&test.key()));
            let note = format!(
                "{} cannot pass in a copy of the project, and went unreplayed",
                text::count(unfit.len(), "test")
            );
            self.notes.extend((!unfit.is_empty()).then_some(note));
        }
        let fails = |test: &TestResult, what: &str| {
            let (place, message) = (Place::of(test, edits), format!("the base's test `{}` {what}", test.title()));
            Weakening::new(FindingRule::BaseTestFails, &place.path, message).at(place.line)
        };
        for test in failures {
            let too = if failed_at_base.contains(&test.key()) { ", as it did at the base" } else { "" };
            let detail = Some(suite::explain([test].into_iter()));
            self.found.push(Weakening { detail, ..fails(test, &format!("fails on the new code{too}")) });
        }
        let ending = replay.output.ending;
        match &replay.tests {
            // The base's tests cannot be expected to cover new code.
            Ok(tests) if replay.is_green() || replay.lacks_only_coverage() => {
                let lost: HashSet<_> = lost.iter().map(|lost| lost.test.key()).collect();
                let dropped = missing(expected, tests).into_iter().filter(|(test, _)| !lost.contains(&test.key()));
                self.found.extend(dropped.map(|(test, _)| fails(test, "does not run on the new code")));
            }
            Ok(_) if replay.failures().next().is_some() && !ending.is_no_answer() => {}
            tests => {
                let why = tests.as_ref().err().map(|error| format!(" and {error}")).unwrap_or_default();
                let detail = Some(format!("The test command {ending}{why}.\n{}", replay.output.tail()));
                let message = "the base's tests do not build or run on the new code".to_owned();
                let weakening = Weakening::new(FindingRule::BaseTestFails, &Place::of_the_cause(edits), message);
                self.found.push(Weakening { detail, state: state_of(edits), ..weakening });
            }
        }
        Ok(())
    }
}

/// Where no test can be named, a sign-off covers the tests as they are now written, and no later edit of them.
fn state_of(edits: &Edits) -> String {
    text::digest(
        edits.of_the_suite().flat_map(|edit| {
            [edit.path.clone().into_bytes(), text::comparable(edit.now.as_deref().unwrap_or_default())]
        }),
        16,
    )
}
