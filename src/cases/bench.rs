//! What every way of judging a case works with.

use std::path::Path;

use super::case::Case;
use super::fixtures::Fixtures;
use crate::config::Config;
use crate::manifest::Binding;
use crate::process::Request;
use crate::project::Project;
use crate::store::runs;
use crate::text;

pub const INTERRUPTED: &str = "The run was interrupted.";

pub struct Bench<'a> {
    pub project: &'a Project,
    pub config: &'a Config,
    pub run_id: &'a str,
    pub fixtures: Fixtures<'a>,
}

impl Bench<'_> {
    /// One of a binding's commands, in the copy at `dir`.
    pub fn request(&self, binding: &Binding, script: &str, dir: &Path) -> Request {
        Request::new(script, dir, &self.project.root, self.config.timeout_for(binding.timeout))
    }

    /// Stores a piece of a case's evidence, and returns its path from the project root.
    pub fn keep(&self, case: &Case, name: &str, content: &[u8]) -> Result<String, String> {
        let is_plain = case.id.len() < 200 && case.id.chars().all(|c| c.is_alphanumeric() || "-_/#".contains(c));
        let folder = if is_plain { case.id.clone() } else { text::file_name(&case.id) };
        let path = format!("{}/{folder}/{name}", runs::artifacts(self.run_id));
        runs::save_artifact(self.project, &path, content).map_err(|error| error.to_string())?;
        Ok(path)
    }
}
