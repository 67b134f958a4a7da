//! One step: compute the ground, land the ships that it touches, and lift those that have come clear of it.

use std::hint::select_unpredictable;

use super::envelope::CoarseMap;
use super::fleet::ShipId;
use super::results::{EMPTY_MAP, FineMapId};
use super::squares::{Square, SquareId};
use super::subdomain::Subdomain;
use crate::kernel::{GenerationSpan, set_bits};
use crate::objects::cell_list::shifted;
use crate::objects::ship::{Ship, ShipKind};
use crate::objects::ship_catalogue::ShipCatalogue;

/// Where a near ship is in this step.
pub(super) struct Overflight {
    id: ShipId,
    /// The ship, with time 0 at the start of the step.
    ship: Ship,
    /// The present square whose four links cover all that the ship comes within reach of.
    home: SquareId,
    /// Its sweep in each of those links. They are all empty once it has landed.
    sweeps: [CoarseMap; 4],
    /// For each link, a fine map that its sweep is known to miss.
    missed: [FineMapId; 4],
}

/// A bit for each of the four sides for which `holds`. Unlike a branch on each, it cannot be mispredicted.
#[inline(always)]
fn sides_where(holds: impl Fn(usize) -> bool) -> u8 {
    (0..4).fold(0, |sides, side| sides | u8::from(holds(side)) << side)
}

impl Subdomain {
    /// Advances by `span`, and then lifts ships if `lifts`.
    pub(super) fn step(&mut self, span: GenerationSpan, lifts: bool, catalogue: &ShipCatalogue) {
        let kinds = catalogue.kinds();
        self.schedule.take_due(self.now, kinds);
        self.schedule.review_near(self.now, kinds);
        self.put_landed_on_ground(catalogue);
        self.ground.begin_step(span);
        let mut visits = self.ground.prefetch_awake(span);
        self.list_overflights(kinds);

        // A landing changes the ground, which may then touch more ships.
        loop {
            self.ground.compute_awake(span, catalogue);
            if !self.ground.newly_occupied.is_empty() {
                self.add_obstacles(kinds);
                self.list_overflights(kinds);
            }
            self.land_touched(span, catalogue);
            if self.schedule.landed.is_empty() {
                break;
            }
            self.put_landed_on_ground(catalogue);
            visits += self.ground.prefetch_awake(span);
        }

        self.ground.end_step();
        self.now += i64::from(span.generations);
        self.work += (1 + visits + self.overflights.len()) as u64;
        while let Some(square) = self.ground.with_ships.pop() {
            if lifts {
                self.lift_from(square, kinds);
            }
        }
    }

    /// Puts the ships that the schedule has landed on the ground.
    pub(super) fn put_landed_on_ground(&mut self, catalogue: &ShipCatalogue) {
        while let Some(ship) = self.schedule.landed.pop() {
            self.put_on_ground(ship, catalogue);
        }
    }

    /// Adds the present cells of a ship that is not in the fleet to the ground.
    #[inline]
    pub(super) fn put_on_ground(&mut self, ship: Ship, catalogue: &ShipCatalogue) {
        let kind = &catalogue.kinds()[ship.kind];
        let ship = kind.at(ship, self.now);
        self.ground.edit(kind.extent(ship), |leaves, leaf, corner| {
            leaves.with_ship(leaf, ship.relative_to(corner), catalogue)
        });
        self.repeats.reset();
    }

    /// Tells the schedule of the squares that have become occupied. That may make more ships near in this
    /// step.
    fn add_obstacles(&mut self, kinds: &[ShipKind]) {
        for corner in self.ground.newly_occupied.drain(..) {
            self.schedule.add_obstacle(corner, self.now, kinds);
        }
        self.schedule.take_due(self.now, kinds);
    }

    #[inline(never)]
    fn list_overflights(&mut self, kinds: &[ShipKind]) {
        let squares = &mut self.ground.squares;
        self.overflights.clear();
        for near in &mut self.schedule.near {
            let ship = kinds[near.ship.kind].at(near.ship, self.now);
            let sweep = &self.sweeps[ship.kind][ship.phase];
            near.home = squares.around(shifted(sweep.extent, ship.origin), self.ground.lattice, near.home);

            let Square { corner, links, .. } = squares[near.home];
            let sweeps = sweep.coarse_maps(ship.relative_to(corner).origin);
            let is_over_ground = CoarseMap::any_overlap(sweeps, links.map(|link| squares[link].occupied));
            near.last_over_ground = select_unpredictable(is_over_ground, self.now, near.last_over_ground);
            self.overflights.push(Overflight {
                id: near.id,
                ship,
                home: near.home,
                sweeps,
                missed: [EMPTY_MAP; 4],
            });
        }
    }

    /// Takes the ships that the ground comes within reach of out of the fleet.
    #[inline(never)]
    fn land_touched(&mut self, span: GenerationSpan, catalogue: &ShipCatalogue) {
        let squares = &self.ground.squares;
        let memo = &mut self.ground.memo;
        // The coarse test comes first for all of them, so that the cache misses of the others overlap.
        let is_any_close = self.overflights.iter().map(|Overflight { home, sweeps, .. }| {
            CoarseMap::any_overlap(*sweeps, squares[*home].links.map(|link| squares[link].contents.coarse))
        });
        for &index in self.filter.positions(is_any_close) {
            let Overflight { home, sweeps, missed, .. } = &self.overflights[index as usize];
            let contents = |side: usize| &squares[squares[*home].links[side]].contents;
            let is_close = |side: usize| {
                sweeps[side].overlaps(contents(side).coarse) & (contents(side).fine != missed[side])
            };
            for side in set_bits(sides_where(is_close).into()) {
                memo.prefetch_result(*contents(side));
                self.close_passes.push((index as usize, side));
            }
        }

        for (index, side) in self.close_passes.drain(..) {
            let Overflight { id, ship, home, sweeps, missed } = &mut self.overflights[index];
            if sweeps[side] == CoarseMap::EMPTY {
                continue;
            }
            let square = squares[*home].links[side];
            let Square { corner, contents, .. } = squares[square];
            let ship = ship.relative_to(corner);
            if !self.sweeps[ship.kind][ship.phase].overlaps(ship.origin, memo.fine_map(contents.fine)) {
                missed[side] = contents.fine;
            } else if memo.touches((squares.block(square), contents.leaf), span, ship, catalogue) {
                self.schedule.land(*id, catalogue.kinds());
                *sweeps = [CoarseMap::EMPTY; 4];
            }
        }
    }

    /// Moves the ships in a square of the ground to the fleet, up to the first that is about to meet another.
    #[inline(never)]
    fn lift_from(&mut self, id: SquareId, kinds: &[ShipKind]) {
        let Square { corner, contents, .. } = self.ground.squares[id];
        let mut leaf = contents.leaf;
        while let Some((ship, rest)) = self.ground.memo.leaves.ship_in(leaf)
            && self.schedule.lift(kinds[ship.kind].at(ship.shifted(corner), -self.now), self.now, kinds)
        {
            leaf = rest;
        }
        self.ground.replace(id, leaf);
    }
}
