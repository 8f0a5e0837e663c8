//! Opens a stored run, and overrides a verdict in one.

use super::comparison::line_up;
use crate::cases::Filter;
use crate::project::Project;
use crate::record::{CaseRecord, RecordSource, Run, Verdict};
use crate::store::{self, StoreError, baseline, runs};
use crate::{text, verdict};

/// The run called `id`, or the latest, with its verdict.
pub fn open(project: &Project, id: Option<&str>) -> Result<Run, StoreError> {
    let mut run = runs::load(project, id)?;
    if run.format_version == 0 {
        // The TypeScript tool stored no verdict. It compared with the present baseline, and blamed only failures.
        if let Some(stored) = baseline::load(project)? {
            let filter = Filter { scope: run.scope.clone(), holdout: None };
            line_up(&mut run, &stored, &filter, &[]);
        }
        let verdicts = &run.verdicts;
        run.promised.retain(|id| {
            verdicts.get(id).is_some_and(|record| matches!(record.verdict, Verdict::Pass | Verdict::Fail))
        });
        verdict::settle(&mut run);
    }
    Ok(run)
}

#[derive(Debug, thiserror::Error)]
pub enum OverrideError {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error("run {run} has no case `{case}`{hint}")]
    NoSuchCase { run: String, case: String, hint: String },
    #[error("a fail needs a reason; give it with --evidence")]
    NoEvidence,
}

/// Replaces one case's verdict with a person's. The first verdict is kept beside it.
pub fn record_override(
    project: &Project,
    id: Option<&str>,
    case: &str,
    verdict: Verdict,
    evidence: &str,
) -> Result<Run, OverrideError> {
    if verdict == Verdict::Fail && evidence.trim().is_empty() {
        return Err(OverrideError::NoEvidence);
    }
    let _lock = store::lock(project)?;
    let mut run = open(project, id)?;
    if !run.cases.iter().any(|entry| entry.id == case) {
        let hint = text::suggestion(case, run.cases.iter().map(|entry| &*entry.id));
        return Err(OverrideError::NoSuchCase { run: run.run_id, case: case.to_owned(), hint });
    }
    let record = run.verdicts.entry(case.to_owned()).or_default();
    let overrides = Some(Box::new(record.first().clone()));
    let reason = evidence.trim().to_owned();
    *record = CaseRecord { verdict, reason, source: RecordSource::Manual, overrides, ..CaseRecord::default() };
    run.format_version = crate::record::FORMAT_VERSION;
    verdict::settle(&mut run);
    runs::save(project, &run)?;
    Ok(run)
}
