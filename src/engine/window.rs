//! The window engine: an adapter that runs the dense stepper on the infinite plane.
//!
//! The dense stepper is fast, but needs a board with edges. The hash set needs none, but is slow. This engine
//! keeps a dense board, the *window*, that covers the live cells and a margin of dead cells around them. It
//! replaces the window before any activity can cross its border.
//!
//! ```text
//!  +----------------------------------+ <- the window: all cells beyond it are dead
//!  |              margin              |
//!  |        +--------------+          |
//!  |<------>| bounding box |<-------->|    The thinnest of the four margins is the number
//!  |        +--------------+          |    of generations that can safely be run.
//!  |                                  |
//!  +----------------------------------+
//! ```
//!
//! # Reviews
//!
//! Nothing in Life travels faster than one cell a generation, the speed of light. So a margin of k cells
//! allows k generations without a look at the border. After those, a *review* measures the bounding box
//! again, and does one of three things:
//!
//! - It keeps the window, if the margins are still wide enough and the window is not far too large.
//! - It copies the cells to a new window that fits them, which grows, recentres or shrinks the board.
//! - It moves the cells to the hash set, if a window would be nearly empty, as when two gliders fly apart, or
//!   would not fit in memory. Reviews go on, and move the cells back when a window pays again.
//!
//! A new margin is in proportion to the pattern's size, so a growing pattern is copied ever more rarely. This
//! is the geometric growth that amortises the copying in a dynamic array.
//!
//! # Bounded grids
//!
//! The window also serves a grid that is too large to hold whole. It stops at a dead edge of the grid, where
//! it needs no margin. If it would cross an edge that wraps, it spans that whole axis and wraps too. On a
//! twisted grid, such as a Klein bottle, it then covers the whole grid.
//!
//! # Invariant
//!
//! While there is a window, no live cell can leave it in the next `generations_to_review` generations. An
//! edit can put a cell anywhere, so it sets that number to 0.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::time::Instant;

use super::dense::{DenseRegion, PackedBoard};
use super::{
    Board, BoardWrapper, Countdown, Engine, Fingerprinted, PatternMetadata, Setup, Sparse, Stepper,
    public_engine,
};
use crate::count::{Coord, Count};
use crate::error::Result;
use crate::geometry::Rect;
use crate::kernel::LEAF_SIDE;
use crate::pattern::Pattern;
use crate::pattern::tree::Tree;
use crate::rule::{Cell, Grid, Topology};
use crate::system::Workers;

// The numbers below are judgements. They affect speed and memory, never a result.

/// A new window's margin is this many cells, plus the pattern's length over [`MARGIN_DIVISOR`]. Wider margins
/// mean fewer copies and reviews, but more dead cells to step. With these, the window of a ship or an
/// oscillator up to 14 cells wide has one word in each row, which is the fastest to step.
const BASE_MARGIN: i64 = 24;
const MARGIN_DIVISOR: i64 = 8;
/// A window is replaced once a margin is thinner than this, since reviews would come too often.
const MIN_MARGIN: u64 = 8;
/// A window is replaced once its area is more than this many times that of a new one. A lower limit would
/// copy a pattern that swells and shrinks more often.
const MAX_OVERSIZE: f64 = 3.0;
/// The hash set takes about as long for one live cell as the dense stepper takes for this many cells. With
/// AVX-512, and sets that fit in the cache, it was measured at 7,500 to 11,000.
pub(crate) const AREA_PER_LIVE_CELL: f64 = 8_192.0;
/// The cells move between a window and the hash set only if the other looks this many times as fast, so that
/// a pattern near the threshold is not moved back and forth.
const HYSTERESIS: f64 = 2.0;
/// The `bias` for [`best_region`] that favours neither a window nor the hash set.
const NO_BIAS: f64 = 1.0;
/// A new window needs this many times its own memory, since the old one is still there while it is filled.
const COPYING_HEADROOM: f64 = 1.3;
/// Generations between reviews when no margin sets a limit. A review reads the whole board, so it should be
/// rare, but until it comes the cells may be stored in the slower way.
const REVIEW_INTERVAL: u64 = 256;

