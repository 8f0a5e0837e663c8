//! What a lost mutant looks like, and what happens where less can be measured.

use super::edits::mutants;
use super::samples::{JAVASCRIPT, Language, PYTHON, RUST};
use crate::integrity::harness::{MANIFEST, findings, merge, notes, passes, said, stopped, undo};
use crate::support::Folder;

const TESTS: &str = "tests/test_a.py";

fn project(language: &Language, more: &str) -> Folder {
    let tests = language.strong("one") + &language.strong("two");
    language.project(&language.product(&["one", "two"]), &[("a", tests)], more)
}

fn off_the_boundary(folder: &Folder) -> &Folder {
    folder.edit(TESTS, "one(10) == 20", "one(15) == 30")
}

#[test]
#[ignore = "needs pytest"]
fn a_lost_mutant_is_shown_replayed_and_signed_off() {
    let folder = project(&PYTHON, "");
    let report =
        stopped(off_the_boundary(&folder), "mutant-lost tests/test_a.py: the suite no longer notices this fault");
    let replay = format!("eval replay {}", mutants(&report)[0]["id"].as_str().unwrap());
    (folder.ratchet("eval report").says("at calc.py:2, which `tests.test_a > test_one` used to catch"))
        .says("+    return x * 2 if x > 10 else 0")
        .says(&format!("ratchet {replay}"))
        .says("tried 10 of 10 faults within reach of the edited tests; 2 lost");
    folder.ratchet(&replay).exits(1).says("survived");

    let accept = format!("eval run --accept {}", findings(&report)[0]["id"]);
    folder.edit("calc.py", "def one", "def three():\n    pass\ndef one").ratchet(&accept).exits(0);
    folder.edit(TESTS, "assert one(9) == 0; ", "").ratchet(&accept).exits(1);
    undo(&folder);
    folder.ratchet(&format!("{replay} --run {}", report["runId"])).exits(0).says("was killed");
}

#[test]
#[ignore = "needs pytest"]
fn a_change_of_behaviour_does_not_hide_a_loss_beside_it() {
    let folder = project(&PYTHON, ", replay: false");
    folder.edit("calc.py", "def two(x):\n    return x * 2", "def two(x):\n    return x * 3");
    folder.edit(TESTS, "two(10) == 20", "two(10) == 30");
    stopped(off_the_boundary(&folder), "test_one` used to catch");
    // The old input would not get to the boundary either.
    passes(folder.edit("calc.py", "def one(x):\n", "def one(x):\n    if x == 10:\n        return 20\n"));
}

#[test]
#[ignore = "needs pytest"]
fn what_is_not_shown_harmless_stays_test_lost() {
    let folder = project(&PYTHON, ", budget: 4");
    merge(folder.write("tests/test_b.py", "def test_alone():\n    assert True\n"));
    stopped(folder.write("tests/test_b.py", "").edit(TESTS, "one(9)", "one(8)"), "test_alone` is gone");
    undo(&folder);
    folder.write("tests/test_b.py", "def test_readme():\n    assert open('calc.py').read()\n");
    folder.commit().sh("git branch -f main; git rm -q tests/test_b.py");
    stopped(&folder, "test-lost tests/test_b.py: test `tests.test_b > test_readme` is gone");
    undo(&folder);

    let checksum =
        format!("def test_text():\n    assert len(open('calc.py').read()) == {}\n", folder.read("calc.py").len());
    stopped(off_the_boundary(&folder).write("tests/test_c.py", checksum), "could not be shown to notice as much");
}

#[test]
#[ignore = "needs pytest"]
fn an_unknown_command_is_measured_within_the_bases_budget() {
    let command = "python -m pytest -q --junitxml=$RATCHET_JUNIT || true";
    let folder = project(&Language { command, ..PYTHON }, ", budget: 2");
    let report = passes(folder.edit(TESTS, "test_one", "test_first"));
    assert!(report["integrity"]["notes"][1].as_str().unwrap().contains("tried 2 of 20 faults in the project's code"));
    let report = stopped(off_the_boundary(&folder).edit(MANIFEST, "budget: 2", "budget: 1"), "test_one` used to catch");
    assert!(said(&report).contains("`budget` changed") && report["integrity"]["notes"].to_string().contains("tried 2"));
}

#[test]
#[ignore = "needs Node"]
fn a_runner_that_finds_its_own_files_is_measured_on_the_edited_ones() {
    let language = Language {
        command: "node --test",
        test: "require('node:test').it('test_NAME', () => { BODY });\n",
        ..JAVASCRIPT
    };
    let files = ["one", "two"].map(|name| (name, language.strong(name)));
    let folder = language.project(&language.product(&["one", "two"]), &files, "");
    let report = stopped(folder.edit("test/one.js", "(10), 20", "(15), 30"), "test_one` used to catch");
    assert!(report["integrity"]["notes"].to_string().contains("tried 10 of 10 faults"), "{report:#}");
}

#[test]
fn inline_tests_follow_a_module_that_is_renamed() {
    let language = Language { command: "cargo test --lib", ..RUST };
    let folder = language.project(&language.product(&["one"]), &[("a", language.strong("one"))], "");
    folder.sh("mv src/lib.rs src/old.rs; echo 'pub mod old;' >src/lib.rs");
    folder.commit().sh("git branch -f main; mv src/old.rs src/new.rs; echo 'pub mod new;' >src/lib.rs");
    passes(&folder);
    folder.edit("src/new.rs", "x * 2", "x * 3").edit("src/new.rs", "20", "30");
    stopped(&folder, "new::tests::test_one` fails on the new code");
}

