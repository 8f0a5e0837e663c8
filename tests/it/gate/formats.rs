//! Records that an earlier release wrote keep their meaning. A sample never changes once its format is released.

use ratchet::record::{Baseline, Run};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::project::*;
use crate::support::{Folder, repository};

fn sample(name: &str) -> String {
    std::fs::read_to_string(repository("fixtures/formats/v1").join(name)).unwrap()
}

/// `now` has all that `then` has. Keys may be added.
fn assert_keeps(then: &Value, now: &Value, path: &str) {
    match (then, now) {
        (Value::Object(then), _) => {
            then.iter().for_each(|(key, old)| assert_keeps(old, &now[key], &format!("{path}.{key}")))
        }
        (Value::Array(then), Value::Array(now)) if then.len() == now.len() => {
            then.iter().zip(now).for_each(|(then, now)| assert_keeps(then, now, path));
        }
        _ => assert_eq!(then, now, "{path}"),
    }
}

fn assert_survives_rewriting<T: Serialize + DeserializeOwned>(name: &str) {
    let rewritten = serde_json::to_value(serde_json::from_str::<T>(&sample(name)).unwrap()).unwrap();
    assert_keeps(&serde_json::from_str(&sample(name)).unwrap(), &rewritten, name);
}

#[test]
fn nothing_in_a_version_1_record_is_lost() {
    assert_survives_rewriting::<Run>("run.json");
    assert_survives_rewriting::<Baseline>("baseline.json");
}

#[test]
fn a_version_1_run_gives_its_report() {
    let folder = Folder::new();
    folder.write(&format!("{RUNS}/1.json"), sample("run.json"));
    let report = folder.ratchet("eval report --json --check").exits(1).json();
    assert_eq!(each(&report["cases"], "verdict"), "skipped pass pass fail");
    assert_eq!(objectors(&report), "deterministic invariants regression integrity");
    assert_eq!(each(&report["invariants"][3]["artifacts"], "outcome"), "survived killed killed");
    assert_eq!(each(&report["integrity"]["findings"], "rule"), "fixture-changed");
    assert_eq!(report["regressions"], json!(["features/postage#several-parcels"]));
    folder.ratchet("eval report").says("+usage: postage.sh KILOS...").says("overridden by hand to pass (was unjudged)");
}

#[test]
fn a_version_1_baseline_knows_its_measures_and_a_renamed_case_by_its_fingerprint() {
    let folder = Folder::new();
    folder.write(BASELINE, sample("baseline.json"));
    folder.manifest(&[
        COUNT,
        "{id: i, kind: monotonic, active: true, measure: lines, direction: down, produce: {run: echo 16}}",
    ]);
    folder.write(
        FEATURE,
        "Feature:\nScenario Outline: a\nWhen I post a parcel of <grams> g\nThen I pay <cents> cents\n\
         Examples:\n| grams | cents |\n| 100 | 150 |\n| 101 | 400 |\n",
    );
    let check =
        json!({"run": "for grams in 100 101; do bash src/postage.sh \"$grams\"; done", "pass": r"regex:^150\n400\n$"});
    let run =
        folder.write(SPEC, json!({"features/f#a": {"kind": "deterministic", "check": check}}).to_string()).gated("", 1);
    assert_eq!(run["diff"]["renamedCases"], json!({"features/postage#one-parcel": "features/f#a"}));
    assert_eq!(each(&run["invariants"], "evidence"), "current 2 < baseline 5 current 16 > baseline 15");
}

#[test]
fn a_version_1_run_shows_its_tests_and_scores() {
    let folder = Folder::new();
    let page =
        folder.write(&format!("{RUNS}/1.json"), sample("run.json")).ratchet("eval report --format html").exits(0);
    page.says("skipped: postage &#62; abroad")
        .says("0.3755 to 0.9638")
        .says("0.8000 (tolerance 0.05)")
        .says("Confusion");
}

#[test]
fn a_version_1_baseline_knows_its_scores_and_rows() {
    let folder = Folder::new();
    folder
        .write(BASELINE, sample("baseline.json"))
        .write("p.csv", format!("truth,prediction\n{}", "home,x\n".repeat(5)));
    folder.manifest(&["{id: zones, kind: metric, active: true, data: p.csv, require: {accuracy: 0}, tolerance: 0}"]);
    folder.ratchet("eval run").exits(1).says("worsened from 0.8000").says("\"abroad\" fell from 2 to 0");
}
