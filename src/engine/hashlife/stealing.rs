//! Each thread's side of work stealing: what is worth sharing, and what to do while another thread holds a
//! claim.
//!
//! A thread that waits for a memo steals work meanwhile, on top of its own stack, but none above the level of
//! that memo. A higher square might need a node that this thread has already claimed, and the thread would
//! then wait for itself.
//!
//! With that rule there is no deadlock. A result depends only on lower levels, so every claim that a waiting
//! thread holds is above the level that it waits at. That holds for stolen work too: a thief may claim a node
//! of the level that it was waiting at, but until that node is done it waits only at lower levels. Following
//! "waits for a claim held by" from thread to thread therefore leads strictly down the levels, and ends at a
//! thread that is running.

use std::ops::Range;
use std::sync::atomic::Ordering::{Acquire, Relaxed};
use std::time::Duration;

use super::node::{Id, PENDING};
use super::pause::Pause;
use super::worker::{BATCH, StepWorker};

/// The least work, in squares computed, that is worth moving to another core's cache. Where there is little
/// to share, threads were measured to wait a third less with this threshold than with 512.
const MIN_SHARED_COST: f32 = 96.0;

/// A waiting thread first spins, then yields its core during these attempts, and then sleeps between
/// attempts. The figures are judgements: most waits are over in microseconds, and in a long one the core is
/// better left to others.
const YIELDING_ATTEMPTS: Range<u32> = 512..2048;
const SLEEP: Duration = Duration::from_micros(50);

impl StepWorker<'_> {
    /// Computes those of `nodes` that other threads have claimed, if that is little work.
    ///
    /// Waiting for them would mean waiting for the whole batches that they are in. The race is harmless:
    /// results are hash-consed, so both threads store the same id.
    pub(super) fn recompute_if_cheap(&mut self, nodes: &[Id], level: u32) -> Result<(), Pause> {
        let store = self.context.store;
        let mut pending = self.new_list();
        pending.extend(nodes.iter().filter(|&&node| store.memo(node).load(Relaxed) == PENDING));
        pending.sort_unstable();
        pending.dedup();
        if !self.is_worth_sharing(pending.len(), level) {
            for batch in pending.chunks(BATCH) {
                self.advance(batch, level)?;
            }
        }
        self.return_lists([pending]);
        Ok(())
    }

    /// Whether `count` nodes are enough work to leave to another thread. A level of unknown cost is assumed
    /// to be.
    pub(super) fn is_worth_sharing(&self, count: usize, level: u32) -> bool {
        let cost = self.state.cost_by_level.get(level as usize).copied().flatten();
        count > 0 && cost.is_none_or(|cost| count as f32 * cost >= MIN_SHARED_COST)
    }

    /// Counts a finished batch of `count` nodes, and updates the cost of its level. `squares_before` is how
    /// many squares this thread had computed when it started the batch.
    pub(super) fn record_batch(&mut self, count: usize, level: u32, squares_before: u64) {
        self.has_progressed = true;
        let state = &mut *self.state;
        state.squares_computed += count as u64;
        state.batches_computed += 1;
        if self.context.scheduler.is_shared() {
            let level = level as usize;
            state.cost_by_level.resize(state.cost_by_level.len().max(level + 1), None);
            let latest = (state.squares_computed - squares_before) as f32 / count as f32;
            let cost = &mut state.cost_by_level[level];
            *cost = Some(cost.map_or(latest, |earlier| earlier.midpoint(latest)));
        }
    }

    /// The result of a node of `level` that some thread has claimed. Steals work until the result is there.
    #[inline]
    pub(super) fn wait_for(&mut self, node: Id, level: u32) -> Result<Id, Pause> {
        let memo = self.context.store.memo(node);
        loop {
            match memo.load(Acquire) {
                // The memo is unknown again if its owner has paused. That stops the step, which ends this
                // wait.
                PENDING.. => self.steal_until(level, || memo.load(Relaxed) < PENDING)?,
                known => return Ok(known),
            }
        }
    }

    /// Steals and computes lists of at most `max_level` until `is_done`. Pauses if the step is stopped first.
    #[inline(never)]
    pub(super) fn steal_until(&mut self, max_level: u32, is_done: impl Fn() -> bool) -> Result<(), Pause> {
        let scheduler = self.context.scheduler;
        debug_assert!(scheduler.is_shared() || is_done(), "a lone thread has nobody to wait for");
        while !is_done() {
            let mut stolen = None;
            scheduler.set_idle(true);
            for attempt in 0u32.. {
                stolen = scheduler.steal(self.thread, max_level);
                if stolen.is_some() || is_done() || scheduler.is_stopped() {
                    break;
                }
                back_off(attempt);
            }
            scheduler.set_idle(false);
            match stolen {
                Some(list) => self.claim_and_compute(&list.nodes, list.level)?,
                None if !is_done() => return Err(Pause::Deadline),
                None => {}
            }
        }
        Ok(())
    }
}

/// Lets some time pass after a failed attempt to steal.
fn back_off(attempt: u32) {
    if attempt < YIELDING_ATTEMPTS.start {
        std::hint::spin_loop();
    } else if attempt < YIELDING_ATTEMPTS.end {
        std::thread::yield_now();
    } else {
        std::thread::sleep(SLEEP);
    }
}
