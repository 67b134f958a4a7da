//! One thread's part in a step: it looks memos up, claims those that are unknown, and waits for the rest.
//!
//! Taken one square at a time, HashLife is a chain of cache misses. So each stage is done for a whole batch
//! of squares before the next, and their misses overlap.

use std::sync::atomic::Ordering::{Acquire, Relaxed};
use std::time::Instant;

use super::crew::Crew;
use super::index::Slot;
use super::sieve::Sieve;
use super::store::{EMPTY, Hands, Id, LEAF_WORDS, LITERAL, PENDING, Pause, Store, UNKNOWN, leaf_id};
use crate::kernel::{Kernel, LeafBatch};

/// The most squares in a batch: enough to keep memory busy, and few enough to stay in the cache.
pub(super) const BATCH: usize = 96;
/// Look-ups between checks of the clock and the memory.
const FUEL: usize = 1024;

/// What a list of memo holders is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Task {
    pub(super) level: u32,
    /// Each holder stands for two layers, and not for one square.
    pub(super) is_layered: bool,
}

/// A thread's own things, which it keeps from step to step so that a step does not allocate.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct Desk {
    pub(super) hands: Hands,
    /// What a paused step was working on, for a collection to keep.
    pub(super) pinned: Vec<Id>,
    /// The squares that it has computed, and the batches that they came in.
    pub(super) work: (u64, u64),
    /// By level: how many squares in all it has lately taken to compute one.
    pub(super) weights: Vec<Option<f32>>,
    sieve: Sieve,
    spare_lists: Vec<Vec<Id>>,
    pub(super) quads: Vec<[Id; 4]>,
    pub(super) leaves: Vec<[u64; LEAF_WORDS]>,
    pub(super) blocks: Box<LeafBatch>,
}

/// What all the threads of a step have in common.
#[derive(Clone, Copy)]
pub(super) struct Orders<'a> {
    pub(super) store: &'a Store,
    pub(super) crew: &'a Crew,
    pub(super) kernel: &'a Kernel,
    /// The step is 2 to this power.
    pub(super) exponent: u32,
    pub(super) starts_odd: bool,
    pub(super) deadline: Instant,
    pub(super) batch: usize,
}

pub(super) struct Step<'a> {
    pub(super) orders: Orders<'a>,
    pub(super) desk: &'a mut Desk,
    pub(super) seat: usize,
    fuel: usize,
    /// The deadline counts only once this is set, so that a step gains something however soon it is paused.
    pub(super) has_gained: bool,
}

impl<'a> Step<'a> {
    pub(super) fn new(orders: Orders<'a>, seat: usize, desk: &'a mut Desk) -> Self {
        let Hands { branches, leaves, drifts } = &mut desk.hands;
        [branches, leaves, drifts].into_iter().for_each(|hand| hand.lot.is_shared = orders.crew.is_shared());
        desk.pinned.clear();
        Self { orders, desk, seat, fuel: 0, has_gained: false }
    }

    pub(super) fn is_full_speed(&self, level: u32) -> bool {
        level - 2 <= self.orders.exponent
    }

    /// The note that holds the memo of one square or two layers, at `level`.
    pub(super) fn note(&self, [first, second]: [Id; 2], task: Task) -> [Id; 4] {
        let stride = 2 * self.orders.exponent.min(task.level - 2) + u32::from(self.orders.starts_odd);
        let note = [first, second, LITERAL + u32::from(task.is_layered), LITERAL + stride];
        if first | second == EMPTY { [EMPTY; 4] } else { note }
    }

    /// Makes `results` the result of each square.
    pub(super) fn resolve(&mut self, squares: &[Id], level: u32, results: &mut Vec<Id>) -> Result<(), Pause> {
        let task = Task { level, is_layered: false };
        if self.is_full_speed(level) {
            return self.fulfil(squares, task, results);
        }
        let mut notes = self.new_list();
        self.join_notes(squares.iter().map(|&square| [square, EMPTY]), task, &mut notes)?;
        self.fulfil(&notes, task, results)?;
        self.return_lists([notes]);
        Ok(())
    }

    /// Makes `results` the memo of each holder, once it is known. On a pause, the holders are pinned.
    pub(super) fn fulfil(&mut self, holders: &[Id], task: Task, results: &mut Vec<Id>) -> Result<(), Pause> {
        let branches = &*self.orders.store.branches.values;
        let Desk { sieve, spare_lists, .. } = &mut *self.desk;
        results.resize(holders.len(), UNKNOWN);
        let unknown = sieve.positions(holders.iter().zip(&mut *results).map(|(&holder, result)| {
            *result = branches[holder as usize].result.load(Acquire);
            *result >= PENDING
        }));
        if unknown.is_empty() {
            return Ok(());
        }
        let mut gaps = spare_lists.pop().unwrap_or_default();
        unknown.clone_into(&mut gaps);
        let mut missing = self.new_list();
        missing.extend(gaps.iter().map(|&gap| holders[gap as usize]));
        let outcome = self.work_through(&missing, task).and_then(|()| {
            if self.orders.crew.is_shared() {
                self.overtake(&missing, task)?;
            }
            for (&gap, &holder) in gaps.iter().zip(&missing) {
                results[gap as usize] = self.wait_for(holder, task.level)?;
            }
            Ok(())
        });
        if outcome.is_err() {
            self.desk.pinned.extend(holders);
        }
        self.return_lists([gaps, missing]);
        outcome
    }

