//! Reads the cells of a board: bounding boxes, populations, and clusters as shapes that can be looked up.
//!
//! A *cluster* is the live cells of a rectangle that has a border of dead cells all round it. It is found by
//! growing a bounding box until the border is empty, which takes a few masked loads and no flood fill.

use smallvec::SmallVec;

use super::{Area, HALO, MAX_REGISTER_ROWS, OWN, STRIDE, SoupBoard, WIDTH};
use super::{in_both_rows, register_rows, row_index};
use crate::kernel::set_bits;
use crate::kernel::simd::Simd;
use crate::kernel::vector::Vector;
use crate::rule::Cell;

/// Two sets of cells with this many dead cells between them have no neighbour in common.
const SEPARATING_GAP: i32 = 2;
/// A shape of up to this many words is stored without a pointer to follow. That covers the common objects.
const INLINE_WORDS: usize = 10;

/// Which generations a query counts as alive.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Phases {
    /// Only the current generation.
    Even,
    /// Only the generation before it. An edit leaves that out of date until the next round.
    Odd,
    /// The cells of either buffer.
    Both,
}

/// The cells of a rectangle without its position, packed so that they are quick to hash and compare.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Shape {
    /// The first word is `width << 16 | height`. Then come the rows of the leftmost 28 columns from top to
    /// bottom, those of the next 28 columns, and so on. A row's lowest bit is its leftmost cell.
    words: SmallVec<[u32; INLINE_WORDS]>,
}

impl Shape {
    /// The rectangle that the shape covers when its top left is at `corner`.
    pub(crate) fn area_at(&self, corner: (i32, i32)) -> Area {
        let width = self.words[0] >> 16;
        let height = self.words[0] & 0xffff;
        Area::new(corner, width as i32, height as i32)
    }

    /// The bytes that the shape's words take on the heap.
    pub(crate) fn heap_bytes(&self) -> usize {
        if self.words.spilled() { size_of_val(&self.words[..]) } else { 0 }
    }

    /// Each row of up to 28 cells, with the position of its lowest bit relative to the shape's corner.
    pub(super) fn rows(&self) -> impl Iterator<Item = ((i32, i32), u32)> {
        let height = self.area_at((0, 0)).height() as usize;
        let strips = (0..).step_by(WIDTH as usize).zip(self.words[1..].chunks(height));
        strips.flat_map(|(x, rows)| (0..).zip(rows).map(move |(y, &cells)| ((x, y), cells)))
    }
}

