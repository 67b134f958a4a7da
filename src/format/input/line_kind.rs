//! What one line looks like on its own.
//!
//! A line counts as cells when most of it does. A damaged row is then refused by its reader, with the
//! place of the fault, instead of being dropped as a title.

use super::after;
use crate::format::{apgcode, plaintext, table};

/// No more of a line is looked at than this.
const SAMPLE_CHARACTERS: usize = 200;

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
    Text,
}

/// `line` has no indentation.
pub(super) fn classify(line: &str) -> LineKind {
    let line = &line[..line.char_indices().nth(SAMPLE_CHARACTERS).map_or(line.len(), |(at, _)| at)];
    let starts = |prefix| after(line, prefix).is_some();
    let mostly = |ignored: &str, belongs: &dyn Fn(char) -> bool| {
        let counted = || line.chars().filter(|&c| !c.is_whitespace() && !ignored.contains(c));
        3 * counted().filter(|&c| belongs(c)).count() >= 2 * counted().count().max(1)
    };
    let is_cell = |c| plaintext::cell_state(c).is_some();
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
    } else if line.starts_with(['#', '!', '%']) || starts("//") {
        LineKind::Comment
    } else if is_rle_header(line) {
        LineKind::RleHeader
    } else if apgcode::is_one(line) {
        LineKind::Apgcode
    } else if opens_rows(line) {
        LineKind::Brackets
    } else if is_rle_body(line) {
        LineKind::RleBody
    } else if table::fields(line).all(|field| table::is_value(field) || field.is_empty()) {
        LineKind::Numbers
    } else if mostly("", &is_cell) && !line.starts_with("---")
        || line.chars().all(is_cell) && line.contains(plaintext::is_live)
    {
        LineKind::Picture
    } else if mostly(",;|\"", &|c| c == '0' || c == '1') {
        LineKind::Numbers
    } else {
        LineKind::Text
    }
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
