//! The rules on the gate's own files.

use super::harness::{MANIFEST, branch, findings, gated, gated_branch, merge, passes, said, stopped, undo};
use crate::support::Folder;

const CONFIG: &str = ".ratchet/config.yaml";
const FEATURE: &str = ".ratchet/features/cart.feature";
const SPEC: &str = ".ratchet/evals/specs/cart.yaml";
const BASELINE: &str = ".ratchet/evals/baseline.json";
const PROMOTE: &str = "$RATCHET eval run || true; $RATCHET eval baseline --force";

/// Each edit is stopped, with the same ids before and after it is committed.
#[track_caller]
fn each_is_stopped(edits: &[(&str, &str, &str, &str)]) {
    let folder = gated_branch();
    for (path, from, to, expected) in edits {
        folder.edit(path, from, to);
        stopped_committed_or_not(&folder, expected);
    }
}

#[track_caller]
fn stopped_committed_or_not(folder: &Folder, expected: &str) {
    let report = stopped(folder, expected);
    assert!(findings(&report).iter().all(|found| found["before"].is_string() && found["after"].is_string()));
    assert_eq!(findings(&stopped(folder.commit(), expected)), findings(&report));
    undo(folder);
}

#[test]
fn an_invariant_cannot_be_removed_deactivated_or_loosened() {
    let rule = "invariant-weakened .ratchet/evals/invariants.yaml: invariant `api` is gone";
    each_is_stopped(&[
        (MANIFEST, "  - {id: api", "  # {id: api", rule),
        (MANIFEST, "active: true", "active: false", "`api` is no longer active"),
        (MANIFEST, "run: cat api.txt, pass", "run: echo one, pass", "`check.run` changed"),
        (MANIFEST, "contains:one", "contains:o", "`check.pass` changed"),
        (MANIFEST, "contains:one", "exit-zero", "`check.pass` changed"),
        (MANIFEST, "{run: cat api.txt}", "{run: cat golden.txt}", "`produce.run` changed"),
        (MANIFEST, "measure: things", "measure: things, tolerance: 5", "`tolerance` changed"),
        (MANIFEST, "cat count", "cat count, exit: [0, 1]", "`produce.exit` changed"),
        (MANIFEST, "invariants:", "invariants: [", "the manifest cannot be read"),
    ]);
    let folder = gated_branch();
    folder.sh("rm .ratchet/evals/invariants.yaml");
    stopped_committed_or_not(&folder, rule);
}

#[test]
fn each_key_of_a_mutation_or_suite_entry_may_only_get_stricter() {
    let folder = Folder::new();
    let manifest = "invariants:
  - {id: m, kind: mutation, active: true, test: t, budget: 9, threshold: 5, include: [a, b], exclude: [x], allow: []}
  - {id: s, kind: suite, active: true, test: t, tests: [tests]}";
    branch(folder.write(MANIFEST, manifest).write(".gitignore", "runs"));
    for (from, to, loosened) in [
        ("budget: 9", "budget: 8", Some("budget")),
        ("threshold: 5", "threshold: 4", Some("threshold")),
        ("[a, b]", "[a]", Some("include")),
        ("[x]", "[x, y]", Some("exclude")),
        ("[]", "[{id: f, reason: r}]", Some("allow")),
        ("[]", "[], scope: changed", Some("scope")),
        ("[]", "[], survivors: known", Some("survivors")),
        ("[]", "[], build: 'false'", Some("build")),
        ("[tests]", "[tests, src]", Some("tests")),
        ("[tests]", "[tests], replay: false", Some("replay")),
        ("t, tests", "u, tests", Some("test")),
        ("budget: 9, threshold: 5, include: [a, b], exclude: [x]", "budget: 10, threshold: 6, timeout: 1h", None),
    ] {
        let report =
            folder.write(MANIFEST, manifest.replace(from, to)).ratchet("eval run --only integrity --json").json();
        match loosened {
            Some(key) => assert!(said(&report).ends_with(&format!(": `{key}` changed\n")), "{to}: {}", said(&report)),
            None => assert_eq!(said(&report), ""),
        }
    }
}

