//! Data files as people and programs save them: the clean file's result, or the line and the cause.

use serde_json::{Value, json};

use super::session::PETS;
use crate::support::{Folder, Ran};

fn evaluate(content: impl AsRef<[u8]>, flags: &str) -> Ran {
    Folder::new().write("data", content).ratchet(&format!("metrics evaluate data --json {flags}"))
}

#[track_caller]
fn labels(content: impl AsRef<[u8]>) -> Value {
    let output = evaluate(content, "--metrics accuracy,f1,exact_match --threshold 0").exits(0).json();
    json!([output["n_samples"], output["scores"], output["confidence_intervals"], output["confusion"]])
}

#[track_caller]
fn accuracy(rows: &str, flags: &str) -> Value {
    evaluate(format!("label,prediction\n{rows}"), &format!("--threshold 0 {flags}")).exits(0).json()
}

#[track_caller]
fn refused(content: impl AsRef<[u8]>, flags: &str, message: &str) {
    let ran = evaluate(content, flags).exits(2);
    assert!(ran.stderr.contains(&format!("data: {message}")), "expected {message:?} in {}", ran.stderr);
    assert_eq!(ran.json()["completion_state"], "blocked-escalated");
}

fn warnings(output: &Value) -> Vec<&str> {
    output["warning_card"]["warnings"].as_array().unwrap().iter().map(|it| it["code"].as_str().unwrap()).collect()
}

