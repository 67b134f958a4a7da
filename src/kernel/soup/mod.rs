//! A few small boards that are stepped together, and only where they change. They never allocate.
//!
//! Layout: a *tray* is 64 vertical *strips*, each an array of 32-bit rows. A row has 28 cells of its own, and
//! copies of the two cells on either side, which is enough for a *round* of two generations. Strips are cut
//! into 64 *bands*, and a band of a strip is a *unit*: one register with AVX2 and AVX-512. A word for each
//! strip has a bit for each of its units. One plane of strips holds an even generation, and another the odd
//! one before it.
//!
//! A unit is *due* if a cell within two of it differs from a round ago. Any other unit would only repeat its
//! last round, so both planes are right without stepping it, and still lifes and blinkers cost nothing.
//!
//! A soup keeps only about ten units busy, too few to fill the processor's pipeline. So three boards lie side
//! by side, and one flat list holds the due units of all of them.

mod area;
mod board;
mod copy;
mod look;
mod round;
#[cfg(test)]
mod tests;

pub(crate) use area::Area;
pub(crate) use board::Board;
pub(crate) use look::{Phases, Shape};

use round::{List, Unit};

use super::simd::Simd;
use super::{Kernel, Lanes};

pub(crate) const BOARDS: usize = 3;
const STRIPS: usize = 64;
const BANDS: usize = 64;
const BOARD_STRIPS: usize = STRIPS / BOARDS;

/// The cells that a row owns, and how many it copies on each side.
const WIDTH: i32 = 28;
const HALO: i32 = 2;
const OWN: u32 = ((1 << WIDTH) - 1) << HALO;

/// Rows from one strip to the next, and in a plane. Both are padded so that the busy middles of the strips
/// fall in different sets of the cache.
const STRIDE: usize = 16 * BANDS + 80;
const PLANE: usize = PLACES + 2 * STRIDE + 352;
/// A power of two above the place of any row, so that half a place fits 16 bits and needs no check of its bounds.
const PLACES: usize = (STRIPS * STRIDE).next_power_of_two();

const _: () = assert!(PLACES == 2 << u16::BITS);

type Plane = [u32; PLANE];
/// A bit for each unit. With the spare words, three from any byte's value on need no check of their bounds.
type Units = [u64; 256 + 2];

pub(crate) struct Tray {
    kernel: Kernel,
    /// A band is 2 to this power rows high.
    band_level: u32,
    planes: Box<[Lanes]>,
    marks: Marks,
    list: Box<List>,
}

struct Marks {
    due: Units,
    /// Between runs, a bit for each strip that may have a due unit.
    busy_strips: u64,
    /// Those that have been stepped. All others are empty, unless they are due.
    touched: Units,
    /// Those that stop a run when they fall due.
    fenced: Units,
    /// Those that were touched or due when [`Board::sprouts`] last looked.
    seen: Units,
}

impl Tray {
    pub(crate) fn new(kernel: Kernel) -> Self {
        let none = [0; _];
        let mut tray = Self {
            band_level: with_simd!(kernel.vectors, simd => band_rows_of(simd).ilog2()),
            kernel,
            planes: vec![Lanes::default(); 2 * size_of::<Plane>() / size_of::<Lanes>()].into(),
            marks: Marks { due: none, busy_strips: 0, touched: none, fenced: none, seen: none },
            list: Box::new([Unit::default(); _]),
        };
        (0..BOARDS).for_each(|board| tray.board(board).remove_fences());
        tray
    }

    #[inline]
    pub(crate) fn board(&mut self, number: usize) -> Board<'_> {
        debug_assert!(number < BOARDS);
        let planes = as_planes(&mut self.planes);
        let (vectors, first) = (self.kernel.vectors, number * BOARD_STRIPS);
        Board { planes, marks: &mut self.marks, vectors, band_level: self.band_level, first }
    }
}

/// The even plane and the odd one.
#[inline(always)]
fn as_planes(memory: &mut [Lanes]) -> &mut [Plane; 2] {
    bytemuck::from_bytes_mut(bytemuck::cast_slice_mut(memory))
}

/// Where a row is in a plane. There is a spare strip on either side of the tray.
#[inline(always)]
fn place(strip: usize, y: usize) -> usize {
    (strip + 1) * STRIDE + y
}

/// The rows in a register.
#[inline(always)]
const fn register_rows<S: Simd>() -> usize {
    2 * S::LANES
}

/// A band is one register high, or eight rows if that is more.
#[inline(always)]
const fn band_rows<S: Simd>() -> usize {
    if register_rows::<S>() > 8 { register_rows::<S>() } else { 8 }
}

#[inline(always)]
fn band_rows_of<S: Simd>(_: S) -> usize {
    band_rows::<S>()
}
