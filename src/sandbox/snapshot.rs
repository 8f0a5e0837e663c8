//! What a copy of the project holds: the working tree, and what the project needs from above its root.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};
use std::{fs, io};

use regex::Regex;

use super::scratch::Scratch;
use super::tree::{Treatment, Tree, normalized};
use crate::git::Repo;
use crate::project::{CACHE, METRICS_DB, RUNS};

pub struct Snapshot {
    pub tree: Arc<Tree>,
    /// The folder that the tree stands for: the project root, or one above it.
    pub top: PathBuf,
    /// From `top` to the project root.
    pub project: PathBuf,
}

impl Snapshot {
    pub fn take(root: &Path, scratch: &Scratch) -> io::Result<Self> {
        let repo = Repo::around(root).ok().flatten();
        // A project that merely lies inside someone's repository, such as a home folder's, is not part of it.
        let repo = repo
            .filter(|repo| repo.top == root || repo.fields(&["ls-files", "-z"]).is_ok_and(|files| !files.is_empty()));
        let parts = parts(root, repo.as_ref());
        let top = root.ancestors().find(|dir| parts.iter().all(|part| part.starts_with(dir))).unwrap_or(root);
        let git = repo.as_ref().and_then(|repo| Some((repo.top.join(".git"), borrow_history(repo, scratch)?)));
        let has_tracked_files = |folder: &Path| {
            let list = |repo: &Repo| repo.fields(&["--literal-pathspecs", "ls-files", "-z", folder.to_str()?]).ok();
            repo.as_ref().and_then(list).is_some_and(|files| !files.is_empty())
        };
        let treat = |path: &Path, is_folder: bool| match &git {
            Some((real, stand_in)) if path == real => Treatment::Replace(stand_in.clone()),
            Some((_, stand_in)) if path.starts_with(stand_in) => Treatment::Copy,
            _ if path.starts_with(scratch.path()) => Treatment::Skip,
            _ if parts.iter().any(|part| part.starts_with(path)) && !path.ends_with("node_modules") => Treatment::Copy,
            _ if parts.iter().any(|part| path.starts_with(part)) => treatment(path, is_folder, &has_tracked_files),
            _ => Treatment::Skip,
        };
        let tree = Arc::new(Tree::scan(top, top, &treat)?);
        Ok(Self { tree, top: top.to_owned(), project: root.strip_prefix(top).unwrap_or(root).to_owned() })
    }

    /// Where the Cargo workspace around the project is, from `top`.
    pub(super) fn cargo_top(&self) -> Option<&Path> {
        let manifest = |dir: &Path| fs::read_to_string(self.top.join(dir).join("Cargo.toml")).ok();
        let mut manifests = self.project.ancestors().filter_map(|dir| Some((dir, manifest(dir)?))).peekable();
        let nearest = manifests.peek()?.0;
        Some(manifests.find(|(_, text)| text.contains("[workspace")).map_or(nearest, |(dir, _)| dir))
    }

    /// What to call a copy. Some tests depend on the folder's name.
    pub fn name(&self) -> &Path {
        Path::new(self.top.file_name().unwrap_or("project".as_ref()))
    }
}

fn treatment(path: &Path, is_folder: bool, has_tracked_files: &dyn Fn(&Path) -> bool) -> Treatment {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let holder = path.parent().unwrap_or(path);
    let in_packages = holder.ends_with("node_modules");
    let in_scope = holder.file_name().is_some_and(|scope| scope.as_encoded_bytes().starts_with(b"@"))
        && holder.parent().is_some_and(|above| above.ends_with("node_modules"));
    // A change could put such a mark among its tests, to keep them out of the copies.
    let is_marked =
        |marks: [&str; 2]| is_folder && marks.iter().any(|mark| path.join(mark).exists()) && !has_tracked_files(path);
    match &*name {
        ".git" | "__pycache__" => Treatment::Skip,
        ".cache" | ".vite" | ".vite-temp" | ".vitest" | ".tmp" if in_packages => Treatment::Skip,
        // Packages are linked one by one, so that a workspace's links can point into the copy.
        _ if is_folder && (in_scope || (in_packages && name != ".bin" && !name.starts_with('@'))) => Treatment::Share,
        _ if [RUNS, CACHE, METRICS_DB].iter().any(|own| path.ends_with(own)) => Treatment::Skip,
        _ if is_marked(["pyvenv.cfg", "conda-meta"]) => Treatment::Share,
        _ if is_marked(["CACHEDIR.TAG", ".rustc_info.json"]) => Treatment::Skip,
        _ => Treatment::Copy,
    }
}

/// The folders to copy.
fn parts(root: &Path, repo: Option<&Repo>) -> Vec<PathBuf> {
    static UPWARD: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(\.\./)+[\w@.-][\w@./-]*").unwrap());
    let says =
        |dir: &Path, file: &str, word: &str| fs::read_to_string(dir.join(file)).is_ok_and(|text| text.contains(word));
    let markers = [
        ("Cargo.toml", "[workspace"),
        ("package.json", "\"workspaces\""),
        ("pnpm-workspace.yaml", ""),
        ("go.work", ""),
        ("pyproject.toml", "[tool.uv.workspace"),
    ];
    let workspace = || root.ancestors().find(|dir| markers.iter().any(|(file, word)| says(dir, file, word)));
    let mut parts = vec![repo.map(|repo| &*repo.top).or_else(workspace).unwrap_or(root).to_owned()];
    parts.extend(parts[0].ancestors().skip(1).map(|dir| dir.join("node_modules")).find(|packages| packages.is_dir()));
    let mut unread = vec![root.to_owned()];
    while let Some(dir) = unread.pop() {
        for file in ["Cargo.toml", "package.json", "tsconfig.json", "go.mod", "pyproject.toml", "Makefile"] {
            let Some(text) = fs::read_to_string(dir.join(file)).ok().filter(|text| text.contains("../")) else {
                continue;
            };
            for needed in UPWARD.find_iter(&text).map(|path| normalized(&dir.join(path.as_str()))) {
                if needed.exists() && !root.starts_with(&needed) && !parts.iter().any(|part| needed.starts_with(part)) {
                    parts.push(needed.clone());
                    unread.push(needed);
                }
            }
        }
    }
    parts
}

/// A `.git` folder that reads the real one's objects and cannot write to it, for tests that call git.
fn borrow_history(repo: &Repo, scratch: &Scratch) -> Option<PathBuf> {
    let clone = scratch.folder().ok()?;
    let (from, to) = (repo.top.to_str()?, clone.to_str()?);
    let no_push = "remote.origin.pushurl=/dev/null";
    repo.text(&["clone", "--quiet", "--shared", "--no-checkout", "--template=", "--config", no_push, from, to]).ok()?;
    if repo.head.is_some() {
        repo.text(&["-C", to, "read-tree", "HEAD"]).ok()?;
    }
    Some(clone.join(".git"))
}
