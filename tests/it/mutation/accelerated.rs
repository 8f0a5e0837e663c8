//! The accelerated path gives each mutant the verdict that one edit and the whole test command give it.

use super::harness::*;
use crate::support::Folder;

/// Requires the same verdicts on both paths, and returns the accelerated run.
#[track_caller]
fn agreed(folder: &Folder, test: &str) -> Judged {
    let [plain, fast] = ["false", "true"].map(|accelerate| {
        declare(folder, test, &format!("accelerate: {accelerate}"));
        judge(folder, "")
    });
    let verdicts = |judged: &Judged| -> Vec<String> {
        let shown =
            |m: &serde_json::Value| format!("{}:{} {} {}", m["path"], m["line"], m["replacement"], m["outcome"]);
        judged.mutants().iter().map(|mutant| shown(mutant).replace("timeout", "killed")).collect()
    };
    assert_eq!(verdicts(&fast), verdicts(&plain));
    assert_eq!(killers(folder, &plain), [""; 0], "only the accelerated path names its killers");
    assert!(fast.count("killed") > 0 && fast.count("survived") > 0, "{:#}", fast.0);
    fast
}

/// The tests that the accelerated path names as killers.
fn killers(folder: &Folder, judged: &Judged) -> Vec<String> {
    let logs = judged.those("killed", "testOutputPath").into_iter().map(|path| folder.read(path));
    let mut names: Vec<_> = logs.filter_map(|log| Some(log.rsplit_once("Killed by ")?.1.trim().to_owned())).collect();
    names.sort();
    names.dedup();
    names
}

fn crate_with(code: &str) -> Folder {
    let folder = empty();
    folder.write("Cargo.toml", "[package]\nname = \"age\"\nversion = \"0.1.0\"\nedition = \"2021\"\n");
    folder.write("src/lib.rs", code);
    folder
}

#[test]
fn rust_agrees_on_constants_doctests_caches_and_type_errors() {
    let folder = crate_with(
        "const LIMIT: u32 = 18;\n\
         /// ```\n/// assert_eq!(age::limit(), 18);\n/// ```\npub fn limit() -> u32 {\n    LIMIT\n}\n\
         pub fn cached(n: u32) -> u32 {\n    static ONCE: std::sync::OnceLock<u32> = std::sync::OnceLock::new();\n\
             *ONCE.get_or_init(|| n << n)\n}\n\
         pub fn join(a: String, b: &str) -> Box<str> {\n    (a + b).into()\n}\n\
         pub fn unused(a: bool) {\n    drop(!a);\n}\n\
         #[cfg(feature = \"off\")]\npub fn off() -> bool {\n    true\n}\n\
         #[test]\nfn a_warms_up() {\n    cached(3);\n}\n#[test]\nfn b_checks() {\n    assert_eq!(cached(3), 24);\n}\n",
    );
    let judged = agreed(&folder, "cargo test");
    assert!(judged.count("unviable") > 0 && !killers(&folder, &judged).is_empty());
}

#[test]
fn a_run_inside_another_runs_tests_has_mutants_of_its_own() {
    let folder = crate_with(
        "pub fn adult(age: u8) -> bool {\n    age >= 18\n}\n#[test]\nfn old() {\n    assert!(adult(30));\n}\n",
    );
    let folder = folder.env("RATCHET_SWITCH", "1000 0 1").env("RATCHET_REACH", "/dev/null");
    assert!(!killers(&folder, &agreed(&folder, "cargo test --lib")).is_empty());
}

#[test]
fn rust_agrees_where_a_deleted_statement_gave_a_type() {
    let folder = crate_with(
        "pub fn count(a: u8) -> usize {\n    let mut all = Vec::new();\n    all.push(a);\n    all.len()\n}\n\
         pub fn any(a: u8) -> bool {\n    let mut last = None;\n    for n in [a] {\n        last.replace(n);\n    }\n    last.is_some()\n}\n\
         pub fn list(a: u8) -> Vec<u8> {\n    let mut all = Vec::new();\n    all.push(a);\n    all\n}\n\
         #[test]\nfn works() {\n    assert!(count(1) == 1 && any(1) && list(1) == [1]);\n}\n",
    );
    let judged = agreed(&folder, "cargo test --lib");
    assert_eq!(judged.count("unviable"), 2);
}

