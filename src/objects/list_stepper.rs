//! Steps a sorted list of live cells, and tells which of them decided each cell of the next generation.
//!
//! The engines are far faster, but separating objects needs to know each cell's parents. A generation is one
//! sweep of a 3 x 3 square over the list, with a cursor into each of the square's three rows. The square
//! jumps over empty space, so the sweep needs no table of cells, and its output is again in reading order.
//!
//! ```text
//!               the square's bits
//!   row y - 1       8  7  6  <- cells[cursors[0]], the row's next live cell
//!   row y           5  4  3  <- cells[cursors[1]]
//!   row y + 1       2  1  0  <- cells[cursors[2]]
//! ```
//!
//! A move to the right shifts the bits left by one, and the cells at the cursors enter at bits 6, 3 and 0.

use std::sync::OnceLock;

use super::cell_list::{CellList, reading_order};
use super::symmetry::Isometry;
use super::topology::has_joined_edges;
use crate::rule::{Cell, Grid, Rule, Table};

/// The room that a list is given to grow in one generation. It is a judgement that spares most small objects
/// a reallocation.
const SPARE_CELLS: usize = 8;

/// A rule with its tables ready for stepping lists of cells.
pub(crate) struct ListStepper {
    pub(crate) rule: Rule,
    /// The tables for even and for odd generations, which differ only in a B0 rule.
    tables: [Table; 2],
    symmetries: OnceLock<Vec<Isometry>>,
}

impl ListStepper {
    pub(crate) fn new(rule: Rule) -> Self {
        Self { rule, tables: [false, true].map(|is_odd| rule.table(is_odd)), symmetries: OnceLock::new() }
    }

    /// The table that takes an even or an odd generation to the next.
    pub(crate) fn table(&self, is_odd: bool) -> &Table {
        &self.tables[usize::from(is_odd)]
    }

    /// The rotations and reflections that leave the rule unchanged. The first is the identity.
    pub(crate) fn symmetries(&self) -> &[Isometry] {
        self.symmetries.get_or_init(|| Isometry::symmetries_of(self.rule))
    }

    /// The generation after `cells`.
    pub(crate) fn next(&self, grid: Grid, cells: &[Cell], is_odd: bool) -> Vec<Cell> {
        self.next_observed(grid, cells, is_odd, |_| {})
    }

    /// As [`Self::next`], and calls `observe` with each square that holds a live cell, as an index into a
    /// [`Table`].
    pub(crate) fn next_observed(
        &self,
        grid: Grid,
        cells: &[Cell],
        is_odd: bool,
        mut observe: impl FnMut(usize),
    ) -> Vec<Cell> {
        let table = self.table(is_odd);
        let mut next = Vec::with_capacity(cells.len() + SPARE_CELLS);
        scan(grid, cells, |square| {
            observe(square.bits);
            if table.next(square.bits) {
                next.push(square.middle);
            }
        });
        next
    }

    /// The cells and all their later generations, without end.
    pub(crate) fn phases(&self, grid: Grid, cells: &[Cell], is_odd: bool) -> impl Iterator<Item = CellList> {
        let first = CellList { cells: cells.to_vec(), is_odd };
        std::iter::successors(Some(first), move |CellList { cells, is_odd }| {
            Some(CellList { cells: self.next(grid, cells, *is_odd), is_odd: !is_odd })
        })
    }
}

/// The period of empty space, which is 2 in a B0 rule that flashes. Every period in the rule is a multiple of
/// it.
pub(crate) fn background_period(rule: Rule) -> u64 {
    if rule.alternates() { 2 } else { 1 }
}

/// A 3 x 3 square that holds at least one live cell.
pub(crate) struct LiveSquare<'a> {
    pub(crate) middle: Cell,
    /// The nine cells, as an index into a [`Table`].
    pub(crate) bits: usize,
    /// For each row, the index in the list just past the square's live cells.
    cursors: [usize; 3],
    /// If the list was given a halo, this maps its indices to those of the original list.
    originals: Option<&'a [usize]>,
}

