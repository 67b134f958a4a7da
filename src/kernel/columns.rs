//! How a row of any width is dealt out to the bits of its words.
//!
//! Bit b of word i is cell i of strip b. The first strips are one cell longer than the rest, so the
//! last word has spare bits. Those repeat the next strip's first cell, like the two ghost words that
//! flank the row.

use fearless_simd::{prelude::*, u64x8};

use super::{Kernel, Lanes};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Columns {
    /// Words in a row, without the ghosts.
    words: usize,
    /// 64, unless the row is narrower than that.
    strips: usize,
    /// How many strips have a cell in the last word.
    long_strips: usize,
    wraps: bool,
}

/// A word whose lowest `count` bits are set, for 1 to 64.
#[inline(always)]
fn low_bits(count: usize) -> u64 {
    u64::MAX >> (64 - count)
}

impl Columns {
    pub(crate) fn new(width: usize, wraps: bool) -> Self {
        let (words, strips) = (width.div_ceil(64), width.min(64));
        Self { words, strips, long_strips: width - strips * (words - 1), wraps }
    }

    /// Vectors in a row, ghosts included.
    #[inline(always)]
    pub(crate) fn stride(self) -> usize {
        self.words + 2
    }

    /// The x of a strip's first cell.
    #[inline(always)]
    fn start(self, strip: usize) -> usize {
        strip * (self.words - 1) + strip.min(self.long_strips)
    }

    /// The index in the row, and the bit, of cell `x`.
    pub(crate) fn place(self, x: usize) -> (usize, usize) {
        match x.checked_sub(self.long_strips * self.words) {
            None => (1 + x % self.words, x / self.words),
            Some(x) => (1 + x % (self.words - 1), self.long_strips + x / (self.words - 1)),
        }
    }

    /// The bits at `index` in the row that are cells of their own.
    #[inline(always)]
    fn cells_at(self, index: usize) -> u64 {
        if index == self.words { low_bits(self.long_strips) } else { u64::MAX }
    }

    /// Brings the ghosts and the spare bits in line with the cells.
    #[inline(always)]
    pub(super) fn seal<S: Simd>(self, simd: S, row: &mut [Lanes]) {
        let (long, used) = (low_bits(self.long_strips), low_bits(self.strips));
        let (short, wrap, top) = (used & !long, u64::from(self.wraps), self.strips as u32 - 1);
        let first = u64x8::load_array(simd, row[1].0);
        let last = u64x8::load_array(simd, row[self.words].0);
        if self.long_strips == 64 {
            let (west, east) = match self.wraps {
                true => (last << 1u32 | last >> 63u32, first >> 1u32 | first << 63u32),
                false => (last << 1u32, first >> 1u32),
            };
            (row[0].0, row[self.words + 1].0) = (*west, *east);
            return;
        }
        let ends = last & long | u64x8::load_array(simd, row[self.words - 1].0) & short;
        let east = (first & used) >> 1u32 | (first & wrap) << top;
        row[0].0 = *(ends << 1u32 | ends >> top & wrap);
        row[self.words].0 = *(last & long | east & short);
        row[self.words + 1].0 = *east;
    }

    /// As [`Self::seal`], after an edit.
    pub(crate) fn reseal(self, kernel: &Kernel, row: &mut [Lanes]) {
        with_simd!(kernel.vectors, simd => self.seal(simd, row))
    }

    /// Fills `row` from `plain`, a row of the same stride in which word i holds cells 64i to 64i + 63.
    pub(crate) fn deal(self, kernel: &Kernel, plain: &[Lanes], row: &mut [Lanes]) {
        with_simd!(kernel.vectors, simd => {
            for (group, words) in row[1..=self.words].chunks_mut(64).enumerate() {
                let mut square = [u64x8::splat(simd, 0); 64];
                for (strip, cells) in square.iter_mut().enumerate().take(self.strips) {
                    let x = self.start(strip) + 64 * group;
                    let (word, shift) = (x / 64, x as u32 % 64);
                    *cells = u64x8::load_array(simd, plain[word].0) >> shift
                        | u64x8::load_array(simd, plain[word + 1].0) << 1u32 << (63 - shift);
                }
                transpose_bits(&mut square);
                for (word, cells) in words.iter_mut().zip(square) {
                    word.0 = *cells;
                }
            }
            self.seal(simd, row);
        })
    }

    /// The reverse of [`Self::deal`].
    pub(crate) fn collect(self, kernel: &Kernel, row: &[Lanes], plain: &mut [Lanes]) {
        plain.fill(Lanes::default());
        with_simd!(kernel.vectors, simd => {
            for (group, words) in row[1..=self.words].chunks(64).enumerate() {
                let mut square = [u64x8::splat(simd, 0); 64];
                for (i, word) in words.iter().enumerate() {
                    square[i] = u64x8::load_array(simd, word.0) & self.cells_at(1 + 64 * group + i);
                }
                transpose_bits(&mut square);
                for (strip, &cells) in square.iter().enumerate().take(self.strips) {
                    let x = self.start(strip) + 64 * group;
                    let (word, shift) = (x / 64, x as u32 % 64);
                    plain[word].0 = *(u64x8::load_array(simd, plain[word].0) | cells << shift);
                    plain[word + 1].0 =
                        *(u64x8::load_array(simd, plain[word + 1].0) | cells >> 1u32 >> (63 - shift));
                }
            }
        })
    }

    /// The live cells in each lane of a row.
    pub(crate) fn populations(self, kernel: &Kernel, row: &[Lanes]) -> [u64; 8] {
        with_simd!(kernel.vectors, simd => {
            let last = u64x8::load_array(simd, row[self.words].0) & self.cells_at(self.words);
            let mut total = last.count_ones();
            for word in &row[1..self.words] {
                total += u64x8::load_array(simd, word.0).count_ones();
            }
            *total
        })
    }

    /// The least and greatest x in a row of single words, without ghosts.
    pub(crate) fn extent(self, words: &[u64]) -> Option<(usize, usize)> {
        let occupied = words.iter().enumerate().map(|(i, word)| (i, word & self.cells_at(i + 1)));
        occupied
            .filter(|&(_, word)| word != 0)
            .map(|(i, word)| {
                (self.start(word.trailing_zeros() as usize) + i, self.start(word.ilog2() as usize) + i)
            })
            .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
    }
}

/// Transposes a 64 x 64 square of bits in each lane, by swapping ever smaller corner blocks.
#[inline(always)]
fn transpose_bits<S: Simd>(square: &mut [u64x8<S>; 64]) {
    let mut mask = u64::from(u32::MAX);
    for side in [32u32, 16, 8, 4, 2, 1] {
        for rows in square.chunks_exact_mut(2 * side as usize) {
            let (upper, lower) = rows.split_at_mut(side as usize);
            for (upper, lower) in upper.iter_mut().zip(lower) {
                let swapped = (*upper >> side ^ *lower) & mask;
                *upper ^= swapped << side;
                *lower ^= swapped;
            }
        }
        mask ^= mask << (side / 2);
    }
}
