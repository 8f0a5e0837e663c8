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

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::config::Config;
    use crate::invariant::context::Standing;
    use crate::process::{Ending, Output, Request, Shell};
    use crate::project::Project;
    use crate::record::{Run, Status};
    use crate::sandbox::Scratch;
    use crate::source::Source;

    /// Stands in for both seams: every command prints `stdout` and ends as told, and every file holds "golden".
    struct Fake(Option<Ending>, &'static str);

    impl Shell for Fake {
        fn run(&self, _: &Request, tap: &mut dyn FnMut(&[u8])) -> io::Result<Output> {
            tap(self.1.as_bytes());
            let (ending, stdout, stderr) = (self.0.ok_or(io::ErrorKind::NotFound)?, self.1.to_owned(), String::new());
            Ok(Output {
                ending,
                stdout,
                stderr,
                elapsed: Duration::ZERO,
                peak_memory: 0,
                starvation: None,
                left_a_process: false,
            })
        }
    }

    impl Files for Fake {
        fn read(&self, _: &Path) -> io::Result<Vec<u8>> {
            Ok(b"golden\r\n".to_vec())
        }
    }

    #[test]
    fn every_ending_of_a_command_has_its_outcome() {
        use Status::{Fail, Pass, Unevaluable};
        let manifest = "invariants:
          - {id: a, kind: deterministic, active: true, check: {run: x, pass: golden}}
          - {id: b, kind: snapshot, active: true, golden: g, produce: {run: x}}
          - {id: inert, kind: deterministic, active: false, check: {run: x}}";
        let manifest = Manifest::parse(Source::new("m", manifest.as_bytes()).unwrap()).unwrap();
        let (project, scratch) = (Project { root: "/nowhere".into() }, Scratch::new().unwrap());
        for (fake, expected) in [
            (Fake(Some(Ending::Exit(0)), "golden\n"), [Pass, Pass]),
            (Fake(Some(Ending::Exit(0)), "other"), [Fail, Fail]),
            (Fake(Some(Ending::Exit(1)), "golden"), [Fail, Unevaluable]),
            (Fake(Some(Ending::Signal(9)), "golden"), [Fail, Unevaluable]),
            (Fake(Some(Ending::Exit(126)), "golden"), [Unevaluable, Unevaluable]),
            (Fake(Some(Ending::Exit(127)), "golden"), [Unevaluable, Unevaluable]),
            (Fake(Some(Ending::TimedOut(Duration::ZERO)), "golden"), [Unevaluable, Unevaluable]),
            (Fake(None, "golden"), [Unevaluable, Unevaluable]),
        ] {
            let context = Context {
                project: &project,
                config: &Config::default(),
                run: &Run::default(),
                standing: Standing { baseline: None, change: Ok(None) },
                shell: &fake,
                files: &fake,
                scratch: &scratch,
                jobs: 1,
                shard: None,
                fail_fast: false,
            };
            let gate = evaluate_all(&manifest, |_| true, &context);
            assert_eq!(
                gate.outcomes.iter().map(|outcome| outcome.status).collect::<Vec<_>>(),
                expected,
                "{:?}",
                fake.0
            );
        }
    }
}
