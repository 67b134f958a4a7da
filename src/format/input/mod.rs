//! The one clean-up stage in front of all readers.
//!
//! `blocks` undoes gzip, `decode` turns bytes into text, and `detect` finds the pattern in it: past titles,
//! inside fences and quotes. Readers then work on slices of the one text, so the line and column of a
//! fault are found only when there is one, from the slice's address.

mod blocks;
mod decode;
mod detect;
mod line_kind;
mod size_line;
mod words;

pub(super) use blocks::Blocks;
pub(super) use decode::{decode, is_wide};
pub(super) use detect::{Kind, detect, further_block, second_pattern};
pub(super) use line_kind::is_comment;
pub(super) use words::{cell_state, fields, is_position, is_value, mark, state};

use crate::error::{Error, quoted};

/// A text, split where its cells begin.
#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    whole: &'a str,
    /// The lines of the input that came before `whole`.
    lines_before: usize,
    /// Comments and titles.
    preamble: &'a str,
    pub(super) body: &'a str,
    /// Text below the last row of a grid or a picture.
    footer: &'a str,
}

impl<'a> Source<'a> {
    fn all_of(whole: &'a str) -> Self {
        Self { whole, lines_before: 0, preamble: "", body: whole, footer: "" }
    }

    /// Whether no quote or fence is open, so that the body would go on in a further block.
    pub(super) fn is_open_ended(&self) -> bool {
        let is_quoted = self.whole.trim_start().starts_with(['"', '\'', '`']);
        !is_quoted && self.preamble.len() + self.body.len() == self.whole.len()
    }

    /// The lines of the input up to the end of this text.
    pub(super) fn lines_so_far(&self) -> usize {
        self.lines_before + line_breaks(self.whole)
    }

    /// The lines before the body, without indentation.
    pub(super) fn preamble(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        lines(self.preamble).map(str::trim_ascii)
    }

    /// The lines before and after the body.
    pub(super) fn margins(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.preamble().chain(lines(self.footer).map(str::trim_ascii))
    }

    /// The body's lines that are not blank, without indentation.
    pub(super) fn filled_lines(&self) -> impl Iterator<Item = &'a str> + Clone + use<'a> {
        lines(self.body).map(str::trim_ascii).filter(|line| !line.is_empty())
    }

    /// The place just after the body's last character.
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

    pub(super) fn invalid(&self, part: &str, message: impl Into<String>) -> Error {
        self.locate(part, Error::invalid(message))
    }

    /// The first character of `rest` does not belong in a `context`.
    pub(super) fn stray(&self, rest: &str, context: &str) -> Error {
        let character: String = rest.chars().take(1).collect();
        self.invalid(rest, format!("unexpected {} in {context}", quoted(&character)))
    }
}

fn line_breaks(text: &str) -> usize {
    let bytes = text.as_bytes();
    let lone_returns = memchr::memchr_iter(b'\r', bytes).filter(|&at| bytes.get(at + 1) != Some(&b'\n'));
    memchr::memchr_iter(b'\n', bytes).count() + lone_returns.count()
}

/// Where `part`, a slice of `text`, begins.
fn offset_in(text: &str, part: &str) -> usize {
    part.as_ptr().addr().wrapping_sub(text.as_ptr().addr())
}

/// Lines that end in LF, CRLF or CR, without an email's quote marks or trailing spaces.
pub(super) fn lines(mut text: &str) -> impl Iterator<Item = &str> + Clone {
    std::iter::from_fn(move || {
        if text.is_empty() {
            return None;
        }
        let (line, rest) =
            text.split_at(memchr::memchr2(b'\n', b'\r', text.as_bytes()).unwrap_or(text.len()));
        // Two CRs before an LF come from converting line ends twice.
        let ending = ["\r\r\n", "\r\n"].iter().find(|ending| rest.starts_with(**ending));
        text = &rest[ending.map_or(1, |ending| ending.len()).min(rest.len())..];
        Some(unquoted(line).trim_end_matches(' '))
    })
}

fn unquoted(mut line: &str) -> &str {
    while let Some(rest) = line.trim_ascii_start().strip_prefix('>') {
        line = rest;
    }
    line
}

/// What follows `prefix`, in any case.
pub(super) fn after<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    text.split_at_checked(prefix.len())
        .filter(|(start, _)| start.eq_ignore_ascii_case(prefix))
        .map(|(_, rest)| rest)
}
