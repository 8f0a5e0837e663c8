//! `cargo test`. Stable Rust has no report format, so this reads what libtest prints.

use std::io;
use std::sync::LazyLock;

use regex::Regex;

use super::adapter::{Adapter, ReportError, Written, stopped_in, without};
use super::call::{PlainCall, Runner};
use crate::record::suite::{TestResult, TestStatus};

impl Runner {
    pub const CARGO: Self = Self("cargo test");
}

pub const ADAPTER: Adapter = Adapter {
    runner: Runner::CARGO,
    starts: &["cargo test", "cargo t"],
    config: &["**/.cargo/config*"],
    script,
    read,
    notices_early_exit: true,
};

fn script(call: PlainCall, _: &str) -> io::Result<String> {
    let switches = ["-q", "--quiet", "-v", "-vv", "--verbose", "--no-fail-fast", "--nocapture", "--no-capture"];
    let call = without(call, &switches, &["--format"]);
    // Cargo names each binary on stderr, and its tests follow on stdout.
    Ok(format!("CARGO_TERM_QUIET=false CARGO_TERM_VERBOSE=false {} 2>&1", call.script(&["--no-fail-fast"], &[])))
}

fn read(written: &Written) -> Result<Vec<TestResult>, ReportError> {
    static BINARY: LazyLock<Regex> = LazyLock::new(|| {
        let running = r"     Running (?:unittests )?(.+) \(.*/([^/]+)-[0-9a-f]{16}\)";
        Regex::new(&format!(r"(?m)^(?:{running}|   Doc-tests (\S+))$")).unwrap()
    });
    let starts: Vec<_> = BINARY.captures_iter(written.stdout).collect();
    if starts.is_empty() {
        return Err(ReportError::Missing);
    }
    let mut tests = Vec::new();
    for (position, start) in starts.iter().enumerate() {
        let end = starts.get(position + 1).map_or(written.stdout.len(), |next| next.get_match().start());
        let output = &written.stdout[start.get_match().end()..end];
        match start.get(3) {
            Some(name) => tests.extend(of_binary(&format!("{} doctests", name.as_str()), output)?.map(as_doctest)),
            None => {
                let found = of_binary(&format!("{} {}", &start[2], &start[1]), output)?;
                tests.extend(found.map(|test| TestResult { file: Some(start[1].to_owned()), ..test }));
            }
        }
    }
    Ok(tests)
}

/// A process that a test starts can print between a test's name and its "ok", so a test counts as passed when the
/// binary has reached its summary without listing it as failed.
fn of_binary(suite: &str, output: &str) -> Result<impl Iterator<Item = TestResult> + use<>, ReportError> {
    static LINE: LazyLock<Regex> = LazyLock::new(|| {
        let summary = r"^test result: \w+\. \d+ passed; (?<failed>\d+) failed";
        let test = r"test (?<name>\S+|\S[^\n]*? \(line \d+\))(?<mode> - [a-z ]+)? \.\.\. (?<ignored>ignored)?";
        let captured = r"^---- (?<owner>.+) stdout ----\n";
        Regex::new(&format!(r"(?m)^running (?<count>\d+) tests?$|{summary}|{test}|{captured}")).unwrap()
    });
    let (mut tests, mut open, mut announced) = (Vec::<TestResult>::new(), 0_usize, None);
    let (mut in_captured_output, mut failures) = (false, Vec::new());
    for found in LINE.captures_iter(output) {
        let at = found.get_match();
        if found.name("failed").is_some() {
            (open, in_captured_output) = (open.saturating_sub(1), false);
            let list = output[..at.start()].rsplit_once("\nfailures:\n").filter(|_| &found["failed"] != "0");
            failures.extend(list.iter().flat_map(|(_, list)| list.lines()).map(str::trim));
        } else if found.name("owner").is_some() {
            in_captured_output = true;
        } else if in_captured_output {
        } else if let Some(count) = found.name("count") {
            announced = announced.or(count.as_str().parse::<usize>().ok());
            open += 1;
        } else if !found["name"].contains('/') || found["name"].ends_with(')') {
            let status = if found.name("ignored").is_some() { TestStatus::Skipped } else { TestStatus::Passed };
            tests.push(TestResult::new(suite, &found["name"], status));
        }
    }
    if open > 0 || announced.is_some_and(|count| tests.len() < count) {
        return Err(stopped_in(suite));
    }
    if announced.is_none() && tests.is_empty() {
        // With `harness = false` the binary is one test.
        let failed = output.contains("\nerror: test failed");
        tests.push(TestResult::new(suite, "main", if failed { TestStatus::Failed } else { TestStatus::Passed }));
    }
    for test in tests.iter_mut().filter(|test| failures.contains(&test.name.as_str())) {
        let said = output.split_once(&format!("---- {} stdout ----\n", test.name)).map_or("", |(_, rest)| rest);
        let ends = ["\n---- ", "\nfailures:\n", "\nstack backtrace:", "\nnote: run with"];
        let end = ends.iter().filter_map(|end| said.find(end)).min().unwrap_or(said.len());
        (test.status, test.message) = (TestStatus::Failed, said[..end].to_owned());
    }
    tests.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(tests.into_iter())
}

/// Keeps of "src/a.rs - a::add (line 12)" the item's own name, as the rest changes when code moves.
fn as_doctest(test: TestResult) -> TestResult {
    let place = test.name.rsplit_once("(line ").map_or(&*test.name, |(place, _)| place);
    let (file, item) = place.split_once(" - ").unwrap_or(("", place));
    let item = item.rsplit("::").next().unwrap_or_default().trim();
    let name = if item.is_empty() { "crate" } else { item };
    TestResult { name: name.to_owned(), file: Some(file.to_owned()), ..test.clone() }
}

#[cfg(test)]
mod tests {
    use super::*;

    const RUNNING: &str =
        "     Running unittests src/lib.rs (target/debug/build/calc/0123456789abcdef/out/calc-0123456789abcdef)\n\n";

    fn results(printed: &str) -> Result<Vec<(String, TestStatus)>, ReportError> {
        let tests = read(&Written { stdout: &format!("{RUNNING}{printed}"), report: "".as_ref() })?;
        Ok(tests.into_iter().map(|test| (test.name, test.status)).collect())
    }

    #[test]
    fn what_tests_print_is_not_taken_for_results() {
        let printed = "running 3 tests\ntest a ... child says hi\nok\nno newline test b - should panic ... FAILED\n\
            test c ... ignored, slow\n\nfailures:\n\n---- b stdout ----\nrunning 1 test\ntest z ... ok\n\n\
            failures:\n    b\n\ntest result: FAILED. 1 passed; 1 failed; 1 ignored\n";
        let expected = [("a", TestStatus::Passed), ("b", TestStatus::Failed), ("c", TestStatus::Skipped)];
        assert_eq!(results(printed).unwrap(), expected.map(|(name, status)| (name.to_owned(), status)));
    }

    #[test]
    fn a_binary_that_stops_before_its_summary_is_cut_short() {
        assert!(matches!(results("running 2 tests\ntest a ... ok\n"), Err(ReportError::CutShort(_))));
    }
}
