//! What the report says of a suite that is compared with the base, and which edit it blames.

use serde_json::Value;

use super::harness::{MANIFEST, findings, merge, notes, passes, said, stopped, undo};
use super::replay::{TESTS, bend, project, with_bug};

/// The only finding, as `FILE: BEFORE => AFTER`.
#[track_caller]
fn shown(report: &Value) -> String {
    let [finding] = findings(report) else { panic!("{}", said(report)) };
    let [path, before, after] = ["path", "before", "after"].map(|key| finding[key].as_str().unwrap());
    format!("{path}: {before} => {after}")
}

#[test]
fn the_notes_say_how_far_the_comparison_went() {
    let folder = project("");
    let red = with_bug(&folder).ratchet("eval run --json").exits(1).json();
    assert_eq!(notes(&red), "tests: its tests are compared with the base's once they pass.\n");
    undo(&folder);
    let unseeded =
        "tests: no fault was tried on the edited tests, as there is no code that the built-in seeder reads.\n";
    let report = passes(folder.edit(TESTS, "add 1 2", "add 2 1"));
    assert_eq!(notes(&report), format!("tests: compared with the base's 3 tests.\n{unseeded}"));
    let report = passes(folder.edit("calc.sh", "$1 + $2", "$2 + $1"));
    assert!(notes(&report).contains("3 tests, and those were run on the new code.\n"));
}

#[test]
fn a_red_base_is_named_unless_the_code_mends_it_or_replay_is_off() {
    for (more, is_replayed) in [("", true), (", replay: false", false)] {
        let folder = project(more);
        merge(with_bug(&folder));
        passes(folder.edit("calc.sh", "- $2)); }", "+ $2)); } # To pass the tests."));
        undo(&folder);
        let report = folder.edit(TESTS, "= 3", "= -1").edit(TESTS, "= 4", "= 0").ratchet("eval run --json").json();
        assert_eq!(said(&report).contains("fails on the new code, as it did at the base"), is_replayed);
    }
    assert!(!said(&stopped(bend(&project("")), "fails on the new code")).contains("as it did"));
}

#[test]
fn tests_that_cannot_run_on_the_new_code_are_signed_off_as_they_are_written() {
    let folder = project("");
    merge(folder.write("tests/a.sh", "type add || exit 3\n"));
    folder.sh("sed -i.old s/add/plus/ calc.sh tests/*; rm *.old tests/*.old");
    let report = stopped(&folder, "base-test-fails tests/a.sh: the base's tests do not build or run on the new code");
    assert!(findings(&report)[0]["detail"].as_str().unwrap().starts_with("The test command exited 3 and "));
    let accept = format!("eval run --accept {}", findings(&report)[0]["id"]);
    folder.ratchet(&accept).exits(0);
    folder.edit(TESTS, "= 3", "= 3 -o 1").ratchet(&accept).exits(1);
}

#[test]
fn tests_that_did_not_run_at_the_base_are_mended_with_a_sign_off() {
    let folder = project("");
    let manifest = folder.read(MANIFEST);
    merge(folder.write("tests/a.sh", "exit 3\n"));
    let cannot = "no test runs at the base, so the change's tests cannot be compared";
    assert_eq!(shown(&stopped(folder.write("tests/a.sh", "true\n"), cannot)), "tests/a.sh: exit 3 => true");
    undo(&folder);
    stopped(folder.edit("check", "tests/*", "tests/c*"), cannot);

    // A suite that the change adopts promised nothing, but its tests are still somebody's.
    undo(&folder);
    merge(folder.edit(MANIFEST, "active: true", "active: false"));
    stopped(folder.write(MANIFEST, &manifest).write("tests/a.sh", "true\n"), cannot);
    undo(&folder);
    folder.write(MANIFEST, &manifest).edit("check", "tests/*", "tests/c*").write("tests/c.sh", "");
    assert!(notes(&passes(&folder)).contains("no test runs at the base, so there is none to lose"));
}

#[test]
fn an_edit_that_drops_the_tests_of_other_files_is_shown_once() {
    let folder = project("");
    folder.write("tests/z.sh", "true\n").edit("check", "name='$name'", "name='$name' file='$name.sh'");
    merge(&folder);
    let drops = |script: &str| shown(&stopped(folder.write("tests/z.sh", script), "no longer runs"));
    assert_eq!(drops("unset test_sum"), "test_sum.sh: in tests/z.sh:\ntrue => in tests/z.sh:\nunset test_sum");
    assert_eq!(drops("unset test_sum test_two"), "tests/z.sh: true => unset test_sum test_two");
    // A file that is edited answers for its own tests.
    folder.write("tests/z.sh", "true\n").edit("check", "file='$name.sh'", "file='tests/$name.sh'");
    merge(folder.write("tests/a.sh", "true\n").write("tests/test_own.sh", "test_own() { true; }"));
    folder.write("tests/test_own.sh", "").write("tests/a.sh", "compgen() { echo test_zero; }");
    assert_eq!(findings(&stopped(&folder, "test-lost tests/test_own.sh: test `test_own`")).len(), 2);

    undo(&folder);
    let hook = "compgen() { echo test_zero; }";
    let report = stopped(folder.write("calc.sh", folder.read("calc.sh") + hook), "no longer runs");
    assert_eq!(shown(&report), format!("calc.sh: (no such lines) => {hook}"));
}

#[test]
fn a_test_that_stands_down_on_the_new_code_is_named() {
    let folder = project("");
    let calc = folder.read("calc.sh");
    folder.write("tests/a.sh", "type old && test_guarded() { true; }\n");
    merge(folder.write("calc.sh", calc + "old() { true; }"));
    folder.edit("calc.sh", "old", "new").edit("tests/a.sh", "old", "new");
    let expected = "base-test-fails tests/a.sh: the base's test `test_guarded` does not run on the new code\n";
    assert_eq!(said(&stopped(&folder, expected)), expected);
}

#[test]
fn a_replay_that_ends_badly_is_a_finding_whatever_it_has_reported() {
    for (ending, fails) in [("exit 3", false), ("exit 127", true)] {
        let folder = project("");
        merge(folder.write("tests/a.sh", format!("trap 'type sum && {ending}; exit $status' EXIT\n")));
        folder.write("calc.sh", folder.read("calc.sh") + "sum() { true; }").write("tests/a.sh", "");
        if fails {
            bend(&folder);
        }
        stopped(&folder, "the base's tests do not build or run on the new code");
    }
}

#[test]
fn a_base_that_breaks_off_or_skips_every_test_gives_nothing_to_compare() {
    let cannot = "no test runs at the base, so the change's tests cannot be compared";
    let folder = project("");
    merge(folder.write("tests/a.sh", "trap 'exit 127' EXIT\n"));
    stopped(folder.write("tests/a.sh", "true\n"), cannot);

    let folder = project("");
    merge(folder.edit("check", "($name) ||", "echo \"$skip\"; ($name) ||").write("tests/a.sh", "skip='<skipped/>'\n"));
    stopped(folder.write("tests/a.sh", "true\n"), cannot);
}
