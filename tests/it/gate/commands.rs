//! The runner that every command goes through, given commands that misbehave.

use super::project::*;
use crate::support::Folder;

fn running(script: &str, keys: &str) -> Folder {
    let folder = with_invariant(&format!("kind: deterministic, {keys}"));
    folder.write("script", script);
    folder
}

const PLAIN: &str = "check: {run: . ./script}";

#[test]
fn a_command_has_no_stdin_knows_the_root_and_cannot_reach_gits_location() {
    let script = r#"test -z "$(cat)$GIT_DIR$GIT_INDEX_FILE" -a "$RATCHET_PROJECT_ROOT" = "$PWD" -a "$OWN" = kept"#;
    running(script, PLAIN).sh("echo typed | GIT_DIR=/x GIT_INDEX_FILE=/y OWN=kept $RATCHET eval run");
}

#[test]
fn a_timeout_sends_term_first_and_its_own_limit_beats_the_configs() {
    let folder =
        running("trap 'touch cleaned; exit 0' TERM; touch began; sleep 600 & wait", &format!("{PLAIN}, timeout: 1s"));
    folder.write(CONFIG, "eval: {timeout: 1h}").ratchet("eval run").exits(1).says("timed out after 1s");
    assert_eq!(folder.path("cleaned").exists(), folder.path("began").exists());
    running("sleep 600", PLAIN).write(CONFIG, "eval: {timeout: 50ms}").ratchet("eval run").exits(1).says("after 50ms");
}

#[test]
fn a_command_that_ignores_term_is_killed_with_its_children() {
    let folder = running("trap '' TERM; sleep 600 & echo $! > pid; wait", PLAIN);
    let run = folder.started("eval run");
    let child = folder.pid_in("pid");
    folder.sh(&format!("kill -INT {}", run.id()));
    finished(run).exits(130);
    folder.assert_ends(&child);
}

#[test]
fn a_child_left_behind_neither_holds_the_run_up_nor_outlives_it() {
    for redirect in ["", ">/dev/null 2>&1"] {
        let folder =
            running(&format!("sleep 600 {redirect} & echo $! > pid; echo ok"), "check: {run: . ./script, pass: ok}");
        folder.gated("", 0);
        folder.assert_ends(&folder.pid_in("pid"));
    }
}

#[test]
fn under_nohup_a_hangup_does_not_stop_the_run() {
    running("kill -HUP $PPID; sleep 0.1", PLAIN).sh("trap '' HUP; $RATCHET eval run");
}

#[test]
fn a_gigabyte_of_output_is_searched_whole_in_little_memory() {
    let script = "head -c 500000000 /dev/zero; echo needle; head -c 500000000 /dev/zero >&2; head -c 2000000 /dev/zero";
    running(script, "check: {run: . ./script, pass: needle}").sh("ulimit -d 200000; $RATCHET eval run");
}

#[test]
fn a_pattern_sees_output_past_the_capture_bound() {
    let script = "head -c 600000 /dev/zero; echo found 7; head -c 600000 /dev/zero";
    running(script, r"check: {run: . ./script, pass: 'regex:found \d'}").gated("", 0);
}

#[test]
fn a_producer_that_prints_too_much_is_unevaluable() {
    let folder = with_invariant("kind: snapshot, golden: g, produce: {run: head -c 67108865 /dev/zero}");
    folder.write("g", "").ratchet("eval run").exits(1).says("could not be evaluated").says("limit of 64 MiB");
}

#[test]
fn bytes_that_are_not_utf8_are_searched_and_shown() {
    let folder = running(r"printf '\377\376\0 caf\351 ok'", "check: {run: . ./script, pass: 'regex:ok$'}");
    folder.gated("", 0);
    assert_holds(&folder.edit(MANIFEST, "ok$", "no").gated("", 1)["invariants"][0]["evidence"], "caf\u{fffd} ok");
}

#[test]
fn a_pattern_that_backtracks_for_ever_gives_no_answer() {
    let keys = r"timeout: 2s, check: {run: . ./script, pass: 'regex:^(a+)+\1$'}";
    let folder = running(&format!("echo {}b", "a".repeat(60)), keys);
    folder.ratchet("eval run").exits(1).says("could not be evaluated").says("backtracking");
    folder.edit(MANIFEST, r"\1", "").ratchet("eval run").exits(1).says("pass-condition-unmet");
}

#[test]
fn a_gigabyte_from_any_other_command_is_a_violation_with_its_cause() {
    for (keys, cause) in [
        ("kind: suite, test: jest", "the output is over 512 MiB"),
        ("kind: monotonic, measure: m, produce: {run: jest}", "limit of 64 MiB"),
    ] {
        let folder = with_invariant(keys);
        folder.write("bin/jest", "head -c 1000000000 /dev/zero").sh("chmod +x bin/jest");
        folder.try_sh("ulimit -d 400000; PATH=$PWD/bin:$PATH $RATCHET eval run").exits(1).says(cause);
    }
}

#[test]
fn a_capture_that_backtracks_for_ever_gives_no_number() {
    let produce = format!(r"produce: {{run: echo {}b, match: '^(a+)+\1$'}}", "a".repeat(60));
    let folder = with_invariant(&format!("kind: monotonic, measure: m, timeout: 1s, {produce}"));
    folder.ratchet("eval run").exits(1).says("gave no number").says("backtracking");
}
