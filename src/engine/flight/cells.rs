//! Reading and editing the cells of a subdomain. Reading calculates the ships' cells, and lands none.

use super::area::Area;
use super::fleet::ShipId;
use super::subdomain::Subdomain;
use crate::kernel::Leaf;
use crate::objects::cell_list::{Extent, extent, shifted};
use crate::objects::ship::{ShipKind, dot};
use crate::objects::ship_catalogue::{MAX_SHIP_SIDE, ShipCatalogue};
use crate::rule::Cell;

impl Subdomain {
    /// The cells and the top-left cell of each square and each ship, with those that are not its own.
    pub(super) fn parts<'a>(&'a self, kinds: &'a [ShipKind]) -> impl Iterator<Item = (&'a Leaf, Cell)> {
        let ships = self.schedule.fleet.ships().map(|ship| kinds[ship.kind].cells_at(ship, self.now));
        self.ground.leaves().map(|(corner, leaf)| (leaf, corner)).chain(ships)
    }

    /// The bounding box of its own cells in each square and each ship.
    pub(super) fn boxes<'a>(&'a self, kinds: &'a [ShipKind]) -> impl Iterator<Item = Extent> {
        let own_box = |(cells, corner): (&Leaf, Cell)| {
            let cells = self.own.crop(cells, corner);
            let span = |bits: u32| Some((bits.trailing_zeros().into(), bits.checked_ilog2()?.into()));
            Some(shifted([span(cells.columns())?, span(cells.rows())?], corner))
        };
        let squares = self.ground.leaves().filter_map(move |(corner, leaf)| own_box((leaf, corner)));
        squares.chain(self.schedule.fleet.ships().filter_map(move |ship| {
            let kind = &kinds[ship.kind];
            let whole = kind.extent_at(ship, self.now);
            if self.own.contains(whole) { Some(whole) } else { own_box(kind.cells_at(ship, self.now)) }
        }))
    }

    /// The number of its own live cells.
    pub(super) fn population(&self, kinds: &[ShipKind]) -> u64 {
        let fleet = &self.schedule.fleet;
        let count_in = |area: Area, (cells, corner)| u64::from(area.crop(cells, corner).population());
        let on_ground: u64 =
            self.ground.leaves().map(|(corner, leaf)| count_in(self.own, (leaf, corner))).sum();
        let in_foreign_flight = self.foreign.map_or(0, |foreign| {
            let ships = fleet.ships_in(foreign, self.now, kinds);
            ships.iter().map(|&(ship, _)| count_in(foreign, kinds[ship.kind].cells_at(ship, self.now))).sum()
        });
        on_ground + fleet.population_at(self.now, kinds) - in_foreign_flight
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
            let ship = self.schedule.remove(id, self.now, kinds);
            self.put_on_ground(ship, catalogue);
        }
        self.edit_ground(extent(&[cell]), catalogue, |old, (x, y)| {
            let mut cells = *old;
            cells.set((cell.0 - x) as usize, (cell.1 - y) as usize, alive);
            cells
        });
    }

    /// Replaces the cells of each square that overlaps `extent`. `edited` is given the old cells and the
    /// corner.
    pub(super) fn edit_ground(
        &mut self,
        extent: Extent,
        catalogue: &ShipCatalogue,
        edited: impl Fn(&Leaf, Cell) -> Leaf,
    ) {
        self.ground.edit(extent, |leaves, leaf, corner| {
            leaves.intern(&edited(leaves.cells(leaf), corner), catalogue)
        });
        self.repeats.reset();
    }
}
