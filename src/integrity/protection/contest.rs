//! Puts the planned mutants to both sets of tests, cheapest question first.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};

use super::faults::{Faults, pick};
use super::memory::Memory;
use super::plan::ranked;
use super::reach::passes_alone;
use super::referee::Referee;
use super::touched::{Standing, Touched};
use crate::integrity::trial::{Trial, Under};
use crate::interrupt;
use crate::mutation::{Coverage, Sifted, Untrusted};
use crate::progress::Progress;
use crate::record::MutantOutcome;
use crate::record::suite::{TestResult, TestStatus};
use crate::sandbox::Workspace;

/// How many losses are confirmed at a time, at two whole runs each.
const BATCH: usize = 12;
/// How many of them may have one test to thank.
pub const PER_TEST: usize = 2;
/// How often a loss must show again. A test with random inputs kills some mutants only now and then.
const REPEATS: usize = 3;

pub struct Contest<'c, 'a> {
    pub trial: &'c mut Trial<'a>,
    pub under: Under,
    pub faults: &'c Faults,
    pub touched: &'c Touched,
    pub memory: Memory,
    pub score: Score,
    /// The base's tests on the new code, if they fail there and so run on the base's.
    pub replay: &'c [TestResult],
    old: Referee<'a>,
    new: Referee<'a>,
    /// The change as it is.
    copy: Option<Workspace>,
}

#[derive(Default)]
pub struct Score {
    /// The mutants about which there is an answer.
    pub tried: BTreeSet<usize>,
    /// Those that only the base's tests kill, each with those tests.
    pub lost: Vec<(usize, Vec<TestResult>)>,
    /// How many more seem to be lost.
    pub unconfirmed: usize,
}

impl<'c, 'a> Contest<'c, 'a> {
    pub fn new(
        trial: &'c mut Trial<'a>,
        under: Under,
        faults: &'c Faults,
        touched: &'c Touched,
        memory: Memory,
    ) -> Self {
        let [old, new] =
            ["the base's tests", "the new tests"].map(|name| Referee::new(trial.suite, trial.survey(), name));
        Self { trial, under, faults, touched, memory, score: Score::default(), replay: &[], old, new, copy: None }
    }

    /// Tries mutants on the tests that reach them. Returns those that are left to the whole test command.
    pub fn quick(&mut self, planned: &[usize]) -> Result<Vec<usize>, Untrusted> {
        let unnoticed = self.on_new_tests(planned)?;
        let (mut open, mut suspects) = (Vec::new(), Vec::new());
        let indexes: Vec<usize> = unnoticed.iter().map(|(index, _)| *index).collect();
        let sifted = if indexes.is_empty() {
            Vec::new()
        } else {
            let (mutants, hints) = (pick(&self.faults.old, &indexes), self.memory.hints());
            // The tests that both sides have are known to miss them.
            let (touched, all_sure) = (self.touched, unnoticed.iter().all(|(_, is_sure)| *is_sure));
            let likely = |name: &str| !all_sure || touched.of_unit(name) != Standing::Untouched;
            self.trial.survey().sift_thoroughly(self.trial.settled(self.under)?, &mutants, &likely, hints.as_deref())?
        };
        for ((index, is_sure), old) in unnoticed.into_iter().zip(sifted) {
            match old {
                Sifted::Unnoticed | Sifted::Unviable => _ = self.memory.unguarded.insert(index),
                Sifted::Killed(units) if is_sure => {
                    suspects.push((index, units.into_iter().next().unwrap_or_default()))
                }
                _ => open.push(index),
            }
        }
        self.score.tried.extend(planned.iter().filter(|index| !open.contains(index)));
        self.confirm(suspects)?;
        Ok(open)
    }

