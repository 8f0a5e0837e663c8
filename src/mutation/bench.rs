//! Tries mutants in copies of the project, with the controls that make the outcomes mean something.

use std::io;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use super::cargo::{self, Build};
use super::mutant::{Mutant, SourceFile, files_of};
use super::oracle::{Attempt, Limits, Oracle, Trial, Untrusted};
use super::probes::{self, Rig};
use crate::progress::Progress;
use crate::record::MutantOutcome;
use crate::sandbox::{Scratch, Snapshot, Workspace};
use crate::{interrupt, parallel};

/// A worker runs an unmutated control after this many kills.
const KILLS_BETWEEN_CONTROLS: usize = 12;

struct Worker {
    workspace: Workspace,
    kills_since_control: usize,
}

pub struct Bench<'a> {
    oracle: &'a Oracle,
    snapshot: &'a Snapshot,
    scratch: &'a Scratch,
    workers: Vec<Worker>,
    /// Passing attempts on unmutated code, from which the limits come.
    sound: Vec<Attempt>,
    /// How many workers have passed at once.
    proven: usize,
    /// The tests are known to pass on edited files.
    indifferent: bool,
    compiled: OnceLock<Option<Build>>,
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
    pub fn open(
        oracle: &'a Oracle,
        snapshot: &'a Snapshot,
        scratch: &'a Scratch,
        jobs: usize,
    ) -> Result<Self, Untrusted> {
        let mut bench = Self::unproven(oracle, snapshot, scratch)?;
        bench.grow(jobs)?;
        bench.prove()?;
        Ok(bench)
    }

    /// One copy, in which nothing has run yet.
    pub fn unproven(oracle: &'a Oracle, snapshot: &'a Snapshot, scratch: &'a Scratch) -> io::Result<Self> {
        let (workers, sound, compiled, notes) = Default::default();
        let mut bench =
            Self { oracle, snapshot, scratch, workers, sound, proven: 0, indifferent: false, compiled, notes };
        bench.grow(1)?;
        Ok(bench)
    }

    /// Makes more copies, up to `jobs`.
    pub(super) fn grow(&mut self, jobs: usize) -> io::Result<()> {
        let more = parallel::each(&mut vec![(); jobs.saturating_sub(self.workers.len())], |()| {
            let mut workspace = Workspace::new(self.snapshot, self.scratch)?;
            // Bytecode in the copy spares each later run the compiling, and pytest the rewriting of its tests.
            workspace.set_env("PYTHONDONTWRITEBYTECODE", "");
            cargo::prepare(self.oracle, &mut workspace, self.workers.first().map(|first| &first.workspace))?;
            Ok(Worker { workspace, kills_since_control: 0 })
        });
        self.workers.extend(more.into_iter().collect::<io::Result<Vec<_>>>()?);
        Ok(())
    }

    /// Requires the tests to pass in all the copies at once.
    pub(super) fn prove(&mut self) -> Result<(), Untrusted> {
        if self.proven >= self.workers.len() {
            return Ok(());
        }
        let (oracle, _progress) = (self.oracle, Progress::waiting("Tests on unmutated code"));
        if let Some(red) = self.pass_everywhere(&[])? {
            let command = if red.test.is_some() { &oracle.test } else { oracle.build.as_ref().unwrap_or(&oracle.test) };
            let why = format!("`{}` {} on unmutated code, so nothing was seeded", command.trim(), red.last().ending);
            return Err(Untrusted::shown_by(&red, why));
        }
        self.proven = self.workers.len();
        Ok(self.workers.iter_mut().try_for_each(|worker| worker.workspace.keep_build_products())?)
    }

    /// Takes note that the tests passed in the first copy on instrumented code, perhaps by the whole command.
    pub(super) fn passed_instrumented(&mut self, whole: Option<Attempt>) {
        self.indifferent = true;
        self.proven = self.proven.max(usize::from(whole.is_some()));
        self.sound.extend(whole);
    }

    /// Whether the whole test command has been seen to pass.
    pub(super) fn is_green(&self) -> bool {
        !self.sound.is_empty()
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

    /// False if the test command is known not to compile the mutant.
    pub fn compiles(&self, mutant: &Mutant) -> bool {
        let build = self.compiled.get_or_init(|| Build::of(self.oracle, &self.workers[0].workspace));
        build.as_ref().is_none_or(|build| build.compiles(mutant))
    }

    pub(super) fn oracle(&self) -> &'a Oracle {
        self.oracle
    }

    pub(super) fn limits(&self) -> Limits {
        if self.is_green() { self.oracle.limits_after(&self.sound) } else { self.oracle.no_limits() }
    }

    pub(super) fn workspace(&mut self) -> &mut Workspace {
        &mut self.workers[0].workspace
    }

    /// The trial of each mutant. Once `enough` says so, the rest stay untried.
    pub fn try_all(&mut self, mutants: &[Mutant], enough: Enough) -> Result<Vec<Option<Trial>>, Untrusted> {
        let mut trials = vec![None; mutants.len()];
        self.finish(mutants, &mut trials, enough, &|_| false)?;
        Ok(trials)
    }

    /// Tries the mutants that have no trial yet, and makes the last checks on all the trials.
    pub(super) fn finish(
        &mut self,
        mutants: &[Mutant],
        trials: &mut [Option<Trial>],
        enough: Enough,
        was_reached: &dyn Fn(usize) -> bool,
    ) -> Result<(), Untrusted> {
        let untried = |trials: &[Option<Trial>]| -> Vec<usize> {
            let go_on = !had_enough(mutants, trials, enough) && !interrupt::requested();
            (0..mutants.len()).filter(|index| go_on && trials[*index].is_none()).collect()
        };
        // The survivor that was enough may prove not to be compiled.
        loop {
            self.try_each(mutants, &untried(trials), trials, enough)?;
            let (oracle, progress) = (self.oracle, Progress::waiting("Controls"));
            let due =
                |worker: &mut Worker| if worker.kills_since_control > 0 { worker.control(oracle) } else { Ok(()) };
            parallel::each(&mut self.workers, due).into_iter().collect::<Result<(), _>>()?;
            probes::doubt_survivors(self, mutants, trials, was_reached)?;
            drop(progress);
            if untried(trials).is_empty() {
                return Ok(());
            }
        }
    }

    /// One edit and one whole test command for each of the mutants at `indexes`.
    pub(super) fn try_each(
        &mut self,
        mutants: &[Mutant],
        indexes: &[usize],
        trials: &mut [Option<Trial>],
        enough: Enough,
    ) -> Result<(), Untrusted> {
        if indexes.is_empty() {
            return Ok(());
        }
        let mutants: Vec<&Mutant> = indexes.iter().map(|index| &mutants[*index]).collect();
        self.prove()?;
        self.require_indifference(&mutants)?;
        let (oracle, limits) = (self.oracle, self.oracle.limits_after(&self.sound));
        let sound = self.sound.last().map(Attempt::last);
        let try_one = |worker: &mut Worker, mutant: &Mutant| {
            let attempt = worker.attempt(oracle, &[(&mutant.file.path, mutant.applied())], limits)?;
            let mut trial = attempt.trial(mutant.file.language, sound);
            // An interpreter reports a syntax error as it does any other failure.
            if trial.outcome.is_caught()
                && SourceFile::new(&mutant.file.path, mutant.applied()).breaks_syntax_of(&mutant.file)
            {
                trial.outcome = MutantOutcome::Unviable;
            }
            worker.kills_since_control += usize::from(trial.outcome.is_caught());
            if worker.kills_since_control >= KILLS_BETWEEN_CONTROLS {
                worker.control(oracle)?;
            }
            Ok::<_, Untrusted>((trial, matches!(attempt.last().ending, crate::process::Ending::TimedOut(_))))
        };
        let (progress, stop) = (Progress::counting("Mutants", mutants.len()), AtomicBool::new(false));
        let tried = parallel::map(&mut self.workers, &mutants, |worker, mutant| {
            let tried = (!stop.load(Ordering::Relaxed) && !interrupt::requested()).then(|| try_one(worker, mutant));
            if tried.as_ref().is_some_and(|tried| tried.as_ref().map_or(true, |(trial, _)| enough(mutant, trial))) {
                stop.store(true, Ordering::Relaxed);
            }
            progress.step();
            tried.transpose()
        });
        let tried = tried.into_iter().collect::<Result<Vec<_>, _>>()?;
        for ((index, mutant), tried) in indexes.iter().zip(mutants).zip(tried) {
            trials[*index] = match tried {
                // The other workers, or other work on the machine, may have been what slowed it down.
                Some((_, true)) => Some(try_one(&mut self.workers[0], mutant)?.0),
                tried => tried.map(|(trial, _)| trial),
            };
        }
        Ok(())
    }

    /// An oracle that fails on any edit would kill every mutant.
    fn require_indifference(&mut self, mutants: &[&Mutant]) -> Result<(), Untrusted> {
        if self.indifferent {
            return Ok(());
        }
        let _progress = Progress::waiting("Tests on a harmless edit");
        let files = files_of(mutants.iter().copied());
        let edits: Vec<_> = files.into_iter().map(|file| (&*file.path, file.with_harmless_edit())).collect();
        let Some(red) = self.pass_everywhere(&edits)? else { return Ok(()) };
        let why = "the test command fails after a harmless edit (a comment and blank lines), so a kill proves nothing: \
                   it checks the text of the code (a formatter, a checksum, git diff), or it is flaky";
        Err(Untrusted::shown_by(&red, why.to_owned()))
    }
}

impl Rig for Bench<'_> {
    /// An attempt that passes serves as a control too.
    fn attempt_each(&mut self, sets: &[Vec<(&str, Vec<u8>)>]) -> io::Result<Vec<Attempt>> {
        let (oracle, limits) = (self.oracle, self.limits());
        let attempts = parallel::map(&mut self.workers, sets, |worker, edits| {
            let attempt = worker.attempt(oracle, edits, limits)?;
            worker.kills_since_control *= usize::from(!attempt.passed());
            Ok(attempt)
        });
        let attempts = attempts.into_iter().collect::<io::Result<Vec<_>>>()?;
        if !self.is_green() {
            self.sound.extend(attempts.iter().filter(|attempt| attempt.passed()).cloned());
        }
        Ok(attempts)
    }

    fn knows_compiled(&self, file: &SourceFile) -> bool {
        matches!(self.compiled.get(), Some(Some(build)) if build.has(file))
    }
}

pub(super) fn had_enough(mutants: &[Mutant], trials: &[Option<Trial>], enough: Enough) -> bool {
    mutants.iter().zip(trials).any(|(mutant, trial)| trial.as_ref().is_some_and(|trial| enough(mutant, trial)))
}
