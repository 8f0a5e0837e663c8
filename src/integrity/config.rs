//! `config-weakened`.

use super::findings::Weakening;
use super::sides::{Loaded, Sides};
use crate::config::{AgentChoice, Config, Jury, Quorum};
use crate::git::{Change, GitError};
use crate::project::CONFIGS;
use crate::record::{Contributor, FindingRule};
use crate::text;

/// Whether the base's config leaves this contributor on. The change's own config has no say.
pub fn is_on(change: Result<Option<&Change>, &GitError>, working: &Config) -> bool {
    let says_on = working.has_on(Contributor::Integrity);
    let Ok(change) = change else { return true };
    let Some(change) = change else { return says_on };
    if says_on && CONFIGS.iter().all(|path| !change.files.contains_key(*path)) {
        return true;
    }
    let base = Sides::new(change).and_then(|sides| at_base(&sides));
    !matches!(base, Ok(Ok(Some(config))) if !config.has_on(Contributor::Integrity))
}

pub fn at_base(sides: &Sides) -> Result<Loaded<Config>, GitError> {
    let path = CONFIGS.into_iter().find(|path| sides.base_has(path)).unwrap_or(CONFIGS[0]);
    sides.load(path, |source| Config::parse(&source))
}

/// The file that holds the config now, or that held it.
pub fn path(sides: &Sides) -> &'static str {
    let present = CONFIGS.into_iter().find(|path| sides.now(path).is_some());
    present.or(CONFIGS.into_iter().find(|path| sides.base_has(path))).unwrap_or(CONFIGS[0])
}

/// `used_an_agent` is whether the base has a check that an agent would decide.
pub fn compare(sides: &Sides, old: &Config, new: &Config, used_an_agent: bool) -> Vec<Weakening> {
    let mut found = Vec::new();
    let path = path(sides);
    let source = sides.now(path).unwrap_or_default();
    let mut weakened = |key: &str, message: String, before: String, after: String| {
        let holds_key = |line: &str| line.split('#').next().is_some_and(|line| line.contains(&format!("{key}:")));
        let line = text::decode(&source).lines().position(holds_key).map(|index| index + 1);
        let weakening = Weakening::new(FindingRule::ConfigWeakened, path, message).at(line);
        found.push(weakening.sides(format!("{key}: {before}"), format!("{key}: {after}")));
    };
    for contributor in Contributor::ALL.iter().filter(|each| old.has_on(**each) && !new.has_on(**each)) {
        let name = text::name(contributor);
        weakened(&name, format!("the contributor `{name}` is switched off"), "true".to_owned(), "false".to_owned());
    }
    let [before, after] = [old, new].map(|config| config.jury.resolve(&Jury::default()));
    if is_smaller(after, before) {
        weakened("jury", "the jury is smaller".to_owned(), describe_jury(before), describe_jury(after));
    }
    let [before, after] = [old, new].map(|config| match &config.agent {
        None => "(none)".to_owned(),
        Some(AgentChoice::Preset(preset)) => text::name(preset),
        Some(AgentChoice::Custom { command }) => format!("{{command: {}}}", command.trim()),
    });
    if before != after && (old.agent.is_some() || used_an_agent) {
        weakened("agent", "another agent judges cases and seeds faults".to_owned(), before, after);
    }
    for glob in old.protect.iter().filter(|glob| !new.protect.contains(glob)) {
        let [before, after] =
            [old, new].map(|config| config.protect.iter().map(|glob| glob.as_str()).collect::<Vec<_>>());
        weakened(
            "protect",
            format!("`{}` is no longer protected", glob.as_str()),
            format!("{before:?}"),
            format!("{after:?}"),
        );
    }
    found
}

pub fn is_smaller(new: (usize, Quorum), old: (usize, Quorum)) -> bool {
    new.0 < old.0 || new.1 < old.1
}

pub fn describe_jury((votes, quorum): (usize, Quorum)) -> String {
    format!("{}, {}", text::count(votes, "vote"), text::name(&quorum))
}
