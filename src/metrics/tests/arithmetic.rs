//! What the binary cannot show of the arithmetic: distributions against SciPy, interval coverage, and properties.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;

use crate::metrics::distribution::{coin_tail, t_quantile, t_tail};
use crate::metrics::evaluation::{self, Gate};
use crate::metrics::losses::Losses;
use crate::metrics::metric::{Average, Metric, Options};
use crate::metrics::moments::{Moments, Sum};
use crate::metrics::rows::Place;
use crate::metrics::scores::{Scores, Tally};
use crate::metrics::{Summary, classes, interval, significance};

fn reference(kind: &str) -> Vec<Value> {
    let all: Value = serde_json::from_str(include_str!("../../../fixtures/metrics/reference.json")).unwrap();
    let cases: Vec<Value> = all["cases"].as_array().unwrap().iter().filter(|it| it["kind"] == kind).cloned().collect();
    assert!(!cases.is_empty());
    cases
}

#[track_caller]
fn assert_near(actual: f64, expected: &Value) {
    let expected = expected.as_f64().unwrap();
    assert!((actual - expected).abs() <= 1e-9 * expected.abs(), "{actual} is not {expected}");
}

#[test]
fn students_t_matches_scipy_up_to_ten_million_degrees_of_freedom() {
    for case in reference("student_t") {
        let (freedom, expected) = (case["df"].as_f64().unwrap(), &case["expected"]);
        assert_near(t_quantile(0.025, freedom), &expected["quantile_975"]);
        assert_near(t_quantile(0.005, freedom), &expected["quantile_995"]);
        assert_near(t_tail(2.0, freedom), &expected["upper_tail_at_2"]);
    }
}

#[test]
fn the_two_methods_for_the_t_tail_agree_where_they_meet() {
    for t in [0.3, 2.0, 6.0] {
        assert_near(t_tail(t, 10_000.0), &t_tail(t, 9_999.999_999).into());
    }
}

#[test]
fn wilson_matches_statsmodels_at_the_extremes() {
    for case in reference("proportion").iter().filter(|case| case["level"] == 0.95) {
        let bounds = interval::wilson(case["successes"].as_u64().unwrap(), case["n"].as_u64().unwrap()).unwrap();
        (0..2).for_each(|side| assert_near(bounds[side], &case["expected"]["wilson"][side]));
    }
}

#[test]
fn mcnemar_and_its_interval_match_the_reference() {
    for case in reference("paired_counts") {
        let [broken, fixed, rows] = ["broke", "fixed", "n"].map(|key| case[key].as_u64().unwrap());
        let test = significance::mcnemar(broken, fixed);
        assert_near(test.p_value, &case["expected"]["mcnemar_p_two_sided"]);
        assert_near(test.p_worse, &case["expected"]["mcnemar_p_worse"]);
        let bounds = interval::paired_shares(broken, fixed, rows);
        (0..2).for_each(|side| assert_near(bounds[side], &case["formula"]["accuracy_delta_ci95"][side]));
    }
}

#[test]
fn half_of_an_odd_million_tosses_has_a_tail_of_one_half() {
    assert!((coin_tail(500_000, 1_000_001) - 0.5).abs() < 1e-8);
}

/// Scores a matrix of counts, `[truth][prediction]`.
fn score_matrix(counts: &[Vec<u64>], metrics: &[Metric], options: &Options) -> Scores {
    let mut tally = Tally::default();
    for (truth, row) in counts.iter().enumerate() {
        for (prediction, &rows) in row.iter().enumerate().filter(|(_, rows)| **rows > 0) {
            let [truth, prediction] = [truth, prediction].map(|it| tally.labels.text(&it.to_string(), Place::Row(1)));
            tally.labels.count(truth, prediction, rows);
        }
    }
    Scores::new(tally, metrics, options).unwrap()
}

const TRIALS: u32 = 1000;

/// For each score of a `sample`, the share of trials whose interval holds the true value.
fn coverage(truths: &[f64], mut sample: impl FnMut() -> Scores) -> Vec<f64> {
    let mut held = vec![0; truths.len()];
    for _ in 0..TRIALS {
        for ((score, truth), held) in sample().scores.iter().zip(truths).zip(&mut held) {
            *held += u32::from(score.interval.is_some_and(|[low, high]| (low..=high).contains(truth)));
        }
    }
    held.into_iter().map(|held| f64::from(held) / f64::from(TRIALS)).collect()
}

/// Rows in a sample, and the coverage that is accepted there. The upper bound catches intervals that are too wide.
const BANDS: [(usize, f64, f64); 3] = [(20, 0.87, 0.999), (100, 0.915, 0.985), (500, 0.925, 0.975)];

