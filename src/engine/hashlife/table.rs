//! A hash-consing table: an arena in which equal values get the same number. All threads insert without a
//! lock.
//!
//! ```text
//! numbers   0   1                                          reserved     capacity
//!         +---+---------------+---------------+---------------+------------+
//! values  | 0 | ############# | ######....... | ###.......... |    free    |
//!         +---+---------------+---------------+---------------+------------+
//!               a used-up       thread A's      thread B's        # a published value
//!               id block        id block        id block          . reserved, but unused
//! ```
//!
//! A value's *number* is its position in the arena, and a node's id is its number plus a bit for its table. A
//! thread reserves numbers an [`IdBlock`] at a time, so threads seldom touch the shared counter and write to
//! different parts of the arena. To insert, a thread writes the value at its next number, which no other
//! thread can reach, and then publishes that number in the [`Index`].
//!
//! A published key never changes while threads are at work. Growing and compacting take `&mut self`, so they
//! happen only when no thread is. An insertion into a full table fails with [`Pause::Full`].

use std::hint::select_unpredictable;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicUsize};
use std::time::Instant;

use bytemuck::Zeroable;

use super::pause::Pause;
use super::rebuild::IndexRebuild;
use super::value::TableValue;
use crate::engine::index::{Index, LookupKey, MAX_GROWTH, slots_for};
use crate::error::Result;
use crate::kernel::{prefetch_element, set_bits};
use crate::system::{Pages, Workers};

// The sizes below are judgements, and each comment gives the trade-off.

/// The numbers that a thread reserves at a time. Fewer would mean more contention for the counter, and more
/// would leave more of a small table reserved but unused.
const ID_BLOCK_LEN: usize = 128;
/// The capacity of a new table: a few id blocks, so that a small pattern takes little memory.
const MIN_CAPACITY: usize = 512;
/// A small table grows fourfold, since each growth pauses the step and the memory is negligible. A table is
/// small below this share of the memory limit, kept within these bounds.
const SMALL_SHARE_DIVISOR: usize = 64;
const MIN_SMALL_BYTES: usize = 256 << 10;
const MAX_SMALL_BYTES: usize = 4 << 20;
/// The keys that go through a stage of a look-up together, which must be at most 64. With fewer, their cache
/// misses are not over by the next stage. With more, a short batch gets no overlap.
const PIPELINE_GROUP: usize = 24;

/// One thread's private state for inserting into one table.
#[derive(Default)]
pub(super) struct Inserter {
    pub(super) id_block: IdBlock,
    /// Scratch for [`InternTable::intern_all`]: the hash of each key.
    hashes: Vec<u64>,
}

/// The numbers that one thread has reserved for its next insertions.
#[derive(Default)]
pub(super) struct IdBlock {
    unused: Range<u32>,
    /// Whether other threads may be inserting too, so that publishing needs a compare-and-swap.
    pub(super) is_shared: bool,
}

/// A counter that all threads write. It is padded to two cache lines, which x86 processors fetch as a pair,
/// so that writing it does not evict the fields that every look-up reads.
#[repr(align(128))]
struct PaddedCounter(AtomicUsize);

/// Holds each distinct value once. To *intern* a key is to get its number, inserting the value if it is new.
pub(super) struct InternTable<V> {
    /// The arena. Number 0 has the all-zero key and is not in the index. Numbers that are reserved but unused
    /// have that key too, which is how a rebuild of the index knows to skip them.
    pub(super) values: Pages<V>,
    /// How many numbers have been reserved. It runs past `capacity` when the table fills.
    reserved: PaddedCounter,
    /// How many numbers may be reserved before the table has to grow.
    capacity: usize,
    /// The size of arena below which the table is small.
    small_bytes: usize,
    slots: Pages<AtomicU32>,
    /// What the index lacks after a growth or a compaction. That must be nothing during a look-up.
    rebuild: IndexRebuild,
}

impl<V: TableValue> InternTable<V> {
    /// An empty table, for an engine that may use `memory` bytes.
    pub(super) fn new(memory: usize) -> Result<Self> {
        Ok(Self {
            values: Pages::zeroed(MIN_CAPACITY)?,
            reserved: PaddedCounter(1.into()),
            capacity: MIN_CAPACITY,
            small_bytes: (memory / SMALL_SHARE_DIVISOR).clamp(MIN_SMALL_BYTES, MAX_SMALL_BYTES),
            slots: Pages::zeroed(slots_for(MIN_CAPACITY))?,
            rebuild: IndexRebuild::default(),
        })
    }

