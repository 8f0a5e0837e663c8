//! The temporary folder of one run.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

const PREFIX: &str = "ratchet-scratch-";
/// Locked for as long as the folder's run lives.
const LOCK: &str = "lock";

/// Removed when dropped, or by the next run if this one is killed.
pub struct Scratch {
    path: PathBuf,
    _lock: File,
    made: AtomicUsize,
}

impl Scratch {
    pub fn new() -> io::Result<Self> {
        sweep();
        Self::make(tempfile::Builder::new().prefix(PREFIX))
    }

    /// Fails if the name is taken.
    pub(super) fn named(name: &str) -> io::Result<Self> {
        Self::make(tempfile::Builder::new().prefix(PREFIX).suffix(name).rand_bytes(0))
    }

    fn make(name: &mut tempfile::Builder) -> io::Result<Self> {
        let dir = name.permissions(fs::Permissions::from_mode(0o700)).tempdir()?;
        // The lock gets its name only once it is held, so no sweep can find it free.
        let lock = tempfile::NamedTempFile::new_in(&dir)?;
        lock.as_file().lock()?;
        let lock = lock.persist(dir.path().join(LOCK))?;
        Ok(Self { path: dir.keep().canonicalize()?, _lock: lock, made: AtomicUsize::new(0) })
    }

    /// A new empty folder.
    pub fn folder(&self) -> io::Result<PathBuf> {
        let path = self.path.join(self.made.fetch_add(1, Ordering::Relaxed).to_string());
        fs::create_dir(&path)?;
        Ok(path)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        clear(&self.path);
    }
}

fn sweep() {
    for entry in fs::read_dir(std::env::temp_dir()).into_iter().flatten().flatten() {
        let is_ours = entry.file_name().to_string_lossy().starts_with(PREFIX)
            && entry.metadata().is_ok_and(|found| found.is_dir() && found.uid() == rustix::process::geteuid().as_raw());
        let is_abandoned = || match File::open(entry.path().join(LOCK)) {
            Ok(lock) => lock.try_lock().is_ok(),
            Err(_) => entry
                .metadata()
                .and_then(|found| found.modified())
                .is_ok_and(|time| time.elapsed().is_ok_and(|age| age.as_secs() > 60)),
        };
        if is_ours && is_abandoned() {
            clear(&entry.path());
        }
    }
}

/// Removes a scratch folder, its lock last: what cannot be removed now is left for the next sweep.
fn clear(path: &Path) {
    let entries = fs::read_dir(path).into_iter().flatten().flatten().filter(|entry| entry.file_name() != LOCK);
    if entries.filter(|entry| remove(&entry.path()).is_err()).count() == 0 {
        let _ = remove(path);
    }
}

/// Removes whatever is at `path`, even folders that a command made read-only. Links are not followed.
pub(super) fn remove(path: &Path) -> io::Result<()> {
    match path.symlink_metadata() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        Ok(found) if found.is_dir() => fs::remove_dir_all(path).or_else(|_| {
            fs::set_permissions(path, fs::Permissions::from_mode(0o700))?;
            fs::read_dir(path)?.try_for_each(|entry| remove(&entry?.path()))?;
            fs::remove_dir(path)
        }),
        _ => fs::remove_file(path),
    }
}