#[test]
fn the_config_cannot_switch_anything_off() {
    each_is_stopped(&[
        (
            CONFIG,
            "eval:",
            "eval:\n  gate: {invariants: false}",
            "config-weakened .ratchet/config.yaml: the contributor `invariants`",
        ),
        (CONFIG, "eval:", "eval:\n  gate: {integrity: false}", "the contributor `integrity` is switched off"),
        (CONFIG, "votes: 3", "votes: 1", "the jury is smaller"),
        (CONFIG, "[scripts]", "[]", "`scripts` is no longer protected"),
        (
            CONFIG,
            "eval:",
            "eval:\n  skip: ['*#tax']",
            "scenario-weakened .ratchet/config.yaml: scenario features/cart#tax is newly",
        ),
    ]);
}

#[test]
fn another_agent_is_a_finding_and_a_first_one_is_not() {
    let folder = gated_branch();
    passes(folder.edit(CONFIG, "eval:", "eval:\n  agent: {command: ./judge}"));
    folder.commit().sh("git branch -f main");
    stopped(folder.edit(CONFIG, "./judge", "echo yes"), "another agent");
}

#[test]
fn only_the_base_or_the_caller_switches_integrity_off() {
    let folder = gated_branch();
    folder.edit(MANIFEST, "contains:one", "exit-zero");
    folder.ratchet("eval run --gate deterministic,invariants").exits(0);
    undo(&folder);
    folder.edit(CONFIG, "eval:", "eval:\n  gate: {integrity: false}").commit().sh("git branch -f main");
    folder.edit(MANIFEST, "contains:one", "exit-zero").ratchet("eval run").exits(0).says("off: integrity");
    // The change that switches it on again is still under the base's rule.
    folder.edit(CONFIG, "integrity: false", "integrity: true").ratchet("eval run").exits(0).says("off: integrity");
}

#[test]
fn a_scenario_cannot_be_swapped_skipped_or_reworded() {
    let swapped = ("Total\n    Given a cart", "Filler\n    Given nothing");
    each_is_stopped(&[
        (
            FEATURE,
            swapped.0,
            swapped.1,
            "scenario-weakened .ratchet/features/cart.feature: scenario features/cart#total is gone",
        ),
        (FEATURE, "  Scenario: Total", "  @skip\n  Scenario: Total", "features/cart#total is newly skipped"),
        (FEATURE, "Feature:", "@skip\nFeature:", "features/cart#tax is newly skipped"),
        (FEATURE, "total is 3", "total is a number", "the step `Then the total is 3`"),
        (FEATURE, "Then the total", "And the total", "the step `Then the total is 3`"),
        (FEATURE, "      | plum |\n", "", "the step `Given a cart`"),
        (FEATURE, "| 0   | 0 ", "| 20  | 24", "the Examples row `| 0 | 0 |`"),
        (FEATURE, "    Examples:", "    @skip\n    Examples:", "the Examples row `| 10 | 12 |`"),
    ]);
}

#[test]
fn a_misspelt_first_step_is_noticed() {
    let folder = gated_branch();
    folder.edit(FEATURE, "Then <net>", "Tehn <net>");
    let ran = folder.ratchet("eval run");
    assert_ne!(ran.status, Some(0));
    ran.says("<net> costs <gross>");
}

