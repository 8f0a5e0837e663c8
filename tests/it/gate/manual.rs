//! The examples in `docs/` work as they are written.

use std::collections::HashMap;
use std::fs;

use ratchet::cases::cases_of;
use ratchet::config::Config;
use ratchet::manifest::{Manifest, Specs};
use ratchet::process::quote;
use ratchet::source::Source;
use regex::Regex;

use super::project::*;
use crate::examples::{blocks, follow, page};
use crate::support::{Folder, repository};

/// The path and text of each page, and of the Markdown files at the top.
fn pages() -> Vec<(String, String)> {
    let top = fs::read_dir(repository("")).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let paths = ratchet::source::list(&repository(""), "docs", &["md"]).unwrap().into_iter().chain(top);
    let read = |path: String| (path.clone(), fs::read_to_string(repository(&path)).unwrap());
    paths.filter(|path| path.ends_with(".md")).map(read).collect()
}

#[test]
fn the_walk_through_goes_as_the_page_says() {
    let script = blocks(&page("getting-started"), "bash").join("\n");
    let checked = |line: &str| {
        let Some((command, promise)) = line.split_once("# exits ") else { return format!("{line}\n") };
        let (status, said) = promise.split_once(": ").unwrap();
        let check = format!("[[ $status == {status} && $said == *{}* ]]", quote(said));
        format!("status=0; said=$({command} 2>&1) || status=$?; {check} || {{ echo \"$said\"; exit 9; }}; echo kept\n")
    };
    let script: String = script.lines().map(checked).collect();
    let printed = follow(&Folder::new(), &script);
    assert_eq!(printed.lines().filter(|line| *line == "kept").count(), 7);
}

#[test]
fn every_manifest_config_spec_and_feature_in_the_manual_loads() {
    let mut loaded = [0; 4];
    for (path, page) in pages() {
        let source = |text: &str| Source::new(&path, text.as_bytes()).unwrap();
        for block in blocks(&page, "yaml") {
            let first = block.lines().find(|line| !line.starts_with('#')).unwrap_or_default().trim_start();
            let key = first.split(':').next().unwrap();
            let (kind, error) = match key {
                "invariants" => (0, Manifest::parse(source(block)).err()),
                "- id" if block.contains("kind:") => {
                    (0, Manifest::parse(source(&format!("invariants:\n{block}"))).err())
                }
                "eval" | "schema" => (1, Config::parse(&source(block)).err()),
                _ if key == "bindings" || key.contains('#') => (2, Specs::parse(vec![source(block)]).err()),
                _ => continue,
            };
            assert_eq!(error.map(|error| error.to_string()), None);
            loaded[kind] += 1;
        }
        loaded[3] +=
            blocks(&page, "gherkin").iter().map(|block| cases_of(&source(block)).unwrap().len()).sum::<usize>();
    }
    assert!(!loaded.contains(&0), "{loaded:?}");
}

#[test]
fn the_commands_on_the_pages_about_the_gate_succeed() {
    for (name, language, made) in [
        ("ci", "sh", ".gitlab/ratchet.yml"),
        ("hooks", "sh", ".claude/settings.json"),
        ("reports", "sh", "gate.sarif"),
        ("verdict", "bash", BASELINE),
        ("extending", "sh", "schemas/baseline.json"),
    ] {
        let folder = Folder::new();
        folder.write(".ratchet/features/cart.feature", "Feature: Cart\nScenario: Total\n");
        folder.write(SPEC, "features/cart#total: {kind: deterministic, check: {run: 'true'}}");
        folder.commit().sh("mkdir -p schemas .local/share/{bash-completion/completions,man/man1}");
        let id = folder.gated("", 0)["runId"].to_string();
        follow(&folder, &blocks(&page(name), language).join("\n").replace(" ID ", &format!(" {id} ")));
        assert_ne!(folder.read(made), "", "{name}");
    }
}

#[test]
fn the_metrics_page_shows_what_its_commands_print() {
    let (folder, page) = (Folder::new(), page("metrics"));
    let rows = [("0,0\n", 45), ("0,1\n", 5), ("1,0\n", 4), ("1,1\n", 46)].map(|(row, times)| row.repeat(times));
    for name in ["predictions.csv", "old.csv", "new.csv"] {
        folder.write(name, format!("truth,prediction\n{}", rows.concat()));
    }
    let (command, shown) = blocks(&page, "console")[0].trim_start_matches("$ ").split_once('\n').unwrap();
    assert_eq!(follow(&folder, command).trim_end(), shown);
    assert!(follow(&folder, &blocks(&page, "sh").join("\n")).contains("no score is worse than baseline `main`"));
}

#[test]
fn every_command_and_flag_in_the_manual_exists() {
    let call = Regex::new(r"(?m)(?:^|`|\$ |run: )(?:ratchet ([a-z]+)|(eval) )( ?[a-z][a-z-]*)?([^`\n#|]*)").unwrap();
    let (flags, folder, mut helps) = (Regex::new(r" (--[a-z-]+)").unwrap(), Folder::new(), HashMap::new());
    let code = Regex::new(r"(?s)```.*?```|`[^`]*`").unwrap();
    for (path, page) in pages() {
        let pieces = code.find_iter(&page).map(|piece| piece.as_str()).filter(|piece| !piece.starts_with("```text"));
        for found in pieces.flat_map(|piece| call.captures_iter(piece)) {
            let first = found.get(1).or(found.get(2)).unwrap().as_str();
            let second = found.get(3).filter(|_| ["eval", "metrics", "hook"].contains(&first));
            let command = format!("{first} {}", second.map_or("", |word| word.as_str()));
            let help = helps.entry(command.clone()).or_insert_with(|| folder.ratchet(&format!("{command} --help")));
            assert_eq!(help.status, Some(0), "{path}: {}", &found[0]);
            for flag in flags.captures_iter(&found[4]) {
                assert!(help.stdout.split_whitespace().any(|word| word == &flag[1]), "{path}: {}", &found[0]);
            }
        }
    }
    assert!(helps.len() > 15);
}

#[test]
fn every_link_and_every_source_file_that_a_page_names_is_there() {
    let link = Regex::new(r"\]\(([^)#:]*)(?:#([^)]*))?\)").unwrap();
    let file = Regex::new(r"`((?:src/(?:\w+/)+\w+\.rs|tests/it/[\w/.]+))`").unwrap();
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.replace(|c: char| !c.is_alphanumeric() && c != '-' && c != '_', "")
    };
    let mut broken = Vec::new();
    for (path, page) in pages() {
        for found in link.captures_iter(&page) {
            let here = repository(&path);
            let target = if found[1].is_empty() { here } else { here.with_file_name(&found[1]) };
            let has = |wanted: regex::Match| {
                let text = fs::read_to_string(&target).unwrap();
                text.lines().any(|line| line.starts_with('#') && anchor(line) == wanted.as_str())
            };
            if !target.exists() || !found.get(2).is_none_or(has) {
                broken.push(format!("{path}: {}", &found[0]));
            }
        }
        let gone = file.captures_iter(&page).filter(|found| !repository(&found[1]).exists());
        broken.extend(gone.map(|found| format!("{path}: {}", &found[0])));
    }
    assert_eq!(broken, [""; 0]);
}