    /// The mutants that the new tests were not seen to kill, each with whether they were seen to miss it.
    fn on_new_tests(&mut self, planned: &[usize]) -> Result<Vec<(usize, bool)>, Untrusted> {
        let units = self.memory.reach.iter().flat_map(|reach| &reach.units).map(|(name, _)| name.clone());
        let (untouched, edited): (HashSet<String>, HashSet<String>) =
            units.partition(|name| self.touched.of_unit(name) == Standing::Untouched);
        let are_untouched =
            |units: &Vec<String>| !units.is_empty() && units.iter().all(|name| untouched.contains(name));
        let Memory { unguarded, killers, needs, .. } = &self.memory;
        let is_settled =
            |index| unguarded.contains(index) || killers.get(index).is_some_and(|sets| sets.iter().any(are_untouched));
        let open: Vec<usize> = planned.iter().filter(|index| !is_settled(index)).copied().collect();
        if open.is_empty() {
            return Ok(Vec::new());
        }
        // A kill by a test that the change leaves alone holds for the next run too.
        let hopeful = |position: usize| {
            needs.get(&open[position]).is_none_or(|units| units.iter().any(|name| untouched.contains(name)))
        };
        let copy = self.trial.second_copy(&mut self.copy)?;
        let (mutants, hints) = (pick(&self.faults.new, &open), self.memory.hints());
        let sifted =
            self.trial.survey().sift(copy, &mutants, hopeful, &|name| untouched.contains(name), hints.as_deref())?;
        let mut unnoticed = Vec::new();
        for (index, sifted) in open.into_iter().zip(sifted) {
            match sifted {
                Sifted::Killed(units) if are_untouched(&units) => {
                    self.memory.killers.entry(index).or_default().push(units)
                }
                Sifted::Killed(units) => {
                    self.memory.needs.insert(index, units.into_iter().filter(|name| edited.contains(name)).collect());
                }
                Sifted::Unviable => _ = self.memory.unguarded.insert(index),
                Sifted::Unnoticed | Sifted::Open => unnoticed.push((index, sifted == Sifted::Unnoticed)),
            }
        }
        Ok(unnoticed)
    }

    /// The user's own command has the last word. Each suspect comes with the unit that killed it at the base.
    fn confirm(&mut self, suspects: Vec<(usize, String)>) -> Result<(), Untrusted> {
        let mut turns = HashMap::new();
        let mut queue = Vec::new();
        for (index, unit) in &suspects {
            let turn: &mut usize = turns.entry(unit.split('[').next()).or_default();
            queue.push((*turn, *index));
            *turn += 1;
        }
        queue.sort_by_key(|(turn, _)| *turn);
        let size = (turns.len() * PER_TEST).min(BATCH);
        while !queue.is_empty() && self.score.lost.is_empty() {
            let batch: Vec<usize> = queue.drain(..size.min(queue.len())).map(|(_, index)| index).collect();
            self.compare(&batch, |_| true)?;
        }
        self.score.unconfirmed += queue.len();
        Ok(())
    }

    /// Tries mutants by the whole test command. A kill holds if the change leaves a killer alone that needs no other test.
    pub fn whole(&mut self, planned: &[usize], reach: &Coverage) -> Result<(), Untrusted> {
        let touched = self.touched;
        let holds = |test: &TestResult| touched.of_result(test) == Standing::Untouched && passes_alone(test, reach);
        self.compare(planned, |tests| !tests.iter().any(holds))
    }

    /// Only a mutant whose killers are `in_doubt` goes on to the new tests.
    fn compare(&mut self, indexes: &[usize], in_doubt: impl Fn(&[TestResult]) -> bool) -> Result<(), Untrusted> {
        let progress = Progress::counting("Faults under the base's tests", indexes.len());
        let mut killed = Vec::new();
        for index in indexes {
            killed.extend(self.killers(*index)?.filter(|tests| in_doubt(tests)).map(|tests| (*index, tests)));
            progress.step();
        }
        drop(progress);
        self.score.tried.extend(indexes);
        let _progress = Progress::waiting("Faults under the new tests");
        for (index, tests) in killed {
            if self.is_missed(index)? && !self.is_moot(index, &tests)? && !self.is_chance(index, &tests)? {
                self.score.lost.push((index, tests));
            }
        }
        Ok(())
    }

