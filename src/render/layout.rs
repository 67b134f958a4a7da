//! Which cells a picture shows, and at what scale.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::ToPrimitive;

use super::counter;
use super::lattice::Lattice;
use crate::count::Count;
use crate::error::{Error, Result};
use crate::geometry::{Point, Rect};
use crate::limits::{PICTURE_SIDE, TREE_LEVELS};
use crate::pattern::{Pattern, require_position};

/// Unless told otherwise, a picture is at most this many pixels a side. This and the sizes below are matters
/// of taste.
const DEFAULT_SIDE: u32 = 1024;
/// Unless a size is given, a cell is at most this many pixels a side.
const LARGEST_CELL: u32 = 32;
/// Smaller cells get no grid lines unless they are asked for.
pub(super) const SMALLEST_GRIDDED_CELL: u32 = 6;
/// The margin around the live cells is one cell, plus their longer side divided by this.
const MARGIN_DIVISOR: u32 = 40;
/// A picture is aligned with the tree only if it has more than this many dots each way, so that the shift
/// hardly shows.
const MIN_DOTS_TO_ALIGN: u32 = 8;

/// The region, scale and decorations that the caller has asked for.
#[derive(Clone, Debug, Default)]
pub(super) struct Framing {
    pub(super) region: Option<Rect>,
    pub(super) size: Option<(u32, u32)>,
    pub(super) cell_size: Option<u32>,
    pub(super) grid: Option<bool>,
    pub(super) has_counter: bool,
}

impl Framing {
    /// The cells to show, if they do not depend on what is alive: the region, or else the whole of a finite
    /// grid.
    pub(super) fn fixed_cells(&self, pattern: &Pattern) -> Option<Rect> {
        self.region.clone().or(pattern.rule().grid().rect())
    }
}

/// How far an animation's camera has moved: whole cells, and then pixels into the next cell.
#[derive(Clone, Copy, Default)]
pub(super) struct CameraOffset {
    pub(super) cells: (i64, i64),
    pub(super) pixels: (u32, u32),
}

/// The geometry of a picture, which is a field of dots with perhaps a counter below it.
///
/// A dot is 2^`zoom` cells and `dot` pixels wide, and at least one of those two widths is 1.
pub(super) struct PictureLayout {
    pub(super) lattice: Lattice,
    /// The first cell of the first dot.
    pub(super) corner: Point,
    pub(super) zoom: u32,
    pub(super) dot: u32,
    /// Pixels from one row of dots to the next.
    pub(super) pitch: u32,
    /// The size of the whole picture, in pixels.
    pub(super) width: u32,
    pub(super) height: u32,
    /// The height without the counter.
    pub(super) field_height: u32,
    pub(super) has_grid: bool,
    /// If there is such a rectangle, the cells outside it are not shown.
    pub(super) fixed_cells: Option<Rect>,
    /// Whether the dots outside that rectangle get the colour of the grid.
    pub(super) marks_outside: bool,
}

impl PictureLayout {
    /// Lays out the framing's fixed cells, or else `subject`, which is in [upright](super::lattice)
    /// coordinates.
    pub(super) fn new(framing: &Framing, pattern: &Pattern, subject: Option<Rect>) -> Result<Self> {
        let lattice = Lattice::of(pattern.rule());
        let fixed_cells = framing.fixed_cells(pattern);
        let (max_width, max_height) = framing.size.unwrap_or((DEFAULT_SIDE, DEFAULT_SIDE));
        let is_region_empty = fixed_cells.as_ref().is_some_and(|cells| cells.area() == 0);
        if is_region_empty || max_width.min(max_height) == 0 || framing.cell_size == Some(0) {
            return Err(Error::invalid("a picture's region, size and cell size must not be 0"));
        }
        let counter_height = if framing.has_counter { counter::HEIGHT } else { 0 };
        if max_height <= counter_height {
            return Err(Error::invalid(format!(
                "a picture with a counter must be over {counter_height} pixels high"
            )));
        }
        let rect = match &fixed_cells {
            Some(cells) => {
                require_position(&cells.corner())?;
                require_position(&cells.end())?;
                lattice.around(cells)
            }
            None => with_margin(&subject.unwrap_or(Rect::new(0, 0, 1, 1))),
        };

        let (zoom, dot) = scale(framing, lattice, &rect, (max_width, max_height - counter_height));
        let [columns, rows] = dots(&rect, zoom);
        let pitch = lattice.pitch(dot);
        let fitted = (columns.saturating_mul(dot), rows.saturating_mul(pitch).saturating_add(counter_height));
        let min_width = if framing.has_counter { counter::MIN_WIDTH } else { 0 };
        let (width, height) = framing.size.unwrap_or((fitted.0.max(min_width), fitted.1));
        if width.max(height).max(dot) > PICTURE_SIDE {
            return Err(Error::too_large(format!("a picture is limited to {PICTURE_SIDE} pixels a side")));
        }

        let field_height = height - counter_height;
        let mut corner = rect.corner();
        if (width, height) != fitted {
            // The picture is not the size of its cells, so they are centred in it.
            let margin =
                |dots: u32, cells: &Count| ((BigInt::from(dots) << zoom) - BigInt::from(cells.0.clone())) / 2;
            let left_margin = margin(width / dot, &rect.width);
            let top_margin = margin(field_height / pitch, &rect.height);
            corner = &corner - &Point::new(left_margin, top_margin);
        }
        corner = lattice.cell_at(corner);
        let has_grid = match framing.grid {
            // A grid line takes a pixel of each dot, and must leave one for the cell.
            Some(is_wanted) => is_wanted && dot >= 2,
            None => dot >= SMALLEST_GRIDDED_CELL,
        };
        // A rectangle of hexagons is drawn as a parallelogram, which leaves two corners unused.
        let marks_outside = lattice == Lattice::Hexagonal;
        let mut layout = Self {
            lattice,
            corner,
            zoom,
            dot,
            pitch,
            width,
            height,
            field_height,
            has_grid,
            fixed_cells,
            marks_outside,
        };
        // The margin has room for the shift.
        if layout.fixed_cells.is_none() && columns.min(rows) > MIN_DOTS_TO_ALIGN {
            layout.align_with(pattern);
        }
        Ok(layout)
    }

