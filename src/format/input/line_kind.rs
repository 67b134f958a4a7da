//! What one line looks like on its own.
//!
//! A line counts as cells when most of it does. A damaged row is then refused by its reader, with the
//! place of the fault, instead of being dropped as a title.

use super::after;
use super::words::{cell_state, fields, is_value, state};
use crate::format::apgcode;

/// No more of a line is looked at than this.
const SAMPLE_BYTES: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum LineKind {
    Blank,
    /// It starts with `#`, `!`, `//` or `%`, and is not a row of `#` cells.
    Comment,
    MacrocellHeader,
    Life1Header,
    MCellHeader,
    RleHeader,
    RleBody,
    Apgcode,
    /// The opening of an array of arrays.
    Brackets,
    Numbers,
    Picture,
    /// An underline, or a dead row of a picture whose dead cells are dashes.
    Dashes,
    Text,
}

/// `line` has no indentation.
pub(super) fn classify(line: &str) -> LineKind {
    let line = &line[..line.floor_char_boundary(SAMPLE_BYTES)];
    let starts = |prefix| after(line, prefix).is_some();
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
    } else if apgcode::is_one(line) {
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

/// A spreadsheet's `#N/A` or `#DIV/0!` at the start of a row does not make it a comment.
pub(crate) fn is_comment(line: &str) -> bool {
    let is_error_cell =
        |field: &str| field.len() > 3 && !field.contains(|c: char| c.is_lowercase() || c == ' ');
    let is_damaged_row = || {
        line.contains([',', ';', '\t']) && fields(line).next().is_some_and(is_error_cell) && is_numbers(line)
    };
    line.starts_with(['!', '%']) || line.starts_with("//") || line.starts_with('#') && !is_damaged_row()
}

/// Such as `3O` or `12.O`, in dblife's files.
pub(super) fn is_counted_row(line: &str) -> bool {
    let is_cell = |byte: u8| matches!(byte, b'.' | b'O' | b'*');
    let could_be_a_number = line.starts_with('0') || !line.contains(['O', '*']) && !line.ends_with('.');
    !could_be_a_number && line.bytes().all(|byte| is_cell(byte) || byte.is_ascii_digit())
}

/// Whether two thirds of the characters belong, not counting separators.
fn is_mostly(line: &str, belongs: impl Fn(char) -> bool) -> bool {
    let counted = || line.chars().filter(|&c| !c.is_whitespace() && !",;|\"".contains(c));
    3 * counted().filter(|&c| belongs(c)).count() >= 2 * counted().count().max(1)
}

/// All numbers, or cells with at most one field, or a third of them, amiss.
fn is_numbers(line: &str) -> bool {
    let filled = || fields(line).filter(|field| !field.is_empty());
    let (all, cells) = (filled().count(), filled().filter(|field| state(field).is_some()).count());
    // `Table 1` is a title, and `NaN,1` a row.
    let enough = if line.contains([',', ';', '\t']) { 1 } else { 2 };
    filled().all(is_value) || cells >= enough && all - cells <= (all / 3).max(1)
}

/// Such as `----- Glider -----`.
fn is_banner(line: &str) -> bool {
    line.starts_with("---") && line.chars().filter(|&c| cell_state(c).is_none()).count() > 1
}

fn is_rle_header(line: &str) -> bool {
    let value = |key| after(line, key)?.trim_ascii_start().strip_prefix('=').map(str::trim_ascii_start);
    value("x")
        .or(value("y"))
        .is_some_and(|value| !value.starts_with(['[', '{', '(']) && !value.contains("(["))
}

/// Such as `[[0, 1`, `board = [` or `{{0, 1`.
fn opens_rows(line: &str) -> bool {
    let Some(at) = line.find(['[', '{']) else { return false };
    let inside = line[at..].trim_start_matches(|c: char| c.is_whitespace() || "[]{}vec!".contains(c));
    let is_nested = line[at..line.len() - inside.len()].matches(['[', '{']).count() > 1;
    inside.is_empty() || at == 0 && inside.starts_with(['0', '1']) || is_nested || opens_rows(inside)
}

fn is_rle_body(line: &str) -> bool {
    let runs = line.split('!').next().unwrap_or(line);
    let belongs = |c: &char| c.is_ascii_digit() || "bBoO.A$xy ".contains(*c);
    let (fitting, all) = (runs.chars().filter(belongs).count(), runs.chars().count());
    let is_marked = line.contains(['$', '!']) || runs.contains(|c: char| c.is_ascii_digit());
    let has_tag = runs.contains(['b', 'o']) || runs.contains(['B', 'O', 'A']) && line.contains(['$', '!']);
    has_tag && is_marked && (fitting == all || runs.contains('$') && 3 * fitting >= 2 * all)
}
