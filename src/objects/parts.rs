//! Splits a board that may still be active into parts, and recognises those that are periodic objects.

use super::cell_list::{CellList, position_in};
use super::orbit::{Object, OrbitCache};
use super::separate::Separation;
use crate::error::Result;
use crate::rule::Cell;
use crate::system::Control;

pub(crate) struct BoardPart {
    pub(crate) cells: Vec<Cell>,
    /// The object that the part is, if it repeats on its own.
    pub(crate) object: Option<Object>,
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
