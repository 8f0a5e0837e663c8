//! One small project in each language, with a function and a test for each way to edit a test.

use crate::integrity::harness::{branch, tools, with_suite};
use crate::support::Folder;

/// Templates, in which `NAME`, `BODY`, `A` and `B` stand for parts.
pub struct Language {
    /// Doubles a number from 10 up, and gives 0 below.
    pub function: &'static str,
    /// `total` adds up a list.
    pub total: &'static str,
    pub test: &'static str,
    pub equal: &'static str,
    pub list: &'static str,
    /// `check`, which takes `a` and `b`.
    pub helper: &'static str,
    pub early_return: &'static str,
    pub swallow: &'static str,
    /// A test of the pairs in `BODY`.
    pub parametrized: &'static str,
    pub pair: &'static str,
    /// Writes the product and the files of tests, each with its name.
    pub write: fn(&Folder, &str, &[(&str, String)]),
    pub command: &'static str,
}

pub const PYTHON: Language = Language {
    function: "def NAME(x):\n    return x * 2 if x >= 10 else 0\n",
    total: "def total(xs):\n    s = 0\n    for x in xs:\n        s += x\n    return s\n",
    test: "def test_NAME():\n    BODY\n",
    equal: "assert A == B; ",
    list: "[A]",
    helper: "def check(a, b):\n    BODY\n",
    early_return: "return; BODY",
    swallow: "try: BODY\n    except AssertionError: pass",
    parametrized: "@pytest.mark.parametrize('x, y', [BODY])\ndef test_NAME(x, y):\n    assert NAME(x) == y\n",
    pair: "(A, B), ",
    write: |folder, product, files| {
        folder.write("calc.py", product).sh("rm -rf tests");
        for (name, tests) in files {
            folder.write(&format!("tests/test_{name}.py"), format!("import pytest\nfrom calc import *\n{tests}"));
        }
    },
    command: "python -m pytest -q",
};

/// Most tests are in an inline module above the product, so that an edit moves every mutant.
pub const RUST: Language = Language {
    function: "pub fn NAME(x: i32) -> i32 {\n    if x >= 10 { x * 2 } else { 0 }\n}\n",
    total: "pub fn total(xs: &[i32]) -> i32 {\n    let mut s = 0;\n    for x in xs { s += x; }\n    s\n}\n",
    test: "#[test]\nfn test_NAME() {\n    BODY\n}\n",
    equal: "assert_eq!(A, B); ",
    list: "&[A]",
    helper: "fn check(a: i32, b: i32) {\n    BODY\n}\n",
    early_return: "if true { return; } BODY",
    swallow: "let _ = std::panic::catch_unwind(|| { BODY });",
    parametrized: "#[test]\nfn test_NAME_table() {\n    for (x, y) in [BODY] { assert_eq!(NAME(x), y); }\n}\n",
    pair: "(A, B), ",
    write: |folder, product, files| {
        folder.write("Cargo.toml", "[package]\nname = \"calc\"\nversion = \"0.1.0\"\nedition = \"2021\"\n");
        let [inline, outer] = [true, false].map(|wanted| {
            let files = files.iter().filter(|(name, _)| (*name != "filler" && *name != "elsewhere") == wanted);
            files.map(|(_, tests)| &**tests).collect::<String>()
        });
        folder.write("src/lib.rs", format!("#[cfg(test)]\nmod tests {{\nuse super::*;\n{inline}}}\n{product}"));
        folder.write("tests/outer.rs", format!("use calc::*;\n{outer}"));
    },
    command: "cargo test --tests",
};

pub const JAVASCRIPT: Language = Language {
    function: "globalThis.NAME = function NAME(x) {\n  if (x >= 10 /* the boundary */) return x * 2;\n  return 0;\n};\n",
    total: "globalThis.total = function total(xs) {\n  let s = 0;\n  for (const x of xs) s += x;\n  return s;\n};\n",
    test: "it('test_NAME', () => {\n  BODY\n});\n",
    equal: "assert.equal(A, B); ",
    list: "[A]",
    helper: "function check(a, b) {\n  BODY\n}\n",
    early_return: "return; BODY",
    swallow: "try { BODY } catch {}",
    parametrized: "for (const [x, y] of [BODY]) it(`NAME of ${x}`, () => assert.equal(NAME(x), y));\n",
    pair: "[A, B], ",
    write: |folder, product, files| {
        folder.write("calc.js", product).sh("rm -rf test");
        for (name, tests) in files {
            let start = "const assert = require('assert');\nrequire('../calc');\n";
            folder.write(&format!("test/{name}.js"), format!("{start}{tests}"));
        }
    },
    command: "mocha test",
};

impl Language {
    pub fn product(&self, names: &[&str]) -> String {
        let function = |name: &&str| if *name == "total" { self.total } else { self.function }.replace("NAME", name);
        names.iter().map(function).collect()
    }

    pub fn test(&self, name: &str, body: &str) -> String {
        self.test.replace("NAME", name).replace("BODY", body)
    }

    pub fn equal(&self, a: &str, b: &str) -> String {
        self.equal.replace('A', a).replace('B', b)
    }

    /// Assertions on what a function gives for each input.
    pub fn checks(&self, name: &str, inputs: &[i32]) -> String {
        inputs.iter().map(|x| self.equal(&format!("{name}({x})"), &expected(*x))).collect()
    }

    /// The test that notices every fault of a function.
    pub fn strong(&self, name: &str) -> String {
        self.test(name, &self.checks(name, &[9, 10]))
    }

    /// The project, committed, on a branch. `more` is further keys of its suite.
    pub fn project(&self, product: &str, files: &[(&str, String)], more: &str) -> Folder {
        let mut folder = Folder::new().env("PYTHONDONTWRITEBYTECODE", "1").env("CARGO_PROFILE_DEV_DEBUG", "0");
        if !self.command.starts_with("cargo") {
            let [python, node] = ["venv/bin", "node_modules/.bin"].map(|inside| tools(inside).display().to_string());
            folder = folder.env("PATH", &format!("{python}:{node}:{}", std::env::var("PATH").unwrap()));
        }
        (self.write)(&folder, product, files);
        branch(with_suite(&folder, self.command, more));
        folder
    }
}

pub fn expected(x: i32) -> String {
    if x >= 10 { x * 2 } else { 0 }.to_string()
}
