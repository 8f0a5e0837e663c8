//! Joins the runs of a set of shards into the run that they stand for.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use super::shard::checkout_inputs;
use crate::git::Repo;
use crate::project::Project;
use crate::record::{InvariantGate, Outcome, Part, Run, Shard};
use crate::store::{StoreError, runs};
use crate::{integrity, invariant, text, verdict};

#[derive(Debug, thiserror::Error)]
pub enum MergeError {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error("{0} is a run that did not finish; run that shard again")]
    Unfinished(String),
    #[error("{0} is not a shard; give only the files that `ratchet eval run --shard K/N` stored")]
    NotAShard(String),
    #[error("{0} is shard {1}, and {2} is shard {3}; give the shards of one run")]
    OtherCount(String, Shard, String, Shard),
    #[error("shard {0} is repeated, in {1} and {2}; give it once")]
    Repeated(Shard, String, String),
    #[error("shard {0} is missing; run it, and give its file too")]
    Missing(Shard),
    #[error("{file} is from another {input} than {other} ({found}, not {expected}); run every shard on the same one")]
    Differs { file: String, input: String, other: String, found: String, expected: String },
    #[error("no shard has a result for `{0}`; run the shards again")]
    NoResult(String),
}

struct Piece {
    file: PathBuf,
    name: String,
    part: Part,
    run: Run,
}

/// Stores and returns the whole run. `accept` signs integrity findings off.
pub fn merge(project: &Project, files: &[PathBuf], accept: &[String]) -> Result<Run, MergeError> {
    let mut pieces = files.iter().map(|file| read(file)).collect::<Result<Vec<_>, _>>()?;
    pieces.sort_by_key(|piece| piece.part.shard.index);
    check(project, &pieces)?;
    let Run { run_id, created_at, .. } = runs::begin();
    let shards = pieces.iter().map(|piece| adopt(project, piece, &run_id)).collect::<Result<Vec<_>, _>>()?;
    let (first, whole) = (&shards[0], &pieces[0].part);
    let mut run =
        Run { run_id, created_at, gate: whole.gate.clone(), promised: whole.promised.clone(), ..first.clone() };

    let entries: HashMap<_, _> = shards.iter().flat_map(|shard| &shard.cases).map(|case| (&case.id, case)).collect();
    let entry = |id: &String| entries.get(id).map(|&case| case.clone()).ok_or_else(|| MergeError::NoResult(id.clone()));
    run.cases = whole.cases.iter().map(entry).collect::<Result<_, _>>()?;
    run.verdicts = shards.iter().flat_map(|shard| shard.verdicts.clone()).collect();
    if let Some(gate) = run.invariant_gate.as_mut().filter(|gate| gate.load_error.is_none()) {
        let outcomes = || shards.iter().flat_map(Run::outcomes).chain(&whole.counts);
        let outcome = |id: &String| {
            join(outcomes().filter(|outcome| outcome.id == *id).collect()).ok_or(MergeError::NoResult(id.clone()))
        };
        *gate = InvariantGate::of(whole.invariants.iter().map(outcome).collect::<Result<_, _>>()?);
    }
    let found = first.integrity.iter().flat_map(|integrity| &integrity.findings);
    let signed_off = found.filter(|finding| finding.accepted).map(|finding| &finding.id);
    let accept: Vec<String> = signed_off.chain(accept).cloned().collect();
    let unmatched = run.integrity.iter_mut().flat_map(|findings| integrity::accept(findings, &accept));
    run.warnings = distinct(shards.iter().flat_map(|shard| shard.warnings.clone()).chain(unmatched));
    run.selection.stopped_early = pieces.iter().any(|piece| piece.part.stopped_early);
    run.duration_ms = shards.iter().map(|shard| shard.duration_ms).max().unwrap_or_default();
    verdict::settle(&mut run);
    // The copy that came with the evidence holds one shard's share.
    for outcome in run.outcomes().iter().filter(|outcome| !outcome.artifacts.is_empty()) {
        let path = format!("{}/invariants/{}/outcome.json", runs::artifacts(&run.run_id), text::file_name(&outcome.id));
        runs::save_artifact(project, &path, &serde_json::to_vec_pretty(outcome).expect("plain data"))?;
    }
    runs::save(project, &run)?;
    Ok(run)
}

fn read(file: &Path) -> Result<Piece, MergeError> {
    let name = file.display().to_string();
    let mut run = runs::read(file, &name)?;
    match run.partial.take() {
        _ if run.interrupted => Err(MergeError::Unfinished(name)),
        Some(part) if (1..=part.shard.count).contains(&part.shard.index) => {
            Ok(Piece { file: file.to_owned(), name, part, run })
        }
        _ => Err(MergeError::NotAShard(name)),
    }
}

