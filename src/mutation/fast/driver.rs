//! Tries mutants on an engine, and lets no kill stand that its controls do not support.

use std::collections::{BTreeMap, HashMap};
use std::io;
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use super::engine::{Answer, Engine, Finding, Open, Reach, Setup, Switch};
use super::groups::groups;
use super::pace::Turns;
use super::{cargo, node, pytest};
use crate::mutation::mutant::Mutant;
use crate::mutation::oracle::{Attempt, Oracle, Trial};
use crate::progress::Progress;
use crate::record::MutantOutcome;
use crate::runners::call::Runner;
use crate::sandbox::Workspace;
use crate::{interrupt, parallel};

const KILLERS_KEPT: usize = 4;

pub struct Accelerated {
    pub findings: Vec<Finding>,
    /// The indexes of the unnoticed mutants, as they can be confirmed together.
    pub groups: Vec<Vec<usize>>,
    /// The run on instrumented code, if it was the whole test command.
    pub whole: Option<Attempt>,
}

pub(super) fn engine_for(oracle: &Oracle) -> Option<Open> {
    match oracle.call.as_ref().filter(|_| !oracle.has_own_build)?.runner {
        Runner::CARGO => Some(cargo::open),
        Runner::PYTEST => Some(pytest::open),
        Runner::NODE | Runner::JEST | Runner::VITEST | Runner::MOCHA | Runner::TAPE => Some(node::open),
        _ => None,
    }
}

pub fn fits(oracle: &Oracle) -> bool {
    engine_for(oracle).is_some()
}

/// None if the project does not fit. `memory` is a file in which the tests that killed are kept from run to run. The
/// trials end at the first survivor that `would_do`.
pub fn accelerate(
    setup: &Setup,
    workspace: &mut Workspace,
    memory: Option<&Path>,
    would_do: &(dyn Fn(&Mutant) -> bool + Sync),
) -> io::Result<Option<Accelerated>> {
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
    let groups = groups(mutants, &findings, &*opened.engine, &switches);
    Ok(Some(Accelerated { findings, groups, whole: opened.whole }))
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
    /// The tests that killed a mutant, by its id, or anything in a function, by its path and name. Latest first.
    killers: Mutex<HashMap<String, Vec<String>>>,
}

