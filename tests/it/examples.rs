//! Takes the examples out of the manual, for each topic's tests to run.

use std::fs;

use crate::support::{Folder, repository};

/// The fenced blocks of a page that are marked `language`.
pub fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    let opening = format!("\n```{language}\n");
    page.split(&opening).skip(1).map(|rest| rest.split_once("\n```").unwrap().0).collect()
}

pub fn page(name: &str) -> String {
    fs::read_to_string(repository(&format!("docs/{name}.md"))).unwrap()
}

/// Runs lines from a page, with ratchet on the `PATH` and the project as the home folder.
#[track_caller]
pub fn follow(folder: &Folder, script: &str) -> String {
    folder.sh(&format!("PATH=${{RATCHET%/*}}:$PATH HOME=$PWD\n{script}"))
}
