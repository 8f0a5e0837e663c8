//! `kind: metric`: scores that must reach their bars, on no fewer rows than in the baseline.

use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;

use super::context::{Context, command_remedy};
use crate::dataset::Source;
use crate::manifest::{Invariant, Quality};
use crate::metrics::{Scores, figure};
use crate::process::{Output, Request};
use crate::record::{Bar, InvariantKind, Outcome};
use crate::text;

/// How many faults the evidence names. The detail has more.
const NAMED: usize = 5;

pub fn evaluate(invariant: &Invariant, quality: &Quality, context: &Context) -> Outcome {
    let outcome = Outcome::new(&invariant.id, InvariantKind::Metric, format!("metric: {}", quality.bars()));
    let (name, path) = match &quality.produce {
        Some(produce) => match spool(context, &context.request(invariant, &produce.run)) {
            Ok((output, path)) if output.succeeded() => ("the output of `produce.run`", path),
            Ok((output, _)) => {
                let why = format!("produce command {}", output.ending);
                return outcome.unevaluable(why, command_remedy(&produce.run)).with_detail(output.tail());
            }
            Err(error) => {
                let why = format!("produce command could not run: {error}");
                return outcome.unevaluable(why, command_remedy(&produce.run));
            }
        },
        None => {
            let data = quality.data.as_deref().expect("checked when it was read");
            (data, context.project.path(data))
        }
    };
    match Source::open(name, &path).and_then(|source| source.score(&quality.scoring())) {
        Ok(scores) => {
            let outcome = judge(outcome, quality, &scores, context);
            Outcome { metric: Some(scores), tolerance: quality.tolerance, ..outcome }
        }
        Err(error) => outcome.unevaluable(
            error.to_string(),
            "Fix the data. In the manifest, columns are named with the keys `truth` and `prediction`.",
        ),
    }
}

/// Runs the command with its stdout going to a file, since predictions may not fit in memory.
fn spool(context: &Context, request: &Request) -> io::Result<(Output, PathBuf)> {
    let path = context.scratch.folder()?.join("predictions");
    let mut file = File::create(&path)?;
    let mut written = Ok(());
    let output = context.shell.run(request, &mut |bytes| {
        if written.is_ok() {
            written = file.write_all(bytes);
        }
    })?;
    let unkept = |error| io::Error::other(format!("its output cannot be kept ({error}); make room, or set TMPDIR"));
    written.map(|()| (output, path)).map_err(unkept)
}

fn judge(mut outcome: Outcome, quality: &Quality, scores: &Scores, context: &Context) -> Outcome {
    let baseline = context.standing.baseline;
    let (mut shown, mut faults, mut undefined, mut missing) = (Vec::new(), Vec::new(), None, None);
    for score in &scores.scores {
        let (metric, title) = (score.metric, score.title());
        let (require, before) = (quality.require[&metric], baseline.and_then(|it| it.score(&outcome.id, metric)));
        let Some(value) = score.value else {
            undefined = Some(metric);
            outcome.bars.insert(metric, Bar { require, baseline: before, met: false });
            continue;
        };
        shown.push(format!("{title} {}", figure(value)));
        let earlier_faults = faults.len();
        if !metric.meets(value, require) {
            let (value, relation) = (score.value_text(require), metric.relation());
            faults.push(format!("{title} is {value}, and must be {relation} {require}"));
        }
        match (quality.tolerance, before) {
            (Some(_), None) => missing = Some(metric),
            (Some(tolerance), Some(before)) if !metric.holds(value, before, tolerance) => faults.push(format!(
                "{title} worsened from {} to {} (tolerance {tolerance})",
                figure(before),
                score.value_text(before)
            )),
            _ => {}
        }
        let met = faults.len() == earlier_faults && missing != Some(metric);
        outcome.bars.insert(metric, Bar { require, baseline: before, met });
    }
    let dropped = baseline.map(|baseline| baseline.dropped_rows(&outcome.id, scores)).unwrap_or_default();
    let remedy = if dropped.is_empty() {
        "Improve the predictions. If the loss is intended, a maintainer changes `require` or runs \
         `ratchet eval baseline --force`."
    } else {
        "Put the rows back. If they are meant to go, a maintainer runs `ratchet eval baseline --force`."
    };
    faults.extend(dropped);
    let unnamed = faults.split_off(faults.len().min(NAMED));
    let more = if unnamed.is_empty() { String::new() } else { format!("; and {} more", unnamed.len()) };
    let warnings = scores.warnings.iter().map(|warning| format!("warning: {}", warning.message));
    let outcome = outcome.with_detail(unnamed.into_iter().take(100).chain(warnings).collect::<Vec<_>>().join("\n"));
    if !faults.is_empty() {
        outcome.fail(faults.join("; ") + &more, remedy)
    } else if let Some(metric) = undefined {
        outcome.unevaluable(format!("{metric} is undefined for these rows"), "Score more rows, of more than one value.")
    } else if let Some(metric) = missing {
        outcome.unevaluable(
            format!("`tolerance` needs a baseline score for {metric}, and there is none ({})", shown.join(", ")),
            "Run `ratchet eval baseline` to make this run the baseline, and commit .ratchet/evals/baseline.json.",
        )
    } else {
        outcome.pass(format!("{} on {}", shown.join(", "), text::count(scores.rows as usize, "row")))
    }
}
