//! Decides a mutation invariant from its records. Pure, so that shards can be joined.

use crate::record::{InvariantKind, MutantOutcome, MutantRecord, MutationSummary, Outcome, Status};
use crate::text;

pub fn conclude(id: &str, summary: MutationSummary, mutants: Vec<MutantRecord>) -> Outcome {
    let count = |outcome| mutants.iter().filter(|mutant| mutant.outcome == outcome).count();
    let (unviable, survived) = (count(MutantOutcome::Unviable), count(MutantOutcome::Survived));
    let evaluated = mutants.len() - unviable;
    let failing: Vec<&MutantRecord> = mutants.iter().filter(|mutant| mutant.fails()).collect();
    let MutationSummary { test, budget, threshold, in_change, .. } = &summary;
    let required = in_change.map_or(*threshold, |exist| exist.saturating_sub(unviable).min(*threshold));
    let mut measure = format!("mutation: {test} (budget {budget}, threshold {threshold})");
    if summary.problem.is_none() {
        measure += &format!(" — {evaluated} evaluated, {survived} survived");
    }
    let outcome = Outcome::new(id, InvariantKind::Mutation, measure);
    let mut outcome = if let Some(problem) = &summary.problem {
        outcome.unevaluable(problem, "Remove the cause, then run again. The tests run in a copy of the project.")
    } else if let Some(first) = failing.first() {
        let example = text::head(first.diff.as_deref().unwrap_or_default(), 500);
        let evidence = format!(
            "{} of {evaluated} evaluated mutant(s) survived (e.g. attempt #{}): {example}",
            failing.len(),
            first.index
        );
        outcome.fail(evidence, "Add a test that fails for each survivor. If one changes no behaviour, a maintainer lists it under `allow`.")
    } else if evaluated < required {
        let evidence =
            format!("only {evaluated} of {required} required mutants were killed or survived ({unviable} unviable)");
        outcome.unevaluable(evidence, "Raise `budget` or widen `include`, so that more mutants are tried.")
    } else if evaluated == 0 && unviable == 0 {
        outcome.pass("the change has no line that can be mutated")
    } else if evaluated == 0 {
        outcome.pass(format!("the change has {}, and none builds", text::count(unviable, "mutant")))
    } else if survived > 0 {
        outcome.pass(format!(
            "{} of {evaluated} evaluated mutant(s) were killed; {survived} survived, allowed or in old code",
            evaluated - survived
        ))
    } else {
        outcome.pass(format!("all {evaluated} evaluated mutant(s) were killed"))
    };
    if outcome.status != Status::Fail {
        outcome.evidence.extend(summary.notes.iter().map(|note| format!("\n{note}")));
    }
    Outcome { artifacts: mutants, mutation: Some(summary), ..outcome }
}
