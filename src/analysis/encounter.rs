//! When two objects in steady motion are close enough to affect each other.

use std::ops::RangeInclusive;

use num_integer::Integer;

use super::orbit::Object;
use crate::rule::{Edges, Grid};

/// Cells this far apart still share a neighbour.
const REACH: i128 = 2;

pub(super) fn same_velocity(a: &Object, b: &Object) -> bool {
    let (a, b) = (a.motion(), b.motion());
    (a.dx * b.period as i64, a.dy * b.period as i64) == (b.dx * a.period as i64, b.dy * a.period as i64)
}

/// The times at which their hulls are within reach, or `None` if there are none. An end at the limit of
/// `i64` means for ever. Along an axis that wraps, they count as always within reach.
pub(super) fn encounter(a: &Object, b: &Object, grid: Grid) -> Option<RangeInclusive<i64>> {
    let (mut first, mut last) = (i128::from(i64::MIN), i128::from(i64::MAX));
    let (motions, sides) = ([a.motion(), b.motion()], <[u32; 2]>::from(grid.size()));
    for axis in (0..2).filter(|&axis| grid.edges() != Edges::Wrap || sides[axis] == 0) {
        let hull = |object: &Object| {
            let (offset, (least, most)) = (<[i64; 2]>::from(object.offset)[axis], object.orbit.hull[axis]);
            (i128::from(offset + least), i128::from(offset + most))
        };
        // They are within reach while `a` has gained between `least` and `most` cells on `b`.
        let (least, most) = (hull(b).0 - hull(a).1 - REACH, hull(b).1 - hull(a).0 + REACH);
        let [shifts, periods] = [motions.map(|m| [m.dx, m.dy][axis]), motions.map(|m| m.period as i64)];
        let (gain, per) = (
            i128::from(shifts[0] * periods[1] - shifts[1] * periods[0]),
            i128::from(periods[0] * periods[1]),
        );
        if gain == 0 {
            (least..=most).contains(&0).then_some(())?;
        } else {
            let ends = [least * per, most * per].map(|cells| Integer::div_floor(&cells, &gain));
            (first, last) = (first.max(ends[0].min(ends[1])), last.min(ends[0].max(ends[1])));
        }
    }
    (first <= last).then_some(first as i64..=last as i64)
}
