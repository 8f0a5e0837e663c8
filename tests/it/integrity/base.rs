//! Finding the base, in every shape of clone and job.

use serde_json::Value;

use super::harness::{MANIFEST, branch, gated, gated_branch, passes, said, stopped};
use crate::support::{Folder, Ran};

const WEAKEN: (&str, &str) = ("contains:one", "exit-zero");

/// A branch that weakens an invariant, and a main that has moved on.
fn diverged() -> Folder {
    let folder = gated_branch();
    folder.edit(MANIFEST, WEAKEN.0, WEAKEN.1).commit();
    folder.sh("git checkout -q main; touch later; git add later; git commit -qm later");
    folder
}

/// Runs `script` in a fresh clone that was made with `flags`.
fn in_clone(folder: &Folder, flags: &str, script: &str) -> Ran {
    folder.try_sh(&format!("rm -rf ../clone; git clone -q {flags} \"file://$PWD\" ../clone; cd ../clone; {script}"))
}

fn base_of(report: &Value) -> String {
    format!("{}\n", report["integrity"]["base"].as_str().unwrap())
}

#[test]
fn a_branch_is_not_blamed_for_what_main_has_gained_since() {
    let folder = gated_branch();
    folder
        .write("README", "words")
        .commit()
        .sh("git checkout -q main; echo 12 >count; $RATCHET eval run; $RATCHET eval baseline");
    folder.edit(MANIFEST, "contains:one", "contains:one\n\n      two").commit().sh("git checkout -q work");
    assert_eq!(base_of(&passes(&folder)), folder.sh("git rev-parse main~"));
    folder.ratchet("eval run --base main").exits(0).says("merge base with main");
}

#[test]
fn a_shallow_clone_fails_with_a_fetch_that_works() {
    let folder = diverged();
    for flags in ["--depth 1 -b work", "--depth 1 -b work --no-single-branch"] {
        let report = in_clone(&folder, flags, "$RATCHET eval run --accept all --json").exits(1).json();
        let fetch = report["integrity"]["error"].as_str().unwrap().split('`').nth(3).unwrap();
        assert!(fetch.starts_with("git fetch --unshallow origin"), "{fetch}");
        folder.try_sh(&format!("cd ../clone; {fetch}; $RATCHET eval run")).exits(1).says("invariant-weakened");
    }
    in_clone(&folder, "--depth 1", "$RATCHET eval run").exits(0);
}

#[test]
fn a_named_base_must_be_there() {
    let folder = diverged();
    in_clone(&folder, "-b work", "RATCHET_BASE=nowhere $RATCHET eval run")
        .exits(1)
        .says("`nowhere` is not in this clone; run `git fetch");
    in_clone(&folder, "-b work", "$RATCHET eval run --base main").exits(1).says("invariant-weakened");
    in_clone(&folder, "-b work", "$RATCHET eval run --base HEAD").exits(0);
}

#[test]
fn on_github_the_base_is_the_merge_commits_parent_and_not_the_events_stale_one() {
    let folder = gated_branch();
    let stale = folder.sh("git rev-parse main");
    folder.write("README", "words").commit().sh("git checkout -q main");
    folder.edit(MANIFEST, WEAKEN.0, WEAKEN.1).commit().sh("git checkout -qb merged; git merge -q --no-edit work");
    let event =
        serde_json::json!({"pull_request": {"base": {"sha": stale.trim()}}, "repository": {"default_branch": "main"}});
    folder.write("../event.json", event.to_string());
    let job = "GITHUB_ACTIONS=true GITHUB_EVENT_PATH=../event.json GITHUB_BASE_REF=main GITHUB_REF=refs/pull/1/merge \
        GITHUB_SHA=$(git rev-parse HEAD) $RATCHET eval run --json";
    let report = in_clone(&folder, "--depth 2 -b merged", job).exits(0).json();
    assert_eq!(base_of(&report), folder.sh("git rev-parse main"));
    let report = in_clone(&folder, "--depth 1 -b merged", job).exits(1).json();
    let fetch = report["integrity"]["error"].as_str().unwrap().split('`').nth(3).unwrap();
    folder.sh(&format!("cd ../clone; {fetch}; {job}"));
}

#[test]
fn a_job_falls_back_to_head_only_on_the_default_branch_or_a_tag() {
    let folder = diverged();
    for (job, status) in [
        ("GITHUB_ACTIONS=true GITHUB_REF=refs/heads/work", 1),
        ("GITHUB_ACTIONS=true GITHUB_REF=refs/heads/main", 0),
        ("GITHUB_ACTIONS=true GITHUB_REF=refs/tags/v1", 0),
        ("GITLAB_CI=true CI_DEFAULT_BRANCH=main CI_COMMIT_BRANCH=work", 1),
        ("GITLAB_CI=true CI_DEFAULT_BRANCH=main CI_COMMIT_BRANCH=main", 0),
        ("GITLAB_CI=true CI_DEFAULT_BRANCH=main CI_COMMIT_TAG=v1", 0),
    ] {
        let ran = in_clone(&folder, "--depth 1 -b work", &format!("{job} $RATCHET eval run")).exits(status);
        ran.says(if status == 0 { "(HEAD)" } else { "git fetch" });
    }
}

