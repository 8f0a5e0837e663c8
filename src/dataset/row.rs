//! A row as the readers hand it on: cells still in their file's syntax, decoded only when someone needs the text.

use std::borrow::Cow;

use super::error::Problem;
use crate::metrics::{self, Place};
use crate::text;

#[derive(Debug, Clone, Copy)]
pub(super) enum Syntax<'a> {
    Delimited {
        separator: u8,
        names: &'a [String],
    },
    Json,
    /// Already decoded.
    Plain,
}

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Cell<'a> {
    /// The cell and whatever follows it, so that a short cell can be loaded as one word.
    pub onward: &'a [u8],
    pub len: usize,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Row<'a> {
    pub truth: Cell<'a>,
    pub prediction: Cell<'a>,
    pub id: Cell<'a>,
    pub whole: &'a [u8],
    pub place: Place,
}

/// Takes the rows of one source, all in one syntax. Each thread has its own.
pub(super) trait Sink: Send {
    fn row(&mut self, row: &Row<'_>, syntax: &Syntax<'_>) -> Result<(), Problem>;

    /// The rows since the last call were the chunk with this index.
    fn end_chunk(&mut self, _index: u64) {}
}

impl<'a> Cell<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { onward: bytes, len: bytes.len() }
    }

    #[inline]
    pub fn within(bytes: &'a [u8], start: usize, end: usize) -> Self {
        Self { onward: &bytes[start..], len: end - start }
    }

    #[inline]
    pub fn bytes(self) -> &'a [u8] {
        &self.onward[..self.len]
    }

    /// What the cell says. A null or absent one is empty.
    pub fn text(self, syntax: &Syntax<'_>) -> Result<Cow<'a, str>, Problem> {
        let raw = str::from_utf8(self.bytes()).map_err(|_| Problem::Encoding)?;
        match syntax {
            Syntax::Plain => Ok(raw.into()),
            Syntax::Delimited { separator: b';', .. } => {
                let text = unquote(raw);
                Ok(with_decimal_point(&text).map_or(text, Cow::Owned))
            }
            Syntax::Delimited { .. } => Ok(unquote(raw)),
            // Python writes a missing value as NaN.
            Syntax::Json if matches!(raw, "" | "null" | "NaN") => Ok("".into()),
            Syntax::Json if raw.starts_with(['[', '{']) => Err(Problem::Nested),
            Syntax::Json if matches!(raw, "Infinity" | "-Infinity") => Ok(raw.into()),
            Syntax::Json => match serde_json::from_str(raw).map_err(|error| Problem::json(&error))? {
                serde_json::Value::String(text) => Ok(text.into()),
                _ => Ok(raw.into()),
            },
        }
    }

    /// The number in a cell that is not simply its digits. `role` names the cell in an error.
    #[cold]
    pub fn decoded_number(self, syntax: &Syntax<'_>, role: &'static str) -> Result<f64, Problem> {
        let text = self.text(syntax)?;
        let text = text.trim();
        let pointed = with_decimal_point(text);
        let grouped = text.trim_start_matches(['-', '+']).split_once(',');
        if pointed.is_some() && grouped.is_some_and(|(a, b)| a.len() <= 3 && !a.starts_with('0') && b.len() == 3) {
            return Err(Problem::AmbiguousComma(role));
        }
        metrics::number(pointed.as_deref().unwrap_or(text)).ok_or(Problem::NotANumber(role))
    }
}

/// A cell without its padding and quotes. One like `"Hello" she said` was never quoted, and stays whole.
pub(super) fn unquote(raw: &str) -> Cow<'_, str> {
    let cell = raw.trim();
    match cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(inner) if !inner.contains(['"', '\r']) => inner.into(),
        Some(inner) if !inner.split("\"\"").any(|part| part.contains('"')) => {
            text::unix_lines(inner).replace("\"\"", "\"").into()
        }
        _ => cell.into(),
    }
}

/// `1,5` as `1.5`; nothing for text that is not such a number.
fn with_decimal_point(text: &str) -> Option<String> {
    let (whole, fraction) = text.split_once(',')?;
    let pointed = format!("{whole}.{fraction}");
    (fraction.starts_with(|c: char| c.is_ascii_digit()) && metrics::number(&pointed).is_some()).then_some(pointed)
}
