//! How one case is judged.

use std::num::NonZeroU64;
use std::path::{Component, Path};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::condition::Condition;
use crate::config::Jury;
use crate::record::BindingKind;
use crate::source::SourceError;
use crate::yaml::{Node, Text, Timeout};

#[derive(Debug, Clone, PartialEq)]
pub struct Binding {
    /// Without one, the case runs in a copy of the project.
    pub fixture: Option<FixtureName>,
    pub setup: Option<Text>,
    pub timeout: Option<Timeout>,
    pub judge: Judge,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Judge {
    Deterministic(ScriptedCheck),
    LlmJudge(Judged),
    Web(Web),
}

/// A folder under `.ratchet/evals/fixtures`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(inline)]
pub struct FixtureName(String);

impl FixtureName {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for FixtureName {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        let inside = Path::new(&name).components().all(|part| matches!(part, Component::Normal(_)));
        let name = (inside && !name.trim().is_empty()).then(|| Self(name.trim_end_matches('/').to_owned()));
        name.ok_or("must name a folder inside .ratchet/evals/fixtures; leave it out to run in a copy of the project")
    }
}

/// A command and its pass condition.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Check {
    pub run: Text,
    /// Default: `exit-zero`.
    #[serde(default)]
    pub pass: Condition,
}

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ScriptedCheck {
    pub check: Check,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Judged {
    /// What a pass looks like, in words.
    pub success: Text,
    #[serde(default)]
    pub jury: Jury,
    /// The clauses to judge. Default: the scenario's Then steps.
    #[serde(default)]
    pub rubric: Vec<Text>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Web {
    /// Starts the app.
    pub start: Text,
    /// The Playwright spec, from the fixture.
    pub spec: Text,
    pub readiness: Readiness,
}

/// Has one of `url` and `command`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Readiness {
    pub url: Option<Text>,
    pub command: Option<Text>,
    pub timeout_ms: NonZeroU64,
}

impl Binding {
    const SHARED_KEYS: [&str; 4] = ["kind", "fixture", "setup", "timeout"];

    pub(super) fn read(node: &Node) -> Result<Self, SourceError> {
        let judge = match node.kind()? {
            BindingKind::Deterministic => Judge::Deterministic(node.read_without(&Self::SHARED_KEYS)?),
            BindingKind::LlmJudge => Judge::LlmJudge(node.read_without(&Self::SHARED_KEYS)?),
            BindingKind::Web => Judge::Web(node.read_without(&Self::SHARED_KEYS)?),
        };
        if let Judge::Web(Web { readiness, .. }) = &judge
            && readiness.url.is_some() == readiness.command.is_some()
        {
            return Err(node.error_at("readiness", "give exactly one of `url` and `command`"));
        }
        Ok(Self {
            fixture: node.get("fixture").map(|value| value.read()).transpose()?,
            setup: node.get("setup").map(|value| value.read()).transpose()?,
            timeout: node.get("timeout").map(|value| value.read()).transpose()?,
            judge,
        })
    }

    pub fn kind(&self) -> BindingKind {
        match self.judge {
            Judge::Deterministic(_) => BindingKind::Deterministic,
            Judge::LlmJudge(_) => BindingKind::LlmJudge,
            Judge::Web(_) => BindingKind::Web,
        }
    }

    /// All that decides the verdict, in one spelling. Baselines hold a digest of it, so its form must not change.
    pub fn meaning(&self) -> String {
        let how = match &self.judge {
            Judge::Deterministic(ScriptedCheck { check }) => json!([check.run.trim(), check.pass.canonical()]),
            Judge::LlmJudge(Judged { success, jury, rubric }) => {
                json!([success.trim(), rubric, jury.votes, jury.quorum])
            }
            Judge::Web(Web { start, spec, readiness }) => json!([start.trim(), spec, readiness.url, readiness.command]),
        };
        json!([self.kind(), self.fixture, self.setup.as_deref().map(str::trim), how]).to_string()
    }
}
