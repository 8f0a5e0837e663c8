//! How the agent is chosen and called. Every agent here is a script on a PATH of the test's own.

use super::jury::{YES, sign};
use crate::support::Folder;

/// A project whose PATH has only `bin`, which holds what the gate and the stand-ins need.
fn with_agent(choice: &str) -> Folder {
    let folder = sign("");
    folder.write(".ratchet/config.yaml", format!("eval: {{agent: {choice}}}"));
    folder.sh("mkdir bin; for tool in bash cat git; do ln -s \"$(command -v $tool)\" bin; done");
    folder
}

const RUN: &str = r#"PATH=$PWD/bin "$RATCHET" eval run"#;

#[test]
fn each_preset_judges_read_only_and_gets_the_prompt() {
    for (preset, program, flags) in [
        (
            "claude",
            "claude",
            "-p --output-format text --allowedTools Read,Grep,Glob --disallowedTools Bash,Edit,Write,",
        ),
        ("codex", "codex", "exec --skip-git-repo-check --ephemeral --sandbox read-only -\n"),
        ("gemini", "gemini", "--skip-trust --output-format text --approval-mode default -p Follow"),
        ("cursor", "cursor-agent", "-p --trust --output-format text --mode ask You are a JUDGE"),
    ] {
        let folder = with_agent(preset);
        folder.write(
            &format!("bin/{program}"),
            format!("#!/usr/bin/env bash\n{{ echo \"$@\"; cat; }} > \"$TMPDIR/call\"\n{YES}"),
        );
        folder.sh(&format!("chmod +x bin/{program}; {RUN}"));
        let call = folder.read("../tmp/call");
        assert!(call.starts_with(flags) && call.contains("1. it greets"), "{call}");
    }
}

#[test]
fn with_no_agent_or_no_program_the_case_is_unjudged_and_the_message_says_how_to_set_one() {
    for (choice, cause) in [
        ("null", "no agent is configured"),
        ("codex", "needs `codex` on PATH"),
        ("{command: no-such-agent}", "command not found"),
    ] {
        let ran = with_agent(choice).try_sh(RUN).exits(1).says("1 unjudged").says(cause);
        ran.says("set `eval.agent` in .ratchet/config.yaml").says("RATCHET_EVAL_AGENT_CMD");
    }
}

#[test]
fn the_variable_wins_over_the_config_unless_it_is_blank() {
    let folder = with_agent("{command: 'exit 7'}");
    folder.try_sh(&format!("RATCHET_EVAL_AGENT_CMD=' ' {RUN}")).exits(1).says("exited 7");
    folder.env("RATCHET_EVAL_AGENT_CMD", YES).try_sh(RUN).exits(0);
}