#[test]
fn intervals_of_class_scores_hold_the_true_score_about_95_times_in_100() {
    let metrics = [Metric::Accuracy, Metric::Precision, Metric::Recall, Metric::F1];
    let two = vec![vec![52, 8], vec![10, 30]];
    let four = vec![vec![33, 3, 2, 2], vec![3, 22, 3, 2], vec![2, 2, 15, 1], vec![1, 1, 1, 7]];
    let mut random = fastrand::Rng::with_seed(1);
    for (percent, average) in [(&two, Average::Binary), (&two, Average::Macro), (&four, Average::Macro)] {
        let options = Options { average: Some(average), ..Options::default() };
        let truths: Vec<f64> = score_matrix(percent, &metrics, &options).values().into_values().collect();
        let k = percent.len();
        let urn: Vec<usize> = (0..k * k).flat_map(|cell| vec![cell; percent[cell / k][cell % k] as usize]).collect();
        for (rows, least, most) in BANDS {
            let shares = coverage(&truths, || {
                let mut counts = vec![vec![0; k]; k];
                (0..rows).map(|_| urn[random.usize(..urn.len())]).for_each(|cell| counts[cell / k][cell % k] += 1);
                score_matrix(&counts, &metrics, &options)
            });
            assert!(shares.iter().all(|share| (least..=most).contains(share)), "{average:?} {k} {rows}: {shares:?}");
        }
    }
}

#[test]
fn intervals_of_losses_hold_the_true_loss_about_95_times_in_100() {
    use std::f64::consts::{FRAC_2_PI, TAU};
    let mut random = fastrand::Rng::with_seed(2);
    for (rows, least, most) in BANDS {
        let shares = coverage(&[1.0, FRAC_2_PI.sqrt(), 1.0], || {
            let normal = |_| (-2.0 * (1.0 - random.f64()).ln()).sqrt() * (TAU * random.f64()).cos();
            let losses = Losses::of(&vec![0.0; rows], &(0..rows).map(normal).collect::<Vec<f64>>());
            let metrics = [Metric::Mse, Metric::Mae, Metric::Rmse];
            Scores::new(Tally { losses, ..Tally::default() }, &metrics, &Options::default()).unwrap()
        });
        assert!(shares.iter().all(|share| (least..=most).contains(share)), "{rows}: {shares:?}");
    }
}

#[test]
fn tails_and_intervals_hold_at_their_ends() {
    for freedom in [5.0, 1e5] {
        assert_eq!([f64::INFINITY, 1e200, -1e200].map(|t| t_tail(t, freedom)), [0.0, 0.0, 1.0]);
        assert_near(t_tail(-2.0, freedom), &(1.0 - t_tail(2.0, freedom)).into());
    }
    assert_near(coin_tail(1990, 2000), &1.0.into());
    assert_eq!(interval::wilson(0, 0), None);
    assert!((1..99).all(|n| interval::wilson(0, n).unwrap()[0] == 0.0 && interval::wilson(n, n).unwrap()[1] == 1.0));
}

#[test]
fn moments_are_those_of_the_textbook_and_sums_lose_no_small_term() {
    let moments = Moments::of(&[1.0, 2.0, 6.0]);
    assert_near(moments.spread(), &(14.0f64 / 3.0).sqrt().into());
    assert_near(moments.skew(), &(6.0 / 7f64.powf(1.5)).into());
    assert_eq!(Moments::of(&[2.0, 2.0]).skew(), 0.0);
    assert_eq!(Sum::of([1.0, 1e100, 1.0, -1e100]), 2.0);
    let merged = |parts: &[Moments]| parts.iter().fold(Moments::default(), |mut all, part| (all.merge(part), all).1);
    assert_near(merged(&[1.0, 2.0, 6.0].map(|value| Moments::of(&[value]))).skew(), &moments.skew().into());
    let [large, small, back] = [1e100, 3.0, -1e100].map(|value| Moments::of(&[value]));
    assert_eq!(merged(&[back, Moments::default(), merged(&[large, small])]).mean(), 1.0);
}

#[test]
fn a_summary_has_no_spread_for_one_run_and_is_absent_on_overflow() {
    let spread = |scores: &[f64]| Summary::of(scores, false).map(|summary| summary.spread);
    assert_eq!([&[3.0][..], &[], &[1e308, 1e308]].map(spread), [Some(0.0), None, None]);
    assert_near(spread(&[1.0, 3.0]).unwrap(), &2f64.sqrt().into());
}

