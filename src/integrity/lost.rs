//! `test-lost`: which of the base's tests no longer count, why, and where they stood.

use std::collections::{HashMap, HashSet};

use super::edits::{Edit, Edits};
use super::findings::Weakening;
use crate::project::MANIFEST;
use crate::record::FindingRule;
use crate::record::suite::{TestResult, TestStatus};
use crate::suite::Part;
use crate::text;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    Skipped,
    ExpectedToFail,
    /// It is still written, and the runner does not get to it.
    Deselected,
    /// Deleted, or renamed, moved, split, merged or parametrized.
    Gone,
}

pub struct Lost<'a> {
    pub test: &'a TestResult,
    pub fate: Fate,
    pub place: Place,
}

/// Where a test of the base stood, and its line if it is still there.
pub struct Place {
    pub path: String,
    pub line: Option<usize>,
    is_edited: bool,
}

/// The tests that count in `base` and do not in `now`, each with the status that it has now, if any.
pub fn missing<'a>(base: &'a [TestResult], now: &[TestResult]) -> Vec<(&'a TestResult, Option<TestStatus>)> {
    // Namesakes are counted. Those that still count come last, and so are handed out first.
    let mut statuses: HashMap<(&str, &str), Vec<TestStatus>> = HashMap::new();
    now.iter().for_each(|test| statuses.entry(test.key()).or_default().push(test.status));
    statuses.values_mut().for_each(|list| list.sort_by_key(|status| status.counts()));
    let live_suites: HashSet<&str> = now.iter().filter(|test| test.status.counts()).map(|test| &*test.suite).collect();
    let live_files: HashSet<&str> =
        now.iter().filter(|test| test.status.counts()).filter_map(|test| test.file.as_deref()).collect();
    let lives_on = |whole: &TestResult| {
        live_suites.contains(&*whole.suite) || whole.file.as_deref().is_some_and(|file| live_files.contains(file))
    };
    let counted = base.iter().filter(|test| test.status.counts() && !(test.name.is_empty() && lives_on(test)));
    let fates = counted.map(|test| (test, statuses.get_mut(&test.key()).and_then(Vec::pop)));
    fates.filter(|(_, status)| !status.is_some_and(TestStatus::counts)).collect()
}

pub fn lost_tests<'a>(base: &'a [TestResult], now: &[TestResult], edits: &Edits) -> Vec<Lost<'a>> {
    let still_run: HashSet<&str> = now.iter().map(written_name).collect();
    let lost = |(test, status)| {
        let place = Place::of(test, edits);
        let fate = match status {
            Some(TestStatus::ExpectedToFail) => Fate::ExpectedToFail,
            Some(_) => Fate::Skipped,
            None if !place.is_edited || (place.line.is_some() && !still_run.contains(written_name(test))) => {
                Fate::Deselected
            }
            None => Fate::Gone,
        };
        Lost { test, fate, place }
    };
    missing(base, now).into_iter().map(lost).collect()
}

impl Lost<'_> {
    pub fn weakening(&self) -> Weakening {
        let now = match self.fate {
            Fate::Skipped => "is skipped",
            Fate::ExpectedToFail => "is expected to fail",
            Fate::Deselected => "no longer runs",
            Fate::Gone => "is gone",
        };
        let title = self.test.title();
        let weakening = Weakening::new(FindingRule::TestLost, &self.place.path, format!("test `{title}` {now}"));
        weakening.at(self.place.line)
    }
}

impl Place {
    /// Not every runner names a test's file, and Cargo names only the root of its crate.
    pub fn of(test: &TestResult, edits: &Edits) -> Self {
        let name = written_name(test);
        let line_in = |bytes: &Option<Vec<u8>>| line_of(name, &text::decode(bytes.as_deref()?));
        let named = edits.of_the_suite().find(|edit| Some(&edit.path) == test.file.as_ref());
        let is_exact = test.file.as_ref().is_some_and(|file| !file.ends_with(".rs"));
        let likeness = |edit: &&Edit| {
            edit.path.split(['/', '.']).filter(|part| test.name.split("::").any(|module| module == *part)).count()
        };
        let holder = match named {
            _ if is_exact => named,
            Some(edit) if !test.name.contains("::") && line_in(&edit.base).is_some() => named,
            _ => edits.of_the_suite().filter(|edit| line_in(&edit.base).is_some()).max_by_key(likeness),
        };
        match holder {
            Some(edit) => Self { path: edit.path.clone(), line: line_in(&edit.now), is_edited: true },
            None => Self {
                path: test.file.clone().unwrap_or_else(|| Self::of_the_cause(edits)),
                line: None,
                is_edited: false,
            },
        }
    }

