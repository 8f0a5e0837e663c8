//! The manifest that a new project starts with.

use std::path::Path;

use super::adoption::Adoption;

const TEST_FOLDERS: [&str; 4] = ["test", "tests", "spec", "__tests__"];

const INERT_MUTATION: &str = "  # Seeds small faults, each of which must make the tests fail.
  - id: mutants-are-killed
    kind: mutation
    active: false
    test: <your test command>
    budget: 5
    threshold: 3
";

const INERT_SUITE: &str = "  # The project's own tests must pass, and a change may not weaken them.
  - id: tests-not-weakened
    kind: suite
    active: false
    test: <your test command>
";

/// Only `spec-not-weakened` is active: it is the one invariant that holds in any project.
pub fn default_manifest(root: &Path) -> String {
    manifest(root, None)
}

/// The default manifest, with the entries of `adoption` in the place of the inert ones.
pub fn manifest(root: &Path, adoption: Option<&Adoption>) -> String {
    let tests = TEST_FOLDERS.into_iter().find(|name| root.join(name).is_dir());
    let exist = format!(
        "  # A command that must pass.
  - id: tests-still-exist
    kind: deterministic
    active: false
    check:
      run: test -d {}
      pass: exit-zero
",
        tests.unwrap_or("<your test folder>")
    );
    let needing_tests = |entry: &str| if tests.is_some() { entry.to_owned() } else { commented_out(entry) };
    let exist = needing_tests(&exist);
    let entries =
        adoption.map_or_else(|| format!("{}\n{INERT_SUITE}", needing_tests(INERT_MUTATION)), Adoption::entries);
    format!(
        "# What every run must uphold. Only entries with `active: true` are enforced.
invariants:
  # The number of scenarios may not fall below the baseline's.
  - id: spec-not-weakened
    kind: monotonic
    active: true
    measure: scenario-count

{exist}
{entries}
  # Output that must equal a checked-in file, which `ratchet eval golden` writes.
  # - id: public-api-unchanged
  #   kind: snapshot
  #   active: false
  #   golden: .ratchet/evals/golden/public-api.txt
  #   produce:
  #     run: <a command that prints your public API>
"
    )
}

fn commented_out(entries: &str) -> String {
    let line = |line: &str| match line.strip_prefix("  ").filter(|rest| !rest.starts_with('#')) {
        Some(rest) => format!("  # {rest}\n"),
        None => format!("{line}\n"),
    };
    entries.lines().map(line).collect()
}
