//! What the baseline remembers of an invariant's mutants, lined up with the code as it is now.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use super::mutant::Mutant;
use crate::record::{Baseline, Excuse, KnownMutant};

/// By present id.
#[derive(Debug, Default)]
pub struct Known(pub BTreeMap<String, KnownMutant>);

impl Known {
    /// The remembered mutants that are among `present`, or None for an agent's, which cannot be listed.
    pub fn line_up(baseline: Option<&Baseline>, invariant: &str, present: Option<&[Mutant]>, root: &Path) -> Self {
        let remembered: HashMap<&str, &KnownMutant> =
            baseline.iter().flat_map(|baseline| baseline.mutants_of(invariant)).collect();
        let (staying, moved): (Vec<_>, Vec<_>) =
            remembered.iter().partition(|(_, known)| root.join(&known.path).exists());
        let Some(present) = present else {
            return Self(staying.into_iter().map(|(id, known)| ((*id).to_owned(), (*known).clone())).collect());
        };
        let mut moved: HashMap<&str, &KnownMutant> =
            moved.into_iter().map(|(_, known)| (&*known.fingerprint, *known)).collect();
        let follow = |mutant: &Mutant| {
            let known = remembered.get(&*mutant.id).copied().or_else(|| moved.remove(&*mutant.fingerprint))?;
            Some((mutant.id.clone(), KnownMutant { path: mutant.file.path.clone(), ..known.clone() }))
        };
        Self(present.iter().filter_map(follow).collect())
    }

    /// Why a survivor does not count. `line_changed` is None outside git.
    pub fn excuse(&self, id: &str, line_changed: Option<bool>) -> Option<Excuse> {
        match self.0.get(id) {
            Some(known) => known.survived.then_some(Excuse::Known),
            None => (line_changed == Some(false)).then_some(Excuse::Old),
        }
    }
}
