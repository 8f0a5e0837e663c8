//! What the base's tests reach.

use std::collections::BTreeSet;
use std::io;

use super::outline::words;
use super::touched::Touched;
use crate::integrity::trial::{Trial, Under};
use crate::mutation::{Coverage, Mutant, Oracle, Survey, can_accelerate};
use crate::process::quote;
use crate::progress::Progress;
use crate::record::suite::TestResult;

/// Empty where the runner does not tell. What is `known` of the whole suite is used if it will do, and kept.
pub fn find_reach(
    trial: &mut Trial,
    under: Under,
    mutants: &[Mutant],
    touched: &Touched,
    known: &mut Option<Coverage>,
) -> io::Result<Coverage> {
    let survey = trial.survey();
    let _progress = Progress::waiting("Finding what the base's tests reach");
    let is_urgent = |name: &str| touched.needs_reach_alone(name);
    let will_do =
        |reach: &Coverage| reach.units.iter().all(|(name, _)| !is_urgent(name) || reach.alone.contains_key(name));
    if !known.as_ref().is_some_and(will_do) && can_accelerate(survey.oracle) {
        let earlier = known.take().unwrap_or_default().alone;
        *known = survey.reach(trial.settled(under)?, mutants, &is_urgent)?;
        known.iter_mut().for_each(|reach| reach.alone.extend(earlier.clone()));
    }
    let mut reach = known.clone().unwrap_or_default();
    // A runner that finds its files by itself can still be asked for the edited ones.
    if let ([(name, _)], Some(call)) = (&reach.units[..], &survey.oracle.call)
        && name.is_empty()
    {
        let files: Vec<&String> = touched.whole_files().collect();
        let named: String = files.iter().map(|file| format!(" {}", quote(file))).collect();
        let root = &trial.context.project.root;
        let oracle = Oracle::new(&(call.script(&[], &[]) + &named), None, root, survey.oracle.timeout);
        if let Some(file) = files.first()
            && let Some(part) =
                (Survey { oracle: &oracle, ..survey }).reach(trial.settled(under)?, mutants, &|_| false)?
        {
            reach.units.push(((*file).clone(), part.units.into_iter().flat_map(|(_, reached)| reached).collect()));
        }
    }
    Ok(reach)
}

/// What a test reaches, if the runner can run it alone.
pub fn reached_by<'a>(test: &TestResult, reach: &'a Coverage) -> Option<&'a BTreeSet<usize>> {
    reach.units.iter().find(|(name, _)| is_unit_of(test, name)).map(|(_, reached)| reached)
}

/// Whether it has been seen to, or its file has. Each doctest is a program of its own.
pub fn passes_alone(test: &TestResult, reach: &Coverage) -> bool {
    let is_it = |name: &String| is_unit_of(test, name) || test.file.as_ref() == Some(name);
    test.is_doctest() || reach.alone.iter().any(|(name, more)| more.is_some() && is_it(name))
}

/// Cargo's units are `PROGRAM TEST`, and pytest's are node ids.
fn is_unit_of(test: &TestResult, unit: &str) -> bool {
    let Some(holder) = unit.strip_suffix(&*test.name) else { return false };
    match holder.strip_suffix("::") {
        Some(holder) => words(&holder.replacen(".py", "", 1)).eq(words(&test.suite)),
        None => holder.strip_suffix(' ') == test.suite.split(' ').next(),
    }
}
