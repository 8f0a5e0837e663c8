//! Python: pytest collects once, and each mutant runs in a fork.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::engine::{Answer, Engine, Opened, Setup, Switch, Test, step_limit, switch_variable};
use super::schemata::{self, Dialect, Site};
use super::server::Server;
use crate::mutation::languages::table::children;
use crate::process::quote;
use crate::sandbox::Workspace;

const PYTHON: Dialect = Dialect {
    expression: ["((@) if ?!", " else (@) if ?!", " else (@))"],
    statement: ["if ?!: @", "\nelif ?!: @", "\nelse: @"],
    nothing: "pass",
    separator: "\n",
    switch: "?!arms[@]",
    step: "?!step()\n",
};
const MODULES: [(&str, &str); 4] = [
    ("_ratchet_calls.py", include_str!("_ratchet_calls.py")),
    ("_ratchet_runtime.py", include_str!("_ratchet_runtime.py")),
    ("_ratchet_server.py", include_str!("_ratchet_server.py")),
    ("_ratchet_warmth.py", include_str!("_ratchet_warmth.py")),
];
/// Such a file costs little more to run than to import and collect.
const QUICK_FILE_SECONDS: f64 = 0.15;
const SPARE_STEPS: u64 = 200_000;

struct Pytest {
    /// The collected tests. Last comes the whole run, which reaches what runs on import.
    tests: Vec<Test>,
    server: Server,
    folder: PathBuf,
    time_limit: Duration,
}

pub fn open<'a>(setup: &'a Setup<'a>, workspace: &'a mut Workspace) -> io::Result<Option<Opened<'a>>> {
    let sites = schemata::sites(setup.mutants, |mutant| mutant.file.path.ends_with(".py"));
    let folder = setup.scratch.folder()?;
    MODULES.iter().try_for_each(|(name, code)| std::fs::write(folder.join(name), code))?;
    for sites in schemata::by_file(&sites) {
        workspace.write(&sites[0].file.path, Some(&instrument(sites, setup, &folder)))?;
    }
    let started = Instant::now();
    let request = recording(&[], &folder.join("reach"));
    let server = serve(setup, workspace, folder.clone())?;
    let mut tests = Vec::new();
    let answer = server.ask("collected", &request, setup.oracle.timeout, &mut tests);
    // What ran on import is told last.
    let (Answer::Passed, Some(on_import)) = (answer, tests.pop().filter(|_| !tests.is_empty())) else {
        return Ok(None);
    };
    let (whole, steps) = (started.elapsed(), on_import.steps + tests.iter().map(|test| test.steps).sum::<u64>());
    tests.push(Test { seconds: whole.as_secs_f64(), steps, is_everything: true, ..on_import });
    let engine = Box::new(Pytest { tests, server, folder, time_limit: setup.oracle.time_limit(whole) });
    Ok(Some(Opened { engine, sites, unviable: Vec::new(), whole: None }))
}

/// Asks what these tests reach, or all.
fn recording(names: &[&str], file: &Path) -> Value {
    const NO_LIMIT: u64 = 1 << 61;
    json!({"switch": switch_variable(&[], NO_LIMIT), "tests": names, "steps": vec![NO_LIMIT; names.len()], "reach": file})
}

fn instrument(sites: &[Site], setup: &Setup, modules: &Path) -> Vec<u8> {
    let mut text = schemata::rewrite(sites, setup.mutants, &PYTHON, &|_| "_ratchet_.".to_owned()).text;
    // Only a docstring and `__future__` imports must come first, and they hold no site.
    let tree = sites[0].file.parse().expect("it was parsed to be seeded");
    let must_lead = |node: &tree_sitter::Node| {
        let is_docstring =
            node.kind() == "expression_statement" && node.named_child(0).is_some_and(|only| only.kind() == "string");
        node.is_extra() || is_docstring || node.kind() == "future_import_statement"
    };
    let first =
        children(tree.root_node()).into_iter().find(|node| !must_lead(node)).map_or(0, |node| node.start_byte());
    let import = format!("__import__('sys').path.append({}); import _ratchet_runtime as _ratchet_\n", json!(modules));
    text.splice(first..first, import.bytes());
    text
}

fn serve(setup: &Setup, workspace: &Workspace, folder: PathBuf) -> io::Result<Server> {
    // After the user's own assignments, which may replace PYTHONPATH.
    let mut call = setup.call.clone();
    let assignments = call.head.iter().take_while(|word| word.contains('=')).count();
    call.head.insert(assignments, format!("PYTHONPATH=\"$PYTHONPATH\":{}", quote(&folder.to_string_lossy())));
    let request = workspace.request(&call.script(&["-p", "_ratchet_server"], &[]), setup.oracle.timeout);
    Server::start(request.env("PYTEST_DEBUG_TEMPROOT", &folder), folder)
}

