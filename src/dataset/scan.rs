//! Tells a source's format from its first bytes, and runs the reader for it.

use std::io::{self, Cursor, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::chunks::{Chunks, Plan, ROW_LIMIT};
use super::columns::Wanted;
use super::delimited::Header;
use super::error::{Fault, Problem};
use super::objects::Objects;
use super::row::Sink;
use super::{document, json, split};

const HEAD: usize = 64 << 10;

/// Feeds every row to a sink from `new_sink`, and returns the sinks: one for each thread that took part.
pub(super) fn scan<S: Sink>(
    reader: impl Read + Send,
    wanted: Wanted<'_>,
    plan: Plan,
    new_sink: impl Fn() -> S + Sync,
) -> Result<Vec<S>, Fault> {
    let mut text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(reader);
    let (mut head, ended) = read_head(&mut text)?;
    // Excel's "Macintosh" formats end lines in a lone carriage return.
    let first_break = &head[memchr::memchr2(b'\r', b'\n', &head).unwrap_or(head.len())..];
    let lone_returns = first_break.iter().find(|&&byte| byte != b'\r').is_some_and(|&byte| byte != b'\n');
    if lone_returns {
        end_lines_in_feeds(&mut head);
    }
    let rest = Rest { text, lone_returns, ended };
    let length = head.len();
    head.extend(ended.then_some(b'\n'));
    let format = Format::of(&head, wanted);
    head.truncate(length);

    let mut head = Cursor::new(head);
    match format? {
        Format::Document => document::read(head.chain(rest), wanted, new_sink()),
        Format::Lines => {
            let chunks = Chunks::new(head.chain(rest), 1, |bytes| memchr::memrchr(b'\n', bytes).map(|end| end + 1));
            Objects::finish(chunks.share(plan, || Objects::new(wanted, new_sink()), Objects::lines)?)
        }
        Format::Delimited(header) => {
            head.set_position(header.body.0 as u64);
            let boundary = |bytes: &[u8]| split::last_record_end(bytes, header.separator);
            Chunks::new(head.chain(rest), header.body.1, boundary)
                .share(plan, new_sink, |sink, chunk| header.read(chunk, sink).map(|()| sink.end_chunk(chunk.index)))
        }
    }
}

/// Enough bytes to hold the first line with something on it, and whether they are all there is.
fn read_head(text: &mut impl Read) -> io::Result<(Vec<u8>, bool)> {
    let mut head = Vec::with_capacity(HEAD);
    loop {
        let more = head.len().max(HEAD);
        let ended = text.take(more as u64).read_to_end(&mut head)? < more;
        if ended || head.len() >= ROW_LIMIT || memchr::memchr2(b'\r', b'\n', head.trim_ascii()).is_some() {
            return Ok((head, ended));
        }
    }
}

enum Format {
    Delimited(Header),
    Lines,
    Document,
}

impl Format {
    fn of(head: &[u8], wanted: Wanted<'_>) -> Result<Self, Fault> {
        let text = head.trim_ascii();
        if !starts_json(text) {
            return Header::find(head, wanted).map(Self::Delimited).map_err(|fault| {
                let mut later_lines = memchr::memchr_iter(b'\n', text).take(10).map(|end| &text[end..]);
                if head.contains(&0) {
                    Problem::Binary.into()
                } else if later_lines.any(starts_json) {
                    Problem::Preamble.into()
                } else {
                    fault
                }
            });
        }
        let first_line = &text[..memchr::memchr(b'\n', text).unwrap_or(text.len())];
        let is_row = json::members(first_line).is_some_and(|(names, values)| {
            let scalars = names.iter().zip(values).filter(|(_, value)| !b"[{".contains(&first_line[value.start]));
            let scalar_names: Vec<String> = scalars.map(|(name, _)| name.clone()).collect();
            first_line.len() < text.len() || wanted.pick(&scalar_names).is_ok()
        });
        Ok(if is_row { Self::Lines } else { Self::Document })
    }
}

/// It takes two characters to tell, since a title such as `[draft]` is not JSON.
fn starts_json(text: &[u8]) -> bool {
    let opening: Vec<u8> = text.iter().copied().filter(|byte| !byte.is_ascii_whitespace()).take(2).collect();
    matches!(opening[..], [b'[', b'{' | b'[' | b']'] | [b'{', b'"' | b'}' | b'\''] | [b'[' | b'{'])
}

/// What follows the head.
struct Rest<R> {
    text: R,
    lone_returns: bool,
    /// A terminal that has signalled its end would wait for another if asked again.
    ended: bool,
}

impl<R: Read> Read for Rest<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = if self.ended { 0 } else { self.text.read(buffer)? };
        if self.lone_returns {
            end_lines_in_feeds(&mut buffer[..count]);
        }
        Ok(count)
    }
}

fn end_lines_in_feeds(bytes: &mut [u8]) {
    bytes.iter_mut().for_each(|byte| *byte = if *byte == b'\r' { b'\n' } else { *byte });
}
