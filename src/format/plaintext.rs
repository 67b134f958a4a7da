//! Plaintext (`.cells`), and pictures in other characters.

use std::io::Write;

use super::draft::{Draft, rule_in_comment};
use super::input::{Source, after, lines};
use crate::error::{Result, quoted};
use crate::pattern::Pattern;
use crate::pattern::tree::{Builder, Tree};

const KEYS: [&str; 3] = ["Name:", "Author:", "Rule:"];

pub(super) fn is_live(c: char) -> bool {
    matches!(c, 'O' | '*' | 'o' | '#' | 'X' | 'x' | '@' | '█' | '■' | '●' | '⬛')
}

/// Whether a character is a live cell, if it is a cell at all.
pub(super) fn cell_state(c: char) -> Option<bool> {
    (is_live(c) || matches!(c, '.' | ' ' | '-' | '_' | '·' | '□' | '░' | '○' | '⬜')).then(|| is_live(c))
}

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

    let (mut picture, mut width, mut height) = (Picture::new(source), 0, 0);
    for row in rows() {
        if is_comment(row) {
            draft.loose_note(row.trim_ascii_start());
            continue;
        }
        if !row.is_empty() {
            width = width.max(picture.add_row(0, y, &row[indent..], has_dots)?);
            height = y as u64 + 1;
        }
        y += 1;
    }
    draft.size = Some((width, height));
    Ok(picture.builder.finish())
}

/// Rows of characters on their way into a tree.
pub(super) struct Picture<'a> {
    source: Source<'a>,
    pub(super) builder: Builder,
    /// The character for a live cell. A second one could as well mean dead, as in rows of `x` and `o`.
    live: Option<char>,
    cells: Vec<bool>,
}

impl<'a> Picture<'a> {
    pub(super) fn new(source: Source<'a>) -> Self {
        Self { source, builder: Builder::default(), live: None, cells: Vec::new() }
    }

    /// Adds a row that starts at (`x`, `y`), and returns its width. No cell may lie beyond `i64`.
    pub(super) fn add_row(&mut self, x: i64, y: i64, row: &str, skip_spaces: bool) -> Result<u64> {
        self.cells.clear();
        for (at, c) in row.char_indices().filter(|&(_, c)| !(skip_spaces && c.is_ascii_whitespace())) {
            let alive = cell_state(c).ok_or_else(|| self.source.stray(&row[at..], "a row of cells"))?;
            let live = if alive { *self.live.get_or_insert(c) } else { c };
            if !live.eq_ignore_ascii_case(&c) && ![live, c].iter().all(|c| matches!(c, 'O' | '*')) {
                let [first, second] = [live, c].map(|c| quoted(&c.to_string()));
                let message =
                    format!("both {first} and {second} look like live cells; write dead ones as '.'");
                return Err(self.source.invalid(&row[at..], message));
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
    if rect.area() == 0 {
        out.write_all(b".\n")?;
    }
    let mut line = Vec::new();
    pattern.for_each_row(&rect, |row| {
        line.clear();
        line.extend(row.iter().map(|&cell| if cell == 1 { b'O' } else { b'.' }).chain([b'\n']));
        Ok(out.write_all(&line)?)
    })
}
