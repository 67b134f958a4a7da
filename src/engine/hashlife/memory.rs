//! Keeping the store within the memory limit. Everything here runs between attempts at a step.
//!
//! When a step pauses because the store is full, these remedies are tried in order:
//!
//! 1. Grow the full tables, if the budget allows.
//! 2. Collect garbage, but keep the board, the nodes that the step pinned, and their memos. The step then
//!    resumes.
//! 3. If that frees too little, or the step has needed it too often, keep only the board and take a smaller
//!    step.
//! 4. If the board alone leaves too little space, or a single generation does not fit, report that memory has
//!    run out.

use std::sync::Mutex;
use std::time::Instant;

use super::HashLife;
use super::gc::Survivors;
use super::pause::Pause;
use super::store::{Inserters, Store};
use crate::error::{Error, Result};

/// An estimate of the bytes that a branch takes, with any leaves of its own, while it is exported as a
/// pattern and saved. If this were too low, saving the board could exceed the memory limit; if too high, the
/// store would be cramped.
const EXPORTED_BRANCH_BYTES: usize = 340;
/// The least headroom, where the limit can spare it. It is a judgement, which allows for rounding a few large
/// arrays up to huge pages of 2 MiB.
const MIN_HEADROOM: usize = 8 << 20;

/// A garbage collection that is still marking.
pub(super) struct PendingCollection {
    survivors: Survivors,
    /// The exponent of the step that ran out of memory.
    exponent: u32,
}

/// The memory limit, less headroom for rounding up to pages and for the garbage collector's own arrays.
pub(super) fn usable(memory: usize) -> usize {
    // The shares are judgements: an eighth in general, and up to a quarter of a small limit.
    let headroom = (memory / 8).max((memory / 4).min(MIN_HEADROOM));
    memory - headroom
}

impl HashLife {
    /// Sets the store's budget to the usable memory, less what it would take to save the board.
    pub(super) fn review_budget(&mut self) {
        let usable = usable(self.setup.memory);
        let bytes = self.store.bytes();
        // The whole store is an upper bound on the board. Counting the board itself takes a walk of its tree,
        // which is worth while only once half of the memory is at stake.
        let mut reserved = self.store.branches.len() * EXPORTED_BRANCH_BYTES;
        if 2 * (bytes + reserved) > usable {
            reserved = self.mark_board().branch_count() * EXPORTED_BRANCH_BYTES;
        }
        self.store.budget = usable.saturating_sub(reserved);
        self.reviewed_bytes = bytes;
    }

    /// Reviews the budget if the store has grown by a quarter, so that the cost of the reviews is amortised.
    pub(super) fn review_budget_if_grown(&mut self) {
        if self.store.bytes() > self.reviewed_bytes + self.reviewed_bytes / 4 {
            self.review_budget();
        }
    }

    /// Marks the nodes of the board itself, without following memos.
    fn mark_board(&self) -> Survivors {
        let mut board = Survivors::starting_from(vec![self.root], false, &self.store);
        board.mark(&self.store, None);
        board
    }

    /// Grows the tables or else starts a collection, after a step of 2^`exponent` has found the store full.
    pub(super) fn grow_or_collect(&mut self, exponent: u32) {
        self.review_budget();
        if self.store.grow().is_err() {
            let is_worth_finishing = self.sizer.allow_collection();
            self.start_collection(is_worth_finishing, exponent);
        }
    }

    /// Sets up a collection for [`Self::prepare_store`] to run. If it `keeps_work`, the paused step can
    /// resume.
    pub(super) fn start_collection(&mut self, keeps_work: bool, exponent: u32) {
        let mut roots = Vec::new();
        for state in &mut self.worker_states {
            if keeps_work {
                roots.extend_from_slice(&state.pinned);
            }
            state.pinned.clear();
        }
        roots.push(self.root);
        let survivors = Survivors::starting_from(roots, keeps_work, &self.store);
        self.collection = Some(PendingCollection { survivors, exponent });
    }

    /// Works on any pending collection and then on the indexes, until `deadline`. Returns whether the store
    /// is ready for a step.
    pub(super) fn prepare_store(&mut self, deadline: Option<Instant>) -> Result<bool> {
        while let Some(mut collection) = self.collection.take() {
            if !collection.survivors.mark(&self.store, deadline) {
                self.collection = Some(collection);
                return Ok(false);
            }
            let has_space = self.compact(&collection.survivors);
            if !collection.survivors.keeps_work {
                self.abandon_step(collection.exponent, has_space)?;
            } else if !has_space {
                self.start_collection(false, collection.exponent);
            }
        }
        Ok(self.store.rebuild_indexes(self.setup.workers, deadline))
    }

    /// Gives up a step of 2^`exponent` for a smaller one, after a collection that kept only the board. Fails
    /// if no smaller step can help.
    fn abandon_step(&mut self, exponent: u32, has_space: bool) -> Result<()> {
        self.sizer.abandon_step(exponent);
        let is_single_generation = exponent == 0;
        if !has_space || (is_single_generation && self.is_last_attempt) {
            return Err(Error::out_of_memory(self.setup.memory));
        }
        // There is no smaller step than a single generation, so that gets one more attempt on the emptied
        // store.
        self.is_last_attempt |= is_single_generation;
        Ok(())
    }

    /// Drops all but `survivors`, and returns whether that leaves enough space to go on.
    fn compact(&mut self, survivors: &Survivors) -> bool {
        #[cfg(test)]
        {
            self.compactions += 1;
        }
        // All of these hold ids, which are about to change.
        self.exports = Mutex::default();
        for state in &mut self.worker_states {
            state.inserters = Inserters::default();
            state.pinned.clear();
        }
        self.root = self.store.keep_only(survivors, self.root);
        // With less than about a quarter of the budget free, the next collection would follow too soon.
        let max_bytes = self.store.budget / 4 * 3;
        self.store.bytes() <= max_bytes && self.store.grow().is_ok()
    }

    /// Runs `job`, which changes the board outside a step. If the store is full, collects all but the board
    /// and runs the job once more.
    pub(super) fn retry_after_collection<T>(
        &mut self,
        job: impl Fn(&mut Self) -> Result<T, Pause>,
    ) -> Result<T> {
        // The job adds nodes, which the marks of a pending collection would not cover.
        self.collection = None;
        job(self).or_else(|_| {
            self.review_budget();
            let board = self.mark_board();
            self.compact(&board);
            job(self).map_err(|_| Error::out_of_memory(self.setup.memory))
        })
    }

    /// Runs `intern` on the store while no worker is running, which lets a full table grow on the spot.
    pub(super) fn add<T>(
        &mut self,
        intern: impl Fn(&Store, &mut Inserters) -> Result<T, Pause>,
    ) -> Result<T, Pause> {
        loop {
            self.store.rebuild_indexes(self.setup.workers, None);
            match intern(&self.store, &mut self.worker_states[0].inserters) {
                Ok(added) if !self.store.is_over_budget() => return Ok(added),
                _ => self.store.grow()?,
            }
        }
    }
}