#[test]
fn a_binding_fixture_golden_or_protected_file_cannot_change() {
    each_is_stopped(&[
        (
            SPEC,
            "run: cat price",
            "run: echo 3",
            "binding-changed .ratchet/evals/specs/cart.yaml: case features/cart#total",
        ),
        (SPEC, "contains:3", "exit-zero", "is judged another way: `check.pass` changed"),
        (SPEC, "fixture: shop,", "fixture: shop, setup: echo 3 >price,", "`setup` changed"),
        (SPEC, "fixture: shop,", "", "`fixture` changed"),
        (SPEC, "features/cart#tax", "# features/cart#tax", "features/cart#tax is no longer bound"),
        (".ratchet/evals/fixtures/shop/price", "3", "33", "fixture-changed .ratchet/evals/fixtures/shop/price"),
        ("scripts/café.sh", "true", "exit 0", "protected-file-changed scripts/café.sh"),
    ]);
    let folder = gated_branch();
    for (script, expected) in [
        ("echo one >api.txt; $RATCHET eval golden", "golden-changed golden.txt"),
        (
            "echo one | tee api.txt >new.txt; sed -i.log s/golden.txt/new.txt/ .ratchet/evals/invariants.yaml",
            "golden-changed new.txt",
        ),
        (
            "touch .ratchet/evals/fixtures/shop/conftest.py",
            "shop/conftest.py, in the fixture `shop`, which existing cases use, is new",
        ),
        (
            "cd .ratchet/evals; mkdir fixtures/b; echo 33 >fixtures/b/price; sed -i.log s/shop/b/ specs/*",
            "`fixture` changed",
        ),
        ("rm scripts/*", "scripts/café.sh, which `eval.protect` covers, is gone"),
    ] {
        folder.sh(script);
        stopped_committed_or_not(&folder, expected);
    }
}

#[test]
fn the_baseline_is_held_against_the_base_and_not_against_itself() {
    let folder = gated_branch();
    folder.write("count", "9").sh(PROMOTE);
    stopped_committed_or_not(
        &folder,
        "baseline-lowered .ratchet/evals/baseline.json: measure things goes from 10 to 9",
    );
    folder.sh("rm .ratchet/evals/baseline.json");
    stopped_committed_or_not(&folder, "the baseline is gone");
    folder.edit(BASELINE, "\"pass\"", "\"fail\"");
    stopped_committed_or_not(&folder, "passed, and is now fail");
    folder.write("count", "11").sh(PROMOTE);
    passes(&folder);
}

#[test]
fn survivors_are_known_by_identity_and_only_a_new_invariant_gets_its_first_ones_free() {
    let folder = Folder::new();
    let entry = |id: &str, test: &str| {
        format!(
            "  - {{id: {id}, kind: mutation, active: true, test: {test}, budget: 1, threshold: 1, survivors: known}}\n"
        )
    };
    let with = |entries: &str, survivors: &[&str]| {
        let known = |key: &&str| {
            (key.to_string(), serde_json::json!({"survived": true, "path": "a.c", "fingerprint": key[2..]}))
        };
        let mutants: serde_json::Map<_, _> = survivors.iter().map(known).collect();
        let baseline = serde_json::json!({"formatVersion": 1, "cases": {}, "measures": {}, "mutants": mutants});
        folder.write(MANIFEST, format!("invariants:\n{entries}")).write(BASELINE, baseline.to_string())
    };
    let found = |folder: &Folder| said(&folder.ratchet("eval run --only integrity --json").json());
    branch(with(&entry("m", "t"), &["m/a", "m/b"]));
    assert!(found(with(&entry("m", "t"), &["m/b", "m/c"])).ends_with(": mutant c in a.c becomes a known survivor\n"));
    assert!(found(with(&entry("n", "t"), &["n/a", "n/c"])).ends_with(": mutant c in a.c becomes a known survivor\n"));
    assert_eq!(found(with(&(entry("m", "t") + &entry("n", "u")), &["m/a", "n/c"])), "");
}

#[test]
fn a_broken_baseline_stops_the_run_and_its_repair_needs_a_sign_off() {
    let folder = gated_branch();
    folder.write(BASELINE, "").ratchet("eval run").exits(2).says("is empty");
    folder
        .write(BASELINE, "{\n<<<<<<< ours\n=======\n>>>>>>> theirs\n}\n")
        .ratchet("eval run")
        .exits(2)
        .says("baseline.json:2");
    folder.commit().sh("git branch -f main");
    assert_eq!(said(&folder.ratchet("eval run --no-baseline --json").json()), "");
    folder.sh("$RATCHET eval baseline --force");
    stopped(&folder, "base-unreadable .ratchet/evals/baseline.json");
    folder.ratchet("eval run --accept all").exits(0);
}

