//! The coding agent that judges cases and seeds faults. None is started unless one is configured.

use std::os::unix::fs::PermissionsExt;

use crate::config::{AgentChoice, Config, Preset};
use crate::text;

pub const HOW_TO_CONFIGURE: &str = "set `eval.agent` in .ratchet/config.yaml to claude, codex, gemini, cursor or \
                                    {command: ...}, or set RATCHET_EVAL_AGENT_CMD";

#[derive(Debug, Clone)]
pub struct Agent(AgentChoice);

/// How a preset is called so that it takes a prompt on stdin, and prints only its last message on stdout.
struct Call {
    program: &'static str,
    arguments: &'static str,
    to_read: &'static str,
    to_edit: &'static str,
    prompt: &'static str,
}

impl Call {
    fn of(preset: Preset) -> Self {
        match preset {
            Preset::Claude => Self {
                program: "claude",
                arguments: "-p --output-format text",
                to_read: "--allowedTools Read,Grep,Glob --disallowedTools Bash,Edit,Write,NotebookEdit",
                to_edit: "--permission-mode acceptEdits --disallowedTools Bash",
                prompt: "",
            },
            Preset::Codex => Self {
                program: "codex",
                arguments: "exec --skip-git-repo-check --ephemeral",
                to_read: "--sandbox read-only",
                to_edit: "--sandbox workspace-write",
                prompt: "-",
            },
            // Its plan mode is no safeguard: without a terminal it goes on to carry the plan out.
            Preset::Gemini => Self {
                program: "gemini",
                arguments: "--skip-trust --output-format text",
                to_read: "--approval-mode default",
                to_edit: "--approval-mode auto_edit",
                prompt: "-p 'Follow the instructions above.'",
            },
            // It is documented to take its prompt only as an argument.
            Preset::Cursor => Self {
                program: "cursor-agent",
                arguments: "-p --trust --output-format text",
                to_read: "--mode ask",
                to_edit: "",
                prompt: "\"$(cat)\"",
            },
        }
    }
}

impl Agent {
    pub fn configured(config: &Config) -> Option<Self> {
        let command = std::env::var("RATCHET_EVAL_AGENT_CMD").ok().and_then(|command| command.try_into().ok());
        command.map(|command| AgentChoice::Custom { command }).or_else(|| config.agent.clone()).map(Self)
    }

    /// The command that lets the agent edit files, or why it cannot run. It takes its prompt on stdin.
    pub fn seeding_command(&self) -> Result<String, String> {
        self.command(|call| call.to_edit)
    }

    /// The same for an agent that only reads.
    pub fn judging_command(&self) -> Result<String, String> {
        self.command(|call| call.to_read)
    }

    fn command(&self, permission: fn(&Call) -> &'static str) -> Result<String, String> {
        let preset = match &self.0 {
            AgentChoice::Custom { command } => return Ok(command.to_string()),
            AgentChoice::Preset(preset) => *preset,
        };
        let call = Call::of(preset);
        if !is_on_path(call.program) {
            let (name, program) = (text::name(&preset), call.program);
            return Err(format!("the {name} agent needs `{program}` on PATH; install it, or {HOW_TO_CONFIGURE}"));
        }
        let words = [call.program, call.arguments, permission(&call), call.prompt];
        Ok(words.into_iter().filter(|words| !words.is_empty()).collect::<Vec<_>>().join(" "))
    }
}

fn is_on_path(program: &str) -> bool {
    let runs = |found: std::fs::Metadata| found.is_file() && found.permissions().mode() & 0o111 != 0;
    let path = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&path).any(|folder| folder.join(program).metadata().is_ok_and(runs))
}
