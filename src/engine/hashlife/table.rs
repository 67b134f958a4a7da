//! An arena in which equal values get equal numbers.
//!
//! The hash index is our own and not hashbrown's, because HashLife's speed is that of its cache misses:
//! a look-up here touches one line of the index, and that line can be prefetched.

use bytemuck::Pod;

use crate::error::Result;
use crate::kernel::prefetch;
use crate::system::Pages;

pub(super) trait Interned: Pod {
    fn hash(&self) -> u64;

    /// Whether the two are the same square. Memos do not count.
    fn same(&self, other: &Self) -> bool;
}

/// Multiplies, and folds the product's halves together.
#[inline(always)]
pub(super) fn mix(a: u64, b: u64) -> u64 {
    let product = u128::from(a) * u128::from(b);
    product as u64 ^ (product >> 64) as u64
}

pub(super) struct Table<T> {
    /// Number 0 is all zeros, and is not in the index.
    pub(super) values: Pages<T>,
    len: usize,
    /// Open addressing, at most half full. An entry's low bits, as many as address a slot, are a value's
    /// number. The rest are more of its hash, which rules out most other values unseen.
    slots: Pages<u32>,
}

impl<T: Interned> Table<T> {
    pub(super) fn new() -> Result<Self> {
        Ok(Self { values: Pages::zeroed(1)?, len: 1, slots: Pages::zeroed(1)? })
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

    /// Makes room for `more` values, which [`Self::intern`] takes for granted.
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
        const BATCH: usize = 32;
        for start in (1..self.len).step_by(BATCH) {
            let (numbers, mut hashes) = (start..self.len.min(start + BATCH), [0; BATCH]);
            for (hash, value) in hashes.iter_mut().zip(&self.values[numbers.clone()]) {
                *hash = value.hash();
                self.prefetch_slot(*hash);
            }
            for (number, hash) in numbers.zip(hashes) {
                let (mut slot, tag) = self.slot_and_tag(hash);
                while self.slots[slot] != 0 {
                    slot = (slot + 1) & (self.slots.len() - 1);
                }
                self.slots[slot] = tag | number as u32;
            }
        }
    }

    #[inline(always)]
    fn slot_and_tag(&self, hash: u64) -> (usize, u32) {
        let mask = self.slots.len() - 1;
        (hash as usize & mask, (hash >> 32) as u32 & !(mask as u32))
    }

    #[inline(always)]
    pub(super) fn prefetch_slot(&self, hash: u64) {
        prefetch(&self.slots[self.slot_and_tag(hash).0]);
    }

    /// The value that a look-up of `hash` would compare first, or else value 0.
    #[inline(always)]
    pub(super) fn candidate(&self, hash: u64) -> &T {
        let (slot, tag) = self.slot_and_tag(hash);
        let number = (self.slots[slot] ^ tag) as usize;
        &self.values[if number < self.len { number } else { 0 }]
    }

    /// The number of `value`, which must not be all zeros.
    #[inline(always)]
    pub(super) fn intern(&mut self, value: &T, hash: u64) -> u32 {
        let (mut slot, tag) = self.slot_and_tag(hash);
        let mask = self.slots.len() - 1;
        loop {
            let entry = self.slots[slot];
            if entry == 0 {
                let number = self.len;
                (self.values[number], self.slots[slot]) = (*value, tag | number as u32);
                self.len += 1;
                return number as u32;
            }
            let number = entry ^ tag;
            if number as usize <= mask && self.values[number as usize].same(value) {
                return number;
            }
            slot = (slot + 1) & mask;
        }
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
