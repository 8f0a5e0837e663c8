//! `init --test`: the manifest's entries for a project's own test command.

use std::io;
use std::path::Path;

use crate::config::Config;
use crate::manifest::Suite;
use crate::process::{Bash, Request};
use crate::progress::Progress;
use crate::sandbox::Scratch;
use crate::suite;
use crate::yaml::Text;

pub struct Adoption {
    command: Text,
    /// What the command did instead, if it gives no result for each test.
    pub no_results: Option<String>,
}

impl Adoption {
    /// A command that we do not know is run once, to see whether it writes a report.
    pub fn of(command: Text, root: &Path) -> io::Result<Self> {
        let suite = Suite { test: command.clone(), tests: None, junit: None, replay: true, budget: None };
        std::fs::create_dir_all(root)?;
        let root = root.canonicalize()?;
        if suite::is_plain_call(&suite, &root) || command.contains("RATCHET_JUNIT") {
            return Ok(Self { command, no_results: None });
        }
        let _progress = Progress::waiting(&command);
        let request = Request::new(&command, &root, &root, Config::default().timeout_for(None));
        let ran = suite::run(&suite, request, &Bash, &Scratch::new()?)?;
        Ok(Self { command, no_results: ran.tests.err().map(|error| format!("{} and {error}", ran.output.ending)) })
    }

    /// As they stand under `invariants:`.
    pub fn entries(&self) -> String {
        // A JSON string is a YAML string, whatever the command holds.
        let test = serde_json::Value::from(&*self.command);
        format!(
            "  # The project's own tests must pass, and a change may not weaken them.
  - id: tests-not-weakened
    kind: suite
    active: {}
    test: {test}

  # Seeds small faults in the lines that a change writes. Each must make the tests fail.
  - id: mutants-are-killed
    kind: mutation
    active: true
    test: {test}
    seeder: builtin
    scope: changed
    budget: 50
    threshold: 1
",
            self.no_results.is_none()
        )
    }
}
