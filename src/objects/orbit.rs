//! Recognises a part of a board as a periodic object, by running it on its own until it comes back.
//!
//! An [`Orbit`] holds every phase of one period, so an [`Object`], which is an orbit at a place, knows its
//! cells at any time without being run. Ash is mostly copies of a few objects, so the orbits found on the
//! plane are cached by shape.

use std::ops::RangeInclusive;
use std::sync::Arc;

use hashbrown::HashMap;

use super::cell_list::{CellList, extent};
use super::code::ApgcodeBuilder;
use super::hull::Hull;
use super::list_stepper::{ListStepper, background_period};
use super::memory::reserve_room;
use super::topology::{displacement, is_clear_of_edges, moved, turns_ships, unrolled};
use super::{Kind, Motion};
use crate::error::Result;
use crate::format::catalogue::name_of;
use crate::rule::{Cell, Grid, Rule};
use crate::system::{Control, Reservation};

// The limits below are judgements. Higher ones recognise more objects, and waste more time on what is not
// one.

/// A part that has grown to this many times its first population is taken never to come back.
const MAX_GROWTH: usize = 16;
/// This is added to the population that growth is measured against, as a small object may have a much larger
/// phase.
const GROWTH_ALLOWANCE: usize = 16;
/// On a grid that turns ships, this many phases of a lap are tested for being a spaceship of the plane.
const TESTED_PHASES: u64 = 16;
/// The longest period that such a spaceship may have.
const MAX_LAPPING_PERIOD: u64 = 1024;

/// The cache is emptied above this size. A larger one would save more runs, and leave less memory for the
/// census.
const MAX_CACHE_BYTES: f64 = (1 << 20) as f64;
/// An estimate of what a phase takes besides its cells: a `Vec` and its allocation.
const BYTES_PER_PHASE: f64 = 48.0;
/// An estimate of what an orbit takes besides its phases.
const BYTES_PER_ORBIT: f64 = 256.0;

/// One whole period of an object.
pub(crate) struct Orbit {
    /// How the cells repeat on their grid.
    pub(crate) motion: Motion,
    /// The motion that a census reports. It differs from `motion` only for a ship that a grid turns and
    /// brings back to its place: that repeats like an oscillator, but is counted as the ship.
    pub(crate) census_motion: Motion,
    phases: Vec<Vec<Cell>>,
    /// The hull of all phases, in a frame that moves with the object. On a torus it may reach past an edge.
    hull: Hull,
    /// The least and the greatest population of any phase.
    populations: RangeInclusive<u64>,
    pub(crate) apgcode: String,
    _reservation: Reservation,
}

impl Orbit {
    /// What a message calls it: "the glider", or "the oscillator" if it has no common name.
    pub(crate) fn label(&self) -> String {
        match name_of(&self.apgcode) {
            Some(name) => format!("the {name}"),
            None => format!("the {}", Kind::of(self.motion)),
        }
    }
}

/// Finds the orbits of lists of cells, and remembers those that it has found on the plane.
pub(crate) struct OrbitCache {
    pub(crate) stepper: ListStepper,
    /// The key is a phase with its bounding box at (0, 0). It counts as odd only in a B0 rule.
    known: HashMap<CellList, Arc<Orbit>>,
    /// The memory of the orbits that were found since the cache was last emptied.
    bytes: f64,
}

impl OrbitCache {
    pub(crate) fn new(rule: Rule) -> Self {
        Self { stepper: ListStepper::new(rule), known: HashMap::new(), bytes: 0.0 }
    }

    /// Empties the cache if it has grown large.
    pub(crate) fn trim(&mut self) {
        if self.bytes > MAX_CACHE_BYTES {
            self.known = HashMap::new();
            self.bytes = 0.0;
        }
    }

