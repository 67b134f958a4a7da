//! Birth and survival counts, and the grid that they run on.

mod grid;
mod parse;

use std::fmt;

pub use grid::Edges;
pub(crate) use grid::{Cell, Grid};
pub(crate) use parse::is_life_history;

use crate::error::Result;

/// A Life-like rule and its grid: the infinite plane, a bounded plane or a torus.
///
/// It parses from all common spellings and displays in the canonical one.
///
/// ```
/// use lifeplane::{Edges, Rule};
///
/// let highlife: Rule = "23/36".parse()?;
/// assert_eq!(highlife.to_string(), "B36/S23");
/// assert_eq!(Rule::LIFE.with_grid(Edges::Wrap, 20, 12)?.to_string(), "B3/S23:T20,12");
/// assert!("B2-a/S12".parse::<Rule>().is_err());
/// # Ok::<(), lifeplane::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Rule {
    /// Bit n is set if a dead cell with n live neighbours is born.
    birth: u16,
    /// Bit n is set if a live cell with n live neighbours survives.
    survival: u16,
    grid: Grid,
}

impl Rule {
    /// Conway's Life, B3/S23, on the infinite plane.
    pub const LIFE: Rule = Rule { birth: 1 << 3, survival: 1 << 2 | 1 << 3, grid: Grid::PLANE };

    /// What happens at the grid's edges.
    pub fn edges(&self) -> Edges {
        self.grid.edges()
    }

    /// The width and height of a bounded grid. A side of 0 is infinite.
    pub fn grid_size(&self) -> Option<(u32, u32)> {
        self.grid.is_bounded().then(|| self.grid.size())
    }

    /// The same rule on another grid. As in Golly, x runs from `-(width / 2)`, and y likewise.
    ///
    /// A side of 0 is infinite, and [`Edges::Grow`] ignores both sides.
    ///
    /// # Errors
    /// If a side is above [`GRID_SIDE`](crate::limits::GRID_SIDE).
    pub fn with_grid(self, edges: Edges, width: u32, height: u32) -> Result<Rule> {
        Ok(Rule { grid: Grid::new(edges, width.into(), height.into())?, ..self })
    }

    /// The same rule on the infinite plane.
    #[must_use]
    pub fn unbounded(self) -> Rule {
        self.on(Grid::PLANE)
    }

    pub(crate) fn on(self, grid: Grid) -> Rule {
        Rule { grid, ..self }
    }

    pub(crate) fn grid(&self) -> Grid {
        self.grid
    }

    /// Whether this is B3/S23, on any grid.
    pub(crate) fn is_life(&self) -> bool {
        self.unbounded() == Rule::LIFE
    }

    /// The next state of a cell.
    #[inline]
    pub(crate) fn next_state(&self, alive: bool, neighbours: u8) -> bool {
        (if alive { self.survival } else { self.birth }) >> neighbours & 1 == 1
    }
}

impl Default for Rule {
    fn default() -> Self {
        Rule::LIFE
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = |counts: u16| ('0'..='8').enumerate().filter(move |(n, _)| counts >> n & 1 == 1);
        let list = |counts: u16| digits(counts).map(|(_, digit)| digit).collect::<String>();
        f.pad(&format!("B{}/S{}{}", list(self.birth), list(self.survival), self.grid))
    }
}

impl fmt::Debug for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
