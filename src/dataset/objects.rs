//! Reads rows that are JSON objects.
//!
//! A program writes the same keys in the same order on every row. So the text between the values is learned from one
//! row, and on later rows it is only compared.

use serde::de::IgnoredAny;

use super::chunks::Chunk;
use super::columns::{Need, Wanted};
use super::error::{Fault, Problem};
use super::json;
use super::row::{Cell, Row, Sink, Syntax};
use crate::metrics::Place;

const REMEMBERED_LAYOUTS: usize = 8;

/// Text that stands between two values.
struct Gap {
    text: Box<[u8]>,
    /// Its first 16 bytes as a word, and a mask of those it has.
    word: u128,
    mask: u128,
}

impl Gap {
    fn new(text: &[u8]) -> Self {
        let word =
            |byte: fn(u8) -> u8| u128::from_le_bytes(std::array::from_fn(|i| text.get(i).map_or(0, |b| byte(*b))));
        Self { text: text.into(), word: word(|byte| byte), mask: word(|_| u8::MAX) }
    }

    /// Its end, if it stands at `start`.
    #[inline(always)]
    fn end(&self, bytes: &[u8], start: usize) -> Option<usize> {
        let rest = &bytes[start..];
        let there = match rest.first_chunk() {
            Some(word) if self.text.len() <= 16 => u128::from_le_bytes(*word) & self.mask == self.word,
            _ => rest.starts_with(&self.text),
        };
        there.then_some(start + self.text.len())
    }
}

struct Layout {
    /// The text before each value, and the value's slot: truth, prediction, id or none of them.
    members: Vec<(Gap, usize)>,
    ending: Gap,
    /// The keys, if the prediction is not among them.
    lacking: Option<Vec<String>>,
}

impl Layout {
    #[inline(always)]
    fn row<'a>(&self, bytes: &'a [u8], place: Place, one_line: bool) -> Option<Row<'a>> {
        let (mut at, mut cells) = (0, [Cell::default(); 4]);
        for (gap, slot) in &self.members {
            let start = gap.end(bytes, at)?;
            at = json::value_end(bytes, start, one_line)?;
            cells[*slot & 3] = Cell::within(bytes, start, at);
        }
        let [truth, prediction, id, _] = cells;
        Some(Row { truth, prediction, id, whole: &bytes[..self.ending.end(bytes, at)?], place })
    }
}

pub(super) struct Objects<'a, S> {
    wanted: Wanted<'a>,
    layouts: Vec<Layout>,
    sink: S,
    /// A row may lack the prediction, which is then empty. If all do, the column is missing.
    any_complete: bool,
    first_lacking: Option<(Place, Problem)>,
}

impl<'a, S: Sink> Objects<'a, S> {
    pub fn new(wanted: Wanted<'a>, sink: S) -> Self {
        Self { wanted, layouts: Vec::new(), sink, any_complete: false, first_lacking: None }
    }

    pub fn lines(&mut self, chunk: &Chunk<'_>) -> Result<(), Fault> {
        let (mut rest, mut line) = (chunk.bytes, chunk.first_line);
        while !rest.is_empty() {
            let place = Place::Line(line);
            let length = match self.known(rest, place, true) {
                Some(outcome) => outcome?,
                None => {
                    let text = &rest[..memchr::memchr(b'\n', rest).map_or(rest.len(), |end| end + 1)];
                    // Joined files bring their byte order marks along.
                    self.object(text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text), place)?;
                    text.len()
                }
            };
            (rest, line) = (&rest[length..], line + 1);
        }
        self.sink.end_chunk(chunk.index);
        Ok(())
    }

    /// Reads the row at the start of `bytes` and gives its length, if it has a known layout.
    #[inline(always)]
    fn known(&mut self, bytes: &[u8], place: Place, one_line: bool) -> Option<Result<usize, Fault>> {
        for layout in &self.layouts {
            if let Some(row) = layout.row(bytes, place, one_line) {
                return Some(self.sink.row(&row, &Syntax::Json).map(|()| row.whole.len()).map_err(|problem| {
                    layout.lacking.as_ref().and_then(|names| self.wanted.pick(names).err()).unwrap_or(problem).at(place)
                }));
            }
        }
        None
    }

    /// Reads `text`, which is one object or blank.
    #[inline(never)]
    pub fn object(&mut self, text: &[u8], place: Place) -> Result<(), Fault> {
        if text.iter().all(|&byte| byte <= b' ') {
            return Ok(());
        }
        if let Some(outcome) = self.known(text, place, false) {
            return outcome.map(drop);
        }
        self.learn(text, place).map_err(|problem| problem.at(place))?;
        self.known(text, place, false).unwrap_or_else(|| Err(Problem::NotAnObject.at(place))).map(drop)
    }

    fn learn(&mut self, text: &[u8], place: Place) -> Result<(), Problem> {
        let Some((names, values)) = json::members(text) else {
            let complaint = serde_json::from_slice::<IgnoredAny>(text).err();
            return Err(complaint.map_or(Problem::NotAnObject, |error| Problem::json(&error)));
        };
        let picked = self.wanted.find(&names)?;
        let lacking = match self.wanted.pick(&names) {
            Ok(_) => None,
            Err(problem) if picked[0].is_none() && self.wanted.need != Need::Predictions => return Err(problem),
            Err(problem) => {
                self.first_lacking.get_or_insert((place, problem));
                Some(names)
            }
        };
        self.any_complete |= lacking.is_none();
        let (mut members, mut end) = (Vec::new(), 0);
        for (index, value) in values.into_iter().enumerate() {
            let slot = picked.iter().position(|column| *column == Some(index)).unwrap_or(3);
            members.push((Gap::new(&text[end..value.start]), slot));
            end = value.end;
        }
        self.layouts.truncate(REMEMBERED_LAYOUTS - 1);
        self.layouts.insert(0, Layout { members, ending: Gap::new(&text[end..]), lacking });
        Ok(())
    }

    /// The sinks of all the readers of one source.
    pub fn finish(readers: Vec<Self>) -> Result<Vec<S>, Fault> {
        let any_complete = readers.iter().any(|reader| reader.any_complete);
        let (sinks, lacking): (Vec<S>, Vec<_>) = readers.into_iter().map(|it| (it.sink, it.first_lacking)).unzip();
        match lacking.into_iter().flatten().min_by_key(|(place, _)| *place) {
            Some((place, problem)) if !any_complete => Err(problem.at(place)),
            _ => Ok(sinks),
        }
    }
}
