//! Judges a run's cases, several at a time.

use std::collections::BTreeMap;

use super::case::Case;
use super::deterministic::run_check;
use super::fixtures::{Fixtures, Slot, key_of};
use crate::config::Config;
use crate::manifest::{Binding, Check, Judge};
use crate::process::{Bash, Request};
use crate::progress::Progress;
use crate::project::Project;
use crate::record::{CaseRecord, Contributor, Skip, Verdict};
use crate::sandbox::Scratch;
use crate::{interrupt, parallel, text};

/// The record of a case that is skipped, unbound, or has its contributor off.
pub fn record_without_running(case: &Case, skip: Option<Skip>, gate: &[Contributor]) -> Option<CaseRecord> {
    if let Some(skip) = skip {
        let reason = match &skip {
            Skip::Tag(source) => format!("Skipped: tagged @skip in {source}."),
            Skip::Config(pattern) => format!("Skipped: matched eval.skip pattern '{pattern}'."),
        };
        return Some(CaseRecord { verdict: Verdict::Skipped, reason, skip: Some(skip), ..CaseRecord::default() });
    }
    match case.binding.as_ref().map(|binding| Contributor::of(binding.kind())) {
        None => Some(CaseRecord::unjudged("No spec binds this case, so nothing judged it.")),
        Some(contributor) if gate.contains(&contributor) => None,
        Some(off) => Some(CaseRecord::unjudged(format!("The {} contributor is off.", text::name(&off)))),
    }
}

pub struct Judging<'a> {
    pub project: &'a Project,
    pub config: &'a Config,
    pub scratch: &'a Scratch,
    pub run_id: &'a str,
    pub jobs: usize,
}

impl<'a> Judging<'a> {
    /// The record of each of `cases` that is bound.
    pub fn judge(&self, cases: &[&'a Case]) -> BTreeMap<String, CaseRecord> {
        let mut bound: Vec<(&Case, &Binding)> =
            cases.iter().filter_map(|case| Some((*case, case.binding.as_ref()?))).collect();
        // A worker keeps its copy for as long as the fixture stays the same.
        bound.sort_by_key(|(_, binding)| key_of(binding));
        let fixtures = Fixtures::new(self.project, self.scratch, bound.iter().map(|(_, binding)| *binding));
        let progress = Progress::counting("Cases", bound.len());
        let mut slots: Vec<Slot> = std::iter::repeat_with(Slot::default).take(self.jobs.min(bound.len())).collect();
        let mut records = parallel::map(&mut slots, &bound, |slot, (_, binding)| {
            let record = match &binding.judge {
                Judge::Deterministic(scripted) => self.check(&fixtures, slot, binding, &scripted.check),
                Judge::LlmJudge(_) | Judge::Web(_) => {
                    CaseRecord::unjudged("This kind of binding cannot be judged yet.")
                }
            };
            progress.step();
            record
        });
        drop(progress);
        if slots.len() > 1 {
            let failed = |record: &CaseRecord| record.verdict == Verdict::Fail;
            let progress =
                Progress::counting("Failed cases, alone", records.iter().filter(|record| failed(record)).count());
            for ((_, binding), record) in bound.iter().zip(&mut records).filter(|(_, record)| failed(record)) {
                if let Judge::Deterministic(scripted) = &binding.judge {
                    *record = self.check_alone(&fixtures, &mut slots[0], binding, &scripted.check);
                }
                progress.step();
            }
        }
        bound.iter().map(|(case, _)| case.id.clone()).zip(records).collect()
    }

    fn check(&self, fixtures: &Fixtures<'a>, slot: &mut Slot, binding: &'a Binding, check: &Check) -> CaseRecord {
        if interrupt::requested() {
            return CaseRecord::unjudged("The run was interrupted.");
        }
        let timeout = self.config.timeout_for(binding.timeout);
        let result = fixtures.pristine(binding, timeout, slot).and_then(|dir| {
            let request = Request::new(&check.run, &dir, &self.project.root, timeout);
            run_check(&Bash, check, &request).map_err(|error| format!("The check could not run: {error}."))
        });
        if result.as_ref().is_ok_and(|result| result.output.left_a_process) {
            slot.abandon();
        }
        result.map_or_else(CaseRecord::unjudged, |result| result.record(check))
    }

    /// Checks may share a port or a lock. Two passes in a row tell that from a check that passes by luck.
    fn check_alone(&self, fixtures: &Fixtures<'a>, slot: &mut Slot, binding: &'a Binding, check: &Check) -> CaseRecord {
        let mut record = self.check(fixtures, slot, binding, check);
        if record.verdict == Verdict::Pass {
            record = self.check(fixtures, slot, binding, check);
        }
        CaseRecord { passed_alone: record.verdict == Verdict::Pass, ..record }
    }
}
