//! Words the libraries' errors for the person who wrote the file.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::tree;
use crate::source::{Source, SourceError};
use crate::text;

pub fn syntax_error(source: &Source, error: &serde_yaml::Error) -> SourceError {
    static POSITION: LazyLock<Regex> = LazyLock::new(|| Regex::new(r" at line \d+ column \d+").unwrap());
    // A key, and then a value that YAML takes for a list, a mapping, an alias or a quoted text.
    static MARKED: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"^[ -]*\w+: +([\[{"'*&@`%])"#).unwrap());
    let line = error.location().map(|location| location.line());
    let written = line.and_then(|line| source.text.lines().nth(line - 1)).unwrap_or_default();
    let message = POSITION.replace_all(&error.to_string(), "").into_owned();
    let message = if written.trim_start_matches(' ').starts_with('\t') {
        "YAML cannot be indented with tabs; use spaces".to_owned()
    } else if written.starts_with("```") {
        "this is a Markdown code fence; remove it, and the one at the end".to_owned()
    } else if tree::is_too_deep(error) {
        "it is nested past the limit of 128 levels".to_owned()
    } else if message.contains("repetition limit") {
        "its aliases expand past the limit of 2 million nodes, or 100 times its size; use fewer aliases".to_owned()
    } else if message.contains("mapping values are not allowed") {
        format!("{message}; put a value that holds `: ` in quotes, and check the indentation")
    } else if message.contains("more than one document") {
        let mut content = (1..).zip(source.text.lines()).filter(|(_, line)| !line.starts_with(['#', '%']));
        content.find(|(_, line)| !line.trim().is_empty());
        let second = content.find(|(_, line)| line.starts_with("---")).map(|(number, _)| number);
        return source.error(second, "a file holds one YAML document; remove the `---` between them");
    } else if let Some(marked) = MARKED.captures(written).filter(|_| message.contains(", while ")) {
        format!("{message}; if this value is text that begins with {}, put all of it in quotes", &marked[1])
    } else {
        message
    };
    error_in_text(source, line, message)
}

pub fn error_in_text(source: &Source, line: Option<usize>, message: String) -> SourceError {
    let above: Vec<&str> = source.text.lines().take(line.unwrap_or(0)).collect();
    match id_around(&above).filter(|id| !message.starts_with(&format!("{id}."))) {
        Some(id) => source.error(line, format!("in `{id}`: {message}")),
        None => source.error(line, message),
    }
}

/// The id of the case or list item that holds the last of `lines`. A file that does not parse has no tree to ask.
fn id_around<'a>(lines: &[&'a str]) -> Option<&'a str> {
    static CASE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"^ *["']?([^\s#"']+#[^\s"']+)["']?:"#).unwrap());
    let case = lines.iter().rev().find_map(|line| Some(CASE.captures(line)?.get(1)?.as_str()));
    let item = &lines[lines.iter().rposition(|line| line.trim_start().starts_with("- ")).unwrap_or(lines.len())..];
    case.or(item.iter().find_map(|line| line.trim_start_matches([' ', '-']).strip_prefix("id: "))).map(str::trim)
}

/// Turns serde's message into one that a person who has never seen Rust can act on.
pub fn plain_words(message: &str, found: &Value, shared: &[&str]) -> String {
    let mut quoted = message.split('`').skip(1).step_by(2);
    if message.starts_with("unknown field") || message.starts_with("unknown variant") {
        let is_key = message.starts_with("unknown field");
        let word = quoted.next().unwrap_or_default();
        let valid: Vec<&str> = shared.iter().copied().filter(|_| is_key).chain(quoted).collect();
        let what = if is_key { "unknown key".to_owned() } else { format!("unknown value `{word}`") };
        return match text::nearest(word, valid.iter().copied()) {
            Some(near) => format!("{what}; did you mean `{near}`?"),
            None => format!("{what}; use one of: {}", valid.join(", ")),
        };
    }
    if message.starts_with("missing field") {
        return format!("`{}` is missing", quoted.next().unwrap_or_default());
    }
    let Some((_, expected)) = message.rsplit_once(", expected ").filter(|_| message.starts_with("invalid ")) else {
        return message.to_owned();
    };
    let expected = match expected {
        "a boolean" => "true or false",
        "a string" | "string or map" => "text",
        "a sequence" => "a list, such as [a, b]",
        "f64" => "a number",
        "i32" => "a whole number",
        "usize" | "u64" | "u32" => "a whole number from 0",
        _ if expected.starts_with("a nonzero") => "a whole number from 1",
        _ if expected.starts_with("struct ") || expected == "a map" => "a mapping of `key: value` lines",
        _ => expected,
    };
    let (found, remedy) = match found {
        Value::Null => ("nothing".to_owned(), ""),
        Value::Array(_) => ("a list".to_owned(), if expected == "text" { "; put it in quotes" } else { "" }),
        Value::Object(_) => ("a mapping".to_owned(), ""),
        Value::String(text) if serde_json::from_str::<Value>(text).is_ok() => {
            (found.to_string(), "; remove the quotes")
        }
        Value::Bool(_) | Value::Number(_) if expected == "text" => (found.to_string(), "; put it in quotes"),
        _ => (found.to_string(), ""),
    };
    format!("expected {expected}, found {found}{remedy}")
}
