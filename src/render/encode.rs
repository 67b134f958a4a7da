//! The PNG and SVG encoding that pictures and plots share.

use std::io::{self, Write};

use super::theme::Theme;
use crate::error::{Error, Result};

/// An estimate of the memory that a PNG or GIF encoder uses for its own tables and buffers.
pub(super) const ENCODER_BYTES: usize = 1 << 19;
/// An SVG's title is cut to this many characters, because a pattern's file can give a name of any length.
const MAX_SVG_TITLE: usize = 1000;
/// The size of the PNG encoder's buffer for compressed data. Each time it fills, a chunk is written.
const PNG_CHUNK_BYTES: usize = 1 << 16;

/// Escapes the characters that XML would read as markup.
pub(super) fn escape_xml(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// Cuts a title to so many `characters`, and adds "..." if it was longer.
pub(super) fn shortened(title: &str, characters: usize) -> String {
    title.char_indices().nth(characters).map_or(title.into(), |(end, _)| format!("{}...", &title[..end]))
}

/// The opening of an SVG file: its size, its title and its background.
pub(super) fn svg_header(width: u32, height: u32, title: Option<&str>, theme: Theme) -> String {
    let title =
        title.map(|title| format!("<title>{}</title>\n", escape_xml(&shortened(title, MAX_SVG_TITLE))));
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\">\n\
         {}<rect width=\"{width}\" height=\"{height}\" fill=\"{}\"/>\n",
        title.unwrap_or_default(),
        theme.colors().background
    )
}

/// Encodes the rows that `fill` gives, one at a time. A pixel is one byte if there is a `palette`, and
/// three if not.
pub(super) fn write_png(
    out: impl Write,
    (width, height): (u32, u32),
    palette: Option<Vec<u8>>,
    mut fill: impl FnMut(u32, &mut [u8]) -> Result<()>,
) -> Result<()> {
    let mut row = vec![0; width as usize * if palette.is_some() { 1 } else { 3 }];
    let mut encoder = png::Encoder::new(out, width, height);
    encoder.set_color(if palette.is_some() { png::ColorType::Indexed } else { png::ColorType::Rgb });
    if let Some(palette) = palette {
        encoder.set_palette(palette);
        encoder.set_filter(png::Filter::NoFilter);
    }
    let mut writer = encoder.write_header().map_err(png_error)?;
    let mut stream = writer.stream_writer_with_size(PNG_CHUNK_BYTES).map_err(png_error)?;
    for y in 0..height {
        fill(y, &mut row)?;
        stream.write_all(&row)?;
    }
    stream.finish().map_err(png_error)?;
    writer.finish().map_err(png_error)
}

fn png_error(error: png::EncodingError) -> Error {
    match error {
        png::EncodingError::IoError(cause) => cause.into(),
        other => io::Error::other(other).into(),
    }
}
