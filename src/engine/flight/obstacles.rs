//! The occupied squares of the ground, sorted along each direction of flight, to find the first in a ship's way.
//!
//! For one direction, a square's key is the position of its corner across that direction and then along it. The
//! squares with the same first part form a *band*, and a lane runs through only a few bands.

use std::collections::BTreeSet;

use hashbrown::{HashMap, HashSet};

use super::squares::{SIDE, STAGGER};
use crate::objects::hull::reach;
use crate::objects::ship::{Lane, ShipKind, Span, dot};
use crate::rule::Cell;

/// An estimate of what a key takes in a B-tree whose nodes are two thirds full.
const BYTES_PER_KEY: usize = 28;

#[derive(Default)]
pub(super) struct Obstacles {
    corners: HashSet<Cell>,
    /// The keys for each direction that has been asked about.
    by_direction: HashMap<Cell, BTreeSet<(i64, i64)>>,
}

/// What the square at `corner` covers along `axis`.
#[inline]
pub(super) fn square_along(axis: Cell, corner: Cell) -> Span {
    let last = SIDE - 1;
    let position = dot(axis, corner);
    (position + last * (axis.0.min(0) + axis.1.min(0)), position + last * (axis.0.max(0) + axis.1.max(0)))
}

fn key(forward: Cell, corner: Cell) -> (i64, i64) {
    (dot((-forward.1, forward.0), corner), dot(forward, corner))
}

impl Obstacles {
    pub(super) fn bytes(&self) -> usize {
        self.corners.allocation_size() + self.corners.len() * self.by_direction.len() * BYTES_PER_KEY
    }

    pub(super) fn insert(&mut self, corner: Cell) {
        self.corners.insert(corner);
        for (&forward, keys) in &mut self.by_direction {
            keys.insert(key(forward, corner));
        }
    }

    pub(super) fn remove(&mut self, corner: Cell) {
        self.corners.remove(&corner);
        for (&forward, keys) in &mut self.by_direction {
            keys.remove(&key(forward, corner));
        }
    }

    /// The first time at which the ship with this lane and timing may be within reach of a square that it has not
    /// passed by `now`. That time may be past.
    pub(super) fn arrival(&mut self, kind: &ShipKind, (lane, timing): (Lane, i64), now: i64) -> Option<i64> {
        let forward = kind.forward;
        let keys = self.by_direction.entry(forward);
        let keys = keys.or_insert_with(|| self.corners.iter().map(|&corner| key(forward, corner)).collect());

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
            keys.range((band * spacing, not_passed)..).next().filter(|key| key.0 == band * spacing)
        };
        let nearest = (first_band..=last_band).filter_map(first_in).map(|&(_, position)| position).min()?;
        let (arrival, _) = kind.passage(lane, (nearest + square_forward.0, nearest + square_forward.1));
        Some(timing + arrival)
    }
}
