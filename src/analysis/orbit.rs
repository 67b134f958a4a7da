//! One periodic object: all its phases, and so its cells at any time.

use std::rc::Rc;

use hashbrown::HashSet;

use super::Motion;
use super::shapes::{MOST_CODED_CELLS, apgcode, displacement, extent, moved};
use crate::engine::next_generation;
use crate::rule::{Cell, Grid, Rule};

/// A part that has grown to this many times its cells is not going to come back.
const GROWTH_LIMIT: usize = 16;

pub(super) struct Orbit {
    pub(super) motion: Motion,
    phases: Vec<Vec<Cell>>,
    /// The least and greatest x, then y, that it ever has in a frame that moves with it.
    pub(super) hull: [(i64, i64); 2],
    pub(super) apgcode: String,
}

impl Orbit {
    /// The orbit of cells that, on their own, are themselves again within `limit` generations.
    pub(super) fn of(cells: &[Cell], rule: Rule, limit: u64) -> Option<Orbit> {
        let mut phases = vec![cells.to_vec()];
        let mut live: HashSet<Cell> = cells.iter().copied().collect();
        for period in 1..=limit {
            live = next_generation(&live, rule);
            if let Some((dx, dy)) = displacement(rule.grid(), cells, &live, period) {
                return Some(Self::new(rule.grid(), Motion { period, dx, dy }, phases));
            }
            if live.is_empty() || live.len() > GROWTH_LIMIT * (cells.len() + 16) {
                break;
            }
            phases.push(live.iter().copied().collect());
        }
        None
    }

    fn new(grid: Grid, motion: Motion, phases: Vec<Vec<Cell>>) -> Self {
        let mut hull = [(i64::MAX, i64::MIN); 2];
        for (age, cells) in phases.iter().enumerate() {
            for ((hull, (least, most)), shift) in
                hull.iter_mut().zip(extent(cells)).zip([motion.dx, motion.dy])
            {
                let drift = (shift * age as i64).div_euclid(motion.period as i64);
                // The true drift is up to one cell more than that.
                *hull = (hull.0.min(least - drift - i64::from(shift != 0)), hull.1.max(most - drift));
            }
        }
        let is_coded = phases[0].len() as u64 * motion.period <= MOST_CODED_CELLS;
        Self {
            motion,
            apgcode: apgcode(grid, motion, phases[0].len(), if is_coded { &phases } else { &[] }),
            phases,
            hull,
        }
    }
}

/// An orbit at a place. Times are counted from the survey that found it, and may be negative.
pub(super) struct Object {
    pub(super) orbit: Rc<Orbit>,
    pub(super) offset: Cell,
}

impl Object {
    pub(super) fn motion(&self) -> Motion {
        self.orbit.motion
    }

    fn phase(&self, time: i64) -> &[Cell] {
        &self.orbit.phases[time.rem_euclid(self.motion().period as i64) as usize]
    }

    pub(super) fn population_at(&self, time: i64) -> u64 {
        self.phase(time).len() as u64
    }

    pub(super) fn cells_at(&self, time: i64, grid: Grid) -> impl Iterator<Item = Cell> {
        let Motion { period, dx, dy } = self.motion();
        let laps = time.div_euclid(period as i64);
        let shift = (self.offset.0 + laps * dx, self.offset.1 + laps * dy);
        self.phase(time).iter().filter_map(move |&cell| moved(grid, cell, shift))
    }
}
