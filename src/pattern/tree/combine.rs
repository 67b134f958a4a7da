//! Union and equality of two trees.

use hashbrown::{HashMap, HashSet};

use super::{Node, Tree};
use crate::geometry::Point;
use crate::kernel::Leaf;

impl Tree {
    pub(crate) fn union(&self, other: &Tree) -> Tree {
        if self.is_empty() || other.is_empty() {
            return if self.is_empty() { other.clone() } else { self.clone() };
        }
        let (own, other) = self.aligned_with(other);
        Tree { root: union(&own.root, &other.root, &mut HashMap::new()), ..own }
    }

    /// Whether both have the same cells in the same places.
    pub(crate) fn same_cells(&self, other: &Tree) -> bool {
        if self.is_empty() || other.is_empty() {
            return self.is_empty() && other.is_empty();
        }
        self.population() == other.population() && {
            let (own, other) = self.aligned_with(other);
            equal(&own.root, &other.root, &mut HashSet::new())
        }
    }

    /// Both trees over one square, on this one's lattice.
    fn aligned_with(&self, other: &Tree) -> (Tree, Tree) {
        let mut own = self.clone();
        for corner in [other.origin.clone(), &other.square().end() - &Point::new(1, 1)] {
            while !(&corner - &own.origin).is_within(own.level) {
                own.grow_towards(&corner);
            }
        }
        let other = other.square_at(&own.origin, own.level);
        (own, other)
    }
}

fn union(a: &Node, b: &Node, memo: &mut HashMap<[usize; 2], Node>) -> Node {
    if a.is_empty() || b.is_empty() || a.address() == b.address() {
        return if a.is_empty() { b.clone() } else { a.clone() };
    }
    let key = [a.address(), b.address()];
    if let Some(known) = memo.get(&key) {
        return known.clone();
    }
    let node = match a {
        Node::Leaf(leaf) => Node::from_leaf(Leaf(std::array::from_fn(|y| leaf.0[y] | b.leaf().0[y]))),
        _ => Node::branch_of(|i| union(&a.children()[i], &b.children()[i], memo)),
    };
    memo.insert(key, node.clone());
    node
}

/// A pair that was seen before was equal, or the walk would have ended there.
fn equal(a: &Node, b: &Node, seen: &mut HashSet<[usize; 2]>) -> bool {
    match (a, b) {
        _ if a.address() == b.address() => true,
        (Node::Leaf(a), Node::Leaf(b)) => a == b,
        (Node::Branch(_), Node::Branch(_)) => {
            !seen.insert([a.address(), b.address()])
                || a.children().iter().zip(b.children()).all(|(a, b)| equal(a, b, seen))
        }
        _ => false,
    }
}
