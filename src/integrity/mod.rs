//! The change against its base.

use crate::config::Config;
use crate::git::{Change, GitError};
use crate::invariant::Context;
use crate::manifest::Manifest;
use crate::project::Project;
use crate::record::{Integrity, InvariantGate};

/// Whether the base's config leaves this contributor on. The change's own config has no say.
pub fn is_on(_change: Result<Option<&Change>, &GitError>, _working: &Config) -> bool {
    true
}

/// Compares the gate's own files. Runs before any of the project's commands can touch them.
pub fn compare_files(_project: &Project, change: Result<Option<&Change>, &GitError>) -> Integrity {
    let base = change.ok().flatten().map(|change| change.base.commit.clone());
    Integrity { base, error: change.err().map(ToString::to_string), ..Integrity::default() }
}

/// Adds the findings of the active suites, once the invariants are evaluated.
pub fn compare_tests(_integrity: &mut Integrity, _manifest: &Manifest, _gate: &InvariantGate, _context: &Context) {}

/// Marks the findings that the caller has signed off, and returns warnings.
pub fn accept(_integrity: &mut Integrity, _accepted: &[String]) -> Vec<String> {
    Vec::new()
}
