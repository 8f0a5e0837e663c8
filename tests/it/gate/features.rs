//! Gherkin, case ids, and the flags that choose cases.

use ratchet::gherkin::{Role, Scenario, parse};
use ratchet::source::Source;
use serde_json::{Value, json};

use super::project::*;
use crate::support::{Folder, repository};

fn set_of(feature: &str) -> Value {
    Folder::new().write(FEATURE, feature).ratchet("eval set --json").exits(0).json()
}

#[test]
#[ignore = "needs ../shared"]
fn cucumbers_own_test_files_give_cucumbers_counts() {
    let data = repository("../shared/gherkin-testdata");
    let expected: Value = serde_json::from_slice(&std::fs::read(data.join("expected.json")).unwrap()).unwrap();
    let folder = Folder::new();
    let wrong = expected.as_object().unwrap().iter().filter_map(|(name, count)| {
        let ran = folder.write(FEATURE, std::fs::read(data.join(name)).unwrap()).ratchet("eval set --json");
        let right = match count {
            Value::Null => {
                ran.status == Some(2) && regex::Regex::new(r"f\.feature:\d+: ").unwrap().is_match(&ran.stderr)
            }
            count => ran.status == Some(0) && ran.json()["scenarioCount"] == *count,
        };
        (!right).then(|| format!("{name}: {}", ran.stderr))
    });
    assert_eq!(wrong.collect::<Vec<_>>(), [""; 0]);
    assert_eq!(expected.as_object().unwrap().len(), 62);
}

#[test]
fn the_set_lists_each_case_with_its_steps_and_binding() {
    let folder = with_checks(&[("a", "true")]);
    let case = json!({
        "id": "features/f#a", "feature": "F", "scenario": "a", "source": "features/f.feature",
        "steps": [{"keyword": "Then", "text": "a holds"}], "binding": "deterministic", "holdout": false,
        "skipped": false, "scenarioCount": 1,
    });
    let set = json!({"scope": {"kind": "store"}, "count": 1, "cases": [case], "scenarioCount": 1, "warnings": []});
    assert_eq!(folder.ratchet("eval set --json").exits(0).json(), set);
    folder.ratchet("eval set").says("Eval set (store): 1 case(s)").says("[deterministic] features/f#a");
}

#[test]
fn ids_are_unique_and_in_dictionary_order() {
    let folder = Folder::new();
    for name in ["Z", "g", "a.b", "a-b", "a_b"] {
        folder.write(&format!(".ratchet/features/{name}.feature"), "Feature:\nScenario: X!\n");
    }
    let ids = "features/a_b#x features/a-b#x features/a.b#x features/g#x features/Z#x";
    assert_eq!(each(&folder.ratchet("eval set --json").json()["cases"], "id"), ids);
    let set = set_of("Feature:\nScenario: Same\nScenario: Same\nScenario: Same 2\nScenario: Цена\n");
    assert_eq!(each(&set["cases"], "id").replace("features/f#", ""), "same same-2 same-2-2 цена");
}

#[test]
fn rules_backgrounds_tables_docstrings_and_outlines_are_read() {
    let set = set_of(
        r#"@holdout
Feature: Shop
  Features: a cart and a till.
  Examples: see below.
  Background:
    Given a shop
  Rule: Totals
    Example: Docstring
      Given a note
        """
        Scenario: not one
        """
      * a table
        | a \| b | C:\dir |
      Then a long step
        goes on here
        and here
  @skip
  Rule: Later
    Scenario Template: Rows
      then <n> is fine
      Examples:
        | n |
        | 1 |
        | 2 |
      Scenarios:
        | n |
        | 3 |
"#,
    );
    let cases = &set["cases"];
    assert_eq!((&set["count"], &set["scenarioCount"]), (&json!(2), &json!(4)));
    assert_eq!([each(cases, "holdout"), each(cases, "skipped")], ["true true", "false true"]);
    assert_eq!(each(&cases[0]["steps"], "keyword"), "Given * Then");
    assert_eq!(cases[0]["steps"][2]["text"], "a long step goes on here and here");
    assert_eq!(cases[1]["steps"], json!([{"keyword": "Then", "text": "<n> is fine"}]));
}

