//! Tries mutants on an engine, and lets no kill stand that its controls do not support.

use std::collections::{BTreeMap, HashMap};
use std::io;
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use super::engine::{Answer, Engine, Open, Setup, Switch};
use super::{cargo, node, pytest};
use crate::mutation::mutant::Mutant;
use crate::mutation::oracle::{Attempt, Oracle, Trial};
use crate::progress::Progress;
use crate::record::MutantOutcome;
use crate::runners::call::Runner;
use crate::sandbox::Workspace;
use crate::{interrupt, parallel};

#[derive(Debug, Clone)]
pub enum Finding {
    Decided(Trial),
    /// No selected test failed. The user's own command has the last word.
    Unnoticed {
        reached: bool,
    },
    /// Left to the whole test command.
    Open,
}

impl Finding {
    pub fn trial(&self) -> Option<Trial> {
        if let Self::Decided(trial) = self { Some(trial.clone()) } else { None }
    }

    /// Whether it shows that the mutant's code is compiled.
    pub fn is_compiled(&self) -> bool {
        matches!(self, Self::Decided(_) | Self::Unnoticed { reached: true })
    }
}

pub(super) fn engine_for(oracle: &Oracle) -> Option<Open> {
    match oracle.call.as_ref().filter(|_| !oracle.has_own_build)?.runner {
        Runner::Cargo => Some(cargo::open),
        Runner::Pytest => Some(pytest::open),
        Runner::Node | Runner::Jest | Runner::Vitest | Runner::Mocha | Runner::Tape => Some(node::open),
        Runner::Nextest | Runner::Go => None,
    }
}

pub fn fits(oracle: &Oracle) -> bool {
    engine_for(oracle).is_some()
}

/// A finding for each mutant, and the run on instrumented code if that was the whole test command. None if the project
/// does not fit. `memory` is a file in which the tests that killed are kept from run to run. The trials end at the
/// first survivor that `would_do`.
pub fn accelerate(
    setup: &Setup,
    workspace: &mut Workspace,
    memory: Option<&Path>,
    would_do: &(dyn Fn(&Mutant) -> bool + Sync),
) -> io::Result<Option<(Vec<Finding>, Option<Attempt>)>> {
    let Setup { oracle, mutants, .. } = *setup;
    let mut findings = vec![Finding::Open; mutants.len()];
    let Some(open) = engine_for(oracle) else { return Ok(None) };
    let progress = Progress::waiting("Finding which test reaches what");
    workspace.reset()?;
    let Some(opened) = open(setup, workspace)? else { return Ok(None) };
    drop(progress);
    let switches = opened.switches();
    for (index, log) in opened.unviable {
        findings[index] = Finding::Decided(Trial { outcome: MutantOutcome::Unviable, log });
    }
    let found = drive(setup, &*opened.engine, &switches, memory, would_do)?;
    switches.iter().zip(found).for_each(|((index, _), finding)| findings[*index] = finding);
    Ok(Some((findings, opened.whole)))
}

/// A finding for each switch.
pub(super) fn drive(
    setup: &Setup,
    engine: &dyn Engine,
    switches: &[(usize, Switch)],
    memory: Option<&Path>,
    would_do: &(dyn Fn(&Mutant) -> bool + Sync),
) -> io::Result<Vec<Finding>> {
    let Setup { mutants, jobs, .. } = *setup;
    let mut findings = vec![Finding::Open; switches.len()];
    let remembered = memory.and_then(|path| serde_json::from_slice(&std::fs::read(path).ok()?).ok());
    let driver = Driver { engine, mutants, would_do, killers: Mutex::new(remembered.unwrap_or_default()) };
    // Tests that clash side by side get a second try, one at a time.
    for jobs in if jobs > 1 { vec![jobs, 1] } else { vec![1] } {
        if let Some(found) = driver.try_all(switches, jobs)? {
            findings = found;
            break;
        }
    }
    if let Some(path) = memory {
        // It only saves time.
        let _ = std::fs::write(path, serde_json::to_vec(&*driver.killers.lock().unwrap())?);
    }
    Ok(findings)
}

struct Driver<'a> {
    engine: &'a dyn Engine,
    mutants: &'a [Mutant],
    would_do: &'a (dyn Fn(&Mutant) -> bool + Sync),
    /// The test that last killed a mutant, by its id, or anything in a function, by its path and name.
    killers: Mutex<HashMap<String, String>>,
}

