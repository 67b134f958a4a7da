//! Maps between the characters of the terminal and the pixels of a [`Camera`].
//!
//! A character shows several *dots* (see [`crate::dots`]), and each dot is one pixel. It is lit if any cell
//! under it is alive.

use lifeplane::render::{Camera, View};
use lifeplane::{Coord, Pattern, Rect, Rule};

use crate::dots::DotStyle;

/// The most columns or rows that are drawn. It is far above any real terminal, and bounds the work for one
/// that reports an absurd size.
const MAX_CHARACTERS: u32 = 2048;

/// The x and y of a cell.
pub(super) type CellPosition = (Coord, Coord);
/// A column and a row of the terminal.
pub(super) type ScreenPosition = (u16, u16);

/// The part of the plane that the terminal shows.
pub(super) struct Viewport {
    pub(super) camera: Camera,
    /// The columns and rows of characters that show cells.
    size: (u32, u32),
    dots: DotStyle,
}

impl Viewport {
    pub(super) fn new(dots: DotStyle, rule: Rule) -> Self {
        Self { camera: Camera::new(rule, 0, 0), size: (0, 0), dots }
    }

    pub(super) fn resize(&mut self, columns: u32, rows: u32) {
        self.size = (columns.min(MAX_CHARACTERS), rows.min(MAX_CHARACTERS));
        let (across, down) = self.dots.per_character();
        self.camera.resize(self.size.0 * across, self.size.1 * down);
    }

    pub(super) fn size(&self) -> (u32, u32) {
        self.size
    }

    pub(super) fn toggle_dot_style(&mut self) {
        self.dots = if self.dots == DotStyle::Braille { DotStyle::HalfBlocks } else { DotStyle::Braille };
        self.resize(self.size.0, self.size.1);
    }

    /// The furthest zoom at which every cell fills whole characters, so that the mouse can point at it.
    fn max_drawing_zoom(&self) -> i32 {
        -(self.dots.per_character().1.ilog2() as i32)
    }

    pub(super) fn is_close_enough_to_draw(&self) -> bool {
        self.camera.zoom() <= self.max_drawing_zoom()
    }

    pub(super) fn zoom_in_to_draw(&mut self) {
        self.camera.zoom_to(self.camera.zoom().min(self.max_drawing_zoom()), None);
    }

    pub(super) fn shows(&self, (x, y): &CellPosition) -> bool {
        self.camera.shows(&Rect::new(x, y, 1, 1))
    }

    /// Centres on `cell` if it is out of sight.
    pub(super) fn reveal(&mut self, cell: &CellPosition) {
        if !self.shows(cell) {
            self.camera.center_on(cell.clone());
        }
    }

    /// The top left dot of a character.
    pub(super) fn pixel_at(&self, (column, row): ScreenPosition) -> (u32, u32) {
        let (across, down) = self.dots.per_character();
        (u32::from(column) * across, u32::from(row) * down)
    }

    pub(super) fn cell_at(&self, place: ScreenPosition) -> CellPosition {
        self.camera.cell_at(self.pixel_at(place))
    }

    /// Draws the cells as lines of text, with the space beyond the edges of a bounded grid dotted. The cells
    /// of `overlay` are shaded, or drawn like any others if they are too small for that.
    pub(super) fn draw(&self, pattern: &Pattern, overlay: Option<&Pattern>) -> Vec<String> {
        let board = self.camera.view(pattern).ok();
        let overlay = overlay.and_then(|cells| self.camera.view(cells).ok());
        let is_alive = |view: &Option<View>, x, y| view.as_ref().is_some_and(|view| view.is_alive(x, y));
        let is_shaded = self.is_close_enough_to_draw();
        let decorated = |place: ScreenPosition, character: char| {
            let (x, y) = self.pixel_at(place);
            let is_overlaid = is_shaded && is_alive(&overlay, x, y);
            match character {
                ' ' if is_overlaid => '░',
                _ if is_overlaid => '▓',
                ' ' if board.as_ref().is_some_and(|view| view.is_outside(x, y)) => '·',
                _ => character,
            }
        };
        let is_lit = |x, y| is_alive(&board, x, y) || (!is_shaded && is_alive(&overlay, x, y));
        let lines = self.dots.draw(self.size.0, self.size.1, is_lit);
        let decorated_line = |(row, line): (u16, String)| {
            (0..).zip(line.chars()).map(|(column, character)| decorated((column, row), character)).collect()
        };
        (0..).zip(lines).map(decorated_line).collect()
    }
}
