use std::collections::BTreeSet;

use super::*;
use crate::integrity::protection::plan::Plan;
use crate::integrity::protection::reach::{passes_alone, reached_by};
use crate::manifest::Budget;
use crate::mutation::Coverage;

const AMPLE: Budget = Budget { with_reach: 300, whole_runs: 30 };

/// Four functions with as many mutants each and eight constants, and a file that no test reaches.
fn product() -> Vec<Mutant> {
    let function = |name| format!("def {name}(x):\n    if x > 1:\n        return x + 2\n");
    let code = ["one", "two", "three", "four"].map(function).concat() + "A = 1 + 2 + 3 + 4 + 5\n";
    [mutants_of("calc.py", &code), mutants_of("far.py", "B = 1\n")].concat()
}

fn sites(functions: &str) -> BTreeSet<usize> {
    let is_named = |mutant: &Mutant| functions.split(' ').any(|name| mutant.function == format!("{name}."));
    product().iter().enumerate().filter(|(_, mutant)| is_named(mutant)).map(|(index, _)| index).collect()
}

/// Each test, and the functions that it reaches.
fn reach(tests: &[(&str, &str)]) -> Coverage {
    let units = tests.iter().map(|(test, functions)| (unit(test), sites(functions))).collect();
    Coverage { units, watched: sites("one two three four"), ..Coverage::default() }
}

fn unit(test: &str) -> String {
    if test.starts_with("test") { format!("{FILE}::{test}") } else { test.to_owned() }
}

/// For an edit of `test_a`, which names `one` and exposes `test_b`.
fn plan(reach: &Coverage, urgent: &[&BTreeSet<usize>], budget: Budget) -> Plan {
    Plan::new(&product(), reach, &touched_by(&[edit(FILE, TESTS, ("one(1)", "one(2)"))]), urgent, budget)
}

/// The functions in the order of their turns. A constant's is `-`.
fn turns(indexes: &[usize]) -> String {
    let product = product();
    let mut names: Vec<&str> = indexes.iter().map(|index| product[*index].function.trim_end_matches('.')).collect();
    names.dedup();
    names.into_iter().map(|name| if name.is_empty() { "-" } else { name }).collect::<Vec<_>>().join(" ")
}

#[test]
fn what_the_fewest_others_reach_comes_first() {
    for (tests, expected) in [
        (&[("test_a", "one two"), ("test_c", "three")][..], "one two"),
        (&[("test_a", "one two"), ("test_c", "one")], "two one"),
        (&[("test_a", "one two"), ("test_b", "one")], "two one"),
        (&[("test_a", "one two"), ("test_b", "one"), ("test_c", "one two"), ("test_d", "one")], "two one"),
        (&[("test_a", "two"), ("test_b", "one"), ("test_c", "two"), ("test_d", "two"), ("test_e", "two")], "two one"),
    ] {
        let plan = plan(&reach(tests), &[], AMPLE);
        assert_eq!((&*turns(&plan.quick), plan.is_blind), (expected, false), "{tests:?}");
    }
    let urgent = plan(&reach(&[("test_a", "one two")]), &[&sites("two")], AMPLE).quick;
    assert_eq!([turns(&urgent[..2]), turns(&urgent[2..])], ["two", "one two"]);
}

#[test]
fn each_line_has_a_turn_and_a_boundary_has_the_first() {
    let (product, quick) = (product(), plan(&reach(&[("test_a", "one")]), &[], AMPLE).quick);
    let line = |index: &usize| product[*index].span().line;
    let lines: BTreeSet<usize> = quick.iter().map(line).collect();
    assert_eq!(BTreeSet::from_iter(quick[..lines.len()].iter().map(line)), lines);
    assert_eq!(product[quick[0]].operator, "boundary");
}

#[test]
fn a_test_reaches_what_it_does_alone_or_else_what_those_before_it_do() {
    let mut reach = reach(&[("test_c", "two"), ("test_a", "one"), ("test_d", "three")]);
    reach.alone.insert(unit("test_d"), None);
    for (alone, expected) in [(Some(""), "one"), (Some("four"), "one four"), (None, "one two")] {
        reach.alone.insert(unit("test_a"), alone.map(sites));
        assert_eq!(turns(&plan(&reach, &[], AMPLE).quick), expected);
    }
}

#[test]
fn whole_runs_go_to_a_few_constants_or_to_all_the_code_if_reach_is_unknown() {
    let product = product();
    let constants = product.iter().filter(|it| it.function.is_empty() && it.file.path == "calc.py").count();
    let known = plan(&reach(&[("test_a", "two"), ("pytest", "three")]), &[], AMPLE);
    assert_eq!((&*turns(&known.whole), known.whole.len()), ("-", 6));
    assert_eq!(known.out_of, sites("two").len() + constants);
    let on_import = plan(&reach(&[("test_a", "two"), ("pytest", "one")]), &[], AMPLE);
    assert_eq!(turns(&on_import.whole[..3]), "one");

    for tests in [[("test_a", ""), ("test_b", "two")], [("test_a", ""), ("test_c", "two")]] {
        let blind = plan(&reach(&tests), &[], AMPLE);
        assert_eq!((blind.is_blind, blind.out_of, blind.whole.len()), (true, product.len(), 30));
        assert!(turns(&blind.whole).starts_with("one - "), "{}", turns(&blind.whole));
    }
}

#[test]
fn constants_get_a_tenth_of_a_budget_that_is_used_up() {
    let all = ("test_a", "one two three four");
    let budget = Budget { with_reach: 20, whole_runs: 10 };
    for (tests, expected) in [(&[all][..], [18, 2]), (&[all, ("", "")], [9, 1])] {
        let plan = plan(&reach(tests), &[], budget);
        assert_eq!([plan.quick.len(), plan.whole.len()], expected);
    }
}

#[test]
fn a_result_is_matched_to_the_unit_that_runs_it() {
    let mut reach = reach(&[("t/x.py::C::f", "one"), ("lib m::f", "two"), ("a.js", "three")]);
    reach.alone = [("t/x.py::C::f", Some("")), ("lib m::f", None), ("a.js", Some(""))]
        .map(|(name, more)| (name.to_owned(), more.map(sites)))
        .into();
    for (suite, name, file, reached, is_alone) in [
        ("t.x.C", "f", None, Some("one"), true),
        ("t.x.D", "f", None, None, false),
        ("lib src/lib.rs", "m::f", None, Some("two"), false),
        ("other src/lib.rs", "m::f", None, None, false),
        ("s", "g", Some("a.js"), None, true),
        ("lib doctests", "g", None, None, true),
    ] {
        let test = TestResult { suite: suite.to_owned(), ..result(name, file) };
        assert_eq!(reached_by(&test, &reach).cloned(), reached.map(sites), "{suite}");
        assert_eq!(passes_alone(&test, &reach), is_alone, "{suite}");
    }
}
