//! Which cells a picture shows, at what scale, and which pixel shows what.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::ToPrimitive;

use super::density::DensityMap;
use super::picture::Renderer;
use super::theme::{BACKGROUND, FAINTEST, GRID, HALO, LIVE};
use crate::error::{Error, Result};
use crate::geometry::{Point, Rect};
use crate::limits::{PICTURE_SIDE, TREE_LEVELS};
use crate::pattern::{Pattern, require_position};

/// Unless told otherwise, a picture is at most this many pixels a side, and a cell at most this many.
const DEFAULT_SIDE: u32 = 1024;
const LARGEST_CELL: u32 = 32;
/// Smaller cells get no grid lines unless they are asked for.
const SMALLEST_GRIDDED_CELL: u32 = 6;

/// A picture is a grid of dots. Each is 2^`zoom` cells and `dot` pixels a side; one of the two is 1.
pub(super) struct Layout {
    corner: Point,
    zoom: u32,
    pub(super) dot: u32,
    pub(super) width: u32,
    pub(super) height: u32,
    pub(super) has_grid: bool,
    region: Option<Rect>,
}

impl Layout {
    /// `subject` is the rectangle to show, unless the renderer has a region.
    pub(super) fn new(renderer: &Renderer, pattern: &Pattern, subject: Option<Rect>) -> Result<Self> {
        let exact = renderer.region.clone().or(pattern.rule().grid().rect());
        let mut rect =
            exact.clone().unwrap_or_else(|| with_margin(&subject.unwrap_or(Rect::new(0, 0, 1, 1))));
        let (most_width, most_height) = renderer.size.unwrap_or((DEFAULT_SIDE, DEFAULT_SIDE));
        if rect.area() == 0 || most_width.min(most_height) == 0 || renderer.cell_size == Some(0) {
            return Err(Error::invalid("a picture's region, size and cell size must not be 0"));
        }
        require_position(&rect.corner())
            .and(require_position(&rect.end()))
            .or_else(|error| exact.as_ref().map_or(Ok(()), |_| Err(error)))?;

        let dots = |rect: &Rect, zoom: u32| {
            [&rect.width, &rect.height]
                .map(|side| (((&side.0 - 1u8) >> zoom) + 1u8).to_u32().unwrap_or(u32::MAX))
        };
        let fits = |&zoom: &u32| dots(&rect, zoom)[0] <= most_width && dots(&rect, zoom)[1] <= most_height;
        let zoom =
            if renderer.cell_size.is_some() { 0 } else { (0..2 * TREE_LEVELS).find(fits).unwrap_or(0) };
        let [columns, rows] = dots(&rect, zoom);
        let largest = if renderer.size.is_some() { u32::MAX } else { LARGEST_CELL };
        let fitted =
            if zoom > 0 { 1 } else { (most_width / columns).min(most_height / rows).clamp(1, largest) };
        let dot = renderer.cell_size.unwrap_or(fitted);
        let (width, height) =
            renderer.size.unwrap_or((columns.saturating_mul(dot), rows.saturating_mul(dot)));
        if width.max(height).max(dot) > PICTURE_SIDE {
            return Err(Error::too_large(format!("a picture is limited to {PICTURE_SIDE} pixels a side")));
        }

        let spare = |pixels: u32, cells: &crate::Count| {
            ((BigInt::from(pixels / dot) << zoom) - BigInt::from(cells.0.clone())) / 2
        };
        if renderer.size.is_some() {
            rect = rect.shifted(
                &(&Point::default() - &Point::new(spare(width, &rect.width), spare(height, &rect.height))),
            );
        }
        let mut corner = rect.corner();
        if exact.is_none() && columns.min(rows) > 8 {
            // The margin has room for this, and dots that are the tree's own nodes need no realigning.
            let (origin, side) = (&pattern.tree.origin, Point::diagonal(zoom).x);
            corner = &corner
                - &Point::new(
                    (&corner.x - &origin.x).mod_floor(&side),
                    (&corner.y - &origin.y).mod_floor(&side),
                );
        }
        let has_grid = renderer.grid.map_or(dot >= SMALLEST_GRIDDED_CELL, |wanted| wanted && dot >= 2);
        Ok(Self { corner, zoom, dot, width, height, has_grid, region: renderer.region.clone() })
    }

