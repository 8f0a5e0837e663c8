//! `ratchet init`.

use std::fmt::Write;
use std::path::PathBuf;

use serde_json::json;

use super::output::{self, Exit};
use crate::gate::{self, Options, Switches};
use crate::init::{Adoption, Scaffold, manifest};
use crate::project::{BASELINE, MANIFEST};
use crate::record::Contributor;
use crate::store::write_atomically;
use crate::suite::how_to_report;
use crate::yaml::Text;
use crate::{interrupt, text};

const NEXT: &str = "
Next:
  1. Say what must hold. Activate an invariant in .ratchet/evals/invariants.yaml, or write a
     scenario in .ratchet/features and bind it to a check in .ratchet/evals/specs.
  2. ratchet eval run        The first run is red, as it has no baseline to compare with.
  3. ratchet eval baseline   Makes that run the baseline.
  4. Commit .ratchet, and run `ratchet eval run` in CI.
";

const NEXT_WITH_TESTS: &str = "
Next:
  1. ratchet eval run        Runs the tests, and seeds faults in the lines that you have changed.
  2. Commit .ratchet, and run `ratchet eval run` in CI.
";

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The project's top folder
    #[arg(default_value = ".")]
    path: PathBuf,
    /// The project's test command: guard its tests, and seed faults in changed lines
    #[arg(long, value_name = "CMD", value_parser = |command: &str| Text::try_from(command.trim().to_owned()))]
    test: Option<Text>,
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
    if args.test.is_some() {
        interrupt::catch()?;
    }
    let adoption = args.test.map(|command| Adoption::of(command, &args.path)).transpose()?;
    if interrupt::requested() {
        return Ok(Exit::Interrupted);
    }
    let mut scaffold = Scaffold::create(&args.path, &manifest::default_manifest(&args.path))?;
    let is_new = scaffold.written.iter().any(|path| path == MANIFEST);
    let mut to_do = Vec::new();
    if let Some(adoption) = &adoption {
        to_do.extend(adoption.no_results.iter().map(|why| {
            format!(
                "`tests-not-weakened` is inert, as the command {}.\n{} Then set `active: true`.",
                text::printable(why),
                how_to_report()
            )
        }));
        if is_new {
            // Before the entries are active: they add nothing to a baseline, and the tests need not run for it.
            let recorded = record_baseline(&mut scaffold);
            to_do.extend(recorded.err().map(|error| format!("No baseline was recorded: {error}\nOnce that is mended, run `ratchet eval run` and `ratchet eval baseline`.")));
            write_atomically(
                &scaffold.project.path(MANIFEST),
                manifest::manifest(&args.path, Some(adoption)).as_bytes(),
            )?;
        } else {
            to_do.push(format!("{MANIFEST} is left as it is. Put these entries under `invariants:`, in place of any with the same id:\n\n{}", adoption.entries()));
        }
    }
    to_do.extend(super::integrations::apply(&args.integrations, &mut scaffold)?);
    if args.json {
        output::print_json(
            &json!({"root": scaffold.project.root, "written": scaffold.written, "kept": scaffold.kept, "toDo": to_do}),
        )?;
        return Ok(Exit::Pass);
    }
    let mut out = String::new();
    for (verb, paths) in [("Wrote", &scaffold.written), ("Kept ", &scaffold.kept)] {
        paths.iter().try_for_each(|path| writeln!(out, "{verb} {path}"))?;
    }
    out += match adoption {
        None => NEXT,
        Some(_) if is_new => NEXT_WITH_TESTS,
        Some(_) => "",
    };
    to_do.iter().try_for_each(|step| writeln!(out, "\n{}", step.trim_end()))?;
    output::print(&out)?;
    Ok(Exit::Pass)
}

fn record_baseline(scaffold: &mut Scaffold) -> anyhow::Result<()> {
    if scaffold.project.path(BASELINE).symlink_metadata().is_ok() {
        scaffold.kept.push(BASELINE.to_owned());
        return Ok(());
    }
    let switches = Switches { off: vec![Contributor::Integrity], ..Switches::default() };
    let run = gate::run(&scaffold.project, &Options { switches, ..Options::default() })?;
    gate::promote(&scaffold.project, &run, false)?;
    scaffold.written.push(BASELINE.to_owned());
    Ok(())
}
