//! Finds which of many moving hulls come within reach of one another, without testing every pair.
//!
//! Ash may have millions of objects, but it has only a few velocities. Objects with one velocity keep their
//! distances, so each such group goes into a bounding volume hierarchy that is built once and is valid at all
//! times. A member of another group then descends only into the branches that its path touches.
//!
//! The hierarchy needs no pointers. A branch is a range of the group's members, split at its middle, and its
//! hull is stored at the index of that split:
//!
//! ```text
//! index       0    1      2      3      4
//! members     a    b      c      d      e
//! branches    -    ab   abcde   cde    de
//! ```
//!
//! A branch's hull encloses those of its members, so skipping a branch never misses a meeting.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::Motion;
use super::hull::{ALL_AXES, Hull, TimeInterval};
use super::topology::{axis_limits, has_joined_edges};
use crate::rule::Grid;

/// A branch of up to this many members is split as it comes. The number is a judgement: sorting so few costs
/// more than it saves.
const MAX_UNSORTED_MEMBERS: usize = 32;

/// Moving hulls, grouped by velocity. Each is known by its index in the order in which they were given.
pub(crate) struct CollisionIndex {
    groups: Vec<VelocityGroup>,
    /// The indices of the [axes](super::hull::AXES) that do not wrap. Along the others, everything counts
    /// as always within reach.
    axes: Vec<usize>,
}

/// How two objects of different velocities meet.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Encounter {
    /// Their velocities differ along an axis that does not wrap, so they are within reach for a limited time.
    Passing,
    /// Their velocities differ only along axes that wrap, so they may meet again on every lap.
    Circling,
}

struct VelocityGroup {
    velocity: Motion,
    /// The index and hull of each member. The members of a branch are next to one another.
    members: Vec<(usize, Hull)>,
    /// The hull of each branch, at the index of the first member of its second half.
    branches: Vec<Hull>,
}

/// A query for what a moving hull meets during `times`, which may be narrowed as the search goes.
struct Probe<'a> {
    hull: &'a Hull,
    velocity: Motion,
    times: TimeInterval,
}

impl CollisionIndex {
    pub(crate) fn new(bodies: impl Iterator<Item = (Hull, Motion)>, grid: Grid) -> Self {
        let mut by_velocity: BTreeMap<Motion, Vec<(usize, Hull)>> = BTreeMap::new();
        for (index, (hull, motion)) in bodies.enumerate() {
            by_velocity.entry(motion.velocity()).or_default().push((index, hull));
        }
        let group = |(velocity, mut members): (Motion, Vec<_>)| {
            let mut branches = vec![Hull::EMPTY; members.len()];
            build_hierarchy(&mut members, &mut branches);
            VelocityGroup { velocity, members, branches }
        };
        // If x or y wraps, so do both diagonals.
        let axes = if has_joined_edges(grid) {
            (0..2).filter(|&axis| axis_limits(grid)[axis].is_none()).collect()
        } else {
            ALL_AXES.to_vec()
        };
        Self { groups: by_velocity.into_iter().map(group).collect(), axes }
    }

    /// Each pair of groups that meet in this way. The smaller comes first, as each of its members needs a
    /// search.
    fn group_pairs(&self, encounter: Encounter) -> impl Iterator<Item = (&VelocityGroup, &VelocityGroup)> {
        let pairs =
            self.groups.iter().enumerate().flat_map(|(i, a)| self.groups[..i].iter().map(move |b| (a, b)));
        pairs
            .map(|(a, b)| if a.members.len() <= b.members.len() { (a, b) } else { (b, a) })
            .filter(move |(a, b)| self.encounter_between(a, b) == encounter)
    }

    fn encounter_between(&self, a: &VelocityGroup, b: &VelocityGroup) -> Encounter {
        // Two points that start together stay within reach for ever, unless they part along an axis that does
        // not wrap.
        let point = Hull::of(&[(0, 0)]);
        let together =
            TimeInterval::FUTURE.while_within_reach((&point, a.velocity), (&point, b.velocity), &self.axes);
        if together == Some(TimeInterval::FUTURE) { Encounter::Circling } else { Encounter::Passing }
    }

