//! `kind: mutation`: seeded faults that the project's tests must notice.

use std::collections::{BTreeMap, BTreeSet};

use super::context::Context;
use crate::agent::{Agent, HOW_TO_CONFIGURE};
use crate::manifest::{Invariant, Mutation, MutationScope, Seeder, Survivors};
use crate::mutation::seed::agent::AgentSeeder;
use crate::mutation::seed::{Sources, Wanted, choose, seed};
use crate::mutation::{Acceleration, Bench, Known, Mutant, Oracle, Trial, Untrusted, can_accelerate, conclude};
use crate::record::{Excuse, MutantOutcome, MutantRecord, MutationSummary, Outcome};
use crate::sandbox::{Snapshot, Workspace, cache};
use crate::store::{StoreError, runs};
use crate::{interrupt, parallel, text};

pub fn evaluate(invariant: &Invariant, rule: &Mutation, context: &Context) -> Outcome {
    let folder = format!("{}/invariants/{}", runs::artifacts(&context.run.run_id), text::file_name(&invariant.id));
    let stored_at = format!("{folder}/outcome.json");
    let summary = MutationSummary {
        test: rule.test.to_string(),
        build: rule.build.as_deref().map(str::to_owned),
        budget: rule.budget.get(),
        threshold: rule.threshold.get(),
        ..MutationSummary::default()
    };
    let mut job = Job { invariant, rule, context, folder, summary, written: None, known: None };
    let outcome = match job.run() {
        Ok(_) if interrupt::requested() => job.untrusted(refusal("the run was interrupted".to_owned())),
        Ok(mutants) => conclude(&invariant.id, job.summary, mutants),
        Err(untrusted) => job.untrusted(untrusted),
    };
    let json = serde_json::to_vec_pretty(&outcome).expect("plain data");
    match (!outcome.artifacts.is_empty()).then(|| runs::save_artifact(context.project, &stored_at, &json)) {
        Some(Err(error)) => outcome.unevaluable(error.to_string(), "Make room for the evidence, then run again."),
        _ => outcome,
    }
}

fn refusal(why: String) -> Untrusted {
    Untrusted { why, output: String::new() }
}

struct Job<'a> {
    invariant: &'a Invariant,
    rule: &'a Mutation,
    context: &'a Context<'a>,
    /// For the evidence, from the project root.
    folder: String,
    summary: MutationSummary,
    /// The lines that the change wrote. None outside git.
    written: Option<BTreeMap<String, BTreeSet<usize>>>,
    known: Option<Known>,
}

