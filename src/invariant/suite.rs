//! `kind: suite`: the project's own tests must pass, with a result for each.

use super::context::{Context, command_remedy};
use crate::manifest::{Invariant, Suite};
use crate::record::suite::{SuiteResults, TestResult, TestStatus};
use crate::record::{InvariantKind, Outcome};
use crate::runners::ReportError;
use crate::suite::{self, Ran, how_to_report};
use crate::text;

pub fn evaluate(invariant: &Invariant, suite: &Suite, context: &Context) -> Outcome {
    let outcome = Outcome::new(&invariant.id, InvariantKind::Suite, format!("suite: {}", suite.test));
    let ran = match suite::run(suite, context.request(invariant, &suite.test), context.shell, context.scratch) {
        Ok(ran) => ran,
        Err(error) => {
            return outcome
                .unevaluable(format!("the test command could not run: {error}"), command_remedy(&suite.test));
        }
    };
    let detail = ran.explanation();
    let Ran { output, tests } = ran;
    let is_plain = suite::is_plain_call(suite, &context.project.root);
    let (ending, fix) = (output.ending, format!("Fix the project so that `{}` passes.", suite.test.trim()));
    let tests = match tests {
        _ if ending.is_no_answer() => {
            return outcome
                .unevaluable(format!("the test command {ending}"), command_remedy(&suite.test))
                .with_detail(detail);
        }
        Ok(tests) => tests,
        Err(error) => {
            let remedy = match error {
                ReportError::Missing | ReportError::Stale(_) if !is_plain => &how_to_report(),
                _ if output.succeeded() => "Let the tests run to their end: find what stops them, and remove it.",
                _ => &fix,
            };
            return outcome.unevaluable(format!("the test command {ending} and {error}"), remedy).with_detail(detail);
        }
    };
    let (tally, any_ran) = (tally(&tests), tests.iter().any(|test| test.status.counts()));
    let any_failed = tests.iter().any(|test| test.status == TestStatus::Failed);
    let outcome = Outcome { suite: Some(SuiteResults::of(tests)), ..outcome };
    let outcome = match (any_failed, output.succeeded()) {
        _ if !any_ran => {
            let remedy = "Make the command run at least one test: check its filters and paths.";
            let others = if tally.is_empty() { tally } else { format!(" ({tally})") };
            outcome.unevaluable(format!("no test ran{others}, and the command {ending}"), remedy)
        }
        (false, true) => return outcome.pass(tally),
        (true, false) => outcome.fail(tally, fix),
        _ => outcome.fail(format!("{tally}, but the command {ending}"), fix),
    };
    outcome.with_detail(detail)
}

/// "1 failed, 12 passed, 1 flaky (a > b)".
fn tally(tests: &[TestResult]) -> String {
    use TestStatus::{ExpectedToFail, Failed, Flaky, Passed, Skipped};
    let count = |status| {
        let found: Vec<_> = tests.iter().filter(|test| test.status == status).collect();
        let example = found.first().filter(|_| matches!(status, Failed | Flaky));
        let more = if found.len() > 1 { ", ..." } else { "" };
        let example = example.map(|test| format!(" ({}{more})", test.title())).unwrap_or_default();
        (!found.is_empty()).then(|| format!("{} {}{example}", found.len(), text::name(&status).replace('-', " ")))
    };
    [Failed, Passed, Flaky, Skipped, ExpectedToFail].into_iter().filter_map(count).collect::<Vec<_>>().join(", ")
}
