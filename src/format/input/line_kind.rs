//! Classifies a line by how it looks on its own: a header, a comment, cells or prose.
//!
//! A line counts as cells when most of it does. A damaged row is then refused by its parser, with the place
//! of the mistake, instead of being dropped as a title.

use super::words::{cell_state, field_state, fields, is_value};
use super::{after_prefix, lines};
use crate::format::apgcode;

/// A line is classified by at most this many bytes. The value is a judgement: enough to outweigh a few
/// damaged cells, and little enough that a very long line costs no more than a short one.
const SAMPLE_BYTES: usize = 400;
/// A header or a code fence is looked for in this many lines, not counting blank lines and
/// comments. The value is a judgement: enough for a long forum post, without classifying every
/// row of a large grid that has no header.
pub(crate) const LEADING_LINES: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LineKind {
    Blank,
    /// A line that starts with `#`, `!`, `//` or `%`, and is not a row of `#` cells.
    Comment,
    MacrocellHeader,
    Life1Header,
    MCellHeader,
    RleHeader,
    /// Runs, such as `bo$2bo$3o!`.
    RleBody,
    Apgcode,
    /// The opening of an array of arrays.
    Brackets,
    /// A row of a grid of 0 and 1, or other numbers.
    Numbers,
    /// A row with a character for each cell, such as `..O`.
    Picture,
    /// An underline, or a dead row of a picture whose dead cells are dashes.
    Dashes,
    /// Anything else, such as a title.
    Text,
}

/// The lines of `text` that are not blank, trimmed, each with its kind.
pub(super) fn classified_lines(text: &str) -> impl Iterator<Item = (&str, LineKind)> + Clone {
    let classified = lines(text).map(str::trim_ascii).map(|line| (line, classify(line)));
    classified.filter(|&(_, kind)| kind != LineKind::Blank)
}

/// The first of the [`classified_lines`] that are not comments, where a header or a code fence is looked for.
pub(super) fn leading_lines(text: &str) -> impl Iterator<Item = (&str, LineKind)> {
    classified_lines(text).filter(|&(_, kind)| kind != LineKind::Comment).take(LEADING_LINES)
}

/// The kind of `line`, which must have no indentation. The tests overlap, so their order matters.
pub(crate) fn classify(line: &str) -> LineKind {
    let line = &line[..line.floor_char_boundary(SAMPLE_BYTES)];
    let starts = |prefix| after_prefix(line, prefix).is_some();
    if line.chars().all(|c| c.is_whitespace() || ",;\"".contains(c)) {
        LineKind::Blank
    } else if starts("[M2]") {
        LineKind::MacrocellHeader
    } else if starts("#Life 1.0") {
        LineKind::Life1Header
    } else if starts("#MCell") {
        LineKind::MCellHeader
    } else if line.starts_with('#') && line.chars().all(|c| "#.-_· ".contains(c)) {
        LineKind::Picture
    } else if is_comment(line) {
        LineKind::Comment
    } else if is_rle_header(line) {
        LineKind::RleHeader
    } else if apgcode::is_apgcode(line) {
        LineKind::Apgcode
    } else if opens_rows(line) {
        LineKind::Brackets
    } else if is_rle_body(line) {
        LineKind::RleBody
    } else if line.contains(['O', '*']) && is_counted_row(line) {
        LineKind::Picture
    } else if is_numbers(line) {
        LineKind::Numbers
    } else if line.len() > 1 && line.bytes().all(|byte| byte == b'-') {
        LineKind::Dashes
    } else if is_mostly(line, |c| cell_state(c).is_some()) && !is_banner(line) {
        LineKind::Picture
    } else if is_mostly(line, |c| c == '0' || c == '1') {
        LineKind::Numbers
    } else {
        LineKind::Text
    }
}