impl Driver<'_> {
    /// None if the tests that killed do not pass unmutated on all the workers at once.
    fn try_all(&self, switches: &[(usize, Switch)], jobs: usize) -> io::Result<Option<Vec<Finding>>> {
        let mut workers = vec![(); jobs];
        let (progress, stop) = (Progress::counting("Mutants", switches.len()), AtomicBool::new(false));
        let turns = Turns::new(jobs);
        let tried = parallel::map(&mut vec![(); turns.threads], switches, |(), (index, switch)| {
            let mutant = &self.mutants[*index];
            let tried = turns.take(|| match stop.load(Ordering::Relaxed) || interrupt::requested() {
                true => Ok((Finding::Open, Vec::new())),
                false => self.try_one(mutant, *switch, self.select(mutant, switch.0)),
            })?;
            if tried.0.is_reached_survivor() && (self.would_do)(mutant) {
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
            |switches: &[Switch], tests: &[usize]| matches!(self.engine.run(switches, tests), Ok(Answer::Passed));
        let mut killed_by: BTreeMap<(bool, &[usize]), Vec<usize>> = BTreeMap::new();
        for (position, selection) in selections.iter().enumerate().filter(|(_, selection)| !selection.is_empty()) {
            killed_by.entry((self.engine.runs_on_load(switches[position].1.0), selection)).or_default().push(position);
        }
        let mut distinct: Vec<_> = killed_by.into_iter().rev().collect();
        distinct.dedup_by(|((on_load, shorter), kills), ((same, longer), covered)| {
            let is_covered = self.engine.runs_in_order() && on_load == same && longer.starts_with(shorter);
            covered.extend(kills.iter().filter(|_| is_covered));
            is_covered
        });
        let sound = parallel::map(&mut workers, &distinct, |(), ((_, selection), kills)| {
            // The run on all the workers, below, is the control for everything.
            (jobs > 1 && self.engine.tests()[selection[0]].is_everything)
                || passes(&[(switches[kills[0]].1.0, 0)], selection)
        });
        let mut trusted: Vec<usize> = Vec::new();
        for (((_, selection), kills), sound) in distinct.iter().zip(sound) {
            match sound {
                true => trusted.extend(*selection),
                // The test depends on others having run, or is flaky.
                false => kills.iter().for_each(|position| findings[*position] = Finding::Open),
            }
        }
        trusted.sort_unstable();
        trusted.dedup();
        let trusted = self.only_everything(trusted);
        let clash = jobs > 1
            && !trusted.is_empty()
            && parallel::each(&mut workers, |()| passes(&[], &trusted)).contains(&false);
        Ok((!clash).then_some(findings))
    }

    /// The tests that reach a mutant, the likeliest killer first.
    fn select(&self, mutant: &Mutant, site: usize) -> Vec<usize> {
        let tests = self.engine.tests();
        let known = self.killers.lock().unwrap();
        let likely: Vec<String> = keys_of(mutant).iter().filter_map(|key| known.get(key)).flatten().cloned().collect();
        drop(known);
        let mut selection: Vec<usize> = (0..tests.len()).filter(|test| tests[*test].sites.contains(&site)).collect();
        selection.sort_by_cached_key(|test| {
            let test = &tests[*test];
            let is_it = |name: &String| {
                name.strip_prefix(&test.name).is_some_and(|rest| rest.is_empty() || rest.starts_with("::"))
            };
            let rank = likely.iter().position(is_it).unwrap_or(usize::MAX);
            (test.is_everything, rank, test.cost_class())
        });
        self.engine.arrange(site, selection, likely.first().map(String::as_str))
    }

    /// The finding, and for a kill the tests that had been started by then.
    fn try_one(&self, mutant: &Mutant, switch: Switch, mut selection: Vec<usize>) -> io::Result<(Finding, Vec<usize>)> {
        let (tests, on_load) = (self.engine.tests(), self.engine.runs_on_load(switch.0));
        if selection.is_empty() {
            return Ok((Finding::Unnoticed(Reach::None), Vec::new()));
        }
        let (outcome, ran, log) = match self.engine.run(&[switch], &selection)? {
            Answer::Passed => {
                return Ok((Finding::Unnoticed(if on_load { Reach::All } else { Reach::Some }), Vec::new()));
            }
            Answer::Unclear => return Ok((Finding::Open, Vec::new())),
            Answer::Endless { ran, .. } => {
                (MutantOutcome::Timeout, ran, "It ran on far past what unmutated code needs.\n".to_owned())
            }
            Answer::Failed { culprit, ran, name, log } => {
                let name = name.as_ref().unwrap_or(&tests[selection[culprit]].name);
                for key in keys_of(mutant) {
                    let mut known = self.killers.lock().unwrap();
                    let killers = known.entry(key).or_default();
                    killers.retain(|other| other != name);
                    killers.insert(0, name.clone());
                    killers.truncate(KILLERS_KEPT);
                }
                (MutantOutcome::Killed, ran, format!("{log}\nKilled by {name}\n"))
            }
        };
        selection.truncate(ran);
        Ok((Finding::Decided(Trial { outcome, log }), self.only_everything(selection)))
    }

    /// A run of everything is the control for whatever came before it.
    fn only_everything(&self, selection: Vec<usize>) -> Vec<usize> {
        selection
            .last()
            .filter(|test| self.engine.tests()[**test].is_everything)
            .map_or(selection.clone(), |all| vec![*all])
    }
}

fn keys_of(mutant: &Mutant) -> [String; 2] {
    [mutant.id.clone(), format!("{} {}", mutant.file.path, mutant.function)]
}