    /// The object that these cells are, if on their own they come back within `limit` generations.
    pub(crate) fn object(
        &mut self,
        phase: &CellList,
        limit: u64,
        control: &Control,
    ) -> Result<Option<Object>> {
        let grid = self.stepper.rule.grid();
        // Away from the edges, the cached answer for the plane usually holds.
        if is_clear_of_edges(grid, extent(&phase.cells)) {
            let on_plane = self.object_on_plane(phase, limit, control)?;
            let holds_on_grid = |object: &Object| {
                is_clear_of_edges(grid, object.hull().extent())
                    && !(turns_ships(grid) && object.motion().is_moving())
            };
            if !grid.is_bounded() || on_plane.as_ref().is_some_and(holds_on_grid) {
                return Ok(on_plane);
            }
        }
        let Some(mut orbit) = self.find_orbit(grid, phase, limit, control)? else { return Ok(None) };
        if turns_ships(grid)
            && let Some((_, ship)) = self.lapping_ship(phase, orbit.motion.period, control)?
        {
            orbit.census_motion = ship.motion();
            orbit.apgcode = ship.orbit.apgcode.clone();
        }
        Ok(Some(Object { orbit: Arc::new(orbit), offset: (0, 0), age: 0 }))
    }

    fn object_on_plane(&mut self, phase: &CellList, limit: u64, control: &Control) -> Result<Option<Object>> {
        let is_odd = phase.is_odd && self.stepper.rule.alternates();
        let (shape, offset) = CellList { cells: phase.cells.clone(), is_odd }.at_origin();
        let orbit = match self.known.get(&shape) {
            Some(known) => known.clone(),
            None => {
                let Some(orbit) = self.find_orbit(Grid::PLANE, &shape, limit, control)? else {
                    return Ok(None);
                };
                self.known.entry(shape).or_insert(Arc::new(orbit)).clone()
            }
        };
        // A cached orbit may have been found under a higher limit.
        Ok((orbit.motion.period <= limit).then_some(Object { orbit, offset, age: 0 }))
    }

    fn find_orbit(
        &mut self,
        grid: Grid,
        first: &CellList,
        limit: u64,
        control: &Control,
    ) -> Result<Option<Orbit>> {
        // The phases are kept only on a second run, once it is known that they repeat and fit in memory.
        let Some((motion, total_cells)) = self.find_motion(grid, first, limit, control)? else {
            return Ok(None);
        };
        let cell_bytes = (size_of::<Cell>() * total_cells) as f64;
        let bytes = cell_bytes + BYTES_PER_PHASE * motion.period as f64 + BYTES_PER_ORBIT;
        let _reservation = reserve_room(control, bytes)?;
        self.bytes += bytes;
        let mut code = ApgcodeBuilder::new(&self.stepper, grid);
        let mut hull = Hull::EMPTY;
        let mut phases = Vec::new();
        for (time, mut phase) in
            (0..motion.period as i64).zip(self.stepper.phases(grid, &first.cells, first.is_odd))
        {
            control.require_not_cancelled()?;
            code.add(&phase);
            let cells = unrolled(grid, &phase.cells, first.cells[0]);
            hull = hull.union(Hull::of(&cells).rewound(motion, time));
            phase.cells.shrink_to_fit();
            phases.push(phase.cells);
        }
        let apgcode = code.finish(motion, first.cells.len());
        let sizes = phases.iter().map(|phase| phase.len() as u64);
        let populations = sizes.clone().fold(u64::MAX, u64::min)..=sizes.fold(0, u64::max);
        Ok(Some(Orbit { motion, census_motion: motion, phases, hull, populations, apgcode, _reservation }))
    }

    /// Runs the cells until they come back. Returns their motion, and their population summed over one
    /// period.
    pub(crate) fn find_motion(
        &self,
        grid: Grid,
        first: &CellList,
        limit: u64,
        control: &Control,
    ) -> Result<Option<(Motion, usize)>> {
        let background_period = background_period(self.stepper.rule);
        let max_population = MAX_GROWTH * (first.cells.len() + GROWTH_ALLOWANCE);
        let mut total_cells = 0;
        for (period, phase) in (1..=limit).zip(self.stepper.phases(grid, &first.cells, first.is_odd).skip(1))
        {
            control.require_not_cancelled()?;
            total_cells += phase.cells.len();
            // A ship that the grid will turn does not keep its motion, so it must come back to its very
            // place.
            if let Some((dx, dy)) = displacement(grid, &first.cells, &phase.cells, period)
                && period.is_multiple_of(background_period)
                && ((dx, dy) == (0, 0) || !turns_ships(grid))
            {
                return Ok(Some((Motion { period, dx, dy }, total_cells)));
            }
            if phase.cells.is_empty() || phase.cells.len() > max_population {
                break;
            }
        }
        Ok(None)
    }

