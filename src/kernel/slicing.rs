//! Converts a row of a dense board between plain order and the bit-sliced order of [`Columns`].
//!
//! In plain order, word i of a row holds cells 64i to 64i + 63. Take 64 consecutive cells from each of the 64
//! strips, and they form a matrix of bits whose transpose is 64 words of the bit-sliced row.
//!
//! Strips of at most 8 cells would leave most of that matrix empty. They get a byte each instead, and eight
//! words are transposed as eight matrices of 8 x 8 bits.
//!
//! A plain row has the same stride as a bit-sliced one, so two spare words follow its cells.

use super::Kernel;
use super::columns::Columns;
use super::simd::Simd;
use super::transpose::{transpose_bits, transpose_bytes};
use super::vector::{Lanes, Vector};

impl Columns {
    /// Fills `row` and its ghosts from `plain`.
    pub(crate) fn bit_slice(self, kernel: &Kernel, plain: &[Lanes], row: &mut [Lanes]) {
        with_simd!(kernel.instruction_set, simd => {
            for register in 0..registers_per_group(simd) {
                let cells = &mut row[1..=self.words()];
                match cells.len() {
                    // Each strip is one cell, so the two orders are the same.
                    1 => Vector::load(simd, &plain[0], register).store(&mut cells[0], register),
                    2..=8 => self.slice_short_strips(simd, plain, cells, register),
                    _ => self.slice_long_strips(simd, plain, cells, register),
                }
            }
            self.fill_ghosts(simd, row);
        })
    }

    /// Fills `plain` from `row`, which is the reverse of [`Self::bit_slice`].
    pub(crate) fn unslice(self, kernel: &Kernel, row: &[Lanes], plain: &mut [Lanes]) {
        if self.words() > 1 {
            plain.fill(Lanes::default());
        }
        with_simd!(kernel.instruction_set, simd => {
            for register in 0..registers_per_group(simd) {
                match self.words() {
                    1 => self.load_cells(simd, row, 1, register).store(&mut plain[0], register),
                    2..=8 => self.unslice_short_strips(simd, row, plain, register),
                    _ => self.unslice_long_strips(simd, row, plain, register),
                }
            }
        })
    }

    #[inline(always)]
    fn slice_long_strips<S: Simd>(self, simd: S, plain: &[Lanes], cells: &mut [Lanes], register: usize) {
        for (group, words) in cells.chunks_mut(64).enumerate() {
            let mut matrix = [simd.splat(0); 64];
            for (strip, bits) in matrix.iter_mut().enumerate() {
                *bits = read_plain(simd, plain, self.start(strip) + 64 * group, register).raw;
            }
            transpose_bits(simd, &mut matrix);
            for (word, &bits) in words.iter_mut().zip(&matrix) {
                Vector::new(simd, bits).store(word, register);
            }
        }
    }

    #[inline(always)]
    fn unslice_long_strips<S: Simd>(self, simd: S, row: &[Lanes], plain: &mut [Lanes], register: usize) {
        for group in 0..self.words().div_ceil(64) {
            let mut matrix = [simd.splat(0); 64];
            for (index, bits) in (1 + 64 * group..=self.words()).zip(&mut matrix) {
                *bits = self.load_cells(simd, row, index, register).raw;
            }
            transpose_bits(simd, &mut matrix);
            for (strip, &bits) in matrix.iter().enumerate() {
                add_to_plain(Vector::new(simd, bits), plain, self.start(strip) + 64 * group, register);
            }
        }
    }

    /// Strip 8b + i goes to byte b of word i.
    #[inline(always)]
    fn slice_short_strips<S: Simd>(self, simd: S, plain: &[Lanes], cells: &mut [Lanes], register: usize) {
        let mut matrix = [Vector::splat(simd, 0); 8];
        for byte in 0..8 {
            let first = self.start(8 * byte);
            let eight_strips = read_plain(simd, plain, first, register);
            for (i, word) in matrix.iter_mut().enumerate() {
                let strip = eight_strips >> (self.start(8 * byte + i) - first) as u32;
                *word |= (strip & 0xff) << (8 * byte as u32);
            }
        }
        transpose_bytes(&mut matrix);
        for (word, bits) in cells.iter_mut().zip(matrix) {
            bits.store(word, register);
        }
    }

    #[inline(always)]
    fn unslice_short_strips<S: Simd>(self, simd: S, row: &[Lanes], plain: &mut [Lanes], register: usize) {
        let mut matrix = [Vector::splat(simd, 0); 8];
        for (index, bits) in (1..=self.words()).zip(&mut matrix) {
            *bits = self.load_cells(simd, row, index, register);
        }
        transpose_bytes(&mut matrix);
        for byte in 0..8 {
            let first = self.start(8 * byte);
            let mut eight_strips = Vector::splat(simd, 0);
            for (i, &word) in matrix.iter().enumerate() {
                let strip = (word >> (8 * byte as u32)) & 0xff;
                eight_strips |= strip << (self.start(8 * byte + i) - first) as u32;
            }
            add_to_plain(eight_strips, plain, first, register);
        }
    }

    /// The word at `index` of a bit-sliced row, without the ghosts in it.
    #[inline(always)]
    fn load_cells<S: Simd>(self, simd: S, row: &[Lanes], index: usize, register: usize) -> Vector<S> {
        Vector::load(simd, &row[index], register) & self.cells_at(index)
    }
}

#[inline(always)]
fn registers_per_group<S: Simd>(_: S) -> usize {
    S::REGISTERS_PER_GROUP
}

/// The 64 cells from `x` on in a plain row.
#[inline(always)]
fn read_plain<S: Simd>(simd: S, plain: &[Lanes], x: usize, register: usize) -> Vector<S> {
    let shift = x as u32 % 64;
    let low = Vector::load(simd, &plain[x / 64], register) >> shift;
    // A shift by 64 - `shift` is made in two steps, since it would overflow if `shift` is 0.
    let high = Vector::load(simd, &plain[x / 64 + 1], register) << 1 << (63 - shift);
    low | high
}

/// Adds the live ones of 64 `cells` to a plain row, from `x` on.
#[inline(always)]
fn add_to_plain<S: Simd>(cells: Vector<S>, plain: &mut [Lanes], x: usize, register: usize) {
    let shift = x as u32 % 64;
    let parts = [cells << shift, cells >> 1 >> (63 - shift)];
    for (lanes, part) in plain[x / 64..].iter_mut().zip(parts) {
        (Vector::load(cells.simd, lanes, register) | part).store(lanes, register);
    }
}
