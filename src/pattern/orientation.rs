//! The eight ways in which a pattern can lie.

use std::fmt;

use super::Pattern;
use super::tree::Meter;
use crate::rule::Rule;

/// A rotation or reflection about the cell (0, 0). Rotations are clockwise, as y grows downwards.
///
/// ```
/// use lifeplane::{Orientation, Pattern};
///
/// let glider: Pattern = "bo$2bo$3o!".parse()?;
/// assert_eq!(glider.orient(Orientation::Rotate90), glider.rotate_clockwise());
/// let flock = Orientation::ALL.map(|orientation| glider.shift(20, 10).orient(orientation));
/// assert_eq!(flock.iter().fold(Pattern::new(), |all, one| all | one).population(), 40);
/// # Ok::<(), lifeplane::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Orientation {
    /// (x, y) stays.
    #[default]
    Identity,
    /// (x, y) goes to (-y, x).
    Rotate90,
    /// (x, y) goes to (-x, -y).
    Rotate180,
    /// (x, y) goes to (y, -x).
    Rotate270,
    /// (x, y) goes to (-x, y).
    FlipX,
    /// (x, y) goes to (x, -y).
    FlipY,
    /// (x, y) goes to (y, x).
    Transpose,
    /// (x, y) goes to (-y, -x).
    AntiTranspose,
}

impl Orientation {
    /// All eight.
    pub const ALL: [Orientation; 8] = [
        Self::Identity,
        Self::Rotate90,
        Self::Rotate180,
        Self::Rotate270,
        Self::FlipX,
        Self::FlipY,
        Self::Transpose,
        Self::AntiTranspose,
    ];

    /// The name that it displays as, such as `rotate-90` or `flip-x`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Identity => "identity",
            Self::Rotate90 => "rotate-90",
            Self::Rotate180 => "rotate-180",
            Self::Rotate270 => "rotate-270",
            Self::FlipX => "flip-x",
            Self::FlipY => "flip-y",
            Self::Transpose => "transpose",
            Self::AntiTranspose => "anti-transpose",
        }
    }

    /// Whether a pattern that is turned like this evolves as the turned pattern, on the plane.
    ///
    /// ```
    /// use lifeplane::Orientation;
    ///
    /// let hexagonal = "B2/S34H".parse()?;
    /// assert!(Orientation::Rotate180.is_symmetry_of(hexagonal) && !Orientation::FlipX.is_symmetry_of(hexagonal));
    /// # Ok::<(), lifeplane::Error>(())
    /// ```
    pub fn is_symmetry_of(self, rule: Rule) -> bool {
        let (swaps, negates) = self.steps();
        let [across, down] = negates.map(|negates| if negates { -1 } else { 1 });
        rule.is_symmetric_under(|(x, y)| if swaps { (across * y, down * x) } else { (across * x, down * y) })
    }

    /// Whether it swaps x and y, and whether it then negates the new x and the new y.
    fn steps(self) -> (bool, [bool; 2]) {
        match self {
            Self::Identity => (false, [false, false]),
            Self::Rotate90 => (true, [true, false]),
            Self::Rotate180 => (false, [true, true]),
            Self::Rotate270 => (true, [false, true]),
            Self::FlipX => (false, [true, false]),
            Self::FlipY => (false, [false, true]),
            Self::Transpose => (true, [false, false]),
            Self::AntiTranspose => (true, [true, true]),
        }
    }
}

impl fmt::Display for Orientation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl Pattern {
    /// The pattern rotated or reflected about the cell (0, 0). [`Orientation`] has an example.
    #[must_use]
    pub fn orient(&self, orientation: Orientation) -> Self {
        self.oriented_under(orientation, &mut Meter::unlimited())
    }

    pub(crate) fn oriented_under(&self, orientation: Orientation, meter: &mut Meter) -> Self {
        let (swaps, negates) = orientation.steps();
        self.with_tree(self.tree.turned(swaps, negates, meter))
    }

    /// The pattern turned a quarter about the cell (0, 0): (x, y) goes to (-y, x).
    #[must_use]
    pub fn rotate_clockwise(&self) -> Self {
        self.orient(Orientation::Rotate90)
    }

    /// The pattern turned a quarter the other way: (x, y) goes to (y, -x).
    #[must_use]
    pub fn rotate_counterclockwise(&self) -> Self {
        self.orient(Orientation::Rotate270)
    }

    /// The pattern with left and right swapped: (x, y) goes to (-x, y).
    #[must_use]
    pub fn flip_horizontal(&self) -> Self {
        self.orient(Orientation::FlipX)
    }

    /// The pattern upside down: (x, y) goes to (x, -y).
    #[must_use]
    pub fn flip_vertical(&self) -> Self {
        self.orient(Orientation::FlipY)
    }
}
