//! Finds where the members of a JSON object start and end, without decoding them.
//!
//! It passes any bare word, since Python writes NaN. The cells that get scored are checked when they are decoded.

use std::ops::Range;

use serde::de::IgnoredAny;

const ONES: u64 = u64::MAX / 255;

/// The high bit of each byte that is below `limit`. Only the lowest set bit is sure, and only it is used.
#[inline(always)]
fn below(word: u64, limit: u8) -> u64 {
    word.wrapping_sub(ONES * u64::from(limit)) & !word & (ONES << 7)
}

#[inline(always)]
fn equal(word: u64, byte: u8) -> u64 {
    below(word ^ (ONES * u64::from(byte)), 1)
}

/// The first offset from `at` whose byte `stops` flags, eight bytes at a time. `stops` must flag a zero byte.
#[inline(always)]
fn find(bytes: &[u8], mut at: usize, stops: impl Fn(u64) -> u64) -> Option<usize> {
    loop {
        let rest = bytes.get(at..)?;
        let word = rest.first_chunk().copied().unwrap_or_else(|| std::array::from_fn(|i| *rest.get(i).unwrap_or(&0)));
        match stops(u64::from_le_bytes(word)) {
            0 => at += 8,
            flags => return Some(at + flags.trailing_zeros() as usize / 8),
        }
    }
}

/// The end of the value that starts at `start`. With `one_line`, a list or an object must end before the line does.
#[inline(always)]
pub(super) fn value_end(bytes: &[u8], start: usize, one_line: bool) -> Option<usize> {
    match bytes.get(start)? {
        b'"' => {
            let mut at = start + 1;
            loop {
                at = find(bytes, at, |word| equal(word, b'"') | equal(word, b'\\') | below(word, b' '))?;
                match bytes.get(at)? {
                    b'"' => return Some(at + 1),
                    b'\\' if *bytes.get(at + 1)? >= b' ' => at += 2,
                    _ => return None,
                }
            }
        }
        b'[' | b'{' => nested_end(bytes, start, one_line),
        _ => find(bytes, start, |word| equal(word, b',') | equal(word, b'}') | below(word, b'!'))
            .filter(|&end| end > start),
    }
}

fn nested_end(bytes: &[u8], start: usize, one_line: bool) -> Option<usize> {
    let mut values = serde_json::Deserializer::from_slice(&bytes[start..]).into_iter::<IgnoredAny>();
    values.next()?.ok()?;
    let end = start + values.byte_offset();
    (!one_line || !bytes[start..end].contains(&b'\n')).then_some(end)
}

/// The name of each member and where its value is, if `bytes` are one object.
pub(super) fn members(bytes: &[u8]) -> Option<(Vec<String>, Vec<Range<usize>>)> {
    let token = |at: usize| bytes.len() - bytes[at..].trim_ascii_start().len();
    let after = |at: usize, byte: u8| (bytes.get(token(at)) == Some(&byte)).then(|| token(token(at) + 1));
    let (mut names, mut values) = (Vec::new(), Vec::new());
    let mut at = after(0, b'{')?;
    while after(at, b'}').is_none() {
        let start = if names.is_empty() { at } else { after(at, b',')? };
        let name_end = value_end(bytes, start, false)?;
        names.push(serde_json::from_slice(&bytes[start..name_end]).ok()?);
        let start = after(name_end, b':')?;
        at = value_end(bytes, start, false)?;
        values.push(start..at);
    }
    (after(at, b'}')? == bytes.len()).then_some((names, values))
}
