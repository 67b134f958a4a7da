//! Strips the quotes or the code fence that a pasted pattern often comes in.

use super::line_kind::{LineKind, leading_lines};
use super::offset_in;

/// What opens and closes a block of code in Markdown, on forums and in HTML.
const FENCES: &[(&str, &str)] =
    &[("```", "```"), ("~~~", "~~~"), ("[code", "[/code]"), ("<code", "</code>"), ("<pre", "</pre>")];
/// A fence must open within this many bytes of the start of its line. The value is a judgement: it leaves
/// room for a sentence before the fence, and avoids copying a very long line of cells.
const FENCE_SEARCH_BYTES: usize = 200;

/// The inside of any quotes around the whole text, and of any fences that open before the cells.
pub(crate) fn unwrapped(mut text: &str) -> &str {
    for quote in ['"', '\'', '`'] {
        let inside = text.trim().strip_prefix(quote).and_then(|rest| rest.strip_suffix(quote));
        text = inside.filter(|inside| !inside.contains(quote)).unwrap_or(text);
    }
    // Most texts begin with their pattern, which saves looking for each kind of fence.
    let may_open_fence =
        |line: &str| line.bytes().take(FENCE_SEARCH_BYTES).any(|byte| b"`~[<".contains(&byte));
    if leading_lines(text).next().is_some_and(|(line, kind)| !is_prose(kind) && !may_open_fence(line)) {
        return text;
    }
    // Fences nest in any order, as in `<pre><code>`, so each kind gets a second try.
    for _ in 0..2 {
        for (open, close) in FENCES {
            text = inside_fence(text, open, close).unwrap_or(text);
        }
    }
    text
}

fn is_prose(kind: LineKind) -> bool {
    matches!(kind, LineKind::Text | LineKind::Dashes)
}

/// The text between `open` and `close`, if only prose comes before `open`. A missing `close` is forgiven.
fn inside_fence<'a>(text: &'a str, open: &str, close: &str) -> Option<&'a str> {
    for (line, kind) in leading_lines(text) {
        let start = line[..line.floor_char_boundary(FENCE_SEARCH_BYTES)].to_ascii_lowercase();
        // A fence that follows runs on the same line closes the pattern instead of opening it.
        if let Some(at) = start.find(open)
            && (kind == LineKind::Text || !line[..at].contains(['$', '!']))
        {
            let after_open = &line[at + open.len()..];
            let skipped = if open != close {
                // The rest of the tag, with its attributes.
                after_open.find([']', '>']).map_or(0, |end| end + 1)
            } else if after_open.contains(['=', '$', '!', '[', '#']) {
                // The pattern starts right after a Markdown fence.
                0
            } else {
                // The name of a language.
                after_open.len()
            };
            let inside = &text[offset_in(text, after_open) + skipped..];
            let end = inside.find(close).or_else(|| inside.find(&close.to_ascii_uppercase()));
            return Some(&inside[..end.unwrap_or(inside.len())]);
        }
        if !is_prose(kind) {
            return None;
        }
    }
    None
}
