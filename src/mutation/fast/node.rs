//! JavaScript and TypeScript: only the test files that reach a mutant, in a process that is kept if it can be.

use std::collections::BTreeSet;
use std::sync::Mutex;
use std::time::{Duration, Instant};
use std::{fs, io};

use serde_json::{Value, json};

use super::engine::{Answer, Engine, Opened, Setup, Switch, Test, step_limit, switch_variable};
use super::node_files::{EXTENSIONS, split_off_files};
use super::schemata::{self, Dialect};
use super::server::Server;
use super::titles::{self, Picked, Titles};
use crate::mutation::mutant::Mutant;
use crate::mutation::oracle::memory_limit;
use crate::process::{self, Request, quote};
use crate::runners::call::{PlainCall, Runner};
use crate::sandbox::Workspace;
use crate::{parallel, source};

/// An expression begins with a name, as a bracket could join it to a line that has no semicolon.
const JAVASCRIPT: Dialect = Dialect {
    expression: [" _ratchet_is(?!?(@)", ":?!?(@)", ":(@))"],
    statement: ["if(?!){@}", "else if(?!){@}", "else{@}"],
    nothing: "",
    separator: " ",
    switch: "?!at(@)",
    step: " ?!at(-1);",
};
/// Declarations are hoisted, so they can follow the code.
const RUNTIME: &str = "
function _ratchet_is(value) { return value }
function _ratchet_at(site) { return (globalThis._ratchet_ || process._ratchet_ || (() => 0))(site) }
";
const REACH: &str = "RATCHET_REACH";
const SPARE_STEPS: u64 = 2_000_000;

struct Node<'a> {
    setup: &'a Setup<'a>,
    workspace: &'a Workspace,
    /// Without the test files. A test with no name is all that the runner finds by itself.
    call: PlainCall,
    options: String,
    memory: u64,
    tests: Vec<Test>,
    titles: Titles,
    /// Processes that can run the tests again and are free. None if each run needs a new one.
    idle: Option<Mutex<Vec<Server>>>,
}

pub fn open<'a>(setup: &'a Setup<'a>, workspace: &'a mut Workspace) -> io::Result<Option<Opened<'a>>> {
    let sites = schemata::sites(setup.mutants, |mutant: &Mutant| source::has_extension(&mutant.file.path, &EXTENSIONS));
    for sites in schemata::by_file(&sites) {
        let text = schemata::rewrite(sites, setup.mutants, &JAVASCRIPT, &|_| "_ratchet_".to_owned()).text;
        workspace.write(&sites[0].file.path, Some(&[&text, RUNTIME.as_bytes()].concat()))?;
    }
    let folder = setup.scratch.folder()?;
    fs::write(folder.join("preload.cjs"), include_str!("preload.cjs"))?;
    fs::write(folder.join("rerun.cjs"), include_str!("rerun.cjs"))?;
    fs::write(folder.join("titles.cjs"), include_str!("titles.cjs"))?;
    let options = format!(
        "--require {} {}",
        json!(folder.join("preload.cjs")),
        std::env::var("NODE_OPTIONS").unwrap_or_default()
    );
    let (call, files) = split_off_files(setup.call, workspace.root());
    let idle = matches!(call.runner, Runner::MOCHA | Runner::TAPE).then(Mutex::default);
    let mut node =
        Node { setup, workspace, call, options, memory: u64::MAX, tests: Vec::new(), titles: Titles::default(), idle };
    let files: Vec<&str> = files.iter().map(String::as_str).collect();
    let record = |node: &Node, jobs| -> Option<(Vec<Test>, Vec<Vec<Test>>)> {
        parallel::map(&mut vec![(); jobs], &files, |(), file| node.record(&[file])).into_iter().collect()
    };
    let mut tests = None;
    if node.idle.is_some() {
        // A process's first run is as good as any. Modules that are not loaded anew show in what later ones reach and run.
        tests = node.record(&files).and_then(|(first, titles)| {
            let reached = |tests: &[Test]| tests.iter().flat_map(|test| test.sites.clone()).collect::<BTreeSet<_>>();
            let named = |tests: &[Test]| tests.iter().map(|test| test.name.clone()).collect::<BTreeSet<_>>();
            record(&node, 1)
                .filter(|(tests, again)| reached(tests) == first.sites && named(&again.concat()) == named(&titles))
        });
    }
    if tests.is_none() {
        node.idle = None;
        tests = record(&node, setup.jobs);
    }
    let Some((tests, titles)) = tests else { return Ok(None) };
    node.memory = memory_limit(tests.iter().map(|test| test.memory).sum());
    (node.tests, node.titles.of_files) = (tests, titles);
    Ok(Some(Opened { engine: Box::new(node), sites, unviable: Vec::new(), whole: None }))
}

