//! The fast path for small patterns on the plane: three shortcuts past the prover, each of them exact.
//!
//! A pattern is run until it stabilises, and the *ash* that is left is split into objects. The method is that
//! of Adam P. Goucher's apgsearch, whose results make up the Catagolue census. apgsearch stops when the
//! population has looked periodic and deletes gliders that seem to be leaving, so it miscounts a few soups.
//! Here an answer is either proved, or the pattern is handed to the prover, which is general but much slower.
//! Guesses decide only what to try, never what is counted.
//!
//! Patterns run up to three at a time on the small fixed boards of a [`BoardBatch`], which steps only the
//! *active* tiles: those within two cells of a cell that differs from two generations ago. These tiles are 28
//! cells wide, and have nothing to do with the tile engine. Time is counted in *rounds* of two generations,
//! and each board is inspected every [`ROUNDS_PER_INSPECTION`] rounds. At each age at which the prover would
//! stop, the population is noted, and a copy of the board is kept as a *frame*.
//!
//! ```text
//!   draw a pattern
//!        |
//!        v
//!   run 32 rounds  <--------------------+
//!        |                              |
//!   1. remove or restore spaceships     |
//!        |                              |
//!   2. has it settled? ---- not yet ----+
//!        | yes
//!   3. look up the ash by shape           a shortcut gives up
//!        |                                       |
//!        v                                       v
//!   the objects, and the lifespan         hand a frame to the prover
//!   by a replay from a frame
//! ```
//!
//! All three shortcuts rest on one fact. Two sets of cells that are more than two cells apart, so that two
//! dead cells lie between them, have no neighbour in common. For as long as they stay that far apart, each
//! evolves exactly as it would alone. A *cluster* is such a set: the live cells of a rectangle that has at
//! least two dead cells all round it.
//!
//! # 1. Spaceships are removed from the board and tracked (`tracker.rs`)
//!
//! An escaping glider would keep tiles active for ever, and soon reach the edge. So the clusters in newly
//! active tiles are looked up. One that is a known spaceship, with enough dead cells round it, is erased, and
//! its position is calculated from then on. Ships are learned, not hard-coded: an unknown cluster near the
//! edge is run alone, and becomes a known ship if it comes back displaced (`scratch.rs`).
//!
//! *Why it is exact.* The true pattern is the board plus the tracked ships, provided that they all stay
//! apart. A ship is removed only if its path never comes within two cells of another tracked ship's. A
//! ship's *clearance* is its path until the next inspection, plus two cells all round. Each inspection checks
//! that the clearance and two further cells are empty, so nothing can enter it in the first round. After that
//! it is *watched*: the batch stops as soon as one of its tiles is active, before any cell there can change.
//!
//! *When it cannot be proved.* A ship that might meet a tracked one is not removed. A tracked ship whose
//! clearance is threatened is restored to the board, in its current phase and before anything has touched it,
//! and is stepped like any other cells. If it has flown off the board by then, the pattern is handed over.
//!
//! # 2. A pattern has settled when its board repeats and its ships have escaped (`run.rs`)
//!
//! A board with no active tile has period 1 or 2, which is the usual case. A longer period is suspected when
//! a hash of the active tiles recurs, and is then confirmed by running a copy until it matches cell for cell.
//!
//! *Why it is exact.* A board that has repeated once repeats for ever, unless something hits it. Only a
//! tracked ship could, and ships move in straight lines. So it is enough to solve for whether any ship
//! ever comes within two cells of the bounding box of the tiles that the board has used.
//!
//! *When it cannot be proved.* While a ship may still hit that box, the run goes on. If a suspected period
//! is not confirmed, or the box grows into a ship's path while it is being confirmed, the pattern is
//! handed over.
//!
//! # 3. Ash is looked up by shape (`shape_cache.rs`)
//!
//! Separating ash into objects is slow, but the same few shapes occur again and again. So the cells of all
//! the phases are overlaid and cut into clusters that are more than two cells apart, and the objects of each
//! cluster are cached under its shape. The overlay only decides the cuts: the shape is that of the current
//! generation, which determines all the others. The objects of a tracked ship come from its type.
//!
//! *Why it is exact.* Such clusters share no neighbour in any phase, so the objects in one depend on its
//! shape alone. On a miss they are found by the prover's own separation.
//!
//! *When it cannot be proved.* If that separation had to make an arbitrary choice, its answer might depend on
//! the phase. It is then not cached, and the prover starts from the first board. The same goes if a part does
//! not repeat on its own.
//!
//! # The other patterns that are handed over
//!
//! A pattern is also handed over if it outgrows its board even after its cells are moved back to the middle,
//! emits hundreds of ships, passes a limit, or is still unsettled after 25,000 generations.

mod ended;
mod pool;
mod run;
mod scratch;
mod shape_cache;
mod ship;
#[cfg(test)]
mod tests;
mod tracker;

pub(crate) use ended::EndedRun;
pub(super) use pool::head_start;

use super::limit::SettleLimit;
use crate::error::Result;
use crate::kernel::soup::{Area, BOARDS, BoardBatch, SoupBoard};
use crate::kernel::{InstructionSet, Kernel};
use crate::objects::orbit::Object;
use crate::rule::Rule;
use ended::Outcome;
use run::{BoardRun, RunStatus};
use shape_cache::ShapeCache;

