//! Memoisation, a list at a time: read the memos, claim and compute the unknown ones, and wait for the rest.
//!
//! ```text
//!             claim (compare-and-swap)             store the result (release)
//! UNKNOWN  ---------------------------->  PENDING  -------------------------->  the id of the result
//!          <----------------------------
//!             the claiming thread pauses
//! ```
//!
//! A memo is read with an acquire, so a thread that sees the id of a result also sees the nodes under it.
//!
//! A thread that recomputes a claimed node stores its result whatever the state. If the claiming thread then
//! pauses, it resets that result to `UNKNOWN`, which loses only the work.

use std::sync::atomic::Ordering::{Acquire, Relaxed};

use super::node::{Id, PENDING, UNKNOWN};
use super::pause::Pause;
use super::worker::{StepWorker, WorkerState};
use crate::engine::index::Slot;

/// A list of more batches than this is published even while no thread is idle, since one may fall idle long
/// before the owner next checks. It is a judgement: a lower figure would copy more lists that nobody steals.
const LONG_LIST_BATCHES: usize = 4;

impl StepWorker<'_> {
    /// Sets `results` to the result of each of `squares`, which are of `level`.
    pub(super) fn results_of(
        &mut self,
        squares: &[Id],
        level: u32,
        results: &mut Vec<Id>,
    ) -> Result<(), Pause> {
        if self.is_full_speed(level) {
            return self.memos_of(squares, level, results);
        }
        let mut key_nodes = self.new_list();
        self.join_keys(squares, &mut key_nodes)?;
        self.memos_of(&key_nodes, level, results)?;
        self.return_lists([key_nodes]);
        Ok(())
    }

    /// Sets `results` to the memo of each of `nodes`, computing or waiting for those that are not known yet.
    /// On a pause, the nodes are pinned.
    fn memos_of(&mut self, nodes: &[Id], level: u32, results: &mut Vec<Id>) -> Result<(), Pause> {
        let branches = &*self.context.store.branches.values;
        let WorkerState { filter, spare_lists, .. } = &mut *self.state;
        results.resize(nodes.len(), UNKNOWN);
        // One pass both copies the memos and finds the misses.
        let misses = filter.positions(nodes.iter().zip(&mut *results).map(|(&node, result)| {
            *result = branches[node as usize].result.load(Acquire);
            *result >= PENDING
        }));
        if misses.is_empty() {
            return Ok(());
        }

        // The recursion reuses the filter, so the positions are copied out of it.
        let mut positions = spare_lists.pop().unwrap_or_default();
        misses.clone_into(&mut positions);
        let mut missing = self.new_list();
        missing.extend(positions.iter().map(|&position| nodes[position as usize]));

        let outcome = self.claim_and_compute(&missing, level).and_then(|()| {
            if self.context.scheduler.is_shared() {
                self.recompute_if_cheap(&missing, level)?;
            }
            for (&position, &node) in positions.iter().zip(&missing) {
                results[position as usize] = self.wait_for(node, level)?;
            }
            Ok(())
        });
        if outcome.is_err() {
            self.state.pinned.extend(nodes);
        }
        self.return_lists([positions, missing]);
        outcome
    }

    /// Claims and computes, a batch at a time, each of `nodes` whose memo is still unknown. The list may have
    /// repeats, since only the first of them can be claimed.
    pub(super) fn claim_and_compute(&mut self, mut nodes: &[Id], level: u32) -> Result<(), Pause> {
        let store = self.context.store;
        let scheduler = self.context.scheduler;
        let batch_size = self.context.batch_size;
        let mut batch = self.new_list();
        let mut has_published = false;
        while !nodes.is_empty() {
            // Publish the back half for stealing. It stays in `nodes`, so a later round claims what no thief
            // has.
            let mut front = nodes.len();
            if scheduler.is_shared()
                && self.is_worth_sharing(front / 2, level)
                && (scheduler.has_idle() || (!has_published && front > LONG_LIST_BATCHES * batch_size))
            {
                front /= 2;
                scheduler.publish(self.thread, level, &nodes[front..]);
                has_published = true;
            }

            // Claim from the front until the batch is full.
            batch.clear();
            let mut visited = front;
            for (i, &node) in nodes[..front].iter().enumerate() {
                if store.memo(node).exchange(UNKNOWN, PENDING, scheduler.is_shared()) {
                    batch.push(node);
                }
                if batch.len() == batch_size {
                    visited = i + 1;
                    break;
                }
            }
            nodes = &nodes[visited..];
            if batch.is_empty() {
                continue;
            }

            let squares_before = self.state.squares_computed;
            if let Err(pause) = self.advance(&batch, level) {
                // No claim may outlive a pause, or the next attempt would wait for it for ever.
                for &node in &batch {
                    store.memo(node).store(UNKNOWN, Relaxed);
                }
                scheduler.stop();
                return Err(pause);
            }
            self.record_batch(batch.len(), level, squares_before);
        }
        if has_published {
            // Every node has been claimed, so withdraw the list if it was not stolen.
            scheduler.publish(self.thread, level, &[]);
        }
        self.return_lists([batch]);
        Ok(())
    }
}
