//! Which contributors a run has on.

use crate::config::JudgeMode;
use crate::record::Contributor;

/// The caller's flags.
#[derive(Debug, Default, Clone)]
pub struct Switches {
    /// Replaces the config's set.
    pub gate: Option<Vec<Contributor>>,
    /// Narrows the set.
    pub only: Option<Vec<Contributor>>,
    pub judge: Option<JudgeMode>,
    pub off: Vec<Contributor>,
}

impl Switches {
    pub fn leave_on(&self, contributor: Contributor, configured: bool) -> bool {
        use Contributor::{Deterministic, LlmJudge, Substance};
        let listed = self.gate.as_ref().map_or(configured, |gate| gate.contains(&contributor))
            && self.only.as_ref().is_none_or(|only| only.contains(&contributor));
        let on = match (self.judge, contributor) {
            (_, Substance) => return true,
            (Some(JudgeMode::Auto), Deterministic | LlmJudge) => true,
            (Some(JudgeMode::Deterministic), LlmJudge) | (Some(JudgeMode::LlmJudge), Deterministic) => false,
            _ => listed,
        };
        on && !self.off.contains(&contributor)
    }
}
