//! Enumerates the ways in which a ship can hit a periodic target.
//!
//! **Approaches.** After the *joint period*, the least common multiple of their periods, the two are back in
//! their phases, and the ship has moved by a fixed *drift* relative to the target. So placements that differ
//! by whole drifts are one approach at different times, and an approach is named by its placement within the
//! first drift:
//!
//! ```text
//!    >  - - ->  >  - - ->  >  - - ->  [target]        one approach, a joint period apart
//!        >  - - ->  >  - - ->  >                      another
//! ```
//!
//! **Search.** The two can interact only where a cell of one is within reach of a cell of the other. Each
//! such placement is tested, in each generation of the joint period, and each approach keeps its earliest. So
//! the work follows the number of cells, however far apart the target's parts lie.
//!
//! **Symmetry.** The ship is tried in every orientation that the rule allows. Two approaches are one
//! collision if they give the same cells, up to such an orientation, when they first interact.

use std::collections::BTreeMap;

use hashbrown::HashSet;
use num_integer::Integer;

use super::cell_list::{CellList, Extent, extent, in_reading_order};
use super::hull::{ALL_AXES, REACH, TimeInterval, along};
use super::interaction::interact;
use super::list_stepper::{ListStepper, background_period};
use super::memory::require_room;
use super::orbit::{Object, OrbitCache};
use super::ship::{across, dot};
use super::symmetry::Isometry;
use crate::error::Result;
use crate::rule::{Cell, Grid};
use crate::system::Control;

/// An estimate of what an approach takes in a B-tree, whose nodes may be half empty.
const BYTES_PER_APPROACH: f64 = 2.0 * size_of::<(Approach, i64)>() as f64;

/// A ship's path and timing relative to the target. Approaches are ordered from side to side.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Approach {
    /// The position of `shift` at right angles to the drift.
    sideways: i64,
    /// The generations by which the ship is advanced.
    phase: i64,
    /// The move that is then made, which is less than one drift along the drift.
    shift: Cell,
}

/// Calls `found` with the ship's cells in each distinct collision, before the ship is within reach of the
/// target's hull. The target is then as it is at time 0, which must be an even generation for both.
pub(crate) fn for_each_collision(
    ship: &Object,
    target: &Object,
    orbits: &mut OrbitCache,
    control: &Control,
    mut found: impl FnMut(Vec<Cell>) -> Result<()>,
) -> Result<()> {
    let mut seen = HashSet::new();
    let mut reservations = Vec::new();
    let mut tried_shapes = HashSet::new();
    for symmetry in orbits.stepper.symmetries().to_vec() {
        let image = CellList { cells: symmetry.image(&cells_at(ship, 0)), is_odd: false };
        // The image of a ship with a symmetry, even a glide symmetry, may be a phase of an earlier image.
        if tried_shapes.contains(&image.cells) {
            continue;
        }
        let turned = orbits.object(&image, ship.motion().period, control)?;
        debug_assert!(turned.is_some());
        let Some(ship) = turned.filter(|ship| ship.motion().velocity() != target.motion().velocity()) else {
            continue;
        };
        let times = (0..ship.motion().period as i64).step_by(background_period(orbits.stepper.rule) as usize);
        tried_shapes.extend(times.map(|time| Isometry::IDENTITY.image(&cells_at(&ship, time))));
        for (approach, time) in first_interactions(&ship, target, &orbits.stepper, control)? {
            control.require_not_cancelled()?;
            let ship = ship.clone().advanced(approach.phase).shifted(approach.shift);
            let impact = canonical_form(&ship, target, time, &orbits.stepper);
            let bytes = size_of_val(&impact.cells[..]) as f64;
            if seen.insert(impact) {
                require_room(control, bytes)?;
                reservations.push(control.reserve(bytes));
                found(cells_before_contact(&ship, target, time))?;
            }
        }
    }
    Ok(())
}

