//! Finds the pattern in a text, and tells its format from its content.
//!
//! 1. Refuse what is plainly not a pattern: binary data, an empty text or a web page.
//! 2. Strip any quotes or code fences.
//! 3. Look for a header, such as `x = 3, y = 3` or `[M2]`. It settles the format, and the body starts there.
//! 4. Failing that, skip a few titles. The first line that looks like cells then gives the format.

use std::cell::LazyCell;

use super::line_kind::{LineKind, classified_lines, classify, is_counted_row, leading_lines};
use super::size_line::is_size_of;
use super::words::{is_include, mark};
use super::wrapping::unwrapped;
use super::{Source, after_prefix, lines, offset_in};
use crate::error::{Error, Result, quoted};

/// The most lines of prose above, or below, cells that have no header. The value is a judgement: with more, a
/// few numbers or dots in any document could pass for a pattern.
const TITLE_LINES: usize = 12;

/// A format that can be read, which picks the parser.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum InputFormat {
    Rle,
    MCell,
    Macrocell,
    Life1,
    Plaintext,
    Json,
    Table,
    Apgcode,
}

/// A pattern that was found in a text. The preamble starts the text, and the body follows it directly.
struct FoundPattern<'a> {
    format: InputFormat,
    preamble: &'a str,
    body: &'a str,
}

/// The format of the pattern in `whole`, and the text split around it. `whole` follows `lines_before` lines
/// of its file.
pub(crate) fn detect(whole: &str, lines_before: usize) -> Result<(InputFormat, Source<'_>)> {
    let source = block_source(whole, lines_before)?;
    let refuse = |part, message: String| Err(source.invalid(part, message));
    let text = source.body;
    if text.trim().is_empty() {
        return Err(Error::invalid("the input is empty").at(1, 1));
    }
    let start = text.trim_start();
    if ["<!doctype html", "<html", "<head", "<?xml"].iter().any(|tag| after_prefix(start, tag).is_some()) {
        return refuse(start, "this is an HTML or XML page, not a pattern; save the raw file instead".into());
    }
    let text = unwrapped(text);
    match with_header(text).or_else(|| without_header(text)) {
        Some(FoundPattern { format, preamble, body }) => {
            let footer = &text[preamble.len() + body.len()..];
            Ok((format, Source { preamble, body, footer, ..source }))
        }
        None => match classified_lines(text).find(|&(_, kind)| kind != LineKind::Comment) {
            Some((line, _)) => {
                refuse(line, format!("no pattern found: {} is not in any known format", quoted(line)))
            }
            None => refuse(start, "no pattern found: there are only comments".into()),
        },
    }
}

/// A source that is all body, for a block that follows `lines_before` lines of the input.
///
/// Fails on what no parser can take: binary data, or Xlife's `#I` lines.
pub(crate) fn block_source(whole: &str, lines_before: usize) -> Result<Source<'_>> {
    // Old files may be padded with zeros, or end in DOS's Ctrl-Z.
    let body = whole.trim_end_matches(['\0', '\x1a']);
    let source = Source { whole, lines_before, preamble: "", body, footer: "" };
    if let Some(at) = memchr::memchr(0, body.as_bytes()) {
        return Err(source.invalid(&body[at..], "this is binary data, not a pattern"));
    }
    // Searching for `#I` is much faster than looking at every line.
    let marked = memchr::memmem::find_iter(body.as_bytes(), "#I").filter(|&at| {
        let before = body[..at].trim_end_matches([' ', '\t', '>']);
        before.is_empty() || before.ends_with(['\n', '\r'])
    });
    if let Some(line) = marked.filter_map(|at| lines(&body[at..]).next()).find(|line| is_include(line)) {
        let error = Error::unsupported("Xlife's #I lines, which place blocks, are not supported");
        return Err(source.locate(line, error));
    }
    Ok(source)
}

/// The first line that begins another pattern, from `start` to the end of the text, even beyond the body.
pub(crate) fn second_pattern<'a>(source: Source<'a>, start: &str) -> Option<&'a str> {
    let begins_one = |part: &str| match classify(part.trim_ascii()) {
        LineKind::RleHeader => part.matches('=').count() > 1,
        LineKind::RleBody => part.trim_ascii_end().ends_with('!'),
        LineKind::Apgcode | LineKind::MacrocellHeader | LineKind::Life1Header | LineKind::MCellHeader => true,
        _ => false,
    };
    let is_prose = |line: &str| classify(line.trim_ascii()) != LineKind::Comment;
    // A fence may open on the same line.
    let in_fence = |line: &str| is_prose(line) && line.split(['[', ']', '<', '>', '`']).any(begins_one);
    lines(&source.whole[offset_in(source.whole, start)..]).find(|line| begins_one(line) || in_fence(line))
}

