//! The files of a folder in a commit, as a program that walked a checkout would find them.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use super::repo::{GitError, Repo};

/// Links that lead to links are followed this far.
const LINK_DEPTH: usize = 8;

impl Repo {
    /// Each file at or under `path`, and the path that holds its content: its own, unless a link leads to it.
    pub fn files_at(&self, commit: &str, path: &str) -> Result<BTreeMap<String, String>, GitError> {
        self.walk(commit, path, LINK_DEPTH)
    }

    fn walk(&self, commit: &str, path: &str, depth: usize) -> Result<BTreeMap<String, String>, GitError> {
        let (mut files, mut links) = (BTreeMap::new(), Vec::new());
        let entries = self.fields(&["ls-tree", "-r", "-z", commit, "--", path])?;
        for (facts, path) in entries.iter().filter_map(|entry| entry.split_once('\t')) {
            if facts.starts_with("120000") {
                links.push(path);
            } else if facts.starts_with("160000") && self.nested(path).is_some() {
                let (submodule, pinned) = self.submodule(commit, path).ok_or_else(|| lacks_base(path))?;
                let inside = submodule.walk(&pinned, ".", depth)?;
                files.extend(inside.iter().map(|(file, real)| (format!("{path}/{file}"), format!("{path}/{real}"))));
            } else {
                files.insert(path.to_owned(), path.to_owned());
            }
        }
        for (link, target) in links.iter().zip(self.read_at(commit, &links)?).filter(|_| depth > 0) {
            let Some(target) = self.resolve(link, &String::from_utf8_lossy(&target.unwrap_or_default())) else {
                continue;
            };
            let reached = self.walk(commit, &target, depth - 1)?.into_iter();
            files.extend(
                reached.filter_map(|(file, real)| Some((format!("{link}{}", file.strip_prefix(&target)?), real))),
            );
        }
        Ok(files)
    }

    /// Where a link leads. None if it leaves the repository, or leads to a folder around itself.
    fn resolve(&self, link: &str, target: &str) -> Option<String> {
        let target = self.tracked_name(&self.root.join(link).with_file_name(target))?;
        (!target.is_empty() && !target.ends_with("../") && !Path::new(link).starts_with(&target)).then_some(target)
    }

    /// What git calls an absolute path, from the project root. None outside the repository.
    pub fn tracked_name(&self, path: &Path) -> Option<String> {
        let mut full = PathBuf::new();
        for part in path.components() {
            match part {
                Component::ParentDir => drop(full.pop()),
                _ => full.push(part),
            }
        }
        let (up, shared) = self.root.ancestors().enumerate().find(|(_, folder)| full.starts_with(folder))?;
        let down = full.strip_prefix(shared).ok().and_then(Path::to_str)?;
        shared.starts_with(&self.top).then(|| "../".repeat(up) + down)
    }
}

/// A submodule that this clone cannot show as the base had it.
pub fn lacks_base(folder: &str) -> GitError {
    let fetch = format!("git -C {} fetch --depth=2147483647 origin", crate::process::quote(folder));
    GitError(format!("the submodule {folder} lacks the commit that the base pins; run `{fetch}`"))
}
