//! JavaScript and TypeScript: one process a mutant, given only the test files that reach it.

use std::path::Path;
use std::time::Duration;
use std::{fs, io};

use super::engine::{Answer, Engine, Opened, Setup, Switch, Test, note_reach, step_limit, switch_variable};
use super::schemata::{self, Dialect};
use crate::mutation::mutant::Mutant;
use crate::mutation::oracle::memory_limit;
use crate::process::{self, Output, Request, quote};
use crate::runners::call::{PlainCall, Runner};
use crate::sandbox::Workspace;
use crate::{parallel, source};

/// An expression begins with a name, as a bracket could join it to a line that has no semicolon.
const JAVASCRIPT: Dialect = Dialect {
    expression: [" _ratchet_is(?!?(@)", ":?!?(@)", ":(@))"],
    statement: ["if(?!){@}", "else if(?!){@}", "else{@}"],
    nothing: "",
    separator: " ",
};
/// Declarations are hoisted, so they can follow the code.
const RUNTIME: &str = "
function _ratchet_is(value) { return value }
function _ratchet_at(site) { return (globalThis._ratchet_ || process._ratchet_ || (() => 0))(site) }
";
const EXTENSIONS: [&str; 8] = ["js", "cjs", "mjs", "jsx", "ts", "cts", "mts", "tsx"];

struct Node<'a> {
    setup: &'a Setup<'a>,
    workspace: &'a Workspace,
    /// Without the test files. A test with no name is all that the runner finds by itself.
    call: PlainCall,
    options: String,
    memory: u64,
    tests: Vec<Test>,
}

pub fn open<'a>(setup: &'a Setup<'a>, workspace: &'a mut Workspace) -> io::Result<Option<Opened<'a>>> {
    let sites = schemata::sites(setup.mutants, |mutant: &Mutant| source::has_extension(&mutant.file.path, &EXTENSIONS));
    for sites in schemata::by_file(&sites) {
        let text =
            schemata::rewrite(sites, setup.mutants, &JAVASCRIPT, &|site| format!("_ratchet_at({})", site.number)).text;
        workspace.write(&sites[0].file.path, Some(&[&text, RUNTIME.as_bytes()].concat()))?;
    }
    let folder = setup.scratch.folder()?;
    fs::write(folder.join("preload.cjs"), include_str!("preload.cjs"))?;
    let options = format!(
        "--require {} {}",
        serde_json::json!(folder.join("preload.cjs")),
        std::env::var("NODE_OPTIONS").unwrap_or_default()
    );
    let (call, files) = split_off_files(setup.call, workspace.root());
    let mut node = Node { setup, workspace, call, options, memory: u64::MAX, tests: Vec::new() };
    let files: Vec<(usize, String)> = files.into_iter().enumerate().collect();
    let tests = parallel::map(&mut vec![(); setup.jobs], &files, |(), (number, name)| {
        let reach = folder.join(number.to_string());
        let output = process::run(&node.request(&[name], setup.oracle.timeout).env("RATCHET_REACH", &reach))
            .ok()
            .filter(Output::succeeded)?;
        let mut test = Test { name: name.clone(), seconds: output.elapsed.as_secs_f64(), ..Test::default() };
        fs::read_to_string(reach).unwrap_or_default().lines().for_each(|line| note_reach(&mut test, line));
        Some((test, output.peak_memory))
    });
    let Some((tests, peaks)) = tests.into_iter().collect::<Option<(_, Vec<_>)>>() else { return Ok(None) };
    (node.tests, node.memory) = (tests, memory_limit(peaks.iter().sum()));
    Ok(Some(Opened { engine: Box::new(node), sites, unviable: Vec::new(), whole: None }))
}

/// The call without the test files that it names, and those files; or the call as it is, and one nameless file.
fn split_off_files(call: &PlainCall, root: &Path) -> (PlainCall, Vec<String>) {
    let (mut rest, mut files) = (PlainCall { arguments: Vec::new(), ..call.clone() }, Vec::new());
    let takes_files = matches!(call.runner, Runner::Mocha | Runner::Tape | Runner::Node);
    for (position, word) in call.arguments.iter().enumerate() {
        let before = position.checked_sub(1).map_or("", |before| &call.arguments[before]);
        let is_value = before.starts_with('-') && !before.contains('=') && before != "--test";
        let found =
            if takes_files && !is_value && !word.starts_with('-') { files_named(word, root) } else { Vec::new() };
        rest.arguments.extend(found.is_empty().then(|| word.clone()));
        files.extend(found);
    }
    if files.is_empty() { (call.clone(), vec![String::new()]) } else { (rest, files) }
}

fn files_named(word: &str, root: &Path) -> Vec<String> {
    let pattern = shlex::split(word).unwrap_or_default().concat();
    let pattern = pattern.trim_start_matches("./").trim_end_matches('/');
    let pattern = if root.join(pattern).is_dir() { format!("{pattern}/*.{{js,cjs,mjs}}") } else { pattern.to_owned() };
    let Ok(glob) =
        globset::GlobBuilder::new(&pattern).literal_separator(true).build().map(|glob| glob.compile_matcher())
    else {
        return Vec::new();
    };
    let walk = ignore::WalkBuilder::new(root)
        .standard_filters(false)
        .hidden(true)
        .filter_entry(|entry| entry.file_name() != "node_modules")
        .build();
    let paths = walk.flatten().filter_map(|entry| Some(entry.path().strip_prefix(root).ok()?.to_str()?.to_owned()));
    let mut paths: Vec<String> =
        paths.filter(|path| glob.is_match(path) && source::has_extension(path, &EXTENSIONS)).collect();
    paths.sort();
    paths
}

impl Node<'_> {
    fn request(&self, files: &[&str], timeout: Duration) -> Request {
        let stop_early: &[&str] = match self.call.runner {
            Runner::Mocha | Runner::Jest => &["--bail"],
            _ => &[],
        };
        let files: String =
            files.iter().filter(|file| !file.is_empty()).map(|file| format!(" {}", quote(file))).collect();
        let request = self
            .workspace
            .request(&format!("{} {files} {}", self.call.script(&[], &[]), stop_early.join(" ")), timeout);
        let request = request
            .env("NODE_OPTIONS", &self.options)
            .env("NODE_COMPILE_CACHE", self.setup.scratch.path().join("node"));
        let request =
            if self.call.runner == Runner::Tape { request.env("RATCHET_STOP_AT_NOT_OK", "1") } else { request };
        Request { memory_limit: Some(self.memory), ..request }
    }
}

impl Engine for Node<'_> {
    fn tests(&self) -> &[Test] {
        &self.tests
    }

    fn runs_in_order(&self) -> bool {
        false
    }

    fn run(&self, _: usize, switch: Option<Switch>, selection: &[usize]) -> io::Result<Answer> {
        // Starting Node is the larger cost, so the files share a process, in their own order.
        let mut ordered = selection.to_vec();
        ordered.sort_unstable();
        let tests = || ordered.iter().map(|test| &self.tests[*test]);
        let whole = Duration::from_secs_f64(self.tests.iter().map(|test| test.seconds).sum());
        let (timeout, steps) = (self.setup.oracle.time_limit(whole), step_limit(tests(), 5_000_000));
        let files: Vec<&str> = tests().map(|test| &*test.name).collect();
        let output =
            process::run(&self.request(&files, timeout).env("RATCHET_SWITCH", switch_variable(switch, steps)))?;
        Ok(Answer::of(&output, 0, selection.len()))
    }
}
