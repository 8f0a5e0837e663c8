//! Finding the project, `init`, the exit statuses and the output streams.

use super::project::*;
use crate::support::Folder;

#[test]
fn the_project_is_the_nearest_one_not_above_the_repository() {
    let folder = two_cases();
    folder.write("deep/er/file", "").ratchet("-C deep/er eval run").exits(0);
    folder.ratchet("eval set -C deep").exits(0).says("2 case(s)");
    folder.sh("git init -q deep");
    folder.ratchet("-C deep/er eval run").exits(2).says("no .ratchet folder").says("ratchet init");
    folder.ratchet("-C nowhere eval run").exits(2).says("cannot change to nowhere");
}

#[test]
fn wrong_usage_exits_2_with_nothing_on_stdout() {
    let folder = two_cases();
    for arguments in ["", "eval", "eval run --nope", "eval run --jobs 0", "eval list --prune x", "eval report --json"] {
        assert_eq!(folder.ratchet(arguments).exits(2).stdout, "", "{arguments}");
    }
}

#[test]
fn the_version_is_the_bare_number() {
    assert_eq!(Folder::new().ratchet("--version").exits(0).stdout, concat!(env!("CARGO_PKG_VERSION"), "\n"));
}

#[test]
fn a_closed_pipe_keeps_the_verdict() {
    let folder = two_cases();
    for status in [0, 1] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let ended = folder.command(crate::support::BINARY).args(["eval", "run"]).stdout(writer).status().unwrap();
        assert_eq!(ended.code(), Some(status));
        folder.write("break-a", "");
    }
}

#[test]
fn colour_is_for_terminals_and_a_commands_escapes_are_never_passed_on() {
    let folder = with_checks(&[("a", r"printf '\033[2Jgone\033]0;title\007'; false")]);
    folder.ratchet("eval run").exits(1).never_says("\x1b");
    folder.try_sh("CLICOLOR_FORCE=1 $RATCHET eval run").says("\x1b[31m").never_says("\x1b[2J").never_says("\x1b]0");
    folder.try_sh("CLICOLOR_FORCE=1 NO_COLOR=1 $RATCHET eval run").says("FAIL").never_says("\x1b");
    folder.try_sh("CLICOLOR_FORCE=1 $RATCHET eval run --no-color").says("FAIL").never_says("\x1b");
}

#[test]
fn init_activates_only_the_scenario_count() {
    for (tests, live) in [("src", false), ("spec", true)] {
        let folder = Folder::new();
        folder.write(&format!("{tests}/file"), "").ratchet("init").exits(0).says("ratchet eval baseline");
        assert_eq!(each(&folder.gated("", 1)["invariants"], "id"), "spec-not-weakened");
        let manifest = folder.read(MANIFEST);
        assert_eq!(manifest.contains("\n      run: test -d spec\n"), live);
        assert_eq!(manifest.contains("\n  - id: mutants-are-killed\n"), live);
        assert!(manifest.contains("# - id: public-api-unchanged"));
    }
}

#[test]
fn init_never_overwrites_and_adds_its_ignore_lines_once() {
    let folder = Folder::new();
    folder.write("app/.gitignore", "target").ratchet("init app --tools none").exits(0);
    assert!(folder.read("app/.gitignore").starts_with("target\n.ratchet/evals/runs/\n"));
    let before = folder.write(&format!("app/{MANIFEST}"), "invariants: []").tree_listing();
    folder.ratchet("init app --force").exits(0).says("Kept");
    assert_eq!(folder.tree_listing(), before);
}
