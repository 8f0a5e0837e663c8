//! Reads CSV and its kin: finds the header and separator, then the rows.

use super::chunks::Chunk;
use super::columns::{Picked, Wanted};
use super::error::{Fault, Problem};
use super::row::{Cell, Row, Sink, Syntax};
use super::split::{self, Record, Splitter};
use crate::metrics::{self, Place};

const SEPARATORS: [u8; 4] = *b",\t;|";
/// How far down the header may be, below titles and notes.
const SEARCHED_LINES: usize = 50;

pub(super) struct Header {
    pub separator: u8,
    names: Vec<String>,
    picked: Picked,
    /// Without its line ending. Joined files repeat it.
    text: Vec<u8>,
    /// The offset and line of the first row.
    pub body: (usize, u64),
}

impl Header {
    /// The first line that has the wanted columns, under whichever separator gives them.
    pub fn find(head: &[u8], wanted: Wanted<'_>) -> Result<Self, Fault> {
        let starts = std::iter::once(0).chain(memchr::memchr_iter(b'\n', head).map(|end| end + 1));
        let lines = starts.zip(1..).filter(|(start, _)| !matches!(head.get(*start), None | Some(b'\r' | b'\n')));
        // Should no line do, the complaint is about the one most like a header.
        let mut nearest = ((0, 0), Fault::from(metrics::Error::NoRows));
        for (start, line) in lines.take(SEARCHED_LINES) {
            let mut found: Option<Self> = None;
            for separator in SEPARATORS {
                let mut splitter = Splitter::new(&head[start..], separator);
                let (names, record) = split::cells(&mut splitter);
                let outcome = match record {
                    Record::Complete(_) => wanted.pick(&names),
                    _ => Err(Problem::UnclosedQuote),
                };
                let fitting = names.iter().filter(|name| wanted.fits(name)).count();
                let likeness = (fitting, names.iter().filter(|name| !name.is_empty()).count());
                match outcome {
                    Ok(picked) if found.as_ref().is_none_or(|found| names.len() > found.names.len()) => {
                        let end = start + splitter.position;
                        let text = head[start..end].trim_ascii_end().to_vec();
                        found = Some(Self { separator, names, picked, text, body: (end, line + splitter.lines) });
                    }
                    Err(problem @ Problem::TwoColumns { .. }) => return Err(problem.at(Place::Line(line))),
                    Err(problem) if likeness > nearest.0 => nearest = (likeness, problem.at(Place::Line(line))),
                    _ => {}
                }
            }
            if let Some(header) = found {
                return Ok(header);
            }
        }
        Err(nearest.1)
    }

    pub fn read(&self, chunk: &Chunk<'_>, sink: &mut impl Sink) -> Result<(), Fault> {
        let (bytes, separator) = (chunk.bytes, self.separator);
        let syntax = Syntax::Delimited { separator, names: &self.names };
        let [truth_at, prediction_at, id_at] = self.picked.map(|index| index.unwrap_or(self.names.len() + 1));
        // A slot for each column, one that all extra cells share, and an empty one for absent columns.
        let mut spans = vec![(0, 0); self.names.len() + 2];
        let extra = self.names.len();
        let openers = self.unusual_openers();
        let mut splitter = Splitter::new(bytes, separator);
        while splitter.position < bytes.len() {
            let (start, place) = (splitter.position, Place::Line(chunk.first_line + splitter.lines));
            let Record::Complete(width) = splitter.record(|index, start, end| spans[index.min(extra)] = (start, end))
            else {
                return Err(Problem::UnclosedQuote.at(place));
            };
            let whole = &bytes[start..splitter.position];
            let fits = width == extra || width == extra + 1 && spans[extra].0 == spans[extra].1;
            let unusual = !fits || openers[usize::from(whole[0])] && self.starts_unusually(whole);
            if unusual && !self.is_data(whole).map_err(|problem| problem.at(place))? {
                continue;
            }
            let cell = |index: usize| Cell::within(bytes, spans[index].0, spans[index].1);
            let row = Row { truth: cell(truth_at), prediction: cell(prediction_at), id: cell(id_at), whole, place };
            sink.row(&row, &syntax).map_err(|problem| problem.at(place))?;
        }
        Ok(())
    }

    /// The first bytes for which [`starts_unusually`](Self::starts_unusually) is worth asking.
    fn unusual_openers(&self) -> [bool; 256] {
        let opens = |byte: u8| self.is_blank(&[byte]) || self.text.first() == Some(&byte) || b"\xEFTG".contains(&byte);
        std::array::from_fn(|byte| opens(byte as u8))
    }

    /// A quick test that no blank row, repeated header or row of totals escapes.
    #[inline(always)]
    fn starts_unusually(&self, record: &[u8]) -> bool {
        let start = record.first_chunk::<4>();
        start == self.text.first_chunk() && record.starts_with(&self.text)
            || self.text.len() < 4
            || matches!(
                start,
                None | Some([0xEF, 0xBB, ..] | b"Tota" | b"TOTA" | b"Gran" | b"\"Tot" | b"\"TOT" | b"\"Gra")
            )
            || self.is_blank(record)
    }

    #[inline(always)]
    fn is_blank(&self, record: &[u8]) -> bool {
        // DOS tools end a file with 0x1A, which is below the space too.
        record.iter().all(|&byte| byte <= b' ' || byte == self.separator || byte == b'"')
    }

    /// Whether an unusual record is to be scored, skipped or refused.
    #[cold]
    fn is_data(&self, record: &[u8]) -> Result<bool, Problem> {
        let text = record.strip_prefix("\u{feff}".as_bytes()).unwrap_or(record).trim_ascii_end();
        if self.is_blank(record) || text == self.text {
            return Ok(false);
        }
        let (cells, _) = split::cells(&mut Splitter::new(record, self.separator));
        let (expected, found) = (self.names.len(), cells.len());
        // Spreadsheets leave separators at the end of rows and of the header.
        let surplus = if found > expected { &cells[expected..] } else { &self.names[found..] };
        if !surplus.iter().all(String::is_empty) {
            return Err(Problem::Ragged { expected, found });
        }
        let is_number = |index: usize| metrics::number(cells[index].replace(',', ".")).is_some();
        let is_total = ["Total", "TOTAL", "Grand Total"].contains(&&*cells[0]) && self.picked[0].is_some_and(is_number);
        if is_total { Err(Problem::Totals) } else { Ok(true) }
    }
}
