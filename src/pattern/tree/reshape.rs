//! New trees from one tree: realigned, cropped, mirrored or transposed.

use hashbrown::HashMap;

use super::{Memo, Node, Tree, place_in_leaf, quad};
use crate::geometry::{Point, Rect};
use crate::kernel::{LEAF_LEVEL, LEAF_SIDE, Leaf};

impl Tree {
    /// The square of side 2^`level` at `corner`, wherever that lies on this tree's lattice.
    pub(crate) fn square_at(&self, corner: &Point, level: u32) -> Tree {
        let mut around = self.clone();
        let end = corner + &Point::diagonal(level);
        while around.level < level || !(corner - &around.origin).is_within(around.level) {
            around.grow_towards(if around.level < level { &end } else { corner });
        }
        let offset = corner - &around.origin;
        let quadrants = [&around.root, &Node::Empty, &Node::Empty, &Node::Empty];
        let quadrants = (level + 1..=around.level).rev().fold(quadrants, |quadrants, level| {
            let quadrant = offset.quadrant(level);
            quad(&Node::grid(quadrants), quadrant % 2, quadrant / 2)
        });
        let aligned_levels = [&offset.x, &offset.y].map(|v| v.trailing_zeros().unwrap_or(u64::MAX));
        let mut cutter = Cutter {
            offset: &offset,
            aligned_level: aligned_levels[0].min(aligned_levels[1]),
            memo: HashMap::new(),
        };
        Tree { root: cutter.cut(quadrants, level), level, origin: corner.clone() }
    }

    /// Only the cells inside `rect`.
    pub(crate) fn cropped(&self, rect: &Rect) -> Tree {
        let square = self.square();
        let inside = Rect::between(rect.corner().greatest(square.corner()), rect.end().least(square.end()));
        if inside.area() == 0 {
            return Tree::default();
        }
        let first = &inside.corner() - &self.origin;
        let last = &(&inside.end() - &self.origin) - &Point::new(1, 1);
        let root = Cropper { first, last, memo: HashMap::new() }.crop(&self.root, self.level, [3, 3]);
        Tree { root, ..self.clone() }
    }

    /// Takes (x, y) to (-x, y).
    pub(crate) fn mirrored(&self) -> Tree {
        let mirror = |leaf: &Leaf| Leaf(leaf.0.map(u32::reverse_bits));
        let root = rearranged(&self.root, [1, 0, 3, 2], &mirror, &mut Memo::new());
        Tree { root, level: self.level, origin: Point::new(1 - self.square().end().x, self.origin.y.clone()) }
    }

    /// Takes (x, y) to (y, x).
    pub(crate) fn transposed(&self) -> Tree {
        let column =
            |leaf: &Leaf, x: usize| leaf.0.iter().rev().fold(0, |column, row| column << 1 | row >> x & 1);
        let transpose = |leaf: &Leaf| Leaf(std::array::from_fn(|x| column(leaf, x)));
        let root = rearranged(&self.root, [0, 2, 1, 3], &transpose, &mut Memo::new());
        Tree { root, level: self.level, origin: Point::new(self.origin.y.clone(), self.origin.x.clone()) }
    }
}

/// Cuts squares that start at one offset out of 2 x 2 nodes of their own size.
struct Cutter<'a> {
    offset: &'a Point,
    /// At this level and below, the offset is a multiple of the side.
    aligned_level: u64,
    memo: HashMap<[usize; 4], Node>,
}

impl Cutter<'_> {
    fn cut(&mut self, quadrants: [&Node; 4], level: u32) -> Node {
        if u64::from(level) <= self.aligned_level || quadrants.iter().all(|node| node.is_empty()) {
            return quadrants[0].clone();
        }
        let key = quadrants.map(Node::address);
        if let Some(known) = self.memo.get(&key) {
            return known.clone();
        }
        let node = if level == LEAF_LEVEL {
            let (x, y) = place_in_leaf(self.offset);
            Node::from_leaf(Leaf::cut_from(quadrants.map(Node::leaf), x, y))
        } else {
            let (grid, start) = (Node::grid(quadrants), self.offset.quadrant(level));
            Node::branch_of(|i| self.cut(quad(&grid, start % 2 + i % 2, start / 2 + i / 2), level - 1))
        };
        self.memo.insert(key, node.clone());
        node
    }
}

/// Keeps the cells from offset `first` to offset `last`.
struct Cropper {
    first: Point,
    last: Point,
    memo: HashMap<(usize, [usize; 2]), Node>,
}

impl Cropper {
    /// `cuts` says which lines of `first` and of `last` cross the node: bit 0 the column, bit 1 the row.
    fn crop(&mut self, node: &Node, level: u32, cuts: [usize; 2]) -> Node {
        if node.is_empty() || cuts == [0, 0] {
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

fn rearranged(node: &Node, order: [usize; 4], map: &dyn Fn(&Leaf) -> Leaf, memo: &mut Memo<Node>) -> Node {
    memo.get(node).unwrap_or_else(|| {
        let new = match node {
            Node::Empty => Node::Empty,
            Node::Leaf(leaf) => Node::from_leaf(map(leaf)),
            Node::Branch(_) => Node::branch_of(|i| rearranged(&node.children()[order[i]], order, map, memo)),
        };
        memo.keep(node, new)
    })
}
