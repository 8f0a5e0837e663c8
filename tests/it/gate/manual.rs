//! The examples in `docs/` work as they are written.

use std::fs;

use ratchet::cases::cases_of;
use ratchet::config::Config;
use ratchet::manifest::{Manifest, Specs};
use ratchet::process::quote;
use ratchet::source::Source;

use crate::support::{Folder, repository};

/// The fenced blocks of a page that are marked `language`.
fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    let opening = format!("\n```{language}\n");
    page.split(&opening).skip(1).map(|rest| rest.split_once("\n```").unwrap().0).collect()
}

#[test]
fn the_walk_through_goes_as_the_page_says() {
    let page = fs::read_to_string(repository("docs/getting-started.md")).unwrap();
    let script = blocks(&page, "bash").join("\n");
    let checked = |line: &str| {
        let Some((command, promise)) = line.split_once("# exits ") else { return format!("{line}\n") };
        let (status, said) = promise.split_once(": ").unwrap();
        let check = format!("[[ $status == {status} && $said == *{}* ]]", quote(said));
        format!("status=0; said=$({command} 2>&1) || status=$?; {check} || {{ echo \"$said\"; exit 9; }}; echo kept\n")
    };
    let script: String = script.lines().map(checked).collect();
    let printed = Folder::new().sh(&format!("PATH=${{RATCHET%/*}}:$PATH\n{script}"));
    assert_eq!(printed.lines().filter(|line| *line == "kept").count(), 7);
}

#[test]
fn every_manifest_config_spec_and_feature_in_the_manual_loads() {
    let mut loaded = [0; 4];
    for path in ratchet::source::list(&repository(""), "docs", &["md"]).unwrap() {
        let page = fs::read_to_string(repository(&path)).unwrap();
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
