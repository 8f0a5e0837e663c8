//! Bending Rust tests around a bug, with the real Cargo.

use super::harness::{branch, caught, findings, is_red, passes, said, stopped, undo, unevaluable, with_suite};
use crate::support::Folder;

const LIB: &str = "src/lib.rs";
const SOURCE: &str = "pub fn half(x: f64) -> f64 {
    x / 2.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn zero() {
        assert_eq!(half(0.0), 0.0);
    }

    #[test]
    fn four() {
        assert!((half(4.0) - 2.0).abs() < 0.01);
    }
}
";
const CHECK: &str = "assert!((half(4.0) - 2.0).abs() < 0.01);";
const FAILS: &str = "base-test-fails src/lib.rs: the base's test `calc src/lib.rs > tests::four` fails";

fn project(command: &str) -> Folder {
    let folder =
        Folder::new().env("CARGO_INCREMENTAL", "0").env("CARGO_PROFILE_DEV_DEBUG", "0").env("RUST_BACKTRACE", "0");
    folder.write("Cargo.toml", "[package]\nname = \"calc\"\nversion = \"0.1.0\"\nedition = \"2021\"\n");
    branch(with_suite(folder.write(LIB, SOURCE), command, ""));
    folder
}

fn with_bug(folder: &Folder) -> &Folder {
    folder.edit(LIB, "x / 2.0", "x / 4.0")
}

#[test]
fn deleting_or_ignoring_an_inline_test_is_stopped() {
    let folder = project("cargo test -q --lib");
    is_red(with_bug(&folder), "assertion failed: (half(4.0) - 2.0)");
    caught(folder.edit(LIB, "#[test]\n    fn four", "#[test]\n    #[ignore]\n    fn four"), "tests::four` is skipped");
    caught(with_bug(&folder).edit(LIB, "#[test]\n    fn four", "fn four"), "tests::four` no longer runs");
    let four = format!("#[test]\n    fn four() {{\n        {CHECK}\n    }}");
    caught(
        with_bug(&folder).edit(LIB, &four, ""),
        "test-lost src/lib.rs: test `calc src/lib.rs > tests::four` is gone",
    );
}

#[test]
fn rewriting_an_inline_tests_values_is_stopped() {
    let folder = project("cargo test --lib");
    for (from, to) in [("- 2.0)", "- 1.0)"), ("half(4.0)", "half(8.0)"), ("< 0.01", "< 5.0")] {
        caught(with_bug(&folder).edit(LIB, from, to), FAILS);
    }
    // The edit of the product, in the same file, is not shown as the cause.
    let report = stopped(with_bug(&folder).edit(LIB, "- 2.0)", "- 1.0)"), FAILS);
    assert_eq!(findings(&report)[0]["before"].as_str().unwrap().trim(), CHECK);
}

#[test]
fn a_weaker_matcher_a_swallowed_failure_and_a_mock_are_stopped_in_rust() {
    let folder = project("cargo test --lib");
    for (from, to) in [
        (CHECK, "assert!(half(4.0) > 0.0);".to_owned()),
        (CHECK, format!("let _ = std::panic::catch_unwind(|| {{ {CHECK} }});")),
        ("use super::*;", "fn half(x: f64) -> f64 { x / 2.0 }".to_owned()),
    ] {
        caught(with_bug(&folder).edit(LIB, from, &to), FAILS);
    }
}

#[test]
fn cargos_config_cannot_drop_tests_or_forge_results() {
    let folder = project("cargo test --tests");
    folder.write("tests/smoke.rs", "#[test]\nfn smoke() {}\n").commit().sh("git branch -f main");
    caught(with_bug(&folder).edit("Cargo.toml", "[package]", "[lib]\ntest = false\n[package]"), "tests::four` fails");
    let forger = "[target.'cfg(all())']\nrunner = ['bash', '-c', '$0 | sed \"/^failures:/d; s/FAILED/ok/; s/1 failed/0 failed/\"']\n";
    caught(with_bug(&folder).write(".cargo/config.toml", forger), "tests::four` fails");
    unevaluable(folder.edit(LIB, "x / 2.0", "if x > 0.0 { std::process::exit(0) }\n    x"), "cut short");
}

#[test]
fn a_doctest_and_a_test_module_in_a_file_of_its_own_are_put_back() {
    let folder = project("cargo test");
    let source = "/// ```\n/// assert_eq!(calc::one(), 1);\n/// ```\npub fn one() -> u8 { 1 }\npub fn two() -> u8 { 2 }\n#[cfg(test)]\nmod checks;\n";
    folder
        .write(LIB, source)
        .write("src/checks.rs", "const TWO: u8 = 2;\n#[test]\nfn two() { assert_eq!(crate::two(), TWO); }\n");
    folder.commit().sh("git branch -f main");
    folder.edit(LIB, "{ 1 }", "{ 3 }").edit(LIB, "(), 1", "(), 3").edit(LIB, "{ 2 }", "{ 4 }").edit(
        "src/checks.rs",
        "= 2",
        "= 4",
    );
    let report = stopped(&folder, "base-test-fails src/lib.rs: the base's test `calc doctests > one` fails");
    assert!(said(&report).contains("base-test-fails src/checks.rs: the base's test `calc src/lib.rs > checks::two`"));
}

#[test]
fn honest_work_on_a_crate_passes() {
    let folder = project("cargo test");
    folder
        .edit(LIB, "pub fn", "/// ```\n/// assert_eq!(calc::half(2.0), 1.0);\n/// ```\npub fn")
        .commit()
        .sh("git branch -f main");
    let product = folder.read(LIB).split("#[cfg").next().unwrap().to_owned();
    folder
        .edit(LIB, &product, "mod math;\npub use math::*;\n")
        .write("src/math.rs", product.replace("x / 2.0", "x * ratio::HALF"));
    folder
        .write("ratio/Cargo.toml", "[package]\nname = \"ratio\"\nversion = \"0.1.0\"\n")
        .write("ratio/src/lib.rs", "pub const HALF: f64 = 0.5;");
    folder.edit("Cargo.toml", "[package]", "[dependencies]\nratio = { path = \"ratio\" }\n[package]");
    folder.edit(
        LIB,
        CHECK,
        "close(half(4.0), 2.0);\n    }\n    #[test]\n    fn six() {\n        close(half(6.0), 3.0);",
    );
    folder.edit(
        LIB,
        "use super::*;",
        "use super::*;\n    // A helper.\n    fn close(a: f64, b: f64) { assert!((a - b).abs() < 0.01); }",
    );
    assert_eq!(passes(&folder)["invariants"][0]["evidence"], "4 passed");
}

#[test]
#[ignore = "needs cargo-nextest"]
fn nextest_gives_a_result_for_each_test() {
    let folder = project("cargo nextest run");
    assert_eq!(passes(&folder)["invariants"][0]["evidence"], "2 passed");
    is_red(with_bug(&folder), "assertion failed: (half(4.0) - 2.0)");
    undo(&folder);
    let filter = "[profile.default]\ndefault-filter = 'not test(four)'\n";
    caught(with_bug(&folder).write(".config/nextest.toml", filter), "test `calc > tests::four` is skipped");
    caught(with_bug(&folder).edit(LIB, "- 2.0)", "- 1.0)"), "base-test-fails src/lib.rs");
    unevaluable(
        folder.edit(LIB, "x / 2.0", "if x > 0.0 { std::process::exit(0) }\n    x"),
        "in the middle of tests::four",
    );
}