    /// How many numbers are in use or reserved.
    pub(super) fn len(&self) -> usize {
        self.reserved.0.load(Relaxed).min(self.capacity)
    }

    fn is_full(&self) -> bool {
        self.len() == self.capacity
    }

    /// The memory in use. A full table counts the index that it will have once it has grown.
    pub(super) fn bytes(&self) -> usize {
        self.len() * size_of::<V>() + slots_for(self.next_capacity()) * size_of::<AtomicU32>()
    }

    /// The capacity after [`Self::grow_if_full`]. A large table grows by a half and by a third in turn.
    pub(super) fn next_capacity(&self) -> usize {
        match self.capacity {
            capacity if !self.is_full() => capacity,
            capacity if capacity * size_of::<V>() < self.small_bytes => MAX_GROWTH * capacity,
            capacity if capacity.is_power_of_two() => capacity + capacity / 2,
            capacity => capacity.next_power_of_two(),
        }
    }

    /// Raises the capacity of a full table. The index may then have to be [rebuilt](Self::rebuild_index).
    pub(super) fn grow_if_full(&mut self) -> Result<()> {
        let len = self.len();
        let capacity = self.next_capacity();
        self.values.resize(self.values.len().max(capacity))?;
        if slots_for(capacity) > self.slots.len() {
            let old_buckets = Index::new(&self.slots).buckets();
            self.slots.resize(slots_for(capacity))?;
            self.rebuild.split_first(old_buckets);
        }
        self.reserved = PaddedCounter(len.into());
        self.capacity = capacity;
        Ok(())
    }

    /// Brings the index up to date, until `deadline`. Returns whether it is complete.
    pub(super) fn rebuild_index(&mut self, workers: Workers, deadline: Option<Instant>) -> bool {
        self.rebuild.run(&Index::new(&self.slots), &self.values, workers, deadline)
    }

    /// The number of `key`, which is inserted if it is new.
    pub(super) fn intern(&self, inserter: &mut Inserter, key: &V::Key) -> Result<u32, Pause> {
        self.find_or_add(&mut inserter.id_block, key, V::hash(key))
    }

