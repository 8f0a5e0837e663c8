//! Files that the change keeps out of git's sight.

use super::change::Change;
use super::repo::{GitError, Repo};
use crate::project::{CACHE, METRICS_DB, RUNS};

/// What editors and tools leave behind, and people ignore by rules of their own.
const LITTER: [&str; 8] =
    [".DS_Store", ".idea", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".vscode", "__pycache__", "node_modules"];

impl Change {
    /// Whether a new file is the by-product of a tool, and no work of the change.
    pub fn is_litter(path: &str) -> bool {
        let is_ours = [RUNS, CACHE, METRICS_DB].iter().any(|own| path.starts_with(own));
        is_ours || path.split('/').any(|part| LITTER.contains(&part)) || path.ends_with(".swp") || path.ends_with('~')
    }

    /// The `wanted` files and folders that git ignores by a rule which the base did not have: a new line in a
    /// `.gitignore`, or one in `.git/info/exclude`.
    pub fn hidden(&self, wanted: impl Fn(&str) -> bool) -> Result<Vec<String>, GitError> {
        let ignored =
            self.repo.fields(&["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"])?;
        // A folder is listed before its files when no rule names it, but all of them are ignored.
        let holds_the_next = |at: usize, path: &str| {
            path.ends_with('/') && ignored.get(at + 1).is_some_and(|next| next.starts_with(path))
        };
        let paths = ignored.iter().enumerate().filter(|(at, path)| !holds_the_next(*at, path));
        let paths =
            paths.map(|(_, path)| path.trim_end_matches('/')).filter(|path| !Self::is_litter(path) && wanted(path));
        let input: String = paths.map(|path| format!("./{path}\0")).collect();
        if input.is_empty() {
            return Ok(Vec::new());
        }
        let output = self.repo.run(&["check-ignore", "-z", "--verbose", "--stdin"], Some(input.as_bytes()))?;
        let output = String::from_utf8_lossy(&output);
        let fields: Vec<&str> = output.split_terminator('\0').collect();
        let (reasons, _) = fields.as_chunks::<4>();
        let is_tracked_kind = |source: &str| {
            source.ends_with(".gitignore") && !source.starts_with(['/', '~']) && !source.starts_with("..")
        };
        let sources: Vec<&str> =
            reasons.iter().map(|[source, ..]| if is_tracked_kind(source) { source } else { ".git" }).collect();
        let rules = Repo { root: self.repo.top.clone(), ..self.repo.clone() }.read_at(&self.base.commit, &sources)?;
        let is_new = |pattern: &str, rules: &Option<Vec<u8>>| {
            !crate::text::decode(rules.as_deref().unwrap_or_default()).lines().any(|line| line.trim() == pattern.trim())
        };
        let hidden = reasons.iter().zip(&rules).filter(|([_, _, pattern, _], rules)| is_new(pattern, rules));
        Ok(hidden.map(|([.., path], _)| path.trim_start_matches("./").to_owned()).collect())
    }
}