impl Node<'_> {
    fn request(&self, files: &[&str], timeout: Duration) -> Request {
        let stop_early = match self.call.runner {
            // Its diff of two large values can take seconds.
            Runner::MOCHA => "--bail --no-diff",
            Runner::JEST => "--bail",
            _ => "",
        };
        let files: String = files.iter().map(|file| format!(" {}", quote(file))).collect();
        let request = self.workspace.request(&format!("{}{files} {stop_early}", self.call.script(&[], &[])), timeout);
        request.env("NODE_OPTIONS", &self.options).env("NODE_COMPILE_CACHE", self.setup.scratch.path().join("node"))
    }

    /// Unclear if no process is kept.
    fn ask(&self, request: &Value, limit: Duration) -> io::Result<Answer> {
        let Some(idle) = &self.idle else { return Ok(Answer::Unclear) };
        let free = idle.lock().unwrap().pop();
        let start = || Server::start(self.request(&[], limit), self.setup.scratch.folder()?);
        let server = free.map_or_else(start, Ok)?;
        let answer = server.ask("node", request, limit, &mut Vec::new());
        if matches!(answer, Answer::Passed | Answer::Failed { .. }) {
            idle.lock().unwrap().push(server);
        }
        Ok(answer)
    }

    /// Runs test files with one more variable set. The number is the most memory that they were seen to use.
    fn test(&self, files: &[&str], (name, value): (&str, &str), limit: Duration) -> io::Result<(Answer, u64)> {
        let answer = self.ask(&json!({"files": files, "environment": {name: value}}), limit)?;
        if !matches!(answer, Answer::Unclear) {
            return Ok((answer, 0));
        }
        if name == REACH {
            // The kept process may have got half way.
            fs::write(value, "")?;
        }
        let request = Request { memory_limit: Some(self.memory), ..self.request(files, limit).env(name, value) };
        process::run(&request).map(|output| (Answer::of(&output, 0, 0), output.peak_memory))
    }

    /// What the files reach, and each test in them. None unless they pass.
    fn record(&self, files: &[&str]) -> Option<(Test, Vec<Test>)> {
        let (reach, started) = (self.setup.scratch.folder().ok()?.join("reach"), Instant::now());
        let variable = (REACH, reach.to_str()?);
        let (Answer::Passed, memory) =
            self.test(&named(files.iter().copied()), variable, self.setup.oracle.timeout).ok()?
        else {
            return None;
        };
        let (seconds, titles) =
            (started.elapsed().as_secs_f64(), titles::read(&fs::read_to_string(reach).unwrap_or_default()));
        let sites = titles.iter().flat_map(|test| &test.sites).copied().collect();
        let steps = titles.iter().map(|test| test.steps).sum();
        Some((Test { name: files.concat(), seconds, steps, sites, memory, ..Test::default() }, titles))
    }

    /// The files at these indexes, the value of the switch, and the time limit.
    fn terms(&self, switches: &[Switch], files: &[usize]) -> (Vec<&str>, String, Duration) {
        let tests = || files.iter().map(|file| &self.tests[*file]);
        let whole = Duration::from_secs_f64(self.tests.iter().map(|test| test.seconds).sum());
        let switch = switch_variable(switches, step_limit(tests(), SPARE_STEPS));
        (named(tests().map(|test| &*test.name)), switch, self.setup.oracle.time_limit(whole))
    }

    fn name_of(&self, file: usize, title: &str) -> Option<String> {
        let file = &self.tests[file].name;
        (!file.is_empty() && !title.is_empty()).then(|| format!("{file}::{title}"))
    }

    fn run_files(&self, switches: &[Switch], files: &[usize]) -> io::Result<Answer> {
        let (files, switch, limit) = self.terms(switches, files);
        self.test(&files, ("RATCHET_SWITCH", &switch), limit).map(|(answer, _)| answer)
    }

    fn run_picked(&self, switches: &[Switch], picked: &[Picked]) -> io::Result<Answer> {
        let (files, switch, limit) =
            self.terms(switches, &Vec::from_iter(picked.iter().map(|(file, _)| *file).collect::<BTreeSet<_>>()));
        // Of namesakes, the last one's limit holds.
        let mut only: Vec<_> =
            picked.iter().map(|(_, test)| (&test.name, step_limit([*test].into_iter(), SPARE_STEPS))).collect();
        only.sort_unstable();
        self.ask(&json!({"files": files, "only": only, "environment": {"RATCHET_SWITCH": switch}}), limit)
    }
}

