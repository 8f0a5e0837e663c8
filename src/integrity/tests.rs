//! The rules that need no repository.

use super::findings::{Weakening, accept, group};
use super::{files, invariants, scenarios};
use crate::cases::cases_of;
use crate::config::Config;
use crate::manifest::Manifest;
use crate::record::{FindingRule, Integrity};
use crate::source::Source;

fn manifest(entries: &[&str]) -> Manifest {
    let entries: String = entries.iter().map(|entry| format!("\n- {{active: true, {entry}}}")).collect();
    Manifest::parse(Source::new("m", format!("invariants:{entries}").as_bytes()).unwrap()).unwrap()
}

fn sides(found: &[Weakening]) -> String {
    found.iter().map(|it| [&it.before, &it.after].map(|side| side.clone().unwrap()).join(" => ")).collect()
}

#[test]
fn a_key_may_get_stricter_and_a_looser_one_is_shown_before_and_after() {
    let monotonic = "kind: monotonic, measure: m";
    let mutation = "kind: mutation, test: t, budget: 1, threshold: 1";
    let (suite, metric) = ("kind: suite, test: t", "kind: metric, data: d, require: {f1: 0.5}");
    // Each row goes from strict to loose. The last column says whether the way back is free.
    for (kind, strict, loose, key, [before, after], is_free) in [
        (monotonic, "", "direction: down", "direction", ["up", "down"], false),
        (monotonic, "", "tolerance: 1", "tolerance", ["0", "1"], true),
        (monotonic, "", "produce: {run: x}", "produce.run", ["(none)", "x"], false),
        (monotonic, "produce: {run: x, match: a}", "produce: {run: x}", "produce.match", ["a", "(none)"], false),
        (monotonic, "produce: {run: x}", "produce: {run: x, exit: [0, 1]}", "produce.exit", ["[0]", "[0, 1]"], true),
        ("kind: monotonic", "measure: a", "measure: b", "measure", ["a", "b"], false),
        ("kind: mutation, budget: 1, threshold: 1", "test: a", "test: b", "test", ["a", "b"], false),
        ("kind: mutation, test: t, threshold: 1", "budget: 2", "budget: 1", "budget", ["2", "1"], true),
        ("kind: mutation, test: t, budget: 2", "threshold: 2", "threshold: 1", "threshold", ["2", "1"], true),
        (mutation, "", "build: b", "build", ["(none)", "b"], false),
        (mutation, "", "seeder: agent", "seeder", ["(none)", "agent"], false),
        (mutation, "", "scope: changed", "scope", ["project", "changed"], true),
        (mutation, "", "include: [a]", "include", ["[]", r#"["a"]"#], true),
        (mutation, "include: [a, b]", "include: [a]", "include", [r#"["a", "b"]"#, r#"["a"]"#], true),
        (mutation, "", "exclude: [a]", "exclude", ["[]", r#"["a"]"#], true),
        (mutation, "", "survivors: known", "survivors", ["none", "known"], true),
        (
            mutation,
            "allow: [{id: a, reason: r}]",
            "allow: [{id: b, reason: r}]",
            "allow",
            [r#"["a"]"#, r#"["b"]"#],
            false,
        ),
        ("kind: suite", "test: a", "test: b", "test", ["a", "b"], false),
        (suite, "", "junit: j", "junit", ["(none)", "j"], false),
        (suite, "budget: 300", "", "budget", ["300", "(the default)"], true),
        (suite, "", "budget: 299", "budget", ["(the default)", "299"], false),
        (suite, "", "replay: false", "replay", ["true", "false"], true),
        (suite, "", "tests: [a]", "tests", ["(the default)", r#"["a"]"#], false),
        (suite, "tests: [a, b]", "tests: [a]", "tests", [r#"["a", "b"]"#, r#"["a"]"#], false),
        (
            "test: t",
            "kind: suite",
            "kind: mutation, budget: 1, threshold: 1",
            "kind",
            ["suite: t", "mutation: t"],
            false,
        ),
        (metric, "tolerance: 0", "", "tolerance", ["0", "(none)"], true),
        (metric, "tolerance: 0", "tolerance: 1", "tolerance", ["0", "1"], true),
        (metric, "", "average: micro", "average", ["macro", "micro"], false),
        (metric, "positive: a", "positive: b", "positive", ["a", "b"], false),
        (metric, "", "ignore_case: true", "ignore_case", ["false", "true"], true),
        (metric, "", "truth: a", "truth", ["(none)", "a"], false),
        (metric, "", "prediction: a", "prediction", ["(none)", "a"], false),
        ("kind: metric, data: d", "require: {mae: 1}", "require: {mae: 2}", "require", ["mae <= 1", "mae <= 2"], true),
        ("kind: metric, require: {f1: 1}", "data: a", "data: b", "data", ["a", "b"], false),
        ("kind: metric, require: {f1: 1}", "produce: {run: a}", "produce: {run: b}", "produce.run", ["a", "b"], false),
        ("kind: snapshot, golden: g", "produce: {run: a}", "produce: {run: b}", "produce.run", ["a", "b"], false),
        ("kind: deterministic", "check: {run: a}", "check: {run: b}", "check.run", ["a", "b"], false),
        (
            "kind: deterministic",
            "check: {run: a, pass: b}",
            "check: {run: a}",
            "check.pass",
            ["contains:b", "exit-zero"],
            true,
        ),
    ] {
        let [strict, loose] = [strict, loose].map(|keys| manifest(&[&format!("id: i, {kind}, {keys}")]));
        assert_eq!(
            sides(&invariants::compare(&strict, &loose)),
            format!("i\n  {key}: {before} => i\n  {key}: {after}")
        );
        assert_eq!(invariants::compare(&loose, &strict).is_empty(), is_free, "{key}");
        assert_eq!(sides(&invariants::compare(&loose, &loose)) + &sides(&invariants::compare(&strict, &strict)), "");
    }
}

#[test]
fn an_invariant_is_followed_to_its_namesake_unless_only_another_is_as_strict() {
    let old = manifest(&["id: a, kind: suite, test: t"]);
    for (namesake, other, expected) in [("t", "t", "a"), ("u", "t", "b"), ("u", "u", "a")] {
        let new = manifest(&[
            &format!("id: b, kind: suite, test: {other}"),
            &format!("id: a, kind: suite, test: {namesake}"),
        ]);
        assert_eq!(&*invariants::successor(&old.invariants[0], &new).unwrap().id, expected);
    }
    let mut inert = old.clone();
    inert.invariants[0].active = false;
    assert_eq!(sides(&invariants::compare(&old, &inert)), "a\n  active: true => a\n  active: false");
    assert_eq!(
        sides(&invariants::compare(&old, &manifest(&["id: b, kind: suite, test: u"]))),
        "a\n  suite: t => a\n  (gone)"
    );
}

#[test]
fn a_scenario_keeps_its_steps_in_order_with_their_tables_and_texts() {
    let written = "Scenario: S\n  Given a\n    | x |\n    | x |\n  When b\n    text\n  Then c\n  @t Examples:\n    | n |\n    | 1 |";
    let feature = format!("Feature: F\n{}", written.replace("text", "```\ntext\n```").replace("@t ", "@t\n"));
    let case =
        |text: &str| cases_of(&Source::new(".ratchet/features/f.feature", text.as_bytes()).unwrap()).unwrap().remove(0);
    let old = case(&feature);
    for (from, to, lost) in [
        ("When b", "Then b", ""),
        ("| n |\n    | 1 |", "| m | n |\n| 0 | 1 |", ""),
        ("| n |\n    | 1 |", "| m | n |\n| 1 | 0 |", "the Examples row `| 1 |`"),
        ("| x |", "| y |", "the step `Given a`"),
        ("text", "other", "the step `When b`"),
        ("Then c", "When c", "the step `Then c`"),
        ("Given a", "Then c\nGiven z", "the step `Given a`"),
    ] {
        let new = case(&feature.replacen(from, to, 1));
        let found = scenarios::compare(&scenarios::Pair { old: &old, new: Some(&new) }, [&Config::default(); 2], "");
        let said: String = found.iter().map(|it| it.message.split_once("reworded ").unwrap().1).collect();
        assert_eq!(said, lost);
        assert!(found.iter().all(|it| it.before.as_deref() == Some(written)), "{found:?}");
    }
    let [before, after] =
        ["* a\n* b", "* b\n* a"].map(|steps| case(&format!("Feature: F\nScenario: S\n{steps}")).scenario);
    assert_eq!(scenarios::lacks(&before, &after), ["the step `* b`"]);
}

#[test]
fn an_excerpt_holds_the_lines_that_differ() {
    let [twelve, fourteen] = [12, 14].map(|lines| vec!["x"; lines].join("\n"));
    let long = "y".repeat(201);
    for (old, new, line, expected) in [
        (Some("a\nb\nc"), Some("a\nB\nc"), Some(2), ["b", "B"]),
        (Some("a\nb"), Some("a"), Some(1), ["b", "(no such lines)"]),
        (Some("a\0"), None, None, ["(2 bytes of binary data)", "(no such file)"]),
        (Some(&twelve), Some(&long), Some(1), [&twelve, &long[1..]]),
        (None, Some(&fourteen), Some(1), ["(no such file)", &format!("{twelve}\n(2 more lines)")]),
    ] {
        assert_eq!(
            files::excerpts([old, new].map(|text| text.map(str::as_bytes))),
            (line, expected.map(str::to_owned))
        );
    }
}

#[test]
fn a_finding_spells_out_twenty_weakenings_and_a_sign_off_names_one_finding() {
    let lost = |path, count| {
        (0..count).map(move |n| Weakening::new(FindingRule::TestLost, path, format!("{n}")).sides("a", "b"))
    };
    let mut integrity =
        Integrity { findings: group(lost("f", 20).chain(lost("g", 22)).collect()), ..Integrity::default() };
    let [f, g] = [0, 1].map(|at| integrity.findings[at].clone());
    assert!(f.message.ends_with("\n19") && g.message.ends_with("\n19\nand 2 more"), "{f:?} {g:?}");
    assert_eq!((f.id.len(), f.accepted, f.before.as_deref(), f.detail), (12, false, Some("a"), None));
    for (ids, accepted, warnings) in [([&*g.id, ""], [false, true], 0), (["all", "stray"], [true, true], 1)] {
        assert_eq!(accept(&mut integrity, &ids.map(str::to_owned)).len(), warnings);
        assert_eq!([0, 1].map(|at| integrity.findings[at].accepted), accepted);
    }
}
