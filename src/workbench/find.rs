//! Finds a small pattern, the *needle*, on a board.
//!
//! This is the hit-or-miss transform of mathematical morphology. A shape matches at a position if each of its
//! cells is alive there and each cell that touches it is dead. So the matching positions are themselves a
//! pattern:
//!
//! ```text
//! positions = intersection of (board shifted by -c), for each live cell c of the shape
//!             minus union  of (board shifted by -c), for each dead cell c that touches the shape
//! ```
//!
//! These are set operations on the quadtree, so the board's cells are never listed, and each operation looks
//! only where positions are left. The transform is made once for each distinct phase and orientation of the
//! needle.

use std::collections::{BTreeSet, HashSet};

use super::limited::run_metered;
use crate::count::{Coord, Count};
use crate::error::{Error, Result};
use crate::geometry::{Point, Rect};
use crate::limits;
use crate::pattern::tree::{Meter, Operation, Tree};
use crate::pattern::{Orientation, Pattern};
use crate::rule::{Cell, Grid, Topology};
use crate::system::Budget;
use crate::universe::{Options, Universe};

/// An estimate of the memory for one cell of a needle: its entry in the list of live cells, and its
/// neighbourhood's in the set of touching cells.
const BYTES_PER_NEEDLE_CELL: f64 = 400.0;
/// An estimate of the memory for one listed match: itself, half as much again for sorting, and its four big
/// integers.
const BYTES_PER_MATCH: f64 = 1.5 * size_of::<Match>() as f64 + 128.0;
/// A needle is taken not to repeat once its population passes this multiple of the first, plus the allowance
/// that follows. Both are judgements: lower values would miss oscillators that swell, and higher ones would
/// run explosions for longer.
const EXPLOSION_FACTOR: u64 = 16;
const EXPLOSION_ALLOWANCE: u64 = 1024;

/// One place where [`Pattern::find`] found the needle.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Match {
    /// The bounding box of its cells.
    pub bounds: Rect,
    /// The generations by which the needle was advanced.
    pub phase: u64,
    /// How the needle was then turned. If several orientations give these cells, this is the first of them.
    pub orientation: Orientation,
}

/// The answer of [`Pattern::find`], which has an example. It may hold more than could ever be listed.
#[derive(Clone, Debug)]
pub struct Matches(Vec<ShapeMatches>);

/// Where the needle stands in one phase and orientation.
#[derive(Clone, Debug)]
struct ShapeMatches {
    /// The match, if it stood at (0, 0).
    shape: Match,
    /// A live cell at the top-left corner of each match.
    corners: Pattern,
}

impl Matches {
    /// How many there are.
    pub fn count(&self) -> Count {
        self.0.iter().fold(Count::default(), |count, group| count + group.corners.population())
    }

    /// The first `most` of [`iter`](Self::iter), in reading order.
    ///
    /// # Errors
    /// If the list does not fit in the memory limit of `options`.
    pub fn list(&self, most: u64, options: &Options) -> Result<Vec<Match>> {
        let count = self.count().to_u64().map_or(most, |count| count.min(most));
        let held = self.0.iter().map(|group| group.corners.tree.bytes()).sum();
        Budget::new(options.control.memory)
            .minus(held)
            .require(BYTES_PER_MATCH * count as f64, "the list of matches")?;
        let mut listed = Vec::with_capacity(count as usize);
        listed.extend(self.iter().take(count as usize));
        listed.sort_by(|a: &Match, b: &Match| (&a.bounds.y, &a.bounds.x).cmp(&(&b.bounds.y, &b.bounds.x)));
        Ok(listed)
    }

    /// Each match, grouped by phase and orientation.
    pub fn iter(&self) -> impl Iterator<Item = Match> + '_ {
        self.0.iter().flat_map(|ShapeMatches { shape, corners }| {
            let at = |corner: Point| Rect { x: Coord(corner.x), y: Coord(corner.y), ..shape.bounds.clone() };
            corners.tree.points().map(move |corner| Match { bounds: at(corner), ..*shape })
        })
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
}