/// Finds a pattern by its header, which settles the format whatever the lines above it look like.
fn with_header(text: &str) -> Option<FoundPattern<'_>> {
    for (line, kind) in leading_lines(text) {
        let format = match kind {
            LineKind::RleHeader => InputFormat::Rle,
            LineKind::MacrocellHeader => InputFormat::Macrocell,
            LineKind::Life1Header => InputFormat::Life1,
            LineKind::MCellHeader => InputFormat::MCell,
            // These runs are the first pattern, so a header below them belongs to a second one.
            LineKind::RleBody if line.contains('$') => return None,
            _ => continue,
        };
        let (preamble, body) = text.split_at(offset_in(text, line));
        return Some(FoundPattern { format, preamble, body });
    }
    None
}

/// Finds a pattern by its first line of cells.
fn without_header(text: &str) -> Option<FoundPattern<'_>> {
    // Dashes are a dead row if they are as long as the first row that has live cells among dashes.
    let is_dashed_row = |&(line, kind): &(&str, LineKind)| kind == LineKind::Picture && line.contains('-');
    let dashed_width =
        LazyCell::new(|| classified_lines(text).find(is_dashed_row).map(|(line, _)| line.chars().count()));
    let is_dblife = text.trim_start().starts_with('!');
    // Decides the kinds that a line cannot show on its own.
    let in_context = |line: &str, kind| match kind {
        LineKind::Dashes if *dashed_width == Some(line.len()) => LineKind::Picture,
        LineKind::Dashes => LineKind::Text,
        LineKind::Numbers if is_dblife && is_counted_row(line) => LineKind::Picture,
        _ => kind,
    };

    let mut titles = 0;
    // The first `#P` line, which makes a picture below it a block of Life 1.05.
    let mut block_start = None;
    let mut lines = classified_lines(text).map(|(line, kind)| (line, in_context(line, kind))).peekable();
    let (first, line_kind) = loop {
        let (line, kind) = lines.next()?;
        // A line of `#` alone is a row of cells only if another row follows, or nothing does.
        let is_divider = line.bytes().all(|byte| byte == b'#')
            && lines.peek().is_some_and(|next| next.1 != LineKind::Picture);
        match kind {
            LineKind::Text if titles < TITLE_LINES => titles += 1,
            LineKind::Text => return None,
            LineKind::Comment if line.starts_with("#P") && mark(line).is_some() => {
                block_start = block_start.or(Some(line))
            }
            LineKind::Comment => {}
            _ if is_divider => {}
            LineKind::Numbers if is_size_of(line, lines.clone()) => {}
            _ => break (line, kind),
        }
    };
    let format = match line_kind {
        LineKind::RleBody => InputFormat::Rle,
        LineKind::Apgcode => InputFormat::Apgcode,
        LineKind::Brackets => InputFormat::Json,
        LineKind::Picture if block_start.is_some() => InputFormat::Life1,
        LineKind::Picture => InputFormat::Plaintext,
        _ => InputFormat::Table,
    };

    let first = block_start.filter(|_| format == InputFormat::Life1).unwrap_or(first);
    // A row keeps its indentation, which may be cells.
    let line_start = text[..offset_in(text, first)].rfind(['\n', '\r']).map_or(0, |at| at + 1);
    let (preamble, body) = text.split_at(line_start);
    if !matches!(format, InputFormat::Plaintext | InputFormat::Table) {
        return Some(FoundPattern { format, preamble, body });
    }
    let rows = without_footer(body, in_context);
    // One row amid prose is more likely a divider or a number than a pattern.
    let is_amid_prose = (titles > 0 || rows.len() < body.len()) && classified_lines(rows).count() < 2;
    (!is_amid_prose).then_some(FoundPattern { format, preamble, body: rows })
}

/// `body` without the prose that follows its last row.
fn without_footer(body: &str, in_context: impl Fn(&str, LineKind) -> LineKind) -> &str {
    let from_the_end = body.rsplit(['\n', '\r']).flat_map(classified_lines);
    let footer = from_the_end
        .take_while(|&(line, kind)| in_context(line, kind) == LineKind::Text)
        .take(TITLE_LINES)
        .last();
    footer.map_or(body, |(line, _)| &body[..offset_in(body, line)])
}
