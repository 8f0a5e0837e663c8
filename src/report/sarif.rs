//! A run's problems as SARIF 2.1.0, with all that GitHub's code scanning requires.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Value, json};

use super::problems::{Problem, Topic, accepted, problems};
use super::summary;
use crate::project::MANIFEST;
use crate::record::Run;
use crate::text;

/// GitHub refuses a run with more.
const MOST_RESULTS: usize = 25_000;

/// `project` leads from the repository's top to the project root.
pub fn log(run: &Run, project: &Path) -> Value {
    let (open, accepted) = (problems(run), accepted(run));
    let rules: BTreeMap<String, Value> = open.iter().chain(&accepted).map(|p| (p.rule.clone(), rule(p))).collect();
    let signed_off = accepted.iter().map(|finding| {
        let mut result = result(finding, "note", project);
        result["suppressions"] = json!([{"kind": "external", "status": "accepted"}]);
        result
    });
    let results = open.iter().map(|problem| result(problem, "error", project)).chain(signed_off).take(MOST_RESULTS);
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "ratchet",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": rules.into_values().collect::<Vec<_>>(),
            }},
            "invocations": [{"executionSuccessful": !run.interrupted}],
            "results": results.collect::<Vec<_>>(),
            "properties": {"runId": run.run_id, "verdict": summary::verdict(run), "notes": summary::notes(run)},
        }],
    })
}

fn rule(problem: &Problem) -> Value {
    let (what, help) = match problem.topic {
        Topic::Run => ("The run shows nothing", "Give the gate something to check, and let it finish."),
        Topic::Invariant => ("An invariant does not hold", "Fix the project so that the invariant holds."),
        Topic::Survivor => ("The tests miss a seeded fault", "Add a test that fails with this fault in place."),
        Topic::Finding => ("The change checks less than its base", "Restore the check, or ask for sign-off."),
        Topic::Regression => ("A case that passed no longer does", "Make the scenario pass again."),
        Topic::Case => ("A case does not pass", "Fix the project so that the scenario holds."),
    };
    let described = json!({"text": format!("{what} ({}).", problem.rule)});
    json!({"id": problem.rule, "shortDescription": described, "fullDescription": described, "help": {"text": help}})
}

fn result(problem: &Problem, level: &str, project: &Path) -> Value {
    let (path, line) = problem.place.as_ref().map_or((MANIFEST, None), |(path, line)| (&**path, *line));
    json!({
        "ruleId": problem.rule,
        "level": level,
        "message": {"text": literal(text::head(&format!("{}\n{}", problem.heading(), problem.body()), 8000))},
        "locations": [{"physicalLocation": {
            "artifactLocation": {"uri": uri(&project.join(path).to_string_lossy())},
            "region": {"startLine": line.unwrap_or(1)},
        }}],
        "partialFingerprints": {"primaryLocationLineHash": text::digest([&problem.rule, &problem.id], 16)},
    })
}

/// In a message, `[text](target)` is a link and `{0}` a placeholder.
fn literal(message: &str) -> String {
    static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\{[0-9]+\}").expect("a valid pattern"));
    let message = PLACEHOLDER.replace_all(&text::printable(message), "{$0}").into_owned();
    if message.contains("](") { message.replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]") } else { message }
}

fn uri(path: &str) -> String {
    askama::filters::urlencode(path).expect("encoding cannot fail").0.to_string()
}
