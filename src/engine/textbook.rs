//! The definition of a generation, written with no thought for speed. The tests check the hash set against
//! it, and the other engines against the hash set.

use hashbrown::HashSet;

use crate::rule::{Cell, Grid, Rule, Table};

/// The generation after `live`. No coordinate may lie within two cells of the end of `i64`, and a finite grid
/// must be small.
pub(crate) fn next_generation(live: &HashSet<Cell>, rule: Rule, generation_is_odd: bool) -> HashSet<Cell> {
    let table = rule.table(generation_is_odd);
    let grid = rule.grid();
    let is_alive = |position| grid.locate(position).is_some_and(|cell| live.contains(&cell));
    let is_alive_next = |&(x, y): &Cell| {
        let live_offsets = Table::OFFSETS.into_iter().filter(|(dx, dy)| is_alive((x + dx, y + dy)));
        table.next(live_offsets.map(|(dx, dy)| Table::bit(dx, dy)).sum())
    };
    candidates(live, grid).into_iter().filter(is_alive_next).collect()
}

/// Every cell of a finite grid. On an infinite one, the live cells and their neighbours.
fn candidates(live: &HashSet<Cell>, grid: Grid) -> HashSet<Cell> {
    if grid.rect().is_none() {
        let positions = live.iter().flat_map(|(x, y)| Table::OFFSETS.map(|(dx, dy)| (x + dx, y + dy)));
        return positions.filter_map(|position| grid.locate(position)).collect();
    }
    let (left, top) = grid.corner();
    let (width, height) = grid.size();
    let columns = left..left + i64::from(width);
    let rows = top..top + i64::from(height);
    rows.flat_map(|y| columns.clone().map(move |x| (x, y))).collect()
}
