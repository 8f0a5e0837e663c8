//! Tries one stored mutant again, on the code as it is now.

use std::time::Duration;
use std::{fs, io};

use super::bench::Bench;
use super::mutant::{Mutant, SourceFile};
use super::oracle::{Oracle, Trial, Untrusted};
use super::seed::seed;
use crate::process::{self, Request};
use crate::project::Project;
use crate::record::MutantRecord;
use crate::sandbox::{Scratch, Snapshot, Workspace};

#[derive(Debug, thiserror::Error)]
pub enum ReplayError {
    #[error("cannot replay: {0}")]
    Io(#[from] io::Error),
    #[error("{}\n{}", .0.why, .0.output)]
    Untrusted(#[from] Untrusted),
    #[error("the mutant no longer fits the code, which has changed since the run; run `ratchet eval run` again")]
    Outdated,
}

pub fn replay(project: &Project, record: &MutantRecord, oracle: &Oracle) -> Result<(Mutant, Trial), ReplayError> {
    let scratch = Scratch::new()?;
    let snapshot = Snapshot::take(&project.root, &scratch)?;
    let file = fs::read(project.path(&record.path)).ok().map(|bytes| SourceFile::new(&record.path, bytes));
    let seeded = file.and_then(|file| seed(&file).into_iter().find(|mutant| mutant.id == record.id));
    let mutant = match seeded {
        Some(mutant) => mutant,
        None => from_diff(
            project,
            &crate::text::read(&project.path(&record.diff_path))?,
            &Workspace::new(&snapshot, &scratch)?,
        )?,
    };
    let trial = Bench::open(oracle, &snapshot, &scratch, 1)?
        .try_all(std::slice::from_ref(&mutant), &|_, _| false)?
        .pop()
        .flatten();
    Ok((mutant, trial.ok_or(io::Error::from(io::ErrorKind::Interrupted))?))
}

/// An agent's mutant is known only by its diff.
fn from_diff(project: &Project, diff: &str, workspace: &Workspace) -> Result<Mutant, ReplayError> {
    let path = diff.lines().find_map(|line| line.strip_prefix("+++ b/")).ok_or(ReplayError::Outdated)?;
    // With no repository in view, git takes the paths from the current folder.
    let request = workspace.request("GIT_DIR=/nonexistent git apply -", Duration::from_secs(60));
    if !process::run(&Request { stdin: Some(diff.to_owned()), ..request })?.succeeded() {
        return Err(ReplayError::Outdated);
    }
    Ok(Mutant::between(&SourceFile::new(path, fs::read(project.path(path))?), &fs::read(workspace.root().join(path))?))
}
