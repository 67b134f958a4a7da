//! Turns shaded dots into pixels, a row at a time.

use super::counter::CounterStrip;
use super::lattice::Lattice;
use super::layout::{CameraOffset, PictureLayout};
use super::shades::Shades;
use super::theme::GRID;

/// One picture or frame, ready to be encoded.
pub(super) struct Raster<'a> {
    pub(super) layout: &'a PictureLayout,
    pub(super) shades: &'a Shades,
    pub(super) camera: CameraOffset,
    pub(super) counter: &'a CounterStrip,
}

impl Raster<'_> {
    /// Fills `row` with the palette entries of the pixels at height `y`.
    pub(super) fn fill(&self, y: u32, row: &mut [u8]) {
        let (left, top) = self.camera.pixels;
        match (y.checked_sub(self.layout.field_height), self.layout.lattice) {
            (Some(below), _) => self.counter.fill(below, row),
            (None, Lattice::Square) => self.fill_squares(left, top + y, row),
            (None, Lattice::Hexagonal) => self.fill_hexagons(left as i32, (top + y) as i32, row),
        }
    }

    fn fill_squares(&self, left: u32, y: u32, row: &mut [u8]) {
        let PictureLayout { dot, has_grid, .. } = *self.layout;
        if has_grid && y % dot == dot - 1 {
            return row.fill(GRID);
        }
        let shades = self.shades.row((y / dot) as usize);
        for (x, pixel) in (left..).zip(row) {
            *pixel = if has_grid && x % dot == dot - 1 { GRID } else { shades[(x / dot) as usize] };
        }
    }

    /// A pixel is on a grid line if the next one to the right or below belongs to another hexagon.
    fn fill_hexagons(&self, left: i32, y: i32, row: &mut [u8]) {
        let mut next = self.layout.dot_under(left, y);
        for (x, pixel) in (left..).zip(row) {
            let here = std::mem::replace(&mut next, self.layout.dot_under(x + 1, y));
            let is_line = self.layout.has_grid && (here != next || here != self.layout.dot_under(x, y + 1));
            let (column, dot_row) = here;
            let is_above_board = dot_row < 0 && self.layout.fixed_cells.is_some();
            *pixel = if is_line || is_above_board { GRID } else { self.shades.get(column, dot_row) };
        }
    }
}
