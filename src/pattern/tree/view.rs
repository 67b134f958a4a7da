//! Squares that need not lie on a tree's lattice, which are walked without being built.

use super::{Node, Tree, place_in_leaf, quad};
use crate::geometry::Point;
use crate::kernel::Leaf;

/// Below this many leaves, walking unshared nodes again costs less than remembering them all.
const MANY_LEAVES: f64 = 64.0;

/// Owns what the [`View`]s of one square and of its parts borrow.
pub(crate) struct Viewpoint {
    quadrants: [Node; 4],
    level: u32,
    /// From the tree's origin to the square's corner.
    offset: Point,
    /// For x and y: at this level and below, the offset is a multiple of the side.
    aligned_levels: [u64; 2],
}

/// A square, as the 2 x 2 nodes of its own size that it overlaps.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    quadrants: [&'a Node; 4],
    pub(crate) level: u32,
    viewpoint: &'a Viewpoint,
}

impl Tree {
    /// Looks at the square of side 2^`level` at `corner`.
    pub(crate) fn viewpoint(&self, corner: &Point, level: u32) -> Viewpoint {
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
        Viewpoint { quadrants: quadrants.map(Node::clone), level, offset, aligned_levels }
    }
}

impl Viewpoint {
    pub(crate) fn view(&self) -> View<'_> {
        self.view_of(self.level, |i| &self.quadrants[i])
    }

    fn view_of<'a>(&'a self, level: u32, quadrant: impl Fn(usize) -> &'a Node) -> View<'a> {
        let spill = self.spill(level);
        let overlapped = |i: usize| if i & !spill == 0 { quadrant(i) } else { &Node::Empty };
        View { quadrants: std::array::from_fn(overlapped), level, viewpoint: self }
    }

    /// Bit 0 is set if squares of this level reach into the node to their east, and bit 1 for south.
    fn spill(&self, level: u32) -> usize {
        let [east, south] = self.aligned_levels.map(|aligned| usize::from(u64::from(level) > aligned));
        2 * south + east
    }
}

impl<'a> View<'a> {
    /// Whether all the nodes are empty. If they are not, the square itself may still be.
    pub(crate) fn is_blank(&self) -> bool {
        self.quadrants.iter().all(|node| node.is_empty())
    }

    /// The node that is this very square, if it lies on the lattice.
    pub(crate) fn as_node(&self) -> Option<&'a Node> {
        (self.viewpoint.spill(self.level) == 0).then_some(self.quadrants[0])
    }

    /// NW, NE, SW or SE, as 0 to 3.
    pub(crate) fn child(&self, i: usize) -> View<'a> {
        let start = self.viewpoint.offset.quadrant(self.level);
        self.viewpoint.view_of(self.level - 1, |j| {
            let (x, y) = (start % 2 + i % 2 + j % 2, start / 2 + i / 2 + j / 2);
            &self.quadrants[y / 2 * 2 + x / 2].children()[y % 2 * 2 + x % 2]
        })
    }

    /// The cells of a square at the leaf level.
    pub(crate) fn leaf(&self) -> Leaf {
        let (x, y) = place_in_leaf(&self.viewpoint.offset);
        Leaf::cut_from(self.quadrants.map(Node::leaf), x, y)
    }

    /// Equal for two views from one viewpoint only if they show the same cells.
    pub(crate) fn key(&self) -> [usize; 4] {
        self.quadrants.map(Node::address)
    }

    /// Whether a node is shared, so that a walk may well meet this view again.
    pub(crate) fn is_shared(&self) -> bool {
        self.quadrants.iter().any(|node| node.is_shared())
    }

    /// Whether a walk has to remember this view. Even unshared nodes recur below shared ones.
    pub(crate) fn is_large(&self) -> bool {
        self.quadrants.iter().map(|node| node.leaf_count()).sum::<f64>() >= MANY_LEAVES
    }
}
