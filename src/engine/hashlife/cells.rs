//! Reading and editing the board, and converting it to and from the [`Tree`] that all engines exchange.
//!
//! A leaf of such a tree is as large as one of HashLife's blocks, so the walks here stop at the blocks.

use std::sync::PoisonError;

use hashbrown::HashMap;

use super::node::{BLOCK_LEVEL, EMPTY, Id, leaf_id};
use super::pause::Pause;
use super::store::Store;
use super::{HashLife, MIN_ROOT_LEVEL};
use crate::engine::Board;
use crate::error::Result;
use crate::geometry::Point;
use crate::kernel::{LEAF_LEVEL, Leaf, SmallLeaf};
use crate::pattern::tree::{Memo, Node, Tree, place_in_leaf};
use crate::rule::Cell;

const _: () = assert!(BLOCK_LEVEL == LEAF_LEVEL);

/// The export cache is cleared once it exceeds one and a half times its baseline by this many nodes. Both
/// figures are judgements: a larger cache holds on to more squares that have left the board, and a smaller
/// one is rebuilt more often.
const EXPORT_SLACK: usize = 4096;

/// The squares that have been exported as tree nodes, so that the next export costs only what has changed.
#[derive(Default)]
pub(super) struct ExportCache {
    nodes: HashMap<Id, Node>,
    /// The number of nodes after the last export that started from an empty cache.
    baseline: usize,
}

impl ExportCache {
    /// The tree node for the square `id`, which is of `level`.
    fn node(&mut self, store: &Store, id: Id, level: u32) -> Node {
        if id == EMPTY {
            return Node::Empty;
        }
        if let Some(known) = self.nodes.get(&id) {
            return known.clone();
        }
        let children = store.children(id);
        let node = if level == BLOCK_LEVEL {
            Node::from_leaf(store.block_cells(children))
        } else {
            Node::branch_of(|i| self.node(store, children[i], level - 1))
        };
        self.nodes.insert(id, node.clone());
        node
    }
}

impl HashLife {
    /// Hash-conses the branch with these children, outside a step.
    pub(super) fn join(&mut self, children: [Id; 4]) -> Result<Id, Pause> {
        self.add(|store, inserters| store.branches.intern(&mut inserters.branches, &children))
    }

    /// Hash-conses the block that has these cells, outside a step.
    fn add_block(&mut self, cells: &Leaf) -> Result<Id, Pause> {
        self.add(|store, inserters| {
            let mut leaves = [EMPTY; 4];
            for (id, leaf) in leaves.iter_mut().zip(SmallLeaf::quadrants_of(cells)) {
                *id = leaf_id(store.leaves.intern(&mut inserters.leaves, &bytemuck::cast(leaf))?);
            }
            store.branches.intern(&mut inserters.branches, &leaves)
        })
    }

    /// Copies a tree node into the store. `memo` makes each shared node cost only once.
    fn import(&mut self, node: &Node, memo: &mut Memo<Id>) -> Result<Id, Pause> {
        if let Some(known) = memo.get(node) {
            return Ok(known);
        }
        let id = match node {
            Node::Empty => EMPTY,
            Node::Leaf(leaf) => self.add_block(leaf)?,
            Node::Branch(_) => {
                let mut children = [EMPTY; 4];
                for (id, child) in children.iter_mut().zip(node.children()) {
                    *id = self.import(child, memo)?;
                }
                self.join(children)?
            }
        };
        Ok(memo.remember(node, id))
    }

    /// The square `id` with the cell at `offset` changed. Only the nodes on the path to that cell are new.
    fn with_cell(&mut self, id: Id, level: u32, offset: &Point, alive: bool) -> Result<Id, Pause> {
        let mut children = self.store.children(id);
        if level == BLOCK_LEVEL {
            let mut cells = self.store.block_cells(children);
            let (x, y) = place_in_leaf(offset);
            cells.set(x, y, alive);
            return self.add_block(&cells);
        }
        let quadrant = offset.quadrant(level);
        children[quadrant] = self.with_cell(children[quadrant], level - 1, offset, alive)?;
        self.join(children)
    }

    /// Replaces the cells, and keeps the memos. After an error the board is empty.
    pub(crate) fn load(&mut self, tree: &Tree) -> Result<()> {
        let mut tree = tree.trimmed();
        if tree.level < MIN_ROOT_LEVEL {
            tree = tree.square_at(&tree.origin, MIN_ROOT_LEVEL);
        }
        // The old board is dropped first, so that a collection during the import can free it.
        self.root = EMPTY;
        self.level = tree.level;
        self.centre = &tree.origin + &Point::diagonal(tree.level - 1);
        self.root = self.retry_after_collection(|life| life.import(&tree.root, &mut Memo::new()))?;
        self.review_budget();
        Ok(())
    }

    /// The root's top-left cell.
    fn origin(&self) -> Point {
        &self.centre - &Point::diagonal(self.level - 1)
    }
}

impl Board for HashLife {
    fn tree(&self) -> Tree {
        let mut exports = self.exports.lock().unwrap_or_else(PoisonError::into_inner);
        if exports.nodes.len() > exports.baseline * 3 / 2 + EXPORT_SLACK {
            exports.nodes.clear();
        }
        let from_scratch = exports.nodes.is_empty();
        let root = exports.node(&self.store, self.root, self.level);
        if from_scratch {
            exports.baseline = exports.nodes.len();
        }
        Tree { root, level: self.level, origin: self.origin() }
    }

    fn is_alive(&self, (x, y): Cell) -> bool {
        let offset = &Point::new(x, y) - &self.origin();
        if !offset.is_within(self.level) {
            return false;
        }
        let mut square = self.root;
        for level in (BLOCK_LEVEL + 1..=self.level).rev() {
            square = self.store.children(square)[offset.quadrant(level)];
        }
        let (x, y) = place_in_leaf(&offset);
        self.store.block_cells(self.store.children(square)).get(x, y)
    }

    fn edit(&mut self, (x, y): Cell, alive: bool) -> Result<()> {
        let cell = Point::new(x, y);
        self.root = self.retry_after_collection(|life| {
            while !(&cell - &life.origin()).is_within(life.level) {
                life.expand()?;
            }
            life.with_cell(life.root, life.level, &(&cell - &life.origin()), alive)
        })?;
        Ok(())
    }
}
