//! Joins the accelerated path to the bench, which confirms its survivors and takes whatever it leaves open.

use std::collections::BTreeMap;
use std::path::Path;

use super::bench::{Bench, Enough, had_enough};
use super::fast::{Finding, Setup, accelerate};
use super::mutant::Mutant;
use super::oracle::{Trial, Untrusted};
use super::probes::Rig;
use crate::interrupt;
use crate::progress::Progress;
use crate::record::MutantOutcome;
use crate::sandbox::Scratch;

/// A copy that has to be built first pays for itself after this many whole runs.
const RUNS_PER_BUILT_COPY: usize = 4;

pub struct Acceleration<'a> {
    pub scratch: &'a Scratch,
    pub jobs: usize,
    /// A file in which the tests that killed are kept from run to run.
    pub memory: Option<&'a Path>,
}

impl Acceleration<'_> {
    /// Like [`Bench::try_all`], on a bench that need not be proven. Drops the mutants that turn out not to be compiled.
    pub fn try_all(
        &self,
        bench: &mut Bench,
        mutants: &mut Vec<Mutant>,
        enough: Enough,
    ) -> Result<Vec<Option<Trial>>, Untrusted> {
        let oracle = bench.oracle();
        let call = oracle.call.as_ref().expect("only a plain call is accelerated");
        let would_do = |mutant: &Mutant| enough(mutant, &survivor(String::new()));
        let setup = Setup { oracle, call, mutants, scratch: self.scratch, jobs: self.jobs };
        let (findings, mut groups) = match accelerate(&setup, bench.workspace(), self.memory, &would_do)? {
            Some(found) => {
                bench.passed_instrumented(found.whole);
                (found.findings, found.groups)
            }
            None => {
                bench.grow(self.jobs.min(mutants.len().div_ceil(2)))?;
                bench.prove()?;
                (vec![Finding::Open; mutants.len()], Vec::new())
            }
        };
        let kept: Vec<usize> =
            (0..mutants.len()).filter(|at| findings[*at].is_compiled() || bench.compiles(&mutants[*at])).collect();
        *mutants = kept.iter().map(|index| mutants[*index].clone()).collect();
        let findings: Vec<&Finding> = kept.iter().map(|index| &findings[*index]).collect();
        groups.retain_mut(|group| {
            *group = group.iter().filter_map(|index| kept.binary_search(index).ok()).collect();
            !group.is_empty()
        });
        let mut trials: Vec<Option<Trial>> = findings.iter().map(|finding| finding.trial()).collect();
        let mut open: Vec<usize> =
            (0..mutants.len()).filter(|index| matches!(findings[*index], Finding::Open)).collect();
        if groups.iter().flatten().any(|index| would_do(&mutants[*index])) {
            open.clear();
        }
        let runs = groups.len() + open.len();
        bench.grow(self.jobs.min(if oracle.build.is_some() { runs / RUNS_PER_BUILT_COPY } else { runs }))?;
        // These go first, as a confirmed survivor is a control for their kills.
        bench.try_each(mutants, &open, &mut trials, enough)?;
        self.confirm(bench, mutants, groups, &mut trials, enough)?;
        if !bench.is_green() {
            bench.prove()?;
        }
        let was_reached = |index: usize| findings[index].is_reached_survivor();
        bench.finish(mutants, &mut trials, enough, &was_reached)?;
        Ok(trials)
    }

    /// Runs the user's own command on each group, as real edits. A group that fails is halved, and a mutant that
    /// fails alone is left without a trial.
    fn confirm(
        &self,
        bench: &mut Bench,
        mutants: &[Mutant],
        mut groups: Vec<Vec<usize>>,
        trials: &mut [Option<Trial>],
        enough: Enough,
    ) -> Result<(), Untrusted> {
        let _progress = Progress::waiting("Confirming survivors");
        while !groups.is_empty() && !had_enough(mutants, trials, enough) && !interrupt::requested() {
            // Under `--fail-fast`, one group that fails the gate is all that is needed.
            let decisive = |group: &Vec<usize>| group.iter().any(|at| enough(&mutants[*at], &survivor(String::new())));
            let now = match groups.iter().position(decisive) {
                Some(position) => vec![groups.remove(position)],
                None => std::mem::take(&mut groups),
            };
            let edits: Vec<_> = now.iter().map(|group| edits(mutants, group)).collect();
            for (group, attempt) in now.into_iter().zip(bench.attempt_each(&edits)?) {
                if attempt.passed() {
                    let others = crate::text::count(group.len() - 1, "other survivor");
                    let log = format!("{}\nRun with {others} in place.\n", attempt.last().log());
                    group.iter().for_each(|index| trials[*index] = Some(survivor(log.clone())));
                } else {
                    bench.prove()?;
                    let halves = group.chunks(group.len().div_ceil(2)).filter(|_| group.len() > 1);
                    groups.extend(halves.map(<[usize]>::to_vec));
                }
            }
        }
        Ok(())
    }
}

fn survivor(log: String) -> Trial {
    Trial { outcome: MutantOutcome::Survived, log }
}

fn edits<'a>(mutants: &'a [Mutant], group: &[usize]) -> Vec<(&'a str, Vec<u8>)> {
    let mut files: BTreeMap<&str, Vec<&Mutant>> = BTreeMap::new();
    group.iter().for_each(|index| files.entry(&mutants[*index].file.path).or_default().push(&mutants[*index]));
    files
        .into_iter()
        .map(|(path, mutants)| (path, mutants[0].file.with(mutants.iter().map(|mutant| mutant.edit()))))
        .collect()
}
