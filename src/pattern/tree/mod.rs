//! The cells of a pattern: an immutable quadtree whose equal parts may be shared.
//!
//! A node of level L is a square of side 2^L, and the leaves are 32 x 32 bit blocks. The tree's origin
//! is arbitrary, so a shift is free, and an operation on two trees reads one through a [`View`].
//! Operations that walk a whole tree remember shared nodes, so they cost what the tree takes to store.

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
pub(crate) use strips::Strip;
pub(crate) use view::View;

use crate::geometry::{Point, Rect};
use crate::kernel::LEAF_LEVEL;

#[derive(Clone)]
pub(crate) struct Tree {
    pub(crate) root: Node,
    pub(crate) level: u32,
    /// The root's top-left cell.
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

    /// The root's square.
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
        let levels = (LEAF_LEVEL + 1..=self.level).rev();
        let leaf = levels.fold(&self.root, |node, level| &node.children()[offset.quadrant(level)]).leaf();
        let (x, y) = place_in_leaf(&offset);
        leaf.0[y] >> x & 1 == 1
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
        let (east, south) = (u8::from(cell.x < self.origin.x), u8::from(cell.y < self.origin.y));
        let mut children = Node::EMPTY_CHILDREN.clone();
        children[usize::from(2 * south + east)] = std::mem::take(&mut self.root);
        let side = Point::diagonal(self.level);
        self.origin = &self.origin - &Point::new(side.x * east, side.y * south);
        self.root = Node::branch(children);
        self.level += 1;
    }

    /// The same cells and the same lattice, under a root at most four times as wide as they are.
    pub(crate) fn trimmed(&self) -> Tree {
        if self.is_empty() {
            return Tree::default();
        }
        let mut tree = self.clone();
        while tree.level > LEAF_LEVEL + 1 {
            let grid = Node::grid(tree.root.children().each_ref());
            let occupied = || (0..16).filter(|&i| !grid[i / 4][i % 4].is_empty());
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

/// The column and row that a non-negative offset has within its leaf.
pub(crate) fn place_in_leaf(offset: &Point) -> (usize, usize) {
    let low_bits = |value: &num_bigint::BigInt| value.iter_u32_digits().next().unwrap_or(0) as usize % 32;
    (low_bits(&offset.x), low_bits(&offset.y))
}
