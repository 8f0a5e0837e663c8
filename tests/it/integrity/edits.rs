//! Which changed files count as the suite's, which as the product's, and which as nobody's.

use super::harness::{MANIFEST, branch, caught, merge, passes, undo, with_suite};
use super::replay::{TESTS, bend, project, runs, shell_project, with_bug};
use crate::support::Folder;

#[test]
fn the_base_is_run_only_for_an_edit_that_could_drop_tests() {
    let folder = project("");
    folder.write("lib.rs", "fn one() {}\n#[test]\nfn a() {}\n").write("other.sh", "exit 0\ntrue\n");
    merge(folder.write("Makefile", "all:\n").write(".ratchet/evals/fixtures/f/tests/a.sh", ""));
    for (script, expected) in [
        ("echo exit >>calc.txt", 2),
        ("echo more: >>Makefile", 2),
        ("rm lib.rs", 3),
        ("echo false >>other.sh", 1),
        ("echo 'fn two() {}' >>lib.rs", 1),
        ("echo '# test' >.gitattributes", 1),
        ("echo test >.ratchet/evals/fixtures/f/tests/a.sh", 1),
        ("mkdir sub; echo test >sub/Cargo.lock", 1),
        ("mkdir -p env/tests; touch env/pyvenv.cfg env/tests/a.sh", 1),
    ] {
        folder.sh(&format!("rm -rf .ratchet/cache; {script}"));
        passes(&folder);
        assert_eq!(runs(&folder).len(), expected, "{script}");
        undo(&folder);
    }
}

#[test]
fn a_runner_script_in_the_gates_folder_is_put_back() {
    let folder = Folder::new();
    with_suite(shell_project(&folder), ".ratchet/check", "").sh("mv check .ratchet");
    branch(&folder);
    caught(with_bug(&folder).edit(".ratchet/check", "($name) ||", "true ||"), "base-test-fails");
}

#[test]
fn a_helper_that_is_put_back_can_be_started() {
    let folder = project("");
    folder.write("tests/three", "#!/bin/sh\necho 3\n").sh("chmod +x tests/three");
    merge(folder.edit(TESTS, "= 3", "= $(tests/three)"));
    folder.edit(TESTS, "$(tests/three)", "3").sh("rm tests/three");
    passes(&folder);
}

#[test]
fn a_submodule_without_its_past_stops_the_comparison_only_if_it_holds_tests() {
    for (path, status) in [("vendor", 0), ("tests/data", 1)] {
        let folder = project("");
        let pin = format!("git update-index --add --cacheinfo 160000,{},{path}", "1".repeat(40));
        folder.sh(&format!("{pin}; git commit -qm pin; git branch -f main"));
        folder.sh(&format!("git init -q {path}; cd {path}; echo 3 >sum; git add .; git commit -qm sum"));
        let ran = folder.edit(TESTS, "= 3", &format!("= $(cat {path}/sum)")).ratchet("eval run").exits(status);
        assert_eq!(ran.stdout.contains("lacks the commit that the base pins"), status == 1, "{ran:?}");
    }
}

#[test]
fn each_suite_is_held_against_its_own_past() {
    let folder = project("");
    let other = "{id: other, kind: suite, active: true, replay: false, test: 'cp other.xml $RATCHET_JUNIT'}";
    folder.write("other.xml", "<testsuite><testcase name='other'/></testsuite>");
    merge(folder.write(MANIFEST, format!("{}  - {other}\n", folder.read(MANIFEST))));
    passes(folder.write("tests/more.sh", "test_more() { true; }"));
    caught(bend(&folder), "`test_sum` fails on the new code");
}

#[test]
fn a_fixture_that_has_become_a_folder_is_put_back() {
    let folder = project("");
    merge(folder.write("tests/sum", "3").edit(TESTS, "= 3", "= $(cat tests/sum)"));
    folder.sh("rm tests/sum");
    passes(folder.write("tests/sum/small", "3").edit(TESTS, "tests/sum", "tests/sum/small"));
}