/// A dense window that follows the cells over the infinite plane, or over a large grid.
///
/// It grows before activity reaches its border, and recentres and shrinks. While it would be mostly
/// empty, the cells are in a hash set instead.
///
/// ```
/// use lifeplane::{Pattern, engine::Window};
///
/// let mut life = Window::new(&"bo$2bo$3o!".parse::<Pattern>()?)?;
/// life.advance(4_000)?;
/// let window = life.rect().expect("one glider is dense enough");
/// assert!(window.contains(1_000, 1_000) && window.width < 200);
/// # Ok::<(), lifeplane::Error>(())
/// ```
pub struct Window {
    cells: WindowCells,
    generations_to_review: u64,
    times_grown: u64,
    setup: Setup,
    metadata: PatternMetadata,
}

/// The two ways in which a [`Window`] stores its cells.
enum WindowCells {
    Dense(Box<PackedBoard>),
    Sparse(Box<Sparse>),
}

public_engine!(Window);

impl Window {
    /// Takes the pattern's cells, rule and generation.
    ///
    /// # Errors
    /// If a cell lies beyond `i64` or outside the rule's grid, or the cells do not fit in memory.
    pub fn new(pattern: &Pattern) -> Result<Self> {
        let engine = Self::from_tree(&pattern.tree, &Setup::standalone(pattern)?)?;
        Ok(Self { metadata: PatternMetadata::of(pattern), ..engine })
    }

    pub(crate) fn from_tree(tree: &Tree, setup: &Setup) -> Result<Self> {
        let cells = WindowCells::new(tree, region_for_tree(tree, setup), setup)?;
        Ok(Self {
            cells,
            generations_to_review: 0,
            times_grown: 0,
            setup: setup.clone(),
            metadata: PatternMetadata::default(),
        })
    }

    /// The dense window, or `None` while the cells are in the hash set.
    pub fn rect(&self) -> Option<Rect> {
        self.region().map(|region| {
            Rect::new(region.corner.0, region.corner.1, region.width as u64, region.height as u64)
        })
    }

    /// How often the window has been replaced by one of greater area.
    pub fn times_grown(&self) -> u64 {
        self.times_grown
    }

    /// An estimate of the number of leaves that the board would have as a tree.
    pub(crate) fn estimated_leaves(&self) -> f64 {
        match self.region() {
            Some(region) => region.area() / (LEAF_SIDE * LEAF_SIDE) as f64,
            None => self.live_cells().to_f64(),
        }
    }

    fn region(&self) -> Option<DenseRegion> {
        match &self.cells {
            WindowCells::Dense(packed) => Some(packed.region()),
            WindowCells::Sparse(_) => None,
        }
    }

    /// Reviews the window if that is due, then advances a little, and never past the next review.
    fn run_briefly(&mut self, countdown: &mut Countdown) -> Result<()> {
        if self.generations_to_review == 0 {
            self.review()?;
        }
        let finished = match &mut self.cells {
            WindowCells::Dense(packed) => {
                packed.workers().enter(|| packed.run_briefly(countdown, self.generations_to_review))
            }
            WindowCells::Sparse(sparse) => sparse.run_briefly(countdown, self.generations_to_review)?,
        };
        self.generations_to_review = self.generations_to_review.saturating_sub(finished);
        Ok(())
    }

    /// Moves the cells to a new window or to the hash set if they need it, and schedules the next review.
    fn review(&mut self) -> Result<()> {
        let grid = self.setup.rule.grid();
        let current = self.region();
        let bias = if current.is_some() { HYSTERESIS } else { 1.0 / HYSTERESIS };
        let bounds = self.bounding_box();
        let wanted =
            bounds.as_ref().and_then(|bounds| best_region(bounds, &self.live_cells(), &self.setup, bias));
        let bounds = bounds.unwrap_or_default();
        let can_stay = match (current, wanted) {
            (Some(current), Some(wanted)) => {
                safe_generations(current, &bounds, grid) >= MIN_MARGIN
                    && current.area() <= MAX_OVERSIZE * wanted.area()
            }
            (None, None) => true,
            (Some(_), None) | (None, Some(_)) => false,
        };
        if !can_stay {
            let cells = match (&self.cells, wanted) {
                (WindowCells::Dense(old), Some(region)) => {
                    WindowCells::Dense(Box::new(old.moved_to(region, &self.setup)?))
                }
                _ => WindowCells::new(&self.tree(), wanted, &self.setup)?,
            };
            self.replace(cells);
        }
        self.generations_to_review =
            self.region().map_or(REVIEW_INTERVAL, |region| safe_generations(region, &bounds, grid));
        Ok(())
    }

