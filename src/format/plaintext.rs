//! Plaintext (`.cells`), dblife's rows with counts, and pictures in other characters.

use std::io::Write;

use super::draft::{Draft, rule_in_comment};
use super::input::{Source, after, cell_state, lines};
use super::rows::{RowStyle, write_rows};
use crate::error::{Error, Result, quoted};
use crate::pattern::Pattern;
use crate::pattern::tree::{Builder, Tree};
use crate::rule::Cell;

const KEYS: [&str; 3] = ["Name:", "Author:", "Rule:"];

fn is_comment(line: &str) -> bool {
    line.trim_ascii_start().starts_with('!')
}

pub(super) fn read(draft: &mut Draft) -> Result<Tree> {
    let source = draft.source;
    // An empty line directly below the comments is a dead row.
    let (mut y, mut below_comments) = (0, false);
    for line in source.preamble() {
        (y, below_comments) = if line.is_empty() {
            (y + i64::from(below_comments), below_comments)
        } else {
            (0, is_comment(line))
        };
        draft.loose_note(line);
    }
    let rows = || lines(source.body).map(str::trim_ascii_end);
    let drawn = || rows().filter(|row| !row.is_empty() && !is_comment(row));
    let indent = drawn().map(|row| row.len() - row.trim_ascii_start().len()).min().unwrap_or(0);
    // Spaces are dead cells only in a picture that has no other character for them.
    let has_dots = drawn().any(|row| row.chars().any(|c| c != ' ' && cell_state(c) == Some(false)));

    let (mut picture, mut width, mut height) = (Picture::new(draft), 0, 0);
    let is_dblife = source.preamble().any(is_comment);
    for row in rows() {
        if is_comment(row) {
            draft.loose_note(row.trim_ascii_start());
            continue;
        }
        if !row.is_empty() {
            let row = &row[indent..];
            width = width.max(match is_dblife && row.contains(|c: char| c.is_ascii_digit()) {
                true => picture.add_counted_row(source, y, row)?,
                false => picture.add_row(source, (0, y), row, has_dots)?,
            });
            height = y as u64 + 1;
        }
        y += 1;
    }
    draft.size = Some((width, height));
    picture.builder.try_finish()
}

/// Rows of characters on their way into a tree.
pub(super) struct Picture {
    pub(super) builder: Builder,
    /// The character for a live cell. A second one could as well mean dead, as in rows of `x` and `o`.
    live: Option<char>,
    cells: Vec<bool>,
}

impl Picture {
    pub(super) fn new(draft: &Draft) -> Self {
        Self { builder: draft.builder(), live: None, cells: Vec::new() }
    }

    /// Adds a row such as `12.3O`, and returns its width.
    fn add_counted_row(&mut self, source: Source, y: i64, row: &str) -> Result<u64> {
        let mut x: i64 = 0;
        for run in row.split_inclusive(|c: char| !c.is_ascii_digit()) {
            let (count, tag) = run.split_at(run.bytes().take_while(u8::is_ascii_digit).count());
            if count.starts_with('0') || tag.is_empty() {
                return Err(source.stray(run, "a row of cells"));
            } else if !matches!(tag, "." | "O" | "*") {
                return Err(source.stray(tag, "a row of cells with counts"));
            }
            let length = if count.is_empty() { Some(1) } else { count.parse().ok() };
            let too_large =
                || source.locate(run, Error::too_large("this count takes the row past 2^63 cells"));
            let end = length.and_then(|length| x.checked_add(length)).ok_or_else(too_large)?;
            if tag != "." {
                self.builder.run(x, y, end.abs_diff(x));
            }
            x = end;
        }
        Ok(x.cast_unsigned())
    }

    /// Adds a row that starts at (`x`, `y`), and returns its width. No cell may lie beyond `i64`.
    pub(super) fn add_row(
        &mut self,
        source: Source,
        (x, y): Cell,
        row: &str,
        skip_spaces: bool,
    ) -> Result<u64> {
        self.cells.clear();
        for (at, c) in row.char_indices().filter(|&(_, c)| !(skip_spaces && c.is_ascii_whitespace())) {
            let alive = cell_state(c).ok_or_else(|| source.stray(&row[at..], "a row of cells"))?;
            let live = if alive { *self.live.get_or_insert(c) } else { c };
            if !live.eq_ignore_ascii_case(&c) && ![live, c].iter().all(|c| matches!(c, 'O' | '*')) {
                let [first, second] = [live, c].map(|c| quoted(&c.to_string()));
                let message =
                    format!("both {first} and {second} look like live cells; write dead ones as '.'");
                return Err(source.invalid(&row[at..], message));
            }
            self.cells.push(alive);
        }
        self.builder.row(x, y, &self.cells, |&alive| alive);
        Ok(self.cells.len() as u64)
    }
}

pub(super) fn write(pattern: &Pattern, out: &mut dyn Write) -> Result<()> {
    let rect = pattern.array_rectangle()?;
    for (key, value) in KEYS.iter().zip([pattern.name(), pattern.author()]) {
        value.map_or(Ok(()), |value| writeln!(out, "!{key} {value}"))?;
    }
    // Without this line, such a comment would be taken for the rule.
    if pattern.comments().iter().any(|comment| rule_in_comment(comment).is_some()) {
        writeln!(out, "!Rule: {}", pattern.rule().unbounded())?;
    }
    for comment in pattern.comments() {
        let could_be_misread =
            comment.starts_with(' ') || KEYS.iter().any(|key| after(comment, key).is_some());
        writeln!(out, "!{}{comment}", if could_be_misread { " " } else { "" })?;
    }
    write_rows(pattern, &rect, &RowStyle { cells: *b".O", has_commas: false, between_rows: "\n" }, out)?;
    Ok(out.write_all(if rect.area() == 0 { b".\n" } else { b"\n" })?)
}
