//! Run-length encoding: the lines around the runs.

pub(super) mod mcell;
mod runs;
mod write;

pub(super) use write::write;

use super::draft::{Draft, Parser};
use super::input::{after, is_position, mark};
use crate::error::{Error, Result, quoted};
use crate::pattern::tree::Tree;
use crate::rule::Rule;
use runs::Runs;

/// A rule may be spelled in this many words, as in `Conway's Game of Life : T 20 , 12`.
const RULE_WORDS: usize = 10;
/// x, y and the rule.
const HEADER_KEYS: usize = 3;

pub(super) struct Rle {
    runs: Runs,
    has_begun: bool,
    has_ended: bool,
}

impl Rle {
    pub(super) fn new(draft: &Draft) -> Self {
        Self { runs: Runs::new(draft), has_begun: false, has_ended: false }
    }
}

impl Parser for Rle {
    fn feed(&mut self, draft: &mut Draft) -> Result<()> {
        let source = draft.source;
        if self.has_ended {
            draft.pass_over(source.body);
            return Ok(());
        }
        for line in source.preamble().filter(|line| line.starts_with('#')) {
            hash_line(draft, line)?;
        }
        for mut line in source.filled_lines() {
            let is_first = !std::mem::replace(&mut self.has_begun, true);
            if line.starts_with('#') {
                hash_line(draft, line)?;
                continue;
            }
            if key_and_rest(line).is_some() {
                if !is_first && (!self.runs.is_blank() || after(line, "rule").is_none()) {
                    return Err(source.invalid(line, "a second header begins before the first pattern's '!'"));
                }
                line = header(draft, line)?;
                draft.resolved_rule()?;
            }
            if let Some(rest) = self.runs.feed(draft, line)? {
                self.has_ended = true;
                draft.pass_over(rest);
                break;
            }
        }
        Ok(())
    }

    fn finish(self, draft: &mut Draft) -> Result<Tree> {
        if self.has_ended {
            return self.runs.finish();
        }
        self.runs.require_no_count(draft)?;
        // Without its '!', only the header can tell a pattern from one that is cut off or runs on into text.
        let (rows, tree) = (self.runs.rows(), self.runs.finish()?);
        let reach = tree.bounds().unwrap_or_default().end().x;
        let fault = match draft.size {
            Some((_, height)) if rows < height => {
                format!("the file is cut off: it ends without '!' after {rows} of {height} rows")
            }
            Some((width @ 1.., _)) if reach > width.into() => {
                format!("the runs end without '!', and are wider than the header's {width} cells")
            }
            _ => return Ok(tree),
        };
        Err(draft.source.invalid(draft.source.end(), fault))
    }
}

fn hash_line<'a>(draft: &mut Draft<'a>, line: &'a str) -> Result<()> {
    if let Some(rest) = after(line, "#CXRLE") {
        return position_and_generation(draft, rest.trim_ascii());
    }
    match mark(line).map(|(mark, rest)| (mark, rest.trim_ascii())) {
        Some(('P' | 'R', position)) if is_position(position) => {
            draft.position = draft.position.take().or(Some(draft.point(position)?))
        }
        Some(('R', rule)) if !rule.is_empty() => draft.rule = draft.rule.or(Some(rule)),
        _ => draft.hash_note(line),
    }
    Ok(())
}

/// `Pos=x,y Gen=n`.
fn position_and_generation<'a>(draft: &mut Draft<'a>, mut rest: &'a str) -> Result<()> {
    while !rest.is_empty() {
        let (key, tail) = key_and_rest(rest).ok_or_else(|| draft.source.stray(rest, "a #CXRLE line"))?;
        let (value, tail) =
            tail.split_at(tail.find(|c: char| c.is_ascii_alphabetic() && c != 'e').unwrap_or(tail.len()));
        let value = value.trim_end_matches([' ', '\t', ',']);
        match key.to_ascii_lowercase().as_str() {
            "pos" => draft.position = Some(draft.point(value)?),
            "gen" => draft.generation(value)?,
            _ => {
                return Err(draft
                    .source
                    .invalid(key, format!("unknown key {} in a #CXRLE line", quoted(key))));
            }
        }
        rest = tail;
    }
    Ok(())
}

/// Splits `key = rest`.
fn key_and_rest(text: &str) -> Option<(&str, &str)> {
    let (key, rest) = text.split_at(text.bytes().take(8).take_while(u8::is_ascii_alphabetic).count());
    let rest = rest.trim_ascii_start().strip_prefix('=')?;
    (!key.is_empty()).then(|| (key, rest.trim_ascii_start()))
}

/// Takes `x = 3, y = 3, rule = B3/S23`, and returns any runs that follow it on the same line.
fn header<'a>(draft: &mut Draft<'a>, mut rest: &'a str) -> Result<&'a str> {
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
                draft.rule = Some(value.trim_matches(['"', '\'', ',', ';']))
                    .filter(|rule| !rule.is_empty())
                    .or(draft.rule)
            }
        }
        rest = tail.trim_start_matches([' ', '\t', ',', ';']);
    }
    Ok(rest)
}

/// The most words that make a rule, or else all those that come before any runs.
fn rule_length(text: &str) -> usize {
    let words =
        text.split_inclusive([' ', '\t']).take(RULE_WORDS).take_while(|word| !word.contains(['$', '!']));
    let ends: Vec<usize> = words
        .scan(0, |end, word| {
            *end += word.len();
            Some(*end)
        })
        .collect();
    let is_rule = |&end: &usize| {
        text[..end].trim_ascii_end().trim_matches(['"', '\'', ',', ';']).parse::<Rule>().is_ok()
    };
    let end = ends.iter().copied().rfind(is_rule).or(ends.last().copied()).unwrap_or(0);
    text[..end].trim_ascii_end().len()
}
