//! The transpose of a matrix of bits, which turns packed cells into bit-sliced ones and back.

use super::simd::Simd;
use super::vector::Vector;

/// Transposes a 64 x 64 matrix of bits in each lane.
///
/// This is the recursive method of *Hacker's Delight*: swap the two off-diagonal quarters of the matrix, then
/// those of each quarter, and so on down to single bits. The six stages may come in any order. They are taken
/// three at a time, on eight rows that stay in registers meanwhile.
#[inline(always)]
pub(super) fn transpose_bits<S: Simd>(simd: S, matrix: &mut [S::Raw; 64]) {
    for first in 0..8 {
        three_stages::<S, 8>(simd, matrix, first);
    }
    for first in 0..8 {
        three_stages::<S, 1>(simd, matrix, 8 * first);
    }
}

/// Transposes eight matrices of 8 x 8 bits in each lane, each of which is the same byte of all the rows.
#[inline(always)]
pub(super) fn transpose_bytes<S: Simd>(rows: &mut [Vector<S>; 8]) {
    swap_quarters::<S, 1, 1>(rows);
    swap_quarters::<S, 1, 2>(rows);
    swap_quarters::<S, 1, 4>(rows);
}

/// The stages for quarters of side `GAP`, twice that and four times that, on eight rows that lie `GAP` apart.
#[inline(always)]
fn three_stages<S: Simd, const GAP: usize>(simd: S, matrix: &mut [S::Raw; 64], first: usize) {
    let mut rows = [Vector::splat(simd, 0); 8];
    for (i, row) in rows.iter_mut().enumerate() {
        row.raw = matrix[first + GAP * i];
    }
    swap_quarters::<S, GAP, 1>(&mut rows);
    swap_quarters::<S, GAP, 2>(&mut rows);
    swap_quarters::<S, GAP, 4>(&mut rows);
    for (i, row) in rows.iter().enumerate() {
        matrix[first + GAP * i] = row.raw;
    }
}

/// One stage, for quarters of side `GAP * APART`. It exchanges bits between each row and that `APART` later.
#[inline(always)]
fn swap_quarters<S: Simd, const GAP: usize, const APART: usize>(rows: &mut [Vector<S>; 8]) {
    let side = (GAP * APART) as u32;
    // The lower half of every run of 2 * `side` bits: 0x5555..., 0x3333..., 0x0f0f... and so on.
    let mask = u64::MAX / ((1 << side) + 1);
    for upper in 0..8 {
        if upper & APART == 0 {
            let lower = upper + APART;
            let difference = ((rows[upper] >> side) ^ rows[lower]) & mask;
            rows[upper] ^= difference << side;
            rows[lower] ^= difference;
        }
    }
}
