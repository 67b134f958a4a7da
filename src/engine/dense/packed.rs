//! The packed cells of a dense board: loading, stepping and reading them.

use smallvec::{SmallVec, smallvec};

use super::address::{LANES, RowAddress};
use super::ghost_border::GhostBorder;
use super::layout::SlabLayout;
use super::region::DenseRegion;
use super::subdomain::Subdomain;
use super::transfer;
use crate::count::Count;
use crate::engine::{Board, Countdown, Setup};
use crate::error::{Error, Result};
use crate::geometry::{Point, Rect};
use crate::kernel::{GenerationSpan, Kernel, LEAF_SIDE, Lanes};
use crate::pattern::tree::{Builder, Tree};
use crate::rule::Cell;
use crate::system::Workers;

/// About how many cell updates are made between looks at the clock. At the kernel's rate of some 10^11 a
/// second, that is a few milliseconds' work.
const UPDATES_PER_CLOCK_CHECK: f64 = (1u64 << 30) as f64;
/// 2^64 divided by the golden ratio, the usual multiplier for Fibonacci hashing.
const HASH_MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;

/// The cells of a [`DenseRegion`], at one bit each. The dense engine and the window both use it.
pub(crate) struct PackedBoard {
    layout: SlabLayout,
    subdomains: Vec<Subdomain>,
    /// What each subdomain sent after the previous pass. These are swapped with the send buffers, so that
    /// during a pass every thread can read all of these while it writes its own buffer.
    sent: Vec<Vec<u64>>,
    border: GhostBorder,
    kernel: Kernel,
}

impl PackedBoard {
    /// Packs the cells of `tree`, all of which must lie in `region`.
    pub(crate) fn new(tree: &Tree, region: DenseRegion, setup: &Setup) -> Result<Self> {
        let mut packed = Self::empty(region, setup)?;
        packed.write_plain_rows(tree)?;
        packed.bit_slice_rows();
        Ok(packed)
    }

    pub(super) fn empty(region: DenseRegion, setup: &Setup) -> Result<Self> {
        setup.require_memory(region.bytes())?;
        let layout = SlabLayout::new(region, setup.workers);
        let subdomains = Subdomain::all(&layout)?;
        Ok(Self {
            layout,
            sent: vec![Vec::new(); subdomains.len()],
            subdomains,
            border: GhostBorder::of(&layout),
            kernel: setup.kernel.clone(),
        })
    }

    /// The same cells on another region, which must cover them and overlap this one.
    pub(crate) fn moved_to(&self, region: DenseRegion, setup: &Setup) -> Result<Self> {
        let mut moved = Self::empty(region, setup)?;
        let rows = transfer::reframed(&self.region_rows(), self.region(), region);
        transfer::load(&moved.layout, &moved.kernel, &rows, &mut moved.subdomains);
        Ok(moved)
    }

    /// Replaces the cells with `rows` of packed bits, which leave out the border of a twisted grid.
    pub(super) fn load_rows(&mut self, rows: &[u64]) {
        let region = self.region();
        let bordered = region.twisted.map(|_| transfer::reframed(rows, region.without_border(), region));
        transfer::load(&self.layout, &self.kernel, bordered.as_deref().unwrap_or(rows), &mut self.subdomains);
    }

    /// The reverse of [`Self::load_rows`].
    pub(super) fn store_rows(&self, rows: &mut [u64]) {
        let region = self.region();
        if region.twisted.is_some() {
            rows.copy_from_slice(&transfer::reframed(&self.region_rows(), region, region.without_border()));
        } else {
            transfer::store(&self.layout, &self.kernel, &self.subdomains, rows);
        }
    }

    /// The whole region as rows of packed bits.
    fn region_rows(&self) -> Vec<u64> {
        let mut rows = vec![0; self.layout.columns.words() * self.region().height];
        transfer::store(&self.layout, &self.kernel, &self.subdomains, &mut rows);
        rows
    }