/// In the runner's order.
fn named<'a>(files: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    Vec::from_iter(files.filter(|file| !file.is_empty()).collect::<BTreeSet<_>>())
}

impl Engine for Node<'_> {
    fn tests(&self) -> &[Test] {
        &self.tests
    }

    fn parts(&self) -> Vec<Test> {
        let named = |(file, test): Picked| Some(Test { name: self.name_of(file, &test.name)?, ..test.clone() });
        self.titles.all().filter_map(named).collect()
    }

    fn part_kills(&self, switch: Switch, name: &str) -> io::Result<bool> {
        let is_it = |(file, test): &Picked| {
            name.ends_with(&test.name) && self.name_of(*file, &test.name).as_deref() == Some(name)
        };
        let run = |switches: &[Switch], picked: &[Picked]| self.run_picked(switches, picked);
        self.titles.all().find(is_it).map_or(Ok(false), |test| self.titles.kills_alone(switch, test, &run))
    }

    fn run_whole(&self, switches: &[Switch]) -> io::Result<Answer> {
        self.run_files(switches, &Vec::from_iter(0..self.tests.len()))
    }

    fn runs_in_order(&self) -> bool {
        false
    }

    fn run(&self, switches: &[Switch], selection: &[usize]) -> io::Result<Answer> {
        let run_picked = |switches: &[Switch], picked: &[Picked]| self.run_picked(switches, picked);
        let may_pick = |files: &[usize]| switches.iter().any(|(_, arm)| *arm > 0) && self.titles.are_slow(files);
        // `files` were run together, and end at `ran` in the selection.
        let placed = |files: &[usize], answer: Answer, ran: usize| {
            let file_of = |title: &Option<String>| self.titles.file_with(title.as_ref()?, files);
            let named = |title: Option<String>| self.name_of(file_of(&title)?, &title?);
            match answer {
                Answer::Failed { log, name, .. } => {
                    let file = file_of(&name).unwrap_or(files[0]);
                    let culprit = selection.iter().position(|other| *other == file).unwrap_or_default();
                    Answer::Failed { culprit, ran, name: named(name), log }
                }
                Answer::Endless { name, .. } => Answer::Endless { ran, name: named(name) },
                answer => answer,
            }
        };
        if may_pick(&selection[..1])
            && let Some((at, kill)) = self.titles.guess(switches, selection, &run_picked)?
        {
            return Ok(placed(&selection[at..=at], kill, at + 1));
        }
        // A kept process can afford to try the likeliest file alone. Starting a new one costs more than most files.
        let alone = usize::from(self.idle.is_some());
        let mut ran = 0;
        for batch in [&selection[..alone], &selection[alone..]].into_iter().filter(|batch| !batch.is_empty()) {
            ran += batch.len();
            let picked = if may_pick(batch) { self.titles.pick(switches, batch, &run_picked)? } else { None };
            match placed(batch, picked.map_or_else(|| self.run_files(switches, batch), Ok)?, ran) {
                Answer::Passed => {}
                answer => return Ok(answer),
            }
        }
        Ok(Answer::Passed)
    }
}
