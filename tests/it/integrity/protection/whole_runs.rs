//! A C project under a runner that ratchet does not know, where each fault costs a whole run that can be counted.

use super::edits::mutants;
use crate::integrity::harness::{MANIFEST, branch, findings, merge, notes, passes, said, stopped, undo, with_suite};
use crate::integrity::replay::{RUNNER, runs};
use crate::support::Folder;

const TESTS: &str = "tests/a.sh";
const MAIN: &str = "int one(int), atoi(const char *);\nint main(int n, char **words) { return one(atoi(words[1])); }\n";
const BUILD: &str = "cc -w -o $TMPDIR/calc$$ calc.c tests/main.c || exit 2\none() { $TMPDIR/calc$$ $1; echo $?; }\n";

/// With a budget of 1, the fault is the boundary.
fn project(more: &str) -> Folder {
    let folder = Folder::new();
    folder.write("calc.c", "int one(int x) {\n  return x >= 10 ? x * 2 : 0;\n}\n").write("tests/main.c", MAIN);
    folder.write("check", RUNNER).write("calc.sh", BUILD).sh("chmod +x check");
    folder.write(TESTS, "test_low() { [ $(one 9) = 0 ]; }\ntest_high() { [ $(one 10) = 20 ]; }\n");
    branch(with_suite(&folder, "./check", more));
    folder
}

fn off_the_boundary(folder: &Folder) -> &Folder {
    folder.edit(TESTS, "10) = 20", "15) = 30")
}

#[test]
fn a_loss_is_shown_four_times_on_each_side_and_the_bases_kills_are_kept() {
    let folder = project(", budget: 1");
    let report = stopped(off_the_boundary(&folder), "at calc.c:2, which `test_high` used to catch");
    assert!(findings(&report)[0]["after"].as_str().unwrap().contains("one 15"));
    // The suite, the base, on each side a green run and four with the fault, and a control for the base's kills.
    assert_eq!(runs(&folder).len(), 2 + 2 * 5 + 1);
    stopped(&folder, "mutant-lost");
    assert_eq!(runs(&folder).len(), 1 + 4 + 5 + 1);

    let replay = format!("eval replay {}", mutants(&report)[0]["id"].as_str().unwrap());
    folder.ratchet(&replay).exits(1).says("survived");
    folder.write("tests/b.sh", "test_text() { [ $(wc -l <calc.c) = 3 -a $(one 10) = 20 ]; }");
    folder.ratchet(&replay).says("after a harmless edit").never_says("was killed");
    folder.write("tests/b.sh", "test_more() { [ $(one 10) = 20 ]; }").ratchet(&replay).exits(0).says("was killed");
}

#[test]
fn the_higher_of_the_two_budgets_holds_and_two_losses_are_shown() {
    let folder = project(", budget: 1");
    folder.edit(TESTS, "[ $(one 10) = 20 ]", "true").edit(MANIFEST, "budget: 1", "budget: 30");
    let report = stopped(&folder, "`test_high` used to catch");
    assert_eq!(mutants(&report).len(), 2);
    assert!(!notes(&report).contains("tried 1 of"), "{}", notes(&report));

    let folder = project(", budget: 2");
    let report = stopped(off_the_boundary(&folder).edit(MANIFEST, "budget: 2", "budget: 1"), "mutant-lost");
    assert!(notes(&report).contains("tried 2 of"), "{}", notes(&report));
}

#[test]
fn a_renamed_test_may_go_only_if_it_is_seen_to_catch_a_fault() {
    let folder = project(", budget: 1");
    assert!(notes(&passes(folder.edit(TESTS, "test_high", "test_ten"))).contains("none is lost, so 1 test could go"));
    let report = stopped(folder.edit(TESTS, "test_low", "test_nine"), "`test_low` is gone");
    assert!(!said(&report).contains("test_high"));
    stopped(off_the_boundary(&folder), "`test_high` is gone");
}

