//! How the threads of one step share out its work.
//!
//! There is no queue. A thread with a list of unknown squares puts half of it on its own *shelf*, as a hint,
//! and works on from the front. Whoever claims a square's memo computes it, so a stale hint does no harm.
//!
//! A thread that waits for another's square takes hints meanwhile, but none above its own level. Squares
//! depend only on lower ones, so the lowest waiting thread waits for one that is at work: there is no deadlock.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::step::Task;
use super::store::Id;

#[derive(Default)]
pub(super) struct Crew {
    shelves: Vec<Shelf>,
    /// The threads that are looking for work.
    idle: Padded<AtomicUsize>,
    is_over: Padded<AtomicBool>,
}

#[derive(Default)]
#[repr(align(128))]
struct Padded<T>(T);

#[repr(align(128))]
struct Shelf {
    /// From the highest level down.
    hints: Mutex<Vec<(Task, Vec<Id>)>>,
    /// The lowest level among them, which is read without the lock.
    lowest: AtomicU32,
}

impl Shelf {
    fn change<T>(&self, edit: impl FnOnce(&mut MutexGuard<Vec<(Task, Vec<Id>)>>) -> T) -> T {
        let mut hints = self.hints.lock().unwrap_or_else(PoisonError::into_inner);
        let outcome = edit(&mut hints);
        self.lowest.store(hints.last().map_or(NO_LEVEL, |(task, _)| task.level), Relaxed);
        outcome
    }
}

/// Dismisses the crew when it is dropped. A thread that panics then leaves none of the others waiting for its squares.
pub(super) struct Dismissal<'a>(pub(super) &'a Crew);

impl Drop for Dismissal<'_> {
    fn drop(&mut self) {
        self.0.dismiss();
    }
}

const NO_LEVEL: u32 = u32::MAX;

impl Crew {
    pub(super) fn of(threads: usize) -> Self {
        let shelf = |_| Shelf { hints: Mutex::default(), lowest: NO_LEVEL.into() };
        Self { shelves: (0..if threads > 1 { threads } else { 0 }).map(shelf).collect(), ..Self::default() }
    }

    #[inline]
    pub(super) fn is_shared(&self) -> bool {
        !self.shelves.is_empty()
    }

    #[inline]
    pub(super) fn has_idle(&self) -> bool {
        self.idle.0.load(Relaxed) > 0
    }

    pub(super) fn set_idle(&self, is_idle: bool) {
        self.idle.0.fetch_add(if is_idle { 1 } else { usize::MAX }, Relaxed);
    }

    /// Tells every thread to leave the step, which is done or paused.
    pub(super) fn dismiss(&self) {
        self.is_over.0.store(true, Relaxed);
    }

    #[inline]
    pub(super) fn is_dismissed(&self) -> bool {
        self.is_over.0.load(Relaxed)
    }

    /// Replaces the hints of thread `seat` at this level and below.
    pub(super) fn offer(&self, seat: usize, task: Task, holders: &[Id]) {
        let hint = (!holders.is_empty()).then(|| (task, holders.to_vec()));
        self.shelves[seat].change(|hints| {
            hints.retain(|(earlier, _)| earlier.level > task.level);
            hints.extend(hint);
        });
    }

    /// The highest hint up to `level` from the first shelf after `seat` that has one.
    pub(super) fn take(&self, seat: usize, level: u32) -> Option<(Task, Vec<Id>)> {
        let others = self.shelves[seat + 1..].iter().chain(&self.shelves[..seat]);
        others.filter(|shelf| shelf.lowest.load(Relaxed) <= level).find_map(|shelf| {
            shelf.change(|hints| {
                hints.iter().position(|(task, _)| task.level <= level).map(|i| hints.remove(i))
            })
        })
    }
}
