//! One visit to a 48 x 48 tile: gather a 64 x 64 block, step it, and say what changed.

use bytemuck::{Pod, Zeroable};
use fearless_simd::{prelude::*, u64x8};

use super::block::{Block, is_zero};
use super::circuit::Circuit;
use super::{Kernel, Lanes};

pub(crate) const TILE_SIDE: usize = 48;
/// The most generations in a visit, which is also how far the tile's square moves.
pub(crate) const TILE_STEP: u32 = 8;

const COLUMNS: u64 = (1 << TILE_SIDE) - 1;

/// Bit x of row y is the cell (x, y).
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Tile(pub(crate) [Lanes; TILE_SIDE / 8]);

impl Tile {
    pub(crate) fn rows(&self) -> &[u64; TILE_SIDE] {
        bytemuck::cast_ref(self)
    }

    pub(crate) fn rows_mut(&mut self) -> &mut [u64; TILE_SIDE] {
        bytemuck::cast_mut(self)
    }
}

/// The way that a visit moves the tile's square, and the side on which it needs neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Direction {
    SouthEast,
    NorthWest,
}

/// What a visit found.
#[derive(Clone, Copy, Default)]
#[repr(align(8))]
pub(crate) struct Visit {
    pub(crate) population: u16,
    /// The result differs from the one that it replaced.
    pub(crate) changed: bool,
    /// It differs within sight of the horizontal, vertical and diagonal neighbour.
    pub(crate) changed_towards: [bool; 3],
    /// The result would be the same for any number of generations.
    pub(crate) still: bool,
    /// No live cell was in sight.
    pub(crate) blank: bool,
}

impl Kernel {
    /// Replaces `result` with `own` advanced, given its horizontal, vertical and diagonal neighbour.
    #[inline]
    pub(crate) fn visit(
        &self,
        direction: Direction,
        own: &Tile,
        neighbours: [&Tile; 3],
        generations: u32,
        result: &mut Tile,
    ) -> Visit {
        with_circuit!(self, circuit => {
            let rows = gather(circuit.simd(), direction, own, neighbours);
            visit(circuit, direction, rows, generations, result)
        })
    }
}

#[inline(always)]
fn gather<S: Simd>(simd: S, direction: Direction, own: &Tile, neighbours: [&Tile; 3]) -> [u64x8<S>; 8] {
    let [beside, vertical, diagonal] = neighbours;
    let mut rows = [u64x8::splat(simd, 0); 8];
    match direction {
        Direction::SouthEast => {
            for (i, row) in rows.iter_mut().enumerate() {
                let (west, east, i) = if i < 6 { (own, beside, i) } else { (vertical, diagonal, i - 6) };
                *row = u64x8::load_array(simd, west.0[i].0) | u64x8::load_array(simd, east.0[i].0) << 48;
            }
        }
        Direction::NorthWest => {
            for (i, row) in rows.iter_mut().enumerate() {
                let (west, east, i) = if i < 2 { (diagonal, vertical, i + 4) } else { (beside, own, i - 2) };
                *row =
                    u64x8::load_array(simd, west.0[i].0) >> 32 | u64x8::load_array(simd, east.0[i].0) << 16;
            }
        }
    }
    rows
}

#[inline(always)]
fn visit<S: Simd>(
    circuit: &impl Circuit<S>,
    direction: Direction,
    rows: [u64x8<S>; 8],
    generations: u32,
    result: &mut Tile,
) -> Visit {
    let simd = circuit.simd();
    let zero = u64x8::splat(simd, 0);
    let mut in_sight = zero;
    for row in rows {
        in_sight |= row;
    }
    let start = Block::from_rows(rows);
    let mut block = start.step(circuit);
    // A change at the border needs more than a visit's generations to reach the tile.
    let still = block.same_inside(start);
    if !still {
        for _ in 1..generations {
            block = block.step(circuit);
        }
    }

    let rows = block.to_rows();
    let (mut changes, mut population) = ([zero; 3], zero);
    for i in 0..6 {
        let new = rows[i + 1] >> TILE_STEP & COLUMNS;
        changes[i / 2] |= new ^ u64x8::load_array(simd, result.0[i].0);
        population += new.count_ones();
        result.0[i].0 = *new;
    }
    let anywhere = changes[0] | changes[1] | changes[2];
    let (near_rows, near_columns) = match direction {
        Direction::SouthEast => (changes[2], 0xffff << 32),
        Direction::NorthWest => (changes[0], 0xffff),
    };
    Visit {
        population: population.reduce_sum() as u16,
        changed: !is_zero(anywhere),
        changed_towards: [
            !is_zero(anywhere & near_columns),
            !is_zero(near_rows),
            !is_zero(near_rows & near_columns),
        ],
        still,
        blank: is_zero(in_sight),
    }
}
