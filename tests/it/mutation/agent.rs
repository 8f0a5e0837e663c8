//! The checks on what an agent seeds, with a script for the agent.

use super::harness::*;
use crate::support::Folder;

const FAULT: &str = "sed -i.bak 's/>=/>/' src/age.c; rm src/age.c.bak";

fn seeded_by(script: &str, check: &str, keys: &str) -> Folder {
    let folder = c_project(check, keys);
    folder.write("src/twice.c", TWICE).write("../outside/agent", format!("cat >> $OUTSIDE/prompts\n{script}\n"));
    folder.write(".ratchet/config.yaml", "eval:\n  agent: {command: bash $OUTSIDE/agent}\n");
    folder
}

#[test]
fn an_agents_fault_is_made_in_a_copy_and_can_be_replayed() {
    let folder = seeded_by(FAULT, WEAK, "budget: 1");
    assert_eq!(judge(&folder, "").is("fail").all("operator"), ["agent"]);
    assert_eq!(folder.read("src/age.c"), AGE);
    folder.ratchet("eval replay 0").exits(1).says("survived");
    folder.write("tests/check.c", STRONG);
    folder.ratchet("eval replay 0").exits(0);
    judge(&folder, "").is("pass");
}

#[test]
fn an_edit_that_is_not_one_fault_in_product_code_is_no_mutant() {
    for (script, why) in [
        ("true", "changed nothing"),
        ("echo out of credit >&2; exit 3", "out of credit"),
        ("echo 'int main(void) { return 1; }' > tests/check.c", "tests/check.c is not product code"),
        ("echo 'x: 1' >> .ratchet/config.yaml", ".ratchet/config.yaml is not product code"),
        (&format!("{FAULT}; echo 'int x;' >> src/twice.c"), "several files"),
        (&format!("{FAULT}; echo 'int x;' > src/new.c"), "it added src/new.c"),
        ("rm src/age.c", "it deleted src/age.c"),
        ("echo '/* a bug */' >> src/age.c", "only comments"),
        ("echo ') (' >> src/age.c", "no longer parses"),
    ] {
        let judged = judge(&seeded_by(script, STRONG, "budget: 1"), "").is("unevaluable").says(why);
        assert!(judged.mutants().is_empty());
    }
}

#[test]
fn the_agent_is_told_of_earlier_faults_and_a_repeat_does_not_count() {
    let folder = seeded_by(FAULT, STRONG, "budget: 2\nthreshold: 2");
    judge(&folder, "").is("unevaluable").says("repeats attempt #0");
    assert_eq!(folder.read("../outside/prompts").matches("+    return age > 18;").count(), 1);
}

#[test]
fn under_scope_changed_the_agent_must_edit_a_changed_line() {
    let folder = seeded_by(FAULT, STRONG, "budget: 1\nscope: changed");
    folder.commit().edit("src/twice.c", "n + n", "2 * n");
    judge(&folder, "").is("unevaluable").says("src/age.c:2 is not a changed line");
}

#[test]
fn the_seeder_key_overrides_the_default() {
    assert_eq!(judge(&seeded_by("exit 1", STRONG, "seeder: builtin\ninclude: [src/age.c]"), "").count("killed"), 5);
    judge(&c_project(STRONG, "seeder: agent"), "").is("unevaluable").says("needs an agent");
}

#[test]
fn an_agent_is_not_started_for_a_change_outside_what_is_included_and_needs_no_built_in_seeder() {
    let folder = seeded_by("echo 'x = 2' >src/a.lua", STRONG, "");
    declare(&folder, "grep -q 'x = 1' src/a.lua", "budget: 1\nscope: changed\ninclude: [src/a.lua]");
    folder.write("src/a.lua", "x = 0\n").commit().edit("src/twice.c", "n + n", "2 * n");
    assert_eq!(judge(&folder, "").is("pass").0["mutation"]["inChange"], 0);
    assert_eq!(judge(folder.write("src/a.lua", "x = 1\n"), "").is("pass").those("killed", "path"), ["src/a.lua"]);
}