    /// Replaces the cells, and counts that as growth if one window gives way to a larger one.
    fn replace(&mut self, cells: WindowCells) {
        let old = self.region();
        self.cells = cells;
        let grows = old.zip(self.region()).is_some_and(|(old, new)| new.area() > old.area());
        self.times_grown += u64::from(grows);
    }
}

impl WindowCells {
    fn new(tree: &Tree, region: Option<DenseRegion>, setup: &Setup) -> Result<Self> {
        Ok(match region {
            Some(region) => Self::Dense(Box::new(PackedBoard::new(tree, region, setup)?)),
            None => Self::Sparse(Box::new(Sparse::from_tree(tree, setup)?)),
        })
    }
}

/// The first window for the cells of `tree`, or `None` if they belong in the hash set.
fn region_for_tree(tree: &Tree, setup: &Setup) -> Option<DenseRegion> {
    best_region(&tree.bounds()?, &tree.population(), setup, NO_BIAS)
}

/// The window that suits a `population` within `bounds`, or `None` if it belongs in the hash set.
///
/// A `bias` above 1 favours a window, and one below 1 the hash set.
fn best_region(bounds: &Rect, population: &Count, setup: &Setup, bias: f64) -> Option<DenseRegion> {
    let region = region_around(bounds, setup.rule.grid())?;
    let population = population.to_f64();
    let is_dense_enough = region.area() <= bias * AREA_PER_LIVE_CELL * population;
    let fits = setup.require_memory(COPYING_HEADROOM * region.bytes()).is_ok();
    (fits && (is_dense_enough || !Sparse::fits(population, setup))).then_some(region)
}

/// The region that covers `bounds` and new margins, or `None` if that reaches beyond `i64`.
fn region_around(bounds: &Rect, grid: Grid) -> Option<DenseRegion> {
    let (grid_left, grid_top) = grid.corner();
    let (grid_width, grid_height) = grid.size();
    let x = WindowAxis::around(&bounds.x, &bounds.width, grid_left, grid_width, grid.topology())?;
    let y = WindowAxis::around(&bounds.y, &bounds.height, grid_top, grid_height, grid.topology())?;
    if grid.is_twisted() && (x.wraps || y.wraps) {
        // A cell that crosses a twisted edge comes back somewhere else along the other axis too.
        return Some(DenseRegion::of(grid));
    }
    Some(DenseRegion {
        corner: (x.start, y.start),
        width: x.length,
        height: y.length,
        wraps: [x.wraps, y.wraps],
        twisted: None,
    })
}

/// How many generations the cells in `bounds` can run in `region` before the next review.
///
/// That is the thinnest margin at any border that a cell could leave by, if there is such a border.
fn safe_generations(region: DenseRegion, bounds: &Rect, grid: Grid) -> u64 {
    if region.twisted.is_some() {
        return REVIEW_INTERVAL;
    }
    let x = WindowAxis { start: region.corner.0, length: region.width, wraps: region.wraps[0] };
    let y = WindowAxis { start: region.corner.1, length: region.height, wraps: region.wraps[1] };
    // Every grid has a row 0 and a column 0.
    let margins = [
        x.thinnest_margin(&bounds.x, &bounds.width, |x| grid.locate((x, 0)).is_some()),
        y.thinnest_margin(&bounds.y, &bounds.height, |y| grid.locate((0, y)).is_some()),
    ];
    margins.into_iter().flatten().min().unwrap_or(REVIEW_INTERVAL)
}

/// The extent of a window along one axis.
struct WindowAxis {
    start: i64,
    length: usize,
    wraps: bool,
}

