//! Rows of 0 and 1 as spreadsheets and scripts write them: with commas, semicolons, tabs, spaces or
//! nothing between the values.

use std::io::Write;

use super::draft::Draft;
use super::input::{Source, is_comment, lines};
use super::life1;
use crate::error::{Result, quoted};
use crate::pattern::Pattern;
use crate::pattern::tree::{Builder, Tree};

/// A line's fields, without spaces or quotes around them.
pub(super) fn fields(line: &str) -> impl Iterator<Item = &str> + Clone {
    // A leading tab is indentation, unless the line has nothing else to go by.
    let inner = [';', '\t', '|', ',', ' '].into_iter().find(|&c| line.trim_ascii().contains(c));
    let separator = inner.unwrap_or('\t');
    let fields =
        line.split(separator).filter(move |field| separator != ' ' || !field.trim_ascii().is_empty());
    fields.map(|field| field.trim_matches([' ', '\t', '"', '\'']))
}

/// Whether a field is a number or a truth value, be it a cell's or not.
pub(super) fn is_value(field: &str) -> bool {
    state(field).is_some() || field.parse::<f64>().is_ok()
}

/// 0 or 1, also as `1.0`, `1,00`, `1.000e+00` or `TRUE`.
#[inline]
pub(super) fn state(field: &str) -> Option<bool> {
    match field {
        "0" => Some(false),
        "1" => Some(true),
        _ if field.eq_ignore_ascii_case("false") => Some(false),
        _ if field.eq_ignore_ascii_case("true") => Some(true),
        _ if !field.contains(['.', ',', 'e', 'E']) => None,
        _ => field.replace(',', ".").parse::<f64>().ok().filter(|v| [0.0, 1.0].contains(v)).map(|v| v == 1.0),
    }
}

/// Rows of equal length on their way into a tree.
pub(super) struct Rows<'a> {
    source: Source<'a>,
    builder: Builder,
    row: Vec<bool>,
    width: Option<usize>,
    height: u64,
}

impl<'a> Rows<'a> {
    pub(super) fn new(source: Source<'a>) -> Self {
        Self { source, builder: Builder::default(), row: Vec::new(), width: None, height: 0 }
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

    pub(super) fn finish(self, draft: &mut Draft) -> Tree {
        draft.size = Some((self.width.unwrap_or(0) as u64, self.height));
        self.builder.finish()
    }
}

pub(super) fn read(draft: &mut Draft) -> Result<Tree> {
    let source = draft.source;
    let mut lines = lines(source.body).filter(|line| !is_comment(line.trim_ascii_start()));
    let filled = lines.clone().filter(|line| fields(line).any(|field| !field.is_empty()));
    let first = filled.clone().next().unwrap_or(source.body);
    if is_list_of_cells(source, first, filled.clone())? {
        return life1::read(draft);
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

    let mut rows = Rows::new(source);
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
    Ok(rows.finish(draft))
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

/// Appends a row's values, with commas between them.
pub(super) fn join_row(row: &[u8], line: &mut Vec<u8>) {
    line.extend(row.iter().flat_map(|cell| [b'0' + cell, b',']));
    line.pop();
}

pub(super) fn write(pattern: &Pattern, out: &mut dyn Write) -> Result<()> {
    let rect = pattern.array_rectangle()?;
    if rect.area() == 0 {
        out.write_all(b"0\n")?;
    }
    let mut line = Vec::new();
    pattern.for_each_row(&rect, |row| {
        line.clear();
        join_row(row, &mut line);
        line.push(b'\n');
        Ok(out.write_all(&line)?)
    })
}
