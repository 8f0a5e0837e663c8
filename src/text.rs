//! Small operations on users' text.

use std::borrow::Cow;
use std::collections::HashSet;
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
    let word = head(word, 300).to_lowercase();
    candidates
        .into_iter()
        .map(|candidate| {
            (strsim::normalized_damerau_levenshtein(&word, &head(candidate, 300).to_lowercase()), candidate)
        })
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

/// "250ms", "1.5s", "10m 3s".
pub fn duration(duration: std::time::Duration) -> String {
    match duration.as_millis() {
        millis @ ..1000 => format!("{millis}ms"),
        millis @ ..60_000 => format!("{}s", (millis / 100) as f64 / 10.0),
        millis if millis % 60_000 < 1000 => format!("{}m", millis / 60_000),
        millis => format!("{}m {}s", millis / 60_000, millis % 60_000 / 1000),
    }
}

/// An id as one file name, which cannot reach outside its folder. Different ids get different names.
pub fn file_name(id: &str) -> String {
    let plain = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
    if id.chars().all(plain) && (1..100).contains(&id.len()) {
        return id.to_owned();
    }
    let readable: String = id.chars().take(80).map(|c| if plain(c) { c } else { '_' }).collect();
    format!("{readable}.{}", digest([id], 8))
}

/// The word that stands for an enum's variant in files and in JSON.
pub fn name(variant: &impl serde::Serialize) -> String {
    serde_json::to_value(variant).ok().and_then(|value| value.as_str().map(str::to_owned)).unwrap_or_default()
}

/// A file's content without what an editor or a checkout may change: its encoding, its line ends, and the white
/// space around it. Bytes that are not text stay as they are.
pub fn comparable(bytes: &[u8]) -> Vec<u8> {
    use bstr::ByteSlice;
    let (decoded, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    let bytes = if malformed { bytes } else { decoded.as_bytes() };
    bytes.trim().replace("\r\n", "\n")
}

/// The candidate that has most of the lines of `text`, if one has over half. This is how a renamed file is known.
pub fn most_alike(text: &str, candidates: &[impl AsRef<str>]) -> Option<usize> {
    let lines: HashSet<&str> = text.lines().collect();
    let shared = |other: &str| other.lines().collect::<HashSet<_>>().intersection(&lines).count();
    let (count, index) = candidates.iter().enumerate().map(|(index, other)| (shared(other.as_ref()), index)).max()?;
    (count * 2 > lines.len()).then_some(index)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_alike_if_it_has_over_half_of_the_lines() {
        let text = "a\nb\nc\nd\ne\nf\n";
        assert_eq!(most_alike(text, &["a\nb\nc\nx\n", "a\na\na\na\n"]), None);
        assert_eq!(most_alike(text, &["a\r\nb\r\nc\r\nd\r\ne", "a\nb\nc\nd"]), Some(0));
        assert_eq!(most_alike(text, &["", "d\nc\nb\na\nx\ny\nz\nw\n"]), Some(1));
    }
}
