//! The tile engine: a hash map of small dense tiles, of which only those that change are computed.
//!
//! Most of a large pattern is empty space, or ash that is still or has period 2. So the plane is cut into
//! 48 x 48 tiles. Empty tiles are not stored, and tiles that repeat *sleep*. A *round* advances the board by
//! up to 8 generations, with one *visit* to each tile that is awake.
//!
//! # Staggered tiles
//!
//! Over 8 generations, a tile's light cone reaches 8 cells beyond it on every side, into eight neighbours. A
//! visit reads 16 cells beyond the tile on two sides instead, which takes only three neighbours. It steps
//! that 64 x 64 block and keeps the middle, which lies 8 cells to the south-east. The next visit reads the
//! three neighbours on the other side, and so moves back. Each tile thus has two *squares* of cells, one for
//! each *phase*, and a round reads the squares of one phase and writes those of the other. Along one axis:
//!
//! ```text
//!              0   8                 48  56  64            96
//!  phase 0     |------- tile 0 -------|------- tile 1 -------|
//!              [========== block ============]
//!               \                           /      8 generations
//!  phase 1         |------- tile 0 -------|------- tile 1 -------|
//!          [=========== block ============]
//!           \                            /         8 generations
//!  phase 0     |------- tile 0 -------|------- tile 1 -------|
//! ```
//!
//! # Sleeping
//!
//! A visit overwrites the tile's square from two rounds ago, and compares the two as it does so. If nothing
//! differs, the visits that read this square will get the same input as last time, and their results are
//! already stored. So a visit wakes only the tiles that read a cell that differs, and in those only the
//! *stripes* of eight rows that depend on it. Anything whose period divides the length of two rounds
//! therefore costs nothing, and a [`RoundTuner`] picks that length to suit the ash.
//!
//! When the length changes, the stored results are stale, except those of still lifes. All other tiles wake.
//!
//! # Invariants
//!
//! Between rounds:
//!
//! - The squares of the current phase hold the true current generation, for sleeping tiles too.
//! - If a stripe is not awake in a phase, its square in the other phase already holds what a visit of the
//!   current length would write there.
//! - A missing tile is dead, and would stay dead if it were visited. A tile is added when it is first woken,
//!   and is freed when its block is dead in both phases.
//!
//! # Prior art
//!
//! Golly's QuickLife, by Tomas Rokicki, also keeps two staggered phases, moved by one cell a generation, and
//! recomputes only the slices near a change. Adam P. Goucher's vlife, the engine of apgsearch 3 and the
//! forerunner of lifelib's tiles, steps overlapping tiles by more than one generation at a time in vector
//! registers. Stencil codes call that overlapped tiling, a form of temporal blocking.
//!
//! # Files
//!
//! | File | Job |
//! |---|---|
//! | `round` | One round: visiting, waking and freeing |
//! | `visit` | One thread's visits, batched for `kernel::tile` |
//! | `ownership` | How the threads share out what a round writes |
//! | `tuner` | Chooses the length of a round |
//! | `tile_map` | Which tiles exist, and their neighbours |
//! | `tile_set` | A set of tiles, such as those that are awake |
//! | `cells` | Loading, reading and editing cells |

mod cells;
mod ownership;
mod round;
mod tile_map;
mod tile_set;
mod tuner;
mod visit;

use std::time::Instant;

use super::{Countdown, Engine, Setup, Stepper};
use crate::error::Result;
use crate::geometry::Point;
use crate::kernel::tile::{TILE_SIDE, TILE_STEP, Tile};
use crate::pattern::tree::Tree;
use crate::system::Pages;
use ownership::ChunkReport;
use tile_map::TileMap;
use tile_set::TileSet;
use tuner::{RoundArea, RoundTuner};
use visit::AwakeTile;

/// The largest tree that can be loaded is 2^61 cells wide. No run is long enough to take a cell's offset from
/// the origin from there to 2^63, where it would overflow.
const MAX_TREE_LEVEL: u32 = 61;

// The numbers below are estimates and judgements. They affect speed and the memory limit, never a result.

/// A tile's entries in the map, the sets and a round's lists.
const BOOKKEEPING_BYTES: usize = 128;
/// The leaves and branches that a tile becomes when the board is read out as a tree.
const TREE_BYTES: usize = 700;
const BYTES_PER_TILE: f64 = (2 * size_of::<Tile>() + BOOKKEEPING_BYTES + TREE_BYTES) as f64;
/// The tiles to expect for each leaf of a sparse tree. A leaf may straddle tiles, or wake their neighbours.
const TILES_PER_LEAF: f64 = 2.0;
/// The clock is read once in this many visits, since a round of a few tiles is too short to pay for it.
const VISITS_PER_CLOCK_CHECK: usize = 512;
/// With fewer visits than this each in a round, threads spend more on synchronising than they save.
const MIN_VISITS_PER_THREAD: usize = 64;
/// With fewer visits than this each in all the rounds to come, it does not pay to wake the threads.
const MIN_VISITS_TO_WAKE_A_THREAD: usize = 768;

