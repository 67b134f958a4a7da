//! A square of cells, and the memo that lets a walk visit a shared square once.

use std::sync::Arc;

use hashbrown::HashMap;

use super::place_in_leaf;
use crate::geometry::Point;
use crate::kernel::{LEAF_LEVEL, Leaf};

/// A square without live cells is always `Empty`, at any level.
#[derive(Clone, Default)]
pub(crate) enum Node {
    #[default]
    Empty,
    Leaf(Arc<Leaf>),
    Branch(Arc<Branch>),
}

pub(crate) struct Branch {
    /// NW, NE, SW and SE.
    children: [Node; 4],
    /// Exact below 2^53, and close enough above that for shading and estimates.
    population: f64,
    /// How many leaves there would be if none were shared.
    leaves: f64,
}

impl Node {
    pub(crate) const EMPTY_CHILDREN: &'static [Node; 4] =
        &[Node::Empty, Node::Empty, Node::Empty, Node::Empty];

    /// What a node takes, with its reference counts and the allocator's header.
    pub(crate) const LEAF_BYTES: f64 = (size_of::<Leaf>() + 32) as f64;
    pub(crate) const BRANCH_BYTES: f64 = (size_of::<Branch>() + 32) as f64;

    pub(crate) fn from_leaf(leaf: Leaf) -> Node {
        if leaf.is_empty() { Node::Empty } else { Node::Leaf(Arc::new(leaf)) }
    }

    pub(crate) fn branch(children: [Node; 4]) -> Node {
        if children.iter().all(Node::is_empty) {
            return Node::Empty;
        }
        let population = children.iter().map(Node::rough_population).sum();
        let leaves = children.iter().map(Node::leaf_count).sum();
        Node::Branch(Arc::new(Branch { children, population, leaves }))
    }

    /// As [`Self::branch`]. In an unoptimised build, recursing through `array::map` instead would take
    /// too much stack for the deepest trees.
    pub(crate) fn branch_of(mut child: impl FnMut(usize) -> Node) -> Node {
        Node::branch([child(0), child(1), child(2), child(3)])
    }

    pub(crate) fn is_empty(&self) -> bool {
        matches!(self, Node::Empty)
    }

    /// The children of a node above the leaf level.
    pub(crate) fn children(&self) -> &[Node; 4] {
        match self {
            Node::Branch(branch) => &branch.children,
            _ => Node::EMPTY_CHILDREN,
        }
    }

    /// The cells of a node at the leaf level.
    pub(crate) fn leaf(&self) -> &Leaf {
        match self {
            Node::Leaf(leaf) => leaf,
            _ => &Leaf::EMPTY,
        }
    }

    /// The children of NW, NE, SW and SE, as four rows of four.
    pub(crate) fn grid(quadrants: [&Node; 4]) -> [[&Node; 4]; 4] {
        std::array::from_fn(|y| {
            std::array::from_fn(|x| &quadrants[y / 2 * 2 + x / 2].children()[y % 2 * 2 + x % 2])
        })
    }

    /// The population, exact below 2^53.
    pub(crate) fn rough_population(&self) -> f64 {
        match self {
            Node::Empty => 0.0,
            Node::Leaf(leaf) => leaf.population().into(),
            Node::Branch(branch) => branch.population,
        }
    }

    /// The occupied leaf-sized squares.
    pub(crate) fn leaf_count(&self) -> f64 {
        match self {
            Node::Empty => 0.0,
            Node::Leaf(_) => 1.0,
            Node::Branch(branch) => branch.leaves,
        }
    }

    /// The memory that it takes without its children.
    pub(crate) fn own_bytes(&self) -> f64 {
        match self {
            Node::Empty => 0.0,
            Node::Leaf(_) => Node::LEAF_BYTES,
            Node::Branch(_) => Node::BRANCH_BYTES,
        }
    }

    /// Equal for clones of one node, for as long as it lives.
    pub(crate) fn address(&self) -> usize {
        match self {
            Node::Empty => 0,
            Node::Leaf(leaf) => Arc::as_ptr(leaf).addr(),
            Node::Branch(branch) => Arc::as_ptr(branch).addr(),
        }
    }

    pub(super) fn is_shared(&self) -> bool {
        match self {
            Node::Empty => false,
            Node::Leaf(leaf) => Arc::strong_count(leaf) > 1,
            Node::Branch(branch) => Arc::strong_count(branch) > 1,
        }
    }

    /// A loop, because recursion would need a leaf's worth of stack for each level in an unoptimised build.
    pub(super) fn with_cell(&self, level: u32, offset: &Point, alive: bool) -> Node {
        let (mut path, mut node) = (Vec::new(), self);
        for quadrant in (LEAF_LEVEL + 1..=level).rev().map(|level| offset.quadrant(level)) {
            path.push((node, quadrant));
            node = &node.children()[quadrant];
        }
        let (mut leaf, (x, y)) = (*node.leaf(), place_in_leaf(offset));
        leaf.set(x, y, alive);
        path.into_iter().rev().fold(Node::from_leaf(leaf), |child, (parent, quadrant)| {
            let mut children = parent.children().clone();
            children[quadrant] = child;
            Node::branch(children)
        })
    }
}

/// What a walk has found for the nodes that it may meet again. The tree must outlive it.
pub(crate) struct Memo<T>(HashMap<usize, T>);

impl<T: Clone> Memo<T> {
    pub(crate) fn new() -> Self {
        Self(HashMap::new())
    }

    pub(crate) fn get(&self, node: &Node) -> Option<T> {
        node.is_shared().then(|| self.0.get(&node.address()).cloned()).flatten()
    }

    /// Remembers `value` for `node`, and returns it.
    pub(crate) fn keep(&mut self, node: &Node, value: T) -> T {
        if node.is_shared() {
            self.0.insert(node.address(), value.clone());
        }
        value
    }
}
