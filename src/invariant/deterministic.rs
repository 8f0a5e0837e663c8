//! `kind: deterministic`: a command that must pass.

use super::context::{Context, command_remedy};
use crate::cases::run_check;
use crate::manifest::{Check, Invariant};
use crate::record::{InvariantKind, Outcome};

pub fn evaluate(invariant: &Invariant, check: &Check, context: &Context) -> Outcome {
    let outcome = Outcome::new(&invariant.id, InvariantKind::Deterministic, format!("check: {}", check.run));
    let no_answer = |outcome: Outcome, why: String| {
        outcome.unevaluable(format!("predicate could not be evaluated: {why}"), command_remedy(&check.run))
    };
    let result = match run_check(context.shell, check, &context.request(invariant, &check.run)) {
        Ok(result) => result,
        Err(error) => return no_answer(outcome, error.to_string()),
    };
    let Some(failure) = result.failure() else {
        return outcome.pass(format!("pass condition met ({})", check.pass.written));
    };
    let outcome = outcome.with_detail(result.more_output().unwrap_or_default());
    match &result.met {
        _ if result.output.ending.is_no_answer() => {
            no_answer(outcome, format!("it {}{}", result.output.ending, result.output.detail()))
        }
        Err(undecided) => no_answer(outcome, undecided.to_string()),
        Ok(_) => {
            let goal = if result.output.succeeded() {
                format!("meets `{}`", check.pass.canonical())
            } else {
                "exits 0".to_owned()
            };
            let remedy = format!("Fix the project so that `{}` {goal}.", check.run.trim());
            outcome.fail(format!("predicate {failure}"), remedy)
        }
    }
}
