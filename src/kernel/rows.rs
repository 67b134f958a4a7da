//! One generation of Life on the caller's own array, in which each cell is a whole `bool`, integer or float.
//!
//! Each row is packed into bits on the stack, stepped by the circuit, and unpacked over the old values.
//! The `array` module explains why that makes the step safe to do in place.

use std::ops::Range;

use super::circuit::{LifeCircuit, SummedLine};
use super::packing::{ArrayCell, pack, unpack};
use super::simd::{InstructionSet, Simd};
use super::vector::Vector;

/// The most columns that are stepped at once. A wider array is cut into vertical strips.
///
/// The value is a judgement. The four packed rows take 8 KiB of stack, which every call clears, so a larger
/// value would slow small arrays. It must be a multiple of 512, the cells in the widest register.
pub(crate) const STRIP_WIDTH: usize = 16_384;
const STRIP_WORDS: usize = STRIP_WIDTH / 64;

/// One row of a strip as bits, with an extra word at each end for the cell just outside the strip.
type PackedRow = [u64; STRIP_WORDS + 2];

/// The caller's array, however its rows are stored.
pub(crate) trait ArrayRows<T> {
    /// The width that every row should have, and the number of rows.
    fn size(&mut self) -> (usize, usize);

    fn row(&mut self, y: usize) -> &mut [T];
}

impl InstructionSet {
    /// Whether every row is `width` values of 0 or 1.
    pub(crate) fn is_board<T: ArrayCell>(
        self,
        rows: &mut impl ArrayRows<T>,
        width: usize,
        height: usize,
    ) -> bool {
        with_simd!(self, _simd => {
            // From the bottom up, so that the top rows are still in the cache when the step begins.
            for y in (0..height).rev() {
                let row = rows.row(y);
                if row.len() != width || !T::are_cells(row) {
                    return false;
                }
            }
            true
        })
    }

    /// Advances one strip: the cells in `columns` of every row. Strips must be stepped from left to right.
    ///
    /// `saved_column` has a bit for each row. On entry it holds the old cells just left of the strip, and on
    /// return the old cells of a full strip's last column. It may be empty if the array has only one strip.
    pub(crate) fn step_strip<T: ArrayCell>(
        self,
        rows: &mut impl ArrayRows<T>,
        height: usize,
        columns: Range<usize>,
        saved_column: &mut [u64],
    ) {
        with_simd!(self, simd => {
            // Rows are packed one further ahead than they are needed: a vector load stalls if the
            // words under it have only just been stored.
            let mut packed = [[0; STRIP_WORDS + 2]; 4];
            let [mut above, mut middle, mut below, mut incoming] = packed.each_mut();
            for y in 0..height + 2 {
                if y >= height {
                    // The cells below the array are dead.
                    incoming[..columns.len().div_ceil(64) + 2].fill(0);
                } else {
                    let row = rows.row(y);
                    // The cell just right of the strip is still old, so it is read from the array.
                    let end = row.len().min(columns.end + 1);
                    pack(simd, &row[columns.start..], end - columns.start, &mut incoming[1..]);
                    if let Some(saved) = saved_column.get_mut(y / 64) {
                        let bit = y % 64;
                        incoming[0] = (*saved >> bit) << 63;
                        let last_cell = incoming[STRIP_WORDS] >> 63;
                        *saved = (*saved & !(1 << bit)) | (last_cell << bit);
                    }
                }
                if y >= 2 {
                    step_row(simd, [above, middle, below], &mut rows.row(y - 2)[columns.clone()]);
                }
                let oldest = above;
                above = middle;
                middle = below;
                below = incoming;
                incoming = oldest;
            }
        })
    }
}

/// Writes the next state of the packed row `middle` to `cells`.
#[inline(always)]
fn step_row<S: Simd, T: ArrayCell>(simd: S, [above, middle, below]: [&PackedRow; 3], cells: &mut [T]) {
    for (i, cells) in cells.chunks_mut(64 * S::LANES).enumerate() {
        let behind = line(simd, above, i).sum;
        let here = line(simd, middle, i);
        let ahead = line(simd, below, i).sum;
        let next = LifeCircuit::next(behind, here, ahead);
        unpack(simd, next.words(), cells);
    }
}

/// Reads and sums register number `index` of a packed row.
#[inline(always)]
fn line<S: Simd>(simd: S, row: &PackedRow, index: usize) -> SummedLine<S> {
    let words = &row[S::LANES * index..][..S::LANES + 2];
    // A shift does not cross lanes, so the bit that enters each lane comes from a load that is one word off.
    let before = Vector::from_words(simd, words);
    let after = Vector::from_words(simd, &words[2..]);
    let cells = Vector::from_words(simd, &words[1..]);
    SummedLine::new([(cells << 1) | (before >> 63), cells, (cells >> 1) | (after << 63)])
}
