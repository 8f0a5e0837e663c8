//! The changed files as one suite sees them, and the copies of the project that they can be undone into.

use std::io;
use std::os::unix::fs::PermissionsExt;
use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::git::{Change, ChangedFile, GitError, lacks_base};
use crate::manifest::Suite;
use crate::sandbox::Workspace;
use crate::suite::{self, Part, TestFiles};
use crate::text;
use crate::yaml::Globs;

/// A changed file. None is a file that is not there.
#[derive(Clone)]
pub struct Edit {
    pub path: String,
    pub base: Option<Vec<u8>>,
    pub now: Option<Vec<u8>>,
    /// What of it belongs to the suite, if the change has touched that.
    pub part: Option<Part>,
    /// With the suite's part as the base has it, and the rest as it is now.
    pub replayed: Option<Vec<u8>>,
}

pub struct Edits(pub(super) Vec<Edit>);

impl Edits {
    pub fn of(change: &Change, suite: &Suite) -> Result<Self, GitError> {
        let (mut files, reports, root) = (TestFiles::of(suite), Globs::new(&suite.junit), &change.repo.root);
        // The suite has run by now, and may have rewritten its own snapshots.
        let change = &change.with_later_edits()?;
        files.find_test_modules(&change.files.keys().map(String::as_str).collect::<Vec<_>>(), |paths| {
            change.at_base(paths)
        })?;
        // The gate's fixtures may hold tests, but not this suite's.
        let part =
            |path: &str| files.part(path).filter(|part| *part == Part::RunnerConfig || !path.starts_with(".ratchet/"));
        let is_by_product = |path: &str| {
            let is_made =
                |folder: &str| ["pyvenv.cfg", "CACHEDIR.TAG"].iter().any(|mark| root.join(folder).join(mark).exists());
            Change::is_litter(path)
                || reports.matches(path)
                || path.ends_with("Cargo.lock")
                || path.match_indices('/').any(|(end, _)| is_made(&path[..end]))
        };
        let hidden = change.hidden(|path| matches!(part(path), Some(Part::Test | Part::RunnerConfig)))?;
        let listed = change
            .files
            .iter()
            .map(|(path, kind)| (path, *kind))
            .chain(hidden.iter().map(|path| (path, ChangedFile::Added)));
        let paths: Vec<&str> = listed
            .filter(|(path, kind)| *kind != ChangedFile::Added || !is_by_product(path))
            .map(|(path, _)| &**path)
            .collect();
        let mut edits = Vec::new();
        for (path, base) in paths.iter().zip(change.at_base(&paths)?) {
            let full = root.join(path);
            if full.join(".git").exists() && base.is_none() {
                // A submodule whose past is not in this clone stays as it is, unless it holds tests.
                part(path).map_or(Ok(()), |_| Err(lacks_base(path)))?;
                continue;
            }
            let now = std::fs::read(&full).ok().or_else(|| full.symlink_metadata().ok().map(|_| Vec::new()));
            let replayed =
                if part(path).is_some() { files.put_back(path, base.as_deref(), now.as_deref()) } else { now.clone() };
            let is_gone_with_tests =
                now.is_none() && files.put_back(path, base.as_deref(), Some(b"")).is_some_and(|kept| !kept.is_empty());
            let part = part(path).filter(|_| replayed != now || is_gone_with_tests);
            edits.push(Edit { path: (*path).to_owned(), base, now, part, replayed });
        }
        follow_renames(&mut edits, &files);
        Ok(Self(edits))
    }

    /// The same change, with Cargo's dev-dependencies as part of the suite. None if they have not changed.
    pub fn with_dev_dependencies(&self) -> Option<Self> {
        let put_back = |edit: &Edit| {
            let [base, now] = [edit.base.as_deref()?, edit.replayed.as_deref()?];
            let merged = suite::put_back_dev_dependencies(&edit.path, &text::decode(base), &text::decode(now))?;
            Some(Edit { replayed: Some(merged.into_bytes()), part: Some(Part::Section), ..edit.clone() })
        };
        let changed = self.0.iter().any(|edit| put_back(edit).is_some());
        changed.then(|| Self(self.0.iter().map(|edit| put_back(edit).unwrap_or_else(|| edit.clone())).collect()))
    }

    pub fn get(&self, path: &str) -> Option<&Edit> {
        self.0.iter().find(|edit| edit.path == path)
    }

    /// The changed files that are tests or runner config, or hold some that has changed.
    pub fn of_the_suite(&self) -> impl Iterator<Item = &Edit> {
        self.0.iter().filter(|edit| edit.part.is_some())
    }

    /// The changed files that hold more than tests, the gate's and git's own aside.
    pub fn of_the_product(&self) -> impl Iterator<Item = &Edit> {
        let is_ours = |path: &str| path.starts_with(".ratchet/") || path.starts_with(".git");
        self.0.iter().filter(move |edit| edit.replayed != edit.base && !is_ours(&edit.path))
    }

