//! A project of the TypeScript tool, against what that tool printed for it.

use serde_json::Value;

use crate::support::{Folder, repository};

const RUNS: [&str; 5] = ["1-first", "2-green", "3-red", "4-narrow", "5-bad-manifest"];

fn project() -> Folder {
    let folder = Folder::copy_of(&repository("../shared/compat-project"));
    let agent = folder.commit().read("tools/agent.sh");
    folder.env("RATCHET_EVAL_AGENT_CMD", &agent)
}

fn upstream(folder: &Folder, name: &str) -> Value {
    serde_json::from_str(&folder.read(&format!("upstream-output/{name}.json"))).unwrap()
}

/// `ours` has every key of `theirs`, with a value of the same type.
#[track_caller]
fn assert_has_keys(ours: &Value, theirs: &Value, at: &str) {
    assert_eq!(std::mem::discriminant(ours), std::mem::discriminant(theirs), "{at}: {ours} against {theirs}");
    for (key, value) in theirs.as_object().into_iter().flatten() {
        let own = ours.get(key).unwrap_or_else(|| panic!("{at}.{key} is missing"));
        // Their first run was made with no baseline, and is now the baseline.
        if key != "baselineRunId" {
            assert_has_keys(own, value, &format!("{at}.{key}"));
        }
    }
    for (own, item) in ours.as_array().into_iter().flatten().zip(theirs.as_array().into_iter().flatten()) {
        assert_has_keys(own, item, &format!("{at}[]"));
    }
}

fn column(list: &Value, key: &str) -> Vec<(Value, Value)> {
    list.as_array().unwrap().iter().map(|item| (item["id"].clone(), item[key].clone())).collect()
}

#[track_caller]
fn assert_same_result(ours: &Value, theirs: &Value) {
    assert_has_keys(ours, theirs, "");
    assert_eq!(column(&ours["cases"], "verdict"), column(&theirs["cases"], "verdict"));
    assert_eq!(column(&ours["invariants"], "status"), column(&theirs["invariants"], "status"), "{ours:#}");
    assert_eq!([&ours["overall"], &ours["scorecard"]], [&theirs["overall"], &theirs["scorecard"]]);
}

#[test]
#[ignore = "needs ../shared"]
fn the_project_runs_unchanged_with_the_same_ids_and_verdicts() {
    let folder = project();
    let (ours, theirs) = (folder.ratchet("eval set --json").exits(0).json(), upstream(&folder, "set"));
    assert_has_keys(&ours, &theirs, "");
    assert_eq!(column(&ours["cases"], "binding"), column(&theirs["cases"], "binding"));

    let (ours, theirs) = (folder.ratchet("eval run --json").exits(0).json(), upstream(&folder, "2-green.run"));
    assert_same_result(&ours, &theirs);
    assert_eq!(column(&ours["cases"], "clauses"), column(&theirs["cases"], "clauses"));
    let id = ours["runId"].as_str().unwrap();

    let narrow = folder.ratchet("eval run --json --only deterministic,regression --path kiosk --no-holdout");
    assert_same_result(&narrow.exits(0).json(), &upstream(&folder, "4-narrow.run"));

    let case = "features/kiosk/sign#sign-is-readable-from-afar";
    let recorded =
        folder.ratchet(&format!("eval record --run {id} --case {case} --verdict pass --evidence seen --json"));
    assert_has_keys(&recorded.exits(0).json(), &upstream(&folder, "record"), "");
    let promoted = folder.ratchet(&format!("eval baseline {id} --json")).exits(0);
    assert_has_keys(&promoted.json(), &upstream(&folder, "baseline"), "");
}

#[test]
#[ignore = "needs ../shared"]
fn the_project_made_worse_fails_in_the_same_ways() {
    let folder = project().env("SEED", "refund");
    folder.write(".ratchet/evals/fixtures/kiosk/sign.txt", "Go away\nadult 300\nchild 100\n");
    folder.sh("echo 'extra() { :; }' >> src/fare.sh");
    let (ours, theirs) = (folder.commit().ratchet("eval run --json").exits(1).json(), upstream(&folder, "3-red.run"));
    assert_same_result(&ours, &theirs);
    assert_eq!(ours["regressions"], theirs["regressions"]);

    folder.sh("git reset -q --hard HEAD^; echo '  - {id: broken, kind: nothing}' >> .ratchet/evals/invariants.yaml");
    assert_same_result(&folder.ratchet("eval run --json").exits(1).json(), &upstream(&folder, "5-bad-manifest.run"));
}

#[test]
#[ignore = "needs ../shared"]
fn its_five_stored_runs_open_in_every_format() {
    let folder = project();
    for name in RUNS {
        let theirs = upstream(&folder, &format!("{name}.report"));
        let report = format!("eval report --run {}", theirs["runId"].as_str().unwrap());
        let ours = folder.ratchet(&format!("{report} --json")).exits(0).json();
        assert_same_result(&ours, &theirs);
        assert_has_keys(&ours, &upstream(&folder, &format!("{name}.run")), "");
        assert_eq!(
            [&ours["failing"], &ours["diff"]["regressions"]],
            [&theirs["failing"], &theirs["diff"]["regressions"]]
        );
        for format in ["text", "markdown", "html", "junit", "sarif", "stryker"] {
            assert!(!folder.ratchet(&format!("{report} --format {format}")).exits(0).stdout.is_empty());
        }
    }
    assert_eq!(folder.sh("git status --porcelain"), "");
}

#[test]
fn its_flags_choose_the_same_contributors() {
    let folder = super::jury::sign("").env("RATCHET_EVAL_AGENT_CMD", super::jury::YES);
    let config = "schema: ratchet\nbatch: {agent: x}\neval: {judge: auto, gate: {llm-judge: false}, jury: {panel: {families: [a]}}}";
    folder.write(".ratchet/config.yml", config);
    for (flags, on) in [
        ("--no-color --changes --include-skipped", "deterministic invariants regression"),
        ("--judge auto --no-invariants", "deterministic llm-judge regression"),
        ("--gate 'llm-judge, regression'", "llm-judge regression"),
        ("--only llm-judge,regression", "regression"),
        ("--gate deterministic,llm-judge --judge llm-judge", "llm-judge"),
        ("--judge auto --no-llm-judge --holdout --no-holdout", "deterministic invariants regression"),
    ] {
        let run = folder.ratchet(&format!("eval run --json {flags}")).json();
        let ids = run["contributors"].as_array().unwrap().iter().map(|part| part["id"].as_str().unwrap());
        let theirs: Vec<&str> = ids.filter(|id| !["integrity", "substance"].contains(id)).collect();
        assert_eq!(theirs.join(" "), on, "{flags}");
    }
}
