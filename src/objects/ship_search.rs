//! Takes a whole board apart into its small ships and the rest, or estimates from a sample how much is ships.
//!
//! Most ships lie well inside one leaf of the tree. One near a leaf's border is found in a second pass, in a
//! window of the same size that is centred on it.

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::cell_list::{cells_of, chebyshev_length};
use super::ship::{REACH, Ship};
use super::ship_catalogue::ShipCatalogue;
use crate::geometry::Point;
use crate::kernel::{LEAF_LEVEL, LEAF_SIDE, Leaf};
use crate::pattern::tree::{Memo, Node, Tree};
use crate::rule::{Cell, Grid};

const SIDE: i64 = LEAF_SIDE as i64;
/// A sampled cell is *reacting* if a cell this near to it differs two generations later.
const REACTION_RADIUS: i64 = 1;

/// What a sample of a board's live cells are part of, as shares of the sample.
#[derive(Clone, Copy, Default)]
pub(crate) struct Composition {
    pub(crate) in_ships: f64,
    /// The cells that are in no ship, and do not look like part of a still life or a blinker.
    pub(crate) reacting: f64,
}

/// A board as ships, and leaves with the other cells. Positions count from the origin of the board's tree.
#[derive(Default)]
pub(crate) struct ShipsAndRest {
    pub(crate) ships: Vec<Ship>,
    /// The leaves, by their top-left cells.
    pub(crate) rest: HashMap<Cell, Node>,
}

/// The corners of the leaves that a square of the same size at `corner` may overlap: NW, NE, SW and SE.
fn leaves_under((x, y): Cell) -> [Cell; 4] {
    let left = x - x.rem_euclid(SIDE);
    let top = y - y.rem_euclid(SIDE);
    [(left, top), (left + SIDE, top), (left, top + SIDE), (left + SIDE, top + SIDE)]
}

impl ShipCatalogue {
    /// Learns the ships around so many of the tree's live cells, spread evenly, and says what those are part of.
    /// The tree's side must fit in `i64`.
    pub(crate) fn learn_from_sample(&mut self, tree: &Tree, cells: u32) -> Composition {
        let share = 1.0 / f64::from(cells);
        let mut composition = Composition::default();
        for (x, y) in (0..cells).filter_map(|i| cell_at_fraction(tree, (f64::from(i) + 0.5) * share)) {
            let corner = &tree.origin + &Point::new(x - SIDE / 2, y - SIDE / 2);
            let window = tree.view_root(&corner, LEAF_LEVEL).view().leaf();
            self.learn_from(&window);
            let rest = self.ships_in(&window).fold(window, |rest, ship| self.toggled(ship, &rest));
            if !rest.get(LEAF_SIDE / 2, LEAF_SIDE / 2) {
                composition.in_ships += share;
            } else if self.is_reacting(&window) {
                composition.reacting += share;
            }
        }
        composition
    }

    /// Whether the middle of a window changes in two generations.
    fn is_reacting(&self, window: &Leaf) -> bool {
        let within = |radius: i64, cells: &[Cell]| -> Vec<Cell> {
            cells.iter().copied().filter(|&cell| chebyshev_length(cell) <= radius as u64).collect()
        };
        let cells =
            within(REACTION_RADIUS + 2, &cells_of(window, (-SIDE / 2, -SIDE / 2)).collect::<Vec<_>>());
        let later = self.stepper().phases(Grid::PLANE, &cells, false).nth(2);
        later.is_some_and(|later| within(REACTION_RADIUS, &later.cells) != within(REACTION_RADIUS, &cells))
    }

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
        for row in &mut unseen.0[REACH as usize..LEAF_SIDE - REACH as usize] {
            *row &= !(u32::MAX << (2 * REACH) >> REACH);
        }
        while let Some(y) = unseen.0.iter().position(|&row| row != 0) {
            let x = unseen.0[y].trailing_zeros() as i64;
            self.split_window((corner.0 + x - SIDE / 2, corner.1 + y as i64 - SIDE / 2), board);
            let columns = ((2u64 << (2 * COVERED)) - 1) << x >> COVERED;
            for row in unseen.0[y..].iter_mut().take(COVERED + 1) {
                *row &= !columns as u32;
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

/// The offset of the live cell that comes after this fraction of them, taking the leaves in Z order.
fn cell_at_fraction(tree: &Tree, fraction: f64) -> Option<Cell> {
    let mut to_skip = (fraction * tree.root.approx_population()).floor();
    let mut node = &tree.root;
    let mut corner = (0, 0);
    for level in (LEAF_LEVEL + 1..=tree.level).rev() {
        (node, corner) = quadrants(node, level, corner).find(|(child, _)| {
            let is_here = to_skip < child.approx_population();
            to_skip -= if is_here { 0.0 } else { child.approx_population() };
            is_here
        })?;
    }
    cells_of(node.leaf(), corner).nth(to_skip as usize)
}

/// The children of a node of `level` at this corner, each with its own corner.
fn quadrants(node: &Node, level: u32, (x, y): Cell) -> impl Iterator<Item = (&Node, Cell)> {
    let half = 1 << (level - 1);
    node.children().iter().zip([(x, y), (x + half, y), (x, y + half), (x + half, y + half)])
}