// A method whose name ends in `_on` is the vector code of its namesake, and must run under `with_simd!`.
impl SoupBoard<'_> {
    /// The bounding box of the live cells in `area`. It is empty if there are none.
    pub(crate) fn extent(&self, area: Area, phases: Phases) -> Area {
        with_simd!(self.instruction_set, simd => self.extent_on(simd, area, phases))
    }

    /// The smallest rectangle that holds the live cells of `seed` and has `gap` dead cells all round it.
    ///
    /// Returns `None` if `seed` has no live cell, or if a side of the rectangle would exceed `max_side`.
    pub(crate) fn cluster(&self, seed: Area, gap: i32, max_side: i32) -> Option<Area> {
        with_simd!(self.instruction_set, simd => {
            let live = self.extent_on(simd, seed, Phases::Even);
            self.cluster_on(simd, live, gap, max_side, Phases::Even)
        })
    }

    /// Replaces `shape` with the current generation in `area`, which must be in the interior.
    #[inline(always)]
    pub(crate) fn read(&self, area: Area, shape: &mut Shape) {
        shape.words.clear();
        shape.words.push((area.width() << 16 | area.height()) as u32);
        let height = area.height() as usize;
        let mut at = row_index(self.first_strip + (area.left / WIDTH) as usize, area.top as usize);
        let mut columns_left = area.width();
        while columns_left > 0 {
            // Any 28 columns lie within two neighbouring strips.
            let left_rows = &self.buffers[0][at..][..height];
            let right_rows = &self.buffers[0][at + STRIDE..][..height];
            let shift = area.left % WIDTH + HALO;
            let mask = (1 << columns_left.min(WIDTH)) - 1;
            shape.words.extend(left_rows.iter().zip(right_rows).map(|(left, right)| {
                let joined = u64::from(left & OWN) | u64::from(right & OWN) << WIDTH;
                (joined >> shift) as u32 & mask
            }));
            at += STRIDE;
            columns_left -= WIDTH;
        }
    }

    pub(crate) fn population(&self, phases: Phases) -> u64 {
        with_simd!(self.instruction_set, simd => self.population_on(simd, phases))
    }

    #[inline(always)]
    fn population_on<S: Simd>(&self, simd: S, phases: Phases) -> u64 {
        let mut population = 0;
        for strip in self.strips() {
            for at in self.used_rows(strip).step_by(register_rows::<S>()) {
                for lane in self.load(simd, at, OWN, phases).words() {
                    population += u64::from(lane.count_ones());
                }
            }
        }
        population
    }

    /// Those of `cells` that are not alive in one generation. They may lie anywhere. A live cell that is given
    /// twice is missing the second time.
    pub(crate) fn missing(&mut self, cells: &[(i32, i32)], phases: Phases) -> Vec<(i32, i32)> {
        debug_assert!(phases != Phases::Both);
        let interior = self.interior();
        let buffer = &mut self.buffers[usize::from(phases == Phases::Odd)];
        let mut missing = Vec::new();
        // Each cell that is found is killed for the moment, so that it cannot be found again.
        let mut found = Vec::with_capacity(cells.len());
        for &(x, y) in cells {
            if interior.encloses(Area::new((x, y), 1, 1)) {
                let at = row_index(self.first_strip + (x / WIDTH) as usize, y as usize);
                let bit = 1 << (x % WIDTH + HALO);
                if buffer[at] & bit != 0 {
                    buffer[at] ^= bit;
                    found.push((at, bit));
                    continue;
                }
            }
            missing.push((x, y));
        }
        for (at, bit) in found {
            buffer[at] |= bit;
        }
        missing
    }

    /// The live cells in `area`, relative to its corner. The area must be in the interior.
    pub(crate) fn cells(&self, area: Area, phases: Phases) -> Vec<Cell> {
        let mut cells = Vec::with_capacity(2 * area.height() as usize);
        for strip in self.strips_of(area) {
            let columns = self.columns_of(strip, area);
            let x_of_bit_0 = i64::from(self.left_of(strip) - HALO - area.left);
            let rows = row_index(strip, area.top as usize)..row_index(strip, area.bottom as usize);
            for (y, at) in (0..).zip(rows) {
                let mut row = self.buffers[usize::from(phases == Phases::Odd)][at];
                if phases == Phases::Both {
                    row |= self.buffers[1][at];
                }
                cells.extend(set_bits((row & columns).into()).map(|bit| (x_of_bit_0 + bit as i64, y)));
            }
        }
        cells
    }

    /// Splits the cells of both buffers into clusters that share no neighbour, and calls `visit` with the
    /// bounding box of each.
    ///
    /// Each cluster is erased after its visit, so a box holds no cells but its cluster's. The board must be
    /// [cleared](Self::clear) afterwards.
    pub(crate) fn drain_clusters(&mut self, mut visit: impl FnMut(&SoupBoard, Area)) {
        with_simd!(self.instruction_set, simd => self.drain_clusters_on(simd, &mut visit))
    }

    #[inline(always)]
    fn drain_clusters_on<S: Simd>(&mut self, simd: S, visit: &mut dyn FnMut(&SoupBoard, Area)) {
        for strip in self.strips() {
            if self.used(strip) == 0 {
                continue;
            }
            let used = self.area_of(strip, self.used(strip));
            let mut y = used.top as usize;
            while y < used.bottom as usize {
                let live_rows = self.load(simd, row_index(strip, y), OWN, Phases::Both).nonzero_halves();
                if live_rows == 0 {
                    y += register_rows::<S>();
                    continue;
                }
                // The scan stays on this row, which may hold another cluster once this one is erased.
                y += live_rows.trailing_zeros() as usize;
                let at = row_index(strip, y);
                let row = (self.buffers[0][at] | self.buffers[1][at]) & OWN;
                let seed = Area::new((used.left + row.trailing_zeros() as i32 - HALO, y as i32), 1, 1);
                let cluster = self
                    .cluster_on(simd, seed, SEPARATING_GAP, i32::MAX, Phases::Both)
                    .expect("the seed is a live cell");
                visit(self, cluster);
                self.erase(simd, cluster);
            }
        }
    }

    /// Kills the cells of `area` in both buffers. Their copies in the halos of other strips are left behind.
    #[inline(always)]
    fn erase<S: Simd>(&mut self, simd: S, area: Area) {
        for strip in self.strips_of(area) {
            let columns = in_both_rows(self.columns_of(strip, area));
            let mut y = area.top;
            while y < area.bottom {
                let kept = !(first_rows(simd, area.bottom - y) & columns);
                for buffer in self.buffers.iter_mut() {
                    let rows = &mut buffer[row_index(strip, y as usize)..];
                    (Vector::from_halves(simd, rows) & kept).to_halves(rows);
                }
                y += register_rows::<S>() as i32;
            }
        }
    }

    /// Grows `area`, which must be the bounding box of its live cells, until no other cell is within `gap` of
    /// it.
    #[inline(always)]
    fn cluster_on<S: Simd>(
        &self,
        simd: S,
        mut area: Area,
        gap: i32,
        max_side: i32,
        phases: Phases,
    ) -> Option<Area> {
        while !area.is_empty() && area.width().max(area.height()) <= max_side {
            let wider = self.extent_on(simd, area.grown(gap), phases);
            if wider == area {
                return Some(area);
            }
            area = wider;
        }
        None
    }

    #[inline(always)]
    fn extent_on<S: Simd>(&self, simd: S, area: Area, phases: Phases) -> Area {
        let area = area.intersection(self.interior());
        let mut extent = Area::EMPTY;
        if area.is_empty() {
            return extent;
        }
        for strip in self.strips_of(area) {
            let columns = self.columns_of(strip, area);
            let mut all_rows = Vector::splat(simd, 0);
            let mut y = area.top;
            while y < area.bottom {
                let cells = self.load(simd, row_index(strip, y as usize), columns, phases)
                    & first_rows(simd, area.bottom - y);
                let live_rows = cells.nonzero_halves();
                extent.top = extent.top.min(lowest(live_rows, y));
                extent.bottom = extent.bottom.max(past_highest(live_rows, y));
                all_rows |= cells;
                y += register_rows::<S>() as i32;
            }
            // The OR of all the rows has a bit for each column that holds a live cell.
            let all_lanes = all_rows.words().iter().fold(0, |any, lane| any | lane);
            let live_columns = (all_lanes | all_lanes >> 32) as u32;
            let x_of_bit_0 = self.left_of(strip) - HALO;
            extent.left = extent.left.min(lowest(live_columns, x_of_bit_0));
            extent.right = extent.right.max(past_highest(live_columns, x_of_bit_0));
        }
        extent
    }

    /// Loads a register of rows from index `at`, and keeps only the bits of `columns` in each.
    #[inline(always)]
    fn load<S: Simd>(&self, simd: S, at: usize, columns: u32, phases: Phases) -> Vector<S> {
        let mut cells = Vector::from_halves(simd, &self.buffers[usize::from(phases == Phases::Odd)][at..]);
        if phases == Phases::Both {
            cells |= Vector::from_halves(simd, &self.buffers[1][at..]);
        }
        cells & in_both_rows(columns)
    }
}

