//! [`ArrayStep`]: the caller's own arrays, under any rule and edges, for any number of generations.
//!
//! A call packs the cells to bits, steps the packed copy, and unpacks it. The first stage checks every value,
//! and only the last one writes. So an error or a stop leaves the whole array untouched.
//!
//! ```text
//!                             +-> many small boards: a sliced stack --+
//!  array --> pack and check --+-> one board with edges: dense engine -+--> unpack --> array
//!                             +-> any other board: a universe --------+
//! ```
//!
//! One generation of Life on one board with dead edges needs no copy, and goes to [`crate::array`].
//!
//! | File | Job |
//! |---|---|
//! | `plan` | Says which generations are wanted, and chooses the layout and the threads |
//! | `packed` | Packs and unpacks, on every core |
//! | `trees` | Converts a packed board for a universe, and back |
//! | `batch` | The three ways to step |
//! | `run` | Takes all the boards through them |
//! | `trajectory`, `growing` | The calls that give a new array |

mod batch;
mod growing;
mod packed;
mod plan;
mod run;
mod trajectory;
mod trees;

use std::fmt;
use std::sync::Arc;

pub use growing::{GrownArray, step_growing};

use super::Options;
use crate::array::{self, ArrayValue, FlatRows, NestedRows, check_stack, count_boards};
use crate::count::Count;
use crate::engine::Engine;
use crate::error::Result;
use crate::kernel::{ArrayRows, InstructionSet};
use crate::rule::{Edges, Grid, Rule};
use packed::{pack, piece_length, unpack};
use plan::{ArrayPlan, FrameSchedule, StackShape};

/// Advances an array of 0 and 1 in place. By default that is [`step_in_place`](crate::step_in_place): one
/// generation of Life, with dead cells beyond the edges. Anything else runs on a packed copy.
///
/// Under a rule with B0, the array holds the cells that differ from the background. Without S8 the background
/// alternates between dead and alive, so give the [`start_generation`](Self::start_generation) of an array
/// that has been stepped before.
///
/// ```
/// use lifeplane::{ArrayStep, Edges};
///
/// let mut board = [[0.0; 6]; 6];
/// for (x, y) in [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)] {
///     board[y][x] = 1.0;
/// }
/// let glider = board;
/// ArrayStep::new().rule("HighLife".parse()?).edges(Edges::Wrap).generations(24_000_000).apply(&mut board)?;
/// assert_eq!(board, glider);
/// # Ok::<(), lifeplane::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct ArrayStep {
    rule: Rule,
    edges: Option<Edges>,
    start_generation: Count,
    generations: Count,
    options: Options,
    on_progress: Option<Arc<CountCallback>>,
    on_cells_outside: Option<Arc<CountCallback>>,
}

type CountCallback = dyn Fn(Count) + Send + Sync;

impl ArrayStep {
    /// One generation of Life, with dead edges.
    pub fn new() -> Self {
        Self {
            rule: Rule::LIFE,
            edges: None,
            start_generation: 0.into(),
            generations: 1.into(),
            options: Options::new(),
            on_progress: None,
            on_cells_outside: None,
        }
    }

    /// Sets the rule. Unless [`edges`](Self::edges) is set, a bounded grid in the rule gives the edges, and
    /// must have the array's size.
    pub fn rule(self, rule: Rule) -> Self {
        Self { rule, ..self }
    }

    /// Sets the edges, whatever the rule's grid. With [`Edges::Grow`] the array is a window on the infinite
    /// plane: cells may leave it and come back during the run, and those outside at the end are dropped.
    /// [`on_cells_outside`](Self::on_cells_outside) tells of that, and
    /// [`apply_growing`](Self::apply_growing) keeps them.
    pub fn edges(self, edges: Edges) -> Self {
        Self { edges: Some(edges), ..self }
    }

    /// Sets the number of generations.
    pub fn generations(self, generations: impl Into<Count>) -> Self {
        Self { generations: generations.into(), ..self }
    }