#[test]
fn a_dialect_is_chosen_by_its_comment() {
    let set = set_of("# language: fr\nFonctionnalité: Caisse\n  Scénario: Total\n    Étant donné qu'il pleut\n");
    assert_eq!(set["cases"][0]["steps"], json!([{"keyword": "Étant donné qu'", "text": "il pleut"}]));
    // One keyword begins the other, and is listed before it.
    let set = set_of("# language: sk\nFunkcia: F\n  Scenár: s\n    A tiež prší\n");
    assert_eq!(set["cases"][0]["steps"][0]["text"], "prší");
}

#[test]
fn an_outline_with_no_rows_is_flagged() {
    let set = set_of("Feature: F\n  Scenario Outline: o\n    Given <n>\n");
    assert_holds(&set["warnings"][0], "f.feature:2: this Scenario Outline has no Examples rows");
}

#[test]
fn a_line_that_would_lose_a_step_or_a_scenario_is_an_error() {
    let folder = Folder::new();
    for (text, said) in [
        ("Scenario: a", ":1: the file must begin"),
        ("Featur: F", ":1: unknown keyword; did you mean `Feature`?"),
        ("# language: xx\nFeature: F", ":1: unknown language `xx`"),
        ("Feature: F\nFeature: G", ":2: a file holds one Feature"),
        ("Feature: F\n  Senario: a\n    Given x", ":2: this heading would be read as a description"),
        ("Feature: F\n  Scenario a\n    Given x", ":2: this heading would be read as a description"),
        (
            "Feature: F\n  Scenario: a\n    Gvien x",
            ":3: this step would be read as a description; did you mean `Given`?",
        ),
        ("Feature: F\n  Scenario: a\n    Given x\n    Thne y", ":4: unknown keyword; did you mean `Then`?"),
        ("Feature: F\n  Scenario: a\n    Given x\n    prose", ":4: expected a step"),
        ("Feature: F\n  Scenario: a\n    Given x\n    \"\"\"\n  Scenario: b", ":4: this docstring is never closed"),
        ("Feature: F\n  Scenario: a\n    Given x\n    | a |\n    | b | c |", ":5: this row has 2 cells"),
        ("Feature: F\n  Scenario: a\n  Background:", ":3: a Background comes once"),
        ("Feature: F\n  @a b\n  Scenario: a", ":2: a tag cannot hold a space"),
        ("Feature: F\n  @skip", ":2: the file ends after a tag"),
    ] {
        folder.write(FEATURE, text).ratchet("eval run").exits(2).says(&format!("{FEATURE}{said}"));
    }
}

fn scoped() -> Folder {
    let folder = Folder::new();
    folder.write(".ratchet/features/cart/price.feature", "Feature:\nScenario: a\n@holdout\nScenario: b\n");
    for (path, name) in [
        ("features/carton", "c"),
        ("changes/one/features/x", "d"),
        ("changes/two/features/x", "e"),
        ("changes/archive/features/x", "f"),
    ] {
        folder.write(&format!(".ratchet/{path}.feature"), format!("Feature:\nScenario: {name}\n"));
    }
    folder
}

#[test]
fn scope_and_holdout_flags_choose_the_cases() {
    let folder = scoped();
    for (flags, names) in [
        ("", "a b c"),
        ("--changes", "d e a b c"),
        ("--change two", "e"),
        ("--path cart", "a b"),
        ("--path features/cart/", "a b"),
        ("--path .ratchet/features/carton.feature", "c"),
        ("--holdout", "b"),
        ("--no-holdout", "a c"),
        ("--holdout --no-holdout", "a c"),
        ("--no-holdout --holdout --path cart", "b"),
    ] {
        let set = folder.ratchet(&format!("eval set --json {flags}")).exits(0).json();
        assert_eq!(each(&set["cases"], "scenario"), names, "{flags}");
    }
    let scope = &folder.ratchet("eval set --json --path cart").json()["scope"];
    assert_eq!(*scope, json!({"kind": "path", "target": "cart"}));
}

#[test]
fn a_scope_that_matches_nothing_is_an_error() {
    let folder = scoped();
    folder
        .ratchet("eval run --path cart/price")
        .exits(2)
        .says("--path cart/price")
        .says("did you mean `cart/price.feature`?");
    for flags in ["--path ../changes", "--change three", "--change archive", "--change ../features"] {
        folder.ratchet(&format!("eval run {flags}")).exits(2).says(flags).says("matches no scenario");
    }
    folder.ratchet("eval set --changes --path cart").exits(2).says("cannot be used with");
}

