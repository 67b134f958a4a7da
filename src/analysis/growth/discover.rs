//! Guesses a model of a growing board from how it looks one and two periods later.
//!
//! The board is split into parts. A part is *quiet* if it is a periodic object that is later found where its
//! own motion takes it. The other parts are *active* and belong to engines, and the move with which they
//! recur is an engine's motion. A core is an engine's active parts, and as few of the quiet parts near them
//! as it needs. Nothing here has to be right, as the model is confirmed afterwards.

use std::cmp::Reverse;

use num_integer::Integer;

use super::Growth;
use super::core::{Core, MAX_WATCHED_CELLS, SHORT_WATCH};
use crate::analysis::{Motion, Snapshot};
use crate::error::Result;
use crate::objects::cell_list::{CellList, chebyshev_length, extent, in_reading_order, position_in};
use crate::objects::list_stepper::background_period;
use crate::objects::memory::{BYTES_PER_CELL, reserve_room};
use crate::objects::orbit::{Object, OrbitCache};
use crate::objects::parts::{BoardPart, parts_of};
use crate::objects::separate::Separation;
use crate::rule::{Cell, Grid};
use crate::universe::Universe;

/// The distances from an engine's active parts within which quiet parts are added to its core, tried in turn.
/// They are a judgement: finer steps would give tighter cores, but each costs a run of one period.
const MARGINS: [i64; 6] = [8, 32, 128, 512, 1 << 12, 1 << 20];

/// The objects of short period on a board that has not settled.
pub(in crate::analysis) fn periodic_parts(board: &Snapshot, life: &Universe) -> Result<Vec<Object>> {
    let mut orbits = OrbitCache::new(board.pattern.rule());
    let parts = parts_of(&board.cell_list(life)?, SHORT_WATCH, &mut orbits, life.control())?;
    Ok(parts.into_iter().filter_map(|part| part.object).collect())
}

/// Returns an unconfirmed model of `start`, with the first of `periods` that gives one.
pub(super) fn discover(start: &Snapshot, periods: &[u64], life: &Universe) -> Result<Option<Growth>> {
    let mut orbits = OrbitCache::new(start.pattern.rule());
    let parts = parts_of(&start.cell_list(life)?, SHORT_WATCH, &mut orbits, life.control())?;
    // The parts, and the cells of two later generations, are kept while cores are run.
    let _list_memory = reserve_room(life.control(), BYTES_PER_CELL * start.population() / 2.0)?;
    for period in periods.iter().map(|period| period.lcm(&background_period(start.pattern.rule()))) {
        let mut run = start.run(life);
        let mut after =
            |periods: u64| run.advance_to(start.age + periods * period)?.snapshot().cell_list(life);
        let later = [after(1)?.cells, after(2)?.cells];
        let mut guess = PeriodGuess { start, period, later, orbits: &mut orbits, life };
        if let Some(growth) = guess.model(&parts)? {
            return Ok(Some(growth));
        }
    }
    Ok(None)
}

/// An attempt to model a board with one period.
struct PeriodGuess<'a> {
    start: &'a Snapshot,
    period: u64,
    /// The live cells after one period and after two.
    later: [Vec<Cell>; 2],
    orbits: &'a mut OrbitCache,
    life: &'a Universe,
}

