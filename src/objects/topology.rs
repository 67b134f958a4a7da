//! What a grid's edges mean for the objects on it: where a move ends, and how an object that lies across
//! joined edges is put back in one piece.

use std::borrow::Cow;

use super::cell_list::{Extent, chebyshev_length, extent, position_in};
use crate::rule::{Cell, Grid, Topology};

/// Whether what leaves the grid at one edge comes back at another.
pub(crate) fn has_joined_edges(grid: Grid) -> bool {
    match grid.topology() {
        Topology::Plane | Topology::Bounded => false,
        Topology::Torus { .. } | Topology::KleinBottle { .. } | Topology::CrossSurface | Topology::Sphere => {
            true
        }
    }
}

/// Whether the grid is a torus or a tube. These alone have joined edges and yet look the same from every
/// cell.
pub(crate) fn is_torus(grid: Grid) -> bool {
    matches!(grid.topology(), Topology::Torus { .. })
}

/// Whether a ship that crosses an edge may come back heading another way, as on a Klein bottle, a
/// cross-surface or a sphere.
pub(crate) fn turns_ships(grid: Grid) -> bool {
    has_joined_edges(grid) && !is_torus(grid)
}

/// The grid's first and last coordinate along x, then along y. An infinite axis has `None`.
pub(crate) fn axis_limits(grid: Grid) -> [Option<(i64, i64)>; 2] {
    let corner = <[i64; 2]>::from(grid.corner());
    let sides = <[u32; 2]>::from(grid.size());
    [0, 1].map(|axis| (sides[axis] > 0).then(|| (corner[axis], corner[axis] + i64::from(sides[axis]) - 1)))
}

/// Whether cells within this extent take their next step as on the plane, because none of them lies on an
/// edge.
pub(crate) fn is_clear_of_edges(grid: Grid, extent: Extent) -> bool {
    let is_inside = |(limits, (least, most)): (Option<(i64, i64)>, _)| {
        limits.is_none_or(|(first, last)| first < least && most < last)
    };
    axis_limits(grid).into_iter().zip(extent).all(is_inside)
}

/// Whether an object could keep making this move for ever.
pub(crate) fn can_travel(grid: Grid, (dx, dy): Cell) -> bool {
    let (width, height) = grid.size();
    is_torus(grid) || ((dx == 0 || width == 0) && (dy == 0 || height == 0))
}

/// Where a move takes a cell on the grid, or `None` beyond a dead edge.
pub(crate) fn moved(grid: Grid, (x, y): Cell, (dx, dy): Cell) -> Option<Cell> {
    grid.locate((x.checked_add(dx)?, y.checked_add(dy)?))
}

/// The shortest move that takes the list `from` to the list `to`, if there is one. On a torus, only the moves
/// that light could make in `generations` are tried.
pub(crate) fn displacement(grid: Grid, from: &[Cell], to: &[Cell], generations: u64) -> Option<Cell> {
    if from.len() != to.len() {
        return None;
    }
    let &(x, y) = from.first()?;
    let move_to = |target: &Cell| target.0.checked_sub(x).zip(target.1.checked_sub(y));
    if !is_torus(grid) {
        // A move keeps the reading order, so the first cell can only have gone to the first.
        let shift = move_to(&to[0])?;
        return from.iter().zip(to).all(|(&a, b)| moved(Grid::PLANE, a, shift) == Some(*b)).then_some(shift);
    }
    // On a torus, any cell may be where the first one went. Wrapping the difference gives the short way.
    let shifts = to.iter().filter_map(|target| grid.locate(move_to(target)?));
    let mut shifts: Vec<Cell> = shifts.filter(|&shift| chebyshev_length(shift) <= generations).collect();
    shifts.sort_unstable_by_key(|&shift| (chebyshev_length(shift), shift));
    let lands = |cell: Cell, shift| moved(grid, cell, shift).and_then(|cell| position_in(to, cell)).is_some();
    shifts.into_iter().find(|&shift| from.iter().all(|&cell| lands(cell, shift)))
}

