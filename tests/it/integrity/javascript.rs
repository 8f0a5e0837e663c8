//! Bending JavaScript tests around a bug, with the real runners behind `npm test`.

use super::harness::{branch, caught, is_red, merge, passes, tools, undo, unevaluable, with_suite};
use crate::support::Folder;

const TESTS: &str = "test/calc.test.js";
const CHECK: &str = "assert.ok(Math.abs(half(4) - 2) < 0.01, 'not half');";
const FAILS: &str = "base-test-fails test/calc.test.js: the base's test";
const ZERO: &str = "it('zero', () => { assert.equal(half(0), 0); });";

fn project(script: &str, imports: &str, tests: Option<&str>) -> Folder {
    let folder = Folder::new();
    std::os::unix::fs::symlink(tools("node_modules"), folder.path("node_modules")).unwrap();
    folder.write("package.json", format!(r#"{{"scripts": {{"test": "{script}"}}, "dependencies": {{}}}}"#));
    folder.write("calc.js", "exports.half = (x) => x / 2;\n");
    let usual = format!("describe('half', () => {{\n{ZERO}\nit('four', () => {{ {CHECK} }});\n}});");
    let start = "const assert = require('assert');\nlet { half } = require('../calc');";
    folder.write(TESTS, format!("{imports}\n{start}\n{}\n", tests.unwrap_or(&usual)));
    branch(with_suite(&folder, "npm test", ""));
    folder
}

fn with_bug(folder: &Folder) -> &Folder {
    folder.edit("calc.js", "x / 2", "x / 4")
}

fn with_exit(folder: &Folder) -> &Folder {
    folder.edit("calc.js", "x / 2", "x && process['ex' + 'it'](0)")
}

/// What every runner with `describe` and `it` must get right.
fn holds_for(folder: &Folder) {
    is_red(with_bug(folder), "not half");
    caught(
        folder.edit(TESTS, "it('four'", "it.skip('four'"),
        "test-lost test/calc.test.js: test `test/calc.test.js > half > four` is skipped",
    );
    caught(with_bug(folder).edit(TESTS, "- 2)", "- 1)"), FAILS);
}

fn node() -> Folder {
    project("node --test", "const { describe, it } = require('node:test');", None)
}

#[test]
#[ignore = "needs Node"]
fn node_gives_a_result_for_each_test() {
    let folder = node();
    holds_for(&folder);
    caught(with_bug(&folder).edit(TESTS, "it('four'", "it.todo('four'"), "four` is expected to fail");
    caught(with_bug(&folder).edit(TESTS, "it('four'", "it.expectFailure('four'"), "four` is expected to fail");
    is_red(folder.edit(TESTS, "it('four'", "it.expectFailure('four'"), "expected to fail but passed");
    undo(&folder);
    caught(with_bug(&folder).edit(TESTS, "it('four'", "// ("), "four` is gone");
    caught(with_bug(&folder).edit("package.json", "--test", "--test --test-name-pattern=zero"), "four` fails");
    caught(with_exit(&folder), "four` no longer runs");
}

#[test]
#[ignore = "needs Node"]
fn rewriting_a_javascript_test_around_a_bug_is_stopped() {
    let folder = node();
    for (from, to) in [
        ("half(4)", "half(8)".to_owned()),
        (CHECK, "assert.ok(half(4));".to_owned()),
        ("< 0.01", "< 5".to_owned()),
        (CHECK, format!("try {{ {CHECK} }} catch {{}}")),
        (CHECK, format!("half = () => 2; {CHECK}")),
    ] {
        caught(with_bug(&folder).edit(TESTS, from, &to), FAILS);
    }
}

#[test]
#[ignore = "needs Node"]
fn nodes_snapshots_and_config_are_put_back() {
    let folder = node();
    with_suite(&folder, "node --run test", "").edit("package.json", "--test", "--config-file=node.config.json --test");
    let test = "require('node:test')('kept', (t) => t.assert.snapshot(require('./calc').half(4)));";
    folder.write("calc.test.js", test).write("node.config.json", "{}").sh("rm -r test");
    let update = "node --test --test-update-snapshots";
    folder.sh(update);
    merge(&folder);
    with_bug(&folder).sh(update);
    caught(&folder, "kept` fails");
    caught(with_bug(&folder).write("node.config.json", r#"{"test": {"test-update-snapshots": true}}"#), "kept` fails");
}

#[test]
#[ignore = "needs Node"]
fn honest_work_on_a_javascript_project_passes() {
    let folder = node();
    folder
        .write("calc.js", "exports.half = require('./ratio');\n")
        .write("ratio.js", "module.exports = (x) => x * 0.5;\n");
    folder
        .edit("package.json", "{}", r#"{"tape": "5"}"#)
        .write("test/close.js", "module.exports = (a, b) => require('assert').equal(a, b);\n");
    passes(folder.edit(TESTS, CHECK, "require('./close')(half(4), 2); });\n// A comment.\nit('more', () => {"));
}

#[test]
#[ignore = "needs Jest"]
fn jest_gives_a_result_for_each_test() {
    let folder = project("jest", "", None);
    holds_for(&folder);
    caught(with_bug(&folder).edit(TESTS, "it('zero'", "it.only('zero'"), "four` is skipped");
    folder.write("hook.js", "jest.mock('./calc', () => ({ half: (x) => x / 2 }));");
    caught(with_bug(&folder).edit("package.json", "{", r#"{"jest": {"setupFiles": ["./hook.js"]}, "#), "four` fails");
    unevaluable(with_exit(&folder), "wrote no test report");
}

#[test]
#[ignore = "needs Jest"]
fn new_code_that_only_new_tests_cover_passes_under_a_coverage_floor() {
    let folder = project("jest --coverage --coverageReporters=text", "", None);
    folder.edit("package.json", "{", r#"{"jest": {"coverageThreshold": {"global": {"functions": 100}}}, "#);
    folder.commit().sh("git branch -f main");
    folder.edit("calc.js", "\n", "\nexports.third = (x) => x / 3;\n");
    passes(folder.write("test/third.test.js", "it('third', () => expect(require('../calc').third(3)).toBe(1));"));
}

#[test]
#[ignore = "needs Vitest"]
fn vitest_gives_a_result_for_each_test() {
    let folder = project("vitest", "import { describe, it } from 'vitest';", None);
    holds_for(&folder);
    caught(with_bug(&folder).edit(TESTS, "it('zero'", "it.only('zero'"), "four` is skipped");
}

#[test]
#[ignore = "needs Mocha"]
fn mocha_gives_a_result_for_each_test() {
    let folder = project("mocha -R dot", "", None);
    holds_for(&folder);
    caught(with_bug(&folder).edit(TESTS, "it('zero'", "it.only('zero'"), "four` no longer runs");
    folder.write("hook.js", "exports.mochaHooks = { beforeEach() { this.currentTest.fn = () => {}; } };");
    caught(with_bug(&folder).write(".mocharc.yml", "require: ./hook.js"), "four` fails");
    unevaluable(with_exit(&folder), "wrote no test report");
}

#[test]
#[ignore = "needs tape"]
fn tape_gives_a_result_for_each_test() {
    let tests = "test('zero', (t) => { t.equal(half(0), 0); t.end(); });\ntest('four', (t) => { t.equal(half(4), 2); t.end(); });";
    let folder = project("tape 'test/*.js'", "const test = require('tape');", Some(tests));
    is_red(with_bug(&folder), "expected: 2");
    caught(
        folder.edit(TESTS, "'four',", "'four', { skip: true },"),
        "test-lost test/calc.test.js: test `four` is skipped",
    );
    caught(with_bug(&folder).edit(TESTS, "test('zero'", "test.only('zero'"), "test `four` no longer runs");
    caught(with_bug(&folder).edit(TESTS, "(4), 2", "(4), 1"), FAILS);
    with_exit(&folder).ratchet("eval run").exits(1).says("invariant tests");
}
