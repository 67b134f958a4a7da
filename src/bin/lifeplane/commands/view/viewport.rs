//! Maps between cells and the characters of the terminal.
//!
//! A character shows several *dots* (see [`crate::dots`]), and the viewport divides the plane into *squares*:
//!
//! | Zoom | One square is | It is drawn as |
//! |---|---|---|
//! | z >= 0 | 2^z x 2^z cells | One dot, which is lit if any of the cells is alive |
//! | z < 0 | One cell | 2^-z x 2^-z dots |
//!
//! Squares are counted from the one at the centre, so their coordinates stay small however far out the cells
//! are. Under a hexagonal rule, each row of squares lies half a square to the left of the row above.

use std::ops::RangeInclusive;

use lifeplane::render::DensityMap;
use lifeplane::{Coord, Count, Neighbourhood, Pattern, Rect, Rule, limits};

use crate::dots::DotStyle;

/// The zoom levels: from 16 dots across a cell, out to a dot as wide as light travels in the longest run.
const ZOOMS: RangeInclusive<i32> = -4..=limits::GENERATION_BITS as i32;
/// The most columns or rows that are drawn. It is far above any real terminal, and bounds the work for one
/// that reports an absurd size.
const MAX_CHARACTERS: u32 = 2048;

/// The x and y of a cell.
pub(super) type CellPosition = (Coord, Coord);
/// A column and a row of the terminal.
pub(super) type ScreenPosition = (u16, u16);

/// The part of the plane that the terminal shows.
pub(super) struct Viewport {
    /// The columns and rows of characters that show cells.
    size: (u32, u32),
    dots: DotStyle,
    center: CellPosition,
    zoom: i32,
    rule: Rule,
}

impl Viewport {
    pub(super) fn new(dots: DotStyle, rule: Rule) -> Self {
        Self { size: (0, 0), dots, center: CellPosition::default(), zoom: 0, rule }
    }

    pub(super) fn resize(&mut self, columns: u32, rows: u32) {
        self.size = (columns.min(MAX_CHARACTERS), rows.min(MAX_CHARACTERS));
    }

    pub(super) fn size(&self) -> (u32, u32) {
        self.size
    }

    pub(super) fn zoom(&self) -> i32 {
        self.zoom
    }

    pub(super) fn center(&self) -> CellPosition {
        self.center.clone()
    }

    pub(super) fn toggle_dot_style(&mut self) {
        self.dots = if self.dots == DotStyle::Braille { DotStyle::HalfBlocks } else { DotStyle::Braille };
    }

    /// The furthest zoom at which every cell fills whole characters, so that the mouse can point at it.
    pub(super) fn max_drawing_zoom(&self) -> i32 {
        -(self.dots.per_character().1.ilog2() as i32)
    }

    pub(super) fn is_hexagonal(&self) -> bool {
        self.rule.neighbourhood() == Neighbourhood::Hexagonal
    }

    /// The base-2 logarithm of the dots along the side of a square.
    fn magnification(&self) -> u32 {
        (-self.zoom).max(0) as u32
    }

    /// How many squares are shown, across and down.
    fn size_in_squares(&self) -> (i64, i64) {
        let (columns, rows) = self.size;
        let (across, down) = self.dots.per_character();
        let to_squares = |dots: u32| dots.div_ceil(1 << self.magnification()).max(1).into();
        (to_squares(columns * across), to_squares(rows * down))
    }

    /// The square under the dot that is `x` across and `y` down from the top left corner.
    fn square_under(&self, x: u32, y: u32) -> (i64, i64) {
        let (across, down) = self.size_in_squares();
        let magnification = self.magnification();
        let row = i64::from(y >> magnification) - down / 2;
        // A hexagonal row is shifted by half a square, in dots, for each row between it and the centre.
        let slant = if self.is_hexagonal() { (row << magnification) >> 1 } else { 0 };
        let column = ((i64::from(x) + slant) >> magnification) - across / 2;
        (column, row)
    }

    /// The square under a character's top left dot.
    fn square_at(&self, (column, row): ScreenPosition) -> (i64, i64) {
        let (across, down) = self.dots.per_character();
        self.square_under(u32::from(column) * across, u32::from(row) * down)
    }

    /// The top left cell of a square.
    fn cell_of(&self, square: (i64, i64)) -> CellPosition {
        let side = Coord::from(Count::power_of_two(self.zoom.max(0) as u32));
        (&self.center.0 + &side * square.0, &self.center.1 + &side * square.1)
    }

    pub(super) fn cell_at(&self, place: ScreenPosition) -> CellPosition {
        self.cell_of(self.square_at(place))
    }

    /// The square that holds a cell. Floats reach any distance, and are inexact only far outside the
    /// viewport.
    fn square_of(&self, cell: &CellPosition) -> (f64, f64) {
        let squares = |cells: Coord| (cells.to_f64() * 0.5f64.powi(self.zoom.max(0))).floor();
        (squares(&cell.0 - &self.center.0), squares(&cell.1 - &self.center.1))
    }

