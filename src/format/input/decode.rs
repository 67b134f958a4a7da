//! Turns bytes into text. It detects the encoding, and removes the characters that editors and
//! web pages slip in.

use std::borrow::Cow;

use crate::error::{Error, Result};
use crate::system::Budget;

/// Input that is not plain ASCII can be in memory three times: as bytes, decoded, and cleaned up.
const DECODING_COPIES: f64 = 3.0;
/// Windows-1252 from 0x80 to 0x9f, where it differs from Latin-1.
const WINDOWS_1252: &str = "€\u{fffd}‚ƒ„…†‡ˆ‰Š‹Œ\u{fffd}Ž\u{fffd}\u{fffd}‘’“”•–—˜™š›œ\u{fffd}žŸ";

/// The text in `bytes`. Plain ASCII, which nearly every file is, is borrowed without a copy.
pub(crate) fn decode(bytes: &[u8], budget: Budget) -> Result<Cow<'_, str>> {
    decode_as(bytes, WideEncoding::of(bytes), budget)
}

/// As [`decode`], for a part of an input whose start has shown whether it has a `wide` encoding.
pub(super) fn decode_as(bytes: &[u8], wide: Option<WideEncoding>, budget: Budget) -> Result<Cow<'_, str>> {
    if bytes.starts_with(b"PK\x03\x04") {
        return Err(Error::invalid("this is a zip archive or a workbook; unpack it, or save it as CSV"));
    }
    if wide.is_some() || !bytes.is_ascii() {
        budget.require(DECODING_COPIES * bytes.len() as f64, "the text")?;
    }
    let text = match wide {
        Some(wide) => Cow::Owned(wide.decode(bytes)),
        None => str::from_utf8(bytes).map_or_else(|_| decode_mixed(bytes).into(), Cow::from),
    };
    Ok(if text.is_ascii() { text } else { Cow::Owned(text.chars().filter_map(normalised).collect()) })
}

/// Whether the bytes are UTF-16 or UTF-32.
pub(crate) fn is_utf16_or_32(bytes: &[u8]) -> bool {
    WideEncoding::of(bytes).is_some()
}

/// UTF-16 or UTF-32.
#[derive(Clone, Copy)]
pub(super) struct WideEncoding {
    /// The bytes in a code unit.
    pub(super) width: usize,
    is_big_endian: bool,
}

impl WideEncoding {
    /// How many bytes [`Self::of`] looks at.
    pub(super) const SIGNATURE_BYTES: usize = 4;

    /// The encoding of a text that starts with `bytes`, if it is a wide one. A byte order mark shows that, or
    /// else the zeros in the first characters.
    pub(super) fn of(bytes: &[u8]) -> Option<Self> {
        let (width, is_big_endian) = match bytes {
            [0xff, 0xfe, 0, 0, ..] | [1..=0xff, 0, 0, 0, ..] => (4, false),
            [0, 0, 0xfe, 0xff, ..] | [0, 0, 0, 1..=0xff, ..] => (4, true),
            [0xff, 0xfe, ..] | [1..=0xff, 0, 1..=0xff, 0, ..] => (2, false),
            [0xfe, 0xff, ..] | [0, 1..=0xff, 0, 1..=0xff, ..] => (2, true),
            _ => return None,
        };
        Some(Self { width, is_big_endian })
    }

    /// The value of the code unit `bytes`.
    pub(super) fn unit(self, bytes: &[u8]) -> u32 {
        let append = |unit: u32, &byte: &u8| unit << 8 | u32::from(byte);
        if self.is_big_endian { bytes.iter().fold(0, append) } else { bytes.iter().rfold(0, append) }
    }

    fn decode(self, bytes: &[u8]) -> String {
        let units = bytes.chunks_exact(self.width).map(|bytes| self.unit(bytes));
        let or_replacement = |c: Option<char>| c.unwrap_or(char::REPLACEMENT_CHARACTER);
        match self.width {
            2 => char::decode_utf16(units.map(|unit| unit as u16)).map(|c| or_replacement(c.ok())).collect(),
            _ => units.map(|unit| or_replacement(char::from_u32(unit))).collect(),
        }
    }
}

/// Decodes the bytes as UTF-8 where they are valid, and as Windows-1252 where they are not.
fn decode_mixed(bytes: &[u8]) -> String {
    // Past the end of the list, Windows-1252 equals Latin-1, in which a byte is its own code point.
    let legacy =
        |&byte: &u8| WINDOWS_1252.chars().nth(usize::from(byte).wrapping_sub(0x80)).unwrap_or(byte.into());
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(legacy));
    }
    text
}

/// Replaces a typographic character with the ASCII that it stands for, and an invisible one with `None`.
fn normalised(c: char) -> Option<char> {
    match c {
        // The byte order mark, the zero-width space, the word joiner and the soft hyphen.
        '\u{feff}' | '\u{200b}' | '\u{2060}' | '\u{ad}' => None,
        // Unicode's next line, line separator and paragraph separator.
        '\u{85}' | '\u{2028}' | '\u{2029}' => Some('\n'),
        // The minus sign.
        '\u{2212}' => Some('-'),
        '０' => Some('0'),
        '１' => Some('1'),
        _ if !c.is_ascii() && c.is_whitespace() => Some(' '),
        _ => Some(c),
    }
}