    /// The first time, from 0 on, at which two hulls are within reach in this kind of encounter.
    pub(crate) fn soonest_meeting(&self, encounter: Encounter) -> Option<i64> {
        let mut soonest: Option<i64> = None;
        for (few, many) in self.group_pairs(encounter) {
            for (_, hull) in &few.members {
                // Branch and bound: only a meeting before the best so far is of interest.
                let times = TimeInterval { first: 0, last: soonest.map_or(i64::MAX, |soonest| soonest - 1) };
                let mut probe = Probe { hull, velocity: few.velocity, times };
                many.search(&mut probe, &self.axes, &mut |_, meeting, remaining| {
                    soonest = Some(meeting.first);
                    remaining.last = meeting.first - 1;
                });
            }
        }
        soonest
    }

    /// Calls `found` with each pair that passes within reach during `times`, and the part of `times` in which
    /// it does.
    pub(crate) fn for_each_passing(
        &self,
        times: TimeInterval,
        mut found: impl FnMut([usize; 2], TimeInterval),
    ) {
        for (few, many) in self.group_pairs(Encounter::Passing) {
            for (index, hull) in &few.members {
                let mut probe = Probe { hull, velocity: few.velocity, times };
                many.search(&mut probe, &self.axes, &mut |other, meeting, _| found([*index, other], meeting));
            }
        }
    }

    /// Calls `found` with each hull that stays within reach of the given one for ever, as it has the same
    /// velocity.
    pub(crate) fn for_each_companion(&self, hull: &Hull, motion: Motion, mut found: impl FnMut(usize)) {
        let velocity = motion.velocity();
        let Some(group) = self.groups.iter().find(|group| group.velocity == velocity) else { return };
        let mut pending = vec![(0, group.members.len())];
        while let Some((start, end)) = pending.pop() {
            if !group.hull_of((start, end)).is_within_reach_of(hull, &self.axes) {
                continue;
            }
            match (end - start) / 2 {
                0 => found(group.members[start].0),
                half => pending.extend([(start, start + half), (start + half, end)]),
            }
        }
    }
}

/// Splits the members at the median of their longer side, recursively, and returns the hull of them all.
fn build_hierarchy(members: &mut [(usize, Hull)], branches: &mut [Hull]) -> Hull {
    let half = members.len() / 2;
    if half == 0 {
        return members[0].1;
    }
    if members.len() > MAX_UNSORTED_MEMBERS {
        let whole = members.iter().fold(Hull::EMPTY, |whole, (_, hull)| whole.union(*hull));
        let [width, height] = whole.extent().map(|(least, most)| most.abs_diff(least));
        let axis = usize::from(height > width);
        members.select_nth_unstable_by_key(half, |(_, hull)| hull.0[axis].0);
    }
    let first = build_hierarchy(&mut members[..half], &mut branches[..half]);
    let second = build_hierarchy(&mut members[half..], &mut branches[half..]);
    branches[half] = first.union(second);
    branches[half]
}

impl VelocityGroup {
    /// The hull of the branch that has the members from `start` up to `end`.
    fn hull_of(&self, (start, end): (usize, usize)) -> &Hull {
        match end - start {
            1 => &self.members[start].1,
            count => &self.branches[start + count / 2],
        }
    }

    /// Calls `found` for each member that the probe meets. It is given the member's index, the times of the
    /// meeting, and the probe's own times, which it may narrow.
    fn search(
        &self,
        probe: &mut Probe,
        axes: &[usize],
        found: &mut impl FnMut(usize, TimeInterval, &mut TimeInterval),
    ) {
        let meeting_with = |branch: (usize, usize), probe: &Probe| {
            let hull = self.hull_of(branch);
            if probe.times.first > probe.times.last {
                return None;
            }
            probe.times.while_within_reach((probe.hull, probe.velocity), (hull, self.velocity), axes)
        };
        let root = (0, self.members.len());
        let Some(meeting) = meeting_with(root, probe) else { return };
        let mut pending = vec![(root, meeting)];
        while let Some(((start, end), meeting)) = pending.pop() {
            // The probe's times may have been narrowed since this branch was pushed.
            if meeting.first > probe.times.last {
                continue;
            }
            if end - start == 1 {
                found(self.members[start].0, meeting, &mut probe.times);
                continue;
            }
            let middle = start + (end - start) / 2;
            let mut halves =
                [(start, middle), (middle, end)].map(|half| Some((half, meeting_with(half, probe)?)));
            // The half that is met sooner is popped first, as what is found there may rule out the other.
            halves.sort_by_key(|half| half.map(|(_, meeting)| Reverse(meeting.first)));
            pending.extend(halves.into_iter().flatten());
        }
    }
}
