//! Builds Rust with all the mutants in it, and lays each of the compiler's errors at a mutant's or a site's door.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::engine::Setup;
use super::schemata::{self, Dialect, Rewritten, Site};
use crate::process::{Bash, Shell};
use crate::sandbox::Workspace;

const RUST: Dialect = Dialect {
    expression: ["(if ?! { @ }", " else if ?! { @ }", " else { @ })"],
    statement: ["if ?! { @ }", " else if ?! { @ }", " else { @ }"],
    nothing: "",
    separator: " ",
    switch: "?!at(@)",
    step: " ?!step();",
};
/// The compiler reports borrow errors only once type errors are gone, and a crate at a time.
const BUILDS: usize = 8;

/// Writes the sites into the copy, and drops what the compiler objects to until it builds.
pub fn build(
    setup: &Setup,
    workspace: &mut Workspace,
    sites: &mut Vec<Site>,
    unviable: &mut Vec<(usize, String)>,
) -> io::Result<bool> {
    let Some(top) = workspace.cargo_target().and_then(|target| Some(target.parent()?.to_owned())) else {
        return Ok(false);
    };
    for _ in 0..BUILDS {
        if sites.is_empty() {
            break;
        }
        workspace.reset()?;
        let mut files: HashMap<PathBuf, Rewritten> = HashMap::new();
        for sites in schemata::by_file(sites) {
            let rewritten = instrument(sites, setup);
            workspace
                .write(&sites[0].file.path, Some(&[&rewritten.text, &include_bytes!("runtime.rs.txt")[..]].concat()))?;
            files.insert(workspace.root().join(&sites[0].file.path), rewritten);
        }
        let mut stdout = Vec::new();
        let request =
            workspace.request(&setup.call.script(&["--no-run", "--message-format=json"], &[]), setup.oracle.timeout);
        if Bash.run(&request, &mut |bytes| stdout.extend_from_slice(bytes))?.succeeded() {
            return Ok(true);
        }
        let messages =
            stdout.split(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice::<Value>(line).ok());
        let before: usize = sites.iter().map(|site| site.mutants.len()).sum();
        for message in messages.filter(|message| message["message"]["level"] == "error") {
            blame(&message["message"], &top, &files, sites, unviable);
        }
        sites.retain(|site| !site.mutants.is_empty());
        if sites.iter().map(|site| site.mutants.len()).sum::<usize>() == before {
            break;
        }
    }
    Ok(false)
}

fn instrument(sites: &[Site], setup: &Setup) -> Rewritten {
    let tree = sites[0].file.parse().expect("it was parsed to be seeded");
    schemata::rewrite(sites, setup.mutants, &RUST, &|offset| {
        let node = tree.root_node().descendant_for_byte_range(offset, offset);
        let depth = std::iter::successors(node, |node| node.parent()).filter(|node| node.kind() == "mod_item").count();
        format!("self::{}_ratchet::", "super::".repeat(depth))
    })
}

/// An error inside a mutant's arm makes it unviable. Any other is the switch's doing, and frees the site from it.
fn blame(
    error: &Value,
    top: &Path,
    files: &HashMap<PathBuf, Rewritten>,
    sites: &mut [Site],
    unviable: &mut Vec<(usize, String)>,
) {
    let mut spans: Vec<&Value> = error["spans"].as_array().into_iter().flatten().collect();
    spans.sort_by_key(|span| span["is_primary"] != true);
    let places: Vec<(&Rewritten, usize)> = (spans.iter())
        .filter_map(|span| {
            Some((files.get(&top.join(span["file_name"].as_str()?))?, span["byte_start"].as_u64()? as usize))
        })
        .collect();
    let Some((file, offset)) = places.first() else { return };
    if let Some((index, _)) = file.arms.iter().find(|(_, range)| range.contains(offset)) {
        let is_new = sites.iter().any(|site| site.mutants.contains(index));
        sites.iter_mut().for_each(|site| site.mutants.retain(|other| other != index));
        // Arms of different types may each be fine alone.
        if is_new && !error["message"].as_str().is_some_and(|message| message.contains("incompatible types")) {
            unviable.push((*index, error["rendered"].as_str().unwrap_or_default().to_owned()));
        }
        return;
    }
    let around = places.iter().find_map(|(file, offset)| file.sites.iter().find(|(_, range)| range.contains(offset)));
    let nearest = || file.sites.iter().min_by_key(|(_, range)| range.start.abs_diff(*offset));
    if let Some((number, _)) = around.or_else(nearest) {
        sites.iter_mut().filter(|site| site.number == *number).for_each(|site| site.mutants.clear());
    }
}
