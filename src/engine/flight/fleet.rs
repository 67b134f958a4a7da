//! The ships in flight, by kind, by lane and by timing.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use super::area::Area;
use super::crossing::CrossingIndex;
use crate::objects::Motion;
use crate::objects::hull::TimeInterval;
use crate::objects::ship::{Lane, Ship, ShipKind, Span};
use crate::objects::ship_contact::Course;
use crate::rule::Cell;

/// The index of a ship in the fleet. It is used again once the ship has landed.
pub(super) type ShipId = u32;

/// An estimate of what a ship takes in a lane whose B-tree nodes are half full.
const BYTES_PER_LANE_ENTRY: usize = 26;
/// An estimate of what a lane takes besides its ships: one node of its own, and its entry among the lanes.
const BYTES_PER_LANE: usize = 240;

#[derive(Default)]
pub(super) struct Fleet {
    /// The record for each id.
    pub(super) records: Vec<Ship>,
    unused: Vec<ShipId>,
    /// The ships of each kind, in the order of the catalogue.
    pub(super) groups: Vec<KindGroup>,
}

/// The ships of one kind.
#[derive(Default)]
pub(super) struct KindGroup {
    /// The ships on each lane, by timing. No lane is empty.
    pub(super) lanes: BTreeMap<Lane, BTreeMap<i64, ShipId>>,
    /// How they move relative to each kind.
    pub(super) courses: Vec<Course>,
    /// An index for each axis that another kind has asked about.
    crossings: Vec<CrossingIndex>,
    /// How many are in each phase at time 0.
    by_phase: Vec<u64>,
}

impl KindGroup {
    fn ids(&self) -> impl Iterator<Item = ShipId> {
        self.lanes.values().flat_map(BTreeMap::values).copied()
    }

    /// The index for `axis`, which is built if this is the first call for it.
    pub(super) fn crossing_index(&mut self, axis: Cell, kind: &ShipKind, records: &[Ship]) -> &CrossingIndex {
        let position = self.crossings.iter().position(|index| index.axis == axis).unwrap_or_else(|| {
            let mut index = CrossingIndex::new(axis, kind);
            self.ids().for_each(|id| index.insert(id, records[id as usize]));
            self.crossings.push(index);
            self.crossings.len() - 1
        });
        &self.crossings[position]
    }
}

impl Fleet {
    pub(super) fn len(&self) -> usize {
        self.records.len() - self.unused.len()
    }

    pub(super) fn lane_count(&self) -> usize {
        self.groups.iter().map(|group| group.lanes.len()).sum()
    }

    pub(super) fn bytes(&self) -> usize {
        let crossings: usize =
            self.groups.iter().flat_map(|group| &group.crossings).map(CrossingIndex::bytes).sum();
        size_of_val(&self.records[..])
            + self.len() * BYTES_PER_LANE_ENTRY
            + self.lane_count() * BYTES_PER_LANE
            + crossings
    }

    /// Makes room for the kinds that have been learned since the last call.
    pub(super) fn add_kinds(&mut self, kinds: &[ShipKind]) {
        self.groups.resize_with(kinds.len(), KindGroup::default);
        for (group, kind) in self.groups.iter_mut().zip(kinds) {
            group.by_phase.resize(kind.phases.len(), 0);
            group.courses = kinds.iter().map(|other| Course::between(kind.motion, other.motion)).collect();
        }
    }

    #[inline]
    pub(super) fn ship(&self, id: ShipId) -> Ship {
        self.records[id as usize]
    }

    pub(super) fn ships(&self) -> impl Iterator<Item = Ship> {
        self.groups.iter().flat_map(KindGroup::ids).map(|id| self.ship(id))
    }

    pub(super) fn population_at(&self, time: i64, kinds: &[ShipKind]) -> u64 {
        let mut population = 0;
        for (group, kind) in self.groups.iter().zip(kinds) {
            let phases_now = kind.phases.iter().cycle().skip((time % kind.motion.period as i64) as usize);
            for (ships, phase) in group.by_phase.iter().zip(phases_now) {
                population += ships * u64::from(phase.cells.population());
            }
        }
        population
    }

