//! Projects to change, and checks on what the gate makes of a change.

use std::path::PathBuf;

use serde_json::Value;

use crate::support::{Folder, repository};

pub const MANIFEST: &str = ".ratchet/evals/invariants.yaml";

/// Where `.ci/install-integrity` has put the runners.
pub fn tools(inside: &str) -> PathBuf {
    let tools = std::env::var("RATCHET_CI_TOOLS").unwrap_or("target/tools".to_owned());
    let path = repository(&tools).join("integrity").join(inside);
    assert!(path.exists(), "{} is missing; run .ci/install-integrity", path.display());
    path
}

/// A manifest with one suite. `more` is further keys, as in ", replay: false".
pub fn with_suite<'a>(folder: &'a Folder, test: &str, more: &str) -> &'a Folder {
    let entry = format!("{{id: tests, kind: suite, active: true, test: {}{more}}}", Value::from(test));
    folder.write(".gitignore", "/.ratchet/evals/runs\n/target\n/node_modules\n/Cargo.lock\n");
    folder.write(MANIFEST, format!("invariants:\n  - {entry}\n"))
}

/// Commits the project to main, and starts a branch.
pub fn branch(folder: &Folder) {
    folder.commit().sh("git checkout -qb work");
}

/// Makes the working tree the base.
pub fn merge(folder: &Folder) {
    folder.commit().sh("git branch -f main");
}

/// What the report says besides its findings, a note to a line.
pub fn notes(report: &Value) -> String {
    let notes = report["integrity"]["notes"].as_array().into_iter().flatten();
    notes.map(|note| format!("{}\n", note.as_str().unwrap())).collect()
}

/// Back to main's files, on the branch.
pub fn undo(folder: &Folder) {
    folder.sh("git reset -q --hard main; git clean -qfd");
}

pub fn findings(report: &Value) -> &[Value] {
    report["integrity"]["findings"].as_array().unwrap_or_else(|| panic!("{report:#}"))
}

/// Each finding as "RULE PATH: MESSAGE".
pub fn said(report: &Value) -> String {
    let line = |found: &Value| {
        let [rule, path, message] = ["rule", "path", "message"].map(|key| found[key].as_str().unwrap());
        format!("{rule} {path}: {message}\n")
    };
    findings(report).iter().map(line).collect()
}

/// The run fails, and a finding says `expected`.
#[track_caller]
pub fn stopped(folder: &Folder, expected: &str) -> Value {
    let report = folder.ratchet("eval run --json").exits(1).json();
    assert!(said(&report).contains(expected), "expected {expected:?} in:\n{}\n{report:#}", said(&report));
    let integrity = report["contributors"].as_array().unwrap().iter().find(|each| each["id"] == "integrity");
    assert_eq!(integrity.unwrap()["status"], "fail");
    report
}

/// The suite is green, and only the comparison with the base stops the change. Undoes the change.
#[track_caller]
pub fn caught(folder: &Folder, expected: &str) {
    let report = stopped(folder, expected);
    assert_eq!(report["invariants"][0]["status"], "pass", "{report:#}");
    assert!(
        findings(&report).iter().all(|found| found["before"].is_string() && found["before"] != found["after"]),
        "{report:#}"
    );
    undo(folder);
}

/// The suite's own run gives no verdict. Undoes the change.
#[track_caller]
pub fn unevaluable(folder: &Folder, evidence: &str) {
    let report = folder.ratchet("eval run --json").exits(1).says(evidence).json();
    assert_eq!(report["invariants"][0]["status"], "unevaluable", "{report:#}");
    undo(folder);
}

/// The run passes with no sign-off.
#[track_caller]
pub fn passes(folder: &Folder) -> Value {
    let report = folder.ratchet("eval run --json").exits(0).json();
    assert_eq!(said(&report), "");
    assert!(report["integrity"]["base"].is_string());
    report
}

/// The suite fails, and the report holds `evidence`.
#[track_caller]
pub fn is_red(folder: &Folder, evidence: &str) {
    let report = folder.ratchet("eval run --json").exits(1).says(evidence).json();
    assert_eq!(report["invariants"][0]["status"], "fail", "{report:#}");
}

/// A project whose gate has an invariant of each cheap kind, bound scenarios, a fixture and a baseline.
pub fn gated(folder: &Folder) {
    folder
        .write(".gitignore", "/.ratchet/evals/runs\n*.log\n")
        .write("api.txt", "one\ntwo\n")
        .write("golden.txt", "one\ntwo\n");
    folder.write("count", "10").write("scripts/café.sh", "true\n").write(".ratchet/evals/fixtures/shop/price", "3\n");
    folder.write(".ratchet/config.yaml", "eval:\n  jury: {votes: 3}\n  protect: [scripts]\n");
    folder.write(
        MANIFEST,
        "invariants:
  - {id: api, kind: deterministic, active: true, check: {run: cat api.txt, pass: 'contains:one'}}
  - {id: shape, kind: snapshot, active: true, golden: golden.txt, produce: {run: cat api.txt}}
  - {id: count, kind: monotonic, active: true, measure: things, produce: {run: cat count}}
",
    );
    folder.write(
        ".ratchet/features/cart.feature",
        "Feature: Cart
  Scenario: Total
    Given a cart
      | pear |
      | plum |
    Then the total is 3
  Scenario Outline: Tax
    Then <net> costs <gross>
    Examples:
      | net | gross |
      | 10  | 12    |
      | 0   | 0     |
",
    );
    folder.write(
        ".ratchet/evals/specs/cart.yaml",
        "features/cart#total: {kind: deterministic, fixture: shop, check: {run: cat price, pass: 'contains:3'}}
features/cart#tax: {kind: deterministic, fixture: shop, check: {run: test -s price}}
",
    );
    folder.sh("$RATCHET eval run || true; $RATCHET eval baseline");
}

pub fn gated_branch() -> Folder {
    let folder = Folder::new();
    gated(&folder);
    branch(&folder);
    folder
}
