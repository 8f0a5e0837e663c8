//! Juries of scripted stand-ins.

use serde_json::Value;

use crate::examples::{blocks, page};
use crate::support::Folder;

pub const YES: &str = r#"echo '[{"verdict":"yes","evidence":"it says hello"}]'"#;
const NO: &str = r#"echo '[{"verdict":"no","evidence":"it is rude"}]'"#;
/// Sets `n` to a number from 1 that no other juror has.
const NUMBER: &str = r#"n=1; until mkdir "$TMPDIR/juror-$n" 2>/dev/null; do n=$((n+1)); done"#;
const FEATURE: &str = ".ratchet/features/sign.feature";

/// One case, whose binding also has `keys`.
pub fn sign(keys: &str) -> Folder {
    let folder = Folder::new();
    folder.write(
        FEATURE,
        "Feature: Sign\n  Scenario: Friendly\n    Given a visitor\n    And a dog\n    Then it greets\n",
    );
    folder.write(".ratchet/evals/fixtures/sign/sign.txt", "hello\n");
    let binding = format!("features/sign#friendly: {{kind: llm-judge, fixture: sign, success: It is polite, {keys}}}");
    folder.write(".ratchet/evals/specs/sign.yaml", binding);
    folder
}

fn judged_by(agent: &str, keys: &str) -> Folder {
    sign(keys).env("RATCHET_EVAL_AGENT_CMD", agent)
}

#[track_caller]
fn case_of(folder: &Folder, verdict: &str) -> Value {
    let case = folder.ratchet("eval run --json").exits(i32::from(verdict != "pass")).json()["cases"][0].take();
    assert_eq!(case["verdict"], verdict, "{case:#}");
    case
}

#[track_caller]
fn assert_no_vote(agent: &str, keys: &str, reason: &str) -> Folder {
    let folder = judged_by(agent, keys);
    let case = case_of(&folder, "unjudged");
    assert_eq!(case["votes"], serde_json::json!([]));
    assert!(case["reason"].as_str().unwrap().contains(reason), "{case:#}");
    folder
}

#[test]
fn a_yes_with_evidence_passes_and_leaves_a_transcript() {
    let folder = judged_by(YES, "");
    let case = case_of(&folder, "pass");
    assert_eq!(
        case["clauses"],
        serde_json::json!([{"clause": "it greets", "pass": true, "evidence": "it says hello"}])
    );
    let transcript = folder.read(case["votes"][0]["transcript"].as_str().unwrap());
    for part in ["You are a JUDGE", "And a dog", "It is polite", "1. it greets", "it says hello"] {
        assert!(transcript.contains(part), "{part} in {transcript}");
    }
    folder.ratchet("eval report").says("it greets: it says hello");
}

#[test]
fn a_tie_is_unjudged() {
    let agent = format!("{NUMBER}; if [ $n = 1 ]; then {YES}; else {NO}; fi");
    let case = case_of(&judged_by(&agent, "jury: {votes: 2}"), "unjudged");
    assert_eq!(case["clauses"][0]["clause"], "(jury sub-quorum)");
    assert_eq!(case["votes"].as_array().unwrap().len(), 2);
}

#[test]
fn a_quorum_is_of_the_seats_and_not_of_the_votes_cast() {
    for (third, second, quorum, verdict) in [
        (NO, YES, "majority", "pass"),
        (NO, NO, "majority", "fail"),
        ("exit 1", YES, "majority", "pass"),
        ("exit 1", "exit 1", "majority", "unjudged"),
        (NO, YES, "unanimous", "unjudged"),
        ("exit 1", YES, "unanimous", "unjudged"),
    ] {
        let agent = format!("{NUMBER}; case $n in 1) {YES};; 2) {second};; *) {third};; esac");
        let folder = judged_by(&agent, "jury: {votes: 3}");
        folder.write(".ratchet/config.yaml", format!("eval: {{jury: {{votes: 1, quorum: {quorum}}}}}"));
        case_of(&folder, verdict);
        assert!(!folder.tmp().join("juror-4").exists(), "a jury is never asked again");
    }
}

#[test]
fn a_crash_after_yes_is_no_vote() {
    assert_no_vote(&format!("{YES}; exit 3"), "", "exited 3");
    assert_no_vote(&format!("{YES}; kill -KILL $$"), "", "killed by signal 9");
}

#[test]
fn a_timeout_after_yes_is_no_vote() {
    assert_no_vote(&format!("{YES}; sleep 600"), "timeout: 300ms", "timed out after 300ms");
}

#[test]
fn silence_and_an_echo_of_the_prompt_are_no_vote() {
    assert_no_vote("true", "", "no reply");
    assert_no_vote("cat", "", "no reply");
}

#[test]
fn a_juror_that_edits_the_fixture_casts_no_vote() {
    for edit in ["echo howdy > sign.txt", "rm sign.txt", "cp -p sign.txt x; echo howdy > sign.txt; cp -p x sign.txt"] {
        let folder = assert_no_vote(&format!("{edit}; {YES}"), "", "changed or deleted sign.txt");
        assert_eq!(folder.read(".ratchet/evals/fixtures/sign/sign.txt"), "hello\n");
    }
}

#[test]
fn a_juror_may_take_notes_and_call_git_in_a_copy_of_the_project() {
    let folder = judged_by(&format!("echo x > notes && git status && git read-tree HEAD && {YES}"), "");
    folder.edit(".ratchet/evals/specs/sign.yaml", "fixture: sign, ", "").commit();
    case_of(&folder, "pass");
    assert!(!folder.path("notes").exists());
}

