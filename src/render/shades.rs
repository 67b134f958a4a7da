//! Chooses the palette entry of each dot of a picture.
//!
//! The result takes one byte for each dot. The counts of live cells behind it take eight, so they are made
//! for only one band of rows at a time.

use num_bigint::BigInt;
use num_traits::ToPrimitive;

use super::density::DensityMap;
use super::layout::{CameraOffset, PictureLayout};
use super::memory::memory_for;
use super::theme::{BACKGROUND, FAINTEST, GRID, HALO, LIVE, TRAIL};
use crate::error::Result;
use crate::geometry::{Point, Rect};
use crate::pattern::Pattern;
use crate::system::{Control, zeroed_vec};

/// A band's counts take at most this many bytes, and at most the memory limit divided by the number below.
/// Both are judgements: smaller bands save memory, but each band crops the tree again.
const BAND_BYTES: usize = 16 << 20;
const BANDS_IN_THE_LIMIT: usize = 4;
/// A dot gets a halo if at most [`MAX_SPECK_DOTS`] dots within this distance have live cells, itself
/// included. The distance is a matter of taste.
const SPECK_RADIUS: usize = 4;
/// An object that is no larger than a dot can still straddle four of them.
const MAX_SPECK_DOTS: usize = 4;

/// The palette entry of each dot, row by row in [upright](super::lattice) coordinates.
pub(super) struct Shades {
    columns: usize,
    entries: Vec<u8>,
}

impl Shades {
    pub(super) fn rows(&self) -> impl Iterator<Item = &[u8]> {
        self.entries.chunks(self.columns)
    }

    pub(super) fn row(&self, row: usize) -> &[u8] {
        &self.entries[row * self.columns..][..self.columns]
    }

    /// The entry of one dot, or the background if the dot is outside the picture.
    pub(super) fn get(&self, column: i32, row: i32) -> u8 {
        if !(0..self.columns as i32).contains(&column) || row < 0 {
            return BACKGROUND;
        }
        self.entries.get(row as usize * self.columns + column as usize).copied().unwrap_or(BACKGROUND)
    }

    /// Rings each speck that has little else near it, such as a glider, which one pixel would hardly show.
    fn add_halos(&mut self, control: &Control) -> Result<()> {
        let columns = self.columns;
        let rows = self.entries.len() / columns;
        let around = |x: usize, y: usize, radius: usize| {
            let span = move |at: usize, end: usize| at.saturating_sub(radius)..end.min(at + radius + 1);
            span(y, rows).flat_map(move |y| span(x, columns).map(move |x| y * columns + x))
        };
        for y in 0..rows {
            control.require_not_cancelled()?;
            for x in 0..columns {
                let is_lit = |&dot: &usize| self.entries[dot] >= FAINTEST;
                let is_speck = is_lit(&(y * columns + x))
                    && around(x, y, SPECK_RADIUS).filter(is_lit).nth(MAX_SPECK_DOTS).is_none();
                if is_speck {
                    for dot in around(x, y, 1) {
                        self.entries[dot] = self.entries[dot].max(HALO);
                    }
                }
            }
        }
        Ok(())
    }
}

/// Turns patterns into shades under one layout.
pub(super) struct Shader<'a> {
    layout: &'a PictureLayout,
    control: &'a Control,
    band_rows: u32,
}

impl<'a> Shader<'a> {
    pub(super) fn new(layout: &'a PictureLayout, control: &'a Control) -> Self {
        let [_, rows] = layout.dots();
        let band_bytes = BAND_BYTES.min(memory_for(control) / BANDS_IN_THE_LIMIT);
        // An even number, so that each band of hexagons starts with a row that is not shifted.
        let band_rows = ((band_bytes / counts_bytes_per_row(layout)) as u32 & !1).max(2).min(rows);
        Self { layout, control, band_rows }
    }

    /// The most memory that [`Self::shade`] takes.
    pub(super) fn bytes(&self) -> usize {
        let [columns, rows] = self.layout.dots();
        columns as usize * rows as usize + self.band_rows as usize * counts_bytes_per_row(self.layout)
    }

    /// The most live cells under any one dot, and at least 1.
    pub(super) fn peak(&self, pattern: &Pattern) -> Result<f64> {
        let mut peak = 1f64;
        if self.layout.zoom > 0 {
            self.for_each_row(pattern, CameraOffset::default(), |_, counts| {
                peak = counts.iter().copied().fold(peak, f64::max);
            })?;
        }
        Ok(peak)
    }

