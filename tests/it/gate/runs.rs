//! Stored runs: `eval report`, `eval record` and `eval list`.

use serde_json::json;

use super::project::*;
use crate::support::BINARY;

#[test]
fn a_report_repeats_its_run_whatever_has_happened_since() {
    let folder = two_cases();
    let run = folder.promoted().write("break-a", "").gated("", 1);
    folder.ratchet("eval baseline --force").exits(0);
    folder.sh("rm break-a");
    let latest = folder.gated("", 0);
    folder.write(FEATURE, "broken").write(BASELINE, "");
    assert_eq!(folder.ratchet(&format!("eval report --json --run {}", run["runId"])).exits(0).json(), run);
    assert_eq!(folder.ratchet("eval report --json --check").exits(0).json(), latest);
    folder.ratchet(&format!("eval report --check --run {}", run["runId"])).exits(1).says("[FAIL]");
}

#[test]
fn a_report_needs_no_program_and_writes_nothing() {
    let folder = two_cases();
    folder.commit().gated("", 0);
    let listing = || folder.sh("find . -type f -exec cksum {} + | sort");
    let before = listing();
    assert!(
        folder.command(BINARY).args(["eval", "report", "--check"]).env("PATH", "").output().unwrap().status.success()
    );
    assert_eq!(listing(), before);
}

#[test]
fn a_run_that_is_missing_or_damaged_is_named() {
    let folder = two_cases();
    for command in ["report", "baseline", "record --case c --verdict pass"] {
        folder.ratchet(&format!("eval {command}")).exits(2).says("no run is stored yet");
    }
    folder.gated("", 0);
    folder.ratchet("eval report --run 7").exits(2).says("no stored run is called `7`");
    folder
        .write(&format!("{RUNS}/9.json"), "{\"runId\":")
        .ratchet("eval report")
        .exits(2)
        .says("9.json: is not a run record");
    folder.ratchet("eval list").exits(0).says("9.json: is not a run record").says("PASS");
}

#[test]
fn an_override_changes_the_verdict_keeps_the_first_and_is_marked() {
    let folder = two_cases();
    let id = folder.promoted().write("break-a", "").gated("", 1)["runId"].clone();
    folder.ratchet("eval record --case features/f#a --verdict unjudged").exits(0).says("is fail");
    let said = folder
        .ratchet(&format!("eval record --run {id} --case features/f#a --verdict pass --evidence ' seen ' --json"));
    let expected =
        json!({"runId": id, "caseId": "features/f#a", "verdict": "pass", "source": "manual", "overall": "pass"});
    assert_eq!(said.exits(0).json(), expected);
    folder.ratchet("eval report --check").exits(0).says("features/f#a: overridden by hand to pass (was fail): seen\n");
    let case = &folder.ratchet("eval report --json").json()["cases"][0];
    assert_eq!((&case["manual"], &case["overrides"]["verdict"]), (&json!(true), &json!("fail")));
    folder.gated("", 1);
}

#[test]
fn a_manual_fail_needs_evidence_and_counts_even_on_an_unbound_case() {
    let folder = two_cases();
    folder.without_lines(SPEC, "f#b").gated("", 0);
    folder.ratchet("eval record --case features/f#b --verdict fail --evidence ' '").exits(2).says("--evidence");
    folder.ratchet("eval record --case features/f#b --verdict skipped").exits(2);
    folder.ratchet("eval record --case features/f#bb --verdict pass").exits(2).says("did you mean `features/f#b`?");
    folder.ratchet("eval record --case features/f#b --verdict fail --evidence wrong").exits(0);
    assert_eq!(objectors(&folder.ratchet("eval report --json --check").exits(1).json()), "deterministic");
}

#[test]
fn manual_passes_alone_are_no_substance() {
    let folder = two_cases();
    folder.write(SPEC, "").gated("", 1);
    folder.ratchet("eval record --case features/f#a --verdict pass").exits(0);
    folder.ratchet("eval report --check").exits(1).says("nothing was checked");
}

#[test]
fn the_list_is_newest_first_and_pruning_spares_the_baselines_run() {
    let folder = two_cases();
    folder.ratchet("eval list").exits(0).says("No run is stored");
    folder.promoted().gated("", 0);
    let middle = folder.gated("", 0)["runId"].as_str().unwrap().to_owned();
    folder.write(&format!("{RUNS}/{middle}/artifacts/log"), "").write("break-a", "").gated("", 1);
    assert_eq!(each(&folder.ratchet("eval list --json").json()["runs"], "overall"), "fail pass pass pass");
    let list = folder.ratchet("eval list --prune 1 --json").exits(0).json();
    assert_eq!([each(&list["runs"], "overall"), each(&list["runs"], "baseline")], ["fail pass", "false true"]);
    assert_eq!(list["pruned"][0], middle);
    assert!(!folder.path(RUNS).join(middle).exists());
    folder.ratchet("eval list --prune 0").exits(0).says("[baseline]").says("Deleted 1 run.");
}

#[test]
fn nothing_is_pruned_while_the_baseline_cannot_be_read() {
    let folder = two_cases();
    folder.promoted().write(BASELINE, "").ratchet("eval list --prune 0").exits(2).says("is empty");
    folder.ratchet("eval list").exits(0).says("PASS");
}

#[test]
fn a_record_from_a_newer_release_is_refused_by_name_and_never_replaced() {
    let folder = two_cases();
    let newer = r#"{"formatVersion": 2, "everything": "else"}"#;
    folder.promoted().write(BASELINE, newer);
    for command in ["eval run", "eval baseline --force"] {
        folder.ratchet(command).exits(2).says("baseline.json: has format version 2").says("upgrade ratchet");
    }
    assert_eq!(folder.read(BASELINE), newer);
    folder.write(&format!("{RUNS}/9.json"), newer).ratchet("eval report").exits(2).says("9.json: has format version 2");
}
