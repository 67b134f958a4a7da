//! What a search for a needle has found, and replacing it with another pattern.
//!
//! The matches of one phase and orientation are kept as a pattern with a live cell at the corner of each. So
//! they take little memory even if they are too many to list.

use std::sync::Arc;

use super::limited::run_metered;
use super::torus::{placed, require_fits_on_torus, wrapped};
use crate::count::{Coord, Count};
use crate::error::Result;
use crate::geometry::{Point, Rect};
use crate::limits;
use crate::pattern::tree::{Meter, Operation, Tree};
use crate::pattern::{Orientation, Pattern};
use crate::system::Budget;
use crate::universe::{Options, Universe};

/// An estimate of the memory for one listed match: itself, half as much again for sorting, and its four big
/// integers.
const BYTES_PER_MATCH: f64 = 1.5 * size_of::<Match>() as f64 + 128.0;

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
    /// Its cells with their bounding box at (0, 0), under the board's rule and at its generation.
    pub(super) shape: Arc<Pattern>,
}

impl Match {
    /// The needle's cells as they stand on the board, without any others that lie within its bounds.
    ///
    /// ```
    /// use lifeplane::Pattern;
    ///
    /// let ash = "b2o$2o$bo!".parse::<Pattern>()?.advance(1103)?;
    /// let gliders = ash.find(&"bo$2bo$3o!".parse()?)?;
    /// let rest = gliders.iter().fold(ash, |rest, glider| rest - glider.pattern());
    /// assert_eq!(rest.advance(2)?, rest);
    /// # Ok::<(), lifeplane::Error>(())
    /// ```
    pub fn pattern(&self) -> Pattern {
        placed(&self.shape, &self.bounds)
    }
}

/// The answer of [`Pattern::find`], which has an example. It may hold more than could ever be listed.
#[derive(Clone, Debug)]
pub struct Matches(pub(super) Vec<ShapeMatches>);

/// Where the needle stands in one phase and orientation.
#[derive(Clone, Debug)]
pub(super) struct ShapeMatches {
    /// The match, if it stood at (0, 0).
    pub(super) at_origin: Match,
    /// The move that took the advanced and turned needle there.
    pub(super) to_origin: Point,
    /// A live cell at the top-left corner of each match.
    pub(super) corners: Pattern,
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
        Budget::new(options.control.memory)
            .minus(self.bytes())
            .require(BYTES_PER_MATCH * count as f64, "the list of matches")?;
        let mut listed = Vec::with_capacity(count as usize);
        listed.extend(self.iter().take(count as usize));
        listed.sort_by(|a: &Match, b: &Match| (&a.bounds.y, &a.bounds.x).cmp(&(&b.bounds.y, &b.bounds.x)));
        Ok(listed)
    }

    /// Each match, grouped by phase and orientation.
    pub fn iter(&self) -> impl Iterator<Item = Match> + '_ {
        self.0.iter().flat_map(|ShapeMatches { at_origin, corners, .. }| {
            corners.tree.points().map(|corner| {
                let mut found = at_origin.clone();
                found.bounds.x = Coord(corner.x);
                found.bounds.y = Coord(corner.y);
                found
            })
        })
    }

    fn bytes(&self) -> f64 {
        self.0.iter().map(|group| group.corners.tree.bytes()).sum()
    }
}

impl Pattern {
    /// The board with each of `matches` erased, and then `replacement` put in the place of each.
    ///
    /// The replacement's position counts from where the needle was given. It is advanced, turned and moved
    /// just as the needle was for each match. An empty one only erases.
    ///
    /// ```
    /// use lifeplane::Pattern;
    ///
    /// let glider: Pattern = "bo$2bo$3o!".parse()?;
    /// let ash = "b2o$2o$bo!".parse::<Pattern>()?.advance(1103)?;
    /// let gliders = ash.find(&glider)?;
    /// assert_eq!(ash.replace(&gliders, &glider.advance(100)?)?, ash.advance(100)?);
    /// assert_eq!(ash.replace(&gliders, &Pattern::new())?.population(), 116 - 6 * 5);
    /// # Ok::<(), lifeplane::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the replacement has more than [`NEEDLE_CELLS`](limits::NEEDLE_CELLS), or the result does not fit in
    /// memory or on the grid.
    pub fn replace(&self, matches: &Matches, replacement: &Pattern) -> Result<Pattern> {
        Universe::new(self.clone()).replace(matches, replacement)
    }
}

impl Universe {
    /// As [`Pattern::replace`], under this universe's limits. The universe keeps its own board.
    ///
    /// # Errors
    /// If it is cancelled, and as [`Pattern::replace`].
    pub fn replace(&self, matches: &Matches, replacement: &Pattern) -> Result<Pattern> {
        let board = self.to_pattern();
        let _reservation = self.control().reserve(board.tree.bytes() + matches.bytes());
        let mut tree = board.tree.clone();
        for ShapeMatches { at_origin, corners, .. } in &matches.0 {
            tree = self.stamped(&tree, Operation::Difference, &at_origin.shape.tree, &corners.tree)?;
        }
        let mut life = self.side_run(replacement.clone().with_rule(self.rule().unbounded()));
        for ShapeMatches { at_origin, to_origin, corners } in &matches.0 {
            life.advance_to(replacement.generation() + at_origin.phase)?;
            let shape = life.to_pattern().orient(at_origin.orientation).tree.shifted(to_origin);
            shape.require_listable(limits::NEEDLE_CELLS, "a replacement")?;
            let with_needle = at_origin.bounds.union(&shape.bounds().unwrap_or_default());
            require_fits_on_torus(&with_needle, self.rule().grid(), "the replacement")?;
            tree = self.stamped(&tree, Operation::Union, &shape, &corners.tree)?;
        }
        let replaced = board.with_tree(tree);
        replaced.require_on_grid()?;
        Ok(replaced)
    }

    /// `board` combined with a copy of `shape` at each of `corners`.
    fn stamped(&self, board: &Tree, operation: Operation, shape: &Tree, corners: &Tree) -> Result<Tree> {
        // The copies are the Minkowski sum of the two trees, so the one with fewer cells can be listed.
        let (listed, moved) =
            if shape.population() < corners.population() { (shape, corners) } else { (corners, shape) };
        let mut copies = Tree::default();
        for cell in listed.points() {
            self.require_not_cancelled()?;
            let add = |meter: &mut Meter| copies.combined(Operation::Union, &moved.shifted(&cell), meter);
            copies = run_metered(self.control(), || board.bytes() + copies.bytes(), add)?;
        }
        let combine = |meter: &mut Meter| {
            let on_grid = wrapped(&copies, self.rule().grid(), meter);
            board.combined(operation, &on_grid, meter)
        };
        run_metered(self.control(), || board.bytes() + copies.bytes(), combine)
    }
}
