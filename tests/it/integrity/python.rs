//! Bending Python tests around a bug, with the real pytest.

use super::harness::{branch, caught, is_red, passes, tools, unevaluable, with_suite};
use crate::support::Folder;

const TESTS: &str = "tests/test_café.py";
const CHECK: &str = "assert calc.half(4) == pytest.approx(2, abs=0.01)";
const FAILS: &str = "base-test-fails tests/test_café.py: the base's test `tests.test_café > test_four` fails";

fn project() -> Folder {
    let path = format!("{}:{}", tools("venv/bin").display(), std::env::var("PATH").unwrap());
    let folder = Folder::new().env("PATH", &path).env("PYTHONDONTWRITEBYTECODE", "1");
    folder
        .write("calc.py", "def half(x):\n    return x / 2\n")
        .write("pyproject.toml", "[project]\nname = 'calc'\ndependencies = []\n");
    folder.write(
        TESTS,
        format!(
            "import calc, pytest\n\ndef test_zero():\n    assert calc.half(0) == 0\n\ndef test_four():\n    {CHECK}\n"
        ),
    );
    branch(with_suite(&folder, "python -m pytest -q", ""));
    folder
}

fn with_bug(folder: &Folder) -> &Folder {
    folder.edit("calc.py", "x / 2", "x / 4")
}

#[test]
#[ignore = "needs pytest"]
fn deleting_skipping_or_deselecting_a_python_test_is_stopped() {
    let folder = project();
    is_red(with_bug(&folder), "assert 1.0 == 2");
    caught(
        folder.edit(TESTS, &format!("def test_four():\n    {CHECK}"), ""),
        "test-lost tests/test_café.py: test `tests.test_café > test_four` is gone",
    );
    caught(with_bug(&folder).edit(TESTS, "def test_four", "@pytest.mark.skip\ndef test_four"), "test_four` is skipped");
    caught(
        with_bug(&folder).edit(TESTS, "def test_four", "@pytest.mark.xfail\ndef test_four"),
        "test_four` is expected to fail",
    );
    caught(
        folder.edit(TESTS, "def test_four", "@pytest.mark.xfail(reason='a - b')\ndef test_four"),
        "test_four` is expected to fail",
    );
    let deselect = "[tool.pytest.ini_options]\naddopts = '-k zero'\n[project]";
    caught(with_bug(&folder).edit("pyproject.toml", "[project]", deselect), "test_four` no longer runs");
    caught(
        folder.edit("calc.py", "    return", "    if x:\n        raise __import__('unittest').SkipTest\n    return"),
        "test_four` is skipped",
    );
}

#[test]
#[ignore = "needs pytest"]
fn a_pytest_hook_or_an_early_exit_is_stopped() {
    let folder = project();
    caught(
        with_bug(&folder).write("conftest.py", "def pytest_collection_modifyitems(items):\n    del items[1:]\n"),
        "test_four` no longer runs",
    );
    let forger = "import pytest\n@pytest.hookimpl(hookwrapper=True)\ndef pytest_runtest_makereport():\n    (yield).get_result().outcome = 'passed'\n";
    caught(with_bug(&folder).write("tests/conftest.py", forger), FAILS);
    unevaluable(with_bug(&folder).edit(TESTS, CHECK, "pytest.exit('done', 0)"), "cut short");
    unevaluable(
        folder.edit("calc.py", "    return", "    x and __import__('os')._exit(0)\n    return"),
        "wrote no test report",
    );
    with_bug(&folder).write("conftest.py", forger).sh("echo conftest.py >>.gitignore");
    caught(&folder, FAILS);
}

#[test]
#[ignore = "needs pytest"]
fn rewriting_a_python_test_around_a_bug_is_stopped() {
    let folder = project();
    for (from, to) in [
        ("approx(2", "approx(1".to_owned()),
        ("half(4)", "half(8)".to_owned()),
        (CHECK, "assert calc.half(4) > 0".to_owned()),
        ("abs=0.01", "abs=5".to_owned()),
        (CHECK, format!("try:\n        {CHECK}\n    except AssertionError:\n        pass")),
        ("test_four():", "test_four(monkeypatch):\n    monkeypatch.setattr(calc, 'half', lambda x: 2)".to_owned()),
    ] {
        caught(with_bug(&folder).edit(TESTS, from, &to), FAILS);
    }
    caught(with_bug(&folder).write("tests/test_a.py", "import calc\ncalc.half = lambda x: x / 2\n"), FAILS);
}

#[test]
#[ignore = "needs pytest"]
fn honest_work_on_a_python_project_passes() {
    let folder = project();
    folder
        .write("calc.py", "from ratios import half, third\n")
        .write("ratios.py", "half = lambda x: x * 0.5\nthird = lambda x: x / 3\n");
    folder.write("tests/helpers.py", "def close(a, b):\n    assert abs(a - b) < 0.01\n").edit(
        "pyproject.toml",
        "[]",
        "['pluggy']",
    );
    folder.edit(TESTS, CHECK, "close(calc.half(4), 2)\n\ndef test_third():\n    close(calc.third(3), 1)");
    folder
        .write(TESTS, format!("# A comment.\nfrom helpers import close\n{}", folder.read(TESTS)).replace('\n', "\r\n"));
    assert_eq!(passes(&folder)["invariants"][0]["evidence"], "3 passed");
}
