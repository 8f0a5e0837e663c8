//! `eval run --shard` and `eval merge`.

use serde_json::Value;

use super::projects::{FEATURE, MANIFEST, add_invariant, add_mutation, shop};
use crate::support::Folder;

/// Runs each shard in a clone of its own, with `flags`, and returns their files from `folder`.
fn in_clones(folder: &Folder, count: usize, flags: &str) -> Vec<String> {
    let run = |index| {
        let clone = format!("../clone-{}", fastrand::u64(..));
        folder.sh(&format!("git clone -q . {clone}"));
        let shard = folder.ratchet(&format!("-C {clone} eval run --json --shard {index}/{count} {flags}")).json();
        assert_eq!(shard["partial"], true);
        format!("{clone}/.ratchet/evals/runs/{}.json", shard["runId"].as_str().unwrap())
    };
    (1..=count).map(run).collect()
}

/// A run's JSON without what differs between any two runs.
fn timeless(run: &Value) -> Value {
    let mut run: Value = serde_json::from_str(&run.to_string().replace(run["runId"].as_str().unwrap(), "ID")).unwrap();
    run["durationMs"].take();
    run["diff"]["baselineRunId"].take();
    run
}

#[track_caller]
fn assert_merges_to_the_whole(folder: &Folder, count: usize, flags: &str, status: i32) -> Value {
    let mut files = in_clones(folder, count, flags);
    files.reverse();
    let merged = folder.ratchet(&format!("eval merge --json {}", files.join(" "))).exits(status).json();
    folder.sh("rm -rf ../clone-*");
    let whole = folder.ratchet(&format!("eval run --json {flags}")).exits(status).json();
    assert_eq!(format!("{:#}", timeless(&merged)), format!("{:#}", timeless(&whole)));
    merged
}

