//! Judges a run's cases, several at a time.

use std::collections::BTreeMap;

use super::bench::{Bench, INTERRUPTED};
use super::case::Case;
use super::deterministic::run_check;
use super::fixtures::{Fixtures, Slot, key_of};
use super::{jury, web};
use crate::config::Config;
use crate::manifest::{Binding, Check, Judge};
use crate::process::Bash;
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
    /// The user's limit on how many commands run at once.
    pub jobs: Option<usize>,
}

impl<'a> Judging<'a> {
    /// The record of each of `cases` that is bound.
    pub fn judge(&self, cases: &[&'a Case]) -> BTreeMap<String, CaseRecord> {
        let Self { project, config, scratch, run_id, jobs } = *self;
        let bound = || cases.iter().filter_map(|case| Some((*case, case.binding.as_ref()?)));
        let fixtures = Fixtures::new(project, scratch, bound().map(|(_, binding)| binding));
        let bench = Bench { project, config, run_id, fixtures };
        let (mut checks, mut trials, mut visits) = (Vec::new(), Vec::new(), Vec::new());
        for (case, binding) in bound() {
            match &binding.judge {
                Judge::Deterministic(scripted) => checks.push((case, binding, &scripted.check)),
                Judge::LlmJudge(judged) => trials.push((case, binding, judged)),
                Judge::Web(web) => visits.push((case, binding, web)),
            }
        }
        // A worker keeps its copy for as long as the fixture stays the same.
        checks.sort_by_key(|(_, binding, _)| key_of(binding));
        let mut records = BTreeMap::new();
        records.extend(ids(&checks).zip(check_all(&bench, &checks, jobs.unwrap_or_else(parallel::cpu_count))));
        // One at a time, as their apps are likely to share a port.
        for (case, binding, web) in visits {
            let _progress = Progress::waiting(&case.id);
            records.insert(case.id.clone(), web::judge(&bench, case, binding, web));
        }
        records.extend(ids(&trials).zip(jury::judge(&bench, &trials, jobs)));
        records
    }
}

fn ids<T>(cases: &[(&Case, &Binding, T)]) -> impl Iterator<Item = String> {
    cases.iter().map(|(case, ..)| case.id.clone())
}

fn check_all<'a>(bench: &Bench<'a>, checks: &[(&Case, &'a Binding, &Check)], jobs: usize) -> Vec<CaseRecord> {
    let progress = Progress::counting("Cases", checks.len());
    let mut slots: Vec<Slot> = std::iter::repeat_with(Slot::default).take(jobs.min(checks.len())).collect();
    let mut records = parallel::map(&mut slots, checks, |slot, (_, binding, check)| {
        let record = check_once(bench, slot, binding, check);
        progress.step();
        record
    });
    drop(progress);
    if slots.len() > 1 {
        let failed = |record: &CaseRecord| record.verdict == Verdict::Fail;
        let progress =
            Progress::counting("Failed cases, alone", records.iter().filter(|record| failed(record)).count());
        for ((_, binding, check), record) in checks.iter().zip(&mut records).filter(|(_, record)| failed(record)) {
            *record = check_alone(bench, &mut slots[0], binding, check);
            progress.step();
        }
    }
    records
}

fn check_once<'a>(bench: &Bench<'a>, slot: &mut Slot, binding: &'a Binding, check: &Check) -> CaseRecord {
    if interrupt::requested() {
        return CaseRecord::unjudged(INTERRUPTED);
    }
    let result = bench.fixtures.pristine(binding, bench.config.timeout_for(binding.timeout), slot).and_then(|dir| {
        let request = bench.request(binding, &check.run, &dir);
        run_check(&Bash, check, &request).map_err(|error| format!("The check could not run: {error}."))
    });
    if result.as_ref().is_ok_and(|result| result.output.left_a_process) {
        slot.abandon();
    }
    result.map_or_else(CaseRecord::unjudged, |result| result.record(check))
}

/// Checks may share a port or a lock. Two passes in a row tell that from a check that passes by luck.
fn check_alone<'a>(bench: &Bench<'a>, slot: &mut Slot, binding: &'a Binding, check: &Check) -> CaseRecord {
    let mut record = check_once(bench, slot, binding, check);
    if record.verdict == Verdict::Pass {
        record = check_once(bench, slot, binding, check);
    }
    CaseRecord { passed_alone: record.verdict == Verdict::Pass, ..record }
}
