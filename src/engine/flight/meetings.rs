//! Finds a ship's first meeting with another, in a few look-ups however large the fleet is.
//!
//! Two ships keep their distance along the axis at right angles to their relative velocity. So they can meet
//! only if they are close along that axis at time 0.
//!
//! - **If their paths cross**, few ships are that close. For two gliders the axis is x or y. The candidates
//!   come from a [`CrossingIndex`](super::crossing::CrossingIndex), and are compared cell by cell.
//! - **If their paths are parallel**, the axis is across their lanes, and a whole tape may be close. But a
//!   lane is ordered, so only the ships alongside and the nearest at either end need a test. If they fly
//!   head-on or one overtakes, that test is of their hulls. It may predict a meeting that proves harmless,
//!   but never misses one.

use num_integer::Integer;

use super::fleet::{Fleet, KindGroup, ShipId};
use crate::objects::hull::TimeInterval;
use crate::objects::ship::{Ship, ShipKind, span_of};
use crate::objects::ship_contact::{Course, first_contact};

/// A search for the first meeting of one ship.
struct Search<'a> {
    ship: Ship,
    kind: &'a ShipKind,
    records: &'a [Ship],
    /// The times that are left to search. They end at the soonest meeting so far.
    times: TimeInterval,
}

impl Fleet {
    /// The first of `times` at which `ship` may be within reach of another in the fleet, or else the last of
    /// them.
    ///
    /// A ship whose path crosses its own counts only before the time that `until` gives for it.
    pub(super) fn first_meeting(
        &mut self,
        ship: Ship,
        times: TimeInterval,
        until: impl Fn(ShipId) -> i64,
        kinds: &[ShipKind],
    ) -> i64 {
        let mut search = Search { ship, kind: &kinds[ship.kind], records: &self.records, times };
        let hull = search.kind.hull(ship);
        for (group, other_kind) in
            self.groups.iter_mut().zip(kinds).filter(|(group, _)| !group.lanes.is_empty())
        {
            match group.courses[ship.kind] {
                Course::Crossing(axis) => {
                    let candidates = group.crossing_index(axis, other_kind, &self.records).near(&hull);
                    candidates.for_each(|id| search.test_crossing(id, other_kind, until(id)));
                }
                course => search.test_parallel_lanes(group, other_kind, course),
            }
        }
        search.times.last
    }
}

impl Search<'_> {
    #[inline]
    fn test_crossing(&mut self, id: ShipId, other_kind: &ShipKind, until: i64) {
        let times = TimeInterval { last: self.times.last.min(until - 1), ..self.times };
        if let Some(time) =
            first_contact((self.ship, self.kind), (self.records[id as usize], other_kind), times)
        {
            self.times.last = time;
        }
    }

    fn test_parallel_lanes(&mut self, group: &KindGroup, other_kind: &ShipKind, course: Course) {
        let now = self.times.first;
        let hull = self.kind.hull(self.ship);
        let lanes = other_kind.lanes_near(span_of(&hull, other_kind.across));
        for (&lane, ships) in group.lanes.range(lanes.start()..).take_while(|(lane, _)| *lane <= lanes.end())
        {
            let (own_lane, timing) = self.kind.lane_and_timing(self.ship);
            let (rear, front) = self.kind.length_at(own_lane, now - timing);
            let length =
                if self.kind.forward == other_kind.forward { (rear, front) } else { (-front, -rear) };
            let (first, last) = other_kind.passage(lane, length);
            let alongside = ships.range(now - last..).take_while(|&(&timing, _)| timing <= now - first);
            if let Course::Together = course {
                alongside.for_each(|(_, &id)| self.test_companion(self.records[id as usize], other_kind));
                continue;
            }
            let ahead = ships.range(..now - last).next_back();
            let behind = ships.range(now - first + 1..).next();
            for (_, &id) in alongside.chain(ahead).chain(behind) {
                let own = (&hull, self.kind.motion);
                let other = (&other_kind.hull(self.records[id as usize]), other_kind.motion);
                if let Some(meeting) = self.times.while_within_reach_along(self.kind.forward, own, other) {
                    self.times.last = meeting.first;
                }
            }
        }
    }

    /// Two ships with the same velocity repeat together, so one cycle decides whether they ever meet.
    fn test_companion(&mut self, other: Ship, other_kind: &ShipKind) {
        let cycle = self.kind.motion.period.lcm(&other_kind.motion.period) as i64;
        let times = TimeInterval { last: self.times.first + cycle, ..self.times };
        if other != self.ship && first_contact((self.ship, self.kind), (other, other_kind), times).is_some() {
            self.times.last = self.times.first;
        }
    }
}
