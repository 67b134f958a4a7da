//! What one call is to compute, and the layout in which its boards are packed and stepped.

use std::ops::Range;

use crate::count::Count;
use crate::engine::{Countdown, Engine, Setup};
use crate::error::Result;
use crate::kernel::SlicedStack;
use crate::pattern::require_generation;
use crate::rule::Rule;
use crate::system::Workers;
use crate::universe::Options;

// The numbers below affect only speed.

/// Larger boards are stepped one by one. A sliced stack of this size takes 2 MiB with AVX-512, which is as
/// much as any core's own cache holds.
const MAX_SLICED_AREA: usize = 128 * 128;
/// A sliced stack costs the same however few boards it holds. So it needs at least one board for
/// this many cells of a board, which is about where it was measured to overtake the dense engine.
const AREA_PER_SLICED_BOARD: usize = 64;
/// Only a board on its own skips cycles. That is estimated to pay from this many generations on.
const MAX_SLICED_GENERATIONS: u64 = 1 << 15;
/// Waking a thread takes about as long as packing this many cells, or updating as many. It is an estimate.
const MIN_CELLS_PER_THREAD: usize = 1 << 20;

/// The number of boards in an array, and their size. Neither side is 0.
#[derive(Clone, Copy)]
pub(super) struct StackShape {
    pub(super) boards: usize,
    pub(super) width: usize,
    pub(super) height: usize,
}

impl StackShape {
    pub(super) fn area(self) -> usize {
        self.width * self.height
    }
}

/// The generations to compute. Each board has a row of *frames*, the first of which holds its start.
pub(super) struct FrameSchedule {
    pub(super) start: Count,
    /// The generations from each result to the next.
    pub(super) interval: Count,
    /// The frames that receive the results, in turn. A trajectory has `1..n`. A step in place has `0..1`, so
    /// its one result overwrites the start.
    pub(super) results: Range<usize>,
}

impl FrameSchedule {
    pub(super) fn frames(&self) -> usize {
        self.results.end
    }

    /// The generations that the first `results` results take.
    pub(super) fn generations_for(&self, results: usize) -> Count {
        Count(&self.interval.0 * results)
    }

    /// The generations that all the results take.
    pub(super) fn total_generations(&self) -> Count {
        self.generations_for(self.results.len())
    }

    /// The run that follows the first `results` results.
    pub(super) fn countdown_after(&self, results: usize) -> Countdown {
        Countdown::new(&(self.generations_for(results) + &self.start), self.interval.0.clone())
    }
}

/// Everything about a call that all its threads share.
pub(super) struct ArrayPlan<'a> {
    pub(super) shape: StackShape,
    pub(super) schedule: FrameSchedule,
    pub(super) options: &'a Options,
    /// The rule on the boards' grid, and the threads and memory of one share.
    pub(super) setup: Setup,
    /// The number of shares into which the boards are divided, each for a thread.
    pub(super) shares: usize,
    /// Whether the boards are stepped as sliced stacks, and not one by one.
    pub(super) is_bit_sliced: bool,
}

impl<'a> ArrayPlan<'a> {
    /// `rule` must have the boards' grid.
    pub(super) fn new(
        rule: Rule,
        shape: StackShape,
        schedule: FrameSchedule,
        options: &'a Options,
    ) -> Result<Self> {
        options.engine.require_grid_of(rule)?;
        require_generation(&(schedule.total_generations() + &schedule.start))?;
        let setup = Setup::new(rule, options.threads, options.control.memory);
        let mut plan = Self { shape, schedule, options, setup, shares: 1, is_bit_sliced: false };
        if shape.boards > 1 {
            plan.divide_stack();
        }
        Ok(plan)
    }

    /// Decides whether to bit-slice the boards, and how many threads share them.
    fn divide_stack(&mut self) {
        let StackShape { boards, width, height } = self.shape;
        let area = self.shape.area();
        let grid = self.setup.rule.grid();
        let stack_bytes = SlicedStack::bytes(&self.setup.kernel, width, height);
        let suits_slicing = area <= MAX_SLICED_AREA.min(boards.saturating_mul(AREA_PER_SLICED_BOARD))
            && self.schedule.interval <= MAX_SLICED_GENERATIONS
            && stack_bytes * self.setup.workers.count() as f64 <= self.setup.memory as f64;
        self.is_bit_sliced = suits_slicing && grid.is_bounded() && !self.needs_universe();

        // A universe's own report is promised to come on the caller's thread.
        if self.options.progress.is_some() {
            return;
        }
        let generations = self.schedule.total_generations().to_f64();
        let updates = (boards * area) as f64 * generations;
        let workers = self.setup.workers.limited_by_work(updates as usize, MIN_CELLS_PER_THREAD);
        self.shares = workers.count().min(boards.div_ceil(self.boards_per_batch()));
        self.setup.workers = Workers::up_to((self.setup.workers.count() / self.shares).max(1));
        self.setup.memory /= self.shares;
    }

    /// Whether the options ask for what only a universe has.
    pub(super) fn needs_universe(&self) -> bool {
        self.options.engine != Engine::Auto || self.options.progress.is_some()
    }

    /// The most boards that are stepped together.
    pub(super) fn boards_per_batch(&self) -> usize {
        if self.is_bit_sliced { SlicedStack::capacity(&self.setup.kernel) } else { 1 }
    }

    /// The cells in a line of packed bits: a whole board for a sliced stack, or else a row.
    pub(super) fn line_length(&self) -> usize {
        if self.is_bit_sliced { self.shape.area() } else { self.shape.width }
    }

    /// The words that hold one frame of one board.
    pub(super) fn frame_words(&self) -> usize {
        let lines = if self.is_bit_sliced { 1 } else { self.shape.height };
        lines * self.line_length().div_ceil(64)
    }

    /// The words that hold all the frames of one board.
    pub(super) fn board_words(&self) -> usize {
        self.frame_words() * self.schedule.frames()
    }

    /// The threads that pack or unpack this many `cells`.
    pub(super) fn packing_workers(&self, cells: usize) -> Workers {
        Workers::up_to(self.options.threads).limited_by_work(cells, MIN_CELLS_PER_THREAD)
    }
}
