//! [`Camera`]: the part of the plane that an interactive front end shows.
//!
//! The screen is a grid of dots, as in any [picture](super::layout), with one cell at the middle dot.
//! Dots are counted from the screen's corner, so their numbers stay small however far out the cells are.

use std::ops::RangeInclusive;

use num_bigint::BigInt;

use super::lattice::Lattice;
use super::layout::{PictureLayout, SMALLEST_GRIDDED_CELL, grown};
use super::view::View;
use crate::count::Coord;
use crate::error::Result;
use crate::geometry::{Point, Rect};
use crate::limits::{GENERATION_BITS, PICTURE_SIDE};
use crate::pattern::{Pattern, require_position};
use crate::rule::Rule;
use crate::system::Control;

/// From 32 pixels across a cell, out to a pixel as wide as light travels in the longest run.
const ZOOMS: RangeInclusive<i32> = -5..=GENERATION_BITS as i32;

/// The part of the plane that a screen shows. It pans and zooms at any distance, and maps pixels to cells.
///
/// At zoom z, a pixel is 2^z cells wide. So a negative zoom draws a cell 2^-z pixels wide. Pixels are counted
/// from the top left corner. Under a hexagonal rule, each row lies half a cell to the left of the row above.
///
/// ```
/// use lifeplane::{Pattern, render::Camera};
///
/// let far = Pattern::named("gosper-gun").expect("it is built in").advance(1_000_000_000)?;
/// let mut camera = Camera::new(far.rule(), 640, 480);
/// camera.fit(&far, -3);
/// assert_eq!(camera.zoom(), 19);
/// camera.center_on((0.into(), 4.into()));
/// camera.zoom_to(-3, None);
/// assert_eq!(camera.cell_at((320, 240)), (0.into(), 4.into()));
/// assert!(camera.view(&far)?.is_alive(320, 240));
/// # Ok::<(), lifeplane::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Camera {
    lattice: Lattice,
    width: u32,
    height: u32,
    center: Point,
    zoom: i32,
}

impl Camera {
    /// A camera of so many pixels for patterns under `rule`, at zoom 0 and centred on the origin.
    pub fn new(rule: Rule, width: u32, height: u32) -> Self {
        let mut camera =
            Self { lattice: Lattice::of(rule), width: 1, height: 1, center: Point::new(0, 0), zoom: 0 };
        camera.resize(width, height);
        camera
    }

    /// Changes the size about the centre. Each side is kept from 1 to [`PICTURE_SIDE`] pixels.
    pub fn resize(&mut self, width: u32, height: u32) {
        self.width = width.clamp(1, PICTURE_SIDE);
        self.height = height.clamp(1, PICTURE_SIDE);
    }

    /// The zoom, from -5 to 1024.
    pub fn zoom(&self) -> i32 {
        self.zoom
    }

    /// Changes the zoom about the cell under a pixel, or else about the centre.
    pub fn zoom_to(&mut self, zoom: i32, pixel: Option<(u32, u32)>) {
        let anchor = pixel.map(|pixel| (self.cell_at(pixel), pixel));
        self.zoom = zoom.clamp(*ZOOMS.start(), *ZOOMS.end());
        if let Some((cell, pixel)) = anchor {
            self.align(&cell, pixel);
        }
    }

    /// The cell in the middle.
    pub fn center(&self) -> (Coord, Coord) {
        coordinates(self.center.clone())
    }

    /// Moves so that `cell` is in the middle.
    pub fn center_on(&mut self, cell: (Coord, Coord)) {
        self.center = point(&cell);
    }

    /// Moves so that `cell` is under `pixel`. A drag does this with the cell at which it began.
    pub fn align(&mut self, cell: &(Coord, Coord), pixel: (u32, u32)) {
        let there = point(&self.cell_at(pixel));
        self.center = &self.center + &(&point(cell) - &there);
    }

    /// Moves `dx` strides right and `dy` strides down. A stride is a quarter of the height.
    pub fn pan(&mut self, dx: i32, dy: i32) {
        let stride = i64::from(self.whole_dots().1.div_ceil(4));
        self.center = &self.center + &self.cells_in(i64::from(dx) * stride, i64::from(dy) * stride);
    }

    /// Centres on the live cells, and takes the closest zoom that shows them all, down to `closest`.
    pub fn fit(&mut self, pattern: &Pattern, closest: i32) {
        self.zoom_to(closest, None);
        let Some(bounds) = pattern.bounds() else { return };
        self.center_on(bounds.center());
        while !self.shows(&bounds) && self.zoom < *ZOOMS.end() {
            self.zoom += 1;
        }
    }

