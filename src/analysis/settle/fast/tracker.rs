//! Takes escaping ships off a board, and puts them back before anything can touch them.
//!
//! The true pattern is the board plus the tracked ships, for as long as no two of them come within two cells.
//! A ship is removed only if its path never meets that of a tracked ship, which keeps the ships apart
//! from one another. What keeps a ship apart from the board is its clearance:
//!
//! ```text
//!   +-----------------------+
//!   |  +-----------------+  |  <- the clearance and two cells more: empty at the inspection
//!   |  |  +-----------+  |  |
//!   |  |  | ship ---> |  |<-|---- the clearance, two cells round the path: watched
//!   |  |  +-----------+<-|--|---- the ship's path until the next inspection
//!   |  +-----------------+  |
//!   +-----------------------+
//! ```
//!
//! - At an inspection, a ship stays off the board only if its clearance and two more cells all round are
//!   empty. Nothing travels faster than one cell a generation, so the clearance stays empty for the first
//!   round. That round cannot be watched, because erasing a ship itself activates the tiles under it.
//! - After that, a cell can be born in the clearance only in an active tile. The batch stops as soon as a
//!   watched tile is active, so the ship is restored before anything has happened to it.

use super::GENERATIONS_PER_INSPECTION;
use super::shape_cache::ShapeCache;
use super::ship::{REACH, Ship};
use crate::kernel::soup::{Area, BoardBatch, Phases, SoupBoard};
use crate::objects::Motion;
use crate::objects::hull::Hull;
use crate::objects::orbit::{Object, population_range};
use crate::rule::{Cell, Grid};

/// How many cells a pattern can spread in one round, at the speed of light.
const SPREAD_PER_ROUND: i32 = 2;
/// The dead cells that must surround a cluster for it to be taken for a ship. If any cell were closer, the
/// ship would be restored at once.
const SHIP_GAP: i32 = REACH + SPREAD_PER_ROUND;

// The numbers below are judgements. They decide how soon a ship is noticed, and so affect only
// speed: a wider search costs time at every inspection, and a narrower one leaves more to the prover.

/// Within this many cells of the edge, an unknown cluster is run alone to see whether it is a ship. That is
/// too slow to do everywhere. A ship of Life flies at most 32 cells between inspections, so it is tested
/// before it reaches the edge.
const EDGE_ZONE: i32 = 64;
/// The longest side of a cluster that is tested in the edge zone.
const MAX_TESTED_SIDE: i32 = 80;
/// The longest side of a cluster that is looked up elsewhere. Life's common ships fit easily.
const MAX_LOOKED_UP_SIDE: i32 = 16;
/// Away from the edge, a run of active tiles that is taller than this is not taken for a lone small ship.
const MAX_ACTIVITY_HEIGHT: i32 = 32;
/// In the edge zone this gap is tried before [`SHIP_GAP`], so that a formation of ships is removed whole.
const FORMATION_GAP: i32 = 12;

/// What a board needs besides its cells to stand for the true pattern.
#[derive(Clone, Default)]
pub(super) struct Tracker {
    /// The board's age, which is even.
    pub(super) age: u64,
    /// Where on the board the pattern's cell (0, 0) is.
    pub(super) origin: (i32, i32),
    /// The ships that have been removed from the board. They may be far outside it.
    pub(super) ships: Vec<Ship>,
}

/// Some cells did not fit on the board, which therefore does not show the true pattern.
pub(super) struct Overflow;

impl Tracker {
    /// Makes the board safe to run on, wherever the batch has stopped. New types of ship are learned only if
    /// there are `scratch` boards.
    pub(super) fn resume(
        &mut self,
        board: &mut SoupBoard,
        cache: &mut ShapeCache,
        scratch: Option<&mut BoardBatch>,
    ) -> Result<(), Overflow> {
        if self.age.is_multiple_of(GENERATIONS_PER_INSPECTION) {
            for ship in &mut self.ships {
                ship.update_clearance(self.age);
            }
            self.remove_ships(board, cache, scratch);
            self.restore_ships(board, |board, clearance| !board.is_clear(clearance.grown(SPREAD_PER_ROUND)))
        } else if board.is_watched_tile_active() {
            self.restore_ships(board, |board, clearance| board.is_active(clearance))
        } else {
            Ok(())
        }
    }

