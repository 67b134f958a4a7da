//! Small spaceships in free flight, as records from which their cells are calculated.
//!
//! A [`ShipKind`] is one spaceship heading one way, with all its phases. A [`Ship`] is a kind with a phase
//! and a place at time 0. Its record never changes, however far it flies.
//!
//! Ships of one kind that follow one path share a [`Lane`], and differ only in their *timing*, the time at
//! which each passes the lane's starting point:
//!
//! ```text
//!              timing 90      timing 0          timing -120
//!   lane 0   - - - > - - - - - - > - - - - - - - - > - - -        ---> forward
//!                                |                                 |
//!   lane 7   - - - - - > - - - - | - - - - - > - - - - - -         v across
//!                          starting points
//! ```
//!
//! Positions along `forward` and `across` are dot products with the smallest whole vectors in those
//! directions. For a glider their unit is the half-diagonal.

use std::ops::RangeInclusive;

use num_integer::Integer;

use super::Motion;
use super::cell_list::{Extent, extent, shifted};
use super::hull::{Hull, REACH, reach};
use super::orbit::Object;
use crate::kernel::{LEAF_SIDE, Leaf};
use crate::rule::Cell;

/// The least and the greatest position along some axis.
pub(crate) type Span = (i64, i64);

/// One phase of a ship. Its positions count from the ship's *origin*, which stays put for a whole period.
pub(crate) struct ShipPhase {
    /// The cells, with their bounding box at (0, 0).
    pub(crate) cells: Leaf,
    /// The cells within [`REACH`] of those, with their bounding box at (0, 0) too.
    pub(crate) halo: Leaf,
    /// The bounding box of the cells.
    pub(crate) extent: Extent,
    /// The hull of the ship, with time 0 at this phase.
    hull: Hull,
}

impl ShipPhase {
    fn of(object: &Object, time: i64) -> Self {
        let (cells, (dx, dy)) = object.placed_phase(time);
        let [(left, right), (top, bottom)] = extent(cells);
        let mut shape = Leaf::EMPTY;
        let mut halo = Leaf::EMPTY;
        for (x, y) in cells.iter().map(|&(x, y)| ((x - left) as usize, (y - top) as usize)) {
            shape.set(x, y, true);
            let side = 2 * REACH as usize + 1;
            for row in &mut halo.0[y..y + side] {
                *row |= ((1 << side) - 1) << x;
            }
        }
        let extent = [(left + dx, right + dx), (top + dy, bottom + dy)];
        Self { cells: shape, halo, extent, hull: object.clone().advanced(time).hull() }
    }

    /// The top-left cell of the bounding box, when the ship's origin is at `origin`.
    pub(crate) fn corner(&self, origin: Cell) -> Cell {
        (origin.0 + self.extent[0].0, origin.1 + self.extent[1].0)
    }
}

/// One spaceship, heading one way.
pub(crate) struct ShipKind {
    pub(crate) motion: Motion,
    pub(crate) phases: Vec<ShipPhase>,
    /// The direction of flight, and the direction at right angles to it.
    pub(crate) forward: Cell,
    pub(crate) across: Cell,
    /// The distance along `forward` that it covers in a period.
    stride: i64,
    /// What it covers along `forward` and along `across`, from its origin in its first phase.
    length: Span,
    width: Span,
    /// The furthest that its hull reaches from its origin along x or y, in any phase.
    pub(super) radius: i64,
}

/// A ship, as it is at time 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Ship {
    /// The index of its kind in a [catalogue](super::ship_catalogue).
    pub(crate) kind: usize,
    pub(crate) phase: usize,
    pub(crate) origin: Cell,
}

impl Ship {
    #[inline]
    pub(crate) fn shifted(self, (dx, dy): Cell) -> Self {
        Self { origin: (self.origin.0 + dx, self.origin.1 + dy), ..self }
    }

    /// The same ship, with its position counted from another cell.
    #[inline]
    pub(crate) fn relative_to(self, (x, y): Cell) -> Self {
        self.shifted((-x, -y))
    }
}

/// One path of a kind of ship. Lanes are ordered from side to side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Lane {
    /// The position of the ships' origins along [`ShipKind::across`].
    across: i64,
    /// The position of the starting point along [`ShipKind::forward`], which is less than one stride.
    start: i64,
}

/// The position of a cell along an axis. This is [`along`](super::hull::along) for values that fit in `i64`.
#[inline]
pub(crate) fn dot(axis: Cell, (x, y): Cell) -> i64 {
    axis.0 * x + axis.1 * y
}

/// The direction at right angles to another, to the right of a ship that flies along it.
pub(crate) fn across(forward: Cell) -> Cell {
    (-forward.1, forward.0)
}

/// What a hull covers along an axis, for values that fit in `i64`.
#[inline]
pub(crate) fn span_of(hull: &Hull, axis: Cell) -> Span {
    let (least, most) = hull.along(axis);
    (least as i64, most as i64)
}

impl ShipKind {
    /// The kind whose first phase is `object` at time 0. Every phase must fit in a leaf with its halo.
    pub(super) fn of(object: &Object) -> Self {
        let motion = object.motion();
        let common = motion.dx.gcd(&motion.dy);
        let forward = (motion.dx / common, motion.dy / common);
        let across = across(forward);
        let hull = object.hull();
        let phases: Vec<_> = (0..motion.period as i64).map(|time| ShipPhase::of(object, time)).collect();
        let sides = phases.iter().flat_map(|phase| phase.hull.extent());
        Self {
            motion,
            radius: sides.map(|(least, most)| most.max(-least)).fold(0, i64::max),
            phases,
            forward,
            across,
            stride: dot(forward, motion.shift()),
            length: span_of(&hull, forward),
            width: span_of(&hull, across),
        }
    }

