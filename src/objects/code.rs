//! The apgcode of a periodic object, which names it whatever its position, orientation and phase.
//!
//! Apgcodes come from Adam P. Goucher's apgsearch and Catagolue. The prefix gives the kind of object and its
//! population or period. The body spells the cells in extended Wechsler format. Every phase is spelled in
//! every orientation, and the canonical body is the shortest, or among equally short ones the first in ASCII
//! order.
//!
//! ```text
//! xs4_33    a still life of 4 cells: the block
//! xp2_7     an oscillator of period 2: the blinker
//! xq4_153   a spaceship of period 4: the glider
//! ov_p177   an oscillator of period 177 that is too large to spell
//! ```

use std::fmt::Display;

use super::Motion;
use super::cell_list::{CellList, extent};
use super::list_stepper::ListStepper;
use super::topology::in_one_piece;
use crate::format::apgcode;
use crate::rule::{Cell, Grid};

/// Catagolue spells only a phase whose box, with a margin of one cell, has at most this area.
const MAX_AREA: u64 = 40_000;
/// Catagolue accepts no body of more than this many characters.
const MAX_BODY_LENGTH: usize = 1280;
/// A character of a body spells one column of five rows, so it holds at most five live cells.
const CELLS_PER_CHARACTER: usize = 5;

/// Finds an object's canonical code from its phases, which are added one at a time.
pub(crate) struct ApgcodeBuilder<'a> {
    stepper: &'a ListStepper,
    grid: Grid,
    best_body: Option<String>,
}

impl<'a> ApgcodeBuilder<'a> {
    pub(crate) fn new(stepper: &'a ListStepper, grid: Grid) -> Self {
        Self { stepper, grid, best_body: None }
    }

    pub(crate) fn add(&mut self, phase: &CellList) {
        // A code is read back as generation 0, so an odd generation of a B0 rule would not evolve as the
        // object does.
        let is_unreadable = phase.is_odd && self.stepper.rule.alternates();
        let length_to_beat = self.best_body.as_ref().map_or(MAX_BODY_LENGTH, String::len);
        if is_unreadable || phase.cells.len() > CELLS_PER_CHARACTER * length_to_beat {
            return;
        }
        let cells = in_one_piece(self.grid, &phase.cells);
        let mut oriented = Vec::with_capacity(cells.len());
        for symmetry in self.stepper.symmetries() {
            oriented.clear();
            oriented.extend(cells.iter().map(|&cell| symmetry.apply(cell)));
            let Some(body) = body_of(&oriented) else { continue };
            if self.best_body.as_ref().is_none_or(|best| (body.len(), &body) < (best.len(), best)) {
                self.best_body = Some(body);
            }
        }
    }

    /// Returns the code, which starts with `ov_`, for oversized, if no phase could be spelled.
    pub(crate) fn finish(self, motion: Motion, population: impl Display) -> String {
        let prefix = prefix(motion, population);
        match self.best_body {
            Some(body) => format!("x{prefix}_{body}"),
            None => format!("ov_{prefix}"),
        }
    }
}

/// A code's prefix without its `x`, such as `q4` for a glider.
pub(crate) fn prefix(motion: Motion, population: impl Display) -> String {
    match motion.period {
        period if motion.is_moving() => format!("q{period}"),
        1 => format!("s{population}"),
        period => format!("p{period}"),
    }
}

/// Whether a phase of this width and height is small enough to be spelled.
pub(crate) fn can_be_spelled(width: u64, height: u64) -> bool {
    width.saturating_add(2).saturating_mul(height.saturating_add(2)) <= MAX_AREA
}

/// Spells the cells as they lie, unless they pass one of Catagolue's limits.
fn body_of(cells: &[Cell]) -> Option<String> {
    let [(left, right), (top, bottom)] = extent(cells);
    let width = right.abs_diff(left) + 1;
    let height = bottom.abs_diff(top) + 1;
    if !can_be_spelled(width, height) {
        return None;
    }
    let placed = cells.iter().map(|&(x, y)| ((x - left) as usize, (y - top) as usize));
    let body = apgcode::encode(placed, width as usize, height as usize);
    (body.len() <= MAX_BODY_LENGTH).then_some(body)
}
