//! The ways in which a gate could go green by accident. None does, and none leaves anything behind.

use super::project::*;
use crate::support::{Folder, Ran};

const OUTLINE: &str =
    "  Scenario Outline: c\n    Then <n> holds\n    Examples:\n      | n |\n      | 1 |\n      | 2 |\n";

/// A green project with a baseline, outside git, so that nothing leans on `integrity`.
fn green() -> Folder {
    let folder = with_checks(&[("a", "echo a > data"), ("b", "true")]);
    folder.write(FEATURE, folder.read(FEATURE) + OUTLINE).write("golden", "").manifest(&[
        COUNT,
        "{id: quiet, kind: snapshot, active: true, golden: golden, produce: {run: cat golden}}",
        "{id: sound, kind: deterministic, active: true, check: {run: test -d .}}",
    ]);
    folder.promoted().gated("", 0);
    folder
}

#[track_caller]
fn after(change: impl Fn(&Folder) -> &Folder) -> Ran {
    let folder = green();
    let before = change(&folder).tree_listing();
    let ran = folder.ratchet("eval run").never_says("PASS");
    assert_eq!(folder.tree_listing(), before);
    folder.assert_no_scratch();
    ran
}

#[test]
fn a_misspelt_key() {
    after(|f| f.edit(MANIFEST, "invariants:", "invariant:")).exits(1).says("invariants.yaml:1").says("`invariants`");
    after(|f| f.edit(MANIFEST, "active", "actve")).exits(1).says("invariants.yaml:2: invariant `count`: `actve`");
    after(|f| f.edit(SPEC, "\"run\"", "\"rnu\"")).exits(2).says("f.yaml:1: case `features/f#a`").says("mean `run`");
    after(|f| f.write(CONFIG, "eval:\n  gates: {}\n")).exits(2).says("config.yaml:2").says("mean `gate`");
}

#[test]
fn a_broken_spec_file() {
    after(|f| f.write(".ratchet/evals/specs/more.yaml", "features/f#c: [\n")).exits(2).says("more.yaml:2");
}

#[test]
fn a_run_that_checks_nothing() {
    let folder = Folder::new();
    folder.ratchet("init").exits(0);
    assert_eq!(objectors(&folder.promoted().gated("", 1)), "substance");
    folder.write(FEATURE, "Feature: F\n  Scenario: unbound\n    Then it holds\n").promoted();
    folder.ratchet("eval run").exits(1).says("nothing was checked");
    folder.ratchet("eval run --gate ''").exits(1).says("nothing was checked");
    folder.assert_no_scratch();
}

#[test]
fn a_crashed_producer_against_an_empty_golden() {
    after(|f| f.edit(MANIFEST, "cat golden", "exit 3")).exits(1).says("could not be evaluated").says("exited 3");
    after(|f| f.edit(MANIFEST, "cat golden", "kill -9 $$")).exits(1).says("killed by signal 9");
}

#[test]
fn a_hanging_command() {
    after(|f| f.edit(MANIFEST, "test -d .}", "sleep 600}, timeout: 100ms")).exits(1).says("timed out after 100ms");
    after(|f| f.edit(SPEC, "true\"}", "sleep 600\"}, timeout: 100ms")).exits(1).says("timed out after 100ms");
}

#[test]
fn an_empty_or_conflicted_baseline() {
    after(|f| f.write(BASELINE, "")).exits(2).says("baseline.json: is empty").says("--no-baseline");
    after(|f| f.write(BASELINE, "{}")).exits(2).says("not a baseline");
    after(|f| f.edit(BASELINE, "  \"cases", "<<<<<<< HEAD\n  \"cases"))
        .exits(2)
        .says("baseline.json:3")
        .says("conflict");
    after(|f| f.write(BASELINE, &f.read(BASELINE)[..90])).exits(2).says("not a baseline");
}

#[test]
fn a_deleted_baseline() {
    let delete = |f: &Folder| std::fs::remove_file(f.path(BASELINE)).unwrap();
    after(|f| (delete(f), f).1).exits(1).says("baseline missing");
}

#[test]
fn a_baseline_case_now_skipped() {
    let said = "features/f#a: passed in the baseline and now is skipped";
    after(|f| f.edit(FEATURE, "  Scenario: a", "  @skip\n  Scenario: a")).exits(1).says(said);
    after(|f| f.write(CONFIG, "eval: {skip: ['*#a']}")).exits(1).says(said);
}

#[test]
fn a_baseline_case_now_unbound() {
    after(|f| f.without_lines(SPEC, "f#a")).exits(1).says("features/f#a: passed in the baseline and now is unbound");
}

#[test]
fn a_baseline_case_swapped_for_an_easier_one() {
    after(|f| f.edit(FEATURE, "Scenario: a", "Scenario: z").edit(SPEC, "f#a", "f#z").edit(SPEC, "echo a > data", ":"))
        .exits(1)
        .says("features/f#a: passed in the baseline and is gone");
}

#[test]
fn a_dropped_examples_row() {
    after(|f| f.without_lines(FEATURE, "| 2 |")).exits(1).says("current 3 < baseline 4");
    after(|f| f.edit(FEATURE, "| 2 |", "# | 2 |")).exits(1).says("current 3 < baseline 4");
    after(|f| f.edit(FEATURE, "    Examples", "    @skip\n    Examples")).exits(1).says("current 2 < baseline 4");
}

#[test]
fn an_interrupted_run() {
    let hang = "sleep 600 & echo $! > $TMPDIR/../pid; wait";
    for (signal, file, command) in
        [("INT", SPEC, "true"), ("TERM", MANIFEST, "test -d ."), ("INT", MANIFEST, "cat golden")]
    {
        let folder = green();
        let before = folder.edit(file, command, hang).tree_listing();
        let running = folder.started("eval run");
        let sleeper = folder.pid_in("../pid");
        folder.sh(&format!("kill -{signal} {}", running.id()));
        finished(running).exits(130).says("interrupted").never_says("PASS");
        folder.assert_ends(&sleeper);
        folder.ratchet("eval report --check").exits(1).says("interrupted");
        folder.ratchet("eval baseline --force").exits(2).says("interrupted");
        assert_eq!(folder.tree_listing(), before);
        folder.assert_no_scratch();
    }
}
