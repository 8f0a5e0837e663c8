//! Lines of a diff, and the lines of source around surviving mutants.

use std::collections::{BTreeMap, BTreeSet};

use crate::record::{MutantOutcome, MutantRecord, Outcome};
use crate::report::diff::{Part, parts};
use crate::text;

/// Lines shown on each side of a survivor.
const CONTEXT: usize = 3;

/// Each line of `content`, after the class that colours it.
pub fn classed(content: &str) -> Vec<(&'static str, String)> {
    let class = |part| match part {
        Part::Heading => "faint",
        Part::Added => "add",
        Part::Removed => "del",
        Part::Plain => "",
    };
    parts(text::printable(content).trim_end()).map(|(part, line)| (class(part), line.to_owned())).collect()
}

pub struct Excerpt<'a> {
    pub path: &'a str,
    pub survivors: usize,
    pub lines: Vec<Line<'a>>,
}

pub struct Line<'a> {
    pub number: usize,
    /// Lines are left out above it.
    pub follows_gap: bool,
    /// The line before, in and after the text that one of its mutants replaces.
    pub parts: [String; 3],
    pub mutants: Vec<&'a MutantRecord>,
}

/// The files in which mutants of `outcome` survived.
pub fn excerpts(outcome: &Outcome) -> Vec<Excerpt<'_>> {
    let mut by_file: BTreeMap<&str, Vec<&MutantRecord>> = BTreeMap::new();
    for mutant in outcome.artifacts.iter().filter(|mutant| mutant.outcome == MutantOutcome::Survived) {
        by_file.entry(&mutant.path).or_default().push(mutant);
    }
    let source_of = |path| outcome.mutation.as_ref()?.sources.get(path);
    by_file.into_iter().filter_map(|(path, mutants)| Some(excerpt(path, source_of(path)?, &mutants))).collect()
}

fn excerpt<'a>(path: &'a str, source: &str, survivors: &[&'a MutantRecord]) -> Excerpt<'a> {
    let around = |line: usize| line.saturating_sub(CONTEXT)..=line + CONTEXT;
    let shown: BTreeSet<usize> = survivors.iter().flat_map(|mutant| around(mutant.span.line)).collect();
    let line = |(number, content): (usize, &str)| {
        let mutants: Vec<_> = survivors.iter().copied().filter(|mutant| mutant.span.line == number).collect();
        let offset = |column: usize| text::head(content, column.saturating_sub(1)).len();
        let mut ranges = mutants.iter().map(|MutantRecord { span, .. }| {
            let end = if span.end_line == number { offset(span.end_column.max(span.column)) } else { content.len() };
            (offset(span.column), end)
        });
        let (start, end) = ranges.find(|(start, end)| start < end).unwrap_or_default();
        let parts = [&content[..start], &content[start..end], &content[end..]].map(|part| text::printable(part).into());
        Line { number, follows_gap: number > 1 && !shown.contains(&(number - 1)), parts, mutants }
    };
    let lines = (1..).zip(source.lines()).filter(|(number, _)| shown.contains(number)).map(line).collect();
    Excerpt { path, survivors: survivors.len(), lines }
}
