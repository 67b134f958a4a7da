//! Decides when each ship in flight needs attention.
//!
//! A ship is either *near* the ground, and tested against it in every step, or *far*, and left alone until it
//! is *due*. It is due when it arrives at an occupied square, or when its *clearance* runs out: the time up
//! to which it is known to meet no other ship.
//!
//! ```text
//!            lifted                no occupied square for a while
//!   ground ---------->  near  ------------------------------------>  far
//!          <----------        <------------------------------------
//!          touches it, or is           arrives at an occupied square
//!          about to meet a ship
//! ```
//!
//! **Invariants.**
//!
//! - Two ships do not meet before the earlier of their two clearances. So a search may ignore a ship after
//!   that one's clearance, since it will then search for itself. Most predicted meetings would otherwise be
//!   with ships that land first.
//! - Of the far ships on a lane that have yet to pass an occupied square, the first is due by its arrival
//!   there. A newly occupied square thus disturbs one ship on a lane, however long the tape. When that ship
//!   stops being far, the next is brought up to date.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::STEP;
use super::fleet::{Fleet, ShipId};
use super::obstacles::{Obstacles, square_along};
use super::squares::{NO_SQUARE, SquareId};
use crate::objects::hull::TimeInterval;
use crate::objects::ship::{Ship, ShipKind};
use crate::rule::Cell;

/// A time that is never reached, and can still be added to.
const NEVER: i64 = i64::MAX / 2;
/// A search for meetings covers this many generations after the ship's next arrival at the ground. It is a
/// judgement: a ship that outlives it has to search again, and a longer search finds more that never happen.
const LOOKAHEAD: i64 = 512;
/// A near ship is considered for being far after this many generations clear of all occupied squares. It is a
/// judgement: a shorter time would look up more arrivals that are a step or two away.
const NEAR_TIME: i64 = 4 * STEP;
/// One entry in so many is read when the queue is sampled. It is a judgement, between cost and precision.
const QUEUE_SAMPLE_SPACING: usize = 1024;

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    /// The ship is at this index among the near ones.
    Near(usize),
    /// The ship is due at this time.
    Far(i64),
    Landed,
}

#[derive(Clone, Copy)]
struct Status {
    state: State,
    clearance: i64,
}

/// A ship that is tested against the ground in every step.
pub(super) struct NearShip {
    pub(super) id: ShipId,
    pub(super) ship: Ship,
    /// The square around it in the last step, as a hint for the next.
    pub(super) home: SquareId,
    /// The last time at which it was over an occupied square, or about to be.
    pub(super) last_over_ground: i64,
}

/// The ships in flight, with what is known of their futures.
#[derive(Default)]
pub(super) struct Schedule {
    pub(super) fleet: Fleet,
    pub(super) obstacles: Obstacles,
    pub(super) near: Vec<NearShip>,
    /// The status of each ship, by its id.
    statuses: Vec<Status>,
    /// The far ships by when they are due. An entry that differs from the ship's own time is out of date.
    queue: BinaryHeap<Reverse<(i64, ShipId)>>,
    /// The ships that have left the fleet, for the caller to put on the ground.
    pub(super) landed: Vec<Ship>,
}

impl Schedule {
    pub(super) fn bytes(&self) -> usize {
        let lists = size_of_val(&self.statuses[..])
            + size_of_val(self.queue.as_slice())
            + size_of_val(&self.near[..]);
        self.fleet.bytes() + self.obstacles.bytes() + lists
    }

    /// A time before which no far ship is due.
    pub(super) fn next_due(&self) -> i64 {
        self.queue.peek().map_or(NEVER, |&Reverse((due, _))| due)
    }

    /// Roughly how many far ships are due before `time`, from a sample of the queue.
    pub(super) fn due_before(&self, time: i64) -> usize {
        let sample =
            self.queue.as_slice().iter().skip(QUEUE_SAMPLE_SPACING / 2).step_by(QUEUE_SAMPLE_SPACING);
        sample.filter(|&&Reverse((due, _))| due < time).count() * QUEUE_SAMPLE_SPACING
    }

    /// Adds a ship that has been found on the ground, unless it is about to meet another. Returns whether it
    /// did.
    pub(super) fn lift(&mut self, ship: Ship, now: i64, kinds: &[ShipKind]) -> bool {
        let Some(id) = self.add(ship, now, now + LOOKAHEAD, kinds) else { return false };
        self.add_near(id, now);
        true
    }

    /// Adds a ship that may be anywhere. It lands at once if it is about to meet another.
    pub(super) fn load(&mut self, ship: Ship, now: i64, kinds: &[ShipKind]) {
        let Some(id) = self.add(ship, now, NEVER, kinds) else { return self.landed.push(ship) };
        let arrival = self.arrival(id, now, kinds);
        self.set_due(id, arrival);
    }

    fn add(&mut self, ship: Ship, now: i64, horizon: i64, kinds: &[ShipKind]) -> Option<ShipId> {
        let clearance = self.clearance(ship, now, horizon, kinds);
        if clearance < now + 2 * STEP {
            return None;
        }
        let id = self.fleet.insert(ship, kinds);
        let status = Status { state: State::Landed, clearance };
        match self.statuses.get_mut(id as usize) {
            Some(unused) => *unused = status,
            None => self.statuses.push(status),
        }
        Some(id)
    }

    /// The time of the ship's first meeting from `now` on, or `horizon` if that is sooner.
    fn clearance(&mut self, ship: Ship, now: i64, horizon: i64, kinds: &[ShipKind]) -> i64 {
        let until = |id: ShipId| self.statuses[id as usize].clearance;
        self.fleet.first_meeting(ship, TimeInterval { first: now, last: horizon }, until, kinds)
    }

