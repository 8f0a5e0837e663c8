//! What Cargo can tell the harness: which code a test command compiles.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde_json::Value;

use super::mutant::{Mutant, SourceFile};
use super::oracle::Oracle;
use crate::process::{self, Bash, Shell};
use crate::runners::call::{PlainCall, Runner};
use crate::sandbox::Workspace;

fn call_of(oracle: &Oracle) -> Option<&PlainCall> {
    oracle.call.as_ref().filter(|call| matches!(call.runner, Runner::CARGO | Runner::NEXTEST))
}

/// Sets a copy up for many builds. `built` is another copy, whose dependencies this one need not build again.
pub fn prepare(oracle: &Oracle, workspace: &mut Workspace, built: Option<&Workspace>) -> io::Result<()> {
    if call_of(oracle).is_none() {
        return Ok(());
    }
    // Under `deny(warnings)` an unused variable would make a mutant unviable. Dependencies are built as they were.
    if std::env::var_os("RUSTC_WORKSPACE_WRAPPER").is_none() {
        let wrapper = workspace.script("rustc-wrapper", "#!/bin/sh\nexec \"$@\" --cap-lints=warn\n")?;
        workspace.set_env("RUSTC_WORKSPACE_WRAPPER", wrapper);
    }
    // Nobody debugs these programs, and they build in two thirds of the time.
    workspace.set_env("CARGO_PROFILE_DEV_DEBUG", "0");
    workspace.set_env("CARGO_PROFILE_TEST_DEBUG", "0");
    built.map_or(Ok(()), |built| workspace.seed_builds(built))
}

/// What a test command compiles.
pub struct Build {
    /// Each compiled file, from the project root, and the `cfg`s of its package.
    files: HashMap<PathBuf, HashSet<String>>,
    target: HashSet<String>,
}

impl Build {
    pub fn has(&self, file: &SourceFile) -> bool {
        self.files.contains_key(Path::new(&file.path))
    }

    /// False for Rust in a file or under a `cfg` that the build leaves out.
    pub fn compiles(&self, mutant: &Mutant) -> bool {
        let Some(set) = self.files.get(Path::new(&mutant.file.path)) else { return !mutant.file.path.ends_with(".rs") };
        // The library is built both for its own tests and for the others.
        let holds_with = |test: bool| {
            let is_set = |name: &str| set.contains(name) || self.target.contains(name) || (test && name == "test");
            let compact = |condition: &String| condition.split_whitespace().collect::<String>();
            mutant.conditions.iter().all(|condition| holds(&mut &*compact(condition), &is_set))
        };
        holds_with(false) || holds_with(true)
    }

    /// None if Cargo does not say.
    pub fn of(oracle: &Oracle, workspace: &Workspace) -> Option<Self> {
        let call = call_of(oracle)?;
        let format = if call.runner == Runner::CARGO { "--message-format=json" } else { "--cargo-message-format=json" };
        let mut stdout = Vec::new();
        let request = workspace.request(&call.script(&["--no-run", format], &[]), oracle.timeout);
        Bash.run(&request, &mut |bytes| stdout.extend_from_slice(bytes)).ok().filter(process::Output::succeeded)?;
        let messages: Vec<Value> =
            stdout.split(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok()).collect();
        let strings = |list: &Value| {
            list.as_array()
                .into_iter()
                .flatten()
                .filter_map(|item| item.as_str().map(str::to_owned))
                .collect::<Vec<_>>()
        };
        let top = workspace.cargo_target()?.parent()?.to_owned();
        let mut files: HashMap<PathBuf, HashSet<String>> = HashMap::new();
        let is_local = |message: &&Value| message["package_id"].as_str().is_some_and(|id| id.contains("path+file"));
        for artifact in messages.iter().filter(is_local).filter(|message| message["reason"] == "compiler-artifact") {
            let scripts = messages.iter().filter(|message| message["package_id"] == artifact["package_id"]);
            let features = strings(&artifact["features"]).into_iter().map(|feature| format!("feature=\"{feature}\""));
            let set: Vec<String> = features.chain(scripts.flat_map(|script| strings(&script["cfgs"]))).collect();
            for source in strings(&artifact["filenames"]).iter().flat_map(|output| sources_of(Path::new(output))) {
                let source = top.join(source).canonicalize().unwrap_or_default();
                if let Ok(inside) = source.strip_prefix(workspace.root()) {
                    files.entry(inside.to_owned()).or_default().extend(set.iter().cloned());
                }
            }
        }
        let assignments: Vec<&str> =
            call.head.iter().map(String::as_str).take_while(|word| word.contains('=')).collect();
        let print = format!("{}\nrustc --print cfg $RUSTFLAGS", assignments.join(" "));
        let target =
            process::run(&workspace.request(&print, oracle.timeout)).ok().filter(process::Output::succeeded)?;
        (!files.is_empty()).then(|| Self { files, target: target.stdout.lines().map(str::to_owned).collect() })
    }
}

/// The files that went into a compiler's output, from the dep-info beside it.
fn sources_of(output: &Path) -> Vec<String> {
    let stem = output.file_stem().unwrap_or_default().to_string_lossy();
    let stem = if output.extension().is_some() { stem.strip_prefix("lib").unwrap_or(&stem) } else { &stem };
    let info = fs::read_to_string(output.with_file_name(format!("{stem}.d"))).unwrap_or_default();
    info.lines().filter_map(|line| Some(line.strip_suffix(':')?.replace("\\ ", " "))).collect()
}

/// Evaluates the `cfg` predicate at the start of `text`, which has no white space, and moves past it.
fn holds(text: &mut &str, is_set: &dyn Fn(&str) -> bool) -> bool {
    let (name, rest) = text.split_at(text.find(['(', ',', ')']).unwrap_or(text.len()));
    *text = rest;
    let Some(inside) = rest.strip_prefix('(') else { return name == "true" || is_set(name) };
    *text = inside;
    let mut parts = Vec::new();
    while !text.is_empty() && !text.starts_with(')') {
        parts.push(holds(text, is_set));
        *text = text.strip_prefix(',').unwrap_or(text);
    }
    *text = text.strip_prefix(')').unwrap_or(text);
    match name {
        "not" => !parts.contains(&true),
        "any" => parts.contains(&true),
        _ => !parts.contains(&false),
    }
}
