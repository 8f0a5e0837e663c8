//! What made a run fail, worded once for every format: invariants, findings, regressions, then cases.

use std::collections::{HashMap, HashSet};

use crate::process::quote;
use crate::project::{BASELINE, MANIFEST};
use crate::record::{CaseEntry, Contributor, Finding, MutantRecord, Outcome, RecordSource, Run, Status, Verdict};
use crate::text;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Topic {
    Run,
    Invariant,
    Survivor,
    Finding,
    Regression,
    Case,
}

impl Topic {
    /// What stands before a problem's id.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Run => "",
            Self::Invariant => "invariant ",
            Self::Survivor => "mutant ",
            Self::Finding => "integrity ",
            Self::Regression => "regression ",
            Self::Case => "case ",
        }
    }
}

#[derive(Debug, Clone)]
pub struct Problem {
    pub topic: Topic,
    /// What kind of problem it is, such as `snapshot` or `test-lost`.
    pub rule: String,
    /// The invariant, mutant, finding or case.
    pub id: String,
    /// What happened, in a few words.
    pub title: String,
    /// A path from the project root, and a line.
    pub place: Option<(String, Option<usize>)>,
    pub evidence: String,
    pub before: Option<String>,
    pub after: Option<String>,
    /// A diff, or a command's output.
    pub detail: Option<String>,
    pub remedy: Option<String>,
}

impl Problem {
    fn new(topic: Topic, rule: &str, id: &str, title: &str, evidence: &str) -> Self {
        let [rule, id, title, evidence] = [rule, id, title, evidence].map(str::to_owned);
        Self { topic, rule, id, title, evidence, place: None, before: None, after: None, detail: None, remedy: None }
    }

    fn remedy(self, remedy: impl Into<String>) -> Self {
        Self { remedy: Some(remedy.into()), ..self }
    }

    fn at(self, path: &str, line: Option<usize>) -> Self {
        Self { place: (!path.is_empty()).then(|| (path.to_owned(), line.filter(|line| *line > 0))), ..self }
    }

    pub fn heading(&self) -> String {
        format!("{}{}: {}", self.topic.noun(), self.id, self.title)
    }

    /// `path:line`.
    pub fn location(&self) -> Option<String> {
        self.place.as_ref().map(|(path, line)| line.map_or(path.clone(), |line| format!("{path}:{line}")))
    }

    /// All below the heading, as plain text.
    pub fn body(&self) -> String {
        let side = |label, side: &Option<String>| side.as_ref().map(|side| format!("{label}:\n{side}"));
        let (before, after) = (side("Before", &self.before), side("After", &self.after));
        let parts = [Some(self.evidence.clone()), before, after, self.detail.clone(), self.remedy.clone()];
        let parts = parts.iter().flatten().map(|part| text::printable(part.trim_end())).filter(|part| !part.is_empty());
        parts.collect::<Vec<_>>().join("\n")
    }

    pub fn of_finding(finding: &Finding) -> Self {
        let rule = text::name(&finding.rule);
        let problem =
            Self::new(Topic::Finding, &rule, &finding.id, &rule, &finding.message).at(&finding.path, finding.line);
        let problem = Self {
            before: finding.before.clone(),
            after: finding.after.clone(),
            detail: finding.detail.clone(),
            ..problem
        };
        problem.remedy("Restore the check, or stop and tell a maintainer why it must change.")
    }
}

/// The parts of a remedy, each with whether it stood between backticks.
pub fn quoted(remedy: &str) -> Vec<(bool, &str)> {
    if remedy.starts_with("ratchet ") || remedy.matches('`').count() % 2 == 1 {
        return vec![(true, remedy)];
    }
    [false, true].into_iter().cycle().zip(remedy.split('`')).collect()
}

/// The findings that the caller signed off. They fail nothing, and stay in every report.
pub fn accepted(run: &Run) -> Vec<Problem> {
    let findings = run.integrity.iter().flat_map(|integrity| &integrity.findings).filter(|finding| finding.accepted);
    let marked = |open: Problem| Problem { title: format!("{}, accepted", open.title), remedy: None, ..open };
    findings.map(Problem::of_finding).map(marked).collect()
}

