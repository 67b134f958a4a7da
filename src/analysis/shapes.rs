//! Lists of cells compared regardless of where they lie.

use super::laws::position_in;
use super::seams::is_torus;
use crate::rule::{Cell, Grid};

/// The least and greatest x, then y. The list must not be empty.
pub(super) fn extent(cells: &[Cell]) -> [(i64, i64); 2] {
    let widen = |(least, most): (i64, i64), v: i64| (least.min(v), most.max(v));
    cells.iter().fold([(i64::MAX, i64::MIN); 2], |[xs, ys], &(x, y)| [widen(xs, x), widen(ys, y)])
}

/// A cell moved on the grid. It is `None` beyond a dead edge.
pub(super) fn moved(grid: Grid, (x, y): Cell, (dx, dy): Cell) -> Option<Cell> {
    grid.locate((x.checked_add(dx)?, y.checked_add(dy)?))
}

/// The shortest move that takes the cells `from` to the cells `to` in `generations`.
pub(super) fn displacement(grid: Grid, from: &[Cell], to: &[Cell], generations: u64) -> Option<Cell> {
    let &(x, y) = from.first().filter(|_| from.len() == to.len())?;
    let towards = |target: &Cell| target.0.checked_sub(x).zip(target.1.checked_sub(y));
    if !is_torus(grid) {
        let shift = towards(&to[0])?;
        return from.iter().zip(to).all(|(&a, b)| moved(Grid::PLANE, a, shift) == Some(*b)).then_some(shift);
    }
    // On a torus, any cell may be where the first one went. Wrapping the difference gives the short way.
    let distance = |&(dx, dy): &Cell| dx.unsigned_abs().max(dy.unsigned_abs());
    let shifts = to.iter().filter_map(|target| grid.locate(towards(target)?));
    let mut shifts: Vec<Cell> = shifts.filter(|shift| distance(shift) <= generations).collect();
    shifts.sort_unstable_by_key(|shift| (distance(shift), *shift));
    let lands = |cell: Cell, shift| moved(grid, cell, shift).and_then(|cell| position_in(to, cell)).is_some();
    shifts.into_iter().find(|&shift| from.iter().all(|&cell| lands(cell, shift)))
}
