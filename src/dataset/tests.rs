//! Properties of chunking, which the binary's fixed chunk size and thread count keep out of a test's reach.

use std::io::Read;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;

use super::chunks::Plan;
use super::decimal;
use super::row::Cell;
use super::source::{Scoring, Source, score_rows};
use super::split::{Record, Splitter, last_record_end};
use crate::metrics::{Example, Metric, Place, Rows, Scores};

fn scoring(metrics: &[Metric]) -> Scoring {
    Scoring { metrics: metrics.to_vec(), ..Scoring::default() }
}

const LABELS: [Metric; 3] = [Metric::Accuracy, Metric::F1, Metric::ExactMatch];

fn score(reader: impl Read + Send, metrics: &[Metric], plan: Plan) -> Result<Scores, String> {
    Source::new("data", reader).score_by(&scoring(metrics), plan).map_err(|error| error.to_string())
}

/// Gives a few bytes at a time, as a pipe may.
struct Trickle<'a>(&'a [u8]);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let most = buffer.len().min(7);
        self.0.read(&mut buffer[..most])
    }
}

fn plans() -> impl Strategy<Value = Plan> {
    (1..4usize, 1..200usize).prop_map(|(threads, chunk_bytes)| Plan { threads, chunk_bytes })
}

/// Text made of `pieces`, so that the rare sequences are common.
fn soup(pieces: &'static [&str]) -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(pieces), 0..40).prop_map(|pieces| pieces.concat())
}

const CSV: &[&str] = &["a,b\n", "a,a\n", "\"a\nb\",a\n", "a\",b\n", "a", ",", "\"", "\"\"", "\n", "\r\n", " "];
const JSON: &[&str] = &[
    "{\"label\":\"a\",\"output\":\"b\"}\n",
    "{\"label\":\"a\\\"\",\"output\":1}\n",
    "{\"x\":[1,\"}\"],\"label\":2,\"output\":null}\n",
    "{\"x\":[1,\n2],\"label\":2,\"output\":null}\n",
    "{\"label\":\"a\"}\r\n",
    "{\"label\":\"a\",\"output\":\"b\"}\n{\"label\":\"b\",\"output\":\"b\"}\n",
    "\n",
    " ",
];

/// Pairs of awkward labels, each followed by some text to skip.
fn tables() -> impl Strategy<Value = Vec<[String; 3]>> {
    let label = "[ab]([,;\"\\\\\n é}]{0,20}[ab])?";
    prop::collection::vec([label, label, "[a,\"\n ]{0,70}"], 1..30)
}

#[test]
fn a_plain_decimal_is_read_to_the_same_bits_as_the_standard_library_gives() {
    let (mut random, mut read) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..200_000 {
        let mut text = match random.u8(..4) {
            0 => ((random.f64() - 0.5) * 10f64.powi(random.i32(-2..9))).to_string(),
            1 => format!("{:.*}", random.usize(..20), random.f64() * 10f64.powi(random.i32(-2..9))),
            // Beside the halfway point between two floats.
            2 => format!("1.{:018}", (2 * random.u128(..1 << 52) + 1) * 10u128.pow(18) / (1 << 53) + random.u128(..2)),
            _ => (0..random.usize(..12))
                .map(|_| random.choice("0159.-e /:é".chars().collect::<Vec<_>>()).unwrap())
                .collect(),
        };
        let (len, expected) = (text.len(), text.parse::<f64>().ok());
        text.push_str(&[",1234567", ".5", "99"][random.usize(..3)].repeat(16));
        if let Some(value) = decimal::plain(Cell { onward: text.as_bytes(), len }, b'.') {
            assert_eq!(Some(value.to_bits()), expected.map(f64::to_bits), "{}", &text[..len]);
            read += 1;
        }
    }
    assert!(read > 100_000, "{read}");
}