    pub(super) fn insert(&mut self, ship: Ship, kinds: &[ShipKind]) -> ShipId {
        let id = self.unused.pop().unwrap_or_else(|| {
            self.records.push(ship);
            self.records.len() as ShipId - 1
        });
        self.records[id as usize] = ship;
        let group = &mut self.groups[ship.kind];
        let (lane, timing) = kinds[ship.kind].lane_and_timing(ship);
        let twin = group.lanes.entry(lane).or_default().insert(timing, id);
        debug_assert_eq!(twin, None);
        group.by_phase[ship.phase] += 1;
        for index in &mut group.crossings {
            index.insert(id, ship);
        }
        id
    }

    pub(super) fn remove(&mut self, id: ShipId, kinds: &[ShipKind]) -> Ship {
        let ship = self.ship(id);
        let group = &mut self.groups[ship.kind];
        let (lane, timing) = kinds[ship.kind].lane_and_timing(ship);
        if let Entry::Occupied(mut ships) = group.lanes.entry(lane) {
            ships.get_mut().remove(&timing);
            if ships.get().is_empty() {
                ships.remove();
            }
        }
        group.by_phase[ship.phase] -= 1;
        for index in &mut group.crossings {
            index.remove(id, ship);
        }
        self.unused.push(id);
        ship
    }

    /// The ships whose bounding boxes overlap `area` at `now`. It takes one search of each lane.
    pub(super) fn ships_in(&self, area: Area, now: i64, kinds: &[ShipKind]) -> Vec<(Ship, ShipId)> {
        let area_at_rest = (&area.hull(), Motion::REST);
        let mut found = Vec::new();
        for (group, kind) in self.groups.iter().zip(kinds) {
            // Each ship on a lane is where the first one was some time ago.
            let timings_near = |ships: &BTreeMap<i64, ShipId>| {
                let (&timing, &id) = ships.first_key_value()?;
                let first_ship = (&kind.hull(self.ship(id)), kind.motion);
                let times = TimeInterval::ALWAYS.while_within_reach(first_ship, area_at_rest, &[0, 1])?;
                Some((timing + now).saturating_sub(times.last)..=(timing + now).saturating_sub(times.first))
            };
            let near = group.lanes.values().filter_map(|ships| Some(ships.range(timings_near(ships)?)));
            let near = near.flatten().map(|(_, &id)| (self.ship(id), id));
            found.extend(near.filter(|&(ship, _)| area.overlaps(kind.extent_at(ship, now))));
        }
        found
    }

    /// The ships behind this one on its lane, from the nearest.
    pub(super) fn followers(&self, id: ShipId, kinds: &[ShipKind]) -> impl Iterator<Item = ShipId> {
        let ship = self.ship(id);
        let (lane, timing) = kinds[ship.kind].lane_and_timing(ship);
        self.groups[ship.kind].lanes[&lane].range(timing + 1..).map(|(_, &id)| id)
    }

    /// For each lane that runs within reach of an obstacle, the ships that have not passed it by `now`. They
    /// come in order, each with the time at which it may arrive. `obstacle` gives what it covers along an
    /// axis.
    pub(super) fn approaching(
        &self,
        obstacle: impl Fn(Cell) -> Span + Copy,
        now: i64,
        kinds: &[ShipKind],
    ) -> impl Iterator<Item = impl Iterator<Item = (ShipId, i64)>> {
        self.groups.iter().zip(kinds).flat_map(move |(group, kind)| {
            group.lanes.range(kind.lanes_near(obstacle(kind.across))).map(move |(&lane, ships)| {
                let (first, last) = kind.passage(lane, obstacle(kind.forward));
                ships.range(now - last..).map(move |(timing, &id)| (id, timing + first))
            })
        })
    }
}
