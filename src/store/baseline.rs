//! The baseline file.

use serde::Deserialize;
use serde_json::Value;

use super::disk::{StoreError, is_newer, refuse_newer, sweep_unfinished, write_atomically};
use super::runs;
use crate::project::{BASELINE, Project, RUNS};
use crate::record::{Baseline, FORMAT_VERSION};
use crate::source::{SIZE_LIMIT, Source, SourceError};
use crate::text;

const REPAIR: &str = "To replace it: `ratchet eval run --no-baseline`, then `ratchet eval baseline --force`.";

#[derive(Debug, Clone)]
pub struct Stored {
    pub baseline: Baseline,
    /// The run that was promoted, if this clone knows it.
    pub run_id: Option<String>,
}

/// The TypeScript tool's form.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Pointer {
    run_id: String,
}

pub fn load(project: &Project) -> Result<Option<Stored>, SourceError> {
    let loaded =
        Source::read(&project.root, BASELINE).and_then(|source| source.map(|s| parse(project, &s)).transpose());
    loaded.map_err(|mut error| {
        if !is_newer(&error) {
            error.message = format!("{}. {REPAIR}", error.message);
        }
        error
    })
}

/// A baseline file's content. A pointer is resolved against the runs on disk.
pub fn parse(project: &Project, source: &Source) -> Result<Stored, SourceError> {
    if source.text.trim().is_empty() {
        return Err(source.error(None, "is empty"));
    }
    if let Ok(Pointer { run_id }) = serde_json::from_str(&source.text) {
        let run = runs::load(project, Some(&run_id)).map_err(|error| match error {
            StoreError::Unreadable(error) => error,
            _ => source.error(None, format!("points to the run {run_id}, which is not in {RUNS}")),
        })?;
        return Ok(Stored { baseline: Baseline::of(&run), run_id: Some(run_id) });
    }
    let parsed = serde_json::from_str::<Baseline>(&source.text);
    if !parsed.as_ref().is_ok_and(|baseline| baseline.format_version <= FORMAT_VERSION) {
        refuse_newer(&source.path, &source.text)?;
    }
    let baseline =
        parsed.map_err(|error| source.error(Some(error.line()), format!("this is not a baseline: {error}")))?;
    let note = std::fs::read_to_string(project.path(RUNS).join(".promoted")).unwrap_or_default();
    let promoted = note.split_once(' ').filter(|(_, digest)| *digest == text::digest([&source.text], 16));
    Ok(Stored { baseline, run_id: promoted.map(|(id, _)| id.to_owned()) })
}

/// Returns whether the file changed. The caller holds the lock.
pub fn save(project: &Project, baseline: &Baseline, run_id: &str) -> Result<bool, StoreError> {
    let content = render(baseline);
    if content.len() > SIZE_LIMIT {
        return Err(StoreError::BaselineTooLarge);
    }
    let present = Source::read(&project.root, BASELINE).ok().flatten();
    let changed = present.is_none_or(|present| present.text != content);
    let path = project.path(BASELINE);
    sweep_unfinished(path.parent().expect("it is in a folder"));
    if changed {
        write_atomically(&path, content.as_bytes())?;
    }
    // The run's id stays out of the committed file, where every promotion would conflict with every other.
    let note = format!("{run_id} {}", text::digest([&content], 16));
    write_atomically(&project.path(RUNS).join(".promoted"), note.as_bytes())?;
    Ok(changed)
}

/// One entry a line, so that branches merge.
fn render(baseline: &Baseline) -> String {
    let Ok(Value::Object(sections)) = serde_json::to_value(baseline) else { unreachable!("a baseline is a struct") };
    let section = |(name, content): (&String, &Value)| match content.as_object() {
        Some(entries) => {
            let lines: Vec<_> =
                entries.iter().map(|(key, entry)| format!("\n    {}: {entry}", Value::from(&**key))).collect();
            format!("  \"{name}\": {{{}\n  }}", lines.join(","))
        }
        None => format!("  \"{name}\": {content}"),
    };
    format!("{{\n{}\n}}\n", sections.iter().map(section).collect::<Vec<_>>().join(",\n"))
}
