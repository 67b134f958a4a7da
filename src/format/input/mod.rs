//! The one clean-up stage in front of all readers.
//!
//! `decode` turns bytes into text, and `detect` finds the pattern in it: past titles, inside fences and
//! quotes. Neither copies a clean file. Readers then work on slices of the one text, so the line and
//! column of a fault are found only when there is one, from the slice's address.

mod decode;
mod detect;
mod line_kind;

pub(super) use decode::{decode, read_limited};
pub(super) use detect::{Kind, detect};
pub(super) use line_kind::is_comment;

use crate::error::{Error, quoted};

/// A text, split where its cells begin.
#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    whole: &'a str,
    /// Comments and titles.
    preamble: &'a str,
    pub(super) body: &'a str,
    /// Text below the last row of a grid or a picture.
    footer: &'a str,
}

impl<'a> Source<'a> {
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
        let breaks = before.matches(['\n', '\r']).count() - before.matches("\r\n").count();
        let line_start = before.rfind(['\n', '\r']).map_or(0, |at| at + 1);
        error.at(breaks + 1, before[line_start..].chars().count() + 1)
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

/// A line's first word, and the rest without the spaces around it.
pub(super) fn mark_and_rest(line: &str) -> (&str, &str) {
    let (mark, rest) = line.split_at(line.find([' ', '\t']).unwrap_or(line.len()));
    (mark, rest.trim_ascii())
}