/// Whether `line` is a comment. A row of numbers that starts with a spreadsheet's `#N/A` or `#DIV/0!` is not.
pub(crate) fn is_comment(line: &str) -> bool {
    let is_error_cell =
        |field: &str| field.len() > 3 && !field.contains(|c: char| c.is_lowercase() || c == ' ');
    let is_damaged_row = || {
        line.contains([',', ';', '\t']) && fields(line).next().is_some_and(is_error_cell) && is_numbers(line)
    };
    line.starts_with(['!', '%']) || line.starts_with("//") || (line.starts_with('#') && !is_damaged_row())
}

/// Whether `line` is a row of a dblife file, such as `3O` or `12.O`, and not a number such as `1.0`.
pub(super) fn is_counted_row(line: &str) -> bool {
    let is_cell = |byte: u8| matches!(byte, b'.' | b'O' | b'*');
    let could_be_a_number = line.starts_with('0') || (!line.contains(['O', '*']) && !line.ends_with('.'));
    !could_be_a_number && line.bytes().all(|byte| is_cell(byte) || byte.is_ascii_digit())
}

/// Whether `belongs` accepts at least two thirds of the characters, not counting separators.
fn is_mostly(line: &str, belongs: impl Fn(char) -> bool) -> bool {
    let counted = || line.chars().filter(|&c| !c.is_whitespace() && !",;|\"".contains(c));
    3 * counted().filter(|&c| belongs(c)).count() >= 2 * counted().count().max(1)
}

/// Whether the fields are all numbers, or are mostly 0 and 1. One field may be anything else, or
/// up to a third of them.
fn is_numbers(line: &str) -> bool {
    let filled = || fields(line).filter(|field| !field.is_empty());
    let total = filled().count();
    let cells = filled().filter(|field| field_state(field).is_some()).count();
    // `Table 1` is a title, and `NaN,1` a row.
    let min_cells = if line.contains([',', ';', '\t']) { 1 } else { 2 };
    let max_others = (total / 3).max(1);
    filled().all(is_value) || (cells >= min_cells && total - cells <= max_others)
}

/// Whether `line` is a title between dashes, such as `----- Glider -----`.
fn is_banner(line: &str) -> bool {
    line.starts_with("---") && line.chars().filter(|&c| cell_state(c).is_none()).count() > 1
}

/// Whether `line` starts with `x =` or `y =`, and does not assign an array in a program.
fn is_rle_header(line: &str) -> bool {
    let value =
        |key| after_prefix(line, key)?.trim_ascii_start().strip_prefix('=').map(str::trim_ascii_start);
    value("x")
        .or(value("y"))
        .is_some_and(|value| !value.starts_with(['[', '{', '(']) && !value.contains("(["))
}

/// Whether `line` opens an array of arrays, as `[[0, 1`, `board = [` and `{{0, 1` do.
fn opens_rows(line: &str) -> bool {
    let Some(at) = line.find(['[', '{']) else { return false };
    let inside = line[at..].trim_start_matches(|c: char| c.is_whitespace() || "[]{}vec!".contains(c));
    let is_nested = line[at..line.len() - inside.len()].matches(['[', '{']).count() > 1;
    inside.is_empty() || (at == 0 && inside.starts_with(['0', '1'])) || is_nested || opens_rows(inside)
}

/// Whether `line` looks like runs. Tags alone are not enough, since `bob` is a word and `.oo.` a picture.
fn is_rle_body(line: &str) -> bool {
    let runs = line.split('!').next().unwrap_or(line);
    let belongs = |c: &char| c.is_ascii_digit() || "bBoO.A$xy ".contains(*c);
    let fitting = runs.chars().filter(belongs).count();
    let total = runs.chars().count();
    let has_terminator = line.contains(['$', '!']);
    let has_count = runs.contains(|c: char| c.is_ascii_digit());
    let has_tag = runs.contains(['b', 'o']) || (runs.contains(['B', 'O', 'A']) && has_terminator);
    let is_damaged = runs.contains('$') && 3 * fitting >= 2 * total;
    has_tag && (has_terminator || has_count) && (fitting == total || is_damaged)
}
