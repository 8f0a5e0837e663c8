//! The user's files stay as they are, however a run ends.

use std::process::Stdio;
use std::time::Duration;

use super::harness::*;
use crate::support::{BINARY, Folder};

/// Every file's content, inode and time, but for the stored runs.
fn state(folder: &Folder) -> String {
    use std::os::unix::fs::MetadataExt;
    let files = folder.sh("find . -type f -not -path './.ratchet/evals/runs/*' -not -path './.ratchet/cache/*' | sort");
    let describe = |file: &str| {
        // Git dates an object anew whenever a repository that borrows it would write the same one.
        if file.starts_with("./.git/objects/") {
            return format!("{file}\n");
        }
        let (found, content) = (folder.path(file).metadata().unwrap(), std::fs::read(folder.path(file)).unwrap());
        format!("{file} {} {:?} {}\n", found.ino(), found.modified().unwrap(), ratchet::text::digest([&content], 12))
    };
    files.lines().map(describe).collect()
}

#[test]
fn a_signal_during_any_test_command_leaves_a_dirty_tree_as_it_was() {
    // The calls are: unmutated code, the harmless edit, five mutants, and the last control.
    for (call, signal) in (1..=8).map(|call| (call, "KILL")).chain([(3, "TERM"), (3, "INT")]) {
        let folder = c_project(STRONG, "");
        let pause = format!(
            "echo >> $OUTSIDE/calls; echo spoilt >> notes.txt\n\
             if [ $(wc -l < $OUTSIDE/calls) -eq {call} ]; then\n\
               touch $OUTSIDE/paused; while [ -e $OUTSIDE/paused ]; do sleep 0.02; done\n\
             fi\n{TEST}"
        );
        declare(&folder, &pause, "");
        folder.commit().write("notes.txt", "mine").write("src/age.c", format!("// Not committed.\n{AGE}"));
        let before = state(&folder);
        let mut command = folder.command(BINARY);
        let mut run =
            command.args(["eval", "run", "-j", "1"]).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        while !folder.path("../outside/paused").exists() {
            assert!(run.try_wait().unwrap().is_none(), "the run ended before call {call}");
            std::thread::sleep(Duration::from_millis(10));
        }
        folder.sh(&format!("kill -{signal} {}", run.id()));
        assert!(!run.wait().unwrap().success());
        folder.sh("rm $OUTSIDE/paused");
        assert_eq!(state(&folder), before, "SIG{signal} in call {call}");
    }
}

#[test]
fn a_finished_run_leaves_no_trace_even_through_a_link_or_git() {
    let folder = c_project(STRONG, "");
    declare(&folder, &format!("echo spoilt >> link; git add -A; git commit -qm spoilt; {TEST}"), "");
    folder.write("notes.txt", "mine").sh("ln -s \"$PWD/notes.txt\" link");
    let before = state(folder.commit());
    judge(&folder, "").is("pass");
    assert_eq!(state(&folder), before);
    assert_eq!(folder.sh("ls $TMPDIR"), "");
}
