//! How large a step to take.
//!
//! Large steps are what make HashLife fast, but generations are gained only when a step ends. So the
//! steps double while they are a small part of the run, and shrink when they do not fit in memory.

use std::time::Duration;

use num_bigint::BigUint;

/// The first step is one call of the kernel at full speed.
const FIRST_EXPONENT: u32 = 4;
/// A step may always take this long, and up to [`LONGEST_STEP`] while that is an eighth of the run.
const SHORT_STEP: Duration = Duration::from_millis(250);
const LONGEST_STEP: Duration = Duration::from_secs(30);
/// A step that needs this many collections keeps computing what it has had to forget.
const MOST_COLLECTIONS: u32 = 8;

pub(super) struct Pace {
    /// The largest step allowed is 2 to this power.
    limit: u32,
    run_time: Duration,
    /// What the step in progress has cost so far.
    step_time: Duration,
    collections: u32,
}

impl Pace {
    pub(super) fn new() -> Self {
        Self { limit: FIRST_EXPONENT, run_time: Duration::ZERO, step_time: Duration::ZERO, collections: 0 }
    }

    /// The low bits go first: small steps cost least while the pattern is still small.
    pub(super) fn exponent(&self, remaining: &BigUint) -> u32 {
        remaining.trailing_zeros().map_or(0, |zeros| zeros.min(self.limit.into()) as u32)
    }

    pub(super) fn record(&mut self, time: Duration) {
        self.step_time += time;
        self.run_time += time;
    }

    pub(super) fn finish_step(&mut self, exponent: u32) {
        if self.collections <= 1 && self.step_time < (self.run_time / 8).clamp(SHORT_STEP, LONGEST_STEP) {
            self.limit = self.limit.max(exponent + 1);
        }
        (self.step_time, self.collections) = (Duration::ZERO, 0);
    }

    /// Counts a collection, and says whether the step in progress is still worth finishing.
    pub(super) fn allow_collection(&mut self) -> bool {
        self.collections += 1;
        self.collections <= MOST_COLLECTIONS
    }

    pub(super) fn abandon_step(&mut self, exponent: u32) {
        (self.limit, self.step_time, self.collections) = (exponent.saturating_sub(2), Duration::ZERO, 0);
    }
}
