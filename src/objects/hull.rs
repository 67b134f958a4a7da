//! The proof that two objects in steady motion are too far apart to interact, or when they may.
//!
//! **Claim.** Two objects affect each other only through a cell that has neighbours in both. So they are
//! independent for as long as they are more than two cells apart.
//!
//! **Idea.** Each object is bounded by an octagon, its [`Hull`]: the least and greatest x, y, x + y and x - y
//! of its cells. Collision detection knows this as an 8-DOP. The diagonal sides suit gliders, whose lanes are
//! diagonal. The hull covers every phase and moves at the object's mean velocity, so the gap between two
//! hulls along an axis is linear in time:
//!
//! ```text
//!    ___                  ___
//!   /   \                /   \
//!  |  A  | -> a         |  B  | -> b       gap(t) = gap(0) + (b - a) t
//!   \___/|<--- gap ---->|\___/
//! ```
//!
//! This is the separating axis test: a wide enough gap along any one axis keeps the two apart. The times at
//! which an axis has no such gap are an interval, and the objects can interact only in the intersection of
//! those intervals.
//!
//! **Invariant.** The arithmetic is exact, and hulls are rounded outwards. So the test may report a meeting
//! that turns out harmless, but it never misses one.

use num_integer::Integer;

use super::Motion;
use super::cell_list::Extent;
use crate::rule::Cell;

/// The directions along which a hull is measured.
pub(crate) const AXES: [Cell; 4] = [(1, 0), (0, 1), (1, 1), (1, -1)];
/// The indices of all the [`AXES`].
pub(crate) const ALL_AXES: [usize; 4] = [0, 1, 2, 3];

/// The projection of a position or a move onto an axis, as a dot product.
pub(crate) fn along(axis: Cell, (x, y): Cell) -> i128 {
    i128::from(axis.0) * i128::from(x) + i128::from(axis.1) * i128::from(y)
}

/// The greatest distance along x or y at which two cells share a neighbour, and so can affect the same cell.
pub(crate) const REACH: i64 = 2;

/// How far apart along an axis two cells can be and still share a neighbour. Such cells are "within reach".
pub(crate) fn reach(axis: Cell) -> i128 {
    i128::from(REACH * (axis.0.abs() + axis.1.abs()))
}

/// A bounding octagon at time 0: the least and greatest position along each of the [`AXES`].
#[derive(Clone, Copy)]
pub(crate) struct Hull(pub(crate) [(i64, i64); 4]);

impl Hull {
    pub(crate) const EMPTY: Self = Self([(i64::MAX, i64::MIN); 4]);

    pub(crate) fn of(cells: &[Cell]) -> Self {
        let around = |&(x, y): &Cell| Self([x, y, x + y, x - y].map(|position| (position, position)));
        cells.iter().map(around).fold(Self::EMPTY, Self::union)
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self(std::array::from_fn(|i| (self.0[i].0.min(other.0[i].0), self.0[i].1.max(other.0[i].1))))
    }

    pub(crate) fn extent(&self) -> Extent {
        [self.0[0], self.0[1]]
    }

    /// The least and greatest position along any axis. For one that is not parallel to any of the [`AXES`],
    /// they are those of the bounding box.
    #[inline]
    pub(crate) fn along(&self, axis: Cell) -> (i128, i128) {
        if let Some(i) = AXES.iter().position(|&own| own == axis) {
            return (self.0[i].0.into(), self.0[i].1.into());
        }
        if let Some(i) = AXES.iter().position(|&(x, y)| (-x, -y) == axis) {
            return (-i128::from(self.0[i].1), -i128::from(self.0[i].0));
        }
        let [(left, right), (top, bottom)] = self.extent();
        let (rear_x, front_x) = if axis.0 < 0 { (right, left) } else { (left, right) };
        let (rear_y, front_y) = if axis.1 < 0 { (bottom, top) } else { (top, bottom) };
        (along(axis, (rear_x, rear_y)), along(axis, (front_x, front_y)))
    }

    pub(crate) fn shifted(self, by: Cell) -> Self {
        let shifts = AXES.map(|axis| along(axis, by) as i64);
        Self(std::array::from_fn(|i| (self.0[i].0 + shifts[i], self.0[i].1 + shifts[i])))
    }

