//! What a hash-consing table needs from the values in it.
//!
//! Values are made of atomics so that threads can share them in safe code. Relaxed accesses are enough for
//! their keys, because the hash index orders the writing of a value before any other thread reads it.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use bytemuck::{Pod, Zeroable};

use crate::engine::hashing::{GOLDEN_RATIO, folded_multiply};

/// A value that can be hash-consed.
pub(super) trait TableValue: Zeroable + Sync {
    /// The contents that identify a value: two values with equal keys are the same value.
    type Key: Pod;

    fn key(&self) -> Self::Key;
    /// Whether this value has `key`. It is the innermost test of a look-up, so it must neither branch nor
    /// call.
    fn has_key(&self, key: &Self::Key) -> bool;
    /// Overwrites this value with a new one that has `key`.
    fn fill(&self, key: &Self::Key);
    fn hash(key: &Self::Key) -> u64;
}

/// Plain data, such as a leaf, in an even number of words.
pub(super) type AtomicWords<const N: usize> = [AtomicU64; N];

impl<const N: usize> TableValue for AtomicWords<N> {
    type Key = [u64; N];

    #[inline(always)]
    fn key(&self) -> [u64; N] {
        let mut words = [0; N];
        for (word, stored) in words.iter_mut().zip(self) {
            *word = stored.load(Relaxed);
        }
        words
    }

    #[inline(always)]
    fn has_key(&self, key: &[u64; N]) -> bool {
        self.iter().zip(key).fold(0, |differs, (stored, word)| differs | (stored.load(Relaxed) ^ word)) == 0
    }

    #[inline(always)]
    fn fill(&self, key: &[u64; N]) {
        for (stored, &word) in self.iter().zip(key) {
            stored.store(word, Relaxed);
        }
    }

    #[inline(always)]
    fn hash(words: &[u64; N]) -> u64 {
        const { assert!(N.is_multiple_of(2)) };
        // Each word has its own seed, so that its position counts. The seeds are successive powers, which
        // fold to constants, and no product waits for another.
        let mut sum = 0u64;
        let mut seed = GOLDEN_RATIO;
        for [first, second] in words.as_chunks().0 {
            sum = sum.wrapping_add(folded_multiply(first ^ seed, second ^ seed.wrapping_mul(GOLDEN_RATIO)));
            seed = seed.wrapping_mul(GOLDEN_RATIO).wrapping_mul(GOLDEN_RATIO);
        }
        folded_multiply(sum, GOLDEN_RATIO)
    }
}
