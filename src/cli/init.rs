//! `ratchet init`.

use std::fmt::Write;
use std::path::PathBuf;

use serde_json::json;

use super::output::{self, Exit};
use crate::init::{Scaffold, manifest};

const NEXT: &str = "
Next:
  1. Say what must hold. Activate an invariant in .ratchet/evals/invariants.yaml, or write a
     scenario in .ratchet/features and bind it to a check in .ratchet/evals/specs.
  2. ratchet eval run        The first run is red, as it has no baseline to compare with.
  3. ratchet eval baseline   Makes that run the baseline.
  4. Commit .ratchet, and run `ratchet eval run` in CI.
";

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The project's top folder
    #[arg(default_value = ".")]
    path: PathBuf,
    #[command(flatten)]
    integrations: super::integrations::Args,
    /// Print JSON
    #[arg(long)]
    json: bool,
    // Scripts for the TypeScript tool pass these three.
    #[arg(long, hide = true)]
    tools: Option<String>,
    #[arg(long, hide = true)]
    profile: Option<String>,
    #[arg(long, hide = true)]
    force: bool,
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let mut scaffold = Scaffold::create(&args.path, &manifest::default_manifest(&args.path))?;
    let to_do = super::integrations::apply(&args.integrations, &mut scaffold)?;
    if args.json {
        output::print_json(
            &json!({"root": scaffold.project.root, "written": scaffold.written, "kept": scaffold.kept}),
        )?;
        return Ok(Exit::Pass);
    }
    let mut out = String::new();
    for (verb, paths) in [("Wrote", &scaffold.written), ("Kept ", &scaffold.kept)] {
        paths.iter().try_for_each(|path| writeln!(out, "{verb} {path}"))?;
    }
    out += NEXT;
    to_do.iter().try_for_each(|step| writeln!(out, "\n{step}"))?;
    output::print(&out)?;
    Ok(Exit::Pass)
}
