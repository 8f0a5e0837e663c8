//! Arguments in, exit status out.

mod mcp;
mod metrics;
mod output;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use clap::{Parser, Subcommand};

use output::Exit;

/// Gates a change: is it green because the project is sound, or because less is being checked?
#[derive(Debug, Parser)]
#[command(name = "ratchet")]
struct Cli {
    /// Change to this folder first
    #[arg(short = 'C', global = true, value_name = "DIR")]
    directory: Option<PathBuf>,
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Score predictions, and keep and compare the results
    Metrics(metrics::Args),
    /// Serve the metrics operations over MCP on stdio
    Mcp(mcp::Args),
}

pub fn main() -> ExitCode {
    match dispatch(Cli::parse()) {
        Ok(exit) => ExitCode::from(exit as u8),
        Err(error) => {
            anstream::eprintln!("error: {}", crate::text::printable(&format!("{error:#}")));
            ExitCode::from(2)
        }
    }
}

fn dispatch(cli: Cli) -> anyhow::Result<Exit> {
    if let Some(directory) = &cli.directory {
        std::env::set_current_dir(directory).with_context(|| format!("cannot change to {}", directory.display()))?;
    }
    match cli.command {
        Command::Metrics(args) => metrics::run(args),
        Command::Mcp(args) => mcp::run(args),
    }
}
