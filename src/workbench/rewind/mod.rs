//! Takes the objects on a board back in time.
//!
//! A pattern may have many predecessors, or none. But a periodic object has one that repeats as it does, and
//! its orbit gives that for any time. So the board is read as objects, each is taken back alone, and the
//! result is run forward. It is returned only if that gives the board again, cell for cell.
//!
//! The run is quick however far it goes back. Up to the time at which two paths cross, which the size of the
//! board bounds, it is only free flight.

mod refusal;

use std::collections::BTreeMap;

use num_bigint::BigInt;
use num_integer::Integer;

use super::decompose::{Decomposer, Splitting};
use super::limited::run_metered;
use super::regions::{Region, regions_of};
use crate::count::Count;
use crate::error::{Error, Result};
use crate::geometry::Point;
use crate::limits;
use crate::objects::Motion;
use crate::objects::cell_list::{CellList, in_reading_order};
use crate::objects::orbit::{Object, OrbitCache};
use crate::objects::parts::BoardPart;
use crate::pattern::tree::{Meter, Operation, Tree};
use crate::pattern::{Pattern, require_generation};
use crate::rule::Grid;
use crate::universe::Universe;

/// On a bounded grid, ships go back by at most 2 to this power, which keeps their positions within `i64`.
const BOUNDED_BITS: u64 = 60;

/// A way to read a board as objects. They are tried in this order.
#[derive(Clone, Copy)]
enum Reading {
    /// Each part is an object.
    Parts,
    /// Each ship is one, and all the rest is another, such as an oscillator of a long period.
    ShipsAndRest,
    /// It is one object, such as a loop in which gliders are reflected.
    Whole,
}

/// The objects in one region of a board, and the point from which their positions count.
struct RegionObjects<'a> {
    origin: &'a Point,
    objects: Vec<Object>,
}

impl Pattern {
    /// The pattern whose objects, left alone, become this one in so many `generations`. Ships go back along
    /// their paths, and oscillators through their phases. The result is proved by running it forward.
    ///
    /// Its generation is lower by as many, but never below 0. Under a rule that
    /// [alternates](crate::Rule::alternates), it is then 1 if the background needs an odd generation.
    ///
    /// ```
    /// use lifeplane::Pattern;
    ///
    /// let synthesis: Pattern = "bo$2bo$3o8bo$10bo$10b3o!".parse()?;
    /// assert_eq!(synthesis.rewind(1_000_000)?.advance(1_000_000)?, synthesis);
    /// assert!("b2o$2o$bo!".parse::<Pattern>()?.rewind(1).is_err());
    /// # Ok::<(), lifeplane::Error>(())
    /// ```
    ///
    /// # Errors
    /// If some cells are not a still life, an oscillator or a ship, or if objects would have met on the way.
    /// The message says which. Also as [`ships`](Self::ships) and [`advance`](Self::advance).
    pub fn rewind(&self, generations: impl Into<Count>) -> Result<Pattern> {
        Universe::new(self.clone()).rewound(generations)
    }
}

impl Universe {
    /// As [`Pattern::rewind`], under this universe's limits. The universe keeps its own board.
    ///
    /// # Errors
    /// If it is cancelled, and as [`Pattern::rewind`].
    pub fn rewound(&self, generations: impl Into<Count>) -> Result<Pattern> {
        let generations = generations.into();
        let board = self.to_pattern();
        if generations == 0 {
            return Ok(board);
        }
        require_generation(&generations)?;
        let (regions, _reservation) = regions_of(&board, "rewinding", self.control())?;
        let mut decomposer = Decomposer::new(self, Splitting::Islands);
        let mut decomposed = Vec::new();
        for region in &regions {
            decomposed.push((region, decomposer.decompose(&region.list)?.parts));
        }

        let mut orbits = OrbitCache::new(self.rule());
        let mut first_refusal = None;
        let mut disproved = Vec::new();
        for reading in [Reading::Parts, Reading::ShipsAndRest, Reading::Whole] {
            let each_read =
                decomposed.iter().map(|(region, parts)| self.read(reading, region, parts, &mut orbits));
            let Some(objects) = each_read.collect::<Result<Option<Vec<_>>>>()? else { continue };
            let earlier = self.taken_back(&board, &objects, &generations)?;
            // Two readings often give the same cells.
            if disproved.contains(&earlier) {
                continue;
            }
            let mut proof = self.side_run(earlier.clone());
            proof.advance(&generations)?;
            let changes = &board ^ proof.to_pattern();
            if changes.is_empty() {
                return Ok(earlier);
            }
            first_refusal.get_or_insert_with(|| refusal::not_left_alone(&objects, &changes, &generations));
            disproved.push(earlier);
        }
        let parts =
            decomposed.iter().flat_map(|(region, parts)| parts.iter().map(|part| (part, &region.origin)));
        Err(first_refusal.unwrap_or_else(|| refusal::not_an_object(parts)))
    }

