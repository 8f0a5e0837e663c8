//! Lines a run's cases up with the baseline's.

use std::collections::HashSet;

use crate::cases::{Case, Filter};
use crate::record::{Baseline, Run, Verdict};
use crate::store::baseline::Stored;

/// Records in `run` what the baseline promises of it, and returns the part of the baseline that the run covers.
/// `left_out` are the cases that exist and that the filter did not take.
pub fn line_up(run: &mut Run, stored: &Stored, filter: &Filter, left_out: &[Case]) -> Baseline {
    let others: Vec<(&str, String)> = left_out.iter().map(|case| (&*case.id, case.fingerprint())).collect();
    let own = run.cases.iter().map(|case| (&*case.id, &*case.fingerprint));
    let now = stored.baseline.follow(own.chain(others.iter().map(|(id, fingerprint)| (*id, &**fingerprint))));
    let in_run: HashSet<&str> = run.cases.iter().map(|case| &*case.id).collect();
    let mut part = stored.baseline.clone();
    part.cases.retain(|id, case| match now.get(&**id) {
        Some(present) => in_run.contains(present),
        None => filter.takes(&format!("{}.feature", id.rsplit_once('#').map_or(&**id, |(file, _)| file)), case.holdout),
    });
    for (id, case) in &part.cases {
        match now.get(&**id) {
            None => run.diff.retired_cases.push(id.clone()),
            Some(present) if present != id => drop(run.diff.renamed_cases.insert(id.clone(), (*present).to_owned())),
            Some(_) => {}
        }
        if case.verdict == Verdict::Pass {
            run.promised.push(now.get(&**id).copied().unwrap_or(id).to_owned());
        }
    }
    let known: HashSet<&str> = now.values().copied().collect();
    run.diff.new_cases = in_run.difference(&known).map(|id| (*id).to_owned()).collect();
    run.diff.new_cases.sort();
    run.promised.sort();
    run.diff.has_baseline = true;
    run.diff.baseline_run_id = stored.run_id.clone();
    part
}
