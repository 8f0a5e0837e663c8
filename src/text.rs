//! Small operations on users' text.

use std::borrow::Cow;
use std::path::Path;
use std::{fs, io};

use sha2::{Digest, Sha256};

/// Decodes UTF-8, or the UTF-16 that a byte order mark announces. Other bytes become U+FFFD.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Reads a text file as an editor would.
pub fn read(path: &Path) -> io::Result<String> {
    Ok(decode(&fs::read(path)?).into_owned())
}

/// Turns CRLF into LF.
pub fn unix_lines(text: &str) -> Cow<'_, str> {
    if text.contains('\r') { text.replace("\r\n", "\n").into() } else { text.into() }
}

/// Makes text safe to print: colour sequences are dropped, and other control characters become visible.
pub fn printable(text: &str) -> Cow<'_, str> {
    let hidden = |c: char| c.is_control() && c != '\n' && c != '\t';
    if !text.contains(hidden) {
        return text.into();
    }
    let plain = anstream::adapter::strip_str(&unix_lines(text)).to_string();
    plain.chars().map(|c| if hidden(c) { char::REPLACEMENT_CHARACTER } else { c }).collect()
}

/// The first `limit` characters.
pub fn head(text: &str, limit: usize) -> &str {
    text.char_indices().nth(limit).map_or(text, |(end, _)| &text[..end])
}

/// The last `limit` lines.
pub fn last_lines(text: &str, limit: usize) -> &str {
    let text = text.trim_end();
    text.rmatch_indices('\n').nth(limit.saturating_sub(1)).map_or(text, |(start, _)| &text[start + 1..])
}

/// The candidate that `word` is most likely a misspelling of.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    candidates
        .into_iter()
        .map(|candidate| (strsim::normalized_damerau_levenshtein(&word, &candidate.to_lowercase()), candidate))
        .filter(|(likeness, _)| *likeness >= 0.5)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, candidate)| candidate)
}

/// "; did you mean `x`?", or nothing when no candidate is near.
pub fn suggestion<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    nearest(word, candidates).map(|near| format!("; did you mean `{near}`?")).unwrap_or_default()
}

/// "1 case", "2 cases".
pub fn count(n: usize, noun: &str) -> String {
    format!("{n} {noun}{}", if n == 1 { "" } else { "s" })
}

/// `length` hex digits that identify a sequence of parts, the same in every release.
pub fn digest<P: AsRef<[u8]>>(parts: impl IntoIterator<Item = P>, length: usize) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.as_ref().len() as u64).to_le_bytes());
        hasher.update(part);
    }
    let hash = hasher.finalize();
    let nibbles = hash.iter().flat_map(|byte| [byte >> 4, byte & 15]);
    nibbles.take(length).map(|nibble| char::from(b"0123456789abcdef"[usize::from(nibble)])).collect()
}

/// A unified diff with `context` lines around each change.
pub fn unified_diff(before: &str, after: &str, names: (&str, &str), context: usize) -> String {
    let diff = similar::TextDiff::configure().timeout(std::time::Duration::from_secs(2)).diff_lines(before, after);
    diff.unified_diff().context_radius(context).header(names.0, names.1).to_string()
}
