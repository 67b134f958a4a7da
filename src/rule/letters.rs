//! Hensel's letters, which name the shapes that live neighbours can make.

use std::sync::LazyLock;

use super::table::{Neighbourhood, Table, moved};

/// For one to four live neighbours: each letter in alphabetical order, and one of its orientations.
const SHAPES: [&[(char, usize)]; 4] = [
    &[('c', 0b100_000_000), ('e', 0b010_000_000)],
    &[
        ('a', 0b110_000_000),
        ('c', 0b101_000_000),
        ('e', 0b010_100_000),
        ('i', 0b000_101_000),
        ('k', 0b100_001_000),
        ('n', 0b001_000_100),
    ],
    &[
        ('a', 0b110_100_000),
        ('c', 0b101_000_100),
        ('e', 0b010_101_000),
        ('i', 0b111_000_000),
        ('j', 0b011_100_000),
        ('k', 0b010_001_100),
        ('n', 0b101_100_000),
        ('q', 0b011_000_100),
        ('r', 0b100_101_000),
        ('y', 0b100_001_100),
    ],
    &[
        ('a', 0b111_100_000),
        ('c', 0b101_000_101),
        ('e', 0b010_101_010),
        ('i', 0b101_101_000),
        ('j', 0b010_101_100),
        ('k', 0b110_001_100),
        ('n', 0b111_000_100),
        ('q', 0b011_001_100),
        ('r', 0b110_101_000),
        ('t', 0b100_101_100),
        ('w', 0b011_100_100),
        ('y', 0b101_001_100),
        ('z', 0b001_101_100),
    ],
];

/// The letters for `count` live neighbours, each with a square that has its shape and a dead middle.
pub(super) fn shapes(count: u32) -> impl Iterator<Item = (char, usize)> {
    // Above four, a letter describes the dead neighbours.
    let (fewer, inverted) = if count > 4 { (8 - count, Neighbourhood::Moore.bits()) } else { (count, 0) };
    let listed = fewer.checked_sub(1).map_or(&[][..], |row| SHAPES[row as usize]);
    listed.iter().map(move |&(letter, square)| (letter, square ^ inverted))
}

/// The letter of a square's neighbours, unless they are all dead or all alive.
pub(super) fn letter_of(square: usize) -> Option<char> {
    static LETTERS: LazyLock<[Option<char>; Table::SQUARES]> = LazyLock::new(|| {
        let mut letters = [None; Table::SQUARES];
        for (letter, mut square) in (1..8).flat_map(shapes) {
            // Two mirrors in turn go through all eight orientations.
            for turn in 0..8 {
                letters[square] = Some(letter);
                square = moved(square, |(x, y)| if turn % 2 == 0 { (y, x) } else { (-x, y) });
            }
        }
        letters
    });
    LETTERS[square & !Table::CENTRE]
}
