//! Rust: Cargo's test programs and doctests, run directly.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant};
use std::{fs, io};

use serde_json::Value;

use super::engine::{Answer, Engine, Opened, Setup, Switch, Test, note_reach, step_limit, switch_variable};
use super::inference::deletes_a_type;
use super::rustc::build;
use super::schemata;
use crate::mutation::oracle::{Attempt, memory_limit};
use crate::parallel;
use crate::process::{self, Output, Request, quote};
use crate::sandbox::Workspace;

/// The harness cannot stop at a failure, so it is given only as many tests as take this many seconds.
const BATCH_SECONDS: f64 = 0.01;
const SPARE_STEPS: u64 = 2_000_000;

struct Cargo<'a> {
    memory: u64,
    time_limit: Duration,
    workspace: &'a Workspace,
    tests: Vec<Test>,
    /// For each test, the script that starts its program, and its name there unless it is all of the program.
    places: Vec<(PathBuf, Option<String>)>,
    /// The batches that have passed as controls.
    sound: Mutex<HashSet<Vec<usize>>>,
}

pub fn open<'a>(setup: &'a Setup<'a>, workspace: &'a mut Workspace) -> io::Result<Option<Opened<'a>>> {
    let mut sites =
        schemata::sites(setup.mutants, |mutant| mutant.file.path.ends_with(".rs") && !deletes_a_type(mutant));
    let mut unviable = Vec::new();
    let started = Instant::now();
    if !build(setup, workspace, &mut sites, &mut unviable)? {
        return Ok(None);
    }
    let building = started.elapsed();
    let units = setup.scratch.folder()?;
    let runner = units.join("runner");
    fs::write(&runner, include_str!("cargo-runner.sh"))?;
    fs::set_permissions(&runner, fs::Permissions::from_mode(0o755))?;
    let config = format!("target.'cfg(all())'.runner=[{}]", Value::from(runner.to_string_lossy()));
    let request = workspace.request(&setup.call.script(&["--config", &config], &[]), setup.oracle.timeout);
    let test = process::run(&Request { memory_limit: Some(u64::MAX), ..request.env("RUST_BACKTRACE", "0") })?;
    if !test.succeeded() {
        return Ok(None);
    }
    let time_limit = setup.oracle.time_limit(test.elapsed);
    let mut cargo = Cargo {
        memory: memory_limit(test.peak_memory),
        time_limit,
        workspace,
        tests: Vec::new(),
        places: Vec::new(),
        sound: Mutex::default(),
    };
    let mut passed: Vec<_> =
        fs::read_dir(&units)?.flatten().map(|unit| unit.path()).filter(|unit| unit.join("passed").exists()).collect();
    passed.sort_by_cached_key(|unit| unit.join("name").metadata().and_then(|found| found.modified()).ok());
    passed.iter().try_for_each(|unit| cargo.add_tests(unit, setup.jobs))?;
    let whole = Some(Attempt { build: Some(Output { elapsed: building, ..test.clone() }), test: Some(test) });
    Ok(Some(Opened { engine: Box::new(cargo), sites, unviable, whole }))
}