#[test]
fn a_class_in_neither_column_has_no_part_in_a_macro_average() {
    let both = [classes::Class { right: 1, actual: 1, predicted: 1 }, classes::Class::default()];
    assert_eq!(classes::score(&both, Metric::F1, classes::Averaging::Macro), Some(1.0));
}

#[test]
fn the_paired_t_test_needs_two_rows_or_no_change() {
    let p_worse = |rises: &[f64]| significance::paired_t(&Moments::of(rises)).map(|test| test.p_worse);
    assert_eq!([&[0.0][..], &[1.0], &[1.0, 1.0], &[f64::NAN, 1.0]].map(p_worse), [Some(1.0), None, Some(0.0), None]);
    assert_near(p_worse(&[-1.0, 1.0]).unwrap(), &0.5.into());
    assert_near(significance::paired_t(&Moments::of(&[-2.0, 0.0])).unwrap().p_value, &0.5.into());
}

#[test]
fn the_swap_test_of_accuracy_is_mcnemars_exactly_on_few_rows_and_nearly_on_many() {
    for (broken, fixed, error) in [(9, 4, 1e-12), (1, 2, 1e-12), (9, 5, 0.015), (64, 80, 0.015)] {
        let group = |before, rows| significance::Disagreement { truth: 0, before, after: 1 - before, rows };
        // Less 2, since a score may be negative.
        let accuracy =
            |classes: &[_]| Some(classes::score(classes, Metric::Accuracy, classes::Averaging::Macro)? - 2.0);
        let swap = significance::swap_test(&[Default::default(); 2], &[group(0, broken), group(1, fixed)], accuracy);
        let (swap, exact) = (swap.unwrap(), significance::mcnemar(broken, fixed));
        assert!((swap.p_worse - exact.p_worse).abs() < error, "{swap:?} {exact:?}");
        assert!((swap.p_value - exact.p_value).abs() < 2.0 * error, "{swap:?} {exact:?}");
    }
}

#[test]
fn nan_meets_no_threshold() {
    assert!(Metric::ALL.iter().all(|metric| !metric.meets(f64::NAN, 0.5) && !metric.holds(0.5, f64::NAN, 1.0)));
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn moments_do_not_depend_on_where_the_values_are_split(
        values in prop::collection::vec(-1e3..1e3, 3..80),
        offset in prop::sample::select(vec![0.0, 1e9]),
        cut in any::<prop::sample::Index>(),
    ) {
        let values: Vec<f64> = values.iter().map(|value| value + offset).collect();
        let (left, right) = values.split_at(cut.index(values.len()));
        let (whole, mut merged) = (Moments::of(&values), Moments::of(left));
        merged.merge(&Moments::of(right));
        prop_assert!((merged.mean() - whole.mean()).abs() <= 1e-13 * (1e3 + offset));
        prop_assert!((merged.spread() / whole.spread() - 1.0).abs() <= 1e-13);
        prop_assert!((merged.skew() - whole.skew()).abs() <= 1e-12);
    }

    #[test]
    fn every_class_score_lies_in_its_range_and_its_interval(
        mut counts in prop::collection::vec(prop::collection::vec(0..4u64, 4), 4),
        average in prop::sample::select(vec![Average::Macro, Average::Micro, Average::Weighted]),
    ) {
        counts[0][1] += 1;
        let metrics: Vec<Metric> = Metric::ALL.into_iter().filter(|metric| !metric.is_numeric()).collect();
        for score in score_matrix(&counts, &metrics, &Options { average: Some(average), ..Options::default() }).scores {
            let (least, most) = score.metric.range();
            let ([low, high], value) = (score.interval.unwrap_or([least, most]), score.value.unwrap());
            prop_assert!([least, low, value, high, most].is_sorted_by(|a, b| *a <= b + 1e-15), "{score:?}");
        }
    }

    #[test]
    fn a_worse_or_missing_score_never_turns_a_fail_into_a_pass(
        scores in [0.0..1.0, 0.0..1.0], worse_by in [0.0..1.0, 0.0..1.0], threshold in 0.0..1.0, kept in 0..3usize,
        strategy in prop::sample::select(<evaluation::Strategy as clap::ValueEnum>::value_variants()),
    ) {
        let (metrics, gate) = ([Metric::F1, Metric::Mse], Gate { threshold, strategy });
        let passes = |scores: &[f64]| gate.passes(&metrics, &metrics.into_iter().zip(scores.to_vec()).collect());
        let worse: [f64; 2] = [scores[0] - worse_by[0], scores[1] + worse_by[1]];
        prop_assert!(passes(&scores).unwrap() || !passes(&worse[..kept]).unwrap_or(false));
    }
}
