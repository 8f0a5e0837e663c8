//! `survivors: known`.

use super::harness::*;
use crate::support::Folder;

const KNOWN: &str = "survivors: known";

/// With two survivors and three kills in its baseline.
fn promoted() -> Folder {
    let folder = c_project(WEAK, KNOWN);
    judge(&folder, "").is("fail");
    folder.ratchet("eval baseline").exits(0);
    folder
}

#[test]
fn a_promoted_survivor_is_tolerated_and_a_new_one_is_not() {
    let folder = promoted();
    assert_eq!(judge(&folder, "").is("pass").those("survived", "excuse"), ["known", "known"]);
    declare(&folder, TEST, "");
    judge(&folder, "").is("fail");
    declare(&folder, TEST, KNOWN);
    folder.write("src/twice.c", TWICE);
    judge(&folder, "").is("fail").says("src/twice.c");
    folder.sh("rm src/twice.c");
    folder.commit().write("src/twice.c", TWICE);
    judge(&folder, "").is("fail").says("src/twice.c");
}

#[test]
fn an_unlisted_survivor_on_an_unchanged_line_blames_nobody() {
    let folder = c_project(WEAK, KNOWN);
    assert_eq!(judge(folder.commit(), "").is("pass").those("survived", "excuse"), ["old", "old"]);
}

#[test]
fn a_mutant_that_the_baseline_saw_killed_fails_on_an_unchanged_line() {
    let folder = c_project(STRONG, KNOWN);
    judge(&folder, "").is("pass");
    folder.ratchet("eval baseline").exits(0);
    folder.commit().write("tests/check.c", WEAK);
    judge(&folder, "").is("fail").says("2 of 5");
}

#[test]
fn known_survivors_follow_a_moved_file() {
    let folder = promoted();
    folder.commit().sh("mv src/age.c src/years.c");
    assert_eq!(judge(&folder, "").is("pass").those("survived", "excuse"), ["known", "known"]);
}

#[test]
fn promotion_keeps_untried_survivors_and_forgets_those_that_are_gone() {
    let folder = promoted();
    let whole = judge(&folder, "");
    let survivors = whole.those("survived", "id");
    let listed = || survivors.iter().filter(|id| folder.read(".ratchet/evals/baseline.json").contains(**id)).count();
    declare(&folder, TEST, "survivors: known\nbudget: 1");
    assert_eq!(judge(&folder, "").mutants().len(), 1);
    folder.ratchet("eval baseline --force").exits(0);
    assert_eq!(listed(), 2);

    folder.edit("src/age.c", ">= 18", "> 20");
    judge(&folder, "");
    folder.ratchet("eval baseline --force").exits(0);
    assert_eq!(listed(), 0);
}

#[test]
fn a_run_on_changed_lines_leaves_the_survivors_of_other_files_known() {
    let folder = promoted();
    declare(folder.commit(), TEST, "survivors: known\nscope: changed");
    assert!(judge(folder.write("src/twice.c", TWICE), "").all("path").iter().all(|path| *path == "src/twice.c"));
    folder.ratchet("eval baseline --force").exits(0);
    assert_eq!(folder.read(".ratchet/evals/baseline.json").matches("src/age.c").count(), 5);
}