    /// Those of the product that are not prose.
    pub fn of_the_code(&self) -> impl Iterator<Item = &Edit> {
        static PROSE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?i)\.(md|rst|adoc)$|(^|/)(licen[cs]e|readme|changelog|notes)(\.txt)?$").unwrap()
        });
        self.of_the_product().filter(|edit| !PROSE.is_match(edit.path.as_bytes()))
    }

    /// Whether the product's edits reach into how tests are built, chosen or ended. This only decides whether to look.
    pub fn may_drop_tests(&self) -> bool {
        static BUILD_FILE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?i)(makefile|justfile|cargo\.toml|pom\.xml|cmakelists\.txt|\.(mk|gradle|kts|csproj|sln)|go\.(mod|work))$").unwrap()
        });
        static WORDS: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"(?i)test|exit|skip|cfg|\bmod\b|```|go:build|\+build").unwrap());
        self.of_the_code().any(|edit| {
            let [old, new] = [&edit.base, &edit.now].map(|bytes| {
                let lines = bytes.as_deref().unwrap_or_default().split(|byte| *byte == b'\n');
                lines.filter(|line| WORDS.is_match(line)).map(<[u8]>::trim_ascii).collect::<Vec<_>>()
            });
            old != new || BUILD_FILE.is_match(edit.path.as_bytes())
        })
    }

    /// Turns a pristine copy of the working tree into the base.
    pub fn undo_all(&self, copy: &mut Workspace) -> io::Result<()> {
        write(copy, self.0.iter().map(|edit| (edit, &edit.base)))
    }

    /// Turns a pristine copy of the working tree into the base's tests over the new code.
    pub fn undo_tests(&self, copy: &mut Workspace) -> io::Result<()> {
        write(copy, self.of_the_suite().map(|edit| (edit, &edit.replayed)))
    }
}

/// The inline tests of a file that is gone go back into the new file that has most of its lines.
fn follow_renames(edits: &mut [Edit], files: &TestFiles) {
    let gone = edits.iter().filter(|edit| edit.now.is_none() && edit.part == Some(Part::Inline));
    for old in gone.filter_map(|edit| edit.base.clone()).collect::<Vec<_>>() {
        let is_added = |edit: &&mut Edit| edit.base.is_none() && files.part(&edit.path) == Some(Part::Inline);
        let mut added: Vec<&mut Edit> = edits.iter_mut().filter(is_added).collect();
        let texts: Vec<_> = added.iter().map(|edit| text::decode(edit.now.as_deref().unwrap_or_default())).collect();
        if let Some(heir) = text::most_alike(&text::decode(&old), &texts).map(|index| added.swap_remove(index)) {
            heir.replayed = files.put_back(&heir.path, Some(&old), heir.now.as_deref());
            heir.part = (heir.replayed != heir.now).then_some(Part::Inline);
        }
    }
}

fn write<'a>(copy: &mut Workspace, files: impl Iterator<Item = (&'a Edit, &'a Option<Vec<u8>>)>) -> io::Result<()> {
    let mut files: Vec<_> = files.filter(|(edit, content)| edit.now != **content).collect();
    // What goes makes room for what comes: a file may have replaced a folder.
    files.sort_by_key(|(_, content)| content.is_some());
    for (edit, content) in files {
        copy.write(&edit.path, content.as_deref())?;
        if content.as_ref().is_some_and(|script| script.starts_with(b"#!")) {
            std::fs::set_permissions(copy.root().join(&edit.path), PermissionsExt::from_mode(0o755))?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn inline_tests_go_only_from_a_file_that_is_gone_into_one_that_is_new() {
        let (product, test) = ("fn a() {}\nfn b() {}\nfn c() {}\n", "#[test]\nfn t() {}\n");
        let whole = &*format!("{product}{test}");
        let edit = |path: &str, base: Option<&str>, now: Option<&str>| {
            let [base, now] = [base, now].map(|text| text.map(|text| text.as_bytes().to_vec()));
            Edit { path: path.to_owned(), replayed: now.clone(), base, now, part: Some(Part::Inline) }
        };
        let test = "cargo test".to_owned().try_into().unwrap();
        let files = TestFiles::of(&Suite { test, tests: None, junit: None, replay: true, budget: None });
        for (old_now, new_base, is_heir) in [(None, None, true), (Some(product), None, false), (None, Some(""), false)]
        {
            let mut edits = [edit("old.rs", Some(whole), old_now), edit("new.rs", new_base, Some(product))];
            follow_renames(&mut edits, &files);
            assert_eq!(edits[1].replayed != edits[1].now, is_heir, "{old_now:?} {new_base:?}");
        }
    }
}
