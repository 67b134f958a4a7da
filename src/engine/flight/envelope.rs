//! Maps of where the ground and the ships are during a step, at half the resolution of the cells.
//!
//! A *patch* is 2 x 2 cells. If no patch is both in a square's [`Envelope`] and in a ship's [`Sweep`], the ship
//! passes that square untouched.

use super::STEP;
use crate::kernel::{LEAF_SIDE, Leaf, set_bits};
use crate::objects::cell_list::{Extent, extent};
use crate::objects::ship::{REACH, Ship, ShipKind};
use crate::rule::Cell;

const PATCHES: usize = LEAF_SIDE / 2;

/// The patches of a square that hold a live cell in some generation of a step. Bit x of row y is a patch.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Envelope([u16; PATCHES]);

impl Envelope {
    pub(super) const EMPTY: Self = Self([0; PATCHES]);

    pub(super) fn of(cells: &Leaf) -> Self {
        let pairs = cells.0.as_chunks().0;
        Self(std::array::from_fn(|y| {
            // Fold each pair of columns into its lower bit, and then close the gaps between those bits.
            let [upper, lower] = pairs[y];
            let columns = upper | lower;
            let mut bits = (columns | columns >> 1) & 0x5555_5555;
            bits = (bits | bits >> 1) & 0x3333_3333;
            bits = (bits | bits >> 2) & 0x0f0f_0f0f;
            bits = (bits | bits >> 4) & 0x00ff_00ff;
            (bits | bits >> 8) as u16
        }))
    }
}

/// Every cell that is within reach of a ship in some generation of a step from one of its phases.
pub(super) struct Sweep {
    /// The bounding box of those cells, counted from the ship's origin.
    pub(super) extent: Extent,
    /// Their patches, for the four ways in which the corner of that box can lie in its patch: NW, NE, SW and SE.
    /// Each has a square of empty rows above and below, so that any square that the box overlaps is a slice.
    patches: [Vec<u32>; 4],
}

impl Sweep {
    pub(super) fn of(kind: &ShipKind, phase: usize) -> Self {
        let mut cells = Vec::new();
        for time in 0..STEP {
            let Ship { phase, origin, .. } = kind.at(Ship { kind: 0, phase, origin: (0, 0) }, time);
            let (left, top) = kind.phases[phase].corner(origin);
            for (y, &row) in (top - REACH..).zip(&kind.phases[phase].halo.0) {
                cells.extend(set_bits(row.into()).map(|x| (left - REACH + x as i64, y)));
            }
        }
        let extent = extent(&cells);
        debug_assert!(extent.iter().all(|(least, most)| most - least < LEAF_SIDE as i64));
        let [(left, _), (top, bottom)] = extent;
        let patches = [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(dx, dy)| {
            let mut rows = vec![0; PATCHES + (bottom - top + 1) as usize / 2 + PATCHES];
            for &(x, y) in &cells {
                rows[PATCHES + (y - top + dy) as usize / 2] |= 1 << ((x - left + dx) / 2);
            }
            rows
        });
        Self { extent, patches }
    }

    /// Whether it shares a patch with `envelope`, if the ship's origin is at `origin` in that square. Its bounding
    /// box must overlap the square.
    #[inline]
    pub(super) fn overlaps(&self, origin: Cell, envelope: &Envelope) -> bool {
        let left = origin.0 + self.extent[0].0;
        let top = origin.1 + self.extent[1].0;
        let rows = &self.patches[(2 * (top & 1) + (left & 1)) as usize];
        let rows = &rows[(PATCHES as i64 - (top >> 1)) as usize..][..PATCHES];
        let dx = left >> 1;
        let shared = rows
            .iter()
            .zip(envelope.0)
            .map(|(row, ground)| (row << dx.max(0) >> (-dx).max(0)) & u32::from(ground));
        shared.fold(0, |any, row| any | row) != 0
    }
}