impl WindowAxis {
    /// Covers the `length` cells from `first` on, and new margins. A `grid_length` of 0 is infinite.
    fn around(
        first: &Coord,
        length: &Count,
        grid_start: i64,
        grid_length: u32,
        topology: Topology,
    ) -> Option<Self> {
        let first = first.to_i64()?;
        let length = i64::try_from(length.to_u64()?).ok()?;
        let margin = BASE_MARGIN + length / MARGIN_DIVISOR;
        let start = first.checked_sub(margin)?;
        let end = first.checked_add(length)?.checked_add(margin)?;
        let grid_end = grid_start + i64::from(grid_length);
        if grid_length == 0 || (grid_start <= start && end <= grid_end) {
            return Self::between(start, end, false);
        }
        match topology {
            Topology::Plane | Topology::Bounded => {
                Self::between(start.max(grid_start), end.min(grid_end), false)
            }
            Topology::Torus { .. }
            | Topology::KleinBottle { .. }
            | Topology::CrossSurface
            | Topology::Sphere => Self::between(grid_start, grid_end, true),
        }
    }

    fn between(start: i64, end: i64, wraps: bool) -> Option<Self> {
        Some(Self { start, length: usize::try_from(end.abs_diff(start)).ok()?, wraps })
    }

    /// The thinner of the margins on either side of the `length` cells from `first` on.
    ///
    /// A side counts only if the grid goes on beyond the window there, and the window does not wrap.
    fn thinnest_margin(
        &self,
        first: &Coord,
        length: &Count,
        grid_has_cell: impl Fn(i64) -> bool,
    ) -> Option<u64> {
        if self.wraps {
            return None;
        }
        let before = first.to_i64().map_or(0, |first| first.abs_diff(self.start));
        let after = self.length as u64 - before - length.to_u64().unwrap_or(0);
        let margins = [
            grid_has_cell(self.start.saturating_sub(1)).then_some(before),
            grid_has_cell(self.start.saturating_add_unsigned(self.length as u64)).then_some(after),
        ];
        margins.into_iter().flatten().min()
    }
}

fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(value)
}

impl BoardWrapper for Window {
    fn inner(&self) -> &dyn Board {
        match &self.cells {
            WindowCells::Dense(packed) => &**packed,
            WindowCells::Sparse(sparse) => &**sparse,
        }
    }

    fn edit_inner(&mut self, cell: Cell, alive: bool) -> Result<()> {
        self.generations_to_review = 0;
        let edited = match &mut self.cells {
            WindowCells::Dense(packed) => packed.edit(cell, alive),
            WindowCells::Sparse(sparse) => sparse.edit(cell, alive),
        };
        // An edit fails only outside the window, where every cell is already dead.
        if edited.is_ok() || !alive {
            return Ok(());
        }
        let mut tree = self.tree();
        tree.edit(cell, alive)?;
        self.replace(WindowCells::new(&tree, region_for_tree(&tree, &self.setup), &self.setup)?);
        Ok(())
    }
}

impl Fingerprinted for Window {
    fn fingerprint(&self) -> u64 {
        match &self.cells {
            // The window follows a ship. Without its corner, a ship that has moved could pass for a repeat.
            WindowCells::Dense(packed) => hash((packed.region().corner, packed.fingerprint())),
            // A sum does not depend on the order in which the set lists its cells.
            WindowCells::Sparse(sparse) => sparse.cells().map(hash).fold(0, u64::wrapping_add),
        }
    }

    fn workers(&self) -> Workers {
        match &self.cells {
            WindowCells::Dense(packed) => packed.workers(),
            WindowCells::Sparse(_) => Workers::up_to(1),
        }
    }
}

impl Stepper for Window {
    fn engine(&self) -> Engine {
        Engine::Window
    }

    fn bytes(&self) -> f64 {
        match &self.cells {
            WindowCells::Dense(packed) => packed.region().bytes(),
            WindowCells::Sparse(sparse) => sparse.bytes(),
        }
    }

    fn run(&mut self, countdown: &mut Countdown, deadline: Instant) -> Result<()> {
        countdown.run_until(deadline, |countdown| self.run_briefly(countdown))
    }
}
