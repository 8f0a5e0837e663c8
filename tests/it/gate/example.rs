//! `fixtures/example`: each of the four kinds passes, fails and is unevaluable.

use super::project::*;
use crate::support::{Folder, repository};

const SOURCE: &str = "src/postage.sh";

fn example() -> Folder {
    Folder::copy_of(&repository("fixtures/example"))
}

/// The deterministic, monotonic, snapshot and mutation invariants end as `statuses`, and the report says `why`.
#[track_caller]
fn assert_red(folder: &Folder, statuses: &str, why: &str) {
    let before = folder.tree_listing();
    assert_eq!(each(&folder.gated("", 1)["invariants"], "status"), statuses);
    folder.ratchet("eval report").says(why);
    assert_eq!(folder.tree_listing(), before);
    folder.assert_no_scratch();
}

#[test]
fn all_four_kinds_pass_and_the_baseline_is_current() {
    let folder = example();
    let run = folder.commit().gated("", 0);
    assert_eq!(each(&run["invariants"], "kind"), "deterministic monotonic snapshot mutation");
    assert_eq!(each(&run["invariants"][3]["artifacts"], "outcome"), "killed killed killed");
    assert_eq!(each(&run["cases"], "verdict"), "pass pass");
    folder.ratchet("eval baseline").exits(0);
    assert_eq!(folder.sh("git status --porcelain"), "");
}

#[test]
fn each_kind_fails_alone() {
    assert_red(example().edit(SOURCE, "total=0", "set -x\ntotal=0"), "fail pass pass pass", "postage.sh:7:set -x");
    let fewer_rows = example();
    assert_red(
        fewer_rows.without_lines(".ratchet/features/postage.feature", "| 101"),
        "pass fail pass pass",
        "2 < baseline 3",
    );
    assert_red(example().edit(SOURCE, "GRAMS", "KILOS"), "pass pass fail pass", "+usage: postage.sh KILOS...");
    assert_red(example().without_lines("tests/run.sh", "expect 100"), "pass pass pass fail", "grams < 100");
}

#[test]
fn each_kind_is_unevaluable_alone() {
    let without = |path: &str| {
        let folder = example();
        std::fs::remove_file(folder.path(path)).unwrap();
        folder
    };
    assert_red(example().edit(MANIFEST, "! grep", "no-grep"), "unevaluable pass pass pass", "command not found");
    assert_red(&without(BASELINE), "pass unevaluable pass pass", "baseline missing");
    assert_red(&without(".ratchet/evals/golden/usage.txt"), "pass pass unevaluable pass", "golden was absent");
    assert_red(
        example().edit("tests/run.sh", "expect 1 150", "expect 1 0"),
        "pass pass pass unevaluable",
        "expected 0",
    );
    assert_red(example().write("tools/seed.sh", ""), "pass pass pass unevaluable", "only 0 of 3");
}