/// Each approach that hits, with the time at which the two first interact. Their velocities must differ.
fn first_interactions(
    ship: &Object,
    target: &Object,
    stepper: &ListStepper,
    control: &Control,
) -> Result<BTreeMap<Approach, i64>> {
    let [ship_period, target_period] = [ship, target].map(|object| object.motion().period as i64);
    let joint_period = ship_period.lcm(&target_period);
    let [ship_move, target_move] = [ship, target].map(|object| {
        let periods = joint_period / object.motion().period as i64;
        (periods * object.motion().dx, periods * object.motion().dy)
    });
    let drift = (ship_move.0 - target_move.0, ship_move.1 - target_move.1);
    // A later phase of the ship only repeats one of these at another time. In a B0 rule, ship and target
    // must have the same background.
    let phases = (0..ship_period.gcd(&target_period)).step_by(background_period(stepper.rule) as usize);

    let mut first_times = BTreeMap::new();
    for (phase, time) in phases.flat_map(|phase| (0..joint_period).map(move |time| (phase, time))) {
        let ship_cells = cells_at(ship, phase + time);
        let target_cells = cells_at(target, time);
        for shift in shifts_within_reach(&ship_cells, &target_cells, control)? {
            control.require_not_cancelled()?;
            let drifts = along(drift, shift).div_euclid(along(drift, drift)) as i64;
            let first_shift = (shift.0 - drifts * drift.0, shift.1 - drifts * drift.1);
            let approach = Approach { sideways: dot(across(drift), shift), phase, shift: first_shift };
            let reached = time + drifts * joint_period;
            if first_times.get(&approach).is_some_and(|&first| first < reached) {
                continue;
            }
            let placed = Vec::from_iter(ship_cells.iter().map(|&(x, y)| (x + shift.0, y + shift.1)));
            let nearby = cells_near(extent(&placed), &target_cells);
            if interact(&[placed, nearby], time.is_odd(), stepper) {
                first_times.insert(approach, reached);
            }
        }
        require_room(control, BYTES_PER_APPROACH * first_times.len() as f64)?;
    }
    Ok(first_times)
}

/// The moves of `ship` that bring one of its cells within reach of one of `target`.
fn shifts_within_reach(ship: &[Cell], target: &[Cell], control: &Control) -> Result<HashSet<Cell>> {
    let offsets = (-REACH..=REACH).flat_map(|dx| (-REACH..=REACH).map(move |dy| (dx, dy)));
    let halo =
        in_reading_order(offsets.flat_map(|(dx, dy)| ship.iter().map(move |&(x, y)| (x + dx, y + dy))));
    let mut shifts = HashSet::new();
    for &(x, y) in target {
        control.require_not_cancelled()?;
        shifts.extend(halo.iter().map(|cell| (x - cell.0, y - cell.1)));
        require_room(control, (size_of::<Cell>() * shifts.capacity()) as f64)?;
    }
    Ok(shifts)
}

/// Those of `cells` that are within reach of a box. No others share a neighbour with a cell in the box.
fn cells_near([(left, right), (top, bottom)]: Extent, cells: &[Cell]) -> Vec<Cell> {
    let from_top = &cells[cells.partition_point(|&(_, y)| y < top - REACH)..];
    let rows = from_top.iter().take_while(|&&(_, y)| y <= bottom + REACH);
    rows.filter(|(x, _)| (left - REACH..=right + REACH).contains(x)).copied().collect()
}

/// The cells of both at `time`, in the orientation that sorts first.
fn canonical_form(ship: &Object, target: &Object, time: i64, stepper: &ListStepper) -> CellList {
    let both = [cells_at(ship, time), cells_at(target, time)].concat();
    let cells = stepper.symmetries().iter().map(|symmetry| symmetry.image(&both)).min().unwrap_or_default();
    CellList { cells, is_odd: time.is_odd() && stepper.rule.alternates() }
}

/// The ship's cells at the last whole period of the target before their hulls come within reach, moved with
/// the target to where that is at time 0. The two interact at `impact`.
fn cells_before_contact(ship: &Object, target: &Object, impact: i64) -> Vec<Cell> {
    let motion = target.motion();
    let close = TimeInterval::ALWAYS.while_within_reach(
        (&ship.hull(), ship.motion()),
        (&target.hull(), motion),
        &ALL_AXES,
    );
    debug_assert!(close.is_some_and(|close| close.first <= impact));
    let periods = (close.map_or(impact, |close| close.first) - 1).div_euclid(motion.period as i64);
    cells_at(&ship.shifted((-periods * motion.dx, -periods * motion.dy)), periods * motion.period as i64)
}

fn cells_at(object: &Object, time: i64) -> Vec<Cell> {
    object.cells_at(time, Grid::PLANE).collect()
}
