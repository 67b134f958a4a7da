//! What a thread does about the others: when to share work, when to wait, and when not to.

use std::sync::atomic::Ordering::{Acquire, Relaxed};
use std::time::Duration;

use super::step::{BATCH, Desk, Step, Task};
use super::store::{Id, PENDING, Pause};

/// Less work than this many squares is not worth moving to another core's cache.
const LEAST_SHARED: f32 = 96.0;

impl Step<'_> {
    /// Computes the memos among `holders` that others have claimed, if that is little work. Waiting for them
    /// would mean waiting for the whole batches that they are in.
    pub(super) fn overtake(&mut self, holders: &[Id], task: Task) -> Result<(), Pause> {
        let (store, mut pending) = (self.orders.store, self.new_list());
        pending.extend(holders.iter().filter(|&&holder| store.memo(holder).load(Relaxed) == PENDING));
        pending.sort_unstable();
        pending.dedup();
        if !self.is_worth_sharing(pending.len(), task) {
            pending.chunks(BATCH).try_for_each(|batch| self.advance(batch, task))?;
        }
        self.return_lists([pending]);
        Ok(())
    }

    pub(super) fn is_worth_sharing(&self, count: usize, task: Task) -> bool {
        let known = self.desk.weights.get(task.level as usize).copied().flatten();
        count > 0 && known.is_none_or(|weight| count as f32 * weight >= LEAST_SHARED)
    }

    /// Notes that a batch of `count` squares is done, which started when the work stood at `work_before`.
    pub(super) fn record(&mut self, count: usize, Task { level, .. }: Task, work_before: u64) {
        let Desk { work, weights, .. } = &mut *self.desk;
        (*work, self.has_gained) = ((work.0 + count as u64, work.1 + 1), true);
        if self.orders.crew.is_shared() {
            weights.resize(weights.len().max(level as usize + 1), None);
            let (weight, latest) =
                (&mut weights[level as usize], (work.0 - work_before) as f32 / count as f32);
            *weight = Some(weight.map_or(latest, |earlier| earlier.midpoint(latest)));
        }
    }

    /// The memo of a holder that has been claimed.
    #[inline]
    pub(super) fn wait_for(&mut self, holder: Id, level: u32) -> Result<Id, Pause> {
        let memo = self.orders.store.memo(holder);
        loop {
            match memo.load(Acquire) {
                PENDING.. => self.help(level, || memo.load(Relaxed) < PENDING)?,
                known => return Ok(known),
            }
        }
    }

    /// Takes other threads' hints of up to `level`, until `is_done`.
    #[inline(never)]
    pub(super) fn help(&mut self, level: u32, is_done: impl Fn() -> bool) -> Result<(), Pause> {
        let crew = self.orders.crew;
        debug_assert!(crew.is_shared() || is_done(), "a lone thread has nobody to wait for");
        while !is_done() {
            let mut hint = None;
            crew.set_idle(true);
            for attempt in 0u32.. {
                hint = crew.take(self.seat, level);
                if hint.is_some() || is_done() || crew.is_dismissed() {
                    break;
                }
                back_off(attempt);
            }
            crew.set_idle(false);
            match hint {
                Some((task, holders)) => self.work_through(&holders, task)?,
                None if !is_done() => return Err(Pause::Deadline),
                None => {}
            }
        }
        Ok(())
    }
}

/// Most waits are over in microseconds. In a long one, the core is better left to others.
fn back_off(attempt: u32) {
    match attempt {
        0..512 => std::hint::spin_loop(),
        512..2048 => std::thread::yield_now(),
        _ => std::thread::sleep(Duration::from_micros(50)),
    }
}
