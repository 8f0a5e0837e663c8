//! Makes a run the baseline.

use std::collections::HashSet;

use crate::project::Project;
use crate::record::{Baseline, Contributor, Run, Scope, Verdict};
use crate::source::SourceError;
use crate::store::{self, StoreError, baseline};
use crate::text;

#[derive(Debug, thiserror::Error)]
pub enum PromoteError {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Baseline(#[from] SourceError),
    #[error("run {0} cannot be the baseline: {1}")]
    Unfit(String, String),
    #[error("run {} promises less than the baseline:\n  {}\nRestore these, or give them up with --force.", .0, .1.join("\n  "))]
    Weaker(String, Vec<String>),
}

pub struct Promotion {
    pub changed: bool,
    /// What `force` gave up.
    pub lost: Vec<String>,
}

pub fn promote(project: &Project, run: &Run, force: bool) -> Result<Promotion, PromoteError> {
    if let Some(why) = unfit(run) {
        return Err(PromoteError::Unfit(run.run_id.clone(), why));
    }
    let _lock = store::lock(project)?;
    let present = match baseline::load(project) {
        Err(broken) if force && !store::is_newer(&broken) => None,
        present => present?,
    };
    let mut next = Baseline::of(run);
    let mut lost = Vec::new();
    if let Some(present) = present.map(|stored| stored.baseline) {
        carry_over(&present, run, &mut next, force);
        // The first survivors of an invariant are its starting point, not a loss.
        let losses = present.losses(&next).into_iter().filter(|loss| {
            loss.survivor_of.as_ref().is_none_or(|invariant| present.mutants_of(invariant).next().is_some())
        });
        lost = losses.map(|loss| loss.message).collect();
    }
    if !force && !lost.is_empty() {
        return Err(PromoteError::Weaker(run.run_id.clone(), lost));
    }
    Ok(Promotion { changed: baseline::save(project, &next, &run.run_id)?, lost })
}

fn unfit(run: &Run) -> Option<String> {
    let selection = &run.selection;
    let unjudged: Vec<&str> = (run.cases.iter())
        .filter(|case| run.verdict_of(&case.id) == Verdict::Unjudged)
        .filter(|case| {
            let contributor = case.binding_kind.map(Contributor::of);
            contributor.is_some_and(|own| run.gate.contains(&own) || selection.switched_off.contains(&own))
        })
        .map(|case| &*case.id)
        .collect();
    let whole = "run `ratchet eval run` with no flags that narrow it";
    Some(if run.interrupted {
        "it was interrupted; run it again".to_owned()
    } else if let Some(part) = &run.partial {
        format!("it is partial, only shard {}; promote the run that `ratchet eval merge` stores", part.shard)
    } else if matches!(run.scope, Scope::Path(_) | Scope::Change(_)) || selection.holdout.is_some() {
        format!("it covers only some of the cases; {whole}")
    } else if selection.switched_off.contains(&Contributor::Invariants) || selection.stopped_early {
        format!("it did not evaluate every invariant in full; {whole}")
    } else if selection.included_skipped {
        "it judged skipped cases, which the next run would count as regressions; leave out --include-skipped".to_owned()
    } else if run.invariant_gate.as_ref().is_some_and(|gate| gate.load_error.is_some()) {
        "its manifest did not load; fix the manifest and run again".to_owned()
    } else {
        let first = unjudged.first()?;
        format!(
            "it left {} unjudged, such as {first}; `ratchet eval report` says why",
            text::count(unjudged.len(), "bound case")
        )
    })
}

/// Keeps what the present baseline says about things on which the run has no better word.
fn carry_over(present: &Baseline, run: &Run, next: &mut Baseline, force: bool) {
    let left_out: HashSet<&str> = run.cases.iter().filter(|case| run.leaves_out(case)).map(|case| &*case.id).collect();
    for (old, new) in present.follow(run.cases.iter().map(|case| (&*case.id, &*case.fingerprint))) {
        if let Some(new) = next.cases.get_mut(new).filter(|_| left_out.contains(new)) {
            new.verdict = present.cases[old].verdict;
        }
    }
    if !run.gate.contains(&Contributor::Invariants) {
        *next = Baseline { cases: std::mem::take(&mut next.cases), ..present.clone() };
    }
    if !force {
        next.keep_better_scores(present, run);
    }
    // Noise within the tolerance must not walk the baseline down, a step at each promotion.
    for reading in run.outcomes().iter().filter_map(|outcome| outcome.reading.as_ref()).filter(|_| !force) {
        if let (Some(old), Some(new)) = (present.measures.get(&reading.name), next.measures.get_mut(&reading.name)) {
            let worse_by = |tolerance| reading.direction.worsened(old.value, new.value, tolerance);
            if worse_by(0.0) && !worse_by(reading.tolerance) {
                new.value = old.value;
            }
        }
    }
}
