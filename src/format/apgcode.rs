//! Catagolue's apgcodes: a prefix such as `xq4_`, then the cells in extended Wechsler format.
//!
//! The cells go in bands of five rows, separated by `z`. Each column of a band is one base-32 digit,
//! with the top row as its lowest bit. `w`, `x` and `y` with a digit stand for runs of empty columns.

use super::draft::Draft;
use crate::error::Result;
use crate::kernel::set_bits;
use crate::pattern::tree::{Builder, Tree};
use crate::rule::Cell;

const BAND: i64 = 5;
const DIGITS: &[u8; 36] = b"0123456789abcdefghijklmnopqrstuvwxyz";

/// Whether the text has the form of a still life's, an oscillator's or a spaceship's code.
pub(super) fn is_one(text: &str) -> bool {
    let Some((prefix, cells)) = text.split_once('_') else { return false };
    let number = ["xs", "xp", "xq"].iter().find_map(|kind| prefix.strip_prefix(kind));
    number.is_some_and(|number| number.parse::<u64>().is_ok())
        && !cells.is_empty()
        && cells.bytes().all(|b| DIGITS.contains(&b))
}

pub(super) fn read(draft: &mut Draft) -> Result<Tree> {
    let source = draft.source;
    let mut lines = source.filled_lines();
    let code = lines.next().unwrap_or_default();
    if let Some(extra) = lines.next() {
        return Err(source.stray(extra, "the text after an apgcode"));
    }
    let (prefix, cells) = code.split_once('_').unwrap_or_default();
    let (mut builder, mut x, mut y) = (Builder::default(), 0, 0);
    let mut digits = cells
        .char_indices()
        .map(|(at, c)| c.to_digit(36).ok_or_else(|| source.stray(&cells[at..], "an apgcode")));
    while let Some(digit) = digits.next() {
        match digit? {
            32 => x += 2,
            33 => x += 3,
            34 => {
                x +=
                    4 + i64::from(digits.next().unwrap_or_else(|| {
                        Err(source.invalid(source.end(), "an apgcode cannot end in 'y'"))
                    })?)
            }
            35 => (x, y) = (0, y + BAND),
            column => {
                set_bits(column.into()).for_each(|row| builder.word(x, y + row as i64, 1));
                x += 1;
            }
        }
    }
    let tree = builder.finish();
    let (population, stated) = (tree.population(), prefix.strip_prefix("xs"));
    if let Some(stated) = stated.filter(|stated| stated.parse::<u64>().ok() != population.to_u64()) {
        return Err(source.invalid(code, format!("the apgcode says {stated} cells, but spells {population}")));
    }
    Ok(tree)
}

/// The part after the prefix, for cells whose bounding box starts at (0, 0).
pub(crate) fn encode(cells: impl Iterator<Item = Cell>) -> String {
    let mut bits: Vec<_> = cells.map(|(x, y)| (y / BAND, x, 1 << (y % BAND))).collect();
    bits.sort_unstable();
    let (mut code, mut band, mut next) = (String::new(), 0, 0);
    for column in bits.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
        while band < column[0].0 {
            code.push('z');
            (band, next) = (band + 1, 0);
        }
        while next < column[0].1 {
            let gap = (column[0].1 - next).min(39);
            match gap {
                1 => code.push('0'),
                2 => code.push('w'),
                3 => code.push('x'),
                _ => code.extend(['y', DIGITS[gap as usize - 4].into()]),
            }
            next += gap;
        }
        code.push(DIGITS[column.iter().map(|bit| bit.2).sum::<usize>()].into());
        next += 1;
    }
    if code.is_empty() { "0".into() } else { code }
}
