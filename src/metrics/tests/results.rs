//! What an evaluation and a comparison tell the user.

use serde_json::{Value, json};

use super::{rows, scored};
use crate::metrics::Metric::{self, Accuracy, CohenKappa, ExactMatch, F1, Mae, Mcc, Mse, R2, Recall};
use crate::metrics::{Concern, Error, Evaluation, Gate, Options, Profile, Strategy, Task, compare, figure};

fn evaluated(written: &str, metrics: &[Metric], threshold: f64, strategy: Strategy) -> Evaluation {
    Evaluation::new(scored(written, metrics).unwrap(), Gate { threshold, strategy }, Profile::default()).unwrap()
}

#[test]
fn the_next_steps_follow_from_the_misses_the_intervals_and_the_warnings() {
    // Accuracy is 0.75, from 0.6 to 0.86, and mcc is 0.
    let written = "a,a ".repeat(30) + &"b,a ".repeat(10);
    let spans = "The interval of accuracy spans the threshold: more rows would settle it.";
    let [low, high] = scored(&written, &[Accuracy]).unwrap().intervals()[&Accuracy];
    for (metrics, threshold, strategy, expected) in [
        ([Accuracy, Mcc], 0.7, Strategy::First, spans),
        ([Accuracy, Mcc], low, Strategy::Any, ""),
        ([Accuracy, Mcc], high, Strategy::First, &format!("Bring accuracy to >= {high}.")),
        ([Accuracy, Mcc], 0.5, Strategy::All, "Bring mcc to >= 0.5."),
        ([Mcc, Accuracy], 0.7, Strategy::First, "Bring mcc to >= 0.7."),
    ] {
        assert_eq!(evaluated(&written, &metrics, threshold, strategy).next_steps().concat(), expected);
    }
    let undefined = evaluated(&"1,1 ".repeat(30), &[Accuracy, CohenKappa, R2, R2], 0.5, Strategy::First);
    assert_eq!(undefined.scores.metrics(), [Accuracy, CohenKappa, R2]);
    assert_eq!(undefined.next_steps(), ["Add rows whose ground truth differs."]);
}

#[test]
fn the_evidence_counts_rows_and_labels_and_has_each_metric_that_gated() {
    let written: String = (0..23).map(|label| format!("{label},0 ")).collect();
    let evaluation = evaluated(&written, &[Accuracy, F1], 0.5, Strategy::First);
    let (output, missed) = (evaluation.output(), json!({"kind": "threshold", "metric": "accuracy", "met": false}));
    assert_eq!(output.evidence, [json!({"kind": "rows", "count": 23}), json!({"kind": "labels", "count": 23}), missed]);
    assert!(!output.degraded);
}

#[test]
fn a_metric_that_does_not_fit_the_task_gets_a_warning() {
    for (task, fitting) in [
        (Task::Classification, &[ExactMatch, Recall][..]),
        (Task::Regression, &[Mae]),
        (Task::Generation, &[ExactMatch]),
    ] {
        for metric in [ExactMatch, Recall, Mae] {
            let profile = Profile { task: Some(task), ..Profile::default() };
            let scores = Evaluation::new(scored("1,1", &[metric]).unwrap(), Gate::default(), profile).unwrap().scores;
            assert_eq!(scores.warnings.iter().all(|it| it.code != Concern::MetricMisfit), fitting.contains(&metric));
        }
    }
    let profile = Profile { task: Some(Task::Regression), intent: Some("why".into()), threshold_rationale: None };
    assert_eq!(profile.entries(), [("Task", "regression".into()), ("Intent", "why".into())]);
}

#[test]
fn metrics_know_their_kind() {
    let those = |is: fn(Metric) -> bool| Vec::from_iter(Metric::ALL.into_iter().filter(|it| is(*it)).map(Metric::name));
    assert_eq!(those(Metric::needs_classes), ["precision", "recall", "f1", "balanced_accuracy", "mcc", "cohen_kappa"]);
    assert_eq!(those(|metric| !metric.is_categorical()), ["exact_match", "mse", "mae", "rmse", "r2"]);
    assert_eq!(those(Metric::is_averaged), ["precision", "recall", "f1"]);
    assert_eq!(Mse.description(), "Mean squared error");
    assert_eq!([Mcc, Mse].map(Metric::range), [(-1.0, 1.0), (0.0, f64::INFINITY)]);
    assert!(Mse.meets(0.0, 0.0) && !Mse.meets(2e-20, 1e-20));
}

#[test]
fn a_figure_hides_neither_a_small_value_nor_a_large_one() {
    assert_eq!([0.0, -0.001, 0.0009, 1e9].map(figure), ["0.0000", "-0.0010", "9.000e-4", "1.000e9"]);
    let third = &scored("a,a a,b a,c", &[Accuracy]).unwrap().scores[0];
    assert_eq!([0.3333, 0.33334, 0.9].map(|bar| third.value_text(bar)), ["0.3333", "0.3333333333333333", "0.3333"]);
}

fn compared(before: &str, after: &str, metrics: &[Metric]) -> Result<Value, Error> {
    let [before, after] = [before, after].map(|written| (rows(written), scored(written, metrics).unwrap()));
    Ok(json!(compare((&before.0, &before.1), (&after.0, &after.1), &Options::default())?))
}

#[test]
fn a_comparison_pairs_by_id_only_if_both_sides_have_ids() {
    for (before, after, expected) in
        [("a,a,1 a,b,2", "a,b,2 a,a,1", ("id", 0)), ("a,a,1 a,b,2", "a,b a,a", ("position", 1))]
    {
        for (before, after) in [(before, after), (after, before)] {
            let comparison = compared(before, after, &[Accuracy]).unwrap();
            assert_eq!(json!([comparison["paired_by"], comparison["broken"]]), json!(expected));
        }
    }
    assert!(matches!(compared("a,a,1 a,a,2", "a,a,1 a,a,1", &[Accuracy]), Err(Error::RepeatedId(_))));
    assert!(rows("").is_empty() && !rows("a,a").is_empty());
    let stored: crate::metrics::Rows = serde_json::from_value(json!(rows("a,b,c"))).unwrap();
    assert_eq!(stored.iter().map(|row| format!("{} {}", row.id, row.place)).collect::<String>(), "c row 1");
}

#[test]
fn a_comparison_judges_rows_as_its_metric_does() {
    assert!(compared("1.50,1", "1.5,1", &[Mae]).is_ok());
    assert!(matches!(compared("1.50,1", "1.5,1", &[Accuracy]), Err(Error::DifferentTruth(..))));
    assert!(matches!(compared("1,1", "2,1", &[Mae]), Err(Error::DifferentTruth(..))));
    let exact = compared(&"1,1 ".repeat(11), &"1,1.0 ".repeat(11), &[ExactMatch]).unwrap();
    assert_eq!((&exact["broken"], exact["first_broken"].as_array().unwrap().len()), (&json!(11), 10));
    assert_eq!(exact["differences"][0]["change"], "worse");
    assert_eq!(compared(&"1,3 ".repeat(2), &"1,2 ".repeat(2), &[Mse]).unwrap()["differences"][0]["change"], "better");
}
