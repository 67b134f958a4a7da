//! The proof that a board has settled: a model of it as periodic objects that never interact again.
//!
//! **Claim.** From the model's age until its [`NextInteraction`], the board is exactly the union of the
//! objects, each evolving on its own. If no interaction ever comes, the board has settled.
//!
//! **Proof.** A periodic population would not be enough, as a glider may still be on its way to a distant
//! block.
//!
//! 1. The board is watched for some generations, and split into parts that did not affect one another in that
//!    time ([`separate`](super::separate)).
//! 2. Each part, run on its own, comes back within as many generations ([`orbit`](super::orbit)). Parts that
//!    pass a signal along are first put together ([`signal_paths`]).
//! 3. Objects with the same velocity keep their distance. Those within reach of one another were watched in
//!    every combination of their phases, so they never interact.
//! 4. Objects with different velocities cannot interact until their hulls come within reach, and a ship is
//!    safe until it touches a dead edge. Both times can be computed ([`hull`](super::hull),
//!    [`collisions`](super::collisions)).
//!
//! ```text
//!   [block][blinker]         <- [glider]          [glider] ->
//!   same velocity: step 3    closing in: the      moving away: it never
//!                            model holds until    comes within reach
//!                            it is within reach
//! ```
//!
//! On a torus a ship never gets away, and step 4 proves nothing. But after a whole lap every object is back
//! in its place and phase, so a board that still equals the model then always will. The caller runs that lap.

use std::collections::BTreeSet;

use hashbrown::HashSet;
use num_integer::Integer;

use super::cell_list::CellList;
use super::collisions::{CollisionIndex, Encounter};
use super::hull::{AXES, TimeInterval};
use super::memory::{BYTES_PER_CELL, require_room};
use super::orbit::{Object, OrbitCache};
use super::separate::Separation;
use super::topology::{axis_limits, is_torus};
use super::{Motion, signal_paths};
use crate::error::Result;
use crate::rule::{Cell, Grid, Topology};
use crate::system::{Control, Reservation};

/// An estimate of what an object and its entry in the [`CollisionIndex`] take, with room for their lists to
/// grow.
const BYTES_PER_OBJECT: f64 = 320.0;
/// The period of the glider and of the light, middle and heavyweight spaceships.
const COMMON_SHIP_PERIOD: u64 = 4;
/// A torus is unrolled only if no finite side is shorter than this. It is a judgement: a smaller one is soon
/// run.
const MIN_UNROLLED_SIDE: i64 = 1 << 12;
/// A torus is unrolled only if it has at most this many objects. It is a judgement: each is copied 25 times.
const MAX_UNROLLED_OBJECTS: usize = 1 << 10;
/// A margin for the distance at which two objects interact, which is 2 cells.
const INTERACTION_MARGIN: i64 = 4;

/// A board as a list of periodic objects.
pub(crate) struct ObjectModel {
    pub(crate) objects: Vec<Object>,
    pub(crate) collisions: CollisionIndex,
    pub(crate) grid: Grid,
    /// The age at the end of the watch. The objects' times are counted from it.
    pub(crate) age: u64,
    _reservation: Reservation,
}

/// When the objects of a model may next interact with one another or with a dead edge.
#[derive(Clone, Copy)]
pub(crate) enum NextInteraction {
    /// The board has settled.
    Never,
    /// Nothing can happen before this age.
    NotBefore(u64),
    /// Ships circle a torus. If they miss everything until this age, which ends a lap, they always will.
    NeverIfNoneBy(u64),
}

impl ObjectModel {
    /// Watches `first`, the board at `age`, for `watch` generations and models it, which is steps 1 to 3 of
    /// the proof. Returns `None` if that time is not enough, or the board is not just periodic objects.
    pub(crate) fn build(
        first: &CellList,
        age: u64,
        watch: u64,
        orbits: &mut OrbitCache,
        control: &Control,
    ) -> Result<Option<Self>> {
        orbits.trim();
        let Some(objects) = objects_after(first, watch, orbits, control)? else {
            return Ok(None);
        };
        let model = Self::of(objects, orbits.stepper.rule.grid(), age + watch, control);
        Ok(model.has_seen_all_phases(watch).then_some(model))
    }

    /// The model of objects whose time 0 is `age`, and for which steps 1 to 3 have been proved.
    pub(crate) fn of(objects: Vec<Object>, grid: Grid, age: u64, control: &Control) -> Self {
        let collisions =
            CollisionIndex::new(objects.iter().map(|object| (object.hull(), object.motion())), grid);
        let _reservation = control.reserve(BYTES_PER_OBJECT * objects.len() as f64);
        Self { objects, collisions, grid, age, _reservation }
    }

