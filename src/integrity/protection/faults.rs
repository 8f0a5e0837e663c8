//! The mutants that can be put to both the base's tests and the new ones.

use std::collections::HashMap;
use std::path::Path;

use crate::integrity::edits::Edits;
use crate::integrity::trial::Under;
use crate::manifest::Suite;
use crate::mutation::seed::{Sources, Wanted, seed};
use crate::mutation::{Mutant, SourceFile};
use crate::parallel;
use crate::suite::{Part, TestFiles};

/// The same faults in the same order, as they stand under each set of tests.
#[derive(Default)]
pub struct Faults {
    pub old: Vec<Mutant>,
    pub new: Vec<Mutant>,
}

impl Faults {
    /// Every mutant of the product as it is now.
    pub fn of_the_product(root: &Path, suite: &Suite, edits: &Edits) -> Vec<Mutant> {
        let files = TestFiles::of(suite);
        let is_test = |path: &String| {
            let part = edits.get(path).and_then(|edit| edit.part).or_else(|| files.part(path));
            matches!(part, Some(Part::Test | Part::RunnerConfig))
        };
        let mut paths = Wanted::new(root, &[], &[]).list();
        paths.retain(|path| !is_test(path));
        parallel::map_all(&Sources::read(root, &paths).seedable, seed).into_iter().flatten().collect()
    }

    /// Keeps those that the code under the base's tests has too.
    pub fn pair(mutants: Vec<Mutant>, edits: &Edits, under: Under) -> Self {
        let mut faults = Self::default();
        for of_file in mutants.chunk_by(|a, b| a.file.path == b.file.path) {
            let path = &of_file[0].file.path;
            let content = edits.get(path).map(|edit| if under == Under::NewCode { &edit.replayed } else { &edit.base });
            let old = match content {
                Some(content) => seed(&SourceFile::new(path, content.clone().unwrap_or_default())),
                None => of_file.to_vec(),
            };
            let mut old: HashMap<String, Mutant> = old.into_iter().map(|mutant| (mutant.id.clone(), mutant)).collect();
            for (old, new) in of_file.iter().filter_map(|new| Some((old.remove(&new.id)?, new))) {
                faults.old.push(old);
                faults.new.push(new.clone());
            }
        }
        faults
    }
}

pub fn pick(mutants: &[Mutant], indexes: &[usize]) -> Vec<Mutant> {
    indexes.iter().map(|index| mutants[*index].clone()).collect()
}
