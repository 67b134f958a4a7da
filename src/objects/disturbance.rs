//! The proof that a board which equals an [`ObjectModel`] at some earlier age does so from then on.
//!
//! It need not. A ship may brush past an object, so that the board differs for a few generations, and leave
//! both just as they would have been:
//!
//! ```text
//! age ->      ...........=========..=============      = where the board equals the model
//!                                ^  ^
//!                    a disturbance  the lifespan
//! ```
//!
//! That can happen only while two hulls are within reach. So at each such time, the objects involved are
//! stepped together and compared with the model.

use super::cell_list::in_reading_order;
use super::hull::TimeInterval;
use super::list_stepper::ListStepper;
use super::memory::require_room;
use super::object_model::ObjectModel;
use crate::error::Result;
use crate::system::Control;

/// The first age, from `since` on, at which objects that pass each other do not take the step that the model
/// gives. `starts_odd` says whether the generation at `since` is odd.
///
/// Ships that circle a torus for ever are left out, as they have been checked for a whole lap.
pub(crate) fn first_disturbance(
    model: &ObjectModel,
    since: u64,
    starts_odd: bool,
    stepper: &ListStepper,
    control: &Control,
) -> Result<Option<u64>> {
    let start = model.time_at(since);
    let close_passes = close_passes(model, TimeInterval { first: start, last: -1 }, control)?;
    for at_one_time in close_passes.chunk_by(|a, b| a.0 == b.0) {
        control.require_not_cancelled()?;
        let cells_at = |time| {
            let objects = at_one_time.iter().map(|&(_, object)| &model.objects[object]);
            in_reading_order(objects.flat_map(|object| object.cells_at(time, model.grid)))
        };
        let (time, _) = at_one_time[0];
        let is_odd = starts_odd ^ ((time - start) % 2 == 1);
        if stepper.next(model.grid, &cells_at(time), is_odd) != cells_at(time + 1) {
            return Ok(model.age.checked_add_signed(time));
        }
    }
    Ok(None)
}

/// Each time in `interval` at which an object passes within reach of another, with the object's index, sorted
/// by time.
fn close_passes(model: &ObjectModel, interval: TimeInterval, control: &Control) -> Result<Vec<(i64, usize)>> {
    // The entries are counted first, as they may not fit in memory.
    let mut count = 0.0;
    model
        .collisions
        .for_each_passing(interval, |_, times| count += 2.0 * (times.last - times.first + 1) as f64);
    require_room(control, count * size_of::<(i64, usize)>() as f64)?;
    let mut passes = Vec::with_capacity(count as usize);
    model.collisions.for_each_passing(interval, |pair, times| {
        passes.extend((times.first..=times.last).flat_map(|time| pair.map(|object| (time, object))));
    });
    passes.sort_unstable();
    passes.dedup();
    Ok(passes)
}
