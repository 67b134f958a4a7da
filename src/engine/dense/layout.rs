//! The vertical layout of a dense board: how it is cut into slabs and strips, how deep their halos are, and
//! where the rows of those halos come from.

use super::address::{CellAddress, LANES, RowAddress};
use super::region::DenseRegion;
use crate::kernel::{Columns, Lanes};
use crate::rule::Cell;
use crate::system::Workers;

// The numbers below are judgements, unless they give a reason from the hardware.

/// With fewer cells than this each, threads spend more on synchronising than they save.
const MIN_CELLS_PER_THREAD: usize = 1 << 19;
/// With fewer rows than this each, a thread's strips are so short that every pass is a single generation.
const MIN_ROWS_PER_THREAD: usize = 256;
/// The most generations in a pass. More would gain little, since memory is already read so seldom.
const MAX_PASS_DEPTH: usize = 16;
/// A pass's wavefront should stay in a core's own L2 cache, and the smallest of those hold 256 KiB.
const WAVEFRONT_BYTES: usize = 224 << 10;
/// [`WAVEFRONT_BYTES`] never limits a pass to fewer generations than this. A shallower pass is bound by the
/// speed of memory, which is worse than spilling into the shared cache.
const MIN_CACHE_LIMITED_DEPTH: usize = 6;
/// A pass of n generations computes about n rows of halo in each, on top of the strip's own. This many rows
/// of a strip for each generation keep that extra work to about 3%.
const ROWS_PER_DEPTH: usize = 32;
/// Threads synchronise once a pass, so they accept about 6% of extra work for passes that are twice as deep.
const ROWS_PER_DEPTH_WITH_THREADS: usize = 16;

/// How a [`DenseRegion`] is cut into slabs, one for each thread.
#[derive(Clone, Copy)]
pub(super) struct SlabLayout {
    pub(super) region: DenseRegion,
    pub(super) columns: Columns,
    pub(super) workers: Workers,
    /// The rows of vectors in a slab, which is the height of each lane's strip.
    pub(super) rows: usize,
    /// The halo rows on either side of a slab, which is also the most generations in a pass.
    pub(super) halo: usize,
}

/// A row that must be filled before each pass.
pub(super) struct HaloCopy {
    pub(super) target: RowAddress,
    /// The row to copy, or `None` if the target lies beyond a dead edge and is cleared.
    pub(super) source: Option<RowAddress>,
}

impl SlabLayout {
    /// Lays `region` out for as many of the `workers` as it can keep busy.
    pub(super) fn new(region: DenseRegion, workers: Workers) -> Self {
        let workers = workers
            .limited_by_work(region.area() as usize, MIN_CELLS_PER_THREAD)
            .limited_by_work(region.height, MIN_ROWS_PER_THREAD);
        let columns = Columns::new(region.width, region.wraps[0]);
        let rows = region.height.div_ceil(LANES * workers.count());

        // The wavefront holds two rows for each generation.
        let bytes_per_generation = 2 * columns.stride() * size_of::<Lanes>();
        let cached_depth = (WAVEFRONT_BYTES / bytes_per_generation).max(MIN_CACHE_LIMITED_DEPTH);
        let rows_per_depth = if workers.count() > 1 { ROWS_PER_DEPTH_WITH_THREADS } else { ROWS_PER_DEPTH };
        let affordable_depth = rows / rows_per_depth;
        // The ghost border of a twisted grid must be refilled after every generation.
        let max_depth = if region.twisted.is_some() { 1 } else { MAX_PASS_DEPTH };
        let halo = affordable_depth.min(cached_depth).clamp(1, max_depth);
        Self { region, columns, workers, rows, halo }
    }

    /// Where the row `y` rows below the top of the board is stored.
    pub(super) fn row_address(&self, y: usize) -> RowAddress {
        let strip = y / self.rows;
        RowAddress { slab: strip / LANES, row: (y % self.rows) as isize, lane: strip % LANES }
    }

    /// Where a cell of the plane is stored, or `None` if it is not on the board.
    pub(super) fn cell_address(&self, (x, y): Cell) -> Option<CellAddress> {
        let DenseRegion { corner: (left, top), width, height, .. } = self.region;
        let offset = |position: i64, first, length| {
            usize::try_from(position.checked_sub(first)?).ok().filter(|&offset| offset < length)
        };
        let (index, bit) = self.columns.locate(offset(x, left, width)?);
        let row = self.row_address(offset(y, top, height)?);
        Some(CellAddress { row, index: index as u32, bit: bit as u32 })
    }

    /// How far a row lies below the top of the board. A row of halo or padding may lie off the board.
    pub(super) fn y_of(&self, address: RowAddress) -> isize {
        let strip = LANES * address.slab + address.lane;
        (strip * self.rows) as isize + address.row
    }

    pub(super) fn is_on_board(&self, address: RowAddress) -> bool {
        (0..self.region.height as isize).contains(&self.y_of(address))
    }

    /// Whether a row is the first one above or below a board that does not wrap.
    pub(super) fn is_beyond_dead_edge(&self, address: RowAddress) -> bool {
        !self.region.wraps[1] && [-1, self.region.height as isize].contains(&self.y_of(address))
    }

    /// The rows that a pass reads, and that `Slab::wrap_lanes` leaves wrong.
    ///
    /// They lie where one slab meets the next, and beyond the top and the bottom of the board.
    pub(super) fn halo_copies(&self) -> Vec<HaloCopy> {
        let rows = self.rows as isize;
        let halo = self.halo as isize;
        let height = self.region.height as isize;
        let mut copies = Vec::new();
        for slab in 0..self.workers.count() {
            let first = self.y_of(RowAddress { slab, row: 0, lane: 0 });
            let own_rows = first..height.min(first + LANES as isize * rows);
            for row in -halo..rows + halo {
                for lane in 0..LANES {
                    let target = RowAddress { slab, row, lane };
                    let y = self.y_of(target);
                    // Padding further down than this cannot affect the board within one pass.
                    if own_rows.contains(&y) || y >= height + halo {
                        continue;
                    }
                    let has_cells = self.region.wraps[1] || self.is_on_board(target);
                    let wanted_y = has_cells.then(|| y.rem_euclid(height));
                    if wanted_y != Some(self.y_after_wrapping_lanes(target)) {
                        copies.push(HaloCopy {
                            target,
                            source: wanted_y.map(|y| self.row_address(y as usize)),
                        });
                    }
                }
            }
        }
        copies
    }

    /// The y of the row that `address` holds once its slab has filled its halo from its own lanes.
    fn y_after_wrapping_lanes(&self, address: RowAddress) -> isize {
        let rows = self.rows as isize;
        let row = address.row.rem_euclid(rows);
        let lane = address.lane.wrapping_add_signed(address.row.div_euclid(rows)) % LANES;
        self.y_of(RowAddress { slab: address.slab, row, lane })
    }
}
