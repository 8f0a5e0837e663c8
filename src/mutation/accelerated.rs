//! Joins the accelerated path to the bench, which confirms its survivors and takes whatever it leaves open.

use std::collections::BTreeMap;
use std::path::Path;

use super::bench::{Bench, Enough, Untrusted};
use super::fast::{Finding, accelerate};
use super::mutant::Mutant;
use super::oracle::Trial;
use crate::progress::Progress;
use crate::record::MutantOutcome;
use crate::sandbox::Scratch;

pub struct Acceleration<'a> {
    pub scratch: &'a Scratch,
    pub jobs: usize,
    /// A file in which the tests that killed are kept from run to run.
    pub memory: Option<&'a Path>,
}

impl Acceleration<'_> {
    /// Like [`Bench::try_all`].
    pub fn try_all(
        &self,
        bench: &mut Bench,
        mutants: &[Mutant],
        enough: Enough,
    ) -> Result<Vec<Option<Trial>>, Untrusted> {
        let (oracle, limits) = (bench.oracle(), bench.limits());
        let findings = accelerate(oracle, bench.workspace(), mutants, (self.scratch, self.jobs, limits), self.memory)?;
        let decided =
            |finding: &Finding| if let Finding::Decided(trial) = finding { Some(trial.clone()) } else { None };
        let mut trials: Vec<Option<Trial>> = findings.iter().map(decided).collect();
        let had_enough = |trials: &[Option<Trial>]| {
            mutants.iter().zip(trials).any(|(mutant, trial)| trial.as_ref().is_some_and(|trial| enough(mutant, trial)))
        };

        let progress = Progress::waiting("Confirming survivors");
        let mut groups = groups(mutants, &findings);
        while !groups.is_empty() && !had_enough(&trials) {
            let now: Vec<Vec<usize>> = groups.drain(..groups.len().min(self.jobs)).collect();
            let edits: Vec<_> = now.iter().map(|group| edits(mutants, group)).collect();
            for (group, attempt) in now.into_iter().zip(bench.attempt_each(&edits)?) {
                if attempt.passed() {
                    let log =
                        format!("{}\nRun with {} other survivor(s) in place.\n", attempt.last().log(), group.len() - 1);
                    group.iter().for_each(|index| {
                        trials[*index] = Some(Trial { outcome: MutantOutcome::Survived, log: log.clone() })
                    });
                } else if group.len() > 1 {
                    groups.extend(group.chunks(group.len().div_ceil(2)).map(<[usize]>::to_vec));
                }
            }
        }
        drop(progress);

        if !had_enough(&trials) {
            let open: Vec<usize> = (0..mutants.len()).filter(|index| trials[*index].is_none()).collect();
            let left: Vec<Mutant> = open.iter().map(|index| mutants[*index].clone()).collect();
            open.into_iter().zip(bench.try_each(&left, enough)?).for_each(|(index, trial)| trials[index] = trial);
        }
        bench.doubt_survivors(mutants, &mut trials)?;
        Ok(trials)
    }
}

/// The mutants that no selected test noticed, in groups to be tried together. Two that run in the same function could
/// hide each other, so they are kept apart.
fn groups(mutants: &[Mutant], findings: &[Finding]) -> Vec<Vec<usize>> {
    let is_reached = |index: usize| matches!(findings[index], Finding::Unnoticed { reached: true });
    let clash = |a: usize, b: usize| {
        let (first, second) = (&mutants[a], &mutants[b]);
        let overlap = first.range.start <= second.range.end && second.range.start <= first.range.end;
        first.file.path == second.file.path
            && (overlap || (first.function == second.function && is_reached(a) && is_reached(b)))
    };
    let mut groups: Vec<Vec<usize>> = Vec::new();
    for index in (0..mutants.len()).filter(|index| matches!(findings[*index], Finding::Unnoticed { .. })) {
        match groups.iter_mut().find(|group| !group.iter().any(|other| clash(index, *other))) {
            Some(group) => group.push(index),
            None => groups.push(vec![index]),
        }
    }
    groups
}

fn edits<'a>(mutants: &'a [Mutant], group: &[usize]) -> Vec<(&'a str, Vec<u8>)> {
    let mut files: BTreeMap<&str, Vec<&Mutant>> = BTreeMap::new();
    group.iter().for_each(|index| files.entry(&mutants[*index].file.path).or_default().push(&mutants[*index]));
    files
        .into_iter()
        .map(|(path, mutants)| (path, mutants[0].file.with(mutants.iter().map(|mutant| mutant.edit()))))
        .collect()
}
