//! JUnit XML, as any tool writes it. The totals in its headers are often wrong, so only elements count.

use std::collections::HashMap;

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use super::adapter::ReportError;
use crate::record::suite::{TestResult, TestStatus};

/// Each case gets a copy of the names of the suites around it.
const MOST_SUITE_BYTES: usize = 64 << 20;

pub(super) struct Case {
    /// The names of the suites around it.
    pub suites: Vec<String>,
    pub class: String,
    pub test: TestResult,
}

/// The tests of one report. Where the command `succeeded`, failures of a test that then passed were first tries.
pub fn read(xml: &str, succeeded: bool) -> Result<Vec<TestResult>, ReportError> {
    let mut tests: Vec<TestResult> = Vec::new();
    let mut failed: HashMap<(String, String), Vec<usize>> = HashMap::new();
    let mut tries = Vec::new();
    for Case { mut suites, class, mut test } in cases(xml)? {
        suites.push(class);
        suites.retain(|name| !name.is_empty());
        suites.dedup();
        test.suite = suites.join(" > ");
        let key = (test.suite.clone(), test.name.clone());
        if test.status == TestStatus::Failed {
            failed.entry(key).or_default().push(tests.len());
        } else if let Some(earlier) = failed.remove(&key).filter(|_| succeeded && test.status.counts()) {
            tries.extend(earlier);
            test.status = TestStatus::Flaky;
        }
        tests.push(test);
    }
    tries.sort();
    let kept = tests.into_iter().enumerate().filter(|(position, _)| tries.binary_search(position).is_err());
    Ok(kept.map(|(_, test)| test).collect())
}

pub(super) fn cases(xml: &str) -> Result<Vec<Case>, ReportError> {
    let mut reader = Reader::from_str(xml);
    reader.config_mut().expand_empty_elements = true;
    reader.config_mut().allow_dangling_amp = true;
    let (mut cases, mut suites, mut open) = (Vec::new(), Vec::new(), None::<Case>);
    let (mut depth, mut is_junit, mut in_failure) = (0_usize, false, false);
    let mut suite_bytes = 0;
    let cut_short = || ReportError::CutShort("its XML ends before the last element is closed".to_owned());
    loop {
        let event = reader.read_event().map_err(|error| match error {
            quick_xml::Error::Syntax(_) if reader.buffer_position() as usize >= xml.trim_end().len() => cut_short(),
            _ => {
                let line = xml.bytes().take(reader.error_position() as usize).filter(|byte| *byte == b'\n').count();
                ReportError::Unreadable(format!("line {}: {error}", line + 1))
            }
        })?;
        let mut say = |said: &str| open.iter_mut().filter(|_| in_failure).for_each(|case| case.test.message += said);
        match event {
            Event::Start(element) => {
                depth += 1;
                match (element.local_name().as_ref(), &mut open) {
                    ("testsuites", _) => is_junit = true,
                    ("testsuite", _) => {
                        is_junit = true;
                        suites.push(attribute(&element, "name"));
                    }
                    ("testcase", _) => {
                        suite_bytes += suites.iter().map(|name| name.len() + size_of::<String>()).sum::<usize>();
                        if suite_bytes > MOST_SUITE_BYTES + xml.len() {
                            let why = "its suites' names, once for each test, are over the limit of 64 MiB";
                            return Err(ReportError::Unreadable(why.to_owned()));
                        }
                        cases.extend(open.replace(case(&element, &suites)));
                    }
                    (name, Some(case)) => in_failure = mark(&mut case.test, name, &element),
                    _ => {}
                }
            }
            Event::End(element) => {
                (depth, in_failure) = (depth.saturating_sub(1), false);
                match element.local_name().as_ref() {
                    "testsuite" => drop(suites.pop()),
                    "testcase" => cases.extend(open.take()),
                    _ => {}
                }
            }
            Event::Text(text) => say(&text.xml10_content()),
            Event::CData(text) => say(&text.xml10_content()),
            Event::GeneralRef(name) => say(&unescaped(&format!("&{};", name.xml10_content()))),
            Event::Eof if depth > 0 || xml.trim().is_empty() => return Err(cut_short()),
            Event::Eof if is_junit => return Ok(cases),
            Event::Eof => return Err(ReportError::Unreadable("it has no testsuite element".to_owned())),
            _ => {}
        }
    }
}

fn case(element: &BytesStart, suites: &[String]) -> Case {
    let status = match &*attribute(element, "status") {
        "notrun" | "disabled" | "skipped" => TestStatus::Skipped,
        "fail" | "failed" => TestStatus::Failed,
        _ => TestStatus::Passed,
    };
    let file = Some(attribute(element, "file")).filter(|file| !file.is_empty());
    let test = TestResult { name: attribute(element, "name"), status, file, ..TestResult::default() };
    Case { suites: suites.to_vec(), class: attribute(element, "classname"), test }
}

/// Applies a child element of a case. Returns whether its text explains a failure.
fn mark(test: &mut TestResult, name: &str, element: &BytesStart) -> bool {
    match (name, test.status) {
        ("failure" | "error", _) => {
            (test.status, test.message) = (TestStatus::Failed, attribute(element, "message") + "\n");
            return true;
        }
        (_, TestStatus::Failed) => {}
        ("skipped", _) if matches!(&*attribute(element, "type"), "pytest.xfail" | "todo") => {
            test.status = TestStatus::ExpectedToFail;
        }
        ("skipped", _) => test.status = TestStatus::Skipped,
        ("flakyFailure" | "flakyError", _) => test.status = TestStatus::Flaky,
        _ => {}
    }
    false
}

fn attribute(element: &BytesStart, name: &str) -> String {
    element.try_get_attribute(name).ok().flatten().map(|found| unescaped(&found.value)).unwrap_or_default()
}

/// Runners write references that XML forbids, such as `&#0;`. Text with one stays as it is.
fn unescaped(text: &str) -> String {
    quick_xml::escape::unescape(text).map_or_else(|_| text.to_owned(), String::from)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(5), ..Default::default() })]

        #[test]
        fn a_report_gives_back_its_names_and_no_part_of_it_is_a_report(
            names in prop::collection::vec("[a<&\"é\u{1b} ]{1,6}", 1..5),
            cut in any::<prop::sample::Index>(),
        ) {
            let case = |name: &String| format!("<testcase name=\"{}\"/>", quick_xml::escape::escape(name));
            let xml = format!("<testsuites><testsuite>{}</testsuite></testsuites>", names.iter().map(case).collect::<String>());
            prop_assert_eq!(read(&xml, true).unwrap().into_iter().map(|test| test.name).collect::<Vec<_>>(), names);
            prop_assert!(read(&xml[..xml.floor_char_boundary(cut.index(xml.len()))], true).is_err());
        }
    }
}