    /// By the new tests.
    fn is_missed(&mut self, index: usize) -> Result<bool, Untrusted> {
        let (trial, _) = self.new.judge(self.trial.second_copy(&mut self.copy)?, &self.faults.new[index])?;
        Ok(trial.outcome == MutantOutcome::Survived)
    }

    /// Whether either side ever answers otherwise. Tests that are known to have lost a fault need not show it again.
    fn is_chance(&mut self, index: usize, killers: &[TestResult]) -> Result<bool, Untrusted> {
        let is_known = |(_, tests): &(usize, Vec<TestResult>)| {
            tests.iter().map(TestResult::key).eq(killers.iter().map(TestResult::key))
        };
        for _ in 0..if self.score.lost.iter().any(is_known) { 0 } else { REPEATS } {
            let (trial, _) = self.old.judge(self.trial.settled(self.under)?, &self.faults.old[index])?;
            if !trial.outcome.is_caught() || !self.is_missed(index)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether the tests that kill it in the base's code miss it in the new code, where they pass. It is then the
    /// product that has changed around the fault, and no edit of a test is to blame.
    fn is_moot(&mut self, index: usize, killers: &[TestResult]) -> Result<bool, Untrusted> {
        let all_pass = |ran: &[TestResult]| {
            let passes =
                |test: &TestResult| ran.iter().any(|it| it.key() == test.key() && it.status == TestStatus::Passed);
            !killers.is_empty() && killers.iter().all(passes)
        };
        let edits = self.trial.edits;
        let replayed = || Faults::pair(vec![self.faults.new[index].clone()], edits, Under::NewCode).old.pop();
        let Some(mutant) = all_pass(self.replay).then(replayed).flatten() else { return Ok(false) };
        let copy = self.trial.second_copy(&mut self.copy)?;
        copy.reset()?;
        edits.undo_tests(copy)?;
        copy.write(&mutant.file.path, Some(&mutant.applied()))?;
        Ok(self.new.run_as_it_is(copy)?.is_ok_and(|ran| ran.tests.is_ok_and(|ran| all_pass(&ran))))
    }

    /// Lets no kill stand that the controls do not support.
    pub fn control(&mut self) -> Result<(), Untrusted> {
        if self.old.owes_a_control() {
            self.old.control(self.trial.settled(self.under)?)?;
        }
        self.copy.as_mut().map_or(Ok(()), |copy| self.new.control(copy))
    }

    /// Drops from `gone` each test that fails under one of the mutants that were tried, and so reaches it. At most
    /// `most` are run to find out.
    pub fn witness(&mut self, gone: &mut Vec<&TestResult>, most: usize) -> Result<(), Untrusted> {
        let (mutants, touched) = (&self.faults.old, self.touched);
        let tried = self.score.tried.iter().copied().filter(|index| !self.memory.unguarded.contains(index));
        let likeliest = ranked(mutants, tried, |index| Reverse(touched.mentions(&mutants[index])));
        let _progress = Progress::waiting("Finding what the removed tests reached");
        for index in likeliest.into_iter().take(most) {
            if gone.is_empty() {
                break;
            }
            let failing = self.killers(index)?.unwrap_or_default();
            gone.retain(|test| failing.iter().all(|failed| failed.key() != test.key()));
        }
        Ok(())
    }

    fn killers(&mut self, index: usize) -> Result<Option<Vec<TestResult>>, Untrusted> {
        interrupt::check()?;
        if !self.memory.unguarded.contains(&index) && !self.memory.failing.contains_key(&index) {
            match self.old.judge(self.trial.settled(self.under)?, &self.faults.old[index])? {
                (trial, tests) if trial.outcome.is_caught() => drop(self.memory.failing.insert(index, tests)),
                _ => drop(self.memory.unguarded.insert(index)),
            }
        }
        Ok(self.memory.failing.get(&index).cloned())
    }
}
