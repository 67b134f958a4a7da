//! HashLife: a quadtree in which each distinct square is stored once and remembers its future.
//!
//! The algorithm is Bill Gosper's ("Exploiting regularities in large cellular spaces", Physica D, 1984). The
//! best-known implementation is Tomas Rokicki's `hlifealgo` in Golly.
//!
//! # The algorithm
//!
//! A square of *level* n has 2^n cells a side, and consists of four squares of level n - 1. Squares are
//! **hash-consed**: before one is made, its four children are looked up in a hash table. So equal squares are
//! one node, wherever and whenever they occur, and to compare two squares is to compare their ids.
//!
//! No influence travels faster than one cell a generation. A square therefore determines its own middle half
//! for the next 2^(n-2) generations, whatever surrounds it. That advanced middle half, of level n - 1, is the
//! square's **result**. It is computed once and kept in the square's **memo**. It takes two rounds of smaller
//! results, each of which covers half of the time. Here each character is a square of level n - 3:
//!
//! ```text
//! a a a a . . . .        . . . . . . . .        . . . . . . . .
//! a a a a . . . .        . A A B B C C .        . . . . . . . .
//! a a a a . . . .        . A A B B C C .        . . W W X X . .
//! a a a a . . . .   ->   . D D E E F F .   ->   . . W W X X . .
//! . . . . . . . .        . D D E E F F .        . . Y Y Z Z . .
//! . . . . . . . .        . G G H H I I .        . . Y Y Z Z . .
//! . . . . . . . .        . G G H H I I .        . . . . . . . .
//! . . . . . . . .        . . . . . . . .        . . . . . . . .
//! generation 0           generation 2^(n-3)     generation 2^(n-2)
//! ```
//!
//! 1. Nine overlapping half-size squares, of which `a` is the first, have the results A to I.
//! 2. Those join into four overlapping squares, ABDE, BCEF, DEGH and EFHI, whose results are W to Z.
//! 3. W, X, Y and Z join into the result.
//!
//! A **step** advances the board by 2^k generations: it pads the root with empty space and takes its result.
//! Squares up to level k + 2 run at *full speed*: they advance by a quarter of their side, as drawn. In
//! larger squares the first round only cuts out A to I without advancing them. A pattern that repeats itself
//! in space and time soon finds nearly every result in a memo, so a step of 2^40 generations may cost little
//! more than one of 2^20. Chaos seldom repeats, so there the memos gain little.
//!
//! # Layout
//!
//! The [`Store`] has one hash-consing table for leaves and one for branches.
//! Each is an arena with a hash index, and nodes refer to each other by 32-bit [`Id`]s.
//!
//! ```text
//! level 6 and up   branch, 20 bytes    | NW | NE | SW | SE | memo |    result by the recursion above
//! level 5          branch: a "block"   | NW | NE | SW | SE | memo |    result by the vector kernel
//! level 4          leaf, 32 bytes      | 16 rows of 16 bits       |    no result
//! ```
//!
//! A branch's own memo is for full speed. A result for a smaller step is the memo of a *key node*, an extra
//! entry among the branches that names the square and the step size (see [`node`]). So changing the step
//! loses no memo.
//!
//! # Batches
//!
//! Taken one square at a time, the recursion is a chain of cache misses, each waiting for the last. So it
//! works on lists. Each stage is done for a batch of up to [`BATCH`] squares of one level before the next
//! stage starts, and prefetches for the whole batch, so that the misses overlap. Batches also fill the
//! kernel's vector lanes.
//!
//! ```text
//! results_of(list):
//!     read the memo of every node in the list
//!     while some are unknown:
//!         perhaps publish the back half of those for stealing
//!         claim a batch from the front
//!         if they are blocks: advance their cells with the kernel
//!         otherwise:          hash-cons the nine squares of each, and take results_of(those)
//!                             hash-cons the four squares of each, and take results_of(those)
//!         hash-cons each node's result, and store it in the memo
//!     for the nodes that other threads have claimed:
//!         compute them anyway if that is cheap, or else wait, and steal work meanwhile
//! ```
//!
//! # Threads
//!
//! **What is shared.** All threads share the one store, with every node and memo, and a scheduler. Each has a
//! private [`WorkerState`] of scratch buffers and reserved ids. Thread 0 starts at the root, and the others
//! start by stealing. A step that is likely to be brief starts on thread 0 alone, and a very deep tree never
//! has more (see [`step`]).
//!
//! **Every thread inserts**, without a lock. It writes the new node at an id that it has reserved, and
//! publishes that id in the hash index by compare-and-swap (see [`table`] and [`index`](super::index)).
//!
//! **A claim decides who computes a result.** A thread claims a node by swapping its memo from `UNKNOWN` to
//! `PENDING`, and later stores the result there (see [`memo`]). A square that is needed in many places is
//! thus normally computed once.
//!
//! **Work is stolen by halves.** If a thread's list is long, or another thread is idle, it publishes a copy
//! of the back half, provided that this is enough work to pay for the move: an estimated hundred squares,
//! counting the smaller ones that they will need. A thief takes the copy, and computes those of its nodes
//! that it can claim. The owner still goes through all of its list, and skips what has been claimed. No
//! result is sent back: the owner reads it from the memo (see [`scheduler`]). A thread that waits for a memo
//! steals meanwhile, but only at that memo's level or below, which rules out deadlock (see [`stealing`]).
//!
//! **Races are harmless.**
//!
//! - If two threads insert the same node, one wins the slot in the index. The other erases its copy, which
//!   nobody has seen, and uses the winner's id.
//! - If two threads compute the same result, they store the same id, because results are hash-consed. A
//!   thread does this on purpose, rather than wait, if the claimed nodes that it needs come to under a
//!   hundred squares of work.
//! - If a published list is stale, the thief's claims fail and it moves on.
//!
//! # Pauses and garbage collection
//!
//! No table grows and no garbage is collected while the threads run. When a table is full, the memory budget
//! is spent or the deadline has passed, the step *pauses*. A universe sets a deadline every 20 ms, so a long
//! step pauses many times. Every thread releases its claims, *pins* the nodes that it was working on so that
//! a collection will keep them, and returns. No stack is saved. The next attempt starts from the root again,
//! and its memos lead it quickly back to where it stopped.
//!
//! ```text
//! finish any collection,  --->  attempt a step  --- done ------>  the result is the new root
//! rebuild the indexes           on the threads
//!     ^        ^                     |       |
//!     |        +----- deadline ------+       | full
//!     +---- grow the tables, or start a collection if they cannot grow
//! ```
//!
//! So garbage is collected only when the tables can grow no more, and on one thread. A collection between
//! attempts keeps the board, the pinned nodes and their memos, and compacts the tables (see [`gc`]). One
//! during a load or an edit keeps only the board. If collecting frees too little, or is needed too often, the
//! step is abandoned for a smaller one (see [`memory`] and [`step_size`]).
//!
//! # Invariants
//!
//! - Equal squares have equal ids. Id 0 is the empty square of every level.
//! - While threads run, no published node moves or changes its children. Only a collection changes ids.
//! - A memo is `UNKNOWN`, `PENDING` or correct, and none is `PENDING` between attempts.
//! - The board advances only when a step ends, so after a pause or an error it is still a completed generation.

