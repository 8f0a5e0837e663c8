//! Files as people and their editors save them give the clean file's result, or an error that names the cause.

use super::project::*;
use crate::support::Folder;

const FILES: [&str; 6] = [CONFIG, MANIFEST, SPEC, FEATURE, BASELINE, "golden"];

fn clean() -> Folder {
    let folder = Folder::new();
    folder.write(CONFIG, "eval:\n  skip:\n    - '*#later'\n").write("golden", "café\nthé\n");
    folder.write(
        MANIFEST,
        "invariants:\n  - id: menu\n    kind: snapshot\n    active: true\n    golden: golden\n    produce:\n      \
         run: |\n        echo café\n        echo thé\n",
    );
    folder.write(SPEC, "features/f#caf:\n  kind: deterministic\n  check:\n    run: echo é\n    pass: contains:é\n");
    folder.write(
        FEATURE,
        "Feature: F\n  @holdout\n  Scenario Outline: Café\n    Given a note\n      \"\"\"\n      é\n      \"\"\"\n    \
         Then <n>\n      goes on\n    Examples:\n      | n |\n      | 1 |\n  Scenario: Later\n",
    );
    folder.promoted();
    folder
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

/// The run passes, and its cases and fingerprints are those of the baseline.
#[track_caller]
fn assert_same(files: &[&str], save: impl Fn(&str) -> Vec<u8>) {
    let folder = clean();
    let baseline = folder.read(BASELINE);
    for path in files {
        folder.write(path, save(&folder.read(path)));
    }
    assert_eq!(each(&folder.gated("", 0)["invariants"], "status"), "pass");
    folder.write(BASELINE, &baseline).ratchet("eval baseline").exits(0).says("the same as before");
}

#[test]
fn a_byte_order_mark_and_utf16_change_nothing() {
    assert_same(&FILES, |text| format!("\u{feff}{text}").into());
    assert_same(&FILES, |text| utf16(&format!("\u{feff}{text}").replace('\n', "\r\n"), u16::to_le_bytes));
    assert_same(&FILES, |text| utf16(&format!("\u{feff}{text}"), u16::to_be_bytes));
}

#[test]
fn line_ends_change_nothing() {
    assert_same(&FILES, |text| text.replace('\n', "\r\n").into());
    assert_same(&FILES[..5], |text| text.replace('\n', "\r").into());
    assert_same(&FILES, |text| text.trim_end().into());
    assert_same(&FILES, |text| format!("\n\n{text}\n\n").into());
}

#[test]
fn trailing_blanks_change_nothing_but_in_a_golden_where_they_are_named() {
    assert_same(&FILES[..5], |text| text.replace('\n', "  \n").into());
    clean().write("golden", "café \nthé\n").ratchet("eval run").exits(1).says("Only white space differs");
}

#[test]
fn a_feature_may_have_tabs_hard_spaces_and_keywords_in_any_case() {
    assert_same(&[FEATURE], |text| text.replace("  ", "\t").into());
    assert_same(&[FEATURE], |text| text.replace("  ", "\u{a0}\u{a0}").into());
    assert_same(&[FEATURE], |text| {
        text.replace("Scenario Outline:", "scenario outline :").replace("Then", "THEN").into()
    });
}

#[test]
fn another_encoding_is_named_with_its_line() {
    let folder = clean();
    let text = folder.read(FEATURE);
    folder.write(FEATURE, text.chars().map(|c| c as u8).collect::<Vec<_>>());
    folder.ratchet("eval run").exits(2).says("f.feature:3: this is not UTF-8 text; save the file as UTF-8");
    folder.write(FEATURE, utf16(&text, u16::to_le_bytes)).ratchet("eval run").exits(2).says("not UTF-8");
}

#[test]
fn yaml_with_hard_spaces_tabs_or_a_code_fence_is_refused_by_name() {
    let folder = clean();
    for (text, said) in [
        ("eval:\n\u{a0}\u{a0}jobs: 1", "no-break space"),
        ("eval:\n  timeout:\u{a0}9s", "no-break space"),
        ("eval:\n\tjobs: 1", "tabs"),
        ("\n```yaml\neval: {}\n```", "code fence"),
    ] {
        folder.write(CONFIG, text).ratchet("eval run").exits(2).says("config.yaml:2: ").says(said);
    }
    folder.write(CONFIG, "other: 10\u{a0}km\neval: {skip: ['*#later']}").gated("", 0);
}

#[test]
fn what_editors_leave_beside_a_file_is_passed_over() {
    let folder = clean();
    folder.sh(
        "cd .ratchet/features; ln -s user@host.1 '.#f.feature'; echo junk | tee ._f.feature f.feature~ .f.feature.swp",
    );
    folder.gated("", 0);
    folder.sh("ln -s moved .ratchet/features/g.feature");
    folder.ratchet("eval run").exits(2).says("g.feature");
}
