//! Still pictures.

use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::io::Write;

use super::layout::Layout;
use super::theme::{BACKGROUND, GRID, Theme};
use super::{svg_header, write_png};
use crate::error::Result;
use crate::geometry::Rect;
use crate::pattern::Pattern;

/// Draws patterns. By default it fits the cells, or a bounded board, into 1024 x 1024 pixels.
///
/// When there are more cells than pixels, a pixel covers a power of two of them and is shaded by how
/// many are alive. A pixel with any live cell is never faint, and one that stands alone gets a halo.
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
    pub(super) region: Option<Rect>,
    pub(super) size: Option<(u32, u32)>,
    pub(super) cell_size: Option<u32>,
    pub(super) grid: Option<bool>,
    pub(super) theme: Theme,
}

impl Renderer {
    /// The default look.
    pub fn new() -> Self {
        Self::default()
    }

    /// Shows exactly these cells.
    pub fn region(self, region: Rect) -> Self {
        Self { region: Some(region), ..self }
    }

    /// Makes the picture exactly this many pixels, with the cells in the middle.
    pub fn size(self, width: u32, height: u32) -> Self {
        Self { size: Some((width, height)), ..self }
    }

    /// Draws each cell this many pixels a side.
    pub fn cell_size(self, pixels: u32) -> Self {
        Self { cell_size: Some(pixels), ..self }
    }

    /// Turns grid lines on or off. By default cells of 6 pixels or more have them.
    pub fn grid(self, lines: bool) -> Self {
        Self { grid: Some(lines), ..self }
    }

    /// Chooses the light or the dark look.
    pub fn theme(self, theme: Theme) -> Self {
        Self { theme, ..self }
    }

    /// Writes a PNG.
    ///
    /// # Errors
    /// If the write fails, or a side is 0 or above [`PICTURE_SIDE`](crate::limits::PICTURE_SIDE).
    pub fn write_png(&self, pattern: &Pattern, out: impl Write) -> Result<()> {
        let layout = Layout::new(self, pattern, pattern.bounds())?;
        let map = layout.densities(pattern, (0, 0));
        let pixels = layout.pixels(&layout.shades(&map, map.peak()), (0, 0));
        write_png(out, layout.width, layout.height, Some(self.theme.palette()), &pixels)
    }

    /// Writes an SVG of the same picture, titled with the pattern's name.
    ///
    /// # Errors
    /// As [`write_png`](Self::write_png).
    pub fn write_svg(&self, pattern: &Pattern, mut out: impl Write) -> Result<()> {
        let layout = Layout::new(self, pattern, pattern.bounds())?;
        let Layout { dot, width, height, .. } = layout;
        let map = layout.densities(pattern, (0, 0));
        // One path for each colour, with a rectangle for each run of dots.
        let mut paths: BTreeMap<u8, String> = BTreeMap::new();
        let mut rectangle = |entry: u8, x: u32, y: u32, width: u32, height: u32| {
            let _ = write!(paths.entry(entry).or_default(), "M{x} {y}h{width}v{height}h-{width}z");
        };
        for (row, shades) in (0..height.div_ceil(dot)).zip(layout.shades(&map, map.peak())) {
            let mut x = 0;
            for run in shades[..width.div_ceil(dot) as usize].chunk_by(|a, b| a == b) {
                if run[0] != BACKGROUND {
                    rectangle(run[0], x, row * dot, run.len() as u32 * dot, dot);
                }
                x += run.len() as u32 * dot;
            }
        }
        if layout.has_grid {
            (dot - 1..width).step_by(dot as usize).for_each(|x| rectangle(GRID, x, 0, 1, height));
            (dot - 1..height).step_by(dot as usize).for_each(|y| rectangle(GRID, 0, y, width, 1));
        }
        out.write_all(svg_header(width, height, pattern.name(), self.theme).as_bytes())?;
        // In reverse, so that the grid lies on top.
        for (&entry, path) in paths.iter().rev() {
            writeln!(
                out,
                "<path fill=\"{}\" shape-rendering=\"crispEdges\" d=\"{path}\"/>",
                self.theme.color(entry)
            )?;
        }
        Ok(writeln!(out, "</svg>")?)
    }
}
