//! Tries mutants in copies of the project, with the controls that make the outcomes mean something.

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::cargo;
use super::mutant::{Mutant, SourceFile};
use super::oracle::{Attempt, Limits, Oracle, Trial};
use crate::progress::Progress;
use crate::record::MutantOutcome;
use crate::sandbox::{Scratch, Snapshot, Workspace};
use crate::{interrupt, parallel};

/// A worker runs an unmutated control after this many kills.
const KILLS_BETWEEN_CONTROLS: usize = 12;

/// Why no outcome can be believed.
#[derive(Debug, thiserror::Error)]
#[error("{why}")]
pub struct Untrusted {
    pub why: String,
    /// The end of the output that shows it.
    pub output: String,
}

impl From<io::Error> for Untrusted {
    fn from(error: io::Error) -> Self {
        Self { why: format!("mutation harness could not run: {error}"), output: String::new() }
    }
}

impl Untrusted {
    fn shown_by(attempt: &Attempt, why: String) -> Self {
        Self { why, output: attempt.last().tail() }
    }
}

struct Worker {
    workspace: Workspace,
    kills_since_control: usize,
}

pub struct Bench<'a> {
    oracle: &'a Oracle,
    workers: Vec<Worker>,
    /// Passing attempts on unmutated code, from which the limits come.
    sound: Vec<Attempt>,
    pub notes: Vec<String>,
}

/// Says of a trial that no more are needed.
pub type Enough<'a> = &'a (dyn Fn(&Mutant, &Trial) -> bool + Sync);

type Edits<'a> = [(&'a str, Vec<u8>)];

impl Worker {
    fn attempt(&mut self, oracle: &Oracle, edits: &Edits, limits: Limits) -> io::Result<Attempt> {
        self.workspace.reset()?;
        edits.iter().try_for_each(|(path, content)| self.workspace.write(path, Some(content)))?;
        oracle.attempt(&self.workspace, limits)
    }

    fn control(&mut self, oracle: &Oracle) -> Result<(), Untrusted> {
        self.kills_since_control = 0;
        let attempt = self.attempt(oracle, &[], oracle.no_limits())?;
        let why = "the tests passed, then failed on the same unmutated code, so a kill proves nothing: they are flaky, \
                   or they clash when run side by side (try --jobs 1)";
        if attempt.passed() { Ok(()) } else { Err(Untrusted::shown_by(&attempt, why.to_owned())) }
    }
}

impl<'a> Bench<'a> {
    /// Makes the copies, and requires the tests to pass in all of them at once.
    pub fn open(oracle: &'a Oracle, snapshot: &Snapshot, scratch: &Scratch, jobs: usize) -> Result<Self, Untrusted> {
        let _progress = Progress::waiting("Tests on unmutated code");
        let workers = parallel::each(&mut vec![(); jobs.max(1)], |()| {
            let mut workspace = Workspace::new(snapshot, scratch)?;
            cargo::soften_lints(oracle, &mut workspace, scratch)?;
            Ok(Worker { workspace, kills_since_control: 0 })
        });
        let mut bench = Self {
            oracle,
            workers: workers.into_iter().collect::<io::Result<_>>()?,
            sound: Vec::new(),
            notes: Vec::new(),
        };
        if let Some(red) = bench.pass_everywhere(&[])? {
            let command = if red.test.is_some() { &oracle.test } else { oracle.build.as_ref().unwrap_or(&oracle.test) };
            let why = format!("`{}` {} on unmutated code, so nothing was seeded", command.trim(), red.last().ending);
            return Err(Untrusted::shown_by(&red, why));
        }
        bench.workers.iter_mut().try_for_each(|worker| worker.workspace.keep_build_products())?;
        Ok(bench)
    }

    /// Runs sound code on every worker at once, and falls back to one worker if only that fails. Returns a red attempt.
    fn pass_everywhere(&mut self, edits: &Edits) -> io::Result<Option<Attempt>> {
        let oracle = self.oracle;
        let attempts = parallel::each(&mut self.workers, |worker| worker.attempt(oracle, edits, oracle.no_limits()));
        let (green, mut red): (Vec<_>, Vec<_>) =
            attempts.into_iter().collect::<io::Result<Vec<_>>>()?.into_iter().partition(Attempt::passed);
        if !red.is_empty() && self.workers.len() > 1 && !interrupt::requested() {
            self.workers.truncate(1);
            self.notes.push("the tests fail when run side by side, so one job was used".to_owned());
            return self.pass_everywhere(edits);
        }
        self.sound.extend(green);
        Ok(red.pop())
    }