/// Unrolls a torus onto the plane, and gives the copy of each cell that is nearest to `anchor`. On any other
/// grid the cells stay as they are.
pub(crate) fn unrolled(grid: Grid, cells: &[Cell], anchor: Cell) -> Cow<'_, [Cell]> {
    if !is_torus(grid) {
        return cells.into();
    }
    // A grid is centred on (0, 0), so wrapping an offset onto it gives the shortest offset to the same cell.
    let nearest = |&(x, y): &Cell| {
        grid.locate((x - anchor.0, y - anchor.1)).map_or((x, y), |(dx, dy)| (anchor.0 + dx, anchor.1 + dy))
    };
    cells.iter().map(nearest).collect()
}

/// The cells of an object laid out in one piece on the plane, even if it lies across joined edges. They may
/// not be in reading order.
///
/// Of the cells as they are and two ways to bring them together, the layout with the smallest bounding box
/// wins.
pub(crate) fn in_one_piece(grid: Grid, cells: &[Cell]) -> Cow<'_, [Cell]> {
    if !has_joined_edges(grid) {
        return cells.into();
    }
    let layouts = match grid.topology() {
        Topology::Sphere => unfolded_sphere(grid, cells),
        _ => [[0, 1], [1, 0]]
            .map(|[first, second]| cut_at_widest_gap(grid, &cut_at_widest_gap(grid, cells, first), second)),
    };
    let area =
        |cells: &Vec<Cell>| extent(cells).map(|(least, most)| (most - least + 1) as u128).iter().product();
    let smallest = std::iter::once(cells.to_vec()).chain(layouts).min_by_key::<u128, _>(area);
    smallest.unwrap_or_default().into()
}

/// Cuts a wrapping axis at the widest gap between the cells, and carries those before the cut past the far
/// edge.
///
/// ```text
/// |oo.......o|   becomes   |.........o|oo
/// ```
fn cut_at_widest_gap(grid: Grid, cells: &[Cell], axis: usize) -> Vec<Cell> {
    let Some((first, last)) = axis_limits(grid)[axis] else { return cells.to_vec() };
    let side = last - first + 1;
    let mut used: Vec<i64> = cells.iter().map(|&cell| <[i64; 2]>::from(cell)[axis]).collect();
    used.sort_unstable();
    // The coordinate before the first is the last, one lap earlier.
    let wrapped_last = used.last().map(|last| last - side);
    let previous = wrapped_last.iter().chain(&used);
    let widest_gap = used.iter().zip(previous).min_by_key(|&(after, before)| before - after);
    let cut = widest_gap.map_or(first, |(&after, _)| after);
    let carried = |&cell: &Cell| {
        let mut at = <[i64; 2]>::from(cell);
        if at[axis] >= cut {
            return cell;
        }
        let beyond = at[axis] + side;
        // Crossing the edge may shift or reverse the other axis. Stepping off the near edge shows how.
        at[axis] = first;
        if grid.contains(at.into()) {
            at[axis] -= 1;
            at = grid.locate(at.into()).map_or(at, Into::into);
        }
        at[axis] = beyond;
        at.into()
    };
    cells.iter().map(carried).collect()
}

/// Two layouts of the cells on a sphere, whose left edge is joined to its top, and its right edge to its
/// bottom. In the first, the triangle by the left edge is turned to lie above the top. In the second, the
/// triangle by the right edge is turned to lie below the bottom.
fn unfolded_sphere(grid: Grid, cells: &[Cell]) -> [Vec<Cell>; 2] {
    let (first, last) = axis_limits(grid)[0].unwrap_or_default();
    let over_top = |&(x, y): &Cell| if x < y { (y, 2 * first - 1 - x) } else { (x, y) };
    let under_bottom = |&(x, y): &Cell| if x > y { (y, 2 * last + 1 - x) } else { (x, y) };
    [cells.iter().map(over_top).collect(), cells.iter().map(under_bottom).collect()]
}
