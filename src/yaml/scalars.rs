//! Values that check themselves as they are read.

use std::fmt;
use std::ops::Deref;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Text that is not blank.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(inline)]
pub struct Text(String);

impl TryFrom<String> for Text {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        if text.trim().is_empty() { Err("must not be empty") } else { Ok(Self(text)) }
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A time limit with its unit, such as `90s` or `10m`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(try_from = "serde_json::Value")]
#[schemars(with = "String", inline)]
pub struct Timeout(pub Duration);

impl TryFrom<serde_json::Value> for Timeout {
    type Error = String;

    fn try_from(value: serde_json::Value) -> Result<Self, String> {
        let parsed = value.as_str().and_then(|text| text.trim().parse::<jiff::SignedDuration>().ok());
        let positive = parsed.filter(|duration| duration.is_positive()).map(|duration| Self(duration.unsigned_abs()));
        positive.ok_or_else(|| format!("{value} is not a time limit; write a number and a unit, such as 90s or 10m"))
    }
}

/// A pattern for paths from the project root. `*` stays within a folder, `**` crosses folders, and a folder's name
/// stands for all that it holds.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(inline)]
pub struct Glob(String);

impl Glob {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    fn compile(&self) -> Result<[globset::Glob; 2], globset::Error> {
        let pattern = self.0.trim_start_matches("./").trim_matches('/');
        let pattern = if matches!(pattern, "." | "") { "**" } else { pattern };
        let compile = |pattern: &str| globset::GlobBuilder::new(pattern).literal_separator(true).build();
        Ok([compile(pattern)?, compile(&format!("{pattern}/**"))?])
    }
}

impl TryFrom<String> for Glob {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let glob = Self(Text::try_from(text)?.trim().to_owned());
        glob.compile().map_err(|error| error.to_string())?;
        Ok(glob)
    }
}

/// Several globs, ready to match.
pub struct Globs(globset::GlobSet);

impl Globs {
    pub fn new<'a>(globs: impl IntoIterator<Item = &'a Glob>) -> Self {
        let compiled = globs.into_iter().flat_map(|glob| glob.compile().expect("checked when it was read"));
        Self(globset::GlobSet::new(compiled).expect("each glob compiles"))
    }

    pub fn matches(&self, path: &str) -> bool {
        self.0.is_match(path)
    }
}
