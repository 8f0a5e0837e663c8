//! The verdict of `ratchet metrics evaluate`, and how it is shown.

use serde_json::json;

use super::session::{hundred, pets};
use crate::support::Folder;

#[test]
fn the_strategy_decides_which_metrics_gate() {
    let folder = pets();
    // Accuracy is 0.75 and macro recall 0.83.
    for (flags, status) in [
        ("--metrics recall,accuracy", 0),
        ("--metrics accuracy,recall", 1),
        ("--metrics recall,accuracy --strategy all", 1),
        ("--metrics accuracy,recall --strategy any", 0),
        ("--metrics accuracy,exact_match --strategy any", 1),
    ] {
        folder.ratchet(&format!("metrics evaluate pets.csv --threshold 0.8 {flags}")).exits(status);
    }
    folder.ratchet("metrics evaluate pets.csv --metrics recall,accuracy --json").says("accuracy = 0.75 did not gate");
}

#[test]
fn a_loss_passes_at_or_under_its_threshold() {
    let folder = Folder::new();
    folder.write("n.csv", "target,y_pred\n1,2\n2,5\n");
    folder.ratchet("metrics evaluate n.csv --metrics mse --threshold 5").exits(0);
    folder.ratchet("metrics evaluate n.csv --metrics mse --threshold 4.999").exits(1).says("misses <= 4.999");
}

#[test]
fn recalls_of_seven_eight_and_nine_tenths_pass_eight_tenths() {
    let class = |label: &str, right: usize| {
        format!("{label},{label}\n").repeat(right) + &format!("{label},z\n").repeat(10 - right)
    };
    let folder = Folder::new();
    folder.write("d.csv", ["label,output\n".to_owned(), class("a", 7), class("b", 8), class("c", 9)].concat());
    folder.ratchet("metrics evaluate d.csv --metrics balanced_accuracy --threshold 0.8").exits(0);
    folder.ratchet("metrics evaluate d.csv --metrics balanced_accuracy --threshold 0.80000000001").exits(1);
}

#[test]
fn a_score_that_misses_narrowly_is_not_rounded_up_to_its_threshold() {
    let folder = Folder::new();
    folder.write("d.csv", "label,output\na,a\na,a\na,b\n");
    folder.ratchet("metrics evaluate d.csv --threshold 0.6667").exits(1).says("accuracy  0.6666666");
}

#[test]
fn an_undefined_score_cannot_gate_and_is_otherwise_left_out() {
    let folder = Folder::new();
    folder.write("d.csv", "label,output\na,a\na,a\n");
    folder.ratchet("metrics evaluate d.csv --metrics accuracy,cohen_kappa --strategy all").exits(2).says("undefined");
    let output = folder.ratchet("metrics evaluate d.csv --metrics accuracy,cohen_kappa --json").exits(0).json();
    assert_eq!(output["scores"], json!({"accuracy": 1.0}));
}

#[test]
fn choices_that_make_no_sense_are_refused() {
    let folder = pets();
    for (flags, message) in [
        ("--threshold 80", "accuracy lies between 0 and 1"),
        ("--threshold NaN", "decides nothing"),
        ("--metrics acuracy", "did you mean `accuracy`?"),
        ("--metrics f1 --average binary", "needs --positive"),
        ("--metrics f1 --positive dgo", "did you mean `dog`?"),
        ("--metrics f1 --positive dog --average macro", "only applies to binary averaging"),
    ] {
        folder.ratchet(&format!("metrics evaluate pets.csv {flags}")).exits(2).says(message);
    }
    assert_eq!(
        folder.ratchet("metrics evaluate pets.csv --metrics recall --positive dog --json").json()["scores"]["recall"],
        0.5
    );
}

#[test]
fn the_completion_state_follows_the_warnings_and_not_the_verdict() {
    let folder = pets();
    folder.write("bad.csv", hundred(80));
    let failed = folder.ratchet("metrics evaluate bad.csv --json").exits(1).json();
    assert_eq!((&failed["completion_state"], &failed["confidence"]), (&json!("verified"), &json!(0.95)));
    assert_eq!(
        folder.ratchet("metrics evaluate pets.csv --json").exits(0).json()["completion_state"],
        "qualified-draft"
    );
    let misfit = folder.ratchet("metrics evaluate bad.csv --json --metrics mcc --task regression --intent why").json();
    assert_eq!(misfit["warning_card"]["warnings"][0]["code"], "metric_misfit");
    assert_eq!((&misfit["confidence"], &misfit["evaluation_profile"]["intent"]), (&json!(0.0), &json!("why")));
}

#[test]
fn the_warning_card_and_evidence_hold_no_value_from_the_data() {
    let folder = Folder::new();
    let output =
        folder.write("d.csv", "label,output\nSecret,secret\nSecret,\n").ratchet("metrics evaluate d.csv --json").json();
    assert_eq!(output["warning_card"]["count"], 4);
    assert!(!json!([output["warning_card"], output["evidence"], output["next_steps"]]).to_string().contains("ecret"));
}

#[test]
fn text_output_has_the_classes_the_matrix_and_the_scores() {
    let folder = Folder::new();
    let ran =
        folder.write("d.csv", hundred(9)).ratchet("metrics evaluate d.csv --metrics accuracy,mcc --threshold 0.8");
    let expected = "\
label  rows  precision  recall      f1
0        50     0.9184  0.9000  0.9091
1        50     0.9020  0.9200  0.9109

truth \\ prediction   0   1
0                   45   5
1                    4  46

metric     score  95% interval      threshold
accuracy  0.9100  0.8377 to 0.9519  meets >= 0.8
mcc       0.8202                    does not gate

PASS 100 rows
";
    assert_eq!(ran.exits(0).stdout, expected);
}

#[test]
fn a_label_sends_the_terminal_no_command() {
    let folder = Folder::new().env("CLICOLOR_FORCE", "1");
    folder.write("d.csv", "label,output\n\x1b]0;title\x07a,\x1b[2Jb\n");
    folder.ratchet("metrics evaluate d.csv").exits(1).never_says("\x1b]").never_says("\x1b[2J").says("\x1b[31m");
}
