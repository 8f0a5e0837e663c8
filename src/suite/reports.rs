//! Finds the JUnit reports that one run wrote, among those that lie around.

use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use crate::record::suite::TestResult;
use crate::runners::{ReportError, junit};
use crate::text;
use crate::yaml::{Glob, Globs};

/// The inode and change time of each report, which every write moves on.
pub struct Stamps(BTreeMap<PathBuf, (u64, i64, i64)>);

impl Stamps {
    pub fn take(root: &Path, glob: Option<&Glob>) -> Self {
        let Some(glob) = glob else { return Self(BTreeMap::new()) };
        let fixed: PathBuf = glob.as_str().split('/').take_while(|part| !part.contains(['*', '?', '[', '{'])).collect();
        let globs = Globs::new([glob]);
        let mut found = files_in(&root.join(&fixed));
        // Where the glob names a folder, more than reports may lie in it.
        let is_named = |path: &Path| *path == fixed || path.extension().is_some_and(|extension| extension == "xml");
        found.retain(|path| {
            path.strip_prefix(root).is_ok_and(|path| is_named(path) && globs.matches(&path.to_string_lossy()))
        });
        let stamp = |path: PathBuf| path.metadata().ok().map(|now| (path, (now.ino(), now.ctime(), now.ctime_nsec())));
        Self(found.into_iter().filter_map(stamp).collect())
    }

    /// The tests of the reports that are new or rewritten since `self` was taken, and of `own`: a file, or a folder.
    pub fn read_new(
        &self,
        now: &Self,
        own: &Path,
        root: &Path,
        succeeded: bool,
    ) -> Result<Vec<TestResult>, ReportError> {
        let mut written = files_in(own);
        written.retain(|path| path.extension().is_some_and(|extension| extension == "xml"));
        written.extend(
            now.0.iter().filter(|(path, stamp)| self.0.get(*path) != Some(stamp)).map(|(path, _)| path.clone()),
        );
        let name =
            |path: &Path| path.strip_prefix(root).map_or("$RATCHET_JUNIT".to_owned(), |p| p.display().to_string());
        if written.is_empty() {
            return Err(now.0.keys().next().map_or(ReportError::Missing, |old| ReportError::Stale(name(old))));
        }
        let mut tests = Vec::new();
        for path in written {
            let xml = text::read(&path).map_err(|error| ReportError::Unreadable(error.to_string()));
            tests.extend(xml.and_then(|xml| junit::read(&xml, succeeded)).map_err(|error| match error {
                ReportError::CutShort(why) => ReportError::CutShort(format!("{}: {why}", name(&path))),
                ReportError::Unreadable(why) => ReportError::Unreadable(format!("{}: {why}", name(&path))),
                other => other,
            })?);
        }
        Ok(tests)
    }
}

fn files_in(top: &Path) -> Vec<PathBuf> {
    let mut walk = ignore::WalkBuilder::new(top);
    walk.standard_filters(false).sort_by_file_name(Ord::cmp);
    walk.filter_entry(|entry| entry.file_name() != ".git" && entry.file_name() != "node_modules");
    walk.build().flatten().map(ignore::DirEntry::into_path).filter(|path| path.is_file()).collect()
}
