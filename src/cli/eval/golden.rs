//! `ratchet eval golden`.

use anyhow::{anyhow, bail};
use serde_json::json;

use crate::cli::output::{self, Exit};
use crate::config::Config;
use crate::invariant::{golden_diff, produce};
use crate::manifest::{Manifest, Rule};
use crate::process::{Bash, Request};
use crate::project::{MANIFEST, Project};
use crate::report::paint::{STRONG, block, paint};
use crate::{interrupt, store, text};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Snapshot invariants [default: all that are active]
    #[arg(value_name = "ID")]
    ids: Vec<String>,
}

pub fn run(project: &Project, args: Args, json: bool) -> anyhow::Result<Exit> {
    interrupt::catch()?;
    let (config, manifest) = (Config::load(project)?, Manifest::load(project)?);
    let mut snapshots: Vec<_> = (manifest.invariants.iter())
        .filter_map(
            |invariant| if let Rule::Snapshot(snapshot) = &invariant.rule { Some((invariant, snapshot)) } else { None },
        )
        .collect();
    let known = || snapshots.iter().map(|(invariant, _)| &*invariant.id);
    if let Some(unknown) = args.ids.iter().find(|id| !known().any(|known| known == *id)) {
        bail!("{MANIFEST} has no snapshot invariant `{unknown}`{}", text::suggestion(unknown, known()));
    }
    snapshots.retain(
        |(invariant, _)| {
            if args.ids.is_empty() { invariant.active } else { args.ids.contains(&invariant.id.to_string()) }
        },
    );
    if snapshots.is_empty() {
        bail!("{MANIFEST} has no active snapshot invariant; activate one, or name an inert one");
    }
    // Every producer runs before any golden is written, so a failure leaves them all as they were.
    let produced = snapshots.iter().map(|(invariant, snapshot)| {
        let request =
            Request::new(&snapshot.produce.run, &project.root, &project.root, config.timeout_for(invariant.timeout));
        produce(&Bash, &request).map_err(|why| anyhow!("invariant `{}`: {why}; no golden was written", invariant.id))
    });
    let produced: anyhow::Result<Vec<_>> = produced.collect();
    if interrupt::requested() {
        return Ok(Exit::Interrupted);
    }
    let _lock = store::lock(project)?;
    let (mut out, mut entries) = (String::new(), Vec::new());
    for ((invariant, snapshot), produced) in snapshots.iter().zip(produced?) {
        let path = project.path(&*snapshot.golden);
        let golden = std::fs::read(&path).ok();
        let diff = golden_diff(&snapshot.golden, golden.as_deref().unwrap_or_default(), &produced);
        let written = diff.is_some() || golden.is_none();
        if written {
            store::write_atomically(&path, &produced)?;
        }
        let said = format!("{}: {} {}", invariant.id, if written { "wrote" } else { "no change to" }, snapshot.golden);
        out += &format!("{}{}\n", block(diff.as_deref().unwrap_or_default(), 0, usize::MAX), paint(STRONG, &said));
        entries.push(json!({"id": invariant.id, "golden": snapshot.golden, "written": written, "diff": diff}));
    }
    if json { output::print_json(&json!({"goldens": entries})) } else { output::print(&out) }?;
    Ok(Exit::Pass)
}