    /// Shifts up and left by less than a dot, so that each dot is a node of the pattern's tree, which then
    /// need not be rebuilt.
    pub(super) fn align_with(&mut self, pattern: &Pattern) {
        let offset = &self.corner - &pattern.tree.origin;
        let side = Point::diagonal(self.zoom).x;
        self.corner = &self.corner - &Point::new(offset.x.mod_floor(&side), offset.y.mod_floor(&side));
    }

    /// The columns and rows of dots to shade. There are two spare each way, for a camera that is part of the
    /// way into a dot and for the shifted rows of hexagons.
    pub(super) fn dots(&self) -> [u32; 2] {
        [self.width.div_ceil(self.dot) + 2, self.field_height.div_ceil(self.pitch) + 2]
    }

    /// The smallest rectangle around the cells that are shown.
    pub(super) fn region(&self) -> Rect {
        let rows = self.field_height.div_ceil(self.pitch);
        let columns = self.width.div_ceil(self.dot) + self.lattice.shear(rows);
        let size = Point::new(BigInt::from(columns) << self.zoom, BigInt::from(rows) << self.zoom);
        let covered = Rect::between(self.corner.clone(), &self.corner + &size);
        self.fixed_cells.as_ref().and_then(|fixed| fixed.intersection(&covered)).unwrap_or(covered)
    }

    /// The column and row of the dot that holds a pixel. A hexagon holds the pixels nearest to its centre.
    pub(super) fn dot_under(&self, x: i32, y: i32) -> (i32, i32) {
        let dot = self.dot as i32;
        let pitch = self.pitch as i32;
        if self.lattice == Lattice::Square {
            return (x / dot, y / pitch);
        }
        // Lengths are in half pixels, so that the centres of pixels and of dots are whole numbers.
        let nearest_in = |row: i32| {
            // Odd rows are drawn half a dot to the left, rounded down to whole pixels.
            let across = 2 * x + 1 + (row & 1) * (dot & !1);
            let dx = across % (2 * dot) - dot;
            let dy = 2 * y + 1 - (2 * row + 1) * pitch;
            (dx * dx + dy * dy, (across / (2 * dot), row))
        };
        let row_above = (2 * y + 1 - pitch).div_euclid(2 * pitch);
        let (_, hexagon) = nearest_in(row_above).min(nearest_in(row_above + 1));
        hexagon
    }

    /// The offset of a camera that has made `part` / `whole` of a move by `travel` cells.
    pub(super) fn camera(&self, travel: (i64, i64), part: u64, whole: u64) -> CameraOffset {
        let along =
            |cells: i64, side: i128| (i128::from(cells) * side * i128::from(part)).div_euclid(whole.into());
        let dot = i128::from(self.dot);
        let pitch = i128::from(self.pitch);
        let (rows, down) = along(travel.1, pitch).div_mod_floor(&pitch);
        // Among hexagons, moving down a row also moves half a dot to the left.
        let slant = if self.lattice == Lattice::Hexagonal { down * dot / pitch / 2 } else { 0 };
        let (columns, across) = (along(travel.0, dot) - slant).div_mod_floor(&dot);
        CameraOffset { cells: (columns as i64, rows as i64), pixels: (across as u32, down as u32) }
    }
}

/// The columns and rows of dots that cover `rect`.
fn dots(rect: &Rect, zoom: u32) -> [u32; 2] {
    [&rect.width, &rect.height].map(|side| (((&side.0 - 1u8) >> zoom) + 1u8).to_u32().unwrap_or(u32::MAX))
}

/// The zoom, and the width of a dot in pixels, at which `rect` best fills `width` x `height` pixels.
fn scale(framing: &Framing, lattice: Lattice, rect: &Rect, (width, height): (u32, u32)) -> (u32, u32) {
    if let Some(dot) = framing.cell_size {
        return (0, dot);
    }
    let fits = |&zoom: &u32| dots(rect, zoom)[0] <= width && dots(rect, zoom)[1] <= height;
    let zoom = (0..2 * TREE_LEVELS).find(fits).unwrap_or(0);
    let [columns, rows] = dots(rect, zoom);
    let largest = match framing.size {
        _ if zoom > 0 => 1,
        Some(_) => PICTURE_SIDE,
        None => LARGEST_CELL,
    };
    let mut sizes = (1..=largest.min(width / columns)).rev();
    (zoom, sizes.find(|&dot| lattice.pitch(dot) <= height / rows).unwrap_or(1))
}

fn with_margin(rect: &Rect) -> Rect {
    grown(rect, longer_side(rect) / MARGIN_DIVISOR + 1u8)
}

pub(super) fn longer_side(rect: &Rect) -> BigInt {
    BigInt::from((&rect.width).max(&rect.height).0.clone())
}

/// `rect` with `margin` more cells on every side.
pub(super) fn grown(rect: &Rect, margin: BigInt) -> Rect {
    let margin = Point::new(margin.clone(), margin);
    Rect::between(&rect.corner() - &margin, &rect.end() + &margin)
}
