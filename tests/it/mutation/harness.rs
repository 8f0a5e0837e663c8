//! A small C project, and ways to read what a mutation invariant made of it.

use serde_json::Value;

use crate::support::{Folder, repository};

pub const MANIFEST: &str = ".ratchet/evals/invariants.yaml";
/// Has five mutants.
pub const AGE: &str = "int adult(int age) {\n    return age >= 18;\n}\n";
/// Has four mutants, and no test calls it.
pub const TWICE: &str = "int twice(int n) {\n    return n + n;\n}\n";
pub const STRONG: &str = "int adult(int);\nint main(void) { return !(adult(18) && !adult(17)); }\n";
/// Misses the two mutants at the boundary.
pub const WEAK: &str = "int adult(int);\nint main(void) { return !(adult(30) && !adult(3)); }\n";
pub const TEST: &str = "cc src/*.c tests/check.c -o check && ./check";

/// An empty project. Its commands can leave notes in `$OUTSIDE`, which no copy replaces.
pub fn empty() -> Folder {
    let folder = Folder::new();
    let outside = folder.root().with_file_name("outside");
    std::fs::create_dir(&outside).unwrap();
    folder.env("OUTSIDE", outside.to_str().unwrap())
}

pub fn c_project(check: &str, keys: &str) -> Folder {
    let folder = empty();
    folder.write("src/age.c", AGE).write("tests/check.c", check).write(".gitignore", ".ratchet/evals/runs\n");
    declare(&folder, TEST, keys);
    folder
}

/// Writes the manifest. `keys` are lines of YAML.
pub fn declare(folder: &Folder, test: &str, keys: &str) {
    folder.write(MANIFEST, manifest(test, keys));
}

pub fn manifest(test: &str, keys: &str) -> String {
    let mut entry: Vec<String> = keys.lines().map(str::to_owned).collect();
    let test = Value::from(test).to_string();
    let defaults =
        [("kind", "mutation"), ("active", "true"), ("accelerate", "false"), ("budget", "50"), ("threshold", "1")];
    for (key, value) in defaults.into_iter().chain([("test", &*test)]) {
        if !keys.contains(&format!("{key}:")) {
            entry.push(format!("{key}: {value}"));
        }
    }
    format!("invariants:\n  - id: mutants\n    {}\n", entry.join("\n    "))
}

/// The invariant's outcome.
pub struct Judged(pub Value);

pub fn judge(folder: &Folder, flags: &str) -> Judged {
    Judged(folder.ratchet(&format!("eval run --json {flags}")).json()["invariants"][0].take())
}

impl Judged {
    #[track_caller]
    pub fn is(self, status: &str) -> Self {
        assert_eq!(self.0["status"], status, "{:#}", self.0);
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.0["evidence"].as_str().unwrap().contains(text), "expected {text:?} in {:#}", self.0);
        self
    }

    pub fn mutants(&self) -> &[Value] {
        self.0["artifacts"].as_array().map_or(&[], Vec::as_slice)
    }

    /// One field of every mutant.
    pub fn all(&self, field: &str) -> Vec<&str> {
        self.mutants().iter().map(|mutant| mutant[field].as_str().unwrap()).collect()
    }

    /// One field of the mutants with an outcome.
    pub fn those(&self, outcome: &str, field: &str) -> Vec<&str> {
        let mutants = self.mutants().iter().filter(|mutant| mutant["outcome"] == outcome);
        mutants.map(|mutant| mutant[field].as_str().unwrap()).collect()
    }

    pub fn count(&self, outcome: &str) -> usize {
        self.those(outcome, "id").len()
    }
}

/// What `.ci/install-TOPIC` installed.
pub fn tools(topic: &str) -> std::path::PathBuf {
    let tools = repository(&std::env::var("RATCHET_CI_TOOLS").unwrap_or("target/tools".to_owned())).join(topic);
    assert!(tools.join("installed").exists(), "run .ci/install-{topic}");
    tools
}

/// Puts the programs of `.ci/install-mutation` on the path.
pub fn with_tools(folder: Folder) -> Folder {
    let tools = tools("mutation");
    let path = format!("{0}/venv/bin:{0}/node_modules/.bin:{1}", tools.display(), std::env::var("PATH").unwrap());
    folder.env("PATH", &path)
}
