//! Moving, turning, cutting and combining patterns.

use super::Pattern;
use crate::count::Coord;
use crate::error::{Error, Result};
use crate::geometry::{Point, Rect};
use crate::limits;

impl Pattern {
    /// The pattern moved right by `dx` and down by `dy`.
    #[must_use]
    pub fn shift(&self, dx: i64, dy: i64) -> Self {
        self.shifted_by(&Point::new(dx, dy))
    }

    pub(crate) fn shifted_by(&self, by: &Point) -> Self {
        self.with_tree(self.tree.shifted(by)).with_frame(self.frame.as_ref().map(|frame| frame.shifted(by)))
    }

    /// The pattern moved so that its bounding box starts at (`x`, `y`), however far that is.
    ///
    /// # Errors
    /// If the position is outside the largest tree: see [`TREE_LEVELS`](limits::TREE_LEVELS).
    pub fn move_to(&self, x: impl Into<Coord>, y: impl Into<Coord>) -> Result<Self> {
        let target = Point::new(x.into().0, y.into().0);
        require_position(&target)?;
        Ok(self.shifted_by(&(&target - &self.bounds().unwrap_or_default().corner())))
    }

    /// The pattern turned a quarter about the cell (0, 0): (x, y) goes to (-y, x).
    #[must_use]
    pub fn rotate_clockwise(&self) -> Self {
        self.with_tree(self.tree.transposed().mirrored())
    }

    /// The pattern turned a quarter the other way: (x, y) goes to (y, -x).
    #[must_use]
    pub fn rotate_counterclockwise(&self) -> Self {
        self.with_tree(self.tree.mirrored().transposed())
    }

    /// The pattern with left and right swapped: (x, y) goes to (-x, y).
    #[must_use]
    pub fn flip_horizontal(&self) -> Self {
        self.with_tree(self.tree.mirrored())
    }

    /// The pattern upside down: (x, y) goes to (x, -y).
    #[must_use]
    pub fn flip_vertical(&self) -> Self {
        self.with_tree(self.tree.transposed().mirrored().transposed())
    }

    /// The cells of both, with this pattern's rule, generation and notes.
    #[must_use]
    pub fn union(&self, other: &Pattern) -> Self {
        self.with_tree(self.tree.union(&other.tree))
    }

    /// Only the cells inside `rect`.
    #[must_use]
    pub fn crop(&self, rect: &Rect) -> Self {
        self.with_tree(self.tree.cropped(rect))
    }
}

/// Fails for a position so far out that a tree reaching it would be too deep to walk.
pub(crate) fn require_position(position: &Point) -> Result<()> {
    let bits = limits::TREE_LEVELS;
    if position.x.bits().max(position.y.bits()) <= bits.into() {
        return Ok(());
    }
    Err(Error::too_large(format!("a position is limited to 2^{bits}")))
}