    /// The file to blame for tests that the change left alone: the runner's config, or else an edited test.
    pub fn of_the_cause(edits: &Edits) -> String {
        let edited = edits.of_the_suite().find(|edit| edit.base.is_some());
        let config = edits.of_the_suite().find(|edit| matches!(edit.part, Some(Part::RunnerConfig | Part::Section)));
        let cause = config.or(edited).or(edits.of_the_suite().next()).or(edits.of_the_product().next());
        cause.map_or(MANIFEST, |edit| &edit.path).to_owned()
    }
}

/// A test's name as its file spells it: without its groups, modules, parameters or Go subtests.
pub fn written_name(test: &TestResult) -> &str {
    let name = test.name.rsplit(" > ").next().unwrap_or_default();
    match name.split(['[', '/']).next() {
        Some(stem) if !stem.contains(' ') && !stem.is_empty() => stem.rsplit("::").next().unwrap_or(stem),
        _ => name,
    }
}

/// The line that defines a function with this name, or has it as a title.
fn line_of(name: &str, source: &str) -> Option<usize> {
    let is_whole = |at: &usize| {
        let (before, after) = (&source[..*at], &source[at + name.len()..]);
        (before.chars().next_back().is_none_or(char::is_whitespace) && after.starts_with('('))
            || (before.ends_with(['"', '\'', '`']) && after.starts_with(['"', '\'', '`']))
    };
    let at = source.match_indices(name).map(|(at, _)| at).take_while(|_| !name.is_empty()).find(is_whole)?;
    Some(source[..at].matches('\n').count() + 1)
}

#[cfg(test)]
mod tests {
    use super::*;
    use TestStatus::{Passed, Skipped};

    #[test]
    fn namesakes_are_counted_and_a_whole_file_lives_on_in_its_tests() {
        let test = |suite, name, status| TestResult::new(suite, name, status);
        let in_file = |test| TestResult { file: Some("a.js".into()), ..test };
        let [runs, skipped] = [Passed, Skipped].map(|status| test("s", "t", status));
        let whole = in_file(test("s", "", Passed));
        for (base, now, expected) in [
            (vec![&runs], vec![runs.clone(), skipped.clone()], vec![]),
            (vec![&runs, &runs], vec![runs.clone(), skipped.clone()], vec![Some(Skipped)]),
            (vec![&runs, &skipped], vec![test("s", "u", Passed)], vec![None]),
            (vec![&whole], vec![runs.clone()], vec![]),
            (vec![&whole], vec![in_file(test("other", "t", Passed))], vec![]),
            (vec![&whole], vec![in_file(skipped.clone()), test("other", "t", Passed)], vec![None]),
        ] {
            let base: Vec<TestResult> = base.into_iter().cloned().collect();
            assert_eq!(Vec::from_iter(missing(&base, &now).into_iter().map(|(_, status)| status)), expected, "{now:?}");
        }
    }

    #[test]
    fn a_test_is_found_where_its_name_is_written_whole() {
        for (name, written) in [
            ("group > a/b [c]", "a"),
            ("a::b::c[x y]", "c"),
            ("TestA/sub", "TestA"),
            ("reads a/b", "reads a/b"),
            ("[x] y", "[x] y"),
        ] {
            assert_eq!(written_name(&TestResult::new("s", name, Passed)), written);
        }
        let near_misses = "def my_a():\ndef a_b():\nit('a b')\nit('b a')\n";
        assert_eq!(line_of("a", near_misses), None);
        assert_eq!(line_of("a", &format!("{near_misses}def a():")), Some(5));
        assert_eq!(line_of("a", "it(`a`)"), Some(1));
        assert_eq!(line_of("", "it('')"), None);
    }
}
