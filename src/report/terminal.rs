//! A run as text for a person: what failed, then what held, then the verdict.

use std::fmt::Write;
use std::time::Duration;

use super::paint::{BAD, DOUBTFUL, FAINT, GOOD, STRONG, block, paint};
use super::problems::{Problem, Topic, problems};
use super::scorecard::Scorecard;
use crate::record::{Contributor, Overall, RecordSource, Run, Status, Verdict};
use crate::text;

/// How many problems of one topic are shown.
const SHOWN: usize = 25;

/// `heading` is "run" or "report".
pub fn render(run: &Run, heading: &str) -> String {
    let verdict = if run.passed() { paint(GOOD.bold(), "PASS") } else { paint(BAD.bold(), "FAIL") };
    let mut out = format!("Eval {heading} {}  [{verdict}]\n", text::printable(&run.run_id));
    let problems = problems(run);
    for group in problems.chunk_by(|a, b| a.topic == b.topic) {
        group.iter().take(SHOWN).for_each(|problem| write_problem(&mut out, problem));
        if group.len() > SHOWN {
            let _ = writeln!(out, "\n  … and {} more; `ratchet eval report --json` has them all.", group.len() - SHOWN);
        }
    }
    out.push('\n');
    for (label, lines) in
        [("Invariants", invariant_lines(run)), ("Cases", case_lines(run)), ("Integrity", integrity_lines(run))]
    {
        for (position, line) in lines.iter().enumerate() {
            let _ = writeln!(out, "{}{line}", paint(STRONG, &format!("{:12}", if position == 0 { label } else { "" })));
        }
    }
    for warning in &run.warnings {
        let _ = writeln!(out, "{} {}", paint(DOUBTFUL, "warning:"), text::printable(warning));
    }
    let failed: Vec<String> =
        run.contributors.iter().filter(|c| c.status == Overall::Fail).map(|c| text::name(&c.id)).collect();
    let off: Vec<String> = Contributor::ALL.iter().filter(|c| !run.gate.contains(c)).map(text::name).collect();
    let notes = [
        (!failed.is_empty()).then(|| format!("failed: {}", failed.join(", "))),
        (!off.is_empty() && run.format_version > 0 && !run.interrupted).then(|| format!("off: {}", off.join(", "))),
        (run.duration_ms > 0).then(|| text::duration(Duration::from_millis(run.duration_ms))),
    ];
    let _ = writeln!(out, "\n{verdict}  {}", paint(FAINT, &notes.into_iter().flatten().collect::<Vec<_>>().join("; ")));
    out
}

fn write_problem(out: &mut String, problem: &Problem) {
    let (indent, noun) = match problem.topic {
        Topic::Survivor => (4, "mutant "),
        Topic::Invariant => (0, "invariant "),
        Topic::Finding => (0, "integrity "),
        Topic::Regression => (0, "regression "),
        Topic::Case => (0, "case "),
        Topic::Run => (0, ""),
    };
    let place =
        problem.place.as_ref().map(|(path, line)| line.map_or(format!("  {path}"), |line| format!("  {path}:{line}")));
    let (name, place) = (paint(STRONG, &format!("{noun}{}", problem.id)), paint(FAINT, &place.unwrap_or_default()));
    let _ = writeln!(out, "\n{:indent$}{} {name}: {}{place}", "", paint(BAD.bold(), "✗"), paint(BAD, &problem.title));
    let indent = indent + 4;
    *out += &block(&problem.evidence, indent, 30);
    for (label, side) in [("before:", &problem.before), ("after:", &problem.after)] {
        if let Some(side) = side {
            let _ = write!(out, "{:indent$}{}\n{}", "", paint(FAINT, label), block(side, indent + 2, 15));
        }
    }
    *out += &block(problem.detail.as_deref().unwrap_or_default(), indent + 2, 60);
    if let Some(remedy) = &problem.remedy {
        let _ = writeln!(out, "{:indent$}{} {}", "", paint(DOUBTFUL, "→"), text::printable(remedy));
    }
}

fn invariant_lines(run: &Run) -> Vec<String> {
    match &run.invariant_gate {
        Some(gate) if gate.load_error.is_none() && gate.outcomes.is_empty() => {
            return vec!["none is active".to_owned()];
        }
        Some(gate) if gate.load_error.is_none() => {}
        _ => return vec!["not evaluated".to_owned()],
    }
    let mut lines = Vec::new();
    for outcome in run.outcomes() {
        let (mark, said) = match outcome.status {
            Status::Pass => (paint(GOOD, "✓"), outcome.evidence.lines().next().unwrap_or_default()),
            Status::Fail => (paint(BAD, "✗"), "failed"),
            Status::Unevaluable => (paint(BAD, "✗"), "unevaluable"),
        };
        lines.push(format!("{mark} {}  {}", text::printable(&outcome.id), paint(FAINT, said)));
        lines.extend(
            outcome.mutation.iter().flat_map(|summary| &summary.notes).map(|note| format!("  {}", paint(FAINT, note))),
        );
    }
    lines
}

fn case_lines(run: &Run) -> Vec<String> {
    if run.cases.is_empty() {
        return Vec::new();
    }
    let mut lines = vec![Scorecard::of(run).to_string()];
    let mut unbound = 0;
    for (case, record) in run.cases.iter().filter_map(|case| Some((case, run.verdicts.get(&case.id)?))) {
        let note = if record.source == RecordSource::Manual {
            let was = record
                .overrides
                .as_ref()
                .map(|first| format!(" (was {})", text::name(&first.verdict)))
                .unwrap_or_default();
            format!("overridden by hand to {}{was}: {}", text::name(&record.verdict), record.reason)
        } else if record.passed_alone {
            "failed beside other cases, then passed twice alone".to_owned()
        } else {
            unbound += usize::from(record.verdict == Verdict::Unjudged && case.binding_kind.is_none());
            continue;
        };
        lines.push(format!("{} {}", paint(DOUBTFUL, "!"), text::printable(&format!("{}: {note}", case.id))));
    }
    if unbound > 0 {
        lines.push(paint(
            FAINT,
            &format!("{} with no binding; `ratchet eval set` shows which", text::count(unbound, "case")),
        ));
    }
    if !run.diff.has_baseline && run.format_version > 0 {
        lines.push(paint(FAINT, "no baseline to compare with; `ratchet eval baseline` makes this run the baseline"));
    }
    lines
}

fn integrity_lines(run: &Run) -> Vec<String> {
    let Some(integrity) = &run.integrity else { return Vec::new() };
    let open = integrity.findings.iter().filter(|finding| !finding.accepted).count();
    let mut lines = vec![match &run.base {
        Some(base) => {
            let found = if open == 0 { "no open finding".to_owned() } else { text::count(open, "finding") };
            format!("{found} against {} ({})", text::head(&base.commit, 10), text::printable(&base.source))
        }
        None if integrity.error.is_some() => "the base could not be reached".to_owned(),
        None => "nothing to compare with: there is no git commit".to_owned(),
    }];
    for finding in integrity.findings.iter().filter(|finding| finding.accepted) {
        let said = format!("accepted {} {}: {}", finding.id, text::name(&finding.rule), finding.message);
        lines.push(format!("{} {}", paint(DOUBTFUL, "!"), text::printable(&said)));
    }
    lines.extend(integrity.notes.iter().map(|note| paint(FAINT, note)));
    lines
}
