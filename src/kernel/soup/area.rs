//! Rectangles of cells with `i32` coordinates, which are ample for a soup's board and the ships that leave
//! it.

/// A coordinate beyond any real one, but small enough that the width of [`Area::EMPTY`] does not overflow.
const FAR: i32 = 1 << 29;

/// The cells from (`left`, `top`) up to but not including (`right`, `bottom`).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Area {
    pub(crate) left: i32,
    pub(crate) top: i32,
    pub(crate) right: i32,
    pub(crate) bottom: i32,
}

impl Area {
    /// An area of no cells. Its sides are far inside out, so its union with any other area is that area.
    pub(crate) const EMPTY: Area = Area { left: FAR, top: FAR, right: -FAR, bottom: -FAR };

    #[inline(always)]
    pub(crate) fn new((left, top): (i32, i32), width: i32, height: i32) -> Self {
        Self { left, top, right: left + width, bottom: top + height }
    }

    /// The top left cell.
    #[inline(always)]
    pub(crate) fn corner(self) -> (i32, i32) {
        (self.left, self.top)
    }

    #[inline(always)]
    pub(crate) fn width(self) -> i32 {
        self.right - self.left
    }

    #[inline(always)]
    pub(crate) fn height(self) -> i32 {
        self.bottom - self.top
    }

    #[inline(always)]
    pub(crate) fn is_empty(self) -> bool {
        self.width() <= 0 || self.height() <= 0
    }

    /// This area with `by` more cells on every side, or fewer if `by` is negative.
    #[inline(always)]
    pub(crate) fn grown(self, by: i32) -> Self {
        Self { left: self.left - by, top: self.top - by, right: self.right + by, bottom: self.bottom + by }
    }

    #[inline(always)]
    pub(crate) fn shifted(self, (dx, dy): (i32, i32)) -> Self {
        Self { left: self.left + dx, top: self.top + dy, right: self.right + dx, bottom: self.bottom + dy }
    }

    /// The bounding box of both areas.
    #[inline(always)]
    pub(crate) fn union(self, other: Self) -> Self {
        Self {
            left: self.left.min(other.left),
            top: self.top.min(other.top),
            right: self.right.max(other.right),
            bottom: self.bottom.max(other.bottom),
        }
    }

    #[inline(always)]
    pub(crate) fn intersection(self, other: Self) -> Self {
        Self {
            left: self.left.max(other.left),
            top: self.top.max(other.top),
            right: self.right.min(other.right),
            bottom: self.bottom.min(other.bottom),
        }
    }

    #[inline(always)]
    pub(crate) fn encloses(self, other: Self) -> bool {
        self.union(other) == self
    }
}
