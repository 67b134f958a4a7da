//! How a universe's engine shares the memory limit with the rest of its job.
//!
//! A plain run has the whole limit. An analysis also holds earlier boards, lists of cells and other
//! universes, which each have a reservation. Only one engine runs at a time, so it is enough to check,
//! before each slice of a run, that this engine fits in what the others leave. If it does not, it is
//! restarted with a lower limit.

use std::time::Instant;

use super::{Universe, new_stepper};
use crate::engine::{Countdown, Setup};
use crate::error::{Error, ErrorKind, Result};
use crate::pattern::tree::Tree;
use crate::system::{Budget, memory_limit};

/// In an analysis, an engine first gets this share of the free memory. The rest of the job needs room to
/// grow, because each time it grows into the engine's share, the engine has to restart. Both shares are
/// judgements.
const USUAL_ENGINE_SHARE: f64 = 0.75;
/// An engine that has run out of memory with less than this share is restarted with it.
const MAX_ENGINE_SHARE: f64 = 0.95;
/// An analysis often copies the board out of its engine. Building that tree is estimated to take this many
/// times its size.
const EXPORT_FACTOR: f64 = 2.0;

impl Universe {
    /// Runs the engine until `deadline`, in the memory that the rest of the job leaves.
    pub(super) fn run_within_limit(&mut self, countdown: &mut Countdown, deadline: Instant) -> Result<()> {
        let limit = memory_limit(self.control().memory);
        let others = self.reservation.others();
        let beside_others = Budget::new(self.control().memory).minus(others as f64);
        // The rest of the job may be over the limit by itself.
        beside_others.require_more(0.0, "the analysis")?;
        let available = limit.min(beside_others.left() as usize);
        if self.engine_memory > available {
            self.stop_engine();
        }

        let share_of_available =
            |share: f64| if others == 0 { available } else { (share * available as f64) as usize };
        let usual_memory = share_of_available(USUAL_ENGINE_SHARE);
        let max_memory = share_of_available(MAX_ENGINE_SHARE);
        let is_out_of_memory = |error: &Error| error.kind() == ErrorKind::OutOfMemory;

        let mut outcome = self.run_engine(usual_memory, countdown, deadline);
        if outcome.as_ref().is_err_and(is_out_of_memory) && self.engine_memory < max_memory {
            self.stop_engine();
            outcome = self.run_engine(max_memory, countdown, deadline);
        }
        if outcome.as_ref().is_err_and(is_out_of_memory) && available < limit {
            // The engine's own error names its share, but the user knows only the whole limit.
            return Err(Error::no_room_for("the analysis", limit));
        }
        outcome
    }

    /// Runs the engine until `deadline`. If there is none, one is first started with a limit of `memory`
    /// bytes.
    fn run_engine(&mut self, memory: usize, countdown: &mut Countdown, deadline: Instant) -> Result<()> {
        let stepper = match &mut self.stepper {
            Some(running) => running,
            None => {
                self.pattern.require_on_grid()?;
                self.engine_memory = memory;
                let is_analysis = self.reservation.others() > 0;
                let for_export = if is_analysis { EXPORT_FACTOR * self.pattern.tree.bytes() } else { 0.0 };
                let memory = memory.saturating_sub(for_export as usize);
                let setup = Setup::new(self.rule(), self.options.threads, Some(memory));
                let started =
                    new_stepper(self.options.engine, &self.pattern.tree, countdown.is_odd(), &setup)?;
                // The engine has its own copy of the cells, so the tree can be freed.
                self.pattern.tree = Tree::default();
                self.stepper.insert(started)
            }
        };
        let outcome = stepper.run(countdown, deadline);
        self.reservation.resize(stepper.bytes());
        outcome
    }

    /// Takes the cells back, and frees the engine's memory. The next advance chooses an engine afresh.
    pub(super) fn stop_engine(&mut self) {
        if let Some(stepper) = self.stepper.take() {
            self.pattern.tree = stepper.tree();
            self.reservation.resize(0.0);
        }
    }
}
