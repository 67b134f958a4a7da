//! An arena in which equal values get equal numbers.
//!
//! The hash index is our own and not hashbrown's, because HashLife's speed is that of its cache misses:
//! a look-up here touches one line of the index, and that line can be prefetched.

use bytemuck::{Pod, Zeroable};

use crate::error::Result;
use crate::kernel::prefetch;
use crate::system::Pages;

pub(super) trait Interned: Pod {
    /// What makes two values the same square.
    type Key: Pod;

    fn new(key: &Self::Key) -> Self;
    fn key(&self) -> &Self::Key;
    fn hash(key: &Self::Key) -> u64;
}

/// Multiplies, and folds the product's halves together.
#[inline(always)]
pub(super) fn mix(a: u64, b: u64) -> u64 {
    let product = u128::from(a) * u128::from(b);
    product as u64 ^ (product >> 64) as u64
}

/// Equality without a branch or a call.
#[inline(always)]
fn same<K: Pod>(a: &K, b: &K) -> bool {
    let words =
        |key| bytemuck::bytes_of::<K>(key).as_chunks().0.iter().map(|&bytes| u64::from_ne_bytes(bytes));
    words(a).zip(words(b)).fold(0, |differs, (a, b)| differs | a ^ b) == 0
}

/// Makes `positions` those of the wanted items. Which they are is a coin toss, so there is no branch.
#[inline]
pub(super) fn positions_where<T>(
    items: &[T],
    positions: &mut Vec<u32>,
    is_wanted: impl Fn(usize, &T) -> bool,
) {
    positions.resize(items.len(), 0);
    let (slots, mut count) = (&mut positions[..], 0);
    for (i, item) in items.iter().enumerate() {
        slots[count] = i as u32;
        count += usize::from(is_wanted(i, item));
    }
    positions.truncate(count);
}

pub(super) struct Table<T> {
    /// Number 0 is all zeros, and is not in the index.
    pub(super) values: Pages<T>,
    len: usize,
    /// Open addressing, at most half full. An entry's low bits, as many as address a slot, are a value's
    /// number. The rest are more of its hash, which rules out most other values unseen.
    slots: Pages<u32>,
    /// The hashes of a batch, and the positions of the keys that were not found at first sight.
    hashes: Vec<u64>,
    strays: Vec<u32>,
}

/// The first slot for a hash, and the high bits of its entry.
#[inline(always)]
fn slot_and_tag(slots: &[u32], hash: u64) -> (usize, u32) {
    let mask = slots.len() - 1;
    (hash as usize & mask, (hash >> 32) as u32 & !(mask as u32))
}

impl<T: Interned> Table<T> {
    pub(super) fn new() -> Result<Self> {
        Ok(Self {
            values: Pages::zeroed(1)?,
            len: 1,
            slots: Pages::zeroed(1)?,
            hashes: Vec::new(),
            strays: Vec::new(),
        })
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    fn slots_for(len: usize) -> usize {
        (2 * len).next_power_of_two()
    }

    /// The memory in use once there is room for `more` values.
    pub(super) fn bytes_with(&self, more: usize) -> usize {
        let slots = Self::slots_for(self.len + more).max(self.slots.len());
        (self.len + more) * size_of::<T>() + slots * size_of::<u32>()
    }

    /// Makes room for `more` values, which interning takes for granted.
    pub(super) fn reserve(&mut self, more: usize) -> Result<()> {
        self.values.reserve(self.len + more)?;
        let wanted = Self::slots_for(self.len + more);
        if wanted > self.slots.len() {
            self.slots = Pages::zeroed(wanted)?;
            self.fill_index();
        }
        Ok(())
    }

    fn fill_index(&mut self) {
        const BATCH: usize = 64;
        let slots = &mut *self.slots;
        for start in (1..self.len).step_by(BATCH) {
            let (numbers, mut places) = (start..self.len.min(start + BATCH), [(0, 0); BATCH]);
            for (place, value) in places.iter_mut().zip(&self.values[numbers.clone()]) {
                *place = slot_and_tag(slots, T::hash(value.key()));
                prefetch(&slots[place.0]);
            }
            for (number, (mut slot, tag)) in numbers.zip(places) {
                while slots[slot] != 0 {
                    slot = (slot + 1) & (slots.len() - 1);
                }
                slots[slot] = tag | number as u32;
            }
        }
    }

    pub(super) fn intern(&mut self, key: &T::Key) -> u32 {
        self.find_or_add(key, T::hash(key))
    }

    /// Makes `numbers` the number of each key. Each pass starts the loads that the next one needs.
    #[inline(always)]
    pub(super) fn intern_all(&mut self, keys: &[T::Key], numbers: &mut Vec<u32>) {
        let (slots, values) = (&*self.slots, &self.values[..self.len]);
        let mask = slots.len() - 1;
        let (slots, hashes) = (&slots[..=mask], &mut self.hashes);
        hashes.resize(hashes.len().max(keys.len()), 0);
        numbers.resize(keys.len(), 0);
        for (hash, key) in hashes.iter_mut().zip(keys) {
            *hash = T::hash(key);
            prefetch(&slots[slot_and_tag(slots, *hash).0]);
        }
        for (number, &hash) in numbers.iter_mut().zip(&*hashes) {
            // The first of two slots whose tag matches, or else 0, which the empty square then matches.
            let (slot, tag) = slot_and_tag(slots, hash);
            let found = (slots[slot] ^ tag).min(slots[(slot + 1) & mask] ^ tag);
            *number = std::hint::select_unpredictable((found as usize) < values.len(), found, 0);
            prefetch(&values[*number as usize]);
        }
        let guesses = &numbers[..keys.len()];
        positions_where(keys, &mut self.strays, |i, key| !same(values[guesses[i] as usize].key(), key));
        for stray in 0..self.strays.len() {
            let i = self.strays[stray] as usize;
            numbers[i] = self.find_or_add(&keys[i], self.hashes[i]);
        }
    }

    #[inline(always)]
    fn find_or_add(&mut self, key: &T::Key, hash: u64) -> u32 {
        if same(key, &T::Key::zeroed()) {
            return 0;
        }
        let (slots, values) = (&mut *self.slots, &mut *self.values);
        let (mut slot, tag) = slot_and_tag(slots, hash);
        while slots[slot] != 0 {
            let number = slots[slot] ^ tag;
            if (number as usize) < self.len && same(values[number as usize].key(), key) {
                return number;
            }
            slot = (slot + 1) & (slots.len() - 1);
        }
        let number = self.len as u32;
        (values[self.len], slots[slot]) = (T::new(key), tag | number);
        self.len += 1;
        number
    }

    /// Keeps the values with the given numbers, which ascend from 0, and numbers them afresh.
    pub(super) fn compact(&mut self, kept: impl Iterator<Item = usize>, update: impl Fn(T) -> T) {
        self.len = 0;
        for number in kept {
            self.values[self.len] = update(self.values[number]);
            self.len += 1;
        }
        // Giving memory back is best effort: if the system refuses, the larger arrays still serve.
        let _ = self.values.resize(self.len);
        match Pages::zeroed(Self::slots_for(self.len)) {
            Ok(slots) => self.slots = slots,
            Err(_) => self.slots.fill(0),
        }
        self.fill_index();
    }
}
