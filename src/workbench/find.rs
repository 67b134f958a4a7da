//! Finds a small pattern on a board.
//!
//! The places where a shape stands are themselves a pattern: the board, shifted back by each of the shape's
//! cells, intersected, less the board shifted back by each cell that touches the shape. So the search
//! works on the tree, and each step looks only where places are left.

use std::collections::{BTreeSet, HashSet};

use crate::count::{Coord, Count};
use crate::error::{Error, Result};
use crate::geometry::{Point, Rect};
use crate::limits;
use crate::pattern::tree::{Operation, Tree};
use crate::pattern::{Orientation, Pattern};
use crate::rule::{Cell, Grid, Topology};
use crate::universe::Universe;

/// One place where [`Pattern::find`] found the needle.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Match {
    /// The bounding box of its cells.
    pub bounds: Rect,
    /// The generations by which the needle was advanced.
    pub phase: u64,
    /// How it was then turned. Of the ways that give these cells, the first is named.
    pub orientation: Orientation,
}

/// The answer of [`Pattern::find`], which has an example. It may hold more than could ever be listed.
#[derive(Clone, Debug)]
pub struct Matches(Vec<Places>);

/// Where the needle stands in one phase and orientation.
#[derive(Clone, Debug)]
struct Places {
    /// The match, if it stood at (0, 0).
    shape: Match,
    corners: Pattern,
}

impl Matches {
    /// How many there are.
    pub fn count(&self) -> Count {
        self.0.iter().fold(Count::default(), |count, places| count + places.corners.population())
    }

    /// Each match, grouped by phase and orientation.
    pub fn iter(&self) -> impl Iterator<Item = Match> + '_ {
        self.0.iter().flat_map(|Places { shape, corners }| {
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
    /// If the needle is empty, has more than [`NEEDLE_CELLS`](limits::NEEDLE_CELLS), or is 2^62 cells wide.
    pub fn find(&self, needle: &Pattern) -> Result<Matches> {
        Universe::new(self.clone()).find(needle)
    }
}

impl Universe {
    /// As [`Pattern::find`], which has an example, on the board as it stands.
    ///
    /// # Errors
    /// If it is cancelled, and as [`Pattern::find`].
    pub fn find(&self, needle: &Pattern) -> Result<Matches> {
        needle.tree.require_listable(limits::NEEDLE_CELLS, "a needle")?;
        let size = needle.bounds().ok_or_else(|| Error::invalid("the needle has no live cell"))?;
        if size.width.max(size.height) >= 1 << 62 {
            return Err(Error::too_large("a needle is limited to 2^62 cells a side"));
        }
        let (board, rule) = (self.to_pattern(), self.rule().unbounded());
        let mut phases = phases(needle.clone().with_rule(rule))?;
        if phases.len() > 1 {
            phases.retain(|(_, phase)| board.is_in_step_with(phase));
        }
        let orientations = Orientation::ALL.into_iter().filter(|turn| turn.is_symmetry_of(rule));
        let (orientations, mut seen, mut found) = (Vec::from_iter(orientations), HashSet::new(), Vec::new());
        for (phase, cells) in phases {
            for &orientation in &orientations {
                let shape = cells.orient(orientation).move_to(0, 0)?;
                if seen.insert(shape.clone()) {
                    let (corners, bounds) =
                        (self.corners_of(&shape, &board.tree)?, shape.bounds().unwrap_or_default());
                    found.push(Places { shape: Match { bounds, phase, orientation }, corners });
                }
            }
        }
        Ok(Matches(found))
    }

    /// Where the top-left corner of `shape`, which is at (0, 0), can go.
    fn corners_of(&self, shape: &Pattern, board: &Tree) -> Result<Pattern> {
        let grid = self.rule().grid();
        let board = unrolled(board, grid, &shape.bounds().unwrap_or_default());
        let seen_from = |(x, y): Cell| board.shifted(&Point::new(-x, -y));
        let live: Vec<Cell> = shape.cells()?.collect();
        let around = |&(x, y): &Cell| (0..9).map(move |i| (x + i % 3 - 1, y + i / 3 - 1));
        let touching =
            &live.iter().flat_map(around).collect::<BTreeSet<_>>() - &live.iter().copied().collect();

        // The cells that are farthest apart rule out the most.
        let mut corners = seen_from(live[0]);
        let must_live = live[1..].iter().rev().map(|&cell| (Operation::Intersection, cell));
        for (operation, cell) in
            must_live.chain(touching.into_iter().map(|cell| (Operation::Difference, cell)))
        {
            self.require_not_cancelled()?;
            corners = corners.combined(operation, &seen_from(cell));
            if corners.is_empty() {
                break;
            }
        }
        Ok(Pattern::from_tree(corners.cropped(&grid.frame(&corners.square()))))
    }
}

/// Each generation of one period with its number, or only the first if the needle does not repeat.
fn phases(needle: Pattern) -> Result<Vec<(u64, Pattern)>> {
    let (shape, population) = (needle.move_to(0, 0)?, needle.population());
    let has_exploded = |life: &Universe| life.population() > &population * 16 + 1024;
    let stride = if needle.rule().alternates() { 2 } else { 1 };
    let (mut life, mut period) = (Universe::new(needle.clone()), 1);
    for generations in (stride..=limits::NEEDLE_PERIOD).step_by(stride as usize) {
        life.advance(stride)?;
        if life.population() == population && life.to_pattern().move_to(0, 0)? == shape {
            period = generations;
            break;
        } else if has_exploded(&life) {
            break;
        }
    }
    let mut life = Universe::new(needle);
    let mut next = |phase| {
        life.advance(u64::from(phase > 0))?;
        Ok((phase, life.to_pattern()))
    };
    (0..period).map(&mut next).collect()
}

/// The board, and on a torus as much of the copies around it as a match of this size can reach.
fn unrolled(board: &Tree, grid: Grid, size: &Rect) -> Tree {
    let (Topology::Torus { shift }, Some(bounds)) = (grid.topology(), board.bounds()) else {
        return board.clone();
    };
    let (width, height) = grid.size();
    let frame = grid.frame(&bounds);
    let reach =
        Rect::new(&frame.x - 1, &frame.y - 1, frame.width + &size.width + 2, frame.height + &size.height + 2);
    // A shift brings in a copy from two boards away.
    let copies = (-2..=2i64).flat_map(|across| (-2..=2i64).map(move |down| (across, down)));
    copies.fold(board.clone(), |all, (across, down)| {
        let dx = across * i64::from(width) - down * i64::from(shift[0]);
        let dy = down * i64::from(height) - across * i64::from(shift[1]);
        all.union(&board.shifted(&Point::new(dx, dy)).cropped(&reach))
    })
}
