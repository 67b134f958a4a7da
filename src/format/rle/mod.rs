//! Run-length encoding (RLE), the usual format for Life patterns. A glider:
//!
//! ```text
//! #N Glider
//! x = 3, y = 3, rule = B3/S23
//! bo$2bo$3o!
//! ```
//!
//! Each run is an optional count and a *tag*: `b` for a dead cell, `o` for a live one, or `$` for the end of
//! a row. A `!` ends the pattern. Golly's `#CXRLE Pos=x,y Gen=n` line gives a position and a generation.
//!
//! This file parses the header and the `#` lines, and [`runs`] decodes the rest.

pub(super) mod mcell;
mod runs;
mod write;

pub(super) use write::write;

use super::draft::{EACH_HINT, PatternDraft, StreamingParser};
use super::input::{after_prefix, is_position, mark};
use crate::error::{Error, Result, quoted};
use crate::pattern::tree::Tree;
use crate::rule::Rule;
use runs::RunDecoder;

/// The most words in a header's rule. `Conway's Game of Life : T 20 , 12` has nine.
const MAX_RULE_WORDS: usize = 10;
/// A header has at most three keys: `x`, `y` and `rule`.
const HEADER_KEYS: usize = 3;
/// No more letters than this are scanned for a key. It exceeds the longest key, `rules`, and keeps the test
/// cheap on a line of runs.
const MAX_KEY_LENGTH: usize = 8;
/// Punctuation that may surround a header's rule, and is not part of it.
const AROUND_RULE: [char; 4] = ['"', '\'', ',', ';'];

pub(super) struct RleParser {
    runs: RunDecoder,
    /// Whether the first line of the body has been seen.
    has_begun: bool,
    /// Whether the final `!` has been seen.
    has_ended: bool,
}

impl RleParser {
    pub(super) fn new(draft: &PatternDraft) -> Self {
        Self { runs: RunDecoder::new(draft), has_begun: false, has_ended: false }
    }
}

impl StreamingParser for RleParser {
    fn feed(&mut self, draft: &mut PatternDraft) -> Result<()> {
        let source = draft.source;
        if self.has_ended {
            draft.warn_of_second_pattern(source.body);
            return Ok(());
        }
        for line in source.preamble().filter(|line| line.starts_with('#')) {
            hash_line(draft, line)?;
        }
        for mut line in source.nonblank_lines() {
            let is_first = !std::mem::replace(&mut self.has_begun, true);
            if line.starts_with('#') {
                hash_line(draft, line)?;
                continue;
            }
            if key_and_rest(line).is_some() {
                // The rule may have a line of its own, between the header and the runs.
                let is_rule_line = self.runs.is_at_start() && after_prefix(line, "rule").is_some();
                if !is_first && !is_rule_line {
                    let message =
                        format!("a second header begins before the first pattern's '!'; {EACH_HINT}");
                    return Err(source.invalid(line, message));
                }
                line = parse_header(draft, line)?;
                // Refuse an unsupported rule before its runs can fail with a less helpful error.
                draft.resolved_rule()?;
            }
            if let Some(rest) = self.runs.feed(draft, line)? {
                self.has_ended = true;
                draft.warn_of_second_pattern(rest);
                break;
            }
        }
        Ok(())
    }

    fn finish(self, draft: &mut PatternDraft) -> Result<Tree> {
        if self.has_ended {
            return self.runs.finish();
        }
        self.runs.require_no_count(draft)?;
        // Without its '!', only the header can tell a pattern from one that is cut off or runs on into text.
        let rows = self.runs.rows();
        let tree = self.runs.finish()?;
        let right_edge = tree.bounds().unwrap_or_default().end().x;
        let message = match draft.size {
            Some((_, height)) if rows < height => {
                format!("the file is cut off: it ends without '!' after {rows} of {height} rows")
            }
            Some((width @ 1.., _)) if right_edge > width.into() => {
                format!("the runs end without '!', and are wider than the header's {width} cells")
            }
            _ => return Ok(tree),
        };
        Err(draft.source.invalid(draft.source.end(), message))
    }
}

