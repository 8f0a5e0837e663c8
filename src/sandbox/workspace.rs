//! A copy of the project in which files are edited and the project's own tests are run.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, SystemTime};

use regex::Regex;

use super::builds::BuildFolder;
use super::mirror::Mirror;
use super::scratch::{Scratch, remove};
use super::snapshot::Snapshot;
use super::tree::{Entry, Tree, normalized};
use crate::process::Request;

/// Lists of paths, any of which could lead a test back to the original.
const SEARCH_PATHS: [&str; 8] =
    ["PATH", "PYTHONPATH", "NODE_PATH", "CLASSPATH", "RUBYLIB", "CPATH", "LIBRARY_PATH", "LD_LIBRARY_PATH"];

pub struct Workspace {
    mirror: Mirror,
    tree: Arc<Tree>,
    root: PathBuf,
    env: Vec<(OsString, OsString)>,
    edits: BTreeMap<PathBuf, Edit>,
    cargo_target: Option<PathBuf>,
    /// A folder outside the copy, whose path stays the same from run to run if the copy's does.
    beside: PathBuf,
    /// Last, as it holds the copy.
    build_folder: Option<BuildFolder>,
}

struct Edit {
    /// None where the project has no such file.
    original: Option<Vec<u8>>,
    permissions: Option<fs::Permissions>,
    modified: SystemTime,
}

impl Workspace {
    pub fn new(snapshot: &Snapshot, scratch: &Scratch) -> io::Result<Self> {
        let cargo_top = snapshot.cargo_top();
        let build_folder = cargo_top.and_then(|_| BuildFolder::take(&snapshot.top.join(&snapshot.project)));
        let scratch = build_folder.as_ref().map_or(scratch, |folder| &folder.place);
        // Cargo trusts modification times, and a kept folder holds builds of other code.
        let mut mirror = match build_folder {
            Some(_) => Mirror::dated_now(snapshot.tree.clone(), scratch, snapshot.name())?,
            None => Mirror::new(snapshot.tree.clone(), scratch, snapshot.name())?,
        };
        mirror.keeps_bytecode = true;
        let (top, root) = (mirror.path(), normalized(&mirror.path().join(&snapshot.project)));
        let site = scratch.folder()?;
        fs::write(site.join("sitecustomize.py"), include_str!("sitecustomize.py"))?;
        fs::write(site.join("ratchet-site"), "")?;
        let mut env: Vec<(OsString, OsString)> = vec![
            ("RATCHET_ORIGINAL_TOP".into(), snapshot.top.clone().into()),
            ("RATCHET_COPY_TOP".into(), top.into()),
            ("RATCHET_SITE".into(), site.clone().into()),
            // `uv run` would reinstall the copy into the user's own environment.
            ("UV_NO_SYNC".into(), "1".into()),
        ];
        for name in SEARCH_PATHS {
            let list = std::env::var_os(name);
            let paths = list.iter().flat_map(std::env::split_paths).map(|path| {
                let inside = path.strip_prefix(&snapshot.top).ok().map(|inside| top.join(inside));
                // A linked folder, such as a virtual environment, is best called by its own name.
                inside.filter(|moved| moved.canonicalize().is_ok_and(|real| real.starts_with(top))).unwrap_or(path)
            });
            let paths: Vec<PathBuf> = (name == "PYTHONPATH").then(|| site.clone()).into_iter().chain(paths).collect();
            env.extend(std::env::join_paths(&paths).ok().filter(|_| !paths.is_empty()).map(|list| (name.into(), list)));
        }
        // A target folder that is shared with another tree would run that tree's binaries.
        let configured =
            ["CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR"].iter().any(|name| std::env::var_os(name).is_some());
        let cargo_target = cargo_top.map(|dir| normalized(&top.join(dir)).join("target"));
        if let Some(target) = cargo_target.clone().or(configured.then(|| root.join("target"))) {
            env.extend(["CARGO_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"].map(|name| (name.into(), target.clone().into())));
            if let Some(folder) = &build_folder {
                remove(&target)?;
                std::os::unix::fs::symlink(&folder.path, &target)?;
            }
            mirror.keep(target);
        }
        let (tree, edits) = (snapshot.tree.clone(), BTreeMap::new());
        Ok(Self { mirror, tree, root, env, edits, cargo_target, beside: site, build_folder })
    }

    /// The copy's project root.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Where Cargo builds, if this is a Cargo project.
    pub fn cargo_target(&self) -> Option<PathBuf> {
        self.cargo_target.clone()
    }

