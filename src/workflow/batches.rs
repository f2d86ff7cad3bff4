//! Parallel work on a long list, a few items at a time.

use rayon::prelude::*;

/// A thread that waits for polars takes on more items meanwhile. Without a bound, that overflows its stack.
const AT_ONCE: usize = 16;

/// The results come in order, and a batch is worked on only once its first result is asked for.
pub(super) fn in_batches<'a, T: Sync, U: Send>(
    items: &'a [T],
    work: impl Fn(&'a T) -> U + Sync,
) -> impl Iterator<Item = U> {
    items.chunks(AT_ONCE).flat_map(move |batch| batch.par_iter().map(&work).collect::<Vec<_>>())
}