    /// Computes the memos among `holders` that nobody else has claimed. There may be repeats.
    pub(super) fn work_through(&mut self, mut holders: &[Id], task: Task) -> Result<(), Pause> {
        let (Orders { store, crew, batch: most, .. }, mut batch, mut has_offered) =
            (self.orders, self.new_list(), false);
        while !holders.is_empty() {
            let mut own = holders.len();
            if crew.is_shared()
                && self.is_worth_sharing(own / 2, task)
                && (crew.has_idle() || !has_offered && own > 4 * most)
            {
                own /= 2;
                crew.offer(self.seat, task, &holders[own..]);
                has_offered = true;
            }
            batch.clear();
            let claimed = holders[..own].iter().position(|&holder| {
                if store.memo(holder).exchange(UNKNOWN, PENDING, crew.is_shared()) {
                    batch.push(holder);
                }
                batch.len() == most
            });
            holders = &holders[claimed.map_or(own, |last| last + 1)..];
            if batch.is_empty() {
                continue;
            }
            let work_before = self.desk.work.0;
            if let Err(pause) = self.advance(&batch, task) {
                batch.iter().for_each(|&holder| store.memo(holder).store(UNKNOWN, Relaxed));
                crew.dismiss();
                return Err(pause);
            }
            self.record(batch.len(), task, work_before);
        }
        if has_offered {
            crew.offer(self.seat, task, &[]);
        }
        self.return_lists([batch]);
        Ok(())
    }

    #[inline]
    pub(super) fn new_list(&mut self) -> Vec<Id> {
        let mut list = self.desk.spare_lists.pop().unwrap_or_default();
        list.clear();
        list
    }

    #[inline]
    pub(super) fn return_lists<const N: usize>(&mut self, lists: [Vec<Id>; N]) {
        self.desk.spare_lists.extend(lists);
    }

    #[inline(always)]
    pub(super) fn spend(&mut self, look_ups: usize) -> Result<(), Pause> {
        match self.fuel.checked_sub(look_ups) {
            Some(left) => self.fuel = left,
            None => self.refuel()?,
        }
        Ok(())
    }

    #[cold]
    fn refuel(&mut self) -> Result<(), Pause> {
        let Orders { store, crew, deadline, .. } = self.orders;
        self.fuel = FUEL;
        if store.is_over_budget() {
            return Err(Pause::Room);
        }
        let is_late = crew.is_dismissed() || self.has_gained && Instant::now() >= deadline;
        if is_late { Err(Pause::Deadline) } else { Ok(()) }
    }

    /// Makes `ids` the square of each four children.
    #[inline(never)]
    pub(super) fn join_all(&mut self, quads: &[[Id; 4]], ids: &mut Vec<Id>) -> Result<(), Pause> {
        self.spend(quads.len())?;
        self.orders.store.branches.intern_all(&mut self.desk.hands.branches, quads, ids)
    }

    /// As [`Self::join_all`], for the `count` quads that `fill` writes.
    #[inline(always)]
    pub(super) fn join_filled(
        &mut self,
        count: usize,
        ids: &mut Vec<Id>,
        fill: impl FnOnce(&Self, &mut [[Id; 4]]),
    ) -> Result<(), Pause> {
        let mut quads = std::mem::take(&mut self.desk.quads);
        quads.resize(quads.len().max(count), [EMPTY; 4]);
        fill(self, &mut quads[..count]);
        let outcome = self.join_all(&quads[..count], ids);
        self.desk.quads = quads;
        outcome
    }

    /// Makes `ids` the note for each of `subjects`.
    pub(super) fn join_notes(
        &mut self,
        subjects: impl ExactSizeIterator<Item = [Id; 2]>,
        task: Task,
        ids: &mut Vec<Id>,
    ) -> Result<(), Pause> {
        self.join_filled(subjects.len(), ids, |step, notes| {
            notes.iter_mut().zip(subjects).for_each(|(note, subject)| *note = step.note(subject, task));
        })
    }

    /// Makes `ids` the square of each of the first `count` leaves on the desk.
    #[inline(never)]
    pub(super) fn add_leaves(&mut self, count: usize, ids: &mut Vec<Id>) -> Result<(), Pause> {
        // A new leaf is several times the size of a branch, and takes far longer to compute.
        self.spend(8 * count)?;
        self.orders.store.leaves.intern_all(&mut self.desk.hands.leaves, &self.desk.leaves[..count], ids)?;
        ids.iter_mut().for_each(|id| *id = leaf_id(*id));
        Ok(())
    }
}
