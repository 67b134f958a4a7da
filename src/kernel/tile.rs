//! One visit to a 48 x 48 tile: gather a 64 x 64 block, step it, and say what changed.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::Kernel;
use super::block::{BLOCK_BATCH, Block, Stride, Windows};
use super::simd::Simd;
use super::vector::{Lanes, Vector, registers, registers_mut};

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

/// A bit for each *stripe* of a tile, which is eight rows.
pub(crate) type Stripes = u8;
const STRIPES: usize = TILE_SIDE / 8;
pub(crate) const ALL_STRIPES: Stripes = (1 << STRIPES) - 1;

/// What a visit found.
#[derive(Clone, Copy, Default)]
#[repr(align(8))]
pub(crate) struct Visit {
    pub(crate) population: u16,
    /// The stripes of the next visit that can see a change in the result: of this tile, and of its horizontal,
    /// vertical and diagonal neighbour.
    pub(crate) woken: Stripes,
    pub(crate) woken_beside: [Stripes; 3],
    /// The result is known to be the same for any number of generations.
    pub(crate) still: bool,
    /// No live cell was in sight.
    pub(crate) blank: bool,
}

/// The rows and columns of a neighbour that a visit reads.
pub(crate) const SIGHT: usize = 2 * TILE_STEP as usize;

impl Kernel {
    /// Fills `block` from a tile and its horizontal, vertical and diagonal neighbour. Says if it is blank.
    pub(crate) fn gather(
        &self,
        direction: Direction,
        own: &Tile,
        neighbours: [&Tile; 3],
        block: &mut Block,
    ) -> bool {
        let [beside, vertical, diagonal] = neighbours;
        with_simd!(self.vectors, simd => {
            let in_sight = match direction {
                Direction::SouthEast => {
                    let (upper, lower) = block.0.split_at_mut(TILE_SIDE / 8);
                    join(simd, [&own.0, &beside.0], 0, upper) | join(simd, [&vertical.0, &diagonal.0], 0, lower)
                }
                Direction::NorthWest => {
                    let ((upper, lower), unseen) = (block.0.split_at_mut(SIGHT / 8), TILE_SIDE - SIGHT);
                    let above = [&diagonal.0[unseen / 8..], &vertical.0[unseen / 8..]];
                    join(simd, above, unseen, upper) | join(simd, [&beside.0, &own.0], unseen, lower)
                }
            };
            in_sight.is_zero()
        })
    }

    /// Advances `height` stripes of each gathered block from its first in `tops`, by at most [`TILE_STEP`] generations.
    pub(crate) fn advance_tiles(
        &self,
        blocks: &mut [Block],
        tops: [usize; BLOCK_BATCH],
        height: usize,
        stride: Stride,
    ) {
        let windows = Windows { tops: tops.map(|top| 8 * top), height: 8 * height + SIGHT };
        self.advance_windows(blocks, &windows, stride, TILE_STEP as usize);
    }

    /// Whether the middle of a gathered block stays as it is throughout any visit.
    pub(crate) fn is_still(&self, block: &Block) -> bool {
        let parities: &[bool] = if self.programs.is_some() { &[false, true] } else { &[false] };
        parities.iter().all(|&starts_odd| {
            let mut next = [*block];
            self.advance_blocks(&mut next, Stride { generations: 1, starts_odd }, 1);
            // A change at the border needs more than a visit's generations to reach the tile.
            let changes = (1..63).fold(0, |changes, y| changes | next[0].rows()[y] ^ block.rows()[y]);
            changes << 1 >> 2 == 0
        })
    }

    /// Replaces some stripes of `result` with those of the middle of an advanced block.
    pub(crate) fn keep(
        &self,
        direction: Direction,
        block: &Block,
        stripes: Range<usize>,
        result: &mut Tile,
    ) -> Visit {
        with_simd!(self.vectors, simd => keep(simd, direction, block, stripes, result))
    }
}

/// Fills `rows` from two tiles side by side, less their first `skipped` columns. Returns the rows' union.
#[inline(always)]
fn join<S: Simd>(simd: S, [west, east]: [&[Lanes]; 2], skipped: usize, rows: &mut [Lanes]) -> Vector<S> {
    let (west, east, mut union) = (registers::<S>(west), registers::<S>(east), Vector::splat(simd, 0));
    for (i, row) in registers_mut::<S>(rows).iter_mut().enumerate() {
        let joined = Vector::new(simd, west[i]) >> skipped as u32
            | Vector::new(simd, east[i]) << (TILE_SIDE - skipped) as u32;
        union |= joined;
        *row = joined.raw;
    }
    union
}

#[inline(always)]
fn keep<S: Simd>(
    simd: S,
    direction: Direction,
    block: &Block,
    stripes: Range<usize>,
    result: &mut Tile,
) -> Visit {
    let seen_columns: u64 = match direction {
        Direction::SouthEast => 0xffff << (TILE_SIDE - SIGHT),
        Direction::NorthWest => 0xffff,
    };
    let (mut changed, mut changed_in_sight) = (0, 0);
    for stripe in stripes.start..stripes.end.min(STRIPES) {
        let mut changes = Vector::splat(simd, 0);
        for band in 0..S::BANDS {
            let new = Vector::load(simd, &block.0[stripe + 1], band) >> TILE_STEP & COLUMNS;
            changes |= new ^ Vector::load(simd, &result.0[stripe], band);
            new.store(&mut result.0[stripe], band);
        }
        changed |= Stripes::from(!changes.is_zero()) << stripe;
        changed_in_sight |= Stripes::from(!(changes & seen_columns).is_zero()) << stripe;
    }
    let mut population = 0;
    for row in result.rows() {
        population += u64::from(row.count_ones());
    }
    let ([woken, vertical], [beside, diagonal]) =
        (seen_by(changed, direction), seen_by(changed_in_sight, direction));
    Visit {
        population: population as u16,
        woken,
        woken_beside: [beside, vertical, diagonal],
        ..Visit::default()
    }
}

/// The stripes of the next visit that see the `changed` ones: on the same rows of tiles, and on the next.
#[inline(always)]
fn seen_by(changed: Stripes, direction: Direction) -> [Stripes; 2] {
    // A stripe sees three, and the next visit moves them all by one.
    let spread = changed | changed << 1 | changed << 2;
    match direction {
        Direction::SouthEast => [spread & ALL_STRIPES, spread >> STRIPES],
        Direction::NorthWest => [spread >> 2, (spread & 3) << (STRIPES - 2)],
    }
}