/// `pieces` are in order of index.
fn check(project: &Project, pieces: &[Piece]) -> Result<(), MergeError> {
    let first = pieces.first().ok_or(MergeError::Missing(Shard { index: 1, count: 1 }))?;
    let count = first.part.shard.count;
    for [before, piece] in pieces.array_windows() {
        let (names, shard) = ([before, piece].map(|piece| piece.name.clone()), piece.part.shard);
        let [one, other] = names;
        if shard.count != count {
            return Err(MergeError::OtherCount(one, before.part.shard, other, shard));
        }
        agree(piece, &before.part.inputs, &one)?;
        agree(before, &piece.part.inputs, &other)?;
        if shard == before.part.shard {
            return Err(MergeError::Repeated(shard, one, other));
        }
    }
    let is_there = |index: &usize| pieces.get(index - 1).is_some_and(|piece| piece.part.shard.index == *index);
    if let Some(index) = (1..=count).find(|index| !is_there(index)) {
        return Err(MergeError::Missing(Shard { index, count }));
    }
    let repo = Repo::around(&project.root).ok().flatten();
    agree(first, &checkout_inputs(project, repo.as_ref()), "this checkout")
}

fn agree(piece: &Piece, inputs: &BTreeMap<String, String>, other: &str) -> Result<(), MergeError> {
    // Another commit or manifest explains any other difference.
    let mut differing: Vec<_> =
        inputs.iter().filter(|(name, value)| piece.part.inputs.get(*name) != Some(value)).collect();
    differing.sort_by_key(|(name, _)| !matches!(name.as_str(), "commit" | "manifest"));
    let Some((input, expected)) = differing.first() else { return Ok(()) };
    let found = piece.part.inputs.get(*input).map_or("none", String::as_str);
    let [found, expected] = [found, expected].map(|value| text::head(value, 12).to_owned());
    Err(MergeError::Differs { file: piece.name.clone(), input: (*input).clone(), other: other.into(), found, expected })
}

/// Copies a shard's evidence into the run called `id`, and returns the shard's record pointing to the copies.
fn adopt(project: &Project, piece: &Piece, id: &str) -> Result<Run, StoreError> {
    let (old, new) = (runs::artifacts(&piece.run.run_id), runs::artifacts(id));
    let beside = piece.file.with_file_name(text::file_name(&piece.run.run_id)).join("artifacts");
    let record = serde_json::to_string(&piece.run).expect("a run is plain data");
    let mut run: Run = serde_json::from_str(&record.replace(&old, &new)).expect("only paths have changed");
    let Some(folder) = [beside, project.path(&old)].into_iter().find(|folder| folder.is_dir()) else {
        let lost =
            format!("the logs of shard {} are not beside {}; bring its folder too", piece.part.shard, piece.name);
        run.warnings.extend(record.contains(&old).then_some(lost));
        return Ok(run);
    };
    let entries = ignore::WalkBuilder::new(&folder).standard_filters(false).build().flatten();
    for file in entries.filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file())) {
        let path = format!("{new}/{}", file.path().strip_prefix(&folder).unwrap_or(file.path()).display());
        let content = std::fs::read(file.path()).map_err(|error| StoreError::Write { path: path.clone(), error })?;
        runs::save_artifact(project, &path, &content)?;
    }
    Ok(run)
}

/// One invariant's outcome, from each shard that has one.
fn join(shares: Vec<&Outcome>) -> Option<Outcome> {
    let troubled = |share: &&&Outcome| share.mutation.as_ref().is_none_or(|summary| summary.problem.is_some());
    let lead = shares.iter().find(troubled).or(shares.first())?;
    let Some(mut summary) = lead.mutation.clone() else { return Some((*lead).clone()) };
    let summaries = || shares.iter().filter_map(|share| share.mutation.as_ref());
    summary.notes = distinct(summaries().flat_map(|share| share.notes.clone()));
    summary.sources = summaries().flat_map(|share| share.sources.clone()).collect();
    let mut mutants: Vec<_> = shares.iter().flat_map(|share| share.artifacts.clone()).collect();
    mutants.sort_by_key(|mutant| mutant.index);
    // An agent cannot see what it seeded in another shard, and one fault must count once towards the threshold.
    let mut attempts = HashMap::new();
    mutants.retain(|mutant| {
        let first = *attempts.entry((mutant.id.clone(), mutant.span.line)).or_insert(mutant.index);
        let is_new = first == mutant.index;
        summary.notes.extend(
            (!is_new).then(|| format!("attempt #{} gave no mutant: it repeats attempt #{first}", mutant.index)),
        );
        is_new
    });
    let outcome = invariant::conclude_mutation(&lead.id, summary, mutants);
    let line = shares.iter().find_map(|share| share.line).filter(|_| outcome.is_violation());
    Some(Outcome { line, detail: outcome.detail.clone().or(lead.detail.clone()), ..outcome })
}

fn distinct(texts: impl Iterator<Item = String>) -> Vec<String> {
    texts.collect::<indexmap::IndexSet<_>>().into_iter().collect()
}
