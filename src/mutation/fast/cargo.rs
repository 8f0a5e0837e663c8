//! Rust: one build, then Cargo's test programs and doctests run directly.

use std::collections::{BTreeMap, HashMap};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, io};

use serde_json::Value;

use super::engine::{Answer, Engine, Opened, Setup, Switch, Test, note_reach, step_limit, switch_variable};
use super::schemata::{self, Dialect, Rewritten, Site};
use crate::mutation::oracle::{Attempt, memory_limit};
use crate::process::{self, Bash, Output, Request, Shell, quote};
use crate::sandbox::Workspace;

const RUST: Dialect = Dialect {
    expression: ["(if ?! { @ }", " else if ?! { @ }", " else { @ })"],
    statement: ["if ?! { @ }", " else if ?! { @ }", " else { @ }"],
    nothing: "",
    separator: " ",
};
/// The compiler reports borrow errors only once type errors are gone, and a crate at a time.
const BUILDS: usize = 8;
/// The harness cannot stop at a failure, so it is given few tests at a time.
const BATCH: usize = 24;

struct Cargo<'a> {
    memory: u64,
    time_limit: Duration,
    workspace: &'a Workspace,
    tests: Vec<Test>,
    /// For each test, the script that starts its program, and its name there unless it is all of the program.
    places: Vec<(PathBuf, Option<String>)>,
}

pub fn open<'a>(setup: &'a Setup<'a>, workspace: &'a mut Workspace) -> io::Result<Option<Opened<'a>>> {
    let mut sites = schemata::sites(setup.mutants, |mutant| mutant.file.path.ends_with(".rs"));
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
    let mut cargo =
        Cargo { memory: memory_limit(test.peak_memory), time_limit, workspace, tests: Vec::new(), places: Vec::new() };
    let mut passed: Vec<_> =
        fs::read_dir(&units)?.flatten().map(|unit| unit.path()).filter(|unit| unit.join("passed").exists()).collect();
    passed.sort_by_cached_key(|unit| unit.join("name").metadata().and_then(|found| found.modified()).ok());
    passed.iter().try_for_each(|unit| cargo.add_tests(unit))?;
    let whole = Some(Attempt { build: Some(Output { elapsed: building, ..test.clone() }), test: Some(test) });
    Ok(Some(Opened { engine: Box::new(cargo), sites, unviable, whole }))
}

/// Writes the sites into the copy, and drops what the compiler objects to until it builds.
fn build(
    setup: &Setup,
    workspace: &mut Workspace,
    sites: &mut Vec<Site>,
    unviable: &mut Vec<(usize, String)>,
) -> io::Result<bool> {
    let Some(top) = workspace.cargo_target().and_then(|target| Some(target.parent()?.to_owned())) else {
        return Ok(false);
    };
    for _ in 0..BUILDS {
        if sites.is_empty() {
            break;
        }
        workspace.reset()?;
        let mut files: HashMap<PathBuf, Rewritten> = HashMap::new();
        for sites in schemata::by_file(sites) {
            let rewritten = instrument(sites, setup);
            workspace
                .write(&sites[0].file.path, Some(&[&rewritten.text, &include_bytes!("runtime.rs.txt")[..]].concat()))?;
            files.insert(workspace.root().join(&sites[0].file.path), rewritten);
        }
        let mut stdout = Vec::new();
        let request =
            workspace.request(&setup.call.script(&["--no-run", "--message-format=json"], &[]), setup.oracle.timeout);
        if Bash.run(&request, &mut |bytes| stdout.extend_from_slice(bytes))?.succeeded() {
            return Ok(true);
        }
        let messages =
            stdout.split(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice::<Value>(line).ok());
        let before: usize = sites.iter().map(|site| site.mutants.len()).sum();
        for message in messages.filter(|message| message["message"]["level"] == "error") {
            blame(&message["message"], &top, &files, sites, unviable);
        }
        sites.retain(|site| !site.mutants.is_empty());
        if sites.iter().map(|site| site.mutants.len()).sum::<usize>() == before {
            break;
        }
    }
    Ok(false)
}

fn instrument(sites: &[Site], setup: &Setup) -> Rewritten {
    let tree = sites[0].file.parse().expect("it was parsed to be seeded");
    schemata::rewrite(sites, setup.mutants, &RUST, &|site| {
        let node = tree.root_node().descendant_for_byte_range(site.range.start, site.range.end);
        let depth = std::iter::successors(node, |node| node.parent()).filter(|node| node.kind() == "mod_item").count();
        format!("self::{}_ratchet::at({})", "super::".repeat(depth), site.number)
    })
}

