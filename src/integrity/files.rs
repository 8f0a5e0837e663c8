//! Files that must stay as they are: `golden-changed`, `protected-file-changed`, and the files of a fixture.

use bstr::ByteSlice;

use super::findings::Weakening;
use super::invariants::successor;
use super::sides::Sides;
use crate::config::Config;
use crate::git::{ChangedFile, GitError};
use crate::manifest::{Manifest, Rule};
use crate::record::FindingRule;
use crate::text;
use crate::yaml::Globs;

/// How many changed lines are shown for each side.
const SHOWN: usize = 12;

pub fn goldens(sides: &Sides, old: &Manifest, new: &Manifest) -> Result<Vec<Weakening>, GitError> {
    let mut found = Vec::new();
    let from_root = |path: &str| sides.change.repo.tracked_name(&sides.change.repo.root.join(path));
    for entry in old.active() {
        let (Rule::Snapshot(before), Some(Rule::Snapshot(after))) =
            (&entry.rule, successor(entry, new).map(|now| &now.rule))
        else {
            continue;
        };
        let Some(from) = from_root(&before.golden) else { continue };
        let to = from_root(&after.golden).unwrap_or_else(|| after.golden.to_string());
        // A first golden is an added check.
        if (from != to || sides.touched(&from)) && sides.before(&[&from])?[0].is_some() {
            found.extend(changes(
                sides,
                FindingRule::GoldenChanged,
                &[(from, to)],
                &format!("the golden of `{}`,", entry.id),
            )?);
        }
    }
    Ok(found)
}

/// `added` are the change's new files.
pub fn protected(sides: &Sides, base: &Config, added: &[&str]) -> Result<Vec<Weakening>, GitError> {
    let globs = Globs::new(&base.protect);
    let edited = sides.change.files.iter().filter(|(_, kind)| **kind != ChangedFile::Added).map(|(path, _)| &**path);
    let paths = edited.chain(added.iter().copied()).filter(|path| globs.matches(path));
    let paths: Vec<_> = paths.map(|path| (path.to_owned(), path.to_owned())).collect();
    changes(sides, FindingRule::ProtectedFileChanged, &paths, "which `eval.protect` covers,")
}

/// A weakening for each file of the base that differs from its present counterpart. `role` says why it matters.
pub fn changes(
    sides: &Sides,
    rule: FindingRule,
    paths: &[(String, String)],
    role: &str,
) -> Result<Vec<Weakening>, GitError> {
    let before = sides.before(&paths.iter().map(|(old, _)| old.as_str()).collect::<Vec<_>>())?;
    let compare = |((old_path, path), before): (&(String, String), Option<Vec<u8>>)| {
        let is_folder = sides.change.repo.root.join(path).is_dir();
        let now = sides.now(path).or(is_folder.then(|| b"(a folder)".to_vec()));
        let [old, new] = [before, now].map(|bytes| bytes.as_deref().map(text::comparable));
        let what = match (&old, &new) {
            _ if old == new => return None,
            (None, _) => "is new",
            (_, None) => "is gone",
            _ => "is edited",
        };
        let weakening =
            Weakening::new(rule, path, format!("{}, {role} {what}", if new.is_some() { path } else { old_path }));
        let (line, [before, after]) = excerpts([old.as_deref(), new.as_deref()]);
        Some(Weakening { state: text::digest(&new, 16), ..weakening.at(line).sides(before, after) })
    };
    Ok(paths.iter().zip(before).filter_map(compare).collect())
}

/// The first line that differs, and what each side has in the places that differ.
pub fn excerpts(sides: [Option<&[u8]>; 2]) -> (Option<usize>, [String; 2]) {
    let [old, new] = sides.map(|bytes| bytes.unwrap_or_default().lines().collect::<Vec<_>>());
    let deadline = std::time::Instant::now() + std::time::Duration::from_secs(1);
    let mut edits = similar::capture_diff_slices_deadline(similar::Algorithm::Myers, &old, &new, Some(deadline));
    edits.retain(|edit| edit.tag() != similar::DiffTag::Equal);
    let show = |bytes: Option<&[u8]>, lines: Vec<&[u8]>| match bytes {
        None => "(no such file)".to_owned(),
        Some(bytes) if !bytes.is_utf8() || bytes.contains(&0) => {
            format!("({} of binary data)", text::count(bytes.len(), "byte"))
        }
        Some(_) if lines.is_empty() => "(no such lines)".to_owned(),
        Some(_) => {
            let shown = lines.iter().take(SHOWN).map(|line| text::head(&line.to_str_lossy(), 200).to_owned());
            shown
                .chain((lines.len() > SHOWN).then(|| format!("({} more lines)", lines.len() - SHOWN)))
                .collect::<Vec<_>>()
                .join("\n")
        }
    };
    let before = show(sides[0], edits.iter().flat_map(|edit| &old[edit.old_range()]).copied().collect());
    let after = show(sides[1], edits.iter().flat_map(|edit| &new[edit.new_range()]).copied().collect());
    let line = edits.first().filter(|_| !new.is_empty()).map(|edit| new.len().min(edit.new_range().start + 1));
    (line, [before, after])
}