impl Cargo<'_> {
    /// Neighbours in one program go together, while they are quick.
    fn batches<'a>(&self, selection: &'a [usize]) -> Vec<&'a [usize]> {
        let mut seconds = selection.first().map_or(0.0, |first| self.tests[*first].seconds);
        let together = |a: &usize, b: &usize| {
            seconds += self.tests[*b].seconds;
            let is_one_program = matches!((&self.places[*a], &self.places[*b]), ((a, Some(_)), (b, Some(_))) if a == b);
            let fits = is_one_program && seconds < BATCH_SECONDS;
            seconds = if fits { seconds } else { self.tests[*b].seconds };
            fits
        };
        selection.chunk_by(together).collect()
    }

    fn add_tests(&mut self, unit: &Path, jobs: usize) -> io::Result<()> {
        let written = |file: &str| unit.join(file).metadata()?.modified();
        let seconds = written("passed")?.duration_since(written("name")?).unwrap_or_default().as_secs_f64();
        let program = fs::read_to_string(unit.join("name"))?;
        let program = program.rsplit_once('-').map_or(&*program, |(name, _hash)| name);
        let again = unit.join("again");
        let (threads, whole) = read_reach(&unit.join("reach"));
        if whole.sites.is_empty() {
            return Ok(());
        }
        let names = if unit.join("doctest").exists() { Vec::new() } else { self.list(&again)? };
        let record = |(): &mut (), name: &String| Some((name.clone(), self.record(&again, name)?));
        let tests = match threads.keys().all(|thread| names.contains(thread)) {
            true => Some(threads),
            // The code ran in other threads or processes too, which do not bear a test's name.
            false => parallel::map(&mut vec![(); jobs], &names, record).into_iter().collect(),
        };
        let tests = tests.filter(|tests| !tests.is_empty()).map_or_else(
            || vec![(None, Test { seconds, ..whole })],
            |tests| tests.into_iter().map(|(name, test)| (Some(name), test)).collect(),
        );
        for (name, test) in tests {
            self.tests.push(Test { name: format!("{program} {}", name.as_deref().unwrap_or("main")), ..test });
            self.places.push((again.clone(), name));
        }
        Ok(())
    }

    fn request(&self, again: &Path, names: &[&str]) -> Request {
        let filter: String = names.iter().map(|name| format!(" {}", quote(name))).collect();
        let script =
            format!(". {}{}{filter}", quote(&again.to_string_lossy()), if names.is_empty() { "" } else { " --exact" });
        Request {
            memory_limit: Some(self.memory),
            ..self.workspace.request(&script, self.time_limit).env("RUST_TEST_THREADS", "1")
        }
    }

    /// The number is the position of the test that failed, if one is named.
    fn run_batch(&self, batch: &[usize], switches: &[Switch]) -> io::Result<(Output, usize)> {
        let names: Vec<&str> = batch.iter().filter_map(|test| self.places[*test].1.as_deref()).collect();
        let steps = step_limit(batch.iter().map(|test| &self.tests[*test]), SPARE_STEPS);
        let output = process::run(
            &self.request(&self.places[batch[0]].0, &names).env("RATCHET_SWITCH", switch_variable(switches, steps)),
        )?;
        let culprit = names.iter().position(|name| output.stdout.contains(&format!("\n    {name}\n"))).unwrap_or(0);
        Ok((output, culprit))
    }

    fn list(&self, again: &Path) -> io::Result<Vec<String>> {
        let request = self.request(again, &[]);
        let listed = process::run(&Request { script: format!("{} --list", request.script), ..request })?.stdout;
        Ok(listed.lines().filter_map(|line| Some(line.strip_suffix(": test")?.to_owned())).collect())
    }

    /// The reach of a test, run alone. None if it fails so.
    fn record(&self, again: &Path, name: &str) -> Option<Test> {
        let reach = tempfile::NamedTempFile::new_in(again.parent()?).ok()?;
        let request = self.request(again, &[name]).env("RATCHET_REACH", reach.path());
        let output = process::run(&request).ok().filter(Output::succeeded)?;
        Some(Test { seconds: output.elapsed.as_secs_f64(), ..read_reach(reach.path()).1 })
    }
}

/// What each thread reached, and what they all did.
fn read_reach(file: &Path) -> (BTreeMap<String, Test>, Test) {
    let mut threads: BTreeMap<String, Test> = BTreeMap::new();
    for (thread, line) in fs::read_to_string(file).unwrap_or_default().lines().filter_map(|line| line.split_once('\t'))
    {
        note_reach(threads.entry(thread.to_owned()).or_default(), line);
    }
    let sites = threads.values().flat_map(|test| test.sites.clone()).collect();
    let whole = Test { sites, steps: threads.values().map(|test| test.steps).sum(), ..Test::default() };
    (threads, whole)
}

impl Engine for Cargo<'_> {
    fn tests(&self) -> &[Test] {
        &self.tests
    }

    fn runs_in_order(&self) -> bool {
        false
    }

    fn reach_alone(&self, test: usize) -> Option<BTreeSet<usize>> {
        match &self.places[test] {
            (again, Some(name)) => self.record(again, name).map(|test| test.sites),
            (_, None) => Some(self.tests[test].sites.clone()),
        }
    }

    fn run_whole(&self, switches: &[Switch]) -> io::Result<Answer> {
        let switch = switch_variable(switches, step_limit(self.tests.iter(), SPARE_STEPS));
        for program in self.places.chunk_by(|(a, _), (b, _)| a == b) {
            let output = process::run(&self.request(&program[0].0, &[]).env("RATCHET_SWITCH", &switch))?;
            if !output.succeeded() {
                return Ok(Answer::of(&output, 0, 0));
            }
        }
        Ok(Answer::Passed)
    }

    /// Any, as each run begins with a build.
    fn seconds_for_a_rehearsal(&self) -> f64 {
        f64::INFINITY
    }

    fn run(&self, switches: &[Switch], selection: &[usize]) -> io::Result<Answer> {
        let mut batches = self.batches(selection);
        // Each batch is a process of its own, so the control for a kill is the batch that failed.
        let is_control = matches!(switches, [(_, 0)]);
        if is_control {
            batches = Vec::from_iter(batches.pop().filter(|last| !self.sound.lock().unwrap().contains(*last)));
        }
        let mut ran = 0;
        for batch in batches {
            let (output, culprit) = self.run_batch(batch, switches)?;
            match Answer::of(&output, ran + culprit, ran + batch.len()) {
                Answer::Passed => ran += batch.len(),
                answer => return Ok(answer),
            }
            self.sound.lock().unwrap().extend(is_control.then(|| batch.to_vec()));
        }
        Ok(Answer::Passed)
    }
}
