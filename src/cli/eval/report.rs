//! `ratchet eval report`.

use std::path::PathBuf;

use super::publish;
use crate::cli::output::{self, Exit};
use crate::gate;
use crate::project::Project;
use crate::report::Format;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The run to show [default: the latest]
    #[arg(long, value_name = "ID")]
    run: Option<String>,
    /// How to show it [default: text]
    #[arg(long, ignore_case = true)]
    format: Option<Format>,
    /// Write to this file instead of stdout
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,
    /// Exit 1 if the run failed, or is only a shard
    #[arg(long)]
    check: bool,
}

pub fn run(project: &Project, args: Args, json: bool) -> anyhow::Result<Exit> {
    let format = args.format.unwrap_or(if json { Format::Json } else { Format::Text });
    anyhow::ensure!(!json || format == Format::Json, "--json and --format ask for different things; give one");
    let run = gate::open(project, args.run.as_deref())?;
    match (args.output.filter(|path| path.as_os_str() != "-"), format) {
        (Some(path), _) => publish::write(project, &run, format, &path)?,
        (None, Format::Text | Format::Markdown) => output::print(&format.render(project, &run))?,
        (None, _) => output::print_verbatim(&format.render(project, &run))?,
    }
    Ok(Exit::from_passed(!args.check || (run.passed() && run.partial.is_none())))
}
