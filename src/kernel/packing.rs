//! Converts between the caller's cells, each a whole `bool`, integer or float, and bits.
//!
//! Cells are packed in *lines* of equal length, such as the rows of a board. Each line begins a new word.
//! Cell x of a line becomes bit `x % 64` of its word `x / 64`, and the bits past its end are 0.

use std::slice::{ChunksExact, ChunksExactMut};

use bytemuck::Zeroable;

use super::low_bits;
use super::simd::{InstructionSet, Simd};

/// A value that stands for a cell. It is `pub` only so that it can seal a public trait.
#[allow(unreachable_pub)]
pub trait ArrayCell: Copy + From<bool> + Zeroable + Send + Sync + std::fmt::Debug {
    /// Whether every value is 0 or 1.
    #[doc(hidden)]
    fn are_cells(values: &[Self]) -> bool;

    /// Converts a value that is 0 or 1 to a byte.
    #[doc(hidden)]
    fn cell_byte(self) -> u8;
}

// Neither `are_cells` stops at the first bad value, so that the compiler can vectorise it.
macro_rules! array_cells {
    ($($integer:ty),*; $($float:ty),*) => {
        $(impl ArrayCell for $integer {
            #[inline(always)]
            fn are_cells(values: &[Self]) -> bool {
                values.iter().fold(Self::from(true), |bits, &value| bits | value) == Self::from(true)
            }

            #[inline(always)]
            fn cell_byte(self) -> u8 {
                self as u8
            }
        })*
        $(impl ArrayCell for $float {
            #[inline(always)]
            fn are_cells(values: &[Self]) -> bool {
                values.iter().fold(true, |all, &value| all & ((value == 0.0) | (value == 1.0)))
            }

            #[inline(always)]
            fn cell_byte(self) -> u8 {
                u8::from(self != 0.0)
            }
        })*
    };
}

array_cells!(bool, i8, u8, i16, u16, i32, u32, i64, u64; f32, f64);

impl InstructionSet {
    /// Packs lines of `length` cells. Returns false, having packed nothing, if a value is neither 0 nor 1.
    pub(crate) fn pack_lines<T: ArrayCell>(self, cells: &[T], length: usize, words: &mut [u64]) -> bool {
        with_simd!(self, simd => {
            if !T::are_cells(cells) {
                return false;
            }
            // Lines of one word get a copy of the loop in which that is a constant.
            match length.div_ceil(64) {
                1 => pack_each(simd, cells, length.min(64), words.chunks_exact_mut(1)),
                line_words => pack_each(simd, cells, length, words.chunks_exact_mut(line_words)),
            }
            true
        })
    }

    /// The reverse of [`Self::pack_lines`].
    pub(crate) fn unpack_lines<T: ArrayCell>(self, words: &[u64], length: usize, cells: &mut [T]) {
        with_simd!(self, simd => match length.div_ceil(64) {
            1 => unpack_each(simd, words.chunks_exact(1), length, cells),
            line_words => unpack_each(simd, words.chunks_exact(line_words), length, cells),
        })
    }
}

#[inline(always)]
fn pack_each<S: Simd, T: ArrayCell>(simd: S, mut cells: &[T], length: usize, lines: ChunksExactMut<u64>) {
    for line in lines {
        pack(simd, cells, length, line);
        cells = &cells[length..];
    }
}

#[inline(always)]
fn unpack_each<S: Simd, T: ArrayCell>(simd: S, lines: ChunksExact<u64>, length: usize, mut cells: &mut [T]) {
    for line in lines {
        // Whole words are the fastest to write. The next line overwrites what runs past this one.
        match cells.get_mut(..64 * line.len()) {
            Some(whole_words) => unpack(simd, line, whole_words),
            None => unpack(simd, line, &mut cells[..length]),
        }
        cells = &mut cells[length..];
    }
}

/// Packs the first `length` of `cells`. It may read those after them, which must also be 0 or 1.
#[inline(always)]
pub(super) fn pack<S: Simd, T: ArrayCell>(simd: S, cells: &[T], length: usize, words: &mut [u64]) {
    let (whole, rest) = cells[..length].as_chunks::<64>();
    for (word, cells) in words.iter_mut().zip(whole) {
        *word = to_bits(simd, cells);
    }
    if !rest.is_empty() {
        // A read of exactly 64 cells is several times as fast as one of a variable number.
        words[whole.len()] = match cells[64 * whole.len()..].first_chunk::<64>() {
            Some(ahead) => to_bits(simd, ahead) & low_bits(rest.len()),
            None => to_bits(simd, rest),
        };
    }
}

/// Packs up to 64 cells into a word.
#[inline(always)]
fn to_bits<S: Simd, T: ArrayCell>(simd: S, cells: &[T]) -> u64 {
    let mut bytes = [0; 64];
    for (byte, &cell) in bytes.iter_mut().zip(cells) {
        *byte = cell.cell_byte();
    }
    simd.pack(bytes)
}

/// Fills `cells` from the bits of `words`.
#[inline(always)]
pub(super) fn unpack<S: Simd, T: ArrayCell>(simd: S, words: &[u64], cells: &mut [T]) {
    let (whole, rest) = cells.as_chunks_mut::<64>();
    if !rest.is_empty() {
        from_bits(simd, words[whole.len()], rest);
    }
    for (&word, cells) in words.iter().zip(whole) {
        from_bits(simd, word, cells);
    }
}

/// Unpacks a word into up to 64 cells.
#[inline(always)]
fn from_bits<S: Simd, T: ArrayCell>(simd: S, word: u64, cells: &mut [T]) {
    for (cell, byte) in cells.iter_mut().zip(simd.unpack(word)) {
        *cell = T::from(byte != 0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_vector_level_packs_lines_of_every_length() {
        let mut random = fastrand::Rng::with_seed(1);
        for length in 1..200usize {
            let cells: Vec<u8> = (0..7 * length).map(|_| random.u8(0..2)).collect();
            let word_of =
                |cells: &[u8]| cells.iter().rev().fold(0, |word, &cell| word << 1 | u64::from(cell));
            let wanted: Vec<u64> =
                cells.chunks(length).flat_map(|line| line.chunks(64)).map(word_of).collect();
            for instruction_set in InstructionSet::available() {
                let mut words = vec![u64::MAX; wanted.len()];
                let mut unpacked = vec![2; cells.len()];
                assert!(!instruction_set.pack_lines(&unpacked, length, &mut words));
                assert!(instruction_set.pack_lines(&cells, length, &mut words) && words == wanted);
                instruction_set.unpack_lines(&words, length, &mut unpacked);
                assert_eq!(unpacked, cells);
            }
        }
    }
}
