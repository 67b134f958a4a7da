//! Writes every cell of a rectangle, row by row, as plaintext, JSON and CSV do.

use std::io::Write;

use crate::error::Result;
use crate::geometry::Rect;
use crate::pattern::Pattern;

/// A longer row is written in pieces.
const PIECE: usize = 1 << 16;

pub(super) struct RowStyle {
    /// For a dead cell and a live one.
    pub(super) cells: [u8; 2],
    pub(super) has_commas: bool,
    pub(super) between_rows: &'static str,
}

/// `rect` is the pattern's array rectangle. Nothing is written before the first row or after the last.
pub(super) fn write_rows(
    pattern: &Pattern,
    rect: &Rect,
    style: &RowStyle,
    out: &mut dyn Write,
) -> Result<()> {
    let (width, height, cells) = pattern.array_cells(rect)?;
    let (mut cells, mut text) = (cells.peekable(), Vec::new());
    let stride = 1 + usize::from(style.has_commas);
    let blank = [style.cells[0], b','][..stride].repeat(width.min(PIECE));
    for y in 0..height {
        out.write_all(if y == 0 { b"" } else { style.between_rows.as_bytes() })?;
        for start in (0..width).step_by(PIECE) {
            let end = width.min(start + PIECE);
            let last_comma = usize::from(style.has_commas && end == width);
            blank[..stride * (end - start) - last_comma].clone_into(&mut text);
            while let Some((x, _)) = cells.next_if(|&(x, row)| row == y && x < end) {
                text[stride * (x - start)] = style.cells[1];
            }
            out.write_all(&text)?;
        }
    }
    Ok(())
}