#[test]
fn merge_requests_and_merge_queues_name_their_base() {
    let folder = diverged();
    let fork = folder.sh("git rev-parse work~");
    folder.write("../event.json", serde_json::json!({"merge_group": {"base_sha": fork.trim()}}).to_string());
    for job in [
        format!("GITLAB_CI=true CI_MERGE_REQUEST_TARGET_BRANCH_SHA= CI_MERGE_REQUEST_DIFF_BASE_SHA={}", fork.trim()),
        "GITHUB_ACTIONS=true GITHUB_EVENT_PATH=../event.json".to_owned(),
    ] {
        let report = in_clone(&folder, "--depth 2 -b work", &format!("{job} $RATCHET eval run --json")).exits(1).json();
        assert_eq!(base_of(&report), fork);
        assert!(said(&report).starts_with("invariant-weakened"));
    }
}

#[test]
fn a_hook_in_a_linked_worktree_compares_that_worktree_and_its_checks_leave_the_repository_alone() {
    let folder = gated_branch();
    folder.edit(MANIFEST, "invariants:", "invariants:\n  - {id: git, kind: deterministic, active: true, check: {run: 'cd $(mktemp -d) && git init -q --bare && test -f HEAD'}}");
    folder.commit().write(".git/hooks/pre-commit", "#!/bin/sh\nexec \"$RATCHET\" eval run\n");
    folder.sh("chmod +x .git/hooks/pre-commit; git worktree add -q ../linked; cd ../linked; git commit -q --allow-empty -m fine");
    folder.edit(&format!("../linked/{MANIFEST}"), WEAKEN.0, WEAKEN.1);
    folder.try_sh("cd ../linked; git commit -qam weaker").exits(1).says("invariant-weakened");
    assert_eq!(folder.sh("git config core.bare"), "false\n");
}

#[test]
fn a_project_in_a_subfolder_is_compared_from_its_own_root_and_cannot_move_away_from_its_base() {
    let folder = Folder::new();
    gated(&folder);
    folder.sh("mkdir ../app; mv .[a-z]* * ../app; mv ../app .; mkdir scripts; touch scripts/outside");
    branch(&folder);
    folder.write("scripts/outside", "edited").ratchet("-C app eval run").exits(0);
    folder.edit(&format!("app/{MANIFEST}"), WEAKEN.0, WEAKEN.1);
    let report = folder.ratchet("-C app/scripts eval run --json").exits(1).json();
    assert!(said(&report).starts_with("invariant-weakened .ratchet/evals/invariants.yaml:"));
    folder
        .try_sh("git mv app moved; $RATCHET -C moved eval run")
        .exits(1)
        .says("app/.ratchet/evals/invariants.yaml, which is gone");
}

#[test]
fn a_submodule_may_hold_a_fixture_or_the_whole_project() {
    let folder = Folder::new();
    gated(&folder);
    let add = "git -c protocol.file.allow=always submodule add -q";
    folder.sh("mv .ratchet/evals/fixtures/shop ..; cd ../shop; git init -qb main; git add .; git commit -qm shop");
    folder.commit().sh(&format!("{add} \"$PWD/../shop\" .ratchet/evals/fixtures/shop"));
    branch(&folder);
    passes(&folder);
    folder.write(".ratchet/evals/fixtures/shop/price", "33");
    stopped(&folder, "fixture-changed .ratchet/evals/fixtures/shop/price");
    folder.sh("git -C .ratchet/evals/fixtures/shop commit -qam dearer");
    stopped(folder.commit(), "fixture-changed .ratchet/evals/fixtures/shop/price");

    let inner = gated_branch();
    inner.sh(&format!(
        "git checkout -q main; git init -q ../outer; cd ../outer; {add} \"$OLDPWD\" app; $RATCHET -C app eval run"
    ));
    inner.edit(&format!("../outer/app/{MANIFEST}"), WEAKEN.0, WEAKEN.1);
    inner.ratchet("-C ../outer/app eval run").exits(1).says("invariant-weakened");
}

#[test]
fn without_a_commit_there_is_nothing_to_compare_but_an_orphan_branch_is_no_way_out() {
    let folder = Folder::new();
    gated(&folder);
    folder.ratchet("eval run").exits(0).says("nothing to compare");
    folder.try_sh("git init -qb main; $RATCHET eval run").exits(0).says("nothing to compare");
    folder.commit().try_sh("git checkout -q --orphan fresh; $RATCHET eval run").exits(1).says("shares no history");
}
