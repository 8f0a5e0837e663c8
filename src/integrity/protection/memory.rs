//! What earlier runs found out about the same base and the same product code.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::interrupt;
use crate::mutation::Coverage;
use crate::record::suite::TestResult;
use crate::store::write_atomically;

/// Mutants are known by their indexes, which the key covers.
#[derive(Default, Serialize, Deserialize)]
pub struct Memory {
    key: String,
    #[serde(skip)]
    file: Option<PathBuf>,
    /// Of the base's tests.
    pub reach: Option<Coverage>,
    /// Those that the base's tests do not kill, or that do not build.
    pub unguarded: BTreeSet<usize>,
    /// The base's tests that fail under the whole test command. Empty where the runner names none.
    pub failing: BTreeMap<usize, Vec<TestResult>>,
    /// Sets of units that kill it with no other, as the base has them.
    pub killers: BTreeMap<usize, Vec<Vec<String>>>,
    /// The units that were edited when only they killed it.
    pub needs: BTreeMap<usize, Vec<String>>,
}

impl Memory {
    pub fn load(file: Option<PathBuf>, key: String) -> Self {
        let stored = file.as_ref().and_then(|file| serde_json::from_slice::<Self>(&fs::read(file).ok()?).ok());
        Self { file, key: key.clone(), ..stored.filter(|stored| stored.key == key).unwrap_or_default() }
    }

    /// Where the accelerated path keeps its likeliest killers.
    pub fn hints(&self) -> Option<PathBuf> {
        self.file.as_ref().map(|file| file.with_extension("hints"))
    }

    pub fn save(&self) {
        if let Some(file) = self.file.as_ref().filter(|_| !interrupt::requested()) {
            // A cache that cannot be written only costs time.
            let _ = write_atomically(file, &serde_json::to_vec(self).expect("plain data"));
        }
    }
}
