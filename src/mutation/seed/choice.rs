//! Which mutants to try within a budget. The same code always gives the same choice.

use std::collections::HashMap;

use crate::mutation::mutant::Mutant;

/// Those that come `first` before the others; among equals, one from each file in turn, and no line twice while
/// another has had none. The result is in the order of the text.
pub fn choose(mut mutants: Vec<Mutant>, budget: usize, first: impl Fn(&Mutant) -> bool) -> Vec<Mutant> {
    // An id is a hash, so this order is as good as a shuffle.
    mutants.sort_by(|a, b| a.id.cmp(&b.id));
    let (mut on_line, mut in_round) = (HashMap::new(), HashMap::new());
    let mut ranked: Vec<_> = (mutants.into_iter())
        .map(|mutant| {
            let (path, later) = (mutant.file.path.clone(), !first(&mutant));
            let round: &mut usize =
                on_line.entry((path.clone(), mutant.file.line_at(mutant.range.start).0)).or_default();
            *round += 1;
            let turn: &mut usize = in_round.entry((path, later, *round)).or_default();
            *turn += 1;
            ((later, *round, *turn), mutant)
        })
        .collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    let mut chosen: Vec<Mutant> = ranked.into_iter().take(budget).map(|(_, mutant)| mutant).collect();
    chosen.sort_by(|a, b| (&a.file.path, a.range.start, &a.id).cmp(&(&b.file.path, b.range.start, &b.id)));
    chosen
}
