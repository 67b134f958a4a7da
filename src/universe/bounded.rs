//! The automatic engine on a bounded grid: one engine throughout, watched for a cycle so that whole cycles
//! can be skipped.
//!
//! A finite grid has finitely many states, so its board must repeat. Once the board is known to return after
//! `length` generations, running `n` more is the same as running `n % length`. So a torus that has settled
//! reaches generation 10^100 at once. [`Bounded`] wraps the dense engine or the window. It times nothing and
//! never changes the engine, so if that runs out of memory, the caller gets the error.
//!
//! The cycle is found by Brent's algorithm, which keeps one earlier state instead of all of them. Every 240
//! generations the board's fingerprint (a hash) is compared with a saved one. The saved one is replaced at
//! growing intervals, so in time it lies on the cycle and is kept long enough for the cycle to come round to
//! it. Brent doubles the interval, and here it grows by half.
//!
//! ```text
//!  +-----------+   the fingerprint matches    +------------+   the same cells   +-------+
//!  | Searching | ---------------------------> | Confirming | -----------------> | Found |
//!  +-----------+   the one saved `length`     +------------+   `length` later   +-------+
//!        ^         generations ago                  |
//!        +------------------------------------------+
//!                  different cells: the hashes collided
//! ```
//!
//! # Invariants
//!
//! - A fingerprint only suggests a cycle. Nothing is skipped until the board has run the cycle once more and
//!   matched a copy cell for cell, so a hash collision costs time and never gives a wrong board.
//! - The length is a multiple of the board's period, not always the period itself. It is also even, so
//!   skipping keeps the parity of the generation, on which a rule with B0 may depend.
//! - An edit restarts the search, from any state.
//!
//! Only a repeat in place counts. On a grid with an infinite side, a ship may never come back, and then
//! nothing is skipped.

use std::time::Instant;

use crate::engine::{Board, BoardWrapper, Countdown, Engine, Fingerprinted, Stepper};
use crate::error::Result;
use crate::pattern::tree::Tree;
use crate::rule::Cell;

/// The generations between fingerprints. It is a judgement: long enough to hide their cost, and a multiple of
/// the common periods (2, 3, 4, 5, 6, 8, 15 and 30), so that most ash matches at the first comparison. It
/// must be even.
const SAMPLE_INTERVAL: u64 = 240;

/// A stepper for a bounded grid that skips whole cycles of the `board` inside it.
pub(super) struct Bounded<B> {
    board: B,
    detector: CycleDetector,
    /// The generations to run before the detector next sees the board.
    until_sample: u64,
}

/// How far the search for a cycle has come. All lengths are in generations.
enum CycleDetector {
    /// The `saved` fingerprint was taken `age` generations ago, and is replaced once it reaches `max_age`.
    Searching { saved: Option<u64>, age: u64, max_age: u64 },
    /// The board should equal `start` again, `length` generations after that copy was taken.
    Confirming { start: Tree, length: u64 },
    /// The board repeats every `length` generations.
    Found { length: u64 },
}

impl CycleDetector {
    const NEW: Self = Self::Searching { saved: None, age: 0, max_age: SAMPLE_INTERVAL };
}

impl<B: Fingerprinted> Bounded<B> {
    pub(super) fn new(board: B) -> Self {
        Self { board, detector: CycleDetector::NEW, until_sample: SAMPLE_INTERVAL }
    }

    pub(super) fn board(&self) -> &B {
        &self.board
    }

    /// The board, to be changed. The search for a cycle starts again.
    pub(super) fn board_mut(&mut self) -> &mut B {
        self.detector = CycleDetector::NEW;
        self.until_sample = SAMPLE_INTERVAL;
        &mut self.board
    }

    /// Shows the board to the detector, and schedules the next sample.
    fn sample(&mut self) {
        use CycleDetector::{Confirming, Found, Searching};

        self.until_sample = SAMPLE_INTERVAL;
        self.detector = match self.detector {
            Searching { saved, age, max_age } => {
                let fingerprint = Some(self.board.fingerprint());
                let age = age + SAMPLE_INTERVAL;
                if fingerprint == saved {
                    self.until_sample = age;
                    Confirming { start: self.board.tree(), length: age }
                } else if age >= max_age {
                    Searching { saved: fingerprint, age: 0, max_age: max_age + max_age / 2 }
                } else {
                    Searching { saved, age, max_age }
                }
            }
            Confirming { ref start, length } if start.same_cells(&self.board.tree()) => Found { length },
            Confirming { .. } => CycleDetector::NEW,
            Found { length } => Found { length },
        };
    }
}

impl<B: Fingerprinted> BoardWrapper for Bounded<B> {
    fn inner(&self) -> &dyn Board {
        &self.board
    }

    fn edit_inner(&mut self, cell: Cell, alive: bool) -> Result<()> {
        self.board_mut().edit(cell, alive)
    }
}

impl<B: Fingerprinted> Stepper for Bounded<B> {
    fn engine(&self) -> Engine {
        self.board.engine()
    }

    fn bytes(&self) -> f64 {
        self.board.bytes()
    }

    fn run(&mut self, countdown: &mut Countdown, deadline: Instant) -> Result<()> {
        // The thread pool is entered once, not for each of the short runs between samples.
        self.board.workers().enter(|| {
            loop {
                if let CycleDetector::Found { length } = self.detector {
                    countdown.remaining %= length;
                }
                let (gained, outcome) =
                    countdown.run_span(self.until_sample, |span| self.board.run(span, deadline));
                self.until_sample -= gained;
                if self.until_sample == 0 {
                    self.sample();
                }
                if outcome.is_err() || countdown.is_done() || Instant::now() >= deadline {
                    return outcome;
                }
            }
        })
    }
}
