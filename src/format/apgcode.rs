//! Catagolue's apgcodes: a prefix such as `xq4_`, then the cells in extended Wechsler format.
//!
//! The cells go in bands of five rows, separated by `z`. Each column of a band is one base-32 digit,
//! with the top row as its lowest bit. `w`, `x` and `y` with a digit stand for runs of empty columns.

use super::draft::Draft;
use crate::error::Result;
use crate::kernel::set_bits;
use crate::pattern::tree::{Builder, Tree};

const BAND: i64 = 5;
const DIGITS: &[u8; 36] = b"0123456789abcdefghijklmnopqrstuvwxyz";

/// Whether the text has the form of a still life's, an oscillator's or a spaceship's code.
pub(super) fn is_one(text: &str) -> bool {
    prefix_of(text).is_some()
}

/// A code, and the rule after it if there is one. Catagolue writes `xq4_153/b38s23`.
fn split_rule(text: &str) -> (&str, Option<&str>) {
    text.split_once('/').map_or((text, None), |(code, rule)| (code, Some(rule)))
}

/// The letter and the number that such a code starts with: `q` and 4 for a glider.
pub(crate) fn prefix_of(text: &str) -> Option<(char, u64)> {
    let (prefix, cells) = split_rule(text).0.strip_prefix('x')?.split_once('_')?;
    let number = prefix.strip_prefix(['s', 'p', 'q'])?.parse().ok()?;
    let is_spelled = !cells.is_empty() && cells.bytes().all(|b| DIGITS.contains(&b));
    prefix.chars().next().zip(is_spelled.then_some(number))
}

pub(super) fn read(draft: &mut Draft) -> Result<Tree> {
    let source = draft.source;
    let mut lines = source.filled_lines();
    let (code, rule) = split_rule(lines.next().unwrap_or_default());
    draft.rule = rule.or(draft.rule);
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

/// The part after the prefix, for the cells of a bounding box that starts at (0, 0).
pub(crate) fn encode(cells: impl Iterator<Item = (usize, usize)>, width: usize, height: usize) -> String {
    const ROWS: usize = BAND as usize;
    let mut columns = vec![0u8; width * height.div_ceil(ROWS)];
    cells.for_each(|(x, y)| columns[y / ROWS * width + x] |= 1 << (y % ROWS));
    let mut code = String::new();
    for (index, band) in columns.chunks(width).enumerate() {
        code.extend((index > 0).then_some('z'));
        let mut next = 0;
        for (x, &column) in band.iter().enumerate().filter(|(_, column)| **column != 0) {
            while next < x {
                let gap = (x - next).min(39);
                match gap {
                    1 => code.push('0'),
                    2 => code.push('w'),
                    3 => code.push('x'),
                    _ => code.extend(['y', DIGITS[gap - 4].into()]),
                }
                next += gap;
            }
            code.push(DIGITS[usize::from(column)].into());
            next += 1;
        }
    }
    code
}
