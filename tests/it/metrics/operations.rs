//! The operations on stored things, from the command line.

use serde_json::{Value, json};

use super::session::{hundred, pets};
use crate::support::Folder;

#[track_caller]
fn reply(folder: &Folder, arguments: &str) -> Value {
    folder.ratchet(&format!("metrics {arguments} --json")).exits(0).json()
}

#[test]
fn results_are_found_by_name_and_tag_and_deleted_only_by_id() {
    let folder = pets();
    let first = reply(&folder, r#"store-result 'Été 100%' pets.csv --tags a,b --metadata '{"seed": 7}'"#);
    reply(&folder, "store-result other pets.csv --tags a");
    let id = first["result_id"].as_str().unwrap();
    let stored = reply(&folder, &format!("get-result {id}"));
    assert_eq!((&stored["result"]["metadata"]["seed"], &stored["details"]), (&json!(7), &first["details"]));
    for (flags, count) in
        [("", 2), ("--tags a", 2), ("--tags b,a", 1), ("--query éTÉ", 1), ("--query _", 0), ("--limit 1", 1)]
    {
        assert_eq!(reply(&folder, &format!("list-results {flags}"))["count"], count, "{flags}");
    }
    assert_eq!(reply(&folder, "list-results")["results"][0]["result_name"], "other");
    folder.ratchet("metrics delete-result other").exits(2).says("delete by id");
    folder.ratchet(&format!("metrics delete-result {id}")).exits(0);
    folder.ratchet(&format!("metrics get-result {id}")).exits(2).says("the store has no result");
    folder.ratchet("metrics list-results").exits(0).says("accuracy 0.7500").never_says("Été");
}

#[test]
fn a_benchmark_supplies_the_metrics_the_threshold_and_the_truth() {
    let folder = Folder::new();
    folder.write("set.csv", "id;question;gold\nq1;\"One; two?\";yes\nq2;Three?;no\n");
    folder.write("run.jsonl", "{\"id\": \"q2\", \"output\": \"no\"}\n{\"id\": \"q1\", \"output\": \"no\"}\n");
    reply(&folder, "import-eval-data quiz set.csv --truth gold");
    assert_eq!(
        reply(&folder, "get-eval-set quiz")["eval_set"]["data"][0],
        json!({"id": "q1", "question": "One; two?", "gold": "yes"})
    );
    reply(&folder, "store-benchmark weekly --metrics exact_match --threshold 0.9 --eval-set quiz");
    reply(&folder, r#"create-eval-set quiz --data '[{"label": "later", "input": {"a": 1}}]'"#);
    assert_eq!(reply(&folder, "get-eval-set quiz")["eval_set"]["data"], json!([{"label": "later", "input": {"a": 1}}]));

    let output = folder.ratchet("metrics evaluate run.jsonl --benchmark weekly --json").exits(1).json();
    assert_eq!(output["scores"], json!({"exact_match": 0.5}));
    folder.ratchet("metrics evaluate run.jsonl --benchmark weekly --threshold 0.5").exits(0);
    folder.ratchet("metrics evaluate --benchmark weekly").exits(2).says("holds no predictions");
    folder.ratchet("metrics evaluate run.jsonl --eval-set quiz").exits(2).says("1 and 2 rows");
    folder.ratchet("metrics list-benchmarks").exits(0).says("weekly");
    folder.ratchet("metrics list-eval-sets").exits(0).says("2 eval sets");
}

#[test]
fn a_summary_knows_which_way_is_best() {
    let folder = Folder::new();
    for wrong in [10, 20, 30] {
        reply(folder.write("d.csv", hundred(wrong)), "store-result run d.csv --metrics accuracy,mae");
    }
    let expected = "\
metric_name  count    mean  spread    best   worst
accuracy         3  0.8000  0.1000  0.9000  0.7000
mae              3  0.2000  0.1000  0.1000  0.3000
";
    folder.ratchet("metrics summarize").exits(0).says(expected);
    assert_eq!(
        reply(&folder, r#"summarize --data '[{"scores": {"x": 1}}, {"scores": {"x": 2}}]'"#)["scores"],
        json!({"x": 1.5})
    );
}

#[test]
fn progress_is_drawn_oldest_first() {
    let folder = Folder::new();
    for (metric, score) in [("mse", 9), ("mse", 2), ("reward", -1), ("mse", 4)] {
        reply(&folder, &format!("track-progress model {metric} {score}"));
    }
    folder.ratchet("metrics get-progress model").exits(0).says("█▁▃").says("improving");
    let trend = &reply(&folder, "get-progress model mse --limit 2")["details"]["trends"][0];
    assert_eq!((&trend["scores"], &trend["direction"]), (&json!([2.0, 4.0]), &json!("worsening")));
    folder.ratchet("metrics track-progress model mse NaN").exits(2).says("finite");
}

#[test]
fn a_custom_metric_is_listed_but_never_run() {
    let folder = pets();
    reply(&folder, "add-metric bleu 'touch ran'");
    folder.ratchet("metrics list-metrics").exits(0).says("touch ran").says("13 metrics");
    folder.ratchet("metrics evaluate pets.csv --metrics bleu").exits(2).says("unknown metric `bleu`");
    folder.ratchet("metrics add-metric F1").exits(2).says("built-in");
    assert!(!folder.path("ran").exists());
}

#[test]
fn users_text_stays_text_in_every_report() {
    let folder = Folder::new();
    folder.write("d.csv", "label,output\n<img src=x>|,a\n");
    let name = "=1+1;@x,\"[a](b)\"|<b>\n# c'); DROP TABLE records; --";
    let stored =
        reply(&folder, &format!("store-result {} d.csv --threshold 0 --intent '<i>'", shlex::try_quote(name).unwrap()));
    for arguments in [format!("report {}", stored["result_id"]), "export-report".to_owned()] {
        let ran = folder.ratchet(&format!("metrics {arguments}")).exits(0).says(r#"\[a\](b)"\|&lt;b\> \# c"#);
        ran.never_says("<");
    }
    let export = |format: &str| folder.ratchet(&format!("metrics export-report --format {format}")).exits(0);
    assert_eq!(export("json").json()[0]["result_name"], name);
    let text = export("csv").stdout;
    let row = csv::Reader::from_reader(text.as_bytes()).records().next().unwrap().unwrap();
    assert_eq!((&row[1], &row[6]), (&*format!("'{}", name.replace(";@", ";'@").replace("; --", ";' --")), "accuracy"));
}
