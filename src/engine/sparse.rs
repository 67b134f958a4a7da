//! The hash-set engine: the simplest way to run the infinite plane, and the oracle for all the other engines.
//!
//! The board is the set of the live cells' coordinates. Dead cells are not stored, so a generation costs in
//! proportion to the population, however far apart the cells lie.
//!
//! # A generation
//!
//! Only a cell with a live cell in its 3 x 3 neighbourhood can be alive next. In the textbook algorithm, each
//! live cell therefore adds itself to nine entries of a hash map, one for each such *candidate*. Those
//! updates take most of the time, so here an entry serves a *block* of 6 x 6 candidates. Its value is a
//! *mask* of the live cells that they can see: the block and the *ring* around it, 8 x 8 bits in a `u64`.
//!
//! ```text
//!  the mask of a block         its bits
//!
//!  .   . . . . . .   .         63   62 .. 57   56
//!    +-------------+              +----------+
//!  . | . . . . . . | .         55 | 54 .. 49 | 48      a is in this mask only.
//!  . | . a . . . . | .            |          |         b is also in the ring of the block to the right.
//!  . | . . . . . b | .          : |  :     : |  :      c is also in the rings of three other blocks.
//!  . | . . . . . . | .            |          |
//!  . | . . . . . . | .            |          |
//!  . | . . . . . c | .         15 | 14 ..  9 |  8
//!    +-------------+              +----------+
//!  .   . . . . . .   .          7    6 ..  1    0
//! ```
//!
//! 1. Each live cell sets its bit in one, two or four masks: (8 / 6)² = 1.8 on average.
//! 2. The set is emptied. Each candidate's neighbourhood is cut out of its block's mask and looked up in the
//!    rule's table, and those that live go into the set.
//!
//! The map carries nothing from one generation to the next. Both hash tables keep their memory, so a steady
//! population allocates nothing.
//!
//! # Edges
//!
//! Where a grid's edges are joined, a live cell on an edge is also seen just beyond another edge. It sets a
//! bit at that position too, as a *ghost*. The diagrams in `rule::grid` show where. Candidates beyond an edge
//! are dropped.
//!
//! # Invariants
//!
//! - An empty neighbourhood stays empty. A rule with B0 comes as two alternating tables that both lack B0.
//! - Every cell in the set lies on the rule's grid.
//!
//! The engine does not use the kernel's circuits, which is what makes it a good oracle.

use std::time::Instant;

use hashbrown::{HashMap, HashSet};
use num_bigint::BigUint;

use super::{Board, Countdown, Engine, PatternMetadata, Setup, Stepper, public_engine};
use crate::count::Count;
use crate::error::{Error, Result};
use crate::geometry::{Point, Rect};
use crate::kernel::set_bits;
use crate::pattern::Pattern;
use crate::pattern::tree::Tree;
use crate::rule::{Cell, Grid, Table};

/// The side of the largest square that fits in a `u64`.
const MASK_SIDE: i64 = 8;
const BLOCK_SIDE: i64 = MASK_SIDE - 2;
/// The bits of a mask without the ring, at one byte a row.
const BLOCK_BITS: u64 = 0x00_7e_7e_7e_7e_7e_7e_00;

/// An estimate of the peak memory for each live cell in a step. A lone cell has up to four masks of 25 bytes
/// and takes 17 in the set, and a hash table has 3.4 slots for each entry while it doubles. That makes 400
/// bytes, and the rest is for births.
const BYTES_PER_CELL: f64 = 512.0;
/// The hash tables shrink once the set has room for more than this many times the population, since a step
/// scans their empty slots too. A table may be half empty after growing, so this lets an oscillator's
/// population vary fourfold without an allocation.
const MAX_OVERSIZE: usize = 8;
/// A set with room for no more cells than this never shrinks. The size is a judgement.
const SMALL_CAPACITY: usize = 128;
/// About how many live cells are stepped between looks at the clock. At some tens of nanoseconds each, that
/// is less than a millisecond's work.
const CELLS_PER_CLOCK_CHECK: usize = 1 << 12;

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
    /// Scratch space for a step.
    masks: HashMap<Block, u64>,
    /// The rule's tables for even and odd generations.
    tables: [Table; 2],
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
        Ok(Self {
            live: tree.cells()?.collect(),
            masks: HashMap::new(),
            tables: [false, true].map(|is_odd| setup.rule.table(is_odd)),
            setup: setup.clone(),
            metadata: PatternMetadata::default(),
        })
    }

    pub(super) fn cells(&self) -> impl Iterator<Item = Cell> {
        self.live.iter().copied()
    }

    /// Whether a board of this population could be stepped within the memory limit.
    pub(super) fn fits(population: f64, setup: &Setup) -> bool {
        setup.require_memory(population * BYTES_PER_CELL).is_ok()
    }

    /// Advances a little, by at most `most` generations, and returns by how many. If the board is then empty,
    /// the rest of `countdown` is skipped too.
    pub(super) fn run_briefly(&mut self, countdown: &mut Countdown, most: u64) -> Result<u64> {
        let wanted = countdown.up_to(most);
        let mut finished = 0;
        let mut cells_stepped = 0;
        while finished < wanted && cells_stepped < CELLS_PER_CLOCK_CHECK {
            cells_stepped += self.live.len();
            self.step(countdown.is_odd())?;
            finished += 1;
            countdown.remaining -= 1u8;
            if self.live.is_empty() {
                countdown.remaining = BigUint::ZERO;
                break;
            }
        }
        Ok(finished)
    }

    /// Advances by one generation, or fails and leaves the cells as they are.
    fn step(&mut self, generation_is_odd: bool) -> Result<()> {
        self.setup.require_memory(self.live.len() as f64 * BYTES_PER_CELL)?;
        let grid = self.setup.rule.grid();
        let table = &self.tables[usize::from(generation_is_odd)];

        self.masks.clear();
        for &(x, y) in &self.live {
            if [x, y].iter().any(|&v| v == i64::MIN || v == i64::MAX) {
                return Err(Error::out_of_range("a live cell has reached the end of 64-bit coordinates"));
            }
            add_to_masks(&mut self.masks, (x, y));
            let is_interior = || grid.contains((x - 1, y - 1)) && grid.contains((x + 1, y + 1));
            if grid.is_bounded() && !is_interior() {
                add_ghosts(&mut self.masks, (x, y), grid);
            }
        }

        self.live.clear();
        for (block, &mask) in &self.masks {
            for bit in set_bits(next_mask(mask, table)) {
                let cell = block.cell_at(bit as i64);
                if grid.contains(cell) {
                    self.live.insert(cell);
                }
            }
        }

        if self.live.capacity() > SMALL_CAPACITY.max(MAX_OVERSIZE * self.live.len()) {
            self.live.shrink_to_fit();
            self.masks = HashMap::new();
        }
        Ok(())
    }
}

