//! One shard's share of a run, and what it leaves for the merge to decide.

use std::collections::BTreeMap;

use serde_json::json;

use crate::cases::Case;
use crate::git::Repo;
use crate::manifest::Manifest;
use crate::project::{BASELINE, CONFIGS, MANIFEST, Project};
use crate::record::{Contributor, InvariantGate, Outcome, Part, Run, Shard, Status};
use crate::text;

/// The inputs that the checkout in which shards are merged must have too.
pub fn checkout_inputs(project: &Project, repo: Option<&Repo>) -> BTreeMap<String, String> {
    let mut inputs = BTreeMap::from([("manifest".to_owned(), digest_of(project, &[MANIFEST]))]);
    inputs.extend(repo.and_then(|repo| repo.head.clone()).map(|commit| ("commit".to_owned(), commit)));
    inputs
}

fn digest_of(project: &Project, paths: &[&str]) -> String {
    text::digest(paths.iter().map(|path| text::comparable(&std::fs::read(project.path(path)).unwrap_or_default())), 12)
}

/// Notes what the whole run is. `run` has its cases entered, and no command has run yet.
pub fn plan(shard: Shard, project: &Project, repo: Option<&Repo>, run: &Run, manifest: Option<&Manifest>) -> Part {
    let edits = repo.and_then(|repo| repo.run(&["diff-index", "--patch", "--full-index", "HEAD", "--"], None).ok());
    let flags = json!([run.scope, run.gate, run.selection, run.diff.has_baseline]);
    let others = [
        ("base", run.base.as_ref().map_or("none".to_owned(), |base| base.commit.clone())),
        ("config", digest_of(project, &CONFIGS)),
        ("baseline", digest_of(project, &[BASELINE])),
        ("set of cases", text::digest(run.cases.iter().flat_map(|case| [&case.id, &case.fingerprint]), 12)),
        ("set of flags", text::digest([flags.to_string()], 12)),
        ("set of uncommitted edits", text::digest(edits, 12)),
        ("version of ratchet", env!("CARGO_PKG_VERSION").to_owned()),
    ];
    let mut inputs = checkout_inputs(project, repo);
    inputs.extend(others.map(|(name, value)| (name.to_owned(), value)));
    let evaluated = manifest.filter(|_| run.gate.contains(&Contributor::Invariants));
    Part {
        shard,
        inputs,
        cases: run.cases.iter().map(|case| case.id.clone()).collect(),
        invariants: evaluated.iter().flat_map(|all| all.active()).map(|invariant| invariant.id.to_string()).collect(),
        gate: run.gate.clone(),
        promised: run.promised.clone(),
        counts: Vec::new(),
        stopped_early: false,
    }
}

/// Deals the cases out in turn, so that a slow feature is spread. Those with nothing to run go to the first shard.
pub fn take_share(shard: Shard, run: &mut Run, to_judge: &mut Vec<&Case>) {
    let mut positions = 0..;
    to_judge.retain(|_| positions.next().is_some_and(|position| shard.takes(position)));
    run.verdicts.retain(|_, _| shard.index == 1);
}

/// Takes out of a shard's verdict whatever only the whole run can decide.
pub fn defer(run: &mut Run, mut part: Part) {
    run.cases.retain(|case| run.verdicts.contains_key(&case.id));
    run.promised.clear();
    run.gate.retain(|contributor| match contributor {
        Contributor::Regression | Contributor::Substance => false,
        Contributor::Integrity => run.integrity.is_some(),
        _ => true,
    });
    if let Some(gate) = run.invariant_gate.as_mut().filter(|gate| gate.load_error.is_none()) {
        let (counts, own): (Vec<_>, Vec<_>) = gate.outcomes.drain(..).partition(Outcome::counts_scenarios);
        part.counts = counts;
        *gate = InvariantGate::of(own.into_iter().map(without_threshold).collect());
    }
    part.stopped_early = std::mem::replace(&mut run.selection.stopped_early, true);
    run.partial = Some(part);
}

fn without_threshold(outcome: Outcome) -> Outcome {
    if outcome.status == Status::Fail || outcome.mutation.as_ref().is_none_or(|summary| summary.problem.is_some()) {
        return outcome;
    }
    let tried = text::count(outcome.artifacts.len(), "mutant");
    outcome.pass(format!("{tried} tried here; the merge decides the invariant"))
}