    /// The objects in a region, if it can be read in this way.
    fn read<'a>(
        &self,
        reading: Reading,
        region: &'a Region,
        parts: &[BoardPart],
        orbits: &mut OrbitCache,
    ) -> Result<Option<RegionObjects<'a>>> {
        let mut objects = Vec::new();
        let mut rest = Vec::new();
        for part in parts {
            match (reading, &part.object) {
                (Reading::Parts, None) => return Ok(None),
                (Reading::Parts, Some(object)) => objects.push(object.clone()),
                (Reading::ShipsAndRest, Some(ship)) if ship.motion().is_moving() => {
                    objects.push(ship.clone())
                }
                _ => rest.extend(&part.cells),
            }
        }
        if !rest.is_empty() {
            let rest = CellList { cells: in_reading_order(rest.into_iter()), is_odd: region.list.is_odd };
            let Some(object) = self.object_from(&rest, limits::OBJECT_PERIOD, orbits)? else {
                return Ok(None);
            };
            objects.push(object);
        }
        Ok(Some(RegionObjects { origin: &region.origin, objects }))
    }

    /// `board`, with each of its objects taken back alone.
    fn taken_back(&self, board: &Pattern, regions: &[RegionObjects], generations: &Count) -> Result<Pattern> {
        let mut tree = Tree::default();
        for RegionObjects { origin, objects } in regions {
            let mut by_motion: BTreeMap<Motion, Vec<&Object>> = BTreeMap::new();
            for object in objects {
                by_motion.entry(object.motion()).or_default().push(object);
            }
            for group in by_motion.values() {
                let cells = earlier_cells(group, generations, self.rule().grid())?.shifted(origin);
                let add = |meter: &mut Meter| tree.combined(Operation::Union, &cells, meter);
                tree = run_metered(self.control(), || tree.bytes() + cells.bytes(), add)?;
            }
        }
        let needs_odd = self.rule().alternates() && self.generation().is_odd() != generations.is_odd();
        let generation = self.generation().checked_sub(generations).unwrap_or(u64::from(needs_odd).into());
        Ok(board.with_tree(tree).with_generation(generation))
    }
}

/// The cells of objects that all have one motion, so many `generations` before their time 0.
fn earlier_cells(objects: &[&Object], generations: &Count, grid: Grid) -> Result<Tree> {
    let motion = objects[0].motion();
    let generations = BigInt::from(generations.clone());
    // Whole periods are one move of the tree, except for ships that must follow a grid's edges.
    let (periods, rest) = if grid.is_bounded() && motion.is_moving() {
        (BigInt::ZERO, generations)
    } else {
        generations.div_rem(&motion.period.into())
    };
    let rest = i64::try_from(rest).ok().filter(|&rest| rest <= 1 << BOUNDED_BITS).ok_or_else(|| {
        Error::too_large(format!("on a bounded grid, ships go back by 2^{BOUNDED_BITS} generations at most"))
    })?;
    let cells = Pattern::from_cells(objects.iter().flat_map(|object| object.cells_at(-rest, grid)));
    Ok(cells.tree.shifted(&Point::new(&periods * -motion.dx, &periods * -motion.dy)))
}
