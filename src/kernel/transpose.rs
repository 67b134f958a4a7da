//! The transpose of a matrix of bits, which turns packed cells into bit-sliced ones and back.

use super::simd::Simd;
use super::vector::Vector;

/// Transposes a 64 x 64 matrix of bits in each lane.
///
/// This is the recursive method of *Hacker's Delight*: swap the two off-diagonal quarters of the matrix, then
/// those of each quarter, and so on down to single bits.
#[inline(always)]
pub(super) fn transpose_bits<S: Simd>(matrix: &mut [Vector<S>; 64]) {
    // The mask selects the lower half of every run of 2 * `side` bits.
    let mut mask = u64::from(u32::MAX);
    for side in [32u32, 16, 8, 4, 2, 1] {
        for rows in matrix.chunks_exact_mut(2 * side as usize) {
            let (upper, lower) = rows.split_at_mut(side as usize);
            for (upper, lower) in upper.iter_mut().zip(lower) {
                let difference = ((*upper >> side) ^ *lower) & mask;
                *upper ^= difference << side;
                *lower ^= difference;
            }
        }
        mask ^= mask << (side / 2);
    }
}
