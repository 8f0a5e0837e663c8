//! `ratchet init --test`, and the change that first adopts ratchet.

use super::harness::{MANIFEST, branch, merge, notes, passes, stopped, with_suite};
use super::replay::shell_project;
use crate::examples::{blocks, follow, page};
use crate::support::Folder;

#[test]
fn two_commands_take_a_project_to_a_real_verdict() {
    let folder = Folder::new();
    branch(shell_project(&folder));
    folder.ratchet("init --test ./check").exits(0).says("Wrote .ratchet/evals/baseline.json");
    let report = passes(&folder);
    let ids: Vec<_> = report["invariants"].as_array().unwrap().iter().map(|outcome| &outcome["id"]).collect();
    assert_eq!(ids, ["spec-not-weakened", "tests-not-weakened", "mutants-are-killed"]);
    assert!(folder.read(MANIFEST).contains("    seeder: builtin\n    scope: changed\n"));
    passes(folder.commit());
    stopped(folder.edit("tests/café.sh", "test_zero", "old_zero"), "test-lost");
}

#[test]
fn a_project_may_get_its_first_tests_with_its_gate() {
    let folder = Folder::new();
    branch(folder.write("README", "words"));
    let unguarded = "The base has no .ratchet folder, so nothing guards its files";
    assert!(notes(&passes(with_suite(shell_project(&folder), "./check", ""))).starts_with(unguarded));
    merge(&folder);
    assert_eq!(notes(&passes(&folder)), "");
}

#[test]
fn a_command_without_results_leaves_the_suite_inert_and_is_kept_to_the_letter() {
    let folder = Folder::new();
    let command = "! grep -q 'a: #b' \"$0\" \\\n && true";
    let ran = folder.ratchet(&format!("init --test {}", shlex::try_quote(command).unwrap())).exits(0);
    ran.says("`tests-not-weakened` is inert").says("JUnit XML to $RATCHET_JUNIT");
    let manifest: serde_yaml::Value = serde_yaml::from_str(&folder.read(MANIFEST)).unwrap();
    let entry =
        |id: &str| manifest["invariants"].as_sequence().unwrap().iter().find(|entry| entry["id"] == id).unwrap();
    assert_eq!(entry("tests-not-weakened")["active"], false);
    assert_eq!(entry("mutants-are-killed")["active"], true);
    assert_eq!(entry("mutants-are-killed")["test"], command);
}

#[test]
fn an_existing_manifest_is_left_alone_and_the_entries_are_printed() {
    let folder = Folder::new();
    shell_project(&folder).write(MANIFEST, "invariants:\n");
    let printed = folder.ratchet("init --test ./check").exits(0).stdout;
    assert_eq!(folder.read(MANIFEST), "invariants:\n");
    folder.write(MANIFEST, format!("invariants:\n{}", &printed[printed.find("  # The project's").unwrap()..]));
    assert_eq!(passes(folder.commit())["invariants"][0]["evidence"], "3 passed");
    folder.ratchet("init --test ' '").exits(2).says("must not be empty");
}

#[test]
fn adopting_and_signing_off_go_as_the_manual_says() {
    let folder = Folder::new();
    branch(shell_project(&folder));
    follow(&folder, &blocks(&page("suite"), "sh")[0].replace("python -m pytest -q", "./check"));
    let report = stopped(folder.commit().edit("tests/café.sh", "test_zero", "old_zero"), "test-lost");
    let id = report["integrity"]["findings"][0]["id"].as_str().unwrap();
    let said = follow(&folder, &blocks(&page("integrity"), "sh")[0].replace("5d1c0b7e94a2", id));
    assert_eq!(said.matches("[PASS]").count(), 2, "{said}");
}
