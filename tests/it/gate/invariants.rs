//! The deterministic, monotonic and snapshot kinds, and `eval golden`.

use serde_json::{Value, json};

use super::project::*;
use crate::support::Folder;

/// The status and evidence of the first invariant, after checking that the exit status agrees.
#[track_caller]
fn outcome(folder: &Folder) -> String {
    let ran = folder.ratchet("eval run --json");
    let first: &Value = &ran.json()["invariants"][0];
    ran.exits(i32::from(first["status"] != "pass"));
    format!("{}: {}", first["status"].as_str().unwrap(), first["evidence"].as_str().unwrap())
}

#[track_caller]
fn assert_outcome(folder: &Folder, start: &str) {
    let outcome = outcome(folder);
    assert!(outcome.starts_with(start), "expected {start:?}, got {outcome:?}");
}

#[test]
fn a_predicate_passes_fails_or_gives_no_answer() {
    for (check, expected) in [
        ("run: test -d .ratchet", "pass: pass condition met (exit-zero)"),
        ("run: echo ok, pass: 'contains:ok'", "pass: pass condition met (contains:ok)"),
        ("run: echo no, pass: ok", "fail: predicate failed (pass-condition-unmet): no"),
        ("run: echo ok; echo why >&2; exit 1, pass: ok", "fail: predicate failed (nonzero-exit): why"),
        ("run: no-such-program", "unevaluable: predicate could not be evaluated: it exited 127"),
        ("run: .ratchet/evals/invariants.yaml", "unevaluable: predicate could not be evaluated: it exited 126"),
    ] {
        assert_outcome(&with_invariant(&format!("kind: deterministic, check: {{{check}}}")), expected);
    }
}

#[test]
fn active_invariants_run_in_declared_order_and_inert_ones_never() {
    let entry = |id, active| {
        format!("{{id: {id}, kind: deterministic, active: {active}, check: {{run: echo {id} >> log; false}}}}")
    };
    let folder = Folder::new();
    let run = folder.manifest(&[&entry("z", true), &entry("m", false), &entry("a", true)]).gated("", 1);
    assert_eq!((each(&run["invariants"], "id"), folder.read("log")), ("z a".to_owned(), "z\na\n".to_owned()));
    assert_eq!(run["contributors"][2], json!({"id": "invariants", "status": "fail", "failing": ["z", "a"]}));
    folder.ratchet("eval report").says("invariant a: failed  .ratchet/evals/invariants.yaml:4");
}

#[test]
fn the_report_leads_with_invariants_then_regressions_then_cases() {
    let folder = two_cases();
    folder.write("break-a", "").promoted().write("break-b", "");
    folder.manifest(&["{id: i, kind: deterministic, active: true, check: {run: 'false'}}"]);
    let text = folder.ratchet("eval run").exits(1).stdout;
    let places = ["invariant i", "regression features/f#b", "case features/f#a"].map(|part| text.find(part).unwrap());
    assert!(places.is_sorted(), "{text}");
}

#[test]
fn scenario_count_needs_a_baseline_and_may_only_grow() {
    let folder = two_cases();
    let first = &folder.manifest(&[COUNT]).gated("", 1)["invariants"][0];
    assert_eq!(first["measure"], "scenario-count: 2 (baseline missing)");
    assert_eq!(first["evidence"], "baseline measure for 'scenario-count' was missing (no baseline run)");
    folder.promoted().write(".ratchet/features/g.feature", "Feature: G\n@skip\nScenario: c\n");
    assert_outcome(&folder, "pass: current 3 ≥ baseline 2");
    folder.promoted().sh("rm .ratchet/features/g.feature");
    assert_outcome(&folder, "fail: current 2 < baseline 3");
}

#[test]
fn an_unknown_measure_is_unevaluable() {
    let expected = "unevaluable: unknown measure 'scenario_count'; did you mean `scenario-count`?";
    assert_outcome(&with_invariant("kind: monotonic, measure: scenario_count"), expected);
}

fn measured(keys: &str, first: &str) -> Folder {
    let folder = with_invariant(&format!("kind: monotonic, measure: m, {keys}"));
    folder.write("measure.sh", first).promoted();
    folder
}

#[test]
fn a_commands_number_is_compared_in_its_direction_and_tolerance() {
    let up = measured("tolerance: 0.1, produce: {run: . ./measure.sh}", "echo 80.3%");
    let down = measured("direction: down, produce: {run: . ./measure.sh}", "echo 5");
    for (folder, now, expected) in [
        (&up, "81", "pass: current 81 ≥ baseline 80.3"),
        (&up, "80.2", "pass: current 80.2 < baseline 80.3 (tolerance 0.1)"),
        (&up, "80.19", "fail"),
        (&down, "5", "pass: current 5 ≤ baseline 5"),
        (&down, "-1", "pass"),
        (&down, "6", "fail: current 6 > baseline 5"),
    ] {
        assert_outcome(folder.write("measure.sh", format!("echo ' {now} '")), expected);
    }
}

