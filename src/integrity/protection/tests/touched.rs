use super::*;
use crate::integrity::protection::touched::Standing::{self, Edited, Exposed, Unknown, Untouched};

const RUST: &str = "/// One.\nfn f() {}\n#[cfg(test)] mod tests { use super::*; use x::{y}; static N: u8 = 0; \
                    #[test] fn a() { f(1); N; } #[tokio::test] fn b() { N; } }";
const SCRIPT: &str = "const { f } = require('..');\ndescribe('f', () => {\nit('a', () => { f(1); });\n});";

/// `Some` of the edited tests, or of `*` if the edit reaches further. None if there is nothing to look at.
fn scope(edit: Edit) -> Option<String> {
    let touched = touched_by(&[edit]);
    let names = ["test_a", "test_b", "a", "b"].into_iter().filter(|name| touched.of_unit(name) == Edited);
    let confined = Vec::from_iter(names).join(" ");
    (!touched.files.is_empty()).then(|| if touched.shared.is_empty() { confined } else { "*".to_owned() })
}

#[test]
fn python_edits_are_confined_to_tests_or_not() {
    let base = "'''Doc.'''\nfrom calc import f\nN = 1\ndef check(x):\n    assert x\ndef test_a():\n    if N:\n        f()\n    \
                check(f())\ndef test_idle():\n    pass\nclass TestB:\n    def test_b(self):\n        assert f('a\\n')\n";
    for (change, expected) in [
        (("N = 1\n", "N = 1  # One.\r\n\n"), None),
        (("Doc.", "More."), None),
        (("import f", "import (g, # New.\n f)\nimport pytest\nimport setuptools"), None),
        (("class", "def more(): pass\n@x.y\ndef test_c(): more()\nclass TestC:\n    x = 1\nclass"), None),
        (("    check(f())", "        check(f())"), Some("test_a")),
        (("class", "def test_a(): pass\nclass"), Some("test_a")),
        (("'a", "'b"), Some("test_b")),
        (("TestB", "TestD"), Some("test_b")),
        (("TestB", "TestB(Other)"), Some("*")),
        (("assert x", "pass"), Some("*")),
        (("pass", "f()"), Some("*")),
        (("N = 1", "N = 0"), Some("*")),
        (("N = 1", "N = (1"), Some("*")),
        (("from calc", "from fake"), Some("*")),
        (("class", "from fake import *\nclass"), Some("*")),
        (("class", "def f(): pass\nclass"), Some("*")),
        (("class", "calc.g = 1\nclass"), Some("*")),
        (("class", "patch\nclass"), Some("*")),
        (("class", "def setup_function(): pass\nclass"), Some("*")),
        (("class", "@pytest.fixture(autouse=True)\ndef test_data(): pass\nclass"), Some("*")),
        (("TestB:", "TestB:\n    def run(self): pass"), Some("*")),
    ] {
        assert_eq!(scope(edit(FILE, base, change)).as_deref(), expected, "{change:?}");
    }
    let called = "def test_a():\n    f()\ndef test_b():\n    test_a()\ndef test_c():\n    len(1)\n";
    for change in [("f()", "g()"), ("def test_a", "def len(x): pass\ndef test_a")] {
        assert_eq!(scope(edit(FILE, called, change)).as_deref(), Some("*"), "{change:?}");
    }
    // Two letters of Latin-1 would decode to the same mark.
    let [old, new] = [b"def test_a(): f('\xe8')", b"def test_a(): f('\xe9')"].map(|text| Some(text.to_vec()));
    let latin = Edit { base: old.clone(), replayed: old, now: new, ..edit(FILE, "", ("", "")) };
    assert_eq!(scope(latin).as_deref(), Some("*"));
    let new_name = ("import calc", "import calc, more");
    assert_eq!(scope(edit(FILE, "import calc", new_name)).as_deref(), Some("*"));
    let config = Edit { part: Some(Part::RunnerConfig), ..edit("conftest.py", TESTS, new_name) };
    assert_eq!(scope(config).as_deref(), Some("*"));
}

#[test]
fn rust_and_javascript_edits_are_confined_to_tests_or_not() {
    for (path, base, change, expected) in [
        ("a.rs", RUST, ("{y};", "{y, z}; fn g() {} #[test] fn c() {}"), None),
        ("a.rs", RUST, ("f(1)", "f(2)"), Some("a")),
        ("a.rs", RUST, ("fn b", "#[should_panic] fn b"), Some("b")),
        ("a.rs", RUST, ("One", "Two"), Some("")),
        ("a.rs", "//! One.", ("One", "Two"), Some("")),
        ("a.rs", RUST, ("{y};", "{y}; fn f() {}"), Some("*")),
        ("a.rs", RUST, ("static", "#[cfg(x)] static"), Some("*")),
        ("a.rs", RUST, ("static", "const"), Some("*")),
        ("a.js", SCRIPT, ("{ f }", "{ f, g }"), None),
        ("a.js", SCRIPT, ("const", "/// More.\nconst"), None),
        ("a.js", SCRIPT, ("it(", "it('b', () => {}); describe('g', () => { before(x); }); it("), None),
        ("a.js", SCRIPT, ("f(1)", "f(2)"), Some("")),
        ("a.js", SCRIPT, ("it(", "beforeEach(x); it("), Some("*")),
        ("a.js", SCRIPT, ("'..'", "'./fake'"), Some("*")),
        ("a.js", "describe('f', () => run(1));", ("1", "2"), Some("*")),
        ("a.json", "[1, 2]\n", ("\n", "\r\n"), None),
        ("a.json", "[1, 2]", (", 2", ""), Some("*")),
    ] {
        assert_eq!(scope(edit(path, base, change)).as_deref(), expected, "{change:?}");
    }
}

