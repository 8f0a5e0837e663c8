//! Recognises a plain call behind assignments, launchers and package scripts.

use std::path::Path;

use super::call::{PlainCall, Runner};
use super::list::ADAPTERS;

impl PlainCall {
    /// `root` is where the command runs, and where a package script is looked up.
    pub fn parse(command: &str, root: &Path) -> Option<Self> {
        let mut words = split(command)?;
        let assignments = words.iter().take_while(|word| is_assignment(word)).count();
        if let Some(script) = package_script(&words[assignments..], root) {
            words.truncate(assignments);
            let folders = root.ancestors().enumerate().filter(|(_, dir)| dir.join("node_modules/.bin").is_dir());
            let path: String = folders.map(|(up, _)| format!("$PWD/{}node_modules/.bin:", "../".repeat(up))).collect();
            words.push(format!("PATH=\"{path}$PATH\""));
            words.extend(script);
        }
        let mut at = words.iter().take_while(|word| is_assignment(word)).count();
        let names: Vec<String> = words.iter().map(|word| program_name(word)).collect();
        let mut names: Vec<&str> = names.iter().map(String::as_str).collect();
        loop {
            at += match names[at..] {
                ["uv" | "poetry", "run", ..] | ["npm" | "pnpm" | "yarn", "exec", ..] => 2,
                ["npx" | "pnpm" | "yarn", ..] => 1,
                ["--with" | "--extra" | "--group" | "--python" | "--package", _, ..] if at > 0 => 2,
                [python, "-m", ..] if python.starts_with("python") => 2,
                [flag, ..] if at > 0 && flag.starts_with('-') => 1,
                _ => break,
            };
        }
        if matches!(names[at..], ["cargo", toolchain, ..] if toolchain.starts_with('+')) {
            names.swap(at, at + 1);
            at += 1;
        }
        let mut starts = ADAPTERS
            .iter()
            .flat_map(|adapter| adapter.starts.iter().map(|start| (Vec::from_iter(start.split(' ')), adapter.runner)));
        let (start, runner) = starts.find(|(start, _)| names[at..].starts_with(start))?;
        if runner == Runner::NODE && !names[at..].contains(&"--test") {
            return None;
        }
        let arguments = words.split_off(at + start.len());
        Some(Self { runner, head: words, arguments })
    }
}

/// The words of a command, or None if it is more than one simple command.
fn split(command: &str) -> Option<Vec<String>> {
    let mut words = vec![String::new()];
    let mut quoted = None;
    let command = command.trim().replace("\\\n", "");
    let mut chars = command.chars().peekable();
    while let Some(c) = chars.next() {
        let word = words.last_mut()?;
        match (quoted, c) {
            (Some(open), _) if c == open => quoted = None,
            (Some('\''), _) => {}
            (_, '`') | (None, ';' | '&' | '|' | '<' | '>' | '(' | ')' | '\n') => return None,
            (_, '$') if chars.peek() == Some(&'(') => return None,
            (None, '#') if word.is_empty() => return None,
            (_, '\\') => {
                word.extend([c, chars.next()?]);
                continue;
            }
            (None, '\'' | '"') => quoted = Some(c),
            (None, ' ' | '\t') => {
                words.push(String::new());
                continue;
            }
            _ => {}
        }
        word.push(c);
    }
    words.retain(|word| !word.is_empty());
    quoted.is_none().then_some(words)
}

fn is_assignment(word: &str) -> bool {
    word.split_once('=')
        .is_some_and(|(name, _)| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'))
}

/// A word without its quotes and folders.
fn program_name(word: &str) -> String {
    let plain = shlex::split(word).unwrap_or_default().concat();
    if plain.starts_with('-') { plain } else { plain.rsplit('/').next().unwrap_or_default().to_owned() }
}

/// The words of the script that an npm, pnpm, yarn or `node --run` call runs, with the arguments that the call passes on.
fn package_script(words: &[String], root: &Path) -> Option<Vec<String>> {
    let words: Vec<&str> =
        words.iter().map(String::as_str).filter(|word| !matches!(*word, "--silent" | "-s")).collect();
    let (name, passed) = match words[..] {
        ["npm", "run" | "run-script", name, ref rest @ ..] | ["pnpm" | "yarn", "run", name, ref rest @ ..] => {
            (name, rest)
        }
        ["npm" | "pnpm", "t", ref rest @ ..] | ["npm", "test", ref rest @ ..] => ("test", rest),
        ["pnpm" | "yarn", name, ref rest @ ..] | ["node", "--run", name, ref rest @ ..] => (name, rest),
        _ => return None,
    };
    let passed = match passed {
        ["--", rest @ ..] => rest,
        [_, ..] if matches!(words[0], "npm" | "node") => return None,
        _ => passed,
    };
    let package: serde_json::Value = serde_json::from_str(&crate::text::read(&root.join("package.json")).ok()?).ok()?;
    let scripts = package.get("scripts")?;
    // With a script that runs before or after it, it is more than one command.
    if ["pre", "post"].iter().any(|when| scripts.get(format!("{when}{name}")).is_some()) {
        return None;
    }
    Some(split(scripts.get(name)?.as_str()?)?.into_iter().chain(passed.iter().map(|word| (*word).to_owned())).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plain_call_is_one_runner_behind_any_known_launcher() {
        let root = tempfile::tempdir().unwrap();
        let scripts =
            r#"{"scripts": {"test": "A=1 vitest run", "both": "tsc && jest", "unit": "jest", "preunit": "tsc"}}"#;
        std::fs::write(root.path().join("package.json"), scripts).unwrap();
        for (command, expected) in [
            ("cargo +nightly test -p a", Some((Runner::CARGO, "-p a"))),
            ("A='b c' uv run --with x python3 -m pytest -k 'a or b'", Some((Runner::PYTEST, "-k 'a or b'"))),
            (".venv/bin/pytest", Some((Runner::PYTEST, ""))),
            ("npm test -- a", Some((Runner::VITEST, "run a"))),
            ("node --run test -- a", Some((Runner::VITEST, "run a"))),
            ("yarn jest --ci", Some((Runner::JEST, "--ci"))),
            ("npx --no-install tape 'test/*.js'", Some((Runner::TAPE, "'test/*.js'"))),
            ("node a.js", None),
            ("npm run both", None),
            ("npm run unit", None),
            ("pytest || true", None),
            ("go test $(go list ./...)", None),
        ] {
            let call = PlainCall::parse(command, root.path()).map(|call| (call.runner, call.arguments.join(" ")));
            assert_eq!(call, expected.map(|(runner, arguments)| (runner, arguments.to_owned())), "{command}");
        }
    }
}
