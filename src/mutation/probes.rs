//! Breaks code on purpose, to tell a survivor from code that the tests never load or that is not compiled.

use std::collections::BTreeMap;
use std::io;

use super::mutant::{Host, Mutant, SourceFile, files_of};
use super::oracle::{Attempt, Trial, Untrusted};
use crate::record::MutantOutcome;

pub trait Rig {
    /// Runs the whole test command on each set of edits.
    fn attempt_each(&mut self, sets: &[Vec<(&str, Vec<u8>)>]) -> io::Result<Vec<Attempt>>;

    fn knows_compiled(&self, file: &SourceFile) -> bool;
}

/// `was_reached` says of a mutant's index that a test is known to have run its code.
pub fn doubt_survivors(
    bench: &mut impl Rig,
    mutants: &[Mutant],
    trials: &mut [Option<Trial>],
    was_reached: &dyn Fn(usize) -> bool,
) -> Result<(), Untrusted> {
    let outcome = |index: usize| trials[index].as_ref().map(|trial| trial.outcome);
    let has_run = |index: &usize| was_reached(*index) || outcome(*index).is_some_and(MutantOutcome::is_caught);
    let (run, others): (Vec<usize>, Vec<usize>) = (0..mutants.len()).partition(has_run);
    let doubted: Vec<usize> =
        others.into_iter().filter(|index| outcome(*index) == Some(MutantOutcome::Survived)).collect();
    let [loaded, files] = [&run, &doubted].map(|indexes| files_of(indexes.iter().map(|index| &mutants[*index])));
    if loaded.is_empty() && !files.is_empty() {
        let edits = files.iter().map(|file| (&*file.path, broken(file))).collect();
        if let Some(attempt) = bench.attempt_each(&[edits])?.into_iter().find(|attempt| attempt.passed()) {
            let why = format!(
                "the tests still pass when {} is broken on purpose, so they never load it: no test imports it, or they \
                 use another copy of the code, such as an installed one",
                files[0].path
            );
            return Err(Untrusted::shown_by(&attempt, why));
        }
    }
    // One probe serves all the survivors of a file, unless they stand under a condition of their own.
    let mut probes: BTreeMap<(&str, Vec<u8>), Vec<usize>> = BTreeMap::new();
    for index in doubted {
        let Mutant { file, range, host, conditions, .. } = &mutants[index];
        let Some(poison) = file.language.and_then(|language| language.poison) else { continue };
        let is_compiled = || bench.knows_compiled(file) || loaded.iter().any(|other| other.path == file.path);
        let content = match host {
            _ if conditions.is_empty() && is_compiled() => continue,
            _ if conditions.is_empty() => broken(file),
            Some(Host::Expression(whole)) => file.with([(whole.clone(), poison.as_bytes())]),
            _ => file.with([(range.start..range.start, format!("{poison};").as_bytes())]),
        };
        probes.entry((&file.path, content)).or_default().push(index);
    }
    let (edits, served): (Vec<_>, Vec<_>) = probes.into_iter().map(|(edit, indexes)| (vec![edit], indexes)).unzip();
    for (indexes, _) in served.iter().zip(bench.attempt_each(&edits)?).filter(|(_, attempt)| attempt.passed()) {
        let log = "This code is not compiled: the tests pass even when it is broken on purpose.\n";
        for index in indexes {
            trials[*index] = Some(Trial { outcome: MutantOutcome::Unviable, log: log.to_owned() });
        }
    }
    Ok(())
}

fn broken(file: &SourceFile) -> Vec<u8> {
    [b") ratchet broke this file on purpose (\n", &file.bytes[..]].concat()
}
