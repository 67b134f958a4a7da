//! The horizontal layout of a dense board: which bit of which word holds each cell of a row.
//!
//! A row is cut into 64 strips, and bit b of every word belongs to strip b. Consecutive cells of a strip lie
//! in consecutive words, so a cell's left and right neighbours are the same bit of the words on either side.
//! With words of 4 bits instead of 64, the cells of a row of width 10 would be:
//!
//! ```text
//!            index:   0       1   2   3       4
//!                   ghost                   ghost
//!  bit 0 (long)      (e)      0   1   2      (3)
//!  bit 1 (long)      (2)      3   4   5      (6)
//!  bit 2 (short)     (5)      6   7  (8)     (8)
//!  bit 3 (short)     (7)      8   9  (e)     (e)
//! ```
//!
//! The cells in brackets are *ghosts*: copies that give the ends of each strip their neighbours. `e` is the
//! cell beyond an edge, which is dead, or else the cell at the other end if the row wraps. Unless the width
//! is a multiple of the strips, the later strips are one cell short, and their bits of the last word are
//! ghosts too.
//!
//! Whatever changes a row's cells must update its ghosts before the row is stepped.
//!
//! Each word here is one lane of a [`Lanes`], so every operation treats eight rows at once.

use super::simd::Simd;
use super::vector::{Lanes, Vector};
use super::{Kernel, low_bits};

/// How the rows of one width are cut into strips.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Columns {
    /// The number of words in a row, without the two ghost words.
    words: usize,
    /// The number of strips, which is 64 unless the row has fewer cells than that.
    strips: usize,
    /// How many strips have a cell in the last word.
    long_strips: usize,
    /// Whether the row's two ends are neighbours.
    wraps: bool,
}

impl Columns {
    pub(crate) fn new(width: usize, wraps: bool) -> Self {
        let words = width.div_ceil(64);
        let strips = width.min(64);
        Self { words, strips, long_strips: width - strips * (words - 1), wraps }
    }

    /// The number of vectors in a row, without the two ghost vectors.
    pub(crate) fn words(self) -> usize {
        self.words
    }

    /// The number of vectors in a row, ghosts included.
    #[inline(always)]
    pub(crate) fn stride(self) -> usize {
        self.words + 2
    }

    /// The x of a strip's first cell.
    #[inline(always)]
    pub(super) fn start(self, strip: usize) -> usize {
        strip * (self.words - 1) + strip.min(self.long_strips)
    }

    /// Where cell `x` is stored: the index of its word in the row, and its bit in that word.
    pub(crate) fn locate(self, x: usize) -> (usize, usize) {
        // The long strips come first. Index 0 is a ghost word.
        match x.checked_sub(self.long_strips * self.words) {
            None => (1 + x % self.words, x / self.words),
            Some(x) => (1 + x % (self.words - 1), self.long_strips + x / (self.words - 1)),
        }
    }

    /// A mask of the bits of the word at `index` that are real cells and not ghosts.
    #[inline(always)]
    pub(super) fn cells_at(self, index: usize) -> u64 {
        if index == self.words { low_bits(self.long_strips) } else { u64::MAX }
    }

    /// Updates the ghosts of `row` from its cells.
    #[inline(always)]
    pub(super) fn fill_ghosts<S: Simd>(self, simd: S, row: &mut [Lanes]) {
        for register in 0..S::REGISTERS_PER_GROUP {
            self.fill_ghosts_in_register(simd, row, register);
        }
    }

    #[inline(always)]
    fn fill_ghosts_in_register<S: Simd>(self, simd: S, row: &mut [Lanes], register: usize) {
        let long = low_bits(self.long_strips);
        let used = low_bits(self.strips);
        let short = used & !long;
        let wrap = u64::from(self.wraps);
        let last_strip = self.strips as u32 - 1;
        let first = Vector::load(simd, &row[1], register);
        let last = Vector::load(simd, &row[self.words], register);
        // A strip's west ghost is the last cell of the strip one bit lower, and its east ghost is the first
        // cell of the strip one bit higher. With 64 strips of equal length, that is a rotation or a shift.
        let (west, east) = match (self.long_strips, self.wraps) {
            (64, true) => (last << 1 | last >> 63, first >> 1 | first << 63),
            (64, false) => (last << 1, first >> 1),
            _ => {
                // A short strip ends one word early, so its east ghost belongs in the last word.
                let ends = (last & long) | (Vector::load(simd, &row[self.words - 1], register) & short);
                let east = ((first & used) >> 1) | ((first & wrap) << last_strip);
                ((last & long) | (east & short)).store(&mut row[self.words], register);
                let west = (ends << 1) | ((ends >> last_strip) & wrap);
                (west, east)
            }
        };
        west.store(&mut row[0], register);
        east.store(&mut row[self.words + 1], register);
    }

    /// The whole of a row of one word: its west ghost, its cells and its east ghost.
    #[inline(always)]
    pub(super) fn with_ghosts<S: Simd>(self, word: Vector<S>) -> [Vector<S>; 3] {
        debug_assert_eq!(self.words, 1);
        let wrap = u64::from(self.wraps);
        let last_strip = self.strips as u32 - 1;
        let cells = word & low_bits(self.strips);
        [(cells << 1) | ((cells >> last_strip) & wrap), cells, (cells >> 1) | ((cells & wrap) << last_strip)]
    }

    /// Updates the ghosts of `row` after an edit: [`Self::fill_ghosts`] for callers outside the kernel.
    pub(crate) fn refresh_ghosts(self, kernel: &Kernel, row: &mut [Lanes]) {
        with_simd!(kernel.instruction_set, simd => self.fill_ghosts(simd, row))
    }

    /// The number of live cells in each lane of a row.
    pub(crate) fn populations(self, kernel: &Kernel, row: &[Lanes]) -> [u64; 8] {
        with_simd!(kernel.instruction_set, _simd => {
            let mut totals = [0; 8];
            for (index, words) in (1..=self.words).zip(&row[1..]) {
                for (total, word) in totals.iter_mut().zip(words.0) {
                    *total += u64::from((word & self.cells_at(index)).count_ones());
                }
            }
            totals
        })
    }

    /// The least and the greatest x of a live cell in `words`, one lane of a row without its ghost words.
    pub(crate) fn extent(self, words: &[u64]) -> Option<(usize, usize)> {
        let occupied = words.iter().enumerate().map(|(i, word)| (i, word & self.cells_at(i + 1)));
        occupied
            .filter(|&(_, word)| word != 0)
            .map(|(i, word)| {
                let first_strip = word.trailing_zeros() as usize;
                let last_strip = word.ilog2() as usize;
                (self.start(first_strip) + i, self.start(last_strip) + i)
            })
            .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
    }
}
