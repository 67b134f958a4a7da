//! Finds a small pattern, the *needle*, on a board.
//!
//! This is the hit-or-miss transform of mathematical morphology. A shape matches at a position if each of its
//! cells is alive there and each cell of its [`Surroundings`] is dead. So the matching positions are
//! themselves a pattern:
//!
//! ```text
//! positions = intersection of (board shifted by -c), for each live cell c of the shape
//!             minus union  of (board shifted by -c), for each cell c that must be dead
//! ```
//!
//! These are set operations on the quadtree, so the board's cells are never listed, and each operation looks
//! only where positions are left. The transform is made once for each distinct phase and orientation of the
//! needle.

use std::collections::HashSet;

use super::limited::run_metered;
use super::matches::{Match, Matches, ShapeMatches};
use super::torus::{require_fits_on_torus, unrolled};
use crate::error::{Error, Result};
use crate::geometry::{Point, Rect};
use crate::limits;
use crate::pattern::tree::{Operation, Tree};
use crate::pattern::{Orientation, Pattern};
use crate::rule::{Cell, Table};
use crate::universe::Universe;

/// An estimate of the memory for one cell of a needle: its entry in the list of live cells, and its
/// share of the leaves that hold the cells around it.
const BYTES_PER_NEEDLE_CELL: f64 = 400.0;

/// The cells around a needle that must be dead for [`Pattern::find_with`] to count a match.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub enum Surroundings<'a> {
    /// Every cell that touches the needle, at a side or a corner.
    #[default]
    Isolated,
    /// None. It is enough that the needle's own cells are alive.
    Loose,
    /// The cells of this mask, except for those that the needle itself has alive.
    ///
    /// The mask's position counts from where the needle was given. It stays there as the needle is advanced,
    /// and is turned with it. So one place may match in several orientations, if the mask tells them apart.
    Dead(&'a Pattern),
}

impl Surroundings<'_> {
    /// The cells that must be dead around this phase of a needle.
    fn around(self, needle: &Pattern) -> Pattern {
        let mask = match self {
            Self::Isolated => {
                let moved = Table::OFFSETS.map(|(dx, dy)| needle.shift(dx, dy));
                moved.iter().fold(Pattern::new(), |all, one| all | one)
            }
            Self::Loose => Pattern::new(),
            Self::Dead(mask) => mask.clone(),
        };
        mask - needle
    }
}

impl Pattern {
    /// Where `needle` stands on this board, in any orientation and phase, with no other live cell
    /// touching it at a side or a corner.
    ///
    /// The needle follows this board's rule, and is turned only in the ways that the rule allows. It has
    /// other phases only if it repeats within [`NEEDLE_PERIOD`](limits::NEEDLE_PERIOD) generations. A match
    /// may cross the edge of a torus, but not that of another grid.
    ///
    /// ```
    /// use lifeplane::Pattern;
    ///
    /// let ash = "b2o$2o$bo!".parse::<Pattern>()?.advance(1103)?;
    /// let gliders = ash.find(&"bo$2bo$3o!".parse()?)?;
    /// assert_eq!(gliders.count(), 6);
    /// assert!(gliders.iter().all(|glider| ash.crop(&glider.bounds).population() == 5));
    /// # Ok::<(), lifeplane::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the needle is empty, has more than [`NEEDLE_CELLS`](limits::NEEDLE_CELLS), or is 2^62 cells wide,
    /// or if the search does not fit in memory.
    pub fn find(&self, needle: &Pattern) -> Result<Matches> {
        Universe::new(self.clone()).find(needle)
    }

    /// As [`find`](Self::find), with a choice of the cells that must be dead.
    ///
    /// ```
    /// use lifeplane::{Pattern, Surroundings};
    ///
    /// let block: Pattern = "2o$2o!".parse()?;
    /// let beacon: Pattern = "2o$2o$2b2o$2b2o!".parse()?;
    /// assert_eq!(beacon.find(&block)?.count(), 0);
    /// assert_eq!(beacon.find_with(&block, Surroundings::Loose)?.count(), 2);
    ///
    /// let sides = "b2o$o2bo$o2bo$b2o!".parse::<Pattern>()?.shift(-1, -1);
    /// assert_eq!(beacon.find_with(&block, Surroundings::Dead(&sides))?.count(), 2);
    /// # Ok::<(), lifeplane::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`find`](Self::find), whose limits on a needle also hold for a needle together with its mask.
    pub fn find_with(&self, needle: &Pattern, surroundings: Surroundings) -> Result<Matches> {
        Universe::new(self.clone()).find_with(needle, surroundings)
    }
}

impl Universe {
    /// As [`Pattern::find`], which has an example, on the board as it stands and under this universe's
    /// limits.
    ///
    /// # Errors
    /// If it is cancelled, and as [`Pattern::find`].
    pub fn find(&self, needle: &Pattern) -> Result<Matches> {
        self.find_with(needle, Surroundings::Isolated)
    }

