//! Brings a table's index up to date, in rounds that share the threads and can stop at a deadline.
//!
//! After a growth, the old buckets are split, and then the values that were displaced are added again. After
//! a compaction, the index is empty and every value is added.

use std::ops::Range;
use std::sync::atomic::AtomicU32;
use std::time::Instant;

use bytemuck::Zeroable;

use super::value::TableValue;
use crate::engine::index::Index;
use crate::kernel::prefetch_element;
use crate::system::Workers;

// The sizes below are judgements, and each comment gives the trade-off.

/// The buckets or values that one thread handles before the clock is read. More would overrun a deadline
/// further, and fewer would start and join the threads more often. It is also one huge page of buckets, so
/// that no two threads wait for the same fresh page.
const ITEMS_PER_ROUND: usize = 1 << 17;
/// Fewer buckets or values than this are not worth waking another thread.
const MIN_ITEMS_PER_THREAD: usize = 1 << 14;
/// The values whose slots are prefetched together: enough for their cache misses to overlap, and few enough
/// that the lines are still cached when they are written.
const PREFETCHED_VALUES: usize = 64;

/// The work that an index still needs, in the order in which it is done.
#[derive(Default)]
pub(super) struct IndexRebuild {
    /// The old buckets that have not been split. The range ends at the size of the old index.
    unsplit: Range<usize>,
    /// The numbers that splitting has taken out of the index.
    displaced: Vec<u32>,
    /// The numbers that a compaction has left out of the index.
    missing: Range<usize>,
}

impl IndexRebuild {
    /// The work to add the values at these `numbers` to an empty index.
    pub(super) fn of_numbers(numbers: Range<usize>) -> Self {
        Self { missing: numbers, ..Self::default() }
    }

    /// Notes that the index has grown from `old_buckets`.
    pub(super) fn split_first(&mut self, old_buckets: usize) {
        debug_assert!(self.unsplit.is_empty());
        self.unsplit = 0..old_buckets;
    }

    pub(super) fn is_done(&self) -> bool {
        self.unsplit.is_empty() && self.displaced.is_empty() && self.missing.is_empty()
    }

    /// Works until `deadline`, for at least one round. Returns whether the index is complete.
    pub(super) fn run<V: TableValue>(
        &mut self,
        index: &Index<AtomicU32>,
        values: &[V],
        workers: Workers,
        deadline: Option<Instant>,
    ) -> bool {
        while !self.is_done() {
            if !self.unsplit.is_empty() {
                self.split_some(index, workers);
            } else if !self.displaced.is_empty() {
                // They are taken from the back, so that the rest need not move.
                let len = self.displaced.len();
                let mut left = 0..len;
                add_values(index, values, take_round(&mut left, workers), |i| self.displaced[len - 1 - i]);
                self.displaced.truncate(left.len());
                self.displaced.shrink_to_fit();
            } else {
                add_values(index, values, take_round(&mut self.missing, workers), |i| i as u32);
            }
            if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                break;
            }
        }
        self.is_done()
    }

    fn split_some(&mut self, index: &Index<AtomicU32>, workers: Workers) {
        let old_buckets = self.unsplit.end;
        let shares = take_round(&mut self.unsplit, workers);
        let mut jobs: Vec<_> = shares.into_iter().map(|buckets| (buckets, Vec::new())).collect();
        Workers::for_each(&mut jobs, &|(buckets, displaced)| {
            index.split(buckets.clone(), old_buckets, displaced);
        });
        self.displaced.extend(jobs.into_iter().flat_map(|(_, displaced)| displaced));
    }
}

/// Takes one round's items from the front of `items`, as a share for each thread that is worth using.
fn take_round(items: &mut Range<usize>, workers: Workers) -> Vec<Range<usize>> {
    let threads = workers.limited_by_work(items.len(), MIN_ITEMS_PER_THREAD).count();
    let per_thread = items.len().div_ceil(threads).min(ITEMS_PER_ROUND);
    let take_share = |_| {
        let start = items.start;
        items.start = items.end.min(start + per_thread);
        start..items.start
    };
    (0..threads).map(take_share).collect()
}

/// Adds the value at `number_of(i)` to the index for each `i` of each share, with a thread for each share.
fn add_values<V: TableValue>(
    index: &Index<AtomicU32>,
    values: &[V],
    mut shares: Vec<Range<usize>>,
    number_of: impl Fn(usize) -> u32 + Sync,
) {
    let is_shared = shares.len() > 1;
    Workers::for_each(&mut shares, &|share| {
        for start in share.clone().step_by(PREFETCHED_VALUES) {
            let numbers = (start..share.end.min(start + PREFETCHED_VALUES)).map(&number_of);
            for number in numbers.clone() {
                prefetch_element(values, number as usize);
            }
            let mut hashes = [None; PREFETCHED_VALUES];
            for (hash, number) in hashes.iter_mut().zip(numbers.clone()) {
                let value = &values[number as usize];
                let is_used = !value.has_key(&V::Key::zeroed());
                *hash = is_used.then(|| V::hash(&value.key()));
                index.prefetch(hash.unwrap_or(0));
            }
            for (number, hash) in numbers.zip(hashes) {
                let Some(hash) = hash else { continue };
                index.add_distinct(hash, number, is_shared);
            }
        }
    });
}