    /// Starts an empty Cargo build folder from another copy's, with the dependencies that were built there.
    pub fn seed_builds(&self, built: &Self) -> io::Result<()> {
        match (&built.build_folder, &self.build_folder) {
            (Some(from), Some(to)) => to.seed(from),
            _ => Ok(()),
        }
    }

    /// Writes a script outside the copy.
    pub fn script(&self, name: &str, text: &str) -> io::Result<PathBuf> {
        let path = self.beside.join(name);
        fs::write(&path, text)?;
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755))?;
        Ok(path)
    }

    /// Sets a variable for every command.
    pub fn set_env(&mut self, name: &str, value: impl Into<OsString>) {
        self.env.push((name.into(), value.into()));
    }

    /// The files that no longer hold what the originals do, by their paths from the project root. None if deleted.
    pub fn differences(&self) -> BTreeMap<String, Option<Vec<u8>>> {
        let mut differences = BTreeMap::new();
        let mut open = vec![(self.mirror.path().to_owned(), &self.tree.top)];
        while let Some((path, entry)) = open.pop() {
            match entry {
                Entry::Folder { children, .. } => {
                    open.extend(
                        children
                            .iter()
                            .filter(|(name, _)| *name != ".git")
                            .map(|(name, child)| (path.join(name), child)),
                    );
                }
                Entry::File(file) => {
                    let now = fs::read(&path).ok();
                    if now != fs::read(&file.source).ok() {
                        differences.insert(path.strip_prefix(&self.root).unwrap_or(&path).display().to_string(), now);
                    }
                }
                Entry::Link(_) => {}
            }
        }
        differences
    }

    /// `script` in the copy, with nothing in its environment that leads to the original.
    pub fn request(&self, script: &str, timeout: Duration) -> Request {
        // A command that sets the variable itself would drop the module that points Python at the copy.
        static SETS_PATH: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"((?:^|[\s;(&])PYTHONPATH=)(\S)").unwrap());
        let script = SETS_PATH.replace_all(script, r#"$1"$$RATCHET_SITE":$2"#);
        let mut request = Request::new(&script, &self.root, &self.root, timeout);
        request.env.extend(self.env.iter().cloned());
        request
    }

    /// Replaces, creates or (given None) deletes a file, by its path from the project root, until the next reset.
    pub fn write(&mut self, path: &str, content: Option<&[u8]>) -> io::Result<()> {
        let full = normalized(&self.root.join(path));
        let folder = full.ancestors().skip(1).find_map(|dir| dir.canonicalize().ok());
        if !folder.is_some_and(|folder| folder.starts_with(self.mirror.path())) {
            return Err(io::Error::other(format!("{path} is outside the project")));
        }
        let edit = self.edits.entry(full.clone()).or_insert_with(|| Edit {
            original: fs::read(&full).ok(),
            permissions: full.metadata().ok().map(|found| found.permissions()),
            modified: SystemTime::UNIX_EPOCH,
        });
        edit.put(&full, content)?;
        self.mirror.keep(full);
        Ok(())
    }

    /// Undoes every edit, and whatever commands did. Returns the project's files that commands had changed or deleted.
    pub fn reset(&mut self) -> io::Result<Vec<PathBuf>> {
        let touched = self.mirror.reset()?;
        for (path, edit) in &mut self.edits {
            if fs::read(path).ok() != edit.original {
                edit.put(path, edit.original.clone().as_deref())?;
            }
        }
        Ok(touched.iter().map(|path| self.mirror.path().join(path)).collect())
    }

    /// From now on a reset keeps the edits made so far.
    pub fn keep_edits(&mut self) {
        for (path, edit) in &mut self.edits {
            (edit.original, edit.permissions) = (fs::read(path).ok(), path.metadata().ok().map(|it| it.permissions()));
        }
    }

    /// From now on a reset keeps what commands have added so far, so that builds stay incremental.
    pub fn keep_build_products(&mut self) -> io::Result<()> {
        self.mirror.adopt_additions()
    }
}

impl Edit {
    fn put(&mut self, path: &Path, content: Option<&[u8]>) -> io::Result<()> {
        remove(path)?;
        let Some(content) = content else { return Ok(()) };
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        let mut file = File::create_new(path)?;
        file.write_all(content)?;
        self.permissions.clone().map(|permissions| file.set_permissions(permissions)).transpose()?;
        // Python's bytecode cache and older makes see whole seconds, so each write gets a later one. Cargo sees
        // nanoseconds, and would rebuild for as long as a time lay in the future.
        if path.extension().is_some_and(|extension| extension == "rs") {
            return Ok(());
        }
        self.modified = self.modified.max(SystemTime::now()) + Duration::from_secs(1);
        file.set_modified(self.modified)
    }
}