/// A mask that keeps the first `rows` rows of a register.
#[inline(always)]
fn first_rows<S: Simd>(simd: S, rows: i32) -> Vector<S> {
    // A load that starts `rows` before the zeros begins with that many full rows.
    static ONES_THEN_ZEROS: [[u32; MAX_REGISTER_ROWS]; 2] =
        [[u32::MAX; MAX_REGISTER_ROWS], [0; MAX_REGISTER_ROWS]];
    let start = MAX_REGISTER_ROWS - rows.clamp(0, MAX_REGISTER_ROWS as i32) as usize;
    Vector::from_halves(simd, &ONES_THEN_ZEROS.as_flattened()[start..])
}

/// The coordinate of the lowest set bit, if bit 0 is at `origin`. With no bit set, it is too large to affect
/// a minimum.
#[inline(always)]
fn lowest(bits: u32, origin: i32) -> i32 {
    std::hint::select_unpredictable(bits == 0, Area::EMPTY.left, origin + bits.trailing_zeros() as i32)
}

/// The coordinate just past the highest set bit, if bit 0 is at `origin`. With no bit set, it is too small to
/// affect a maximum.
#[inline(always)]
fn past_highest(bits: u32, origin: i32) -> i32 {
    std::hint::select_unpredictable(bits == 0, Area::EMPTY.right, origin + 32 - bits.leading_zeros() as i32)
}
