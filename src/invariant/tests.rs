//! What each kind of invariant concludes, and what it then tells the user.

use std::io;
use std::path::Path;
use std::time::Duration;

use serde_json::{Value, json};

use super::context::run_for_stdout;
use super::{Context, Files, Standing, evaluate_all, golden_diff};
use crate::condition::WHOLE_LIMIT;
use crate::config::Config;
use crate::manifest::Manifest;
use crate::process::{Bash, Ending, Output, Request, Shell};
use crate::project::Project;
use crate::record::{Baseline, InvariantGate, Outcome, Run, Status};
use crate::sandbox::Scratch;
use crate::source::Source;

fn evaluated(manifest: &str, shell: &dyn Shell, baseline: Option<&Baseline>) -> InvariantGate {
    let manifest = Manifest::parse(Source::new("m", manifest.as_bytes()).unwrap()).unwrap();
    let scratch = Scratch::new().unwrap();
    let context = Context {
        project: &Project { root: scratch.folder().unwrap() },
        config: &Config::default(),
        run: &Run::default(),
        standing: Standing { baseline, change: Ok(None) },
        shell,
        files: &Fake(None, ""),
        scratch: &scratch,
        jobs: 1,
        shard: None,
        fail_fast: false,
    };
    evaluate_all(&manifest, |_| true, &context)
}

/// Stands in for both seams: every command prints `stdout` and ends as told, and every file but `locked` holds "golden".
struct Fake<'a>(Option<Ending>, &'a str);

impl Shell for Fake<'_> {
    fn run(&self, _: &Request, tap: &mut dyn FnMut(&[u8])) -> io::Result<Output> {
        self.1.as_bytes().chunks(1 << 20).for_each(tap);
        let (ending, stdout, stderr) = (self.0.ok_or(io::ErrorKind::NotFound)?, self.1.to_owned(), String::new());
        Ok(Output {
            ending,
            stdout,
            stderr,
            elapsed: Duration::ZERO,
            peak_memory: 0,
            starvation: None,
            left_a_process: false,
        })
    }
}

impl Files for Fake<'_> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        if path.ends_with("locked") { Err(io::ErrorKind::PermissionDenied.into()) } else { Ok(b"golden\r\n".to_vec()) }
    }
}

#[test]
fn every_ending_of_a_command_has_its_outcome() {
    use Status::{Fail, Pass, Unevaluable};
    let manifest = "invariants:
      - {id: a, kind: deterministic, active: true, check: {run: x, pass: golden}}
      - {id: b, kind: snapshot, active: true, golden: g, produce: {run: x}}
      - {id: inert, kind: deterministic, active: false, check: {run: x}}";
    for (fake, expected) in [
        (Fake(Some(Ending::Exit(0)), "golden\n"), [Pass, Pass]),
        (Fake(Some(Ending::Exit(0)), "other"), [Fail, Fail]),
        (Fake(Some(Ending::Exit(1)), "golden"), [Fail, Unevaluable]),
        (Fake(Some(Ending::Signal(9)), "golden"), [Fail, Unevaluable]),
        (Fake(Some(Ending::Exit(126)), "golden"), [Unevaluable, Unevaluable]),
        (Fake(Some(Ending::Exit(127)), "golden"), [Unevaluable, Unevaluable]),
        (Fake(Some(Ending::TimedOut(Duration::ZERO)), "golden"), [Unevaluable, Unevaluable]),
        (Fake(None, "golden"), [Unevaluable, Unevaluable]),
    ] {
        let gate = evaluated(manifest, &fake, None);
        assert_eq!(gate.outcomes.iter().map(|outcome| outcome.status).collect::<Vec<_>>(), expected, "{:?}", fake.0);
    }
}

