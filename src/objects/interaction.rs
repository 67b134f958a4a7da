//! The exact test of whether parts of a board on the plane affect one another in one generation.

use super::cell_list::in_reading_order;
use super::list_stepper::ListStepper;
use crate::rule::{Cell, Grid};

/// Whether the parts overlap, or together become something other than what each becomes alone. Each must be
/// in reading order.
pub(crate) fn interact(parts: &[Vec<Cell>], is_odd: bool, stepper: &ListStepper) -> bool {
    let next = |cells: &[Cell]| stepper.next(Grid::PLANE, cells, is_odd);
    let together = in_reading_order(parts.iter().flatten().copied());
    let overlap = together.len() < parts.iter().map(Vec::len).sum();
    overlap || next(&together) != in_reading_order(parts.iter().flat_map(|part| next(part)))
}
