//! Takes a whole board apart into its small ships and the rest.
//!
//! Most ships lie well inside one leaf of the tree. One near a leaf's border is found in a second pass, in a
//! window of the same size that is centred on it.

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::hull::REACH;
use super::ship::Ship;
use super::ship_catalogue::ShipCatalogue;
use crate::kernel::{LEAF_LEVEL, LEAF_SIDE, Leaf};
use crate::pattern::tree::{Memo, Node, Tree};
use crate::rule::Cell;

const SIDE: i64 = LEAF_SIDE as i64;

/// A board as ships, and leaves with the other cells. Positions count from the origin of the board's tree.
#[derive(Default)]
pub(crate) struct ShipsAndRest {
    pub(crate) ships: Vec<Ship>,
    /// The leaves, by their top-left cells.
    pub(crate) rest: HashMap<Cell, Node>,
}

impl ShipsAndRest {
    /// The number of ships and leaves.
    pub(crate) fn len(&self) -> usize {
        self.ships.len() + self.rest.len()
    }
}

/// The corners of the leaves that a square of the same size at `corner` may overlap: NW, NE, SW and SE.
fn leaves_under((x, y): Cell) -> [Cell; 4] {
    let left = x - x.rem_euclid(SIDE);
    let top = y - y.rem_euclid(SIDE);
    [(left, top), (left + SIDE, top), (left, top + SIDE), (left + SIDE, top + SIDE)]
}

impl ShipCatalogue {
    /// Separates the known ships from the rest of a board at time 0. The tree's side must fit in `i64`.
    pub(crate) fn split(&self, tree: &Tree) -> ShipsAndRest {
        let mut board = ShipsAndRest::default();
        self.split_node(&tree.root, tree.level, (0, 0), &mut Memo::new(), &mut board);
        let mut corners: Vec<Cell> = board.rest.keys().copied().collect();
        corners.sort_unstable();
        for corner in corners {
            self.split_borders(corner, &mut board);
        }
        board.rest.retain(|_, leaf| !leaf.is_empty());
        board
    }

    /// The first pass. `memo` has the ships in a shared leaf, and what they leave of it.
    fn split_node(
        &self,
        node: &Node,
        level: u32,
        (x, y): Cell,
        memo: &mut Memo<(SmallVec<[Ship; 1]>, Node)>,
        board: &mut ShipsAndRest,
    ) {
        if node.is_empty() {
            return;
        }
        if level > LEAF_LEVEL {
            for (child, corner) in quadrants(node, level, (x, y)) {
                self.split_node(child, level - 1, corner, memo, board);
            }
            return;
        }
        let (ships, rest) = memo.get(node).unwrap_or_else(|| {
            let ships: SmallVec<[Ship; 1]> = self.ships_in(node.leaf()).collect();
            let rest = ships.iter().fold(node.clone(), |rest, &ship| self.without(&rest, ship));
            memo.remember(node, (ships, rest))
        });
        board.ships.extend(ships.iter().map(|ship| ship.shifted((x, y))));
        if !rest.is_empty() {
            board.rest.insert((x, y), rest);
        }
    }

    /// The second pass, for the cells near the border of the leaf at `corner`.
    fn split_borders(&self, corner: Cell, board: &mut ShipsAndRest) {
        /// A window is trusted to have shown the ships that have a cell this near to its centre.
        const COVERED: usize = 3;
        let mut unseen = *board.rest[&corner].leaf();
        let inner_columns = u32::MAX << (2 * REACH) >> REACH;
        for row in &mut unseen.0[REACH as usize..LEAF_SIDE - REACH as usize] {
            *row &= !inner_columns;
        }
        while let Some(y) = unseen.0.iter().position(|&row| row != 0) {
            let x = unseen.0[y].trailing_zeros() as i64;
            self.split_window((corner.0 + x - SIDE / 2, corner.1 + y as i64 - SIDE / 2), board);
            let covered_columns = ((2u64 << (2 * COVERED)) - 1) << x >> COVERED;
            for row in unseen.0[y..].iter_mut().take(COVERED + 1) {
                *row &= !covered_columns as u32;
            }
        }
    }

    /// Moves the ships in the window at `corner` from the board's leaves to its list.
    fn split_window(&self, corner: Cell, board: &mut ShipsAndRest) {
        let places = leaves_under(corner);
        let leaves = places.map(|place| board.rest.get(&place).map_or(&Leaf::EMPTY, Node::leaf));
        let window =
            Leaf::cut_from(leaves, (corner.0 - places[0].0) as usize, (corner.1 - places[0].1) as usize);
        for ship in self.ships_in(&window).map(|ship| ship.shifted(corner)) {
            board.ships.push(ship);
            for place in places {
                board
                    .rest
                    .entry(place)
                    .and_modify(|leaf| *leaf = self.without(leaf, ship.relative_to(place)));
            }
        }
    }

    /// What is left of a leaf without the cells of `ship`, whose position counts from the leaf's corner.
    fn without(&self, leaf: &Node, ship: Ship) -> Node {
        Node::from_leaf(self.toggled(ship, leaf.leaf()))
    }
}

/// The children of a node of `level` at this corner, each with its own corner.
pub(super) fn quadrants(node: &Node, level: u32, (x, y): Cell) -> impl Iterator<Item = (&Node, Cell)> {
    let half = 1 << (level - 1);
    node.children().iter().zip([(x, y), (x + half, y), (x, y + half), (x + half, y + half)])
}
