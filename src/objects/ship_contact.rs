//! When two ships in free flight first come within reach of each other.
//!
//! Three tests narrow the times down, from the cheapest to the exact one: the ships' origins, their
//! [hulls](super::hull), and their cells.

use num_integer::Integer;

use super::Motion;
use super::hull::{ALL_AXES, REACH, TimeInterval};
use super::ship::{Ship, ShipKind};
use crate::rule::Cell;

/// How two kinds of ship move relative to each other.
#[derive(Clone, Copy)]
pub(crate) enum Course {
    /// They have the same velocity.
    Together,
    /// They fly head-on, or one overtakes the other.
    Parallel,
    /// Their paths cross. They keep their distance along this axis.
    Crossing(Cell),
}

impl Course {
    pub(crate) fn between(a: Motion, b: Motion) -> Self {
        let (dx, dy) = relative_shift(a, b);
        if (dx, dy) == (0, 0) {
            Self::Together
        } else if a.dx * b.dy == a.dy * b.dx {
            Self::Parallel
        } else {
            // The sign is fixed, so that opposite relative velocities give the same axis.
            let common = if (dy, -dx) > (0, 0) { dx.gcd(&dy) } else { -dx.gcd(&dy) };
            Self::Crossing((dy / common, -dx / common))
        }
    }
}

/// How far `b` moves relative to `a` in the product of their periods.
#[inline]
fn relative_shift(a: Motion, b: Motion) -> Cell {
    let [a_period, b_period] = [a.period as i64, b.period as i64];
    (b.dx * a_period - a.dx * b_period, b.dy * a_period - a.dy * b_period)
}

/// The first of `times` at which a cell of one ship is within reach of a cell of the other.
///
/// It tries each generation in which their hulls are within reach, so there must not be too many of those.
#[inline]
pub(crate) fn first_contact(a: (Ship, &ShipKind), b: (Ship, &ShipKind), times: TimeInterval) -> Option<i64> {
    if !may_be_close(a, b, times) {
        return None;
    }
    let ((a, a_kind), (b, b_kind)) = (a, b);
    let close = times.while_within_reach(
        (&a_kind.hull(a), a_kind.motion),
        (&b_kind.hull(b), b_kind.motion),
        &ALL_AXES,
    )?;
    (close.first..=close.last).find(|&time| {
        let (cells, corner) = b_kind.cells_at(b, time);
        a_kind.touches(a.relative_to(corner), time, cells)
    })
}

/// A test without a division that rules out most pairs: whether their origins, moving steadily, come close
/// along x and along y during `times`.
#[inline]
fn may_be_close((a, a_kind): (Ship, &ShipKind), (b, b_kind): (Ship, &ShipKind), times: TimeInterval) -> bool {
    // Distances are scaled by the two periods, which makes them whole numbers.
    let scale = a_kind.period() * b_kind.period();
    let margin = i128::from(scale * (a_kind.radius + b_kind.radius + REACH));
    let closes = |gap: i64, widening: i64| {
        let gap_at = |time: i64| i128::from(gap * scale) + i128::from(widening) * i128::from(time);
        let [first, last] = [times.first, times.last].map(gap_at);
        first.min(last) <= margin && first.max(last) >= -margin
    };
    let (dx, dy) = relative_shift(a_kind.motion, b_kind.motion);
    times.first <= times.last && closes(b.origin.0 - a.origin.0, dx) && closes(b.origin.1 - a.origin.1, dy)
}