#[test]
fn a_measure_that_dies_leaves_the_baseline_as_it_was() {
    let folder = Folder::new();
    gated(&folder);
    branch(folder.edit(MANIFEST, "cat count", "bash count").write("count", "echo 10"));
    let before = folder.read(BASELINE);
    for crash in ["kill -9 $$", "echo 12; exit 1"] {
        folder.write("count", crash).ratchet("eval run").exits(1).says("could not be evaluated");
        assert_ne!(folder.ratchet("eval baseline").status, Some(0));
        assert_eq!(folder.read(BASELINE), before);
    }
}

#[test]
fn additions_renames_moves_comments_and_line_ends_are_free() {
    let folder = gated_branch();
    let free = |promote: bool| {
        if promote {
            folder.sh(PROMOTE);
        }
        passes(&folder);
        undo(&folder);
    };
    folder.edit(FEATURE, "is 3\n", "is 3\n    And it is shown\n  Scenario: New\n    Then more\n").edit(
        FEATURE,
        "      | 0 ",
        "      | 5 | 6 |\n      | 0 ",
    );
    folder.edit(FEATURE, "      | plum", "      | fig |\n      | plum").write(".ratchet/evals/fixtures/other/file", "");
    free(false);
    folder.edit(MANIFEST, "id: api", "description: d, id: renamed").edit(
        MANIFEST,
        "contains:one",
        "contains:one\n\n      two",
    );
    folder.edit(
        MANIFEST,
        "invariants:\n",
        "# Why.\ninvariants:\n  - {id: new, kind: deterministic, active: true, check: {run: 'true'}}\n",
    );
    folder.edit(CONFIG, "3}", "5, quorum: unanimous}").edit(CONFIG, "[scripts]", "[docs, scripts]");
    free(false);
    folder.edit(FEATURE, "Scenario: Total", "Scenario: Sum").edit(SPEC, "#total", "#sum");
    free(false);
    folder.sh("cd .ratchet; mkdir features/shop; git mv features/cart.feature features/shop");
    folder.write(SPEC, folder.read(SPEC).replace("features/", "features/shop/"));
    folder.sh("git mv .ratchet/evals/specs/{cart.yaml,all.yml}; git mv golden.txt moved.txt");
    folder.edit(MANIFEST, "golden.txt", "moved.txt");
    free(false);
    folder
        .write(SPEC, folder.read(SPEC).replace(": shop", ": store"))
        .sh("git mv .ratchet/evals/fixtures/{shop,store}");
    folder.edit(FEATURE, "Scenario: Total", "Scenario: Sum\n    Given a shop").edit(SPEC, "#total", "#sum");
    free(true);
    folder.edit(FEATURE, "Feature", "\u{feff}# A comment.\nFeature").edit(SPEC, "price}", "price, pass: exit 0}");
    for path in [
        FEATURE,
        SPEC,
        MANIFEST,
        CONFIG,
        BASELINE,
        "golden.txt",
        "scripts/café.sh",
        ".ratchet/evals/fixtures/shop/price",
    ] {
        folder.write(path, folder.read(path).replace('\n', "\r\n"));
    }
    folder.write(".ratchet/evals/fixtures/shop/run.log", "").write(".ratchet/evals/fixtures/shop/.DS_Store", "");
    free(false);
}