#[test]
fn free_text_scores_as_classes_would_on_any_number_of_threads() {
    let rows: String =
        (0..120_000).map(|i| format!("{i},{}\n", [&*format!("{i}.0"), "", "x", &i.to_string()][i % 4])).collect();
    let text = format!("label,output\n{rows}");
    let serial = score(text.as_bytes(), &[Metric::Accuracy, Metric::ExactMatch], Plan::SERIAL).unwrap();
    assert_eq!(Vec::from_iter(serial.values().into_values()), [0.5, 0.25]);
    assert_eq!((serial.rows_per_label.len(), &serial.warnings[1].lines[..]), (0, &[3][..]));
    let plan = Plan { threads: 3, chunk_bytes: 4096 };
    assert_eq!(score(text.as_bytes(), &serial.metrics(), plan).unwrap(), serial);
    let error = score(format!("{text}1,0.5\n").as_bytes(), &[Metric::Accuracy], Plan::SERIAL).unwrap_err();
    assert!(error.contains("line 120002: the prediction is a fraction"), "{error}");
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn the_quick_search_for_a_cut_agrees_with_reading_from_the_start(text in soup(CSV)) {
        let mut splitter = Splitter::new(text.as_bytes(), b',');
        while splitter.record(|_, _, _| {}) != Record::Unfinished {}
        prop_assert_eq!(last_record_end(text.as_bytes(), b',').unwrap_or(0), splitter.position);
    }

    #[test]
    fn chunks_and_threads_change_neither_scores_nor_errors(csv in soup(CSV), json in soup(JSON), plan in plans()) {
        for text in [format!("label,output\n{csv}"), format!("{}{json}", JSON[0])] {
            let whole = score(text.as_bytes(), &LABELS, Plan::SERIAL);
            prop_assert_eq!(score(Trickle(text.as_bytes()), &LABELS, plan), whole);
        }
    }

    #[test]
    fn what_the_csv_and_json_libraries_write_is_read_back(table in tables(), plan in plans()) {
        let mut writer = csv::Writer::from_writer(Vec::new());
        writer.write_record(["label", "output", "note"]).unwrap();
        table.iter().for_each(|row| writer.write_record(row).unwrap());
        let objects: Vec<_> = table.iter().map(|[a, b, note]| json!({"label": a, "output": b, "note": note})).collect();
        let lines: Vec<String> = objects.iter().map(ToString::to_string).collect();
        let place = Place::Row(1);
        let rows: Rows = table.iter().map(|[a, b, _]| Example { id: "", truth: a, prediction: b, place }).collect();
        let expected = score_rows("rows", &rows, &scoring(&LABELS)).unwrap();
        for bytes in [writer.into_inner().unwrap(), lines.join("\n").into(), format!("{:#}", json!(objects)).into()] {
            let scores = score(&bytes[..], &LABELS, plan).unwrap();
            prop_assert_eq!((&scores.scores, &scores.rows_per_label), (&expected.scores, &expected.rows_per_label));
        }
    }

    #[test]
    fn losses_are_the_same_to_the_last_bit_on_any_number_of_threads(
        pairs in prop::collection::vec((-1e6..1e6, -1e-3..1e3), 1..200),
        plan in plans(),
    ) {
        let rows: String = pairs.iter().map(|(a, b): &(f64, f64)| format!("{a},{b}\n")).collect();
        let (text, metrics) = (format!("label,output\n{rows}"), [Metric::Mse, Metric::Mae, Metric::R2]);
        let serial = score(text.as_bytes(), &metrics, Plan { threads: 1, ..plan }).unwrap();
        prop_assert_eq!(score(Trickle(text.as_bytes()), &metrics, plan).unwrap(), serial);
    }

    #[test]
    fn arbitrary_bytes_give_scores_or_a_named_error(
        start in prop::sample::select(vec!["", "label;output\n", "[", "{\"label\":", "{\"label\":[1],\"output\":"]),
        rest in prop::collection::vec(prop::sample::select(b"\"\\,;:[]{}\n\r 1a\xff".to_vec()), 0..30),
        plan in plans(),
    ) {
        match score(start.as_bytes().chain(&rest[..]), &LABELS, plan) {
            Ok(scores) => prop_assert!(scores.rows > 0),
            Err(message) => prop_assert!(message.starts_with("data: ")),
        }
    }
}
