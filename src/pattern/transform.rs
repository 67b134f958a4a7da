//! Moving and cutting patterns.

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
        let frame = self.frame.as_ref().map(|frame| frame.shifted(by));
        Self { is_window: self.is_window, ..self.with_tree(self.tree.shifted(by)).with_frame(frame) }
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

    /// Only the cells inside `rect`.
    #[must_use]
    pub fn crop(&self, rect: &Rect) -> Self {
        self.with_tree(self.tree.cropped(rect))
    }

    /// As [`crop`](Self::crop), but arrays and files of the result cover all of `rect`, dead margins
    /// included. Any change but a shift or an edit ends that.
    ///
    /// ```
    /// use lifeplane::{Pattern, Rect};
    ///
    /// let blinker: Pattern = "3o!".parse()?;
    /// assert_eq!(blinker.window(&Rect::new(1, -1, 3, 2)).to_rows::<u8>()?, [[0, 0, 0], [1, 1, 0]]);
    /// # Ok::<(), lifeplane::Error>(())
    /// ```
    #[must_use]
    pub fn window(&self, rect: &Rect) -> Self {
        Self { is_window: true, ..self.crop(rect).with_frame(Some(rect.clone())) }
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
