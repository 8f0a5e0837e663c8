//! Each way to a false kill or a false survivor, and that it does not happen.

use super::harness::*;
use crate::support::Folder;

/// Succeeds where the weak suite would miss the mutant `age > 18`.
const IS_BOUNDARY: &str = "grep -q 'age > 18' src/age.c";
const RUST: &str = "pub fn adult(age: u32) -> bool {\n    age >= 18\n}\n";
const RUST_TEST: &str = "#[test]\nfn edge() {\n    assert!(age::adult(18) && !age::adult(17));\n}\n";
const PACKAGE: &str =
    "[package]\nname = \"age\"\nversion = \"0.1.0\"\nedition = \"2021\"\n[lib]\ndoctest = false\ntest = false\n";
const PYTHON: &str = "def adult(age):\n    return age >= 18\n";
const PYTHON_TEST: &str = "from age import adult\nassert adult(18) and not adult(17)\n";

fn tested_by(check: &str, test: &str) -> Folder {
    let folder = c_project(check, "");
    declare(&folder, test, "");
    folder
}

#[test]
fn a_mutant_that_does_not_compile_is_not_a_kill() {
    let pointers = "int *next(int *p, int n) {\n    return p + n;\n}\n";
    let check = "int *next(int *, int);\nint main(void) { int a[3]; return next(a + 1, 1) != a + 2; }\n";
    for (test, build) in [(TEST, ""), ("./check", "build: cc src/*.c tests/check.c -o check 2>/dev/null")] {
        let folder = c_project(check, "");
        declare(folder.write("src/age.c", pointers), test, &format!("threshold: 2\n{build}"));
        let judged = judge(&folder, "").is("unevaluable");
        assert_eq!(judged.those("unviable", "replacement"), ["*"]);
        assert_eq!(judged.those("killed", "replacement"), ["-"]);
    }
}

#[test]
fn an_oracle_that_fails_on_any_edit_is_unevaluable() {
    for check in ["git diff --exit-code", "cksum src/age.c | cmp - sum", "! grep -n ' $' src/age.c"] {
        let folder = tested_by(WEAK, &format!("{check} && {TEST}"));
        folder.sh("cksum src/age.c > sum");
        judge(folder.commit(), "").is("unevaluable").says("harmless edit");
    }
}

#[test]
fn tests_that_share_a_lock_get_one_job() {
    // The first holder waits for a clash, so there always is one.
    let test = format!(
        "mkdir $OUTSIDE/lock || {{ touch $OUTSIDE/clash; exit 1; }}\n\
         until [ -e $OUTSIDE/clash ]; do sleep 0.02; done\n\
         {TEST}; status=$?; rmdir $OUTSIDE/lock; exit $status"
    );
    let judged = judge(&tested_by(WEAK, &test), "-j 2").is("fail");
    assert_eq!(judged.count("survived"), 2);
    assert!(judged.0.to_string().contains("one job was used"));
}

#[test]
fn a_suite_that_turns_red_by_itself_is_unevaluable() {
    let test = format!("echo >> $OUTSIDE/calls; [ $(wc -l < $OUTSIDE/calls) -le 3 ] && {TEST}");
    judge(&tested_by(WEAK, &test), "-j 1").is("unevaluable").says("flaky");
}

#[test]
fn a_suite_that_is_red_only_for_a_while_is_unevaluable() {
    let test = format!("echo >> $OUTSIDE/calls; n=$(wc -l < $OUTSIDE/calls); ((n < 3 || n > 18)) && {TEST}");
    let folder = tested_by(WEAK, &test);
    folder.write("src/age.c", ["adult", "b", "c", "d"].map(|name| AGE.replace("adult", name)).concat());
    judge(&folder, "-j 1").is("unevaluable").says("flaky");
}

#[test]
fn a_passing_stall_is_not_a_kill() {
    let test = format!("if {IS_BOUNDARY} && mkdir $OUTSIDE/stalled; then sleep 600; fi; {TEST}");
    for jobs in ["-j 1", "-j 2"] {
        assert_eq!(judge(&tested_by(WEAK, &test), jobs).count("survived"), 2);
    }
}

