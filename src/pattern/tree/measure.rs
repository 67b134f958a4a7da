//! A tree's exact population and bounds, and its size in memory.

use num_bigint::{BigInt, BigUint};

use super::{Memo, Node, Tree};
use crate::count::Count;
use crate::geometry::{Point, Rect};
use crate::kernel::{LEAF_LEVEL, Leaf};

impl Tree {
    pub(crate) fn population(&self) -> Count {
        Count(population(&self.root, &mut Memo::new()))
    }

    pub(crate) fn bounds(&self) -> Option<Rect> {
        if self.is_empty() {
            return None;
        }
        let left = self.margin([0, 2], |leaf| leaf.columns().trailing_zeros());
        let right = self.margin([1, 3], |leaf| leaf.columns().leading_zeros());
        let top = self.margin([0, 1], |leaf| leaf.rows().trailing_zeros());
        let bottom = self.margin([2, 3], |leaf| leaf.rows().leading_zeros());
        let end = &self.square().end() - &Point::new(right, bottom);
        Some(Rect::between(&self.origin + &Point::new(left, top), end))
    }

    /// The distance from one side of the root to the nearest live cell.
    ///
    /// `outer` are the two quadrants on that side, and `leaf_margin` measures the same distance
    /// in a leaf. The search goes down a level at a time, and its frontier holds the occupied
    /// nodes that are nearest to the side.
    fn margin(&self, outer: [usize; 2], leaf_margin: impl Fn(&Leaf) -> u32) -> BigInt {
        let mut margin = BigInt::ZERO;
        let mut frontier = vec![&self.root];
        let mut next = Vec::new();
        for level in (LEAF_LEVEL..self.level).rev() {
            // Try the outer children, and then the inner ones opposite them.
            for quadrants in [outer, outer.map(|quadrant| 3 - quadrant)] {
                let children = frontier.iter().flat_map(|node| quadrants.map(|q| &node.children()[q]));
                next.extend(children.filter(|child| !child.is_empty()));
                if !next.is_empty() {
                    break;
                }
                // All the outer children are empty, which adds their side to the distance.
                margin.set_bit(level.into(), true);
            }
            // Without this, the frontier of a shared tree could double at each level.
            next.sort_unstable_by_key(|node| node.address());
            next.dedup_by_key(|node| node.address());
            std::mem::swap(&mut frontier, &mut next);
            next.clear();
        }
        margin + frontier.iter().map(|node| leaf_margin(node.leaf())).min().unwrap_or(0)
    }

    /// The number of leaves in memory, which is less than [`Node::leaf_count`] if some are shared.
    pub(crate) fn stored_leaves(&self) -> usize {
        self.node_counts().leaves
    }

    /// The memory that the tree takes, in bytes.
    pub(crate) fn bytes(&self) -> f64 {
        let NodeCounts { leaves, branches, .. } = self.node_counts();
        leaves as f64 * Node::LEAF_BYTES + branches as f64 * Node::BRANCH_BYTES
    }

    pub(crate) fn node_counts(&self) -> NodeCounts {
        let mut node_counts = NodeCounts::default();
        node_counts.add(&self.root, &mut Memo::new());
        node_counts
    }
}

/// How many nodes a tree has in memory, counting each shared node once.
#[derive(Default)]
pub(crate) struct NodeCounts {
    pub(crate) leaves: usize,
    pub(crate) branches: usize,
    /// The leaves and branches that have more than one owner.
    pub(crate) shared: usize,
}

impl NodeCounts {
    fn add(&mut self, node: &Node, seen: &mut Memo<()>) {
        if node.is_empty() || seen.get(node).is_some() {
            return;
        }
        seen.remember(node, ());
        self.shared += usize::from(node.is_shared());
        match node {
            Node::Leaf(_) => self.leaves += 1,
            _ => self.branches += 1,
        }
        for child in node.children() {
            self.add(child, seen);
        }
    }
}

/// The exact population. Only nodes too populous for their cached `f64` to be exact are walked.
fn population(node: &Node, memo: &mut Memo<BigUint>) -> BigUint {
    let rough = node.approx_population();
    if rough < (1u64 << f64::MANTISSA_DIGITS) as f64 {
        return BigUint::from(rough as u64);
    }
    if let Some(known) = memo.get(node) {
        return known;
    }
    let mut exact = BigUint::ZERO;
    for child in node.children() {
        exact += population(child, memo);
    }
    memo.remember(node, exact)
}