impl Universe {
    /// As [`Pattern::find`], which has an example, on the board as it stands and under this universe's
    /// limits.
    ///
    /// # Errors
    /// If it is cancelled, and as [`Pattern::find`].
    pub fn find(&self, needle: &Pattern) -> Result<Matches> {
        needle.tree.require_listable(limits::NEEDLE_CELLS, "a needle")?;
        let size = needle.bounds().ok_or_else(|| Error::invalid("the needle has no live cell"))?;
        if size.width.max(size.height) >= 1 << 62 {
            return Err(Error::too_large("a needle is limited to 2^62 cells a side"));
        }
        let board = self.to_pattern();
        let rule = self.rule().unbounded();
        let mut reservations = vec![self.control().reserve(board.tree.bytes())];
        let needle = needle.clone().with_rule(rule);
        let orientations =
            Vec::from_iter(Orientation::ALL.into_iter().filter(|turn| turn.is_symmetry_of(rule)));
        let max_population = needle.population() * EXPLOSION_FACTOR + EXPLOSION_ALLOWANCE;
        let mut life = self.side_run(needle);
        // A needle that does not repeat is looked for only as it is.
        let period = life.own_period(limits::NEEDLE_PERIOD, &max_population)?.unwrap_or(1);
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
            for &orientation in &orientations {
                let shape = cells.orient(orientation).move_to(0, 0)?;
                if seen.insert(shape.clone()) {
                    let corners = self.corners_of(&shape, &board.tree)?;
                    reservations.push(self.control().reserve(shape.tree.bytes() + corners.tree.bytes()));
                    let bounds = shape.bounds().unwrap_or_default();
                    found.push(ShapeMatches { shape: Match { bounds, phase, orientation }, corners });
                }
            }
        }
        Ok(Matches(found))
    }

    /// The hit-or-miss transform: every position of the top-left corner at which `shape` matches. `shape` is
    /// at (0, 0).
    fn corners_of(&self, shape: &Pattern, board: &Tree) -> Result<Pattern> {
        let grid = self.rule().grid();
        let size = shape.bounds().unwrap_or_default();
        let board = self.run_metered(|| 0.0, |meter| unrolled(board, grid, &size, meter))?;
        let listed_bytes = BYTES_PER_NEEDLE_CELL * shape.population().to_f64();
        let unrolled_bytes = if grid.is_bounded() { board.bytes() } else { 0.0 };
        self.control().budget().require_more(listed_bytes + unrolled_bytes, "the needle")?;
        let _reservation = self.control().reserve(listed_bytes + unrolled_bytes);

        let shifted_back = |(x, y): Cell| board.shifted(&Point::new(-x, -y));
        let live: Vec<Cell> = shape.cells()?.collect();
        let neighbourhood = |&(x, y): &Cell| (0..9).map(move |i| (x + i % 3 - 1, y + i / 3 - 1));
        let mut touching: BTreeSet<Cell> = live.iter().flat_map(neighbourhood).collect();
        for cell in &live {
            touching.remove(cell);
        }

        // The last cell follows the first, because cells that are far apart rule out the most positions.
        let mut corners = shifted_back(live[0]);
        let must_be_alive = live[1..].iter().rev().map(|&cell| (Operation::Intersection, cell));
        let must_be_dead = touching.into_iter().map(|cell| (Operation::Difference, cell));
        for (operation, cell) in must_be_alive.chain(must_be_dead) {
            self.require_not_cancelled()?;
            corners = self.run_metered(
                || corners.bytes(),
                |meter| corners.combined(operation, &shifted_back(cell), meter),
            )?;
            if corners.is_empty() {
                break;
            }
        }
        Ok(Pattern::from_tree(corners.cropped(&grid.frame(&corners.square()))))
    }

    /// Runs an operation on trees in the memory that is left by the job's reservations and by `held` more
    /// bytes.
    fn run_metered<T>(
        &self,
        held: impl FnOnce() -> f64,
        operation: impl FnOnce(&mut Meter) -> T,
    ) -> Result<T> {
        run_metered(self.control(), held, operation)
    }
}

/// The board, and on a torus as much of the copies around it as a match of this size can reach.
fn unrolled(board: &Tree, grid: Grid, size: &Rect, meter: &mut Meter) -> Tree {
    let (Topology::Torus { shift }, Some(bounds)) = (grid.topology(), board.bounds()) else {
        return board.clone();
    };
    let (width, height) = grid.size();
    let frame = grid.frame(&bounds);
    let reach =
        Rect::new(&frame.x - 1, &frame.y - 1, frame.width + &size.width + 2, frame.height + &size.height + 2);
    let mut unrolled = board.clone();
    // On a shifted torus, a copy from two boards away can come within reach.
    for across in -2..=2i64 {
        for down in -2..=2i64 {
            let dx = across * i64::from(width) - down * i64::from(shift[0]);
            let dy = down * i64::from(height) - across * i64::from(shift[1]);
            let copy = board.shifted(&Point::new(dx, dy)).cropped_metered(&reach, meter);
            unrolled = unrolled.combined(Operation::Union, &copy, meter);
        }
    }
    unrolled
}
