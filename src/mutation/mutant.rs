//! One small fault in one file.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use bstr::ByteSlice;

use super::languages::{self, Language};
use crate::record::Span;
use crate::text;

pub struct SourceFile {
    /// From the project root.
    pub path: String,
    pub bytes: Vec<u8>,
    pub language: Option<&'static Language>,
    line_starts: Vec<usize>,
}

impl SourceFile {
    pub fn new(path: &str, bytes: Vec<u8>) -> Arc<Self> {
        let line_starts = [0].into_iter().chain(memchr::memchr_iter(b'\n', &bytes).map(|end| end + 1)).collect();
        Arc::new(Self { path: path.to_owned(), language: languages::of_path(path), bytes, line_starts })
    }

    pub fn parse(&self) -> Option<tree_sitter::Tree> {
        let mut parser = tree_sitter::Parser::new();
        parser.set_language(&(self.language?.grammar)()).ok()?;
        parser.parse(&self.bytes, None)
    }

    /// Whether it has a syntax error that `before` has not.
    pub fn breaks_syntax_of(&self, before: &Self) -> bool {
        let is_broken = |file: &Self| file.parse().is_some_and(|tree| tree.root_node().has_error());
        is_broken(self) && !is_broken(before)
    }

    /// The line, from 1, that holds a byte, and the bytes of that line.
    pub fn line_at(&self, offset: usize) -> (usize, Range<usize>) {
        let line = self.line_starts.partition_point(|start| *start <= offset);
        (line, self.line_starts[line - 1]..self.line_starts.get(line).copied().unwrap_or(self.bytes.len()))
    }

    /// What stands before a byte on its line, if that is only white space.
    pub fn indent_at(&self, offset: usize) -> Option<&str> {
        str::from_utf8(&self.bytes[self.line_at(offset).1.start..offset]).ok().filter(|before| before.trim().is_empty())
    }

    /// The file with a comment added. The edit is untidy, to wake a formatter too.
    pub fn with_harmless_edit(&self) -> Vec<u8> {
        let comment = self.language.map(|language| format!("{} control", language.line_comment)).unwrap_or_default();
        [&self.bytes, format!("\n\n\n\n{comment} \n\n").as_bytes()].concat()
    }

    /// The file with ranges replaced. They must not overlap.
    pub fn with<'a>(&self, edits: impl IntoIterator<Item = (Range<usize>, &'a [u8])>) -> Vec<u8> {
        let mut edits: Vec<_> = edits.into_iter().collect();
        edits.sort_by_key(|(range, _)| (range.start, range.end));
        let (mut result, mut done) = (Vec::new(), 0);
        for (range, replacement) in edits {
            result.extend([&self.bytes[done..range.start], replacement].concat());
            done = range.end;
        }
        result.extend(&self.bytes[done..]);
        result
    }
}

/// Each file once, by path.
pub fn files_of<'a>(mutants: impl Iterator<Item = &'a Mutant>) -> Vec<&'a Arc<SourceFile>> {
    mutants.map(|mutant| (&mutant.file.path, &mutant.file)).collect::<BTreeMap<_, _>>().into_values().collect()
}

/// The piece of code around a mutant that can be chosen at run time.
#[derive(Debug, Clone, PartialEq)]
pub enum Host {
    /// The whole chain of operators, as a new operator may bind differently.
    Expression(Range<usize>),
    Statement(Range<usize>),
    /// The mutant is a new statement, and replaces nothing.
    Insertion,
}

#[derive(Clone)]
pub struct Mutant {
    pub id: String,
    /// Like the id, without the path.
    pub fingerprint: String,
    pub file: Arc<SourceFile>,
    pub range: Range<usize>,
    pub replacement: Vec<u8>,
    pub operator: &'static str,
    /// The names of the functions around it.
    pub function: String,
    /// None where no switch can stand.
    pub host: Option<Host>,
    /// What must hold for it to be compiled at all.
    pub conditions: Vec<String>,
}

impl Mutant {
    pub fn new(file: &Arc<SourceFile>, range: Range<usize>, replacement: Vec<u8>, operator: &'static str) -> Self {
        let (id, fingerprint, function) = Default::default();
        Self {
            id,
            fingerprint,
            file: file.clone(),
            range,
            replacement,
            operator,
            function,
            host: None,
            conditions: Vec::new(),
        }
    }

    /// The one edit that turns `before` into `new`.
    pub fn between(before: &Arc<SourceFile>, new: &[u8]) -> Self {
        let old = &before.bytes;
        let start = old.iter().zip(new).take_while(|(a, b)| a == b).count();
        let tail = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(|(a, b)| a == b).count();
        let mut mutant = Self::new(before, start..old.len() - tail, new[start..new.len() - tail].to_vec(), "agent");
        mutant.identify(0);
        mutant
    }

    /// What tells this mutant from others, wherever its line stands in the file and however it is indented.
    pub fn description(&self) -> Vec<u8> {
        let line = self.file.line_at(self.range.start).1;
        let end = self.file.line_at(self.range.end).1.end;
        let bytes = &self.file.bytes;
        let parts = [
            self.function.as_bytes(),
            &bytes[line.start..self.range.start],
            &bytes[self.range.clone()],
            &self.replacement,
            &bytes[self.range.end..end],
        ];
        parts.join(&0).replace("\u{feff}", "").into_iter().filter(|byte| !byte.is_ascii_whitespace()).collect()
    }

    /// `repeat` counts the earlier mutants of the file with the same description.
    pub fn identify(&mut self, repeat: usize) {
        self.fingerprint = text::digest([&self.description()[..], repeat.to_string().as_bytes()], 12);
        let digest = text::digest([&self.file.path, &self.fingerprint], 8);
        // A leading letter keeps YAML from reading an id as a number.
        self.id = format!("{}{}", char::from(b'a' + digest.as_bytes()[0] % 6), &digest[1..]);
    }

    pub fn edit(&self) -> (Range<usize>, &[u8]) {
        (self.range.clone(), &self.replacement)
    }

    pub fn applied(&self) -> Vec<u8> {
        self.file.with([self.edit()])
    }

    pub fn span(&self) -> Span {
        let place = |offset: usize| {
            let (line, bytes) = self.file.line_at(offset);
            (line, String::from_utf8_lossy(&self.file.bytes[bytes.start..offset]).chars().count() + 1)
        };
        let ((line, column), (end_line, end_column)) = (place(self.range.start), place(self.range.end));
        Span { line, column, end_line, end_column }
    }

    pub fn diff(&self) -> String {
        let [before, after] =
            [&self.file.bytes, &self.applied()].map(|bytes| String::from_utf8_lossy(bytes).into_owned());
        text::unified_diff(&before, &after, (&format!("a/{}", self.file.path), &format!("b/{}", self.file.path)), 2)
    }
}
