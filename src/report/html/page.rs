//! Gathers what the page shows.

use askama::Template;

use super::listing::{Excerpt, classed, excerpts};
use super::scores::{Scored, scored};
use super::trend::{Trend, trends};
use crate::project::Project;
use crate::record::{CaseEntry, CaseRecord, Outcome, Run, Verdict};
use crate::report::problems::{Problem, Topic, accepted, problems, quoted};
use crate::report::scorecard::Scorecard;
use crate::report::{markup, summary};
use crate::text::{self, count, name, printable};

/// How many problems of one topic are open at first.
const OPEN: usize = 8;

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    run: &'a Run,
    project: String,
    verdict: &'static str,
    scorecard: Scorecard,
    /// By topic: those in view, and those folded away.
    problems: Vec<(&'a [Problem], &'a [Problem])>,
    accepted: Vec<Problem>,
    survivors: Vec<(&'a Outcome, Vec<Excerpt<'a>>)>,
    scored: Vec<Scored<'a>>,
    trends: Vec<Trend>,
    features: Vec<Feature<'a>>,
    notes: Vec<String>,
}

struct Feature<'a> {
    name: &'a str,
    source: &'a str,
    passed: usize,
    failed: usize,
    cases: Vec<(&'a CaseEntry, &'a CaseRecord)>,
}

pub fn render(project: &Project, run: &Run) -> String {
    let survivors = run.outcomes().iter().map(|outcome| (outcome, excerpts(outcome)));
    let survivors: Vec<_> = survivors.filter(|(_, files)| !files.is_empty()).collect();
    let mut problems = problems(run);
    // Survivors are shown in their source instead, where the run has it.
    problems.retain(|problem| problem.topic != Topic::Survivor || survivors.is_empty());
    let by_topic = problems.chunk_by(|a, b| a.topic == b.topic);
    let unjudged = CaseRecord::default();
    let by_file = run.cases.chunk_by(|a, b| a.source == b.source);
    let mut features: Vec<_> = by_file.map(|cases| feature(run, cases, &unjudged)).collect();
    features.sort_by_key(|feature| feature.failed == 0);
    let page = Page {
        run,
        project: project.root.file_name().unwrap_or_default().display().to_string(),
        verdict: summary::verdict(run),
        scorecard: Scorecard::of(run),
        problems: by_topic.map(|group| group.split_at(group.len().min(OPEN))).collect(),
        accepted: accepted(run),
        survivors,
        scored: run.outcomes().iter().filter_map(scored).collect(),
        trends: trends(project, run),
        features,
        notes: summary::notes(run),
    };
    markup::finish(&page.render().expect("the template only formats plain data"))
}

fn feature<'a>(run: &'a Run, cases: &'a [CaseEntry], unjudged: &'a CaseRecord) -> Feature<'a> {
    let with = |verdict| cases.iter().filter(|case| run.verdict_of(&case.id) == verdict).count();
    Feature {
        name: &cases[0].feature,
        source: &cases[0].source,
        passed: with(Verdict::Pass),
        failed: with(Verdict::Fail),
        cases: cases.iter().map(|case| (case, run.verdicts.get(&case.id).unwrap_or(unjudged))).collect(),
    }
}

impl Page<'_> {
    /// The verdict's reason, in one sentence.
    fn why(&self) -> String {
        let size = |(open, folded): &(&[Problem], &[Problem])| match (open[0].topic, open.len() + folded.len()) {
            (Topic::Run, _) => open[0].heading(),
            (Topic::Invariant, n) => format!("{} violated", count(n, "invariant")),
            (Topic::Survivor, n) => format!("{} alive", count(n, "mutant")),
            (Topic::Finding, n) => count(n, "integrity finding"),
            (Topic::Regression, n) => count(n, "regression"),
            (Topic::Case, n) => format!("{} not passing", count(n, "case")),
        };
        match &self.run.partial {
            _ if !self.run.passed() => format!("{}.", self.problems.iter().map(size).collect::<Vec<_>>().join(", ")),
            Some(part) => format!("Nothing failed in shard {}. Only the merge can pass the gate.", part.shard),
            None => "Every contributor that was on passed.".to_owned(),
        }
    }
}

fn class_of(passed: bool) -> &'static str {
    if passed { "pass" } else { "fail" }
}
