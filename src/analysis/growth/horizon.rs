//! The horizon of a model of growth: for how long it must hold in order to hold for ever.
//!
//! **Claim.** By the horizon, any two things in the model that ever come within reach have done so in every
//! relative position and phase that they ever will.
//!
//! **Idea.** A stream has ever more copies, but they all lie on one segment, whose two ends move steadily.
//! One end moves with the engine, and the other with the oldest copy. So the separating axis test of
//! [`hull`](crate::objects::hull) applies to a whole stream at once, with one more axis, at right angles to
//! the segment.
//!
//! ```text
//! <- [engine] o   o   o   o   o ->
//!             ^               ^
//!         newest end      oldest end
//! ```
//!
//! There are four kinds of meeting:
//!
//! - Most meetings come to an end, and the horizon lies after the last of those.
//! - An object that stays beside a stream meets one copy after another, in ways that repeat. One cycle of
//!   those is enough.
//! - Streams of engines with the same motion keep their arrangement from one period to the next. Every copy
//!   meets the other stream as the first copy does, so the first copy is tested as an object.
//! - Streams of engines with different motions may cross for ever. Unless their copies have the same
//!   velocity, there is no horizon.

use num_integer::Integer;

use super::Growth;
use crate::analysis::Motion;
use crate::objects::cell_list::chebyshev_length;
use crate::objects::collisions::CollisionIndex;
use crate::objects::hull::{AXES, Hull, TimeInterval, along, reach};
use crate::objects::object_model::saturating_lcm;
use crate::rule::{Cell, Grid};

/// All that lies between two hulls in steady motion: a stream, or a single object if both ends are alike.
struct MovingSegment {
    /// The hull of the newest copy, which keeps up with the engine.
    newest: Hull,
    engine_motion: Motion,
    /// The hull of the oldest copy, which moves as every copy does.
    oldest: Hull,
    copy_motion: Motion,
}

/// A limit that a segment never passes along some axis: its position at time 0, and how it moves.
#[derive(Clone, Copy)]
struct MovingBound {
    position: i128,
    motion: Motion,
}

/// Returns the horizon in generations, or `None` if there is none or it is too far to count. `stream_lengths`
/// says how many copies of each core's products there were at the start.
pub(super) fn horizon(growth: &Growth, stream_lengths: &[Vec<i64>]) -> Option<u64> {
    let period = growth.period as i64;
    let mut bodies: Vec<_> = growth.others.iter().map(|object| (object.hull(), object.motion())).collect();
    let mut streams = Vec::new();
    for (core, lengths) in growth.cores.iter().zip(stream_lengths) {
        bodies.push((core.hull, core.motion));
        for (product, &length) in core.products.iter().zip(lengths) {
            // The hull at time 0 of the copy that period `k` adds.
            let copy = |k: i64| {
                let hull = product.hull().shifted((k * core.motion.dx, k * core.motion.dy));
                hull.rewound(product.motion(), (k + 1) * period)
            };
            bodies.push((copy(0), product.motion()));
            streams.push(MovingSegment {
                newest: copy(-1),
                engine_motion: core.motion,
                oldest: copy(-length.max(1)),
                copy_motion: product.motion(),
            });
        }
    }

    // By `latest`, every meeting has ended, or has begun if it is endless.
    let mut latest = 0;
    let mut longest_cycle = 1;
    let collisions = CollisionIndex::new(bodies.iter().copied(), Grid::PLANE);
    collisions.for_each_passing(TimeInterval::FUTURE, |_, times| latest = latest.max(times.last));
    let mut wait_for =
        |times: TimeInterval| latest = latest.max(if times.is_endless() { times.first } else { times.last });
    for (i, stream) in streams.iter().enumerate() {
        for &(hull, motion) in &bodies {
            let Some(times) = stream.meeting(&MovingSegment::single(hull, motion)) else { continue };
            wait_for(times);
            if times.is_endless() {
                longest_cycle = longest_cycle.max(stream.periods_in_cycle(motion));
            }
        }
        for other in streams[..i].iter().filter(|other| other.engine_motion != stream.engine_motion) {
            let Some(times) = stream.meeting(other) else { continue };
            if times.is_endless() && other.copy_motion.velocity() != stream.copy_motion.velocity() {
                return None;
            }
            wait_for(times);
        }
    }
    let common_period = bodies.iter().map(|(_, motion)| motion.period).fold(1, saturating_lcm);
    (latest as u64).checked_add(common_period.checked_mul(longest_cycle)?)
}

impl MovingSegment {
    fn single(hull: Hull, motion: Motion) -> Self {
        Self { newest: hull, engine_motion: motion, oldest: hull, copy_motion: motion }
    }

    /// The velocity of the copies as seen from something that moves with `observer`.
    fn velocity_seen_from(&self, observer: Motion) -> Motion {
        let copies = self.copy_motion;
        let dx = copies.dx * observer.period as i64 - observer.dx * copies.period as i64;
        let dy = copies.dy * observer.period as i64 - observer.dy * copies.period as i64;
        Motion { period: copies.period * observer.period, dx, dy }.velocity()
    }

    /// The axis at right angles to the segment. A single object has none.
    fn normal(&self) -> Option<Cell> {
        let Motion { dx, dy, .. } = self.velocity_seen_from(self.engine_motion);
        let common = dx.gcd(&dy);
        (common != 0).then(|| (-dy / common, dx / common))
    }

    /// The fewest periods of the engine in which a whole number of copies pass something that moves along the
    /// stream.
    fn periods_in_cycle(&self, observer: Motion) -> u64 {
        let leaving = self.velocity_seen_from(self.engine_motion);
        let passing = self.velocity_seen_from(observer);
        // One copy leaves the engine in each period, so `passing_speed / leaving_speed` copies pass the
        // observer. The answer is the denominator of that fraction in lowest terms.
        let leaving_speed = chebyshev_length(leaving.shift()) * passing.period;
        let passing_speed = chebyshev_length(passing.shift()) * leaving.period;
        leaving_speed / leaving_speed.gcd(&passing_speed).max(1)
    }

    /// The rear and the front bound along an axis. The rear moves with the slower end and the front with the
    /// faster, so they enclose the segment at all future times.
    fn bounds_along(&self, axis: Cell) -> (MovingBound, MovingBound) {
        let newest = self.newest.along(axis);
        let oldest = self.oldest.along(axis);
        let engine = self.engine_motion;
        let copies = self.copy_motion;
        let is_engine_slower = along(axis, engine.shift()) * i128::from(copies.period)
            < along(axis, copies.shift()) * i128::from(engine.period);
        let (slower, faster) = if is_engine_slower { (engine, copies) } else { (copies, engine) };
        let rear = MovingBound { position: newest.0.min(oldest.0), motion: slower };
        let front = MovingBound { position: newest.1.max(oldest.1), motion: faster };
        (rear, front)
    }

    /// The future times at which no axis separates the two segments.
    fn meeting(&self, other: &Self) -> Option<TimeInterval> {
        let normals = [self.normal(), other.normal()].into_iter().flatten();
        let mut times = TimeInterval::FUTURE;
        for axis in normals.chain(AXES) {
            let (own_rear, own_front) = self.bounds_along(axis);
            let (other_rear, other_front) = other.bounds_along(axis);
            for (rear, front) in [(own_rear, other_front), (other_rear, own_front)] {
                let gap = rear.position - front.position - reach(axis);
                times = times.while_gap_closed(axis, gap, rear.motion, front.motion)?;
            }
        }
        Some(times)
    }
}
