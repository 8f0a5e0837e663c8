//! `baseline-lowered`.

use super::findings::Weakening;
use super::invariants::successor;
use super::scenarios::Pair;
use super::sides::Sides;
use crate::git::GitError;
use crate::manifest::Manifest;
use crate::project::{BASELINE, Project};
use crate::record::{Baseline, FindingRule, Loss};
use crate::store::baseline;
use crate::text;

/// `manifests` are the base's and the change's.
pub fn compare(
    project: &Project,
    sides: &Sides,
    manifests: [&Manifest; 2],
    pairs: &[Pair],
) -> Result<Vec<Weakening>, GitError> {
    let lowered = |message: String| Weakening::new(FindingRule::BaselineLowered, BASELINE, message);
    let old = match sides.load(BASELINE, |source| baseline::parse(project, &source))? {
        Ok(old) => old.map(|stored| stored.baseline),
        Err(error) => return Ok(sides.unreadable(&error).into_iter().collect()),
    };
    let new = match baseline::load(project) {
        Ok(Some(stored)) => stored.baseline,
        _ if old.is_none() => return Ok(Vec::new()),
        Ok(None) => return Ok(vec![lowered("the baseline is gone".to_owned()).sides("a baseline", "(no such file)")]),
        Err(error) => {
            return Ok(vec![lowered("the baseline cannot be read".to_owned()).sides("a baseline", error.to_string())]);
        }
    };
    let old = follow_renames(old.unwrap_or_default(), pairs);
    // The first survivors of an invariant are its starting point. A new name does not make it a new invariant.
    let was_active = |id: &String| {
        let mut successors = manifests[0].active().filter_map(|entry| successor(entry, manifests[1]));
        successors.any(|entry| *entry.id == **id)
    };
    let mut losses = old.losses(&new);
    losses.retain(|loss| loss.survivor_of.as_ref().is_none_or(was_active));
    if losses.is_empty() {
        return Ok(Vec::new());
    }
    let [old, new] = [old, new].map(|baseline| serde_json::to_value(baseline).expect("plain data"));
    let source = text::decode(&sides.now(BASELINE).unwrap_or_default()).into_owned();
    let weakening = |(position, Loss { key, message, .. }): (usize, Loss)| {
        let entry = |baseline: &serde_json::Value| {
            let entry = baseline.as_object().into_iter().flatten().find_map(|(_, section)| section.get(&key));
            format!("{key}: {}", entry.map_or("(no entry)".to_owned(), ToString::to_string))
        };
        let line = (position == 0).then(|| source.lines().position(|line| line.contains(&format!("\"{key}\""))));
        Weakening {
            state: String::new(),
            ..lowered(message).at(line.flatten().map(|index| index + 1)).sides(entry(&old), entry(&new))
        }
    };
    Ok(losses.into_iter().enumerate().map(weakening).collect())
}

/// A fingerprint cannot follow a case that was renamed and given another step, but the pairing can.
fn follow_renames(mut baseline: Baseline, pairs: &[Pair]) -> Baseline {
    let renamed = pairs.iter().filter_map(|pair| Some((&pair.old.id, &pair.new?.id))).filter(|(old, new)| old != new);
    let moved: Vec<_> = renamed.filter_map(|(old, new)| Some((new.clone(), baseline.cases.remove(old)?))).collect();
    baseline.cases.extend(moved);
    baseline
}