impl Pytest {
    /// Code that ran on import may have left its mark anywhere, so it has to be imported anew.
    fn needs_an_import(&self, switches: &[Switch]) -> bool {
        switches.iter().any(|(site, _)| self.runs_on_load(*site))
    }

    fn ask(&self, switches: &[Switch], afresh: bool, mut request: Value) -> Answer {
        request["switch"] = switch_variable(switches, step_limit(self.tests.last().into_iter(), SPARE_STEPS)).into();
        self.server.ask(if afresh { "afresh" } else { "collected" }, &request, self.time_limit, &mut Vec::new())
    }
}

impl Engine for Pytest {
    fn tests(&self) -> &[Test] {
        &self.tests
    }

    fn runs_in_order(&self) -> bool {
        true
    }

    fn arrange(&self, site: usize, mut selection: Vec<usize>, killer: Option<&str>) -> Vec<usize> {
        // Where code runs on import, reach says little, and the file of a likely killer is the best guess.
        let likeliest = selection.first().map(|first| &*self.tests[*first].name);
        let file = killer.and_then(file_of).or(likeliest.and_then(file_of));
        let Some(file) = file.filter(|_| self.runs_on_load(site)) else { return selection };
        let is_in_file = |test: &usize| file_of(&self.tests[*test].name) == Some(file);
        let whole: Vec<usize> = (0..self.tests.len()).filter(is_in_file).collect();
        if whole.iter().map(|test| self.tests[*test].seconds).sum::<f64>() < QUICK_FILE_SECONDS {
            // Then one control serves all the kills in it.
            selection = if whole.len() * 2 < self.tests.len() { whole } else { Vec::new() };
        } else {
            let is_likely = |test: &usize| selection.contains(test) || Some(&*self.tests[*test].name) == killer;
            selection = whole.into_iter().filter(is_likely).collect();
            selection.sort_by_key(|test| (Some(&*self.tests[*test].name) != killer, self.tests[*test].cost_class()));
        }
        selection.push(self.tests.len() - 1);
        selection
    }

    fn run(&self, switches: &[Switch], selection: &[usize]) -> io::Result<Answer> {
        let everything = self.tests.len() - 1;
        let all = selection.contains(&everything);
        let afresh = all || self.needs_an_import(switches);
        let named = &selection[..selection.len() - usize::from(all)];
        let tests = || named.iter().map(|test| &self.tests[*test]);
        // Collecting one file is cheaper than collecting them all.
        let file = tests().next().and_then(|first| file_of(&first.name));
        let file = file.filter(|file| tests().all(|test| file_of(&test.name) == Some(file)));
        // No names stand for all the tests.
        let ask = |named: &[usize], file: Option<&str>, ran: usize| {
            let tests = || named.iter().map(|test| &self.tests[*test]);
            let names: Vec<&str> = tests().map(|test| &*test.name).collect();
            let steps: Vec<u64> = tests().map(|test| step_limit([test].into_iter(), SPARE_STEPS)).collect();
            match self.ask(switches, afresh, json!({"tests": names, "steps": steps, "file": file, "early": true})) {
                Answer::Endless { name, .. } => Answer::Endless { ran, name },
                Answer::Failed { name, log, .. } => {
                    let culprit = names.iter().position(|other| Some(*other) == name.as_deref()).unwrap_or(ran - 1);
                    // In a new import, quick tests run as they are collected, whatever their place in the selection.
                    Answer::Failed { culprit, ran: if afresh { ran } else { culprit + 1 }, name, log }
                }
                answer => answer,
            }
        };
        let first =
            if named.is_empty() || (all && file.is_none()) { Answer::Passed } else { ask(named, file, named.len()) };
        Ok(if all && matches!(first, Answer::Passed) { ask(&[], None, selection.len()) } else { first })
    }

    fn run_whole(&self, switches: &[Switch]) -> io::Result<Answer> {
        Ok(self.ask(switches, self.needs_an_import(switches), json!({"tests": [], "steps": []})))
    }

    fn reach_alone(&self, test: usize) -> Option<BTreeSet<usize>> {
        let (request, mut told) =
            (recording(&[&self.tests[test].name], &self.folder.join(format!("reach-{test}"))), Vec::new());
        let answer = self.server.ask("collected", &request, self.time_limit, &mut told);
        told.into_iter().next().filter(|_| matches!(answer, Answer::Passed)).map(|test| test.sites)
    }
}

fn file_of(test: &str) -> Option<&str> {
    test.split_once("::").map(|(file, _)| file)
}
