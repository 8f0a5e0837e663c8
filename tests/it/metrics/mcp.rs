//! The MCP server, spoken to directly.

use serde_json::{Value, json};

use super::session::{PETS, Session, pets};
use crate::examples::{blocks, page};
use crate::support::Folder;

fn tools(session: &mut Session) -> Vec<Value> {
    serde_json::from_value(session.ask("tools/list", json!({}))["result"]["tools"].take()).unwrap()
}

#[test]
fn each_of_the_27_tools_is_annotated_and_is_also_a_subcommand() {
    let folder = Folder::new();
    let (tools, help) = (tools(&mut Session::start(&folder, &[])), folder.ratchet("metrics --help").stdout);
    assert_eq!(tools.len(), 27);
    for tool in &tools {
        let name = tool["name"].as_str().unwrap();
        assert!(help.contains(&format!("\n  {} ", name.replace('_', "-"))), "{name}");
        assert_eq!(tool["annotations"].as_object().unwrap().len(), 4, "{name}");
        assert_eq!(tool["annotations"]["destructiveHint"], name == "delete_result");
        assert!(!tool.to_string().contains("$ref"), "{tool}");
    }
    let delete = tools.iter().find(|tool| tool["name"] == "delete_result").unwrap();
    assert_eq!(Vec::from_iter(delete["inputSchema"]["properties"].as_object().unwrap().keys()), ["result_id"]);
}

#[test]
fn a_stateless_server_has_five_tools_and_never_reads_the_store() {
    let folder = pets();
    folder.sh("$RATCHET metrics store-result a pets.csv; $RATCHET metrics add-metric bleu");
    let mut session = Session::start(&folder, &["--stateless"]);
    let names: Vec<Value> = tools(&mut session).iter().map(|tool| tool["name"].clone()).collect();
    assert_eq!(names, ["evaluate", "batch_evaluate", "compare", "summarize", "list_metrics"]);
    assert_eq!(session.call("list_metrics", json!({}))["count"], 12);
    session.refuses("compare", json!({"data": [{"result_id": "a"}, {"result_id": "a"}]}), "stateless");
    session.refuses("summarize", json!({}), "stateless");
    assert_eq!(session.ask("tools/call", json!({"name": "stats"}))["error"]["code"], -32602);
}

#[test]
fn a_failed_gate_is_no_error_and_an_error_comes_in_the_same_envelope() {
    let mut session = Session::start(&Folder::new(), &[]);
    let failed = session.call("evaluate", json!({"predictions": ["a"], "ground_truth": ["b"], "threshold": null}));
    assert_eq!((&failed["passed"], &failed["degraded"]), (&json!(false), &json!(false)));
    let error = session.refuses("evaluate", json!({"predictions": ["a"], "ground_truth": []}), "has 0 values");
    assert_eq!((&error["degraded"], &error["completion_state"]), (&json!(true), &json!("blocked-escalated")));
    assert!(error.as_object().unwrap().keys().eq(failed.as_object().unwrap().keys()));
}

#[test]
fn a_wrong_argument_is_named() {
    let mut session = Session::start(&Folder::new(), &[]);
    session.refuses("evaluate", json!({"treshold": 0.9}), "did you mean `threshold`?");
    session.refuses(
        "store_result",
        json!({"tags": [], "threshold": "high", "result_name": "a"}),
        "`threshold`: invalid type",
    );
    session.refuses("store_result", json!({"tags": []}), "missing field `result_name`");
    session.refuses(
        "evaluate",
        json!({"predictions": [[1]], "ground_truth": [1]}),
        "predictions: row 1: expected one value",
    );
    session.refuses("batch_evaluate", json!({"data": [{"predictions": [1], "ground_truth": [null]}]}), "run 1: ");
}

#[test]
fn a_path_reaches_only_data_files_inside_the_project() {
    let folder = pets();
    folder.write("../outside.csv", PETS).write(".env", "TOKEN=hidden\n");
    folder.sh("ln -s ../outside.csv link.csv; ln -s .env env.csv; mkfifo pipe.csv");
    let mut session = Session::start(&folder, &[]);
    for path in [json!("pets.csv"), json!(folder.path("pets.csv"))] {
        assert_eq!(session.call("evaluate", json!({"path": path}))["n_samples"], 4);
    }
    let outside = folder.root().with_file_name("outside.csv");
    for path in ["../outside.csv", outside.to_str().unwrap(), "link.csv", ".env", "env.csv", "pipe.csv", "-"] {
        session.refuses("evaluate", json!({"path": path}), "not a data file");
        session.refuses("import_eval_data", json!({"eval_set_name": "a", "path": path}), "not a data file");
    }
}

#[test]
fn the_server_ends_quietly_when_its_input_does() {
    assert_eq!(Folder::new().try_sh("$RATCHET mcp < /dev/null").exits(0).stdout, "");
}

#[test]
fn the_server_starts_and_answers_as_the_manual_writes_it() {
    let (folder, page) = (pets(), page("mcp"));
    let example = |at: usize| serde_json::from_str::<Value>(blocks(&page, "json")[at]).unwrap();
    let arguments: Vec<String> = serde_json::from_value(example(0)["mcpServers"]["ratchet"]["args"].take()).unwrap();
    folder.try_sh(&format!("$RATCHET {} </dev/null", arguments.join(" ").replace("/path/to/project", "."))).exits(0);
    let call = example(1);
    let answer = Session::start(&folder, &[]).call(call["name"].as_str().unwrap(), call["arguments"].clone());
    assert!(answer.to_string().contains("0.666"), "{answer:#}");
}