#[test]
fn a_rust_test_that_starts_the_binary_is_named_as_the_killer() {
    let folder = crate_with("");
    let main = "fn main() {\n    let mut left = std::env::args().count();\n    \
                while let Some(less) = left.checked_sub(1) {\n        left = less;\n    }\n    \
                std::process::exit(left as i32 + 7)\n}\n";
    let test = "#[test]\nfn exits() {\n    let status = std::process::Command::new(env!(\"CARGO_BIN_EXE_age\")).status();\n    \
                assert_eq!(status.unwrap().code(), Some(7));\n}\n#[test]\nfn idles() {}\n";
    folder.write("src/main.rs", main).write("tests/cli.rs", test);
    declare(&folder, "cargo test --test cli", "accelerate: true");
    let judged = judge(&folder, "").is("pass");
    assert_eq!(killers(&folder, &judged), ["cli exits"]);
}

#[test]
fn a_kept_build_never_stands_in_for_other_code() {
    let code = |limit: u32| format!("pub fn adult(age: u32) -> bool {{\n    age >= {limit}\n}}\n");
    let folder = crate_with(&code(18));
    folder.write("tests/edge.rs", "#[test]\nfn edge() {\n    assert!(age::adult(18) && !age::adult(17));\n}\n");
    declare(&folder, "cargo test --test edge", "accelerate: true");
    judge(&folder, "").is("pass");
    assert!(folder.path(".ratchet/cache/cargo/0/debug").exists());
    folder
        .write("tests/edge.rs", "#[test]\nfn edge() {\n    assert!(age::adult(17));\n}\n")
        .sh("touch -t 200001010000 tests/edge.rs");
    judge(&folder, "").is("unevaluable").says("on unmutated code");
}

fn with_runners(folder: Folder) -> Folder {
    let packages = tools("integrity").join("node_modules");
    let folder = folder.env("PATH", &format!("{}/.bin:{}", packages.display(), std::env::var("PATH").unwrap()));
    folder.sh(&format!("ln -s '{}' node_modules", packages.display()));
    folder
}

const PYTHON: &str = "\
LIMIT = 18
SEEN = []


def register(name):
    SEEN.append(name)


register('first')


def adult(age):
    return age >= LIMIT


def countdown(n):
    while n:
        n -= 1
    return 'done'


def child():
    return 7
";

#[test]
#[ignore = "needs pytest"]
fn pytest_agrees_on_import_time_code_loops_subprocesses_and_tests_that_need_each_other() {
    let tests = "import subprocess, sys, pytest, age\nfrom age import LIMIT\nstate = []\n\
                 @pytest.mark.parametrize('years', [LIMIT, LIMIT + 5])\ndef test_adult(years):\n    assert age.adult(years)\n\
                 def test_seen():\n    state.append(1)\n    assert age.SEEN == ['first']\n\
                 def test_after():\n    age.adult(1)\n    assert state\n\
                 def test_countdown():\n    assert age.countdown(3) == 'done'\n\
                 def test_child():\n    assert subprocess.call([sys.executable, '-c', 'import age; exit(age.child())']) == 7\n";
    let folder = with_tools(empty());
    folder.write("age.py", PYTHON).write("test_age.py", tests);
    let judged = agreed(&folder, "python -m pytest -q");
    let killers = killers(&folder, &judged);
    for test in ["test_seen", "test_child"] {
        assert!(killers.contains(&format!("test_age.py::{test}")), "{killers:?}");
    }
    folder.write("conftest.py", "import age\n");
    assert_eq!(judge(&folder, "").all("outcome"), judged.all("outcome"));
}

#[test]
#[ignore = "needs pytest"]
fn a_pytest_command_that_fails_though_its_tests_pass_is_unevaluable() {
    let folder = with_tools(empty());
    folder.write("age.py", "def adult(age):\n    return age >= 18\n");
    folder.write("test_age.py", "from age import adult\ndef test_edge():\n    assert adult(18) and not adult(17)\n");
    folder.write("conftest.py", "def pytest_sessionfinish(session):\n    session.exitstatus = 1\n");
    declare(&folder, "python -m pytest", "accelerate: true");
    judge(&folder, "").is("unevaluable").says("on unmutated code");
}

