//! Stored runs and their artifacts.

use std::fs;
use std::path::Path;

use super::disk::{StoreError, refuse_newer, write_atomically};
use crate::project::{Project, RUNS};
use crate::record::{Contributor, FORMAT_VERSION, Run};
use crate::source::SourceError;
use crate::text;

/// A record with a new id, for a run that begins now.
pub fn begin() -> Run {
    let now = jiff::Timestamp::now();
    Run {
        format_version: FORMAT_VERSION,
        run_id: format!("{}-{:06x}", now.strftime("%Y%m%dT%H%M%S%3fZ"), fastrand::u32(..1 << 24)),
        created_at: format!("{now:.3}"),
        ..Run::default()
    }
}

/// From the project root.
pub fn path(id: &str) -> String {
    format!("{RUNS}/{}.json", text::file_name(id))
}

/// The folder for a run's evidence, from the project root.
pub fn artifacts(id: &str) -> String {
    format!("{RUNS}/{}/artifacts", text::file_name(id))
}

pub fn save(project: &Project, run: &Run) -> Result<(), StoreError> {
    let json = serde_json::to_vec_pretty(run).expect("a run is plain data");
    write_atomically(&project.path(path(&run.run_id)), &json)
}

/// Stores a piece of evidence at `path`, from the project root.
pub fn save_artifact(project: &Project, path: &str, content: &[u8]) -> Result<(), StoreError> {
    let full = project.path(path);
    let write = fs::create_dir_all(full.parent().unwrap_or(&full)).and_then(|()| fs::write(&full, content));
    write.map_err(StoreError::writing(&full))
}

/// Newest first.
pub fn ids(project: &Project) -> Vec<String> {
    let names = fs::read_dir(project.path(RUNS)).into_iter().flatten().flatten().map(|entry| entry.file_name());
    let is_run = |id: &&str| id.starts_with(|c: char| c.is_ascii_digit());
    let mut ids: Vec<String> =
        names.filter_map(|name| Some(name.to_str()?.strip_suffix(".json").filter(is_run)?.to_owned())).collect();
    ids.sort_by(|a, b| b.cmp(a));
    ids
}

/// The run called `id`, or the latest, as it is stored. A run of the TypeScript tool has no verdict yet.
pub fn load(project: &Project, id: Option<&str>) -> Result<Run, StoreError> {
    let id = id.map(str::to_owned).or_else(|| ids(project).into_iter().next()).ok_or(StoreError::NoRuns)?;
    if !project.path(path(&id)).exists() {
        return Err(StoreError::NoSuchRun(id));
    }
    read(&project.path(path(&id)), &path(&id))
}

/// A run file anywhere, called `name` in errors.
pub fn read(file: &Path, name: &str) -> Result<Run, StoreError> {
    let json = text::read(file).map_err(|error| SourceError::whole_file(name, format!("cannot be read: {error}")))?;
    let parsed = serde_json::from_str::<Run>(&json);
    if !parsed.as_ref().is_ok_and(|run| run.format_version <= FORMAT_VERSION) {
        refuse_newer(name, &json)?;
    }
    let broken =
        |error| SourceError::whole_file(name, format!("is not a run record ({error}); delete it and run again"));
    let mut run = parsed.map_err(broken)?;
    if run.format_version == 0 {
        run.gate.push(Contributor::Substance);
    }
    Ok(run)
}

pub fn delete(project: &Project, id: &str) -> Result<(), StoreError> {
    let file = project.path(path(id));
    let evidence = file.with_extension("");
    if evidence.exists() {
        fs::remove_dir_all(&evidence).map_err(StoreError::writing(&evidence))?;
    }
    fs::remove_file(&file).map_err(StoreError::writing(&file))
}