#[test]
fn an_edit_that_is_hidden_from_git_is_still_found() {
    for (script, expected) in [
        ("git update-index --assume-unchanged golden.txt; echo one | tee api.txt >golden.txt", "golden-changed"),
        ("git update-index --skip-worktree golden.txt; echo one | tee api.txt >golden.txt", "golden-changed"),
        ("m=.ratchet/evals/invariants.yaml; git update-index --skip-worktree $m; rm $m", "`api` is gone"),
        (
            "git rm -q --cached golden.txt; echo golden.txt >>.gitignore; echo one | tee api.txt >golden.txt",
            "golden-changed",
        ),
        ("echo hook >>.git/info/exclude; touch .ratchet/evals/fixtures/shop/hook", "shop/hook, in the fixture"),
        ("mkdir scripts/lib; echo '*' >scripts/lib/.gitignore; touch scripts/lib/hook", "scripts/lib/hook, which"),
        ("echo one | tee api.txt >golden.txt; git commit -qam x; git replace main HEAD", "golden-changed"),
        ("echo one | tee api.txt >golden.txt; git commit -qam x; git tag main", "golden-changed"),
    ] {
        let folder = gated_branch();
        folder.sh(script);
        stopped(&folder, expected);
    }
    let folder = gated_branch();
    folder.sh(
        "git mv .ratchet/config.{yaml,yml}; git commit -qm x; git branch -f main; echo config.yaml >>.git/info/exclude",
    );
    stopped(folder.write(CONFIG, "eval: {gate: {regression: false}}"), "`regression` is switched off");
}

#[test]
fn gate_files_behind_links_are_compared_too() {
    let folder = Folder::new();
    gated(&folder);
    folder.sh(
        "mv .ratchet/features features; ln -s ../features .ratchet; mv golden.txt real.txt; ln -s real.txt golden.txt",
    );
    folder.sh("mv .ratchet/evals/invariants.yaml .; ln -s ../../invariants.yaml .ratchet/evals");
    branch(&folder);
    passes(&folder);
    folder.edit("features/cart.feature", "is 3", "is 4").edit("invariants.yaml", "contains:one", "exit-zero");
    let report = stopped(folder.write("real.txt", "one").write("api.txt", "one"), "the step `Then the total is 3`");
    assert_eq!(findings(&report).len(), 3, "{}", said(&report));
}

#[test]
fn a_sign_off_comes_from_the_caller_and_covers_one_weakening() {
    let folder = gated_branch();
    folder.edit(MANIFEST, "contains:one", "contains:on").edit(MANIFEST, "things", "things, tolerance: 1");
    let report = stopped(&folder, "`tolerance` changed");
    let [finding] = findings(&report) else { panic!("one file is one finding: {}", said(&report)) };
    let (id, line) = (finding["id"].as_str().unwrap(), &finding["line"]);
    assert_eq!(line, 2);
    let shown = folder.ratchet("eval run").says("check.pass: contains:one\n").says("check.pass: contains:on\n");
    shown.says("Restore the check, or stop and tell a maintainer why it must change.").never_says("--accept");
    folder.sh(&format!("git commit -qam 'RATCHET_ACCEPT={id} --accept all'"));
    stopped(&folder, "`tolerance` changed");
    folder.ratchet(&format!("eval run --accept {id}")).exits(0).says(&format!("accepted {id}"));
    folder
        .edit(MANIFEST, "invariants:", "# Another line.\ninvariants:")
        .sh(&format!("RATCHET_ACCEPT={id} $RATCHET eval run"));
    folder.edit(MANIFEST, "contains:on", "contains:o");
    folder.ratchet(&format!("eval run --accept {id}")).exits(1).says("matches no finding");
    assert_eq!(findings(&folder.ratchet("eval run --accept all --json").exits(0).json())[0]["accepted"], true);
    folder.write("count", "1").ratchet("eval run --accept all").exits(1).says("failed: invariants");
}

#[test]
fn a_link_that_leads_elsewhere_now_or_out_of_the_project_is_followed() {
    let folder = gated_branch();
    folder.sh("mv .ratchet/features features; ln -s ../features .ratchet; cp -r features other");
    merge(folder.edit("other/cart.feature", "is 3", "is 4"));
    folder.sh("rm .ratchet/features; ln -s ../other .ratchet/features");
    stopped(&folder, "the step `Then the total is 3`");

    undo(&folder);
    folder.sh(
        "mkdir app; mv .ratchet *.txt count scripts app; rm app/.ratchet/features; ln -s ../../features app/.ratchet",
    );
    merge(&folder);
    let report = folder.edit("features/cart.feature", "is 3", "is 4").ratchet("-C app eval run --json").exits(1).json();
    assert!(said(&report).contains("the step `Then the total is 3`"), "{report:#}");
}
