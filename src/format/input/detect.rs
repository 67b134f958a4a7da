//! Finds the pattern in a text, and tells its format from its content.

use std::cell::LazyCell;

use super::line_kind::{LineKind, classify, is_counted_row};
use super::size_line::is_size_of;
use super::words::{is_include, mark};
use super::{Source, after, lines, offset_in};
use crate::error::{Error, Result, quoted};

/// How many lines of text may stand above a header.
const LINES_BEFORE_A_HEADER: usize = 200;
/// Cells without a header are believed only among this few lines of text.
const TITLE_LINES: usize = 12;

/// What opens and closes a block of code in Markdown, on forums and in HTML.
const FENCES: &[(&str, &str)] =
    &[("```", "```"), ("~~~", "~~~"), ("[code", "[/code]"), ("<code", "</code>"), ("<pre", "</pre>")];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Rle,
    MCell,
    Macrocell,
    Life1,
    Plaintext,
    Json,
    Table,
    Apgcode,
}

pub(crate) fn detect(whole: &str) -> Result<(Kind, Source<'_>)> {
    let refuse = |part, message: String| Err(Source::all_of(whole).invalid(part, message));
    let text = further_block(whole, 0)?.body;
    if text.trim().is_empty() {
        return Err(Error::invalid("the input is empty").at(1, 1));
    }
    let start = text.trim_start();
    if ["<!doctype html", "<html", "<head", "<?xml"].iter().any(|tag| after(start, tag).is_some()) {
        return refuse(start, "this is an HTML or XML page, not a pattern; save the raw file instead".into());
    }
    let text = unwrapped(text);
    match with_header(text).or_else(|| without_header(text)) {
        Some((kind, preamble, body)) => {
            let footer = &text[preamble.len() + body.len()..];
            Ok((kind, Source { preamble, body, footer, ..Source::all_of(whole) }))
        }
        None => match classified(text).find(|&(_, kind)| kind != LineKind::Comment) {
            Some((line, _)) => {
                refuse(line, format!("no pattern found: {} is not in any known format", quoted(line)))
            }
            None => refuse(start, "no pattern found: there are only comments".into()),
        },
    }
}

/// A block of lines that is all body. Fails for what no format may hold.
pub(crate) fn further_block(whole: &str, lines_before: usize) -> Result<Source<'_>> {
    let body = whole.trim_end_matches(['\0', '\x1a']);
    let source = Source { lines_before, body, ..Source::all_of(whole) };
    if let Some(at) = memchr::memchr(0, body.as_bytes()) {
        return Err(source.invalid(&body[at..], "this is binary data, not a pattern"));
    }
    let marked = memchr::memmem::find_iter(body.as_bytes(), "#I").filter(|&at| {
        let before = body[..at].trim_end_matches([' ', '\t', '>']);
        before.is_empty() || before.ends_with(['\n', '\r'])
    });
    match marked.filter_map(|at| lines(&body[at..]).next()).find(|line| is_include(line)) {
        Some(line) => Err(source
            .locate(line, Error::unsupported("Xlife's #I lines, which place blocks, are not supported"))),
        None => Ok(source),
    }
}

/// The line that begins another pattern, in all the text from `start` on.
pub(crate) fn second_pattern<'a>(source: Source<'a>, start: &str) -> Option<&'a str> {
    let begins_one = |part: &str| match classify(part.trim_ascii()) {
        LineKind::RleHeader => part.matches('=').count() > 1,
        LineKind::RleBody => part.trim_ascii_end().ends_with('!'),
        LineKind::MacrocellHeader | LineKind::Life1Header | LineKind::MCellHeader => true,
        _ => false,
    };
    let is_prose = |line: &str| classify(line.trim_ascii()) != LineKind::Comment;
    // A fence may open on the same line.
    let in_fence = |line: &str| is_prose(line) && line.split(['[', ']', '<', '>', '`']).any(begins_one);
    lines(&source.whole[offset_in(source.whole, start)..]).find(|line| begins_one(line) || in_fence(line))
}

/// The lines that are not blank.
fn classified(text: &str) -> impl Iterator<Item = (&str, LineKind)> + Clone {
    let classified = lines(text).map(str::trim_ascii).map(|line| (line, classify(line)));
    classified.filter(|&(_, kind)| kind != LineKind::Blank)
}