    /// As [`Pattern::find_with`], on the board as it stands and under this universe's limits.
    ///
    /// # Errors
    /// If it is cancelled, and as [`Pattern::find_with`].
    pub fn find_with(&self, needle: &Pattern, surroundings: Surroundings) -> Result<Matches> {
        if needle.is_empty() {
            return Err(Error::invalid("the needle has no live cell"));
        }
        require_needle_size(needle, "a needle")?;
        if let Surroundings::Dead(mask) = surroundings {
            require_needle_size(mask, "a mask")?;
            let both = needle.union(mask);
            require_needle_size(&both, "a needle with its mask")?;
            require_fits_on_torus(&both.bounds().unwrap_or_default(), self.rule().grid(), "the mask")?;
        }
        let board = self.to_pattern();
        let rule = self.rule().unbounded();
        let mut reservations = vec![self.control().reserve(board.tree.bytes())];
        let needle = needle.clone().with_rule(rule);
        let orientations =
            Vec::from_iter(Orientation::ALL.into_iter().filter(|turn| turn.is_symmetry_of(rule)));
        // A needle that does not repeat is looked for only as it is.
        let period = self.period_of(needle.clone(), limits::NEEDLE_PERIOD)?.unwrap_or(1);
        let mut life = self.side_run(needle);
        let blank = Pattern::new().with_rule(self.rule()).with_generation(self.generation());
        let mut seen = HashSet::new();
        let mut found = Vec::new();
        for phase in 0..period {
            if phase > 0 {
                life.advance(1)?;
            }
            let cells = life.to_pattern();
            // Under a rule that alternates, a phase can occur only in generations of its own parity.
            if period > 1 && !board.is_in_step_with(&cells) {
                continue;
            }
            self.control().budget().require_more(needle_bytes(&cells), "the needle")?;
            let mask = surroundings.around(&cells);
            for &orientation in &orientations {
                let turned = cells.orient(orientation);
                let to_origin = &Point::default() - &turned.bounds().unwrap_or_default().corner();
                let shape = blank.with_tree(turned.tree.shifted(&to_origin));
                let dead = mask.orient(orientation).shifted_by(&to_origin);
                if seen.insert((shape.clone(), dead.clone())) {
                    let corners = self.corners_of(&shape, &dead, &board.tree)?;
                    let bytes = shape.tree.bytes() + dead.tree.bytes() + corners.tree.bytes();
                    reservations.push(self.control().reserve(bytes));
                    let bounds = shape.bounds().unwrap_or_default();
                    let at_origin = Match { bounds, phase, orientation, shape: shape.into() };
                    found.push(ShapeMatches { at_origin, to_origin, corners });
                }
            }
        }
        Ok(Matches(found))
    }

    /// The hit-or-miss transform: every position of the top-left corner at which the cells of `shape` are
    /// alive and those of `dead` are not. `shape` is at (0, 0).
    fn corners_of(&self, shape: &Pattern, dead: &Pattern, board: &Tree) -> Result<Pattern> {
        let grid = self.rule().grid();
        let frame = grid.frame(&board.square());
        let tested = shape.union(dead).bounds().unwrap_or_default();
        let in_reach = Rect::between(&frame.corner() + &tested.corner(), &frame.end() + &tested.end());
        let board = run_metered(self.control(), || 0.0, |meter| unrolled(board, grid, &in_reach, meter))?;
        let unrolled_bytes = if grid.is_bounded() { board.bytes() } else { 0.0 };
        let bytes = needle_bytes(shape) + unrolled_bytes;
        self.control().budget().require_more(bytes, "the needle")?;
        let _reservation = self.control().reserve(bytes);

        let shifted_back = |(x, y): Cell| board.shifted(&Point::new(-x, -y));
        let live: Vec<Cell> = shape.cells()?.collect();
        // The last cell follows the first, because cells that are far apart rule out the most positions.
        let mut corners = shifted_back(live[0]);
        let must_be_alive = live[1..].iter().rev().map(|&cell| (Operation::Intersection, cell));
        let must_be_dead = dead.cells()?.map(|cell| (Operation::Difference, cell));
        for (operation, cell) in must_be_alive.chain(must_be_dead) {
            self.require_not_cancelled()?;
            corners = run_metered(
                self.control(),
                || corners.bytes(),
                |meter| corners.combined(operation, &shifted_back(cell), meter),
            )?;
            if corners.is_empty() {
                break;
            }
        }
        Ok(Pattern::from_tree(corners.cropped(&grid.frame(&corners.square()))))
    }
}

fn needle_bytes(needle: &Pattern) -> f64 {
    BYTES_PER_NEEDLE_CELL * needle.population().to_f64()
}

/// Fails if `pattern`, which the message calls `what`, is too large to be a needle.
fn require_needle_size(pattern: &Pattern, what: &str) -> Result<()> {
    pattern.tree.require_listable(limits::NEEDLE_CELLS, what)?;
    let size = pattern.bounds().unwrap_or_default();
    if size.width.max(size.height) >= 1 << 62 {
        return Err(Error::too_large(format!("{what} is limited to 2^62 cells a side")));
    }
    Ok(())
}