#[test]
#[ignore = "needs the JavaScript runners"]
fn javascript_runners_agree_when_a_mutant_spoils_the_built_in_objects() {
    let code = "const LIMIT = 18\nfunction set(key) {\n  if (key !== 'safe') Object.prototype.spoilt = key\n}\n\
                function adult(age) {\n  return age >= LIMIT\n}\n";
    let body = "() => { set('safe'); assert(!({}).spoilt && adult(30) && !adult(3)) }";
    let require = "const assert = require('assert'); const { set, adult } = require('../age.js');";
    let import = "import assert from 'assert'; import { set, adult } from '../age.js';";
    for (command, is_module, test) in [
        ("mocha test", false, format!("it('works', {body})")),
        ("mocha test", true, format!("it('works', {body})")),
        ("tape 'test/*.js'", false, format!("require('tape')('works', (t) => {{ ({body})(); t.end() }})")),
        ("node --test", false, format!("require('node:test')('works', {body})")),
        ("jest", false, format!("test('works', {body})")),
        ("vitest run --globals", true, format!("test('works', {body})")),
    ] {
        let folder = with_runners(empty());
        let (kind, head, tail) =
            if is_module { ("module", import, "export") } else { ("commonjs", require, "module.exports =") };
        folder
            .write("package.json", format!("{{\"type\": \"{kind}\"}}"))
            .write("age.js", format!("{code}{tail} {{ set, adult }}\n"));
        folder.write("test/age.test.js", format!("{head}\n{test}\n"));
        declare(&folder, command, "accelerate: true");
        let judged = judge(&folder, "");
        assert_eq!(judged.those("survived", "replacement"), ["19", "false", ">"], "{command}: {:#}", judged.0);
        let named =
            judged.those("killed", "testOutputPath").into_iter().filter(|log| folder.read(log).contains("Killed by"));
        assert_eq!(named.count(), judged.count("killed"), "{command}");
    }
}

#[test]
#[ignore = "needs vitest"]
fn typescript_is_accelerated() {
    let folder = with_runners(empty());
    folder.write("age.ts", "export const adult = (age: number): boolean => age >= 18\n");
    folder.write("age.test.ts", "import { adult } from './age'\ntest('works', () => expect(adult(30)).toBe(true))\n");
    declare(&folder, "vitest run --globals", "accelerate: true");
    let judged = judge(&folder, "");
    assert_eq!(judged.those("survived", "replacement"), [">", "19"]);
    assert_eq!(killers(&folder, &judged).len(), 1);
}

#[test]
#[ignore = "needs pytest"]
fn a_deadlock_is_a_timeout_and_fail_fast_leaves_the_rest_untried() {
    let folder = with_tools(empty());
    let code = "import threading\n\ndef meet():\n    event = threading.Event()\n    event.set()\n    return event.wait()\n\n\
                def size(a):\n    return a + 2 + 3 + 4 + 5\n";
    folder.write("meet.py", code);
    folder.write("test_meet.py", "import meet\ndef test_meet():\n    assert meet.meet()\n    meet.size(1)\n");
    declare(&folder, "python -m pytest -q", "accelerate: true");
    let judged = judge(&folder, "--fail-fast -j 1").is("fail");
    assert_eq!(judged.all("outcome"), ["killed", "timeout", "survived"]);
}

