//! Skips the time in which nothing meets.
//!
//! While no ship is near, the ground runs on its own. If it is asleep, or comes back to an earlier state,
//! whole cycles are skipped up to the time at which the next ship is due. A cycle is found by Brent's method:
//! the squares are copied at intervals that double, and compared with the copy after every second step.

use super::STEP;
use super::ground::Ground;
use super::leaves::LeafId;
use super::squares::SquareId;
use super::subdomain::Subdomain;
use crate::kernel::GenerationSpan;

/// The two lattices take turns, so every cycle is a multiple of this many generations.
const TWO_STEPS: i64 = 2 * STEP;

#[derive(Default)]
pub(super) struct RepeatSearch {
    /// The steps since the ground was last disturbed.
    quiet_steps: usize,
    /// The leaf of each square, and the time, at the last copy.
    leaves: Vec<LeafId>,
    copied_at: Option<i64>,
}

impl RepeatSearch {
    /// Starts afresh, because the ground has been disturbed, or the ids of its squares or leaves have
    /// changed.
    #[inline]
    pub(super) fn reset(&mut self) {
        self.quiet_steps = 0;
        self.copied_at = None;
    }

    /// The length of the cycle that the ground has closed at `now`, if it has.
    fn period(&mut self, ground: &Ground, now: i64) -> Option<i64> {
        self.quiet_steps += 1;
        let squares = &ground.squares;
        if let Some(period) = self.copied_at.map(|then| now - then).filter(|period| period % TWO_STEPS == 0) {
            // The squares that are awake are the likeliest to differ.
            let is_same = |id: SquareId| self.leaves.get(id as usize) == Some(&squares[id].contents.leaf);
            if ground.awake().iter().copied().all(is_same) && (0..squares.len() as SquareId).all(is_same) {
                return Some(period);
            }
        }
        // A copy waits until the steps have cost more than it will.
        if self.quiet_steps.is_power_of_two() && self.quiet_steps * ground.awake().len() >= squares.len() {
            self.leaves.clear();
            self.leaves.extend(squares.iter().map(|square| square.contents.leaf));
            self.copied_at = Some(now);
        }
        None
    }
}

impl Subdomain {
    /// After a step of `span`, moves the time on by whole cycles of the ground, but not past `end`.
    #[inline]
    pub(super) fn skip_repeats(&mut self, span: GenerationSpan, end: i64) {
        if !self.schedule.near.is_empty() || i64::from(span.generations) != STEP {
            return self.repeats.reset();
        }
        let is_asleep = self.ground.is_asleep_for(span);
        let period = if is_asleep { Some(TWO_STEPS) } else { self.repeats.period(&self.ground, self.now) };
        let Some(period) = period else { return };
        let quiet_time = (self.schedule.next_due().min(end) - self.now).max(0);
        self.now += quiet_time / period * period;
        self.repeats.reset();
    }
}
