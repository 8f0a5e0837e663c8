//! What `eval run` and `eval merge` share: sign-off in, and the verdict out to every place that wants it.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Context;
use clap::ValueEnum;

use crate::cli::output::{self, Exit};
use crate::project::Project;
use crate::record::Run;
use crate::report::{self, Format, annotations, terminal, workflow};
use crate::text;

#[derive(Debug, clap::Args)]
pub struct SignOff {
    /// Sign off an integrity finding by its id, or `all`
    #[arg(long, value_name = "ID", env = "RATCHET_ACCEPT", hide_env_values = true, value_delimiter = ',')]
    accept: Vec<String>,
}

impl SignOff {
    pub fn ids(&self) -> Vec<String> {
        self.accept.iter().flat_map(|ids| ids.split_whitespace()).map(str::to_owned).collect()
    }
}

#[derive(Debug, clap::Args)]
pub struct Reports {
    /// Also write a report: text, json, markdown, html, junit, sarif or stryker; may be repeated
    #[arg(long, value_name = "FORMAT=PATH", value_parser = destination)]
    report: Vec<(Format, PathBuf)>,
}

fn destination(written: &str) -> Result<(Format, PathBuf), String> {
    let (name, path) = written
        .split_once('=')
        .filter(|(_, path)| !path.is_empty())
        .ok_or("write FORMAT=PATH, such as html=gate.html")?;
    let format = Format::from_str(name, true).map_err(|_| {
        let known: Vec<_> = Format::value_variants().iter().filter_map(ValueEnum::to_possible_value).collect();
        let known: Vec<&str> = known.iter().map(|format| format.get_name()).collect();
        format!("unknown format `{name}`; use {}{}", known.join(", "), text::suggestion(name, known.clone()))
    })?;
    Ok((format, path.into()))
}

/// Prints the verdict of a run that has just been stored, and writes its reports.
pub fn verdict(project: &Project, run: &Run, reports: &Reports, json: bool) -> anyhow::Result<Exit> {
    if json { output::print_json(&report::json::view(run)) } else { output::print(&terminal::render(run, "run")) }?;
    // A shard's problems are told once, by the merge.
    if workflow::is_on_github() && run.partial.is_none() {
        let annotations = annotations::render(run, report::place_in_repository(project));
        if json { output::say_verbatim(&annotations) } else { output::print_verbatim(&annotations) }?;
        if let Err(error) = append_step_summary(project, run) {
            output::complain(&format!("cannot write the step summary: {error}"));
        }
    }
    let written: Vec<_> = reports.report.iter().map(|(format, path)| write(project, run, *format, path)).collect();
    let stored = || format!("run {} is stored, and `ratchet eval report` can write the report", run.run_id);
    written.into_iter().collect::<anyhow::Result<()>>().with_context(stored)?;
    Ok(if run.interrupted { Exit::Interrupted } else { Exit::from_passed(run.passed()) })
}

fn append_step_summary(project: &Project, run: &Run) -> std::io::Result<()> {
    let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty()) else { return Ok(()) };
    let summary = format!("\n{}", Format::Markdown.render(project, run));
    File::options().create(true).append(true).open(path)?.write_all(summary.as_bytes())
}

/// In place, as `path` may be a pipe or a device.
pub fn write(project: &Project, run: &Run, format: Format, path: &Path) -> anyhow::Result<()> {
    let mut report = format.render(project, run);
    if format == Format::Text {
        report = anstream::adapter::strip_str(&report).to_string();
    }
    let written = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, report));
    written.with_context(|| format!("cannot write {}", path.display()))
}
