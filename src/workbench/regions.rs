//! Lists the cells of a board with small coordinates, however far out or far apart they lie.

use num_bigint::BigInt;

use crate::error::Result;
use crate::geometry::Point;
use crate::limits;
use crate::objects::cell_list::{CellList, in_reading_order};
use crate::objects::memory::{BYTES_PER_CELL, reserve_room};
use crate::pattern::Pattern;
use crate::system::{Control, Reservation};

/// A board is cut wherever this many columns or rows are empty. A region of
/// [`SURVEYED_CELLS`](limits::SURVEYED_CELLS) is then at most 2^43 cells wide, which leaves room for
/// arithmetic in `i64`. No object of a period that is searched for can span such a gap.
const GAP: u64 = 1 << 20;
/// A board is listed in one piece, which is quicker, if no side is longer than this.
const MAX_UNCUT_SIDE: u64 = 1 << 43;

/// Cells that lie near one another.
pub(super) struct Region {
    /// The point from which their positions count.
    pub(super) origin: Point,
    pub(super) list: CellList,
}

/// The live cells of a board, and the reservation of the memory for working on them. `purpose` names the work
/// in an error.
pub(super) fn regions_of(
    board: &Pattern,
    purpose: &str,
    control: &Control,
) -> Result<(Vec<Region>, Reservation)> {
    board.require_on_grid()?;
    board.tree.require_listable(limits::SURVEYED_CELLS, purpose)?;
    let bytes = board.tree.bytes() + BYTES_PER_CELL * board.population().to_f64();
    let reservation = reserve_room(control, bytes)?;
    let is_odd = board.generation().is_odd();
    let Some(bounds) = board.bounds() else { return Ok((Vec::new(), reservation)) };

    // Along a side of a bounded grid, positions must stay as they are.
    let (width, height) = board.rule().grid().size();
    let origin_at = |corner: Point| {
        let unless_bounded = |position, side: u32| if side > 0 { BigInt::ZERO } else { position };
        Point::new(unless_bounded(corner.x, width), unless_bounded(corner.y, height))
    };
    if bounds.width <= MAX_UNCUT_SIDE && bounds.height <= MAX_UNCUT_SIDE {
        let origin = origin_at(bounds.corner());
        let cells = board.tree.shifted(&(&Point::default() - &origin)).cells()?.collect();
        return Ok((vec![Region { origin, list: CellList { cells, is_odd } }], reservation));
    }

    let gap_along = |side: u32| BigInt::from(GAP.max(side.into()));
    let mut points: Vec<Point> = board.tree.points().collect();
    let mut regions = Vec::new();
    for band in cut_at_gaps(&mut points, |point| &point.x, gap_along(width)) {
        for points in cut_at_gaps(band, |point| &point.y, gap_along(height)) {
            let origin = origin_at(points[0].clone());
            let cells = in_reading_order(points.iter().filter_map(|point| (point - &origin).to_i64()));
            debug_assert_eq!(cells.len(), points.len());
            regions.push(Region { origin, list: CellList { cells, is_odd } });
        }
    }
    Ok((regions, reservation))
}

/// Sorts points by one coordinate, and cuts the list wherever that jumps by more than `gap`.
fn cut_at_gaps(
    points: &mut [Point],
    coordinate: fn(&Point) -> &BigInt,
    gap: BigInt,
) -> impl Iterator<Item = &mut [Point]> {
    points.sort_unstable_by(|a, b| coordinate(a).cmp(coordinate(b)));
    points.chunk_by_mut(move |a, b| coordinate(b) - coordinate(a) <= gap)
}