#[test]
fn delimited_files_as_people_save_them_give_the_clean_result() {
    let utf16 =
        |order: fn(u16) -> [u8; 2]| format!("\u{feff}{PETS}").encode_utf16().flat_map(order).collect::<Vec<u8>>();
    let quoted = PETS.lines().map(|line| format!("\"{}\"\n", line.replace(',', "\", \""))).collect::<String>();
    let texts = [
        format!("\u{feff}{PETS}"),
        PETS.replace('\n', "\r\n"),
        PETS.replace('\n', "\r"),
        PETS.replace(',', ";"),
        PETS.replace(',', "\t"),
        PETS.replace(',', "|"),
        format!("sep=;\n{}", PETS.replace(',', ";")),
        format!("[draft] Results, \"final\n\nlabel\n{PETS}"),
        PETS.replace('\n', "\n\n,,\n  \n"),
        PETS.replace(',', "  ,  "),
        PETS.replace('\n', ",,\n"),
        PETS.replace("prediction", "prediction,"),
        PETS.replace("label,prediction", "Ground Truth,Y_PRED"),
        PETS.replace("3,dog", "id,label,prediction\n3,dog"),
        PETS.replace("3,dog", "\"3\n\"\"x\"\",\",dog"),
        PETS.replace("3,dog", "3\" nail,dog"),
        PETS.trim_end().to_owned(),
        quoted,
    ];
    let clean = labels(PETS);
    assert_eq!(clean[1]["accuracy"], 0.75);
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)]) {
        assert_eq!(labels(&bytes), clean, "{}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn every_shape_of_json_gives_the_clean_result() {
    let (truths, predictions) = (["cat", "dog", "dog", "bird"], ["cat", "dog", "cat", "bird"]);
    let rows: Vec<Value> =
        (0..4).map(|i| json!({"more": {"a": [i]}, "label": truths[i], "output": predictions[i]})).collect();
    let indexed = |cells: [&str; 4]| Value::from_iter((0..4).map(|i| (i.to_string(), cells[i])));
    let lines = rows.iter().map(|row| format!("{row}\n")).collect::<String>();
    for text in [
        lines.clone(),
        format!("\u{feff}\n{}", lines.replace('\n', "\r\n\r\n")),
        lines.replacen("\"label\":\"dog\"", "\"score\": NaN, \"Label\" : \"\\u0064og\"", 1),
        rows.iter().map(|row| format!("{row:#}\n")).collect(),
        json!(rows).to_string(),
        format!("{:#}", json!(rows)),
        json!({"label": "run 1", "tags": ["a"], "data": rows}).to_string(),
        format!("{:#}", json!({"predictions": rows})),
        json!({"predictions": predictions, "ground_truth": truths, "metrics": ["f1"], "threshold": 0.5}).to_string(),
        json!({"y_true": indexed(truths), "y_pred": indexed(predictions)}).to_string(),
    ] {
        assert_eq!(labels(&text), labels(PETS), "{text}");
    }
}

#[test]
fn decimal_commas_are_read_unless_they_could_mark_thousands() {
    for text in [
        "label,output\n1.5,2\n-0.25,1.25\n",
        "label;output\n1,500;2\n-0,25;1,25\n",
        "label\toutput\n1,5\t2\n-0,250\t\" 1,25\"\n",
    ] {
        assert_eq!(evaluate(text, "--metrics mae --threshold 1").exits(0).json()["scores"]["mae"], 1.0);
    }
    refused("label,output\n1,2\n\"1,500\",2\n", "--metrics mae", "line 3: the comma in the ground truth could mark");
}

#[test]
fn spellings_of_one_number_or_boolean_are_one_label_but_no_exact_match() {
    let output = accuracy("1,1.0\n\"1\",1\ntrue,True\n2,2.000000e+00\n", "--metrics accuracy,exact_match");
    assert_eq!(output["scores"], json!({"accuracy": 1.0, "exact_match": 0.25}));
    let lines = "{\"label\": 1, \"output\": \"1\"}\n{\"label\": true, \"output\": \"True\"}\n";
    assert_eq!(labels(lines)[1]["accuracy"], 1.0);
}

#[test]
fn labels_that_only_look_alike_differ_with_a_warning() {
    for rows in ["x,x\nCat,cat\n", "x,x\n007,7\n", "x,x\n1.10,1.1\n", "x,x\ntrue,1\n", "x,x\nｃａｔ,cat\n"] {
        let output = accuracy(rows, "");
        assert_eq!(output["scores"]["accuracy"], 0.5);
        assert_eq!(warnings(&output), ["few_rows", "small_class", "near_miss_labels"]);
        assert_eq!(output["warning_card"]["warnings"][2]["lines"], json!([3]));
    }
    let output = accuracy("x,x\nÉté,été\n", "--ignore-case");
    assert_eq!((&output["scores"]["accuracy"], warnings(&output).len()), (&json!(1.0), 2));
}

#[test]
fn na_and_none_are_ordinary_labels() {
    let output = accuracy("NA,NA\nNone,None\nnull,null\nNone,NA\n", "");
    assert_eq!((&output["scores"]["accuracy"], &output["n_samples"]), (&json!(0.75), &json!(4)));
}

#[test]
fn an_empty_null_or_absent_prediction_is_wrong_and_still_counts() {
    let output = accuracy("a,a\nb,\n", "");
    assert_eq!((&output["scores"]["accuracy"], &output["n_samples"]), (&json!(0.5), &json!(2)));
    assert!(warnings(&output).contains(&"empty_predictions"));
    for row in [r#"{"label": "b", "output": null}"#, r#"{"label": "b"}"#, r#"{"label": "b", "output": NaN}"#] {
        assert_eq!(
            labels(format!("{row}\n{{\"label\": \"a\", \"output\": \"a\"}}\n")),
            labels("label,output\na,a\nb,\n")
        );
    }
}

#[test]
fn a_bad_row_is_refused_with_its_line_and_cause() {
    for (rows, flags, message) in [
        ("a,a\n\"x\ny\",a\n ,b\n", "", "line 5: the ground truth is empty"),
        ("\n\n", "", "there are no rows"),
        ("a,a\na\n", "", "line 3: the header has 2 cells and this row has 1"),
        ("a,a\na,b,c\n", "", "line 3: the header has 2 cells and this row has 3"),
        ("a,a\na,\"b\nc,c\n", "", "line 3: a quote is opened and never closed"),
        ("a,\"b\nc,c\nd,\"d\"\n", "", "line 2: a quote is opened and never closed"),
        ("1,2\n1,NaN\n", "--metrics mse", "line 3: the prediction is not a finite number"),
        ("inf,2\n", "--metrics mae", "line 2: the ground truth is not a finite number"),
        ("1,2\n1,two\n", "--metrics r2", "line 3: the prediction is not a finite number"),
        ("1,2\n1,\n", "--metrics mse", "line 3: the prediction is not a finite number"),
        ("1,1\n0,0.2\n1,0.9\n", "", "line 3: the prediction is a fraction"),
        ("1e200,-1e200\n", "--metrics mse", "mse is too large"),
    ] {
        refused(format!("label,prediction\n{rows}"), flags, message);
    }
}

#[test]
fn a_spreadsheets_row_of_totals_is_not_scored() {
    refused(
        "city,target,y_pred\nOslo,1,2\nRome,3,3\nTotal,4,5\n",
        "--metrics mae",
        "line 4: this looks like a row of totals",
    );
    assert_eq!(labels("word,label,output\nTotal,noun,noun\n")[0], 1);
}

#[test]
fn bad_json_is_refused_with_its_line_and_cause() {
    let good = r#"{"label": "a", "output": "a"}"#;
    for (text, message) in [
        (format!("{good}\n{{\"label\": \"a\", \"output\": \"a\n"), "line 2: not valid JSON"),
        (format!("{good}\n{{\"label\": \"a\", \"output\": cat}}\n"), "line 2: not valid JSON"),
        (format!("{good}\n\n[1]\n"), "line 3: expected a JSON object"),
        (format!("{good}\n{{\"label\": null, \"output\": 1}}"), "line 2: the ground truth is empty"),
        (format!("{good}\n{{\"label\": [1], \"output\": 1}}"), "line 2: expected one value"),
        (format!("[\n{good},\n{{\n\"output\": 1}}]"), "line 3: no truth column"),
        (format!("[\n{good},\n{good}"), "line 3: not valid JSON"),
        (format!("{{\"train\": [{good}], \"test\": [{good}]}}"), "two lists hold rows"),
        ("{\"label\": 1, \"guess\": 1}\n".repeat(2), "line 1: no prediction column"),
        (r#"{"label": [1, 2], "output": [1]}"#.to_owned(), "`label` has 2 values and `output` has 1"),
        (format!("[{good},\n{{\"label\": 1, \"output\": NaN}}]"), "line 2: NaN and Infinity are not JSON"),
        (format!("// results\n{good}\n"), "there is other text before the JSON"),
        ("[]".to_owned(), "there are no rows"),
    ] {
        refused(text, "", message);
    }
}

#[test]
fn files_that_are_empty_binary_or_in_another_encoding_are_named_as_such() {
    refused("", "", "there are no rows");
    refused(b"PK\x03\x04\x14\0\0\0", "", "this is not a text file");
    refused(b"label,output\na,a\ncaf\xe9,caf\xe8\n", "", "line 3: the text is not UTF-8");
    Folder::new().ratchet("metrics evaluate gone.csv").exits(2).says("gone.csv: cannot read it");
}

#[test]
fn unclear_columns_are_listed_with_the_flag_that_settles_them() {
    let text = "gold,label,expected,guess\na,b,b,a\n";
    refused(
        text,
        "",
        "line 1: more than one column could be the truth: `label`, `expected`; name the right one with --truth",
    );
    evaluate(text, "--truth gold")
        .exits(2)
        .says("among: `gold`, `label`, `expected`, `guess`; name it with --prediction");
    refused(text, "--truth gold --prediction Gold", "line 1: --truth and --prediction name the same column");
    evaluate(text, "--truth GOLD --prediction guess").exits(0);
}

#[test]
fn a_row_may_be_16_mib_and_no_longer() {
    let file = |length: usize| format!("label,output,note\na,a,{}\nb,b,\n", "x".repeat(length - 4));
    assert_eq!(evaluate(file(16 << 20), "").exits(0).json()["n_samples"], 2);
    refused(file((16 << 20) + 1), "", "line 2: the row is over the limit of 16 MiB");
}

#[test]
fn quoted_line_breaks_survive_many_chunks_from_a_file_or_a_pipe() {
    let rows = "\"a\nb\",\"a\nb\",\"1,2\n\"\"3\"\",4\"\nc,d,5\" nail\n".repeat(30_000);
    let folder = Folder::new();
    folder.write("big.csv", format!("label,output,note\n{rows}"));
    let output = folder.ratchet("metrics evaluate big.csv --json").exits(0).json();
    assert_eq!((&output["n_samples"], &output["scores"]["accuracy"]), (&json!(60_000), &json!(0.5)));
    assert_eq!(folder.try_sh("cat big.csv | $RATCHET metrics evaluate - --json").json(), output);
    folder
        .try_sh("(cat big.csv; echo ,a,) | $RATCHET metrics evaluate -")
        .exits(2)
        .says("standard input: line 150002:");
}

/// `ulimit -d` counts the heap and the threads' stacks, on Linux only.
#[cfg(target_os = "linux")]
#[test]
fn memory_grows_with_neither_the_rows_nor_the_square_of_the_labels() {
    let folder = Folder::new();
    let long = "(echo label,output,note; yes \"1,2,$(printf %0500d 0)\" | head -n 140000)";
    let output =
        folder.try_sh(&format!("ulimit -d 48000; {long} | $RATCHET metrics evaluate - --json --metrics mae,f1"));
    assert_eq!(output.exits(1).json()["n_samples"], 140_000);

    folder.write(
        "wide.csv",
        format!("label,output\n{}", (0..100_000).map(|i| format!("c{i},c{}\n", i & !1)).collect::<String>()),
    );
    let output = folder.try_sh("ulimit -d 200000; $RATCHET metrics evaluate wide.csv --json --metrics recall,f1,mcc");
    let output = output.exits(0).json();
    assert_eq!((&output["scores"]["recall"], &output["confusion"]["other_labels"]), (&json!(0.5), &json!(99_980)));
}
