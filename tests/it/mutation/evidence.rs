//! What a run stores and shows, and `eval replay`.

use super::harness::*;

#[test]
fn every_diff_and_log_is_stored() {
    let folder = c_project(WEAK, "");
    declare(&folder, &format!("grep return src/age.c; {TEST}"), "");
    let judged = judge(&folder, "");
    assert_eq!(judged.mutants().len(), 5);
    for (diff, log) in judged.all("diffPath").into_iter().zip(judged.all("testOutputPath")) {
        folder.sh(&format!("git apply --check {diff}"));
        let diff = folder.read(diff);
        let added = diff.lines().find_map(|line| line.strip_prefix("+ ")).unwrap();
        assert!(folder.read(log).contains(added.trim()), "{diff}");
    }
}

#[test]
fn a_stored_outcome_is_never_computed_again() {
    let folder = c_project(WEAK, "");
    declare(&folder, &format!("echo >> $OUTSIDE/calls; {TEST}"), "");
    judge(&folder, "").is("fail");
    let stored = folder.try_sh("cat .ratchet/evals/runs/*/artifacts/invariants/*/outcome.json").json();
    assert_eq!(stored["status"], "fail");
    let calls = folder.read("../outside/calls");
    folder.write("tests/check.c", STRONG);
    folder.ratchet("eval report").says("2 of 5");
    folder.ratchet("eval baseline").exits(0);
    assert_eq!(folder.read("../outside/calls"), calls);
}

#[test]
fn a_survivor_is_shown_with_a_command_that_replays_it_on_the_present_code() {
    let folder = c_project(WEAK, "");
    let ran = folder.ratchet("eval run").exits(1).says("src/age.c:2").says("+    return age > 18;");
    let replay = ran.stdout.lines().find_map(|line| line.split_once("→ ratchet eval replay")).unwrap().1;
    let replay = format!("eval replay {replay}");
    folder.ratchet(&replay).exits(1).says("survived").says("age > 18");
    folder.write("tests/check.c", STRONG).write("src/age.c", format!("{TWICE}{AGE}"));
    folder.ratchet(&replay).exits(0).says("src/age.c:5 was killed");
    assert_eq!(folder.ratchet(&format!("{replay} --json")).json()["outcome"], "killed");
    folder.edit("src/age.c", ">= 18", "> 17");
    folder.ratchet(&replay).exits(2).says("no longer fits");
    folder.ratchet("eval replay nothing").exits(2).says("has no mutant `nothing`");
}

#[test]
fn fail_fast_stops_at_the_first_survivor() {
    let judged = judge(&c_project(WEAK, ""), "--fail-fast -j 1").is("fail");
    assert_eq!(judged.all("outcome"), ["killed", "killed", "survived"]);
}

#[test]
fn fail_fast_goes_on_after_code_that_is_not_compiled() {
    let folder = c_project(WEAK, "");
    folder.write("src/age.c", format!("{AGE}#ifdef NEVER\n{TWICE}#endif\n"));
    folder.write("tests/check.c", STRONG).write("src/twice.c", TWICE);
    let judged = judge(&folder, "--fail-fast -j 1").is("fail");
    assert_eq!(judged.those("survived", "path"), ["src/twice.c"]);
}
