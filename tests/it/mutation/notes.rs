//! What a mutation invariant says of the code that it could not seed, or could not compare.

use super::harness::*;

fn notes(judged: &Judged) -> Vec<&str> {
    let notes = judged.0["mutation"]["notes"].as_array().map_or(&[][..], Vec::as_slice);
    notes.iter().map(|note| note.as_str().unwrap()).collect()
}

#[test]
fn outside_git_all_the_code_counts_as_changed() {
    let judged = judge(&c_project(STRONG, "scope: changed"), "").is("pass");
    assert_eq!(notes(&judged), ["there is no git commit to compare with, so all the code counts as changed"]);
    assert_eq!(notes(&judge(&c_project(STRONG, ""), "")), [""; 0]);
}

#[test]
fn a_base_that_is_not_there_stops_only_what_needs_the_change() {
    for (keys, status) in [("", "pass"), ("scope: changed", "unevaluable"), ("survivors: known", "unevaluable")] {
        let folder = c_project(STRONG, keys).env("RATCHET_BASE", "nowhere");
        judge(folder.commit(), "").is(status);
    }
}

#[test]
fn only_changed_files_are_named_as_not_seeded() {
    let folder = c_project(STRONG, "scope: changed\nsurvivors: known");
    let generated = format!("// @generated\n{TWICE}");
    folder.write("old.lua", "x = 1\n").write("old.c", &generated).commit();
    folder.write("new.lua", "x = 1\n").write("new.c", &generated);
    let said = ["there is no seeder for its language: new.lua", "it is marked as generated: new.c"];
    assert_eq!(notes(&judge(&folder, "").is("pass")), said.map(|why| format!("not seeded, as {why}")));
    declare(&folder, TEST, "");
    assert_eq!(notes(&judge(&folder, "")), [""; 0]);
    declare(&folder, TEST, "include: [new.lua]");
    judge(&folder, "").is("unevaluable").says("cannot read new.lua");
    declare(&folder, TEST, "");
    folder.sh("rm src/age.c old.c new.c");
    judge(&folder, "").is("unevaluable").says("cannot read new.lua, old.lua");
}

#[test]
fn changed_code_that_is_not_compiled_is_noted_and_takes_none_of_the_budget() {
    let folder = empty();
    folder.write("Cargo.toml", "[package]\nname = \"a\"\nversion = \"0.1.0\"\nedition = \"2021\"\n");
    folder
        .write(".gitignore", ".ratchet/evals/runs\n")
        .write("src/lib.rs", "#[test]\nfn t() { assert!(on()) }\n")
        .commit();
    let code = folder.read("src/lib.rs") + "pub fn on() -> bool {\n    true\n}\n";
    let off = "#[cfg(windows)]\npub fn off(n: u8) -> u8 {\n    n + 1 + 2 + 3\n}\n";
    for (more, keys) in [
        ("", "accelerate: true"),
        (off, "accelerate: true"),
        (off, "accelerate: true\nbudget: 1"),
        ("#[cfg(windows)]\npub const OFF: u8 = 2;\n", ""),
    ] {
        declare(
            folder.write("src/lib.rs", format!("{code}{more}")),
            "cargo test --lib",
            &format!("scope: changed\n{keys}"),
        );
        let judged = judge(&folder, "").is("pass");
        assert_eq!(
            (judged.mutants().len(), &judged.0["mutation"]["inChange"]),
            (if keys.contains("budget") { 1 } else { 2 }, &2.into()),
            "{keys}"
        );
        assert_eq!(notes(&judged).concat().contains("is not compiled"), !more.is_empty(), "{keys}");
    }
}

#[test]
fn an_allowed_id_excuses_that_mutant_and_the_source_is_kept() {
    let folder = c_project(WEAK, "");
    let id = judge(&folder, "").those("survived", "id")[0].to_owned();
    declare(&folder, TEST, &format!("allow: [{{id: '{id}', reason: equivalent}}]"));
    let judged = judge(&folder, "").is("fail");
    let excused = judged.mutants().iter().filter(|mutant| mutant["excuse"].is_string());
    assert_eq!(excused.map(|mutant| &mutant["id"]).collect::<Vec<_>>(), [&id]);
    assert_eq!(judged.0["mutation"]["sources"]["src/age.c"], AGE);
}

#[test]
fn in_git_the_default_scope_is_all_the_code_and_an_idle_change_runs_no_test() {
    let folder = c_project(STRONG, "");
    assert_eq!(judge(folder.commit(), "").is("pass").count("killed"), 5);
    declare(&folder, "false", "scope: changed");
    judge(&folder, "").is("pass");
}