    pub(super) fn period(&self) -> i64 {
        self.motion.period as i64
    }

    /// The same ship with time 0 moved to `time`, which gives its phase and its origin then.
    #[inline]
    pub(crate) fn at(&self, ship: Ship, time: i64) -> Ship {
        let age = ship.phase as i64 + time;
        let periods = age.div_euclid(self.period());
        let origin = (ship.origin.0 + periods * self.motion.dx, ship.origin.1 + periods * self.motion.dy);
        Ship { phase: (age - periods * self.period()) as usize, origin, ..ship }
    }

    /// The bounding box of the ship at time 0.
    #[inline]
    pub(crate) fn extent(&self, ship: Ship) -> Extent {
        shifted(self.phases[ship.phase].extent, ship.origin)
    }

    /// The bounding box of the ship at `time`.
    #[inline]
    pub(crate) fn extent_at(&self, ship: Ship, time: i64) -> Extent {
        self.extent(self.at(ship, time))
    }

    /// The ship's cells at `time`, and the top-left cell of their bounding box.
    pub(crate) fn cells_at(&self, ship: Ship, time: i64) -> (&Leaf, Cell) {
        let Ship { phase, origin, .. } = self.at(ship, time);
        (&self.phases[phase].cells, self.phases[phase].corner(origin))
    }

    /// `leaf`, whose corner is at (0, 0), with the cells of the ship at time 0 flipped.
    pub(super) fn toggled(&self, ship: Ship, leaf: &Leaf) -> Leaf {
        let mut toggled = *leaf;
        for (y, cells) in rows_in_leaf(&self.phases[ship.phase].cells, self.extent(ship)) {
            toggled.0[y] ^= cells;
        }
        toggled
    }

    /// Whether a cell of `leaf`, whose corner is at (0, 0), is within reach of the ship at `time`.
    #[inline]
    pub(crate) fn touches(&self, ship: Ship, time: i64, leaf: &Leaf) -> bool {
        let ship = self.at(ship, time);
        let within_reach = self.extent(ship).map(|(least, most)| (least - REACH, most + REACH));
        let rows = rows_in_leaf(&self.phases[ship.phase].halo, within_reach);
        rows.fold(0, |any, (y, halo)| any | (halo & leaf.0[y])) != 0
    }

    /// The ship's hull at time 0.
    #[inline]
    pub(crate) fn hull(&self, ship: Ship) -> Hull {
        self.phases[ship.phase].hull.shifted(ship.origin)
    }

    /// What the hull of a ship whose origin is at (0, 0) may cover along `axis`, whatever its phase.
    pub(crate) fn span_in_any_phase(&self, axis: Cell) -> Span {
        span_of(&self.phases.iter().map(|phase| phase.hull).fold(Hull::EMPTY, Hull::union), axis)
    }

    /// The ship's lane, and the time at which it is at the starting point in its first phase.
    #[inline]
    pub(crate) fn lane_and_timing(&self, ship: Ship) -> (Lane, i64) {
        let (periods, start) = dot(self.forward, ship.origin).div_mod_floor(&self.stride);
        (Lane { across: dot(self.across, ship.origin), start }, -periods * self.period() - ship.phase as i64)
    }

    /// The positions along `across` that are within reach of the ships on `lane`.
    #[inline]
    pub(crate) fn swath(&self, lane: Lane) -> Span {
        let reach = reach(self.across) as i64;
        (lane.across + self.width.0 - reach, lane.across + self.width.1 + reach)
    }

    /// The lanes whose swaths overlap these positions along `across`.
    #[inline]
    pub(crate) fn lanes_near(&self, (least, most): Span) -> RangeInclusive<Lane> {
        let (left, right) = self.swath(Lane { across: 0, start: 0 });
        Lane { across: least - right, start: 0 }..=Lane { across: most - left, start: self.stride }
    }

    /// The first and the last time at which a ship on `lane` with timing 0 may be within reach of these
    /// positions along `forward`.
    #[inline]
    pub(crate) fn passage(&self, lane: Lane, (least, most): Span) -> Span {
        let reach = reach(self.forward) as i64;
        let to_first = least - reach - self.length.1 - lane.start;
        let to_last = most + reach - self.length.0 - lane.start;
        let time_to_cover = |distance: i64| (distance * self.period()).div_euclid(self.stride);
        (time_to_cover(to_first), time_to_cover(to_last))
    }

    /// The positions along `forward` that a ship on `lane` with timing 0 may cover at `time`.
    #[inline]
    pub(crate) fn length_at(&self, lane: Lane, time: i64) -> Span {
        let flown = lane.start + (time * self.stride).div_euclid(self.period());
        (flown + self.length.0, flown + self.length.1 + 1)
    }
}

/// The index and the cells of each row of a leaf at (0, 0), once `shape` has been moved so that it fills
/// `area`.
#[inline]
fn rows_in_leaf(shape: &Leaf, [(left, _), (top, bottom)]: Extent) -> impl Iterator<Item = (usize, u32)> {
    let side = LEAF_SIDE as i64;
    let rows = if left.abs() < side { top.max(0)..side.min(bottom + 1) } else { 0..0 };
    rows.map(move |y| (y as usize, shape.0[(y - top) as usize] << left.max(0) >> (-left).max(0)))
}