impl Job<'_> {
    fn untrusted(self, untrusted: Untrusted) -> Outcome {
        let summary = MutationSummary { problem: Some(untrusted.why), ..self.summary };
        conclude(&self.invariant.id, summary, Vec::new()).with_detail(untrusted.output)
    }

    fn run(&mut self) -> Result<Vec<MutantRecord>, Untrusted> {
        let (rule, context, root) = (self.rule, self.context, &self.context.project.root);
        let wanted = Wanted::new(root, &rule.include, &rule.exclude);
        let written = context.standing.change.map_err(Clone::clone).and_then(|change| {
            change.map(|change| change.written_lines(|path| Sources::is_code(path) && wanted.has(path))).transpose()
        });
        self.written = match written {
            Err(error) if rule.scope == MutationScope::Changed || rule.survivors == Survivors::Known => {
                return Err(refusal(error.0));
            }
            written => written.ok().flatten(),
        };
        if rule.scope == MutationScope::Changed && self.written.is_none() {
            self.summary
                .notes
                .push("there is no git commit to compare with, so all the code counts as changed".to_owned());
        }
        let agent = match (rule.seeder, Agent::configured(context.config)) {
            (Some(Seeder::Builtin), _) | (None, None) => None,
            (_, Some(agent)) => Some(agent.seeding_command().map_err(refusal)?),
            (Some(Seeder::Agent), None) => {
                return Err(refusal(format!("`seeder: agent` needs an agent; {HOW_TO_CONFIGURE}")));
            }
        };
        let mut candidates = if agent.is_none() { self.candidates(&wanted)? } else { Vec::new() };
        if rule.survivors == Survivors::Known {
            let known = Known::line_up(
                context.standing.baseline,
                &self.invariant.id,
                agent.is_none().then_some(&candidates),
                root,
            );
            self.summary.known = Some(known.0.clone());
            self.known = Some(known);
        }
        if rule.scope == MutationScope::Changed {
            candidates.retain(|mutant| self.is_changed(mutant) != Some(false));
            let lines = self.written.as_ref().map_or(usize::MAX, |written| written.values().map(BTreeSet::len).sum());
            self.summary.in_change = Some(if agent.is_some() { lines } else { candidates.len() });
        }
        if self.summary.in_change == Some(0) {
            return Ok(Vec::new());
        }

        let timeout = context.config.timeout_for(self.invariant.timeout);
        let oracle = Oracle::new(&rule.test, rule.build.as_deref(), root, timeout);
        let snapshot = Snapshot::take(root, context.scratch)?;
        let most = if agent.is_some() { rule.budget.get() } else { candidates.len().min(rule.budget.get()) };
        let accelerated = rule.accelerate && agent.is_none() && can_accelerate(&oracle);
        let jobs = context.jobs.min(most.div_ceil(2));
        let mut bench = match accelerated {
            true => Bench::unproven(&oracle, &snapshot, context.scratch)?,
            false => Bench::open(&oracle, &snapshot, context.scratch, jobs)?,
        };
        let mut not_compiled = 0;
        let is_ours = |index: usize| context.shard.is_none_or(|shard| shard.takes(index));
        let chosen: Vec<(usize, Mutant)> = if let Some(command) = agent {
            let lines = self.written.as_ref().filter(|_| rule.scope == MutationScope::Changed);
            let seeder = AgentSeeder { command, timeout, test: &rule.test, root, wanted: &wanted, lines };
            let attempts: Vec<usize> = (0..most).filter(|index| is_ours(*index)).collect();
            let seeded = seeder.seed(&mut Workspace::new(&snapshot, context.scratch)?, &attempts)?;
            self.summary.notes.extend(seeded.refusals);
            seeded.mutants
        } else {
            // With no choice to make, the accelerated path finds out what is compiled from its own build.
            if !accelerated || context.shard.is_some() || candidates.len() > most {
                not_compiled = candidates.extract_if(.., |mutant| !bench.compiles(mutant)).count();
            }
            let chosen = choose(candidates, most, |mutant| self.is_changed(mutant) == Some(true));
            chosen.into_iter().enumerate().filter(|(index, _)| is_ours(*index)).collect()
        };
        let (indexes, mut mutants): (Vec<usize>, Vec<Mutant>) = chosen.into_iter().unzip();
        let fails =
            |mutant: &Mutant, trial: &Trial| trial.outcome == MutantOutcome::Survived && self.excuse(mutant).is_none();
        let enough = |mutant: &Mutant, trial: &Trial| context.fail_fast && fails(mutant, trial);
        let trials = if accelerated {
            let memory = cache::folder(context.project, "killers")
                .map(|folder| folder.join(text::file_name(&self.invariant.id)));
            Acceleration { scratch: context.scratch, jobs, memory: memory.as_deref() }.try_all(
                &mut bench,
                &mut mutants,
                &enough,
            )?
        } else {
            bench.try_all(&mutants, &enough)?
        };
        not_compiled += indexes.len() - mutants.len();
        if let Some(in_change) = self.summary.in_change.as_mut().filter(|_| not_compiled > 0) {
            *in_change -= not_compiled;
            bench.notes.push("some changed code is not compiled by the test command, and was not seeded".to_owned());
        }
        self.summary.notes.append(&mut bench.notes);
        let tried = indexes
            .into_iter()
            .zip(&mutants)
            .zip(trials)
            .filter_map(|((index, mutant), trial)| Some((index, mutant, trial?)));
        let records = tried.map(|(index, mutant, trial)| self.record(index, mutant, &trial));
        records.collect::<Result<_, _>>().map_err(|error| refusal(error.to_string()))
    }

    /// Every mutant of the built-in seeder that could matter.
    fn candidates(&mut self, wanted: &Wanted) -> Result<Vec<Mutant>, Untrusted> {
        let all = wanted.list();
        let changed = self.written.as_ref().filter(|_| self.rule.scope == MutationScope::Changed);
        let in_scope =
            |path: &String| changed.is_none_or(|changed| changed.get(path).is_some_and(|lines| !lines.is_empty()));
        // Known survivors anywhere have to be followed.
        let needed: Vec<String> =
            all.iter().filter(|path| in_scope(path) || self.rule.survivors == Survivors::Known).cloned().collect();
        let mut sources = Sources::read(&self.context.project.root, &needed);
        sources.foreign.retain(in_scope);
        sources.generated.retain(in_scope);
        let named = |paths: &[String]| {
            format!("{}{}", paths[..paths.len().min(5)].join(", "), if paths.len() > 5 { ", …" } else { "" })
        };
        let project_is_foreign = !all.iter().any(|path| crate::mutation::languages::of_path(path).is_some());
        let only_foreign = !sources.seedable.iter().any(|file| in_scope(&file.path)) && !sources.foreign.is_empty();
        if only_foreign && (project_is_foreign || !self.rule.include.is_empty()) {
            return Err(refusal(format!(
                "the built-in seeder cannot read {}; for such code, {HOW_TO_CONFIGURE}",
                named(&sources.foreign)
            )));
        }
        if !all.iter().any(|path| Sources::is_code(path)) {
            return Err(refusal("there is no product code to seed; check `include` and `exclude` (tests and ignored files are never seeded)".to_owned()));
        }
        for (paths, why) in [
            (&sources.foreign, "there is no seeder for its language"),
            (&sources.generated, "it is marked as generated"),
        ] {
            self.summary.notes.extend(
                (changed.is_some() && !paths.is_empty()).then(|| format!("not seeded, as {why}: {}", named(paths))),
            );
        }
        Ok(parallel::map_all(&sources.seedable, seed).into_iter().flatten().collect())
    }

    fn is_changed(&self, mutant: &Mutant) -> Option<bool> {
        let span = mutant.span();
        let lines = self.written.as_ref()?.get(&mutant.file.path);
        Some(lines.is_some_and(|lines| lines.range(span.line..=span.end_line).next().is_some()))
    }

    fn excuse(&self, mutant: &Mutant) -> Option<Excuse> {
        if self.rule.allow.iter().any(|allowed| *allowed.id == mutant.id) {
            return Some(Excuse::Allowed);
        }
        self.known.as_ref()?.excuse(&mutant.id, self.is_changed(mutant))
    }

    fn record(&mut self, index: usize, mutant: &Mutant, trial: &Trial) -> Result<MutantRecord, StoreError> {
        let [diff_path, test_output_path] =
            ["diff", "log"].map(|ending| format!("{}/mutant-{index}.{ending}", self.folder));
        let (diff, path, survived) =
            (mutant.diff(), mutant.file.path.clone(), trial.outcome == MutantOutcome::Survived);
        runs::save_artifact(self.context.project, &diff_path, diff.as_bytes())?;
        runs::save_artifact(self.context.project, &test_output_path, trial.log.as_bytes())?;
        // Reports show each mutant in its file, and may not depend on the working tree.
        self.summary
            .sources
            .entry(path.clone())
            .or_insert_with(|| String::from_utf8_lossy(&mutant.file.bytes).into_owned());
        Ok(MutantRecord {
            index,
            outcome: trial.outcome,
            diff_path,
            test_output_path,
            id: mutant.id.clone(),
            path,
            span: mutant.span(),
            operator: mutant.operator.to_owned(),
            replacement: String::from_utf8_lossy(&mutant.replacement).into_owned(),
            fingerprint: mutant.fingerprint.clone(),
            diff: survived.then_some(diff),
            excuse: survived.then(|| self.excuse(mutant)).flatten(),
        })
    }
}
