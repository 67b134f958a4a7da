//! The boards that are stepped together, in whichever engine suits them.

use std::cell::Cell;
use std::time::Instant;

use super::plan::{ArrayPlan, StackShape};
use super::trees::{store_tree, tree_of_rows};
use crate::count::Count;
use crate::engine::{Countdown, Dense, Engine, Stepper};
use crate::error::Result;
use crate::geometry::{Point, Rect};
use crate::kernel::SlicedStack;
use crate::pattern::Pattern;
use crate::rule::Rule;
use crate::universe::bounded::Bounded;
use crate::universe::{Universe, suits_dense_engine};

/// About how many registers a sliced stack updates between looks at the clock. At a nanosecond or two each,
/// that is a fraction of a millisecond in Life.
const REGISTERS_PER_CLOCK_CHECK: usize = 1 << 17;
/// A dense board of more cells than this is not kept as the spare, since its run outweighs its setting up.
/// The value is a judgement, and too small for the board to have had threads of its own.
const MAX_SPARE_AREA: usize = 1 << 19;
/// A run in a universe uses the window, which is the quickest engine to start, if it has no more generations
/// and cells than these. Both are judgements.
const MAX_WINDOW_GENERATIONS: u64 = 64;
const MAX_WINDOW_AREA: usize = 256 * 256;

thread_local! {
    /// The last batch that the thread finished, with its rule and grid. To set up a small board takes longer
    /// than to step it, so the next batch takes this one over, in the same call or a later one.
    static SPARE: Cell<Option<(Rule, RunningBatch)>> = const { Cell::new(None) };
}

/// One or more boards that are running.
pub(super) enum RunningBatch {
    Sliced(Box<SlicedStack>),
    /// One board, in the engine that a universe would choose for it, but without a tree on the way.
    Dense(Box<Bounded<Dense>>),
    Universe(Box<Universe>),
}

impl RunningBatch {
    /// Loads the first frame of each board in `frames`.
    pub(super) fn start(plan: &ArrayPlan, frames: &[u64]) -> Result<Self> {
        let setup = &plan.setup;
        let spare = SPARE.try_with(Cell::take).ok().flatten().filter(|(rule, _)| *rule == setup.rule);
        if plan.is_bit_sliced {
            let mut stack = match spare {
                Some((_, Self::Sliced(stack))) => stack,
                _ => Box::new(SlicedStack::new(&setup.kernel, setup.rule.grid())),
            };
            stack.load(frames, plan.board_words());
            return Ok(Self::Sliced(stack));
        }
        let rows = &frames[..plan.frame_words()];
        let population = || rows.iter().map(|word| u64::from(word.count_ones())).sum::<u64>() as f64;
        if plan.needs_universe() || !suits_dense_engine(setup, population) {
            return Ok(Self::Universe(Box::new(universe_of(plan, rows)?)));
        }
        let mut board = match spare {
            Some((_, Self::Dense(board))) => board,
            _ => Box::new(Bounded::new(Dense::empty(setup)?)),
        };
        board.board_mut().load_rows(rows);
        Ok(Self::Dense(board))
    }

    /// Keeps the batch as the thread's spare, if that is worth its memory.
    pub(super) fn finish(self, plan: &ArrayPlan) {
        if plan.shape.area() <= MAX_SPARE_AREA && !matches!(self, Self::Universe(_)) {
            // This fails only while the thread is ending, and the batch is then simply dropped.
            let _ = SPARE.try_with(|spare| spare.set(Some((plan.setup.rule, self))));
        }
    }

    /// Works off `countdown` until `deadline`.
    pub(super) fn run(
        &mut self,
        plan: &ArrayPlan,
        countdown: &mut Countdown,
        deadline: Instant,
    ) -> Result<()> {
        match self {
            _ if countdown.is_done() => Ok(()),
            Self::Sliced(stack) => countdown.run_until(deadline, |countdown| {
                let span = countdown.next_span(REGISTERS_PER_CLOCK_CHECK.div_ceil(plan.shape.area()) as u32);
                stack.advance(span);
                countdown.remaining -= span.generations;
                Ok(())
            }),
            Self::Dense(board) => board.run(countdown, deadline),
            Self::Universe(life) => life.run_slice(countdown, deadline),
        }
    }

    /// Writes each board to its frame number `frame`. Returns the number of live cells that lie outside.
    pub(super) fn store(&self, plan: &ArrayPlan, frames: &mut [u64], frame: usize) -> Result<Count> {
        let frames = &mut frames[frame * plan.frame_words()..];
        match self {
            Self::Sliced(stack) => stack.store(frames, plan.board_words()),
            Self::Dense(board) => board.board().store_rows(&mut frames[..plan.frame_words()]),
            Self::Universe(life) => {
                let rect = array_rect(plan);
                let whole = life.to_pattern().tree;
                let inside = whole.cropped(&rect);
                store_tree(&inside, &rect, plan.shape.width, &mut frames[..plan.frame_words()])?;
                return Ok(Count(whole.population().0 - inside.population().0));
            }
        }
        Ok(Count::default())
    }
}

/// A universe that starts from one board's packed `rows`.
pub(super) fn universe_of(plan: &ArrayPlan, rows: &[u64]) -> Result<Universe> {
    let (left, top) = plan.setup.rule.grid().corner();
    let tree = tree_of_rows(rows, plan.shape.width).shifted(&Point::new(left, top));
    let start = Pattern::from_tree(tree).with_rule(plan.setup.rule).with_generation(&plan.schedule.start);
    let mut options = plan.options.clone().threads(plan.setup.workers.count()).memory(plan.setup.memory);
    let is_short = plan.schedule.total_generations() <= MAX_WINDOW_GENERATIONS;
    if is_short && plan.shape.area() <= MAX_WINDOW_AREA && !plan.needs_universe() {
        options.engine = Engine::Window;
    }
    Universe::with_options(start, options)
}

/// Where a board lies in its universe.
pub(super) fn array_rect(plan: &ArrayPlan) -> Rect {
    let StackShape { width, height, .. } = plan.shape;
    let (left, top) = plan.setup.rule.grid().corner();
    Rect::new(left, top, width as u64, height as u64)
}
