//! `binding-changed` and `fixture-changed`.

use std::collections::{BTreeSet, HashMap};

use super::config::{describe_jury, is_smaller};
use super::files;
use super::findings::Weakening;
use super::invariants::Keys;
use super::pairing::Cases;
use super::scenarios::Pair;
use super::sides::Sides;
use crate::config::Config;
use crate::git::GitError;
use crate::manifest::{Binding, Judge};
use crate::project::FIXTURES;
use crate::record::FindingRule;
use crate::text;

/// `added` are the change's new files.
pub fn compare(
    sides: &Sides,
    cases: &Cases,
    pairs: &[Pair],
    config: &Config,
    added: &[&str],
) -> Result<Vec<Weakening>, GitError> {
    let mut found = Vec::new();
    // For a fixture and the one that stands for it, whether they differ.
    let mut differs: HashMap<(&str, &str), bool> = HashMap::new();
    for (old_case, new_case) in pairs.iter().filter_map(|pair| Some((pair.old, pair.new?))) {
        let Some(old) = cases.old_binding(old_case) else { continue };
        let mut keys = Keys::default();
        let new = cases.new_binding(new_case);
        let names = [Some(old), new].map(|binding| Some(binding?.fixture.as_ref()?.as_str()));
        if let [Some(old), Some(new)] = names
            && !differs.contains_key(&(old, new))
        {
            let changes = fixture_changes(sides, old, new, added)?;
            differs.insert((old, new), !changes.is_empty());
            found.extend(changes.into_iter().filter(|_| old == new));
        }
        match new {
            Some(new) if old == new => continue,
            Some(new) => loosened(&mut keys, old, new, config),
            None => keys.same("kind", [Some(&text::name(&old.kind())), None]),
        }
        if new.is_some() && !matches!(names, [Some(old), Some(new)] if !differs[&(old, new)]) {
            keys.same("fixture", names);
        }
        if !keys.0.is_empty() {
            let (path, line) = cases.place_of_binding(old_case, new_case);
            let path = if path.is_empty() { format!(".ratchet/{}", new_case.source) } else { path.to_owned() };
            let how = if new.is_some() { "is judged another way" } else { "is no longer bound" };
            let message = format!("case {} {how}", new_case.id);
            found
                .extend(keys.weakening(FindingRule::BindingChanged, &path, &new_case.id, &message).map(|w| w.at(line)));
        }
    }
    Ok(found)
}

fn loosened(keys: &mut Keys, old: &Binding, new: &Binding, config: &Config) {
    keys.same("setup", [old, new].map(|binding| binding.setup.as_deref()));
    match (&old.judge, &new.judge) {
        (Judge::Deterministic(old), Judge::Deterministic(new)) => keys.scripted(&old.check, &new.check),
        (Judge::LlmJudge(old), Judge::LlmJudge(new)) => {
            keys.same("success", [old, new].map(|judged| Some(&*judged.success)));
            // A first rubric replaces the scenario's Then steps.
            let asks_as_much = old.rubric.is_empty() == new.rubric.is_empty()
                && old.rubric.iter().all(|clause| new.rubric.contains(clause));
            keys.check("rubric", asks_as_much, [old, new], |e| {
                format!("{:?}", e.rubric.iter().map(|c| &**c).collect::<Vec<_>>())
            });
            let juries = [old, new].map(|judged| judged.jury.resolve(&config.jury));
            keys.check("jury", !is_smaller(juries[1], juries[0]), juries, describe_jury);
        }
        (Judge::Web(old), Judge::Web(new)) => {
            keys.same("start", [old, new].map(|web| Some(&*web.start)));
            keys.same("spec", [old, new].map(|web| Some(&*web.spec)));
            keys.same(
                "readiness",
                [old, new].map(|web| web.readiness.url.as_deref().or(web.readiness.command.as_deref())),
            );
        }
        _ => keys.check("kind", false, [old, new], |binding| text::name(&binding.kind())),
    }
}

/// How the fixture `new` differs from the base's fixture `old`. Several files make one finding, at the folder.
fn fixture_changes(sides: &Sides, old: &str, new: &str, added: &[&str]) -> Result<Vec<Weakening>, GitError> {
    let [from, to] = [old, new].map(|name| format!("{FIXTURES}/{name}"));
    let past = sides.base_files(&from).filter(|path| old != new || sides.touched(path));
    let mut inside: BTreeSet<&str> = past.map(|path| &path[from.len()..]).collect();
    // A fixture that the base lacks has judged nothing, and one that git has never held has no past to compare with.
    if old == new && sides.base_files(&from).next().is_none() {
        return Ok(Vec::new());
    }
    let others = added.iter().copied().chain(sides.base_files(&to).filter(|_| old != new));
    inside.extend(others.filter_map(|path| path.strip_prefix(&to)).filter(|rest| rest.starts_with('/')));
    let paths: Vec<(String, String)> =
        inside.iter().map(|rest| (format!("{from}{rest}"), format!("{to}{rest}"))).collect();
    let noun = format!("in the fixture `{old}`, which existing cases use,");
    let mut changes = files::changes(sides, FindingRule::FixtureChanged, &paths, &noun)?;
    if changes.len() > 1 {
        changes.iter_mut().for_each(|change| (change.path, change.line) = (to.clone(), None));
    }
    Ok(changes)
}
