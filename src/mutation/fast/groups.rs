//! Puts the mutants that no selected test noticed into groups, each of which one run of the test command can confirm.

use super::engine::{Engine, Finding, Reach, Switch};
use crate::mutation::mutant::Mutant;

pub fn groups(
    mutants: &[Mutant],
    findings: &[Finding],
    engine: &dyn Engine,
    switches: &[(usize, Switch)],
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
        let overlap = first.range.start <= second.range.end && second.range.start <= first.range.end;
        first.file.path == second.file.path
            && (overlap || (first.function == second.function && (hides(a, b) || hides(b, a))))
    };
    let fail_together = |group: &[usize]| {
        let members = switches.iter().filter(|(index, _)| group.contains(index));
        engine.fail_together(&Vec::from_iter(members.map(|(_, switch)| *switch)))
    };
    let mut left: Vec<usize> = (0..mutants.len()).filter(|at| matches!(findings[*at], Finding::Unnoticed(_))).collect();
    let mut groups = Vec::new();
    while !left.is_empty() {
        let mut compatible: Vec<usize> = Vec::new();
        for index in &left {
            compatible.extend(Some(*index).filter(|index| !compatible.iter().any(|other| clash(*index, *other))));
        }
        let mut group = vec![compatible[0]];
        admit(&mut group, &compatible[1..], &fail_together);
        left.retain(|index| !group.contains(index));
        groups.push(group);
    }
    groups
}

/// Adds those of `more` with which the group still passes.
fn admit(group: &mut Vec<usize>, more: &[usize], fail_together: &dyn Fn(&[usize]) -> bool) {
    if !fail_together(&[group, more].concat()) {
        group.extend(more);
    } else if more.len() > 1 {
        more.chunks(more.len().div_ceil(2)).for_each(|half| admit(group, half, fail_together));
    }
}
