//! Reads typed values out of a YAML file.

use std::sync::LazyLock;

use regex::Regex;
use serde::de::{DeserializeOwned, value::MapDeserializer};
use serde_json::Value;
use serde_path_to_error::Segment;

use super::locate::{self, Step};
use super::strict::Strict;
use super::tree;
use super::wording::{error_in_text, plain_words, syntax_error};
use crate::source::{Source, SourceError};
use crate::text;

pub struct Document<'a> {
    source: &'a Source,
    value: Value,
}

impl<'a> Document<'a> {
    pub fn parse(source: &'a Source) -> Result<Self, SourceError> {
        if let Some(line) = misplaced_hard_space(&source.text) {
            return Err(source.error(Some(line), "this line has a no-break space (U+00A0); type a plain space"));
        }
        let value = tree::parse(&source.text).map_err(|error| syntax_error(source, &error))?;
        if let Some(line) = tree::first_tag(&source.text) {
            let message = "YAML tags such as `!!str` are not allowed; remove the tag, or put the value in quotes";
            return Err(error_in_text(source, Some(line), message.to_owned()));
        }
        Ok(Self { source, value })
    }

    pub fn root(&self) -> Node<'_> {
        Node { source: self.source, value: &self.value, path: Vec::new(), subject: None }
    }
}

/// The first line with a no-break space in its indentation or after its key. Text pasted from a web page has them,
/// and YAML takes them for letters.
fn misplaced_hard_space(text: &str) -> Option<usize> {
    static MISPLACED: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^[ -]*([^\s#]\S*:)?\u{a0}").unwrap());
    text.contains('\u{a0}').then(|| Some(text.lines().position(|line| MISPLACED.is_match(line))? + 1))?
}

/// A value and the way to it.
#[derive(Clone)]
pub struct Node<'a> {
    source: &'a Source,
    pub value: &'a Value,
    path: Vec<Step>,
    /// What errors call the entry around this value, and how many steps of `path` lead to that entry.
    subject: Option<(String, usize)>,
}

impl<'a> Node<'a> {
    fn child(&self, step: Step, value: &'a Value) -> Self {
        let path = self.path.iter().cloned().chain([step]).collect();
        Self { source: self.source, value, path, subject: self.subject.clone() }
    }

    /// Makes errors at or below this node name `subject`.
    pub fn named(self, subject: String) -> Self {
        Self { subject: Some((subject, self.path.len())), ..self }
    }

    pub fn get(&self, key: &str) -> Option<Self> {
        self.value.get(key).map(|value| self.child(Step::Key(key.to_owned()), value))
    }

    /// The entries of a mapping. An empty value has none.
    pub fn entries(&self) -> Result<Vec<(&'a str, Self)>, SourceError> {
        match self.value {
            Value::Null => Ok(Vec::new()),
            Value::Object(map) => {
                Ok(map.iter().map(|(k, v)| (k.as_str(), self.child(Step::Key(k.clone()), v))).collect())
            }
            _ => Err(self.error("expected a mapping of `key: value` lines")),
        }
    }

    pub fn items(&self) -> Result<Vec<Self>, SourceError> {
        let items = self.value.as_array().ok_or_else(|| self.error("expected a list; write `[]` for an empty one"))?;
        Ok(items.iter().enumerate().map(|(index, value)| self.child(Step::Index(index), value)).collect())
    }

    pub fn line(&self) -> Option<usize> {
        locate::line(&self.source.text, &self.path)
    }

    pub fn error(&self, message: impl AsRef<str>) -> SourceError {
        let (subject, depth) = self.subject.as_ref().map_or((String::new(), 0), |(s, n)| (format!("{s}: "), *n));
        let keys: Vec<&str> = self.path[depth..]
            .iter()
            .filter_map(|step| if let Step::Key(key) = step { Some(&**key) } else { None })
            .collect();
        let place = if keys.is_empty() { String::new() } else { format!("`{}`: ", keys.join(".")) };
        self.source.error(self.line(), format!("{subject}{place}{}", message.as_ref()))
    }

    /// An error at `key`, or at this node when the key is absent.
    pub fn error_at(&self, key: &str, message: impl AsRef<str>) -> SourceError {
        self.get(key).as_ref().unwrap_or(self).error(message)
    }

    pub fn read<T: DeserializeOwned>(&self) -> Result<T, SourceError> {
        serde_path_to_error::deserialize(Strict(self.value)).map_err(|error| self.reword(&error, &[]))
    }

    /// Reads this mapping without the `shared` keys, which the caller reads for every kind of entry.
    pub fn read_without<T: DeserializeOwned>(&self, shared: &[&str]) -> Result<T, SourceError> {
        let own = self.value.as_object().into_iter().flatten().filter(|(key, _)| !shared.contains(&key.as_str()));
        let deserializer = MapDeserializer::new(own.map(|(key, value)| (key.as_str(), Strict(value))));
        serde_path_to_error::deserialize(deserializer).map_err(|error| self.reword(&error, shared))
    }

    /// The `kind` of this entry, which decides what its other keys are.
    pub fn kind<T: DeserializeOwned>(&self) -> Result<T, SourceError> {
        let keys = self.entries()?;
        self.get("kind").map(|kind| kind.read()).unwrap_or_else(|| {
            Err(match text::nearest("kind", keys.iter().map(|(key, _)| *key)).filter(|key| *key != "id") {
                Some(near) => self.error_at(near, "unknown key; did you mean `kind`?"),
                None => self.error("`kind` is missing"),
            })
        })
    }

    fn reword(&self, error: &serde_path_to_error::Error<serde_json::Error>, shared: &[&str]) -> SourceError {
        let mut at = self.clone();
        for segment in error.path() {
            let next = match segment {
                Segment::Map { key } => at.get(key),
                Segment::Seq { index } => at.value.get(index).map(|value| at.child(Step::Index(*index), value)),
                _ => None,
            };
            at = next.unwrap_or(at);
        }
        let shared = if at.path.len() <= self.path.len() + 1 { shared } else { &[] };
        at.error(plain_words(&error.inner().to_string(), at.value, shared))
    }
}
