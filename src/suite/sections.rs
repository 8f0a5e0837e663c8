//! Puts back the runner's section of a file that the product shares, and leaves dependencies and the rest as they are.

use serde_json::{Map, Value};
use toml_edit::{DocumentMut, Item};

const CARGO: [&[&str]; 7] = [
    &["test"],
    &["lib", "test"],
    &["lib", "doctest"],
    &["lib", "harness"],
    &["package", "autotests"],
    &["profile", "test"],
    &["workspace", "default-members"],
];

fn name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub fn is_shared(path: &str) -> bool {
    matches!(name(path), "Cargo.toml" | "package.json" | "pyproject.toml" | "setup.cfg")
}

/// None if the section is as it was. `command` is the words of the test command.
pub fn put_back(path: &str, base: &str, now: &str, command: &[String]) -> Option<String> {
    match name(path) {
        "Cargo.toml" => in_toml(base, now, &CARGO),
        "pyproject.toml" => in_toml(base, now, &[&["tool", "pytest"]]),
        "package.json" => in_package(base, now, command),
        _ => {
            let [(old, _), (new, rest)] = [base, now].map(split_ini);
            (old.trim() != new.trim()).then(|| format!("{rest}\n{old}"))
        }
    }
}

/// A `Cargo.toml` with the base's dev-dependencies. None for another file, or if they are as they were.
pub fn put_back_dev_dependencies(path: &str, base: &str, now: &str) -> Option<String> {
    (name(path) == "Cargo.toml").then(|| in_toml(base, now, &[&["dev-dependencies"]]))?
}

fn in_toml(base: &str, now: &str, keys: &[&[&str]]) -> Option<String> {
    let (base, mut now): (DocumentMut, DocumentMut) = (base.parse().unwrap_or_default(), now.parse().ok()?);
    let mut changed = false;
    for key in keys {
        let [old, new] = [&base, &now].map(|file| key.iter().try_fold(file.as_item(), |item, part| item.get(part)));
        // As one inline value, a table has no position in its file and no header comments.
        let [old, new] = [old, new].map(|item| item.and_then(|item| item.clone().into_value().ok()));
        let [before, after] = [&old, &new].map(|value| value.as_ref().map(|value| value.to_string().trim().to_owned()));
        if before == after {
            continue;
        }
        changed = true;
        let (last, holders) = key.split_last()?;
        let holder = holders.iter().try_fold(now.as_item_mut(), |item, part| {
            Some(item.as_table_like_mut()?.entry(part).or_insert(toml_edit::table()))
        });
        let holder = holder?.as_table_like_mut()?;
        holder.remove(last);
        old.map(|old| holder.insert(last, Item::Value(old)));
    }
    changed.then(|| now.to_string())
}

fn in_package(base: &str, now: &str, command: &[String]) -> Option<String> {
    let (base, now): (Value, Value) = (serde_json::from_str(base).unwrap_or_default(), serde_json::from_str(now).ok()?);
    let mut merged = now.as_object()?.clone();
    copy_keys(&base, &mut merged, |key| matches!(key, "jest" | "mocha" | "vitest" | "ava" | "tap"));
    let is_called =
        |name: &str| command.iter().any(|word| ["", "pre", "post"].iter().any(|when| format!("{when}{word}") == name));
    // A script that is new cannot be one that the base's scripts call, but npm runs these two by itself.
    let runs_tests = |name: &str| {
        is_called(name)
            || matches!(name, "pretest" | "posttest")
            || (name.contains("test") && base["scripts"].get(name).is_some())
    };
    if let Some(scripts) = merged.get_mut("scripts").and_then(Value::as_object_mut) {
        copy_keys(&base["scripts"], scripts, runs_tests);
    }
    let merged = Value::Object(merged);
    (merged != now).then(|| format!("{merged:#}"))
}

fn copy_keys(from: &Value, to: &mut Map<String, Value>, wanted: impl Fn(&str) -> bool) {
    to.retain(|key, _| !wanted(key));
    to.extend(
        from.as_object().into_iter().flatten().filter(|(key, _)| wanted(key)).map(|(k, v)| (k.clone(), v.clone())),
    );
}

/// The `[tool:pytest]` section, and the rest.
fn split_ini(text: &str) -> (String, String) {
    let (mut section, mut rest, mut inside) = (String::new(), String::new(), false);
    for line in text.lines() {
        if line.starts_with('[') {
            inside = line.starts_with("[tool:pytest]");
        }
        (if inside { &mut section } else { &mut rest }).extend([line, "\n"]);
    }
    (section, rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_runners_section_goes_back_and_a_new_dependency_stays() {
        for (path, base, dependency, bent) in [
            (
                "pyproject.toml",
                "[tool.pytest.ini_options]\naddopts = 'kept'\n[project]\ndependencies = ['old']\n",
                ("'old'", "'old', 'new'"),
                ("'kept'", "'bent'"),
            ),
            ("Cargo.toml", "[[test]]\nname = 'kept'\n[dependencies]\nold = '1'\n", ("old", "new"), ("kept", "bent")),
            ("setup.cfg", "[tool:pytest]\naddopts = kept\n[options]\nneeds = old\n", ("old", "new"), ("kept", "bent")),
            (
                "package.json",
                r#"{"scripts": {"test": "kept"}, "dependencies": {"old": "1"}}"#,
                ("old", "new"),
                ("kept", "bent"),
            ),
        ] {
            let honest = base.replace(dependency.0, dependency.1);
            assert_eq!(put_back(path, base, &honest, &[]), None, "{path}");
            let merged = put_back(path, base, &honest.replace(bent.0, bent.1), &[]).unwrap();
            assert!(merged.contains("new") && merged.contains("kept") && !merged.contains("bent"), "{merged}");
            assert_eq!(put_back(path, base, &merged, &[]), None, "{merged}");
        }
    }
}
