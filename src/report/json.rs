//! A run as the JSON of `eval run` and `eval report`.

use serde::Serialize;

use super::scorecard::Scorecard;
use crate::record::{
    Abstention, Base, CaseEntry, CaseRecord, Clause, Contribution, Diff, Integrity, Outcome, Overall, RecordSource,
    Run, Shard, Skip, Verdict, Vote, WebArtifacts,
};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct CaseView<'a> {
    id: &'a str,
    scenario: &'a str,
    verdict: Verdict,
    source: &'a str,
    rubric: &'a [String],
    clauses: &'a [Clause],
    votes: &'a [Vote],
    #[serde(skip_serializing_if = "Option::is_none")]
    skip: Option<&'a Skip>,
    #[serde(skip_serializing_if = "Option::is_none")]
    artifacts: Option<&'a WebArtifacts>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    abstentions: &'a [Abstention],
    reason: &'a str,
    manual: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    overrides: Option<&'a CaseRecord>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    passed_alone: bool,
}

fn case_view<'a>(run: &'a Run, case: &'a CaseEntry) -> CaseView<'a> {
    let record = run.verdicts.get(&case.id);
    CaseView {
        id: &case.id,
        scenario: &case.scenario,
        verdict: run.verdict_of(&case.id),
        source: &case.source,
        rubric: record.map_or(&[], |record| &record.rubric),
        clauses: record.map_or(&[], |record| &record.clauses),
        votes: record.map_or(&[], |record| &record.votes),
        skip: record.and_then(|record| record.skip.as_ref()),
        artifacts: record.and_then(|record| record.artifacts.as_ref()),
        abstentions: record.map_or(&[], |record| &record.abstentions),
        reason: record.map_or("", |record| &record.reason),
        manual: record.is_some_and(|record| record.source == RecordSource::Manual),
        overrides: record.and_then(|record| record.overrides.as_deref()),
        passed_alone: record.is_some_and(|record| record.passed_alone),
    }
}

#[derive(Serialize)]
struct Failing<'a> {
    id: &'a str,
    scenario: &'a str,
    evidence: &'a str,
    source: &'a str,
}

/// One document serves both commands.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct View<'a> {
    run_id: &'a str,
    overall: Overall,
    scorecard: Scorecard,
    contributors: &'a [Contribution],
    invariants: &'a [Outcome],
    #[serde(skip_serializing_if = "Option::is_none")]
    invariant_load_error: Option<&'a str>,
    regressions: &'a [String],
    warnings: &'a [String],
    cases: Vec<CaseView<'a>>,
    failing: Vec<Failing<'a>>,
    unjudged_cases: Vec<&'a str>,
    diff: &'a Diff,
    invariants_evaluated: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    load_error: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    integrity: Option<&'a Integrity>,
    commit: Option<&'a str>,
    base: Option<&'a Base>,
    interrupted: bool,
    duration_ms: u64,
    partial: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    shard: Option<Shard>,
}

pub fn view(run: &Run) -> View<'_> {
    let cases: Vec<CaseView> = run.cases.iter().map(|case| case_view(run, case)).collect();
    let with = |verdict| cases.iter().filter(move |case| case.verdict == verdict);
    let load_error = run.invariant_gate.as_ref().and_then(|gate| gate.load_error.as_deref());
    View {
        run_id: &run.run_id,
        overall: run.overall,
        scorecard: Scorecard::of(run),
        contributors: &run.contributors,
        invariants: run.outcomes(),
        invariant_load_error: load_error,
        regressions: &run.diff.regressions,
        warnings: &run.warnings,
        failing: (with(Verdict::Fail))
            .map(|case| Failing { id: case.id, scenario: case.scenario, evidence: case.reason, source: case.source })
            .collect(),
        unjudged_cases: with(Verdict::Unjudged).map(|case| case.id).collect(),
        cases,
        diff: &run.diff,
        invariants_evaluated: run.invariant_gate.is_some(),
        load_error,
        integrity: run.integrity.as_ref(),
        commit: run.commit.as_deref(),
        base: run.base.as_ref(),
        interrupted: run.interrupted,
        duration_ms: run.duration_ms,
        partial: run.partial.is_some(),
        shard: run.partial.as_ref().map(|part| part.shard),
    }
}

/// `value` as indented JSON, in which a CI runner finds no command: `##[` can stand only inside a string.
pub fn document(value: &impl Serialize) -> serde_json::Result<String> {
    let json = serde_json::to_string_pretty(value)? + "\n";
    Ok(if memchr::memmem::find(json.as_bytes(), b"##[").is_some() { json.replace("##[", r"#\u0023[") } else { json })
}
