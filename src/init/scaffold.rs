//! Writes the files of a new project, and keeps a list of them.

use std::fs;
use std::path::Path;

use crate::project::{CONFIGS, FEATURES, FIXTURES, MANIFEST, METRICS_DB, Project, RUNS, SPECS};
use crate::store::{StoreError, write_atomically};
use crate::text;

const CONFIG: &str = "\
schema: ratchet
# eval:
#   timeout: 10m          # for each command
#   jobs: 4               # default: the CPU count
#   skip: [\"features/legacy/*\"]
#   protect: [\"scripts/**\"]   # files that a change may not edit without sign-off
";

pub struct Scaffold {
    pub project: Project,
    /// Paths from the project root.
    pub written: Vec<String>,
    pub kept: Vec<String>,
}

impl Scaffold {
    /// The folders, the config, the ignore lines, and `manifest` unless there is one.
    pub fn create(root: &Path, manifest: &str) -> Result<Self, StoreError> {
        let failed = |error| StoreError::Write { path: root.display().to_string(), error };
        [FEATURES, SPECS, FIXTURES]
            .iter()
            .try_for_each(|folder| fs::create_dir_all(root.join(folder)))
            .map_err(failed)?;
        let project = Project { root: root.canonicalize().map_err(failed)? };
        let mut scaffold = Self { project, written: Vec::new(), kept: Vec::new() };
        scaffold.file(MANIFEST, manifest)?;
        scaffold.file(CONFIGS.into_iter().find(|name| root.join(name).exists()).unwrap_or(CONFIGS[0]), CONFIG)?;
        scaffold.ignore(&[&format!("{RUNS}/"), &format!("{METRICS_DB}*")])?;
        Ok(scaffold)
    }

    /// Writes a file unless it is there.
    pub fn file(&mut self, path: &str, content: &str) -> Result<(), StoreError> {
        if self.project.path(path).symlink_metadata().is_ok() {
            self.kept.push(path.to_owned());
            return Ok(());
        }
        self.written.push(path.to_owned());
        write_atomically(&self.project.path(path), content.as_bytes())
    }

    fn ignore(&mut self, lines: &[&str]) -> Result<(), StoreError> {
        let path = self.project.path(".gitignore");
        let mut content = match fs::read(&path) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => Vec::new(),
            content => content.map_err(|error| StoreError::Write { path: ".gitignore".to_owned(), error })?,
        };
        let present = text::decode(&content).into_owned();
        let missing: Vec<_> =
            lines.iter().filter(|line| !present.lines().any(|other| other.trim() == **line)).collect();
        if missing.is_empty() {
            return Ok(());
        }
        let end = if present.contains("\r\n") { "\r\n" } else { "\n" };
        if !present.is_empty() && !present.ends_with('\n') {
            content.extend(end.bytes());
        }
        content.extend(missing.iter().flat_map(|line| line.bytes().chain(end.bytes())));
        self.written.push(".gitignore".to_owned());
        write_atomically(&path, &content)
    }
}
