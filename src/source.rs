//! A file that a user wrote, and an error at a place in it.

use std::io::Read;
use std::path::Path;
use std::{fmt, fs, io};

use crate::text;

pub const SIZE_LIMIT: usize = 16 << 20;

/// The text of a YAML, feature or baseline file, with LF line ends.
#[derive(Debug, Clone)]
pub struct Source {
    /// From the project root.
    pub path: String,
    pub text: String,
}

impl Source {
    /// Reads `path` under `root`. Only a file that is not there at all is `None`: a broken link is an error.
    pub fn read(root: &Path, path: &str) -> Result<Option<Self>, SourceError> {
        let full = root.join(path);
        let mut bytes = Vec::new();
        let read = |file: fs::File| {
            bytes.reserve(SIZE_LIMIT.min(file.metadata()?.len() as usize) + 1);
            file.take(SIZE_LIMIT as u64 + 1).read_to_end(&mut bytes)
        };
        // Opening a pipe would wait for a writer.
        if full.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir()) {
            return Err(SourceError::whole_file(path, "is a pipe or a device; put a file in its place"));
        }
        match fs::File::open(&full).and_then(read) {
            Ok(_) => Self::new(path, &bytes).map(Some),
            Err(error) if error.kind() == io::ErrorKind::NotFound && !full.is_symlink() => Ok(None),
            Err(error) => Err(SourceError::whole_file(path, format!("cannot be read: {error}"))),
        }
    }

    pub fn new(path: &str, bytes: &[u8]) -> Result<Self, SourceError> {
        if bytes.len() > SIZE_LIMIT {
            return Err(SourceError::whole_file(path, "is over the limit of 16 MiB; split it"));
        }
        let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
        let source = Self { path: path.to_owned(), text: text::unix_lines(&text).replace('\r', "\n") };
        let line_with = |test: &dyn Fn(&str) -> bool| source.text.lines().position(test).map(|index| index + 1);
        if malformed || source.text.contains('\0') {
            let line = line_with(&|line| line.contains([char::REPLACEMENT_CHARACTER, '\0']));
            return Err(source.error(line, "this is not UTF-8 text; save the file as UTF-8"));
        }
        if source.text.contains("<<<<<<< ")
            && let Some(line) = line_with(&|line| line.starts_with("<<<<<<< "))
        {
            return Err(source.error(Some(line), "this is a merge conflict marker; resolve the conflict"));
        }
        Ok(source)
    }

    pub fn error(&self, line: Option<usize>, message: impl Into<String>) -> SourceError {
        let excerpt = line.and_then(|line| self.text.lines().nth(line.checked_sub(1)?));
        let excerpt = excerpt.map(|line| text::head(line.trim_end(), 160).to_owned());
        SourceError { path: self.path.clone(), line, message: message.into(), excerpt }
    }
}

#[derive(Debug, Clone, thiserror::Error)]
pub struct SourceError {
    pub path: String,
    pub line: Option<usize>,
    pub message: String,
    excerpt: Option<String>,
}

impl SourceError {
    pub fn whole_file(path: &str, message: impl Into<String>) -> Self {
        Self { path: path.to_owned(), line: None, message: message.into(), excerpt: None }
    }
}

impl fmt::Display for SourceError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(line) = self.line else { return write!(f, "{}: {}", self.path, self.message) };
        write!(f, "{}:{line}: {}", self.path, self.message)?;
        self.excerpt.iter().try_for_each(|excerpt| write!(f, "\n{line:>5} | {excerpt}"))
    }
}

/// The files under `dir` whose names end in one of `extensions`, in any letter case, from `root` and in name order.
pub fn list(root: &Path, dir: &str, extensions: &[&str]) -> Result<Vec<String>, SourceError> {
    let mut paths = Vec::new();
    if root.join(dir).symlink_metadata().is_err() {
        return Ok(paths);
    }
    for entry in ignore::WalkBuilder::new(root.join(dir)).standard_filters(false).follow_links(true).build() {
        let entry = match entry {
            Err(ignore::Error::WithPath { path, .. }) if is_litter(&path.to_string_lossy()) => continue,
            entry => entry.map_err(|error| SourceError::whole_file(dir, format!("cannot be listed: {error}")))?,
        };
        let relative = entry.path().strip_prefix(root).unwrap_or(entry.path());
        let path = relative.to_string_lossy();
        if has_extension(&path, extensions) && entry.file_type().is_some_and(|kind| kind.is_file()) {
            if relative.to_str().is_none() {
                return Err(SourceError::whole_file(&path, "its name is not UTF-8 text; rename it"));
            }
            paths.push(path.into_owned());
        }
    }
    paths.sort();
    Ok(paths)
}

/// Whether a path ends in one of `extensions`, and is a file that a person wrote.
pub fn has_extension(path: &str, extensions: &[&str]) -> bool {
    let wanted = |(_, extension): (&str, &str)| extensions.iter().any(|e| e.eq_ignore_ascii_case(extension));
    path.rsplit_once('.').is_some_and(wanted) && !is_litter(path)
}

/// What macOS leaves on foreign disks, and the broken link by which Emacs locks a file.
fn is_litter(path: &str) -> bool {
    path.rsplit('/').next().is_some_and(|name| name.starts_with("._") || name.starts_with(".#"))
}