/// An error inside a mutant's arm makes it unviable. Any other is the switch's doing, and frees the site from it.
fn blame(
    error: &Value,
    top: &Path,
    files: &HashMap<PathBuf, Rewritten>,
    sites: &mut [Site],
    unviable: &mut Vec<(usize, String)>,
) {
    let mut spans: Vec<&Value> = error["spans"].as_array().into_iter().flatten().collect();
    spans.sort_by_key(|span| span["is_primary"] != true);
    let places: Vec<(&Rewritten, usize)> = (spans.iter())
        .filter_map(|span| {
            Some((files.get(&top.join(span["file_name"].as_str()?))?, span["byte_start"].as_u64()? as usize))
        })
        .collect();
    let Some((file, offset)) = places.first() else { return };
    if let Some((index, _)) = file.arms.iter().find(|(_, range)| range.contains(offset)) {
        let is_new = sites.iter().any(|site| site.mutants.contains(index));
        sites.iter_mut().for_each(|site| site.mutants.retain(|other| other != index));
        // Arms of different types may each be fine alone.
        if is_new && !error["message"].as_str().is_some_and(|message| message.contains("incompatible types")) {
            unviable.push((*index, error["rendered"].as_str().unwrap_or_default().to_owned()));
        }
        return;
    }
    let around = places.iter().find_map(|(file, offset)| file.sites.iter().find(|(_, range)| range.contains(offset)));
    let nearest = || file.sites.iter().min_by_key(|(_, range)| range.start.abs_diff(*offset));
    if let Some((number, _)) = around.or_else(nearest) {
        sites.iter_mut().filter(|site| site.number == *number).for_each(|site| site.mutants.clear());
    }
}

impl Cargo<'_> {
    fn add_tests(&mut self, unit: &Path) -> io::Result<()> {
        let written = |file: &str| unit.join(file).metadata()?.modified();
        let seconds = written("passed")?.duration_since(written("name")?).unwrap_or_default().as_secs_f64();
        let program = fs::read_to_string(unit.join("name"))?;
        let program = program.rsplit_once('-').map_or(&*program, |(name, _hash)| name);
        let reach = fs::read_to_string(unit.join("reach")).unwrap_or_default();
        let mut threads: BTreeMap<&str, Test> = BTreeMap::new();
        for (thread, line) in reach.lines().filter_map(|line| line.split_once('\t')) {
            note_reach(threads.entry(thread).or_default(), line);
        }
        let steps = threads.values().map(|test| test.steps).sum();
        for (thread, test) in threads {
            let name = (thread != "main").then(|| thread.to_owned());
            let steps = if name.is_some() { test.steps } else { steps };
            self.tests.push(Test { name: format!("{program} {thread}"), seconds, steps, ..test });
            self.places.push((unit.join("again"), name));
        }
        Ok(())
    }
}

impl Engine for Cargo<'_> {
    fn tests(&self) -> &[Test] {
        &self.tests
    }

    fn runs_in_order(&self) -> bool {
        true
    }

    fn run(&self, _: usize, switch: Option<Switch>, selection: &[usize]) -> io::Result<Answer> {
        let together = |a: &usize, b: &usize| matches!((&self.places[*a], &self.places[*b]), ((a, Some(_)), (b, Some(_))) if a == b);
        let (likeliest, others) = selection.split_at(1);
        let mut ran = 0;
        for batch in [likeliest].into_iter().chain(others.chunk_by(together).flat_map(|same| same.chunks(BATCH))) {
            let names: Vec<&str> = batch.iter().filter_map(|test| self.places[*test].1.as_deref()).collect();
            let filter: String = names.iter().map(|name| format!(" {}", quote(name))).collect();
            let again = quote(&self.places[batch[0]].0.to_string_lossy());
            let script = if names.is_empty() { format!(". {again}") } else { format!(". {again} --exact{filter}") };
            let steps = step_limit(batch.iter().map(|test| &self.tests[*test]), 5_000_000);
            let request =
                self.workspace.request(&script, self.time_limit).env("RATCHET_SWITCH", switch_variable(switch, steps));
            let output =
                process::run(&Request { memory_limit: Some(self.memory), ..request.env("RUST_TEST_THREADS", "1") })?;
            let culprit = names.iter().position(|name| output.stdout.contains(&format!("\n    {name}\n"))).unwrap_or(0);
            match Answer::of(&output, ran + culprit, ran + batch.len()) {
                Answer::Passed => ran += batch.len(),
                answer => return Ok(answer),
            }
        }
        Ok(Answer::Passed)
    }
}
