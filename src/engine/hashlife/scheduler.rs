//! The shared side of work stealing: where threads publish lists of nodes, and where idle threads find them.
//!
//! Each thread has a [`StealQueue`], which holds at most one list for each level of its recursion:
//!
//! ```text
//! thread 0    level 20: [ . . . ]    level 17: [ . . . . . . ]    level 9: [ . . . . ]
//!                                              ^
//! thread 1, waiting at level 18, steals the highest list here that it may: that is the largest piece of work
//! ```
//!
//! Unlike a task in a classic work-stealing deque, a published list is only a hint. It is a copy, and its
//! owner still goes through the original. Who computes a node is decided by the claim on its memo, so it does
//! no harm if a list is stale, is stolen late or is never stolen.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize};
use std::sync::{Mutex, PoisonError};

use super::node::Id;

/// The lowest level of an empty queue. It is above every real level, so thieves pass the queue by.
const NO_LEVEL: u32 = u32::MAX;

/// Coordinates the threads of one attempt at a step.
#[derive(Default)]
pub(super) struct StepScheduler {
    /// One queue for each thread, or none if there is only one thread.
    queues: Vec<StealQueue>,
    /// How many threads are looking for work.
    idle: CachePadded<AtomicUsize>,
    is_stopped: CachePadded<AtomicBool>,
}

/// Prevents false sharing, by padding to two cache lines, which x86 processors fetch as a pair.
#[derive(Default)]
#[repr(align(128))]
struct CachePadded<T>(T);

/// A list of nodes whose memos a thread needs, published for the other threads to steal.
pub(super) struct StealableList {
    pub(super) level: u32,
    pub(super) nodes: Vec<Id>,
}

/// The lists that one thread has published.
#[repr(align(128))]
struct StealQueue {
    /// The lists, from the highest level down.
    lists: Mutex<Vec<StealableList>>,
    /// The level of the last list, so that a thief can tell without the lock whether there is one for it.
    lowest_level: AtomicU32,
}

impl StealQueue {
    fn new() -> Self {
        Self { lists: Mutex::default(), lowest_level: NO_LEVEL.into() }
    }

    /// Runs `edit` under the lock, and brings `lowest_level` up to date.
    fn update<T>(&self, edit: impl FnOnce(&mut Vec<StealableList>) -> T) -> T {
        let mut lists = self.lists.lock().unwrap_or_else(PoisonError::into_inner);
        let outcome = edit(&mut lists);
        self.lowest_level.store(lists.last().map_or(NO_LEVEL, |list| list.level), Relaxed);
        outcome
    }
}

/// Stops the step when it is dropped, so that a thread which returns or panics leaves no other waiting for
/// it.
pub(super) struct StopOnDrop<'a>(pub(super) &'a StepScheduler);

impl Drop for StopOnDrop<'_> {
    fn drop(&mut self) {
        self.0.stop();
    }
}

impl StepScheduler {
    pub(super) fn new(threads: usize) -> Self {
        let queue_count = if threads > 1 { threads } else { 0 };
        Self { queues: (0..queue_count).map(|_| StealQueue::new()).collect(), ..Self::default() }
    }

    /// Whether the step runs on more than one thread.
    #[inline]
    pub(super) fn is_shared(&self) -> bool {
        !self.queues.is_empty()
    }

    /// Whether any thread is looking for work.
    #[inline]
    pub(super) fn has_idle(&self) -> bool {
        self.idle.0.load(Relaxed) > 0
    }

    /// Counts the calling thread as idle, or as busy again.
    pub(super) fn set_idle(&self, is_idle: bool) {
        if is_idle {
            self.idle.0.fetch_add(1, Relaxed);
        } else {
            self.idle.0.fetch_sub(1, Relaxed);
        }
    }

    /// Tells every thread to leave the step, which is done or paused.
    pub(super) fn stop(&self) {
        self.is_stopped.0.store(true, Relaxed);
    }

    #[inline]
    pub(super) fn is_stopped(&self) -> bool {
        self.is_stopped.0.load(Relaxed)
    }

    /// Publishes a copy of `nodes` in place of the lists that `thread` has at this level and below. If
    /// `nodes` is empty, those lists are only withdrawn.
    pub(super) fn publish(&self, thread: usize, level: u32, nodes: &[Id]) {
        // The copy is made before the lock is taken.
        let list = StealableList { level, nodes: nodes.to_vec() };
        self.queues[thread].update(|lists| {
            lists.retain(|earlier| earlier.level > level);
            if !list.nodes.is_empty() {
                lists.push(list);
            }
        });
    }

    /// Removes the highest list of at most `max_level` from the first queue that has one. The search starts
    /// after the queue of `thief`, so that different thieves try different victims first.
    pub(super) fn steal(&self, thief: usize, max_level: u32) -> Option<StealableList> {
        let victims = self.queues[thief + 1..].iter().chain(&self.queues[..thief]);
        victims.filter(|queue| queue.lowest_level.load(Relaxed) <= max_level).find_map(|queue| {
            queue.update(|lists| {
                let highest = lists.iter().position(|list| list.level <= max_level)?;
                Some(lists.remove(highest))
            })
        })
    }
}
