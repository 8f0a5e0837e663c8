//! A plain call: one command that starts a test runner that we know.

use crate::process::quote;

/// Known by the command that users call it by. Each runner's file gives it a constant.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Runner(pub(super) &'static str);

/// Words are kept as they were written, so that bash still expands their globs and variables.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PlainCall {
    pub runner: Runner,
    /// Assignments, a launcher such as `python -m`, and the words that start the runner.
    pub head: Vec<String>,
    pub arguments: Vec<String>,
}

impl PlainCall {
    /// The call, with more arguments for the runner before and after the user's own.
    pub fn script(&self, before: &[&str], after: &[&str]) -> String {
        let quoted = |words: &[&str]| words.iter().map(|word| quote(word)).collect::<Vec<_>>();
        [self.head.clone(), quoted(before), self.arguments.clone(), quoted(after)].concat().join(" ")
    }
}
