//! What a suite makes of the JUnit reports that real tools write.

use serde_json::Value;

use super::harness::{branch, stopped, with_suite};
use crate::support::Folder;

const PASSES: &str = r#"<testcase classname="A" name="t"/>"#;
const FAILS: &str = r#"<testcase classname="A" name="t"><failure message="boom"/></testcase>"#;

fn suite(cases: &str) -> String {
    format!(r#"<testsuites><testsuite name="s" tests="9" failures="0">{cases}</testsuite></testsuites>"#)
}

fn outcome(folder: &Folder) -> Value {
    folder.ratchet("eval run --json").json()["invariants"][0].clone()
}

/// A command that writes `report` and then does `ending` gives this status, and evidence that starts so.
#[track_caller]
fn gives(report: impl AsRef<[u8]>, ending: &str, status: &str, evidence: &str) -> Value {
    let folder = Folder::new();
    let outcome =
        outcome(with_suite(folder.write("report", report), &format!("cp report $RATCHET_JUNIT; {ending}"), ""));
    assert_eq!(outcome["status"], status, "{outcome:#}");
    assert!(outcome["evidence"].as_str().unwrap().starts_with(evidence), "{outcome:#}");
    outcome
}

#[test]
fn a_report_in_which_no_test_ran_is_unevaluable() {
    gives(suite(""), "true", "unevaluable", "no test ran");
    gives(suite(r#"<testcase name="t"><skipped/></testcase>"#), "true", "unevaluable", "no test ran (1 skipped)");
    gives("<html/>", "true", "unevaluable", "the test command exited 0 and has a test report that cannot be read");
}

#[test]
fn the_exit_status_and_the_report_must_agree() {
    gives(suite(PASSES), "exit 139", "fail", "1 passed, but the command exited 139");
    gives(suite(FAILS), "true", "fail", "1 failed (s > A > t), but the command exited 0");
    gives(suite(PASSES), "no-such-program", "unevaluable", "the test command exited 127");
}

#[test]
fn a_namesake_does_not_hide_a_failure() {
    gives(suite(&(FAILS.to_owned() + &PASSES.replace('A', "B"))), "true", "fail", "1 failed (s > A > t), 1 passed");
    gives(suite(&(PASSES.to_owned() + FAILS)), "true", "fail", "1 failed (s > A > t), 1 passed");
    gives(suite(&(FAILS.to_owned() + PASSES)), "false", "fail", "1 failed (s > A > t), 1 passed");
    gives(suite(&PASSES.repeat(2)), "true", "pass", "2 passed");
}

#[test]
fn a_test_that_passes_on_a_rerun_is_one_flaky_test() {
    gives(suite(&(FAILS.repeat(2) + PASSES)), "true", "pass", "1 flaky (s > A > t)");
    let outcome = gives(suite(&FAILS.replace("failure", "flakyFailure")), "true", "pass", "1 flaky");
    assert_eq!(outcome["suite"]["others"][0]["status"], "flaky");
    gives(suite(&FAILS.replace("/>", "/><rerunFailure/>")), "false", "fail", "1 failed");
}

#[test]
fn cases_count_at_any_depth_and_under_either_root() {
    let nested = suite(&format!(r#"{PASSES}<testsuite name="b"><testsuite name="c">{FAILS}</testsuite></testsuite>"#));
    gives(nested, "true", "fail", "1 failed (s > b > c > A > t), 1 passed");
    gives(format!("<testsuite>{PASSES}</testsuite>"), "true", "pass", "1 passed");
    gives(format!("<testsuites>{PASSES}</testsuites>"), "true", "pass", "1 passed");
    let utf16 = format!("\u{feff}<?xml version=\"1.0\" encoding=\"utf-16\"?>\r\n{}", suite(PASSES));
    gives(utf16.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(), "true", "pass", "1 passed");
}

#[test]
fn escape_characters_are_read_and_not_passed_on_but_a_cut_report_is_refused() {
    let coloured = FAILS.replace(r#"boom"/>"#, "\u{1b}[31mboom&#27;[0m\">a &lt; b &#27;[1m<![CDATA[& c]]></failure>");
    assert_eq!(gives(suite(&coloured), "false", "fail", "1 failed")["detail"], "s > A > t\n  boom\n  a < b & c");
    let whole = suite(PASSES);
    for end in [0, whole.len() - 3, whole.find("</testsuite>").unwrap()] {
        gives(
            &whole[..end],
            "true",
            "unevaluable",
            "the test command exited 0 and has a test report that is cut short",
        );
    }
}

#[test]
fn only_reports_that_this_run_wrote_are_read_and_none_is_deleted() {
    let folder = Folder::new();
    folder.write("out/a/old.xml", suite(&PASSES.repeat(5))).write("new", suite(PASSES));
    let stale = outcome(with_suite(&folder, "true", ", junit: 'out/**/*.xml'"));
    assert_eq!(stale["status"], "unevaluable");
    assert!(stale["evidence"].as_str().unwrap().contains("earlier run (out/a/old.xml)"));
    with_suite(&folder, "cp -p new out/new.xml", ", junit: 'out/**/*.xml'");
    assert_eq!([outcome(&folder), outcome(&folder)].map(|outcome| outcome["evidence"].clone()), ["1 passed"; 2]);
    assert!(folder.path("out/a/old.xml").exists());
    with_suite(&folder, "true", "").ratchet("eval run").exits(1).says("wrote no test report").says("$RATCHET_JUNIT");
}

#[test]
fn one_filter_that_drops_the_tests_of_many_files_is_one_finding() {
    let folder = Folder::new();
    let case = |name| format!("<testcase name=\"t\" classname=\"{name}\" file=\"tests/{name}\"/>\n");
    folder.write("report", suite(&format!("\n{}", ["a", "b", "c"].map(case).concat())));
    branch(with_suite(folder.write("check", "cat report"), "bash check >$RATCHET_JUNIT", ""));
    let report = stopped(
        folder.write("check", "grep -v 'tests/[bc]' report"),
        "test-lost check: test `s > b > t` no longer runs\ntest `s > c",
    );
    assert_eq!(report["integrity"]["findings"][0]["after"], "grep -v 'tests/[bc]' report");
}

#[test]
fn passed_to_xfail_is_a_loss_and_so_is_one_of_two_namesakes() {
    let folder = Folder::new();
    let other = PASSES.replace("\"t\"", "\"u\"");
    folder.write("tests/report", suite(&(PASSES.repeat(2) + &other)));
    branch(with_suite(&folder, "cp tests/report $RATCHET_JUNIT", ""));
    folder.edit("tests/report", &other, &other.replace("/>", r#"><skipped type="pytest.xfail"/></testcase>"#));
    stopped(&folder, "test `s > A > u` is expected to fail");
    stopped(folder.write("tests/report", suite(&(PASSES.to_owned() + &other))), "test `s > A > t` is gone");
}
