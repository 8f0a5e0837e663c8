//! What an evaluator may see and do.

use std::io;
use std::path::Path;

use crate::condition::{Undecided, WHOLE_LIMIT};
use crate::config::Config;
use crate::git::{Change, GitError};
use crate::manifest::Invariant;
use crate::process::{Output, Request, Shell};
use crate::project::Project;
use crate::record::{Baseline, Run, Shard};
use crate::sandbox::Scratch;

/// The seam through which evaluators read files.
pub trait Files: Sync {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;
}

pub struct Disk;

impl Files for Disk {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        std::fs::read(path)
    }
}

/// What the run is compared with.
#[derive(Clone, Copy)]
pub struct Standing<'a> {
    /// The part of the baseline that the run covers.
    pub baseline: Option<&'a Baseline>,
    /// None outside git and before the first commit.
    pub change: Result<Option<&'a Change>, &'a GitError>,
}

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub project: &'a Project,
    pub config: &'a Config,
    /// With its cases judged.
    pub run: &'a Run,
    pub standing: Standing<'a>,
    pub shell: &'a dyn Shell,
    pub files: &'a dyn Files,
    pub scratch: &'a Scratch,
    pub jobs: usize,
    /// Try only this share of the mutants.
    pub shard: Option<Shard>,
    /// Stop at the first mutant that fails its invariant.
    pub fail_fast: bool,
}

impl Context<'_> {
    /// One of an invariant's commands, in the project root.
    pub fn request(&self, invariant: &Invariant, script: &str) -> Request {
        Request::new(script, &self.project.root, &self.project.root, self.config.timeout_for(invariant.timeout))
    }
}

/// Runs a command whose stdout is needed whole.
pub fn run_for_stdout(shell: &dyn Shell, request: &Request) -> io::Result<(Output, Vec<u8>)> {
    let mut stdout = Vec::new();
    let output = shell.run(request, &mut |bytes| {
        if stdout.len() <= WHOLE_LIMIT {
            stdout.extend_from_slice(bytes);
        }
    })?;
    if stdout.len() > WHOLE_LIMIT && !output.ending.is_no_answer() {
        return Err(io::Error::other(Undecided::TooLong));
    }
    Ok((output, stdout))
}

/// What to do about a command that gave no answer.
pub fn command_remedy(script: &str) -> String {
    format!("Make `{}` work from the project root; if it is only slow, raise the invariant's `timeout`.", script.trim())
}
