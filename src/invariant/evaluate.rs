//! From the manifest's entries to their outcomes.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};

use super::context::{Context, Files};
use super::{deterministic, metric, monotonic, mutation, snapshot, suite};
use crate::interrupt;
use crate::manifest::{Invariant, Manifest, Rule};
use crate::progress::Progress;
use crate::record::{InvariantGate, Outcome};

pub fn evaluate(invariant: &Invariant, context: &Context) -> Outcome {
    // Mutation draws bars of its own.
    let _progress = (!matches!(invariant.rule, Rule::Mutation(_))).then(|| Progress::waiting(&invariant.id));
    match &invariant.rule {
        Rule::Deterministic(scripted) => deterministic::evaluate(invariant, &scripted.check, context),
        Rule::Monotonic(rule) => monotonic::evaluate(invariant, rule, context),
        Rule::Snapshot(rule) => snapshot::evaluate(invariant, rule, context),
        Rule::Mutation(rule) => mutation::evaluate(invariant, rule, context),
        Rule::Metric(rule) => metric::evaluate(invariant, rule, context),
        Rule::Suite(rule) => suite::evaluate(invariant, rule, context),
    }
}

/// The active invariants that are `wanted`, in declared order: their commands share the project root.
pub fn evaluate_all(manifest: &Manifest, wanted: impl Fn(&Invariant) -> bool, context: &Context) -> InvariantGate {
    let goldens = manifest.active().filter_map(|invariant| match &invariant.rule {
        Rule::Snapshot(snapshot) => Some(context.project.path(&*snapshot.golden)),
        _ => None,
    });
    let read = goldens.map(|path| (path.clone(), context.files.read(&path).map_err(|error| error.kind()))).collect();
    let context = Context { files: &ReadFirst { read, others: context.files }, ..*context };
    let outcomes = manifest.active().filter(|invariant| wanted(invariant)).take_while(|_| !interrupt::requested());
    let outcomes = outcomes.map(|invariant| {
        let outcome = evaluate(invariant, &context);
        Outcome { line: outcome.is_violation().then(|| manifest.line_of(&invariant.id)).flatten(), ..outcome }
    });
    InvariantGate::of(outcomes.collect())
}

/// Goldens as they were before any invariant's command could rewrite them.
struct ReadFirst<'a> {
    read: HashMap<PathBuf, Result<Vec<u8>, io::ErrorKind>>,
    others: &'a dyn Files,
}

impl Files for ReadFirst<'_> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.read.get(path).map_or_else(|| self.others.read(path), |read| Ok(read.clone()?))
    }
}