impl PeriodGuess<'_> {
    fn model(&mut self, parts: &[BoardPart]) -> Result<Option<Growth>> {
        let (mut quiet, mut active): (Vec<&BoardPart>, Vec<&BoardPart>) =
            parts.iter().partition(|part| self.is_quiet(part));

        // Group the active parts by the move with which they recur.
        let mut engines = Vec::new();
        while !active.is_empty() {
            self.life.require_not_cancelled()?;
            let Some(shift) = self.likeliest_shift(&active) else { return Ok(None) };
            let engine_parts: Vec<_> = active.extract_if(.., |part| self.recurs(part, shift)).collect();
            engines.push((shift, engine_parts));
        }

        let mut cores = Vec::new();
        let mut others = Vec::new();
        for (shift, engine_parts) in engines {
            let Some(whole) = self.core_around(&engine_parts, shift, &mut quiet)? else { return Ok(None) };
            for mut core in self.split(whole)? {
                if core.products.is_empty() {
                    // A piece that emits nothing is just an object.
                    let Some(object) = self.orbits.object(&core.first, self.period, self.life.control())?
                    else {
                        return Ok(None);
                    };
                    others.push(object);
                } else if core.leaves_separate_objects(&self.orbits.stepper, self.life)? {
                    core.measure(self.start, self.life)?;
                    cores.push(core);
                } else {
                    return Ok(None);
                }
            }
        }
        if cores.is_empty() {
            return Ok(None);
        }
        others.extend(quiet.into_iter().filter_map(|part| part.object.clone()));
        Ok(Some(Growth {
            start: self.start.clone(),
            period: self.period,
            cores,
            emitted: Vec::new(),
            others,
            confirmed_periods: 0,
        }))
    }

    /// Whether the cells that `predicted` gives for one period later, and for two, are all alive then.
    fn comes_true<I: Iterator<Item = Cell>>(&self, predicted: impl Fn(i64) -> I) -> bool {
        (1..)
            .zip(&self.later)
            .all(|(periods, live)| predicted(periods).all(|cell| position_in(live, cell).is_some()))
    }

    fn is_quiet(&self, part: &BoardPart) -> bool {
        let Some(object) = &part.object else { return false };
        self.comes_true(|periods| object.cells_at(periods * self.period as i64, Grid::PLANE))
    }

    /// Whether the part's cells are there again after each period, moved by (`dx`, `dy`).
    fn recurs(&self, part: &BoardPart, (dx, dy): Cell) -> bool {
        self.comes_true(|periods| part.cells.iter().map(move |&(x, y)| (x + periods * dx, y + periods * dy)))
    }

    /// Of the moves with which the largest part recurs, the one that accounts for most parts, and then the
    /// shortest.
    fn likeliest_shift(&self, active: &[&BoardPart]) -> Option<Cell> {
        let largest = active.iter().max_by_key(|part| part.cells.len())?;
        // The part's first cell must have gone to some live cell, and no faster than light.
        let shifts = self.later[0].iter().map(|&(x, y)| (x - largest.cells[0].0, y - largest.cells[0].1));
        let possible =
            shifts.filter(|&shift| chebyshev_length(shift) <= self.period && self.recurs(largest, shift));
        let parts_explained = |shift| active.iter().filter(|part| self.recurs(part, shift)).count();
        possible.max_by_key(|&shift| (parts_explained(shift), Reverse(chebyshev_length(shift))))
    }

    /// Makes a core of an engine's active parts, and of the quiet parts that recur with them within the least
    /// margin that works. Those are removed from `quiet`.
    fn core_around(
        &mut self,
        engine_parts: &[&BoardPart],
        shift: Cell,
        quiet: &mut Vec<&BoardPart>,
    ) -> Result<Option<Core>> {
        let engine_cells = in_reading_order(engine_parts.iter().flat_map(|part| part.cells.iter().copied()));
        let engine_extent = extent(&engine_cells);
        let mut last_tried_population = None;
        for margin in MARGINS {
            let is_taken = |guess: &Self, part: &BoardPart| {
                let mut axes = engine_extent.into_iter().zip(extent(&part.cells));
                let is_near =
                    axes.all(|(engine, own)| own.0 - margin <= engine.1 && engine.0 <= own.1 + margin);
                is_near && guess.recurs(part, shift)
            };
            let taken = quiet.iter().filter(|part| is_taken(self, part)).flat_map(|part| &part.cells);
            let cells = in_reading_order(taken.chain(&engine_cells).copied());
            // A wider margin that adds no cells would fail in the same way.
            if last_tried_population == Some(cells.len()) {
                continue;
            }
            last_tried_population = Some(cells.len());
            if let Some(core) = self.core(CellList { cells, is_odd: self.start.is_odd() }, shift)?
                && self.comes_true(|periods| core.cells_after(periods as u64))
            {
                quiet.retain(|part| !is_taken(self, part));
                return Ok(Some(core));
            }
        }
        Ok(None)
    }

    fn core(&mut self, first: CellList, (dx, dy): Cell) -> Result<Option<Core>> {
        Core::of(first, Motion { period: self.period, dx, dy }, self.start, self.orbits, self.life)
    }

    /// Splits a core into its independent pieces, such as two guns side by side. It stays whole if that would
    /// cost too much, or if some piece is not a core on its own.
    fn split(&mut self, whole: Core) -> Result<Vec<Core>> {
        let first = &whole.first;
        let shift = whole.motion.shift();
        if self.period as f64 * first.cells.len() as f64 > MAX_WATCHED_CELLS {
            return Ok(vec![whole]);
        }
        let mut separation = Separation::of(first, self.period, &self.orbits.stepper, self.life.control())?;
        // A part belongs with the part whose place it takes, like a glider on its way to an eater.
        for (&(x, y), &label) in separation.last.cells.iter().zip(&separation.labels) {
            if let Some(index) = position_in(&first.cells, (x - shift.0, y - shift.1)) {
                separation.parts.merge(label, index as u32);
            }
        }
        let pieces = separation.first_parts(first);
        if pieces.len() == 1 {
            return Ok(vec![whole]);
        }
        let mut cores = Vec::new();
        for piece in pieces {
            let Some(core) = self.core(piece, shift)? else { return Ok(vec![whole]) };
            cores.push(core);
        }
        Ok(cores)
    }
}
