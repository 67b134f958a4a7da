//! The lock-free hash index of a table: it maps the hash of a key to the number of the value with that key.
//!
//! A memoising engine runs at the speed of its cache misses, which is why this is not a general hash map. A
//! look-up here usually touches one cache line of the index, and that line can be prefetched.
//!
//! The index uses open addressing with linear probing, and is at most half full. With 2^k slots, a slot
//! holds:
//!
//! ```text
//!  31          k     k-1     k-2               0
//! +-------------+-----------+-------------------+
//! |     tag     | displaced | number of a value |      or 0 if the slot is vacant
//! +-------------+-----------+-------------------+
//! ```
//!
//! The low bits of a key's hash choose its *home* bucket. The *tag* is the next bits, and rules out most
//! other values without loading them. A slot outside its home bucket is marked as *displaced*. XORing a slot
//! with the wanted tag and mark tests and decodes it at once: that leaves the number if they match, and
//! otherwise something of at least 2^(k-1), which is *out of range* for the table.
//!
//! When the index doubles, the lowest bit of a tag becomes the top bit of the bucket. So a bucket is split
//! as in linear hashing, in one sequential pass that loads no value. Only the few displaced slots, whose
//! home is not known, have to be hashed again.
//!
//! While threads are at work, a slot changes only once, from vacant to filled. Two threads that insert the
//! same key therefore probe the same filled slots and race for the same vacant one. One compare-and-swap
//! wins, and the loser searches again and finds the winner's value. The swap is a release and each probe an
//! acquire, so a thread that sees a number also sees its value. The test below checks this with the model
//! checker loom.

use std::ops::Range;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{self, Acquire, Relaxed, Release};

use crate::kernel::prefetch;

/// The slots in a bucket. A search starts at a bucket's first slot, and [`Index::guess`] compares all its
/// slots at once. The size is a judgement: more slots make each guess dearer, and fewer make more guesses
/// miss.
const BUCKET: usize = 4;
/// An index grows by at most this factor at a time.
pub(super) const MAX_GROWTH: usize = 4;

/// An atomic word. It is a trait so that loom's atomics can stand in for the processor's.
pub(super) trait Slot {
    fn load(&self, order: Ordering) -> u32;
    fn store(&self, new: u32, order: Ordering);
    fn compare_exchange(&self, old: u32, new: u32, success: Ordering) -> bool;

    /// Replaces `old` with `new`, and returns whether the word held `old`. Unless the word `is_shared` with
    /// other threads, a plain store saves the cost of a compare-and-swap.
    #[inline(always)]
    fn exchange(&self, old: u32, new: u32, is_shared: bool) -> bool {
        // A swap that fails would still take the cache line away from the other cores.
        if self.load(Relaxed) != old {
            return false;
        }
        if is_shared {
            self.compare_exchange(old, new, Release)
        } else {
            self.store(new, Relaxed);
            true
        }
    }
}

macro_rules! impl_slot {
    ($atomic:ty) => {
        impl Slot for $atomic {
            #[inline(always)]
            fn load(&self, order: Ordering) -> u32 {
                self.load(order)
            }

            #[inline(always)]
            fn store(&self, new: u32, order: Ordering) {
                self.store(new, order);
            }

            #[inline(always)]
            fn compare_exchange(&self, old: u32, new: u32, success: Ordering) -> bool {
                self.compare_exchange(old, new, success, Relaxed).is_ok()
            }
        }
    };
}

impl_slot!(AtomicU32);
#[cfg(test)]
impl_slot!(loom::sync::atomic::AtomicU32);

/// The number of slots that keeps the index of `capacity` values at most half full.
pub(super) fn slots_for(capacity: usize) -> usize {
    (2 * capacity).next_power_of_two()
}

/// A table's slots, viewed as buckets.
pub(super) struct Index<'a, S>(&'a [[S; BUCKET]]);

/// A key that one thread is looking up, with access to the values of the table.
///
/// It is a trait so that loom can check [`Index::find_or_add`] on a model of a table.
pub(super) trait LookupKey {
    type Error;

    /// Whether the value at `number` has the key. The number is either published or out of range.
    fn is_at(&self, number: u32) -> bool;
    /// Writes the key at a number that this thread has reserved, and returns that number.
    fn write(&mut self) -> Result<u32, Self::Error>;
    /// Marks the number that was just written as used, because it has been published.
    fn keep(&mut self);
    /// Erases what was written at `number`, because another thread won the slot.
    fn withdraw(&mut self, number: u32);
}

/// The outcome of a search.
pub(super) enum Found<'a, S> {
    Number(u32),
    Vacancy(Vacancy<'a, S>),
}