/// Takes a line that starts with `#`. `#R` gives a position if numbers follow, and otherwise the rule.
fn hash_line<'a>(draft: &mut PatternDraft<'a>, line: &'a str) -> Result<()> {
    if let Some(rest) = after_prefix(line, "#CXRLE") {
        return position_and_generation(draft, rest.trim_ascii());
    }
    match mark(line).map(|(mark, rest)| (mark, rest.trim_ascii())) {
        Some(('P' | 'R', position)) if is_position(position) => {
            let position = draft.parse_point(position)?;
            draft.position.get_or_insert(position);
        }
        Some(('R', rule)) if !rule.is_empty() => draft.rule = draft.rule.or(Some(rule)),
        _ => draft.add_hash_note(line),
    }
    Ok(())
}

/// Parses the `Pos=x,y Gen=n` of a `#CXRLE` line.
fn position_and_generation<'a>(draft: &mut PatternDraft<'a>, mut rest: &'a str) -> Result<()> {
    while !rest.is_empty() {
        let (key, tail) = key_and_rest(rest).ok_or_else(|| draft.source.unexpected(rest, "a #CXRLE line"))?;
        // A value runs up to the next key. An `e` may be part of a number, as in `1e12`.
        let next_key = tail.find(|c: char| c.is_ascii_alphabetic() && c != 'e').unwrap_or(tail.len());
        let (value, tail) = tail.split_at(next_key);
        let value = value.trim_end_matches([' ', '\t', ',']);
        match key.to_ascii_lowercase().as_str() {
            "pos" => draft.position = Some(draft.parse_point(value)?),
            "gen" => draft.set_generation(value)?,
            _ => {
                let message = format!("unknown key {} in a #CXRLE line", quoted(key));
                return Err(draft.source.invalid(key, message));
            }
        }
        rest = tail;
    }
    Ok(())
}

/// Splits `key = rest`.
fn key_and_rest(text: &str) -> Option<(&str, &str)> {
    let key_length = text.bytes().take(MAX_KEY_LENGTH).take_while(u8::is_ascii_alphabetic).count();
    let (key, rest) = text.split_at(key_length);
    let rest = rest.trim_ascii_start().strip_prefix('=')?;
    (!key.is_empty()).then(|| (key, rest.trim_ascii_start()))
}

/// Parses `x = 3, y = 3, rule = B3/S23`, and returns any runs that follow it on the same line.
fn parse_header<'a>(draft: &mut PatternDraft<'a>, mut rest: &'a str) -> Result<&'a str> {
    for _ in 0..HEADER_KEYS {
        let Some((key, value)) = key_and_rest(rest) else { break };
        let name = key.to_ascii_lowercase();
        let length = match name.as_str() {
            "rule" | "rules" => rule_length(value),
            "x" | "y" => value.bytes().take_while(u8::is_ascii_digit).count(),
            _ => return Err(draft.source.invalid(key, format!("unknown key {} in the header", quoted(key)))),
        };
        let (value, tail) = value.split_at(length);
        let side = || {
            let not_a_size =
                Error::invalid(format!("the header's {name} is not a count of cells below 2^63"));
            value.parse::<i64>().map(i64::cast_unsigned).map_err(|_| draft.source.locate(value, not_a_size))
        };
        let (width, height) = draft.size.unwrap_or_default();
        match name.as_str() {
            "x" => draft.size = Some((side()?, height)),
            "y" => draft.size = Some((width, side()?)),
            _ => {
                let rule = value.trim_matches(AROUND_RULE);
                if !rule.is_empty() {
                    draft.rule = Some(rule);
                }
            }
        }
        rest = tail.trim_start_matches([' ', '\t', ',', ';']);
    }
    Ok(rest)
}

/// The length of the rule at the start of `text`.
///
/// A rule may contain spaces, and runs may follow it on the same line. So this takes the most words that
/// parse as a rule. If none do, it takes all the words before any `$` or `!`, for the error to quote.
fn rule_length(text: &str) -> usize {
    let words = text.split_inclusive([' ', '\t']).take(MAX_RULE_WORDS);
    let mut word_ends = Vec::new();
    let mut end = 0;
    for word in words.take_while(|word| !word.contains(['$', '!'])) {
        end += word.len();
        word_ends.push(end);
    }
    let is_rule =
        |&end: &usize| text[..end].trim_ascii_end().trim_matches(AROUND_RULE).parse::<Rule>().is_ok();
    let rule_end = word_ends.into_iter().rfind(is_rule).unwrap_or(end);
    text[..rule_end].trim_ascii_end().len()
}
