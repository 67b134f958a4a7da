//! One thread's part in a step: its private state, its hash-consing of batches, and its checks for a pause.
//!
//! [`StepWorker`] has its other methods in `memo` (look-ups and claims), `advance` (the recursion) and
//! `stealing`.

use std::time::Instant;

use super::node::{EMPTY, Id, LITERAL, leaf_id};
use super::pause::Pause;
use super::scheduler::StepScheduler;
use super::store::{Inserters, LEAF_WORDS, Store};
use crate::engine::filter::PositionFilter;
use crate::kernel::{Kernel, SmallLeafBatch};

/// The most squares in a batch. It is a judgement: enough to keep many cache misses in flight, and few enough
/// that what one stage loads is still cached for the next.
pub(super) const BATCH: usize = 96;
/// The look-ups between two checks of the clock and the memory. It is a judgement: fewer would spend more
/// time on the checks, and more would overshoot the limits further.
const LOOKUPS_PER_POLL: usize = 1024;
/// How many look-ups a leaf counts as. It is an estimate: a leaf is larger than a branch, and the kernel has
/// to compute it.
const LOOKUPS_PER_LEAF: usize = 4;

/// What one thread owns. It is kept from step to step so that its buffers are reused, and is aligned so that
/// two threads' states share no cache line.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct WorkerState {
    pub(super) inserters: Inserters,
    /// The nodes that this thread was working on when it paused. They are roots for the garbage collector.
    pub(super) pinned: Vec<Id>,
    /// How many nodes this thread has claimed and computed, and in how many batches.
    pub(super) squares_computed: u64,
    pub(super) batches_computed: u64,
    /// For each level, a moving average of the squares computed for one node of that level, itself included.
    pub(super) cost_by_level: Vec<Option<f32>>,
    pub(super) filter: PositionFilter,
    /// A pool of vectors for the recursion to borrow.
    pub(super) spare_lists: Vec<Vec<Id>>,
    /// Scratch for the children of the branches that are about to be interned.
    quads: Vec<[Id; 4]>,
    /// Scratch for the leaves that are about to be interned.
    pub(super) leaves: Vec<[u64; LEAF_WORDS]>,
    /// Scratch for the kernel.
    pub(super) blocks: Box<SmallLeafBatch>,
}

/// What all the threads of a step have in common.
#[derive(Clone, Copy)]
pub(super) struct StepContext<'a> {
    pub(super) store: &'a Store,
    pub(super) scheduler: &'a StepScheduler,
    pub(super) kernel: &'a Kernel,
    /// The step is 2^`exponent` generations.
    pub(super) exponent: u32,
    /// Whether the step starts from an odd generation of a rule that alternates. It is then a single
    /// generation.
    pub(super) starts_odd: bool,
    pub(super) deadline: Instant,
    pub(super) batch_size: usize,
}

/// One thread, for the length of one attempt at a step.
pub(super) struct StepWorker<'a> {
    pub(super) context: StepContext<'a>,
    pub(super) state: &'a mut WorkerState,
    /// This thread's index in the scheduler.
    pub(super) thread: usize,
    lookups_until_poll: usize,
    /// Whether this thread has finished a batch. Until it has, it ignores the deadline, so that every attempt
    /// makes progress however little time it is given.
    pub(super) has_progressed: bool,
}

impl<'a> StepWorker<'a> {
    pub(super) fn new(context: StepContext<'a>, thread: usize, state: &'a mut WorkerState) -> Self {
        let Inserters { branches, leaves } = &mut state.inserters;
        for inserter in [branches, leaves] {
            inserter.id_block.is_shared = context.scheduler.is_shared();
        }
        state.pinned.clear();
        Self { context, state, thread, lookups_until_poll: 0, has_progressed: false }
    }

    /// Whether this step advances squares of `level` as far as they can go, by a quarter of their side.
    pub(super) fn is_full_speed(&self, level: u32) -> bool {
        level - 2 <= self.context.exponent
    }

