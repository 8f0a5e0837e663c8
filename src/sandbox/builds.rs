//! Cargo's build folders, kept in the cache from run to run.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use super::cache;
use super::scratch::{Scratch, remove};
use crate::project::Project;
use crate::text;

/// A build folder that no other copy uses for as long as this value lives.
pub(super) struct BuildFolder {
    /// Where the copy goes. The compiler reuses its earlier work only for sources at the same path.
    pub place: Scratch,
    pub path: PathBuf,
    _lock: File,
}

impl BuildFolder {
    /// The first that is free. None if the project has no cache to trust.
    pub fn take(root: &Path) -> Option<Self> {
        let folder = cache::folder(&Project { root: root.to_owned() }, "cargo")?;
        for number in 0.. {
            let lock = File::create(folder.join(format!("{number}.lock"))).ok()?;
            match lock.try_lock() {
                Err(fs::TryLockError::WouldBlock) => continue,
                locked => locked.ok()?,
            }
            let path = folder.join(number.to_string());
            fs::create_dir_all(&path).ok()?;
            let place = Scratch::named(&text::digest([path.as_os_str().as_encoded_bytes()], 12));
            return Some(Self { place: place.or_else(|_| Scratch::new()).ok()?, path, _lock: lock });
        }
        None
    }

    /// Copies another folder's builds, if there are none here.
    pub fn seed(&self, from: &Self) -> io::Result<()> {
        if fs::read_dir(&self.path)?.next().is_some() {
            return Ok(());
        }
        // A copy that is cut short must not be taken for a build.
        let partial = self.path.with_extension("partial");
        remove(&partial)?;
        let mut files = ignore::WalkBuilder::new(&from.path);
        for entry in files.standard_filters(false).filter_entry(|entry| entry.file_name() != "incremental").build() {
            let entry = entry.map_err(io::Error::other)?;
            let copy = partial.join(entry.path().strip_prefix(&from.path).expect("it was found there"));
            let found = entry.metadata().map_err(io::Error::other)?;
            if found.is_dir() {
                fs::create_dir(copy)?;
            } else if found.is_symlink() {
                std::os::unix::fs::symlink(fs::read_link(entry.path())?, copy)?;
            } else {
                fs::copy(entry.path(), &copy)?;
                File::open(copy)?.set_modified(found.modified()?)?;
            }
        }
        fs::rename(partial, &self.path)
    }
}
