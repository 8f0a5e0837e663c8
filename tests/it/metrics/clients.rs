//! The official MCP clients and scikit-learn, which `.ci/install-metrics` installs.

use std::path::PathBuf;

use crate::support::{Folder, Ran, repository};

fn tool(relative: &str) -> PathBuf {
    let tools = std::env::var("RATCHET_CI_TOOLS").unwrap_or_else(|_| "target/tools".to_owned());
    let path = repository(&tools).join("metrics").join(relative);
    assert!(path.exists(), "{} is missing; run .ci/install-metrics", path.display());
    path
}

pub fn python(folder: &Folder, script: &str, argument: &str) -> Ran {
    let mut command = folder.command(tool("python/bin/python").to_str().unwrap());
    command.arg(repository("tests/clients").join(script)).arg(argument).output().unwrap().into()
}

#[test]
#[ignore = "needs Python and the mcp package"]
fn the_python_client_calls_every_tool_in_both_protocol_eras() {
    python(&Folder::new(), "client.py", "legacy").exits(0).says("27 tools over 2025-11-25");
    python(&Folder::new(), "client.py", "auto").exits(0).says("27 tools over 2026-07-28");
}

#[test]
#[ignore = "needs Node.js and the MCP SDK"]
fn the_typescript_clients_call_every_tool() {
    for major in ["1", "2"] {
        let (folder, script) = (Folder::new(), repository("tests/clients/client.mjs"));
        Ran::from(folder.command("node").arg(script).arg(tool("node")).arg(major).output().unwrap())
            .exits(0)
            .says("27 tools");
    }
}

#[test]
#[ignore = "needs Python and scikit-learn"]
fn a_trained_classifier_gets_scikit_learns_scores_and_a_weaker_one_fails() {
    let folder = Folder::new();
    let expected = python(&folder, "digits.py", "30").exits(0).json();
    let metrics = expected.as_object().unwrap().keys().cloned().collect::<Vec<_>>().join(",");
    let reply =
        folder.ratchet(&format!("metrics compute-baseline main digits.csv --metrics {metrics} --json")).exits(0).json();
    for (metric, score) in expected.as_object().unwrap() {
        assert!((reply["scores"][metric].as_f64().unwrap() / score.as_f64().unwrap() - 1.0).abs() < 1e-12, "{metric}");
    }
    python(&folder, "digits.py", "4").exits(0);
    folder.ratchet("metrics compare-to-baseline main digits.csv --tolerance 0.01").exits(1).says("worse");
}
