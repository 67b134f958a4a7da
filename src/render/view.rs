//! [`View`]: a still picture that is shaded, but not yet encoded.

use std::fmt;
use std::io::Write;

use super::counter::CounterStrip;
use super::encode::{ENCODER_BYTES, write_png};
use super::layout::{CameraOffset, PictureLayout};
use super::memory::require_memory;
use super::raster::Raster;
use super::shades::{Shader, Shades};
use super::svg::write_svg;
use super::theme::{FAINTEST, GRID, Theme};
use crate::error::Result;
use crate::geometry::Rect;
use crate::pattern::Pattern;
use crate::system::Control;

/// A still picture from a [`Renderer`](super::Renderer) or a [`Camera`](super::Camera). Encode it, or read
/// its pixels.
///
/// ```
/// use lifeplane::{Pattern, Rect, render::{Renderer, Theme}};
///
/// let view = Renderer::new().cell_size(1).view(&"3o!".parse::<Pattern>()?)?;
/// assert_eq!(view.region(), Rect::new(-1, -1, 5, 3));
/// assert!(view.is_alive(1, 1) && !view.is_alive(0, 0));
/// view.write_png(Theme::Dark, Vec::new())?;
/// # Ok::<(), lifeplane::Error>(())
/// ```
pub struct View {
    layout: PictureLayout,
    shades: Shades,
    counter: CounterStrip,
    title: Option<String>,
    control: Control,
}

impl View {
    pub(super) fn new(
        layout: PictureLayout,
        pattern: &Pattern,
        trail: &Pattern,
        control: Control,
    ) -> Result<Self> {
        let shader = Shader::new(&layout, &control);
        require_memory(&control, shader.bytes() + ENCODER_BYTES, pattern)?;
        let shades = shader.shade(pattern, trail, CameraOffset::default(), shader.peak(pattern)?)?;
        let counter = CounterStrip::new(&pattern.generation(), &pattern.generation(), layout.width);
        Ok(Self { layout, shades, counter, title: pattern.name().map(str::to_owned), control })
    }

    /// The smallest rectangle around the cells that it covers, dead or alive.
    pub fn region(&self) -> Rect {
        self.layout.region()
    }

    /// Whether any live cell is under the pixel that is `x` across and `y` down.
    pub fn is_alive(&self, x: u32, y: u32) -> bool {
        self.shade_under(x, y).is_some_and(|shade| shade >= FAINTEST)
    }

    /// Whether a pixel is marked as outside the board, as a camera marks those beyond a bounded grid's edges.
    pub fn is_outside(&self, x: u32, y: u32) -> bool {
        self.shade_under(x, y) == Some(GRID)
    }

    fn shade_under(&self, x: u32, y: u32) -> Option<u8> {
        (x < self.layout.width && y < self.layout.field_height).then(|| {
            let (column, row) = self.layout.dot_under(x as i32, y as i32);
            self.shades.get(column, row)
        })
    }

    /// Writes a PNG.
    ///
    /// # Errors
    /// If the write fails or is cancelled.
    pub fn write_png(&self, theme: Theme, out: impl Write) -> Result<()> {
        let raster = self.raster();
        write_png(out, (self.layout.width, self.layout.height), Some(theme.palette()), |y, row| {
            raster.fill(y, row);
            self.control.require_not_cancelled()
        })
    }

    /// Writes an SVG, titled with the pattern's name.
    ///
    /// # Errors
    /// If the write fails or is cancelled.
    pub fn write_svg(&self, theme: Theme, out: impl Write) -> Result<()> {
        write_svg(&self.raster(), self.title.as_deref(), theme, &self.control, out)
    }

    fn raster(&self) -> Raster<'_> {
        let Self { layout, shades, counter, .. } = self;
        Raster { layout, shades, counter, camera: CameraOffset::default() }
    }
}

impl fmt::Debug for View {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("View").field("region", &self.region()).finish_non_exhaustive()
    }
}
