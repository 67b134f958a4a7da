//! The 32 x 32 square at the bottom of every tree, and HashLife's base case on four of them.

use bytemuck::{Pod, Zeroable};
use fearless_simd::{prelude::*, u32x16, u64x8};

use super::Kernel;
use super::block::Block;
use super::circuit::Circuit;

pub(crate) const LEAF_LEVEL: u32 = 5;
pub(crate) const LEAF_SIDE: usize = 1 << LEAF_LEVEL;

/// Bit x of row y is the cell (x, y).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Leaf(pub(crate) [u32; LEAF_SIDE]);

impl Leaf {
    pub(crate) const EMPTY: Leaf = Leaf([0; LEAF_SIDE]);

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.0.iter().fold(0, |any, row| any | row) == 0
    }

    pub(crate) fn population(&self) -> u32 {
        self.0.iter().map(|row| row.count_ones()).sum()
    }

    pub(crate) fn set(&mut self, x: usize, y: usize, alive: bool) {
        self.0[y] = self.0[y] & !(1 << x) | u32::from(alive) << x;
    }

    /// The leaf that starts at (`x`, `y`) in the square made of NW, NE, SW and SE.
    #[inline]
    pub(crate) fn cut_from([nw, ne, sw, se]: [&Leaf; 4], x: usize, y: usize) -> Leaf {
        let row =
            |west: &Leaf, east: &Leaf, y: usize| (u64::from(east.0[y]) << 32 | u64::from(west.0[y])) >> x;
        Leaf(std::array::from_fn(|i| match (y + i).checked_sub(LEAF_SIDE) {
            None => row(nw, ne, y + i) as u32,
            Some(y) => row(sw, se, y) as u32,
        }))
    }
}

impl Kernel {
    /// The centre of the square made of NW, NE, SW and SE, at most 16 generations later.
    pub(crate) fn advance_leaves(&self, quadrants: [&Leaf; 4], generations: u32, centre: &mut Leaf) {
        with_circuit!(self, circuit => advance(circuit, quadrants, generations, centre))
    }
}

#[inline(always)]
fn advance<S: Simd>(circuit: &impl Circuit<S>, quadrants: [&Leaf; 4], generations: u32, centre: &mut Leaf) {
    let simd = circuit.simd();
    let mut rows = [u64x8::splat(simd, 0); 8];
    for i in 0..4 {
        let (west, half) = (i / 2 * 2, 16 * (i % 2)..16 * (i % 2 + 1));
        let (upper, lower) = u32x16::from_slice(simd, &quadrants[west].0[half.clone()])
            .interleave(u32x16::from_slice(simd, &quadrants[west + 1].0[half]));
        (rows[2 * i], rows[2 * i + 1]) = (upper.bitcast(), lower.bitcast());
    }
    let mut block = Block::from_rows(rows);
    for _ in 0..generations {
        block = block.step(circuit);
    }
    let rows = block.to_rows();
    for half in 0..2 {
        let upper: u32x16<S> = (rows[2 + 2 * half] >> 16u32).bitcast();
        let lower: u32x16<S> = (rows[3 + 2 * half] >> 16u32).bitcast();
        upper.unzip_low(lower).store_slice(&mut centre.0[16 * half..16 * (half + 1)]);
    }
}

#[cfg(target_endian = "big")]
compile_error!("the kernel joins two 32-bit rows into a 64-bit one in little-endian order");
