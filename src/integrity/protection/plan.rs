//! Which mutants to try, and in what order. The same change always gives the same plan, whatever is cached.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};

use super::touched::{Standing, Touched};
use crate::manifest::Budget;
use crate::mutation::{Coverage, Mutant};

/// Each costs a whole run, and few hang on one test.
const MOST_CONSTANTS: usize = 6;

#[derive(Debug, Default)]
pub struct Plan {
    /// For the tests that reach them.
    pub quick: Vec<usize>,
    /// For the whole test command.
    pub whole: Vec<usize>,
    /// How many there were to choose from.
    pub out_of: usize,
    /// What some edited test reaches is not known, so they come from all the code.
    pub is_blind: bool,
}

/// How many units of each standing reach a mutant.
type Counts = [usize; 4];

impl Plan {
    /// `urgent` are sets of mutants of which some must be tried.
    pub fn new(
        mutants: &[Mutant],
        reach: &Coverage,
        touched: &Touched,
        urgent: &[&BTreeSet<usize>],
        budget: Budget,
    ) -> Self {
        let mut counts = vec![Counts::default(); mutants.len()];
        let alone = |name: &String| reach.alone.get(name).filter(|_| touched.needs_reach_alone(name));
        // An edited test that fails alone may check what any test before it has computed.
        let relied_on = reach.units.iter().rposition(|(name, _)| alone(name) == Some(&None)).unwrap_or(0);
        for (position, (name, reached)) in reach.units.iter().enumerate() {
            let standing = touched.of_unit(name);
            let standing = if position < relied_on { standing.min(Standing::Exposed) } else { standing };
            let cached = alone(name).into_iter().flatten().flatten();
            reached.iter().chain(cached).for_each(|index| counts[*index][standing as usize] += 1);
        }
        let by = |index: usize, standing: Standing| counts[index][standing as usize];
        let rank = |wanted: &dyn Fn(usize) -> bool| {
            ranked(mutants, (0..mutants.len()).filter(|index| wanted(*index)), |index| {
                let others = by(index, Standing::Exposed) + by(index, Standing::Untouched);
                let rarity = (by(index, Standing::Edited) == 0, (others + 1).ilog2());
                (rarity, Reverse(touched.mentions(&mutants[index])))
            })
        };
        let is_direct = |index| by(index, Standing::Edited) + by(index, Standing::Exposed) > 0;
        let mut quick = rank(&is_direct);
        let first: HashSet<usize> =
            urgent.iter().flat_map(|set| quick.iter().filter(|index| set.contains(index)).take(2)).copied().collect();
        quick.sort_by_key(|index| !first.contains(index));

        let reaching = reach.units.iter().filter(|(_, reached)| !reached.is_empty()).map(|(name, _)| &**name);
        let is_blind = quick.is_empty() || !touched.is_covered_by(reaching);
        let files: HashSet<&str> = quick.iter().map(|index| &*mutants[*index].file.path).collect();
        let may_be_reached = |index| !reach.watched.contains(&index) || by(index, Standing::Unknown) > 0;
        // No reach is known for a constant, or for what runs on import.
        let is_constant = |index: usize| {
            let Mutant { function, file, .. } = &mutants[index];
            let is_near = function.is_empty() || touched.mentions(&mutants[index]) > 0;
            may_be_reached(index) && is_near && files.contains(&*file.path)
        };
        let mut whole = rank(&|index| !is_direct(index) && (is_blind || is_constant(index)));
        whole.sort_by_key(|index| (Reverse(touched.mentions(&mutants[*index])), !may_be_reached(*index)));

        let out_of = quick.len() + whole.len();
        // Where the runner cannot run a part of the suite, every mutant costs a whole run.
        let is_divisible = reach.units.iter().all(|(name, _)| !name.is_empty());
        let most = if is_divisible { budget.with_reach } else { budget.whole_runs };
        let share = if is_blind { budget.whole_runs } else { MOST_CONSTANTS };
        whole.truncate(share.min(most - quick.len().min(most - most / 10)));
        quick.truncate(most - whole.len());
        Self { quick, whole, out_of, is_blind }
    }
}

/// By `key`; among equals, no line twice while another has had none, and the subtlest fault of a line first.
pub fn ranked<K: Ord>(
    mutants: &[Mutant],
    indexes: impl Iterator<Item = usize>,
    key: impl Fn(usize) -> K,
) -> Vec<usize> {
    let mut indexes: Vec<usize> = indexes.collect();
    // An id is a hash, so this order is as good as a shuffle.
    indexes.sort_by_key(|index| (mutants[*index].operator != "boundary", &mutants[*index].id));
    let mut rounds = HashMap::new();
    let mut keyed = Vec::new();
    for index in indexes {
        let Mutant { file, range, .. } = &mutants[index];
        let round: &mut usize = rounds.entry((&file.path, file.line_at(range.start).0)).or_default();
        *round += 1;
        keyed.push(((key(index), *round), index));
    }
    keyed.sort_by(|(a, _), (b, _)| a.cmp(b));
    keyed.into_iter().map(|(_, index)| index).collect()
}
