//! Bytes to text: encodings, and the characters that editors and web pages slip in.

use std::borrow::Cow;

use crate::error::{Error, Result};
use crate::system::Budget;

/// Bytes that are not plain ASCII are copied twice on their way to text.
const COPIES: f64 = 3.0;
/// Windows-1252 from 0x80 to 0x9f, where it differs from Latin-1.
const WINDOWS_1252: &str = "€\u{fffd}‚ƒ„…†‡ˆ‰Š‹Œ\u{fffd}Ž\u{fffd}\u{fffd}‘’“”•–—˜™š›œ\u{fffd}žŸ";

pub(crate) fn decode(bytes: &[u8], budget: Budget) -> Result<Cow<'_, str>> {
    if bytes.starts_with(b"PK\x03\x04") {
        return Err(Error::invalid("this is a zip archive or a workbook; unpack it, or save it as CSV"));
    }
    if is_wide(bytes) || !bytes.is_ascii() {
        budget.require(COPIES * bytes.len() as f64, "the text")?;
    }
    let text = match wide_text(bytes) {
        Some(text) => Cow::Owned(text),
        None => str::from_utf8(bytes).map_or_else(|_| mixed_text(bytes).into(), Cow::from),
    };
    Ok(if text.is_ascii() { text } else { Cow::Owned(text.chars().filter_map(plain).collect()) })
}

/// Whether the bytes are UTF-16 or UTF-32.
pub(crate) fn is_wide(bytes: &[u8]) -> bool {
    wide_text(&bytes[..bytes.len().min(4)]).is_some()
}

/// UTF-16 or UTF-32, told by a byte order mark or by the zeros in its first characters.
fn wide_text(bytes: &[u8]) -> Option<String> {
    let (width, big_endian) = match bytes {
        [0xff, 0xfe, 0, 0, ..] | [1..=0xff, 0, 0, 0, ..] => (4, false),
        [0, 0, 0xfe, 0xff, ..] | [0, 0, 0, 1..=0xff, ..] => (4, true),
        [0xff, 0xfe, ..] | [1..=0xff, 0, 1..=0xff, 0, ..] => (2, false),
        [0xfe, 0xff, ..] | [0, 1..=0xff, 0, 1..=0xff, ..] => (2, true),
        _ => return None,
    };
    let append = |unit: u32, &byte: &u8| unit << 8 | u32::from(byte);
    let unit =
        |bytes: &[u8]| if big_endian { bytes.iter().fold(0, append) } else { bytes.iter().rfold(0, append) };
    let units = bytes.chunks_exact(width).map(unit);
    let or_replacement = |c: Option<char>| c.unwrap_or(char::REPLACEMENT_CHARACTER);
    Some(match width {
        2 => char::decode_utf16(units.map(|unit| unit as u16)).map(|c| or_replacement(c.ok())).collect(),
        _ => units.map(|unit| or_replacement(char::from_u32(unit))).collect(),
    })
}

/// UTF-8 where it is valid, and Windows-1252 where it is not.
fn mixed_text(bytes: &[u8]) -> String {
    let legacy =
        |&byte: &u8| WINDOWS_1252.chars().nth(usize::from(byte).wrapping_sub(0x80)).unwrap_or(byte.into());
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(legacy));
    }
    text
}

/// The ASCII that a typographic character stands for, or nothing if it is invisible.
fn plain(c: char) -> Option<char> {
    match c {
        '\u{feff}' | '\u{200b}' | '\u{2060}' | '\u{ad}' => None,
        '\u{85}' | '\u{2028}' | '\u{2029}' => Some('\n'),
        '\u{2212}' => Some('-'),
        '０' => Some('0'),
        '１' => Some('1'),
        _ if !c.is_ascii() && c.is_whitespace() => Some(' '),
        _ => Some(c),
    }
}
