//! An array of rows of 0 and 1, in JSON or as a literal in a program: `board = [[0, 1], [1, 1]]`.

use std::io::Write;

use super::draft::Draft;
use super::input::is_value;
use super::rows::{RowStyle, write_rows};
use super::table::Rows;
use crate::error::Result;
use crate::pattern::Pattern;
use crate::pattern::tree::Tree;

/// Brackets, and the words between brackets, commas, quotes and spaces. Comments are left out.
fn tokens(line: &str) -> impl Iterator<Item = &str> + Clone {
    let mut rest = line;
    std::iter::from_fn(move || {
        let is_gap = |byte: &u8| matches!(byte, b',' | b' ' | b'\t' | b'"' | b'\'');
        rest = &rest[rest.bytes().take_while(is_gap).count()..];
        let word = rest
            .bytes()
            .take_while(|byte| !is_gap(byte) && !matches!(byte, b'[' | b']' | b'{' | b'}'))
            .count();
        let token;
        (token, rest) = rest.split_at_checked(word.max(1))?;
        (!token.starts_with('#') && !token.starts_with("//")).then_some(token)
    })
}

/// Takes the one array of arrays in the text. What surrounds it may be a type, a name or an object.
pub(super) fn read(draft: &mut Draft) -> Result<Tree> {
    let source = draft.source;
    source.preamble().for_each(|line| draft.loose_note(line));
    let mut tokens = source.filled_lines().flat_map(tokens).filter(|&token| token != "vec!");
    let (mut board, mut previous) = (None, ["", ""]);
    while let Some(token) = tokens.next() {
        let opens_rows = previous == ["[", "["] && token != "[" || previous == ["{", "{"] && is_value(token);
        if opens_rows && board.is_some() {
            return Err(source.invalid(previous[0], "a second array of rows begins here; keep only one"));
        } else if opens_rows {
            board = Some(rows(draft, previous[1], std::iter::once(token).chain(&mut tokens))?);
        } else if previous[0].eq_ignore_ascii_case("rule") && matches!(previous[1], ":" | "=") {
            draft.rule = Some(source.quoted_value(token));
        } else if board.is_some() && matches!(token, "[" | "]") {
            return Err(source.stray(token, "the text after the array"));
        }
        previous = [previous[1], token];
    }
    let is_empty_array = source.filled_lines().flat_map(self::tokens).eq(["[", "]"]);
    let board = board.or(is_empty_array.then(Tree::default));
    board.ok_or_else(|| source.invalid(source.body, "expected an array of rows, like [[0, 1], [1, 1]]"))
}

/// Reads from inside the first row, which `first` opened, to the end of the array.
fn rows<'a>(draft: &mut Draft<'a>, first: &'a str, tokens: impl Iterator<Item = &'a str>) -> Result<Tree> {
    let source = draft.source;
    let (mut rows, mut open_row) = (Rows::new(draft), Some(first));
    for token in tokens {
        match (token, open_row) {
            ("[" | "{", None) => open_row = Some(token),
            ("]" | "}", None) => return rows.finish(draft),
            (_, None) | ("[" | "{", Some(_)) => return Err(source.stray(token, "an array of rows")),
            ("]" | "}", Some(start)) => open_row = rows.end_row(start).map(|()| None)?,
            (value, Some(_)) => rows.push(value)?,
        }
    }
    Err(source.invalid(source.end(), "the array is cut off: a closing bracket is missing"))
}

pub(super) fn write(pattern: &Pattern, out: &mut dyn Write) -> Result<()> {
    let rect = pattern.array_rectangle()?;
    if rect.area() == 0 {
        return Ok(out.write_all(b"[]\n")?);
    }
    out.write_all(b"[[")?;
    write_rows(pattern, &rect, &RowStyle { cells: *b"01", has_commas: true, between_rows: "],\n [" }, out)?;
    Ok(out.write_all(b"]]\n")?)
}