/// Rounds of two generations between inspections. With fewer, more of the time goes to inspecting. With more,
/// ships and settled patterns are stepped for longer before they are noticed. The value is a judgement.
const ROUNDS_PER_INSPECTION: u32 = 32;
const GENERATIONS_PER_INSPECTION: u64 = 2 * ROUNDS_PER_INSPECTION as u64;

/// The room in cells that a pattern needs on each side for the shortcuts to be worth trying. This is an
/// estimate: with less, a soup would outgrow its board almost at once.
const MIN_MARGIN: i32 = 64;

/// The boards and the knowledge for running patterns of one rule on one thread.
pub(crate) struct FastPath {
    batch: BoardBatch,
    /// The state of the pattern on each board.
    runs: [BoardRun; BOARDS],
    /// Boards for experiments and replays.
    scratch: BoardBatch,
    cache: ShapeCache,
    /// The objects of the pattern that settled last.
    objects: Vec<Object>,
}

impl FastPath {
    /// Whether patterns of this rule and size can be run.
    pub(crate) fn takes(rule: Rule, width: u64, height: u64, instruction_set: InstructionSet) -> bool {
        let room = BoardBatch::interior(instruction_set).grown(-MIN_MARGIN);
        !rule.grid().is_bounded() && width <= room.width() as u64 && height <= room.height() as u64
    }

    pub(crate) fn new(rule: Rule, instruction_set: InstructionSet, cache_bytes: usize) -> Result<Self> {
        let kernel = Kernel::new(rule, instruction_set);
        Ok(Self {
            batch: BoardBatch::new(kernel.clone())?,
            runs: Default::default(),
            scratch: BoardBatch::new(kernel)?,
            cache: ShapeCache::new(rule, cache_bytes),
            objects: Vec::new(),
        })
    }

    fn rule(&self) -> Rule {
        self.cache.orbits.stepper.rule
    }

    /// Runs each of `patterns`, and calls `finish` with it when it ends, which may be out of order.
    ///
    /// `draw` puts a pattern's cells in the [middle](SoupBoard::middle) of a board, and returns that area.
    /// After an error from `finish`, the boards are not clear and must not be used again.
    pub(crate) fn run<T>(
        &mut self,
        patterns: impl IntoIterator<Item = T>,
        limit: SettleLimit,
        mut draw: impl FnMut(&T, &mut SoupBoard) -> Area,
        mut finish: impl FnMut(T, EndedRun) -> Result<()>,
    ) -> Result<()> {
        let mut patterns = patterns.into_iter().fuse();
        // The pattern on each board. A board takes the next as soon as it is free.
        let mut slots: [Option<T>; BOARDS] = Default::default();
        loop {
            for (index, slot) in slots.iter_mut().enumerate() {
                if slot.is_none()
                    && let Some(pattern) = patterns.next()
                {
                    let mut board = self.batch.board(index);
                    let area = draw(slot.insert(pattern), &mut board);
                    self.runs[index].start(&mut board, area, limit);
                }
            }
            if slots.iter().all(Option::is_none) {
                return Ok(());
            }
            self.run_to_next_inspection(limit);
            for (index, slot) in slots.iter_mut().enumerate() {
                if slot.is_some()
                    && let Some(ended) = self.inspect(index, limit)
                    && let Some(pattern) = slot.take()
                {
                    finish(pattern, ended)?;
                }
            }
        }
    }

    /// Runs all the boards for [`ROUNDS_PER_INSPECTION`], however often a stop or a watched tile holds up the
    /// batch.
    fn run_to_next_inspection(&mut self, limit: SettleLimit) {
        let mut remaining = ROUNDS_PER_INSPECTION;
        while remaining > 0 {
            let span = self.runs.iter().map(BoardRun::rounds_to_stop).fold(remaining, u32::min);
            let done = self.batch.run(span);
            remaining -= done;
            // The batch does not say which board stopped it.
            for (index, run) in self.runs.iter_mut().enumerate() {
                run.resume(done, &mut self.batch.board(index), &mut self.cache, &mut self.scratch, limit);
            }
        }
    }

    /// Inspects a board. If its run has ended, the board is cleared.
    fn inspect(&mut self, index: usize, limit: SettleLimit) -> Option<EndedRun<'_>> {
        let run = &mut self.runs[index];
        let mut board = self.batch.board(index);
        let outcome = match run.inspect(&mut board, &mut self.scratch, limit) {
            RunStatus::Running => return None,
            RunStatus::Unproved => Outcome::Unproved,
            RunStatus::Settled { period } => {
                let tracker = &run.tracker;
                self.objects.clear();
                self.objects.extend(tracker.ships.iter().flat_map(|ship| ship.objects_at(tracker.age)));
                let is_complete = self.cache.list_ash(&mut board, period, tracker.origin, &mut self.objects);
                if is_complete { Outcome::Settled(&self.objects) } else { Outcome::Ambiguous }
            }
        };
        run.end(&mut board);
        Some(EndedRun { outcome, run, limit, cache: &mut self.cache, scratch: &mut self.scratch })
    }
}
