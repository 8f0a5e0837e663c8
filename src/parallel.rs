//! Spreads work over threads.

use std::sync::atomic::{AtomicUsize, Ordering};

/// Calls `work` on each worker at once, and returns the results in the workers' order.
pub fn each<W: Send, R: Send>(workers: &mut [W], work: impl Fn(&mut W) -> R + Sync) -> Vec<R> {
    std::thread::scope(|scope| {
        let threads: Vec<_> = workers.iter_mut().map(|worker| scope.spawn(|| work(worker))).collect();
        threads
            .into_iter()
            .map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    })
}

/// Each worker takes the next item until none is left. The results are in the items' order.
pub fn map<W: Send, T: Sync, R: Send>(workers: &mut [W], items: &[T], work: impl Fn(&mut W, &T) -> R + Sync) -> Vec<R> {
    assert!(items.is_empty() || !workers.is_empty(), "work needs a worker");
    let next = AtomicUsize::new(0);
    let needed = workers.len().min(items.len());
    let shares = each(&mut workers[..needed], |worker| {
        let indexes = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        indexes.map_while(|index| Some((index, work(worker, items.get(index)?)))).collect::<Vec<_>>()
    });
    let mut results: Vec<_> = shares.into_iter().flatten().collect();
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}

pub fn cpu_count() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// [`map`] on every core, for work that needs no state.
pub fn map_all<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    map(&mut vec![(); cpu_count()], items, |(), item| work(item))
}