#[test]
#[ignore = "needs the JavaScript runners"]
fn single_tests_of_a_slow_file_kill_only_if_they_stand_alone() {
    let code = "exports.adult = (age) => age >= 18\nexports.double = (n) => n * 2\nexports.idle = (n) => n + 1\n\
                exports.drain = (n) => { while (n !== 0) n -= 1; return 'dry' }\n";
    let tests = "const assert = require('assert'), age = require('../age.js'); let ready, twice\n\
        GROUP('group', (t) => {\n  const four = age.double(2)\n\
          TEST('slow', () => { for (const end = Date.now() + 60; Date.now() < end;); })\n\
          TEST('prepares', () => { ready = true })\n\
          TEST('needs that', () => { age.idle(1); assert(ready) })\n\
          TEST('edge', () => assert(age.adult(18) && !age.adult(17)))\n\
          TEST('uses the group', () => assert.equal(four, 4))\n\
          TEST('doubles', () => { twice = age.double(3) })\n\
          TEST('checks later', () => assert.equal(twice, 6))\n\
          TEST('ends', () => assert.equal(age.drain(3), 'dry'))\n";
    let tape = tests.replace("GROUP", "require('tape')").replace("TEST(", "one(t, ")
        + "t.end() })\nfunction one(t, title, body) { t.test(title, (inner) => { body(); inner.end() }) }\n";
    let mocha = tests.replace("GROUP", "describe").replace("TEST", "it") + "})\n";
    for (command, tests) in [("tape 'test/*.js'", tape), ("mocha test", mocha)] {
        let folder = with_runners(empty());
        folder.write("package.json", "{}").write("age.js", code).write("test/age.js", tests);
        let judged = agreed(&folder, command);
        let logs = judged.those("killed", "testOutputPath").into_iter().map(|log| folder.read(log));
        let alone = logs.filter(|log| log.contains("edge") && !log.replace("# SKIP slow", "").contains("slow"));
        assert!(alone.count() > 2, "{command}");
    }
}

#[test]
#[ignore = "needs pytest"]
fn tests_that_are_called_directly_keep_their_set_up_skips_and_excuses() {
    let code =
        "def adult(age):\n    return age >= 18\n\ndef double(n):\n    return n * 2\n\ndef half(n):\n    return n / 2\n";
    let tests = "import unittest, pytest, age\n\
                 class Case(unittest.TestCase):\n    def setUp(self):\n        self.edge = age.adult(18)\n    \
                     def test_edge(self):\n        self.assertTrue(self.edge and not age.adult(17))\n\
                 def test_skips():\n    if age.double(3) != 6:\n        pytest.skip()\n\
                 def test_excused():\n    assert age.half(8) == 4\n";
    let excuse = "import pytest\n@pytest.hookimpl(hookwrapper=True)\ndef pytest_runtest_makereport(item):\n    \
                  report = (yield).get_result()\n    if item.name == 'test_excused':\n        report.outcome = 'passed'\n";
    let folder = with_tools(empty());
    folder.write("age.py", code).write("test_age.py", tests);
    let strict = agreed(&folder, "python -m pytest -q").count("killed");
    assert!(agreed(folder.write("conftest.py", excuse), "python -m pytest -q").count("killed") < strict);
}

#[test]
#[ignore = "needs the JavaScript runners"]
fn a_kill_does_not_wait_for_nodes_diff_of_two_large_values() {
    let folder = with_runners(empty());
    let test = "const assert = require('assert/strict'), ones = Array.from({ length: 20000 }, (_, n) => n);\n\
                it('adds', () => assert.deepEqual(ones.map(require('../next')), ones.map((n) => n + 100000)));\n";
    folder
        .write("package.json", "{}")
        .write("next.js", "module.exports = (n) => n + 100000;\n")
        .write("test/a.js", test);
    declare(&folder, "mocha test", "accelerate: true");
    let judged = judge(&folder, "").is("pass");
    let logs = judged.those("killed", "testOutputPath").into_iter().map(|log| folder.read(log));
    assert_eq!(logs.filter(|log| log.contains("not deeply equal")).count(), judged.mutants().len());
}

#[test]
#[ignore = "needs the JavaScript runners"]
fn a_deep_comparison_that_is_left_with_no_values_fails_as_nodes_does() {
    let folder = with_runners(empty());
    let code = "module.exports = (pair) => {\n  pair.push(undefined, undefined);\n  return pair;\n};\n";
    let test = "it('pairs', () => require('assert').deepStrictEqual(...require('../fill')([])));\n";
    folder.write("package.json", "{}").write("fill.js", code).write("test/a.js", test);
    declare(&folder, "mocha test", "accelerate: true");
    let judged = judge(&folder, "").is("pass");
    let logs = judged.those("killed", "testOutputPath").into_iter().map(|log| folder.read(log));
    assert_eq!(logs.filter(|log| log.contains("Killed by ")).count(), judged.mutants().len());
}
