//! Runs the two ends of a machine on two threads.
//!
//! A board whose ground has a wide gap is *cut* there into two [subdomains](super::subdomain). Each also holds a copy
//! of its *halo*, the strip of the other's cells along the cut:
//!
//! ```text
//!                                 cut
//!      ##  <  <   <   <  <   <     |  <   <  <    <   <   ##
//!      ##    >   >  >    >   >  >  |   >    >   >  >    > ##
//!   |<-------- first half's own -->|< halo >|
//!                         |< halo >|<-- second half's own ---->|
//! ```
//!
//! Nothing travels faster than one cell a generation. So a half's own cells stay right for as many generations as its
//! halo is wide, whatever happens there. Then the two *exchange* halos. That is cheap if the halos hold only ships, as
//! nearly all of those are there already.
//!
//! The halves are *joined* for good once the exchanges have cost more than the second thread has gained. That happens
//! when one end is idle, or when time could be skipped.

use super::area::{Area, Cut};
use super::subdomain::{Run, Subdomain};
use super::{Flight, STEP};
use crate::objects::ship_search::ShipsAndRest;
use crate::system::Workers;

// These amounts are judgements. Costs are in units of [work](Subdomain::work).

/// The width of a halo. A wider one would mean fewer exchanges, but suit fewer machines.
const HALO: i64 = 4096;
/// The narrowest gap that is cut. It leaves the ground some room to grow before it reaches a halo.
const MIN_GAP: i64 = 4 * HALO;
/// What an exchange costs besides a unit for each ship in a halo and each lane.
const WORK_PER_EXCHANGE: usize = 64;
/// An exchange also looks at every square, but this many cost only one unit.
const SQUARES_PER_WORK: usize = 32;
/// The halves must stop at the same time, so they cannot be stopped on the way. Each run of theirs is therefore
/// planned to take no more than this much work, nor to fill more than a small share of the memory.
const MAX_WORK_PER_RUN: usize = 1 << 17;
const MEMORY_PER_WORK: usize = 1 << 11;
/// With less work than this in a run, a thread is not worth waking.
const MIN_WORK_PER_THREAD: u64 = 1 << 9;

/// How a board is cut, and how that has paid.
#[derive(Clone, Copy)]
pub(super) struct Halves {
    pub(super) cut: Cut,
    /// The width of the halos, which is a multiple of [`STEP`].
    pub(super) halo: i64,
    /// The time up to which the halves' own cells stay right.
    next_exchange: i64,
    /// The work that the second thread has saved, less that of the exchanges. It starts at about what joining costs.
    credit: i64,
    /// Whether each had work enough for a thread in their last run.
    pub(super) are_both_busy: bool,
}

impl Halves {
    /// Cuts a board at time 0 in the gap that divides its ground most evenly, if it has a gap.
    pub(super) fn of(board: &ShipsAndRest) -> Option<Self> {
        let cuts_along = |axis: usize| {
            let mut positions: Vec<i64> = board.rest.keys().map(|&(x, y)| [x, y][axis]).collect();
            positions.sort_unstable();
            (1..positions.len()).filter_map(move |i| {
                let cut = Cut { axis, position: positions[i - 1].midpoint(positions[i]) };
                let smaller_side = i.min(positions.len() - i);
                (positions[i] - positions[i - 1] >= MIN_GAP).then_some((smaller_side, cut))
            })
        };
        let (_, cut) = (0..2).flat_map(cuts_along).max_by_key(|&(smaller_side, _)| smaller_side)?;
        Some(Self::new(cut, HALO, board.len() as i64))
    }

    pub(super) fn new(cut: Cut, halo: i64, credit: i64) -> Self {
        Self { cut, halo, next_exchange: halo, credit, are_both_busy: false }
    }
}

impl Halves {
    /// Runs `job` for both halves, in parallel if that is worth it.
    fn for_each<T: Send>(&self, halves: &mut [T], job: impl Fn(&mut T) + Sync) {
        if self.are_both_busy { Workers::for_each(halves, &job) } else { halves.iter_mut().for_each(job) }
    }
}

impl Flight {
    /// Runs both halves for a short while, to the same time.
    pub(super) fn run_halves(&mut self, mut halves: Halves, run: Run) {
        let now = self.now();
        if now + STEP > halves.next_exchange {
            halves.credit -= self.exchange(&halves) as i64;
            halves.next_exchange = now + halves.halo;
        }

        let whole_steps = (halves.next_exchange - now) / STEP;
        let latest_end = run.end.min(now + STEP * whole_steps);
        let work_per_step = self.total(|half| half.forecast_work_per_step(latest_end));
        let affordable_steps = MAX_WORK_PER_RUN.min(self.setup.memory / MEMORY_PER_WORK) / work_per_step;
        let end = latest_end.min(now + STEP * affordable_steps.max(1) as i64);

        let work_before = [0, 1].map(|half| self.subdomains[half].work);
        let run = Run { end, most_work: u64::MAX, ..run };
        halves.for_each(&mut self.subdomains, |half| half.run(run, &self.catalogue));
        let [first, second] = [0, 1].map(|half| self.subdomains[half].work - work_before[half]);
        halves.credit += first.min(second) as i64;
        halves.are_both_busy = first.min(second) >= MIN_WORK_PER_THREAD;

        self.halves = Some(halves);
        if halves.credit < 0 {
            self.join();
        }
    }

    /// Brings both halos up to date, and returns the work that this took.
    fn exchange(&mut self, halves: &Halves) -> usize {
        let [first, second] = &mut self.subdomains[..] else { return 0 };
        debug_assert!(first.now == second.now && first.ground.lattice == second.ground.lattice);
        // Each half is paired with the other's area, and with the copy that it sends or receives.
        let [first_own, second_own] = [first.own, second.own];
        let mut sides =
            [(first, second_own, ShipsAndRest::default()), (second, first_own, ShipsAndRest::default())];
        halves.for_each(&mut sides, |(half, other, copy)| {
            *copy = half.contents(half.own.intersection(other.grown(halves.halo)), self.catalogue.kinds());
        });
        let [(_, _, from_first), (_, _, from_second)] = &mut sides;
        let copied = from_first.len() + from_second.len();
        std::mem::swap(from_first, from_second);
        halves.for_each(&mut sides, |(half, other, copy)| {
            half.overwrite(*other, std::mem::take(copy), &self.catalogue)
        });

        let lanes = self.total(|half| half.schedule.fleet.lane_count());
        WORK_PER_EXCHANGE + copied + lanes + self.squares() / SQUARES_PER_WORK
    }

    /// Makes the half that has done more work, and so has the better memo, the whole board.
    fn join(&mut self) {
        self.subdomains.sort_by_key(|half| half.work);
        let other = self.subdomains.remove(0);
        let whole = &mut self.subdomains[0];
        whole.overwrite(other.own, other.contents(other.own, self.catalogue.kinds()), &self.catalogue);
        whole.own = Area::EVERYWHERE;
        whole.foreign = None;
        whole.work += other.work;
        self.halves = None;
    }
}

impl Subdomain {
    /// A generous estimate of the work in each step up to `end`.
    fn forecast_work_per_step(&self, end: i64) -> usize {
        1 + self.ground.awake().len() + self.schedule.near.len() + self.schedule.due_before(end)
    }
}
