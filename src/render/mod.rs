//! Pictures of patterns (PNG and SVG), animations (GIF) and plots of population.
//!
//! The cost of a picture follows its pixels, not the cells: zoomed out, a pixel is a node of the
//! pattern's tree. This module needs the `render` feature.

mod animation;
mod canvas;
mod density;
mod layout;
mod picture;
mod plot;
mod theme;

pub use animation::Animation;
pub use density::DensityMap;
pub use picture::Renderer;
pub use plot::Plot;
pub use theme::Theme;

/// Text that stays text inside SVG.
fn escape_xml(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// The opening of an SVG file: its size, its title and its background.
fn svg_header(width: u32, height: u32, title: Option<&str>, theme: Theme) -> String {
    let title = title.map(|title| format!("<title>{}</title>\n", escape_xml(title))).unwrap_or_default();
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\">\n\
         {title}<rect width=\"{width}\" height=\"{height}\" fill=\"{}\"/>\n",
        theme.colors().background
    )
}

/// Encodes pixels of one byte each if there is a `palette`, and of three if not.
fn write_png(
    out: impl std::io::Write,
    width: u32,
    height: u32,
    palette: Option<Vec<u8>>,
    pixels: &[u8],
) -> crate::Result<()> {
    let mut encoder = png::Encoder::new(out, width, height);
    encoder.set_color(if palette.is_some() { png::ColorType::Indexed } else { png::ColorType::Rgb });
    if let Some(palette) = palette {
        encoder.set_palette(palette);
        encoder.set_filter(png::Filter::NoFilter);
    }
    let encode = || {
        let mut writer = encoder.write_header()?;
        writer.write_image_data(pixels)?;
        writer.finish()
    };
    encode().map_err(|error| match error {
        png::EncodingError::IoError(cause) => cause.into(),
        other => std::io::Error::other(other).into(),
    })
}