    pub(super) fn shows(&self, cell: &CellPosition) -> bool {
        let (x, y) = self.square_of(cell);
        let (across, down) = self.size_in_squares();
        let x = if self.is_hexagonal() { x - y / 2.0 } else { x };
        let is_within =
            |at: f64, squares: i64| (0.0..=(squares - 1) as f64).contains(&(at + (squares / 2) as f64));
        is_within(x, across) && is_within(y, down)
    }

    pub(super) fn shows_all(&self, rect: &Rect) -> bool {
        let right = &rect.x + &rect.width - 1;
        let bottom = &rect.y + &rect.height - 1;
        // A hexagonal rule slants the rectangle, so two opposite corners would not be enough.
        let corners = [(&rect.x, &rect.y), (&rect.x, &bottom), (&right, &rect.y), (&right, &bottom)];
        corners.into_iter().all(|(x, y)| self.shows(&(x.clone(), y.clone())))
    }

    /// Moves `dx` strides right and `dy` strides down. A stride is a quarter of the viewport's height.
    pub(super) fn pan(&mut self, dx: i64, dy: i64) {
        let stride = (self.size_in_squares().1 + 3) / 4;
        let slant = if self.is_hexagonal() { dy * stride / 2 } else { 0 };
        self.center = self.cell_of((dx * stride + slant, dy * stride));
    }

    /// Moves so that `cell` is shown at `place`.
    pub(super) fn align(&mut self, cell: &CellPosition, place: ScreenPosition) {
        let there = self.cell_at(place);
        self.center = (&self.center.0 + &cell.0 - there.0, &self.center.1 + &cell.1 - there.1);
    }

    /// Changes the zoom about the cell at `place`, or else about the centre.
    pub(super) fn zoom_to(&mut self, zoom: i32, place: Option<ScreenPosition>) {
        let anchor = place.map(|place| (self.cell_at(place), place));
        self.zoom = zoom.clamp(*ZOOMS.start(), *ZOOMS.end());
        if let Some((cell, place)) = anchor {
            self.align(&cell, place);
        }
    }

    pub(super) fn center_on(&mut self, cell: CellPosition) {
        self.center = cell;
    }

    /// Centres on `rect`, and zooms out from `closest` until all of it is shown.
    pub(super) fn fit(&mut self, rect: &Rect, closest: i32) {
        self.center = rect.center();
        self.zoom = closest;
        while !self.shows_all(rect) && self.zoom < *ZOOMS.end() {
            self.zoom += 1;
        }
    }

    /// Draws the cells as lines of text. The `cursor` is shaded, and the space beyond the edges of a bounded
    /// grid is dotted.
    pub(super) fn draw(&self, pattern: &Pattern, cursor: Option<&CellPosition>) -> Vec<String> {
        let cursor = cursor.map(|cell| self.square_of(cell));
        let [grid_columns, grid_rows] = self.grid_in_squares();
        let overlay = |place: ScreenPosition, character: char| {
            let (x, y) = self.square_at(place);
            let is_cursor = cursor == Some((x as f64, y as f64));
            let is_on_grid = grid_columns.contains(&(x as f64)) && grid_rows.contains(&(y as f64));
            match character {
                ' ' if is_cursor => '░',
                _ if is_cursor => '▓',
                ' ' if !is_on_grid => '·',
                _ => character,
            }
        };
        let mut lines = self.draw_cells(pattern);
        for (row, line) in (0..).zip(&mut lines) {
            *line = (0..)
                .zip(line.chars())
                .map(|(column, character)| overlay((column, row), character))
                .collect();
        }
        lines
    }

    fn draw_cells(&self, pattern: &Pattern) -> Vec<String> {
        let (columns, rows) = self.size;
        let (across, down) = self.dots.per_character();
        let first = self.square_under(0, 0);
        let last = self.square_under(columns * across, rows * down);
        let width = (last.0 - first.0 + 1) as u32;
        let height = (last.1 - first.1 + 1) as u32;
        let (left, top) = self.cell_of(first);
        let map = DensityMap::new(pattern, left, top, self.zoom.max(0) as u32, width, height).ok();
        let is_lit = |x: u32, y: u32| {
            let (x, y) = self.square_under(x, y);
            map.as_ref().is_some_and(|map| map.get((x - first.0) as u32, (y - first.1) as u32) > 0.0)
        };
        self.dots.draw(columns, rows, is_lit)
    }

    /// The columns and the rows of squares that the rule's grid covers.
    fn grid_in_squares(&self) -> [RangeInclusive<f64>; 2] {
        let (width, height) = self.rule.grid_size().unwrap_or_default();
        let (left, right) = cells_along(width).into_inner();
        let (top, bottom) = cells_along(height).into_inner();
        let first = self.square_of(&(left.into(), top.into()));
        let last = self.square_of(&(right.into(), bottom.into()));
        // A side of 0 is infinite.
        let span = |side: u32, first, last| if side == 0 { f64::MIN..=f64::MAX } else { first..=last };
        [span(width, first.0, last.0), span(height, first.1, last.1)]
    }
}

/// The coordinates along one side of a bounded grid, which is centred on the origin.
fn cells_along(side: u32) -> RangeInclusive<i64> {
    let first = -i64::from(side / 2);
    first..=first + i64::from(side) - 1
}