fn scenarios(feature: &str) -> Result<Vec<Scenario>, String> {
    let source = Source::new("f", feature.as_bytes()).unwrap();
    parse(&source).map(|feature| feature.scenarios).map_err(|error| error.to_string())
}

#[test]
fn a_step_keeps_its_role_its_cells_and_its_docstring() {
    let feature = "Feature:\nScenario:\n  Given a\n    | x\\|y | 1\\n2 | \\\\ |\n  * b\n    ```\n     one \n    \\`\\`\\`\n    ```\n";
    let [given, star] = &scenarios(feature).unwrap()[0].steps[..] else { panic!() };
    assert_eq!(given.table, [["x|y", "1\n2", "\\"]]);
    assert_eq!((star.role, star.docstring.as_deref()), (Role::Unknown, Some(" one\n```")));
    let french = scenarios("# language: fr\nFonctionnalité:\nScénario:\nEtant donné que tout va\n").unwrap();
    assert_eq!(french[0].steps[0].text, "tout va");
}

#[test]
fn a_tab_indents_as_four_spaces_do() {
    let text = |step: &str, more: &str| {
        scenarios(&format!("Feature:\nScenario:\n{step}Given a\n{more}b\n")).map(|found| found[0].steps[0].text.clone())
    };
    assert_eq!([text("   ", "\t"), text("\t", "     ")], [Ok("a b".to_owned()), Ok("a b".to_owned())]);
    assert!(text("    ", "\t").is_err() && text("\t", "    ").is_err());
}

#[test]
fn a_rule_hands_nothing_to_the_next_and_examples_may_have_a_description() {
    let feature = "Feature:\n@skip\nRule: a\nBackground:\nGiven x\nScenario: a\nRule: b\nScenario: b\nExamples:\nWords.\n|n|\n|1|\n";
    let second = &scenarios(feature).unwrap()[1];
    assert_eq!((second.tags.len(), second.background.len(), second.count()), (0, 0, 1));
    assert!(scenarios("Feature:\nScenario: a\nThey wait.\nGiven x\n").is_ok());
}

#[test]
fn a_line_out_of_place_is_named() {
    for (rest, said) in [
        ("@skip\nGiven a", "f:4: a tag must be followed"),
        ("Examples:\nGiven a", "f:4: expected a table row"),
        ("Examples:\n|n|\nwords", "f:5: expected a table row"),
        ("Given a\n```\n```\n```\n```", "f:6: a step takes one docstring"),
        ("Scenario b\nGiven a", "f:3: this heading would be read as a description; did you mean `Scenario:`?"),
    ] {
        let error = scenarios(&format!("Feature:\nScenario: a\n{rest}\n")).err().unwrap_or_default();
        assert!(error.starts_with(said), "{rest}: {error}");
    }
    assert!(scenarios("Feature:\nSenaario: b\n").unwrap_err().contains("did you mean `Scenario:`?"));
}

#[test]
fn a_fingerprint_follows_the_steps_and_not_the_order_of_rows() {
    let of = |rest: &str| {
        let source = Source::new(FEATURE, format!("Feature:\nScenario: a\n{rest}").as_bytes()).unwrap();
        ratchet::cases::cases_of(&source).unwrap()[0].fingerprint()
    };
    assert_eq!(of("Then x\nExamples:\n|n|\n|1|\n|2|"), of("Then x\nExamples:\n|n|\n|2|\n|1|"));
    assert_ne!(of("Then x"), of("Then y"));
}

#[test]
fn among_many_cases_a_stray_binding_is_matched_by_its_file_or_its_name() {
    let folder = Folder::new();
    let many: String = (0..600).map(|number| format!("Scenario: other {number}\n")).collect();
    folder.write(".ratchet/features/a.feature", format!("Feature:\n{many}"));
    folder.write(".ratchet/features/shop.feature", "Feature:\nScenario: totals\nScenario: tax\n");
    for stray in ["features/shop#total", "features/shops#totals"] {
        folder.write(SPEC, format!("{stray}: {{kind: deterministic, check: {{run: ls}}}}"));
        folder.ratchet("eval set").says("did you mean `features/shop#totals`?");
    }
}

#[test]
fn a_long_output_of_a_failed_check_is_kept_and_a_short_one_is_not_repeated() {
    let ran = with_checks(&[("a", "seq 5000; false"), ("b", "echo tiny | tr t T; false")]).ratchet("eval run");
    assert_eq!(ran.exits(1).says("4999").stdout.matches("Tiny").count(), 1);
}
