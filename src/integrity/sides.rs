//! The gate's files on both sides of the change. The present side is what is on disk, whatever git makes of it.

use std::collections::BTreeMap;

use super::findings::Weakening;
use crate::git::{Change, GitError};
use crate::project::DIR;
use crate::record::FindingRule;
use crate::source::{Source, SourceError};

pub struct Sides<'a> {
    pub change: &'a Change,
    /// The files that the base has in `.ratchet`, and where links put their content.
    at_base: BTreeMap<String, String>,
}

/// A file at the base: absent, read, or not readable.
pub type Loaded<T> = Result<Option<T>, SourceError>;

impl<'a> Sides<'a> {
    pub fn new(change: &'a Change) -> Result<Self, GitError> {
        Ok(Self { change, at_base: change.repo.files_at(&change.base.commit, DIR)? })
    }

    pub fn base_has_a_gate(&self) -> bool {
        !self.at_base.is_empty()
    }

    pub fn base_has(&self, path: &str) -> bool {
        self.at_base.contains_key(path)
    }

    /// The base's files in a folder of `.ratchet`.
    pub fn base_files<'s>(&'s self, folder: &str) -> impl Iterator<Item = &'s str> + use<'s> {
        let prefix = format!("{folder}/");
        self.at_base.range(prefix.clone()..).map(|(path, _)| &**path).take_while(move |path| path.starts_with(&prefix))
    }

    /// Whether the file may differ from the base's.
    pub fn touched(&self, path: &str) -> bool {
        let changed = |path: &str| self.change.files.contains_key(path);
        let real = self.real(path);
        // The change lists nothing above the project root, nothing ignored, and nothing that a sparse checkout omits.
        let unlisted = real.starts_with("../")
            || (path.starts_with(".ratchet/") && self.base_has(path) != self.change.repo.root.join(path).exists());
        unlisted || changed(path) || changed(&real) || path.match_indices('/').any(|(end, _)| changed(&path[..end]))
    }

    fn real(&self, path: &str) -> String {
        let root = &self.change.repo.root;
        let through_link = || {
            let real = root.join(path).canonicalize().ok().filter(|_| !self.change.files.contains_key(path))?;
            Some(real.strip_prefix(root).ok()?.to_str()?.to_owned())
        };
        self.at_base.get(path).cloned().or_else(through_link).unwrap_or_else(|| path.to_owned())
    }

    pub fn now(&self, path: &str) -> Option<Vec<u8>> {
        std::fs::read(self.change.repo.root.join(path)).ok()
    }

    pub fn before(&self, paths: &[&str]) -> Result<Vec<Option<Vec<u8>>>, GitError> {
        let real: Vec<String> = paths.iter().map(|path| self.real(path)).collect();
        self.change.at_base(&real.iter().map(String::as_str).collect::<Vec<_>>())
    }

    /// A file of `.ratchet` as the base has it.
    pub fn load<T>(&self, path: &str, parse: impl Fn(Source) -> Result<T, SourceError>) -> Result<Loaded<T>, GitError> {
        let bytes = match self.base_has(path) {
            false => None,
            true if self.touched(path) => self.before(&[path])?.remove(0),
            true => self.now(path),
        };
        Ok(bytes.map(|bytes| parse(Source::new(path, &bytes)?)).transpose())
    }

    /// The finding for a file that the base cannot read, if the change has edited it.
    pub fn unreadable(&self, error: &SourceError) -> Option<Weakening> {
        let message = "this file cannot be read at the base, so the edit cannot be compared; it may be the repair";
        let weakening = Weakening::new(FindingRule::BaseUnreadable, &error.path, message.to_owned());
        let state = crate::text::digest(self.now(&error.path).as_deref().map(crate::text::comparable), 16);
        self.touched(&error.path).then(|| Weakening { before: Some(error.to_string()), state, ..weakening })
    }
}
