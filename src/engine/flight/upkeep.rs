//! What is done now and then between steps: learning ships, dropping empty squares, and emptying the memo.
//!
//! The amounts of [work](Subdomain::work) and the shares of memory here are judgements.

use super::Flight;
use super::subdomain::Subdomain;
use crate::error::{Error, Result};

/// The most work between two *lessons*, which are attempts to learn a ship. The interval starts at 1 and
/// doubles. A lower limit would find a new ship sooner, and spend more on running the shapes that are not
/// ships.
const MAX_WORK_PER_LESSON: u64 = 1 << 16;
/// Empty squares are dropped after this much work for each square, or when the squares have doubled. Dropping
/// them more often would lose those that a reaction soon needs again.
const WORK_PER_SQUARE_BETWEEN_DROPS: u64 = 1 << 10;
/// The memo is emptied at this size however much memory there is, so that a long run does not keep growing.
const MAX_MEMO_BYTES: f64 = (256 << 20) as f64;
/// The memo may have this share of the memory that the board leaves. The rest is for a table that is growing.
const MEMO_SHARE: f64 = 0.5;
/// An estimate of the bytes that a ship or a square takes while the board is exported as a pattern and saved.
pub(super) const EXPORTED_BYTES: f64 = 200.0;
/// The engine takes no more memory than this, so that its ids fit in 32 bits.
const MAX_BYTES: f64 = (64u64 << 30) as f64;

/// When each job was last done, or is next due.
#[derive(Default)]
pub(super) struct Upkeep {
    pub(super) next_lesson: u64,
    last_drop: u64,
    squares_after_drop: usize,
    /// The size of the memo when it last held only the leaves of the board.
    memo_bytes_after_clearing: usize,
}

impl Flight {
    /// Does the jobs that are due. `is_odd` says whether this is an odd generation of a B0 rule.
    pub(super) fn keep_up(&mut self, is_odd: bool) -> Result<()> {
        let work = self.work();
        let mut has_new_ship = false;
        if work >= self.upkeep.next_lesson {
            self.upkeep.next_lesson = work + work.clamp(1, MAX_WORK_PER_LESSON);
            has_new_ship = !is_odd && self.learn_from_ground();
        }

        let squares = self.squares();
        let is_drop_due = work - self.upkeep.last_drop > WORK_PER_SQUARE_BETWEEN_DROPS * squares as u64;
        if is_drop_due || squares > 2 * self.upkeep.squares_after_drop {
            self.drop_empty_squares();
        }

        // Each leaf in the memo says whether it has a ship, so a new kind of ship makes them all out of date.
        let memo_bytes = self.memo_bytes() as f64;
        let has_doubled = memo_bytes > 2.0 * self.upkeep.memo_bytes_after_clearing as f64;
        let allowed = MEMO_SHARE * self.bytes_left_by_board();
        if has_new_ship || memo_bytes > allowed || (has_doubled && memo_bytes > MAX_MEMO_BYTES) {
            self.clear_memos()?;
            // With little room to grow, the memo would be emptied over and over.
            if 2.0 * self.memo_bytes() as f64 > allowed {
                return Err(Error::out_of_memory(self.setup.memory));
            }
        }
        Ok(())
    }

    fn drop_empty_squares(&mut self) {
        for Subdomain { ground, schedule, repeats, .. } in &mut self.subdomains {
            ground.drop_empty_squares(|corner| schedule.obstacles.remove(corner));
            schedule.drop_outdated_events();
            repeats.reset();
        }
        self.upkeep.last_drop = self.work();
        self.upkeep.squares_after_drop = self.squares();
    }

    fn clear_memos(&mut self) -> Result<()> {
        for Subdomain { ground, repeats, .. } in &mut self.subdomains {
            ground.clear_memo(&self.catalogue)?;
            repeats.reset();
        }
        self.upkeep.memo_bytes_after_clearing = self.memo_bytes();
        Ok(())
    }

    /// The memory limit, less the squares, the ships, and what it would take to save them.
    fn bytes_left_by_board(&self) -> f64 {
        let exported = EXPORTED_BYTES * self.estimated_leaves();
        MAX_BYTES.min(self.setup.memory as f64) - self.board_bytes() as f64 - exported
    }

    /// Tests the clusters around one square that is awake in each subdomain, and returns whether a new ship
    /// was among them.
    ///
    /// An unknown ship keeps squares awake, so the chance of finding it is in proportion to what it costs.
    fn learn_from_ground(&mut self) -> bool {
        let mut random = fastrand::Rng::with_seed(self.work());
        let mut has_learned = false;
        for Subdomain { ground, .. } in &self.subdomains {
            let block = random.choice(ground.awake()).map(|&square| ground.squares.block(square));
            for leaf in block.into_iter().flatten() {
                has_learned |= self.catalogue.learn_from(ground.memo.leaves.cells(leaf));
            }
        }
        if has_learned {
            self.subdomains.iter_mut().for_each(|subdomain| subdomain.add_kinds(self.catalogue.kinds()));
        }
        has_learned
    }
}
