//! Where a project keeps its files.

use std::path::{Path, PathBuf};

pub const DIR: &str = ".ratchet";
pub const CONFIGS: [&str; 2] = [".ratchet/config.yaml", ".ratchet/config.yml"];
pub const FEATURES: &str = ".ratchet/features";
pub const CHANGES: &str = ".ratchet/changes";
pub const MANIFEST: &str = ".ratchet/evals/invariants.yaml";
pub const SPECS: &str = ".ratchet/evals/specs";
pub const FIXTURES: &str = ".ratchet/evals/fixtures";
pub const BASELINE: &str = ".ratchet/evals/baseline.json";
pub const RUNS: &str = ".ratchet/evals/runs";
pub const CACHE: &str = ".ratchet/cache";
pub const METRICS_DB: &str = ".ratchet/metrics.db";

#[derive(Debug, thiserror::Error)]
#[error("no .ratchet folder in {} or above it; run `ratchet init` at the top of the project", .0.display())]
pub struct NoProject(PathBuf);

/// A folder that holds `.ratchet`.
#[derive(Debug, Clone)]
pub struct Project {
    pub root: PathBuf,
}

impl Project {
    /// The nearest project at or above `start`, which must be absolute. The search ends at a repository's top.
    pub fn find(start: &Path) -> Result<Self, NoProject> {
        for dir in start.ancestors() {
            if dir.join(DIR).is_dir() {
                return Ok(Self { root: dir.to_owned() });
            }
            if dir.join(".git").exists() {
                break;
            }
        }
        Err(NoProject(start.to_owned()))
    }

    pub fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.root.join(relative)
    }
}
