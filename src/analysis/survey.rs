//! A model of a board as periodic objects, and the proof that they never meet again.

use std::ops::RangeInclusive;
use std::rc::Rc;

use hashbrown::HashMap;
use num_integer::Integer;

use super::Snapshot;
use super::encounter::{encounter, same_velocity};
use super::orbit::{Object, Orbit};
use super::separate::separate;
use super::shapes::extent;
use crate::error::Result;
use crate::pattern::Pattern;
use crate::rule::{Cell, Edges, Rule};
use crate::universe::Universe;

/// The orbits of the shapes met so far.
pub(super) type Orbits = HashMap<Vec<Cell>, Rc<Orbit>>;

pub(super) struct Survey {
    pub(super) objects: Vec<Object>,
    pub(super) rule: Rule,
    /// The age that the objects' times are counted from.
    pub(super) age: u64,
    /// For how long they were seen not to interact.
    watched: u64,
    /// Each pair of objects with different velocities that is ever within reach, and when.
    pub(super) encounters: Vec<([usize; 2], RangeInclusive<i64>)>,
}

/// What the objects' motions say about the future.
#[derive(Clone, Copy)]
pub(super) enum Outlook {
    /// No two ever come within reach again.
    Clear,
    /// Nothing can happen before this age.
    QuietUntil(u64),
    /// Ships circle a torus. If they miss everything until this age, they always will.
    ClearAfterLap(u64),
}

impl Survey {
    /// Watches the board for `watched` generations. `None` if not all its parts repeat in that time.
    pub(super) fn take(
        start: &Snapshot,
        watched: u64,
        orbits: &mut Orbits,
        life: &Universe,
    ) -> Result<Option<Self>> {
        let rule = start.pattern.rule();
        let mut objects = Vec::new();
        for mut cells in separate(start.pattern.cells()?, rule, watched, || life.require_not_cancelled())? {
            // Only on the plane does a shape behave the same everywhere.
            let [(left, _), (top, _)] = if rule.grid().is_bounded() { [(0, 0); 2] } else { extent(&cells) };
            cells.iter_mut().for_each(|cell| *cell = (cell.0 - left, cell.1 - top));
            let known = orbits.get(&cells).cloned().or_else(|| Orbit::of(&cells, rule, watched).map(Rc::new));
            let Some(orbit) = known.filter(|orbit| orbit.motion.period <= watched) else { return Ok(None) };
            if !rule.grid().is_bounded() {
                orbits.insert(cells, orbit.clone());
            }
            objects.push(Object { orbit, offset: (left, top) });
        }
        let mut survey = Self { objects, rule, age: start.age + watched, watched, encounters: Vec::new() };
        Ok(survey.find_encounters(life)?.then_some(survey))
    }

    /// Returns whether all objects that stay together were watched in every combination of their phases.
    fn find_encounters(&mut self, life: &Universe) -> Result<bool> {
        let is_plain = |object: &Object| {
            !object.motion().is_moving() && self.watched.is_multiple_of(object.motion().period)
        };
        for (i, object) in self.objects.iter().enumerate().filter(|(_, object)| !is_plain(object)) {
            life.require_not_cancelled()?;
            let mut joint_period = object.motion().period;
            for (j, other) in self.objects.iter().enumerate() {
                let Some(times) = encounter(object, other, self.rule.grid()) else { continue };
                if same_velocity(object, other) {
                    joint_period = joint_period.lcm(&other.motion().period);
                    if joint_period > self.watched {
                        return Ok(false);
                    }
                } else if i < j || is_plain(other) {
                    self.encounters.push(([i, j], times));
                }
            }
        }
        Ok(true)
    }

    pub(super) fn outlook(&self) -> Outlook {
        let ahead = || self.encounters.iter().map(|(_, times)| times).filter(|times| *times.end() >= 0);
        let is_endless =
            |times: &RangeInclusive<i64>| self.rule.edges() == Edges::Wrap && *times.end() == i64::MAX;
        match ahead().map(|times| *times.start()).min() {
            None => Outlook::Clear,
            Some(_) if ahead().all(is_endless) => Outlook::ClearAfterLap(self.age.saturating_add(self.lap())),
            Some(soonest) => Outlook::QuietUntil(self.age.saturating_add(soonest.max(0) as u64)),
        }
    }

    /// Generations until every object is back in its place and phase on a torus.
    fn lap(&self) -> u64 {
        let lcm = |a: u64, b: u64| (a / a.gcd(&b)).saturating_mul(b);
        let laps =
            |shift: i64, side: u32| (u64::from(side) / shift.unsigned_abs().gcd(&side.into()).max(1)).max(1);
        let (width, height) = self.rule.grid().size();
        let motions = self.objects.iter().map(Object::motion);
        motions.map(|m| m.period.saturating_mul(lcm(laps(m.dx, width), laps(m.dy, height)))).fold(1, lcm)
    }

    pub(super) fn time_at(&self, age: u64) -> i64 {
        age as i64 - self.age as i64
    }

    /// Whether the board is just the objects, each where its motion puts it.
    pub(super) fn matches(&self, board: &Snapshot) -> bool {
        let (time, objects) = (self.time_at(board.age), self.objects.iter());
        board.pattern.population() == objects.clone().map(|object| object.population_at(time)).sum::<u64>()
            && board.pattern
                == Pattern::from_cells(objects.flat_map(|object| object.cells_at(time, self.rule.grid())))
    }
}
