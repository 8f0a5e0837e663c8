//! The baseline: regressions, promotion, and the file itself.

use serde_json::json;

use super::project::*;
use crate::support::Folder;

#[test]
fn a_case_that_passed_and_now_fails_is_a_regression() {
    let folder = two_cases();
    let run = folder.promoted().write("break-a", "").gated("", 1);
    assert_eq!(
        (objectors(&run), &run["regressions"]),
        ("deterministic regression".to_owned(), &json!(["features/f#a"]))
    );
}

#[test]
fn a_fresh_clone_needs_only_the_baseline_file() {
    let folder = two_cases();
    folder.manifest(&[COUNT]).promoted().sh(&format!("rm -r {RUNS}"));
    assert_eq!(folder.gated("", 0)["diff"]["hasBaseline"], true);
    assert_eq!(folder.without_lines(SPEC, "f#a").gated("", 1)["regressions"], json!(["features/f#a"]));
}

#[test]
fn a_renamed_or_moved_case_is_the_same_case() {
    let folder = two_cases();
    folder.manifest(&[COUNT]).promoted().edit(FEATURE, "Scenario: a", "Scenario: z");
    folder.edit(SPEC, "f#a", "g#z").edit(SPEC, "f#b", "g#b").sh(&format!("mv {FEATURE} .ratchet/features/g.feature"));
    let diff = &folder.gated("", 0)["diff"];
    assert_eq!(diff["renamedCases"], json!({"features/f#a": "features/g#z", "features/f#b": "features/g#b"}));
    assert_eq!((&diff["newCases"], &diff["retiredCases"]), (&json!([]), &json!([])));
    folder.ratchet("eval baseline").exits(0);
}

#[test]
fn one_case_gone_and_one_added_are_told_apart() {
    let folder = two_cases();
    folder.manifest(&[COUNT]).promoted().edit(FEATURE, "a\n    Then a", "c\n    Then c").edit(SPEC, "f#a", "f#c");
    let run = folder.gated("", 1);
    assert_eq!(objectors(&run), "regression");
    assert_eq!(
        [&run["diff"]["retiredCases"], &run["diff"]["newCases"]],
        [&json!(["features/f#a"]), &json!(["features/f#c"])]
    );
}

#[test]
fn a_narrowed_run_is_compared_with_the_same_part_of_the_baseline() {
    let folder = two_cases();
    folder.write(".ratchet/features/g.feature", "Feature: G\nScenario: c\n");
    folder.edit(FEATURE, "  Scenario: b", "  @holdout\n  Scenario: b").manifest(&[COUNT]).promoted();
    for (flags, count) in [("--path f.feature", 2), ("--holdout", 1), ("--no-holdout", 2)] {
        let measure = format!("scenario-count: {count} (baseline {count})");
        assert_eq!(folder.gated(flags, 0)["invariants"][0]["measure"], measure);
    }
    folder.write(FEATURE, "Feature: F\nScenario: a\nThen a holds\n").gated("--no-holdout", 0);
    assert_eq!(folder.gated("--path f.feature", 1)["regressions"], json!(["features/f#b"]));
}

fn with_a_judged_case() -> Folder {
    let folder = two_cases();
    folder
        .without_lines(SPEC, "f#b")
        .write(".ratchet/evals/specs/g.yaml", "features/f#b: {kind: llm-judge, success: s}");
    folder
}

