//! A red run as a few lines for a coding agent.

use std::collections::HashSet;

use super::problems::{Problem, Topic, problems};
use crate::record::Run;
use crate::text;

const SHOWN: usize = 5;

pub fn render(run: &Run) -> String {
    // An agent that saw what a held-out case wants could write the answer in.
    let held_out: HashSet<&str> = run.cases.iter().filter(|case| case.holdout).map(|case| &*case.id).collect();
    let is_held_out = |p: &Problem| matches!(p.topic, Topic::Case | Topic::Regression) && held_out.contains(&*p.id);
    let (hidden, mut open): (Vec<_>, Vec<_>) = problems(run).into_iter().partition(is_held_out);
    open.sort_by_key(|problem| problem.topic == Topic::Survivor);
    let mut lines: Vec<String> = open.iter().take(SHOWN).map(entry).collect();
    if open.len() > SHOWN {
        lines.push(format!("- and {} more", open.len() - SHOWN));
    }
    if !hidden.is_empty() {
        lines.push(format!("- {} did not pass; solve the general problem", text::count(hidden.len(), "held-out case")));
    }
    text::printable(&lines.join("\n")).into_owned()
}

fn entry(problem: &Problem) -> String {
    let place = problem.location().map(|place| format!(" ({place})")).unwrap_or_default();
    let detail = problem.detail.iter().flat_map(|detail| text::last_lines(detail, 8).lines());
    let said: String = problem.evidence.lines().take(4).chain(detail).map(|line| format!("\n  {line}")).collect();
    format!("- {}{}", text::head(&format!("{}{place}", problem.heading()), 300), text::head(&said, 500))
}
