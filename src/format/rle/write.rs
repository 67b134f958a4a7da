//! Writes RLE, from the tree's rows of 32 cells in reading order. Dead space costs nothing to skip.

use std::io::Write;

use crate::error::{Error, Result};
use crate::format::notes::write_hash_notes;
use crate::geometry::Rect;
use crate::limits;
use crate::pattern::Pattern;
use crate::rule::Rule;

/// The longest line of runs that the format allows.
const LINE_LENGTH: usize = 70;
/// Finished lines are written out once they fill this many bytes, which keeps the buffer small
/// and the writes few.
const FLUSH_AT: usize = 1 << 16;

pub(crate) fn write(pattern: &Pattern, out: &mut dyn Write) -> Result<()> {
    let rect = pattern.framed_bounds().unwrap_or_default();
    let words = words_in(&rect, pattern)?;

    // Golly honours this line only if it is the first.
    let generation = pattern.generation();
    let rule = pattern.rule();
    if rect.x != 0 || rect.y != 0 || generation != 0 || rule.grid().is_bounded() {
        let generation = if generation == 0 { String::new() } else { format!(" Gen={generation}") };
        writeln!(out, "#CXRLE Pos={},{}{generation}", rect.x, rect.y)?;
    }
    write_hash_notes(pattern, out)?;
    writeln!(out, "{}", header(&rect, rule))?;

    write_runs(words, out)
}

impl Pattern {
    /// The live cells as RLE on one line, as a [file of many](crate::format::Reader::split) has them. The
    /// position, generation and notes are left out, and so is the header if the rule is Life on the plane.
    ///
    /// ```
    /// let blinker = "3o!".parse::<lifeplane::Pattern>()?.shift(5, 5);
    /// assert_eq!(blinker.to_rle_line()?, "3o!");
    /// assert_eq!(blinker.with_rule("B36/S23".parse()?).to_rle_line()?, "x = 3, y = 1, rule = B36/S23 3o!");
    /// # Ok::<(), lifeplane::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the pattern is too large for RLE.
    pub fn to_rle_line(&self) -> Result<String> {
        let rect = self.bounds().unwrap_or_default();
        let mut runs = Vec::new();
        write_runs(words_in(&rect, self)?, &mut runs)?;
        let mut line =
            if self.rule() == Rule::LIFE { String::new() } else { header(&rect, self.rule()) + " " };
        line.extend(runs.into_iter().filter(|&byte| byte != b'\n').map(char::from));
        Ok(line)
    }
}

/// The rows of 32 cells for [`write_runs`]. `rect` must hold every live cell.
fn words_in(rect: &Rect, pattern: &Pattern) -> Result<impl Iterator<Item = (i128, i128, u32)> + use<>> {
    pattern.tree.require_listable(limits::LISTED_CELLS, "RLE")?;
    if rect.width.0.bits().max(rect.height.0.bits()) > 63 {
        return Err(Error::too_large("the pattern is too large for RLE: a side is limited to 2^63 cells"));
    }
    pattern.tree.words(&rect.corner())
}

fn header(rect: &Rect, rule: Rule) -> String {
    format!("x = {}, y = {}, rule = {}", rect.width, rect.height, rule.spelling_for_files())
}

/// Writes the runs and the final `!`. `words` are in reading order, relative to the corner of the
/// header's rectangle.
fn write_runs(words: impl Iterator<Item = (i128, i128, u32)>, out: &mut dyn Write) -> Result<()> {
    let mut text = WrappedRuns { bytes: Vec::new(), line_start: 0 };
    // The live run from `start` to `end` in `row` is held back, because the next word may continue it.
    let mut row = 0;
    let mut start = 0;
    let mut end = 0;
    for (x, y, bits) in words {
        if y as u64 != row {
            text.run(end - start, b'o');
            text.run(y as u64 - row, b'$');
            row = y as u64;
            start = 0;
            end = 0;
        }
        // Bits are set where a live run begins and just past where it ends, so they come in pairs.
        let mut edges = u64::from(bits) ^ (u64::from(bits) << 1);
        while edges != 0 {
            // A leaf can start left of the rectangle, so x may be negative. The sum never is.
            let first = (x as u64).wrapping_add(edges.trailing_zeros().into());
            edges &= edges - 1;
            if first != end {
                text.run(end - start, b'o');
                text.run(first - end, b'b');
                start = first;
            }
            end = (x as u64).wrapping_add(edges.trailing_zeros().into());
            edges &= edges - 1;
        }
        if text.line_start >= FLUSH_AT {
            out.write_all(text.bytes.drain(..text.line_start).as_slice())?;
            text.line_start = 0;
        }
    }
    text.run(end - start, b'o');
    text.run(1, b'!');
    text.bytes.push(b'\n');
    Ok(out.write_all(&text.bytes)?)
}

/// The text of the runs, wrapped into lines without splitting a run.
struct WrappedRuns {
    bytes: Vec<u8>,
    /// The index in `bytes` at which the unfinished line starts.
    line_start: usize,
}

impl WrappedRuns {
    /// Appends a run, or nothing if `length` is 0.
    #[inline]
    fn run(&mut self, length: u64, tag: u8) {
        match length {
            0 => {}
            1..=9 => {
                // A run of 1 has no count. In a soup a branch on that would often be mispredicted, so always
                // write two bytes, and drop the second if the first was the tag.
                let is_single = usize::from(length == 1);
                self.make_room(2 - is_single);
                self.bytes.extend_from_slice(&[[b'0' + length as u8, tag][is_single], tag]);
                self.bytes.truncate(self.bytes.len() - is_single);
            }
            _ => {
                let count = length.to_string();
                self.make_room(count.len() + 1);
                self.bytes.extend(count.bytes().chain([tag]));
            }
        }
    }

    /// Starts a new line unless `length` more bytes fit on this one.
    #[inline]
    fn make_room(&mut self, length: usize) {
        if self.bytes.len() - self.line_start + length > LINE_LENGTH {
            self.bytes.push(b'\n');
            self.line_start = self.bytes.len();
        }
    }
}
