//! How often an agent has been sent back to a red gate, so that it is not for ever.

use std::fs;
use std::path::PathBuf;

use crate::project::{DIR, Project};
use crate::sandbox::cache;
use crate::text;

const MOST_IN_A_ROW: usize = 3;

/// A file with one line for each reminder in a row, which identifies the problems that it told of.
pub struct Reminders(Option<PathBuf>);

impl Reminders {
    pub fn of(project: &Project, session: &str) -> Self {
        let folder = project.path(DIR).is_dir().then(|| cache::folder(project, "hooks")).flatten();
        Self(folder.map(|folder| folder.join(text::digest([session], 16))))
    }

    /// Whether to send the agent back. `was_sent_back` is the agent's own word on its present turn, if it gave one.
    pub fn remind(&self, problems: &str, was_sent_back: Option<bool>) -> bool {
        let past = self.0.as_ref().and_then(|file| fs::read_to_string(file).ok()).unwrap_or_default();
        let problems = text::digest([problems], 16);
        // An agent that returns with the same problems has chosen to report them.
        let has_answered = was_sent_back == Some(true) && past.lines().last().is_none_or(|last| last == problems);
        if has_answered || past.lines().count() >= MOST_IN_A_ROW {
            self.forget();
            return false;
        }
        let is_counted = self.0.as_ref().is_some_and(|file| fs::write(file, format!("{past}{problems}\n")).is_ok());
        is_counted || was_sent_back == Some(false)
    }

    pub fn forget(&self) {
        // Most often there is nothing to forget.
        let _ = self.0.as_ref().map(fs::remove_file);
    }
}
