//! Arguments in, exit status out.

mod eval;
mod hook;
mod init;
mod integrations;
mod manual;
mod mcp;
mod metrics;
mod output;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use clap::{CommandFactory, Parser, Subcommand};

use crate::init::integration::Schema;
use output::Exit;

/// Gates a change: is it green because the project is sound, or because less is being checked?
#[derive(Debug, Parser)]
#[command(name = "ratchet", arg_required_else_help = true, max_term_width = 110)]
struct Cli {
    /// Change to this folder first
    #[arg(short = 'C', global = true, value_name = "DIR")]
    directory: Option<PathBuf>,
    /// Print no colours; NO_COLOR does the same
    #[arg(long, global = true)]
    no_color: bool,
    /// Print the version
    #[arg(short = 'V', long)]
    version: bool,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Set a project up; never overwrites
    Init(init::Args),
    /// Run the gate, and work with its runs
    Eval(eval::Args),
    /// Score predictions, and keep and compare the results
    Metrics(metrics::Args),
    /// Serve the metrics operations over MCP on stdio
    Mcp(mcp::Args),
    /// Answer a coding agent's hook
    Hook(hook::Args),
    /// Print a shell's completion script
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Print the man page
    Man,
    /// Print the JSON Schema of one of ratchet's files
    Schema {
        /// The kind of file
        name: Schema,
    },
}

pub fn main() -> ExitCode {
    match dispatch(Cli::parse()) {
        Ok(exit) => ExitCode::from(exit as u8),
        Err(error) => {
            output::complain(&format!("{error:#}"));
            ExitCode::from(2)
        }
    }
}

fn dispatch(cli: Cli) -> anyhow::Result<Exit> {
    if let Some(directory) = &cli.directory {
        std::env::set_current_dir(directory).with_context(|| format!("cannot change to {}", directory.display()))?;
    }
    if cli.no_color {
        anstream::ColorChoice::Never.write_global();
    }
    if cli.version {
        output::print(concat!(env!("CARGO_PKG_VERSION"), "\n"))?;
        return Ok(Exit::Pass);
    }
    match cli.command.context("no command was given; see `ratchet --help`")? {
        Command::Init(args) => init::run(args),
        Command::Eval(args) => eval::run(args),
        Command::Metrics(args) => metrics::run(args),
        Command::Mcp(args) => mcp::run(args),
        Command::Hook(args) => hook::run(args),
        Command::Completions { shell } => show(&manual::completions(Cli::command(), shell)),
        Command::Man => show(&manual::page(Cli::command())?),
        Command::Schema { name } => show(&name.document()),
    }
}

fn show(document: &str) -> anyhow::Result<Exit> {
    output::print_verbatim(document)?;
    Ok(Exit::Pass)
}
