//! The `eval` section of `.ratchet/config.yaml`.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::project::{CONFIGS, Project};
use crate::record::Contributor;
use crate::source::{Source, SourceError};
use crate::yaml::{Document, Glob, Text, Timeout};

#[derive(Debug, Default, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct Config {
    /// Contributors to switch off.
    pub gate: BTreeMap<Contributor, bool>,
    pub jury: Jury,
    /// Case ids to skip, in which `*` is any text.
    pub skip: Vec<Text>,
    /// Has no effect; use `gate`.
    pub judge: Option<JudgeMode>,
    /// For each command that has none of its own. Default: 10m.
    pub timeout: Option<Timeout>,
    /// How many commands run at once. Default: the CPU count.
    pub jobs: Option<NonZeroUsize>,
    /// The coding agent that judges cases and seeds faults.
    pub agent: Option<AgentChoice>,
    /// Files that a change may not edit without sign-off.
    pub protect: Vec<Glob>,
}

#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Jury {
    /// Default: 1.
    #[serde(default, deserialize_with = "seats")]
    #[schemars(range(max = MOST_VOTES))]
    pub votes: Option<NonZeroUsize>,
    /// Default: majority.
    pub quorum: Option<Quorum>,
    /// Has no effect.
    pub panel: Option<Panel>,
}

const MOST_VOTES: usize = 100;

fn seats<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Option<NonZeroUsize>, D::Error> {
    match Option::<NonZeroUsize>::deserialize(deserializer)? {
        Some(votes) if votes.get() > MOST_VOTES => {
            Err(serde::de::Error::custom(format!("is over the limit of {MOST_VOTES} votes; use a smaller jury")))
        }
        votes => Ok(votes),
    }
}

impl Jury {
    /// The votes and quorum of this jury, each taken from `fallback` where it has none.
    pub fn resolve(&self, fallback: &Self) -> (usize, Quorum) {
        (self.votes.or(fallback.votes).map_or(1, usize::from), self.quorum.or(fallback.quorum).unwrap_or_default())
    }
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Quorum {
    #[default]
    Majority,
    Unanimous,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Panel {
    pub families: Vec<Text>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum JudgeMode {
    Auto,
    Deterministic,
    LlmJudge,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Preset {
    Claude,
    Codex,
    Gemini,
    Cursor,
}

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(untagged, deny_unknown_fields, expecting = "write claude, codex, gemini, cursor or {command: ...}")]
pub enum AgentChoice {
    Preset(Preset),
    Custom { command: Text },
}

impl Config {
    pub fn load(project: &Project) -> Result<Self, SourceError> {
        match [Source::read(&project.root, CONFIGS[0])?, Source::read(&project.root, CONFIGS[1])?] {
            [None, None] => Ok(Self::default()),
            [Some(source), _] | [None, Some(source)] => Self::parse(&source),
        }
    }

    pub fn parse(source: &Source) -> Result<Self, SourceError> {
        let document = Document::parse(source)?;
        let sections = document.root().entries()?;
        // Other tools own the other keys, but one this near to `eval` is a slip that would drop all of our settings.
        let slip = |key: &str| key != "eval" && strsim::damerau_levenshtein(&key.to_lowercase(), "eval") <= 1;
        if let Some((_, node)) = sections.iter().find(|(key, _)| slip(key)) {
            return Err(node.error("unknown key; did you mean `eval`?"));
        }
        let Some(eval) = document.root().get("eval").filter(|eval| !eval.value.is_null()) else {
            return Ok(Self::default());
        };
        // Read with the rest, a bad switch would be blamed on `gate` as a whole.
        for (_, switch) in eval.get("gate").map(|gate| gate.entries()).transpose()?.unwrap_or_default() {
            switch.read::<bool>()?;
        }
        let config: Self = eval.read()?;
        if let Some(gate) = eval.get("gate").filter(|_| !config.has_on(Contributor::Substance)) {
            return Err(gate.error_at("substance", "this contributor cannot be switched off; remove the line"));
        }
        if let Some(jury) =
            eval.get("jury").filter(|_| config.jury.panel.as_ref().is_some_and(|p| p.families.is_empty()))
        {
            return Err(jury.error_at("panel", "`families` must list at least one name"));
        }
        Ok(config)
    }

    pub fn has_on(&self, contributor: Contributor) -> bool {
        self.gate.get(&contributor) != Some(&false)
    }

    /// The limit for a command whose binding or invariant says `own`.
    pub fn timeout_for(&self, own: Option<Timeout>) -> Duration {
        own.or(self.timeout).map_or(Duration::from_secs(600), |timeout| timeout.0)
    }

    /// The first pattern of `skip` that matches a case id.
    pub fn skip_pattern(&self, id: &str) -> Option<&str> {
        self.skip.iter().map(|pattern| &**pattern).find(|pattern| wildcard_matches(pattern, id))
    }
}

fn wildcard_matches(pattern: &str, text: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == text };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = text.strip_prefix(start).and_then(|text| text.strip_suffix(end));
    between.and_then(|text| middle.split('*').try_fold(text, |text, part| Some(text.split_once(part)?.1))).is_some()
}
