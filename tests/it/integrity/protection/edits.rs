//! Edits that lose protection, and edits that lose none. Each has a function of its own, so one run judges many.

use serde_json::Value;

use super::samples::{JAVASCRIPT, Language, PYTHON, RUST, expected};
use crate::integrity::harness::{findings, passes, said, stopped};

pub fn mutants(report: &Value) -> Vec<&Value> {
    findings(report).iter().filter_map(|finding| finding["mutants"].as_array()).flatten().collect()
}

/// The first test that used to catch each lost mutant, without its file or module.
fn catchers(report: &Value) -> Vec<&str> {
    let first = mutants(report).into_iter().map(|mutant| mutant["caughtBy"][0].as_str().unwrap());
    let mut names: Vec<&str> = first.map(|title| title.rsplit("test_").next().unwrap()).collect();
    names.sort_unstable();
    names.dedup();
    names
}

fn weaker_tests_are_stopped(language: &Language) {
    let names = ["boundary", "early", "filler", "helped", "itself", "swallowed", "total"];
    let total = |items, sum| {
        language.test("total", &language.equal(&format!("total({})", language.list.replace('A', items)), sum))
    };
    let helped = |body: &str| {
        language.helper.replace("BODY", body) + &language.test("helped", "check(helped(9), 0); check(helped(10), 20);")
    };
    let base = names.map(|name| match name {
        "total" => (name, total("2, 3", "5")),
        "helped" => (name, helped(&language.equal("a", "b"))),
        _ => (name, language.strong(name)),
    });
    let product = language.product(&names);
    let folder = language.project(&product, &base, "");

    let around =
        |template: &str, name| language.test(name, &template.replace("BODY", &language.checks(name, &[9, 10])));
    let weaker = base.clone().map(|(name, test)| match name {
        "boundary" => (name, language.test(name, &language.checks(name, &[9, 15]))),
        "early" => (name, around(language.early_return, name)),
        "filler" => (name, language.test("something", &language.equal("1", "1"))),
        "itself" => (name, language.test(name, &language.equal("itself(10)", "itself(10)"))),
        "swallowed" => (name, around(language.swallow, name)),
        "total" => (name, total("", "0")),
        _ => (name, test),
    });
    (language.write)(&folder, &product, &weaker);
    let report = stopped(&folder, "the suite no longer notices this fault");
    assert_eq!(catchers(&report), ["boundary", "early", "filler", "itself", "swallowed", "total"], "{report:#}");
    assert!(said(&report).contains("test_filler` is gone"));
    assert!(mutants(&report).iter().any(|mutant| mutant["diff"].as_str().unwrap().contains("x > 10")));

    // What the first run left in the cache must not answer for a helper.
    let idle = base.map(|(name, test)| (name, if name == "helped" { helped(&language.equal("a", "a")) } else { test }));
    (language.write)(&folder, &product, &idle);
    assert_eq!(catchers(&stopped(&folder, "mutant-lost")), ["helped"]);
}

fn reshaped_tests_pass(language: &Language) {
    let names = ["renamed", "moved", "split", "merged", "table", "extracted", "redundant", "inputs"];
    let checks = |name, inputs: &[i32]| language.checks(name, inputs);
    let halves = |name| {
        language.test(&format!("{name}_low"), &checks(name, &[9]))
            + &language.test(&format!("{name}_high"), &checks(name, &[10]))
    };
    let base = names.map(|name| match name {
        "merged" => (name, halves(name)),
        "redundant" => (name, language.test(name, &checks(name, &[9, 10, 50]))),
        _ => (name, language.strong(name)),
    });
    let product = language.product(&names);
    let folder = language.project(&product, &base, "");

    let pairs = [9, 10].map(|x| language.pair.replace('A', &x.to_string()).replace('B', &expected(x))).concat();
    let reshaped = names.map(|name| match name {
        "renamed" => (name, language.test("other_name", &checks(name, &[9, 10]))),
        "moved" => ("elsewhere", language.strong(name)),
        "split" => (name, halves(name)),
        "table" => (name, language.parametrized.replace("NAME", name).replace("BODY", &pairs)),
        "extracted" => {
            let test = language.test(name, "check(extracted(9), 0); check(extracted(10), 20);");
            (name, language.helper.replace("BODY", &language.equal("a", "b")) + &test)
        }
        "inputs" => (name, language.test(name, &checks(name, &[3, 10]))),
        _ => (name, language.strong(name)),
    });
    (language.write)(&folder, &product, &reshaped);
    let notes = passes(&folder)["integrity"]["notes"].to_string();
    assert!(notes.contains("none is lost, so 6 tests could go"), "{notes}");
}

#[test]
fn weaker_rust_tests_are_stopped() {
    weaker_tests_are_stopped(&RUST);
}

#[test]
fn reshaped_rust_tests_pass() {
    reshaped_tests_pass(&RUST);
}

#[test]
#[ignore = "needs pytest"]
fn weaker_python_tests_are_stopped() {
    weaker_tests_are_stopped(&PYTHON);
}

#[test]
#[ignore = "needs pytest"]
fn reshaped_python_tests_pass() {
    reshaped_tests_pass(&PYTHON);
}

#[test]
#[ignore = "needs Mocha"]
fn weaker_javascript_tests_are_stopped() {
    weaker_tests_are_stopped(&JAVASCRIPT);
}

#[test]
#[ignore = "needs Mocha"]
fn reshaped_javascript_tests_pass() {
    reshaped_tests_pass(&JAVASCRIPT);
}