    /// Whether all objects that stay together were watched in every combination of their phases.
    fn has_seen_all_phases(&self, watch: u64) -> bool {
        let common_period = self.objects.iter().map(|object| object.motion().period).fold(1, saturating_lcm);
        if common_period <= watch {
            return true;
        }
        let period_with_companions = |object: &Object| {
            let mut joint = object.motion().period;
            self.collisions.for_each_companion(&object.hull(), object.motion(), |other| {
                joint = saturating_lcm(joint, self.objects[other].motion().period);
            });
            joint
        };
        // Objects whose periods divide the watch were seen in every combination with one another. Their
        // combinations with any other object are checked from that object's side.
        self.objects.iter().all(|object| {
            watch.is_multiple_of(object.motion().period) || period_with_companions(object) <= watch
        })
    }

    /// Finds when the model may stop being true, which is step 4 of the proof.
    pub(crate) fn next_interaction(&self) -> NextInteraction {
        let arrivals = self.objects.iter().filter_map(|object| self.arrival_at_edge(object));
        let soonest = arrivals.chain(self.collisions.soonest_meeting(Encounter::Passing)).min();
        let has_circling_ships = self.collisions.soonest_meeting(Encounter::Circling).is_some();
        match (soonest, has_circling_ships) {
            (None, false) => NextInteraction::Never,
            (None, true) => NextInteraction::NeverIfNoneBy(self.age.saturating_add(self.lap())),
            (Some(time), false) => NextInteraction::NotBefore(self.age + time as u64),
            (Some(_), true) => NextInteraction::NotBefore(self.age),
        }
    }

    /// Whether the objects never meet again and some move apart, so that the board as a whole never repeats.
    pub(crate) fn flies_apart(&self) -> bool {
        let velocities: BTreeSet<Motion> =
            self.objects.iter().map(|object| object.motion().velocity()).collect();
        velocities.len() > 1
            && self.grid.rect().is_none()
            && matches!(self.next_interaction(), NextInteraction::Never)
    }

    /// The time at which a ship first touches a dead edge, if one lies across its way.
    fn arrival_at_edge(&self, object: &Object) -> Option<i64> {
        let motion = object.motion();
        let extent = object.hull().extent();
        let travelled_axes = (0..2).filter(|&axis| [motion.dx, motion.dy][axis] != 0 && !is_torus(self.grid));
        let arrivals = travelled_axes.filter_map(|axis| {
            let (first, last) = axis_limits(self.grid)[axis]?;
            let (least, most) = extent[axis];
            let future = TimeInterval::FUTURE;
            let at_first = future.while_gap_closed(AXES[axis], (least - first).into(), motion, Motion::REST);
            let at_last = future.while_gap_closed(AXES[axis], (last - most).into(), Motion::REST, motion);
            [at_first, at_last].into_iter().flatten().map(|times| times.first).min()
        });
        arrivals.min()
    }

    /// The generations until every object is back in its phase, and in its place along the finite sides of a
    /// torus.
    fn lap(&self) -> u64 {
        let motions: BTreeSet<Motion> = self.objects.iter().map(Object::motion).collect();
        let lap = |motion: &Motion| motion.period.saturating_mul(moves_in_lap(self.grid, motion.shift()));
        motions.iter().map(lap).fold(1, saturating_lcm)
    }

    /// A number of generations from `age` during which no objects can meet on a torus. It is 0 unless the
    /// torus is vast and nearly empty.
    ///
    /// The torus is unrolled onto the plane as 5 x 5 copies, where the soonest meeting can be computed.
    pub(crate) fn free_flight_on_torus(&self, age: u64) -> u64 {
        let [width, height] = <[u32; 2]>::from(self.grid.size()).map(i64::from);
        let shortest_side = [width, height].into_iter().filter(|&side| side > 0).min().unwrap_or(0);
        if shortest_side < MIN_UNROLLED_SIDE || self.objects.len() > MAX_UNROLLED_OBJECTS {
            return 0;
        }
        let mut copies = Vec::new();
        let mut widest = 0;
        for object in &self.objects {
            let hull = object.hull().rewound(object.motion(), -self.time_at(age));
            let [(left, right), (top, bottom)] = hull.extent();
            widest = widest.max(right - left).max(bottom - top);
            let (x, y) = self.grid.locate((left, top)).unwrap_or_default();
            for i in -2..=2 {
                for j in -2..=2 {
                    // A position is a whole number of turns from the cell that it stands for, even on a
                    // shifted torus.
                    let position = (x + i * width, y + j * height);
                    let Some(cell) = self.grid.locate(position) else { continue };
                    let turns = (position.0 - cell.0, position.1 - cell.1);
                    copies.push((hull.shifted((x + turns.0 - left, y + turns.1 - top)), object.motion()));
                }
            }
        }
        // Copies further out are too far away to meet in this time, even if both move at the speed of light.
        let longest = (shortest_side - widest - INTERACTION_MARGIN).max(0) / 2;
        let soonest =
            CollisionIndex::new(copies.into_iter(), Grid::PLANE).soonest_meeting(Encounter::Passing);
        soonest.map_or(longest, |soonest| soonest.min(longest)) as u64
    }

