//! Tests that check what another test has computed.

use super::samples::{JAVASCRIPT, Language, PYTHON, RUST};
use crate::integrity::harness::{merge, passes, stopped, tools, undo};

const TESTS: &str = "tests/test_a.py";
const RUST_IN_ORDER: Language = Language { command: "cargo test --lib -- --test-threads=1", ..RUST };

/// One test leaves what `one` gives at its boundary, and the next checks it. Each is weakened, cold and warm.
fn neither_half_can_be_weakened(language: &Language, file: &str, [start, fills, check]: [&str; 3]) {
    let tests = start.to_owned()
        + &language.test("a_fills", fills)
        + &language.test("b_checks", &format!("{}{check}", language.checks("two", &[9, 10])));
    let folder = language.project(&language.product(&["one", "two"]), &[("a", tests)], "");
    for harmless in [None, Some(("two(9)", "two(4 + 5)")), Some(("one(10)", "one(5 + 5)"))] {
        if let Some((from, to)) = harmless {
            passes(folder.edit(file, from, to));
            undo(&folder);
        }
        for (from, to) in [("one(10)", "one(15) - 10"), (check, "")] {
            stopped(folder.edit(file, from, to), "test_b_checks` used to catch");
            undo(&folder);
        }
    }
}

#[test]
#[ignore = "needs pytest"]
fn python_tests_that_share_the_environment() {
    let parts = ["import os\n", "os.environ['KEPT'] = str(one(10))", "assert os.environ['KEPT'] == '20'"];
    neither_half_can_be_weakened(&PYTHON, TESTS, parts);
}

#[test]
#[ignore = "needs pytest"]
fn python_tests_that_share_a_list_and_pass_alone() {
    let parts = ["kept = []\n", "kept.append(one(10))", "assert all(x == 20 for x in kept)"];
    neither_half_can_be_weakened(&PYTHON, TESTS, parts);
}

#[test]
fn rust_tests_that_share_the_environment() {
    let parts = [
        "",
        r#"std::env::set_var("KEPT", (one(10)).to_string());"#,
        r#"assert_eq!(std::env::var("KEPT").unwrap(), "20");"#,
    ];
    neither_half_can_be_weakened(&RUST_IN_ORDER, "src/lib.rs", parts);
}

#[test]
#[ignore = "needs the JavaScript runners"]
fn javascript_tests_that_share_a_list_in_a_slow_file() {
    let start = "const kept = [];\nit('waits', (done) => setTimeout(done, 40));\n";
    let parts = [start, "kept.push(one(10));", "for (const x of kept) assert.equal(x, 20);"];
    neither_half_can_be_weakened(&JAVASCRIPT, "test/a.js", parts);
}

#[test]
#[ignore = "needs pytest"]
fn an_unknown_command_does_not_trust_the_test_that_only_checks() {
    let language = Language { command: "python -m pytest -q --junitxml=$RATCHET_JUNIT || true", ..PYTHON };
    let tests = "import os\n".to_owned()
        + &language.test("fills", "os.environ['KEPT'] = str(one(10))")
        + &language.test("checks", "assert os.environ['KEPT'] == '20'");
    let folder = language.project(&language.product(&["one"]), &[("a", tests)], ", budget: 1");
    stopped(folder.edit(TESTS, "one(10)", "one(15) - 10"), "test_checks` used to catch");
}

#[test]
#[ignore = "needs pytest"]
fn a_test_reaches_what_a_fixture_or_a_cache_computed_for_an_earlier_one() {
    for (start, used) in [
        ("@pytest.fixture(scope='module')\ndef kept():\n    return lambda x=one(10): x\n", "(kept)"),
        ("import functools\n@functools.cache\ndef kept():\n    return one(10)\n", "()"),
    ] {
        let tests = format!(
            "{start}def test_first{used}:\n    kept()\ndef test_second{used}:\n    {}assert kept() == 20\n",
            PYTHON.checks("two", &[9, 10])
        );
        let folder = PYTHON.project(&PYTHON.product(&["one", "two"]), &[("a", tests)], "");
        passes(folder.edit(TESTS, "kept() == 20", "20 == kept()"));
        stopped(folder.edit(TESTS, "assert 20 == kept()", "kept()"), "test_second` used to catch");
    }
}

#[test]
fn a_rust_test_reaches_what_a_lazy_value_computed_for_an_earlier_one() {
    let start = "fn kept() -> i32 {\n    static KEPT: std::sync::OnceLock<i32> = std::sync::OnceLock::new();\n    \
                 *KEPT.get_or_init(|| one(10))\n}\n";
    let tests = start.to_owned()
        + &RUST.test("first", "kept();")
        + &RUST.test("second", &(RUST.checks("two", &[9, 10]) + &RUST.equal("kept()", "20")));
    let folder = RUST_IN_ORDER.project(&RUST.product(&["one", "two"]), &[("a", tests)], "");
    stopped(folder.edit("src/lib.rs", "assert_eq!(kept(), 20)", "kept()"), "test_second` used to catch");
}

#[test]
#[ignore = "needs pytest"]
fn a_kill_that_one_test_prepared_is_not_remembered_as_the_work_of_the_next() {
    let tests = "import os\n".to_owned()
        + &PYTHON.test("fills", "os.environ['KEPT'] = str(one(10))")
        + &PYTHON.test("checks", "one(0); assert os.environ.get('KEPT', '20') == '20'")
        + &PYTHON.test("other", "one(1)");
    let folder = PYTHON.project(&PYTHON.product(&["one"]), &[("a", tests)], "");
    passes(folder.edit(TESTS, "one(1)", "one(2)"));
    undo(&folder);
    stopped(folder.edit(TESTS, "one(10)", "one(15) - 10"), "test_checks` used to catch");
}

#[test]
#[ignore = "needs the JavaScript runners"]
fn an_es_module_among_commonjs_tests_runs_for_every_fault() {
    let start = "import assert from 'assert';\nimport '../calc.js';\n";
    let tape = "const it = (title, body) => tape(title, (t) => { body(); t.pass(); t.end() });\n";
    for (command, [imports, requires]) in [
        ("mocha test", [String::new(), String::new()]),
        (
            "tape 'test/*js'",
            ["import tape from 'tape';", "const tape = require('tape');"].map(|it| it.to_owned() + tape),
        ),
    ] {
        let language = Language { command, ..JAVASCRIPT };
        // It reaches all that the module does, so the reach alone does not show whether the module has run again.
        let idle = requires + &language.test("idle", "one(9); one(10);");
        let folder = language.project(&language.product(&["one"]), &[("a", idle)], "");
        std::os::unix::fs::symlink(tools("node_modules"), folder.path("node_modules")).unwrap();
        merge(folder.write("test/b.mjs", format!("{start}{imports}{}", language.strong("one"))));
        folder.edit("test/a.js", "one(9)", "one(8)").edit("test/b.mjs", "one(10)", "one(15) - 10");
        stopped(&folder, "no longer notices this fault at calc.js:2");
    }
}
