//! Small projects for the gate's tests, and questions about their runs.

use std::fs;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

pub use ratchet::project::{BASELINE, MANIFEST, RUNS};
use serde_json::{Value, json};

use crate::support::{BINARY, Folder, Ran};

pub const CONFIG: &str = ".ratchet/config.yaml";
pub const FEATURE: &str = ".ratchet/features/f.feature";
pub const SPEC: &str = ".ratchet/evals/specs/f.yaml";
pub const FIXTURE: &str = ".ratchet/evals/fixtures/box";
pub const COUNT: &str = "{id: count, kind: monotonic, active: true, measure: scenario-count}";

/// A project with a case `features/f#NAME` for each name and command, run in the fixture `box`.
pub fn with_checks(checks: &[(&str, &str)]) -> Folder {
    let binding = |run| json!({"kind": "deterministic", "fixture": "box", "check": {"run": run}});
    with_bindings(&checks.iter().map(|(name, run)| (*name, binding(run))).collect::<Vec<_>>())
}

/// A case with a null binding is unbound. Each binding is one line of the spec.
pub fn with_bindings(cases: &[(&str, Value)]) -> Folder {
    let scenario = |(name, _): &(&str, Value)| format!("  Scenario: {name}\n    Then {name} holds\n");
    let bound = cases.iter().filter(|(_, binding)| !binding.is_null());
    let folder = Folder::new();
    folder.write(FEATURE, format!("Feature: F\n{}", cases.iter().map(scenario).collect::<String>()));
    folder.write(SPEC, bound.map(|(name, binding)| format!("features/f#{name}: {binding}\n")).collect::<String>());
    folder.write(&format!("{FIXTURE}/data"), "one\n");
    folder
}

/// Cases `a` and `b` pass, until a file in the project root is called `break-a` or `break-b`.
pub fn two_cases() -> Folder {
    with_checks(&[("a", "test ! -e $RATCHET_PROJECT_ROOT/break-a"), ("b", "test ! -e $RATCHET_PROJECT_ROOT/break-b")])
}

/// A project with one active invariant `i`, whose other keys are `keys` in YAML's flow style.
pub fn with_invariant(keys: &str) -> Folder {
    let folder = Folder::new();
    folder.manifest(&[&format!("{{id: i, active: true, {keys}}}")]);
    folder
}

impl Folder {
    pub(super) fn manifest(&self, entries: &[&str]) -> &Self {
        self.write(
            MANIFEST,
            format!("invariants:\n{}", entries.iter().map(|e| format!("  - {e}\n")).collect::<String>()),
        )
    }

    /// The JSON of `eval run FLAGS`, which must exit with `status`.
    #[track_caller]
    pub(super) fn gated(&self, flags: &str, status: i32) -> Value {
        self.ratchet(&format!("eval run --json {flags}")).exits(status).json()
    }

    /// Runs the gate and makes that run the baseline.
    #[track_caller]
    pub(super) fn promoted(&self) -> &Self {
        self.ratchet("eval run");
        self.ratchet("eval baseline").exits(0);
        self
    }

    pub(super) fn without_lines(&self, path: &str, holding: &str) -> &Self {
        let text = self.read(path);
        assert!(text.contains(holding), "{path} has no {holding:?}");
        self.write(path, text.split_inclusive('\n').filter(|line| !line.contains(holding)).collect::<String>())
    }

    pub(super) fn started(&self, arguments: &str) -> Child {
        let mut command = self.command(BINARY);
        command.args(arguments.split(' ')).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }

    /// Every path, mode and content in the project, stored runs aside.
    pub(super) fn tree_listing(&self) -> String {
        let find = format!("find . -path ./{RUNS} -prune -o");
        self.sh(&format!(
            "{find} -print | sort; {find} -type f -perm -u+x -print; {find} -type f -exec cksum {{}} + | sort"
        ))
    }

    #[track_caller]
    pub(super) fn assert_no_scratch(&self) {
        let left: Vec<_> = fs::read_dir(self.tmp()).unwrap().map(|entry| entry.unwrap().file_name()).collect();
        assert!(left.is_empty(), "left in TMPDIR: {left:?}");
    }

    /// Waits for a command to write a process id to `path`.
    pub(super) fn pid_in(&self, path: &str) -> String {
        wait_until(path, || fs::read_to_string(self.path(path)).is_ok_and(|text| text.ends_with('\n')));
        self.read(path).trim().to_owned()
    }

    #[track_caller]
    pub(super) fn assert_ends(&self, pid: &str) {
        let is_gone = || {
            let pid = rustix::process::Pid::from_raw(pid.parse().unwrap()).unwrap();
            // Where the first process reaps nothing, as in many containers, the dead stay listed.
            let stat = fs::read_to_string(format!("/proc/{}/stat", pid.as_raw_pid())).unwrap_or_default();
            stat.contains(") Z ") || rustix::process::test_kill_process(pid).is_err()
        };
        wait_until(&format!("the end of process {pid}"), is_gone);
    }
}

#[track_caller]
pub fn wait_until(what: &str, holds: impl Fn() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < Duration::from_secs(120), "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

pub fn finished(child: Child) -> Ran {
    child.wait_with_output().unwrap().into()
}

/// One field of each item of a list, joined by spaces.
pub fn each(list: &Value, field: &str) -> String {
    let word = |item: &Value| item[field].as_str().map_or_else(|| item[field].to_string(), str::to_owned);
    list.as_array().unwrap().iter().map(word).collect::<Vec<_>>().join(" ")
}

/// The contributors that failed, joined by spaces.
pub fn objectors(run: &Value) -> String {
    let failed = run["contributors"].as_array().unwrap().iter().filter(|part| part["status"] == "fail");
    each(&failed.cloned().collect(), "id")
}

#[track_caller]
pub fn assert_holds(text: &Value, part: &str) {
    assert!(text.as_str().is_some_and(|text| text.contains(part)), "expected {part:?} in {text}");
}
