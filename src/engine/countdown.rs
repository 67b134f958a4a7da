//! The generations that an engine has yet to run.

use std::time::Instant;

use num_bigint::BigUint;
use num_traits::{ToPrimitive, Zero};

use crate::count::Count;
use crate::error::Result;
use crate::kernel::GenerationSpan;

/// Estimates stop here, short of `f64::MAX`, so that a cost can be multiplied in without reaching infinity.
const LARGEST_ESTIMATE: f64 = 1e300;

/// The generations left in a run. An engine subtracts those that it has finished.
///
/// A rule with B0 is run as two rules that alternate, so an engine must know whether the current generation
/// is odd. The countdown works that out from what remains, so that no engine has to keep track of it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Countdown {
    pub(crate) remaining: BigUint,
    /// Whether the generation at the end of the run is odd.
    ends_odd: bool,
}

impl Countdown {
    /// A run of `generations` from the generation `start`.
    pub(crate) fn new(start: &Count, generations: BigUint) -> Self {
        Self { ends_odd: start.is_odd() != generations.bit(0), remaining: generations }
    }

    pub(crate) fn is_done(&self) -> bool {
        self.remaining.is_zero()
    }

    /// Whether the current generation is odd, which matters if the rule alternates.
    pub(crate) fn is_odd(&self) -> bool {
        self.ends_odd != self.remaining.bit(0)
    }

    /// The number of generations that remain, or `most` if that is less.
    pub(crate) fn up_to(&self, most: u64) -> u64 {
        self.remaining.to_u64().map_or(most, |remaining| remaining.min(most))
    }

    /// The next span of at most `most` generations, for the kernel. It is not subtracted.
    pub(crate) fn next_span(&self, most: u32) -> GenerationSpan {
        GenerationSpan { generations: self.up_to(most.into()) as u32, starts_odd: self.is_odd() }
    }

    /// The number of generations that remain, rounded and capped for use in estimates.
    pub(crate) fn remaining_f64(&self) -> f64 {
        self.remaining.to_f64().unwrap_or(f64::MAX).min(LARGEST_ESTIMATE)
    }

    /// A separate countdown of `generations` that starts from the current generation.
    pub(crate) fn branch(&self, generations: u64) -> Countdown {
        Self { remaining: generations.into(), ends_odd: self.is_odd() != (generations % 2 == 1) }
    }

    /// Lets `run` work on at most the next `span` generations. Returns how many it finished, which are
    /// subtracted even if it then failed, and its outcome.
    pub(crate) fn run_span(
        &mut self,
        span: u64,
        run: impl FnOnce(&mut Countdown) -> Result<()>,
    ) -> (u64, Result<()>) {
        let wanted = self.up_to(span);
        let mut part = self.branch(wanted);
        let outcome = run(&mut part);
        let finished = wanted - part.up_to(wanted);
        self.remaining -= finished;
        (finished, outcome)
    }

    /// Calls `run_briefly` until no generation remains or `deadline` has passed. The clock is read after
    /// each call, so that a late caller still makes progress.
    pub(crate) fn run_until(
        &mut self,
        deadline: Instant,
        mut run_briefly: impl FnMut(&mut Countdown) -> Result<()>,
    ) -> Result<()> {
        while !self.is_done() {
            run_briefly(self)?;
            if self.is_done() || Instant::now() >= deadline {
                break;
            }
        }
        Ok(())
    }
}
