//! The array problem: advance an m x n array of 0 and 1 by one generation of Life, in place.
//!
//! All cells change at once. A loop that overwrites each cell as it goes is wrong, because the cells that
//! come later need the old states of those that came before. A second array solves that, but doubles the
//! memory.
//!
//! # The classic answer
//!
//! An integer has bits to spare, so each cell can hold both generations for a while:
//!
//! ```text
//! for each cell:  count bit 0 of its eight neighbours;  if it will be alive, set its bit 1
//! for each cell:  cell >>= 1
//! ```
//!
//! That takes constant space. But it reads each cell nine times, and a `bool` has no spare bit.
//!
//! # The answer here
//!
//! A row's next state depends on only three old rows, so it is enough to keep copies of those: the line
//! buffers of image processing. The copies are packed at one bit a cell, which is the form that the kernel's
//! circuit needs to compute up to 512 cells at once.
//!
//! ```text
//!             the array          on the stack
//! row y - 1   new                old, packed  \
//! row y       being written      old, packed   >  the circuit  ->  new row y
//! row y + 1   old                old, packed  /
//! ```
//!
//! The buffers have a fixed size, so a wider array is stepped in vertical strips, from left to right. Each
//! strip overwrites the column that the next one needs on its left, so that column is saved first, at one bit
//! a row.
//!
//! Every value is checked before any is written, so an error leaves the array untouched. This module has the
//! checks and the strips, and `kernel::rows` has the inner loops.

use crate::error::{Error, Result};
use crate::kernel::{ArrayCell, ArrayRows, InstructionSet, STRIP_WIDTH};

/// Words for the saved column of a wide array of up to 2^18 rows. They take 32 KiB, which is judged small
/// enough to clear on each call and to fit any thread's stack.
const SHORT_COLUMN_WORDS: usize = (1 << 18) / 64;
/// Words for the saved column of the tallest wide array, of 2^23 rows. They take 1 MiB, which is half of the
/// stack that Rust gives a new thread.
const LONG_COLUMN_WORDS: usize = (1 << 23) / 64;

/// A type whose values 0 and 1 stand for a dead and a live cell: `bool`, an integer of up to 64 bits, or a
/// float.
///
/// This trait is sealed.
pub trait ArrayValue: ArrayCell {}

impl<T: ArrayCell> ArrayValue for T {}

/// The types of cell that [`step_in_place`] and a [`Pattern`](crate::Pattern)'s rows take: `i32`, `u8` and
/// `bool`.
///
/// This trait is sealed.
pub trait CellValue: ArrayValue + std::ops::BitOr<Output = Self> + Into<i64> {}

impl CellValue for i32 {}
impl CellValue for u8 {}
impl CellValue for bool {}

/// Advances rows of 0 and 1 by one generation of Conway's Life, with dead cells beyond the edges.
///
/// The rows may be `Vec`s, arrays or slices. Nothing is allocated on the heap. For other rules, edges and
/// numbers of generations there is [`ArrayStep`](crate::ArrayStep), and for a board without edges there is
/// [`step_growing`](crate::step_growing).
///
/// All cells change at once, so a cell's old state must outlive its own update. The classic answer keeps the
/// next state in a spare bit of the cell, but it visits each cell nine times, and a `bool` has no spare bit.
/// This function instead keeps the rows around the current one as packed bits on the stack, and computes up
/// to 512 cells at a time. A board wider than 16,384 cells goes in strips, with one more bit a row on the
/// stack for the column between them.
///
/// ```
/// let mut board = vec![vec![0, 1, 0], vec![0, 0, 1], vec![1, 1, 1], vec![0, 0, 0]];
/// lifeplane::step_in_place(&mut board)?;
/// assert_eq!(board, [[0, 0, 0], [1, 0, 1], [0, 1, 1], [0, 1, 0]]);
/// # Ok::<(), lifeplane::Error>(())
/// ```
///
/// # Errors
/// If the rows differ in length, or a value is neither 0 nor 1. The message gives the row and column,
/// counted from 0, and the board is untouched. Likewise if the board has both more than 16,384 columns
/// and more than 2^23 rows, which is at least 128 GiB.
pub fn step_in_place<T: CellValue, R: AsMut<[T]>>(board: &mut [R]) -> Result<()> {
    step(InstructionSet::widest(), &mut NestedRows(board))
}

/// As [`step_in_place`], for rows of `width` cells that follow one another in one buffer.
///
/// ```
/// let mut blinker = [0u8, 0, 0, 1, 1, 1, 0, 0, 0];
/// lifeplane::step_flat_in_place(&mut blinker, 3)?;
/// assert_eq!(blinker, [0, 1, 0, 0, 1, 0, 0, 1, 0]);
/// # Ok::<(), lifeplane::Error>(())
/// ```
///
/// # Errors
/// As [`step_in_place`]. A buffer that ends in the middle of a row is a ragged board.
pub fn step_flat_in_place<T: CellValue>(cells: &mut [T], width: usize) -> Result<()> {
    step(InstructionSet::widest(), &mut FlatRows::new(cells, width))
}

/// An array that is a slice of separate rows.
pub(crate) struct NestedRows<'a, R>(pub(crate) &'a mut [R]);

impl<T, R: AsMut<[T]>> ArrayRows<T> for NestedRows<'_, R> {
    fn size(&mut self) -> (usize, usize) {
        let width = self.0.first_mut().map_or(0, |row| row.as_mut().len());
        (width, self.0.len())
    }

    #[inline(always)]
    fn row(&mut self, y: usize) -> &mut [T] {
        self.0[y].as_mut()
    }
}

