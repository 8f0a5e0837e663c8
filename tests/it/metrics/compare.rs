//! Runs against each other and against a baseline.

use serde_json::json;

use super::session::hundred;
use crate::support::Folder;

fn runs() -> Folder {
    let folder = Folder::new();
    folder.write("good.csv", hundred(10)).write("near.csv", hundred(12)).write("bad.csv", hundred(30));
    folder
}

#[test]
fn compare_fails_only_on_a_drop_beyond_chance() {
    let folder = runs();
    folder
        .ratchet("metrics compare good.csv near.csv")
        .exits(0)
        .says("2 rows broken, 0 fixed")
        .says("line 12, line 13");
    folder.ratchet("metrics compare bad.csv good.csv --metrics f1,mse").exits(0).says("better");
    for metric in ["accuracy", "f1", "mcc", "mae", "r2"] {
        folder
            .ratchet(&format!("metrics compare good.csv near.csv bad.csv --metrics {metric}"))
            .exits(1)
            .says("chance: bad.csv");
    }
}

#[test]
fn the_sampled_swap_test_agrees_with_mcnemar_where_they_ask_the_same() {
    let folder = runs();
    folder.write("mixed.csv", hundred(0).replace("5,1,1\n", "5,1,0\n").replace("6,0,0\n", "6,0,1\n"));
    let reply =
        folder.ratchet("metrics compare good.csv mixed.csv --metrics accuracy,f1 --average micro --json").json();
    let [exact, sampled] =
        [0, 1].map(|i| reply["details"]["comparisons"][0]["differences"][i]["p_worse"].as_f64().unwrap());
    assert!(exact > 0.01 && (exact - sampled).abs() < 0.007, "{exact} {sampled}");
}

#[test]
fn rows_are_paired_by_id_and_must_have_the_same_truth() {
    let folder = runs();
    folder.sh("(head -n 1 good.csv; tail -n +2 good.csv | sort -r) > shuffled.csv");
    folder.ratchet("metrics compare good.csv shuffled.csv").exits(0).says("0 rows broken, 0 fixed (paired by id)");
    for (from, to, message) in [
        ("\n50,0,0", "\n50,1,1", "line 52: the ground truth differs"),
        ("\n50,0,0", "\n500,0,0", "line 52: the other side has no row with this id"),
        ("\n50,0,0", "\n48,0,0", "line 52: the id is on an earlier row"),
        ("\n50,0,0", "", "100 and 99 rows"),
    ] {
        folder.write("other.csv", hundred(10).replace(from, to));
        folder.ratchet("metrics compare good.csv other.csv").exits(2).says("other.csv against good.csv").says(message);
    }
}

#[test]
fn stored_results_compare_like_their_files() {
    let folder = runs();
    let store =
        |name: &str| folder.ratchet(&format!("metrics store-result {name} {name}.csv --metrics f1 --json")).json();
    let ids = ["good", "bad"].map(|name| store(name)["result_id"].as_str().unwrap().to_owned()).join(" ");
    let [stored, files] =
        [&ids, "good.csv bad.csv --metrics f1"].map(|it| folder.ratchet(&format!("metrics compare {it} --json")));
    let differences =
        |ran: crate::support::Ran| ran.exits(1).json()["details"]["comparisons"][0]["differences"].clone();
    assert_eq!(differences(stored), differences(files));
}

#[test]
fn any_drop_beyond_the_tolerance_fails_against_a_baseline() {
    let folder = runs();
    folder.ratchet("metrics compute-baseline main good.csv --metrics accuracy,mae").exits(0);
    let against = |arguments: &str| folder.ratchet(&format!("metrics compare-to-baseline {arguments}"));
    against("main good.csv").exits(0);
    against("main near.csv").exits(1).says("accuracy, mae").says("mcnemar");
    against("main near.csv --tolerance 0.02").exits(0);
    against("main near.csv --tolerance 0.02 --threshold 0.9").exits(1).says("threshold of 0.9 is missed");
    against("main near.csv --tolerance inf").exits(2);
    against("main near.csv --metrics f1").exits(2).says("has no f1");
    against("main near.csv --ignore-case").exits(2).says("computed this way");
    against("mian near.csv").exits(2).says("did you mean `main`?");
    folder.ratchet("metrics compute-baseline main bad.csv").exits(0);
    against("main near.csv").exits(0);
}

#[test]
fn other_rows_than_the_baselines_get_a_warning_in_place_of_a_paired_test() {
    let folder = runs();
    folder.sh("$RATCHET metrics compute-baseline main good.csv; sed 2,6d good.csv > fewer.csv");
    let reply = folder.ratchet("metrics compare-to-baseline main fewer.csv --json").json();
    assert_eq!(reply["warning_card"]["warnings"][0]["code"], "unpaired");
    assert_eq!(reply["details"]["differences"][0].get("p_value"), None);
}

#[test]
fn a_batch_is_weighted_when_its_runs_differ_in_size() {
    let folder = runs();
    folder.write("tiny.csv", "label,output\n1,1\n");
    let even = folder.ratchet("metrics batch-evaluate good.csv bad.csv --threshold 0.8 --json").exits(0).json();
    assert_eq!(
        (&even["details"]["aggregation"], &even["details"]["runs"][1]["passed"]),
        (&json!("simple_average"), &json!(false))
    );
    let uneven = folder.ratchet("metrics batch-evaluate tiny.csv bad.csv --threshold 0.8 --json").exits(1).json();
    assert_eq!(uneven["details"]["weighted_aggregation_required"], true);
    assert!((uneven["scores"]["accuracy"].as_f64().unwrap() - 71.0 / 101.0).abs() < 1e-15);
}