/// The outcome of an invariant `i`, against a baseline that holds `stored` as its measures and its scores.
fn outcome(keys: &str, shell: &dyn Shell, stored: &[(&str, f64)]) -> Outcome {
    let stored: Value = stored.iter().map(|(key, value)| (*key, json!({"value": value, "direction": "up"}))).collect();
    let baseline = json!({"formatVersion": 1, "cases": {}, "mutants": {}, "measures": stored, "metrics": stored});
    let baseline = serde_json::from_value(baseline).unwrap();
    evaluated(&format!("invariants: [{{id: i, active: true, {keys}}}]"), shell, Some(&baseline)).outcomes.remove(0)
}

/// `expected` is the status, evidence, remedy and detail with ` | ` between them. `…` stands for any text.
#[track_caller]
fn assert_says(outcome: &Outcome, expected: &str) {
    let parts = [Some(format!("{:?}", outcome.status)), Some(outcome.evidence.clone())];
    let said: Vec<_> = parts.iter().chain([&outcome.remedy, &outcome.detail]).flatten().cloned().collect();
    let (said, pattern) = (said.join(" | "), format!("(?s)^{}$", regex::escape(expected).replace('…', "[^|]*")));
    assert!(regex::Regex::new(&pattern).unwrap().is_match(&said), "expected {expected:?}, got {said:?}");
}

fn prints(stdout: &str) -> Fake<'_> {
    Fake(Some(Ending::Exit(0)), stdout)
}

#[test]
fn a_violation_says_what_to_do() {
    let check = "kind: deterministic, check: {run: x, pass: ok}";
    let count = "kind: monotonic, measure: m, produce: {run: x}";
    let golden = "kind: snapshot, golden: g, produce: {run: x}";
    for (keys, shell, expected) in [
        (check, prints("no"), "Fail | … | Fix the project so that `x` meets `contains:ok`."),
        (check, Fake(Some(Ending::Exit(1)), "ok"), "Fail | … | Fix the project so that `x` exits 0."),
        (check, Fake(None, ""), "Unevaluable | predicate could not be… | Make `x` work from the project root…"),
        (count, prints("2"), "Pass | current 2 ≥ baseline 2"),
        (count, prints("1"), "Fail | current 1 < baseline 2 | Bring m back to 2…"),
        (count, prints("a"), "Unevaluable | …gave \"a\", which is not a number; print only… | Make `x` work… | a"),
        (&count.replace(" m,", " n,"), prints("1"), "Unevaluable | …(the baseline does not have it yet) | Run…"),
        (golden, prints("gol den"), "Fail | … | Only white space differs. Undo… | …"),
        (golden, prints(""), "Fail | … | Undo… | …@@\n-golden\n"),
        (&golden.replace(" g,", " locked,"), prints(""), "Unevaluable | golden could not be read… | Make it…"),
    ] {
        assert_says(&outcome(keys, &shell, &[("m", 2.0)]), expected);
    }
}

#[test]
fn a_suite_that_does_not_pass_says_why_and_what_to_do() {
    let report = |cases: &str| format!("echo '<testsuite>{cases}</testsuite>' >$RATCHET_JUNIT");
    let [a, b] = ["a", "b"].map(|name| format!("<testcase name=\"{name}\"><failure message=\"no\"/></testcase>"));
    let passes = "<testcase name=\"c\"/>";
    for (script, expected) in [
        (report(passes), "Pass | 1 passed"),
        (report(&a) + "; false", "Fail | 1 failed (a) | Fix the project… | a\n  no"),
        (report(&(a.clone() + &b)) + "; false", "Fail | 2 failed (a, ...) | Fix the project… | …"),
        (report(&a), "Fail | 1 failed (a), but the command exited 0 | Fix the project… | …"),
        (report(passes) + "; false", "Fail | 1 passed, but the command exited 1 | Fix the project…"),
        (report(""), "Unevaluable | no test ran, and the command exited 0 | Make the command run…"),
        (report("<testcase name=\"c\"><skipped/></testcase>"), "Unevaluable | no test ran (1 skipped), and… | …"),
        (report(passes) + "; exit 127", "Unevaluable | the test command exited 127… | Make `…"),
        (
            "true".to_owned(),
            "Unevaluable | the test command exited 0 and wrote no test report | Make `test` one plain…",
        ),
    ] {
        assert_says(&outcome(&format!("kind: suite, test: {}", json!(script)), &Bash, &[]), expected);
    }
    for (shell, expected) in [
        (prints(""), "Unevaluable | … | Let the tests run to their end…"),
        (Fake(Some(Ending::Exit(2)), ""), "Unevaluable | … | Fix the project so that `pytest` passes."),
        (Fake(None, ""), "Unevaluable | the test command could not run… | Make `pytest` work…"),
    ] {
        assert_says(&outcome("kind: suite, test: pytest", &shell, &[]), expected);
    }
}

