//! The formats in which a stored run can be shown.

use std::path::Path;

use super::{html, json, junit, markdown, sarif, stryker, terminal};
use crate::project::Project;
use crate::record::Run;

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
    Markdown,
    Html,
    Junit,
    Sarif,
    Stryker,
}

impl Format {
    /// Text comes with its colours.
    pub fn render(self, project: &Project, run: &Run) -> String {
        match self {
            Self::Text => terminal::render(run, "report"),
            Self::Json => document(&json::view(run)),
            Self::Markdown => markdown::render(run),
            Self::Html => html::render(project, run),
            Self::Junit => junit::render(run),
            Self::Sarif => document(&sarif::log(run, place_in_repository(project))),
            Self::Stryker => document(&stryker::report(run)),
        }
    }
}

fn document(value: &impl serde::Serialize) -> String {
    json::document(value).expect("a report is plain data")
}

/// From the repository's top to the project root. Code review names files from the top.
pub fn place_in_repository(project: &Project) -> &Path {
    let top = project.root.ancestors().find(|folder| folder.join(".git").exists());
    top.and_then(|top| project.root.strip_prefix(top).ok()).unwrap_or(Path::new(""))
}
