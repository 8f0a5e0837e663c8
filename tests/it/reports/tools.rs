//! The outside programs that `.ci/install-reports` provides.

use std::path::PathBuf;

use crate::support::repository;

pub const CHROMIUM: &str = "/usr/bin/chromium";

pub fn path(relative: &str) -> PathBuf {
    let tools = std::env::var("RATCHET_CI_TOOLS").unwrap_or("target/tools".to_owned());
    let path = repository(&tools).join("reports").join(relative);
    assert!(path.exists(), "{} is missing; run .ci/install-reports", path.display());
    path
}

/// The same as one word of a script.
pub fn word(relative: &str) -> String {
    ratchet::process::quote(path(relative).to_str().unwrap())
}