    /// Centres on the live cells and zooms out, but only if some are out of sight. So a camera that follows a
    /// pattern does not tremble with every phase.
    pub fn follow(&mut self, pattern: &Pattern) {
        if pattern.bounds().is_some_and(|bounds| !self.shows(&bounds)) {
            self.fit(pattern, self.zoom);
        }
    }

    /// Whether all of `rect` is in sight.
    pub fn shows(&self, rect: &Rect) -> bool {
        let (columns, rows) = self.whole_dots();
        // Zoomed out, a view may be shifted by part of a dot, which can hide the last column and row.
        let spare = u32::from(self.zoom > 0);
        let corner = self.corner();
        let is_shown = |(x, y): (&BigInt, &BigInt)| {
            let row = (y - &corner.y) >> self.cell_bits();
            let shear = self.lattice.cell_at(Point::new(0, row.clone())).x;
            let column = ((x - &corner.x) >> self.cell_bits()) - shear;
            let is_within = |at: BigInt, dots: u32| u32::try_from(at).is_ok_and(|at| at < dots - spare);
            is_within(column, columns) && is_within(row, rows)
        };
        let first = rect.corner();
        let last = &rect.end() - &Point::new(1, 1);
        // A hexagonal rule slants the rectangle, so two opposite corners would not be enough.
        [(&first.x, &first.y), (&first.x, &last.y), (&last.x, &first.y), (&last.x, &last.y)]
            .into_iter()
            .all(is_shown)
    }

    /// The cell under a pixel. If there are several, it is the top left one.
    pub fn cell_at(&self, (x, y): (u32, u32)) -> (Coord, Coord) {
        let layout = self.layout();
        let (column, row) = layout.dot_under(x.min(PICTURE_SIDE) as i32, y.min(PICTURE_SIDE) as i32);
        coordinates(&layout.corner + &self.cells_in(column.into(), row.into()))
    }

    /// Draws what is in sight. The time that it takes follows the pixels, not the size of the pattern.
    ///
    /// # Errors
    /// If the camera is beyond the reach of any pattern, or the picture does not fit in memory.
    pub fn view(&self, pattern: &Pattern) -> Result<View> {
        let mut layout = self.layout();
        require_position(&layout.corner)?;
        layout.align_with(pattern);
        let grid = pattern.rule().grid();
        if grid.is_bounded() {
            // The rectangle is grown along an infinite side, so that it has no edge in sight there.
            let margin = BigInt::from(PICTURE_SIDE) << self.cell_bits();
            layout.fixed_cells = Some(grid.frame(&grown(&layout.region(), margin)));
        }
        View::new(layout, pattern, &Pattern::new(), Control::default())
    }

    fn layout(&self) -> PictureLayout {
        let dot = self.dot();
        PictureLayout {
            lattice: self.lattice,
            corner: self.corner(),
            zoom: self.cell_bits(),
            dot,
            // Rows of hexagons too are a whole dot apart, so that in a terminal they fill whole characters.
            pitch: dot,
            width: self.width,
            height: self.height,
            field_height: self.height,
            has_grid: dot >= SMALLEST_GRIDDED_CELL,
            fixed_cells: None,
            marks_outside: true,
        }
    }

    /// The pixels across a dot.
    fn dot(&self) -> u32 {
        1 << (-self.zoom).max(0)
    }

    /// The base-2 logarithm of the cells across a dot.
    fn cell_bits(&self) -> u32 {
        self.zoom.max(0) as u32
    }

    /// The columns and rows of dots that are wholly on the screen, and at least one of each.
    fn whole_dots(&self) -> (u32, u32) {
        ((self.width / self.dot()).max(1), (self.height / self.dot()).max(1))
    }

    /// The cells from a dot in an even row to the dot that is so many columns across and rows down.
    fn cells_in(&self, columns: i64, rows: i64) -> Point {
        let dots = self.lattice.cell_at(Point::new(columns, rows));
        Point::new(dots.x << self.cell_bits(), dots.y << self.cell_bits())
    }

    /// The first cell of the top left dot.
    fn corner(&self) -> Point {
        let (columns, rows) = self.whole_dots();
        &self.center - &self.cells_in((columns / 2).into(), (rows / 2).into())
    }
}

fn point((x, y): &(Coord, Coord)) -> Point {
    Point::new(x, y)
}

fn coordinates(point: Point) -> (Coord, Coord) {
    (Coord(point.x), Coord(point.y))
}
