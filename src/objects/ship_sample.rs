//! Estimates how much of a board is ships, from a sample of its live cells.
//!
//! Each sampled cell is looked at in a window of a leaf's size that is centred on it, so a small ship is seen
//! whole wherever it lies.

use super::cell_list::{cells_of, chebyshev_length};
use super::ship_catalogue::ShipCatalogue;
use super::ship_search::quadrants;
use crate::geometry::Point;
use crate::kernel::{LEAF_LEVEL, LEAF_SIDE, Leaf};
use crate::pattern::tree::Tree;
use crate::rule::{Cell, Grid};

/// The column and the row of the sampled cell in its window.
const MIDDLE: i64 = LEAF_SIDE as i64 / 2;
/// A sampled cell is *reacting* if a cell this near to it differs two generations later.
const REACTION_RADIUS: i64 = 1;

/// What a sample of a board's live cells are part of, as shares of the sample.
#[derive(Clone, Copy, Default)]
pub(crate) struct Composition {
    pub(crate) in_ships: f64,
    /// The cells that are in no ship, and do not look like part of a still life or a blinker.
    pub(crate) reacting: f64,
}

impl ShipCatalogue {
    /// Learns the ships around so many of the tree's live cells, spread evenly, and says what those are part
    /// of. The tree's side must fit in `i64`.
    pub(crate) fn learn_from_sample(&mut self, tree: &Tree, cells: u32) -> Composition {
        let share = 1.0 / f64::from(cells);
        let mut composition = Composition::default();
        for (x, y) in (0..cells).filter_map(|i| cell_at_fraction(tree, (f64::from(i) + 0.5) * share)) {
            let corner = &tree.origin + &Point::new(x - MIDDLE, y - MIDDLE);
            let window = tree.view_root(&corner, LEAF_LEVEL).view().leaf();
            self.learn_from(&window);
            let rest = self.ships_in(&window).fold(window, |rest, ship| self.toggled(ship, &rest));
            if !rest.get(MIDDLE as usize, MIDDLE as usize) {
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
        let cells = within(REACTION_RADIUS + 2, &cells_of(window, (-MIDDLE, -MIDDLE)).collect::<Vec<_>>());
        let later = self.stepper().phases(Grid::PLANE, &cells, false).nth(2);
        later.is_some_and(|later| within(REACTION_RADIUS, &later.cells) != within(REACTION_RADIUS, &cells))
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
