//! What is said of a run as a whole, worded once for every format.

use std::time::Duration;

use super::scores;
use crate::record::{CaseRecord, Contributor, Outcome, Overall, RecordSource, Run};
use crate::text;

/// A shard that found nothing wrong has not passed the gate.
pub fn verdict(run: &Run) -> &'static str {
    match (run.passed(), &run.partial) {
        (true, None) => "PASS",
        (true, Some(_)) => "PARTIAL",
        (false, _) => "FAIL",
    }
}

/// Which contributors failed or were off, and how long the run took.
pub fn facts(run: &Run) -> Vec<String> {
    let failed: Vec<String> =
        run.contributors.iter().filter(|c| c.status == Overall::Fail).map(|c| text::name(&c.id)).collect();
    let on = run.partial.as_ref().map_or(&run.gate, |part| &part.gate);
    let off: Vec<String> = Contributor::ALL.iter().filter(|c| !on.contains(c)).map(text::name).collect();
    let facts = [
        run.partial.as_ref().map(|part| format!("partial: shard {}, for `ratchet eval merge` to decide", part.shard)),
        (!failed.is_empty()).then(|| format!("failed: {}", failed.join(", "))),
        (!off.is_empty() && run.format_version > 0 && !run.interrupted).then(|| format!("off: {}", off.join(", "))),
        (run.duration_ms > 0).then(|| text::duration(Duration::from_millis(run.duration_ms))),
    ];
    facts.into_iter().flatten().collect()
}

/// What the change was compared with, and the result.
pub fn comparison(run: &Run) -> Option<String> {
    let integrity = run.integrity.as_ref()?;
    let open = integrity.findings.iter().filter(|finding| !finding.accepted).count();
    Some(match &run.base {
        Some(base) => {
            let found = if open == 0 { "no open finding".to_owned() } else { text::count(open, "finding") };
            format!("{found} against {} ({})", text::head(&base.commit, 10), base.source)
        }
        None if integrity.error.is_some() => "the base could not be reached".to_owned(),
        None => "nothing to compare with: there is no git commit".to_owned(),
    })
}

/// An outcome's evidence in one line, without the example that a failed mutation invariant quotes.
pub fn gist(outcome: &Outcome) -> &str {
    let line = outcome.evidence.lines().next().unwrap_or_default();
    text::head(line.split_once(" (e.g. attempt #").map_or(line, |(start, _)| start), 300)
}

/// What a reader must know about how a case came by its verdict.
pub fn caveat(record: &CaseRecord) -> Option<String> {
    if record.source == RecordSource::Manual {
        let was = record.overrides.as_ref().map(|first| format!(" (was {})", text::name(&first.verdict)));
        let (now, was) = (text::name(&record.verdict), was.unwrap_or_default());
        return Some(format!("overridden by hand to {now}{was}: {}", record.reason));
    }
    record.passed_alone.then(|| "failed beside other cases, then passed twice alone".to_owned())
}

/// Each case's caveat, after its id.
pub fn caveats(run: &Run) -> impl Iterator<Item = String> {
    run.verdicts.iter().filter_map(|(id, record)| Some(format!("{id}: {}", caveat(record)?)))
}

/// All that does not decide the verdict, and that a reviewer should still see.
pub fn notes(run: &Run) -> Vec<String> {
    let compared = run.integrity.iter().flat_map(|integrity| &integrity.notes);
    let mutated = run.outcomes().iter().filter_map(|outcome| outcome.mutation.as_ref()).flat_map(|m| &m.notes);
    let scored = run.outcomes().iter().flat_map(|it| scores::warnings(it).map(|said| format!("{}: {said}", it.id)));
    caveats(run).chain(run.warnings.iter().chain(compared).chain(mutated).cloned()).chain(scored).collect()
}
