//! Groups the unexplained parts of a board with the parts around them, as guesses at larger objects.

use crate::objects::Motion;
use crate::objects::collisions::CollisionIndex;
use crate::objects::hull::{Hull, REACH};
use crate::objects::parts::BoardPart;
use crate::rule::Grid;

/// The distances within which parts are grouped. The last is a judgement: it holds the common Corderships
/// together, and a wider one would more often take in what does not belong.
const MARGINS: [i64; 5] = [REACH, 4, 8, 16, 32];

/// The objects that a group takes in. Some belong to what is unexplained, as a shuttle's blocks do, and
/// others only happen to be near.
#[derive(Clone, Copy)]
enum Company {
    None,
    Stationary,
    All,
}

/// A way to group the unexplained parts with those around them.
#[derive(Clone, Copy)]
pub(super) struct Grouping {
    margin: i64,
    company: Company,
}

impl Grouping {
    /// The grouping that takes in all that any other does.
    pub(super) const WIDEST: Self = Self { margin: MARGINS[MARGINS.len() - 1], company: Company::All };

    /// Every grouping, in the order in which they are tried. Those without objects come last, since they
    /// would find a ship without a tagalong that looks like a still life.
    pub(super) fn all() -> impl Iterator<Item = Self> {
        let with_objects =
            |margin| [Company::Stationary, Company::All].map(|company| Self { margin, company });
        let without = |margin| Self { margin, company: Company::None };
        MARGINS.into_iter().flat_map(with_objects).chain(MARGINS.map(without))
    }

    fn takes_in(self, part: &BoardPart) -> bool {
        match self.company {
            Company::None => part.object.is_none(),
            Company::Stationary => part.ship().is_none(),
            Company::All => true,
        }
    }

    /// The indices of the parts in each group. A group spreads through unexplained parts, and ends at
    /// objects.
    pub(super) fn groups(self, parts: &[BoardPart]) -> Vec<Vec<usize>> {
        let mut unexplained = (0..parts.len()).filter(|&index| parts[index].object.is_none()).peekable();
        if unexplained.peek().is_none() {
            return Vec::new();
        }
        let hull_of = |part: &BoardPart| Hull::of(&part.cells);
        let hulls = CollisionIndex::new(parts.iter().map(|part| (hull_of(part), Motion::REST)), Grid::PLANE);
        // For each part, the first part of the latest group that took it in.
        let mut group_of = vec![None; parts.len()];
        let mut groups = Vec::new();
        for first in unexplained {
            if group_of[first].is_some() {
                continue;
            }
            group_of[first] = Some(first);
            let mut members = vec![first];
            let mut pending = vec![first];
            while let Some(index) = pending.pop() {
                let around = hull_of(&parts[index]).widened(self.margin - REACH);
                hulls.for_each_companion(&around, Motion::REST, |other| {
                    if self.takes_in(&parts[other]) && group_of[other].replace(first) != Some(first) {
                        members.push(other);
                        pending.extend(parts[other].object.is_none().then_some(other));
                    }
                });
            }
            groups.push(members);
        }
        groups
    }
}

/// The parts that some grouping takes in, and the others.
pub(super) fn split_off_far(parts: Vec<BoardPart>) -> (Vec<BoardPart>, Vec<BoardPart>) {
    let mut is_near = vec![false; parts.len()];
    for index in Grouping::WIDEST.groups(&parts).into_iter().flatten() {
        is_near[index] = true;
    }
    let mut is_near = is_near.into_iter();
    parts.into_iter().partition(|_| is_near.next() == Some(true))
}
