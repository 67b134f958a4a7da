//! Life 1.05 (blocks of rows) and Life 1.06 (one cell a line). Like Golly, one reader takes both.

use std::io::Write;

use super::draft::{Draft, Parser};
use super::input::{Source, after, fields, mark};
use super::plaintext::Picture;
use crate::error::{Error, Result, quoted};
use crate::geometry::Point;
use crate::limits;
use crate::pattern::Pattern;
use crate::pattern::tree::Tree;
use crate::rule::{Cell, Rule};

pub(super) struct Life1 {
    picture: Picture,
    /// Where the next row begins.
    row_start: Cell,
}

impl Life1 {
    pub(super) fn new(draft: &Draft) -> Self {
        Self { picture: Picture::new(draft), row_start: (0, 0) }
    }

    fn hash_line<'a>(&mut self, draft: &mut Draft<'a>, line: &'a str) -> Result<()> {
        match mark(line).map(|(mark, rest)| (mark, rest.trim_ascii())) {
            Some(('P', "")) => self.row_start = (0, 0),
            Some(('P', position)) => self.row_start = cell(draft.source, position)?,
            Some(('N', "")) => draft.rule = None,
            Some(('R', rule)) if !rule.is_empty() => draft.rule = Some(rule),
            _ if after(line, "#Life").is_some_and(|rest| !rest.starts_with(char::is_alphabetic)) => {}
            _ => draft.hash_note(line),
        }
        Ok(())
    }
}

impl Parser for Life1 {
    fn feed(&mut self, draft: &mut Draft) -> Result<()> {
        let source = draft.source;
        for line in source.preamble().filter(|line| line.starts_with('#')).chain(source.filled_lines()) {
            if line.starts_with('#') {
                self.hash_line(draft, line)?;
            } else if line.contains(|c: char| c.is_ascii_digit()) {
                let (x, y) = cell(source, line)?;
                self.picture.builder.word(x, y, 1);
            } else {
                let (x, y) = self.row_start;
                let next = x.checked_add(line.len() as i64).and(y.checked_add(1));
                self.row_start.1 = next.ok_or_else(|| source.locate(line, beyond_i64(line)))?;
                self.picture.add_row(source, (x, y), line, true)?;
            }
        }
        self.picture.builder.require_room()
    }

    fn finish(self, draft: &mut Draft) -> Result<Tree> {
        draft.position = Some(Point::default());
        self.picture.builder.try_finish()
    }
}

fn beyond_i64(text: &str) -> Error {
    Error::too_large(format!("{} lies beyond the range of 64-bit coordinates", quoted(text)))
}

/// A line of `x y`, or of `x,y`.
fn cell(source: Source, line: &str) -> Result<Cell> {
    let mut fields = fields(line).filter(|field| !field.is_empty());
    let (Some(x), Some(y), None) = (fields.next(), fields.next(), fields.next()) else {
        return Err(source.invalid(line, format!("expected a cell's x and y, not {}", quoted(line))));
    };
    let coordinate = |field: &str| {
        use std::num::IntErrorKind::{NegOverflow, PosOverflow};
        field.parse::<i64>().map_err(|error| match error.kind() {
            PosOverflow | NegOverflow => source.locate(field, beyond_i64(field)),
            _ => source.invalid(field, format!("{} is not a whole number", quoted(field))),
        })
    };
    Ok((coordinate(x)?, coordinate(y)?))
}

pub(super) fn write(pattern: &Pattern, out: &mut dyn Write) -> Result<()> {
    pattern.tree.require_listable(limits::LIFE106_CELLS, "Life 1.06")?;
    let cells = pattern.cells()?;
    writeln!(out, "#Life 1.06")?;
    // The format has no rule of its own, but Golly reads this line, and without it another rule would run.
    if pattern.rule() != Rule::LIFE {
        writeln!(out, "#R {}", pattern.rule().spelling_for_files())?;
    }
    cells.into_iter().try_for_each(|(x, y)| Ok(writeln!(out, "{x} {y}")?))
}
