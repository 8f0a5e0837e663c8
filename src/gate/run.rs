//! One run: files, plan, record, verdict.

use std::time::Instant;

use super::comparison::line_up;
use super::shard;
use super::switches::Switches;
use crate::cases::{Case, CaseSet, Filter, Judging, SetError, record_without_running};
use crate::config::Config;
use crate::git::{Change, Repo};
use crate::invariant::{self, Context, Disk, Standing};
use crate::manifest::{Invariant, Manifest, Rule};
use crate::process::Bash;
use crate::project::Project;
use crate::record::{Contributor, InvariantGate, Run, Shard};
use crate::sandbox::Scratch;
use crate::source::SourceError;
use crate::store::{StoreError, baseline, runs};
use crate::{integrity, interrupt, parallel, verdict};

#[derive(Debug, Default, Clone)]
pub struct Options {
    pub filter: Filter,
    pub switches: Switches,
    pub include_skipped: bool,
    pub no_baseline: bool,
    pub jobs: Option<usize>,
    pub base: Option<String>,
    /// Ids of integrity findings, or `all`.
    pub accept: Vec<String>,
    pub fail_fast: bool,
    pub shard: Option<Shard>,
}

/// Why the gate could not run at all.
#[derive(Debug, thiserror::Error)]
pub enum GateError {
    #[error(transparent)]
    Source(#[from] SourceError),
    #[error(transparent)]
    Set(#[from] SetError),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error("cannot make a scratch folder: {0}; set TMPDIR to a folder with room")]
    Scratch(std::io::Error),
}

/// Runs the gate and stores the run.
pub fn run(project: &Project, options: &Options) -> Result<Run, GateError> {
    let started = Instant::now();
    let config = Config::load(project)?;
    let set = CaseSet::load(project, &options.filter)?;
    let stored = if options.no_baseline { None } else { baseline::load(project)? };
    let manifest = Manifest::load(project);
    let repo = Repo::around(&project.root);
    let change =
        repo.clone().and_then(|repo| repo.map_or(Ok(None), |repo| Change::find(&repo, options.base.as_deref())));
    let change = change.as_ref().map(Option::as_ref);

    let mut run = Run { scope: options.filter.scope.clone(), warnings: set.warnings.clone(), ..runs::begin() };
    let repo = repo.ok().flatten();
    run.commit = repo.as_ref().and_then(|repo| repo.head.clone());
    run.base = change.ok().flatten().map(|change| change.base.clone());
    run.selection.holdout = options.filter.holdout;
    choose_contributors(&mut run, &options.switches, &config, integrity::is_on(change, &config));
    let mut to_judge = plan_cases(&mut run, &set.cases, &config, options.include_skipped);
    let baseline = stored.map(|stored| line_up(&mut run, &stored, &options.filter, &set.left_out));
    let part = options.shard.map(|shard| shard::plan(shard, project, repo.as_ref(), &run, manifest.as_ref().ok()));
    if let Some(shard) = options.shard {
        shard::take_share(shard, &mut run, &mut to_judge);
    }
    // What cannot be split is done once, by the first shard.
    let leads = options.shard.is_none_or(|shard| shard.index == 1);
    let compares = leads && run.gate.contains(&Contributor::Integrity);
    let mut findings = compares.then(|| integrity::compare_files(project, change));

    // Until it is replaced, the latest run is this red one, so a killed run cannot leave an older green one in view.
    runs::save(project, &Run { interrupted: true, ..header_of(&run) })?;
    let scratch = Scratch::new().map_err(GateError::Scratch)?;
    let jobs = options.jobs.or(config.jobs.map(usize::from));
    let judged = Judging { project, config: &config, scratch: &scratch, run_id: &run.run_id, jobs }.judge(&to_judge);
    run.verdicts.extend(judged);

    let context = Context {
        project,
        config: &config,
        run: &run,
        standing: Standing { baseline: baseline.as_ref(), change },
        shell: &Bash,
        files: &Disk,
        scratch: &scratch,
        jobs: jobs.unwrap_or_else(parallel::cpu_count),
        shard: None,
        fail_fast: options.fail_fast,
    };
    run.invariant_gate = run.gate.contains(&Contributor::Invariants).then(|| match &manifest {
        Err(error) => InvariantGate::unloadable(error.to_string()),
        Ok(manifest) => {
            let wanted = |invariant: &Invariant| leads || matches!(invariant.rule, Rule::Mutation(_));
            let gate = invariant::evaluate_all(manifest, wanted, &Context { shard: options.shard, ..context });
            findings.iter_mut().for_each(|findings| integrity::compare_tests(findings, manifest, &gate, &context));
            gate
        }
    });
    run.warnings.extend(findings.iter_mut().flat_map(|findings| integrity::accept(findings, &options.accept)));
    run.integrity = findings;
    run.selection.stopped_early =
        options.fail_fast && run.outcomes().iter().any(|o| o.artifacts.iter().any(|m| m.fails()));
    if let Some(part) = part {
        shard::defer(&mut run, part);
    }

    drop(scratch);
    run.interrupted = interrupt::requested();
    run.duration_ms = started.elapsed().as_millis() as u64;
    verdict::settle(&mut run);
    runs::save(project, &run)?;
    Ok(run)
}

fn header_of(run: &Run) -> Run {
    let (run_id, created_at, scope) = (run.run_id.clone(), run.created_at.clone(), run.scope.clone());
    Run { format_version: run.format_version, run_id, created_at, scope, commit: run.commit.clone(), ..Run::default() }
}

fn choose_contributors(run: &mut Run, switches: &Switches, config: &Config, integrity_is_on: bool) {
    for contributor in Contributor::ALL {
        let configured =
            if contributor == Contributor::Integrity { integrity_is_on } else { config.has_on(contributor) };
        if switches.leave_on(contributor, configured) {
            run.gate.push(contributor);
        } else if configured {
            run.selection.switched_off.push(contributor);
        }
    }
}

/// Enters every case in the run, and returns those that have to be judged.
fn plan_cases<'a>(run: &mut Run, cases: &'a [Case], config: &Config, include_skipped: bool) -> Vec<&'a Case> {
    let mut to_judge = Vec::new();
    for case in cases {
        let skip = case.skip(config);
        run.selection.included_skipped |= include_skipped && skip.is_some();
        let skip = skip.filter(|_| !include_skipped);
        let mut entry = case.entry();
        entry.binding_kind.take_if(|_| skip.is_some());
        run.cases.push(entry);
        match record_without_running(case, skip, &run.gate) {
            Some(record) => drop(run.verdicts.insert(case.id.clone(), record)),
            None => to_judge.push(case),
        }
    }
    to_judge
}
