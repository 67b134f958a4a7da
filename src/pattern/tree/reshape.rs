//! New trees from one tree: cropped, rotated or reflected.

use hashbrown::HashMap;
use num_bigint::BigInt;

use super::{Memo, Meter, Node, Tree, place_in_leaf};
use crate::geometry::{Point, Rect};
use crate::kernel::{LEAF_LEVEL, LEAF_SIDE, Leaf};

impl Tree {
    /// Only the cells inside `rect`.
    pub(crate) fn cropped(&self, rect: &Rect) -> Tree {
        self.cropped_under(rect, &mut Meter::unlimited())
    }

    /// As [`Self::cropped`], counted by `meter`.
    pub(crate) fn cropped_under(&self, rect: &Rect, meter: &mut Meter) -> Tree {
        let Some(inside) = rect.intersection(&self.square()) else { return Tree::default() };
        let first = &inside.corner() - &self.origin;
        let last = &(&inside.end() - &self.origin) - &Point::new(1, 1);
        let root = Cropper { first, last, memo: HashMap::new(), meter }.crop(&self.root, self.level, [3, 3]);
        Tree { root, ..self.clone() }
    }

    /// Swaps x and y if asked to, and then negates those of the new x and y that `negates` says.
    pub(crate) fn turned(&self, swaps: bool, negates: [bool; 2], meter: &mut Meter) -> Tree {
        let column =
            |leaf: &Leaf, x: usize| leaf.0.iter().rev().fold(0, |column, row| column << 1 | row >> x & 1);
        let turn = |leaf: &Leaf| {
            Node::from_leaf(Leaf(std::array::from_fn(|y| {
                let y = if negates[1] { LEAF_SIDE - 1 - y } else { y };
                let row = if swaps { column(leaf, y) } else { leaf.0[y] };
                if negates[0] { row.reverse_bits() } else { row }
            })))
        };
        let flips = 2 * usize::from(negates[1]) + usize::from(negates[0]);
        let order = std::array::from_fn(|i| if swaps { [0, 2, 1, 3][i ^ flips] } else { i ^ flips });
        let Point { x, y } = self.origin.clone();
        let (x, y) = if swaps { (y, x) } else { (x, y) };
        let side = Point::diagonal(self.level).x;
        let start = |old: BigInt, negate: bool| if negate { 1 - old - &side } else { old };
        let origin = Point::new(start(x, negates[0]), start(y, negates[1]));
        Tree {
            root: rearranged(&self.root, &order, &turn, &mut Memo::new(), meter),
            level: self.level,
            origin,
        }
    }
}

/// Keeps the cells from offset `first` to offset `last`.
struct Cropper<'a, 'm> {
    first: Point,
    last: Point,
    memo: HashMap<(usize, [usize; 2]), Node>,
    meter: &'a mut Meter<'m>,
}

impl Cropper<'_, '_> {
    /// `cuts` says which lines of `first` and of `last` cross the node: bit 0 the column, bit 1 the row.
    fn crop(&mut self, node: &Node, level: u32, cuts: [usize; 2]) -> Node {
        if node.is_empty() || cuts == [0, 0] || self.meter.is_stopped() {
            return node.clone();
        }
        if let Some(known) = self.memo.get(&(node.address(), cuts)) {
            return known.clone();
        }
        let cropped = if level == LEAF_LEVEL {
            self.crop_leaf(node.leaf(), cuts)
        } else {
            let (first, last) = (self.first.quadrant(level), self.last.quadrant(level));
            Node::branch_of(|i| {
                if cuts[0] & first & !i != 0 || cuts[1] & !last & i != 0 {
                    return Node::Empty;
                }
                self.crop(&node.children()[i], level - 1, [cuts[0] & !(first ^ i), cuts[1] & !(last ^ i)])
            })
        };
        self.memo.insert((node.address(), cuts), cropped.clone());
        self.meter.count(&cropped, size_of::<((usize, [usize; 2]), Node)>());
        cropped
    }

    fn crop_leaf(&self, leaf: &Leaf, cuts: [usize; 2]) -> Node {
        let place = |offset, cuts: usize, uncut| {
            let (x, y) = place_in_leaf(offset);
            (if cuts & 1 == 0 { uncut } else { x }, if cuts & 2 == 0 { uncut } else { y })
        };
        let ((left, top), (right, bottom)) =
            (place(&self.first, cuts[0], 0), place(&self.last, cuts[1], LEAF_SIDE - 1));
        let columns = u32::MAX << left & u32::MAX >> (LEAF_SIDE - 1 - right);
        Node::from_leaf(Leaf(std::array::from_fn(|y| {
            if (top..=bottom).contains(&y) { leaf.0[y] & columns } else { 0 }
        })))
    }
}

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
    memo.keep(node, new)
}