    fn arrival(&mut self, id: ShipId, now: i64, kinds: &[ShipKind]) -> i64 {
        let ship = self.fleet.ship(id);
        let kind = &kinds[ship.kind];
        self.obstacles.arrival(kind, kind.lane_and_timing(ship), now).unwrap_or(NEVER)
    }

    fn is_far(&self, id: ShipId) -> bool {
        matches!(self.statuses[id as usize].state, State::Far(_))
    }

    fn is_near(&self, id: ShipId) -> bool {
        matches!(self.statuses[id as usize].state, State::Near(_))
    }

    fn add_near(&mut self, id: ShipId, now: i64) {
        self.statuses[id as usize].state = State::Near(self.near.len());
        self.near.push(NearShip { id, ship: self.fleet.ship(id), home: NO_SQUARE, last_over_ground: now });
    }

    /// Takes a ship off the list of near ones. The last of them takes its place.
    fn remove_near(&mut self, id: ShipId) {
        if let State::Near(index) = std::mem::replace(&mut self.statuses[id as usize].state, State::Landed) {
            self.near.swap_remove(index);
            if let Some(moved) = self.near.get(index) {
                self.statuses[moved.id as usize].state = State::Near(index);
            }
        }
    }

    /// Makes a ship due at `arrival`, or at the end of its clearance if that is sooner.
    fn set_due(&mut self, id: ShipId, arrival: i64) {
        let status = &mut self.statuses[id as usize];
        let due = arrival.min(status.clearance);
        status.state = State::Far(due);
        if due < NEVER {
            self.queue.push(Reverse((due, id)));
        }
    }

    /// Makes a far ship due no later than `arrival`.
    fn hasten(&mut self, id: ShipId, arrival: i64) {
        if matches!(self.statuses[id as usize].state, State::Far(due) if arrival < due) {
            self.set_due(id, arrival);
        }
    }

    /// Records that the square at `corner` is occupied from `now` on.
    pub(super) fn add_obstacle(&mut self, corner: Cell, now: i64, kinds: &[ShipKind]) {
        self.obstacles.insert(corner);
        let lanes = self.fleet.approaching(|axis| square_along(axis, corner), now, kinds);
        let firsts: Vec<_> = lanes.filter_map(|mut ships| ships.find(|&(id, _)| self.is_far(id))).collect();
        for (id, arrival) in firsts {
            self.hasten(id, arrival);
        }
    }

    /// Makes a far ship near.
    fn make_near(&mut self, id: ShipId, now: i64, kinds: &[ShipKind]) {
        if !self.is_far(id) {
            return;
        }
        self.add_near(id, now);
        let follower = self.fleet.followers(id, kinds).find(|&id| self.is_far(id));
        if let Some(follower) = follower {
            let arrival = self.arrival(follower, now, kinds);
            self.hasten(follower, arrival);
        }
    }

    /// Makes near the far ships that are due in the step from `now`.
    #[inline]
    pub(super) fn take_due(&mut self, now: i64, kinds: &[ShipKind]) {
        while self.next_due() < now + STEP
            && let Some(Reverse((due, id))) = self.queue.pop()
        {
            if self.statuses[id as usize].state == State::Far(due) {
                self.make_near(id, now, kinds);
            }
        }
    }

    /// Before the step from `now`, lands the near ships that may meet another in it, and makes far those that
    /// have left the ground behind.
    pub(super) fn review_near(&mut self, now: i64, kinds: &[ShipKind]) {
        for index in (0..self.near.len()).rev() {
            let NearShip { id, last_over_ground, .. } = self.near[index];
            let has_left = now - last_over_ground >= NEAR_TIME;
            if !has_left && self.statuses[id as usize].clearance >= now + STEP {
                continue;
            }
            let arrival = if has_left { self.arrival(id, now, kinds).max(now) } else { now };
            if self.statuses[id as usize].clearance < arrival + STEP {
                let horizon = NEVER.min(arrival + LOOKAHEAD);
                self.statuses[id as usize].clearance =
                    self.clearance(self.fleet.ship(id), now, horizon, kinds);
            }
            let clearance = self.statuses[id as usize].clearance;
            if clearance < now + STEP {
                self.land(id, kinds);
            } else if arrival.min(clearance) >= now + NEAR_TIME {
                self.remove_near(id);
                self.set_due(id, arrival);
            } else if has_left {
                self.near[index].last_over_ground = arrival.min(clearance);
            }
        }
    }

    /// Moves a near ship to [`Self::landed`].
    pub(super) fn land(&mut self, id: ShipId, kinds: &[ShipKind]) {
        debug_assert!(self.is_near(id));
        self.remove_near(id);
        self.landed.push(self.fleet.remove(id, kinds));
    }

    /// Takes any ship out of the fleet.
    pub(super) fn remove(&mut self, id: ShipId, now: i64, kinds: &[ShipKind]) -> Ship {
        // This brings the next ship on its lane up to date.
        self.make_near(id, now, kinds);
        self.remove_near(id);
        self.fleet.remove(id, kinds)
    }

    /// Drops the entries of the queue that are out of date, if they may be most of it.
    pub(super) fn drop_outdated_events(&mut self) {
        if self.queue.len() > 2 * self.fleet.len() {
            self.queue.retain(|&Reverse((due, id))| self.statuses[id as usize].state == State::Far(due));
        }
    }
}
