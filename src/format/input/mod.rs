//! Cleans up the input for all parsers, so that a pattern can be read just as it was saved or pasted.
//!
//! [`blocks`] undoes gzip, [`mod@decode`] turns bytes into text, and [`mod@detect`] splits the
//! text into a [`Source`]:
//!
//! ```text
//! Here is a glider.      preamble: titles and comments
//! .O.                    body: the header, if there is one, and the cells
//! ..O
//! OOO
//! Enjoy!                 footer: text below a picture or a grid
//! ```
//!
//! Parsers work on slices of that one text, and never count lines. When there is an error, [`Source::locate`]
//! works out its line and column from the address of the slice.

mod blocks;
mod decode;
mod detect;
mod line_kind;
mod size_line;
mod words;
mod wrapping;

pub(super) use blocks::BlockReader;
pub(super) use decode::{decode, is_utf16_or_32};
pub(super) use detect::{InputFormat, block_source, detect, second_pattern};
pub(super) use line_kind::{LEADING_LINES, LineKind, classify, is_comment};
pub(super) use words::{cell_state, field_state, fields, is_position, is_value, mark};
pub(super) use wrapping::unwrapped;

use crate::error::{Error, quoted};

/// A text, split into the pattern's body and what surrounds it. All the parts are slices of `whole`.
#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    /// The whole input, or one block of a streamed input.
    whole: &'a str,
    /// The number of lines of the input that came before `whole`.
    lines_before: usize,
    /// The comments and titles above the body.
    preamble: &'a str,
    /// The header, if there is one, and the cells.
    pub(super) body: &'a str,
    /// Text below the last row of a grid or a picture.
    footer: &'a str,
}

impl<'a> Source<'a> {
    /// A whole text that is all body.
    pub(super) fn plain(text: &'a str) -> Self {
        Self { whole: text, lines_before: 0, preamble: "", body: text, footer: "" }
    }

    /// Whether the body could go on in a following block: it runs to the end of this text, and is not inside
    /// a quote or a code fence.
    pub(super) fn is_open_ended(&self) -> bool {
        let is_quoted = self.whole.trim_start().starts_with(['"', '\'', '`']);
        !is_quoted && self.preamble.len() + self.body.len() == self.whole.len()
    }

    /// The number of lines of the input up to the end of this text.
    pub(super) fn lines_so_far(&self) -> usize {
        self.lines_before + line_breaks(self.whole)
    }

    /// The lines before the body, without indentation.
    pub(super) fn preamble(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        lines(self.preamble).map(str::trim_ascii)
    }

    /// The lines before and after the body.
    pub(super) fn surrounding_lines(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.preamble().chain(lines(self.footer).map(str::trim_ascii))
    }

    /// The body's lines that are not blank, without indentation.
    pub(super) fn nonblank_lines(&self) -> impl Iterator<Item = &'a str> + Clone + use<'a> {
        lines(self.body).map(str::trim_ascii).filter(|line| !line.is_empty())
    }

    /// The place just after the body's last visible character, for an error about something
    /// missing at the end.
    pub(super) fn end(&self) -> &'a str {
        &self.body[self.body.trim_ascii_end().len()..]
    }

    /// The text from the start of `part` up to a closing quote or the end of its line.
    pub(super) fn quoted_value(&self, part: &str) -> &'a str {
        self.whole[offset_in(self.whole, part)..].split(['"', '\'', '\n', '\r']).next().unwrap_or_default()
    }

    /// Gives `error` the line and column at which `part`, a slice of this text, begins.
    pub(super) fn locate(&self, part: &str, error: Error) -> Error {
        let before = self.whole.get(..offset_in(self.whole, part)).unwrap_or_default();
        let line_start = before.rfind(['\n', '\r']).map_or(0, |at| at + 1);
        error.at(self.lines_before + line_breaks(before) + 1, before[line_start..].chars().count() + 1)
    }

    /// An error of invalid input at `part`, a slice of this text.
    pub(super) fn invalid(&self, part: &str, message: impl Into<String>) -> Error {
        self.locate(part, Error::invalid(message))
    }

    /// The error for the first character of `rest`, which does not belong in `context`, such as
    /// "a row of cells".
    pub(super) fn unexpected(&self, rest: &str, context: &str) -> Error {
        let character: String = rest.chars().take(1).collect();
        self.invalid(rest, format!("unexpected {} in {context}", quoted(&character)))
    }
}

/// Counts the line breaks, each of which is LF, CRLF or a lone CR.
fn line_breaks(text: &str) -> usize {
    let bytes = text.as_bytes();
    let lone_returns = memchr::memchr_iter(b'\r', bytes).filter(|&at| bytes.get(at + 1) != Some(&b'\n'));
    memchr::memchr_iter(b'\n', bytes).count() + lone_returns.count()
}

/// The offset in `text` at which `part` begins. `part` must be a slice of `text`.
fn offset_in(text: &str, part: &str) -> usize {
    part.as_ptr().addr().wrapping_sub(text.as_ptr().addr())
}

/// Splits `text` at LF, CRLF or CR, and strips each line of an email's `>` marks and of trailing spaces.
pub(super) fn lines(mut text: &str) -> impl Iterator<Item = &str> + Clone {
    std::iter::from_fn(move || {
        if text.is_empty() {
            return None;
        }
        let line_end = memchr::memchr2(b'\n', b'\r', text.as_bytes()).unwrap_or(text.len());
        let (line, rest) = text.split_at(line_end);
        // Two CRs before an LF come from converting line ends twice.
        let ending = ["\r\r\n", "\r\n"].iter().find(|ending| rest.starts_with(**ending));
        text = &rest[ending.map_or(1, |ending| ending.len()).min(rest.len())..];
        Some(without_email_quotes(line).trim_end_matches(' '))
    })
}

fn without_email_quotes(mut line: &str) -> &str {
    while let Some(rest) = line.trim_ascii_start().strip_prefix('>') {
        line = rest;
    }
    line
}

/// The rest of `text`, if it starts with `prefix` in upper or lower case.
pub(super) fn after_prefix<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix).then_some(rest)
}
