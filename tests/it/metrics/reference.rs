//! Scores, intervals and p-values against those of scikit-learn, SciPy and statsmodels.

use serde_json::{Value, json};

use super::session::Session;
use crate::support::{Folder, repository};

fn cases(kind: &str) -> Vec<Value> {
    let text = std::fs::read_to_string(repository("fixtures/metrics/reference.json")).unwrap();
    let all: Value = serde_json::from_str(&text).unwrap();
    all["cases"].as_array().unwrap().iter().filter(|case| case["kind"] == kind).cloned().collect()
}

#[track_caller]
fn assert_near(actual: &Value, expected: &Value, tolerance: f64, what: &str) {
    match (actual, expected) {
        (Value::Array(actual), Value::Array(expected)) => {
            actual.iter().zip(expected).for_each(|(actual, expected)| assert_near(actual, expected, tolerance, what));
        }
        (Value::Number(actual), Value::Number(expected)) => {
            let (actual, expected) = (actual.as_f64().unwrap(), expected.as_f64().unwrap());
            let allowed = if expected == 0.0 { 1e-15 } else { tolerance * expected.abs() };
            assert!((actual - expected).abs() <= allowed, "{what}: {actual} is not {expected}");
        }
        _ => assert_eq!(actual, expected, "{what}"),
    }
}

/// Checks each value of a case, given as lists and as a file, and returns how many there were.
fn check(folder: &Folder, session: &mut Session, case: &Value) -> usize {
    let (truths, predictions) = (&case["ground_truth"], &case["predictions"]);
    let rows = truths.as_array().unwrap().iter().zip(predictions.as_array().unwrap());
    folder.write("case.csv", format!("truth,output\n{}", rows.map(|(a, b)| format!("{a},{b}\n")).collect::<String>()));
    let values = ["expected", "formula"].into_iter().filter_map(|group| case[group].as_object()).flatten();
    let mut checked = 0;
    for (key, expected) in values {
        // Hall's interval takes the place of the plain t interval.
        if key.ends_with("_t95") {
            continue;
        }
        let name = key.strip_suffix("95").map_or(&**key, |name| name.rsplit_once('_').unwrap().0);
        let averaged = name.split_once('_').filter(|(metric, _)| ["precision", "recall", "f1"].contains(metric));
        // These two options of scikit-learn's are not offered.
        if averaged.is_some() && (case.get("labels").is_some() || case.get("zero_division").is_some()) {
            continue;
        }
        let (metric, average) = averaged.unwrap_or((name, "macro"));
        let positive = if average == "binary" { &case["positive_label"] } else { &Value::Null };
        for mut arguments in [json!({"ground_truth": truths, "predictions": predictions}), json!({"path": "case.csv"})]
        {
            (arguments["metrics"], arguments["average"]) = (json!([metric]), json!(average));
            arguments["positive"] = positive.clone();
            let (reply, what) = (session.try_call("evaluate", arguments), format!("{} {key}", case["name"]));
            assert_eq!(reply["success"], !expected.is_null(), "{what}: {reply}");
            if name == key {
                assert_near(&reply["scores"][metric], expected, 1e-12, &what);
            } else {
                assert_near(&reply["details"]["confidence_intervals"][metric], expected, 1e-9, &what);
            }
        }
        checked += 1;
    }
    checked
}

#[test]
fn scores_and_intervals_match_the_reference() {
    let folder = Folder::new();
    let mut session = Session::start(&folder, &["--stateless"]);
    let all = [cases("classification"), cases("regression")].concat();
    let checked: usize = all.iter().map(|case| check(&folder, &mut session, case)).sum();
    assert!(checked > 400, "only {checked} values were checked");
}

fn compare(kind: &str, metrics: [&str; 2]) -> (Value, Value) {
    let case = cases(kind).remove(0);
    let run = |key: &str| json!({"ground_truth": case["ground_truth"], "predictions": case[key]});
    let arguments = json!({"data": [run("baseline"), run("predictions")], "metrics": metrics});
    let mut reply = Session::start(&Folder::new(), &["--stateless"]).call("compare", arguments);
    (reply["details"]["comparisons"][0].take(), case)
}

#[test]
fn paired_tests_of_labels_match_the_reference() {
    let (comparison, case) = compare("paired_classification", ["accuracy", "f1"]);
    let (accuracy, f1) = (&comparison["differences"][0], &comparison["differences"][1]);
    for (actual, key) in [
        (&comparison["broken"], "broke"),
        (&comparison["fixed"], "fixed"),
        (&accuracy["delta"], "accuracy_delta"),
        (&accuracy["p_value"], "mcnemar_p_two_sided"),
        (&accuracy["p_worse"], "mcnemar_p_worse"),
        (&f1["delta"], "f1_macro_delta"),
        (&f1["p_worse"], "f1_macro_swap_p_worse"),
    ] {
        assert_near(actual, &case["expected"][key], 1e-12, key);
    }
    assert_near(&accuracy["interval"], &case["formula"]["accuracy_delta_ci95"], 1e-9, "interval");
}

#[test]
fn paired_tests_of_losses_match_the_reference() {
    let (comparison, case) = compare("paired_regression", ["mse", "mae"]);
    for (index, metric) in ["mse", "mae"].into_iter().enumerate() {
        let keys = [("delta", "delta"), ("interval", "delta_t95"), ("p_value", "p_two_sided"), ("p_worse", "p_worse")];
        for (ours, theirs) in keys.map(|(ours, theirs)| (ours, format!("{metric}_{theirs}"))) {
            let tolerance = if ours == "delta" { 1e-12 } else { 1e-9 };
            assert_near(&comparison["differences"][index][ours], &case["expected"][&theirs], tolerance, &theirs);
        }
    }
}
