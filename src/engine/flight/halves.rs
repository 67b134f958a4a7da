//! Runs the two ends of a machine on two threads.
//!
//! A board whose ground has a wide gap is *cut* there into two [subdomains](super::subdomain). Each also
//! holds a copy of its *halo*, the strip of the other's cells along the cut:
//!
//! ```text
//!                                 cut
//!      ##  <  <   <   <  <   <     |  <   <  <    <   <   ##        < > ships in flight
//!      ##    >   >  >    >   >  >  |   >    >   >  >    > ##         #  ground
//!   |------- first half's own -----|- halo -|
//!                         |- halo -|---- second half's own ----|
//! ```
//!
//! Nothing travels faster than one cell a generation. So a half's own cells stay right for as many
//! generations as its halo is wide, whatever happens there. Then the two *exchange* halos. That is cheap if
//! the halos hold only ships, as nearly all of those are there already.
//!
//! The halves are *joined* for good once the exchanges have cost more than the second thread has gained. That
//! happens when one end is idle, or when time could be skipped.

use super::area::{Area, Cut};
use super::subdomain::{Run, Subdomain};
use super::{Flight, STEP};
use crate::objects::ship_search::ShipsAndRest;
use crate::system::Workers;

// These amounts are judgements. Costs are in the units of `Subdomain::work`.

/// The width of a halo. A wider one would mean fewer exchanges, but suit fewer machines.
const HALO: i64 = 4096;
/// The narrowest gap that is cut. It leaves the ground some room to grow before it reaches a halo.
const MIN_GAP: i64 = 4 * HALO;
/// What an exchange costs in any case, and for each ship or square that it copies.
const WORK_PER_EXCHANGE: usize = 64;
const WORK_PER_COPY: usize = 4;
/// It also looks at every lane, for one unit, and at every square, of which this many cost one unit.
const SQUARES_PER_WORK: usize = 32;
/// The halves must stop at the same time, so they cannot be stopped on the way. Each run of theirs is
/// therefore planned to take no more than this much work, nor to fill more than a small share of the memory.
const MAX_WORK_PER_RUN: usize = 1 << 17;
const MEMORY_PER_WORK: usize = 1 << 11;
/// With less work than this in a run, a thread is not worth waking.
const MIN_WORK_PER_THREAD: u64 = 1 << 8;

/// How a board is cut, and how that has paid.
#[derive(Clone, Copy)]
pub(super) struct Halves {
    pub(super) cut: Cut,
    /// The width of the halos, which is a multiple of [`STEP`].
    pub(super) halo: i64,
    /// The time up to which the halves' own cells stay right.
    next_exchange: i64,
    /// The work that the second thread has saved, less that of the exchanges. It starts at about what joining
    /// costs.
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

impl Flight {
    /// Runs both halves for a short while, to the same time.
    pub(super) fn run_halves(&mut self, mut halves: Halves, run: Run) {
        let now = self.now();
        let is_exchange_due = now + STEP > halves.next_exchange;
        let halos = [0, 1].map(|half| is_exchange_due.then(|| self.halo_for(half, halves.halo)));
        let copying = WORK_PER_COPY * halos.iter().flatten().map(ShipsAndRest::len).sum::<usize>();
        if is_exchange_due {
            let lanes = self.total(|half| half.schedule.fleet.lane_count());
            halves.credit -= (WORK_PER_EXCHANGE + lanes + self.squares() / SQUARES_PER_WORK + copying) as i64;
            halves.next_exchange = now + halves.halo;
        }

        let whole_steps = (halves.next_exchange - now) / STEP;
        let end = self.affordable_end(run.end.min(now + STEP * whole_steps));
        let [first, second] =
            self.run_both(halos, Run { end, most_work: u64::MAX, ..run }, halves.are_both_busy);

        // With no ship near the ground, the whole board might have skipped this time and much more.
        let might_skip = self.subdomains.iter().all(|half| half.schedule.near.is_empty());
        halves.credit += if might_skip { -(first.max(second) as i64) } else { first.min(second) as i64 };
        halves.are_both_busy = first.min(second) + copying as u64 / 2 >= MIN_WORK_PER_THREAD;
        self.halves = Some(halves);
        if halves.credit < 0 {
            self.join();
        }
    }

    /// Gives each half its new halo, if there is one, and runs it. Returns the work of each run.
    fn run_both(&mut self, halos: [Option<ShipsAndRest>; 2], run: Run, in_parallel: bool) -> [u64; 2] {
        let work_before = [0, 1].map(|half| self.subdomains[half].work);
        let mut jobs: Vec<_> = self.subdomains.iter_mut().zip(halos).collect();
        let run_job = |(half, halo): &mut (&mut Subdomain, Option<ShipsAndRest>)| {
            if let Some((foreign, halo)) = half.foreign.zip(halo.take()) {
                half.overwrite(foreign, halo, &self.catalogue);
            }
            half.run(run, &self.catalogue);
        };
        if in_parallel {
            Workers::for_each(&mut jobs, &run_job);
        } else {
            jobs.iter_mut().for_each(run_job);
        }
        [0, 1].map(|half| self.subdomains[half].work - work_before[half])
    }

    /// A copy of the other half's cells within `width` of this one.
    fn halo_for(&self, half: usize, width: i64) -> ShipsAndRest {
        let [own, other] = [half, 1 - half].map(|half| &self.subdomains[half]);
        debug_assert!(own.now == other.now && own.ground.lattice == other.ground.lattice);
        other.contents(other.own.intersection(own.own.grown(width)), self.catalogue.kinds())
    }

    /// The time up to which the halves may run without a stop, which is no later than `end`.
    fn affordable_end(&self, end: i64) -> i64 {
        let work_per_step = self.total(|Subdomain { ground, schedule, .. }| {
            1 + ground.awake().len() + schedule.near.len() + schedule.due_before(end)
        });
        let steps = MAX_WORK_PER_RUN.min(self.setup.memory / MEMORY_PER_WORK) / work_per_step;
        end.min(self.now() + STEP * steps.max(1) as i64)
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
