//! The coding agent that judges cases and seeds faults. None is started unless one is configured.

use crate::config::{AgentChoice, Config};

pub const HOW_TO_CONFIGURE: &str = "set `eval.agent` in .ratchet/config.yaml, or RATCHET_EVAL_AGENT_CMD";

#[derive(Debug, Clone)]
pub struct Agent(AgentChoice);

impl Agent {
    pub fn configured(config: &Config) -> Option<Self> {
        let command = std::env::var("RATCHET_EVAL_AGENT_CMD").ok().and_then(|command| command.try_into().ok());
        command.map(|command| AgentChoice::Custom { command }).or_else(|| config.agent.clone()).map(Self)
    }

    /// The command that lets the agent edit files. It takes its prompt on stdin.
    pub fn seeding_command(&self) -> Result<String, String> {
        match &self.0 {
            AgentChoice::Custom { command } => Ok(command.to_string()),
            AgentChoice::Preset(_) => Err("agent presets are not available yet; give a `command`".to_owned()),
        }
    }
}
