//! The model of every rule: one bit for each of the 512 ways to fill a 3 x 3 square.

use super::Cell;

/// The cells that count as a cell's neighbours.
///
/// ```
/// use lifeplane::{Neighbourhood, Rule};
///
/// assert_eq!("B2/S34H".parse::<Rule>()?.neighbourhood(), Neighbourhood::Hexagonal);
/// # Ok::<(), lifeplane::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Neighbourhood {
    /// All eight.
    #[default]
    Moore,
    /// All but the north-east and the south-west one, which makes the square grid a sheared hexagonal one.
    Hexagonal,
    /// The four that share a side with it.
    VonNeumann,
}

impl Neighbourhood {
    /// The neighbours' bits in a square.
    pub(crate) const fn bits(self) -> usize {
        match self {
            Self::Moore => 0b111_101_111,
            Self::Hexagonal => 0b110_101_011,
            Self::VonNeumann => 0b010_101_010,
        }
    }

    /// How many neighbours a cell has.
    pub(crate) const fn size(self) -> u32 {
        self.bits().count_ones()
    }

    /// How many of them are alive in `square`.
    pub(crate) const fn count(self, square: usize) -> u32 {
        (square & self.bits()).count_ones()
    }
}

/// The next state of the middle of each square. A square is nine bits, in reading order from the top bit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Table(pub(crate) [u64; 8]);

impl Table {
    pub(crate) const SQUARES: usize = 512;
    pub(crate) const CENTRE: usize = Self::bit(0, 0);
    /// The offsets of a square's cells, in reading order.
    pub(crate) const OFFSETS: [Cell; 9] =
        [(-1, -1), (0, -1), (1, -1), (-1, 0), (0, 0), (1, 0), (-1, 1), (0, 1), (1, 1)];

    /// B3/S23.
    pub(crate) const LIFE: Table = {
        let (mut words, mut square) = ([0; 8], 0);
        while square < Self::SQUARES {
            let neighbours = Neighbourhood::Moore.count(square);
            let lives = neighbours == 3 || neighbours == 2 && square & Self::CENTRE != 0;
            words[square / 64] |= (lives as u64) << (square % 64);
            square += 1;
        }
        Table(words)
    };

    pub(crate) fn from_fn(lives: impl Fn(usize) -> bool) -> Self {
        let word = |i: usize| (0..64).map(|bit| u64::from(lives(64 * i + bit)) << bit).sum();
        Self(std::array::from_fn(word))
    }

    /// The bit of a square that stands for the cell at an offset from its middle.
    pub(crate) const fn bit(dx: i64, dy: i64) -> usize {
        1 << (4 - 3 * dy - dx)
    }

    #[inline]
    pub(crate) fn next(&self, square: usize) -> bool {
        self.0[square / 64] >> (square % 64) & 1 == 1
    }

    /// Whether squares with the same `class` always have the same fate.
    pub(crate) fn depends_only_on(&self, class: impl Fn(usize) -> usize) -> bool {
        let mut fates = [None; Self::SQUARES];
        (0..Self::SQUARES)
            .all(|square| *fates[class(square)].get_or_insert(self.next(square)) == self.next(square))
    }

    /// The smallest neighbourhood that has every cell which makes a difference.
    pub(crate) fn least_neighbourhood(&self) -> Neighbourhood {
        let suffices =
            |cells: &Neighbourhood| self.depends_only_on(|square| square & (cells.bits() | Self::CENTRE));
        [Neighbourhood::VonNeumann, Neighbourhood::Hexagonal].into_iter().find(suffices).unwrap_or_default()
    }

    /// Whether the cell at `offset` ever makes a difference.
    pub(crate) fn reacts_to(&self, (dx, dy): Cell) -> bool {
        !self.depends_only_on(|square| square & !Self::bit(dx, dy))
    }
}

/// `square` with each live cell moved by `map`. Those that leave the square are dropped.
pub(super) fn moved(square: usize, map: impl Fn(Cell) -> Cell) -> usize {
    let live = Table::OFFSETS.into_iter().filter(|&(dx, dy)| square & Table::bit(dx, dy) != 0);
    let inside = live.map(map).filter(|offset| Table::OFFSETS.contains(offset));
    inside.fold(0, |square, (dx, dy)| square | Table::bit(dx, dy))
}