/// The inside of a pair of quotes around the whole text, or of a fence that opens before any cells.
fn unwrapped(mut text: &str) -> &str {
    for quote in ['"', '\'', '`'] {
        let inside = text.trim().strip_prefix(quote).and_then(|rest| rest.strip_suffix(quote));
        text = inside.filter(|inside| !inside.contains(quote)).unwrap_or(text);
    }
    for (open, close) in [FENCES, FENCES].concat() {
        let head =
            classified(text).filter(|&(_, kind)| kind != LineKind::Comment).take(LINES_BEFORE_A_HEADER);
        for (line, kind) in head {
            let lower = line[..line.floor_char_boundary(200)].to_ascii_lowercase();
            if let Some(at) =
                lower.find(open).filter(|&at| !line[..at].contains(['$', '!']) || kind == LineKind::Text)
            {
                let tag = &line[at + open.len()..];
                // The rest of the opening: a tag's attributes, or the name of a language.
                let skipped = match open == close {
                    true if tag.contains(['=', '$', '!', '[', '#']) => 0,
                    true => tag.len(),
                    false => tag.find([']', '>']).map_or(0, |end| end + 1),
                };
                let inside = &text[offset_in(text, tag) + skipped..];
                let end = inside.find(close).or_else(|| inside.find(&close.to_ascii_uppercase()));
                text = &inside[..end.unwrap_or(inside.len())];
                break;
            }
            if !matches!(kind, LineKind::Text | LineKind::Dashes) {
                break;
            }
        }
    }
    text
}

/// A header settles the format, whatever the lines above it look like.
fn with_header(text: &str) -> Option<(Kind, &str, &str)> {
    let head = classified(text).filter(|&(_, kind)| kind != LineKind::Comment).take(LINES_BEFORE_A_HEADER);
    for (line, kind) in head {
        let kind = match kind {
            LineKind::RleHeader => Kind::Rle,
            LineKind::MacrocellHeader => Kind::Macrocell,
            LineKind::Life1Header => Kind::Life1,
            LineKind::MCellHeader => Kind::MCell,
            LineKind::RleBody if line.contains('$') => return None,
            _ => continue,
        };
        let (preamble, body) = text.split_at(offset_in(text, line));
        return Some((kind, preamble, body));
    }
    None
}

fn without_header(text: &str) -> Option<(Kind, &str, &str)> {
    let (mut titles, mut block) = (0, None);
    // Dashes are a row if there is a row of the same length with live cells among its dashes.
    let is_dashed_row = |&(line, kind): &(&str, LineKind)| kind == LineKind::Picture && line.contains('-');
    let dashed_width =
        LazyCell::new(|| classified(text).find(is_dashed_row).map(|(line, _)| line.chars().count()));
    let is_dblife = text.trim_start().starts_with('!');
    let settled = |line: &str, kind| match kind {
        LineKind::Dashes if *dashed_width == Some(line.len()) => LineKind::Picture,
        LineKind::Dashes => LineKind::Text,
        LineKind::Numbers if is_dblife && is_counted_row(line) => LineKind::Picture,
        _ => kind,
    };
    // A line of `#` alone is a row of cells only if no comment comes next.
    let mut lines = classified(text).map(|(line, kind)| (line, settled(line, kind))).peekable();
    let (first, line_kind) = loop {
        let (line, kind) = lines.next()?;
        let is_rule_of_hashes = line.bytes().all(|byte| byte == b'#')
            && lines.peek().is_some_and(|next| next.1 != LineKind::Picture);
        match kind {
            LineKind::Text if titles < TITLE_LINES => titles += 1,
            LineKind::Text => return None,
            LineKind::Comment if line.starts_with("#P") && mark(line).is_some() => {
                block = block.or(Some(line))
            }
            LineKind::Comment => {}
            _ if is_rule_of_hashes => {}
            LineKind::Numbers if is_size_of(line, lines.clone()) => {}
            _ => break (line, kind),
        }
    };
    let kind = match line_kind {
        LineKind::RleBody => Kind::Rle,
        LineKind::Apgcode => Kind::Apgcode,
        LineKind::Brackets => Kind::Json,
        LineKind::Picture if block.is_some() => Kind::Life1,
        LineKind::Picture => Kind::Plaintext,
        _ => Kind::Table,
    };
    let first = block.filter(|_| kind == Kind::Life1).unwrap_or(first);
    // A row keeps its indentation, which may be cells.
    let line_start = text[..offset_in(text, first)].rfind(['\n', '\r']).map_or(0, |at| at + 1);
    let (preamble, body) = text.split_at(line_start);
    if !matches!(kind, Kind::Plaintext | Kind::Table) {
        return Some((kind, preamble, body));
    }
    let rows = without_footer(body, settled);
    // One row amid prose is more likely a divider or a number than a pattern.
    let is_amid_prose = (titles > 0 || rows.len() < body.len()) && classified(rows).count() < 2;
    (!is_amid_prose).then_some((kind, preamble, rows))
}

/// Drops the text that follows the last row.
fn without_footer(body: &str, settled: impl Fn(&str, LineKind) -> LineKind) -> &str {
    let from_the_end = body.rsplit(['\n', '\r']).flat_map(classified);
    let footer = from_the_end
        .take_while(|&(line, kind)| settled(line, kind) == LineKind::Text)
        .take(TITLE_LINES)
        .last();
    footer.map_or(body, |(line, _)| &body[..offset_in(body, line)])
}
