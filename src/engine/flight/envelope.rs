//! Maps of where the ground and the ships are during a step, which rule out most contacts between them.
//!
//! A square's *envelope* is the cells that are alive in any generation of a step. A ship's *sweep* is the
//! cells that are within its reach in any of them. If the two do not overlap, the ship passes untouched. Both
//! are kept at two resolutions, as a bit for each *patch* of cells:
//!
//! | Map | Patch | Size | Kept |
//! |---|---|---|---|
//! | [`CoarseMap`] | 4 x 4 | One word | With each result, so that most tests read nothing more |
//! | [`FineMap`] | 2 x 2 | 32 bytes | Apart, and read only if the coarse maps overlap |

use bytemuck::Zeroable;

use super::STEP;
use super::squares::STAGGER;
use crate::kernel::{LEAF_SIDE, Leaf};
use crate::objects::cell_list::{Extent, cells_of, extent};
use crate::objects::hull::REACH;
use crate::objects::ship::{Ship, ShipKind};
use crate::objects::ship_catalogue::{MAX_PATH_SIDE, PATH_GENERATIONS};
use crate::rule::Cell;

const FINE_ROWS: usize = LEAF_SIDE / 2;
/// The lowest bit of each byte.
const FIRST_COLUMN: u64 = 0x0101_0101_0101_0101;

/// A bit for each 2 x 2 cells of a square. Bit x of row y is a patch.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct FineMap([u16; FINE_ROWS]);

/// A bit for each 4 x 4 cells of a square. Bit x of byte y is a patch.
#[derive(Clone, Copy, Default, PartialEq, Eq, Zeroable)]
pub(super) struct CoarseMap(u64);

/// Halves a row: bit x of the result says whether bit 2x or bit 2x + 1 is set.
#[inline]
fn halved(row: u32) -> u16 {
    // Fold each pair into its lower bit, and then close the gaps between those bits.
    let mut bits = (row | row >> 1) & 0x5555_5555;
    bits = (bits | bits >> 1) & 0x3333_3333;
    bits = (bits | bits >> 2) & 0x0f0f_0f0f;
    bits = (bits | bits >> 4) & 0x00ff_00ff;
    (bits | bits >> 8) as u16
}

impl FineMap {
    pub(super) const EMPTY: Self = Self([0; FINE_ROWS]);

    pub(super) fn of(cells: &Leaf) -> Self {
        Self(std::array::from_fn(|y| halved(cells.0[2 * y] | cells.0[2 * y + 1])))
    }

    pub(super) fn coarse(&self) -> CoarseMap {
        let row = |y: usize| halved((self.0[2 * y] | self.0[2 * y + 1]).into()) as u8;
        CoarseMap(u64::from_le_bytes(std::array::from_fn(row)))
    }
}

impl CoarseMap {
    pub(super) const EMPTY: Self = Self(0);
    pub(super) const FULL: Self = Self(u64::MAX);

    #[inline]
    pub(super) fn is_within(self, other: Self) -> bool {
        self.0 & !other.0 == 0
    }

    /// Whether any of four maps overlaps its counterpart.
    #[inline]
    pub(super) fn any_overlap(first: [Self; 4], second: [Self; 4]) -> bool {
        (0..4).fold(0, |any, i| any | (first[i].0 & second[i].0)) != 0
    }

    #[inline]
    pub(super) fn overlaps(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

/// The sweep of a ship in a step from one of its phases.
pub(super) struct Sweep {
    /// Its bounding box, counted from the ship's origin.
    pub(super) extent: Extent,
    /// Its coarse map, for each row and column of a patch in which the corner of that box may lie.
    coarse: [[CoarseMap; 4]; 4],
    /// The same for the rows of its fine map. They have a square of empty rows above and below, so that any
    /// square that the box overlaps is a slice of them.
    fine: [[[u32; 3 * FINE_ROWS]; 2]; 2],
}

impl Sweep {
    pub(super) fn of(kind: &ShipKind, phase: usize) -> Self {
        // The sweep must fit in a square even when it starts three cells into a coarse patch.
        const { assert!(STEP <= PATH_GENERATIONS && MAX_PATH_SIDE + 2 * REACH + 3 <= LEAF_SIDE as i64) };
        let mut cells = Vec::new();
        for time in 0..STEP {
            let Ship { phase, origin, .. } = kind.at(Ship { kind: 0, phase, origin: (0, 0) }, time);
            let (left, top) = kind.phases[phase].corner(origin);
            cells.extend(cells_of(&kind.phases[phase].halo, (left - REACH, top - REACH)));
        }
        let extent = extent(&cells);
        let mut shape = Leaf::EMPTY;
        for (x, y) in cells {
            shape.set((x - extent[0].0) as usize, (y - extent[1].0) as usize, true);
        }
        let map_at = |x: usize, y: usize| {
            FineMap::of(&Leaf::cut_from(
                [&Leaf::EMPTY, &Leaf::EMPTY, &Leaf::EMPTY, &shape],
                LEAF_SIDE - x,
                LEAF_SIDE - y,
            ))
        };
        let padded = |map: FineMap| {
            let mut rows = [0; 3 * FINE_ROWS];
            rows[FINE_ROWS..2 * FINE_ROWS].copy_from_slice(&map.0.map(u32::from));
            rows
        };
        Self {
            extent,
            coarse: std::array::from_fn(|y| std::array::from_fn(|x| map_at(x, y).coarse())),
            fine: std::array::from_fn(|y| std::array::from_fn(|x| padded(map_at(x, y)))),
        }
    }

    /// Its coarse maps in the four squares that overlap one: NW, NE, SW and SE. The ship's origin is at
    /// `origin` in that one, and the corner of the sweep must lie in the first of the four.
    #[inline]
    pub(super) fn coarse_maps(&self, origin: Cell) -> [CoarseMap; 4] {
        let x = (origin.0 + self.extent[0].0 + STAGGER) as usize;
        let y = (origin.1 + self.extent[1].0 + STAGGER) as usize;
        debug_assert!(x.max(y) < LEAF_SIDE);
        let CoarseMap(patches) = self.coarse[y % 4][x % 4];
        let [columns, rows] = [x, y].map(|position| position / 4 % 8);
        // Moving east carries the last columns into the next byte, where they belong to the eastern square.
        let carried = FIRST_COLUMN * ((1 << columns) - 1);
        let west = (patches << columns) & !carried;
        let east = (patches >> (8 - columns)) & carried;
        let [west, east] = [west, east].map(|half| u128::from(half) << (8 * rows));
        [west as u64, east as u64, (west >> 64) as u64, (east >> 64) as u64].map(CoarseMap)
    }

    /// Whether it shares a patch with the fine map of a square, in which the ship's origin is at `origin`.
    /// Its bounding box must overlap that square.
    #[inline]
    pub(super) fn overlaps(&self, origin: Cell, envelope: &FineMap) -> bool {
        let left = origin.0 + self.extent[0].0;
        let top = origin.1 + self.extent[1].0;
        let rows = &self.fine[(top & 1) as usize][(left & 1) as usize];
        let rows = &rows[(FINE_ROWS as i64 - (top >> 1)) as usize..][..FINE_ROWS];
        let dx = left >> 1;
        let shared = |(row, ground): (&u32, u16)| (row << dx.max(0) >> (-dx).max(0)) & u32::from(ground);
        rows.iter().zip(envelope.0).map(shared).fold(0, |any, row| any | row) != 0
    }
}
