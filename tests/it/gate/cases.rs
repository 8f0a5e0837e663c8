//! Judging deterministic cases: conditions, skips, fixtures, setup and contributors.

use serde_json::{Value, json};

use super::project::*;

fn check(run: &str, pass: &str) -> Value {
    json!({"kind": "deterministic", "fixture": "box", "check": {"run": run, "pass": pass}})
}

fn with(mut binding: Value, key: &str, value: &str) -> Value {
    binding[key] = value.into();
    binding
}

#[test]
fn a_case_needs_exit_zero_and_its_condition_on_stdout() {
    let folder = with_bindings(&[
        ("a", check("cat data", "contains:one")),
        ("b", check("cat data; exit 3", "one")),
        ("c", check("cat data >&2", "one")),
        ("d", check("echo 12 items", r"regex:^\d+ (?=item)")),
        ("e", check("kill -9 $$", "exit-zero")),
    ]);
    let run = folder.gated("", 1);
    let evidence = run["cases"].as_array().unwrap().iter().map(|case| case["clauses"][0]["evidence"].clone());
    assert_eq!(
        evidence.collect::<Vec<_>>(),
        [
            "check passed (contains:one)",
            "check failed (nonzero-exit): one",
            "check failed (pass-condition-unmet): one",
            r"check passed (regex:^\d+ (?=item))",
            "check failed (nonzero-exit)",
        ]
    );
    let scorecard = json!({"total": 5, "pass": 2, "fail": 3, "unjudged": 0, "skipped": 0, "complete": true});
    assert_eq!((&run["scorecard"], objectors(&run)), (&scorecard, "deterministic".to_owned()));
    folder
        .ratchet("eval report")
        .says("case features/f#b: failed  .ratchet/features/f.feature:4")
        .says("$ cat data; exit 3");
}

#[test]
fn an_unbound_case_is_unjudged_and_fails_nothing() {
    let run = with_bindings(&[("a", check("true", "")), ("b", Value::Null)]).gated("", 0);
    assert_eq!(each(&run["cases"], "verdict"), "pass unjudged");
    assert_eq!(run["scorecard"]["complete"], false);
}

#[test]
fn a_skipped_case_says_why_and_runs_only_when_asked() {
    let folder = with_checks(&[("a", "false"), ("bad-one", "false"), ("c", "true")]);
    folder.edit(FEATURE, "  Scenario: a", "  @wip @skip\n  Scenario: a");
    folder.write(CONFIG, "eval: {skip: ['features/f#', 'features/f#?', '*#b*-*e', '*#a']}");
    let run = folder.gated("", 0);
    assert_eq!(each(&run["cases"], "verdict"), "skipped skipped pass");
    assert_eq!(run["cases"][0]["skip"], json!({"source": "tag", "detail": "features/f.feature"}));
    assert_eq!(run["cases"][1]["skip"], json!({"source": "config", "detail": "*#b*-*e"}));
    assert_eq!(each(&folder.gated("--include-skipped", 1)["cases"], "verdict"), "fail fail pass");
}

#[test]
fn setup_runs_once_for_each_fixture_and_text_and_in_a_copy() {
    let setup = "echo >> $RATCHET_PROJECT_ROOT/setups; echo built > product";
    let case = with(check("cat product; rm product", "built"), "setup", setup);
    let plain = check("test ! -e product", "");
    let folder = with_bindings(&[("a", case.clone()), ("b", plain), ("c", case.clone()), ("d", case)]);
    folder.gated("--jobs 3", 0);
    assert_eq!(folder.read("setups"), "\n");
    assert!(!folder.path(FIXTURE).join("product").exists());
}

#[test]
fn a_server_that_setup_starts_may_log_freely_until_the_cases_are_done() {
    let server =
        "cd $RATCHET_PROJECT_ROOT; until [ -e asked ]; do sleep 0.02; done; seq 200000; touch answered; sleep 600";
    let setup = format!("({server}) & echo $! > $RATCHET_PROJECT_ROOT/pid");
    let ask = check("cd $RATCHET_PROJECT_ROOT; touch asked; until [ -e answered ]; do sleep 0.02; done", "");
    let folder = with_bindings(&[("a", with(with(ask, "setup", &setup), "timeout", "60s"))]);
    folder.gated("", 0);
    folder.assert_ends(&folder.pid_in("pid"));
}

