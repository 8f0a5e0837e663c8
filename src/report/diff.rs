//! Tells the lines of a unified diff apart, for the formats that colour them.

pub enum Part {
    Heading,
    Added,
    Removed,
    Plain,
}

pub fn is_diff(content: &str) -> bool {
    ["--- ", "@@", "diff "].iter().any(|start| content.starts_with(start))
}

/// Each line with its part. Text that is no diff is all plain.
pub fn parts(content: &str) -> impl Iterator<Item = (Part, &str)> {
    let is_diff = is_diff(content);
    let part = move |line: &str| match line.as_bytes() {
        _ if !is_diff => Part::Plain,
        [b'@', b'@', ..] | [b'-', b'-', b'-', b' ', ..] | [b'+', b'+', b'+', b' ', ..] => Part::Heading,
        [b'+', ..] => Part::Added,
        [b'-', ..] => Part::Removed,
        _ => Part::Plain,
    };
    content.lines().map(move |line| (part(line), line))
}
