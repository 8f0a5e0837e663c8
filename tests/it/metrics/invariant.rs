//! `kind: metric`.

use super::clients::python;
use crate::support::{Folder, Ran};

const MANIFEST: &str = ".ratchet/evals/invariants.yaml";

fn project(keys: &str) -> Folder {
    let folder = Folder::new();
    folder.write(MANIFEST, format!("invariants:\n  - {{id: quality, kind: metric, active: true, {keys}}}\n"));
    folder
}

/// Scores 100 right cats, and dogs that are `right` and `wrong`.
fn run(folder: &Folder, right: usize, wrong: usize) -> Ran {
    let rows = ["cat,cat\n".repeat(100), "dog,dog\n".repeat(right), "dog,cat\n".repeat(wrong)].concat();
    folder.write("p.csv", format!("truth,prediction\n{rows}")).ratchet("eval run")
}

#[test]
fn a_bar_is_a_floor_for_a_score_and_a_ceiling_for_a_loss() {
    let folder = project("data: p.csv, require: {accuracy: 0.9}");
    run(&folder, 80, 20).exits(0);
    run(&folder, 79, 21).exits(1).says("accuracy is 0.8950, and must be >= 0.9");
    let folder =
        project("produce: {run: 'echo a,b; yes 1,3 | head -n 500000'}, truth: a, prediction: b, require: {mae: 2}");
    folder.ratchet("eval run").exits(0);
    folder.edit(MANIFEST, "mae: 2", "mae: 1.9").ratchet("eval run").exits(1).says("must be <= 1.9");
}

#[test]
fn noise_within_the_tolerance_does_not_walk_the_baseline_down() {
    let folder = project("data: p.csv, require: {accuracy: 0.5}, tolerance: 0.01");
    run(&folder, 80, 20).exits(1).says("needs a baseline score");
    folder.ratchet("eval baseline").exits(0);
    run(&folder, 78, 22).exits(0);
    folder.ratchet("eval baseline").exits(0);
    run(&folder, 77, 23).exits(1).says("worsened from 0.9000 to 0.8850");
    folder.ratchet("eval baseline").says("quality/accuracy goes from 0.9 to 0.885");
    folder.ratchet("eval baseline --force").exits(0);
    run(&folder, 77, 23).exits(0);
}

#[test]
fn fewer_rows_of_a_label_fail_even_when_the_total_holds() {
    let folder = project("data: p.csv, require: {accuracy: 0.5}");
    run(&folder, 80, 20).exits(0);
    folder.ratchet("eval baseline").exits(0);
    run(&folder, 80, 0).exits(1).says("rows fell from 200 to 180");
    folder.write("p.csv", format!("truth,prediction\n{}", "cat,cat\n".repeat(200)));
    folder.ratchet("eval run").exits(1).says("rows labelled \"dog\" fell from 100 to 0");
}

#[test]
fn what_cannot_be_scored_is_a_violation_with_its_cause() {
    for (keys, cause) in [
        ("data: p.csv, require: {f1: 0.5}, positive: 1", "p.csv: cannot read it"),
        ("produce: {run: 'echo truth,prediction; echo a,a; exit 3'}, require: {f1: 0.5}", "exited 3"),
        ("require: {f1: 0.5}", "exactly one of"),
        ("data: p.csv, require: {}", "must name a metric"),
        ("data: p.csv, require: {accuracy: 90}", "runs from 0 to 1"),
        ("data: p.csv, require: {acuracy: 0.9}", "unknown metric"),
        ("data: p.csv, require: {f1: 0.5}, tolerance: -1", "must not be negative"),
    ] {
        assert_ne!(project(keys).ratchet("eval run").says(cause).status, Some(0), "{keys}");
    }
}

#[test]
fn a_lower_bar_is_a_weakening_and_a_higher_one_is_not() {
    let folder = project("data: p.csv, require: {accuracy: 0.8}");
    run(folder.commit(), 80, 20).exits(0);
    run(folder.edit(MANIFEST, "0.8", "0.85"), 80, 20).exits(0);
    run(folder.edit(MANIFEST, "0.85", "0.7"), 80, 20).exits(1).says("`require` changed");
}

#[test]
#[ignore = "needs Python and scikit-learn"]
fn a_weaker_classifier_fails_and_so_does_dropping_its_hard_rows() {
    let folder = project("data: digits.csv, require: {accuracy: 0.8, f1: 0.8}, tolerance: 0.01");
    python(&folder, "digits.py", "30").exits(0);
    folder.ratchet("eval run").exits(1);
    folder.ratchet("eval baseline").exits(0);
    folder.ratchet("eval run").exits(0);
    python(&folder, "digits.py", "4").exits(0);
    folder.ratchet("eval run").exits(1).says("accuracy worsened");
    folder.sh("awk -F, 'NR == 1 || $1 == $2' digits.csv > easy.csv; mv easy.csv digits.csv");
    folder.ratchet("eval run").exits(1).says("rows fell from 450").never_says("worsened");
}
