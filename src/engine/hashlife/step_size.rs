//! The choice of step size.
//!
//! Large steps are what make HashLife fast, but generations are gained only when a step ends, and a large
//! step needs more memory. So the size adapts:
//!
//! - A step is the largest power of two that divides the remaining generations, up to a limit. A run opens
//!   with a very high limit, and halves its exponent while the step takes long. Little is lost, because the
//!   smaller steps find the memos that the larger one left.
//! - After a step that was a small part of the run so far, the step may double.
//! - A step that does not fit in memory is abandoned for a smaller one.
//! - When HashLife takes over from tiles or the window, the limit starts low, so that one step cannot outlast
//!   its trial.
//!
//! The times and counts here are judgements, and each comment gives the trade-off.

use std::time::Duration;

use num_bigint::BigUint;

use super::node::BLOCK_LEVEL;

/// The exponent at which blocks run at full speed, 8 generations to one call of the kernel.
const BLOCK_EXPONENT: u32 = BLOCK_LEVEL - 2;
/// The opening step is at most 2 to this power, which keeps the recursion shallow.
const OPENING_EXPONENT: u32 = 64;
/// A step quicker than this may double however young the run is, and an opening step that is slower is cut
/// down. A longer time would let steps grow sooner, but delay the first generations.
const SHORT_STEP: Duration = Duration::from_millis(250);
/// A slower step may double if the run has taken more than this many times as long. That limits the share of
/// the run that is unfinished when it is interrupted.
const MIN_STEPS_PER_RUN: u32 = 8;
/// A step slower than this does not double, so that even a long run gains generations regularly.
const LONG_STEP: Duration = Duration::from_secs(30);
/// A step quicker than this is over before other threads could help.
pub(super) const BRIEF_STEP: Duration = Duration::from_millis(1);
/// A step that needs more garbage collections than this is thrashing: it keeps recomputing what was
/// collected.
const MAX_COLLECTIONS: u32 = 8;

/// Chooses the exponent of each step from the cost of the steps before it.
#[derive(Default)]
pub(super) struct StepSizer {
    max_exponent: u32,
    /// Whether `max_exponent` is still the opening guess, because no step has ended.
    is_opening: bool,
    run_time: Duration,
    /// The time and the garbage collections that the step in progress has taken so far.
    step_time: Duration,
    collections: u32,
    last_step_time: Duration,
}

impl StepSizer {
    /// Starts from the largest step, and works down.
    pub(super) fn opening() -> Self {
        Self { max_exponent: OPENING_EXPONENT, is_opening: true, ..Self::default() }
    }

    /// Starts from a small step, and works up.
    pub(super) fn cautious() -> Self {
        Self { max_exponent: BLOCK_EXPONENT, ..Self::default() }
    }

    /// The exponent of the next step. The low bits of `remaining` go first, since small steps cost least
    /// while the pattern is still small.
    pub(super) fn exponent(&self, remaining: &BigUint) -> u32 {
        remaining.trailing_zeros().map_or(0, |zeros| zeros.min(self.max_exponent.into()) as u32)
    }

    /// Records the time of one attempt at a step of 2^`exponent` generations.
    pub(super) fn record(&mut self, time: Duration, exponent: u32) {
        self.step_time += time;
        self.run_time += time;
        if self.is_opening && self.step_time >= SHORT_STEP && exponent > BLOCK_EXPONENT {
            self.max_exponent = BLOCK_EXPONENT.max(exponent / 2);
            self.step_time = Duration::ZERO;
        }
    }

    /// Records that a step of 2^`exponent` generations has ended, and allows a larger one if it was cheap.
    pub(super) fn finish_step(&mut self, exponent: u32) {
        if self.is_opening {
            self.is_opening = false;
            self.max_exponent = self.max_exponent.min(exponent.max(BLOCK_EXPONENT));
        }
        // Any step may meet one collection, as garbage builds up. A second shows that the step itself fills
        // memory.
        let fits_in_memory = self.collections <= 1;
        let is_quick = self.step_time < (self.run_time / MIN_STEPS_PER_RUN).clamp(SHORT_STEP, LONG_STEP);
        if fits_in_memory && is_quick {
            self.max_exponent = self.max_exponent.max(exponent + 1);
        }
        self.last_step_time = self.step_time;
        self.step_time = Duration::ZERO;
        self.collections = 0;
    }

    /// Whether the last step and the one in progress have both taken less than [`BRIEF_STEP`].
    pub(super) fn is_brief(&self) -> bool {
        self.step_time.max(self.last_step_time) < BRIEF_STEP
    }

    /// Counts a garbage collection, and returns whether the step in progress is still worth finishing.
    pub(super) fn allow_collection(&mut self) -> bool {
        self.collections += 1;
        self.collections <= MAX_COLLECTIONS
    }

    /// Gives up a step of 2^`exponent` generations that does not fit in memory.
    pub(super) fn abandon_step(&mut self, exponent: u32) {
        // The opening guess may be far too large. A later step grew by doubling, so a quarter of it should
        // fit.
        self.max_exponent = if self.is_opening { exponent / 2 } else { exponent.saturating_sub(2) };
        self.step_time = Duration::ZERO;
        self.collections = 0;
    }
}
