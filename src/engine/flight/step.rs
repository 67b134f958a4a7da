//! One step: compute the ground, land the ships that it touches, and lift those that have come clear of it.

use std::hint::select_unpredictable;

use super::Flight;
use super::fleet::ShipId;
use super::results::{BlockResult, EnvelopeId, NO_ENVELOPE};
use super::squares::{STAGGER, Square, SquareId};
use crate::kernel::{GenerationSpan, set_bits};
use crate::objects::cell_list::shifted;
use crate::objects::ship::Ship;

/// Where a near ship is in this step.
pub(super) struct Overflight {
    id: ShipId,
    /// The ship, with time 0 at the start of the step.
    ship: Ship,
    /// The present square whose four links cover all that the ship comes within reach of.
    home: SquareId,
    /// A bit for each of those links that it passes over. There are none once it has landed.
    sides: u8,
    /// For each link, an envelope that the ship is known to miss.
    missed: [EnvelopeId; 4],
}

/// A bit for each of the four sides for which `holds`. Unlike a branch on each, it cannot be mispredicted.
#[inline(always)]
fn sides_where(holds: impl Fn(usize) -> bool) -> u8 {
    (0..4).fold(0, |sides, side| sides | u8::from(holds(side)) << side)
}

impl Flight {
    /// Advances by `span`, and then lifts ships if `lifts`.
    pub(super) fn step(&mut self, span: GenerationSpan, lifts: bool) {
        self.schedule.take_due(self.now, self.catalogue.kinds());
        self.schedule.review_near(self.now, self.catalogue.kinds());
        self.put_landed_on_ground();
        self.ground.begin_step(span);
        let mut visits = self.ground.prefetch_awake(span);
        self.list_overflights();

        // A landing changes the ground, which may then touch more ships.
        loop {
            self.ground.compute_awake(span, &self.catalogue);
            if !self.ground.newly_occupied.is_empty() {
                self.add_obstacles();
                self.list_overflights();
            }
            self.land_touched(span);
            if self.schedule.landed.is_empty() {
                break;
            }
            self.put_landed_on_ground();
            visits += self.ground.prefetch_awake(span);
        }

        self.ground.end_step();
        self.now += i64::from(span.generations);
        self.work += (1 + visits + self.overflights.len()) as u64;
        while let Some(square) = self.ground.with_ships.pop() {
            if lifts {
                self.lift_from(square);
            }
        }
    }

    /// Adds the present cells of the ships that have left the fleet to the ground.
    pub(super) fn put_landed_on_ground(&mut self) {
        while let Some(ship) = self.schedule.landed.pop() {
            let kind = &self.catalogue.kinds()[ship.kind];
            let ship = kind.at(ship, self.now);
            self.ground.edit(kind.extent(ship), |leaves, leaf, corner| {
                leaves.toggled(leaf, ship.relative_to(corner), &self.catalogue)
            });
            self.repeats.reset();
        }
    }

    /// Tells the schedule of the squares that have become occupied. That may make more ships near in this step.
    fn add_obstacles(&mut self) {
        let kinds = self.catalogue.kinds();
        for corner in self.ground.newly_occupied.drain(..) {
            self.schedule.add_obstacle(corner, self.now, kinds);
        }
        self.schedule.take_due(self.now, kinds);
    }

    #[inline(never)]
    fn list_overflights(&mut self) {
        let squares = &mut self.ground.squares;
        self.overflights.clear();
        for near in &mut self.schedule.near {
            let ship = self.catalogue.kinds()[near.ship.kind].at(near.ship, self.now);
            let area = shifted(self.sweeps[ship.kind][ship.phase].extent, ship.origin);
            near.home = squares.around(area, self.ground.lattice, near.home);

            let Square { corner, links, .. } = squares[near.home];
            let [(_, right), (_, bottom)] = area;
            let reaches_east = right >= corner.0 + STAGGER;
            let reaches_south = bottom >= corner.1 + STAGGER;
            let sides =
                sides_where(|side| [true, reaches_east, reaches_south, reaches_east & reaches_south][side]);
            let is_over_ground = sides & sides_where(|side| squares[links[side]].is_occupied) != 0;
            near.last_over_ground = select_unpredictable(is_over_ground, self.now, near.last_over_ground);
            self.overflights.push(Overflight {
                id: near.id,
                ship,
                home: near.home,
                sides,
                missed: [NO_ENVELOPE; 4],
            });
        }
    }

    /// Takes the ships that the ground comes within reach of out of the fleet.
    #[inline(never)]
    fn land_touched(&mut self, span: GenerationSpan) {
        let squares = &self.ground.squares;
        let memo = &mut self.ground.memo;
        for Overflight { id, ship, home, sides, missed } in &mut self.overflights {
            let links = squares[*home].links;
            let untested = sides_where(|side| squares[links[side]].contents.envelope != missed[side]);
            for side in set_bits((*sides & untested).into()) {
                let Square { corner, contents: BlockResult { leaf, envelope }, .. } = squares[links[side]];
                let ship = ship.relative_to(corner);
                if !self.sweeps[ship.kind][ship.phase].overlaps(ship.origin, memo.envelope(envelope)) {
                    missed[side] = envelope;
                } else if memo.touches((squares.block(links[side]), leaf), span, ship, &self.catalogue) {
                    self.schedule.land(*id, self.catalogue.kinds());
                    *sides = 0;
                    break;
                }
            }
        }
    }

    /// Moves the ships in a square of the ground to the fleet.
    #[inline(never)]
    fn lift_from(&mut self, id: SquareId) {
        let kinds = self.catalogue.kinds();
        let leaves = &mut self.ground.memo.leaves;
        let Square { corner, contents: BlockResult { mut leaf, .. }, .. } = self.ground.squares[id];
        for ship in leaves.ships_in(leaf) {
            let record = kinds[ship.kind].at(ship.shifted(corner), -self.now);
            if self.schedule.lift(record, self.now, kinds) {
                leaf = leaves.toggled(leaf, ship, &self.catalogue);
            }
        }
        self.ground.replace(id, leaf);
    }
}