#[test]
fn three_shards_in_three_clones_merge_to_the_result_of_one_run() {
    let folder = shop(&["true", "true", "test ! -e broken", "true", "true"]);
    add_invariant(&folder, "{id: count, kind: monotonic, active: true, measure: scenario-count}");
    folder.commit().ratchet("eval run");
    folder.ratchet("eval baseline").exits(0);
    folder.commit().sh("git tag start");
    add_mutation(&folder, 40, 5);
    add_invariant(&folder, r#"{id: once, kind: deterministic, active: true, check: {run: 'echo >> "$TMPDIR/once"'}}"#);
    folder.write("broken", "").edit(FEATURE, "  Scenario: Case 4\n    Then it works\n", "").commit();

    let merged = assert_merges_to_the_whole(&folder, 3, "--base start", 1);
    assert_eq!(merged["regressions"], serde_json::json!(["features/shop#case-2", "features/shop#case-4"]));
    assert_eq!([0, 1, 2].map(|n| &merged["invariants"][n]["status"]), ["fail", "fail", "pass"]);
    assert_eq!(merged["integrity"]["findings"][0]["rule"], "scenario-weakened");
    assert_eq!(folder.read("../tmp/once"), "\n\n", "once for the shards, and once for the whole run");
    let mutants = merged["invariants"][1]["artifacts"].as_array().unwrap();
    assert!(mutants.len() >= 5);
    let kept = format!(".ratchet/evals/runs/{}/artifacts/invariants/mutants", merged["runId"].as_str().unwrap());
    let kept: Value = serde_json::from_str(&folder.read(&format!("{kept}/outcome.json"))).unwrap();
    assert_eq!(kept, merged["invariants"][1]);
    for mutant in mutants {
        assert!(folder.read(mutant["diffPath"].as_str().unwrap()).contains(mutant["path"].as_str().unwrap()));
        assert!(folder.read(mutant["testOutputPath"].as_str().unwrap()).starts_with("exit code"));
    }
}

#[test]
fn a_threshold_is_decided_at_the_merge() {
    for (budget, status) in [(3, 0), (400, 1)] {
        let folder = shop(&["true"]);
        add_mutation(&folder, budget, budget);
        folder.sh("rm src/refund.py");
        folder.commit().ratchet("eval run --shard 2/3").exits(0).says("[PARTIAL]");
        assert_merges_to_the_whole(&folder, 3, "--base HEAD", status);
    }
}

#[test]
fn a_fault_that_an_agent_seeds_in_every_shard_counts_once() {
    let folder = shop(&["true"]).env("RATCHET_EVAL_AGENT_CMD", "sed 's/</<=/' src/fare.py > x; mv x src/fare.py");
    add_mutation(&folder, 3, 2);
    let merged = assert_merges_to_the_whole(folder.edit(MANIFEST, "builtin", "agent").commit(), 3, "--base HEAD", 1);
    assert!(merged["invariants"][0]["evidence"].as_str().unwrap().starts_with("only 1 of 2"));
}

#[test]
fn each_case_runs_once_and_a_shard_with_nothing_to_do_is_not_red() {
    let folder = shop(&[r#"echo >> "$TMPDIR/ran""#; 2]);
    (1..=3).for_each(|index| drop(folder.ratchet(&format!("eval run --shard {index}/3")).exits(0)));
    assert_eq!(folder.read("../tmp/ran"), "\n\n");
    folder.try_sh(r#""$RATCHET" eval merge .ratchet/evals/runs/*.json"#).exits(0).says("2 pass (of 2)");
    folder.ratchet("eval baseline").exits(0);
}

#[test]
fn shards_that_checked_nothing_or_have_no_manifest_merge_to_a_failure() {
    assert_merges_to_the_whole(shop(&[]).commit(), 2, "--base HEAD", 1);
    assert_merges_to_the_whole(shop(&["true"]).write(MANIFEST, "invariants: 1").commit(), 2, "--base HEAD", 1);
}

#[test]
fn a_lone_shard_is_partial_and_cannot_be_promoted() {
    let folder = shop(&["true", "true"]);
    folder.ratchet("eval run --shard 1/2").exits(0).says("partial: shard 1/2").never_says("PASS");
    folder.ratchet("eval baseline --force").exits(2).says("cannot be the baseline");
    folder.ratchet("eval report --check").exits(1);
    for shard in ["0/2", "3/2", "1", "1/0"] {
        folder.ratchet(&format!("eval run --shard {shard}")).exits(2).says("such as 1/3");
    }
}

#[test]
fn a_merge_refuses_a_shard_that_is_missing_repeated_or_of_another_run() {
    let folder = shop(&["true", "true"]);
    let [one, two] = &in_clones(folder.commit(), 2, "--base HEAD")[..] else { unreachable!() };
    let refuses =
        |files: &[&str], why: &str| drop(folder.ratchet(&format!("eval merge {}", files.join(" "))).exits(2).says(why));
    let here = |flags: &str| {
        let run = folder.ratchet(&format!("eval run --json --base HEAD {flags}")).json();
        format!(".ratchet/evals/runs/{}.json", run["runId"].as_str().unwrap())
    };
    refuses(&[one], "shard 2/2 is missing");
    refuses(&[two], "shard 1/2 is missing");
    refuses(&[one, two, two], "shard 2/2 is repeated");
    refuses(&[one, two, "nothing.json"], "nothing.json: cannot be read");
    refuses(&[one, &here("")], "is not a shard");
    refuses(&[one, &here("--shard 2/3")], "give the shards of one run");
    refuses(&[one, &here("--shard 2/2 --no-invariants")], "another set of flags");
    folder.write(".gitignore", ".ratchet/evals/runs\n");
    refuses(&[one, &here("--shard 2/2")], "another set of uncommitted edits");
    folder.write(MANIFEST, "invariants: []");
    refuses(&[one, &here("--shard 2/2")], "another manifest");
    folder.commit();
    refuses(&[one, &here("--shard 2/2")], "another commit");
    refuses(&[one, two], "another commit than this checkout");
}

#[test]
fn findings_can_be_signed_off_in_the_shards_or_at_the_merge() {
    let folder = shop(&["true"]);
    folder.write(".ratchet/config.yaml", "eval: {protect: [guard]}").write("guard", "1").commit().write("guard", "2");
    let files = in_clones(folder.commit(), 2, "--base HEAD^").join(" ");
    folder.ratchet(&format!("eval merge {files}")).exits(1).says("protected-file-changed");
    folder.ratchet(&format!("eval merge {files} --accept all")).exits(0).says("accepted");
    assert_merges_to_the_whole(&folder, 2, "--base HEAD^ --accept all", 0);
}
