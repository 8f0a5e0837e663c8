//! A listing of what a copy should hold.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

pub(super) type Children = BTreeMap<OsString, Entry>;

pub(super) enum Entry {
    Folder { mode: u32, children: Children },
    File(SourceFile),
    Link(PathBuf),
}

pub(super) struct SourceFile {
    /// Its position among the tree's files.
    pub index: usize,
    pub source: PathBuf,
    pub mode: u32,
    pub modified: SystemTime,
}

/// What to do with something that a scan comes upon.
pub(super) enum Treatment {
    Copy,
    Skip,
    /// Link to it, as it is large and only read.
    Share,
    /// Copy another folder in its place.
    Replace(PathBuf),
}

pub struct Tree {
    pub(super) top: Entry,
    pub(super) file_count: usize,
}

impl Tree {
    /// All of `top`. What its links reach elsewhere in `guarded` is copied, so that nothing can write to it.
    pub fn of(top: &Path, guarded: &Path) -> io::Result<Self> {
        Self::scan(top, guarded, &|_, _| Treatment::Copy)
    }

    pub(super) fn scan(top: &Path, guarded: &Path, treat: &dyn Fn(&Path, bool) -> Treatment) -> io::Result<Self> {
        let top = top.canonicalize()?;
        let mut scan = Scan { top: &top, guarded, treat, file_count: 0, followed: Vec::new() };
        let entry = scan.entry(&top, Path::new(""))?;
        Ok(Self { top: entry.ok_or(io::ErrorKind::NotFound)?, file_count: scan.file_count })
    }
}

struct Scan<'a> {
    top: &'a Path,
    guarded: &'a Path,
    /// Is given a path, and whether it is a folder.
    treat: &'a dyn Fn(&Path, bool) -> Treatment,
    file_count: usize,
    /// The targets of the links that led here.
    followed: Vec<PathBuf>,
}

impl Scan<'_> {
    /// What is at `path`, for `place` in the copy.
    fn entry(&mut self, path: &Path, place: &Path) -> io::Result<Option<Entry>> {
        let named = |error: io::Error| io::Error::new(error.kind(), format!("{}: {error}", path.display()));
        let found = match path.symlink_metadata() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            found => found.map_err(named)?,
        };
        match (self.treat)(path, found.is_dir()) {
            Treatment::Skip => return Ok(None),
            Treatment::Replace(other) => return self.entry(&other, place),
            Treatment::Share if !found.is_symlink() => return Ok(Some(Entry::Link(path.to_owned()))),
            Treatment::Share | Treatment::Copy => {}
        }
        let mode = found.mode() & 0o777;
        if found.is_symlink() {
            return self.link(path, place);
        }
        if found.is_file() {
            self.file_count += 1;
            let (index, source, modified) = (self.file_count - 1, path.to_owned(), found.modified()?);
            return Ok(Some(Entry::File(SourceFile { index, source, mode, modified })));
        }
        if !found.is_dir() {
            return Ok(None);
        }
        crate::interrupt::check()?;
        let mut children = Children::new();
        let listing = match fs::read_dir(path) {
            // The user's own commands could not read it either.
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied && path != self.top => return Ok(None),
            listing => listing.map_err(named)?,
        };
        for child in listing {
            let name = child.map_err(named)?.file_name();
            children.extend(self.entry(&path.join(&name), &place.join(&name))?.map(|entry| (name, entry)));
        }
        Ok(Some(Entry::Folder { mode: mode | 0o700, children }))
    }

    fn link(&mut self, path: &Path, place: &Path) -> io::Result<Option<Entry>> {
        let written = fs::read_link(path)?;
        let named = normalized(&path.with_file_name(&written));
        let target = if named.starts_with(self.top) { named } else { path.canonicalize().unwrap_or(named) };
        if let Ok(inside) = target.strip_prefix(self.top) {
            let stays = written.is_relative() && normalized(&place.with_file_name(&written)) == inside;
            let up: PathBuf = place.components().skip(1).map(|_| Component::ParentDir).collect();
            return Ok(Some(Entry::Link(if stays { written } else { Path::new(".").join(up).join(inside) })));
        }
        if !target.starts_with(self.guarded) {
            return Ok(Some(Entry::Link(target)));
        }
        if self.followed.contains(&target) || self.top.starts_with(&target) {
            return Err(io::Error::other(format!(
                "{} links to a folder that holds it; remove the link",
                path.display()
            )));
        }
        self.followed.push(target.clone());
        let entry = self.entry(&target, place);
        self.followed.pop();
        entry
    }
}

/// Resolves `.` and `..` by the text alone.
pub(super) fn normalized(path: &Path) -> PathBuf {
    let mut result = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if result.file_name().is_some() => drop(result.pop()),
            _ => result.push(part),
        }
    }
    result
}