    /// Looks for ships among the newly active tiles, and erases and tracks each that can meet no tracked
    /// ship.
    fn remove_ships(
        &mut self,
        board: &mut SoupBoard,
        cache: &mut ShapeCache,
        mut scratch: Option<&mut BoardBatch>,
    ) {
        for candidate in board.newly_active().into_iter().rev() {
            if let Some(ship) = self.find_ship(board, candidate, cache, scratch.as_deref_mut())
                && (self.ships.is_empty() || !self.any_ship_may_meet(ship.path_from(self.age)))
            {
                let (shape, area) = ship.shape_at(self.age);
                board.set(shape, area.shifted(self.origin).corner(), false);
                self.ships.push(ship);
            }
        }
    }

    /// The ship that the cells in `candidate` belong to, if one is found.
    fn find_ship(
        &self,
        board: &SoupBoard,
        candidate: Area,
        cache: &mut ShapeCache,
        mut scratch: Option<&mut BoardBatch>,
    ) -> Option<Ship> {
        let mut look_up = |gap, max_side, scratch: Option<&mut BoardBatch>| {
            let cluster = board.cluster(candidate, gap, max_side)?;
            let (ship_type, phase) = cache.ship(board, cluster, scratch)?;
            Some(Ship::new(ship_type, phase, self.age, self.in_pattern(cluster).corner()))
        };
        let is_near_edge = !board.interior().grown(-EDGE_ZONE).encloses(candidate);
        if is_near_edge {
            [FORMATION_GAP, SHIP_GAP]
                .into_iter()
                .find_map(|gap| look_up(gap, MAX_TESTED_SIDE, scratch.as_deref_mut()))
        } else if candidate.height() <= MAX_ACTIVITY_HEIGHT {
            look_up(SHIP_GAP, MAX_LOOKED_UP_SIDE, None)
        } else {
            None
        }
    }

    /// Restores each ship whose clearance is threatened, recentres the board if it is outgrown, and watches
    /// the clearances of the ships that remain.
    fn restore_ships(
        &mut self,
        board: &mut SoupBoard,
        is_threatened: impl Fn(&SoupBoard, Area) -> bool,
    ) -> Result<(), Overflow> {
        loop {
            // A restored ship may threaten any other, so the search starts again after each.
            while let Some(index) =
                self.ships.iter().position(|ship| is_threatened(board, self.clearance_of(ship)))
            {
                self.restore_ship(index, board)?;
            }
            if !board.is_outgrown() {
                break;
            }
            // Threats are seen only in the interior. Recentring moves the edge's activity there, so look
            // again.
            let (dx, dy) = board.recentre();
            self.origin = (self.origin.0 + dx, self.origin.1 + dy);
            if board.is_outgrown() {
                return Err(Overflow);
            }
        }
        self.watch_ships(board);
        Ok(())
    }

    /// Makes the batch stop before anything can happen in a ship's clearance.
    pub(super) fn watch_ships(&self, board: &mut SoupBoard) {
        board.watch_only_edge();
        for ship in &self.ships {
            board.watch(self.clearance_of(ship));
        }
    }

    /// Stops tracking a ship, and draws it on the board.
    fn restore_ship(&mut self, index: usize, board: &mut SoupBoard) -> Result<(), Overflow> {
        let ship = self.ships.swap_remove(index);
        // The threat may be another ship close behind. The two can be removed only together, so the next
        // inspection must look at tiles that it has seen before.
        board.forget_seen_tiles();
        let (shape, area) = ship.shape_at(self.age);
        let area = area.shifted(self.origin);
        if !board.interior().encloses(area) {
            return Err(Overflow);
        }
        board.set(shape, area.corner(), true);
        Ok(())
    }

    fn clearance_of(&self, ship: &Ship) -> Area {
        ship.clearance.shifted(self.origin)
    }

    /// Converts an area of the board to the pattern's coordinates.
    fn in_pattern(&self, area: Area) -> Area {
        area.shifted((-self.origin.0, -self.origin.1))
    }

    fn any_ship_may_meet(&self, path: (Hull, Motion)) -> bool {
        self.ships.iter().any(|ship| ship.may_meet(path, self.age))
    }