    /// Says which generation the array holds, if it is not 0. That matters only if the rule
    /// [`alternates`](Rule::alternates).
    ///
    /// ```
    /// use lifeplane::ArrayStep;
    ///
    /// let step = ArrayStep::new().rule("B03/S23".parse()?);
    /// let mut stepped_twice = [[0, 0, 0, 0], [1, 1, 1, 0], [0, 0, 0, 0]];
    /// let mut stepped_once = stepped_twice;
    /// for generation in 0..2 {
    ///     step.clone().start_generation(generation).apply(&mut stepped_twice)?;
    /// }
    /// step.generations(2).apply(&mut stepped_once)?;
    /// assert_eq!(stepped_twice, stepped_once);
    /// # Ok::<(), lifeplane::Error>(())
    /// ```
    pub fn start_generation(self, generation: impl Into<Count>) -> Self {
        Self { start_generation: generation.into(), ..self }
    }

    /// Sets the limits and the cancel token.
    ///
    /// If the options name an engine or have a progress report, each board runs in a
    /// [`Universe`](crate::Universe) of its own, which is far slower for small boards and short runs.
    pub fn options(self, options: Options) -> Self {
        Self { options, ..self }
    }

    /// Calls `report` about 50 times a second, on the caller's thread, with the generations that have been
    /// run. For a stack that is the mean over its boards. A short run may end without a report.
    pub fn on_progress(self, report: impl Fn(Count) + Send + Sync + 'static) -> Self {
        Self { on_progress: Some(Arc::new(report)), ..self }
    }

    /// Calls `warn` once with the number of live cells that lie outside the array, if [`Edges::Grow`] leaves
    /// any. It is the sum over all boards and frames, and comes just before the array is written.
    ///
    /// ```
    /// use lifeplane::{ArrayStep, Edges};
    ///
    /// let step = ArrayStep::new().edges(Edges::Grow).on_cells_outside(|cells| assert_eq!(cells, 2));
    /// let mut blinker = [[1, 1, 1]];
    /// step.apply(&mut blinker)?;
    /// assert_eq!(blinker, [[0, 1, 0]]);
    /// # Ok::<(), lifeplane::Error>(())
    /// ```
    pub fn on_cells_outside(self, warn: impl Fn(Count) + Send + Sync + 'static) -> Self {
        Self { on_cells_outside: Some(Arc::new(warn)), ..self }
    }

    /// Advances rows that are `Vec`s, arrays or slices.
    ///
    /// # Errors
    /// If the rows differ in length, a value is neither 0 nor 1, the grid does not suit the array, or the run
    /// is stopped. The board is then untouched.
    pub fn apply<T: ArrayValue, R: AsMut<[T]>>(&self, board: &mut [R]) -> Result<()> {
        let (width, height) = NestedRows(board).size();
        if self.is_classic(width, height)? {
            return array::step(InstructionSet::chosen(), &mut NestedRows(board));
        }
        if width > 0 && board.iter_mut().all(|row| row.as_mut().len() == width) {
            let plan = self.plan(StackShape { boards: 1, width, height }, self.single_result())?;
            if let Some(mut packed) = pack(&plan, board.iter_mut().map(|row| &*row.as_mut()))? {
                self.run(&plan, &mut packed)?;
                unpack(&plan, &packed, board.iter_mut().map(AsMut::as_mut), || false);
                return Ok(());
            }
        }
        // The board is empty, or has a fault for this to name.
        array::check(InstructionSet::chosen(), &mut NestedRows(board))
    }

    /// As [`apply`](Self::apply), for rows of `width` cells that follow one another in one buffer.
    ///
    /// # Errors
    /// As [`apply`](Self::apply). A buffer that ends in the middle of a row is a ragged board.
    pub fn apply_flat<T: ArrayValue>(&self, cells: &mut [T], width: usize) -> Result<()> {
        if !cells.len().is_multiple_of(width) {
            return array::check(InstructionSet::chosen(), &mut FlatRows::new(cells, width));
        }
        self.apply_stack(cells, width, cells.len().checked_div(width).unwrap_or(0))
    }

