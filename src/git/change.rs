//! Everything between the base and the working tree.

use std::collections::{BTreeMap, BTreeSet};

use super::base::find_base;
use super::repo::{GitError, Repo};
use crate::record::Base;
use crate::text;

#[derive(Debug, Clone)]
pub struct Change {
    pub repo: Repo,
    pub base: Base,
    /// In the project, by path. A moved file is one that is gone and one that is new.
    pub files: BTreeMap<String, ChangedFile>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ChangedFile {
    Added,
    Edited,
    Deleted,
}

impl Change {
    /// None before the first commit.
    pub fn find(repo: &Repo, named_base: Option<&str>) -> Result<Option<Self>, GitError> {
        let Some(base) = find_base(repo, named_base)? else { return Ok(None) };
        let files = changed_since(repo, &base.commit)?;
        Ok(Some(Self { repo: repo.clone(), base, files }))
    }

    /// With the base's files that commands have edited or deleted since the change was found.
    pub fn with_later_edits(&self) -> Result<Self, GitError> {
        let mut files = changed_since(&self.repo, &self.base.commit)?;
        files.retain(|_, kind| *kind != ChangedFile::Added);
        files.extend(self.files.clone());
        Ok(Self { repo: self.repo.clone(), base: self.base.clone(), files })
    }

    pub fn at_base(&self, paths: &[&str]) -> Result<Vec<Option<Vec<u8>>>, GitError> {
        self.repo.read_at(&self.base.commit, paths)
    }

    /// The lines, from 1, that the change wrote in each file that is `wanted`. Moving a file writes none.
    pub fn written_lines(&self, wanted: impl Fn(&str) -> bool) -> Result<BTreeMap<String, BTreeSet<usize>>, GitError> {
        let extension = |path: &str| path.rsplit_once('.').map(|(_, extension)| extension.to_owned());
        // A submodule's code is another project's to test.
        let wanted = |path: &str| {
            wanted(path) && path.match_indices('/').all(|(end, _)| self.repo.nested(&path[..end]).is_none())
        };
        let present: Vec<_> =
            self.files.iter().filter(|(path, kind)| **kind != ChangedFile::Deleted && wanted(path)).collect();
        let kinds: BTreeSet<_> =
            present.iter().filter(|(_, k)| **k == ChangedFile::Added).map(|(p, _)| extension(p)).collect();
        let deleted =
            self.files.iter().filter(|(path, kind)| **kind == ChangedFile::Deleted && kinds.contains(&extension(path)));
        let paths: Vec<&str> = present.iter().copied().chain(deleted).map(|(path, _)| path.as_str()).collect();
        let as_text = |bytes: Option<Vec<u8>>| text::unix_lines(&text::decode(&bytes.unwrap_or_default())).into_owned();
        let before: Vec<String> = self.at_base(&paths)?.into_iter().map(as_text).collect();
        let mut gone: Vec<&String> = before[present.len()..].iter().collect();
        let mut written = BTreeMap::new();
        for ((path, kind), before) in present.iter().zip(&before) {
            let now = as_text(std::fs::read(self.repo.root.join(path)).ok());
            let origin = (**kind == ChangedFile::Added).then(|| text::most_alike(&now, &gone)).flatten();
            let before = origin.map_or(before, |index| gone.swap_remove(index));
            let (old, new): (Vec<&str>, Vec<&str>) = (before.lines().collect(), now.lines().collect());
            let operations = similar::capture_diff_slices(similar::Algorithm::Myers, &old, &new);
            let edits = operations.iter().filter(|operation| operation.tag() != similar::DiffTag::Equal);
            written.insert((*path).clone(), edits.flat_map(|edit| edit.new_range()).map(|index| index + 1).collect());
        }
        Ok(written)
    }
}

fn changed_since(repo: &Repo, commit: &str) -> Result<BTreeMap<String, ChangedFile>, GitError> {
    let diff = ["diff", "--name-status", "-z", "--no-renames", "--relative", "--ignore-submodules=none", commit, "--"];
    let listings = [&diff[..], &["ls-files", "-z", "-v", "--cached", "--others", "--exclude-standard"]];
    let [tracked, listed] =
        <[_; 2]>::try_from(crate::parallel::map_all(&listings, |git| repo.fields(git))).expect("two");
    let mut files = BTreeMap::new();
    for [status, path] in tracked?.as_chunks().0 {
        let kind = match &**status {
            "A" => ChangedFile::Added,
            // Gone from the index only.
            "D" if repo.root.join(path).is_file() => ChangedFile::Edited,
            "D" => ChangedFile::Deleted,
            _ => ChangedFile::Edited,
        };
        files.insert(path.clone(), kind);
    }
    let listed = listed?;
    let mut unwatched = Vec::new();
    for (flag, path) in listed.iter().filter_map(|entry| entry.split_once(' ')) {
        match flag {
            "?" => _ = files.entry(path.to_owned()).or_insert(ChangedFile::Added),
            "h" | "s" | "S" if !files.contains_key(path) => unwatched.push((path, flag != "h")),
            _ => {}
        }
    }
    // `git diff` trusts the assume-unchanged and skip-worktree bits, with which an edit could be hidden.
    let is_sparse =
        !unwatched.is_empty() && repo.text(&["config", "--bool", "core.sparseCheckout"]).is_ok_and(|on| on == "true");
    unwatched.retain(|(path, skipped)| !(is_sparse && *skipped) || repo.root.join(path).exists());
    let paths: Vec<&str> = unwatched.iter().map(|(path, _)| *path).collect();
    for (path, before) in paths.iter().zip(repo.read_at(commit, &paths)?) {
        let full = repo.root.join(path);
        let link = std::fs::read_link(&full).map(|target| target.into_os_string().into_encoded_bytes());
        match link.or_else(|_| std::fs::read(&full)).ok() {
            now if now == before => {}
            _ if before.is_none() => _ = files.insert((*path).to_owned(), ChangedFile::Added),
            now => _ = files.insert((*path).to_owned(), now.map_or(ChangedFile::Deleted, |_| ChangedFile::Edited)),
        }
    }
    // Git names only the folder of a repository inside this one. One whose past is not in this clone stays so.
    let folders: Vec<_> =
        files.iter().filter_map(|(path, kind)| Some((path.clone(), *kind, repo.nested(path)?))).collect();
    for (path, kind, nested) in folders {
        let folder = path.trim_end_matches('/');
        let inside = match repo.submodule(commit, folder) {
            Some((submodule, pinned)) => changed_since(&submodule, &pinned)?,
            None if kind == ChangedFile::Added => {
                let all = nested.fields(&["ls-files", "-z", "--cached", "--others", "--exclude-standard"])?;
                all.into_iter().map(|path| (path, kind)).collect()
            }
            None => continue,
        };
        files.remove(&path);
        files.extend(inside.into_iter().map(|(path, kind)| (format!("{folder}/{path}"), kind)));
    }
    Ok(files)
}