/// A block's column and row. The top-left cell of block (0, 0) is the origin.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Block(i64, i64);

impl Block {
    /// The position of bit 0 of the mask. It may lie past the end of `i64`, so the arithmetic wraps.
    fn last_position(self) -> Cell {
        let last = |index: i64| (index + 1).wrapping_mul(BLOCK_SIDE);
        (last(self.0), last(self.1))
    }

    fn bit_of(self, (x, y): Cell) -> i64 {
        let (right, bottom) = self.last_position();
        let column = right.wrapping_sub(x);
        let row = bottom.wrapping_sub(y);
        debug_assert!((0..MASK_SIDE).contains(&column) && (0..MASK_SIDE).contains(&row));
        MASK_SIDE * row + column
    }

    fn cell_at(self, bit: i64) -> Cell {
        let (right, bottom) = self.last_position();
        (right.wrapping_sub(bit % MASK_SIDE), bottom.wrapping_sub(bit / MASK_SIDE))
    }
}

/// Sets the bit for `(x, y)` in the mask of every block that holds it or one of its neighbours.
#[inline]
fn add_to_masks(masks: &mut HashMap<Block, u64>, (x, y): Cell) {
    let blocks_near = |v: i64| (v - 1).div_euclid(BLOCK_SIDE)..(v + 1).div_euclid(BLOCK_SIDE) + 1;
    for row in blocks_near(y) {
        for column in blocks_near(x) {
            let block = Block(column, row);
            *masks.entry(block).or_default() |= 1 << block.bit_of((x, y));
        }
    }
}

/// Adds every position just beyond an edge at which `cell` is seen.
///
/// Being neighbours is mutual, so each is found by a step across an edge and a step back.
fn add_ghosts(masks: &mut HashMap<Block, u64>, cell: Cell, grid: Grid) {
    let across_edge = |position| if grid.contains(position) { None } else { grid.locate(position) };
    for (dx, dy) in Table::OFFSETS {
        let Some((x, y)) = across_edge((cell.0 + dx, cell.1 + dy)) else { continue };
        // Across a twisted edge, the step back need not be the opposite one.
        let steps_back = if grid.is_twisted() { &Table::OFFSETS[..] } else { &[(-dx, -dy)] };
        for ghost in steps_back.iter().map(|(dx, dy)| (x + dx, y + dy)) {
            if across_edge(ghost) == Some(cell) {
                add_to_masks(masks, ghost);
            }
        }
    }
}

/// The bits of the block's cells that are alive in the next generation.
fn next_mask(mask: u64, table: &Table) -> u64 {
    let widened = mask | mask << 1 | mask >> 1;
    let candidates = (widened | widened << MASK_SIDE | widened >> MASK_SIDE) & BLOCK_BITS;
    let next_state = |bit: i64| {
        // A mask and the table's index are both in reading order from the highest bit.
        let row = |dy: i64| (mask >> (bit - MASK_SIDE * dy - 1)) as usize & 0b111;
        table.next(row(-1) << 6 | row(0) << 3 | row(1))
    };
    set_bits(candidates).fold(0, |next, bit| next | u64::from(next_state(bit as i64)) << bit)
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
        (self.live.allocation_size() + self.masks.allocation_size()) as f64
    }

    fn run(&mut self, countdown: &mut Countdown, deadline: Instant) -> Result<()> {
        countdown.run_until(deadline, |countdown| self.run_briefly(countdown, u64::MAX).map(drop))
    }
}
