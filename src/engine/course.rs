//! The generations that an engine has yet to run.

use std::time::Instant;

use num_bigint::BigUint;
use num_traits::{ToPrimitive, Zero};

use crate::count::Count;
use crate::error::Result;
use crate::kernel::Stride;

/// It also knows the parity of the current generation, so that no engine has to keep track of that.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Course {
    pub(crate) remaining: BigUint,
    ends_odd: bool,
}

impl Course {
    pub(crate) fn new(start: &Count, generations: BigUint) -> Self {
        Self { ends_odd: start.0.bit(0) != generations.bit(0), remaining: generations }
    }

    pub(crate) fn is_done(&self) -> bool {
        self.remaining.is_zero()
    }

    /// Whether the current generation is odd, which matters if the rule alternates.
    pub(crate) fn is_odd(&self) -> bool {
        self.ends_odd != self.remaining.bit(0)
    }

    /// The remaining generations, up to `most`.
    pub(crate) fn up_to(&self, most: u64) -> u64 {
        self.remaining.to_u64().map_or(most, |few| few.min(most))
    }

    /// The next generations, up to `most`.
    pub(crate) fn stride(&self, most: u32) -> Stride {
        Stride { generations: self.up_to(most.into()) as u32, starts_odd: self.is_odd() }
    }

    /// The remaining generations, for an estimate.
    pub(crate) fn roughly(&self) -> f64 {
        self.remaining.to_f64().unwrap_or(f64::MAX).min(1e300)
    }

    /// A course of `generations` that starts from the current one.
    pub(crate) fn side_trip(&self, generations: u64) -> Course {
        Self { remaining: generations.into(), ends_odd: self.is_odd() != (generations % 2 == 1) }
    }

    /// Lets `run` work on at most the next `span` generations. Returns how many it gained.
    pub(crate) fn run_span(
        &mut self,
        span: u64,
        run: impl FnOnce(&mut Course) -> Result<()>,
    ) -> (u64, Result<()>) {
        let wanted = self.up_to(span);
        let mut part = self.side_trip(wanted);
        let outcome = run(&mut part);
        let gained = wanted - part.up_to(wanted);
        self.remaining -= gained;
        (gained, outcome)
    }

    /// Calls `stride` until the course is done or `deadline` has passed.
    pub(crate) fn in_strides(
        &mut self,
        deadline: Instant,
        mut stride: impl FnMut(&mut Course) -> Result<()>,
    ) -> Result<()> {
        while !self.is_done() {
            stride(self)?;
            if Instant::now() >= deadline {
                break;
            }
        }
        Ok(())
    }
}
