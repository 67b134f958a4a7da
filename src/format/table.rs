//! Rows of 0 and 1 as spreadsheets and scripts write them: with commas, semicolons, tabs, spaces or
//! nothing between the values.

use std::io::Write;

use super::draft::{Draft, Parser};
use super::input::{Source, fields, is_comment, lines, state};
use super::life1::Life1;
use super::rows::{RowStyle, write_rows};
use crate::error::{Result, quoted};
use crate::pattern::Pattern;
use crate::pattern::tree::{Builder, Tree};

/// Rows of equal length on their way into a tree.
pub(super) struct Rows<'a> {
    source: Source<'a>,
    builder: Builder,
    row: Vec<bool>,
    width: Option<usize>,
    height: u64,
}

impl<'a> Rows<'a> {
    pub(super) fn new(draft: &Draft<'a>) -> Self {
        Self { source: draft.source, builder: draft.builder(), row: Vec::new(), width: None, height: 0 }
    }

    #[inline]
    pub(super) fn push(&mut self, field: &str) -> Result<()> {
        let not_a_cell = || {
            self.source
                .invalid(field, format!("{} in row {} is neither 0 nor 1", quoted(field), self.height + 1))
        };
        let alive = state(field).ok_or_else(not_a_cell)?;
        self.row.push(alive);
        Ok(())
    }

    /// `start` is where the row began in the text.
    pub(super) fn end_row(&mut self, start: &str) -> Result<()> {
        let (found, width) = (self.row.len(), *self.width.get_or_insert(self.row.len()));
        self.height += 1;
        if found != width {
            let row = self.height;
            return Err(self
                .source
                .invalid(start, format!("row {row} has {found} cells, but the first row has {width}")));
        }
        self.builder.row(0, self.height as i64 - 1, &self.row, |&alive| alive);
        self.row.clear();
        Ok(())
    }

    pub(super) fn finish(self, draft: &mut Draft) -> Result<Tree> {
        draft.size = Some((self.width.unwrap_or(0) as u64, self.height));
        self.builder.try_finish()
    }
}

pub(super) fn read(draft: &mut Draft) -> Result<Tree> {
    let source = draft.source;
    let mut lines = lines(source.body).filter(|line| !is_comment(line.trim_ascii_start()));
    let filled = lines.clone().filter(|line| fields(line).any(|field| !field.is_empty()));
    let first = filled.clone().next().unwrap_or(source.body);
    if is_list_of_cells(source, first, filled.clone())? {
        // Life 1.05 would take such a line for a row of cells, but a bare list of pairs has none.
        if let Some(row) = filled.clone().find(|line| !line.contains(|c: char| c.is_ascii_digit())) {
            return Err(source.invalid(row, format!("expected a cell's x and y, not {}", quoted(row))));
        }
        let mut list = Life1::new(draft);
        return list.feed(draft).and_then(|()| list.finish(draft));
    }
    source.preamble().for_each(|line| draft.loose_note(line));
    // A data frame's export numbers its columns, and its rows too if the corner is left empty.
    let labels = || fields(first).skip_while(|field| field.is_empty());
    let counts_from = |start: usize| labels().zip(start..).all(|(label, number)| label == number.to_string());
    let has_header = labels().count() > 2 && (counts_from(0) || counts_from(1));
    let skipped_columns = usize::from(has_header && fields(first).next() == Some(""));
    if has_header {
        lines.next();
    }
    let values = |line| fields(line).skip(skipped_columns);

    // In a sheet without a single 0, the empty cells are the dead ones. In any other they are padding.
    let has_zeros = lines.clone().any(|line| values(line).any(|field| field != "1" && !field.is_empty()));
    let is_packed = lines.clone().all(|line| values(line).filter(|field| !field.is_empty()).count() <= 1)
        && values(first).any(|field| field.len() > 1 && state(field).is_none());
    let margin = filled.map(|line| values(line).take_while(|field| field.is_empty()).count());
    let margin = if has_zeros { margin.min().unwrap_or(0) } else { 0 };

    let mut rows = Rows::new(draft);
    for line in lines.filter(|line| !line.is_empty()) {
        let Some(last) =
            values(line).enumerate().filter(|(_, field)| !(has_zeros && field.is_empty())).last()
        else {
            continue;
        };
        for field in values(line).take(last.0 + 1).skip(margin) {
            match field {
                "" if !has_zeros => rows.push("0")?,
                _ if is_packed => field.split_inclusive(|_| true).try_for_each(|digit| rows.push(digit))?,
                _ => rows.push(field)?,
            }
        }
        rows.end_row(line)?;
    }
    rows.finish(draft)
}

/// Whether two columns are the x and y of each live cell. Fails if there is no telling.
fn is_list_of_cells<'a>(
    source: Source,
    first: &str,
    mut lines: impl Iterator<Item = &'a str>,
) -> Result<bool> {
    if fields(first).count() != 2 {
        return Ok(false);
    }
    let header = source.preamble().filter(|line| !line.is_empty()).last().unwrap_or_default();
    if fields(header).map(str::to_ascii_lowercase).eq(["x", "y"]) {
        return Ok(true);
    }
    if first.contains([',', ';', '|']) {
        return Ok(false);
    }
    if lines.any(|line| fields(line).any(|field| state(field).is_none())) {
        return Ok(true);
    }
    if first.contains('\t') {
        return Ok(false);
    }
    let message = "ambiguous: these may be x y pairs or rows of a grid 2 wide; \
                   add the line '#Life 1.06' for pairs, or use commas for a grid";
    Err(source.invalid(first, message))
}

pub(super) fn write(pattern: &Pattern, out: &mut dyn Write) -> Result<()> {
    let rect = pattern.array_rectangle()?;
    write_rows(pattern, &rect, &RowStyle { cells: *b"01", has_commas: true, between_rows: "\n" }, out)?;
    Ok(out.write_all(if rect.area() == 0 { b"0\n" } else { b"\n" })?)
}