mod advance;
mod cells;
mod gc;
mod memo;
mod memory;
mod node;
mod pause;
mod rebuild;
mod scheduler;
mod stealing;
mod step;
mod step_size;
mod store;
mod table;
#[cfg(test)]
mod tests;
mod value;
mod worker;

use std::sync::Mutex;
use std::time::Instant;

use num_bigint::BigUint;

use super::{Countdown, Engine, Setup, Stepper};
use crate::error::Result;
use crate::geometry::Point;
use crate::pattern::tree::Tree;
use cells::ExportCache;
use memory::PendingCollection;
use node::{BLOCK_LEVEL, EMPTY, Id};
use pause::Pause;
use step_size::StepSizer;
use store::Store;
use worker::{BATCH, WorkerState};

/// The lowest level of the root, at which its children are still branches.
const MIN_ROOT_LEVEL: u32 = BLOCK_LEVEL + 1;
/// The memory limit must allow this much for each thread. It is a judgement, which keeps the threads'
/// reserved ids and scratch buffers a small part of the whole.
const BYTES_PER_THREAD: usize = 4 << 20;

/// The HashLife engine.
pub(crate) struct HashLife {
    store: Store,
    /// One state for each thread.
    worker_states: Vec<WorkerState>,
    root: Id,
    /// The level of the root.
    level: u32,
    /// The top-left cell of the root's south-east quadrant. It stays put as the root grows and shrinks.
    centre: Point,
    sizer: StepSizer,
    /// The most squares in a batch. It is [`BATCH`], except in the measurement of the critical path.
    batch_size: usize,
    collection: Option<PendingCollection>,
    /// The size of the store when its budget was last reviewed.
    reviewed_bytes: usize,
    /// Whether even a single generation has run out of memory, and is being tried once more on an emptied
    /// store.
    is_last_attempt: bool,
    #[cfg(test)]
    compactions: u32,
    exports: Mutex<ExportCache>,
    setup: Setup,
}