/// The tile engine. Each array of two is indexed by phase.
pub(crate) struct Tiles {
    map: TileMap,
    /// The cells of each tile, by tile number.
    squares: [Pages<Tile>; 2],
    /// The phase that holds the current generation.
    phase: usize,
    /// The top-left cell of tile (0, 0) in phase 0.
    origin: Point,
    /// The sum of the populations in the tiles' records.
    population: [u64; 2],
    /// The tiles whose recorded population may be out of date.
    uncounted: [TileSet; 2],
    /// The tiles, and their stripes, that the next round from this phase must compute.
    awake: [TileSet; 2],
    /// The tiles that have not been shown to be still. They wake when the length of a round changes.
    maybe_oscillating: [TileSet; 2],
    /// For each tile, whether its last visit from this phase had a live cell in its block.
    had_live_input: [Vec<bool>; 2],
    tuner: RoundTuner,
    /// The generations in the latest round.
    round_length: u32,
    /// How many more rounds will test their tiles for being still.
    stillness_checks_left: u32,
    /// The tiles of the latest round.
    visited: Vec<AwakeTile>,
    /// A report for each chunk of a round. They are kept only so that their memory is used again.
    reports: Vec<ChunkReport>,
    setup: Setup,
}

impl Tiles {
    /// Whether `tree` is narrow enough to load, and likely to fit in memory.
    pub(crate) fn might_hold(tree: &Tree, setup: &Setup) -> bool {
        tree.trimmed().level <= MAX_TREE_LEVEL
            && setup.require_memory(TILES_PER_LEAF * tree.root.leaf_count() * BYTES_PER_TILE).is_ok()
    }

    /// The number of cells that were awake in the latest round.
    pub(crate) fn awake_area(&self) -> f64 {
        area_of(&self.visited)
    }

    /// An estimate of the number of leaves that the board would have as a tree: one for each tile, as in ash.
    pub(crate) fn estimated_leaves(&self) -> f64 {
        self.map.len() as f64
    }

    /// Makes room for `more` tiles. Fails if those that exist are already over the memory limit.
    fn reserve(&mut self, more: usize) -> Result<()> {
        self.setup.require_memory(self.map.len() as f64 * BYTES_PER_TILE)?;
        let tiles = self.map.len() + more;
        for set in [&mut self.awake, &mut self.maybe_oscillating, &mut self.uncounted].into_iter().flatten() {
            set.reserve(tiles);
        }
        for flags in &mut self.had_live_input {
            flags.resize(flags.len().max(tiles), false);
        }
        for squares in &mut self.squares {
            squares.reserve(tiles)?;
        }
        Ok(())
    }

    /// Runs until `countdown` is done, `deadline` has passed, or at least `wanted` generations are finished.
    ///
    /// It may run a few more than `wanted`, because to cut a round short would wake the sleeping oscillators.
    pub(crate) fn run_whole_rounds(
        &mut self,
        countdown: &mut Countdown,
        mut wanted: u64,
        deadline: Instant,
    ) -> Result<()> {
        loop {
            let outcome = if self.wants_threads(countdown.up_to(wanted)) {
                self.setup.workers.enter(|| self.run_rounds(countdown, &mut wanted, deadline, true))
            } else {
                self.run_rounds(countdown, &mut wanted, deadline, false)
            };
            if outcome.is_err() || countdown.up_to(wanted) == 0 || Instant::now() >= deadline {
                self.recount();
                return outcome;
            }
        }
    }

    /// The inner loop of [`Self::run_whole_rounds`], which subtracts the generations that it finishes from `wanted`.
    ///
    /// If it is not `threaded`, it returns early once there is enough work for threads.
    fn run_rounds(
        &mut self,
        countdown: &mut Countdown,
        wanted: &mut u64,
        deadline: Instant,
        threaded: bool,
    ) -> Result<()> {
        let mut visits = 0;
        let mut idle_rounds = 0;
        while countdown.up_to(*wanted) > 0 {
            let span = countdown.next_span(self.tuner.length());
            self.round(span, threaded)?;
            countdown.remaining -= span.generations;
            *wanted = wanted.saturating_sub(span.generations.into());

            let total = (self.map.len() * TILE_SIDE * TILE_SIDE) as f64;
            self.tuner.record(span.generations, || RoundArea { awake: area_of(&self.visited), total });

            idle_rounds = if self.visited.is_empty() { idle_rounds + 1 } else { 0 };
            if idle_rounds >= 2 {
                // With every tile asleep in both phases, the board repeats every two rounds.
                countdown.remaining %= 2 * span.generations;
            }

            visits += self.visited.len();
            if visits >= VISITS_PER_CLOCK_CHECK {
                visits = 0;
                if Instant::now() >= deadline || (!threaded && self.wants_threads(countdown.up_to(*wanted))) {
                    break;
                }
            }
        }
        Ok(())
    }

    /// Whether threads would pay over the next `generations`, if each round is like the latest.
    fn wants_threads(&self, generations: u64) -> bool {
        let rounds = generations.min(u32::MAX.into()).div_ceil(TILE_STEP.into()) as usize;
        let visits_to_come = rounds.saturating_mul(self.visited.len());
        let workers = self.setup.workers.limited_by_work(self.visited.len(), MIN_VISITS_PER_THREAD);
        workers.limited_by_work(visits_to_come, MIN_VISITS_TO_WAKE_A_THREAD).count() > 1
    }
}

/// The number of cells in these tiles, from the first awake stripe of each to its last.
fn area_of(tiles: &[AwakeTile]) -> f64 {
    tiles.iter().map(|awake| 8 * awake.height() * TILE_SIDE).sum::<usize>() as f64
}

impl Stepper for Tiles {
    fn engine(&self) -> Engine {
        Engine::Tiles
    }

    fn bytes(&self) -> f64 {
        self.map.len() as f64 * BYTES_PER_TILE
    }

    fn run(&mut self, countdown: &mut Countdown, deadline: Instant) -> Result<()> {
        self.run_whole_rounds(countdown, u64::MAX, deadline)
    }
}