    /// Interns a batch of keys, and sets `numbers` to their numbers.
    ///
    /// A look-up costs two cache misses, one in the index and one in the arena, so it has three stages, each
    /// of which prefetches what the next reads. The stages form a software pipeline over groups of keys, so
    /// that one group's misses overlap with the work on two others:
    ///
    /// ```text
    /// turn     0        1        2        3
    /// hash     group 0  group 1  group 2  group 3
    /// guess             group 0  group 1  group 2
    /// check                      group 0  group 1
    /// ```
    #[inline(always)]
    pub(super) fn intern_all(
        &self,
        Inserter { id_block, hashes }: &mut Inserter,
        keys: &[V::Key],
        numbers: &mut Vec<u32>,
    ) -> Result<(), Pause> {
        debug_assert!(self.rebuild.is_done());
        let index = Index::new(&self.slots);
        let values = &self.values[..self.capacity];
        let len = keys.len();
        hashes.resize(hashes.len().max(len), 0);
        numbers.resize(len, 0);
        let hashes = &mut hashes[..len];
        let numbers = &mut numbers[..len];

        let mut hashed = 0;
        let mut guessed = 0;
        let mut checked = 0;
        while checked < len {
            let to_check = checked..guessed;
            let to_guess = guessed..hashed;
            let to_hash = hashed..len.min(hashed + PIPELINE_GROUP);
            checked = guessed;
            guessed = hashed;
            hashed = to_hash.end;

            for i in to_hash {
                hashes[i] = V::hash(&keys[i]);
                index.prefetch(hashes[i]);
            }
            for i in to_guess {
                // A failed guess becomes 0, which is the right number for the all-zero key.
                let guess = index.guess(hashes[i]);
                numbers[i] = select_unpredictable((guess as usize) < values.len(), guess, 0);
                prefetch_element(values, numbers[i] as usize);
            }
            // Wrong guesses cannot be predicted, so they are gathered in a mask without a branch.
            let mut wrong = 0;
            for i in to_check.clone().rev() {
                wrong = 2 * wrong + u64::from(!values[numbers[i] as usize].has_key(&keys[i]));
            }
            for i in set_bits(wrong).map(|offset| to_check.start + offset) {
                numbers[i] = self.find_or_add(id_block, &keys[i], hashes[i])?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn find_or_add(&self, id_block: &mut IdBlock, key: &V::Key, hash: u64) -> Result<u32, Pause> {
        let index = Index::new(&self.slots);
        let values = &self.values[..self.capacity];
        // Comparing the hashes first makes one branch, which is predictable.
        if hash == V::hash(&V::Key::zeroed()) && values[0].has_key(key) {
            return Ok(0);
        }
        let is_shared = id_block.is_shared;
        index.find_or_add(hash, &mut Insertion { table: self, values, id_block, key }, is_shared)
    }

    #[cold]
    fn reserve_id_block(&self) -> Result<Range<u32>, Pause> {
        let start = self.reserved.0.fetch_add(ID_BLOCK_LEN, Relaxed);
        if start >= self.capacity {
            Err(Pause::Full)
        } else {
            Ok(start as u32..(start + ID_BLOCK_LEN).min(self.capacity) as u32)
        }
    }

    /// Slides the values at the numbers `kept`, which must ascend from 0, to the front, and drops the rest.
    ///
    /// `copy(old, new)` moves one value. Afterwards every [`IdBlock`] is invalid, and the index must be
    /// rebuilt.
    pub(super) fn compact(&mut self, kept: impl Iterator<Item = usize>, copy: impl Fn(&V, &V)) {
        let mut len = 0;
        // Internal iteration, because `kept` is a nested iterator.
        kept.for_each(|old| {
            copy(&self.values[old], &self.values[len]);
            len += 1;
        });
        self.capacity = (len + ID_BLOCK_LEN).next_power_of_two().clamp(MIN_CAPACITY, self.capacity);
        self.reserved = PaddedCounter(len.into());
        self.rebuild = IndexRebuild::of_numbers(1..len);
        self.values.clear_from(len);
        // Giving memory back is best effort: if the system refuses, the larger index still serves.
        match Pages::zeroed(slots_for(self.capacity)) {
            Ok(slots) => self.slots = slots,
            Err(_) => self.slots.clear_from(0),
        }
    }
}

/// A key that is being looked up. If it is new, it gets the next number of the thread's id block.
struct Insertion<'a, V: TableValue> {
    table: &'a InternTable<V>,
    values: &'a [V],
    id_block: &'a mut IdBlock,
    key: &'a V::Key,
}

impl<V: TableValue> LookupKey for Insertion<'_, V> {
    type Error = Pause;

    #[inline(always)]
    fn is_at(&self, number: u32) -> bool {
        self.values.get(number as usize).is_some_and(|value| value.has_key(self.key))
    }

    #[inline(always)]
    fn write(&mut self) -> Result<u32, Pause> {
        if self.id_block.unused.is_empty() {
            self.id_block.unused = self.table.reserve_id_block()?;
        }
        self.values[self.id_block.unused.start as usize].fill(self.key);
        Ok(self.id_block.unused.start)
    }

    #[inline(always)]
    fn keep(&mut self) {
        self.id_block.unused.start += 1;
    }

    #[inline(always)]
    fn withdraw(&mut self, number: u32) {
        self.values[number as usize].fill(&V::Key::zeroed());
    }
}

#[cfg(test)]
mod tests {
    use super::super::node::BranchNode;
    use super::*;

    #[test]
    fn threads_that_race_agree_on_every_number() {
        let mut table = InternTable::<BranchNode>::new(0).unwrap();
        table.capacity = 1 << 15;
        table.values = Pages::zeroed(1 << 15).unwrap();
        table.slots = Pages::zeroed(1 << 16).unwrap();
        let keys: Vec<[u32; 4]> = (0..20_000).map(|i| [i / 2, 0, i / 2, 0]).collect();
        let intern_all = || {
            let mut inserter = Inserter::default();
            let mut all = vec![];
            let mut numbers = vec![];
            inserter.id_block.is_shared = true;
            for batch in keys.chunks(7) {
                table.intern_all(&mut inserter, batch, &mut numbers).unwrap();
                all.extend_from_slice(&numbers);
            }
            all
        };
        let found = std::thread::scope(|scope| {
            [(); 8].map(|()| scope.spawn(intern_all)).map(|thread| thread.join().unwrap())
        });
        assert!(found.iter().all(|numbers| *numbers == found[0]));
        assert!(keys.iter().zip(&found[0]).all(|(key, &number)| table.values[number as usize].has_key(key)));
        assert_eq!(table.values.iter().filter(|value| !value.has_key(&[0; 4])).count(), 9_999);
    }
}
