//! Puts scattered leaves, or long runs of live cells, under one root.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};

use super::{Node, Tree};
use crate::geometry::{Point, Rect};
use crate::kernel::{LEAF_LEVEL, Leaf};

/// A leaf's x and y in units of a leaf, and its index.
pub(super) type Placed = ([i64; 2], usize);

pub(super) struct Assembly<'a> {
    leaves: &'a [Leaf],
    /// The nodes that have been made, if equal ones are to be shared.
    distinct: Option<HashTable<Node>>,
    hasher: DefaultHashBuilder,
    /// Once the nodes take more bytes than this, the rest is left out.
    room: f64,
    pub(super) bytes: f64,
    /// What the nodes would take if none were shared.
    pub(super) unshared_bytes: f64,
}

impl<'a> Assembly<'a> {
    pub(super) fn new(leaves: &'a [Leaf], shares: bool, room: f64) -> Self {
        let (distinct, hasher) = (shares.then(HashTable::new), DefaultHashBuilder::default());
        Self { leaves, distinct, hasher, room, bytes: 0.0, unshared_bytes: 0.0 }
    }

    /// The tree, on the lattice through (0, 0).
    pub(super) fn tree(&mut self, mut placed: Vec<Placed>) -> Tree {
        let extent = |axis: usize| {
            let along = || placed.iter().map(|(place, _)| place[axis]);
            along().min().zip(along().max())
        };
        let (Some(across), Some(down)) = (extent(0), extent(1)) else { return Tree::default() };
        // The root's quadrants lie on the lattice, and so every node below them does.
        let spans_two = |(least, most): (i64, i64), depth: u32| (most >> depth) - (least >> depth) <= 1;
        let depth = (0..).find(|&depth| spans_two(across, depth) && spans_two(down, depth)).unwrap_or(63);
        let corner = [across.0 >> depth << depth, down.0 >> depth << depth];
        for (place, _) in &mut placed {
            *place = [place[0] - corner[0], place[1] - corner[1]];
        }
        let origin = Point::new(i128::from(corner[0]) << LEAF_LEVEL, i128::from(corner[1]) << LEAF_LEVEL);
        Tree { root: self.gather(&mut placed, depth + 1), level: LEAF_LEVEL + depth + 1, origin }
    }

    fn gather(&mut self, placed: &mut [Placed], depth: u32) -> Node {
        let node = match placed {
            [] => return Node::Empty,
            _ if self.bytes > self.room => return Node::Empty,
            [(_, index)] if depth == 0 => Node::from_leaf(self.leaves[*index]),
            _ => {
                let [north, south] = partition(placed, |(place, _)| place[1] >> (depth - 1) & 1 == 0);
                let [[nw, ne], [sw, se]] =
                    [north, south].map(|half| partition(half, |(place, _)| place[0] >> (depth - 1) & 1 == 0));
                Node::branch([nw, ne, sw, se].map(|quadrant| self.gather(quadrant, depth - 1)))
            }
        };
        self.shared(node)
    }

    /// An equal node that was made before, or else this one.
    fn shared(&mut self, node: Node) -> Node {
        self.unshared_bytes += node.own_bytes();
        if let Some(distinct) = &mut self.distinct {
            let addresses = |node: &Node| node.children().each_ref().map(Node::address);
            let hash = |node: &Node| match node {
                Node::Leaf(leaf) => self.hasher.hash_one(leaf),
                _ => self.hasher.hash_one(addresses(node)),
            };
            let is_equal = |other: &Node| addresses(other) == addresses(&node) && other.leaf() == node.leaf();
            if let Some(known) = distinct.find(hash(&node), is_equal) {
                return known.clone();
            }
            distinct.insert_unique(hash(&node), node.clone(), hash);
        }
        self.bytes += node.own_bytes();
        node
    }
}

fn partition<T>(items: &mut [T], goes_first: impl Fn(&T) -> bool) -> [&mut [T]; 2] {
    let mut split = 0;
    for i in 0..items.len() {
        if goes_first(&items[i]) {
            items.swap(split, i);
            split += 1;
        }
    }
    items.split_at_mut(split).into()
}

/// Takes each run's x, y and length. It unites halves, not one run after another, which would take
/// quadratic time on a staircase.
pub(super) fn long_runs(runs: &[(i64, i64, u64)]) -> Tree {
    match *runs {
        [] => Tree::default(),
        [(x, y, length)] => line(x, y, length.ilog2() + 2).cropped(&Rect::new(x, y, length, 1)),
        _ => long_runs(&runs[..runs.len() / 2]).union(&long_runs(&runs[runs.len() / 2..])),
    }
}

/// Row `y`, all alive, across a square of side 2^`level` that has (`x`, `y`) in its NW quadrant.
fn line(x: i64, y: i64, level: u32) -> Tree {
    let on_lattice = |position: i64| i128::from(position) >> (level - 1) << (level - 1);
    let row = i128::from(y) - on_lattice(y);
    let mut leaf = Leaf::EMPTY;
    leaf.0[(row & 31) as usize] = u32::MAX;
    let root = (LEAF_LEVEL..level).fold(Node::from_leaf(leaf), |line, level| {
        Node::branch(
            [0, 0, 1, 1].map(|half| if row >> level & 1 == half { line.clone() } else { Node::Empty }),
        )
    });
    Tree { root, level, origin: Point::new(on_lattice(x), on_lattice(y)) }
}
