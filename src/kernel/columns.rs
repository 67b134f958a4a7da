//! How a row of any width is dealt out to the bits of its words.
//!
//! Bit b of word i is cell i of strip b. The first strips are one cell longer than the rest, so the
//! last word has spare bits. Those repeat the next strip's first cell, like the two ghost words that
//! flank the row.

use super::Kernel;
use super::simd::Simd;
use super::vector::{Lanes, Vector};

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
        for band in 0..S::BANDS {
            self.seal_band(simd, row, band);
        }
    }

    #[inline(always)]
    fn seal_band<S: Simd>(self, simd: S, row: &mut [Lanes], band: usize) {
        let (long, used) = (low_bits(self.long_strips), low_bits(self.strips));
        let (short, wrap, top) = (used & !long, u64::from(self.wraps), self.strips as u32 - 1);
        let (first, last) = (Vector::load(simd, &row[1], band), Vector::load(simd, &row[self.words], band));
        let (west, east) = match (self.long_strips, self.wraps) {
            (64, true) => (last << 1 | last >> 63, first >> 1 | first << 63),
            (64, false) => (last << 1, first >> 1),
            _ => {
                let ends = last & long | Vector::load(simd, &row[self.words - 1], band) & short;
                let east = (first & used) >> 1 | (first & wrap) << top;
                (last & long | east & short).store(&mut row[self.words], band);
                (ends << 1 | ends >> top & wrap, east)
            }
        };
        west.store(&mut row[0], band);
        east.store(&mut row[self.words + 1], band);
    }

    /// As [`Self::seal`], after an edit.
    pub(crate) fn reseal(self, kernel: &Kernel, row: &mut [Lanes]) {
        with_simd!(kernel.vectors, simd => self.seal(simd, row))
    }

    /// Fills `row` from `plain`, a row of the same stride in which word i holds cells 64i to 64i + 63.
    pub(crate) fn deal(self, kernel: &Kernel, plain: &[Lanes], row: &mut [Lanes]) {
        with_simd!(kernel.vectors, simd => {
            for (group, band) in self.squares(simd) {
                let mut square = [Vector::splat(simd, 0); 64];
                for (strip, cells) in square.iter_mut().enumerate().take(self.strips) {
                    let x = self.start(strip) + 64 * group;
                    let (word, shift) = (x / 64, x as u32 % 64);
                    *cells = Vector::load(simd, &plain[word], band) >> shift
                        | Vector::load(simd, &plain[word + 1], band) << 1 << (63 - shift);
                }
                transpose_bits(&mut square);
                for (word, cells) in row[1 + 64 * group..=self.words].iter_mut().zip(&square) {
                    cells.store(word, band);
                }
            }
            self.seal(simd, row);
        })
    }

    /// The reverse of [`Self::deal`].
    pub(crate) fn collect(self, kernel: &Kernel, row: &[Lanes], plain: &mut [Lanes]) {
        plain.fill(Lanes::default());
        with_simd!(kernel.vectors, simd => {
            for (group, band) in self.squares(simd) {
                let mut square = [Vector::splat(simd, 0); 64];
                for (index, cells) in (1 + 64 * group..=self.words).zip(&mut square) {
                    *cells = Vector::load(simd, &row[index], band) & self.cells_at(index);
                }
                transpose_bits(&mut square);
                for (strip, &cells) in square.iter().enumerate().take(self.strips) {
                    let x = self.start(strip) + 64 * group;
                    let (word, shift) = (x / 64, x as u32 % 64);
                    for (lanes, part) in plain[word..].iter_mut().zip([cells << shift, cells >> 1 >> (63 - shift)]) {
                        (Vector::load(simd, lanes, band) | part).store(lanes, band);
                    }
                }
            }
        })
    }

    /// Each group of 64 words in each band.
    #[inline(always)]
    fn squares<S: Simd>(self, _: S) -> impl Iterator<Item = (usize, usize)> {
        (0..self.words.div_ceil(64) * S::BANDS).map(|i| (i / S::BANDS, i % S::BANDS))
    }

    /// The live cells in each lane of a row.
    pub(crate) fn populations(self, kernel: &Kernel, row: &[Lanes]) -> [u64; 8] {
        with_simd!(kernel.vectors, _simd => {
            let mut totals = [0; 8];
            for (index, words) in (1..=self.words).zip(&row[1..]) {
                for (total, word) in totals.iter_mut().zip(words.0) {
                    *total += u64::from((word & self.cells_at(index)).count_ones());
                }
            }
            totals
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
fn transpose_bits<S: Simd>(square: &mut [Vector<S>; 64]) {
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
