//! Finds the ash: the part of a board that stays, as opposed to the ships that leave it.
//!
//! This only chooses a frame, so it needs no proof, and it works on a board that has not settled: each
//! small island of cells is run on its own for a while, to see whether it is a ship.

use hashbrown::{HashMap, HashSet};
use num_bigint::BigInt;

use super::memory::require_memory;
use crate::count::Count;
use crate::error::{Error, Result};
use crate::geometry::{Point, Rect};
use crate::limits::SURVEYED_CELLS;
use crate::objects::Motion;
use crate::objects::cell_list::{CellList, extent, rect_of};
use crate::objects::orbit::OrbitCache;
use crate::objects::symmetry::Isometry;
use crate::pattern::Pattern;
use crate::rule::{Cell, Grid};
use crate::system::Control;

/// Cells this close are on one island. This is a judgement: it keeps a ship together with its sparks, and
/// more would join it to whatever it passes.
const REACH: i64 = 3;
/// An island counts as ash if it has more cells than this, or does not repeat within [`LONGEST_PERIOD`]. Both
/// are judgements that take in the common ships and bound the time spent on an island.
const MAX_SHIP_CELLS: usize = 300;
const LONGEST_PERIOD: u64 = 100;
/// An estimate of the memory for one live cell, in the set of unvisited cells and in its island's list.
const BYTES_PER_CELL: usize = 64;

/// Tells ash from ships, and remembers the shapes from one frame of an animation to the next.
#[derive(Default)]
pub(super) struct AshFinder {
    /// The motion of each shape that has been run, if it repeats.
    motions: HashMap<CellList, Option<Motion>>,
}

struct Island {
    bounds: Rect,
    /// The cells, in reading order and relative to the corner of `bounds`.
    shape: Vec<Cell>,
}

impl AshFinder {
    /// The rectangle around the ash and the ships that are heading towards it, or `None` if there is no ash.
    pub(super) fn bounds(&mut self, pattern: &Pattern, control: &Control) -> Result<Option<Rect>> {
        let Some(population) = pattern.population().to_u64().filter(|&cells| cells <= SURVEYED_CELLS) else {
            return Err(Error::too_large(format!(
                "the ash is found among at most {SURVEYED_CELLS} cells; give a region instead"
            )));
        };
        require_memory(control, population as usize * BYTES_PER_CELL, pattern)?;
        let rule = pattern.rule().unbounded();
        let is_odd = rule.alternates() && pattern.generation().is_odd();
        let orbits = OrbitCache::new(rule);
        let mut ash: Option<Rect> = None;
        let mut ships = Vec::new();
        for Island { bounds, shape } in islands(pattern, control)? {
            control.require_not_cancelled()?;
            // An island inside the frame cannot change it, so it need not be run.
            if ash.as_ref().is_some_and(|ash| ash.encloses(&bounds)) {
                continue;
            }
            let shape = CellList { cells: shape, is_odd };
            let motion = match self.motions.get(&shape) {
                Some(&known) => known,
                None if shape.cells.len() > MAX_SHIP_CELLS => None,
                None => {
                    let found = orbits.find_motion(Grid::PLANE, &shape, LONGEST_PERIOD, control)?;
                    *self.motions.entry(shape).or_insert(found.map(|(motion, _)| motion))
                }
            };
            match motion.filter(Motion::is_moving) {
                Some(motion) => ships.push((bounds, motion.shift())),
                None => ash = Some(ash.map_or(bounds.clone(), |ash| ash.union(&bounds))),
            }
        }
        let Some(ash) = ash else { return Ok(None) };
        let (x, y) = ash.center();
        // A ship is arriving if its velocity points against its offset from the centre.
        let is_arriving = |(ship, (dx, dy)): &(Rect, Cell)| (&ship.x - &x) * *dx + (&ship.y - &y) * *dy < 0;
        Ok(Some(ships.into_iter().filter(is_arriving).fold(ash, |frame, (ship, _)| frame.union(&ship))))
    }
}

/// Splits a pattern into islands, by a breadth-first flood fill.
fn islands(pattern: &Pattern, control: &Control) -> Result<Vec<Island>> {
    let mut islands = Vec::new();
    for (corner, piece) in listable_pieces(pattern) {
        let mut unvisited: HashSet<Cell> = piece.cells()?.collect();
        for start in piece.cells()? {
            if !unvisited.remove(&start) {
                continue;
            }
            let mut cells = vec![start];
            let mut visited = 0;
            while let Some(&(x, y)) = cells.get(visited) {
                control.require_not_cancelled()?;
                let near = (-REACH..=REACH).flat_map(|dy| (-REACH..=REACH).map(move |dx| (x + dx, y + dy)));
                cells.extend(near.filter(|cell| unvisited.remove(cell)));
                visited += 1;
            }
            let bounds = rect_of(extent(&cells));
            islands.push(Island { bounds: bounds.shifted(&corner), shape: Isometry::IDENTITY.image(&cells) });
        }
    }
    Ok(islands)
}

/// Cuts a pattern into pieces small enough for `i64` coordinates. Returns each piece's corner, and the piece
/// moved to (0, 0).
fn listable_pieces(pattern: &Pattern) -> Vec<(Point, Pattern)> {
    let mut pieces = Vec::new();
    let mut uncut = vec![pattern.clone()];
    while let Some(piece) = uncut.pop() {
        let Some(bounds) = piece.bounds() else { continue };
        let corner = bounds.corner();
        let end = bounds.end();
        if (&bounds.width).max(&bounds.height) <= &Count::power_of_two(62) {
            pieces.push((corner.clone(), piece.shifted_by(&(&Point::default() - &corner))));
            continue;
        }
        // The fraction is arbitrary, but avoids the middle, where the ash of a symmetric pattern lies.
        let cut = |from: &BigInt, to: &BigInt| from + (to - from) * 61 / 151;
        let near_end = if bounds.width > bounds.height {
            Point::new(cut(&corner.x, &end.x), end.y)
        } else {
            Point::new(end.x, cut(&corner.y, &end.y))
        };
        let near = piece.crop(&Rect::between(corner, near_end));
        uncut.extend([piece.difference(&near), near]);
    }
    pieces
}