    /// Tests whether cells that come back after `lap` generations, on a grid that turns ships, are a
    /// spaceship going round it. Returns a phase that is clear of the edges, and the ship that this phase is
    /// on the plane.
    ///
    /// The ship counts as crossing the edges unchanged if the population is the ship's in every generation of
    /// the lap.
    pub(crate) fn lapping_ship(
        &mut self,
        first: &CellList,
        lap: u64,
        control: &Control,
    ) -> Result<Option<(CellList, Object)>> {
        let grid = self.stepper.rule.grid();
        let mut populations = Vec::new();
        let mut candidates = Vec::new();
        for (age, phase) in (0..lap).zip(self.stepper.phases(grid, &first.cells, first.is_odd)) {
            control.require_not_cancelled()?;
            populations.push(phase.cells.len() as u64);
            if age % lap.div_ceil(TESTED_PHASES) == 0 && is_clear_of_edges(grid, extent(&phase.cells)) {
                candidates.push((age as usize, phase));
            }
        }
        for (age, phase) in candidates {
            let has_same_populations = |ship: &Object| {
                let mut from_then = (0..lap as i64).zip(populations.iter().cycle().skip(age));
                from_then.all(|(time, &population)| population == ship.population_at(time))
            };
            if let Some(ship) = self.object_on_plane(&phase, (lap / 2).min(MAX_LAPPING_PERIOD), control)?
                && ship.motion().is_moving()
                && has_same_populations(&ship)
            {
                return Ok(Some((phase, ship)));
            }
        }
        Ok(None)
    }
}

/// Bounds on the population of some objects together, at any time.
pub(crate) fn population_range(objects: &[Object]) -> RangeInclusive<u64> {
    let ranges = objects.iter().map(|object| &object.orbit.populations);
    ranges.clone().map(|range| range.start()).sum()..=ranges.map(|range| range.end()).sum()
}

/// An orbit at a place. Its times may be negative.
#[derive(Clone)]
pub(crate) struct Object {
    pub(crate) orbit: Arc<Orbit>,
    /// Where the orbit's first phase lies.
    pub(crate) offset: Cell,
    /// The generations from that phase to time 0.
    age: i64,
}

impl Object {
    pub(crate) fn motion(&self) -> Motion {
        self.orbit.motion
    }

    /// The same object, moved.
    pub(crate) fn shifted(&self, (dx, dy): Cell) -> Self {
        Self { offset: (self.offset.0 + dx, self.offset.1 + dy), ..self.clone() }
    }

    /// The same object, with time 0 set this many generations later.
    pub(crate) fn advanced(self, generations: i64) -> Self {
        Self { age: self.age + generations, ..self }
    }

    pub(crate) fn hull(&self) -> Hull {
        let at_first_phase = self.orbit.hull.shifted(self.offset);
        let has_moved = self.age != 0 && self.motion().is_moving();
        if has_moved { at_first_phase.rewound(self.motion(), -self.age) } else { at_first_phase }
    }

    fn phase(&self, time: i64) -> &[Cell] {
        &self.orbit.phases[(self.age + time).rem_euclid(self.motion().period as i64) as usize]
    }

    pub(crate) fn population_at(&self, time: i64) -> u64 {
        self.phase(time).len() as u64
    }

    /// The object's cells at `time`, without any that would lie beyond a dead edge.
    pub(crate) fn cells_at(&self, time: i64, grid: Grid) -> impl Iterator<Item = Cell> {
        let (phase, shift) = self.placed_phase(time);
        phase.iter().filter_map(move |&cell| moved(grid, cell, shift))
    }

    /// The phase of its orbit at `time`, and the move that takes that to its place on the plane.
    pub(crate) fn placed_phase(&self, time: i64) -> (&[Cell], Cell) {
        let Motion { period, dx, dy } = self.motion();
        let periods = (self.age + time).div_euclid(period as i64);
        (self.phase(time), (self.offset.0 + periods * dx, self.offset.1 + periods * dy))
    }
}
