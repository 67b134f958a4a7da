//! Copies the cells in an area out of a subdomain or into one, with its ships as records.

use hashbrown::HashMap;

use super::area::{Area, leaf_extent};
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

    /// The ships and the squares that overlap `area`.
    pub(super) fn contents(&self, area: Area, kinds: &[ShipKind]) -> ShipsAndRest {
        let squares = self.ground.leaves().filter(|&(corner, _)| area.overlaps(leaf_extent(corner)));
        ShipsAndRest {
            ships: self
                .schedule
                .fleet
                .ships_in(area, self.now, kinds)
                .iter()
                .map(|&(ship, _)| ship)
                .collect(),
            rest: squares.map(|(corner, leaf)| (corner, Node::from_leaf(*leaf))).collect(),
        }
    }

    /// Replaces the cells in `area`, and no others, with those of `contents`. They must come from a subdomain
    /// at the same time and on the same lattice. A ship that both have is left alone.
    pub(super) fn overwrite(&mut self, area: Area, mut contents: ShipsAndRest, catalogue: &ShipCatalogue) {
        let kinds = catalogue.kinds();
        let now = self.now;
        let extent_now = |ship: Ship| kinds[ship.kind].extent(kinds[ship.kind].at(ship, now));

        let mut outdated = HashMap::<_, _>::from_iter(self.schedule.fleet.ships_in(area, now, kinds));
        contents.ships.retain(|ship| outdated.remove(ship).is_none());
        for (ship, id) in outdated {
            self.schedule.make_near(id, now, kinds);
            self.schedule.land(id, kinds);
            // A ship that is partly outside the area goes on the ground, so that that part is kept.
            if area.contains(extent_now(ship)) {
                self.schedule.landed.pop();
            }
        }
        self.put_landed_on_ground(catalogue);

        for (corner, _) in self.ground.leaves().filter(|&(corner, _)| area.overlaps(leaf_extent(corner))) {
            contents.rest.entry(corner).or_insert(Node::Empty);
        }
        for (corner, leaf) in contents.rest {
            self.overwrite_square(corner, area, leaf.leaf(), catalogue);
        }

        for ship in contents.ships {
            if area.contains(extent_now(ship)) {
                self.schedule.load(ship, now, kinds);
                continue;
            }
            self.edit_ground(extent_now(ship), catalogue, |old, corner| {
                let ship = kinds[ship.kind].at(ship, now).relative_to(corner);
                old.flipped_at(&area.crop(&catalogue.toggled(ship, &Leaf::EMPTY), corner))
            });
        }
        self.put_landed_on_ground(catalogue);
    }

    /// Gives the square at `corner` the cells of `new`, where it lies in `area`.
    fn overwrite_square(&mut self, corner: Cell, area: Area, new: &Leaf, catalogue: &ShipCatalogue) {
        self.edit_ground(leaf_extent(corner), catalogue, |old, _| {
            old.flipped_at(&area.crop(&old.flipped_at(new), corner))
        });
    }
}
