//! Finds the lifespan of a settled board: the first generation from which it is only its final objects.
//!
//! **Idea.** An [`ObjectModel`] gives a board for every age, as its objects can be run backwards. The real
//! board differs from that at first, and equals it from the lifespan on, so a binary search finds the change.
//!
//! One thing can mislead the search. A ship may brush past an object, so that the board differs for a few
//! generations, and leave both just as they would have been:
//!
//! ```text
//! age ->              ...........=========..=============
//!                                ^          ^
//!                  the search may end here  the lifespan      = where the board equals the model
//! ```
//!
//! That can happen only while two hulls are within reach. So at each such time since the candidate, the
//! objects involved are stepped together and compared with the model. If they differ, the search starts again
//! from there.

use crate::analysis::{Snapshot, first_board_where};
use crate::error::Result;
use crate::objects::cell_list::in_reading_order;
use crate::objects::hull::TimeInterval;
use crate::objects::list_stepper::ListStepper;
use crate::objects::memory::require_room;
use crate::objects::object_model::ObjectModel;
use crate::universe::Universe;

/// Returns the board at its lifespan. `history` must start at age 0, and the model must hold from its own age
/// on.
pub(super) fn board_at_lifespan(
    model: &ObjectModel,
    history: &[Snapshot],
    stepper: &ListStepper,
    life: &Universe,
) -> Result<Snapshot> {
    let first_match_after = |before: Snapshot| {
        let known_match = history.iter().find(|board| board.age > before.age && board.matches(model));
        let by = known_match.map_or(model.age, |board| board.age.min(model.age));
        first_board_where(before, by, life, |board| Ok(board.matches(model)))
    };
    let mut candidate = match history.iter().rfind(|board| board.age < model.age && !board.matches(model)) {
        Some(unsettled) => first_match_after(unsettled.clone())?,
        None => history[0].clone(),
    };
    while let Some(age) = first_disturbance(model, &candidate, stepper, life)? {
        let undisturbed = candidate.with_cells_at(age, &model.cells_at(age));
        candidate = first_match_after(undisturbed.later(age + 1, life)?)?;
    }
    Ok(candidate)
}

/// The first age, from `since` on, at which objects that pass each other do not take the step that the model
/// gives.
///
/// Ships that circle a torus for ever are left out, as they have been checked for a whole lap.
fn first_disturbance(
    model: &ObjectModel,
    since: &Snapshot,
    stepper: &ListStepper,
    life: &Universe,
) -> Result<Option<u64>> {
    let start = model.time_at(since.age);
    let close_passes = close_passes(model, TimeInterval { first: start, last: -1 }, life)?;
    for at_one_time in close_passes.chunk_by(|a, b| a.0 == b.0) {
        life.require_not_cancelled()?;
        let cells_at = |time| {
            let objects = at_one_time.iter().map(|&(_, object)| &model.objects[object]);
            in_reading_order(objects.flat_map(|object| object.cells_at(time, model.grid)))
        };
        let (time, _) = at_one_time[0];
        let is_odd = since.is_odd() ^ ((time - start) % 2 == 1);
        if stepper.next(model.grid, &cells_at(time), is_odd) != cells_at(time + 1) {
            return Ok(model.age.checked_add_signed(time));
        }
    }
    Ok(None)
}

/// Each time in `interval` at which an object passes within reach of another, with the object's index, sorted
/// by time.
fn close_passes(model: &ObjectModel, interval: TimeInterval, life: &Universe) -> Result<Vec<(i64, usize)>> {
    // The entries are counted first, as they may not fit in memory.
    let mut count = 0.0;
    model
        .collisions
        .for_each_passing(interval, |_, times| count += 2.0 * (times.last - times.first + 1) as f64);
    require_room(life.control(), count * size_of::<(i64, usize)>() as f64)?;
    let mut passes = Vec::with_capacity(count as usize);
    model.collisions.for_each_passing(interval, |pair, times| {
        passes.extend((times.first..=times.last).flat_map(|time| pair.map(|object| (time, object))));
    });
    passes.sort_unstable();
    passes.dedup();
    Ok(passes)
}
