//! Writes a picture's dots as SVG paths, with one outline for each run of equal dots in a row.

use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::io::Write;

use super::canvas::{Anchor, svg_label};
use super::counter;
use super::encode::svg_header;
use super::lattice::Lattice;
use super::layout::PictureLayout;
use super::raster::Raster;
use super::theme::{BACKGROUND, GRID, Theme};
use crate::error::Result;
use crate::system::Control;

/// A path is ended once it has this many bytes, far below the 10 MB at which libxml2 refuses an attribute.
const LONGEST_PATH: usize = 1 << 14;
/// Hexagons narrower than this many pixels are drawn as rectangles, since their shape would not show.
const SMALLEST_HEXAGON: u32 = 3;

pub(super) fn write_svg(
    raster: &Raster<'_>,
    title: Option<&str>,
    theme: Theme,
    control: &Control,
    mut out: impl Write,
) -> Result<()> {
    let layout = raster.layout;
    let PictureLayout { dot, pitch, width, height, field_height, .. } = *layout;
    out.write_all(svg_header(width, height, title, theme).as_bytes())?;
    let is_hexagonal = layout.lattice == Lattice::Hexagonal;
    let hexagon = (is_hexagonal && dot >= SMALLEST_HEXAGON).then(|| Hexagon::of(layout));
    let mut paths = Paths { open: BTreeMap::new(), theme, is_crisp: hexagon.is_none(), out };
    for (row, shades) in (0..field_height.div_ceil(pitch)).zip(raster.shades.rows()) {
        control.require_not_cancelled()?;
        let shift = if is_hexagonal && row % 2 == 1 { dot / 2 } else { 0 };
        let mut x = -(shift as i32);
        let y = row * pitch;
        for run in shades[..(width + shift).div_ceil(dot) as usize].chunk_by(|a, b| a == b) {
            let length = run.len() as u32 * dot;
            if run[0] != BACKGROUND {
                let outline = match &hexagon {
                    Some(hexagon) => hexagon.row(x, y, run.len()),
                    None => rectangle(x, y, length, pitch),
                };
                paths.add(run[0], outline)?;
            }
            x += length as i32;
        }
    }
    paths.end_all()?;
    if layout.has_grid {
        match &hexagon {
            Some(hexagon) => paths.out.write_all(hexagon.grid(layout, theme).as_bytes())?,
            None => add_square_grid(layout, &mut paths)?,
        }
    }
    let mut out = paths.out;
    if height > field_height {
        // The strip is painted over any dots that reach into it.
        let strip = counter::HEIGHT;
        let background = theme.colors().background;
        writeln!(
            out,
            "<rect y=\"{field_height}\" width=\"{width}\" height=\"{strip}\" fill=\"{background}\"/>"
        )?;
        let at = (counter::INDENT as f32, (field_height + strip / 2) as f32);
        out.write_all(svg_label(&raster.counter.text, at, Anchor::Start, theme).as_bytes())?;
    }
    Ok(writeln!(out, "</svg>")?)
}

fn rectangle(x: i32, y: u32, width: u32, height: u32) -> String {
    format!("M{x} {y}h{width}v{height}h-{width}z")
}

fn add_square_grid(layout: &PictureLayout, paths: &mut Paths<impl Write>) -> Result<()> {
    let PictureLayout { dot, width, field_height, .. } = *layout;
    for x in (dot - 1..width).step_by(dot as usize) {
        paths.add(GRID, rectangle(x as i32, 0, 1, field_height))?;
    }
    for y in (dot - 1..field_height).step_by(dot as usize) {
        paths.add(GRID, rectangle(0, y, width, 1))?;
    }
    paths.end_all()
}

/// Gathers outlines into one open path for each palette entry.
struct Paths<W> {
    open: BTreeMap<u8, String>,
    theme: Theme,
    /// Whether anti-aliasing is turned off. It would leave seams between rectangles.
    is_crisp: bool,
    out: W,
}

impl<W: Write> Paths<W> {
    fn add(&mut self, entry: u8, shape: String) -> Result<()> {
        let path = self.open.entry(entry).or_default();
        *path += &shape;
        if path.len() >= LONGEST_PATH { self.end(entry) } else { Ok(()) }
    }

    fn end(&mut self, entry: u8) -> Result<()> {
        let path = self.open.remove(&entry).unwrap_or_default();
        let color = self.theme.color(entry);
        let style = if self.is_crisp { " shape-rendering=\"crispEdges\"" } else { "" };
        Ok(writeln!(self.out, "<path fill=\"{color}\"{style} d=\"{path}\"/>")?)
    }

    fn end_all(&mut self) -> Result<()> {
        while let Some((&entry, _)) = self.open.last_key_value() {
            self.end(entry)?;
        }
        Ok(())
    }
}

/// A hexagon with a corner at the top. Two sides are vertical, and its tips reach into the next rows.
struct Hexagon {
    half_width: f32,
    /// The length of a vertical side.
    side: f32,
    /// How far the top corner rises above the sides.
    tip: f32,
}

impl Hexagon {
    fn of(layout: &PictureLayout) -> Self {
        // A regular hexagon's tip is a third of the pitch. Rounding to a quarter of a pixel keeps the numbers
        // short.
        let tip = (layout.pitch as f32 * 4.0 / 3.0).round() / 4.0;
        Self { half_width: layout.dot as f32 / 2.0, side: layout.pitch as f32 - tip, tip }
    }

    /// The outline of `count` hexagons in a row, whose first dot starts at (`x`, `y`).
    fn row(&self, x: i32, y: u32, count: usize) -> String {
        let Self { half_width, side, tip } = self;
        let mut outline = format!("M{x} {}l", y as f32 + tip / 2.0);
        outline += &format!("{half_width}-{tip} {half_width} {tip} ").repeat(count);
        let _ = write!(outline, "0 {side}");
        outline + &format!("-{half_width} {tip}-{half_width}-{tip}").repeat(count) + "z"
    }

    /// The grid lines around every hexagon, as a repeating SVG pattern.
    fn grid(&self, layout: &PictureLayout, theme: Theme) -> String {
        let PictureLayout { dot, pitch, width, field_height, .. } = layout;
        let color = theme.colors().grid;
        // The name holds all that defines the pattern, so it does no harm if pictures on one page share it.
        let name = format!("hexagons-{dot}-{}", &color.to_string()[1..]);
        let outline = self.row(0, 0, 1) + &self.row(0, 2 * pitch, 1);
        let side = self.side;
        let link = format!("M{} {}v{side}", self.half_width, *pitch as f32 + self.tip / 2.0);
        format!(
            "<pattern id=\"{name}\" width=\"{dot}\" height=\"{}\" patternUnits=\"userSpaceOnUse\">\
             <path fill=\"none\" stroke=\"{color}\" d=\"{outline}{link}\"/></pattern>\n\
             <rect width=\"{width}\" height=\"{field_height}\" fill=\"url(#{name})\"/>\n",
            2 * pitch
        )
    }
}
