//! Writes that happen whole or not at all, and the version check on what is read.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde::Deserialize;

use crate::project::{DIR, Project};
use crate::record::FORMAT_VERSION;
use crate::source::SourceError;

/// Begins the name of a file that is still being written.
const UNFINISHED: &str = ".ratchet-unfinished-";
const UPGRADE: &str = "upgrade ratchet";

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("cannot write {path}: {error}")]
    Write { path: String, error: io::Error },
    #[error(transparent)]
    Unreadable(#[from] SourceError),
    #[error(
        "the baseline would be over the limit of 16 MiB, so it is left as it was. It has a line for each case, known \
         mutant and true label: score free text with `exact_match` alone, which keeps no labels"
    )]
    BaselineTooLarge,
    #[error("no run is stored yet; run `ratchet eval run` first")]
    NoRuns,
    #[error("no stored run is called `{0}`; `ratchet eval list` shows them")]
    NoSuchRun(String),
}

impl StoreError {
    pub(super) fn writing(path: &Path) -> impl Fn(io::Error) -> Self {
        move |error| Self::Write { path: path.display().to_string(), error }
    }
}

/// Keeps other ratchet processes from changing the project's records until the result is dropped.
pub fn lock(project: &Project) -> Result<File, StoreError> {
    let path = project.path(DIR);
    File::open(&path).and_then(|folder| folder.lock().map(|()| folder)).map_err(StoreError::writing(&path))
}

/// Replaces or creates a file. A link is written through, and an existing file keeps its mode.
pub fn write_atomically(path: &Path, content: &[u8]) -> Result<(), StoreError> {
    let write = || {
        let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        let mut file = tempfile::Builder::new()
            .prefix(UNFINISHED)
            .permissions(Permissions::from_mode(0o666))
            .tempfile_in(folder)?;
        if let Ok(existing) = path.metadata() {
            file.as_file().set_permissions(existing.permissions())?;
        }
        file.write_all(content)?;
        file.as_file().sync_data()?;
        file.persist(&path).map(drop).map_err(io::Error::from)
    };
    write().map_err(StoreError::writing(path))
}

/// Removes what killed writes left in `folder`. The caller holds the lock, as all who write there do.
pub(super) fn sweep_unfinished(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with(UNFINISHED) {
            // What cannot be removed does no harm.
            let _ = fs::remove_file(entry.path());
        }
    }
}

/// Whether a file was refused for being from a later release, and so is not broken.
pub fn is_newer(error: &SourceError) -> bool {
    error.message.ends_with(UPGRADE)
}

/// An error if `json` is a record from a later release.
pub(super) fn refuse_newer(path: &str, json: &str) -> Result<(), SourceError> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Versioned {
        format_version: u32,
    }
    match serde_json::from_str(json) {
        Ok(Versioned { format_version: version }) if version > FORMAT_VERSION => Err(SourceError::whole_file(
            path,
            format!("has format version {version}, and this ratchet reads up to {FORMAT_VERSION}; {UPGRADE}"),
        )),
        _ => Ok(()),
    }
}
