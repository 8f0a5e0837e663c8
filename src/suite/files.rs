//! Says which files, and which parts of a file, make up a suite.

use std::collections::BTreeMap;

use super::{inline, sections};
use crate::manifest::Suite;
use crate::runners::ADAPTERS;
use crate::yaml::Globs;
use crate::{layout, text};

/// Of runners that have no adapter. `tests:` does not replace any runner's config.
const OTHER_CONFIG: &str = "**/{phpunit.xml,.rspec}";

/// What of a file belongs to the suite.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Part {
    /// All of it: a test or a fixture.
    Test,
    /// All of it: the runner's config, a hook, or a script that the command starts.
    RunnerConfig,
    /// The runner's section of a file that the product shares.
    Section,
    /// The `#[cfg(test)]` and `#[test]` items of a Rust file, and its doctests.
    Inline,
}

pub struct TestFiles {
    tests: Globs,
    config: Globs,
    command: Vec<String>,
    /// The files that the command starts, or loads before the tests.
    scripts: Vec<String>,
    /// Rust files that are compiled only for tests.
    modules: Vec<String>,
}

impl TestFiles {
    pub fn of(suite: &Suite) -> Self {
        let spaced = suite.test.replace([';', '&', '|', '\n', '(', ')'], " ; ").replace(['"', '\''], "");
        let command: Vec<String> = spaced.split_whitespace().map(str::to_owned).collect();
        let config = ADAPTERS.iter().flat_map(|adapter| adapter.config).chain([&OTHER_CONFIG]);
        Self {
            tests: suite.tests.as_ref().map_or_else(layout::usual_tests, Globs::new),
            config: layout::compile(config.map(|glob| (*glob).to_owned())),
            scripts: scripts(&command),
            modules: Vec::new(),
            command,
        }
    }

    /// Counts as tests those Rust files among `paths` that the base declares with `#[cfg(test)] mod`, whatever their
    /// names. `at_base` reads files as the base has them.
    pub fn find_test_modules<E>(
        &mut self,
        paths: &[&str],
        at_base: impl FnOnce(&[&str]) -> Result<Vec<Option<Vec<u8>>>, E>,
    ) -> Result<(), E> {
        let mut declarations: BTreeMap<String, Vec<(&str, &str)>> = BTreeMap::new();
        for path in paths.iter().filter(|path| self.part(path) == Some(Part::Inline)) {
            let mut module = path.trim_end_matches(".rs").trim_end_matches("/mod");
            while let Some((folder, name)) = module.rsplit_once('/') {
                for parent in [".rs", "/mod.rs", "/lib.rs", "/main.rs"] {
                    declarations.entry(format!("{folder}{parent}")).or_default().push((name, path));
                }
                module = folder;
            }
        }
        let parents = at_base(&declarations.keys().map(String::as_str).collect::<Vec<_>>())?;
        for (children, parent) in declarations.values().zip(parents) {
            let declared = inline::test_modules(&text::decode(&parent.unwrap_or_default()));
            let children = children.iter().filter(|(name, _)| declared.iter().any(|module| module == name));
            self.modules.extend(children.map(|(_, path)| (*path).to_owned()));
        }
        Ok(())
    }

    /// What of the file at `path`, from the project root, can belong to the suite.
    pub fn part(&self, path: &str) -> Option<Part> {
        if self.config.matches(path) || self.scripts.iter().any(|script| script == path) {
            Some(Part::RunnerConfig)
        } else if self.tests.matches(path) || self.modules.iter().any(|module| module == path) {
            Some(Part::Test)
        } else if sections::is_shared(path) {
            Some(Part::Section)
        } else {
            path.ends_with(".rs").then_some(Part::Inline)
        }
    }

    /// The file as it is `now`, with the suite's part of it as it was at the `base`. None is a file that is not there.
    /// Where that part has not changed, this is `now` to the byte.
    pub fn put_back(&self, path: &str, base: Option<&[u8]>, now: Option<&[u8]>) -> Option<Vec<u8>> {
        let part = self.part(path);
        if let Some(Part::Test | Part::RunnerConfig) = part {
            return base.map(<[u8]>::to_vec);
        }
        let (old, new) = (text::decode(base.unwrap_or_default()), text::decode(now?));
        let merged = match part {
            Some(Part::Section) => sections::put_back(path, &old, &new, &self.command),
            Some(Part::Inline) => inline::put_back(&old, &new),
            _ => None,
        };
        merged.map(String::into_bytes).or(now.map(<[u8]>::to_vec))
    }
}

/// Other words of a command may name the product, which must stay as the change has it.
fn scripts(command: &[String]) -> Vec<String> {
    const STARTERS: [&str; 6] = ["bash", "sh", "python", "python3", "node", "source"];
    const LOADERS: [&str; 8] =
        ["--require", "-r", "--import", "--config", "-c", "--config-file", "--file", "--test-global-setup"];
    let mut scripts = Vec::new();
    let (mut previous, mut at_start) = ("", true);
    for word in command {
        match word.split_once('=') {
            Some((flag, value)) if LOADERS.contains(&flag) => scripts.push(value),
            Some(_) if at_start => continue,
            _ if at_start || STARTERS.contains(&previous) || LOADERS.contains(&previous) => scripts.push(word),
            _ => {}
        }
        (previous, at_start) = (word.rsplit('/').next().unwrap_or_default(), word == ";");
    }
    scripts
        .into_iter()
        .map(|path| path.trim_start_matches("$RATCHET_PROJECT_ROOT/").trim_start_matches("./").to_owned())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tests_config_and_product_are_told_apart() {
        let test = "A=1 ./ci/check && cc calc.c && mocha --require=hooks.js".to_owned().try_into().unwrap();
        let files = TestFiles::of(&Suite { test, tests: None, junit: None, replay: true, budget: None });
        for (part, paths) in [
            (
                Some(Part::Test),
                &["tests/data/a.json", "a/b_test.go", "src/a.test.tsx", "test_a.py", "src/a/tests.rs"][..],
            ),
            (Some(Part::RunnerConfig), &["a/conftest.py", "pytest.py", ".mocharc.yml", "ci/check", "hooks.js"]),
            (Some(Part::Section), &["package.json", "crates/a/Cargo.toml", "pyproject.toml", "setup.cfg"]),
            (Some(Part::Inline), &["src/lib.rs", "src/latest.rs"]),
            (None, &["calc.c", "src/contest.py", "lib/latest.js", "src/pytest.py"]),
        ] {
            paths.iter().for_each(|path| assert_eq!(files.part(path), part, "{path}"));
        }
    }
}
