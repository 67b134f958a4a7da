//! The kernel for soups and other small patterns: three small boards that are stepped together, and only
//! where they change.
//!
//! The boards have a fixed size, so stepping never allocates and a tile's neighbours are found by adding
//! constants. Rows of 28 cells with a two-cell halo, stepped two generations at a time, are also the tile
//! format of Adam P. Goucher's lifelib, the engine of apgsearch.
//!
//! # Layout
//!
//! A *row* is a `u32` with 28 cells of its own and a *halo*: copies of the two cells on either side. The halo
//! is enough to advance the row's own cells by one *round*, which is two generations.
//!
//! ```text
//!   bit   0  1   2                                29   30 31
//!       +------+-------------------------------------+-------+
//!       | halo |    28 own cells, left to right      | halo  |
//!       +------+-------------------------------------+-------+
//! ```
//!
//! Rows are stacked into vertical *strips*. A [`BoardBatch`] has 64 strips side by side, and each
//! [`SoupBoard`] takes 21 of them. The strips are cut across into 64 *bands*, and one band of one strip is a
//! *tile*. A tile is 28 x 16 cells with AVX-512 and 28 x 8 otherwise, so it is one register with AVX-512 or
//! AVX2.
//!
//! ```text
//!              board 0          board 1          board 2
//!   strip    0 1 ... 19 20   21 22 ... 40 41  42 43 ... 61 62   63 (unused)
//!   band  0  # # ...  #  #    #  # ...  #  #   #  # ...  #  #
//!         1  # o ...  o  #    #  o ...  o  #   #  o ...  o  #      o  an interior tile
//!         :  : :      :  :    :  :      :  :   :  :      :  :      #  an edge tile, which
//!        62  # o ...  o  #    #  o ...  o  #   #  o ...  o  #         is never stepped
//!        63  # # ...  #  #    #  # ...  #  #   #  # ...  #  #
//! ```
//!
//! In memory the strips lie end to end in a *buffer*. The row below is the next `u32`, so one unaligned load
//! fetches the rows above or below a whole register. The row to the right is [`STRIDE`] further on. The even
//! buffer holds the current generation, which is always even, and the odd buffer the generation before it.
//!
//! ```text
//!   even buffer  | spare | strip 0 | strip 1 | ... | strip 63 | spare |
//!   odd buffer   | spare | strip 0 | strip 1 | ... | strip 63 | spare |
//!                       /           \
//!                      | band 0 | band 1 | ... | band 63 | padding |
//! ```
//!
//! A set of tiles is a `u64` for each strip, with a bit for each band.
//!
//! # Only active tiles are stepped
//!
//! A tile is *active* if a cell in it, or within two cells of it, differs from a round ago. Any other tile
//! would only repeat its last round, so both buffers are already right there. Still lifes and blinkers
//! therefore cost nothing.
//!
//! A soup keeps only about ten tiles active, too few to fill the processor's pipeline. That is why a batch
//! has three boards: each round runs through one flat list of the active tiles of all three (`round.rs`).
//!
//! # Invariants
//!
//! - Every halo in the even buffer equals the cells that it copies, and every edit there activates the tiles
//!   within two cells of it.
//! - A tile that is not active and has never been stepped is empty, so clearing a board touches only the
//!   rest.
//! - A run does at least one round, and then stops as soon as a *watched* tile is active. Edge tiles are
//!   always watched, so no cell is born on an edge and the boards cannot affect one another. `settle` also
//!   watches the paths of spaceships.

mod area;
mod board;
mod clusters;
mod copy;
mod round;
#[cfg(test)]
mod tests;

pub(crate) use area::Area;
pub(crate) use board::SoupBoard;
pub(crate) use clusters::{Phases, Shape};
pub(crate) use copy::BoardCopy;

use round::{TileAddress, TileList};

use super::simd::Simd;
use super::{InstructionSet, Kernel, Lanes};
use crate::error::Result;
use crate::system::Pages;

/// The boards in a batch. They share the 64 strips, so more boards would fill the pipeline better, but each
/// would be narrower and more soups would outgrow it. Three is a judgement.
pub(crate) const BOARDS: usize = 3;
/// One `u64` has a bit for each strip of a batch.
const STRIPS: usize = 64;
/// One `u64` has a bit for each band of a strip.
const BANDS: usize = 64;
const BOARD_STRIPS: usize = STRIPS / BOARDS;

/// The cells that a row owns: its 32 bits less the halo on each side.
const WIDTH: i32 = 28;
/// The cells that a row copies on each side, which is as far as a change can travel in a round.
const HALO: i32 = 2;
/// The bits of a row's own cells.
const OWN: u32 = ((1 << WIDTH) - 1) << HALO;

/// The rows in the widest register, which has 512 bits.
const MAX_REGISTER_ROWS: usize = 16;

/// Rows of padding after each strip: five cache lines. The sets of a first-level cache typically repeat every
/// 4 KiB, which is the size of a strip, so without padding the busy middles of all strips would share a few
/// sets.
const STRIP_PADDING: usize = 80;
/// Rows of padding after each buffer. They put the buffers an odd multiple of 2 KiB apart, so that the even
/// and odd rows of a tile fall in different sets of the cache.
const BUFFER_PADDING: usize = 352;