    /// Drops the mutants that the test command does not compile, where that can be known beforehand.
    pub fn retain_compiled(&self, mutants: &mut Vec<Mutant>) {
        cargo::retain_compiled(self.oracle, &self.workers[0].workspace, mutants);
    }

    pub(super) fn oracle(&self) -> &'a Oracle {
        self.oracle
    }

    pub(super) fn limits(&self) -> Limits {
        self.oracle.limits_after(&self.sound)
    }

    pub(super) fn workspace(&mut self) -> &mut Workspace {
        &mut self.workers[0].workspace
    }

    /// Runs the whole test command on each set of edits.
    pub(super) fn attempt_each(&mut self, sets: &[Vec<(&str, Vec<u8>)>]) -> io::Result<Vec<Attempt>> {
        let (oracle, limits) = (self.oracle, self.limits());
        parallel::map(&mut self.workers, sets, |worker, edits| worker.attempt(oracle, edits, limits))
            .into_iter()
            .collect()
    }

    /// The trial of each mutant. Once `enough` says so, the rest stay untried.
    pub fn try_all(&mut self, mutants: &[Mutant], enough: Enough) -> Result<Vec<Option<Trial>>, Untrusted> {
        let mut trials = self.try_each(mutants, enough)?;
        self.doubt_survivors(mutants, &mut trials)?;
        Ok(trials)
    }

    /// One edit and one whole test command for each mutant.
    pub(super) fn try_each(&mut self, mutants: &[Mutant], enough: Enough) -> Result<Vec<Option<Trial>>, Untrusted> {
        if mutants.is_empty() {
            return Ok(Vec::new());
        }
        self.require_indifference(mutants)?;
        let (oracle, limits) = (self.oracle, self.oracle.limits_after(&self.sound));
        let sound = self.sound.last().map(Attempt::last);
        let try_one = |worker: &mut Worker, mutant: &Mutant| {
            let attempt = worker.attempt(oracle, &[(&mutant.file.path, mutant.applied())], limits)?;
            let trial = attempt.trial(mutant.file.language, sound);
            worker.kills_since_control += usize::from(trial.outcome.is_caught());
            if worker.kills_since_control >= KILLS_BETWEEN_CONTROLS {
                worker.control(oracle)?;
            }
            Ok::<_, Untrusted>((trial, matches!(attempt.last().ending, crate::process::Ending::TimedOut(_))))
        };
        let (progress, stop) = (Progress::counting("Mutants", mutants.len()), AtomicBool::new(false));
        let tried = parallel::map(&mut self.workers, mutants, |worker, mutant| {
            let tried = (!stop.load(Ordering::Relaxed) && !interrupt::requested()).then(|| try_one(worker, mutant));
            if tried.as_ref().is_some_and(|tried| tried.as_ref().map_or(true, |(trial, _)| enough(mutant, trial))) {
                stop.store(true, Ordering::Relaxed);
            }
            progress.step();
            tried.transpose()
        });
        let mut trials = Vec::new();
        for (mutant, tried) in mutants.iter().zip(tried.into_iter().collect::<Result<Vec<_>, _>>()?) {
            trials.push(match tried {
                // The other workers may have been what slowed it down.
                Some((_, true)) if self.workers.len() > 1 => Some(try_one(&mut self.workers[0], mutant)?.0),
                tried => tried.map(|(trial, _)| trial),
            });
        }
        drop(progress);
        let _progress = Progress::waiting("Controls");
        let last = parallel::each(&mut self.workers, |worker| {
            if worker.kills_since_control > 0 { worker.control(oracle) } else { Ok(()) }
        });
        last.into_iter().collect::<Result<(), _>>()?;

        Ok(trials)
    }

    /// An oracle that fails on any edit would kill every mutant. The edit is untidy, to wake a formatter too.
    fn require_indifference(&mut self, mutants: &[Mutant]) -> Result<(), Untrusted> {
        let _progress = Progress::waiting("Tests on a harmless edit");
        let harmless = |file: &SourceFile| {
            let comment =
                file.language.map(|language| format!("{} control", language.line_comment)).unwrap_or_default();
            [&file.bytes, format!("\n\n\n\n{comment} \n\n").as_bytes()].concat()
        };
        let edits: Vec<_> = files_of(mutants.iter()).into_iter().map(|file| (&*file.path, harmless(file))).collect();
        let Some(red) = self.pass_everywhere(&edits)? else { return Ok(()) };
        let why = "the test command fails after a harmless edit (a comment and blank lines), so a kill proves nothing: \
                   it checks the text of the code (a formatter, a checksum, git diff), or it is flaky";
        Err(Untrusted::shown_by(&red, why.to_owned()))
    }

    /// Breaks code on purpose, to tell a survivor from code that the tests never load or that is not compiled.
    pub(super) fn doubt_survivors(
        &mut self,
        mutants: &[Mutant],
        trials: &mut [Option<Trial>],
    ) -> Result<(), Untrusted> {
        let limits = self.limits();
        let oracle = self.oracle;
        let outcome = |index: usize| trials[index].as_ref().map(|trial| trial.outcome);
        let survivors: Vec<usize> =
            (0..mutants.len()).filter(|index| outcome(*index) == Some(MutantOutcome::Survived)).collect();
        let loaded = files_of(
            (0..mutants.len())
                .filter(|index| outcome(*index).is_some_and(MutantOutcome::is_caught))
                .map(|i| &mutants[i]),
        );
        let broken = |file: &SourceFile| [b") ratchet broke this file on purpose (\n", &file.bytes[..]].concat();
        let files = files_of(survivors.iter().map(|index| &mutants[*index]));
        if loaded.is_empty() && !files.is_empty() {
            let edits: Vec<_> = files.iter().map(|file| (&*file.path, broken(file))).collect();
            let attempt = self.workers[0].attempt(oracle, &edits, limits)?;
            if attempt.passed() {
                let why = format!(
                    "the tests still pass when {} is broken on purpose, so they never load it: no test imports it, or they \
                     use another copy of the code, such as an installed one",
                    files[0].path
                );
                return Err(Untrusted::shown_by(&attempt, why));
            }
        }
        // One probe serves all the survivors of a file, unless they stand under a condition of their own.
        let mut probes: BTreeMap<(&str, Vec<u8>), Vec<usize>> = BTreeMap::new();
        for index in survivors {
            let Mutant { file, range, host, conditions, .. } = &mutants[index];
            let Some(poison) = file.language.and_then(|language| language.poison) else { continue };
            let content = match host {
                _ if conditions.is_empty() && loaded.iter().any(|other| other.path == file.path) => continue,
                _ if conditions.is_empty() => broken(file),
                Some(super::mutant::Host::Expression(whole)) => file.with([(whole.clone(), poison.as_bytes())]),
                _ => file.with([(range.start..range.start, format!("{poison};").as_bytes())]),
            };
            probes.entry((&file.path, content)).or_default().push(index);
        }
        let probes: Vec<_> = probes.into_iter().collect();
        let results = parallel::map(&mut self.workers, &probes, |worker, (edit, _)| {
            worker.attempt(oracle, std::slice::from_ref(edit), limits)
        });
        for ((_, indexes), attempt) in probes.iter().zip(results) {
            if attempt?.passed() {
                let log = "This code is not compiled: the tests pass even when it is broken on purpose.\n".to_owned();
                indexes.iter().for_each(|index| {
                    trials[*index] = Some(Trial { outcome: MutantOutcome::Unviable, log: log.clone() })
                });
            }
        }
        Ok(())
    }
}

fn files_of<'a>(mutants: impl Iterator<Item = &'a Mutant>) -> Vec<&'a Arc<SourceFile>> {
    mutants.map(|mutant| (&mutant.file.path, &mutant.file)).collect::<BTreeMap<_, _>>().into_values().collect()
}