#[test]
fn a_missing_fixture_or_failed_setup_leaves_its_cases_unjudged_and_fails_the_run() {
    let fine = check("true", "");
    let broken = with(fine.clone(), "setup", "echo no compiler >&2; exit 4");
    let run = with_bindings(&[("a", with(fine.clone(), "fixture", "gone")), ("b", broken), ("c", fine)]).gated("", 1);
    assert_eq!(each(&run["cases"], "verdict"), "unjudged unjudged pass");
    assert_holds(&run["cases"][0]["reason"], "fixtures/gone is not a folder");
    assert_holds(&run["cases"][1]["reason"], "exited 4.\nno compiler");
    assert_eq!(run["contributors"][0]["failing"], json!(["features/f#a", "features/f#b"]));
}

#[test]
fn without_a_fixture_a_case_runs_in_a_copy_of_the_project() {
    let case = json!({"kind": "deterministic", "check": {"run": "rm src/main"}});
    let folder = with_bindings(&[("a", case.clone()), ("b", case)]);
    folder.write("src/main", "kept").gated("--jobs 1", 0);
    assert_eq!(folder.read("src/main"), "kept");
}

#[test]
fn cases_run_side_by_side() {
    let meet = |own, other| format!("cd $RATCHET_PROJECT_ROOT; touch {own}; until [ -e {other} ]; do sleep 0.02; done");
    let folder = with_checks(&[("a", &meet("a", "b")), ("b", &meet("b", "a"))]);
    let run = folder.write(CONFIG, "eval: {jobs: 2, timeout: 60s}").gated("", 0);
    assert_eq!(each(&run["cases"], "passedAlone"), "null null");
}

/// A check that passes on those of its tries, counted from 1, that `pattern` matches.
fn passing_on(pattern: &str) -> String {
    format!("cd $RATCHET_PROJECT_ROOT; echo >> tries; case $(($(wc -l < tries))) in {pattern}) ;; *) exit 1;; esac")
}

#[test]
fn a_case_that_fails_beside_others_must_pass_twice_alone() {
    let folder = with_checks(&[("a", &passing_on("2|3")), ("b", "true")]);
    assert_eq!(folder.gated("--jobs 2", 0)["cases"][0]["passedAlone"], true);
    folder.ratchet("eval report").says("features/f#a: failed beside other cases, then passed twice alone");
    for once in ["2", "3"] {
        with_checks(&[("a", &passing_on(once)), ("b", "true")]).gated("--jobs 2", 1);
    }
}

#[test]
fn with_one_job_a_failure_is_final() {
    let folder = with_checks(&[("a", &passing_on("2|3")), ("b", "true")]);
    folder.write(CONFIG, "eval: {jobs: 2}").gated("--jobs 1", 1);
    assert_eq!(folder.read("tries"), "\n");
}

#[test]
fn flags_and_config_choose_the_contributors() {
    let folder = two_cases();
    folder.manifest(&["{id: i, kind: deterministic, active: true, check: {run: 'true'}}"]);
    folder.write(CONFIG, "eval: {gate: {llm-judge: false}}");
    for (flags, on) in [
        ("", "deterministic invariants regression integrity"),
        ("--no-invariants", "deterministic regression integrity"),
        ("--gate 'llm-judge, invariants'", "llm-judge invariants"),
        ("--gate llm-judge,invariants --no-llm-judge", "invariants"),
        ("--only llm-judge,deterministic", "deterministic"),
        ("--judge auto", "deterministic llm-judge invariants regression integrity"),
        ("--judge llm-judge", "invariants regression integrity"),
    ] {
        assert_eq!(each(&folder.gated(flags, 0)["contributors"], "id"), format!("{on} substance"), "{flags}");
    }
    folder.ratchet("eval run --only invariant").exits(2).says("unknown contributor `invariant`");
}

#[test]
fn a_contributor_that_is_off_runs_nothing() {
    let folder = with_checks(&[("a", "touch $RATCHET_PROJECT_ROOT/case-ran")]);
    folder.manifest(&["{id: i, kind: deterministic, active: true, check: {run: touch invariant-ran}}"]);
    assert_eq!(folder.gated("--only invariants", 0)["cases"][0]["verdict"], "unjudged");
    assert!(!folder.path("case-ran").exists());
    folder.sh("rm invariant-ran");
    assert_eq!(folder.write(CONFIG, "eval: {gate: {invariants: false}}").gated("", 0)["invariantsEvaluated"], false);
    assert!(!folder.path("invariant-ran").exists());
}

#[test]
fn counting_scenarios_is_enough_only_when_the_caller_left_the_cases_out() {
    let folder = two_cases();
    folder.manifest(&[COUNT]).promoted().gated("--only invariants", 0);
    assert_eq!(objectors(&folder.gated("--only regression", 1)), "substance");
    assert_eq!(objectors(&folder.write(CONFIG, "eval: {gate: {deterministic: false}}").gated("", 1)), "substance");
}