#[test]
fn tests_that_follow_a_dev_dependency_are_still_compared() {
    let folder = project(&Language { command: "cargo test --lib", ..RUST }, "");
    for (version, name) in [("old", "TEN"), ("new", "DECEM")] {
        folder.write(&format!("{version}/Cargo.toml"), "[package]\nname = 'tool'\nversion = '0.1.0'\n");
        folder.write(&format!("{version}/src/lib.rs"), format!("pub const {name}: i32 = 10;"));
    }
    folder.edit("Cargo.toml", "[package]", "[dev-dependencies]\ntool = { path = 'old' }\n[package]");
    folder.edit("src/lib.rs", "one(10)", "one(tool::TEN)").commit().sh("git branch -f main");
    passes(folder.edit("Cargo.toml", "'old'", "'new'").edit("src/lib.rs", "TEN", "DECEM"));
}

#[test]
#[ignore = "needs pytest"]
fn a_fault_that_a_test_notices_only_by_chance_is_no_loss() {
    let language = Language { command: "python -m pytest -q --junitxml=$RATCHET_JUNIT || true", ..PYTHON };
    let once = "import os\n    luck = os.environ['LUCK']\n    \
                if os.path.exists(luck) and (one(9), one(10)) != (0, 20): os.rmdir(luck); assert False";
    let test = language.test("one", once);
    let folder = language.project(&language.product(&["one"]), &[("a", test)], ", budget: 1");
    let luck = folder.root().with_file_name("luck");
    std::fs::create_dir(&luck).unwrap();
    let folder = folder.env("LUCK", luck.to_str().unwrap());
    passes(folder.edit(TESTS, "import os", "import os, sys"));
    assert!(!luck.exists());
}

#[test]
#[ignore = "needs the JavaScript runners"]
fn a_small_budget_goes_to_the_edited_test_of_a_file_and_its_earlier_kills_are_not_trusted() {
    let names = ["one", "two", "three", "four"];
    let tests: String = names.iter().map(|name| JAVASCRIPT.strong(name)).collect();
    let folder = JAVASCRIPT.project(&JAVASCRIPT.product(&names), &[("a", tests)], ", budget: 4");
    for name in names {
        stopped(
            folder.edit("test/a.js", &format!("{name}(10), 20"), &format!("{name}(15), 30")),
            &format!("test_{name}` used"),
        );
        undo(&folder);
    }
    let folder = project(&JAVASCRIPT, "");
    passes(folder.edit("test/a.js", "two(9)", "two(4 + 5)"));
    stopped(folder.edit("test/a.js", "one(10), 20", "one(15), 30"), "test_one` used to catch");
}

#[test]
#[ignore = "needs the JavaScript runners"]
fn a_kill_that_an_edited_test_prepared_is_not_trusted_in_the_next_run() {
    let tests = "const pairs = [];\n".to_owned()
        + &JAVASCRIPT.test("fills", "pairs.push([one(9), 0], [one(10), 20]);")
        + &JAVASCRIPT.test("checks", "for (const [a, b] of pairs) assert.equal(a, b);");
    let folder = JAVASCRIPT.project(&JAVASCRIPT.product(&["one"]), &[("a", tests)], "");
    passes(folder.edit("test/a.js", "one(9)", "one(4 + 5)"));
    stopped(folder.edit("test/a.js", ", [one(10), 20]", ""), "test_checks` used to catch");
}

#[test]
#[ignore = "needs pytest"]
fn kills_by_untouched_tests_are_not_asked_for_again() {
    let counted = |name| {
        PYTHON.test(name, &format!("open(os.environ['LOG'], 'a').write('.'); {}", PYTHON.checks("one", &[9, 10])))
    };
    let tests = format!("import os\n{}{}", counted("edited"), counted("other"));
    let folder = PYTHON.project(&PYTHON.product(&["one"]), &[("a", tests)], "");
    let log = folder.root().with_file_name("log");
    let folder = folder.env("LOG", log.to_str().unwrap());
    passes(folder.edit(TESTS, "one(10) == 20", "one(15) == 30"));
    let report = passes(folder.write("../log", "").edit(TESTS, "one(15) == 30", "one(16) == 32"));
    assert!(notes(&report).contains("tried 10 of 10 faults"), "{}", notes(&report));
    assert_eq!(folder.read("../log"), "..", "only the suite's own run");
}

#[test]
#[ignore = "needs pytest"]
fn each_emptied_test_has_its_share_of_the_losses_that_are_confirmed() {
    let folder = project(&PYTHON, "");
    for name in ["one", "two"] {
        folder.edit(TESTS, &PYTHON.checks(name, &[9, 10]), "pass");
    }
    let report = stopped(&folder, "test_one` used to catch");
    assert!(said(&report).contains("test_two` used to catch"), "{}", said(&report));
    assert!(notes(&report).contains("4 lost, and 16 more that the whole command"), "{}", notes(&report));
}

#[test]
#[ignore = "needs pytest"]
fn what_an_edited_test_killed_is_asked_again_and_so_are_constants() {
    let product = PYTHON.product(&["one"]) + "SIZE = 4\ndef size():\n    return SIZE\n";
    let folder =
        PYTHON.project(&product, &[("a", PYTHON.strong("one") + &PYTHON.test("size", "assert size() == 4"))], "");
    passes(folder.edit(TESTS, "one(9)", "one(4 + 5)"));
    stopped(off_the_boundary(&folder), "`tests.test_a > test_one` used to catch");
    undo(&folder);
    stopped(
        folder.edit(TESTS, "size() == 4", "size() >= 4"),
        "at calc.py:3, which `tests.test_a > test_size` used to catch",
    );
}