    /// Converts an age of the analysis to the objects' time.
    pub(crate) fn time_at(&self, age: u64) -> i64 {
        age as i64 - self.age as i64
    }

    /// The cells that the model gives for `age`, which may be in its past.
    pub(crate) fn cells_at(&self, age: u64) -> impl Iterator<Item = Cell> {
        let time = self.time_at(age);
        self.objects.iter().flat_map(move |object| object.cells_at(time, self.grid))
    }

    pub(crate) fn population_at(&self, age: u64) -> u64 {
        self.objects.iter().map(|object| object.population_at(self.time_at(age))).sum()
    }
}

/// The objects of a board after it has been watched for `watch` generations, if all its parts repeat in that
/// time.
fn objects_after(
    first: &CellList,
    watch: u64,
    orbits: &mut OrbitCache,
    control: &Control,
) -> Result<Option<Vec<Object>>> {
    let mut separation = Separation::of(first, watch, &orbits.stepper, control)?;
    let parts = separation.last_parts();
    let list_bytes = BYTES_PER_CELL / 2.0 * first.cells.len() as f64;
    require_room(control, list_bytes + BYTES_PER_OBJECT * parts.len() as f64)?;

    // A cell of each part that does not repeat alone, but may do so as a piece of a signal path.
    let mut seeds = Vec::new();
    let mut shift = (0, 0);
    let mut objects = Vec::with_capacity(parts.len());
    for part in parts {
        if let Some(object) = orbits.object(&part, watch, control)? {
            objects.push(object);
        } else if let Some(moved) = signal_paths::shift_of(&part, first, &separation.last, watch) {
            seeds.push(part.cells[0]);
            shift = moved;
        } else {
            return Ok(None);
        }
    }
    if seeds.is_empty() {
        return Ok(Some(objects));
    }

    signal_paths::join(&mut separation, &seeds, first, shift);
    let seeds: HashSet<Cell> = seeds.into_iter().collect();
    objects.clear();
    for part in separation.last_parts() {
        let is_joined = part.cells.iter().any(|cell| seeds.contains(cell));
        let Some(object) = orbits.object(&part, watch, control)? else { return Ok(None) };
        // Parts of one object take one another's places only after whole periods. At other times it is
        // chance.
        if is_joined && !watch.is_multiple_of(object.motion().period) {
            return Ok(None);
        }
        objects.push(object);
    }
    Ok(Some(objects))
}

/// How long to watch a board whose population has this period.
///
/// The objects' periods may be longer. A glider's constant population hides its period of 4, and many objects
/// come back flipped after the period of their population, so they need twice that.
pub(crate) fn watch_for(population_period: u64) -> u64 {
    2 * population_period.lcm(&COMMON_SHIP_PERIOD)
}

pub(crate) fn saturating_lcm(a: u64, b: u64) -> u64 {
    (a / a.gcd(&b)).saturating_mul(b)
}

/// How often a move must be repeated to make whole turns along the finite sides of a torus.
fn moves_in_lap(grid: Grid, shift: Cell) -> u64 {
    let sides = <[u32; 2]>::from(grid.size()).map(i64::from);
    // This is how far `moves` moves are from whole turns.
    let mut left_over = [0, 1].map(|axis| if sides[axis] == 0 { 0 } else { <[i64; 2]>::from(shift)[axis] });
    let mut moves = 1u64;
    // Whole turns along one axis add to the move along a shifted one, which therefore comes last.
    let is_x_shifted = matches!(grid.topology(), Topology::Torus { shift: [along_x, _] } if along_x != 0);
    for axis in if is_x_shifted { [1, 0] } else { [0, 1] } {
        let factor = if left_over[axis] == 0 { 1 } else { sides[axis] / left_over[axis].gcd(&sides[axis]) };
        left_over = grid.locate(left_over.map(|along| along * factor).into()).unwrap_or_default().into();
        moves = moves.saturating_mul(factor as u64);
    }
    debug_assert_eq!(left_over, [0, 0]);
    moves
}
