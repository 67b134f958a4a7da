//! Life 1.05 (blocks of rows) and Life 1.06 (one cell a line). Like Golly, one reader takes both.

use std::io::Write;

use super::draft::Draft;
use super::input::{Source, mark_and_rest};
use super::plaintext::Picture;
use crate::error::{Error, Result, quoted};
use crate::geometry::Point;
use crate::limits;
use crate::pattern::Pattern;
use crate::pattern::tree::Tree;
use crate::rule::{Cell, Rule};

pub(super) fn read(draft: &mut Draft) -> Result<Tree> {
    let source = draft.source;
    let (mut picture, (mut x, mut y)) = (Picture::new(source), (0, 0));
    for line in source.preamble().filter(|line| line.starts_with('#')).chain(source.filled_lines()) {
        if line.starts_with('#') {
            let (mark, rest) = mark_and_rest(line);
            match (mark.to_ascii_uppercase().as_str(), rest) {
                ("#P", "") => (x, y) = (0, 0),
                ("#P", position) => (x, y) = cell(source, position)?,
                ("#N", "") => draft.rule = None,
                ("#R", rule) if !rule.is_empty() => draft.rule = Some(rule),
                ("#LIFE", _) => {}
                _ => draft.hash_note(line),
            }
        } else if line.contains(|c: char| c.is_ascii_digit()) {
            let (x, y) = cell(source, line)?;
            picture.builder.word(x, y, 1);
        } else {
            let next = x.checked_add(line.len() as i64).and(y.checked_add(1));
            let next = next.ok_or_else(|| source.locate(line, beyond_i64(line)))?;
            picture.add_row(x, y, line, true)?;
            y = next;
        }
    }
    draft.position = Some(Point::default());
    Ok(picture.builder.finish())
}

fn beyond_i64(text: &str) -> Error {
    Error::too_large(format!("{} lies beyond the range of 64-bit coordinates", quoted(text)))
}

/// A line of `x y`, or of `x,y`.
fn cell(source: Source, line: &str) -> Result<Cell> {
    let mut fields = super::table::fields(line).filter(|field| !field.is_empty());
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
        writeln!(out, "#R {}", pattern.rule())?;
    }
    cells.into_iter().try_for_each(|(x, y)| Ok(writeln!(out, "{x} {y}")?))
}