impl Driver<'_> {
    /// None if the tests that killed do not pass unmutated on all the workers at once.
    fn try_all(&self, switches: &[(usize, Switch)], jobs: usize) -> io::Result<Option<Vec<Finding>>> {
        let mut workers: Vec<usize> = (0..jobs).collect();
        let (progress, stop) = (Progress::counting("Mutants", switches.len()), AtomicBool::new(false));
        let tried = parallel::map(&mut workers, switches, |worker, (index, switch)| {
            if stop.load(Ordering::Relaxed) || interrupt::requested() {
                return Ok((Finding::Open, Vec::new()));
            }
            let tried = self.try_one(*worker, &self.mutants[*index], *switch)?;
            if matches!(tried.0, Finding::Unnoticed { reached: true }) && (self.would_do)(&self.mutants[*index]) {
                stop.store(true, Ordering::Relaxed);
            }
            progress.step();
            Ok(tried)
        });
        drop(progress);
        let (mut findings, selections): (Vec<_>, Vec<_>) =
            tried.into_iter().collect::<io::Result<Vec<_>>>()?.into_iter().unzip();

        let _progress = Progress::waiting("Controls");
        let passes =
            |worker: &mut usize, tests: &[usize]| matches!(self.engine.run(*worker, None, tests), Ok(Answer::Passed));
        let mut killed_by: BTreeMap<&[usize], Vec<usize>> = BTreeMap::new();
        for (position, selection) in selections.iter().enumerate().filter(|(_, selection)| !selection.is_empty()) {
            killed_by.entry(selection).or_default().push(position);
        }
        let distinct: Vec<&[usize]> = killed_by.keys().copied().collect();
        let sound = parallel::map(&mut workers, &distinct, |worker, selection| passes(worker, selection));
        let mut trusted = Vec::new();
        for (selection, sound) in distinct.iter().zip(sound) {
            match sound {
                true => trusted.extend(*selection),
                // The test depends on others having run, or is flaky.
                false => killed_by[selection].iter().for_each(|position| findings[*position] = Finding::Open),
            }
        }
        trusted.sort_unstable();
        trusted.dedup();
        let clash = jobs > 1
            && !trusted.is_empty()
            && parallel::each(&mut workers, |worker| passes(worker, &trusted)).contains(&false);
        Ok((!clash).then_some(findings))
    }

    /// The finding, and for a kill the tests that had been started by then.
    fn try_one(&self, worker: usize, mutant: &Mutant, switch: Switch) -> io::Result<(Finding, Vec<usize>)> {
        let tests = self.engine.tests();
        let keys = [mutant.id.clone(), format!("{} {}", mutant.file.path, mutant.function)];
        let likeliest = keys.iter().find_map(|key| self.killers.lock().unwrap().get(key).cloned());
        let mut selection: Vec<usize> =
            (0..tests.len()).filter(|test| tests[*test].sites.contains(&switch.0)).collect();
        // Tests that cost about the same stay in their own order, which some depend on.
        selection.sort_by_key(|test| {
            (Some(&tests[*test].name) != likeliest.as_ref(), (tests[*test].seconds * 100.0 + 1.0).log2() as u32)
        });
        if selection.is_empty() {
            return Ok((Finding::Unnoticed { reached: false }, Vec::new()));
        }
        let (outcome, ran, log) = match self.engine.run(worker, Some(switch), &selection)? {
            Answer::Passed => return Ok((Finding::Unnoticed { reached: true }, Vec::new())),
            Answer::Unclear => return Ok((Finding::Open, Vec::new())),
            Answer::Endless { ran } => {
                (MutantOutcome::Timeout, ran, "It ran on far past what unmutated code needs.\n".to_owned())
            }
            Answer::Failed { culprit, ran, log } => {
                let name = &tests[selection[culprit]].name;
                self.killers.lock().unwrap().extend(keys.map(|key| (key, name.clone())));
                (MutantOutcome::Killed, ran, format!("{log}\nKilled by {name}\n"))
            }
        };
        selection.truncate(ran);
        Ok((Finding::Decided(Trial { outcome, log }), selection))
    }
}