    /// Whether every tracked ship stays clear of the board's used area for ever.
    pub(super) fn ships_have_escaped(&self, board: &SoupBoard) -> bool {
        if self.ships.is_empty() {
            return true;
        }
        let Area { left, top, right, bottom } = self.in_pattern(board.used_area());
        let corners = [(left, top), (right - 1, top), (left, bottom - 1), (right - 1, bottom - 1)];
        !self.any_ship_may_meet((Hull::of(&corners.map(|(x, y)| (x.into(), y.into()))), Motion::REST))
    }

    /// The population of the true pattern at `age`. That is the board's age, or the one before it if the
    /// board has not been edited since its last round.
    pub(super) fn population_at(&self, age: u64, board: &SoupBoard) -> u64 {
        let in_flight: u64 = self.ships.iter().map(|ship| ship.population_at(age)).sum();
        board.population(self.buffer_of(age)) + in_flight
    }

    /// As [`Self::population_at`], for the cells.
    pub(super) fn cells_at(&self, age: u64, board: &SoupBoard) -> Vec<Cell> {
        let used = board.used_area().intersection(board.interior());
        let mut cells = if used.is_empty() { Vec::new() } else { board.cells(used, self.buffer_of(age)) };
        let (left, top) = self.in_pattern(used).corner();
        for (x, y) in &mut cells {
            *x += i64::from(left);
            *y += i64::from(top);
        }
        cells.extend(self.cells_in_flight(age));
        cells
    }

    /// Whether the true pattern at `age` is exactly `objects` at `time`, given that the two have the same
    /// population. The ages are those of [`Self::population_at`].
    pub(super) fn equals(&self, objects: &[Object], time: i64, age: u64, board: &mut SoupBoard) -> bool {
        let (left, top) = self.origin;
        let on_board = |(x, y): Cell| (x as i32 + left, y as i32 + top);
        let mut cells = Vec::with_capacity(*population_range(objects).end() as usize);
        for object in objects {
            let (phase, (dx, dy)) = object.placed_phase(time);
            cells.extend(phase.iter().map(|&(x, y)| on_board((x + dx, y + dy))));
        }
        let mut missing = board.missing(&cells, self.buffer_of(age));
        let mut in_flight = Vec::from_iter(self.cells_in_flight(age).into_iter().map(on_board));
        if missing.len() != in_flight.len() {
            return false;
        }
        missing.sort_unstable();
        in_flight.sort_unstable();
        missing == in_flight
    }

    fn cells_in_flight(&self, age: u64) -> Vec<Cell> {
        let mut cells = Vec::new();
        for object in self.ships.iter().flat_map(|ship| ship.objects_at(age)) {
            cells.extend(object.cells_at(0, Grid::PLANE));
        }
        cells
    }

    fn buffer_of(&self, age: u64) -> Phases {
        debug_assert!(age == self.age || age + 1 == self.age);
        if age == self.age { Phases::Even } else { Phases::Odd }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::{InstructionSet, Kernel};
    use crate::rule::Rule;

    #[test]
    fn a_ship_beyond_the_edge_is_restored_when_recentring_brings_activity_to_it() {
        let new_batch = || BoardBatch::new(Kernel::new(Rule::LIFE, InstructionSet::chosen())).unwrap();
        let mut batch = new_batch();
        let mut board = batch.board(0);
        let mut cache = ShapeCache::new(Rule::LIFE, 1 << 20);

        // This glider heads south-west.
        let glider = board.middle(3, 3);
        for (y, cells) in (glider.top..).zip([0b010, 0b001, 0b111]) {
            board.set_row((glider.left, y), cells, true);
        }
        board.wake(glider);
        let (ship_type, phase) = cache.ship(&board, glider, Some(&mut new_batch())).unwrap();
        board.clear();

        // A blinker touches the left edge, and the ship flies just beyond it.
        let blinker = Area::new((board.interior().left, glider.top), 3, 1);
        board.set_row(blinker.corner(), 0b111, true);
        board.wake(blinker);
        let reach_to_right = Ship::new(ship_type.clone(), phase, 0, (0, 0)).clearance.right;
        let ship = Ship::new(ship_type, phase, 0, (blinker.left - reach_to_right, glider.top));
        assert!(board.is_outgrown() && !board.is_active(ship.clearance));

        let mut tracker = Tracker { age: 2, origin: (0, 0), ships: vec![ship] };
        assert!(tracker.resume(&mut board, &mut cache, None).is_ok() && tracker.ships.is_empty());
        assert_eq!(board.population(Phases::Even), 3 + 5);
    }
}
