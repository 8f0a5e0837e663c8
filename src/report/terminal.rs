//! A run as text for a person: what failed, then what held, then the verdict.

use std::fmt::Write;

use super::paint::{BAD, DOUBTFUL, FAINT, GOOD, STRONG, block, paint};
use super::problems::{Problem, Topic, problems};
use super::scorecard::Scorecard;
use super::scores::{self, ScoreLine};
use super::summary;
use crate::record::{BindingKind, Run, Status, Verdict};
use crate::text;

/// How many problems of one topic are shown.
const SHOWN: usize = 25;

/// `heading` is "run" or "report".
pub fn render(run: &Run, heading: &str) -> String {
    let good = if run.partial.is_some() { DOUBTFUL } else { GOOD };
    let verdict = paint(if run.passed() { good } else { BAD }.bold(), summary::verdict(run));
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
    let _ = writeln!(out, "\n{verdict}  {}", paint(FAINT, &summary::facts(run).join("; ")));
    out
}

fn write_problem(out: &mut String, problem: &Problem) {
    let (indent, noun) = (if problem.topic == Topic::Survivor { 4 } else { 0 }, problem.topic.noun());
    let place = problem.location().map(|place| format!("  {place}"));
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
            return vec![if run.partial.is_some() { "none in this shard" } else { "none is active" }.to_owned()];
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
        lines.extend(scores::lines(outcome).iter().map(score_line));
        lines
            .extend(scores::warnings(outcome).map(|said| format!("  {} {}", paint(DOUBTFUL, "!"), paint(FAINT, said))));
    }
    lines
}

fn score_line(line: &ScoreLine) -> String {
    let facts =
        [("95% interval", &line.score.interval_text()), ("must be", &line.required), ("baseline", &line.baseline)];
    let facts = facts.iter().filter(|(_, fact)| !fact.is_empty()).map(|(label, fact)| format!("{label} {fact}"));
    let value = paint(if line.bar.met { GOOD } else { BAD }, &line.value);
    format!("  {} {value}  {}", line.score.title(), paint(FAINT, &facts.collect::<Vec<_>>().join("; ")))
}

fn case_lines(run: &Run) -> Vec<String> {
    if run.cases.is_empty() {
        return Vec::new();
    }
    let mut lines = vec![Scorecard::of(run).to_string()];
    let with = |kind, verdict| {
        run.cases.iter().filter(move |case| case.binding_kind == kind && run.verdict_of(&case.id) == verdict)
    };
    for case in with(Some(BindingKind::LlmJudge), Verdict::Pass).take(SHOWN) {
        let record = &run.verdicts[&case.id];
        let tally = record.tally().map(|tally| format!("  jury: {tally}")).unwrap_or_default();
        lines.push(format!("{} {}{}", paint(GOOD, "✓"), text::printable(&case.id), paint(FAINT, &tally)));
        let said = record.clauses.iter().map(|clause| format!("  {}: {}", clause.clause, clause.evidence));
        lines.extend(said.map(|said| paint(FAINT, &text::head(&said, 160).replace('\n', " "))));
    }
    lines.extend(summary::caveats(run).map(|note| format!("{} {}", paint(DOUBTFUL, "!"), text::printable(&note))));
    let unbound = with(None, Verdict::Unjudged).count();
    if unbound > 0 {
        lines.push(paint(
            FAINT,
            &format!("{} with no binding; `ratchet eval set` shows which", text::count(unbound, "case")),
        ));
    }
    if !run.diff.has_baseline && run.format_version > 0 && run.partial.is_none() {
        lines.push(paint(FAINT, "no baseline to compare with; `ratchet eval baseline` makes this run the baseline"));
    }
    lines
}

fn integrity_lines(run: &Run) -> Vec<String> {
    let Some(integrity) = &run.integrity else { return Vec::new() };
    let mut lines = Vec::from_iter(summary::comparison(run).map(|compared| text::printable(&compared).into_owned()));
    for finding in integrity.findings.iter().filter(|finding| finding.accepted) {
        let said = format!("accepted {} {}: {}", finding.id, text::name(&finding.rule), finding.message);
        lines.push(format!("{} {}", paint(DOUBTFUL, "!"), text::printable(&said)));
    }
    lines.extend(integrity.notes.iter().map(|note| paint(FAINT, note)));
    lines
}
