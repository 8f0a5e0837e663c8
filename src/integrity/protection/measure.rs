//! Decides whether and on which code the two sets of tests are compared, and what the comparison shows.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::io;

use super::contest::Contest;
use super::faults::Faults;
use super::memory::Memory;
use super::plan::Plan;
use super::reach::{find_reach, reached_by};
use super::touched::Touched;
use super::wording;
use crate::integrity::findings::Weakening;
use crate::integrity::lost::written_name;
use crate::integrity::trial::{AtBase, Trial, Under};
use crate::mutation::Untrusted;
use crate::record::suite::TestResult;
use crate::sandbox::cache;
use crate::suite::Ran;
use crate::text;

/// What the suite's other rules have found out.
pub struct Known<'a> {
    /// The suite invariant's.
    pub id: &'a str,
    pub base: &'a AtBase,
    /// The base's tests.
    pub expected: &'a [TestResult],
    /// Those tests on the new code, if they have been run there.
    pub replay: Option<&'a Ran>,
    /// Those that are no longer written.
    pub gone: Vec<&'a TestResult>,
}

#[derive(Default)]
pub struct Measured<'a> {
    pub found: Vec<Weakening>,
    /// The keys of the tests that are gone, and are shown to be no loss.
    pub harmless: HashSet<(&'a str, &'a str)>,
    pub notes: Vec<String>,
}

pub fn measure<'a>(known: Known<'a>, trial: &mut Trial) -> io::Result<Measured<'a>> {
    let (edits, suite) = (trial.edits, trial.suite);
    let touched = Touched::by(edits, known.expected);
    if touched.files.is_empty() {
        return Ok(Measured::default());
    }
    let unmeasured = |why: &str| {
        let notes = vec![format!("no fault was tried on the edited tests, as {why}")];
        Ok(Measured { notes, ..Measured::default() })
    };
    let mutants = Faults::of_the_product(&trial.context.project.root, suite, edits);
    if mutants.is_empty() {
        return unmeasured("there is no code that the built-in seeder reads");
    }
    let product_changed = edits.of_the_product().next().is_some();
    let own_replay = if product_changed && known.replay.is_none() { Some(trial.replay()?) } else { None };
    let replay = known.replay.or(own_replay.as_ref());
    let under = match (replay.map_or(known.base.is_green(), Ran::is_green), known.base.is_green()) {
        (true, _) => Under::NewCode,
        (false, true) => Under::OldCode,
        (false, false) => return unmeasured("the base's tests do not pass in a copy of the project"),
    };
    // Only a test that passes on the new code can be shown to be no loss.
    let still_passing = match replay {
        Some(ran) if ran.is_green() || ran.lacks_only_coverage() => ran.tests.as_deref().unwrap_or_default(),
        Some(_) => &[],
        None => known.expected,
    };
    let gone = as_they_run(&known.gone, known.expected, still_passing);

    let faults = Faults::pair(mutants, edits, under);
    let memory = memory_for(known.id, &faults, under, trial);
    let mut contest = Contest::new(trial, under, &faults, &touched, memory);
    contest.replay =
        replay.filter(|_| under == Under::OldCode).and_then(|ran| ran.tests.as_deref().ok()).unwrap_or_default();
    let (plan, unproven) = match hold(&mut contest, &Vec::from_iter(gone.iter().map(|(_, ran)| *ran))) {
        Ok(held) => held,
        Err(untrusted) => {
            return Ok(Measured { found: vec![wording::untrusted(untrusted, &touched)], ..Measured::default() });
        }
    };
    contest.memory.save();
    let score = contest.score;
    let harmless = gone.iter().filter(|(_, ran)| score.lost.is_empty() && !unproven.contains(ran));
    let harmless: HashSet<_> = harmless.map(|(test, _)| test.key()).collect();
    let notes = vec![wording::note(&plan, &score, under, harmless.len())];
    let losses = score.lost.iter().map(|(index, tests)| (&faults.new[*index], &tests[..]));
    Ok(Measured { found: wording::losses(losses, known.id, &touched, edits), harmless, notes })
}

/// Those of `gone` that are among `passing`, each with its result there. A module that has moved renames its tests.
fn as_they_run<'a, 'b>(
    gone: &[&'a TestResult],
    expected: &[TestResult],
    passing: &'b [TestResult],
) -> Vec<(&'a TestResult, &'b TestResult)> {
    let known: HashSet<_> = expected.iter().map(TestResult::key).collect();
    let passing = || passing.iter().filter(|test| test.status.counts());
    let by_key: HashMap<_, _> = passing().map(|test| (test.key(), test)).collect();
    let mut moved: Vec<_> = passing().filter(|test| !known.contains(&test.key()) && test.name.contains("::")).collect();
    let mut find = |test: &TestResult| {
        let namesake = moved.iter().position(|other| written_name(other) == written_name(test));
        by_key.get(&test.key()).copied().or_else(|| Some(moved.swap_remove(namesake?)))
    };
    gone.iter().filter_map(|test| Some((*test, find(test)?))).collect()
}

/// Returns the plan, and those in `gone` that were not seen to reach a mutant that was tried.
fn hold<'a>(contest: &mut Contest, gone: &[&'a TestResult]) -> Result<(Plan, Vec<&'a TestResult>), Untrusted> {
    let budget = contest.trial.suite.budget();
    let reach =
        find_reach(contest.trial, contest.under, &contest.faults.old, contest.touched, &mut contest.memory.reach)?;
    let reached: Vec<Option<&BTreeSet<usize>>> = gone.iter().map(|test| reached_by(test, &reach)).collect();
    let urgent: Vec<_> = reached.iter().flatten().copied().collect();
    let plan = Plan::new(&contest.faults.old, &reach, contest.touched, &urgent, budget);
    let mut open = contest.quick(&plan.quick)?;
    open.truncate(budget.whole_runs);
    contest.whole(&[&open[..], &plan.whole].concat(), &reach)?;

    let is_proven = |reached: Option<&BTreeSet<usize>>| reached.is_some_and(|it| !it.is_disjoint(&contest.score.tried));
    let mut unproven: Vec<_> = gone.iter().zip(reached).filter(|(_, it)| !is_proven(*it)).map(|(it, _)| *it).collect();
    if contest.score.lost.is_empty() && !unproven.is_empty() {
        contest.witness(&mut unproven, budget.whole_runs)?;
    }
    contest.control()?;
    Ok((plan, unproven))
}

fn memory_for(id: &str, faults: &Faults, under: Under, trial: &Trial) -> Memory {
    let setting =
        format!("{} {} {under:?} {:?}", env!("CARGO_PKG_VERSION"), trial.change.base.commit, trial.suite.junit);
    let product =
        trial.edits.of_the_product().flat_map(|edit| [edit.path.as_bytes(), edit.replayed.as_deref().unwrap_or(b"\0")]);
    let ids = faults.old.iter().map(|mutant| mutant.id.as_bytes());
    let key = text::digest([setting.as_bytes(), trial.suite.test.as_bytes()].into_iter().chain(product).chain(ids), 32);
    let folder = cache::folder(trial.context.project, "protection");
    Memory::load(folder.map(|folder| folder.join(text::file_name(id) + ".json")), key)
}
