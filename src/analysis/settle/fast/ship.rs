//! Spaceships whose positions are calculated instead of stepped.

use std::sync::Arc;

use super::GENERATIONS_PER_INSPECTION;
use super::scratch::PlacedShapes;
use crate::kernel::soup::{Area, Shape};
use crate::objects::Motion;
use crate::objects::hull::{self, ALL_AXES, Hull, TimeInterval};
use crate::objects::orbit::Object;

/// [`hull::REACH`], in the type of a board's positions.
pub(super) const REACH: i32 = hull::REACH as i32;

/// A cluster that reappears displaced after a whole number of rounds. It may be several ships in formation.
///
/// Times are counted from its first phase, and positions from the corner of that phase.
pub(super) struct ShipType {
    pub(super) phases: PlacedShapes,
    /// Its hull with time 0 at each of these phases.
    hulls: Vec<Hull>,
    /// The [clearance](Ship::clearance) from an inspection in each of these phases.
    clearances: Vec<Area>,
    objects: Vec<Object>,
    motion: Motion,
}

impl ShipType {
    pub(super) fn new(phases: PlacedShapes, motion: Motion, objects: Vec<Object>) -> Self {
        let hull = objects.iter().map(Object::hull).fold(Hull::EMPTY, Hull::union);
        let hull_at = |time: u64| hull.rewound(motion, -(time as i64));
        let clearance_from = |time: u64| {
            let path = hull_at(time).union(hull_at(time + GENERATIONS_PER_INSPECTION));
            let [(left, right), (top, bottom)] = path.extent();
            Area::new((left as i32, top as i32), (right - left + 1) as i32, (bottom - top + 1) as i32)
                .grown(REACH)
        };
        let times = (0..motion.period).step_by(2);
        let hulls = times.clone().map(hull_at).collect();
        Self { phases, hulls, clearances: times.map(clearance_from).collect(), objects, motion }
    }
}

/// One ship in flight. Its times are ages of the run, and its positions are the pattern's, not the board's.
#[derive(Clone)]
pub(super) struct Ship {
    ship_type: Arc<ShipType>,
    /// An age at which it would have been in its first phase, and where its corner would have been then.
    since: i32,
    origin: (i32, i32),
    /// An area that holds every cell that comes within [`REACH`] of it, from the last inspection to the next.
    pub(super) clearance: Area,
}

impl Ship {
    /// The ship that is in `phase` at the inspection at `age`, with the top left of its cells at `corner`.
    pub(super) fn new(ship_type: Arc<ShipType>, phase: usize, age: u64, corner: (i32, i32)) -> Self {
        let (_, (dx, dy)) = ship_type.phases[phase];
        let origin = (corner.0 - dx, corner.1 - dy);
        let clearance = ship_type.clearances[phase].shifted(origin);
        Self { ship_type, since: age as i32 - 2 * phase as i32, origin, clearance }
    }

    /// Moves its clearance on to the inspection at `age`.
    pub(super) fn update_clearance(&mut self, age: u64) {
        let (phase, origin) = self.phase_at(age);
        self.clearance = self.ship_type.clearances[phase].shifted(origin);
    }

    /// The index of its phase at an even `age`, and where it was when that period began.
    fn phase_at(&self, age: u64) -> (usize, (i32, i32)) {
        let Motion { period, dx, dy } = self.ship_type.motion;
        let time = age as i32 - self.since;
        let periods = time / period as i32;
        let phase = time % period as i32 / 2;
        (phase as usize, (self.origin.0 + periods * dx as i32, self.origin.1 + periods * dy as i32))
    }

    /// Its shape at an even `age`, and the area that this covers.
    pub(super) fn shape_at(&self, age: u64) -> (&Shape, Area) {
        let (phase, origin) = self.phase_at(age);
        let (shape, corner) = &self.ship_type.phases[phase];
        (shape, shape.area_at(*corner).shifted(origin))
    }

    pub(super) fn population_at(&self, age: u64) -> u64 {
        self.ship_type.objects.iter().map(|object| object.population_at(self.time_at(age))).sum()
    }

    /// The objects that it is made of, with their time 0 at `age`.
    pub(super) fn objects_at(&self, age: u64) -> impl Iterator<Item = Object> {
        let origin = (self.origin.0.into(), self.origin.1.into());
        self.ship_type.objects.iter().map(move |object| object.shifted(origin).advanced(self.time_at(age)))
    }

    /// Its hull and motion, with time 0 at an even `age`.
    pub(super) fn path_from(&self, age: u64) -> (Hull, Motion) {
        let (phase, (x, y)) = self.phase_at(age);
        (self.ship_type.hulls[phase].shifted((x.into(), y.into())), self.ship_type.motion)
    }

    /// Whether it ever comes within reach of something that is on this path at `age`.
    pub(super) fn may_meet(&self, (other, other_motion): (Hull, Motion), age: u64) -> bool {
        let (hull, motion) = self.path_from(age);
        TimeInterval::FUTURE.while_within_reach((&hull, motion), (&other, other_motion), &ALL_AXES).is_some()
    }

    fn time_at(&self, age: u64) -> i64 {
        age as i64 - i64::from(self.since)
    }
}
