//! The hash-set engine: the simplest way to run the infinite plane, and the oracle for all the other engines.
//!
//! The board is the set of the live cells' coordinates. Dead cells are not stored, so a generation costs in
//! proportion to the population, however far apart the cells lie.
//!
//! # A generation
//!
//! Only a cell with a live cell in its 3 x 3 neighbourhood can be alive next. So each live cell announces
//! itself to the nine cells around it, itself included, in a hash map. The map then holds every candidate
//! with its neighbourhood, and the rule's table says which of them live.
//!
//! ```text
//!  live set          candidates, with the live          next live set
//!                    cells in their neighbourhoods
//!  . . . . .         1 2 3 2 1                          . . O . .
//!  . O O O .   ->    1 2 3 2 1                    ->    . . O . .
//!  . . . . .         1 2 3 2 1                          . . O . .
//! ```
//!
//! This is the textbook algorithm for sparse Life, which counts neighbours as in the diagram. Here the map
//! holds nine bits instead of a count, one for each position, so that non-totalistic rules work too.
//!
//! # Invariants
//!
//! - An empty neighbourhood stays empty. A rule with B0 comes as two alternating tables that both lack B0.
//! - Every cell in the set lies on the rule's grid. [`Grid::locate`](crate::rule::Grid::locate) wraps or
//!   drops the neighbours that lie beyond an edge.
//!
//! The engine does not use the kernel, which is what makes it a good oracle.

use std::time::Instant;

use hashbrown::{HashMap, HashSet};
use num_bigint::BigUint;

use super::{Board, Countdown, Engine, PatternMetadata, Setup, Stepper, public_engine};
use crate::count::Count;
use crate::error::{Error, Result};
use crate::geometry::{Point, Rect};
use crate::pattern::Pattern;
use crate::pattern::tree::Tree;
use crate::rule::{Cell, Rule, Table};

/// An estimate of the peak memory for each live cell in a step: its entries in the old and the new set, and
/// up to nine candidates, in hash tables that are never full.
const BYTES_PER_CELL: f64 = 512.0;
/// The map of candidates starts with room for this many for each live cell, so that it seldom has to grow.
/// An isolated block has 4 for each cell, a blinker 5, and a lone cell 9.
const CANDIDATES_PER_CELL: usize = 6;

/// The generation after `live`. No coordinate may be `i64::MIN` or `i64::MAX`.
fn next_generation(live: &HashSet<Cell>, rule: Rule, generation_is_odd: bool) -> HashSet<Cell> {
    let table = rule.table(generation_is_odd);
    let grid = rule.grid();
    let mut candidates: HashMap<Cell, usize> = HashMap::with_capacity(CANDIDATES_PER_CELL * live.len());
    for (x, y) in live {
        for (dx, dy) in Table::OFFSETS {
            if let Some(cell) = grid.locate((x + dx, y + dy)) {
                // Seen from `cell`, the live cell lies at the opposite offset.
                *candidates.entry(cell).or_default() |= Table::bit(-dx, -dy);
            }
        }
    }
    if grid.is_twisted() {
        // Across a twisted edge the offsets need not be opposite, so each candidate reads its neighbours.
        for ((x, y), neighbourhood) in &mut candidates {
            let is_live =
                |&(dx, dy): &Cell| grid.locate((x + dx, y + dy)).is_some_and(|cell| live.contains(&cell));
            let live_offsets = Table::OFFSETS.into_iter().filter(is_live);
            *neighbourhood = live_offsets.map(|(dx, dy)| Table::bit(dx, dy)).sum();
        }
    }
    candidates
        .into_iter()
        .filter(|&(_, neighbourhood)| table.next(neighbourhood))
        .map(|(cell, _)| cell)
        .collect()
}

/// A hash set of live cells, on the plane or on any grid.
///
/// It is the plainest engine, and the fastest only for a few cells that lie far apart.
///
/// ```
/// use lifeplane::{Pattern, engine::Sparse};
///
/// let glider: Pattern = "bo$2bo$3o!".parse()?;
/// let mut life = Sparse::new(&glider)?;
/// life.advance(4)?;
/// assert_eq!(life.to_pattern(), glider.shift(1, 1));
/// # Ok::<(), lifeplane::Error>(())
/// ```
#[derive(Clone)]
pub struct Sparse {
    live: HashSet<Cell>,
    setup: Setup,
    metadata: PatternMetadata,
}

public_engine!(Sparse);

impl Sparse {
    /// Takes the pattern's cells, rule and generation.
    ///
    /// # Errors
    /// If a cell lies beyond `i64` or outside the rule's grid, or the cells do not fit in memory.
    pub fn new(pattern: &Pattern) -> Result<Self> {
        let engine = Self::from_tree(&pattern.tree, &Setup::standalone(pattern)?)?;
        Ok(Self { metadata: PatternMetadata::of(pattern), ..engine })
    }

    pub(crate) fn from_tree(tree: &Tree, setup: &Setup) -> Result<Self> {
        setup.require_memory(tree.root.approx_population() * BYTES_PER_CELL)?;
        Ok(Self { live: tree.cells()?.collect(), setup: setup.clone(), metadata: PatternMetadata::default() })
    }

    pub(super) fn cells(&self) -> impl Iterator<Item = Cell> {
        self.live.iter().copied()
    }

    /// Whether a board of this population could be stepped within the memory limit.
    pub(super) fn fits(population: f64, setup: &Setup) -> bool {
        setup.require_memory(population * BYTES_PER_CELL).is_ok()
    }

    /// Advances by one generation, or to the end of `countdown` if the board is empty.
    pub(super) fn run_briefly(&mut self, countdown: &mut Countdown) -> Result<()> {
        if self.live.is_empty() {
            countdown.remaining = BigUint::ZERO;
            return Ok(());
        }
        let is_at_limit = |&(x, y): &Cell| [x, y].iter().any(|&v| v == i64::MIN || v == i64::MAX);
        if self.live.iter().any(is_at_limit) {
            return Err(Error::out_of_range("a live cell has reached the end of 64-bit coordinates"));
        }
        self.setup.require_memory(self.live.len() as f64 * BYTES_PER_CELL)?;
        self.live = next_generation(&self.live, self.setup.rule, countdown.is_odd());
        countdown.remaining -= 1u8;
        Ok(())
    }
}

impl Board for Sparse {
    fn tree(&self) -> Tree {
        Pattern::from_cells(self.cells()).tree
    }

    fn live_cells(&self) -> Count {
        (self.live.len() as u64).into()
    }

    fn bounding_box(&self) -> Option<Rect> {
        let xs = self.live.iter().map(|cell| cell.0);
        let ys = self.live.iter().map(|cell| cell.1);
        let first = Point::new(xs.clone().min()?, ys.clone().min()?);
        let last = Point::new(xs.max()?, ys.max()?);
        Some(Rect::between(first, &last + &Point::new(1, 1)))
    }

    fn is_alive(&self, cell: Cell) -> bool {
        self.live.contains(&cell)
    }

    fn edit(&mut self, cell: Cell, alive: bool) -> Result<()> {
        if alive {
            self.live.insert(cell);
        } else {
            self.live.remove(&cell);
        }
        Ok(())
    }
}

impl Stepper for Sparse {
    fn engine(&self) -> Engine {
        Engine::Sparse
    }

    fn bytes(&self) -> f64 {
        self.live.allocation_size() as f64
    }

    fn run(&mut self, countdown: &mut Countdown, deadline: Instant) -> Result<()> {
        countdown.run_until(deadline, |countdown| self.run_briefly(countdown))
    }
}
