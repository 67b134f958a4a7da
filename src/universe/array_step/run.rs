//! Runs a plan on its packed boards: a share of them for each thread, one batch after another.
//!
//! The threads work in slices of time, as a universe does. Between slices the caller's thread checks the
//! cancel token and reports progress, and other calls get their turn on the pool.

use std::time::Instant;

use smallvec::SmallVec;

use super::batch::RunningBatch;
use super::plan::ArrayPlan;
use crate::count::Count;
use crate::engine::Countdown;
use crate::error::Result;
use crate::system::Workers;
use crate::universe::SLICE;

/// Fills in the results among `frames`. Returns the number of live cells that lie outside them.
///
/// `report` gets the generations that the boards have run on average, after each slice but the last.
pub(super) fn run(plan: &ArrayPlan, frames: &mut [u64], report: impl Fn(Count)) -> Result<Count> {
    if plan.schedule.results.is_empty() {
        return Ok(Count::default());
    }
    let words_per_share = plan.shape.boards.div_ceil(plan.shares) * plan.board_words();
    let mut shares: SmallVec<[_; 1]> =
        frames.chunks_mut(words_per_share).map(|frames| BoardShare::new(plan, frames)).collect();
    loop {
        plan.options.control.require_not_cancelled()?;
        let deadline = Instant::now() + SLICE;
        Workers::for_each(&mut shares, &|share| share.outcome = share.run_until(deadline));
        shares.iter_mut().try_for_each(|share| std::mem::replace(&mut share.outcome, Ok(())))?;
        if shares.iter().all(BoardShare::is_done) {
            return Ok(Count(shares.iter().map(|share| &share.outside.0).sum()));
        }
        let total = shares.iter().fold(Count::default(), |total, share| total + share.generations_run());
        report(Count(total.0 / plan.shape.boards));
    }
}

/// One thread's boards, and how far it has come with them.
struct BoardShare<'a> {
    plan: &'a ArrayPlan<'a>,
    /// The frames of the boards that are not finished. Those of the current batch come first.
    unfinished: &'a mut [u64],
    finished_boards: usize,
    /// The current batch, unless there are no more.
    batch: Option<RunningBatch>,
    /// How many of the current batch's results are stored.
    stored: usize,
    /// The generations up to its next result.
    countdown: Countdown,
    /// The live cells that lay outside the frames stored so far.
    outside: Count,
    /// How the last slice ended.
    outcome: Result<()>,
}

impl<'a> BoardShare<'a> {
    fn new(plan: &'a ArrayPlan<'a>, frames: &'a mut [u64]) -> Self {
        Self {
            plan,
            unfinished: frames,
            finished_boards: 0,
            batch: None,
            stored: 0,
            countdown: plan.schedule.countdown_after(0),
            outside: Count::default(),
            outcome: Ok(()),
        }
    }

    fn is_done(&self) -> bool {
        self.unfinished.is_empty()
    }

    fn boards_in_batch(&self) -> usize {
        self.plan.boards_per_batch().min(self.unfinished.len() / self.plan.board_words())
    }

    /// The generations run so far, summed over the boards.
    fn generations_run(&self) -> Count {
        let schedule = &self.plan.schedule;
        let by_finished = schedule.total_generations().0;
        let by_batch = schedule.generations_for(self.stored + 1).0 - &self.countdown.remaining;
        Count(by_finished * self.finished_boards + by_batch * self.boards_in_batch())
    }

    fn run_until(&mut self, deadline: Instant) -> Result<()> {
        let plan = self.plan;
        let results = &plan.schedule.results;
        while !self.is_done() {
            let boards = self.boards_in_batch();
            let batch_words = boards * plan.board_words();
            let frames = &mut self.unfinished[..batch_words];
            let batch = match &mut self.batch {
                Some(batch) => batch,
                None => self.batch.insert(RunningBatch::start(plan, frames)?),
            };
            batch.run(plan, &mut self.countdown, deadline)?;
            if self.countdown.is_done() {
                self.outside.0 += batch.store(plan, frames, results.start + self.stored)?.0;
                self.stored += 1;
                if self.stored == results.len() {
                    self.stored = 0;
                    self.finished_boards += boards;
                    self.unfinished = &mut std::mem::take(&mut self.unfinished)[batch_words..];
                    if let Some(batch) = self.batch.take() {
                        batch.finish(plan);
                    }
                }
                self.countdown = plan.schedule.countdown_after(self.stored);
            }
            if !self.is_done() && Instant::now() >= deadline {
                break;
            }
        }
        Ok(())
    }
}
