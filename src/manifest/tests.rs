//! The loaders' limits and defaults, and what is known of a binding.

use std::time::Duration;

use super::{Manifest, Rule, Specs};
use crate::config::Config;
use crate::source::Source;

fn source(text: &str) -> Source {
    Source::new("f", text.as_bytes()).unwrap()
}

fn manifest(entries: &[&str]) -> Option<Manifest> {
    let entries: String =
        entries.iter().zip(0..).map(|(keys, id)| format!("\n- {{id: i{id}, active: true, {keys}}}")).collect();
    Manifest::parse(source(&format!("invariants:{entries}"))).ok()
}

#[test]
fn two_commands_share_a_measure_only_if_they_measure_alike() {
    for (second, is_taken) in [
        ("measure: m, produce: {run: x}, tolerance: 1", true),
        ("measure: n, produce: {run: y}", true),
        ("measure: m, produce: {run: y}", false),
        ("measure: m, produce: {run: x}, direction: down", false),
        ("measure: scenario-count", true),
    ] {
        let entries = ["kind: monotonic, measure: m, produce: {run: x}", &format!("kind: monotonic, {second}")];
        assert_eq!(manifest(&entries).is_some(), is_taken, "{second}");
    }
}

#[test]
fn a_metric_entry_needs_one_source_and_bars_in_range() {
    for (keys, is_taken) in [
        ("data: d, require: {f1: 1}, tolerance: 0", true),
        ("data: d, require: {f1: 1}, tolerance: -0.1", false),
        ("data: d, require: {f1: 1.1}", false),
        ("data: d, require: {}", false),
        ("data: d, produce: {run: x}, require: {f1: 1}", false),
    ] {
        assert_eq!(manifest(&[&format!("kind: metric, {keys}")]).is_some(), is_taken, "{keys}");
    }
}

#[test]
fn mutation_is_accelerated_by_default() {
    let manifest = manifest(&["kind: mutation, test: t, budget: 1, threshold: 1"]).unwrap();
    assert!(matches!(&manifest.invariants[0].rule, Rule::Mutation(rule) if rule.accelerate));
}

#[test]
fn a_binding_has_a_place_a_meaning_and_a_fixture_inside_the_folder() {
    let check = |id: &str, rest: &str| format!("{id}: {{kind: deterministic, {rest}}}\n");
    let text = check("f#a", "check: {run: x}")
        + &check("'f#b'", "check: {run: 'x ', pass: exit 0}")
        + &check("f#c", "check: {run: y}");
    let specs = Specs::parse(vec![source(""), Source::new("g", text.as_bytes()).unwrap()]).unwrap();
    let [a, b, c] = ["f#a", "f#b", "f#c"].map(|id| specs.get(id).unwrap().meaning());
    assert!(a == b && a != c);
    assert_eq!(specs.place("f#b"), Some(("g", Some(2))));
    for (name, expected) in [("a/b/", Some("a/b")), ("../a", None), ("/a", None), ("' '", None)] {
        let specs = Specs::parse(vec![source(&check("f#a", &format!("fixture: {name}, check: {{run: x}}")))]).ok();
        assert_eq!(specs.as_ref().map(|specs| specs.get("f#a").unwrap().fixture.as_ref().unwrap().as_str()), expected);
    }
}

#[test]
fn the_config_has_its_defaults_and_limits() {
    let config = |text: &str| Config::parse(&source(text));
    assert_eq!(Config::default().timeout_for(None), Duration::from_secs(600));
    assert_eq!(config("eval: {timeout: 2s}\nevalua: 1").unwrap().timeout_for(None), Duration::from_secs(2));
    assert_eq!(Config::default().jury.resolve(&Config::default().jury).0, 1);
    assert_eq!([100, 101].map(|votes| config(&format!("eval: {{jury: {{votes: {votes}}}}}")).is_ok()), [true, false]);
    for (pattern, skips) in
        [("abc", true), ("ab", false), ("a*c", true), ("*b*", true), ("*c*b*", false), ("ab*bc", false)]
    {
        assert_eq!(
            config(&format!("eval: {{skip: ['{pattern}']}}")).unwrap().skip_pattern("abc").is_some(),
            skips,
            "{pattern}"
        );
    }
}
