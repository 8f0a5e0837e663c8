//! A run's problems as GitHub Actions annotations.

use std::path::Path;

use super::problems::{Problem, Topic, accepted, problems};
use crate::record::Run;
use crate::text;

/// GitHub shows no more of one level for a step.
const PER_STEP: usize = 10;

/// `project` leads from the repository's top to the project root.
pub fn render(run: &Run, project: &Path) -> String {
    let mut open = problems(run);
    // One invariant's survivors must not crowd out everything after them.
    open.sort_by_key(|problem| problem.topic == Topic::Survivor);
    commands("error", &open, project) + &commands("warning", &accepted(run), project)
}

fn commands(level: &str, problems: &[Problem], project: &Path) -> String {
    let shown = if problems.len() > PER_STEP { PER_STEP - 1 } else { problems.len() };
    let mut out: String = problems[..shown].iter().map(|problem| command(level, problem, project)).collect();
    if shown < problems.len() {
        out += &format!("::{level} title=ratchet::{} more; see the job's summary.\n", problems.len() - shown);
    }
    out
}

fn command(level: &str, problem: &Problem, project: &Path) -> String {
    let mut properties = Vec::new();
    if let Some((path, line)) = &problem.place {
        properties.push(format!("file={}", property(&project.join(path).to_string_lossy())));
        properties.extend(line.map(|line| format!("line={line}")));
    }
    properties.push(format!("title={}", property(text::head(&problem.heading(), 250))));
    format!("::{level} {}::{}\n", properties.join(","), message(text::head(&problem.body(), 4000)))
}

fn message(text: &str) -> String {
    text::printable(text).replace('%', "%25").replace('\n', "%0A").replace("##[", "## [")
}

fn property(text: &str) -> String {
    message(text).replace(':', "%3A").replace(',', "%2C")
}
