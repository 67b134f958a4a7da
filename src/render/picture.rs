//! [`Renderer`]: the settings of a picture, and the writing of still ones.

use std::io::Write;

use super::ash::AshFinder;
use super::lattice::Lattice;
use super::layout::{Framing, PictureLayout};
use super::theme::Theme;
use super::view::View;
use crate::error::Result;
use crate::geometry::Rect;
use crate::pattern::Pattern;
use crate::system::Control;
use crate::universe::Options;

/// Draws patterns. By default it fits the cells, or a bounded board, into 1024 x 1024 pixels.
///
/// When there are more cells than pixels, a pixel covers a power of two of them and is shaded by how
/// many are alive. A pixel with any live cell is never faint, and one that stands alone gets a halo.
/// Under a hexagonal rule the cells are hexagons.
///
/// ```
/// use lifeplane::{Pattern, render::{Renderer, Theme}};
///
/// let glider: Pattern = "bo$2bo$3o!".parse()?;
/// let mut png = Vec::new();
/// Renderer::new().cell_size(16).theme(Theme::Dark).write_png(&glider, &mut png)?;
/// assert!(png.starts_with(b"\x89PNG"));
/// # Ok::<(), lifeplane::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Renderer {
    pub(super) framing: Framing,
    pub(super) frames_ash: bool,
    pub(super) trail: Pattern,
    pub(super) control: Option<Control>,
    pub(super) theme: Theme,
}

impl Renderer {
    /// The default look.
    pub fn new() -> Self {
        Self::default()
    }

    /// Shows exactly these cells.
    pub fn region(self, region: Rect) -> Self {
        Self { framing: Framing { region: Some(region), ..self.framing }, ..self }
    }

    /// Makes the picture exactly this many pixels, with the cells in the middle.
    pub fn size(self, width: u32, height: u32) -> Self {
        Self { framing: Framing { size: Some((width, height)), ..self.framing }, ..self }
    }

    /// Draws each cell this many pixels a side.
    pub fn cell_size(self, pixels: u32) -> Self {
        Self { framing: Framing { cell_size: Some(pixels), ..self.framing }, ..self }
    }

    /// Turns grid lines on or off. By default cells of 6 pixels or more have them.
    pub fn grid(self, lines: bool) -> Self {
        Self { framing: Framing { grid: Some(lines), ..self.framing }, ..self }
    }

    /// Chooses the light or the dark look.
    pub fn theme(self, theme: Theme) -> Self {
        Self { theme, ..self }
    }

    /// Fits the picture to what stays, and leaves out of the frame the ships that are flying away from it.
    /// It knows ships of up to 300 cells and period 100, among at most
    /// [`SURVEYED_CELLS`](crate::limits::SURVEYED_CELLS).
    ///
    /// ```
    /// use lifeplane::{Pattern, Universe, render::Renderer};
    ///
    /// let mut life = Universe::new("b2o$2o$bo!".parse::<Pattern>()?);
    /// life.advance(1_000_000)?;
    /// Renderer::new().ash(true).write_png(&life.to_pattern(), Vec::new())?;
    /// # Ok::<(), lifeplane::Error>(())
    /// ```
    pub fn ash(self, frames_ash: bool) -> Self {
        Self { frames_ash, ..self }
    }

    /// Writes the generation in a strip below the cells.
    ///
    /// ```
    /// use lifeplane::{Pattern, render::Renderer};
    ///
    /// let mut svg = Vec::new();
    /// Renderer::new().counter(true).write_svg(&"3o!".parse::<Pattern>()?.with_generation(7), &mut svg)?;
    /// assert!(String::from_utf8_lossy(&svg).contains("generation 7"));
    /// # Ok::<(), lifeplane::Error>(())
    /// ```
    pub fn counter(self, has_counter: bool) -> Self {
        Self { framing: Framing { has_counter, ..self.framing }, ..self }
    }

    /// Tints these cells wherever they are not alive, to show where a pattern has been.
    ///
    /// ```
    /// use lifeplane::{Pattern, Universe, render::Renderer};
    ///
    /// let mut life = Universe::new("bo$2bo$3o!".parse::<Pattern>()?);
    /// let trail = life.advance_with_trail(40)?;
    /// Renderer::new().trail(trail).write_png(&life.to_pattern(), Vec::new())?;
    /// # Ok::<(), lifeplane::Error>(())
    /// ```
    pub fn trail(self, trail: Pattern) -> Self {
        Self { trail, ..self }
    }

    /// Draws within the memory limit of `options`, and stops at its cancel token. Without this, an
    /// animation obeys those of its universe.
    ///
    /// ```
    /// use lifeplane::{ErrorKind, Options, Pattern, render::Renderer};
    ///
    /// let poster = Renderer::new().size(9000, 9000).cell_size(1).options(&Options::new().memory(8 << 20));
    /// assert_eq!(poster.write_png(&Pattern::new(), Vec::new()).unwrap_err().kind(), ErrorKind::OutOfMemory);
    /// ```
    pub fn options(self, options: &Options) -> Self {
        Self { control: Some(options.control.for_new_job()), ..self }
    }

    /// Writes a PNG.
    ///
    /// # Errors
    /// If the write fails, a side is 0 or above [`PICTURE_SIDE`](crate::limits::PICTURE_SIDE), the picture
    /// does not fit in memory, or it is cancelled.
    pub fn write_png(&self, pattern: &Pattern, out: impl Write) -> Result<()> {
        self.view(pattern)?.write_png(self.theme, out)
    }

    /// Writes an SVG of the same picture, titled with the pattern's name.
    ///
    /// # Errors
    /// As [`write_png`](Self::write_png).
    pub fn write_svg(&self, pattern: &Pattern, out: impl Write) -> Result<()> {
        self.view(pattern)?.write_svg(self.theme, out)
    }

    /// The picture that [`write_png`](Self::write_png) would encode. It knows which region it covers.
    ///
    /// # Errors
    /// As [`write_png`](Self::write_png).
    pub fn view(&self, pattern: &Pattern) -> Result<View> {
        let control = self.control.clone().unwrap_or_default();
        let subject = self.subject(pattern, &mut AshFinder::default(), &control)?;
        let layout = PictureLayout::new(&self.framing, pattern, subject)?;
        View::new(layout, pattern, &self.trail, control)
    }

    /// The upright rectangle that the picture must hold. It is `None` if the cells to show are fixed, or
    /// nothing is alive.
    pub(super) fn subject(
        &self,
        cells: &Pattern,
        ash: &mut AshFinder,
        control: &Control,
    ) -> Result<Option<Rect>> {
        if self.framing.fixed_cells(cells).is_some() {
            return Ok(None);
        }
        let lattice = Lattice::of(cells.rule());
        if self.frames_ash
            && let Some(ash) = ash.bounds(cells, control)?
        {
            return Ok(lattice.bounds(&cells.crop(&ash)));
        }
        Ok([cells, &self.trail]
            .into_iter()
            .filter_map(|shown| lattice.bounds(shown))
            .reduce(|a, b| a.union(&b)))
    }
}