#[test]
fn a_mutant_that_hangs_counts_as_killed() {
    let folder = tested_by(STRONG, &format!("if {IS_BOUNDARY}; then sleep 600; fi; {TEST}"));
    assert_eq!(judge(&folder, "").is("pass").those("timeout", "replacement"), [">"]);
}

#[test]
fn a_slow_build_does_not_count_against_the_tests() {
    let folder = c_project(WEAK, "");
    let build = format!("build: if {IS_BOUNDARY}; then sleep 3; fi; cc src/*.c tests/check.c -o check");
    declare(&folder, "./check", &build);
    assert_eq!(judge(&folder, "").count("survived"), 2);
}

#[test]
fn a_mutant_that_eats_memory_is_stopped() {
    let eat = "#include <stdlib.h>\n#include <string.h>\n#include <unistd.h>\n\
               int main(void) { for (int i = 0; i < 96; i++) memset(malloc(1 << 24), 1, 1 << 24); pause(); }\n";
    // One slow green run puts the time limit out of the way.
    let test = format!(
        "mkdir $OUTSIDE/first && sleep 4; if {IS_BOUNDARY}; then cc -fno-builtin tests/eat.c -o eat; ./eat; fi; {TEST}"
    );
    let folder = tested_by(STRONG, &test);
    let judged = judge(folder.write("tests/eat.c", eat), "-j 1").is("pass");
    let log = folder.read(judged.those("timeout", "testOutputPath")[0]);
    assert!(log.contains("memory"), "{log}");
}

#[test]
fn tests_that_use_another_copy_of_the_code_are_unevaluable() {
    let folder = tested_by(STRONG, "cc $OUTSIDE/age.c tests/check.c -o check && ./check");
    judge(folder.write("../outside/age.c", AGE), "").is("unevaluable").says("never load it");
}

#[test]
fn c_that_is_configured_out_is_not_a_survivor() {
    let folder = c_project(STRONG, "");
    folder.write("src/age.c", format!("#ifndef NEVER\n{AGE}#else\n{TWICE}#endif\n")).write("windows/twice.c", TWICE);
    let judged = judge(&folder, "").is("pass");
    assert_eq!((judged.count("killed"), judged.count("unviable")), (5, 8));
}

#[test]
fn rust_that_is_configured_out_is_not_seeded_and_a_denied_warning_is_no_obstacle() {
    let folder = empty();
    let off = "#[cfg(windows)]\nmod other;\n#[cfg(feature = \"more\")]\npub fn sum() -> u8 {\n    1 + 2\n}\n";
    folder.write("Cargo.toml", format!("{PACKAGE}[features]\nmore = []\n")).write("tests/age.rs", RUST_TEST);
    folder.write("src/lib.rs", format!("#![deny(warnings)]\n{RUST}{off}")).write("src/other.rs", RUST);
    declare(&folder, "cargo test", "");
    assert_eq!(judge(&folder, "-j 1").is("pass").all("outcome"), ["killed"; 5]);
}

#[test]
fn cargo_rebuilds_each_mutant_of_a_workspace_member_and_leaves_a_shared_target_alone() {
    let folder = empty();
    let shared = folder.path("../outside/target");
    let folder = folder.env("CARGO_TARGET_DIR", shared.to_str().unwrap());
    folder.write("Cargo.toml", "[workspace]\nmembers = [\"age\"]\nresolver = \"2\"\n").write("age/Cargo.toml", PACKAGE);
    // If a restored file were not rebuilt, the last mutant of `lib.rs` would kill those of `unused.rs`.
    folder.write("age/src/lib.rs", format!("pub mod unused;\n{RUST}")).write("age/tests/age.rs", RUST_TEST);
    folder.write("age/src/unused.rs", "pub fn flip(a: bool) -> Box<bool> {\n    Box::new(!a)\n}\n");
    folder.write(&format!("age/{MANIFEST}"), manifest("cargo test", "")).sh("cargo test -q");
    let built = || folder.sh("find $CARGO_TARGET_DIR -type f -exec cksum {} + | sort");
    let before = built();
    let judged = judge(&folder, "-C age -j 1").is("fail");
    assert_eq!(judged.those("killed", "path"), ["src/lib.rs"; 5]);
    assert_eq!(judged.those("survived", "path"), ["src/unused.rs"]);
    assert_eq!(built(), before);
}

