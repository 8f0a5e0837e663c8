//! Colours for the terminal. The output stream strips them where they are not wanted.

use anstyle::{AnsiColor, Style};

use super::diff::{Part, parts};
use crate::text;

pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();
pub const DOUBTFUL: Style = AnsiColor::Yellow.on_default();
pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();
pub const PLAIN: Style = Style::new();

/// Users' text in a style, with nothing left in it that a terminal would obey.
pub fn paint(style: Style, content: &str) -> String {
    format!("{style}{}{style:#}", text::printable(content))
}

/// At most `limit` lines, indented, and coloured if they are a diff.
pub fn block(content: &str, indent: usize, limit: usize) -> String {
    let line = |(part, line)| {
        let style = match part {
            Part::Heading => FAINT,
            Part::Added => GOOD,
            Part::Removed => BAD,
            Part::Plain => PLAIN,
        };
        format!("{:indent$}{}\n", "", paint(style, text::head(line, 400)))
    };
    let mut lines: String = parts(content).take(limit).map(line).collect();
    let more = content.lines().count().saturating_sub(limit);
    if more > 0 {
        lines += &format!("{:indent$}{}\n", "", paint(FAINT, &format!("… {}", text::count(more, "more line"))));
    }
    lines
}