    /// Writes the cells of `tree` into their rows in plain order, where word i holds cells 64i to 64i + 63.
    fn write_plain_rows(&mut self, tree: &Tree) -> Result<()> {
        let height = self.layout.region.height as i128;
        for strip in tree.strips(&self.corner())? {
            // A leaf may begin above or left of the board, but its live cells do not.
            for y in strip.y.max(0)..(strip.y + LEAF_SIDE as i128).min(height) {
                let RowAddress { slab, row, lane } = self.layout.row_address(y as usize);
                let words = self.subdomains[slab].row_mut(row);
                for (leaf_x, node) in &strip.nodes {
                    let leaf_x = *leaf_x as i64;
                    let leaf_row = u128::from(node.leaf().0[(y - strip.y) as usize]);
                    let columns_off_board = (-leaf_x).max(0);
                    let x = leaf_x.max(0);
                    // The leaf's row may straddle two words.
                    let bits = (leaf_row >> columns_off_board) << (x % 64);
                    let word = x as usize / 64;
                    words[word].0[lane] |= bits as u64;
                    words[word + 1].0[lane] |= (bits >> 64) as u64;
                }
            }
        }
        Ok(())
    }

    /// Converts every row from plain order to the bit-sliced order in which it is stepped.
    fn bit_slice_rows(&mut self) {
        let SlabLayout { columns, rows, .. } = self.layout;
        let mut plain = vec![Lanes::default(); columns.stride()];
        for subdomain in &mut self.subdomains {
            for row in 0..rows as isize {
                if !is_blank(subdomain.row(row)) {
                    plain.copy_from_slice(subdomain.row(row));
                    columns.bit_slice(&self.kernel, &plain, subdomain.row_mut(row));
                }
            }
        }
    }

    pub(crate) fn region(&self) -> DenseRegion {
        self.layout.region
    }

    pub(crate) fn workers(&self) -> Workers {
        self.layout.workers
    }

    fn corner(&self) -> Point {
        let (left, top) = self.layout.region.corner;
        Point::new(left, top)
    }

    /// Advances for a few milliseconds, by at most `most` generations of `countdown`. Returns how many.
    pub(crate) fn run_briefly(&mut self, countdown: &mut Countdown, most: u64) -> u64 {
        let SlabLayout { region, halo, .. } = self.layout;
        // The size in bits stands in for the area, since it includes the ghosts that dominate a narrow board.
        let updates_per_pass = 8.0 * region.bytes() * halo as f64;
        let passes = (UPDATES_PER_CLOCK_CHECK / updates_per_pass).ceil() as u64;
        let generations = countdown.up_to(most.min(passes * halo as u64));
        let has_border = !self.border.is_empty();
        for done in (0..generations).step_by(halo) {
            if has_border {
                self.border.fill(&mut self.subdomains, &self.kernel);
            }
            for (subdomain, sent) in self.subdomains.iter_mut().zip(&mut self.sent) {
                // A pass ends by sending, but an edit or the border may have changed the rows since then.
                if done == 0 || has_border {
                    subdomain.send();
                }
                std::mem::swap(&mut subdomain.send_buffer, sent);
            }
            let span = GenerationSpan {
                generations: (generations - done).min(halo as u64) as u32,
                starts_odd: countdown.is_odd() != (done % 2 == 1),
            };
            Workers::for_each(&mut self.subdomains, &|subdomain| {
                subdomain.pass(&self.kernel, &self.sent, span)
            });
        }
        if has_border {
            self.border.clear(&mut self.subdomains, &self.kernel);
        }
        countdown.remaining -= generations;
        generations
    }

    /// Each row of vectors, with a (lane, y) for each of its lanes that is on the board and not padding.
    fn rows(&self) -> impl Iterator<Item = (&[Lanes], impl Iterator<Item = (usize, usize)>)> {
        let layout = &self.layout;
        self.subdomains.iter().enumerate().flat_map(move |(slab, subdomain)| {
            (0..layout.rows as isize).map(move |row| {
                let addresses = (0..LANES).map(move |lane| RowAddress { slab, row, lane });
                let on_board = addresses.filter(|&address| layout.is_on_board(address));
                (subdomain.row(row), on_board.map(|address| (address.lane, layout.y_of(address) as usize)))
            })
        })
    }