#[test]
fn of_new_files_only_data_and_tests_are_known_to_do_no_harm() {
    for (path, part, text, expected) in [
        ("tests/a.json", Part::Test, "1", None),
        ("tests/test_n.py", Part::Test, "import calc\ndef test_n():\n    pass\n", None),
        ("tests/a.sh", Part::Test, "1", Some("*")),
        ("pytest.ini", Part::RunnerConfig, "1", Some("*")),
    ] {
        let new = Edit { base: None, replayed: None, part: Some(part), ..edit(path, "", ("", text)) };
        assert_eq!(scope(new).as_deref(), expected, "{path}");
    }
}

#[track_caller]
fn stand(touched: &Touched, units: &[(&str, Standing)], results: &[(&str, Option<&str>, Standing)]) {
    units.iter().for_each(|(name, standing)| assert_eq!(touched.of_unit(name), *standing, "{name}"));
    for (name, file, standing) in results {
        assert_eq!(touched.of_result(&result(name, *file)), *standing, "{name} {file:?}");
    }
}

#[test]
fn an_edited_test_exposes_those_that_share_its_variables() {
    let touched = touched_by(&[edit(FILE, TESTS, ("one(1)", "one(2)"))]);
    stand(
        &touched,
        &[
            ("test_x.py::test_a[1]", Edited),
            ("test_x.py::test_b", Exposed),
            ("test_x.py::test_c[test_a]", Untouched),
            ("doctest 1", Untouched),
            ("pytest", Unknown),
            ("program main", Unknown),
        ],
        &[
            ("test_a", None, Edited),
            ("test_b", None, Exposed),
            ("test_c", None, Untouched),
            ("test_c", Some(FILE), Untouched),
            ("", Some(FILE), Unknown),
        ],
    );
    assert_eq!(["test_x.py::test_a", "test_x.py::test_b"].map(|it| touched.needs_reach_alone(it)), [true, false]);
    assert_eq!(["x::test_a", "x::test_b"].map(|it| touched.is_covered_by([it].into_iter())), [true, false]);
    assert_eq!(touched.whole_files().count(), 0);
    stand(&touched_by(&[edit(FILE, TESTS, ("two(1)", "two(2)"))]), &[("test_x.py::test_b", Untouched)], &[]);
    stand(&touched_by(&[edit("a.rs", RUST, ("f(1)", "f(2)"))]), &[("lib tests::b", Exposed)], &[]);
}

#[test]
fn an_edited_helper_exposes_every_test() {
    let touched = touched_by(&[edit(FILE, TESTS, ("[]", "[1]"))]);
    stand(
        &touched,
        &[("test_x.py::test_z", Edited), ("program test_c", Edited), ("test_y.py::test_z", Exposed)],
        &[("test_z", Some(FILE), Edited), ("test_z", Some("test_y.py"), Exposed), ("test_z", None, Unknown)],
    );
    assert!(!touched.needs_reach_alone("test_x.py::test_a") && touched.is_covered_by([].into_iter()));
    assert_eq!(Vec::from_iter(touched.whole_files()), [FILE]);
    let data = touched_by(&[edit("a.json", "1", ("1", "2"))]);
    assert_eq!(Vec::from_iter(data.whole_files()), ["a.json"]);
}

#[test]
fn titles_and_doctests_stand_apart_from_their_files() {
    let touched = touched_by(&[edit("a.js", SCRIPT, ("f(1)", "f(2)"))]);
    stand(
        &touched,
        &[("a.js::f > a", Edited), ("a.js::f > b", Untouched), ("a.js", Exposed), ("b.js", Untouched)],
        &[("b", Some("a.js"), Edited), ("a", Some("b.js"), Untouched)],
    );
    // A title that no test bore may be any call.
    let unheard_of = touched_by(&[edit("a.js", &SCRIPT.replace("'a'", "'?'"), ("f(1)", "f(2)"))]);
    stand(&unheard_of, &[("a.js::f > b", Edited), ("a.js", Edited)], &[]);

    let doctest = TestResult::new("lib doctests", "f", TestStatus::Passed);
    for (change, standing) in [(("One", "Two"), Edited), (("f(1)", "f(2)"), Untouched)] {
        let touched = touched_by(&[edit("a.rs", RUST, change)]);
        assert_eq!([touched.of_unit("doctest 1"), touched.of_result(&doctest)], [standing; 2]);
    }
}

#[test]
fn the_digest_of_a_file_follows_what_is_edited_and_nothing_else() {
    let digest = |path, base, change| touched_by(&[edit(path, base, change)]).files[path].clone();
    for (path, base, from, [one, other]) in [
        (FILE, TESTS, "one(1)", ["one(2)", "one(3)"]),
        (FILE, TESTS, "[]", ["[1]", "[2]"]),
        ("a.rs", RUST, "One", ["Two", "Three"]),
        ("a.json", "1", "1", ["2", "3"]),
    ] {
        assert_ne!(digest(path, base, (from, one)), digest(path, base, (from, other)), "{from}");
    }
    assert_eq!(digest(FILE, TESTS, ("two(1)", "two(2)")), digest(FILE, TESTS, ("two(1)", "two(2)\nimport more")));
}