#[test]
#[ignore = "needs Python"]
fn stale_bytecode_hides_no_mutant_and_code_run_at_import_is_tested() {
    let folder = with_tools(empty()).env("PYTHONDONTWRITEBYTECODE", "");
    // Every mutant has the size of the original.
    folder.write("limits.py", "A = 2\nB = 3\nC = 4\nD = 5\nE = 6\nF = 7\n").sh("python -c 'import limits'");
    declare(&folder, "python -S -c 'from limits import *; assert (A, C, E) == (2, 4, 6)'", "");
    assert_eq!(judge(&folder, "-j 1").all("outcome"), ["killed", "survived"].repeat(3));
}

#[test]
#[ignore = "needs Python"]
fn a_pythonpath_that_names_the_original_leads_to_the_copy() {
    let folder = with_tools(empty());
    let source = folder.path("src").display().to_string();
    folder.write("src/age.py", PYTHON).write("tests/check.py", PYTHON_TEST);
    declare(&folder, &format!("PYTHONPATH={source}:$PYTHONPATH python tests/check.py"), "");
    judge(&folder, "").is("pass");
    declare(&folder, "python tests/check.py", "");
    judge(&folder.env("PYTHONPATH", &source), "").is("pass");
}

#[test]
#[ignore = "needs Python"]
fn an_editable_install_leads_to_the_copy() {
    // setuptools writes a path for the first layout, and an import hook for the second.
    for (module, test) in [
        ("src/age/__init__.py", "python tests/check.py"),
        ("age/__init__.py", "PYTHONPATH=tests python tests/check.py"),
    ] {
        let folder = with_tools(empty());
        folder.write(module, PYTHON).write("tests/check.py", PYTHON_TEST).write(".gitignore", ".venv\n");
        folder.write("pyproject.toml", "[project]\nname = \"age\"\nversion = \"1\"\n");
        folder.sh("python -m venv --without-pip .venv
                   tools=$(python -c 'import site; print(site.getsitepackages()[0])')
                   PYTHONPATH=$tools .venv/bin/python -m pip install -q --no-index --no-build-isolation -e .");
        declare(folder.commit(), &format!("source .venv/bin/activate; {test}"), "");
        assert_eq!(judge(&folder, "").is("pass").count("killed"), 4);
    }
}

#[test]
#[ignore = "needs Node"]
fn a_workspace_link_in_node_modules_leads_to_the_copy() {
    let folder = empty();
    folder.write("package.json", r#"{"workspaces": ["packages/*"]}"#).write(".gitignore", "node_modules\n");
    folder.write("packages/age/index.js", "exports.adult = (age) => age >= require('limit');\n");
    folder.write("node_modules/limit/index.js", "module.exports = 18;\n");
    let check = "const { adult } = require('@our/age');\nrequire('assert')(adult(18) && !adult(17));\n";
    folder.write("packages/age/test/check.js", check);
    folder.sh("mkdir node_modules/@our; ln -s ../../packages/age node_modules/@our/age");
    folder.write(&format!("packages/age/{MANIFEST}"), manifest("node test/check.js", ""));
    assert_eq!(judge(&folder, "-C packages/age").is("pass").count("killed"), 2);
    assert_eq!(judge(folder.commit(), "-C packages/age").is("pass").count("killed"), 2);
}

#[test]
fn a_cache_mark_keeps_no_tracked_file_out_of_the_copies() {
    let folder = c_project(STRONG, "");
    folder.write("tests/CACHEDIR.TAG", "").commit().write("cache/CACHEDIR.TAG", "");
    declare(&folder, &format!("[ ! -e cache ] && {TEST}"), "");
    judge(&folder, "").is("pass");
}
