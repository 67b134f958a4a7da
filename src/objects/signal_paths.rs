//! Puts together an object that passes a signal along, such as a gun whose gliders fly a long way to an
//! eater.
//!
//! Watched for a short time, such an object falls into parts: the gun, which does not repeat alone, and each
//! glider, which seems to fly free. But after a whole number of periods each part stands where another one
//! stood:
//!
//! ```text
//! at first           gun   a   b   c   eater
//! a period later     gun   n   a   b   eater      n is new, and c has been eaten
//! ```
//!
//! Merging each part with the one whose place it took gives the whole object back, however long the path is.
//! This is only a guess at the object, and the caller must still show that it repeats on its own.

use hashbrown::HashSet;

use super::cell_list::{CellList, position_in};
use super::separate::Separation;
use super::topology::displacement;
use crate::rule::{Cell, Grid};

/// The move by which every cell of `part` stands where a cell of the board `first` stood, if there is one.
///
/// Two moves are tried: none at all, and that of the whole board, which has become `last` in `generations`.
pub(crate) fn shift_of(part: &CellList, first: &CellList, last: &CellList, generations: u64) -> Option<Cell> {
    let fits = |shift: Cell| part.cells.iter().all(|&cell| predecessor(cell, shift, first).is_some());
    if fits((0, 0)) {
        return Some((0, 0));
    }
    displacement(Grid::PLANE, &first.cells, &last.cells, generations).filter(|&shift| fits(shift))
}

/// Merges the parts that hold `seeds` with the parts whose places they took, and so on along each path. The
/// seeds are cells of the separation's last generation.
pub(crate) fn join(separation: &mut Separation, seeds: &[Cell], first: &CellList, shift: Cell) {
    let Separation { parts, last, labels, .. } = separation;
    // Ships in a row take one another's places too. So the paths are traced on a copy, and only those with a
    // seed count.
    let mut paths = parts.clone();
    for (&cell, &label) in last.cells.iter().zip(&*labels) {
        if let Some(index) = predecessor(cell, shift, first) {
            paths.merge(label, index as u32);
        }
    }
    let seed_labels =
        seeds.iter().filter_map(|&seed| position_in(&last.cells, seed)).map(|index| labels[index]);
    let seeded_paths: HashSet<u32> = seed_labels.map(|label| paths.find(label)).collect();
    for &label in &*labels {
        let path = paths.find(label);
        if seeded_paths.contains(&path) {
            parts.merge(label, path);
        }
    }
}

/// The index of the cell of `first` that `shift` takes to the given cell.
fn predecessor((x, y): Cell, (dx, dy): Cell, first: &CellList) -> Option<usize> {
    position_in(&first.cells, (x - dx, y - dy))
}