#[test]
fn each_bar_is_met_or_not_by_itself() {
    let rows = format!("truth,prediction\n{}{}", "a,a\n".repeat(30), "b,a\n".repeat(10));
    let stored = [("i/accuracy", 0.875), ("i/exact_match", 0.75)];
    for (keys, met, expected) in [
        ("{accuracy: 0.75}", &[true][..], "Pass | accuracy 0.7500 on 40 rows"),
        ("{accuracy: 0.8, mcc: 0}", &[false, true], "Fail | accuracy is 0.7500, and must be >= 0.8 | Improve…"),
        ("{accuracy: 0, exact_match: 0}, tolerance: 0.1", &[false, true], "Fail | accuracy worsened…0.1) | Improve…"),
        ("{exact_match: 0, mcc: 0}, tolerance: 0", &[true, false], "Unevaluable | …a baseline score for mcc… | Run…"),
    ] {
        let outcome = outcome(&format!("kind: metric, produce: {{run: x}}, require: {keys}"), &prints(&rows), &stored);
        assert_says(&outcome, expected);
        assert_eq!(outcome.bars.values().map(|bar| bar.met).collect::<Vec<_>>(), met, "{keys}");
    }
    let keys = "kind: metric, produce: {run: x}, require: {cohen_kappa: 0}";
    let undefined = outcome(keys, &prints("truth,prediction\na,a"), &[]);
    assert_says(&undefined, "Unevaluable | cohen_kappa is undefined for these rows | Score more… | warning: only…");
    assert_eq!(undefined.bars.values().map(|bar| bar.met).collect::<Vec<_>>(), [false]);
    let labels = ["c", "d", "e", "f", "g", "h"].map(|label| format!("i/rows={label}"));
    assert_says(
        &outcome(keys, &prints(&rows), &labels.each_ref().map(|key| (key.as_str(), 1.0))),
        "Fail | …\"g\" fell from 1 to 0; and 1 more | Put the rows back… | rows labelled \"h\" fell from 1 to 0",
    );
}

#[test]
fn output_that_is_needed_whole_has_a_limit() {
    let request = Request::new("x", Path::new("/"), Path::new("/"), Duration::ZERO);
    let long = "x".repeat(WHOLE_LIMIT + 1);
    assert_eq!(run_for_stdout(&prints(&long[1..]), &request).unwrap().1.len(), WHOLE_LIMIT);
    assert!(run_for_stdout(&prints(&long), &request).is_err());
    // The ending is the better explanation.
    let (_, held) = run_for_stdout(&Fake(Some(Ending::Exit(127)), &(long + &"x".repeat(1 << 20))), &request).unwrap();
    assert_eq!(held.len(), WHOLE_LIMIT + (1 << 20));
}

#[test]
fn a_diff_has_three_lines_around_it_and_of_a_long_golden_only_the_first_difference() {
    assert!(golden_diff("g", b"1\n2\n3\n4\na", b"1\n2\n3\n4\nb").unwrap().ends_with("@@\n 2\n 3\n 4\n-a\n+b\n"));
    assert_eq!(golden_diff("g", &vec![b'x'; 4 << 20], b"").unwrap().len(), 200_000);
    let golden = format!("same\nold\n{}", "x".repeat(4 << 20));
    assert_eq!(
        golden_diff("g", golden.as_bytes(), b"same\nnew").unwrap(),
        "--- g\n+++ produced output\n@@ -2 +2 @@ too long to show all differences\n-old\n+new\n"
    );
}