    /// The children of the key node whose memo is this step's result for `square`.
    fn key_node(&self, square: Id) -> [Id; 4] {
        let step = 2 * self.context.exponent + u32::from(self.context.starts_odd);
        // Empty space needs no key: the memo of the empty node is already the right answer for any step.
        if square == EMPTY { [EMPTY; 4] } else { [square, EMPTY, EMPTY, LITERAL + step] }
    }

    /// Takes an empty vector from the pool.
    #[inline]
    pub(super) fn new_list(&mut self) -> Vec<Id> {
        let mut list = self.state.spare_lists.pop().unwrap_or_default();
        list.clear();
        list
    }

    /// Puts vectors back in the pool.
    #[inline]
    pub(super) fn return_lists<const N: usize>(&mut self, lists: [Vec<Id>; N]) {
        self.state.spare_lists.extend(lists);
    }

    /// Counts work that is about to be done, and every so often checks whether the step must pause.
    #[inline(always)]
    pub(super) fn count_lookups(&mut self, lookups: usize) -> Result<(), Pause> {
        match self.lookups_until_poll.checked_sub(lookups) {
            Some(left) => self.lookups_until_poll = left,
            None => self.poll()?,
        }
        Ok(())
    }

    /// Pauses if the store is over its budget, another thread has stopped the step, or the deadline has
    /// passed.
    #[cold]
    fn poll(&mut self) -> Result<(), Pause> {
        let StepContext { store, scheduler, deadline, .. } = self.context;
        self.lookups_until_poll = LOOKUPS_PER_POLL;
        if store.is_over_budget() {
            return Err(Pause::Full);
        }
        if scheduler.is_stopped() || (self.has_progressed && Instant::now() >= deadline) {
            return Err(Pause::Deadline);
        }
        Ok(())
    }

    /// *Joins* each four children, that is, hash-conses the branch that has them. Sets `ids` to those
    /// branches.
    #[inline(never)]
    pub(super) fn join_all(&mut self, quads: &[[Id; 4]], ids: &mut Vec<Id>) -> Result<(), Pause> {
        self.count_lookups(quads.len())?;
        self.context.store.branches.intern_all(&mut self.state.inserters.branches, quads, ids)
    }

    /// As [`Self::join_all`], for `count` sets of children that `fill` writes into a scratch buffer.
    #[inline(always)]
    pub(super) fn join_filled(
        &mut self,
        count: usize,
        ids: &mut Vec<Id>,
        fill: impl FnOnce(&Self, &mut [[Id; 4]]),
    ) -> Result<(), Pause> {
        let mut quads = std::mem::take(&mut self.state.quads);
        quads.resize(quads.len().max(count), [EMPTY; 4]);
        fill(self, &mut quads[..count]);
        let outcome = self.join_all(&quads[..count], ids);
        self.state.quads = quads;
        outcome
    }

    /// Sets `ids` to the key node of each of `squares`.
    pub(super) fn join_keys(&mut self, squares: &[Id], ids: &mut Vec<Id>) -> Result<(), Pause> {
        self.join_filled(squares.len(), ids, |worker, keys| {
            for (key, &square) in keys.iter_mut().zip(squares) {
                *key = worker.key_node(square);
            }
        })
    }

    /// Hash-conses the first `count` leaves of [`WorkerState::leaves`], and sets `ids` to their ids.
    #[inline(never)]
    pub(super) fn add_leaves(&mut self, count: usize, ids: &mut Vec<Id>) -> Result<(), Pause> {
        self.count_lookups(LOOKUPS_PER_LEAF * count)?;
        let leaves = &self.state.leaves[..count];
        self.context.store.leaves.intern_all(&mut self.state.inserters.leaves, leaves, ids)?;
        for id in ids {
            *id = leaf_id(*id);
        }
        Ok(())
    }
}
