//! Strict YAML: every error names its file and line.

mod document;
mod locate;
mod scalars;
mod strict;
mod tree;
mod wording;

pub use document::{Document, Node};
pub use scalars::{Glob, Globs, Text, Timeout};
