//! Python: pytest collects once, and each mutant runs in a fork.

use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde_json::json;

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
    step: "?!step()\n",
};
const SPARE_STEPS: u64 = 200_000;

struct Pytest {
    /// The collected tests. Last comes the whole run, which reaches what runs on import.
    tests: Vec<Test>,
    server: Server,
    time_limit: Duration,
}

pub fn open<'a>(setup: &'a Setup<'a>, workspace: &'a mut Workspace) -> io::Result<Option<Opened<'a>>> {
    let sites = schemata::sites(setup.mutants, |mutant| mutant.file.path.ends_with(".py"));
    let folder = setup.scratch.folder()?;
    std::fs::write(folder.join("_ratchet_runtime.py"), include_str!("_ratchet_runtime.py"))?;
    std::fs::write(folder.join("_ratchet_server.py"), include_str!("_ratchet_server.py"))?;
    for sites in schemata::by_file(&sites) {
        workspace.write(&sites[0].file.path, Some(&instrument(sites, setup, &folder)))?;
    }
    let started = Instant::now();
    let request = json!({"switch": switch_variable(None, 1 << 61), "tests": [], "steps": [], "file": null, "reach": folder.join("reach")});
    let server = serve(setup, workspace, folder)?;
    let mut tests = Vec::new();
    let answer = server.ask("collected", &request, setup.oracle.timeout, &mut tests);
    // What ran on import is told last.
    let (Answer::Passed, Some(on_import)) = (answer, tests.pop().filter(|_| !tests.is_empty())) else {
        return Ok(None);
    };
    let (whole, steps) = (started.elapsed(), on_import.steps + tests.iter().map(|test| test.steps).sum::<u64>());
    tests.push(Test { seconds: whole.as_secs_f64(), steps, is_everything: true, ..on_import });
    let engine = Box::new(Pytest { tests, server, time_limit: setup.oracle.time_limit(whole) });
    Ok(Some(Opened { engine, sites, unviable: Vec::new(), whole: None }))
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

impl Engine for Pytest {
    fn tests(&self) -> &[Test] {
        &self.tests
    }

    fn runs_in_order(&self) -> bool {
        true
    }

    fn run(&self, switch: Option<Switch>, selection: &[usize]) -> io::Result<Answer> {
        let everything = self.tests.last().expect("it was added last");
        let chosen = || selection.iter().map(|test| &self.tests[*test]);
        let names: Vec<&str> = chosen().filter(|test| !test.is_everything).map(|test| &*test.name).collect();
        let all = names.len() < selection.len();
        // Code that ran on import may have left its mark anywhere, so it has to be imported anew.
        let afresh = all || switch.is_some_and(|(site, _)| everything.sites.contains(&site));
        let switch = switch_variable(switch, step_limit(chosen().chain(afresh.then_some(everything)), SPARE_STEPS));
        let steps: Vec<u64> = chosen().map(|test| step_limit([test].into_iter(), SPARE_STEPS)).collect();
        // No names stand for all the tests.
        let ask = |names: &[&str], file: Option<&str>| {
            let request =
                json!({"switch": switch, "tests": names, "steps": &steps[..names.len()], "file": file, "reach": null});
            match self.server.ask(
                if afresh { "afresh" } else { "collected" },
                &request,
                self.time_limit,
                &mut Vec::new(),
            ) {
                Answer::Endless { .. } => {
                    Answer::Endless { ran: if names.is_empty() { selection.len() } else { names.len() } }
                }
                Answer::Failed { name, log, .. } => {
                    let culprit =
                        names.iter().position(|other| Some(*other) == name.as_deref()).unwrap_or(selection.len() - 1);
                    Answer::Failed { culprit, ran: culprit + 1, name, log }
                }
                answer => answer,
            }
        };
        // Collecting the likeliest file is cheaper than collecting them all.
        if let Some((file, _)) = names.first().filter(|_| afresh).and_then(|name| name.split_once("::")) {
            let in_file = names.iter().take_while(|name| name.starts_with(&format!("{file}::"))).count();
            match ask(&names[..in_file], Some(file)) {
                Answer::Failed { name: None, .. } => {}
                Answer::Passed if all || in_file < names.len() => {}
                answer => return Ok(answer),
            }
        }
        Ok(ask(if all { &[] } else { &names }, None))
    }
}