pub fn problems(run: &Run) -> Vec<Problem> {
    let failing = |id| run.contributors.iter().filter(move |part| part.id == id).flat_map(|part| &part.failing);
    let mut problems = Vec::new();
    if run.interrupted {
        let evidence = "The run has not finished, so it shows nothing.";
        return vec![
            Problem::new(Topic::Run, "interrupted", "run", "was interrupted", evidence).remedy("Run it again."),
        ];
    }
    if let Some(error) = run.invariant_gate.as_ref().and_then(|gate| gate.load_error.as_ref()) {
        let line = error.strip_prefix(MANIFEST).and_then(|rest| rest.split(':').nth(1)?.parse().ok());
        let problem = Problem::new(Topic::Invariant, "manifest", "invariants.yaml", "could not be loaded", error);
        problems.push(problem.at(MANIFEST, line).remedy("Fix the manifest. No invariant was evaluated."));
    }
    for outcome in run.outcomes().iter().filter(|outcome| outcome.is_violation()) {
        problems.push(of_outcome(outcome));
        let survivors = outcome.artifacts.iter().filter(|mutant| mutant.fails() && outcome.status == Status::Fail);
        problems.extend(survivors.map(|mutant| of_survivor(run, mutant)));
    }
    if let Some(integrity) = &run.integrity {
        problems.extend(
            integrity.error.iter().map(|e| Problem::new(Topic::Finding, "base", "base", "could not be compared", e)),
        );
        problems.extend(integrity.findings.iter().filter(|finding| !finding.accepted).map(Problem::of_finding));
    }
    let cases: HashMap<&str, &CaseEntry> = run.cases.iter().map(|case| (&*case.id, case)).collect();
    let regressed: HashSet<&String> = failing(Contributor::Regression).collect();
    problems.extend(failing(Contributor::Regression).map(|id| of_regression(run, id, cases.get(&**id).copied())));
    let failed =
        failing(Contributor::Deterministic).chain(failing(Contributor::LlmJudge)).filter(|id| !regressed.contains(id));
    problems.extend(failed.filter_map(|id| cases.get(&**id)).map(|case| of_case(run, case)));
    if failing(Contributor::Substance).next().is_some() {
        let evidence = "No case was judged, and no invariant but scenario-count was evaluated.";
        let remedy =
            "Bind a scenario in .ratchet/evals/specs, or activate an invariant in .ratchet/evals/invariants.yaml.";
        problems
            .push(Problem::new(Topic::Run, "substance", "substance", "nothing was checked", evidence).remedy(remedy));
    }
    problems
}

fn of_outcome(outcome: &Outcome) -> Problem {
    let title = if outcome.status == Status::Fail { "failed" } else { "could not be evaluated" };
    // Each survivor follows with its own diff.
    let has_diffs = outcome.artifacts.iter().any(|mutant| mutant.diff.is_some());
    let evidence =
        outcome.evidence.split_once(" (e.g. ").filter(|_| has_diffs).map_or(&*outcome.evidence, |(start, _)| start);
    let evidence = format!("{}\n{evidence}", outcome.measure.trim_end());
    let problem = Problem::new(Topic::Invariant, &text::name(&outcome.kind), &outcome.id, title, &evidence);
    Problem { detail: outcome.detail.clone(), remedy: outcome.remedy.clone(), ..problem.at(MANIFEST, outcome.line) }
}

fn of_survivor(run: &Run, mutant: &MutantRecord) -> Problem {
    let id = if mutant.id.is_empty() { mutant.index.to_string() } else { mutant.id.clone() };
    let problem =
        Problem::new(Topic::Survivor, "mutant-survived", &id, "survived", "").at(&mutant.path, Some(mutant.span.line));
    let hunks =
        mutant.diff.as_ref().map(|diff| diff.find("\n@@").map_or(&**diff, |start| &diff[start + 1..]).to_owned());
    Problem { detail: hunks, ..problem }.remedy(format!(
        "ratchet eval replay {} --run {}",
        quote(&id),
        quote(&run.run_id)
    ))
}

fn of_regression(run: &Run, id: &str, case: Option<&CaseEntry>) -> Problem {
    let give_up = "If that is intended, a maintainer runs `ratchet eval baseline --force`.";
    let Some(case) = case else {
        let problem = Problem::new(Topic::Regression, "regression", id, "passed in the baseline and is gone", "");
        return problem.at(BASELINE, None).remedy(format!("Restore the scenario. {give_up}"));
    };
    let problem = Problem { topic: Topic::Regression, rule: "regression".to_owned(), ..of_case(run, case) };
    let (now, problem) = match run.verdict_of(id) {
        Verdict::Skipped => ("is skipped", problem.remedy(format!("Stop skipping it. {give_up}"))),
        Verdict::Unjudged if case.binding_kind.is_none() => {
            ("is unbound", problem.remedy(format!("Restore its binding. {give_up}")))
        }
        Verdict::Unjudged => ("could not be judged", problem),
        _ => ("fails", problem),
    };
    Problem { title: format!("passed in the baseline and now {now}"), ..problem }
}

fn of_case(run: &Run, case: &CaseEntry) -> Problem {
    let record = run.verdicts.get(&case.id).cloned().unwrap_or_default();
    let (title, remedy) = match record.verdict {
        _ if record.source == RecordSource::Manual => ("was overridden", "Settle the reason given, then run again."),
        Verdict::Fail => ("failed", "Fix the project so that the scenario holds."),
        _ => ("could not be judged", "Remove the cause, then run again."),
    };
    let command = record.command.iter().map(|command| format!("$ {}", command.trim()));
    let votes = record.tally().map(|tally| format!("Jury: {tally}"));
    let files = record.files().map(|path| format!("See {path}"));
    let evidence: Vec<String> = command.chain([record.reason.clone()]).chain(votes).chain(files).collect();
    let problem = Problem::new(Topic::Case, "case", &case.id, title, &evidence.join("\n"));
    Problem { detail: record.output, ..problem }
        .at(&format!(".ratchet/{}", case.source), Some(case.line))
        .remedy(remedy)
}
