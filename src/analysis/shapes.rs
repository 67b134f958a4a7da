//! Lists of cells compared and named regardless of where they lie.

use hashbrown::HashSet;

use super::Motion;
use crate::format::apgcode;
use crate::rule::{Cell, Edges, Grid};

/// An object with a longer side, or more cells in all its phases, gets Catagolue's `ov_` code.
const LONGEST_CODED_SIDE: i64 = 1 << 12;
pub(super) const MOST_CODED_CELLS: u64 = 1 << 20;

/// The least and greatest x, then y. The list must not be empty.
pub(super) fn extent(cells: &[Cell]) -> [(i64, i64); 2] {
    let widen = |(least, most): (i64, i64), v: i64| (least.min(v), most.max(v));
    cells.iter().fold([(i64::MAX, i64::MIN); 2], |[xs, ys], &(x, y)| [widen(xs, x), widen(ys, y)])
}

/// A cell moved on the grid. It is `None` beyond a dead edge.
pub(super) fn moved(grid: Grid, (x, y): Cell, (dx, dy): Cell) -> Option<Cell> {
    grid.locate((x.checked_add(dx)?, y.checked_add(dy)?))
}

/// Whether an object could keep moving this way for ever.
pub(super) fn can_travel(grid: Grid, (dx, dy): Cell) -> bool {
    let (width, height) = grid.size();
    grid.edges() != Edges::Dead || (dx == 0 || width == 0) && (dy == 0 || height == 0)
}

/// The shortest move that takes the cells `from` to the cells `to` in `generations`.
pub(super) fn displacement(grid: Grid, from: &[Cell], to: &HashSet<Cell>, generations: u64) -> Option<Cell> {
    let &(x, y) = from.iter().min().filter(|_| from.len() == to.len())?;
    // On a torus, any cell may be where the first one went. Wrapping the difference gives the short way.
    let targets: Vec<&Cell> = match grid.edges() {
        Edges::Wrap => to.iter().collect(),
        _ => to.iter().min().into_iter().collect(),
    };
    let shortest = |shift: Cell| if grid.edges() == Edges::Wrap { grid.locate(shift) } else { Some(shift) };
    let shifts = targets
        .into_iter()
        .filter_map(|target| shortest((target.0.checked_sub(x)?, target.1.checked_sub(y)?)));
    let distance = |&(dx, dy): &Cell| dx.unsigned_abs().max(dy.unsigned_abs());
    let mut shifts: Vec<Cell> =
        shifts.filter(|shift| distance(shift) <= generations && can_travel(grid, *shift)).collect();
    shifts.sort_unstable_by_key(|shift| (distance(shift), *shift));
    shifts
        .into_iter()
        .find(|&shift| from.iter().all(|&cell| moved(grid, cell, shift).is_some_and(|c| to.contains(&c))))
}

/// Joins up an object that lies across the seam of a torus, by cutting at its widest gap instead.
fn unwrapped(grid: Grid, cells: &[Cell]) -> Vec<Cell> {
    let (width, height) = if grid.edges() == Edges::Wrap { grid.size() } else { (0, 0) };
    let cut = |side: u32, along: fn(&Cell) -> i64| {
        let mut used: Vec<i64> = cells.iter().filter(|_| side > 0).map(along).collect();
        used.sort_unstable();
        let before_first = used.last().map(|last| last - i64::from(side));
        let gaps = used.iter().zip(before_first.into_iter().chain(used.iter().copied()));
        gaps.min_by_key(|&(after, before)| before - after).map_or(i64::MIN, |(&after, _)| after)
    };
    let (left, top) = (cut(width, |cell| cell.0), cut(height, |cell| cell.1));
    let join = |v: i64, cut: i64, side: u32| if v < cut { v + i64::from(side) } else { v };
    cells.iter().map(|&(x, y)| (join(x, left, width), join(y, top, height))).collect()
}

/// The apgcode: of all phases and orientations the shortest, then the first in ASCII order.
/// `phases` is empty if they were too large to list.
pub(super) fn apgcode(grid: Grid, motion: Motion, population: impl ToString, phases: &[Vec<Cell>]) -> String {
    let prefix = match motion.period {
        period if motion.is_moving() => format!("q{period}"),
        1 => format!("s{}", population.to_string()),
        period => format!("p{period}"),
    };
    let mut best: Option<String> = None;
    for cells in phases.iter().map(|cells| unwrapped(grid, cells)) {
        let [(left, right), (top, bottom)] = extent(&cells);
        if right.abs_diff(left).max(bottom.abs_diff(top)) >= LONGEST_CODED_SIDE as u64 {
            continue;
        }
        for orientation in 0..8 {
            let code = apgcode::encode(cells.iter().map(|&(x, y)| {
                let x = if orientation & 1 == 0 { x - left } else { right - x };
                let y = if orientation & 2 == 0 { y - top } else { bottom - y };
                if orientation & 4 == 0 { (x, y) } else { (y, x) }
            }));
            if best.as_ref().is_none_or(|best| (code.len(), &code) < (best.len(), best)) {
                best = Some(code);
            }
        }
    }
    best.map_or_else(|| format!("ov_{prefix}"), |code| format!("x{prefix}_{code}"))
}