#[test]
fn a_case_whose_contributor_is_off_keeps_its_place_in_the_baseline() {
    let folder = with_a_judged_case();
    folder.gated("", 1);
    folder.ratchet("eval record --case features/f#b --verdict pass").exits(0);
    folder.ratchet("eval baseline").exits(0);
    folder.write(CONFIG, "eval: {gate: {llm-judge: false}}").edit(FEATURE, "Scenario: b", "Scenario: c");
    folder.edit(".ratchet/evals/specs/g.yaml", "f#b", "f#c").gated("", 0);
    folder.ratchet("eval baseline").exits(0);
    assert!(folder.read(BASELINE).contains(r#""features/f#c": {"verdict":"pass""#));
}

#[test]
fn a_run_that_shows_only_part_cannot_be_promoted_even_by_force() {
    let folder = two_cases();
    folder.edit(FEATURE, "  Scenario: b", "  @skip\n  Scenario: b");
    for (flags, said) in [
        ("--path f.feature", "only some of the cases"),
        ("--no-holdout", "only some of the cases"),
        ("--no-invariants", "did not evaluate every invariant"),
        ("--only invariants", "1 bound case unjudged"),
        ("--include-skipped", "leave out --include-skipped"),
    ] {
        folder.ratchet(&format!("eval run {flags}"));
        folder.ratchet("eval baseline --force").exits(2).says(said);
    }
    folder.write(MANIFEST, "oops").gated("", 1);
    folder.ratchet("eval baseline --force").exits(2).says("manifest did not load");
    assert!(!folder.path(BASELINE).exists());
}

#[test]
fn a_bound_case_that_was_not_judged_blocks_promotion() {
    let folder = with_a_judged_case();
    assert_eq!(objectors(&folder.gated("", 1)), "llm-judge");
    folder.ratchet("eval baseline").exits(2).says("unjudged, such as features/f#b");
}

#[test]
fn a_weaker_run_is_promoted_only_by_force_and_the_losses_are_listed() {
    let folder = two_cases();
    folder.manifest(&["{id: i, kind: monotonic, active: true, measure: m, produce: {run: echo 5}}"]).promoted();
    let before = folder.read(BASELINE);
    folder.write("break-a", "").edit(MANIFEST, "echo 5", "echo 4").without_lines(FEATURE, " b").gated("", 1);
    let losses =
        ["case features/f#a passed, and is now fail", "case features/f#b is gone", "measure m goes from 5 to 4"];
    losses.iter().fold(folder.ratchet("eval baseline").exits(2).says("--force"), |ran, loss| ran.says(loss));
    assert_eq!(folder.read(BASELINE), before);
    assert_eq!(folder.ratchet("eval baseline --force --json").exits(0).json()["lost"], json!(losses));
    assert_eq!(objectors(&folder.gated("", 1)), "deterministic");
}

#[test]
fn promoting_the_same_result_leaves_the_file_alone() {
    let folder = two_cases();
    let first = folder.gated("", 0)["runId"].clone();
    folder.promoted();
    let modified = || folder.path(BASELINE).metadata().unwrap().modified().unwrap();
    let before = modified();
    let promotion = folder.ratchet(&format!("eval baseline {first} --json")).exits(0).json();
    assert_eq!(promotion, json!({"baseline": {"runId": first}, "changed": false, "lost": []}));
    assert_eq!((modified(), &folder.gated("", 0)["diff"]["baselineRunId"]), (before, &first));
}

#[test]
fn the_baselines_of_two_branches_merge() {
    let folder = with_checks(&[("b", "true"), ("m", "true"), ("n", "true"), ("y", "true")]);
    folder.write(".gitignore", RUNS).manifest(&[COUNT]).promoted().commit();
    for name in ["a", "z"] {
        folder.sh(&format!("git checkout -qb {name} main"));
        folder.write(&format!(".ratchet/features/{name}.feature"), "Feature:\nScenario: s\n").promoted().commit();
    }
    folder.sh("git merge -q --no-edit a");
    assert_eq!(folder.gated("", 0)["invariants"][0]["measure"], "scenario-count: 6 (baseline 6)");
}

#[test]
fn a_broken_baseline_can_be_replaced() {
    let folder = two_cases();
    folder.write(BASELINE, "<<<<<<< HEAD\n").ratchet("eval run").exits(2);
    folder.gated("--no-baseline", 0);
    folder.ratchet("eval baseline").exits(2).says("--force");
    folder.ratchet("eval baseline --force").exits(0);
    assert_eq!(folder.gated("", 0)["diff"]["hasBaseline"], true);
}

#[test]
fn a_pointer_baseline_needs_its_run() {
    let folder = two_cases();
    let id = folder.gated("", 0)["runId"].clone();
    folder.write(BASELINE, json!({"runId": id}).to_string()).without_lines(SPEC, "f#a");
    let diff = &folder.gated("", 1)["diff"];
    assert_eq!((&diff["baselineRunId"], &diff["regressions"]), (&id, &json!(["features/f#a"])));
    folder.sh(&format!("rm -r {RUNS}"));
    folder.ratchet("eval run").exits(2).says("points to the run").says("--no-baseline");
}

#[test]
fn a_manual_pass_on_an_unbound_case_promises_nothing() {
    let folder = two_cases();
    folder.without_lines(SPEC, "f#b").gated("", 0);
    folder.ratchet("eval record --case features/f#b --verdict pass").exits(0);
    folder.ratchet("eval baseline").exits(0);
    folder.gated("", 0);
    assert_eq!(folder.ratchet("eval baseline --json").exits(0).json()["changed"], false);
}