    /// Advances boards of `width` x `height` cells that follow one another in one buffer, each as
    /// [`apply_flat`](Self::apply_flat) would. Small boards are stepped hundreds at a time, on every core.
    ///
    /// ```
    /// use lifeplane::ArrayStep;
    ///
    /// let mut boards = [[1u8, 1, 1, 0], [1, 0, 0, 1]].concat();
    /// ArrayStep::new().apply_stack(&mut boards, 2, 2)?;
    /// assert_eq!(boards, [[1, 1, 1, 1], [0, 0, 0, 0]].concat());
    /// # Ok::<(), lifeplane::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`apply`](Self::apply), or if the buffer ends in the middle of a board. If there are several
    /// boards, a bad value is named with its board, counted from 0. The whole stack is then untouched.
    pub fn apply_stack<T: ArrayValue>(&self, cells: &mut [T], width: usize, height: usize) -> Result<()> {
        if count_boards(cells.len(), width, height)? == 1 && self.is_classic(width, height)? {
            return array::step(InstructionSet::chosen(), &mut FlatRows::new(cells, width));
        }
        let Some(plan) = self.plan_stack(cells.len(), width, height, self.single_result())? else {
            return Ok(());
        };
        let piece = piece_length::<T>(&plan);
        let Some(mut packed) = pack(&plan, cells.chunks(piece))? else {
            return check_stack(cells, width, height);
        };
        self.run(&plan, &mut packed)?;
        unpack(&plan, &packed, cells.chunks_mut(piece), || false);
        Ok(())
    }

    /// Whether a board of this size has cells, and gets one generation of Life with dead edges.
    fn is_classic(&self, width: usize, height: usize) -> Result<bool> {
        let is_one_step = self.generations == 1 && self.rule.is_life() && self.options.engine == Engine::Auto;
        Ok(is_one_step && width > 0 && self.grid(width as u64, height as u64)?.edges() == Edges::Dead)
    }

    /// The schedule in which the last generation replaces the first.
    fn single_result(&self) -> FrameSchedule {
        FrameSchedule {
            start: self.start_generation.clone(),
            interval: self.generations.clone(),
            results: 0..1,
        }
    }

    fn plan(&self, shape: StackShape, schedule: FrameSchedule) -> Result<ArrayPlan<'_>> {
        let grid = self.grid(shape.width as u64, shape.height as u64)?;
        ArrayPlan::new(self.rule.on_grid(grid), shape, schedule, &self.options)
    }

    /// The plan for a flat buffer of so many `cells`, unless there are none.
    fn plan_stack(
        &self,
        cells: usize,
        width: usize,
        height: usize,
        schedule: FrameSchedule,
    ) -> Result<Option<ArrayPlan<'_>>> {
        let boards = count_boards(cells, width, height)?;
        (boards > 0).then(|| self.plan(StackShape { boards, width, height }, schedule)).transpose()
    }

    /// Computes the results among the `packed` frames, and tells the callbacks.
    fn run(&self, plan: &ArrayPlan, packed: &mut [u64]) -> Result<()> {
        let outside = run::run(plan, packed, |generations| self.report(generations))?;
        if let Some(warn) = &self.on_cells_outside
            && outside != 0
        {
            warn(outside);
        }
        Ok(())
    }

    fn report(&self, generations: Count) {
        if let Some(report) = &self.on_progress {
            report(generations);
        }
    }

    /// The grid on which an array of this size runs.
    fn grid(&self, width: u64, height: u64) -> Result<Grid> {
        let rule_grid = self.rule.grid();
        if self.edges.is_none() && rule_grid.is_bounded() {
            rule_grid.require_size(width, height)?;
            return Ok(rule_grid);
        }
        Grid::new(self.edges.unwrap_or(Edges::Dead), width, height)
    }
}

impl Default for ArrayStep {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for ArrayStep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ArrayStep")
            .field("rule", &self.rule)
            .field("edges", &self.edges)
            .field("start_generation", &self.start_generation)
            .field("generations", &self.generations)
            .field("options", &self.options)
            .finish_non_exhaustive()
    }
}
