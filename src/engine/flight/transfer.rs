//! Copies the cells in an area out of a subdomain or into one, with its ships as records.

use hashbrown::HashMap;

use super::area::{Area, leaf_extent};
use super::fleet::ShipId;
use super::subdomain::Subdomain;
use crate::kernel::Leaf;
use crate::objects::ship::{Ship, ShipKind};
use crate::objects::ship_catalogue::ShipCatalogue;
use crate::objects::ship_search::ShipsAndRest;
use crate::pattern::tree::Node;
use crate::rule::Cell;

impl Subdomain {
    /// Fills an empty subdomain with the ships and the leaves of `board` that overlap `area`.
    pub(super) fn load(&mut self, area: Area, board: &ShipsAndRest, catalogue: &ShipCatalogue) {
        let kinds = catalogue.kinds();
        for (&corner, leaf) in board.rest.iter().filter(|&(&corner, _)| area.overlaps(leaf_extent(corner))) {
            self.overwrite_square(corner, Area::EVERYWHERE, leaf.leaf(), catalogue);
        }
        for &ship in board.ships.iter().filter(|&&ship| area.overlaps(kinds[ship.kind].extent(ship))) {
            self.schedule.load(ship, self.now, kinds);
        }
        self.put_landed_on_ground(catalogue);
    }

    /// The corner and the cells of each square that overlaps `area` and has live cells.
    fn leaves_in(&self, area: Area) -> impl Iterator<Item = (Cell, &Leaf)> {
        self.ground.leaves().filter(move |&(corner, _)| area.overlaps(leaf_extent(corner)))
    }

    /// The ships and the squares that overlap `area`.
    pub(super) fn contents(&self, area: Area, kinds: &[ShipKind]) -> ShipsAndRest {
        let ships = self.schedule.fleet.ships_in(area, self.now, kinds);
        ShipsAndRest {
            ships: ships.iter().map(|&(ship, _)| ship).collect(),
            rest: self.leaves_in(area).map(|(corner, leaf)| (corner, Node::from_leaf(*leaf))).collect(),
        }
    }

    /// Replaces the cells in `area`, and no others, with those of `contents`. They must come from a subdomain
    /// at the same time and on the same lattice. A ship that both have is left alone.
    pub(super) fn overwrite(&mut self, area: Area, contents: ShipsAndRest, catalogue: &ShipCatalogue) {
        let ShipsAndRest { ships: mut new_ships, rest: mut new_leaves } = contents;
        let old_ships = self.schedule.fleet.ships_in(area, self.now, catalogue.kinds());
        let mut old_ships: HashMap<Ship, ShipId> = old_ships.into_iter().collect();
        new_ships.retain(|ship| old_ships.remove(ship).is_none());

        for id in old_ships.into_values() {
            self.remove_ship_from(area, id, catalogue);
        }
        for (corner, _) in self.leaves_in(area) {
            new_leaves.entry(corner).or_insert(Node::Empty);
        }
        for (corner, leaf) in new_leaves {
            self.overwrite_square(corner, area, leaf.leaf(), catalogue);
        }
        for ship in new_ships {
            self.add_ship_to(area, ship, catalogue);
        }
    }

    /// Takes a ship out of the fleet. If it is partly outside `area` it lands, so that that part is kept.
    fn remove_ship_from(&mut self, area: Area, id: ShipId, catalogue: &ShipCatalogue) {
        let ship = self.schedule.remove(id, self.now, catalogue.kinds());
        if !area.contains(catalogue.kinds()[ship.kind].extent_at(ship, self.now)) {
            self.put_on_ground(ship, catalogue);
        }
    }

    /// Adds a ship. If it is partly outside `area`, just the cells inside are added, to the ground.
    fn add_ship_to(&mut self, area: Area, ship: Ship, catalogue: &ShipCatalogue) {
        let kind = &catalogue.kinds()[ship.kind];
        let present = kind.at(ship, self.now);
        if area.contains(kind.extent(present)) {
            self.schedule.load(ship, self.now, catalogue.kinds());
            return self.put_landed_on_ground(catalogue);
        }
        self.edit_ground(kind.extent(present), catalogue, |old, corner| {
            let cells = catalogue.toggled(present.relative_to(corner), &Leaf::EMPTY);
            old.flipped_at(&area.crop(&cells, corner))
        });
    }

    /// Gives the square at `corner` the cells of `new`, where it lies in `area`.
    fn overwrite_square(&mut self, corner: Cell, area: Area, new: &Leaf, catalogue: &ShipCatalogue) {
        self.edit_ground(leaf_extent(corner), catalogue, |old, _| {
            let differences = old.flipped_at(new);
            old.flipped_at(&area.crop(&differences, corner))
        });
    }
}
