//! A run as Markdown, for a job summary or a pull request's comment.
//!
//! Users' text that could be markup goes only into code spans and fences, where it can neither link,
//! mention anyone nor open a tag.

use super::problems::{Problem, accepted, problems, quoted};
use super::scorecard::Scorecard;
use super::{scores, summary};
use crate::record::Run;
use crate::text;

/// Bytes for the problems, the scores, and each other list. Together they fit GitHub's 65,536 characters for a comment.
const PROBLEMS_ROOM: usize = 36_000;
const SCORES_ROOM: usize = 3_000;
const LIST_ROOM: usize = 8_000;

pub fn render(run: &Run) -> String {
    let verdict = summary::verdict(run);
    let mut out = format!("## {} ratchet: {verdict}\n\n", mark(run.passed()));
    let facts: Vec<String> = [format!("Run {}", span(&run.run_id))].into_iter().chain(summary::facts(run)).collect();
    out += &format!("{}\n\n", facts.join(" · "));
    if !run.cases.is_empty() {
        out += &format!("- **Cases:** {}\n", Scorecard::of(run));
    }
    out.extend(summary::comparison(run).map(|compared| format!("- **Integrity:** {}\n", prose(&compared))));
    out += &within(PROBLEMS_ROOM, problems(run).iter().map(|problem| section(mark(false), problem)));
    out += &within(LIST_ROOM, accepted(run).iter().map(|finding| section("⚠️", finding)));
    if !run.outcomes().is_empty() {
        out += "\n### Invariants\n\n| | Invariant | Kind | Evidence |\n|---|---|---|---|\n";
        let rows = run.outcomes().iter().map(|outcome| {
            let (mark, kind) = (mark(!outcome.is_violation()), text::name(&outcome.kind));
            format!("| {mark} | {} | {kind} | {} |\n", cell(&outcome.id), cell(summary::gist(outcome)))
        });
        out += &within(LIST_ROOM, rows);
    }
    out += &score_table(run);
    let notes = summary::notes(run);
    if !notes.is_empty() {
        out += "\n### Notes\n\n";
        out += &within(LIST_ROOM, notes.iter().map(|note| format!("- {}\n", span(note))));
    }
    out
}

fn score_table(run: &Run) -> String {
    let mut rows = Vec::new();
    for outcome in run.outcomes() {
        for line in scores::lines(outcome) {
            let (mark, id, score) = (mark(line.bar.met).to_owned(), cell(&outcome.id), line.score);
            let cells = [mark, id, score.title(), line.value, score.interval_text(), line.required, line.baseline];
            rows.push(format!("| {} |\n", cells.join(" | ")));
        }
    }
    if rows.is_empty() {
        return String::new();
    }
    let head = "| | Invariant | Metric | Score | 95% interval | Must be | Baseline |\n|---|---|---|---|---|---|---|";
    format!("\n### Scores\n\n{head}\n{}", within(SCORES_ROOM, rows.into_iter()))
}

fn cell(text: &str) -> String {
    span(text).replace('|', "\\|")
}

fn mark(passed: bool) -> &'static str {
    if passed { "✅" } else { "❌" }
}

/// The entries that fit in `room`, and a count of the rest.
fn within(room: usize, mut entries: impl ExactSizeIterator<Item = String>) -> String {
    let mut out = String::new();
    while let Some(entry) = entries.next() {
        if !out.is_empty() && out.len() + entry.len() > room {
            return format!("{out}\n… and {} more; the HTML report has them all.\n", entries.len() + 1);
        }
        out += &entry;
    }
    out
}

fn section(mark: &str, problem: &Problem) -> String {
    let mut out = format!("\n### {mark} {}{}: {}\n\n", problem.topic.noun(), span(&problem.id), problem.title);
    out.extend(problem.location().map(|place| format!("{}\n\n", span(&place))));
    out += &fence(&problem.evidence);
    for (label, side) in [("Before", &problem.before), ("After", &problem.after)] {
        out.extend(side.as_ref().map(|side| format!("{label}:\n\n{}", fence(side))));
    }
    out.extend(problem.detail.as_deref().map(fence));
    let part = |(is_code, part)| if is_code { span(part) } else { prose(part) };
    let remedy = problem.remedy.as_ref().map(|remedy| quoted(remedy).into_iter().map(part).collect::<String>());
    out.extend(remedy.map(|remedy| format!("→ {remedy}\n")));
    out
}

/// More backticks than `text` has in a row.
fn ticks(text: &str, at_least: usize) -> String {
    "`".repeat(text.split(|c| c != '`').map(|run| run.len() + 1).fold(at_least, usize::max))
}

/// `text` as it is if nothing in it can be markup or a link, and else as code.
fn prose(text: &str) -> String {
    let is_plain = text.chars().all(|c| c.is_alphanumeric() || " .,;'()/-".contains(c)) && !text.contains("www.");
    if is_plain { text.to_owned() } else { format!(" {} ", span(text)) }
}

fn span(text: &str) -> String {
    let line = text::head(text::printable(text).trim(), 400).replace('\n', " ");
    let (ticks, pad) = (ticks(&line, 1), if line.contains('`') || line.is_empty() { " " } else { "" });
    format!("{ticks}{pad}{line}{pad}{ticks}")
}

fn fence(text: &str) -> String {
    let text = text::printable(text);
    let shown = text::head(text.trim_end(), 2500);
    if shown.is_empty() {
        return String::new();
    }
    let cut = if shown.len() < text.trim_end().len() { "\n…" } else { "" };
    let (ticks, language) = (ticks(shown, 3), if super::diff::is_diff(shown) { "diff" } else { "text" });
    format!("{ticks}{language}\n{shown}{cut}\n{ticks}\n\n")
}
