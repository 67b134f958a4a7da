//! The occupied squares of the ground, sorted along each direction of flight, to find the first in a ship's
//! way.
//!
//! The squares whose corners have the same position across a direction form a *band*, and a lane runs through
//! only a few bands.

use std::collections::VecDeque;

use hashbrown::{HashMap, HashSet};

use super::squares::{SIDE, STAGGER};
use crate::objects::hull::reach;
use crate::objects::ship::{Lane, ShipKind, Span, across, dot};
use crate::rule::Cell;

/// An estimate of what a square takes in a band, most of which are small.
const BYTES_PER_KEY: usize = 40;

#[derive(Default)]
pub(super) struct Obstacles {
    corners: HashSet<Cell>,
    /// The bands for each direction that has been asked about.
    directions: Vec<Bands>,
}

struct Bands {
    forward: Cell,
    /// The positions along `forward` of the corners at each position across it, in order.
    by_position: HashMap<i64, VecDeque<i64>>,
}

impl Bands {
    fn key(&self, corner: Cell) -> (i64, i64) {
        (dot(across(self.forward), corner), dot(self.forward, corner))
    }

    fn insert(&mut self, corner: Cell) {
        let (band, position) = self.key(corner);
        let positions = self.by_position.entry(band).or_default();
        if let Err(index) = positions.binary_search(&position) {
            positions.insert(index, position);
        }
    }

    fn remove(&mut self, corner: Cell) {
        let (band, position) = self.key(corner);
        let positions = self.by_position.entry(band).or_default();
        if let Ok(index) = positions.binary_search(&position) {
            positions.remove(index);
        }
        if positions.is_empty() {
            self.by_position.remove(&band);
        }
    }
}

/// What the square at `corner` covers along `axis`.
#[inline]
pub(super) fn square_along(axis: Cell, corner: Cell) -> Span {
    let last = SIDE - 1;
    let position = dot(axis, corner);
    (position + last * (axis.0.min(0) + axis.1.min(0)), position + last * (axis.0.max(0) + axis.1.max(0)))
}

impl Obstacles {
    pub(super) fn bytes(&self) -> usize {
        self.corners.allocation_size() + self.corners.len() * self.directions.len() * BYTES_PER_KEY
    }

    pub(super) fn insert(&mut self, corner: Cell) {
        self.corners.insert(corner);
        self.directions.iter_mut().for_each(|bands| bands.insert(corner));
    }

    pub(super) fn remove(&mut self, corner: Cell) {
        self.corners.remove(&corner);
        self.directions.iter_mut().for_each(|bands| bands.remove(corner));
    }

    /// The bands for a direction, which are built if this is the first call for it.
    fn bands(&mut self, forward: Cell) -> &Bands {
        let index = self.directions.iter().position(|bands| bands.forward == forward).unwrap_or_else(|| {
            let mut bands = Bands { forward, by_position: HashMap::new() };
            self.corners.iter().for_each(|&corner| bands.insert(corner));
            self.directions.push(bands);
            self.directions.len() - 1
        });
        &self.directions[index]
    }

    /// The first time at which the ship with this lane and timing may be within reach of a square that it has
    /// not passed by `now`. That time may be past.
    pub(super) fn arrival(&mut self, kind: &ShipKind, (lane, timing): (Lane, i64), now: i64) -> Option<i64> {
        let forward = kind.forward;
        let bands = &self.bands(forward).by_position;
        let (left, right) = kind.swath(lane);
        let square_across = square_along(kind.across, (0, 0));
        let square_forward = square_along(forward, (0, 0));
        let (rear, _) = kind.length_at(lane, now - timing);
        let not_passed = rear - reach(forward) as i64 - square_forward.1;

        // Corners lie at multiples of this along `across`, since x and y are both on one lattice.
        let spacing = if (forward.0 + forward.1) % 2 == 0 { SIDE } else { STAGGER };
        let first_band = (left - square_across.1 + spacing - 1).div_euclid(spacing);
        let last_band = (right - square_across.0).div_euclid(spacing);
        let first_in = |band: i64| {
            let positions = bands.get(&(band * spacing))?;
            positions.get(positions.partition_point(|&position| position < not_passed))
        };
        let nearest = (first_band..last_band + 1).filter_map(first_in).min()?;
        let (arrival, _) = kind.passage(lane, (nearest + square_forward.0, nearest + square_forward.1));
        Some(timing + arrival)
    }
}
