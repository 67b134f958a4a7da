//! The dense engine: a bounded board at one bit a cell, stepped in place.
//!
//! Every cell is computed in every generation, a register's worth at a time, with no branch on what the cells
//! hold. There is no second copy of the board. The only scratch memory is for copies of the cells along the
//! edges of strips, so it grows with the sides of the board and not with its area.
//!
//! # Layout
//!
//! The board is cut three times: into one *slab* for each thread, each slab into 8 horizontal strips, one for
//! each lane of a vector, and each row into 64 vertical strips, one for each bit of a word.
//!
//! ```text
//!                     bit 0   bit 1    ...    bit 63
//!                   +-------+-------+-------+-------+
//!          / lane 0 | x     | x     |       | x     |
//!  slab 0 |   ...   +-------+-------+-------+-------+     x: the 512 cells of one vector,
//!          \ lane 7 | x     | x     |       | x     |        one from each rectangle of a slab
//!                   +=======+=======+=======+=======+
//!          / lane 0 |       |       |       |       |
//!  slab 1 |   ...   +-------+-------+-------+-------+
//!          \ lane 7 |       |       |       |       |
//!                   +-------+-------+-------+-------+
//!                   :            padding            :     if the strips do not divide the height
//! ```
//!
//! The neighbours of the cells in one vector are then simply the vectors around it. `kernel::slab` explains
//! that layout, and how a slab is stepped in place.
//!
//! # A pass
//!
//! This is a stencil code, and uses that field's usual methods: domain decomposition, ghost cells and
//! temporal blocking. Each strip has a *halo*, which is a copy of the rows just above and below it. With a
//! halo of n rows, a slab can run n generations, a *pass*, without hearing from any other. In each pass,
//! every thread:
//!
//! 1. fills its halo, from its own lanes and from the rows that the threads sent after the previous pass;
//! 2. advances its slab by up to 16 generations;
//! 3. sends the rows that the halos will need next.
//!
//! The edges of a torus are just more ghosts and halo rows, and those beyond a dead edge are kept at zero. A
//! twisted grid needs a border of ghost cells that are copied one by one, so its passes are single
//! generations.
//!
//! # Invariants
//!
//! Between calls:
//!
//! - The ghost vectors of each row of the board agree with its cells.
//! - Halo rows and padding may hold anything, so whatever reads the board must skip them.
//! - The ghost border of a twisted grid is dead.
//!
//! # Files
//!
//! Each uses only those above it.
//!
//! | File | Job |
//! |---|---|
//! | `address` | Says where a row or a cell is stored |
//! | `region` | The rectangle that a board covers, and its edges |
//! | `layout` | Cuts a region into slabs, and plans the halo exchange |
//! | `memory` | Allocates a slab |
//! | `subdomain` | One thread's slab, and its side of the exchange |
//! | `ghost_border` | The edges of a twisted grid |
//! | `transfer` | Loads and stores the cells as rows of packed bits |
//! | `packed` | The whole board |

mod address;
mod ghost_border;
mod layout;
mod memory;
mod packed;
mod region;
mod subdomain;
mod transfer;

use std::time::Instant;

pub(super) use packed::PackedBoard;
pub(crate) use region::DenseRegion;

use super::{
    Board, BoardWrapper, Countdown, Engine, Fingerprinted, PatternMetadata, Setup, Stepper, public_engine,
};
use crate::count::Count;
use crate::error::Result;
use crate::geometry::Rect;
use crate::pattern::Pattern;
use crate::pattern::tree::Tree;
use crate::rule::Cell;
use crate::system::Workers;

/// A bounded board at one bit a cell, on any finite grid.
///
/// A generation costs in proportion to the area, whatever is on it.
///
/// ```
/// use lifeplane::{Pattern, engine::Dense};
///
/// let glider: Pattern = "x = 3, y = 3, rule = B3/S23:T8,8\nbo$2bo$3o!".parse()?;
/// let mut torus = Dense::new(&glider)?;
/// torus.advance(32)?;
/// assert_eq!(torus.to_pattern(), glider);
/// # Ok::<(), lifeplane::Error>(())
/// ```
pub struct Dense {
    cells: PackedBoard,
    metadata: PatternMetadata,
}

public_engine!(Dense);

impl Dense {
    /// Takes the pattern's cells, generation and rule, whose grid gives the size and the edges.
    /// [`Pattern::with_edges`] gives a pattern a grid.
    ///
    /// # Errors
    /// If the grid has an infinite side, a cell lies outside it, or it does not fit in memory.
    pub fn new(pattern: &Pattern) -> Result<Self> {
        let engine = Self::from_tree(&pattern.tree, &Setup::standalone(pattern)?)?;
        Ok(Self { metadata: PatternMetadata::of(pattern), ..engine })
    }

    pub(crate) fn from_tree(tree: &Tree, setup: &Setup) -> Result<Self> {
        Engine::Dense.require_grid_of(setup.rule)?;
        let cells = PackedBoard::new(tree, DenseRegion::of(setup.rule.grid()), setup)?;
        Ok(Self { cells, metadata: PatternMetadata::default() })
    }

    /// An empty board on the rule's grid, which must be finite.
    pub(crate) fn empty(setup: &Setup) -> Result<Self> {
        let cells = PackedBoard::empty(DenseRegion::of(setup.rule.grid()), setup)?;
        Ok(Self { cells, metadata: PatternMetadata::default() })
    }

    /// Replaces the cells with the grid's `rows` of packed bits, each of which begins a new word.
    pub(crate) fn load_rows(&mut self, rows: &[u64]) {
        self.cells.load_rows(rows);
    }

    /// The reverse of [`Self::load_rows`].
    pub(crate) fn store_rows(&self, rows: &mut [u64]) {
        self.cells.store_rows(rows);
    }
}

impl Fingerprinted for Dense {
    fn fingerprint(&self) -> u64 {
        self.cells.fingerprint()
    }

    fn workers(&self) -> Workers {
        self.cells.workers()
    }
}

impl BoardWrapper for Dense {
    fn inner(&self) -> &dyn Board {
        &self.cells
    }

    fn edit_inner(&mut self, cell: Cell, alive: bool) -> Result<()> {
        self.cells.edit(cell, alive)
    }
}

impl Stepper for Dense {
    fn engine(&self) -> Engine {
        Engine::Dense
    }

    fn bytes(&self) -> f64 {
        self.cells.region().bytes()
    }

    fn run(&mut self, countdown: &mut Countdown, deadline: Instant) -> Result<()> {
        self.workers().enter(|| {
            countdown.run_until(deadline, |countdown| {
                self.cells.run_briefly(countdown, u64::MAX);
                Ok(())
            })
        })
    }
}
