//! Lines up cells in a terminal.

use std::fmt::Write;

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use crate::text;

const WIDEST: usize = 90;

pub struct Cell {
    text: String,
    style: Style,
    right: bool,
}

impl Cell {
    /// Text that may be a user's: it stays on its line and sends the terminal no command.
    pub fn text(text: impl AsRef<str>) -> Self {
        let text = shorten(&text::printable(text.as_ref()).replace(['\n', '\t'], " "), WIDEST);
        Self { text, style: Style::new(), right: false }
    }

    pub fn number(number: impl ToString) -> Self {
        Self { right: true, ..Self::text(number.to_string()) }
    }

    pub fn styled(self, style: Style) -> Self {
        Self { style, ..self }
    }
}

/// At most `limit` characters.
pub fn shorten(text: &str, limit: usize) -> String {
    if text::head(text, limit).len() < text.len() {
        format!("{}…", text::head(text, limit - 1))
    } else {
        text.to_owned()
    }
}

/// Each heading is aligned like the cells under it. A column with nothing in it is left out.
pub fn table<H: AsRef<str>>(headings: impl IntoIterator<Item = H>, rows: Vec<Vec<Cell>>) -> String {
    let heading = |(column, heading): (usize, H)| {
        let right = rows.iter().any(|row| row[column].right);
        Cell { right, ..Cell::text(heading).styled(Style::new().bold()) }
    };
    let headings: Vec<Cell> = headings.into_iter().enumerate().map(heading).collect();
    let widths: Vec<usize> = (0..headings.len())
        .map(|column| match rows.iter().map(|row| row[column].text.width()).max() {
            None | Some(0) => 0,
            Some(widest) => widest.max(headings[column].text.width()),
        })
        .collect();
    let mut text = String::new();
    for row in [&headings].into_iter().chain(&rows).filter(|_| !rows.is_empty()) {
        for (Cell { text: cell, style, right }, width) in row.iter().zip(&widths).filter(|(_, width)| **width > 0) {
            let padding = " ".repeat(width - cell.width());
            let (before, after) = if *right { (&*padding, "") } else { ("", &*padding) };
            let style = if cell.is_empty() { Style::new() } else { *style };
            let _ = write!(text, "{before}{style}{cell}{style:#}{after}  ");
        }
        text.truncate(text.trim_end_matches(' ').len());
        text.push('\n');
    }
    text
}
