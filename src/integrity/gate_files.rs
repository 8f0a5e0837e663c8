//! Applies every rule on the gate's own files, reading no more than the change makes necessary.

use super::findings::{self, Weakening};
use super::pairing::Cases;
use super::sides::{Loaded, Sides};
use super::{baseline, bindings, config, files, invariants, scenarios};
use crate::config::Config;
use crate::git::{Change, ChangedFile, GitError};
use crate::manifest::{Judge, Manifest, Rule, Seeder, Specs};
use crate::project::{BASELINE, CONFIGS, FEATURES, FIXTURES, MANIFEST, Project, SPECS};
use crate::record::{FindingRule, Integrity};
use crate::source;
use crate::yaml::Globs;

/// Compares the gate's own files. Runs before any of the project's commands can touch them.
pub fn compare_files(project: &Project, change: Result<Option<&Change>, &GitError>) -> Integrity {
    let mut integrity =
        Integrity { base: change.ok().flatten().map(|change| change.base.commit.clone()), ..Integrity::default() };
    let compared = change.map_err(GitError::clone).and_then(|change| {
        let Some(change) = change else { return Ok(Vec::new()) };
        let sides = Sides::new(change)?;
        if sides.base_has_a_gate() {
            return weakenings(project, &sides);
        }
        integrity
            .notes
            .push("The base has no .ratchet folder, so nothing guards its files until they are merged.".to_owned());
        moved_away(change)
    });
    match compared {
        Ok(weakenings) => integrity.findings = findings::group(weakenings),
        Err(error) => integrity.error = Some(error.to_string()),
    }
    integrity
}

fn weakenings(project: &Project, sides: &Sides) -> Result<Vec<Weakening>, GitError> {
    let mut found = Vec::new();
    let old_config = or_finding(config::at_base(sides)?, sides, &mut found);
    let old_manifest = or_finding(sides.load(MANIFEST, Manifest::parse)?, sides, &mut found);
    let new_config = Config::load(project).unwrap_or_default();
    let new_manifest = match Manifest::load(project) {
        Ok(manifest) => {
            found.extend(invariants::compare(&old_manifest, &manifest));
            manifest
        }
        // The `invariants` contributor fails on this too, but it may be off.
        Err(error) => {
            let message = "the manifest cannot be read, so none of its invariants is enforced".to_owned();
            let unreadable = Weakening::new(FindingRule::InvariantWeakened, MANIFEST, message).at(error.line);
            let active: Vec<&str> = old_manifest.active().map(|entry| &*entry.id).collect();
            found.extend(
                (!active.is_empty() && sides.touched(MANIFEST))
                    .then(|| unreadable.sides(active.join("\n"), error.message)),
            );
            old_manifest.clone()
        }
    };

    let protected = Globs::new(&old_config.protect);
    let hidden = sides.change.hidden(|path| path.starts_with(FIXTURES) || protected.matches(path))?;
    let listed =
        sides.change.files.iter().filter(|(path, kind)| **kind == ChangedFile::Added && !Change::is_litter(path));
    let added: Vec<&str> = listed.map(|(path, _)| path).chain(&hidden).map(String::as_str).collect();

    let cases_matter = added.iter().any(|path| path.starts_with(FIXTURES)) || touches_cases(project, sides);
    let (cases, unreadable) = if cases_matter { Cases::load(sides)? } else { Default::default() };
    let pairs = cases.pairs();
    let is_judged =
        |pair: &scenarios::Pair| cases.old_binding(pair.old).is_some_and(|old| matches!(old.judge, Judge::LlmJudge(_)));
    let is_seeded = |rule: &Rule| matches!(rule, Rule::Mutation(mutation) if mutation.seeder != Some(Seeder::Builtin));
    let used_an_agent = pairs.iter().any(is_judged) || old_manifest.active().any(|entry| is_seeded(&entry.rule));
    found.extend(config::compare(sides, &old_config, &new_config, used_an_agent));
    found.extend(unreadable);
    let config_path = config::path(sides);
    found.extend(pairs.iter().flat_map(|pair| scenarios::compare(pair, [&old_config, &new_config], config_path)));
    found.extend(bindings::compare(sides, &cases, &pairs, &new_config, &added)?);
    found.extend(files::goldens(sides, &old_manifest, &new_manifest)?);
    if sides.touched(BASELINE) {
        found.extend(baseline::compare(project, sides, [&old_manifest, &new_manifest], &pairs)?);
    }
    found.extend(files::protected(sides, &old_config, &added)?);
    Ok(found)
}

/// A file that the base lacks or cannot read promises nothing.
fn or_finding<T: Default>(loaded: Loaded<T>, sides: &Sides, found: &mut Vec<Weakening>) -> T {
    loaded.map_err(|error| found.extend(sides.unreadable(&error))).ok().flatten().unwrap_or_default()
}

fn touches_cases(project: &Project, sides: &Sides) -> bool {
    let past = [FEATURES, SPECS, FIXTURES].into_iter().flat_map(|folder| sides.base_files(folder));
    let specs = source::list(&project.root, SPECS, &Specs::EXTENSIONS).unwrap_or_default();
    past.chain(CONFIGS).chain(specs.iter().map(String::as_str)).any(|path| sides.touched(path))
}

/// A project that moves to another folder would otherwise pass as one that has just adopted ratchet.
fn moved_away(change: &Change) -> Result<Vec<Weakening>, GitError> {
    let manifests = format!(":(top,glob)**/{MANIFEST}");
    let deleted = [
        "diff",
        "--name-only",
        "-z",
        "--no-renames",
        "--no-relative",
        "--diff-filter=D",
        &change.base.commit,
        "--",
        &manifests,
    ];
    let gone = |path: String| {
        let message = format!(
            "the base has its gate at {path}, which is gone; a gate in a new folder cannot be compared with it"
        );
        Weakening::new(FindingRule::InvariantWeakened, MANIFEST, message).sides(path, "(no such file)")
    };
    Ok(change.repo.fields(&deleted)?.into_iter().map(gone).collect())
}