    /// Whether two hulls are within reach at time 0 along all of `axes`, which are indices into [`AXES`].
    #[inline]
    pub(crate) fn is_within_reach_of(&self, other: &Self, axes: &[usize]) -> bool {
        axes.iter().all(|&i| {
            let gap = i128::from(self.0[i].0.max(other.0[i].0)) - i128::from(self.0[i].1.min(other.0[i].1));
            gap <= reach(AXES[i])
        })
    }

    /// The hull of all cells that are at most `margin` from this one along x and along y.
    pub(crate) fn widened(self, margin: i64) -> Self {
        let margins = AXES.map(|(x, y)| margin * (x.abs() + y.abs()));
        Self(std::array::from_fn(|i| (self.0[i].0 - margins[i], self.0[i].1 + margins[i])))
    }

    /// Where this hull was `generations` earlier, if it moves steadily. The result is rounded outwards.
    pub(crate) fn rewound(self, motion: Motion, generations: i64) -> Self {
        Self(std::array::from_fn(|i| {
            // The distance travelled is the fraction `scaled_distance / period`.
            let scaled_distance = along(AXES[i], motion.shift()) * i128::from(generations);
            let period = i128::from(motion.period);
            let rounded_up = Integer::div_ceil(&scaled_distance, &period);
            let rounded_down = Integer::div_floor(&scaled_distance, &period);
            (self.0[i].0 - rounded_up as i64, self.0[i].1 - rounded_down as i64)
        }))
    }
}

/// The times from `first` to `last` inclusive. An end at the limit of `i64` means for ever.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct TimeInterval {
    pub(crate) first: i64,
    pub(crate) last: i64,
}

impl TimeInterval {
    pub(crate) const ALWAYS: Self = Self { first: i64::MIN, last: i64::MAX };
    pub(crate) const FUTURE: Self = Self { first: 0, last: i64::MAX };

    pub(crate) fn is_endless(self) -> bool {
        self.last == i64::MAX
    }

    /// Narrows the interval to the times at which a gap is closed, or returns `None` if there are none.
    ///
    /// At time 0 the `leader` is `gap` ahead of the `follower` along `axis`. The gap is closed when it is 0
    /// or less.
    pub(crate) fn while_gap_closed(
        self,
        axis: Cell,
        gap: i128,
        leader: Motion,
        follower: Motion,
    ) -> Option<Self> {
        // Solve gap + widening * t <= 0. Both terms are scaled by the two periods, which makes them whole
        // numbers.
        let leader_period = i128::from(leader.period);
        let follower_period = i128::from(follower.period);
        let widening =
            along(axis, leader.shift()) * follower_period - along(axis, follower.shift()) * leader_period;
        let gap = gap.saturating_mul(leader_period * follower_period);
        // A meeting that ends too late to count must not be taken for an endless one.
        let clamped = |time: i128| time.clamp(i128::from(i64::MIN), i128::from(i64::MAX - 1)) as i64;
        let mut narrowed = self;
        match widening.signum() {
            0 if gap > 0 => return None,
            0 => {}
            1 => narrowed.last = self.last.min(clamped(gap.saturating_neg().div_euclid(widening))),
            _ => narrowed.first = self.first.max(clamped(Integer::div_ceil(&gap, &-widening))),
        }
        (narrowed.first <= narrowed.last).then_some(narrowed)
    }

    /// Narrows the interval to the times at which two moving hulls are within reach along all of `axes`,
    /// which are indices into [`AXES`].
    pub(crate) fn while_within_reach(
        self,
        a: (&Hull, Motion),
        b: (&Hull, Motion),
        axes: &[usize],
    ) -> Option<Self> {
        let mut times = self;
        for &i in axes {
            times = times.while_within_reach_along(AXES[i], a, b)?;
        }
        Some(times)
    }

    /// Narrows the interval to the times at which two moving hulls are within reach along one axis.
    #[inline]
    pub(crate) fn while_within_reach_along(
        self,
        axis: Cell,
        (a, a_motion): (&Hull, Motion),
        (b, b_motion): (&Hull, Motion),
    ) -> Option<Self> {
        let (a_rear, a_front) = a.along(axis);
        let (b_rear, b_front) = b.along(axis);
        let times = self.while_gap_closed(axis, a_rear - b_front - reach(axis), a_motion, b_motion)?;
        times.while_gap_closed(axis, b_rear - a_front - reach(axis), b_motion, a_motion)
    }
}