    /// Columns and rows, with one more of each for a camera that is part of the way into a dot.
    fn dots(&self) -> [u32; 2] {
        [self.width, self.height].map(|pixels| pixels.div_ceil(self.dot) + 1)
    }

    /// The dots of the picture, with the camera moved by whole cells.
    pub(super) fn densities(&self, pattern: &Pattern, moved: (i64, i64)) -> DensityMap {
        let shift = Point::new(moved.0, moved.1);
        let shown = self
            .region
            .as_ref()
            .map_or_else(|| pattern.clone(), |region| pattern.crop(&region.shifted(&shift)));
        let [columns, rows] = self.dots();
        DensityMap::at(&shown, &(&self.corner + &shift), self.zoom, columns, rows)
    }

    /// The palette entry of each dot, in rows, where the fullest dot has `peak` cells.
    pub(super) fn shades(&self, map: &DensityMap, peak: f64) -> Vec<Vec<u8>> {
        let shade = |count: f64| match count {
            0.0 => BACKGROUND,
            _ if count >= peak => LIVE,
            _ => FAINTEST + ((count / peak).sqrt() * f64::from(LIVE - FAINTEST)) as u8,
        };
        let [columns, rows] = self.dots();
        let mut shades: Vec<Vec<u8>> =
            (0..rows).map(|y| (0..columns).map(|x| shade(map.get(x, y))).collect()).collect();
        if self.zoom > 0 {
            add_halos(&mut shades);
        }
        shades
    }

    /// A palette entry for each pixel, starting `skipped` pixels into the first dot.
    pub(super) fn pixels(&self, shades: &[Vec<u8>], skipped: (u32, u32)) -> Vec<u8> {
        let is_line = |pixel: u32| self.has_grid && pixel % self.dot == self.dot - 1;
        let mut pixels = Vec::with_capacity(self.width as usize * self.height as usize);
        for y in skipped.1..skipped.1 + self.height {
            let row = &shades[(y / self.dot) as usize];
            let pixel = |x| if is_line(x) || is_line(y) { GRID } else { row[(x / self.dot) as usize] };
            pixels.extend((skipped.0..skipped.0 + self.width).map(pixel));
        }
        pixels
    }
}

/// Rings each speck that has little else near it, such as a glider, which one pixel would hardly show.
fn add_halos(shades: &mut [Vec<u8>]) {
    const LONELY_RADIUS: usize = 4;
    const MOST_IN_A_SPECK: usize = 4;
    let (columns, rows) = (shades.first().map_or(0, Vec::len), shades.len());
    let around = |x: usize, y: usize, radius: usize| {
        let span = move |at: usize, end: usize| at.saturating_sub(radius)..end.min(at + radius + 1);
        span(y, rows).flat_map(move |y| span(x, columns).map(move |x| (x, y)))
    };
    for (x, y) in (0..rows).flat_map(|y| (0..columns).map(move |x| (x, y))) {
        let is_lit = |&(x, y): &(usize, usize)| shades[y][x] >= FAINTEST;
        if is_lit(&(x, y)) && around(x, y, LONELY_RADIUS).filter(is_lit).nth(MOST_IN_A_SPECK).is_none() {
            around(x, y, 1).for_each(|(x, y)| shades[y][x] = shades[y][x].max(HALO));
        }
    }
}

/// A little room on every side: a cell, and a fortieth of the longer side.
fn with_margin(rect: &Rect) -> Rect {
    let margin = BigInt::from((&rect.width).max(&rect.height).0.clone()) / 40 + 1u8;
    let margin = Point::new(BigInt::clone(&margin), margin);
    Rect::between(&rect.corner() - &margin, &rect.end() + &margin)
}