#[test]
fn what_the_base_missed_in_other_code_is_asked_again() {
    let folder = project(", budget: 1");
    merge(folder.write("calc.sh", BUILD.replacen("$1;", "$(($1 + 1));", 1)).edit(TESTS, "9) = 0", "1) = 0").edit(
        TESTS,
        "10) = 20",
        "10) -ge 20",
    ));
    passes(folder.edit(TESTS, "one 10", "one 15"));
    stopped(folder.write("calc.sh", BUILD), "`test_high` used to catch");
}

#[test]
fn a_change_of_behaviour_is_measured_on_the_bases_code() {
    let folder = project(", budget: 1, replay: false");
    merge(folder.edit("calc.c", "x >= 10 ? x * 2 : 0", "x >= 10\n    ? x * 2\n    : 0"));
    folder.edit("calc.c", ": 0", ": 1").edit(TESTS, "= 0", "= 1");
    assert!(notes(&passes(&folder)).contains("in lines that the change leaves alone"));
    stopped(off_the_boundary(&folder), "`test_high` used to catch");
    // The old input would not get to the boundary either.
    passes(folder.edit("calc.c", "{\n", "{\n  if (x == 10) return 20;\n"));
    stopped(folder.edit(TESTS, "test_high", "test_ten"), "`test_high` is gone");
}

#[test]
fn tests_that_cannot_be_trusted_in_a_copy_prove_nothing() {
    let folder = project(", budget: 1");
    let here = format!("test_here() {{ [ \"$PWD\" = '{}' ]; }}", folder.root().display());
    let text = "test_text() { [ $(wc -l <calc.c) = 3 ]; }";
    for (test, why) in [(&*here, "in a copy of the project"), (text, "after a harmless edit")] {
        folder.edit(TESTS, "one 9", "one 8").write("tests/b.sh", test);
        let report = stopped(&folder, "test-lost tests/a.sh: the edited tests could not be shown to notice as much");
        assert!(findings(&report)[0]["detail"].as_str().unwrap().starts_with(&format!("the new tests fail {why}")));
        let accept = format!("eval run --accept {}", findings(&report)[0]["id"]);
        folder.ratchet(&accept).exits(0);
        folder.edit(TESTS, "one 8", "one 7").ratchet(&accept).exits(1);
        undo(&folder);
    }
    merge(folder.write("tests/b.sh", here));
    assert!(notes(&passes(folder.edit(TESTS, "one 9", "one 8"))).contains("as the base's tests do not pass in a copy"));
}

#[test]
fn a_loss_that_either_side_does_not_repeat_is_none() {
    // The test finds the fault only if the file `TMPDIR/luck` is there, or only if it is not, and then turns the luck.
    let once = "test_high() { [ $(one 10) = 20 ] || ! rm $TMPDIR/luck; }";
    let later = "test_high() { [ $(one 10) = 20 ] || rm $TMPDIR/luck; }";
    for (base, now) in [(once, "test_high() { true; }"), ("test_high() { [ $(one 10) = 20 ]; }", later)] {
        let folder = project(", budget: 1");
        merge(folder.write(TESTS, base));
        folder.write(TESTS, now).sh("touch $TMPDIR/luck");
        passes(&folder);
        assert!(!folder.tmp().join("luck").exists());
    }
}

#[test]
fn a_passing_stall_of_the_new_tests_is_no_kill() {
    let folder = project(", budget: 1");
    folder.edit(TESTS, "= 20 ]", "= 20 ] || ! rm $TMPDIR/stall || sleep 600").sh("touch $TMPDIR/stall");
    stopped(&folder, "`test_high` used to catch");
}

#[test]
fn faults_go_only_into_the_product_and_none_is_tried_for_a_new_test() {
    let folder = project(", budget: 1, tests: [tests, helper.c]");
    let tried = |folder: &Folder| notes(&passes(folder.edit(TESTS, "one 9", "one 8")));
    let without_a_helper = tried(&folder);
    undo(&folder);
    merge(folder.write("helper.c", folder.read("calc.c")));
    assert_eq!(tried(&folder), without_a_helper);
    undo(&folder);
    assert!(!notes(&passes(folder.write("tests/more.json", "1"))).contains("tried"));
}