    /// A hash of the cells. It is equal for equal boards of one layout, and hardly ever otherwise.
    pub(crate) fn fingerprint(&self) -> u64 {
        let mut hash = 0u64;
        for (row, lanes) in self.rows() {
            // Each lane is mixed on its own, so that padding can be left out. Shifts and additions vectorise
            // on every instruction set, which 64-bit multiplications do not. The shift counts are arbitrary.
            let mut lane_hashes = [0u64; LANES];
            for vector in row {
                for (mixed, word) in lane_hashes.iter_mut().zip(vector.0) {
                    *mixed = (*mixed ^ (*mixed >> 7)).wrapping_add(*mixed << 9) ^ word;
                }
            }
            for (lane, _) in lanes {
                hash = (hash.rotate_left(29) ^ lane_hashes[lane]).wrapping_mul(HASH_MULTIPLIER);
            }
        }
        hash
    }
}

fn is_blank(row: &[Lanes]) -> bool {
    row.iter().all(|vector| vector.0.iter().fold(0, |any, word| any | word) == 0)
}

impl Board for PackedBoard {
    fn tree(&self) -> Tree {
        let SlabLayout { region, columns, rows, .. } = self.layout;
        let stride = columns.stride();
        let mut builder = Builder::default();
        // Rows are converted a leaf's height at a time, so that each leaf is looked up only once or twice.
        let mut plain = vec![Lanes::default(); stride * LEAF_SIDE.min(rows)];
        for (slab, subdomain) in self.subdomains.iter().enumerate() {
            for top in (0..rows).step_by(LEAF_SIDE) {
                let batch = top as isize..rows.min(top + LEAF_SIDE) as isize;
                if batch.clone().all(|row| is_blank(subdomain.row(row))) {
                    continue;
                }
                for (row, plain) in batch.clone().zip(plain.chunks_mut(stride)) {
                    columns.unslice(&self.kernel, subdomain.row(row), plain);
                }
                for lane in 0..LANES {
                    let y = self.layout.y_of(RowAddress { slab, row: batch.start, lane }) as usize;
                    let rows_on_board = batch.len().min(region.height.saturating_sub(y));
                    let mut column = [0; LEAF_SIDE];
                    let column = &mut column[..rows_on_board];
                    for word in 0..columns.words() {
                        for (i, cells) in column.iter_mut().enumerate() {
                            *cells = plain[i * stride + word].0[lane];
                        }
                        builder.rows(64 * word as i64, y as i64, column);
                    }
                }
            }
        }
        builder.finish().shifted(&self.corner())
    }

    fn live_cells(&self) -> Count {
        let mut total = 0;
        for (row, lanes) in self.rows() {
            let populations = self.layout.columns.populations(&self.kernel, row);
            total += lanes.map(|(lane, _)| populations[lane]).sum::<u64>();
        }
        total.into()
    }

    fn bounding_box(&self) -> Option<Rect> {
        let columns = self.layout.columns;
        // The union of all rows, which gives the left and the right bound.
        let mut occupied: SmallVec<[u64; 8]> = smallvec![0; columns.words()];
        let occupied = &mut occupied[..];
        let mut top = usize::MAX;
        let mut bottom = 0;
        for (row, lanes) in self.rows().filter(|(row, _)| !is_blank(row)) {
            for (lane, y) in lanes {
                let mut any = 0;
                for (occupied, vector) in occupied.iter_mut().zip(&row[1..]) {
                    *occupied |= vector.0[lane];
                    any |= vector.0[lane];
                }
                if any != 0 {
                    top = top.min(y);
                    bottom = bottom.max(y);
                }
            }
        }
        let (left, right) = columns.extent(occupied)?;
        let (x, y) = self.region().corner;
        Some(Rect::new(x + left as i64, y + top as i64, (right + 1 - left) as u64, (bottom + 1 - top) as u64))
    }

    fn is_alive(&self, cell: Cell) -> bool {
        self.layout.cell_address(cell).is_some_and(|address| self.subdomains[address.row.slab].get(address))
    }

    fn edit(&mut self, cell: Cell, alive: bool) -> Result<()> {
        let address = self
            .layout
            .cell_address(cell)
            .ok_or_else(|| Error::out_of_range("the cell is not on the board"))?;
        let RowAddress { slab, row, .. } = address.row;
        let subdomain = &mut self.subdomains[slab];
        subdomain.set(address, alive);
        self.layout.columns.refresh_ghosts(&self.kernel, subdomain.row_mut(row));
        Ok(())
    }
}