/// An array whose rows follow one another in one buffer.
pub(crate) struct FlatRows<'a, T> {
    cells: &'a mut [T],
    width: usize,
    /// The distance from the start of one row to the start of the next.
    pitch: usize,
}

impl<'a, T> FlatRows<'a, T> {
    pub(crate) fn new(cells: &'a mut [T], width: usize) -> Self {
        // With a width of 0, any cells make up a single row, which the check then rejects as too long.
        let pitch = if width == 0 { usize::MAX } else { width };
        Self { cells, width, pitch }
    }
}

impl<T> ArrayRows<T> for FlatRows<'_, T> {
    fn size(&mut self) -> (usize, usize) {
        (self.width, self.cells.len().div_ceil(self.pitch))
    }

    #[inline(always)]
    fn row(&mut self, y: usize) -> &mut [T] {
        let rest = &mut self.cells[y * self.pitch..];
        let width = self.pitch.min(rest.len());
        &mut rest[..width]
    }
}

/// Fails if row `y` is not `width` values of 0 or 1.
pub(crate) fn check_row<T: ArrayCell>(row: &[T], y: usize, width: usize) -> Result<()> {
    if row.len() != width {
        let found = row.len();
        let x = found.min(width);
        return Err(Error::invalid(format!("row {y}, column {x}: the row has {found} cells, not {width}")));
    }
    if T::are_cells(row) {
        return Ok(());
    }
    match row.iter().enumerate().find(|&(_, &value)| !T::are_cells(&[value])) {
        Some((x, value)) => Err(Error::invalid(format!("row {y}, column {x}: {value:?} is neither 0 nor 1"))),
        None => Ok(()),
    }
}

/// Fails unless the rows are a rectangle of 0 and 1.
pub(crate) fn check<T: ArrayCell>(
    instruction_set: InstructionSet,
    rows: &mut impl ArrayRows<T>,
) -> Result<()> {
    let (width, height) = rows.size();
    if instruction_set.is_board(rows, width, height) {
        return Ok(());
    }
    // The fast check does not say where the fault is, so a slow one finds it for the message.
    (0..height).try_for_each(|y| check_row(rows.row(y), y, width))
}

/// The number of boards in a flat buffer of so many `cells`. Fails unless that is a whole number.
pub(crate) fn count_boards(cells: usize, width: usize, height: usize) -> Result<usize> {
    let area = width.saturating_mul(height);
    if !cells.is_multiple_of(area) {
        return Err(Error::invalid(format!(
            "{cells} cells are not a whole number of boards of {width} x {height}"
        )));
    }
    Ok(cells.checked_div(area).unwrap_or(0))
}

/// Fails unless a whole number of boards, with no side of 0, hold only 0 and 1.
pub(crate) fn check_stack<T: ArrayCell>(cells: &[T], width: usize, height: usize) -> Result<()> {
    let is_single = cells.len() == width * height;
    cells.chunks(width).enumerate().try_for_each(|(row, cells)| {
        let with_board = |error| Error::invalid(format!("board {}, {error}", row / height));
        let outcome = check_row(cells, row % height, width);
        if is_single { outcome } else { outcome.map_err(with_board) }
    })
}

/// Checks the rows, and then advances them by one generation of Life with dead edges.
pub(crate) fn step<T: ArrayCell>(
    instruction_set: InstructionSet,
    rows: &mut impl ArrayRows<T>,
) -> Result<()> {
    check(instruction_set, rows)?;
    let (width, height) = rows.size();
    if height == 0 {
        return Ok(());
    }
    let step_strips = |saved_column: &mut [u64]| {
        for start in (0..width).step_by(STRIP_WIDTH) {
            instruction_set.step_strip(rows, height, start..width.min(start + STRIP_WIDTH), saved_column);
        }
    };
    let column_words = height.div_ceil(64);
    if width <= STRIP_WIDTH {
        with_stack_buffer::<0>(step_strips);
    } else if column_words <= SHORT_COLUMN_WORDS {
        with_stack_buffer::<SHORT_COLUMN_WORDS>(step_strips);
    } else if column_words <= LONG_COLUMN_WORDS {
        with_stack_buffer::<LONG_COLUMN_WORDS>(step_strips);
    } else {
        return Err(Error::too_large("a board this wide is limited to 2^23 rows"));
    }
    Ok(())
}

/// Runs `job` on `WORDS` zeros on the stack. It is never inlined, so only the boards that need a large frame
/// get one.
#[inline(never)]
fn with_stack_buffer<const WORDS: usize>(job: impl FnOnce(&mut [u64])) {
    job(&mut [0; WORDS]);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Edges, Pattern, Rule, engine::Sparse};

    #[test]
    fn every_vector_level_matches_the_hash_set() {
        let sizes = [(1, 1), (1, 9), (63, 4), (64, 3), (65, 5), (512, 3), (513, 4), (16_384, 3), (16_385, 3)];
        for (seed, (width, height)) in sizes.into_iter().chain([(33_000, 2), (16_400, 70)]).enumerate() {
            let soup =
                Pattern::soup(width, height, 0.3, seed as u64).unwrap().with_edges(Edges::Dead).unwrap();
            assert_eq!(soup.rule(), Rule::LIFE.with_grid(Edges::Dead, width, height).unwrap());
            let mut oracle = Sparse::new(&soup).unwrap();
            oracle.advance(1).unwrap();
            let wanted = oracle.to_pattern().to_rows::<u8>().unwrap();
            for instruction_set in InstructionSet::available() {
                let mut board = soup.to_rows::<u8>().unwrap();
                step(instruction_set, &mut NestedRows(&mut board)).unwrap();
                assert!(board == wanted, "{width} x {height} on {}", instruction_set.name());
            }
        }
    }
}
