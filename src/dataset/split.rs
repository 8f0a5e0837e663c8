//! Splits delimited text into records and cells, 64 bytes at a time.
//!
//! A quote opens a quoted cell only at the cell's start, padding aside. Anywhere else it is an ordinary character.

use memchr::{memrchr, memrchr_iter};

const BLOCK: usize = 64;

pub(super) struct Splitter<'a> {
    bytes: &'a [u8],
    separator: u8,
    /// A bit for each separator, quote and line feed not yet visited in the block that starts at `block`.
    marks: u64,
    block: usize,
    /// Where the next record starts.
    pub position: usize,
    /// Line feeds passed so far.
    pub lines: u64,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Record {
    /// It ends in a line feed, and has this many cells.
    Complete(usize),
    /// A quoted cell ran over a line break and ended in mid-cell: its quote paired up with a later row's.
    Runaway,
    /// The bytes end first.
    Unfinished,
}

impl<'a> Splitter<'a> {
    pub fn new(bytes: &'a [u8], separator: u8) -> Self {
        Self { bytes, separator, marks: marks(bytes, separator), block: 0, position: 0, lines: 0 }
    }

    #[inline(always)]
    fn next_mark(&mut self) -> Option<usize> {
        while self.marks == 0 {
            self.block += BLOCK;
            self.marks = marks(self.bytes.get(self.block..)?, self.separator);
        }
        let mark = self.block + self.marks.trailing_zeros() as usize;
        self.marks &= self.marks - 1;
        Some(mark)
    }

    /// Reads one record, calling `cell` with the index, start and end of each cell.
    #[inline(always)]
    pub fn record(&mut self, mut cell: impl FnMut(usize, usize, usize)) -> Record {
        let (mut start, mut index, mut runaway) = (self.position, 0, false);
        while let Some(mark) = self.next_mark() {
            let byte = self.bytes[mark];
            if byte == self.separator {
                cell(index, start, mark);
                (start, index) = (mark + 1, index + 1);
            } else if byte == b'\n' {
                cell(index, start, mark - usize::from(mark > start && self.bytes[mark - 1] == b'\r'));
                (self.position, self.lines) = (mark + 1, self.lines + 1);
                return if runaway { Record::Runaway } else { Record::Complete(index + 1) };
            } else if self.bytes[start..mark].iter().all(|byte| matches!(byte, b' ' | b'\t')) {
                let lines = self.lines;
                let Some(close) = self.closing_quote() else { break };
                runaway |= self.lines > lines && !self.ends_cell(close + 1);
            }
        }
        Record::Unfinished
    }

    #[inline(always)]
    fn closing_quote(&mut self) -> Option<usize> {
        loop {
            let mark = self.next_mark()?;
            if self.bytes[mark] != b'"' {
                self.lines += u64::from(self.bytes[mark] == b'\n');
            } else if self.bytes.get(mark + 1) == Some(&b'"') {
                self.next_mark();
            } else {
                return Some(mark);
            }
        }
    }

    #[inline(always)]
    fn ends_cell(&self, from: usize) -> bool {
        let ends = |byte: u8| byte == self.separator || byte == b'\n';
        self.bytes[from..].iter().find(|byte| ends(**byte) || !byte.is_ascii_whitespace()).is_none_or(|b| ends(*b))
    }
}

/// Written so that the compiler vectorises the comparisons; a multiplication then packs eight answers into a byte.
#[inline(never)]
fn marks(bytes: &[u8], separator: u8) -> u64 {
    let mut padded = [0; BLOCK];
    let block = bytes.first_chunk::<BLOCK>().unwrap_or_else(|| {
        padded[..bytes.len()].copy_from_slice(bytes);
        &padded
    });
    let mut flags = [0u8; BLOCK];
    for (flag, &byte) in flags.iter_mut().zip(block) {
        *flag = u8::from((byte == separator) | (byte == b'\n') | (byte == b'"'));
    }
    let packed = |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks::<8>().0.iter().enumerate().fold(0, |bits, (index, eight)| bits | packed(eight) << (8 * index))
}

/// The end of the last whole record in `bytes`, which start at a record.
///
/// This runs while other threads wait, so it avoids reading from the start. A lone quote after an ordinary character
/// either closes a cell or is ordinary itself: whatever came before, no quote is open after it.
pub(super) fn last_record_end(bytes: &[u8], separator: u8) -> Option<usize> {
    let last_line_end = memrchr(b'\n', bytes)?;
    let mut quotes = memrchr_iter(b'"', &bytes[..last_line_end]).peekable();
    if quotes.peek().is_none() {
        return Some(last_line_end + 1);
    }
    let ordinary = |byte: u8| byte != separator && byte != b'"' && !byte.is_ascii_whitespace();
    let certain = quotes.find(|&quote| quote > 0 && ordinary(bytes[quote - 1]) && bytes[quote + 1] != b'"');
    let end_after = |start: usize| {
        let mut splitter = Splitter::new(&bytes[start..], separator);
        while splitter.record(|_, _, _| {}) != Record::Unfinished {}
        (splitter.position > 0).then_some(start + splitter.position)
    };
    certain.and_then(|quote| end_after(quote - 1)).or_else(|| end_after(0))
}

/// The decoded cells of the next record, with what is not UTF-8 replaced.
pub(super) fn cells(splitter: &mut Splitter<'_>) -> (Vec<String>, Record) {
    let (bytes, mut cells) = (splitter.bytes, Vec::new());
    let record = splitter.record(|_, start, end| {
        cells.push(super::row::unquote(&String::from_utf8_lossy(&bytes[start..end])).into_owned());
    });
    (cells, record)
}
