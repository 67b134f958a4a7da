//! Lists the ships that fly free on a board.
//!
//! [`Decomposer`] finds them, and [`Numbering`] gives their lanes and timings.

use std::sync::Arc;

use hashbrown::HashMap;
use hashbrown::hash_map::Entry;

use super::decompose::{Decomposer, Splitting};
use super::regions::{Region, regions_of};
use super::torus::placed;
use crate::analysis::{Motion, name_of};
use crate::count::Coord;
use crate::error::Result;
use crate::geometry::{Point, Rect};
use crate::objects::cell_list::{CellList, extent, in_reading_order};
use crate::objects::memory::reserve_room;
use crate::objects::numbering::Numbering;
use crate::objects::orbit::{Object, OrbitCache};
use crate::objects::parts::BoardPart;
use crate::objects::topology::{in_one_piece, is_clear_of_edges, is_torus};
use crate::pattern::Pattern;
use crate::universe::Universe;

/// An estimate of the memory for one listed ship: itself, as much again for the list to grow, and its texts.
const BYTES_PER_SHIP: f64 = 2.0 * size_of::<Ship>() as f64 + 64.0;

/// A spaceship in free flight, as [`Pattern::ships`] lists it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Ship {
    /// Its code as Catagolue defines it.
    pub apgcode: String,
    /// Its common name, if it is well known.
    pub name: Option<&'static str>,
    /// Its period and displacement, which give its speed and direction.
    pub motion: Motion,
    /// The bounding box of its cells as they stand.
    pub bounds: Rect,
    /// The x at which the middle of its path crosses y = 0, as a whole number. For a glider that
    /// counts half-diagonals. For a ship that flies east or west, it is the y of that middle.
    pub lane: Coord,
    /// The first generation at which it has reached y = 0, or x = 0 if it flies east or west. A ship that
    /// follows it n generations later has a timing that is higher by n.
    pub timing: Coord,
    /// Its cells as they stand, as [`Pattern::to_rle_line`] writes them.
    pub rle: String,
    /// Those cells with their bounding box at (0, 0), under the board's rule and at its generation.
    shape: Arc<Pattern>,
}

impl Ship {
    /// Its cells as they stand on the board.
    pub fn pattern(&self) -> Pattern {
        placed(&self.shape, &self.bounds)
    }
}

impl Pattern {
    /// The spaceships that fly free, sorted by apgcode, motion, lane and timing.
    ///
    /// A ship is free if nothing touches it, or affects it in the next generation. One that is large, or has
    /// a period above 4, may be missed if it is near a reaction or about to be hit. One with a period above
    /// [`SHIP_PERIOD`](crate::limits::SHIP_PERIOD) is not recognised, so the ships inside it are listed.
    ///
    /// ```
    /// use lifeplane::Pattern;
    ///
    /// let tape = "bo$2bo$3o!".parse::<Pattern>()?.stream(&[90, 43])?;
    /// let ships = tape.advance(1000)?.ships()?;
    /// assert_eq!((ships[0].name, ships[0].motion.direction()), (Some("glider"), Some("SE")));
    /// assert!(ships.iter().all(|glider| glider.lane == 0));
    /// assert_eq!(&ships[2].timing - &ships[1].timing, 43);
    /// # Ok::<(), lifeplane::Error>(())
    /// ```
    ///
    /// # Errors
    /// If there are more than [`SURVEYED_CELLS`](crate::limits::SURVEYED_CELLS), or they do not fit in memory
    /// or on the grid.
    pub fn ships(&self) -> Result<Vec<Ship>> {
        Universe::new(self.clone()).ships()
    }
}

impl Universe {
    /// As [`Pattern::ships`], on the board as it stands and under this universe's limits.
    ///
    /// # Errors
    /// If it is cancelled, and as [`Pattern::ships`].
    pub fn ships(&self) -> Result<Vec<Ship>> {
        let grid = self.rule().grid();
        let mut decomposer = Decomposer::new(self, Splitting::Independent);
        let mut shapes = ShipShapes::new(self);
        let (regions, _reservation) = regions_of(&self.to_pattern(), "a list of ships", self.control())?;
        let mut ships = Vec::new();
        let mut reservations = Vec::new();
        for Region { origin, list } in regions {
            let board = decomposer.decompose(&list)?;
            let found = || board.parts.iter().filter_map(BoardPart::ship).chain(&board.inner_ships);
            reservations.push(reserve_room(self.control(), BYTES_PER_SHIP * found().count() as f64)?);
            for object in found() {
                let cells = Vec::from_iter(object.cells_at(0, decomposer.grid()));
                if is_torus(grid) || is_clear_of_edges(grid, extent(&cells)) {
                    let cells = in_reading_order(in_one_piece(decomposer.grid(), &cells).iter().copied());
                    let cells = CellList { cells, is_odd: list.is_odd };
                    ships.extend(shapes.describe(cells, object, &origin)?);
                }
            }
        }
        ships.sort_unstable_by(|a, b| sort_key(a).cmp(&sort_key(b)));
        Ok(ships)
    }
}

fn sort_key(ship: &Ship) -> impl Ord {
    (&ship.apgcode, ship.motion, &ship.lane, &ship.timing, &ship.rle)
}

/// Describes ships, and remembers what the copies of one shape have in common.
struct ShipShapes<'a> {
    life: &'a Universe,
    on_plane: OrbitCache,
    /// The ship that each shape is with its bounding box at (0, 0), apart from its lane and timing.
    known: HashMap<CellList, (Ship, Numbering)>,
}

impl<'a> ShipShapes<'a> {
    fn new(life: &'a Universe) -> Self {
        Self { life, on_plane: OrbitCache::new(life.rule().unbounded()), known: HashMap::new() }
    }

    /// Describes `object`, whose `cells` count from `origin`. Gives `None` if it is a ship only because it
    /// reaches round a torus.
    fn describe(&mut self, cells: CellList, object: &Object, origin: &Point) -> Result<Option<Ship>> {
        let life = self.life;
        let (shape, (x, y)) = cells.at_origin();
        let (ship, numbering) = match self.known.entry(shape) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let on_plane = self.on_plane.object(new.key(), object.motion().period, life.control())?;
                let Some(object) = on_plane.filter(|object| object.motion().is_moving()) else {
                    return Ok(None);
                };
                let shape = Pattern::from_cells(new.key().cells.iter().copied());
                let ship = Ship {
                    apgcode: object.orbit.apgcode.clone(),
                    name: name_of(&object.orbit.apgcode),
                    motion: object.motion(),
                    bounds: shape.bounds().unwrap_or_default(),
                    lane: Coord::default(),
                    timing: Coord::default(),
                    rle: shape.clone().with_rule(life.rule().unbounded()).to_rle_line()?,
                    shape: shape.with_rule(life.rule()).with_generation(life.generation()).into(),
                };
                new.insert((ship, Numbering::of(&object)))
            }
        };
        let corner = origin + &Point::new(x, y);
        Ok(Some(Ship {
            bounds: ship.bounds.shifted(&corner),
            lane: Coord(numbering.lane(&corner)),
            timing: Coord(numbering.timing(&corner)) + life.generation(),
            ..ship.clone()
        }))
    }
}