impl HashLife {
    pub(crate) fn from_tree(tree: &Tree, setup: &Setup) -> Result<Self> {
        let threads = setup.workers.limited_by_work(setup.memory, BYTES_PER_THREAD).count();
        let mut life = Self {
            store: Store::new(memory::usable(setup.memory))?,
            worker_states: std::iter::repeat_with(WorkerState::default).take(threads).collect(),
            root: EMPTY,
            level: MIN_ROOT_LEVEL,
            centre: Point::default(),
            sizer: StepSizer::opening(),
            batch_size: BATCH,
            collection: None,
            reviewed_bytes: 0,
            is_last_attempt: false,
            #[cfg(test)]
            compactions: 0,
            exports: Mutex::default(),
            setup: setup.clone(),
        };
        life.load(tree)?;
        Ok(life)
    }

    /// Starts from small steps, so that the caller soon learns what a generation costs.
    pub(crate) fn start_cautiously(&mut self) {
        self.sizer = StepSizer::cautious();
    }

    /// The generations that the next step, or the one that is paused, will gain.
    pub(crate) fn next_step(&self, countdown: &Countdown) -> f64 {
        f64::from(self.exponent(countdown)).exp2()
    }

    /// The next step is 2 to this power.
    fn exponent(&self, countdown: &Countdown) -> u32 {
        if !self.setup.rule.alternates() {
            return self.sizer.exponent(&countdown.remaining);
        }
        // In a rule that alternates (B0), the memos of longer steps hold only from an even generation. So an
        // odd generation takes a single step, and an even one leaves any odd remainder until last.
        if countdown.is_odd() {
            return 0;
        }
        let even_part = &countdown.remaining >> 1 << 1;
        self.sizer.exponent(&even_part)
    }
}

impl Stepper for HashLife {
    fn engine(&self) -> Engine {
        Engine::HashLife
    }

    fn bytes(&self) -> f64 {
        self.store.bytes() as f64
    }

    fn run(&mut self, countdown: &mut Countdown, deadline: Instant) -> Result<()> {
        countdown.run_until(deadline, |countdown| {
            if self.root == EMPTY {
                countdown.remaining = BigUint::ZERO;
                return Ok(());
            }
            let started = Instant::now();
            if !self.prepare_store(Some(deadline))? {
                return Ok(());
            }
            let exponent = self.exponent(countdown);
            let starts_odd = countdown.is_odd() && self.setup.rule.alternates();
            let outcome = self.step(exponent, starts_odd, deadline);
            self.sizer.record(started.elapsed(), exponent);
            match outcome {
                Ok(()) => {
                    countdown.remaining -= BigUint::from(1u8) << exponent;
                    self.sizer.finish_step(exponent);
                    self.is_last_attempt = false;
                    self.review_budget_if_grown();
                }
                Err(Pause::Full) => self.grow_or_collect(exponent),
                Err(Pause::Deadline) => {}
            }
            Ok(())
        })
    }
}
