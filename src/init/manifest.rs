//! The manifest that a new project starts with.

use std::path::Path;

const TEST_FOLDERS: [&str; 4] = ["test", "tests", "spec", "__tests__"];

/// Only `spec-not-weakened` is active: it is the one invariant that holds in any project.
pub fn default_manifest(root: &Path) -> String {
    let tests = TEST_FOLDERS.into_iter().find(|name| root.join(name).is_dir());
    let needing_tests = format!(
        "  # A command that must pass.
  - id: tests-still-exist
    kind: deterministic
    active: false
    check:
      run: test -d {}
      pass: exit-zero

  # Seeds small faults, each of which must make the tests fail.
  - id: mutants-are-killed
    kind: mutation
    active: false
    test: <your test command>
    budget: 5
    threshold: 3
",
        tests.unwrap_or("<your test folder>")
    );
    let needing_tests = if tests.is_some() { needing_tests } else { commented_out(&needing_tests) };
    format!(
        "# What every run must uphold. Only entries with `active: true` are enforced.
invariants:
  # The number of scenarios may not fall below the baseline's.
  - id: spec-not-weakened
    kind: monotonic
    active: true
    measure: scenario-count

{needing_tests}
  # The project's own tests must pass, and a change may not weaken them.
  - id: tests-not-weakened
    kind: suite
    active: false
    test: <your test command>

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
