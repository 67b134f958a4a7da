//! One pattern's run on a board: the frames that it leaves at the prover's stops, and the proof of its end.

use super::scratch::prove_period;
use super::shape_cache::ShapeCache;
use super::tracker::Tracker;
use super::{GENERATIONS_PER_INSPECTION, ROUNDS_PER_INSPECTION};
use crate::analysis::growth::PopulationSample;
use crate::analysis::settle::limit::{SettleLimit, interval_after};
use crate::kernel::soup::{Area, BoardBatch, BoardCopy, Phases, SoupBoard};

// The numbers below are judgements, and affect only speed.

/// A pattern that is still unsettled at this age goes to the prover, whose engines suit long runs better.
const MAX_AGE: u64 = 25_000;
/// A run goes on for this long past its limit, because a pattern that settles just within the limit is proved
/// to have done so only later. A ship of an unknown type, for example, must first reach the edge.
const OVERRUN: u64 = 4096;
/// A search with the default limits keeps no frames between the first and this age. Hardly any soup needs
/// them, and they are most of the frames.
const FIRST_SEARCH_FRAME: u64 = 1500;
/// A pattern with more tracked ships than this probably holds a gun, and will never settle.
const MAX_SHIPS: usize = 256;
/// The inspections from one fingerprint to the next. Most soups of Life fall asleep and need none.
const INSPECTIONS_PER_FINGERPRINT: u64 = 3;

/// What an inspection found.
pub(super) enum RunStatus {
    /// Nothing is decided yet.
    Running,
    /// The board repeats after `period` generations, and no ship will ever meet anything. The board's two
    /// buffers together hold the cells of all its phases.
    Settled { period: u64 },
    /// The shortcuts have given up.
    Unproved,
}

/// A run as it was at a stop, or one generation later if the stop is odd.
#[derive(Default)]
pub(super) struct Frame {
    /// The index of the stop.
    pub(super) stop: usize,
    pub(super) board: BoardCopy,
    pub(super) tracker: Tracker,
}

/// All that is known about the pattern on one board, besides the board's cells.
#[derive(Default)]
pub(super) struct BoardRun {
    pub(super) tracker: Tracker,
    /// The age and population at each stop so far.
    pub(super) stops: Vec<PopulationSample>,
    /// The first `frame_count` are this run's. Any more are left from earlier runs, so that their memory is
    /// used again.
    frames: Vec<Frame>,
    frame_count: usize,
    /// The age of the next stop. It is `None` once the run has ended.
    next_stop: Option<u64>,
    /// The board's fingerprints so far, oldest first.
    fingerprints: Vec<u64>,
}

impl BoardRun {
    /// Starts the run of a pattern that has been drawn in `area`, and keeps the allocations of the last.
    pub(super) fn start(&mut self, board: &mut SoupBoard, area: Area, limit: SettleLimit) {
        board.wake(area);
        self.tracker.age = 0;
        self.tracker.origin = board.extent(area, Phases::Even).corner();
        self.tracker.ships.clear();
        self.stops.clear();
        self.frame_count = 0;
        self.fingerprints.clear();
        self.stop(0, board, limit);
    }

    /// The most rounds that the batch may run before [`Self::resume`] is called.
    pub(super) fn rounds_to_stop(&self) -> u32 {
        self.next_stop.map_or(u32::MAX, |stop| (stop - self.tracker.age).div_ceil(2) as u32)
    }

    /// Takes note that the batch has run for `rounds`, and makes the board safe to run on.
    pub(super) fn resume(
        &mut self,
        rounds: u32,
        board: &mut SoupBoard,
        cache: &mut ShapeCache,
        scratch: &mut BoardBatch,
        limit: SettleLimit,
    ) {
        self.tracker.age += 2 * u64::from(rounds);
        if let Some(stop) = self.next_stop.filter(|&stop| stop <= self.tracker.age) {
            self.stop(stop, board, limit);
        }
        if self.next_stop.is_some() && self.tracker.resume(board, cache, Some(scratch)).is_err() {
            self.end(board);
        }
    }

    /// Records the stop at `age`.
    fn stop(&mut self, age: u64, board: &mut SoupBoard, limit: SettleLimit) {
        self.stops.push(PopulationSample { age, population: self.tracker.population_at(age, board) as f64 });
        if age == 0 || age >= FIRST_SEARCH_FRAME || !limit.is_full_search() {
            self.keep_frame(board);
        }
        self.next_stop = Some(age + interval_after(age));
        if limit.is_outgrown_at(&self.stops) {
            self.end(board);
        }
    }

    fn keep_frame(&mut self, board: &SoupBoard) {
        if self.frames.len() == self.frame_count {
            self.frames.push(Frame::default());
        }
        let frame = &mut self.frames[self.frame_count];
        frame.stop = self.stops.len() - 1;
        board.copy_into(&mut frame.board);
        frame.tracker = self.tracker.clone();
        self.frame_count += 1;
    }

    /// The latest frame that is of this stop or an earlier one.
    pub(super) fn frame_by(&self, stop: usize) -> &Frame {
        &self.frames[self.frames[..self.frame_count].partition_point(|frame| frame.stop <= stop) - 1]
    }

    /// Ends the run, and clears its board so that it does not hold up the others.
    pub(super) fn end(&mut self, board: &mut SoupBoard) {
        self.next_stop = None;
        board.clear();
    }

    /// Tries to prove that the pattern has settled.
    pub(super) fn inspect(
        &mut self,
        board: &mut SoupBoard,
        scratch: &mut BoardBatch,
        limit: SettleLimit,
    ) -> RunStatus {
        let is_too_old = self.tracker.age >= MAX_AGE.min(limit.generations + OVERRUN);
        if self.next_stop.is_none() || is_too_old || self.tracker.ships.len() > MAX_SHIPS {
            return RunStatus::Unproved;
        }
        if board.is_asleep() {
            if self.tracker.ships_have_escaped(board) {
                return RunStatus::Settled { period: 2 };
            }
            return RunStatus::Running;
        }
        let Some(rounds) = self.suspected_period(board) else { return RunStatus::Running };
        if !self.tracker.ships_have_escaped(board) {
            return RunStatus::Running;
        }
        // The proof overwrites the odd buffer, so the pattern cannot run on if it fails. It may also enlarge
        // the used area, so the ships are checked again.
        match prove_period(board, rounds, scratch) {
            Some(period) if self.tracker.ships_have_escaped(board) => RunStatus::Settled { period },
            _ => RunStatus::Unproved,
        }
    }

    /// Records the board's fingerprint if one is due. If an earlier one was the same, returns the rounds
    /// since then, which are probably a multiple of the period.
    fn suspected_period(&mut self, board: &SoupBoard) -> Option<u64> {
        if !self.tracker.age.is_multiple_of(INSPECTIONS_PER_FINGERPRINT * GENERATIONS_PER_INSPECTION) {
            return None;
        }
        let fingerprint = board.fingerprint();
        let fingerprints_between = self.fingerprints.iter().rev().position(|&earlier| earlier == fingerprint);
        self.fingerprints.push(fingerprint);
        Some(
            (fingerprints_between? as u64 + 1)
                * INSPECTIONS_PER_FINGERPRINT
                * u64::from(ROUNDS_PER_INSPECTION),
        )
    }
}
