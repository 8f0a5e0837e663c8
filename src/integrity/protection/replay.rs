//! Puts a lost mutant to the tests as they are now.

use std::fs;
use std::time::Duration;

use super::referee::Referee;
use crate::manifest::Suite;
use crate::mutation::seed::seed;
use crate::mutation::{Mutant, Oracle, ReplayError, SourceFile, Survey, Trial};
use crate::project::Project;
use crate::record::LostMutant;
use crate::sandbox::{Scratch, Snapshot};

pub fn replay(
    project: &Project,
    lost: &LostMutant,
    suite: &Suite,
    timeout: Duration,
) -> Result<(Mutant, Trial), ReplayError> {
    let file = SourceFile::new(&lost.path, fs::read(project.path(&lost.path)).unwrap_or_default());
    let mutant = seed(&file).into_iter().find(|mutant| mutant.id == lost.id).ok_or(ReplayError::Outdated)?;
    let (oracle, scratch) = (Oracle::new(&suite.test, None, &project.root, timeout), Scratch::new()?);
    let survey = Survey { oracle: &oracle, scratch: &scratch, jobs: 1 };
    let mut copy = survey.workspace(&Snapshot::take(&project.root, &scratch)?, None)?;
    let mut referee = Referee::new(suite, survey, "the tests");
    let (trial, _) = referee.judge(&mut copy, &mutant)?;
    referee.control(&mut copy)?;
    Ok((mutant, trial))
}
