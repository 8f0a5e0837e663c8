//! `.ratchet/cache`: what only saves time.

use std::fs;
use std::path::PathBuf;

use crate::git::Repo;
use crate::project::{CACHE, Project};

/// The cache's folder for `topic`. None if it cannot be made, or if a change could have brought its content.
pub fn folder(project: &Project, topic: &str) -> Option<PathBuf> {
    let cache = project.path(CACHE);
    if cache.symlink_metadata().is_ok() {
        let repo = Repo::around(&project.root).ok()?;
        let tracked = repo.map_or(Ok(Vec::new()), |repo| repo.fields(&["ls-files", "-z", "--", CACHE])).ok()?;
        if !tracked.is_empty() || cache.is_symlink() {
            return None;
        }
    }
    fs::create_dir_all(cache.join(topic)).ok()?;
    fs::write(cache.join(".gitignore"), "*\n").ok()?;
    Some(cache.join(topic))
}
