//! A throwaway folder in which tests write files and run the real binary.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_ratchet");

/// A path in this repository.
pub fn repository(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)
}

pub struct Folder {
    top: TempDir,
    env: Vec<(String, String)>,
}

impl Folder {
    pub fn new() -> Self {
        let top = TempDir::new().unwrap();
        fs::create_dir(top.path().join("project")).unwrap();
        fs::create_dir(top.path().join("tmp")).unwrap();
        Self { top, env: Vec::new() }
    }

    /// A copy of a folder.
    pub fn copy_of(source: &Path) -> Self {
        let folder = Self::new();
        let copied = Command::new("cp").arg("-R").arg(source.join(".")).arg(folder.root()).status().unwrap();
        assert!(copied.success());
        folder.sh("chmod -R u+w .");
        folder
    }

    pub fn root(&self) -> PathBuf {
        self.top.path().canonicalize().unwrap().join("project")
    }

    /// The `TMPDIR` of every command that runs here.
    pub fn tmp(&self) -> PathBuf {
        self.root().with_file_name("tmp")
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.root().join(relative)
    }

    /// Sets a variable for every command that runs here.
    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.env.push((name.to_owned(), value.to_owned()));
        self
    }

    pub fn write(&self, relative: &str, content: impl AsRef<[u8]>) -> &Self {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    pub fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative)).unwrap_or_else(|error| panic!("{relative}: {error}"))
    }

    /// Replaces the first `from`, which must be there.
    #[track_caller]
    pub fn edit(&self, relative: &str, from: &str, to: &str) -> &Self {
        let text = self.read(relative);
        assert!(text.contains(from), "{relative} has no {from:?}");
        self.write(relative, text.replacen(from, to, 1))
    }

    /// A program in this folder, cut off from the CI job, the git settings and the ratchet settings around the tests.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        for (name, _) in std::env::vars_os() {
            let outer = [
                "RATCHET_",
                "GITHUB_",
                "GITLAB_",
                "CI",
                "GIT_",
                "CLICOLOR",
                "NO_COLOR",
                "CARGO_TARGET_DIR",
                "CARGO_BUILD_BUILD_DIR",
            ];
            // When ratchet mutates this crate, these two tell the binary which mutant to be.
            let steers_a_mutant = name == "RATCHET_SWITCH" || name == "RATCHET_REACH";
            if !steers_a_mutant && outer.iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
                command.env_remove(name);
            }
        }
        command.current_dir(self.root()).env("TMPDIR", self.tmp()).env("RATCHET", BINARY);
        command.env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1");
        for role in ["AUTHOR", "COMMITTER"] {
            command.env(format!("GIT_{role}_NAME"), "test").env(format!("GIT_{role}_EMAIL"), "test@example.invalid");
        }
        command.envs(self.env.iter().cloned());
        command
    }

    /// Runs ratchet with shell-quoted arguments.
    pub fn ratchet(&self, arguments: &str) -> Ran {
        self.command(BINARY).args(shlex::split(arguments).unwrap()).output().unwrap().into()
    }

    /// Runs a script, in which `$RATCHET` is the binary.
    pub fn try_sh(&self, script: &str) -> Ran {
        self.command("bash").args(["-ec", script]).output().unwrap().into()
    }

    /// Runs a script that must succeed, and returns its stdout.
    #[track_caller]
    pub fn sh(&self, script: &str) -> String {
        self.try_sh(script).exits(0).stdout
    }

    /// Commits everything, making the repository on branch `main` if there is none.
    pub fn commit(&self) -> &Self {
        self.sh("[ -e .git ] || git init -qb main; git add -A; git commit -q --allow-empty -m change");
        self
    }
}

#[derive(Debug)]
pub struct Ran {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self { status: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }
}

impl Ran {
    fn both(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{}", self.both());
        self
    }

    /// Either stream holds `text`.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.both().contains(text), "expected {text:?} in:\n{}", self.both());
        self
    }

    #[track_caller]
    pub fn never_says(self, text: &str) -> Self {
        assert!(!self.both().contains(text), "did not expect {text:?} in:\n{}", self.both());
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error} in:\n{}", self.both()))
    }
}
