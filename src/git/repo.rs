//! The repository around a project.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::process::GIT_LOCATION_VARIABLES;

/// What went wrong and what to do about it.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{0}")]
pub struct GitError(pub String);

#[derive(Debug, Clone)]
pub struct Repo {
    pub top: PathBuf,
    /// The project root, in which every command runs.
    pub root: PathBuf,
    /// None before the first commit.
    pub head: Option<String>,
    pub is_shallow: bool,
}

impl Repo {
    /// None outside git. A repository that git cannot read is an error, never "outside git".
    pub fn around(root: &Path) -> Result<Option<Self>, GitError> {
        let Some(top) = root.ancestors().find(|dir| dir.join(".git").exists()) else { return Ok(None) };
        let mut repo = Self { top: top.to_owned(), root: root.to_owned(), head: None, is_shallow: false };
        let facts = repo.text(&["rev-parse", "--is-shallow-repository", "--revs-only", "HEAD"])?;
        let mut lines = facts.lines();
        repo.is_shallow = lines.next() == Some("true");
        repo.head = lines.next().map(str::to_owned);
        Ok(Some(repo))
    }

    /// Runs git in the project root and returns its stdout.
    pub fn run<A: AsRef<OsStr>>(&self, arguments: &[A], input: Option<&[u8]>) -> Result<Vec<u8>, GitError> {
        let start = || {
            let mut git = Command::new("git");
            // Without optional locks, git does not rewrite the user's index as it reads.
            git.args(arguments).current_dir(&self.root).env("GIT_OPTIONAL_LOCKS", "0").stdin(Stdio::null());
            // `git replace` could stand any commit in for the base.
            git.env("GIT_NO_REPLACE_OBJECTS", "1");
            for name in GIT_LOCATION_VARIABLES {
                git.env_remove(name);
            }
            if let Some(input) = input {
                let mut file = tempfile::tempfile()?;
                file.write_all(input)?;
                file.rewind()?;
                git.stdin(file);
            }
            git.output()
        };
        let output = start().map_err(|error| GitError(format!("cannot start git: {error}; is git installed?")))?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        let name = arguments[0].as_ref().display();
        Err(GitError(format!("git {name} failed: {}", String::from_utf8_lossy(&output.stderr).trim())))
    }

    pub fn text(&self, arguments: &[&str]) -> Result<String, GitError> {
        Ok(String::from_utf8_lossy(&self.run(arguments, None)?).trim_end().to_owned())
    }

    /// The fields of NUL-separated output.
    pub fn fields(&self, arguments: &[&str]) -> Result<Vec<String>, GitError> {
        let output = self.run(arguments, None)?;
        Ok(String::from_utf8_lossy(&output).split_terminator('\0').map(str::to_owned).collect())
    }

    /// The commit that a name stands for, if this clone has it.
    pub fn commit(&self, name: &str) -> Option<String> {
        self.text(&["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{name}^{{commit}}")]).ok()
    }

    /// The content of each path (from the project root) in `commit`, or None where it is not a file there.
    pub fn read_at(&self, commit: &str, paths: &[&str]) -> Result<Vec<Option<Vec<u8>>>, GitError> {
        if paths.is_empty() {
            return Ok(Vec::new());
        }
        let names: Vec<String> = paths.iter().map(|path| format!("{commit}:./{path}")).collect();
        let input: String = names.iter().map(|name| format!("{name}\0")).collect();
        let output = self.run(&["cat-file", "--batch", "-z"], Some(input.as_bytes()))?;
        let mut rest = &output[..];
        let mut next = |name: &String| {
            if let Some(after) = rest.strip_prefix(format!("{name} missing\n").as_bytes()) {
                rest = after;
                return Some(None);
            }
            let (header, after) = rest.split_at(memchr::memchr(b'\n', rest)? + 1);
            let mut words = str::from_utf8(header).ok()?.split_whitespace().skip(1);
            let (kind, size) = (words.next()?, words.next().map_or(Some(0), |size| size.parse::<usize>().ok())?);
            rest = if kind == "submodule" { after } else { after.get(size + 1..)? };
            Some((kind == "blob").then(|| after[..size].to_vec()))
        };
        let contents: Option<Vec<_>> = names.iter().map(&mut next).collect();
        let mut contents =
            contents.ok_or_else(|| GitError("git cat-file gave output that cannot be read".to_owned()))?;
        let mut nested: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
        for (index, path) in paths.iter().enumerate().filter(|(index, _)| contents[*index].is_none()) {
            let mut folders = path.match_indices('/').map(|(end, _)| &path[..end]).filter(|dir| !dir.ends_with(".."));
            if let Some(folder) = folders.find(|folder| self.root.join(folder).join(".git").exists()) {
                nested.entry(folder).or_default().push(index);
            }
        }
        for (folder, indexes) in nested {
            let Some((submodule, pinned)) = self.submodule(commit, folder) else { continue };
            let inside: Vec<&str> = indexes.iter().map(|index| &paths[*index][folder.len() + 1..]).collect();
            indexes
                .iter()
                .zip(submodule.read_at(&pinned, &inside)?)
                .for_each(|(index, found)| contents[*index] = found);
        }
        Ok(contents)
    }

    /// The repository that is checked out in `folder`.
    pub(super) fn nested(&self, folder: &str) -> Option<Self> {
        let root = self.root.join(folder);
        (root.join(".git").exists() && !root.is_symlink()).then(|| Self { top: root.clone(), root, ..self.clone() })
    }

    /// The submodule in `folder`, and the commit of it that `commit` pins, if this clone has both.
    pub(super) fn submodule(&self, commit: &str, folder: &str) -> Option<(Self, String)> {
        let submodule = self.nested(folder)?;
        let pinned = self.text(&["rev-parse", "--verify", "--quiet", &format!("{commit}:./{folder}")]).ok()?;
        submodule.commit(&pinned).map(|pinned| (submodule, pinned))
    }
}
