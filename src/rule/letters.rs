//! The letters that name the shapes of live neighbours: Hensel's on the square grid, Callahan's on the hexagonal.

use std::sync::LazyLock;

use super::Cell;
use super::table::{Neighbourhood, Table, moved};

/// A hexagon has 12 rotations and reflections, and a square 8.
const MOST_ORIENTATIONS: usize = 12;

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

/// For two and three live neighbours of a hexagon, likewise. As in chemistry, `o` is side by side (ortho),
/// `p` is evenly spaced (para), and `m` is what remains (meta).
const HEXAGONAL_SHAPES: [&[(char, usize)]; 3] = [
    &[],
    &[('m', 0b100_001_000), ('o', 0b110_000_000), ('p', 0b000_101_000)],
    &[('m', 0b110_000_001), ('o', 0b110_100_000), ('p', 0b100_001_010)],
];

/// The letters for `count` live neighbours, each with a square that has its shape and a dead middle.
pub(super) fn shapes(neighbourhood: Neighbourhood, count: u32) -> impl Iterator<Item = (char, usize)> {
    let rows: &[&[(char, usize)]] = match neighbourhood {
        Neighbourhood::Moore => &SHAPES,
        Neighbourhood::Hexagonal => &HEXAGONAL_SHAPES,
        Neighbourhood::VonNeumann => &[],
    };
    // Where most neighbours are alive, a letter describes the dead ones.
    let dead = neighbourhood.size() - count;
    let inverted = if count > dead { neighbourhood.bits() } else { 0 };
    let row = count.min(dead).checked_sub(1).and_then(|row| rows.get(row as usize));
    row.copied().unwrap_or_default().iter().map(move |&(letter, square)| (letter, square ^ inverted))
}

/// The letter of a square's neighbours, if their number has letters.
pub(super) fn letter_of(neighbourhood: Neighbourhood, square: usize) -> Option<char> {
    type Letters = [Option<char>; Table::SQUARES];

    /// Two mirrors, taken in turn, go through every orientation.
    fn letters(neighbourhood: Neighbourhood, mirrors: [fn(Cell) -> Cell; 2]) -> Letters {
        let mut letters = [None; Table::SQUARES];
        for (letter, mut square) in (1..neighbourhood.size()).flat_map(|count| shapes(neighbourhood, count)) {
            for mirror in mirrors.into_iter().cycle().take(MOST_ORIENTATIONS) {
                letters[square] = Some(letter);
                square = moved(square, mirror);
            }
        }
        letters
    }
    static MOORE: LazyLock<Letters> =
        LazyLock::new(|| letters(Neighbourhood::Moore, [|(x, y)| (y, x), |(x, y)| (-x, y)]));
    static HEXAGONAL: LazyLock<Letters> =
        LazyLock::new(|| letters(Neighbourhood::Hexagonal, [|(x, y)| (y, x), |(x, y)| (x, x - y)]));

    let neighbours = square & neighbourhood.bits();
    match neighbourhood {
        Neighbourhood::Moore => MOORE[neighbours],
        Neighbourhood::Hexagonal => HEXAGONAL[neighbours],
        Neighbourhood::VonNeumann => None,
    }
}
