//! A tree's exact population and bounds.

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
        let columns = |leaf: &Leaf| leaf.0.iter().fold(0, |any, row| any | row);
        let rows = |leaf: &Leaf| leaf.0.iter().rev().fold(0, |any, &row| any << 1 | u32::from(row != 0));
        let left = self.margin([0, 2], |leaf| columns(leaf).trailing_zeros());
        let right = self.margin([1, 3], |leaf| columns(leaf).leading_zeros());
        let top = self.margin([0, 1], |leaf| rows(leaf).trailing_zeros());
        let bottom = self.margin([2, 3], |leaf| rows(leaf).leading_zeros());
        let end = &self.square().end() - &Point::new(right, bottom);
        Some(Rect::between(&self.origin + &Point::new(left, top), end))
    }

    /// The gap between the cells and one side of the root. `outer` are the quadrants on that side.
    fn margin(&self, outer: [usize; 2], leaf_margin: impl Fn(&Leaf) -> u32) -> BigInt {
        let mut margin = BigInt::ZERO;
        let mut frontier = vec![&self.root];
        let mut next = Vec::new();
        for level in (LEAF_LEVEL..self.level).rev() {
            for quadrants in [outer, outer.map(|quadrant| 3 - quadrant)] {
                let children = frontier.iter().flat_map(|node| quadrants.map(|q| &node.children()[q]));
                next.extend(children.filter(|child| !child.is_empty()));
                if !next.is_empty() {
                    break;
                }
                margin.set_bit(level.into(), true);
            }
            next.sort_unstable_by_key(|node| node.address());
            next.dedup_by_key(|node| node.address());
            std::mem::swap(&mut frontier, &mut next);
            next.clear();
        }
        margin + frontier.iter().map(|node| leaf_margin(node.leaf())).min().unwrap_or(0)
    }

    /// The leaves that are actually stored: fewer than [`Node::leaf_count`] where they are shared.
    pub(crate) fn stored_leaves(&self) -> usize {
        fn count(node: &Node, seen: &mut Memo<()>) -> usize {
            if node.is_empty() || seen.get(node).is_some() {
                return 0;
            }
            seen.keep(node, ());
            let own = usize::from(matches!(node, Node::Leaf(_)));
            own + node.children().iter().map(|child| count(child, seen)).sum::<usize>()
        }
        count(&self.root, &mut Memo::new())
    }
}

fn population(node: &Node, memo: &mut Memo<BigUint>) -> BigUint {
    let rough = node.rough_population();
    if rough < (1u64 << f64::MANTISSA_DIGITS) as f64 {
        return BigUint::from(rough as u64);
    }
    memo.get(node).unwrap_or_else(|| {
        let exact = node.children().iter().map(|child| population(child, memo)).sum();
        memo.keep(node, exact)
    })
}
