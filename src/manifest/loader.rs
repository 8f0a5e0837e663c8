//! Loads the manifest, or fails. Only an absent or empty file is an empty set.

use super::entry::{Invariant, Monotonic, Rule};
use crate::project::{MANIFEST, Project};
use crate::record::SCENARIO_COUNT;
use crate::source::{Source, SourceError};
use crate::text;
use crate::yaml::Document;

/// Where people put the manifest by mistake, and where it would silently count as absent.
const WRONG_PLACES: [&str; 4] = [
    ".ratchet/evals/invariants.yml",
    ".ratchet/evals/invariant.yaml",
    ".ratchet/invariants.yaml",
    ".ratchet/invariants.yml",
];

#[derive(Debug, Default, Clone)]
pub struct Manifest {
    /// In declared order.
    pub invariants: Vec<Invariant>,
    source: Option<Source>,
}

impl Manifest {
    pub fn load(project: &Project) -> Result<Self, SourceError> {
        if let Some(wrong) = WRONG_PLACES.iter().find(|path| project.path(path).exists()) {
            return Err(SourceError::whole_file(
                wrong,
                format!("ratchet does not read this file; rename it to {MANIFEST}"),
            ));
        }
        Source::read(&project.root, MANIFEST)?.map_or(Ok(Self::default()), Self::parse)
    }

    pub fn parse(source: Source) -> Result<Self, SourceError> {
        let mut invariants: Vec<Invariant> = Vec::new();
        for (key, list) in Document::parse(&source)?.root().entries()? {
            if key != "invariants" {
                return Err(list.error(format!(
                    "unknown key; the only one is `invariants`{}",
                    text::suggestion(key, ["invariants"])
                )));
            }
            for (position, node) in (1..).zip(list.items()?) {
                let id = node.value.get("id").and_then(|id| id.as_str());
                let node = node.named(id.map_or(format!("invariant {position}"), |id| format!("invariant `{id}`")));
                let invariant = Invariant::read(&node)?;
                if invariants.iter().any(|earlier| earlier.id == invariant.id) {
                    return Err(node.error_at("id", "duplicate id; give each invariant its own"));
                }
                if let Rule::Monotonic(monotonic) = &invariant.rule
                    && name_is_taken(monotonic, &invariants)
                {
                    return Err(node.error_at("measure", "another measure has this name; choose a new one"));
                }
                invariants.push(invariant);
            }
        }
        Ok(Self { invariants, source: Some(source) })
    }

    pub fn active(&self) -> impl Iterator<Item = &Invariant> {
        self.invariants.iter().filter(|invariant| invariant.active)
    }

    /// The line on which an entry begins.
    pub fn line_of(&self, id: &str) -> Option<usize> {
        let index = self.invariants.iter().position(|invariant| &*invariant.id == id)?;
        let document = Document::parse(self.source.as_ref()?).ok()?;
        document.root().get("invariants")?.items().ok()?.get(index)?.line()
    }
}

/// The baseline keeps one value for each name.
fn name_is_taken(monotonic: &Monotonic, earlier: &[Invariant]) -> bool {
    let Monotonic { measure, produce, direction, .. } = monotonic;
    let clashes = |other: &Invariant| {
        matches!(&other.rule, Rule::Monotonic(other)
            if other.measure == *measure && (other.produce != *produce || other.direction != *direction))
    };
    produce.is_some() && (&**measure == SCENARIO_COUNT || earlier.iter().any(clashes))
}
