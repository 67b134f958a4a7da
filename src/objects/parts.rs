//! Splits cells into parts, and recognises those that are periodic objects.

use super::cell_list::{CellList, position_in};
use super::orbit::{Object, OrbitCache};
use super::separate::Separation;
use crate::error::Result;
use crate::rule::{Cell, Grid};
use crate::system::Control;

pub(crate) struct BoardPart {
    pub(crate) cells: Vec<Cell>,
    /// The object that the part is, if it repeats on its own.
    pub(crate) object: Option<Object>,
}

impl BoardPart {
    /// The part that `object` is at time 0.
    pub(crate) fn of(object: Object, grid: Grid) -> Self {
        Self { cells: object.cells_at(0, grid).collect(), object: Some(object) }
    }

    /// The same part, moved.
    pub(crate) fn shifted(&self, (dx, dy): Cell) -> Self {
        let cells = self.cells.iter().map(|&(x, y)| (x + dx, y + dy)).collect();
        Self { cells, object: self.object.as_ref().map(|object| object.shifted((dx, dy))) }
    }

    /// Its object, if that is a spaceship.
    pub(crate) fn ship(&self) -> Option<&Object> {
        self.object.as_ref().filter(|object| object.motion().is_moving())
    }
}

/// The parts of `whole` that do not affect one another for the next `watch` generations.
pub(crate) fn parts_of(
    whole: &CellList,
    watch: u64,
    orbits: &mut OrbitCache,
    control: &Control,
) -> Result<Vec<BoardPart>> {
    let mut separation = Separation::of(whole, watch, &orbits.stepper, control)?;
    let grid = orbits.stepper.rule.grid();
    // A spark that is about to die affects nothing, yet belongs to the object that keeps making it. So each
    // object at the end of the watch is run backwards, and if all its cells were there at the start, they are
    // merged.
    for later in separation.last_parts() {
        let Some(object) = orbits.object(&later, watch, control)? else { continue };
        let at_start = object.cells_at(-(watch as i64), grid);
        let indices: Option<Vec<usize>> = at_start.map(|cell| position_in(&whole.cells, cell)).collect();
        let Some(indices) = indices else { continue };
        for pair in indices.windows(2) {
            separation.parts.merge(pair[0] as u32, pair[1] as u32);
        }
    }
    let recognise =
        |part: CellList| Ok(BoardPart { object: orbits.object(&part, watch, control)?, cells: part.cells });
    separation.first_parts(whole).into_iter().map(recognise).collect()
}

/// The objects that a census finds in `whole`, which is known to repeat after `period` generations, in place
/// or displaced.
///
/// Returns `None` if a part does not repeat alone, or if the separation involved a choice. The answer might
/// then depend on the phase in which the cells are met.
pub(crate) fn objects_of_periodic(
    whole: &CellList,
    period: u64,
    orbits: &mut OrbitCache,
    control: &Control,
) -> Result<Option<Vec<Object>>> {
    // A spark is linked to the part that makes it only in the second period. A still life has no sparks.
    let watch = if period == 1 { 1 } else { 2 * period };
    let mut separation = Separation::of(whole, watch, &orbits.stepper, control)?;
    if separation.had_choice {
        return Ok(None);
    }
    let recognise = |part: CellList| {
        let object = orbits.object(&part, period, control)?;
        let in_step = object.filter(|object| watch.is_multiple_of(object.motion().period));
        Ok(in_step.map(|object| object.advanced(-(watch as i64))))
    };
    separation.last_parts().into_iter().map(recognise).collect()
}
