//! `ratchet eval list`.

use std::fmt::Write;

use serde_json::json;

use crate::cli::output::{self, Exit};
use crate::project::Project;
use crate::report::Scorecard;
use crate::report::paint::{BAD, DOUBTFUL, GOOD, paint};
use crate::store::{self, baseline, runs};
use crate::{gate, parallel, text};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Delete all but the newest N runs and the one that the baseline came from
    #[arg(long, value_name = "N")]
    prune: Option<usize>,
}

pub fn run(project: &Project, args: Args, json: bool) -> anyhow::Result<Exit> {
    let promoted = baseline::load(project).map(|stored| stored.and_then(|stored| stored.run_id));
    let mut pruned = Vec::new();
    if let Some(keep) = args.prune {
        let _lock = store::lock(project)?;
        // A baseline that cannot be read may still point to one of these runs.
        let promoted = promoted.clone()?;
        pruned.extend(runs::ids(project).into_iter().skip(keep).filter(|id| Some(id) != promoted.as_ref()));
        pruned.iter().try_for_each(|id| runs::delete(project, id))?;
    }
    let promoted = promoted.ok().flatten();
    let rows = parallel::map_all(&runs::ids(project), |id| {
        let is_baseline = promoted.as_ref() == Some(id);
        let run = match gate::open(project, Some(id)) {
            Ok(run) => run,
            Err(error) => {
                return (paint(DOUBTFUL, &error.to_string()), json!({"runId": id, "error": error.to_string()}));
            }
        };
        let scorecard = Scorecard::of(&run);
        let verdict = match &run.partial {
            Some(part) => paint(DOUBTFUL, &format!("shard {}", part.shard)),
            None if run.passed() => paint(GOOD, "PASS"),
            None => paint(BAD, "FAIL"),
        };
        let marks = [(run.interrupted, "  [interrupted]"), (is_baseline, "  [baseline]")]
            .map(|(on, mark)| if on { mark } else { "" });
        let commit = text::head(run.commit.as_deref().unwrap_or("-"), 10);
        let line = format!(
            "{}  {verdict}  {:10}  {scorecard}{}",
            text::printable(id),
            text::printable(commit),
            marks.concat()
        );
        let entry = json!({
            "runId": id, "createdAt": run.created_at, "overall": run.overall, "scope": run.scope, "commit": run.commit,
            "scorecard": scorecard, "interrupted": run.interrupted, "baseline": is_baseline,
            "partial": run.partial.is_some(),
        });
        (line, entry)
    });
    let (lines, entries): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
    if json {
        output::print_json(&json!({"runs": entries, "pruned": pruned}))?;
        return Ok(Exit::Pass);
    }
    let mut out = if lines.is_empty() { "No run is stored.\n".to_owned() } else { lines.join("\n") + "\n" };
    if args.prune.is_some() {
        writeln!(out, "Deleted {}.", text::count(pruned.len(), "run"))?;
    }
    output::print(&out)?;
    Ok(Exit::Pass)
}
