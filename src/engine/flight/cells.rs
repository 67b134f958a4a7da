//! Loading, reading and editing the cells of a subdomain. Reading calculates the ships' cells, and lands none.

use super::fleet::ShipId;
use super::subdomain::Subdomain;
use crate::kernel::Leaf;
use crate::objects::cell_list::{Extent, shifted};
use crate::objects::ship::{ShipKind, dot};
use crate::objects::ship_catalogue::{MAX_SHIP_SIDE, ShipCatalogue};
use crate::objects::ship_search::ShipsAndRest;
use crate::rule::Cell;

/// A box of just the cell (0, 0).
const ONE_CELL: Extent = [(0, 0); 2];

impl Subdomain {
    pub(super) fn load(&mut self, board: &ShipsAndRest, catalogue: &ShipCatalogue) {
        for (&corner, leaf) in &board.rest {
            self.ground.edit(shifted(ONE_CELL, corner), |leaves, _, _| leaves.intern(leaf.leaf(), catalogue));
        }
        for &ship in &board.ships {
            self.schedule.load(ship, catalogue.kinds());
        }
        self.put_landed_on_ground(catalogue);
    }

    /// The cells and the top-left cell of each square and each ship.
    pub(super) fn parts<'a>(&'a self, kinds: &'a [ShipKind]) -> impl Iterator<Item = (&'a Leaf, Cell)> {
        let ships = self.schedule.fleet.ships().map(|ship| kinds[ship.kind].cells_at(ship, self.now));
        self.ground.leaves().map(|(corner, leaf)| (leaf, corner)).chain(ships)
    }

    /// The bounding box of each ship, and of the cells in each square.
    pub(super) fn boxes(&self, kinds: &[ShipKind]) -> impl Iterator<Item = Extent> {
        let squares = self.ground.leaves().map(|(corner, leaf)| {
            let span = |bits: u32| (bits.trailing_zeros().into(), bits.ilog2().into());
            shifted([span(leaf.columns()), span(leaf.rows())], corner)
        });
        squares.chain(self.schedule.fleet.ships().map(|ship| {
            let kind = &kinds[ship.kind];
            kind.extent(kind.at(ship, self.now))
        }))
    }

    pub(super) fn population(&self, kinds: &[ShipKind]) -> u64 {
        let on_ground: u64 = self.ground.leaves().map(|(_, leaf)| u64::from(leaf.population())).sum();
        on_ground + self.schedule.fleet.population_at(self.now, kinds)
    }

    pub(super) fn is_alive(&self, cell: Cell, kinds: &[ShipKind]) -> bool {
        self.ground.is_alive(cell) || self.ship_with(cell, kinds).is_some()
    }

    /// The ship in flight that has this live cell, if any has.
    fn ship_with(&self, cell: Cell, kinds: &[ShipKind]) -> Option<ShipId> {
        let fleet = &self.schedule.fleet;
        let lanes = fleet.approaching(|axis| (dot(axis, cell), dot(axis, cell)), self.now, kinds);
        let within_reach = lanes.flat_map(|ships| ships.take_while(|&(_, arrival)| arrival <= self.now));
        within_reach.map(|(id, _)| id).find(|&id| {
            let ship = fleet.ship(id);
            let (cells, (x, y)) = kinds[ship.kind].cells_at(ship, self.now);
            let [column, row] = [cell.0 - x, cell.1 - y].map(|offset| offset as u64);
            column.max(row) < MAX_SHIP_SIDE as u64 && cells.get(column as usize, row as usize)
        })
    }

    pub(super) fn edit(&mut self, cell: Cell, alive: bool, catalogue: &ShipCatalogue) {
        let kinds = catalogue.kinds();
        if self.is_alive(cell, kinds) == alive {
            return;
        }
        if let Some(id) = self.ship_with(cell, kinds) {
            self.schedule.make_near(id, self.now, kinds);
            self.schedule.land(id, kinds);
            self.put_landed_on_ground(catalogue);
        }
        self.ground.edit(shifted(ONE_CELL, cell), |leaves, leaf, (x, y)| {
            let mut cells = *leaves.cells(leaf);
            cells.set((cell.0 - x) as usize, (cell.1 - y) as usize, alive);
            leaves.intern(&cells, catalogue)
        });
        self.repeats.reset();
    }
}
