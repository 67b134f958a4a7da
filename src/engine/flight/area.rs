//! A rectangular part of the plane, which may be as large as a half of it.

use super::RANGE_BITS;
use crate::kernel::{LEAF_SIDE, Leaf};
use crate::objects::cell_list::{Extent, shifted};
use crate::objects::hull::Hull;
use crate::rule::Cell;

/// Further from the origin than any cell can get.
const BEYOND_RANGE: i64 = 16 << RANGE_BITS;

#[derive(Clone, Copy)]
pub(super) struct Area(Extent);

/// A line between two columns if `axis` is 0, or between two rows if it is 1. It lies just before `position`.
#[derive(Clone, Copy)]
pub(super) struct Cut {
    pub(super) axis: usize,
    pub(super) position: i64,
}

/// The box of the leaf at `corner`.
pub(super) fn leaf_extent(corner: Cell) -> Extent {
    shifted([(0, LEAF_SIDE as i64 - 1); 2], corner)
}

impl Area {
    pub(super) const EVERYWHERE: Self = Self([(-BEYOND_RANGE, BEYOND_RANGE); 2]);

    /// The two halves of the plane.
    pub(super) fn beside(Cut { axis, position }: Cut) -> [Self; 2] {
        let [mut before, mut after] = [Self::EVERYWHERE; 2];
        before.0[axis].1 = position - 1;
        after.0[axis].0 = position;
        [before, after]
    }

    pub(super) fn grown(self, margin: i64) -> Self {
        Self(self.0.map(|(least, most)| (least - margin, most + margin)))
    }

    pub(super) fn intersection(self, Self(other): Self) -> Self {
        Self([0, 1].map(|i| (self.0[i].0.max(other[i].0), self.0[i].1.min(other[i].1))))
    }

    pub(super) fn overlaps(self, extent: Extent) -> bool {
        (0..2).all(|i| self.0[i].0 <= extent[i].1 && extent[i].0 <= self.0[i].1)
    }

    pub(super) fn contains(self, extent: Extent) -> bool {
        (0..2).all(|i| self.0[i].0 <= extent[i].0 && extent[i].1 <= self.0[i].1)
    }

    /// The cells of the leaf at (`x`, `y`) that lie in this area.
    pub(super) fn crop(self, leaf: &Leaf, (x, y): Cell) -> Leaf {
        if self.contains(leaf_extent((x, y))) { *leaf } else { leaf.cropped(shifted(self.0, (-x, -y))) }
    }

    pub(super) fn hull(self) -> Hull {
        let [(left, right), (top, bottom)] = self.0;
        Hull::of(&[(left, top), (right, top), (left, bottom), (right, bottom)])
    }
}