#[test]
fn no_number_is_never_zero() {
    let folder = measured("direction: down, produce: {run: . ./measure.sh}", "echo 5");
    for script in
        ["true", "echo 0; exit 1", "echo 0; kill -9 $$", "echo NaN", "echo -inf", "echo 1,234", "echo 1; echo 2"]
    {
        assert_outcome(folder.write("measure.sh", script), "unevaluable: measure command");
    }
    folder.ratchet("eval baseline").exits(2).says("measure m (5) is gone");
}

#[test]
fn a_linter_needs_an_allowed_status_and_its_summary() {
    let keys = r"direction: down, produce: {run: . ./measure.sh, match: 'Found (\d+) errors', exit: [0, 1]}";
    let folder = measured(keys, "echo Found 7 errors; exit 1");
    for (script, expected) in [
        ("echo 'a.py: Found 0 errors'; echo Found 7 errors; exit 1", "pass: current 7"),
        ("echo Found 8 errors; exit 1", "fail"),
        ("echo Traceback; exit 1", "unevaluable: measure command printed nothing"),
        ("echo Found 1 errors; exit 2", "unevaluable: measure command exited 2, and `produce.exit` allows [0, 1]"),
    ] {
        assert_outcome(folder.write("measure.sh", script), expected);
    }
}

#[test]
fn promotions_within_the_tolerance_do_not_walk_the_baseline_down() {
    let folder = measured("tolerance: 1, produce: {run: . ./measure.sh}", "echo 10");
    folder.write("measure.sh", "echo 9").promoted();
    assert_outcome(folder.write("measure.sh", "echo 8"), "fail: current 8 < baseline 10");
}

const SNAPSHOT: &str = "kind: snapshot, golden: golden/api.txt, produce: {run: cat api}";

#[test]
fn a_snapshot_shows_its_diff_and_never_writes_its_golden() {
    let folder = with_invariant(SNAPSHOT);
    assert_outcome(folder.write("api", "a\nb\n"), "unevaluable: golden was absent (golden/api.txt)");
    assert!(!folder.path("golden").exists());
    assert_outcome(folder.write("golden/api.txt", "\na\r\nb"), "pass: produced output matched the golden");
    assert_outcome(folder.write("api", "a\nc\n"), "fail: produced output differs from the golden (golden/api.txt)");
    folder.ratchet("eval report").says("-b\n").says("+c\n").says("ratchet eval golden i").never_says("white space");
    assert_eq!(folder.read("golden/api.txt"), "\na\r\nb");
}

#[test]
fn bytes_that_are_not_text_are_compared_as_they_are() {
    let folder = with_invariant(SNAPSHOT);
    assert_outcome(folder.write("api", b"a\xff").write("golden/api.txt", b"a\xff"), "pass");
    folder.write("api", b"a\xfe").ratchet("eval run").exits(1).says(r"-a\xFF").says(r"+a\xFE");
}

#[test]
fn a_producer_that_rewrites_its_own_golden_still_fails() {
    let folder = with_invariant("kind: snapshot, golden: g, produce: {run: echo new | tee g}");
    assert_outcome(folder.write("g", "old"), "fail");
}

#[test]
fn golden_shows_the_diff_and_writes_only_what_changed() {
    let folder = with_invariant(SNAPSHOT);
    folder.write("api", "a\n").ratchet("eval golden").exits(0).says("+a").says("i: wrote golden/api.txt");
    assert_outcome(&folder, "pass");
    folder.write("golden/api.txt", "a\r\n").ratchet("eval golden i").exits(0).says("no change");
    assert_eq!(folder.read("golden/api.txt"), "a\r\n");
    let written = &folder.write("api", "b\n").ratchet("eval golden --json").exits(0).json()["goldens"][0];
    assert_eq!((&written["written"], folder.read("golden/api.txt")), (&json!(true), "b\n".to_owned()));
    assert_holds(&written["diff"], "-a\n+b\n");
}

#[test]
fn golden_writes_nothing_if_a_producer_fails_and_an_inert_one_only_by_name() {
    let folder = Folder::new();
    folder.manifest(&[
        "{id: good, kind: snapshot, active: true, golden: good, produce: {run: echo 1}}",
        "{id: crashes, kind: snapshot, active: true, golden: crashes, produce: {run: exit 3}}",
        "{id: inert, kind: snapshot, active: false, golden: inert, produce: {run: echo 1}}",
    ]);
    folder.ratchet("eval golden").exits(2).says("`crashes`").says("no golden was written");
    folder.ratchet("eval golden goood").exits(2).says("did you mean `good`?");
    assert_eq!(folder.sh("ls"), "");
    folder.edit(MANIFEST, "exit 3", "echo 1").ratchet("eval golden").exits(0);
    assert_eq!(folder.sh("ls"), "crashes\ngood\n");
    folder.ratchet("eval golden inert").exits(0);
    assert_eq!(folder.read("inert"), "1\n");
    folder.manifest(&[COUNT]).ratchet("eval golden").exits(2).says("no active snapshot invariant");
}
