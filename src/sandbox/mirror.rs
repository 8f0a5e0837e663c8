//! A copy of a tree that can be made pristine again for the price of looking at it.

use std::collections::HashSet;
use std::fs::{self, File, Metadata, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use super::scratch::{Scratch, remove};
use super::tree::{Children, Entry, SourceFile, Tree};

type Time = (i64, i64);

/// A file's inode and change time. A command can put back a size and a modification time, but not these.
#[derive(Clone, Copy, PartialEq)]
struct Stamp(u64, Time);

impl Stamp {
    fn of(found: &Metadata) -> Self {
        Self(found.ino(), (found.ctime(), found.ctime_nsec()))
    }
}

pub struct Mirror {
    tree: Arc<Tree>,
    /// Holds the copy, and nothing else.
    holder: PathBuf,
    path: PathBuf,
    stamps: Vec<Option<Stamp>>,
    /// The file system's time when the copy was last handed out. That clock moves in ticks, so a file stamped in the
    /// same tick could have been changed since without a new stamp.
    handed_out: Time,
    /// Paths that a reset leaves alone.
    kept: HashSet<PathBuf>,
    adopting: bool,
    /// Python checks its bytecode against the source, so that can stay.
    pub(super) keeps_bytecode: bool,
    /// The modification time of every file, if not the original's.
    date: Option<SystemTime>,
}

impl Mirror {
    /// Copies `tree` to a new folder called `name`.
    pub fn new(tree: Arc<Tree>, scratch: &Scratch, name: impl AsRef<Path>) -> io::Result<Self> {
        Self::make(tree, scratch, name.as_ref(), None)
    }

    /// A copy whose files are all new to a build tool.
    pub(super) fn dated_now(tree: Arc<Tree>, scratch: &Scratch, name: &Path) -> io::Result<Self> {
        Self::make(tree, scratch, name, Some(SystemTime::now()))
    }

    fn make(tree: Arc<Tree>, scratch: &Scratch, name: &Path, date: Option<SystemTime>) -> io::Result<Self> {
        let holder = scratch.folder()?;
        let (path, stamps, kept) = (holder.join(name), vec![None; tree.file_count], HashSet::new());
        let mut mirror =
            Self { tree, holder, path, stamps, handed_out: (0, 0), kept, adopting: false, keeps_bytecode: false, date };
        mirror.reset()?;
        Ok(mirror)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn is_of(&self, tree: &Arc<Tree>) -> bool {
        Arc::ptr_eq(&self.tree, tree)
    }

    /// Undoes whatever has happened to the copy. Returns the tree's files that had been changed or deleted.
    pub fn reset(&mut self) -> io::Result<Vec<PathBuf>> {
        let (tree, path, mut touched) = (self.tree.clone(), self.path.clone(), Vec::new());
        // A link in the holder's place would have us empty whatever it leads to.
        if !self.holder.symlink_metadata().is_ok_and(|found| found.is_dir()) {
            remove(&self.holder)?;
            fs::create_dir_all(&self.holder)?;
        }
        for beside in fs::read_dir(&self.holder)? {
            Some(beside?.path()).filter(|beside| *beside != path).map(|beside| remove(&beside)).transpose()?;
        }
        self.restore(&tree.top, &path, path.symlink_metadata().ok(), &mut touched)?;
        if self.stamps.iter().flatten().any(|stamp| stamp.1 >= self.handed_out) {
            let clock = File::open(&self.holder)?;
            clock.set_modified(SystemTime::now())?;
            self.handed_out = Stamp::of(&clock.metadata()?).1;
        }
        Ok(touched.iter().filter_map(|file| file.strip_prefix(&path).ok().map(Path::to_owned)).collect())
    }

    /// Resets the copy, but keeps what has been added to it, now and from now on: the products of a build.
    pub(super) fn adopt_additions(&mut self) -> io::Result<()> {
        self.adopting = true;
        let result = self.reset();
        self.adopting = false;
        result.map(drop)
    }

    pub(super) fn keep(&mut self, path: PathBuf) {
        self.kept.insert(path);
    }

    fn restore(
        &mut self,
        entry: &Entry,
        path: &Path,
        found: Option<Metadata>,
        touched: &mut Vec<PathBuf>,
    ) -> io::Result<()> {
        if !self.kept.is_empty() && self.kept.contains(path) {
            return Ok(());
        }
        match (entry, &found) {
            (Entry::File(file), Some(found)) if self.is_intact(file, path, found) => return Ok(()),
            (Entry::Link(target), Some(_)) if fs::read_link(path).is_ok_and(|now| now == *target) => return Ok(()),
            (Entry::Folder { .. }, Some(found)) if found.is_dir() => {}
            (_, Some(_)) => remove(path)?,
            (_, None) => {}
        }
        match entry {
            Entry::Link(target) => std::os::unix::fs::symlink(target, path),
            Entry::File(file) => {
                touched.extend(self.stamps[file.index].map(|_| path.to_owned()));
                self.stamps[file.index] = copy(file, path, self.date.unwrap_or(file.modified))?;
                Ok(())
            }
            Entry::Folder { mode, children } => {
                let found = found.filter(Metadata::is_dir);
                if found.is_none() {
                    fs::create_dir(path)?;
                }
                if found.is_none_or(|found| found.mode() & 0o7777 != *mode) {
                    fs::set_permissions(path, Permissions::from_mode(*mode))?;
                }
                self.restore_children(children, path, touched)
            }
        }
    }

    fn restore_children(&mut self, children: &Children, path: &Path, touched: &mut Vec<PathBuf>) -> io::Result<()> {
        let mut seen = Vec::with_capacity(children.len());
        for found in fs::read_dir(path)?.collect::<io::Result<Vec<_>>>()? {
            match children.get_key_value(&found.file_name()) {
                Some((name, child)) => {
                    self.restore(child, &found.path(), found.metadata().ok(), touched)?;
                    seen.push(name);
                }
                None if self.keeps_bytecode && found.file_name() == "__pycache__" => {}
                None if self.adopting => self.keep(found.path()),
                None if self.kept.iter().any(|kept| kept.starts_with(found.path())) => {}
                None => remove(&found.path())?,
            }
        }
        if seen.len() < children.len() {
            seen.sort();
            for (name, child) in children.iter().filter(|(name, _)| seen.binary_search(name).is_err()) {
                self.restore(child, &path.join(name), None, touched)?;
            }
        }
        Ok(())
    }

    fn is_intact(&self, file: &SourceFile, path: &Path, found: &Metadata) -> bool {
        let stamp = Stamp::of(found);
        let looks_the_same = || {
            (found.is_file() && found.nlink() == 1 && found.mode() & 0o7777 == file.mode)
                && found.modified().is_ok_and(|modified| modified == self.date.unwrap_or(file.modified))
                && fs::read(path).is_ok_and(|now| fs::read(&file.source).is_ok_and(|source| source == now))
        };
        self.stamps[file.index] == Some(stamp) && (stamp.1 < self.handed_out || looks_the_same())
    }
}

impl Drop for Mirror {
    fn drop(&mut self) {
        // What is left goes with the scratch folder.
        let _ = remove(&self.holder);
    }
}

/// None if the source has gone since the scan, or is closed to this user.
fn copy(file: &SourceFile, path: &Path, modified: SystemTime) -> io::Result<Option<Stamp>> {
    crate::interrupt::check()?;
    let mut source = match File::open(&file.source) {
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::PermissionDenied) => {
            return Ok(None);
        }
        source => source?,
    };
    let mut target = File::options().write(true).create_new(true).mode(0o600).open(path)?;
    io::copy(&mut source, &mut target)?;
    target.set_permissions(Permissions::from_mode(file.mode))?;
    target.set_modified(modified)?;
    Ok(Some(Stamp::of(&target.metadata()?)))
}