impl LiveSquare<'_> {
    /// Calls `visit` with each live cell's bit and its index in the list.
    #[inline]
    pub(crate) fn for_each_live(&self, mut visit: impl FnMut(usize, usize)) {
        for (row, mut index) in self.cursors.into_iter().enumerate() {
            // A row's live cells, from right to left, are the entries of the list just before its cursor.
            let mut bits = self.bits & (0b111 << (6 - 3 * row));
            while bits != 0 {
                let rightmost = bits & bits.wrapping_neg();
                bits ^= rightmost;
                index -= 1;
                visit(rightmost, self.originals.map_or(index, |originals| originals[index]));
            }
        }
    }
}

/// Visits each square of the grid that holds one of `cells`, in reading order.
#[inline]
pub(crate) fn scan(grid: Grid, cells: &[Cell], mut visit: impl FnMut(&LiveSquare)) {
    debug_assert!(cells.is_sorted_by_key(reading_order));
    let (haloed, originals) = with_halo(grid, cells).unzip();
    let cells = haloed.as_deref().unwrap_or(cells);
    let is_bounded = grid.is_bounded();
    // `top`, `middle` and `bottom` are the indices at which the rows y - 1, y and y + 1 start.
    let mut top = 0;
    let mut y = i64::MIN;
    while let Some(&(_, next_live_row)) = cells.get(top) {
        // Skip the rows that have no live cell next to them.
        y = y.max(next_live_row - 1);
        let end_of = |from: usize, row: i64| from + cells[from..].iter().take_while(|c| c.1 == row).count();
        let middle = end_of(top, y - 1);
        let bottom = end_of(middle, y);
        let row_ends = [middle, bottom, end_of(bottom, y + 1)];
        let cursors = [top, middle, bottom];
        let mut square = LiveSquare { middle: (0, y), bits: 0, cursors, originals: originals.as_deref() };
        while slide(&mut square, cells, row_ends) {
            if !is_bounded || grid.contains(square.middle) {
                visit(&square);
            }
        }
        top = middle;
        y += 1;
    }
}

/// Moves a square right, to the next place where it holds a live cell. Returns false if there is none.
#[inline]
fn slide(square: &mut LiveSquare, cells: &[Cell], row_ends: [usize; 3]) -> bool {
    const LEFT_COLUMNS: usize = 0b110_110_110;
    let next_x = |row: usize| {
        if square.cursors[row] < row_ends[row] { cells[square.cursors[row]].0 } else { i64::MAX }
    };
    let upcoming = [next_x(0), next_x(1), next_x(2)];
    square.bits = (square.bits << 1) & LEFT_COLUMNS;
    // A square that has emptied jumps ahead, so that its right column is on the next live cell.
    let right = match square.bits {
        0 => upcoming[0].min(upcoming[1]).min(upcoming[2]),
        _ => square.middle.0 + 2,
    };
    if right == i64::MAX {
        return false;
    }
    square.middle.0 = right - 1;
    for (row, x) in upcoming.into_iter().enumerate() {
        square.cursors[row] += usize::from(x == right);
        square.bits |= usize::from(x == right) << (6 - 3 * row);
    }
    true
}

/// Adds a halo to a list: a copy of each edge cell at the positions just outside the grid that stand for it.
/// The sweep can then treat joined edges like the plane.
///
/// Returns the longer list, and for each of its entries the index in `cells`. Returns `None` if no halo is
/// needed.
fn with_halo(grid: Grid, cells: &[Cell]) -> Option<(Vec<Cell>, Vec<usize>)> {
    if !has_joined_edges(grid) {
        return None;
    }
    let outside_neighbours = |(x, y): Cell| {
        Table::OFFSETS.into_iter().map(move |(dx, dy)| (x + dx, y + dy)).filter(move |&at| !grid.contains(at))
    };
    let mut all: Vec<(Cell, usize)> = Vec::new();
    for (index, &(x, y)) in cells.iter().enumerate() {
        let is_on_edge = !grid.contains((x - 1, y - 1)) || !grid.contains((x + 1, y + 1));
        if is_on_edge {
            // Go to the cell's neighbours across the edge, and find where it appears from there.
            let across = outside_neighbours((x, y)).filter_map(|at| grid.locate(at));
            let copies = across.flat_map(outside_neighbours).filter(|&at| grid.locate(at) == Some((x, y)));
            all.extend(copies.map(|at| (at, index)));
        }
    }
    if all.is_empty() {
        return None;
    }
    all.extend(cells.iter().copied().zip(0..));
    all.sort_by_key(|(cell, _)| reading_order(cell));
    all.dedup();
    Some(all.into_iter().unzip())
}
