//! MAP rules: the table itself, in base64.

use base64::Engine as _;
use base64::alphabet::STANDARD;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};

use super::Cell;
use super::fault::Fault;
use super::table::{Neighbourhood, Table};

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &STANDARD,
    GeneralPurposeConfig::new()
        .with_encode_padding(false)
        .with_decode_padding_mode(DecodePaddingMode::Indifferent)
        .with_decode_allow_trailing_bits(true),
);

/// The cells that make up an entry's number, from its top bit down. The hexagonal order is Golly's own.
fn cells(neighbourhood: Neighbourhood) -> &'static [Cell] {
    match neighbourhood {
        Neighbourhood::Moore => &Table::OFFSETS,
        Neighbourhood::Hexagonal => &[(0, 1), (1, 1), (-1, 0), (0, 0), (1, 0), (-1, -1), (0, -1)],
        Neighbourhood::VonNeumann => &[(0, -1), (-1, 0), (0, 0), (1, 0), (0, 1)],
    }
}

/// The byte that holds a square's entry, and the entry's bit in it.
fn entry(neighbourhood: Neighbourhood, square: usize) -> (usize, u8) {
    let states = cells(neighbourhood).iter().map(|&(dx, dy)| square & Table::bit(dx, dy) != 0);
    let number = states.fold(0, |number, alive| 2 * number + usize::from(alive));
    (number / 8, 0x80 >> (number % 8))
}

/// What follows `MAP`, if the rule starts with that.
pub(super) fn digits_of(rule: &str) -> Option<&str> {
    let (start, digits) = rule.split_at_checked(3)?;
    start.eq_ignore_ascii_case("MAP").then_some(digits)
}

/// Reads what follows `MAP`.
pub(super) fn parse(text: &str) -> Result<(Table, Neighbourhood), Fault<'_>> {
    let digits = text.trim_end_matches('=');
    if let Some(stray) = digits.find(|c: char| !c.is_ascii_alphanumeric() && c != '+' && c != '/') {
        return Err(Fault::at_start_of(&digits[stray..], "is not a base64 digit, as a MAP rule needs"));
    }
    let wrong_length = || Fault::whole(format!("a MAP rule has 86, 22 or 6 digits, not {}", digits.len()));
    let neighbourhood = match digits.len() {
        86 => Neighbourhood::Moore,
        22 => Neighbourhood::Hexagonal,
        6 => Neighbourhood::VonNeumann,
        _ => return Err(wrong_length()),
    };
    let bytes = BASE64.decode(digits).map_err(|_| wrong_length())?;
    let table = Table::from_fn(|square| {
        let (byte, bit) = entry(neighbourhood, square);
        bytes[byte] & bit != 0
    });
    Ok((table, neighbourhood))
}

pub(super) fn spell(table: &Table, neighbourhood: Neighbourhood) -> String {
    let mut bytes = vec![0; (1 << cells(neighbourhood).len()) / 8];
    for square in (0..Table::SQUARES).filter(|&square| table.next(square)) {
        let (byte, bit) = entry(neighbourhood, square);
        bytes[byte] |= bit;
    }
    format!("MAP{}", BASE64.encode(bytes))
}
