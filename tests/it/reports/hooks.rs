//! The stop hook, and how `init --hook` installs it.

use serde_json::{Value, json};

use super::projects::{FEATURE, shop};
use crate::support::Folder;

fn stop(folder: &Folder, agent: &str, event: Value) -> Value {
    folder.write("../event", format!("\u{feff}{event}"));
    folder.try_sh(&format!(r#""$RATCHET" hook stop --agent {agent} < ../event"#)).exits(0).json()
}

fn blocks(folder: &Folder, event: Value) -> bool {
    stop(folder, "codex", event)["decision"] == "block"
}

#[test]
fn a_red_gate_sends_each_agent_back_in_its_own_words_and_a_green_one_does_not() {
    let folder = shop(&["test -e fixed || { echo the price is wrong; false; }"]);
    for agent in ["claude", "codex", "gemini", "cursor"] {
        let answer = stop(&folder, agent, json!({}));
        let reason = answer[if agent == "cursor" { "followup_message" } else { "reason" }].as_str().unwrap();
        let expected = if agent == "cursor" {
            json!({"followup_message": reason})
        } else {
            json!({"decision": "block", "reason": reason})
        };
        assert_eq!(answer, expected);
        for part in ["features/shop#case-0", "the price is wrong", "you may stop and report"] {
            assert!(reason.contains(part), "{reason}");
        }
    }
    folder.write("fixed", "");
    ["claude", "codex", "gemini", "cursor"]
        .iter()
        .for_each(|agent| assert_eq!(stop(&folder, agent, json!({})), json!({})));
}

#[test]
fn an_agent_that_returns_with_the_same_problems_may_stop() {
    let folder = shop(&["false", "test ! -e worse"]);
    let event = |active| json!({"session_id": "a", "stop_hook_active": active});
    assert!(blocks(&folder, event(false)));
    assert!(blocks(folder.write("worse", ""), event(true)), "a new problem is worth another turn");
    assert!(!blocks(&folder, event(true)));
    assert!(blocks(&folder, event(false)), "the user's next request starts afresh");
    assert!(stop(&folder, "cursor", json!({"loop_count": 0}))["followup_message"].is_string());
    assert_eq!(stop(&folder, "cursor", json!({"loop_count": 1})), json!({}));
}

#[test]
fn an_agent_that_never_says_it_was_sent_back_is_sent_back_three_times() {
    let folder = shop(&["false"]);
    assert_eq!([(); 4].map(|()| blocks(&folder, json!("not an event"))), [true, true, true, false]);
}

#[test]
fn the_reason_is_short_and_tells_nothing_of_held_out_cases() {
    let mut checks = vec!["seq 9000; false"; 30];
    checks[0] = "echo the answer is 42; false";
    let folder = shop(&checks);
    folder.edit(FEATURE, "  Scenario: Case 0", "  @holdout\n  Scenario: Case 0");
    let reason = stop(&folder, "claude", json!({}))["reason"].to_string();
    assert!(reason.len() < 5000 && reason.contains("and 24 more") && reason.contains("1 held-out case did not pass"));
    assert!(!reason.contains("case-0") && !reason.contains("the answer"), "{reason}");
}

#[test]
fn breaking_or_deleting_the_gate_does_not_get_past_it() {
    let folder = shop(&["true"]);
    let event = json!({"stop_hook_active": false});
    folder.commit().write(".ratchet/config.yaml", "eval: [");
    assert!(stop(&folder, "claude", event.clone())["reason"].as_str().unwrap().contains(".ratchet/config.yaml"));
    folder.sh("rm -r .ratchet");
    assert!(blocks(&folder, event));
    assert!(!blocks(&folder, json!({"stop_hook_active": true})) && !folder.path(".ratchet").exists());
}

#[test]
fn the_hook_finds_the_project_from_the_event_and_stands_aside_where_it_has_no_business() {
    let (red, elsewhere) = (shop(&["false"]), Folder::new());
    assert!(blocks(&elsewhere, json!({"cwd": red.root()})));
    assert!(!blocks(&elsewhere, json!({})));
    assert_eq!(stop(&red, "cursor", json!({"status": "aborted"})), json!({}));
    assert!(!blocks(&red.env("RATCHET_PROJECT_ROOT", "of a run that started this agent"), json!({})));
}

#[test]
fn init_adds_each_hook_once_and_keeps_the_settings_that_are_there() {
    let folder = Folder::new();
    let theirs = json!({"hooks": [{"type": "command", "command": "make lint"}]});
    let before =
        format!("\u{feff}{{\r\n\t\"model\": \"x\",\r\n\t\"hooks\": {{\"Stop\": [{theirs}]}},\r\n\t\"env\": {{}}\r\n}}");
    folder.write(".claude/settings.json", before);
    for _ in 0..2 {
        folder.ratchet("init --hook claude --hook codex,gemini --hook cursor").exits(0);
    }
    let read = |path| serde_json::from_str::<Value>(&folder.read(path)).unwrap();
    let ours = |agent, timeout: u64| json!({"hooks": [{"type": "command", "command": format!("ratchet hook stop --agent {agent}"), "timeout": timeout}]});
    let claude = json!({"model": "x", "hooks": {"Stop": [theirs, ours("claude", 3600)]}, "env": {}});
    assert_eq!(read(".claude/settings.json"), claude);
    assert!(folder.read(".claude/settings.json").starts_with("{\r\n\t\"model\": \"x\",\r\n\t\"hooks\""));
    assert_eq!(read(".codex/hooks.json"), json!({"hooks": {"Stop": [ours("codex", 3600)]}}));
    assert_eq!(read(".gemini/settings.json"), json!({"hooks": {"AfterAgent": [ours("gemini", 3_600_000)]}}));
    let cursor =
        json!({"version": 1, "hooks": {"stop": [{"command": "ratchet hook stop --agent cursor", "timeout": 3600}]}});
    assert_eq!(read(".cursor/hooks.json"), cursor);
}

#[test]
fn settings_that_cannot_be_kept_whole_are_left_alone() {
    for (settings, why) in [("{\n// mine\n}", "line 2"), (r#"{"hooks": {"AfterAgent": 1}}"#, "is not a list")] {
        let folder = Folder::new();
        let ran = folder.write(".gemini/settings.json", settings).ratchet("init --hook gemini").exits(2);
        ran.says(".gemini/settings.json is left as it is").says(why).says("ratchet hook stop --agent gemini");
        assert_eq!(folder.read(".gemini/settings.json"), settings);
    }
}