/// The distance in rows from one strip to the next.
const STRIDE: usize = MAX_REGISTER_ROWS * BANDS + STRIP_PADDING;
/// The range of row indexes that a [`TileAddress`] can express. It stores half an index in 16 bits.
const ADDRESSABLE_ROWS: usize = (STRIPS * STRIDE).next_power_of_two();
/// A buffer has room for any address and the two strips to its right, so the inner loop needs no bounds
/// checks.
const BUFFER_ROWS: usize = ADDRESSABLE_ROWS + 2 * STRIDE + BUFFER_PADDING;

const _: () = assert!(ADDRESSABLE_ROWS == 2 << u16::BITS);

/// One generation of all the boards of a batch, indexed by [`row_index`].
type CellBuffer = [u32; BUFFER_ROWS];

/// A word for each strip, with a bit for each band. Only the first [`STRIPS`] words are used. The rest let
/// the inner loop index with any `u8` plus 0, 1 or 2 without a bounds check.
type TileBits = [u64; 256 + 2];

/// [`BOARDS`] boards that run in the same rule and advance together.
pub(crate) struct BoardBatch {
    kernel: Kernel,
    /// The base-2 logarithm of the rows in a band.
    band_level: u32,
    /// The even and the odd [`CellBuffer`]. A small pattern touches few of their pages, and the rest cost
    /// nothing.
    buffers: Pages<Lanes>,
    flags: TileFlags,
    /// Scratch space for the active tiles of a round.
    list: Box<TileList>,
}

/// The state of every tile of a batch.
struct TileFlags {
    /// The tiles that the next round must step.
    active: TileBits,
    /// Between runs, a bit for each strip that may have an active tile.
    active_strips: u64,
    /// The tiles that have been stepped since their board was cleared.
    stepped: TileBits,
    /// The tiles that stop a run when they become active.
    watched: TileBits,
    /// The tiles that were stepped or active when [`SoupBoard::newly_active`] last looked at their strip.
    seen: TileBits,
}

impl BoardBatch {
    /// A batch of empty boards.
    pub(crate) fn new(kernel: Kernel) -> Result<Self> {
        let none = [0; _];
        let mut batch = Self {
            band_level: band_level_on(kernel.instruction_set),
            kernel,
            buffers: Pages::mostly_untouched(2 * size_of::<CellBuffer>() / size_of::<Lanes>())?,
            flags: TileFlags { active: none, active_strips: 0, stepped: none, watched: none, seen: none },
            list: Box::new([TileAddress::default(); _]),
        };
        for number in 0..BOARDS {
            batch.board(number).watch_only_edge();
        }
        Ok(batch)
    }

    /// The [interior](SoupBoard::interior) of a board on this instruction set.
    pub(crate) fn interior(instruction_set: InstructionSet) -> Area {
        interior_of(band_level_on(instruction_set))
    }

    /// Borrows one board, to read or edit it between runs.
    #[inline]
    pub(crate) fn board(&mut self, number: usize) -> SoupBoard<'_> {
        debug_assert!(number < BOARDS);
        SoupBoard {
            buffers: as_buffers(&mut self.buffers),
            flags: &mut self.flags,
            instruction_set: self.kernel.instruction_set,
            band_level: self.band_level,
            first_strip: number * BOARD_STRIPS,
        }
    }
}

fn band_level_on(instruction_set: InstructionSet) -> u32 {
    with_simd!(instruction_set, simd => band_rows_of(simd).ilog2())
}

/// A board without its edge tiles.
#[inline(always)]
fn interior_of(band_level: u32) -> Area {
    let band = 1 << band_level;
    Area::new((WIDTH, band), (BOARD_STRIPS as i32 - 2) * WIDTH, (BANDS as i32 - 2) * band)
}

/// Views a batch's memory as the even buffer and the odd one.
#[inline(always)]
fn as_buffers(memory: &mut [Lanes]) -> &mut [CellBuffer; 2] {
    bytemuck::from_bytes_mut(bytemuck::cast_slice_mut(memory))
}

/// The index of a row in a buffer. A spare strip comes first, so that every strip has one to its left.
#[inline(always)]
fn row_index(strip: usize, y: usize) -> usize {
    (strip + 1) * STRIDE + y
}

/// Repeats a row in both halves of a 64-bit lane.
#[inline(always)]
const fn in_both_rows(row: u32) -> u64 {
    (row as u64) << 32 | row as u64
}

/// The rows in a register: two in each 64-bit lane.
#[inline(always)]
const fn register_rows<S: Simd>() -> usize {
    2 * S::LANES
}

/// The rows in a band: those of one register, but at least eight, because a board is only 64 bands high.
#[inline(always)]
const fn band_rows<S: Simd>() -> usize {
    const MIN_BAND_ROWS: usize = 8;
    if register_rows::<S>() > MIN_BAND_ROWS { register_rows::<S>() } else { MIN_BAND_ROWS }
}

/// As [`band_rows`], for code that has the instruction set as a value and cannot name its type.
#[inline(always)]
fn band_rows_of<S: Simd>(_: S) -> usize {
    band_rows::<S>()
}