/// The vacant slot where an absent key belongs, unless another thread fills it first.
pub(super) struct Vacancy<'a, S> {
    slot: &'a S,
    /// The key's tag, with the mark if the slot is displaced.
    tag: u32,
}

impl<S: Slot> Vacancy<'_, S> {
    /// Publishes the value that has been written at `number`. Returns false if another thread has filled the
    /// slot, in which case the search must be repeated.
    #[inline(always)]
    pub(super) fn take(self, number: u32, is_shared: bool) -> bool {
        debug_assert!(number != 0 && number & self.tag == 0);
        self.slot.exchange(0, self.tag | number, is_shared)
    }
}

impl<'a, S: Slot> Index<'a, S> {
    #[inline(always)]
    pub(super) fn new(slots: &'a [S]) -> Self {
        debug_assert!(slots.len().is_power_of_two());
        let buckets = slots.as_chunks().0;
        // This lets the compiler drop the bounds checks on masked hashes.
        assert!(!buckets.is_empty());
        Self(buckets)
    }

    #[inline(always)]
    fn bucket(&self, hash: u64) -> usize {
        hash as usize & (self.0.len() - 1)
    }

    /// The bits of `hash` above those of its bucket, in their place in a slot.
    #[inline(always)]
    fn tag(&self, hash: u64) -> u32 {
        (hash as usize & !(self.0.len() - 1)).wrapping_mul(BUCKET) as u32
    }

    /// The bit that marks a displaced slot in an index of so many `buckets`.
    #[inline(always)]
    fn displaced_mark(buckets: usize) -> u32 {
        (BUCKET * buckets / 2) as u32
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, hash: u64) {
        prefetch(&self.0[self.bucket(hash)][0]);
    }

    /// The likely number of the key with `hash`, found without a branch: a number in the key's first bucket
    /// whose tag matches. If there is none, the guess is 0 or out of range. The caller must check the value.
    #[inline(always)]
    pub(super) fn guess(&self, hash: u64) -> u32 {
        let tag = self.tag(hash);
        // A matching tag cancels the high bits, so the minimum picks a match.
        self.0[self.bucket(hash)].iter().fold(u32::MAX, |least, slot| least.min(slot.load(Acquire) ^ tag))
    }

    /// Probes until `is_key` accepts a number or a slot is vacant. `is_key` must refuse numbers out of range.
    #[inline(always)]
    pub(super) fn search(&self, hash: u64, is_key: impl Fn(u32) -> bool) -> Found<'a, S> {
        let mut tag = self.tag(hash);
        let mut bucket = self.bucket(hash);
        let displaced_mark = Self::displaced_mark(self.0.len());

        // Most searches are for a new key whose home has room. Which slot is vacant cannot be predicted, so
        // it is found by counting. If another thread fills a slot meanwhile, taking the vacancy fails.
        let home = &self.0[bucket];
        let filled: usize = home.iter().map(|slot| usize::from(slot.load(Acquire) != 0)).sum();
        let is_tag_absent = self.guess(hash) >= displaced_mark;
        if is_tag_absent & (filled < BUCKET) {
            return Found::Vacancy(Vacancy { slot: &home[filled], tag });
        }

