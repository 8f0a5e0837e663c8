//! The bench, for mutants that other tests are known to kill, and that are therefore compiled.

use super::bench::{Bench, Untrusted};
use super::mutant::Mutant;
use super::oracle::Trial;

impl Bench<'_> {
    /// Like [`Bench::try_all`], but code that the tests never load gives survivors.
    pub fn try_compiled(&mut self, mutants: &[Mutant]) -> Result<Vec<Option<Trial>>, Untrusted> {
        let mut trials = vec![None; mutants.len()];
        self.try_each(mutants, &Vec::from_iter(0..mutants.len()), &mut trials, &|_, _| false)?;
        self.run_due_controls()?;
        Ok(trials)
    }
}