    /// Shades `cells` on top of `trail`. A dot with `peak` cells gets the full colour.
    pub(super) fn shade(
        &self,
        cells: &Pattern,
        trail: &Pattern,
        camera: CameraOffset,
        peak: f64,
    ) -> Result<Shades> {
        let [columns, rows] = self.layout.dots().map(|dots| dots as usize);
        let mut shades = Shades { columns, entries: zeroed_vec(columns * rows, "the picture")? };
        if self.layout.marks_outside
            && let Some(fixed) = &self.layout.fixed_cells
        {
            self.mask_outside(fixed, &mut shades);
        }
        let mut paint = |pattern: &Pattern, shade: &dyn Fn(f64) -> u8| {
            self.for_each_row(pattern, camera, |row, counts| {
                for (entry, &count) in shades.entries[row * columns..].iter_mut().zip(counts) {
                    if count > 0.0 {
                        *entry = shade(count);
                    }
                }
            })
        };
        paint(trail, &|_| TRAIL)?;
        paint(cells, &|count| density_shade(count, peak))?;
        if self.layout.zoom > 0 {
            shades.add_halos(self.control)?;
        }
        Ok(shades)
    }

    /// Calls `visit` with the number of each row of dots, and the live cells under each of them. An empty
    /// pattern gets no calls.
    fn for_each_row(
        &self,
        pattern: &Pattern,
        camera: CameraOffset,
        mut visit: impl FnMut(usize, &[f64]),
    ) -> Result<()> {
        if pattern.is_empty() {
            return Ok(());
        }
        let PictureLayout { lattice, zoom, .. } = *self.layout;
        let [columns, rows] = self.layout.dots();
        let moved = Point::new(camera.cells.0, camera.cells.1);
        let shown = match &self.layout.fixed_cells {
            Some(fixed) => {
                // A camera that is part of the way into a dot sees part of one more.
                let partly_seen = Point::new(camera.pixels.0.min(1), camera.pixels.1.min(1));
                pattern.crop(&Rect::between(fixed.corner(), &fixed.end() + &partly_seen).shifted(&moved))
            }
            None => pattern.clone(),
        };
        for top in (0..rows).step_by(self.band_rows as usize) {
            self.control.require_not_cancelled()?;
            let height = self.band_rows.min(rows - top);
            let start = Point::new(BigInt::from(lattice.shear(top)) << zoom, BigInt::from(top) << zoom);
            let corner = &(&self.layout.corner + &moved) + &start;
            let map = DensityMap::at(&shown, &corner, zoom, columns + lattice.shear(height), height);
            for row in 0..height {
                visit((top + row) as usize, &map.row(row)[lattice.shear(row) as usize..][..columns as usize]);
            }
        }
        Ok(())
    }

    /// Gives the colour of the grid to the dots outside `cells`.
    fn mask_outside(&self, cells: &Rect, shades: &mut Shades) {
        let dot_of = |cell: Point| {
            let offset = &cell - &self.layout.corner;
            let dot = |cells: BigInt| {
                let far = if cells < BigInt::ZERO { i64::MIN } else { i64::MAX };
                (cells >> self.layout.zoom).to_i64().unwrap_or(far)
            };
            (dot(offset.x), dot(offset.y))
        };
        let (left, top) = dot_of(cells.corner());
        let (right, bottom) = dot_of(&cells.end() - &Point::new(1, 1));
        for (y, row) in (0..).zip(shades.entries.chunks_mut(shades.columns)) {
            for (x, entry) in (i64::from(self.layout.lattice.shear(y as u32))..).zip(row) {
                if !(left..=right).contains(&x) || !(top..=bottom).contains(&y) {
                    *entry = GRID;
                }
            }
        }
    }
}

/// The palette entry of a dot with `count` live cells. The square root gives more of the shades to sparse
/// dots.
fn density_shade(count: f64, peak: f64) -> u8 {
    if count >= peak { LIVE } else { FAINTEST + ((count / peak).sqrt() * f64::from(LIVE - FAINTEST)) as u8 }
}

fn counts_bytes_per_row(layout: &PictureLayout) -> usize {
    let [columns, rows] = layout.dots();
    (columns + layout.lattice.shear(rows)) as usize * size_of::<f64>()
}
