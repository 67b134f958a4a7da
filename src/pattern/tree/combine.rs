//! Two trees, cell by cell: union, intersection, difference, xor and equality.

use hashbrown::{HashMap, HashSet};

use super::{Meter, Node, Tree, View};
use crate::geometry::Point;
use crate::kernel::{LEAF_LEVEL, Leaf};

/// Which cells [`Pattern::try_combine`](crate::Pattern::try_combine) keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Operation {
    /// Those of either pattern.
    Union,
    /// Those that both have.
    Intersection,
    /// Those of the first that the second lacks.
    Difference,
    /// Those that only one has.
    Xor,
}

impl Operation {
    fn apply(self, own: u32, other: u32) -> u32 {
        match self {
            Self::Union => own | other,
            Self::Intersection => own & other,
            Self::Difference => own & !other,
            Self::Xor => own ^ other,
        }
    }

    /// Whether a cell is in the result, given whether it is in each tree.
    fn keeps(self, own: bool, other: bool) -> bool {
        self.apply(own.into(), other.into()) == 1
    }
}

impl Tree {
    /// The result lies on this tree's lattice. The other is looked at only where it can matter.
    pub(crate) fn combined(&self, operation: Operation, other: &Tree, meter: &mut Meter) -> Tree {
        let mut own = self.clone();
        if operation.keeps(false, true) && !other.is_empty() {
            if own.is_empty() {
                return other.clone();
            }
            for corner in [other.origin.clone(), &other.square().end() - &Point::new(1, 1)] {
                own.grow_to_hold(&corner);
            }
        }
        own.combined_within(operation, other, meter)
    }

    pub(crate) fn union(&self, other: &Tree) -> Tree {
        self.combined(Operation::Union, other, &mut Meter::unlimited())
    }

    /// Whether both have the same cells in the same places.
    pub(crate) fn same_cells(&self, other: &Tree) -> bool {
        self.population() == other.population()
            && is_subset(&self.root, &other.viewpoint(&self.origin, self.level).view(), &mut HashSet::new())
    }

    /// The square of side 2^`level` at `corner`, wherever that lies on this tree's lattice.
    pub(crate) fn square_at(&self, corner: &Point, level: u32) -> Tree {
        let square = Tree { root: Node::Empty, level, origin: corner.clone() };
        square.combined_within(Operation::Union, self, &mut Meter::unlimited())
    }

    /// Leaves out whatever lies outside this tree's root.
    fn combined_within(self, operation: Operation, other: &Tree, meter: &mut Meter) -> Tree {
        let viewpoint = other.viewpoint(&self.origin, self.level);
        let root = Combiner { operation, memo: HashMap::new(), meter }.combine(&self.root, &viewpoint.view());
        Tree { root, ..self }
    }
}

/// The addresses of a node, and of the four that a view overlaps.
type Pair = (usize, [usize; 4]);

struct Combiner<'a, 'm> {
    operation: Operation,
    memo: HashMap<Pair, Node>,
    meter: &'a mut Meter<'m>,
}

impl Combiner<'_, '_> {
    /// All else is in other functions, because this one's stack frame is repeated for each level.
    fn combine(&mut self, own: &Node, other: &View) -> Node {
        if let Some(known) = self.known(own, other) {
            return known;
        }
        let node = match other.level {
            LEAF_LEVEL => self.combine_leaves(own, other),
            _ => Node::branch_of(|i| self.combine(&own.children()[i], &other.child(i))),
        };
        self.record(own, other, &node);
        node
    }

    #[inline(never)]
    fn record(&mut self, own: &Node, other: &View, result: &Node) {
        let is_remembered = is_worth_remembering(own, other);
        if is_remembered {
            self.memo.insert((own.address(), other.key()), result.clone());
        }
        let built = if result.address() == own.address() { &Node::Empty } else { result };
        self.meter.count(built, if is_remembered { size_of::<(Pair, Node)>() } else { 0 });
    }

    /// The result, if it takes no walk.
    fn known(&self, own: &Node, other: &View) -> Option<Node> {
        let kept = |node: &Node, in_own, in_other| match self.operation.keeps(in_own, in_other) {
            true => Some(node.clone()),
            false => Some(Node::Empty),
        };
        match other.as_node() {
            _ if self.meter.is_stopped() => Some(Node::Empty),
            _ if other.is_blank() => kept(own, true, false),
            _ if own.is_empty() && !self.operation.keeps(false, true) => Some(Node::Empty),
            Some(other) if own.is_empty() => kept(other, false, true),
            Some(other) if own.address() == other.address() => kept(own, true, true),
            _ if is_worth_remembering(own, other) => self.memo.get(&(own.address(), other.key())).cloned(),
            _ => None,
        }
    }

    #[inline(never)]
    fn combine_leaves(&self, own: &Node, other: &View) -> Node {
        let (own_cells, other_cells) = (own.leaf(), other.leaf());
        let cells = Leaf(std::array::from_fn(|y| self.operation.apply(own_cells.0[y], other_cells.0[y])));
        if cells == *own_cells { own.clone() } else { Node::from_leaf(cells) }
    }
}

/// Whether `other` has every cell of `own`. It builds nothing, and ends at the first cell that is missing.
fn is_subset(own: &Node, other: &View, seen: &mut HashSet<Pair>) -> bool {
    if own.is_empty() || other.as_node().is_some_and(|other| other.address() == own.address()) {
        return true;
    }
    if other.level == LEAF_LEVEL {
        return is_subset_of_leaf(own, other);
    }
    let was_seen = is_worth_remembering(own, other) && !seen.insert((own.address(), other.key()));
    was_seen || (0..4).all(|i| is_subset(&own.children()[i], &other.child(i), seen))
}

/// Kept out of line, so that a leaf is not part of each level's stack frame.
#[inline(never)]
fn is_subset_of_leaf(own: &Node, other: &View) -> bool {
    own.leaf().0.iter().zip(other.leaf().0).all(|(own, other)| own & !other == 0)
}

fn is_worth_remembering(own: &Node, other: &View) -> bool {
    own.is_shared() || other.is_shared() || other.is_large()
}
