//! A run as JUnit XML. It has a failure exactly when the run failed.

use std::collections::HashMap;

use indexmap::IndexMap;
use quick_xml::escape::escape;

use super::problems::{Problem, Topic, accepted, problems};
use super::{markup, summary};
use crate::record::{Run, Verdict};
use crate::text;

#[derive(Default)]
struct Test {
    name: String,
    failure: Option<Problem>,
    skipped: Option<String>,
    said: Option<String>,
}

impl Test {
    fn new(name: &str, said: Option<String>) -> Self {
        Self { name: name.to_owned(), said, ..Self::default() }
    }
}

pub fn render(run: &Run) -> String {
    let suites = suites(run);
    let (counts, seconds) = (counts(suites.values().flatten()), run.duration_ms as f64 / 1000.0);
    let mut out = format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"ratchet\" {counts} time=\"{seconds}\">\n"
    );
    for (suite, tests) in &suites {
        out += &format!("  <testsuite name=\"{}\" {}>\n", attribute(suite), self::counts(tests.iter()));
        out.extend(tests.iter().map(|test| element(suite, test)));
        out += "  </testsuite>\n";
    }
    markup::finish(&(out + "</testsuites>\n"))
}

fn suites(run: &Run) -> IndexMap<String, Vec<Test>> {
    let suite_of = |problem: &Problem| match problem.topic {
        Topic::Run => "gate",
        Topic::Invariant => "invariants",
        Topic::Survivor => "mutants",
        Topic::Finding => "integrity",
        Topic::Regression | Topic::Case => "cases",
    };
    let mut tests: Vec<(&str, Test)> = Vec::new();
    let mut places = HashMap::new();
    for outcome in run.outcomes() {
        places.insert(("invariants", outcome.id.clone()), tests.len());
        tests.push(("invariants", Test::new(&outcome.id, Some(outcome.evidence.clone()))));
    }
    for finding in accepted(run) {
        tests.push(("integrity", Test::new(&finding.id, Some(format!("{}\n{}", finding.heading(), finding.evidence)))));
    }
    for case in &run.cases {
        let record = run.verdicts.get(&case.id);
        let skipped = (run.verdict_of(&case.id) != Verdict::Pass).then(|| record.map(|record| record.reason.clone()));
        let test = Test::new(&case.id, record.and_then(summary::caveat));
        places.insert(("cases", case.id.clone()), tests.len());
        tests.push((&case.source, Test { skipped: skipped.map(Option::unwrap_or_default), ..test }));
    }
    if let Some(part) = &run.partial {
        let skipped = Some(format!("partial: this is shard {}", part.shard));
        tests.push(("gate", Test { skipped, ..Test::new("verdict", None) }));
    }
    for problem in problems(run) {
        let (suite, name) = (suite_of(&problem), problem.id.clone());
        let place = places.get(&(suite, name.clone()));
        let failed = Test { name, failure: Some(problem), ..Test::default() };
        match place {
            Some(&place) => tests[place].1 = failed,
            None => tests.push((suite, failed)),
        }
    }
    let mut suites: IndexMap<String, Vec<Test>> = IndexMap::new();
    tests.into_iter().for_each(|(suite, test)| suites.entry(suite.to_owned()).or_default().push(test));
    suites
}

fn counts<'a>(tests: impl Iterator<Item = &'a Test> + Clone) -> String {
    let failures = tests.clone().filter(|test| test.failure.is_some()).count();
    let skipped = tests.clone().filter(|test| test.skipped.is_some()).count();
    format!("tests=\"{}\" failures=\"{failures}\" errors=\"0\" skipped=\"{skipped}\"", tests.count())
}

fn element(suite: &str, test: &Test) -> String {
    let mut inside = String::new();
    inside.extend(test.failure.as_ref().map(|problem| {
        let (rule, title, body) = (attribute(&problem.rule), attribute(&problem.title), content(&problem.body()));
        format!("<failure type=\"{rule}\" message=\"{title}\">{body}</failure>")
    }));
    inside.extend(test.skipped.as_ref().map(|why| format!("<skipped message=\"{}\"/>", attribute(why))));
    inside.extend(test.said.as_ref().map(|said| format!("<system-out>{}</system-out>", content(said))));
    let place = test.failure.as_ref().and_then(|problem| problem.place.as_ref());
    let file = place.map(|(path, _)| format!(" file=\"{}\"", attribute(path))).unwrap_or_default();
    let (suite, name) = (attribute(suite), attribute(&test.name));
    format!("    <testcase classname=\"{suite}\" name=\"{name}\"{file}>{inside}</testcase>\n")
}

fn content(text: &str) -> String {
    escape(text::printable(text)).into_owned()
}

fn attribute(text: &str) -> String {
    content(text).replace('\n', "&#10;")
}
