//! How a periodic object repeats, and its speed and direction in the usual notation.

use num_integer::Integer;

/// An object is itself again after `period` generations, moved by (`dx`, `dy`).
///
/// ```
/// use lifeplane::{Pattern, Universe};
///
/// let glider = Universe::new("bo$2bo$3o!".parse::<Pattern>()?).identify(None)?;
/// let motion = glider.motion.expect("a glider is periodic");
/// assert_eq!(motion.speed().as_deref(), Some("c/4 diagonal"));
/// assert_eq!(motion.direction(), Some("SE"));
/// # Ok::<(), lifeplane::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Motion {
    /// The least period.
    pub period: u64,
    /// Cells to the right in one period.
    pub dx: i64,
    /// Cells downwards in one period.
    pub dy: i64,
}

impl Motion {
    /// The motion of a still life.
    pub(crate) const REST: Self = Self { period: 1, dx: 0, dy: 0 };

    /// The displacement in one period.
    pub(crate) fn shift(self) -> (i64, i64) {
        (self.dx, self.dy)
    }

    /// The same speed and direction, in lowest terms.
    pub(crate) fn velocity(self) -> Self {
        let common = self.dx.unsigned_abs().gcd(&self.dy.unsigned_abs()).gcd(&self.period).max(1);
        Self { period: self.period / common, dx: self.dx / common as i64, dy: self.dy / common as i64 }
    }

    /// Whether the object is a spaceship.
    pub fn is_moving(&self) -> bool {
        (self.dx, self.dy) != (0, 0)
    }

    /// A spaceship's speed in lowest terms: `c/4 diagonal`, `2c/5 orthogonal` or `(2,1)c/6`.
    pub fn speed(&self) -> Option<String> {
        let Self { period, dx, dy } = self.velocity();
        let major = dx.abs().max(dy.abs());
        let minor = dx.abs().min(dy.abs());
        let factor = if major == 1 { String::new() } else { major.to_string() };
        let divisor = if period == 1 { String::new() } else { format!("/{period}") };
        self.is_moving().then(|| match minor {
            0 => format!("{factor}c{divisor} orthogonal"),
            _ if minor == major => format!("{factor}c{divisor} diagonal"),
            _ => format!("({major},{minor})c{divisor}"),
        })
    }

    /// Where a spaceship is heading, from `N` (up) through `NE`, `E` and so on to `NW`.
    pub fn direction(&self) -> Option<&'static str> {
        let compass = [["NW", "N", "NE"], ["W", "", "E"], ["SW", "S", "SE"]];
        self.is_moving().then(|| compass[(self.dy.signum() + 1) as usize][(self.dx.signum() + 1) as usize])
    }
}
