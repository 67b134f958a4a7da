//! The cells of a pattern: an immutable quadtree in which equal squares can be stored once.
//!
//! This is the data structure of Bill Gosper's HashLife, without the memoised futures. A node of *level* L is
//! a square of 2^L cells a side. It is empty, or a leaf of 32 x 32 bits (level 5), or a branch with four
//! children one level down. Children are reference-counted, so the tree is really a directed acyclic graph:
//!
//! ```text
//!   128 x 128 cells                     nodes
//! +-----+-----+-----+-----+
//! |  A  |  B  |     |     |    level 7   root = [ P  -  P  Q ]      children in the order
//! +-----+-----+-----+-----+                       |     |  |        NW NE SW SE; - is empty
//! |     |  A  |     |     |                       +--+--+  +------------+
//! +-----+-----+-----+-----+                          v                  v
//! |  A  |  B  |  B  |     |    level 6      P = [ A  B  -  A ]   Q = [ B  -  -  - ]
//! +-----+-----+-----+-----+
//! |     |  A  |     |     |    level 5      leaf A   leaf B         seven occupied squares,
//! +-----+-----+-----+-----+                                         two stored leaves
//! ```
//!
//! Equal squares are found by *hash-consing*: before a node is kept, its cells or its children's addresses
//! are looked up in a hash table, and an equal node is used instead. [`Builder`] does that within each batch
//! of a large pattern, and trees from HashLife or a macrocell file arrive already shared. There is no global
//! table, so a tree can be built, sent to another thread and dropped without a lock.
//!
//! # Invariants
//!
//! - A node never changes. An edit copies the path from the root, and shares all the rest.
//! - A square without live cells is always [`Node::Empty`], so emptiness is known without a walk.
//! - A node does not store its level. The walk counts down from [`Tree::level`], and every leaf is at
//!   [`LEAF_LEVEL`].
//! - Nodes at the same address are equal, but equal nodes need not share an address. So an address can key a
//!   memo or cut a comparison short, but cannot prove two squares different.
//! - The origin is arbitrary, so a shift only changes the origin. It follows that two trees may divide the plane
//!   along different lines, their *lattices*. An operation on two trees walks one on its own lattice, and reads
//!   the other through a [`SquareView`].
//!
//! A walk over a whole tree memoises its results for shared nodes (see [`Memo`]). Its cost then follows the
//! number of stored nodes, not the area or the population.

mod assemble;
mod builder;
mod combine;
mod measure;
mod meter;
mod node;
mod reshape;
mod strips;
mod view;

pub(crate) use builder::Builder;
pub use combine::Operation;
pub(crate) use meter::Meter;
pub(crate) use node::{Memo, Node};
pub(super) use reshape::AxisMap;
pub(crate) use strips::Strip;
pub(crate) use view::SquareView;

use crate::geometry::{Point, Rect};
use crate::kernel::{LEAF_LEVEL, LEAF_SIDE};

/// A quadtree at a position on the plane. Every cell outside the root is dead.
#[derive(Clone)]
pub(crate) struct Tree {
    pub(crate) root: Node,
    /// The root is 2^`level` cells a side. The level is at least [`LEAF_LEVEL`].
    pub(crate) level: u32,
    /// The position of the root's top-left cell.
    pub(crate) origin: Point,
}

impl Default for Tree {
    fn default() -> Self {
        Self { root: Node::Empty, level: LEAF_LEVEL, origin: Point::default() }
    }
}

impl Tree {
    pub(crate) fn is_empty(&self) -> bool {
        self.root.is_empty()
    }

    /// The square that the root covers.
    pub(crate) fn square(&self) -> Rect {
        Rect::between(self.origin.clone(), &self.origin + &Point::diagonal(self.level))
    }

    pub(crate) fn shifted(&self, by: &Point) -> Tree {
        Tree { root: self.root.clone(), level: self.level, origin: &self.origin + by }
    }

    pub(crate) fn get(&self, cell: &Point) -> bool {
        let offset = cell - &self.origin;
        if !offset.is_within(self.level) {
            return false;
        }
        let mut node = &self.root;
        for level in (LEAF_LEVEL + 1..=self.level).rev() {
            node = &node.children()[offset.quadrant(level)];
        }
        let (x, y) = place_in_leaf(&offset);
        node.leaf().get(x, y)
    }

    pub(crate) fn set(&mut self, cell: &Point, alive: bool) {
        if self.get(cell) == alive {
            return;
        }
        self.grow_to_hold(cell);
        self.root = self.root.with_cell(self.level, &(cell - &self.origin), alive);
    }

    fn grow_to_hold(&mut self, cell: &Point) {
        while !(cell - &self.origin).is_within(self.level) {
            self.grow_towards(cell);
        }
    }

    /// Doubles the root's side, with the old root in the corner away from `cell`.
    fn grow_towards(&mut self, cell: &Point) {
        let east = u8::from(cell.x < self.origin.x);
        let south = u8::from(cell.y < self.origin.y);
        let mut children = Node::EMPTY_CHILDREN.clone();
        children[usize::from(2 * south + east)] = std::mem::take(&mut self.root);
        let side = Point::diagonal(self.level);
        self.origin = &self.origin - &Point::new(side.x * east, side.y * south);
        self.root = Node::branch(children);
        self.level += 1;
    }

    /// The same cells under a smaller root, if they leave much of this one empty. The leaves are reused.
    ///
    /// Each round sees the root as 4 x 4 grandchildren. If a block of 2 x 2 of them holds all the live cells,
    /// that block becomes the root.
    pub(crate) fn trimmed(&self) -> Tree {
        if self.is_empty() {
            return Tree::default();
        }
        let mut tree = self.clone();
        while tree.level > LEAF_LEVEL + 1 {
            let grid = Node::grid(tree.root.children().each_ref());
            let occupied = || (0..16).filter(|&i| !grid[i / 4][i % 4].is_empty());
            // The block starts at the first occupied column and row, but at 2 at the latest, to stay inside.
            let left = occupied().map(|i| i % 4).fold(2, usize::min);
            let top = occupied().map(|i| i / 4).fold(2, usize::min);
            if occupied().any(|i| i % 4 > left + 1 || i / 4 > top + 1) {
                break;
            }
            let quarter = Point::diagonal(tree.level - 2);
            tree = Tree {
                root: Node::branch(quad(&grid, left, top).map(Node::clone)),
                level: tree.level - 1,
                origin: &tree.origin + &Point::new(quarter.x * left, quarter.y * top),
            };
        }
        tree
    }
}

/// The 2 x 2 part of a grid that starts at (`x`, `y`), as NW, NE, SW and SE.
#[inline(always)]
pub(crate) fn quad<T: Copy, const N: usize>(grid: &[[T; N]; N], x: usize, y: usize) -> [T; 4] {
    [grid[y][x], grid[y][x + 1], grid[y + 1][x], grid[y + 1][x + 1]]
}

/// The column and row within its leaf of a non-negative offset from a tree's origin.
pub(crate) fn place_in_leaf(offset: &Point) -> (usize, usize) {
    let low_bits =
        |value: &num_bigint::BigInt| value.iter_u32_digits().next().unwrap_or(0) as usize % LEAF_SIDE;
    (low_bits(&offset.x), low_bits(&offset.y))
}
