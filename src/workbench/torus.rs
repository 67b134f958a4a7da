//! Carries the cells of a tree across the edges of a torus.

use crate::error::{Error, Result};
use crate::geometry::{Point, Rect};
use crate::objects::topology::is_torus;
use crate::pattern::Pattern;
use crate::pattern::tree::{Meter, Operation, Tree};
use crate::rule::{Grid, Topology};

/// The part inside `area` of a torus that is unrolled onto the plane. The cells and the area must not be more
/// than a board away from the grid. On any other grid this gives the cells as they are.
pub(super) fn unrolled(cells: &Tree, grid: Grid, area: &Rect, meter: &mut Meter) -> Tree {
    let Topology::Torus { shift } = grid.topology() else { return cells.clone() };
    let (width, height) = grid.size();
    let mut unrolled = Tree::default();
    // On a shifted torus, a copy from two boards away can come within reach.
    for across in -2..=2i64 {
        for down in -2..=2i64 {
            let dx = across * i64::from(width) - down * i64::from(shift[0]);
            let dy = down * i64::from(height) - across * i64::from(shift[1]);
            let copy = cells.shifted(&Point::new(dx, dy)).cropped_metered(area, meter);
            unrolled = unrolled.combined(Operation::Union, &copy, meter);
        }
    }
    unrolled
}

/// The cells, with those beyond an edge of a torus brought back onto it.
pub(super) fn wrapped(cells: &Tree, grid: Grid, meter: &mut Meter) -> Tree {
    unrolled(cells, grid, &grid.frame(&cells.square()), meter)
}

/// `shape`, which has its bounding box at (0, 0), moved into `bounds` on its grid.
pub(super) fn placed(shape: &Pattern, bounds: &Rect) -> Pattern {
    let moved = shape.tree.shifted(&bounds.corner());
    shape.with_tree(wrapped(&moved, shape.rule().grid(), &mut Meter::unlimited()))
}

/// Fails if `bounds`, which hold a needle and `what` goes with it, are wider or taller than a torus.
pub(super) fn require_fits_on_torus(bounds: &Rect, grid: Grid, what: &str) -> Result<()> {
    let board = grid.frame(bounds);
    if is_torus(grid) && (bounds.width > board.width || bounds.height > board.height) {
        return Err(Error::invalid(format!("the needle and {what} together are larger than the torus")));
    }
    Ok(())
}
