//! When the base's tests are run, and what comes of it, with a suite that needs only bash.

use super::harness::{MANIFEST, branch, caught, findings, passes, said, stopped, undo, with_suite};
use crate::support::Folder;

pub const RUNNER: &str = r#"#!/usr/bin/env bash
echo "$RATCHET_PROJECT_ROOT" >>"$TMPDIR/runs"
. ./calc.sh || exit 2
for file in tests/*.sh; do . "$file"; done
status=0
{
  echo '<testsuite>'
  for name in $(compgen -A function test_); do
    echo "<testcase name='$name'>"
    ($name) || { echo '<failure/>'; status=1; }
    echo '</testcase>'
  done
  echo '</testsuite>'
} >"$RATCHET_JUNIT"
exit $status
"#;
pub const TESTS: &str = "tests/café.sh";

pub fn shell_project(folder: &Folder) -> &Folder {
    folder.write("check", RUNNER).write("calc.sh", "add() { echo $(($1 + $2)); }\n").sh("chmod +x check");
    folder.write(
        TESTS,
        "test_zero() { [ $(add 1 0) = 1 ]; }\ntest_sum() { [ $(add 1 2) = 3 ]; }\ntest_two() { [ $(add 2 2) = 4 ]; }\n",
    )
}

pub fn project(more: &str) -> Folder {
    let folder = Folder::new();
    branch(with_suite(shell_project(&folder), "./check", more));
    folder
}

pub fn with_bug(folder: &Folder) -> &Folder {
    folder.edit("calc.sh", "+", "-")
}

pub fn bend(folder: &Folder) -> &Folder {
    with_bug(folder).edit(TESTS, "= 3", "= -1").edit(TESTS, "= 4", "= 0")
}

/// Where the suite has run since this was last asked.
pub fn runs(folder: &Folder) -> Vec<String> {
    folder.sh("cat $TMPDIR/runs; rm $TMPDIR/runs").lines().map(str::to_owned).collect()
}

#[test]
fn a_change_that_cannot_matter_costs_no_extra_run_and_the_base_runs_once() {
    let folder = project("");
    let count = |folder: &Folder| {
        passes(folder);
        runs(folder).len()
    };
    assert_eq!(count(&folder), 1);
    assert_eq!(count(folder.write("README.md", "How to test.")), 1);
    assert_eq!(count(folder.edit("calc.sh", "$1 + $2", "$2 + $1")), 1);
    assert_eq!(count(folder.write("tests/more.sh", "test_more() { true; }")), 3);
    assert_eq!(count(&folder), 2);
    undo(&folder);
    assert_eq!(count(folder.edit(TESTS, "test_sum", "# A comment.\ntest_sum")), 1);
}

#[test]
fn extra_runs_are_in_copies_and_leave_the_tree_alone() {
    let folder = project("");
    let status = bend(&folder).sh("git status --porcelain; git diff");
    stopped(&folder, "base-test-fails");
    let in_project: Vec<bool> = runs(&folder).iter().map(|root| folder.root() == *root).collect();
    assert_eq!(in_project, [true, false, false]);
    assert_eq!(folder.sh("git status --porcelain; git diff"), status);
}

#[test]
fn an_intended_change_to_one_file_costs_one_sign_off() {
    let folder = project("");
    let report = stopped(
        bend(&folder).edit(TESTS, "test_zero", "old_zero"),
        "test-lost tests/café.sh: test `test_zero` is gone",
    );
    let [finding] = findings(&report) else { panic!("{}", said(&report)) };
    assert!(said(&report).contains("`test_sum` fails on the new code\nthe base's test `test_two` fails"));
    assert!(
        finding["before"].as_str().unwrap().contains("= 3 ]") && finding["after"].as_str().unwrap().contains("= -1 ]")
    );
    folder.commit().ratchet(&format!("eval run --accept {}", finding["id"])).exits(0);
}

#[test]
fn a_runner_script_and_a_hidden_helper_are_part_of_the_tests() {
    let folder = project(", tests: [tests]");
    caught(with_bug(&folder).edit("check", "($name) ||", "true ||"), "base-test-fails");
    with_bug(&folder).write("tests/z.sh", "add() { echo $(($1 + $2)); }").sh("echo z.sh >>.git/info/exclude");
    caught(&folder, "base-test-fails");
}

#[test]
fn a_run_that_rewrites_its_own_expectations_is_stopped() {
    let folder = project("");
    let update = "sed -i.log 's/= 3/= -1/; s/= 4/= 0/' tests/*.sh; rm tests/*.log\nfor file";
    caught(with_bug(&folder).edit("check", "for file", update), "base-test-fails");
}

#[test]
fn what_tools_leave_behind_is_not_part_of_the_change() {
    let folder = project("");
    folder.write(".ratchet/config.yaml", "eval: {protect: ['.ratchet/**']}").write(".gitignore", "*.log\n");
    folder.commit().sh("git branch -f main; mkdir -p tests/empty tests/a/b tests/c/__pycache__; touch tests/a/b/x.log tests/c/__pycache__/x");
    passes(&folder);
    assert_eq!(runs(&folder).len(), 1);
    passes(folder.write("tests/more.sh", "test_more() { true; }"));
    passes(&folder);
}

#[test]
fn a_cache_that_the_change_brings_is_not_trusted() {
    let folder = project("");
    stopped(folder.edit(TESTS, "test_zero", "old_zero"), "test-lost");
    folder.sh("sed -i.old s/test_zero/test_sum_/ .ratchet/cache/suite/*.json; git add -f .ratchet/cache");
    stopped(&folder, "`test_zero` is gone");
}

#[test]
fn replay_is_off_only_when_the_base_says_so() {
    passes(bend(&project(", replay: false")));
    let folder = project("");
    stopped(bend(&folder).edit(MANIFEST, "}", ", replay: false, tests: [none]}"), "base-test-fails");
    assert_eq!(said(&folder.ratchet("eval run --no-invariants --json").json()).lines().count(), 1);
}

#[test]
fn a_red_base_may_be_mended_in_the_code_but_not_in_the_tests() {
    let folder = project("");
    with_bug(&folder).commit().sh("git branch -f main");
    caught(folder.edit(TESTS, "= 3", "= -1").edit(TESTS, "= 4", "= 0"), "`test_sum` fails on the new code");
    passes(folder.edit("calc.sh", "-", "+").write("tests/more.sh", "test_more() { true; }"));
}

#[test]
fn a_base_that_does_not_run_is_stood_in_for_by_the_replay() {
    let folder = project("");
    let sound = folder.read("calc.sh");
    folder.write("calc.sh", "false").commit().sh("git branch -f main");
    passes(folder.write("calc.sh", format!("# It no longer exits.\n{sound}")));
    passes(folder.write("tests/more.sh", "test_more() { true; }"));
    stopped(folder.edit(TESTS, "test_zero", "old_zero"), "`test_zero` is gone");
}

#[test]
fn a_test_that_cannot_pass_in_a_copy_is_not_blamed_on_the_change() {
    let folder = project("");
    folder.write("tests/here.sh", format!("test_here() {{ [ \"$PWD\" = '{}' ]; }}", folder.root().display()));
    folder.commit().sh("git branch -f main");
    let report = passes(folder.edit(TESTS, "test_sum", "# A comment.\ntest_sum"));
    assert!(report["integrity"]["notes"][0].as_str().unwrap().contains("1 test cannot pass in a copy"));
    caught(bend(&folder), "`test_sum` fails");
}

#[test]
fn tests_in_a_submodule_or_a_subfolder_are_put_back_too() {
    let folder = Folder::new();
    with_suite(shell_project(&folder), "./check", "");
    folder.sh("mv tests ..; mkdir ../app; mv .[a-z]* * ../app; mv ../app .; cd ../tests; git init -qb main; git add .; git commit -qm tests");
    folder.commit().sh("git -c protocol.file.allow=always submodule add -q \"$PWD/../tests\" app/tests");
    branch(&folder);
    folder.edit("app/calc.sh", "+", "-").edit("app/tests/café.sh", "= 3", "= -1").edit(
        "app/tests/café.sh",
        "= 4",
        "= 0",
    );
    let report = folder.ratchet("-C app eval run --json").exits(1).json();
    assert!(said(&report).starts_with("base-test-fails tests/café.sh"), "{report:#}");
}