        loop {
            for slot in &self.0[bucket] {
                match slot.load(Acquire) {
                    0 => return Found::Vacancy(Vacancy { slot, tag }),
                    entry if is_key(entry ^ tag) => return Found::Number(entry ^ tag),
                    _ => {}
                }
            }
            tag |= displaced_mark;
            bucket = (bucket + 1) & (self.0.len() - 1);
        }
    }

    /// Splits these `buckets` of an index that had `old_buckets`, and has been extended with vacant slots.
    ///
    /// The displaced slots are emptied, and their numbers are appended to `displaced`. They must be added
    /// again once every old bucket has been split. Threads may split different buckets at once.
    pub(super) fn split(&self, buckets: Range<usize>, old_buckets: usize, displaced: &mut Vec<u32>) {
        let growth = self.0.len() / old_buckets;
        debug_assert!(growth <= MAX_GROWTH && buckets.end <= old_buckets);
        let old_mark = Self::displaced_mark(old_buckets);
        let tag_shift = old_mark.ilog2() + 1;
        for old_bucket in buckets {
            let mut entries = [0; BUCKET];
            for (entry, slot) in entries.iter_mut().zip(&self.0[old_bucket]) {
                *entry = slot.load(Relaxed);
                slot.store(0, Relaxed);
            }
            // The slots filled so far in each of the buckets that this one splits into.
            let mut filled = [0; MAX_GROWTH];
            for entry in entries {
                if entry & old_mark != 0 {
                    displaced.push(entry & (old_mark - 1));
                    continue;
                }
                // A vacant slot is copied too, to save a branch. It lands on a vacant one.
                let part = (entry >> tag_shift) as usize & (growth - 1);
                let new_entry = entry ^ ((part as u32) << tag_shift);
                self.0[old_bucket + part * old_buckets][filled[part]].store(new_entry, Relaxed);
                filled[part] += usize::from(entry != 0);
            }
        }
    }

    pub(super) fn buckets(&self) -> usize {
        self.0.len()
    }

    /// Publishes a value that is known to differ from all the others. So no keys are compared.
    #[inline(always)]
    pub(super) fn add_distinct(&self, hash: u64, number: u32, is_shared: bool) {
        while let Found::Vacancy(vacancy) = self.search(hash, |_| false) {
            if vacancy.take(number, is_shared) {
                break;
            }
        }
    }

    /// The number of `key`, which is inserted if it is new.
    #[inline(always)]
    pub(super) fn find_or_add<K: LookupKey>(
        &self,
        hash: u64,
        key: &mut K,
        is_shared: bool,
    ) -> Result<u32, K::Error> {
        loop {
            let vacancy = match self.search(hash, |number| key.is_at(number)) {
                Found::Number(number) => return Ok(number),
                Found::Vacancy(vacancy) => vacancy,
            };
            let number = key.write()?;
            if vacancy.take(number, is_shared) {
                key.keep();
                return Ok(number);
            }
            // Another thread took the slot, perhaps for the same key.
            key.withdraw(number);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::convert::Infallible;

    use loom::sync::Arc;
    use loom::sync::atomic::AtomicU32;

    use super::*;

    const HASH: u64 = 7 << 20;

    /// A key of one word, with one spare number.
    struct Word<'a> {
        values: &'a [AtomicU32],
        key: u32,
        spare: u32,
    }

    impl LookupKey for Word<'_> {
        type Error = Infallible;

        fn is_at(&self, number: u32) -> bool {
            let key = self.values.get(number as usize).map(|value| value.load(Relaxed));
            assert_ne!(key, Some(0), "a published number has its value");
            key == Some(self.key)
        }

        fn write(&mut self) -> Result<u32, Infallible> {
            self.values[self.spare as usize].store(self.key, Relaxed);
            Ok(self.spare)
        }

        fn keep(&mut self) {}

        fn withdraw(&mut self, number: u32) {
            self.values[number as usize].store(0, Relaxed);
        }
    }

    fn intern([slots, values]: &[[AtomicU32; 2 * BUCKET]; 2], key: u32, spare: u32) -> u32 {
        let index = Index::new(slots);
        let mut word = Word { values, key, spare };
        let guess = index.guess(HASH);
        if word.is_at(guess) { guess } else { index.find_or_add(HASH, &mut word, true).unwrap() }
    }

    #[test]
    fn a_split_index_finds_every_number() {
        let mut random = fastrand::Rng::with_seed(1);
        for (count, growth) in [(32, 2), (32, MAX_GROWTH), (4096, 2), (4096, MAX_GROWTH)] {
            let hashes: Vec<u64> = (0..count).map(|_| random.u64(..)).collect();
            let add =
                |index: &Index<_>, number: u32| index.add_distinct(hashes[number as usize], number, false);
            let mut slots = Vec::new();
            slots.resize_with(slots_for(count), std::sync::atomic::AtomicU32::default);
            let old_buckets = Index::new(&slots).buckets();
            (1..count as u32).for_each(|number| add(&Index::new(&slots), number));

            slots.resize_with(growth * slots.len(), Default::default);
            let index = Index::new(&slots);
            let mut displaced = Vec::new();
            index.split(0..old_buckets, old_buckets, &mut displaced);
            assert!(count < 4096 || (1..count / 8).contains(&displaced.len()));
            displaced.into_iter().for_each(|number| add(&index, number));

            assert_eq!(slots.iter().filter(|slot| slot.load(Relaxed) != 0).count(), count - 1);
            for (number, &hash) in (0..).zip(&hashes).skip(1) {
                assert!(matches!(index.search(hash, |found| found == number), Found::Number(_)));
            }
        }
    }

    #[test]
    fn in_every_interleaving_equal_keys_get_equal_numbers() {
        for keys in [[5, 5], [5, 6]] {
            loom::model(move || {
                let table = Arc::new([(); 2].map(|()| [0; 2 * BUCKET].map(AtomicU32::new)));
                let shared = table.clone();
                let other = loom::thread::spawn(move || intern(&shared, keys[1], 2));
                let numbers = [intern(&table, keys[0], 1), other.join().unwrap()];
                assert_eq!(numbers[0] == numbers[1], keys[0] == keys[1]);
                assert_eq!(numbers.map(|number| table[1][number as usize].load(Relaxed)), keys);
            });
        }
    }
}
