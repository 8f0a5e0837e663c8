//! Stored data outlives restarts, other writers and kills, and the store touches nothing that is not its own.

use std::time::Duration;
use std::{fs, thread};

use rusqlite::Connection;
use serde_json::json;

use super::session::{Session, hundred, pets};
use crate::support::{Folder, repository};

const STORE: &str = ".ratchet/metrics.db";

#[test]
fn reading_and_serving_create_no_store() {
    let folder = pets();
    for operation in ["evaluate pets.csv", "list-results", "stats", "health", "info", "summarize", "list-patterns"] {
        folder.ratchet(&format!("metrics {operation}")).exits(0);
    }
    assert_eq!(Session::start(&folder, &[]).call("health", json!({}))["details"]["exists"], false);
    folder.ratchet("metrics store-result a pets.csv --db :memory:").exits(0);
    assert_eq!(folder.sh("ls -A"), "pets.csv\n");
}

#[test]
fn the_server_and_the_command_line_share_the_projects_store() {
    let folder = pets();
    folder.sh("mkdir .ratchet sub");
    let stored = Session::start(&folder, &[]).call("store_result", json!({"result_name": "a", "path": "pets.csv"}));
    assert_eq!(folder.ratchet("-C sub metrics get-result a --json").exits(0).json()["result"], stored["result"]);
    let health = Session::start(&folder, &[]).call("health", json!({}));
    assert_eq!((&health["details"]["wal"], &health["stats"]["results"]), (&json!(true), &json!(1)));
}

#[test]
fn eight_writers_at_once_lose_nothing_even_as_the_store_is_created() {
    let folder = pets();
    let write = |name: &str| drop(folder.ratchet(&format!("metrics store-result {name} pets.csv")).exits(0));
    thread::scope(|scope| {
        for writer in 0..8 {
            scope.spawn(move || (0..5).for_each(|turn| write(&format!("{writer}-{turn}"))));
        }
    });
    assert_eq!(folder.ratchet("metrics stats --json").json()["stats"]["results"], 40);
}

#[test]
fn a_kill_in_mid_write_loses_nothing_that_was_acknowledged_and_leaves_no_half_result() {
    let folder = Folder::new();
    folder.write("d.csv", hundred(3));
    let (mut random, mut acknowledged) = (fastrand::Rng::with_seed(1), Vec::new());
    for _ in 0..12 {
        let mut session = Session::start(&folder, &[]);
        let arguments = json!({"result_name": "run", "path": "d.csv", "tags": ["t"]});
        acknowledged.push(session.call("store_result", arguments.clone())["result_id"].clone());
        (0..30).for_each(|_| session.send("tools/call", json!({"name": "store_result", "arguments": arguments})));
        thread::sleep(Duration::from_micros(random.u64(..15_000)));
        session.server.kill().unwrap();
    }
    let mut session = Session::start(&folder, &[]);
    let stored = session.call("list_results", json!({"limit": 1000}))["results"].take();
    let ids: Vec<_> = stored.as_array().unwrap().iter().map(|result| &result["result_id"]).collect();
    assert!(acknowledged.iter().all(|id| ids.contains(&id)));
    assert_eq!(session.call("list_results", json!({"limit": 1000, "tags": ["t"]}))["count"], ids.len());
    let runs: Vec<_> = ids.iter().map(|id| json!({"result_id": id})).collect();
    assert_eq!(session.call("batch_evaluate", json!({"data": runs}))["n_samples"], 100 * ids.len());
    let check = Connection::open(folder.path(STORE)).unwrap().query_row("PRAGMA integrity_check", [], |row| row.get(0));
    assert_eq!(check, Ok("ok".to_owned()));
}

#[test]
fn a_write_that_does_not_fit_fails_and_keeps_what_was_stored() {
    let folder = pets();
    folder.ratchet("metrics store-result a pets.csv").exits(0);
    folder.write("big.csv", format!("label,output\n{}", "cat,dog\n".repeat(20_000)));
    folder.try_sh("trap '' XFSZ; ulimit -f 128; $RATCHET metrics store-result b big.csv").exits(2).says("the store");
    folder.ratchet("metrics list-results").exits(0).says("1 result");
}

#[test]
fn a_running_server_follows_a_store_that_was_deleted() {
    let folder = pets();
    let mut session = Session::start(&folder, &[]);
    session.call("store_result", json!({"result_name": "before", "path": "pets.csv"}));
    folder.sh("rm -r .ratchet");
    session.call("store_result", json!({"result_name": "after", "path": "pets.csv"}));
    folder.ratchet("metrics list-results").exits(0).says("after").never_says("before");
}

#[test]
fn a_newer_store_another_database_and_a_text_file_are_refused_untouched() {
    let folder = pets();
    folder.ratchet("metrics store-result a pets.csv --db newer.db").exits(0);
    Connection::open(folder.path("newer.db")).unwrap().pragma_update(None, "user_version", 2).unwrap();
    Connection::open(folder.path("other.db")).unwrap().execute_batch("CREATE TABLE mine (x)").unwrap();
    for (file, message) in
        [("newer.db", "it has format 2"), ("other.db", "another program's"), ("pets.csv", "not a database")]
    {
        let before = fs::read(folder.path(file)).unwrap();
        for operation in ["store-result b pets.csv", "list-results"] {
            folder.ratchet(&format!("metrics {operation} --db {file}")).exits(2).says(file).says(message);
        }
        assert_eq!(fs::read(folder.path(file)).unwrap(), before);
    }
}

#[test]
fn a_store_of_format_1_is_still_read() {
    let folder = pets();
    let dump = fs::read_to_string(repository("fixtures/metrics/store-1.sql")).unwrap();
    Connection::open(folder.path("old.db")).unwrap().execute_batch(&dump).unwrap();
    for (operation, text) in [
        ("report first", "| f1 (macro) | 0.7778 |"),
        ("list-results --tags old", "1 result"),
        ("compare-to-baseline main pets.csv", "0 rows broken"),
        ("evaluate --benchmark weekly", "meets >= 0.7"),
        ("get-progress model", "0.2500"),
        ("list-metrics", "bleu"),
        ("store-result second pets.csv", "stored result"),
    ] {
        folder.ratchet(&format!("metrics {operation} --db old.db")).exits(0).says(text);
    }
}

#[test]
fn the_store_stays_out_of_git() {
    let folder = pets();
    folder.commit().ratchet("metrics store-result a pets.csv").exits(0);
    assert_eq!(folder.sh("git status --porcelain --untracked-files=all"), "");
}
