//! `ratchet eval replay`.

use anyhow::Context;
use serde_json::json;

use crate::cli::output::{self, Exit};
use crate::config::Config;
use crate::manifest::Manifest;
use crate::mutation::{self, Oracle};
use crate::project::{MANIFEST, Project};
use crate::record::MutantOutcome;
use crate::report::paint::{BAD, GOOD, block, paint};
use crate::store::runs;
use crate::{integrity, interrupt, text};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The mutant's id, or its index in the run
    mutant: String,
    /// The run that tried it [default: the latest]
    #[arg(long, value_name = "ID")]
    run: Option<String>,
}

pub fn run(project: &Project, args: Args, json: bool) -> anyhow::Result<Exit> {
    interrupt::catch()?;
    let run = runs::load(project, args.run.as_deref())?;
    let (config, manifest) = (Config::load(project)?, Manifest::load(project).ok());
    let timeout = |invariant: &str| {
        let entry = manifest.iter().flat_map(Manifest::active).find(|entry| *entry.id == *invariant);
        config.timeout_for(entry.and_then(|entry| entry.timeout))
    };
    let lost = || run.integrity.iter().flat_map(|integrity| &integrity.findings).flat_map(|finding| &finding.mutants);
    let all =
        || run.outcomes().iter().flat_map(|outcome| outcome.artifacts.iter().map(move |mutant| (outcome, mutant)));
    let replayed = if let Some(lost) = lost().find(|lost| lost.id == args.mutant) {
        let suite = manifest.iter().flat_map(integrity::suites).find(|(entry, _)| *entry.id == lost.suite);
        let (_, suite) =
            suite.with_context(|| format!("{MANIFEST} no longer has the active suite `{}`; restore it", lost.suite))?;
        integrity::replay(project, lost, suite, timeout(&lost.suite))
    } else {
        let found = all().find(|(_, mutant)| mutant.id == args.mutant || mutant.index.to_string() == args.mutant);
        let (outcome, record) = found.with_context(|| {
            let ids = all().map(|(_, mutant)| &*mutant.id).chain(lost().map(|lost| &*lost.id));
            format!("run {} has no mutant `{}`{}", run.run_id, args.mutant, text::suggestion(&args.mutant, ids))
        })?;
        // A run of the TypeScript tool names its command only in the measure.
        let in_measure = || Some(outcome.measure.strip_prefix("mutation: ")?.rsplit_once(" (budget ")?.0);
        let summary = outcome.mutation.as_ref();
        let test = summary.map(|it| &*it.test).or_else(in_measure).context("the run names no test command")?;
        let build = summary.and_then(|summary| summary.build.as_deref());
        mutation::replay(project, record, &Oracle::new(test, build, &project.root, timeout(&outcome.id)))
    };
    if interrupt::requested() {
        return Ok(Exit::Interrupted);
    }
    let (mutant, trial) = replayed?;
    let (path, line, diff) = (&mutant.file.path, mutant.span().line, mutant.diff());
    if json {
        let said = json!({"runId": run.run_id, "id": args.mutant, "path": path, "line": line, "outcome": trial.outcome, "diff": diff, "log": trial.log});
        output::print_json(&said)?;
    } else {
        let verdict = match trial.outcome {
            MutantOutcome::Survived => paint(BAD.bold(), "survived: the tests do not notice it"),
            MutantOutcome::Unviable => paint(BAD.bold(), "is unviable: it does not build"),
            MutantOutcome::Killed | MutantOutcome::Timeout => paint(GOOD.bold(), "was killed"),
        };
        let name = text::printable(&format!("Mutant {} at {path}:{line}", args.mutant)).into_owned();
        output::print(&format!(
            "{}\n{}\n{name} {verdict}\n",
            block(&diff, 0, 200),
            block(text::last_lines(&trial.log, 30), 2, 30)
        ))?;
    }
    Ok(Exit::from_passed(trial.outcome.is_caught()))
}
