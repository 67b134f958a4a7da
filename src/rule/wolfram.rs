//! Wolfram's one-dimensional rules, such as `W30`, as Golly runs them.
//!
//! Each row is the next generation of the row above. So a live cell stays, and a dead one is born if the
//! rule's number has the bit that the three cells above it spell.

use super::fault::Fault;
use super::table::Table;

/// The row above the middle is the top three of a square's nine bits.
const TOP_ROW_SHIFT: usize = 6;

fn table_of(number: u8) -> Table {
    Table::from_fn(|square| square & Table::CENTRE != 0 || number >> (square >> TOP_ROW_SHIFT) & 1 == 1)
}

/// `None` if the text is not of this kind at all.
pub(super) fn parse(text: &str) -> Option<Result<Table, Fault<'_>>> {
    let digits = text.strip_prefix(['W', 'w']).filter(|digits| digits.starts_with(char::is_numeric))?;
    // An odd rule would bring every row of the empty plane to life at once.
    let number = digits.parse::<u8>().ok().filter(|number| number % 2 == 0);
    Some(number.map(table_of).ok_or_else(|| Fault::at(digits, "is not an even number from 0 to 254")))
}

/// The spelling, if the table is one of these rules.
pub(super) fn spell(table: &Table) -> Option<String> {
    let number: u8 = (0..8).map(|above| u8::from(table.next(above << TOP_ROW_SHIFT)) << above).sum();
    (number.is_multiple_of(2) && table_of(number) == *table).then(|| format!("W{number}"))
}
