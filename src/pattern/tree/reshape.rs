//! Crops, rotates and reflects a tree.

use hashbrown::HashMap;
use num_bigint::BigInt;

use super::{Memo, Meter, Node, Tree, place_in_leaf};
use crate::geometry::{Point, Rect};
use crate::kernel::{LEAF_LEVEL, LEAF_SIDE, Leaf};

/// A rotation or reflection: first x and y may be swapped, and then the new x and the new y may
/// each be negated.
#[derive(Clone, Copy)]
pub(in crate::pattern) struct AxisMap {
    pub(in crate::pattern) swaps: bool,
    pub(in crate::pattern) negates_x: bool,
    pub(in crate::pattern) negates_y: bool,
}

impl Tree {
    /// The cells inside `rect`. Nodes that lie wholly inside are reused, so only those on its
    /// border are rebuilt.
    pub(crate) fn cropped(&self, rect: &Rect) -> Tree {
        self.cropped_metered(rect, &mut Meter::unlimited())
    }

    /// Like [`Self::cropped`], but reports the new nodes to `meter`, which may stop it.
    pub(crate) fn cropped_metered(&self, rect: &Rect, meter: &mut Meter) -> Tree {
        let Some(inside) = rect.intersection(&self.square()) else { return Tree::default() };
        let first = &inside.corner() - &self.origin;
        let last = &(&inside.end() - &self.origin) - &Point::new(1, 1);
        let mut cropper = Cropper { first, last, memo: HashMap::new(), meter };
        let root = cropper.crop(&self.root, self.level, [COLUMN | ROW; 2]);
        Tree { root, ..self.clone() }
    }

    /// The tree rotated or reflected about the cell (0, 0).
    pub(in crate::pattern) fn transformed(&self, axes: AxisMap, meter: &mut Meter) -> Tree {
        let AxisMap { swaps, negates_x, negates_y } = axes;
        let column =
            |leaf: &Leaf, x: usize| leaf.0.iter().rev().fold(0, |column, row| column << 1 | row >> x & 1);
        let transform_leaf = |leaf: &Leaf| {
            Node::from_leaf(Leaf(std::array::from_fn(|y| {
                let y = if negates_y { LEAF_SIDE - 1 - y } else { y };
                let row = if swaps { column(leaf, y) } else { leaf.0[y] };
                if negates_x { row.reverse_bits() } else { row }
            })))
        };
        // New quadrant i comes from old quadrant `order[i]`. Swapping x and y exchanges NE and SW.
        let flips = 2 * usize::from(negates_y) + usize::from(negates_x);
        let order = std::array::from_fn(|i| if swaps { [0, 2, 1, 3][i ^ flips] } else { i ^ flips });

        let Point { mut x, mut y } = self.origin.clone();
        if swaps {
            std::mem::swap(&mut x, &mut y);
        }
        // Along a negated axis the last cell, old + side - 1, becomes the first.
        let side = Point::diagonal(self.level).x;
        let start = |old: BigInt, negate: bool| if negate { 1 - old - &side } else { old };
        let origin = Point::new(start(x, negates_x), start(y, negates_y));
        let root = rearranged(&self.root, &order, &transform_leaf, &mut Memo::new(), meter);
        Tree { root, level: self.level, origin }
    }
}

/// Which sides of the cropping rectangle pass through a node: a mask for the column and row of the
/// rectangle's first cell, and one for those of its last cell.
type Cuts = [usize; 2];

/// The bits of such a mask. They match a quadrant's index, in which bit 0 means east and bit 1 south.
const COLUMN: usize = 1;
const ROW: usize = 2;

/// Keeps the rectangle from cell `first` to cell `last` inclusive. Both are offsets from the tree's origin.
struct Cropper<'a, 'm> {
    first: Point,
    last: Point,
    /// Maps a node's address and cuts to the result. A side crosses all nodes of a level at the same offset.
    memo: HashMap<(usize, Cuts), Node>,
    meter: &'a mut Meter<'m>,
}

impl Cropper<'_, '_> {
    /// The part of `node` that lies in the rectangle, which must overlap it.
    fn crop(&mut self, node: &Node, level: u32, cuts: Cuts) -> Node {
        if node.is_empty() || cuts == [0, 0] || self.meter.is_stopped() {
            return node.clone();
        }
        if let Some(known) = self.memo.get(&(node.address(), cuts)) {
            return known.clone();
        }
        let cropped = if level == LEAF_LEVEL {
            self.crop_leaf(node.leaf(), cuts)
        } else {
            let first = self.first.quadrant(level);
            let last = self.last.quadrant(level);
            // The masks handle x and y at once.
            Node::branch_of(|i| {
                let is_before_first = cuts[0] & first & !i != 0;
                let is_after_last = cuts[1] & !last & i != 0;
                if is_before_first || is_after_last {
                    return Node::Empty;
                }
                // A side passes through a child only if the child is in the same half as that side.
                let child_cuts = [cuts[0] & !(first ^ i), cuts[1] & !(last ^ i)];
                self.crop(&node.children()[i], level - 1, child_cuts)
            })
        };
        self.memo.insert((node.address(), cuts), cropped.clone());
        self.meter.count(&cropped, size_of::<((usize, Cuts), Node)>());
        cropped
    }

    fn crop_leaf(&self, leaf: &Leaf, cuts: Cuts) -> Node {
        // A side that does not pass through the leaf is taken to be at the leaf's own edge.
        let corner_in_leaf = |offset, mask: usize, edge| {
            let (x, y) = place_in_leaf(offset);
            (if mask & COLUMN == 0 { edge } else { x }, if mask & ROW == 0 { edge } else { y })
        };
        let (left, top) = corner_in_leaf(&self.first, cuts[0], 0);
        let (right, bottom) = corner_in_leaf(&self.last, cuts[1], LEAF_SIDE - 1);
        Node::from_leaf(leaf.cropped([(left as i64, right as i64), (top as i64, bottom as i64)]))
    }
}

/// A copy of `node` in which every branch has its children in `order`, and every leaf has gone through `map`.
fn rearranged(
    node: &Node,
    order: &[usize; 4],
    map: &dyn Fn(&Leaf) -> Node,
    memo: &mut Memo<Node>,
    meter: &mut Meter,
) -> Node {
    if let Some(known) = memo.get(node) {
        return known;
    }
    let new = match node {
        _ if meter.is_stopped() => Node::Empty,
        Node::Empty => Node::Empty,
        Node::Leaf(leaf) => map(leaf),
        Node::Branch(_) => {
            Node::branch_of(|i| rearranged(&node.children()[order[i]], order, map, memo, meter))
        }
    };
    meter.count(&new, if node.is_shared() { size_of::<(usize, Node)>() } else { 0 });
    memo.remember(node, new)
}
