//! Python: pytest collects once, and each mutant runs in a fork.

use std::io::{self, BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use serde::Deserialize;
use serde_json::json;

use super::engine::{Answer, Engine, Opened, Setup, Switch, Test, step_limit, switch_variable};
use super::schemata::{self, Dialect, Site};
use crate::interrupt;
use crate::mutation::languages::table::children;
use crate::process::{Running, quote, starvation};
use crate::sandbox::Workspace;

const PYTHON: Dialect = Dialect {
    expression: ["((@) if ?!", " else (@) if ?!", " else (@))"],
    statement: ["if ?!: @", "\nelif ?!: @", "\nelse: @"],
    nothing: "pass",
    separator: "\n",
};

struct Pytest {
    /// The collected tests. Last comes the whole run, which reaches what runs on import.
    tests: Vec<Test>,
    server: Server,
    time_limit: Duration,
}

struct Server {
    process: Running,
    /// Holds its sockets.
    folder: PathBuf,
}

/// What a fork says.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Message {
    Started(i32),
    Reach(Test),
    Passed,
    Failed { test: Option<String>, log: String },
    Endless,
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
    let request =
        json!({"switch": switch_variable(None, 1 << 61), "tests": [], "file": null, "reach": folder.join("reach")});
    let server = Server::start(setup, workspace, folder)?;
    let mut tests = Vec::new();
    let answer = server.ask(false, &request, setup.oracle.timeout, &mut tests);
    // What ran on import is told last.
    let (Ok(Answer::Passed), Some(on_import)) = (answer, tests.pop().filter(|_| !tests.is_empty())) else {
        return Ok(None);
    };
    let (whole, steps) = (started.elapsed(), on_import.steps + tests.iter().map(|test| test.steps).sum::<u64>());
    tests.push(Test { seconds: whole.as_secs_f64(), steps, is_everything: true, ..on_import });
    let engine = Box::new(Pytest { tests, server, time_limit: setup.oracle.time_limit(whole) });
    Ok(Some(Opened { engine, sites, unviable: Vec::new(), whole: None }))
}

fn instrument(sites: &[Site], setup: &Setup, modules: &Path) -> Vec<u8> {
    let mut text =
        schemata::rewrite(sites, setup.mutants, &PYTHON, &|site| format!("_ratchet_.at({})", site.number)).text;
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

impl Server {
    fn start(setup: &Setup, workspace: &Workspace, folder: PathBuf) -> io::Result<Self> {
        // After the user's own assignments, which may replace PYTHONPATH.
        let mut call = setup.call.clone();
        let assignments = call.head.iter().take_while(|word| word.contains('=')).count();
        call.head.insert(assignments, format!("PYTHONPATH=\"$PYTHONPATH\":{}", quote(&folder.to_string_lossy())));
        let script = format!("exec >/dev/null 2>&1; {}", call.script(&["-p", "_ratchet_server"], &[]));
        let request = workspace.request(&script, setup.oracle.timeout).env("RATCHET_SERVER", &folder);
        Ok(Self { process: Running::start(&request.env("PYTEST_DEBUG_TEMPROOT", &folder))?, folder })
    }

    /// Has a fork run a request. Positions in the answer are 0, for the caller to fill in.
    fn ask(
        &self,
        afresh: bool,
        request: &serde_json::Value,
        limit: Duration,
        reach: &mut Vec<Test>,
    ) -> io::Result<Answer> {
        let started = Instant::now();
        let is_waiting = || {
            Ok::<_, io::Error>(started.elapsed() < limit && self.process.ending()?.is_none() && !interrupt::requested())
        };
        let mut stream = loop {
            match UnixStream::connect(self.folder.join(if afresh { "afresh" } else { "collected" })) {
                Err(error) if error.kind() != io::ErrorKind::InvalidInput && is_waiting()? => {
                    std::thread::sleep(Duration::from_millis(5));
                }
                connected => break connected?,
            }
        };
        stream.write_all(format!("{request}\n").as_bytes())?;
        stream.set_read_timeout(Some(Duration::from_millis(50)))?;
        let (mut stream, mut line, mut fork) = (BufReader::new(stream), Vec::new(), None);
        while is_waiting()? {
            match stream.read_until(b'\n', &mut line) {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => continue,
                read => read?,
            };
            match serde_json::from_slice(&std::mem::take(&mut line))? {
                Message::Started(pid) => fork = Pid::from_raw(pid),
                Message::Reach(test) => reach.push(test),
                Message::Passed => return Ok(Answer::Passed),
                Message::Endless => return Ok(Answer::Endless { ran: 0 }),
                Message::Failed { test, log } => {
                    let log = format!("exit code: 1\n\n--- stdout ---\n{log}\n");
                    return Ok(Answer::Failed { culprit: 0, ran: 0, name: test, log });
                }
            }
        }
        let Some(fork) = fork.filter(|_| started.elapsed() >= limit) else { return Ok(Answer::Unclear) };
        let answer = Answer::late(limit, starvation(fork), 0);
        kill_process(fork, Signal::KILL)?;
        Ok(answer)
    }
}

impl Engine for Pytest {
    fn tests(&self) -> &[Test] {
        &self.tests
    }

    fn runs_in_order(&self) -> bool {
        true
    }

    fn run(&self, _: usize, switch: Option<Switch>, selection: &[usize]) -> io::Result<Answer> {
        let everything = self.tests.last().expect("it was added last");
        let chosen = || selection.iter().map(|test| &self.tests[*test]);
        let names: Vec<&str> = chosen().filter(|test| !test.is_everything).map(|test| &*test.name).collect();
        let all = names.len() < selection.len();
        // Code that ran on import may have left its mark anywhere, so it has to be imported anew.
        let afresh = all || switch.is_some_and(|(site, _)| everything.sites.contains(&site));
        let switch = switch_variable(switch, step_limit(chosen().chain(afresh.then_some(everything)), 200_000));
        // No names stand for all the tests.
        let ask = |names: &[&str], file: Option<&str>| {
            let request = json!({"switch": switch, "tests": names, "file": file, "reach": null});
            match self.server.ask(afresh, &request, self.time_limit, &mut Vec::new()).unwrap_or(Answer::Unclear) {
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
