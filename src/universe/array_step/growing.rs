//! An array that grows when activity reaches its border.
//!
//! The board runs on the infinite plane, and the array for the result is sized afterwards. So it is allocated
//! once, however often the cells cross the border on the way.

use super::ArrayStep;
use super::batch::{array_rect, universe_of};
use super::packed::{bytes_with_packed_copy, pack, piece_length, unpack};
use super::plan::{ArrayPlan, StackShape};
use super::trees::store_tree;
use crate::array::{ArrayValue, check_row};
use crate::count::Count;
use crate::error::{Error, Result};
use crate::geometry::Rect;
use crate::limits;
use crate::rule::Edges;
use crate::system::zeroed_vec;

/// What [`step_growing`] gives: an array that holds every live cell, and where it lies.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct GrownArray<T> {
    /// The cells, row after row, of the smallest rectangle that covers both the old array and the live cells.
    pub cells: Vec<T>,
    /// The number of columns.
    pub width: usize,
    /// The number of rows.
    pub height: usize,
    /// The column of the old array at which the new one begins. It is 0 or negative.
    pub left: i64,
    /// The row of the old array at which the new one begins. It is 0 or negative.
    pub top: i64,
}

impl<T> GrownArray<T> {
    /// The rows, in the form that [`step_growing`] takes.
    pub fn rows(&self) -> Vec<&[T]> {
        (0..self.height).map(|y| &self.cells[y * self.width..][..self.width]).collect()
    }
}

/// Advances rows of 0 and 1 on the infinite plane of Conway's Life, into a new array that holds every cell.
///
/// For other rules, and for limits, there is [`ArrayStep::apply_growing`].
///
/// ```
/// let blinker = [[1, 1, 1]];
/// let grown = lifeplane::step_growing(&blinker, 1)?;
/// assert_eq!(grown.rows(), [[0, 1, 0], [0, 1, 0], [0, 1, 0]]);
/// assert_eq!((grown.left, grown.top), (0, -1));
/// # Ok::<(), lifeplane::Error>(())
/// ```
///
/// # Errors
/// If the rows differ in length, or a value is neither 0 nor 1. Also if the array would grow beyond
/// [`ARRAY_CELLS`](limits::ARRAY_CELLS): a [`Universe`](crate::Universe) has no such limit.
pub fn step_growing<T: ArrayValue, R: AsRef<[T]>>(
    board: &[R],
    generations: impl Into<Count>,
) -> Result<GrownArray<T>> {
    ArrayStep::new().generations(generations).apply_growing(board)
}

impl ArrayStep {
    /// As [`step_growing`], with this rule, number of generations and options.
    ///
    /// # Errors
    /// As [`step_growing`]. Also if the run is stopped, the result does not fit in the memory limit, or the
    /// edges or the rule's grid bound the board.
    pub fn apply_growing<T: ArrayValue, R: AsRef<[T]>>(&self, board: &[R]) -> Result<GrownArray<T>> {
        if self.edges.unwrap_or(self.rule.edges()) != Edges::Grow {
            return Err(Error::invalid("an array on a bounded grid cannot grow"));
        }
        let rows = || board.iter().map(AsRef::as_ref);
        let width = rows().next().map_or(0, <[T]>::len);
        rows().enumerate().try_for_each(|(y, row)| check_row(row, y, width))?;
        if width == 0 {
            return Ok(GrownArray { cells: Vec::new(), width, height: board.len(), left: 0, top: 0 });
        }
        let plan_for = |width, height| {
            let shape = StackShape { boards: 1, width, height };
            ArrayPlan::new(self.rule.unbounded(), shape, self.single_result(), &self.options)
        };

        let plan = plan_for(width, board.len())?;
        let mut life = universe_of(&plan, &pack(&plan, rows())?.unwrap_or_default())?;
        life.advance_with(&self.generations, |life| {
            self.report(Count(&life.generation.0 - &self.start_generation.0))
        })?;
        let end = life.to_pattern();
        drop(life);

        let old = array_rect(&plan);
        let rect = end.bounds().map_or(old.clone(), |bounds| bounds.union(&old));
        self.require_room::<T>(&rect, plan.shape)?;
        let plan = plan_for(rect.width.clone().try_into()?, rect.height.clone().try_into()?)?;
        let StackShape { width, height, .. } = plan.shape;
        let mut packed = zeroed_vec(plan.frame_words(), "the array")?;
        store_tree(&end.tree, &rect, width, &mut packed)?;
        let mut cells = zeroed_vec(width * height, "the array")?;
        unpack(&plan, &packed, cells.chunks_mut(piece_length::<T>(&plan)), || false);
        Ok(GrownArray { cells, width, height, left: rect.x.try_into()?, top: rect.y.try_into()? })
    }

    /// Fails if an array of the shape `old` cannot grow to `rect`.
    fn require_room<T>(&self, rect: &Rect, old: StackShape) -> Result<()> {
        const ADVICE: &str = "run the pattern in a Universe, which stores only the live cells";
        let Rect { width, height, .. } = rect;
        let what = format!("an array of {width} x {height} cells");
        if rect.area() > limits::ARRAY_CELLS.max(old.area() as u64) {
            return Err(Error::too_large(format!("{what} is too large: {ADVICE}")));
        }
        let bytes = bytes_with_packed_copy::<T>(width.to_f64(), height.to_f64());
        let outcome = self.options.control.budget().require(bytes, &what);
        outcome.map_err(|error| Error::new(error.kind(), format!("{error}: {ADVICE}")))
    }
}
