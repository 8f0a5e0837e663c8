//! Copies of a fixture are reused, and each case must still find a pristine one.

use super::project::*;

const LOOK: &str = "test \"$(cat data sub/inner link far absolute; ls -A . sub)\" = \"$(cat $RATCHET_PROJECT_ROOT/expected)\" \
    && test -L link && test -x tool && test ! -x data && test ! -k sub && test -z \"$(find data -newer tool)\"";

/// Several cases in a row on one worker, each of which looks at its copy and then does `damage` to it.
#[track_caller]
fn assert_undone(damage: &str) {
    let script = format!("{LOOK} || exit 9; {damage}");
    let folder = with_checks(&["a", "b", "c", "d"].map(|name| (name, &*script)));
    folder.write("outside", "far\n").sh(&format!(
        "cd {FIXTURE}; mkdir sub; echo inner > sub/inner; touch tool; chmod +x tool; touch -t 200101010000 data tool
         ln -s data link; ln -s ../../../../outside far; ln -s $PWD/data absolute
         (cat data sub/inner link far absolute; ls -A . sub) > ../../../../expected"
    ));
    let before = folder.tree_listing();
    folder.gated("--jobs 1", 0);
    assert_eq!(folder.tree_listing(), before);
    folder.assert_no_scratch();
}

#[test]
fn a_same_size_edit_with_its_time_put_back_is_undone() {
    assert_undone("echo two > data; touch -r tool data");
    assert_undone("echo two > new; touch -r tool new; mv new data");
}

#[test]
fn a_changed_mode_or_time_is_undone() {
    assert_undone("chmod +x data; chmod -x tool; chmod +t sub");
    assert_undone("touch data");
    assert_undone("chmod 0 data sub .. .");
}

#[test]
fn a_write_through_a_link_is_undone_and_never_reaches_the_project() {
    assert_undone("echo two > link");
    assert_undone("echo two > far; echo two > absolute");
    assert_undone("ln data ../hard; echo two > ../hard");
}

#[test]
fn what_is_added_removed_or_replaced_is_undone() {
    assert_undone("touch .hidden sub/new; mkdir -p deep/er; mkfifo pipe");
    assert_undone("rm -r sub data link; mkdir data; touch sub link");
    assert_undone("rm -r \"$PWD\"");
}

#[test]
fn a_link_put_in_a_folders_place_is_not_followed() {
    assert_undone("rm -r sub; ln -s $RATCHET_PROJECT_ROOT sub");
    assert_undone("here=$PWD; cd /; rm -r $here; ln -s $RATCHET_PROJECT_ROOT $here");
    assert_undone("above=${PWD%/*}; cd /; rm -r $above; ln -s $RATCHET_PROJECT_ROOT $above");
}

#[test]
fn a_process_left_running_cannot_write_to_the_next_cases_copy() {
    // With job control, bash gives the writer a process group of its own, out of ratchet's reach.
    for escape in ["", "set -m;"] {
        let root = "$RATCHET_PROJECT_ROOT";
        let writer = format!("while [ -d {root} -a ! -e {root}/go ]; do sleep 0.02; done; echo two > $PWD/data");
        let leave = format!("{escape} ({writer}) >/dev/null 2>&1 & echo $! > {root}/pid");
        let alive = format!("kill -0 $(cat {root}/pid) && ! grep -qs ') Z ' /proc/$(cat {root}/pid)/stat");
        let look = format!("touch {root}/go; while {alive}; do sleep 0.02; done; grep one data");
        with_checks(&[("a", &leave), ("b", &look)]).gated("--jobs 1", 0);
    }
}

#[test]
fn a_fixture_that_links_to_a_folder_around_it_is_refused() {
    let folder = two_cases();
    folder.sh(&format!("ln -s .. {FIXTURE}/up"));
    folder.ratchet("eval run").exits(1).says("links to a folder that holds it");
}
