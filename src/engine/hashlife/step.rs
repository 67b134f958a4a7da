//! One attempt at a step: pad the root with empty space, start the threads, and replace the root by its
//! result.

use std::panic::{self, AssertUnwindSafe};
use std::time::Instant;

use super::node::{EMPTY, Id};
use super::pause::Pause;
use super::scheduler::{StepScheduler, StopOnDrop};
use super::step_size::BRIEF_STEP;
use super::worker::{StepContext, StepWorker, WorkerState};
use super::{HashLife, MIN_ROOT_LEVEL};
use crate::pattern::tree::quad;
use crate::system::{Workers, with_deep_stack};

/// Above this level, the recursion runs on one thread with a large stack of its own. It is an estimate of the
/// depth that an ordinary thread's stack holds safely.
const DEEP_LEVEL: u32 = 200;

/// What one thread is given for an attempt at a step, and what it returns.
struct ThreadJob<'a> {
    thread: usize,
    state: &'a mut WorkerState,
    /// For thread 0, the result of the root. The other threads have no result, and give [`EMPTY`].
    outcome: Result<Id, Pause>,
}

impl ThreadJob<'_> {
    /// Thread 0 asks for the result of `root`. The other threads steal work until the step stops.
    fn run(&mut self, context: StepContext, root: Id, level: u32) {
        let _stop_on_exit = StopOnDrop(context.scheduler);
        let mut worker = StepWorker::new(context, self.thread, self.state);
        self.outcome = if self.thread == 0 {
            let mut results = Vec::new();
            worker.results_of(&[root], level, &mut results).map(|()| results[0])
        } else {
            worker.steal_until(level, || context.scheduler.is_stopped()).map(|()| EMPTY)
        };
    }
}

impl HashLife {
    /// Tries to advance the board by 2^`exponent` generations. After a pause the cells are unchanged.
    pub(super) fn step(&mut self, exponent: u32, starts_odd: bool, deadline: Instant) -> Result<(), Pause> {
        // The result is the root's middle half, and must hold every cell. Cells that start in the middle
        // quarter are an eighth of the side from its edge, which is 2^(level - 3) generations at the speed of
        // light.
        let min_level = (exponent + 3).max(MIN_ROOT_LEVEL + 1);
        while self.level < min_level || !self.is_centred() {
            self.expand()?;
        }
        self.root = self.result_of_root(exponent, starts_odd, deadline)?;
        self.level -= 1;
        Ok(())
    }

    /// Runs the threads, and returns the result of the root.
    fn result_of_root(&mut self, exponent: u32, starts_odd: bool, deadline: Instant) -> Result<Id, Pause> {
        let is_deep = self.level > DEEP_LEVEL;
        let (threads, deadline) = if is_deep {
            (1, deadline)
        } else if self.sizer.is_brief() && self.worker_states.len() > 1 {
            // Start alone. If the step proves not to be brief, it pauses, and the next attempt uses all
            // threads.
            (1, deadline.min(Instant::now() + BRIEF_STEP))
        } else {
            (self.worker_states.len(), deadline)
        };
        let context = StepContext {
            store: &self.store,
            scheduler: &StepScheduler::new(threads),
            kernel: &self.setup.kernel,
            exponent,
            starts_odd,
            deadline,
            batch_size: self.batch_size,
        };
        let mut jobs: Vec<_> = self.worker_states[..threads]
            .iter_mut()
            .enumerate()
            .map(|(thread, state)| ThreadJob { thread, state, outcome: Ok(EMPTY) })
            .collect();

        let run_jobs = || {
            if is_deep {
                with_deep_stack(|| jobs[0].run(context, self.root, self.level));
            } else {
                Workers::for_each(&mut jobs, &|job| job.run(context, self.root, self.level));
            }
        };
        if let Err(cause) = panic::catch_unwind(AssertUnwindSafe(run_jobs)) {
            // A caller that catches the panic and goes on would wait for ever for the memos that were
            // claimed.
            self.store.release_claims();
            panic::resume_unwind(cause);
        }

        // If another thread found the store full, thread 0 knows only that the step was stopped.
        let is_full = jobs.iter().any(|job| job.outcome == Err(Pause::Full));
        jobs.swap_remove(0).outcome.map_err(|pause| if is_full { Pause::Full } else { pause })
    }

    /// Doubles the root's side around its centre.
    pub(super) fn expand(&mut self) -> Result<(), Pause> {
        let mut quadrants = self.store.children(self.root);
        for (i, quadrant) in quadrants.iter_mut().enumerate() {
            // Each quadrant moves to the opposite corner of its new parent, which is the corner at the
            // centre.
            let mut children = [EMPTY; 4];
            children[3 - i] = *quadrant;
            *quadrant = self.join(children)?;
        }
        self.root = self.join(quadrants)?;
        self.level += 1;
        Ok(())
    }

    /// Whether every cell lies in the middle quarter of the root.
    fn is_centred(&self) -> bool {
        let middle_half = self.occupied_middle(self.store.children(self.root));
        middle_half.and_then(|half| self.occupied_middle(half)).is_some()
    }

    /// The quadrants of the middle half of a square, or `None` if the square has cells outside it.
    fn occupied_middle(&self, quadrants: [Id; 4]) -> Option<[Id; 4]> {
        let mut grid = self.store.grid(quadrants);
        let middle = quad(&grid, 1, 1);
        grid[1][1..3].fill(EMPTY);
        grid[2][1..3].fill(EMPTY);
        (grid == [[EMPTY; 4]; 4]).then_some(middle)
    }
}