#[test]
fn a_yes_without_evidence_and_an_unanswered_clause_fail() {
    let case = case_of(&judged_by(r#"echo '[{"verdict":"yes","evidence":" "}]'"#, ""), "fail");
    assert_eq!(case["clauses"][0]["evidence"], "The juror said yes and gave no evidence.");
    let case = case_of(&judged_by(YES, "rubric: [it is short, it is legible]"), "fail");
    assert_eq!(case["rubric"], serde_json::json!(["it is short", "it is legible"]));
    assert_eq!([&case["clauses"][0]["pass"], &case["clauses"][1]["pass"]], [true, false]);
}

#[test]
fn stray_quotes_and_brackets_do_not_hide_a_reply() {
    let agent = format!(r#"echo 'A 5" sign [see ] also [ this'; {YES}; echo 'Done [1]. "'"#);
    case_of(&judged_by(&agent, ""), "pass");
}

#[test]
fn votes_run_side_by_side_in_copies_of_their_own() {
    let agent = format!(
        r#"[ ! -e seen ] || exit 1; touch seen; {NUMBER}; until [ -e "$TMPDIR/juror-5" ]; do sleep 0.02; done; {YES}"#
    );
    case_of(&judged_by(&agent, "timeout: 60s, jury: {votes: 5, quorum: unanimous}"), "pass");
    let in_turn = judged_by(&format!("[ ! -e seen ] && touch seen && {YES}"), "jury: {votes: 2}");
    in_turn.ratchet("eval run --jobs 1").exits(0).says("2/2 passed");
}

#[test]
fn a_juror_is_shown_the_background_the_tables_and_every_example() {
    let folder = judged_by(&format!(r#"cat > "$TMPDIR/prompt"; {YES}"#), "");
    let feature = "Feature: Sign\n Background:\n  Given power\n Scenario Outline: Friendly\n  Given fares\n   | adult | 250 |\n  \
                   Then it greets <who>\n  Examples:\n   | who |\n   | cyclists |\n";
    case_of(folder.write(FEATURE, feature), "pass");
    let prompt = folder.read("../tmp/prompt");
    assert!(
        ["Given power", "| adult | 250 |", "for every example:\n  - <who> is \"cyclists\""]
            .iter()
            .all(|part| prompt.contains(part))
    );
}

#[test]
fn a_scenario_with_nothing_to_judge_fails_and_starts_no_agent() {
    let folder = judged_by(&format!("{NUMBER}; {YES}"), "");
    case_of(folder.edit(FEATURE, "Then", "When"), "fail");
    assert!(!folder.tmp().join("juror-1").exists());
}

#[test]
fn the_reply_in_the_manual_is_a_yes() {
    let agent = format!("cat <<'END'\n{}\nEND", blocks(&page("agents"), "json")[0]);
    assert_eq!(case_of(&judged_by(&agent, ""), "pass")["clauses"][0]["evidence"], "sign.txt begins with Welcome");
}

#[test]
fn a_hung_jury_is_counted_by_side_and_its_absences_by_reason() {
    let agent = format!("{NUMBER}; case $n in 1|2) {YES};; 3) {NO};; *) exit 3;; esac");
    let case = case_of(&judged_by(&agent, "jury: {votes: 5}"), "unjudged");
    assert!(case["clauses"][0]["evidence"].as_str().unwrap().starts_with("2 for, 1 against and 2 with no vote"));
    assert_eq!(case["reason"].as_str().unwrap().matches("No vote from juror").count(), 1, "{case:#}");
}

#[test]
fn the_evidence_of_a_case_is_kept_whatever_its_name() {
    for (title, is_plain) in [("Friendly".to_owned(), true), ("x".repeat(300), false)] {
        let folder = judged_by(YES, "");
        folder.edit(FEATURE, "Friendly", &title).edit(
            ".ratchet/evals/specs/sign.yaml",
            "friendly",
            &title.to_lowercase(),
        );
        let case = case_of(&folder, "pass");
        let path = case["votes"][0]["transcript"].as_str().unwrap();
        assert_eq!(path.contains("/features/sign#"), is_plain, "{path}");
        assert!(!folder.read(path).contains("every example"));
    }
}

#[test]
fn a_list_inside_a_reply_is_no_reply_and_an_odd_verdict_is_quoted() {
    let nested = r#"echo 'So: [{"verdict":"no","evidence":"rude","draft":[{"verdict":"yes","evidence":"a"}]}]'"#;
    case_of(&judged_by(nested, ""), "fail");
    let case = case_of(&judged_by(&YES.replace("\"yes\"", "\"maybe\""), ""), "fail");
    assert!(case["clauses"][0]["evidence"].as_str().unwrap().contains("\"maybe\" is not yes or no"));
}

#[test]
fn the_last_reply_is_the_vote_and_a_juror_that_cannot_tell_fails_the_clause() {
    case_of(&judged_by(&format!("echo 'My first draft:'; {YES}; {NO}"), ""), "fail");
    let case = case_of(&judged_by(&YES.replace("\"yes\"", r#""can'\''t-tell""#), ""), "fail");
    assert_eq!(case["clauses"][0]["evidence"], "The juror could not tell. it says hello");
}
