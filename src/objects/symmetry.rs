//! The rotations and reflections of the square and the hexagonal lattice.

use super::cell_list::{move_to_origin, reading_order};
use crate::rule::{Cell, Neighbourhood, Rule};

/// A rotation or reflection of a lattice about (0, 0), as the two rows of its matrix.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Isometry([Cell; 2]);

impl Isometry {
    pub(crate) const IDENTITY: Self = Self([(1, 0), (0, 1)]);
    const QUARTER_TURN: Self = Self([(0, -1), (1, 0)]);
    /// A turn by 60 degrees of the hexagonal lattice, which is stored as a sheared square one.
    const SIXTH_TURN: Self = Self([(1, -1), (1, 0)]);

    /// The isometries of the rule's lattice that leave the rule unchanged. The first is the identity.
    pub(crate) fn symmetries_of(rule: Rule) -> Vec<Self> {
        let (turn, turns) = match rule.neighbourhood() {
            Neighbourhood::Hexagonal => (Self::SIXTH_TURN, 6),
            Neighbourhood::Moore | Neighbourhood::VonNeumann => (Self::QUARTER_TURN, 4),
        };
        let rotations = std::iter::successors(Some(Self::IDENTITY), |last| Some(last.then(turn))).take(turns);
        // Swapping the rows of a rotation's matrix reflects it in the diagonal.
        let all = rotations.flat_map(|rotation| [rotation, Self([rotation.0[1], rotation.0[0]])]);
        all.filter(|map| rule.is_life() || rule.is_symmetric_under(|cell| map.apply(cell))).collect()
    }

    #[inline]
    pub(crate) fn apply(self, (x, y): Cell) -> Cell {
        self.0.map(|(along_x, along_y)| along_x * x + along_y * y).into()
    }

    /// This isometry followed by `next`.
    fn then(self, next: Self) -> Self {
        let [first, second] = [(1, 0), (0, 1)].map(|unit| next.apply(self.apply(unit)));
        Self([(first.0, second.0), (first.1, second.1)])
    }

    pub(crate) fn is_reflection(self) -> bool {
        let [(a, b), (c, d)] = self.0;
        let determinant = a * d - b * c;
        determinant < 0
    }

    /// The image of some cells, in reading order and with its bounding box at (0, 0).
    pub(crate) fn image(self, cells: &[Cell]) -> Vec<Cell> {
        let mut image: Vec<Cell> = cells.iter().map(|&cell| self.apply(cell)).collect();
        move_to_origin(&mut image);
        image.sort_unstable_by_key(reading_order);
        image
    }
}
