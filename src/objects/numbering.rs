//! The lane and the timing of a ship, as users see them.
//!
//! A ship sweeps a band as it flies. Its *lane* is the x at which the middle of that band crosses the row
//! y = 0, and its *timing* is the first generation at which one of its cells has reached that row. For a ship
//! that flies east or west, x and y change places.
//!
//! ```text
//!      x  0 1 2 3 4 5
//! y = -2  . O . . . .       This glider's band meets y = 0 from x = 0 to x = 3. The middle of that,
//!     -1  . . O . . .       1.5, is rounded up for a ship that flies NE or SE, which gives lane 2.
//!      0  O O O . . .
//! ```
//!
//! For a glider this gives the lane that synthesis databases use: that of its leading cell, in the phase that
//! has three cells in a horizontal row. The flight engine has [keys of its own](super::ship), which depend on
//! the phase in which it first met the ship.

use num_bigint::BigInt;
use num_integer::Integer;

use super::Motion;
use super::orbit::Object;
use super::ship::dot;
use crate::geometry::Point;
use crate::rule::{Cell, Grid};

/// Gives the lane and the timing of one phase of a ship, wherever it is moved.
pub(crate) struct Numbering {
    motion: Motion,
    /// The axis along which lanes are counted, and the lane of the ship where it is.
    across: Cell,
    lane: i64,
    /// The direction, along x or y, in which the ship passes 0.
    onward: Cell,
    /// The position of the foremost cell in that direction, in each generation of a period.
    fronts: Vec<i64>,
}

impl Numbering {
    pub(crate) fn of(ship: &Object) -> Self {
        let motion = ship.motion();
        let Motion { dx, dy, .. } = motion;
        // With its sign, this divisor makes lanes grow rightwards whichever way the ship flies.
        let common = dx.gcd(&dy) * dy.signum();
        let across = if dy == 0 { (0, 1) } else { (dy / common, -dx / common) };
        let onward = if dy == 0 { (dx.signum(), 0) } else { (0, dy.signum()) };

        let times = 0..motion.period as i64;
        let along = |axis: Cell, time: i64| ship.cells_at(time, Grid::PLANE).map(move |cell| dot(axis, cell));
        let band = || times.clone().flat_map(|time| along(across, time));
        let twice_middle = band().fold(i64::MAX, i64::min) + band().fold(i64::MIN, i64::max);
        let rounds_up = dx > 0 && dy != 0;
        let lane = (twice_middle + i64::from(rounds_up)).div_euclid(2);
        let fronts = times.clone().map(|time| along(onward, time).fold(i64::MIN, i64::max)).collect();
        Self { motion, across, lane, onward, fronts }
    }

    /// The lane of the ship after this move.
    pub(crate) fn lane(&self, moved: &Point) -> BigInt {
        position_along(self.across, moved) + self.lane
    }

    /// The timing of the ship after this move, counted from its time 0.
    pub(crate) fn timing(&self, moved: &Point) -> BigInt {
        let period = self.motion.period as i64;
        let stride = dot(self.onward, self.motion.shift());
        let (periods, ahead) = position_along(self.onward, moved).div_mod_floor(&stride.into());
        let ahead = i64::try_from(ahead).unwrap_or_default();
        let arrival = |(time, front): (i64, &i64)| time - period * (front + ahead).div_euclid(stride);
        let first_arrival = (0..).zip(&self.fronts).map(arrival).fold(i64::MAX, i64::min);
        first_arrival - periods * period
    }
}

/// [`dot`] for a point at any distance.
fn position_along(axis: Cell, point: &Point) -> BigInt {
    &point.x * axis.0 + &point.y * axis.1
}
