//! Puts the mutants that no selected test noticed into groups, each of which one run of the test command can confirm.

use std::collections::HashMap;

use super::engine::{Answer, Engine, Finding, Reach, Switch, Test};
use crate::interrupt;
use crate::mutation::mutant::{Host, Mutant};

pub fn groups(
    mutants: &[Mutant],
    findings: &[Finding],
    engine: &dyn Engine,
    switches: &[(usize, Switch)],
) -> Vec<Vec<usize>> {
    let rehearsal = Rehearsal { engine, switches: switches.iter().copied().collect() };
    compatible_groups(mutants, findings, |group| rehearsal.passing_part(group))
}

/// No member of a group is in another's way. `trim` may leave all but one of them to later groups.
pub fn compatible_groups(
    mutants: &[Mutant],
    findings: &[Finding],
    trim: impl Fn(Vec<usize>) -> Vec<usize>,
) -> Vec<Vec<usize>> {
    // A mutant that steers its function could keep a later one from running. That matters only if some test has not
    // been run on the later one yet.
    let hides = |a: usize, b: usize| {
        matches!(mutants[a].operator, "result" | "condition" | "comparison" | "logical" | "negation")
            && mutants[a].range.start <= mutants[b].range.start
            && findings[a].is_reached_survivor()
            && matches!(findings[b], Finding::Unnoticed(Reach::Some))
    };
    let clash = |a: usize, b: usize| {
        let (first, second) = (&mutants[a], &mutants[b]);
        // The arm of an expression holds no other switch, so no rehearsal could show what two edits do in it.
        let [one, other] = [first, second].map(|mutant| match &mutant.host {
            Some(Host::Expression(whole)) => whole,
            _ => &mutant.range,
        });
        let overlap = one.start <= other.end && other.start <= one.end;
        first.file.path == second.file.path
            && (overlap || (first.function == second.function && (hides(a, b) || hides(b, a))))
    };
    let mut left: Vec<usize> = (0..mutants.len()).filter(|at| matches!(findings[*at], Finding::Unnoticed(_))).collect();
    let mut groups = Vec::new();
    while !left.is_empty() {
        let mut compatible: Vec<usize> = Vec::new();
        for index in &left {
            compatible.extend(Some(*index).filter(|index| !compatible.iter().any(|other| clash(*index, *other))));
        }
        let group = trim(compatible);
        left.retain(|index| !group.contains(index));
        groups.push(group);
    }
    groups
}

/// Mutants that each pass alone may fail a test together. The engine finds that out sooner than the test command.
struct Rehearsal<'a> {
    engine: &'a dyn Engine,
    switches: HashMap<usize, Switch>,
}

impl Rehearsal<'_> {
    fn passing_part(&self, mut group: Vec<usize>) -> Vec<usize> {
        while let Some(failing) = self.failure(&group, &self.shared_tests(&group)) {
            let mut part = vec![group[0]];
            self.admit(&mut part, &group[1..], &failing);
            if part.len() == group.len() {
                break;
            }
            group = part;
        }
        group
    }

    /// Adds those of `more` with which the tests still pass.
    fn admit(&self, group: &mut Vec<usize>, more: &[usize], tests: &[usize]) {
        if self.failure(&[group, more].concat(), tests).is_none() {
            group.extend(more);
        } else if more.len() > 1 {
            more.chunks(more.len().div_ceil(2)).for_each(|half| self.admit(group, half, tests));
        }
    }

    /// The quickest of the tests that reach two members.
    fn shared_tests(&self, group: &[usize]) -> Vec<usize> {
        let (engine, tests) = (self.engine, self.engine.tests());
        let reaches_two = |test: &Test| {
            let sites = group.iter().map(|index| self.switches[index].0);
            !test.is_everything
                && sites.filter(|site| test.sites.contains(site) || engine.runs_on_load(*site)).count() > 1
        };
        let mut selection: Vec<usize> = (0..tests.len()).filter(|test| reaches_two(&tests[*test])).collect();
        selection.sort_by_key(|test| tests[*test].cost_class());
        let mut seconds = engine.seconds_for_a_rehearsal();
        selection.retain(|test| {
            seconds -= tests[*test].seconds;
            seconds >= 0.0
        });
        selection
    }

    /// Those of the tests among which one failed.
    fn failure(&self, group: &[usize], tests: &[usize]) -> Option<Vec<usize>> {
        let switches: Vec<Switch> = group.iter().map(|index| self.switches[index]).collect();
        match (!tests.is_empty() && !interrupt::requested()).then(|| self.engine.run(&switches, tests))? {
            Ok(Answer::Passed) => None,
            Ok(Answer::Failed { culprit, .. }) => Some(vec![tests[culprit]]),
            _ => Some(tests.to_vec()),
        }
    }
}
