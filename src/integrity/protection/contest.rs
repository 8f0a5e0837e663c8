//! Puts the planned mutants to both sets of tests, cheapest question first.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};

use super::faults::{Faults, pick};
use super::memory::Memory;
use super::old_tests::OldTests;
use super::plan::ranked;
use super::touched::{Standing, Touched};
use crate::interrupt;
use crate::mutation::{Bench, Sifted, Survey, Untrusted};
use crate::progress::Progress;
use crate::record::MutantOutcome;
use crate::record::suite::TestResult;

/// How many losses are confirmed at a time, at two whole runs each.
const BATCH: usize = 12;
/// How many of them may have one test to thank.
pub const PER_TEST: usize = 2;

pub struct Contest<'c, 'a> {
    pub survey: Survey<'c>,
    pub faults: &'c Faults,
    pub touched: &'c Touched,
    pub old: OldTests<'c, 'a>,
    pub memory: Memory,
    pub score: Score,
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

impl Contest<'_, '_> {
    /// Tries mutants on the tests that reach them. Returns those that are left to the whole test command.
    pub fn quick(&mut self, planned: &[usize]) -> Result<Vec<usize>, Untrusted> {
        let unnoticed = self.on_new_tests(planned)?;
        let (mut open, mut suspects) = (Vec::new(), Vec::new());
        let indexes: Vec<usize> = unnoticed.iter().map(|(index, _)| *index).collect();
        let sifted = if indexes.is_empty() {
            Vec::new()
        } else {
            let (mutants, hints) = (pick(&self.faults.old, &indexes), self.memory.hints());
            self.survey.sift(self.old.workspace()?, &mutants, |_| false, |_| false, hints.as_deref())?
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
        let mut copy = self.survey.workspace(&*self.old.trial.snapshot()?, self.old.trial.built())?;
        let (mutants, hints) = (pick(&self.faults.new, &open), self.memory.hints());
        let sifted =
            self.survey.sift(&mut copy, &mutants, hopeful, |name| untouched.contains(name), hints.as_deref())?;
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

    /// Tries mutants by the whole test command.
    pub fn whole(&mut self, planned: &[usize]) -> Result<(), Untrusted> {
        let touched = self.touched;
        self.compare(planned, |tests| tests.iter().all(|test| touched.of_result(test) != Standing::Untouched))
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
        self.old.control()?;
        self.score.tried.extend(indexes);
        if killed.is_empty() {
            return Ok(());
        }
        let Survey { oracle, scratch, jobs } = self.survey;
        // A compiler uses every core by itself.
        let copies = if oracle.build.is_some() { 1 } else { jobs.min(killed.len().div_ceil(3)) };
        let mutants: Vec<_> = killed.iter().map(|(index, _)| self.faults.new[*index].clone()).collect();
        let snapshot = self.old.trial.snapshot()?;
        let trials = Bench::open(oracle, &snapshot, scratch, copies)?.try_compiled(&mutants)?;
        let survived =
            trials.iter().map(|trial| trial.as_ref().is_some_and(|it| it.outcome == MutantOutcome::Survived));
        self.score
            .lost
            .extend(killed.into_iter().zip(survived).filter_map(|(loss, survived)| survived.then_some(loss)));
        Ok(())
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
        self.old.control()
    }

    fn killers(&mut self, index: usize) -> Result<Option<Vec<TestResult>>, Untrusted> {
        interrupt::check()?;
        if !self.memory.unguarded.contains(&index) && !self.memory.failing.contains_key(&index) {
            match self.old.killers(&self.faults.old[index])? {
                Some(tests) => drop(self.memory.failing.insert(index, tests)),
                None => drop(self.memory.unguarded.insert(index)),
            }
        }
        Ok(self.memory.failing.get(&index).cloned())
    }
}
