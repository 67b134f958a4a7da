//! Live cells as a sorted list, the form in which the analyses take a board apart.

use crate::geometry::Rect;
use crate::kernel::{Leaf, set_bits};
use crate::rule::Cell;

/// The live cells of one generation of a board, or of a part of one.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct CellList {
    /// The cells, in [`reading_order`].
    pub(crate) cells: Vec<Cell>,
    /// Whether the generation is odd. A B0 rule steps even and odd generations with different tables.
    pub(crate) is_odd: bool,
}

impl CellList {
    /// The same cells with their bounding box at (0, 0), and the move that takes them back.
    pub(crate) fn at_origin(mut self) -> (Self, Cell) {
        let corner = move_to_origin(&mut self.cells);
        (self, corner)
    }
}

/// Moves cells so that their bounding box is at (0, 0), and returns the move that takes them back.
pub(super) fn move_to_origin(cells: &mut [Cell]) -> Cell {
    let [(left, _), (top, _)] = extent(cells);
    for (x, y) in cells {
        *x -= left;
        *y -= top;
    }
    (left, top)
}

/// The least and greatest x of some cells, then their least and greatest y.
pub(crate) type Extent = [(i64, i64); 2];

/// The sort key that puts cells row by row from the top, and each row from the left.
pub(crate) fn reading_order(&(x, y): &Cell) -> Cell {
    (y, x)
}

/// Collects cells into a list in reading order, without duplicates.
pub(crate) fn in_reading_order(cells: impl Iterator<Item = Cell>) -> Vec<Cell> {
    let mut cells: Vec<Cell> = cells.collect();
    cells.sort_unstable_by_key(reading_order);
    cells.dedup();
    cells
}

/// The live cells of a leaf whose top-left cell is `corner`, in reading order.
pub(crate) fn cells_of(leaf: &Leaf, corner: Cell) -> impl Iterator<Item = Cell> + use<> {
    (corner.1..)
        .zip(leaf.0)
        .flat_map(move |(y, row)| set_bits(row.into()).map(move |x| (corner.0 + x as i64, y)))
}

/// The index of `cell` in a list that is in reading order.
pub(crate) fn position_in(cells: &[Cell], cell: Cell) -> Option<usize> {
    cells.binary_search_by_key(&reading_order(&cell), reading_order).ok()
}

/// The bounding box of a list, which must not be empty.
pub(crate) fn extent(cells: &[Cell]) -> Extent {
    let widen = |(least, most): (i64, i64), v: i64| (least.min(v), most.max(v));
    cells.iter().fold([(i64::MAX, i64::MIN); 2], |[xs, ys], &(x, y)| [widen(xs, x), widen(ys, y)])
}

/// A box as a rectangle.
pub(crate) fn rect_of([(left, right), (top, bottom)]: Extent) -> Rect {
    Rect::new(left, top, right.abs_diff(left) + 1, bottom.abs_diff(top) + 1)
}

/// A box, moved.
#[inline]
pub(crate) fn shifted([(left, right), (top, bottom)]: Extent, (dx, dy): Cell) -> Extent {
    [(left + dx, right + dx), (top + dy, bottom + dy)]
}

/// The Chebyshev length of a move, which is the number of generations that it takes at the speed of light.
pub(crate) fn chebyshev_length((dx, dy): Cell) -> u64 {
    dx.unsigned_abs().max(dy.unsigned_abs())
}
