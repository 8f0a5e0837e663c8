//! What Ctrl-C leaves of each stage of a run.

use serde_json::{Value, json};

use super::project::{each, finished, with_bindings, with_invariant};
use crate::support::Folder;

const HANG: &str = "sleep 600 & echo $! >> $TMPDIR/../pid; wait";

/// Interrupts a run once it hangs, and returns the stored run. Nothing else may hang after that.
fn interrupted(folder: &Folder) -> Value {
    let running = folder.started("eval run --jobs 1");
    let sleeper = folder.pid_in("../pid");
    folder.sh(&format!("kill -INT {}", running.id()));
    finished(running).exits(130).says("interrupted").never_says("PASS");
    folder.assert_ends(&sleeper);
    folder.assert_no_scratch();
    assert_eq!(folder.read("../pid").trim(), sleeper);
    folder.ratchet("eval report --check").exits(1);
    folder.ratchet("eval report --json").json()
}

#[test]
fn no_case_of_any_kind_starts_after_an_interrupt_and_none_counts_as_failed() {
    let ready = json!({"command": "false", "timeoutMs": 600_000});
    for binding in [
        json!({"kind": "deterministic", "fixture": "box", "check": {"run": HANG}}),
        json!({"kind": "llm-judge", "fixture": "box", "success": "It holds"}),
        json!({"kind": "web", "fixture": "box", "start": HANG, "readiness": ready, "spec": "a.spec.js"}),
    ] {
        let folder = with_bindings(&[("a", binding.clone()), ("b", binding)]).env("RATCHET_EVAL_AGENT_CMD", HANG);
        let cases = &interrupted(&folder)["cases"];
        assert_eq!(each(cases, "verdict"), "unjudged unjudged");
        assert_eq!(each(cases, "reason").matches("interrupted").count(), 2, "{cases:#}");
    }
}

#[test]
fn an_interrupted_run_of_the_base_is_not_kept_and_blames_no_test() {
    let folder = with_invariant("kind: suite, test: bash tests/run");
    let case = |name| format!("<testcase name='{name}'/>");
    let report = |cases: String| format!("echo \"<testsuite>{cases}</testsuite>\" > $RATCHET_JUNIT\n");
    // When it is stopped, the base's run reports only the test that the change has kept.
    let slow = format!("trap 'exit 0' TERM; [ -e $TMPDIR/../pid ] || {{ {HANG}; }}\n");
    folder.write("tests/run", report(case("a")) + &slow + &report(case("a") + &case("b")));
    folder.commit().sh("git checkout -qb work");
    folder.write("tests/run", report(case("a")));
    let run = interrupted(&folder);
    assert!(!run.to_string().contains("test-lost"), "{run:#}");
    folder.ratchet("eval run").exits(1).says("test `b` is gone");
}
