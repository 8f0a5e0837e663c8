//! Python: pytest collects once, and each mutant runs in a fork.

use std::io::{self, BufRead, BufReader, Write};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::json;

use super::engine::{Answer, Engine, Opened, Setup, Switch, Test, allowance, switch_variable};
use super::schemata::{self, Dialect, Site};
use crate::mutation::languages::table::children;
use crate::process::{Running, quote};
use crate::sandbox::Workspace;
use crate::{interrupt, parallel};

const PYTHON: Dialect = Dialect {
    expression: ["((@) if ?!", " else (@) if ?!", " else (@))"],
    statement: ["if ?!: @", "\nelif ?!: @", "\nelse: @"],
    nothing: "pass",
    separator: "\n",
};
const STEP_LIMIT_STATUS: i32 = 86;

struct Pytest {
    /// The collected tests. Last comes the whole run, which reaches what runs on import.
    tests: Vec<Test>,
    servers: Vec<Mutex<Server>>,
}

struct Server {
    process: Running,
    before_import: BufReader<UnixStream>,
    after_collection: BufReader<UnixStream>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Message {
    collected: Option<usize>,
    test: Option<Test>,
    culprit: Option<usize>,
    log: String,
    exit: Option<i32>,
}

pub fn open<'a>(setup: &'a Setup<'a>, workspace: &'a mut Workspace) -> io::Result<Option<Opened<'a>>> {
    let sites = schemata::sites(setup.mutants, |mutant| mutant.file.path.ends_with(".py"));
    let modules = setup.scratch.folder()?;
    std::fs::write(modules.join("_ratchet_runtime.py"), include_str!("_ratchet_runtime.py"))?;
    std::fs::write(modules.join("_ratchet_server.py"), include_str!("_ratchet_server.py"))?;
    for sites in schemata::by_file(&sites) {
        workspace.write(&sites[0].file.path, Some(&instrument(sites, setup, &modules)))?;
    }
    let opening = Instant::now();
    let started = parallel::each(&mut vec![(); setup.jobs], |()| Server::start(setup, workspace, &modules).ok());
    let Some(mut started) = started.into_iter().collect::<Option<Vec<_>>>() else { return Ok(None) };
    let (server, greeting) = &mut started[0];
    let all: Vec<usize> = (0..greeting.collected.unwrap_or(0)).collect();
    let request = json!({"switch": switch_variable(None, 1 << 61), "seconds": setup.oracle.timeout.as_secs(), "tests": all, "record": true});
    let Ok(replies) = server.ask(false, &request) else { return Ok(None) };
    let mut tests: Vec<Test> = replies.into_iter().filter_map(|reply| reply.test).collect();
    let Some(on_import) = greeting.test.take().filter(|_| !all.is_empty() && tests.len() == all.len()) else {
        return Ok(None);
    };
    let steps = on_import.steps + tests.iter().map(|test| test.steps).sum::<u64>();
    // Code that ran on import may have left its mark anywhere, so only a whole run can judge it.
    tests.iter_mut().for_each(|test| test.sites.retain(|site| !on_import.sites.contains(site)));
    tests.push(Test { seconds: opening.elapsed().as_secs_f64(), steps, ..on_import });
    let servers = started.into_iter().map(|(server, _)| Mutex::new(server)).collect();
    Ok(Some(Opened { engine: Box::new(Pytest { tests, servers }), sites, unviable: Vec::new(), whole: None }))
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
    /// The server, and what it said once it had collected the tests.
    fn start(setup: &Setup, workspace: &Workspace, modules: &Path) -> io::Result<(Self, Message)> {
        let folder = setup.scratch.folder()?;
        let listener = UnixListener::bind(folder.join("s"))?;
        listener.set_nonblocking(true)?;
        // After the user's own assignments, which may replace PYTHONPATH.
        let mut call = setup.call.clone();
        let assignments = call.head.iter().take_while(|word| word.contains('=')).count();
        call.head.insert(assignments, format!("PYTHONPATH=\"$PYTHONPATH\":{}", quote(&modules.to_string_lossy())));
        let script = format!("exec >/dev/null 2>&1; {}", call.script(&["-p", "_ratchet_server"], &[]));
        let request = workspace.request(&script, setup.oracle.timeout).env("RATCHET_SERVER", folder.join("s"));
        let process = Running::start(&request.env("PYTEST_DEBUG_TEMPROOT", &folder))?;
        let started = Instant::now();
        let greeted = || loop {
            if let Ok((stream, _)) = listener.accept() {
                stream.set_nonblocking(false)?;
                stream.set_read_timeout(Some(Duration::from_millis(100)))?;
                let mut connection = BufReader::new(stream);
                return receive(&mut connection).map(|greeting| (connection, greeting));
            }
            if process.ending()?.is_some() || started.elapsed() > setup.oracle.timeout || interrupt::requested() {
                return Err(io::ErrorKind::TimedOut.into());
            }
            std::thread::sleep(Duration::from_millis(2));
        };
        let mut both = [greeted()?, greeted()?];
        both.sort_by_key(|(_, greeting)| greeting.collected);
        let [(before_import, _), (after_collection, greeting)] = both;
        Ok((Self { process, before_import, after_collection }, greeting))
    }

    /// The replies to one request. The last says how the fork ended.
    fn ask(&mut self, whole_run: bool, request: &serde_json::Value) -> io::Result<Vec<Message>> {
        if self.process.ending()?.is_some() {
            return Err(io::ErrorKind::BrokenPipe.into());
        }
        let connection = if whole_run { &mut self.before_import } else { &mut self.after_collection };
        connection.get_mut().write_all(format!("{request}\n").as_bytes())?;
        let mut replies: Vec<Message> = Vec::new();
        while replies.last().is_none_or(|reply| reply.exit.is_none()) {
            replies.push(receive(connection).inspect_err(|_| self.process.stop())?);
        }
        Ok(replies)
    }
}

fn receive(connection: &mut BufReader<UnixStream>) -> io::Result<Message> {
    let mut line = Vec::new();
    loop {
        match connection.read_until(b'\n', &mut line) {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock && !interrupt::requested() => {}
            read => return read.and_then(|_| Ok(serde_json::from_slice(&line)?)),
        }
    }
}

impl Engine for Pytest {
    fn tests(&self) -> &[Test] {
        &self.tests
    }

    fn run(&self, worker: usize, switch: Option<Switch>, selection: &[usize]) -> io::Result<Answer> {
        let whole_run = selection.contains(&(self.tests.len() - 1));
        let (timeout, steps) = allowance(selection.iter().map(|test| &self.tests[*test]), 1_000_000);
        let request = json!({"switch": switch_variable(switch, steps), "seconds": timeout.as_secs(), "tests": selection, "record": false});
        let Ok(replies) = self.servers[worker].lock().unwrap().ask(whole_run, &request) else {
            return Ok(Answer::Unclear);
        };
        let failure = replies.iter().find_map(|reply| Some((reply.culprit?, &reply.log)));
        let failed = |culprit: usize, log: &str| Answer::Failed {
            culprit,
            ran: culprit + 1,
            log: format!("exit code: 1\n\n--- stdout ---\n{log}\n"),
        };
        Ok(match (failure, replies.last().and_then(|reply| reply.exit)) {
            (Some((culprit, log)), _) => failed(culprit, log),
            (None, Some(0)) => Answer::Passed,
            (None, Some(STEP_LIMIT_STATUS)) => Answer::Endless { ran: selection.len() },
            (None, Some(1..=4)) if whole_run => failed(0, "pytest could not import or collect the tests"),
            (None, _) => Answer::Unclear,
        })
    }
}
