//! What to run, and what came of it.

use std::ffi::{OsStr, OsString};
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;

use crate::text;

/// A git hook sets these. A test that inherited them would run its `git init` on the real repository.
pub const GIT_LOCATION_VARIABLES: [&str; 11] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_PREFIX",
    "GIT_NAMESPACE",
    "GIT_GRAFT_FILE",
    "GIT_SHALLOW_FILE",
    "GIT_IMPLICIT_WORK_TREE",
];

/// Instrumented code obeys these. A run that another run's tests start must not pass on that run's mutant.
pub const MUTANT_VARIABLES: [&str; 2] = ["RATCHET_SWITCH", "RATCHET_REACH"];

#[derive(Debug, Clone)]
pub struct Request {
    pub script: String,
    pub dir: PathBuf,
    pub timeout: Duration,
    pub env: Vec<(OsString, OsString)>,
    pub stdin: Option<String>,
    /// Measure the memory of the command's processes, and stop them at this many bytes.
    pub memory_limit: Option<u64>,
}

impl Request {
    /// `script` for `bash -c` in `dir`, with `root` as `RATCHET_PROJECT_ROOT`.
    pub fn new(script: &str, dir: &Path, root: &Path, timeout: Duration) -> Self {
        static EXE: LazyLock<Option<PathBuf>> = LazyLock::new(|| std::env::current_exe().ok());
        let mut env = vec![("RATCHET_PROJECT_ROOT".into(), root.into())];
        env.extend(EXE.iter().map(|exe| ("RATCHET_EXE".into(), exe.into())));
        Self { script: script.to_owned(), dir: dir.to_owned(), timeout, env, stdin: None, memory_limit: None }
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.env.push((name.into(), value.as_ref().to_owned()));
        self
    }
}

/// `word` as one word of a script.
pub fn quote(word: &str) -> String {
    let plain = |c: char| c.is_ascii_alphanumeric() || "-_./:@+,".contains(c);
    if !word.is_empty() && word.chars().all(plain) {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Exit(i32),
    Signal(i32),
    TimedOut(Duration),
    OutOfMemory(u64),
    Interrupted,
}

impl Ending {
    /// The command was stopped, or never began, so its status says nothing about the project.
    pub fn is_no_answer(self) -> bool {
        !matches!(self, Self::Exit(..126 | 128..) | Self::Signal(_))
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exit(126) => write!(f, "exited 126 (not executable)"),
            Self::Exit(127) => write!(f, "exited 127 (command not found)"),
            Self::Exit(status) => write!(f, "exited {status}"),
            Self::Signal(signal) => write!(f, "was killed by signal {signal}"),
            Self::TimedOut(limit) => write!(f, "timed out after {}", text::duration(*limit)),
            Self::OutOfMemory(limit) => write!(f, "went over the memory limit of {} MiB", limit >> 20),
            Self::Interrupted => write!(f, "was interrupted"),
        }
    }
}

#[derive(Debug, Clone)]
pub struct Output {
    pub ending: Ending,
    /// The first and last 512 KiB.
    pub stdout: String,
    pub stderr: String,
    pub elapsed: Duration,
    /// The most memory seen in use, if the request had a limit.
    pub peak_memory: u64,
    /// If it was stopped: the longest that one of its threads had waited for a core, where that is known.
    pub starvation: Option<Duration>,
    /// A process that the command started may still be alive, outside its process group.
    pub left_a_process: bool,
}

impl Output {
    pub fn succeeded(&self) -> bool {
        self.ending == Ending::Exit(0)
    }

    /// ": " and the start of stderr, or of stdout if stderr is empty; nothing if both are.
    pub fn detail(&self) -> String {
        let said = [self.stderr.trim(), self.stdout.trim()].into_iter().find(|stream| !stream.is_empty());
        said.map(|said| format!(": {}", text::head(said, 500))).unwrap_or_default()
    }

    /// The end of both streams, where a runner explains a failure.
    pub fn tail(&self) -> String {
        let streams = [&self.stdout, &self.stderr].map(|stream| text::last_lines(stream, 20));
        let lines: Vec<&str> =
            streams.iter().flat_map(|stream| stream.lines()).map(|line| text::head(line, 300)).collect();
        lines.join("\n")
    }

    /// The form in which output is stored as evidence.
    pub fn log(&self) -> String {
        let status = match self.ending {
            Ending::Exit(status) => status.to_string(),
            other => format!("none (it {other})"),
        };
        format!("exit code: {status}\n\n--- stdout ---\n{}\n--- stderr ---\n{}\n", self.stdout, self.stderr)
    }
}
