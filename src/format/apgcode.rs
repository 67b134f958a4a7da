//! Catagolue's apgcodes: a prefix that gives the kind of object, then its cells in extended Wechsler format.
//!
//! ```text
//! xs4_33     a still life of 4 cells: the block
//! xp2_7      an oscillator of period 2: the blinker
//! xq4_153    a spaceship of period 4: the glider
//! ```
//!
//! The cells go in strips of five rows, separated by `z`. Each column of a strip is one base-32 digit, with
//! the top row as its lowest bit. `w` and `x` stand for 2 and 3 empty columns, and `y0` to `yz` for 4 to 39.
//!
//! ```text
//! O O O    bit 0
//! . . O    bit 1
//! . O .    bit 2
//! 1 5 3
//! ```

use super::draft::{EACH_HINT, PatternDraft};
use super::input::second_pattern;
use crate::error::Result;
use crate::kernel::set_bits;
use crate::pattern::tree::{Builder, Tree};

const STRIP_ROWS: i64 = 5;
const DIGITS: &[u8; 36] = b"0123456789abcdefghijklmnopqrstuvwxyz";

// The values of the base-36 digits that are not columns.
const W: u32 = 32;
const X: u32 = 33;
const Y: u32 = 34;
const Z: u32 = 35;

/// The empty columns that `yz` stands for.
const LONGEST_GAP: usize = 39;

/// Whether the text has the form of a still life's, an oscillator's or a spaceship's code.
pub(super) fn is_apgcode(text: &str) -> bool {
    prefix_of(text).is_some()
}

/// A code, and the rule after it if there is one. Catagolue writes `xq4_153/b38s23`.
fn split_rule(text: &str) -> (&str, Option<&str>) {
    text.split_once('/').map_or((text, None), |(code, rule)| (code, Some(rule)))
}

/// The letter and the number in an apgcode's prefix, such as `q` and 4 for the glider. Returns `None` unless
/// the text has the form of a still life's, an oscillator's or a spaceship's code.
pub(crate) fn prefix_of(text: &str) -> Option<(char, u64)> {
    let (prefix, cells) = split_rule(text).0.strip_prefix('x')?.split_once('_')?;
    let number = prefix.strip_prefix(['s', 'p', 'q'])?.parse().ok()?;
    let is_spelled = !cells.is_empty() && cells.bytes().all(|b| DIGITS.contains(&b));
    let letter = prefix.chars().next()?;
    is_spelled.then_some((letter, number))
}

pub(super) fn read(draft: &mut PatternDraft) -> Result<Tree> {
    let source = draft.source;
    let mut lines = source.nonblank_lines();
    let (code, rule) = split_rule(lines.next().unwrap_or_default());
    draft.rule = rule.or(draft.rule);
    if let Some(extra) = lines.next() {
        if let Some(second) = second_pattern(source, extra) {
            return Err(source.invalid(second, format!("a second pattern begins here; {EACH_HINT}")));
        }
        return Err(source.unexpected(extra, "the text after an apgcode"));
    }
    let (prefix, cells) = code.split_once('_').unwrap_or_default();
    let mut builder = Builder::default();
    let mut x = 0;
    let mut y = 0;
    let mut digits = cells
        .char_indices()
        .map(|(at, c)| c.to_digit(36).ok_or_else(|| source.unexpected(&cells[at..], "an apgcode")));
    while let Some(digit) = digits.next() {
        match digit? {
            W => x += 2,
            X => x += 3,
            Y => {
                let Some(extra) = digits.next() else {
                    return Err(source.invalid(source.end(), "an apgcode cannot end in 'y'"));
                };
                x += 4 + i64::from(extra?);
            }
            Z => {
                x = 0;
                y += STRIP_ROWS;
            }
            column => {
                for row in set_bits(column.into()) {
                    builder.word(x, y + row as i64, 1);
                }
                x += 1;
            }
        }
    }
    let tree = builder.finish();
    let population = tree.population();
    if let Some(stated) = prefix.strip_prefix("xs")
        && stated.parse::<u64>().ok() != population.to_u64()
    {
        return Err(source.invalid(code, format!("the apgcode says {stated} cells, but spells {population}")));
    }
    Ok(tree)
}

/// Encodes `cells` as the part of an apgcode after the `_`. Their bounding box must start at (0, 0), and
/// measure `width` x `height`.
pub(crate) fn encode(cells: impl Iterator<Item = (usize, usize)>, width: usize, height: usize) -> String {
    const ROWS: usize = STRIP_ROWS as usize;
    let mut columns = vec![0u8; width * height.div_ceil(ROWS)];
    cells.for_each(|(x, y)| columns[y / ROWS * width + x] |= 1 << (y % ROWS));
    let mut code = String::new();
    for (index, strip) in columns.chunks(width).enumerate() {
        if index > 0 {
            code.push('z');
        }
        let mut next = 0;
        for (x, &column) in strip.iter().enumerate().filter(|(_, column)| **column != 0) {
            while next < x {
                let gap = (x - next).min(LONGEST_GAP);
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
