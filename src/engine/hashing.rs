//! Hash functions for the engines' own tables, whose keys are a few words that no user chooses directly.

/// 2^64 divided by the golden ratio, the usual multiplier of Fibonacci hashing.
pub(super) const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;

/// Mixes two words as wyhash does, by XORing the halves of their 128-bit product.
#[inline(always)]
pub(super) fn folded_multiply(a: u64, b: u64) -> u64 {
    let product = u128::from(a) * u128::from(b);
    product as u64 ^ (product >> 64) as u64
}

#[inline(always)]
pub(super) fn hash_pair([first, second]: [u64; 2]) -> u64 {
    /// Any constant with well-mixed bits would serve, if it differs from the first word's.
    const SECOND_SEED: u64 = 0xd1b5_4a32_d192_ed03;
    // The seeds keep a word of zeros from making the whole product zero.
    folded_multiply(first ^ GOLDEN_RATIO, second ^ SECOND_SEED)
}
