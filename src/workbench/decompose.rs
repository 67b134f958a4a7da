//! Finds the periodic objects on a board that has not settled, such as a synthesis or a glider machine.
//!
//! The objects need only be there now. They may collide a few generations later, so the whole board cannot be
//! watched as it is for a census. Instead, small pieces of it are run alone:
//!
//! 1. The board is split into *clusters* of cells that share neighbours. Each is watched alone for a few
//!    generations, which separates its parts and recognises the commonest objects. Nearly all clusters are
//!    copies of a few shapes, so the answers are remembered.
//! 2. A part that is still unexplained may have a longer period, or be a piece of a larger object. So it is
//!    run together with the parts around it, within ever wider margins, until such a group repeats.
//!
//! ```text
//!    a   a        Margin 2:  each half `a` of a pentadecathlon is run alone, and does not repeat.
//!                 Margin 8:  the halves repeat together. The glider `g` is not taken in, as they
//!      g                     are tried without ships first.
//! ```
//!
//! **Invariant.** Each cell belongs to one part, and a part with an object is exactly that object at time 0.

use hashbrown::{HashMap, HashSet};

use crate::error::Result;
use crate::limits;
use crate::objects::Motion;
use crate::objects::cell_list::{CellList, in_reading_order};
use crate::objects::collisions::CollisionIndex;
use crate::objects::hull::{Hull, REACH};
use crate::objects::memory::{BYTES_PER_CELL, require_room, reserve_room};
use crate::objects::orbit::{Object, OrbitCache};
use crate::objects::parts::{BoardPart, objects_of_periodic, parts_of};
use crate::objects::separate::clusters;
use crate::rule::{Cell, Grid, Rule};
use crate::system::Reservation;
use crate::universe::Universe;

/// A cluster is watched for the period of the glider and of the light, middle and heavyweight spaceships.
const CLUSTER_WATCH: u64 = 4;
/// The distances within which parts are grouped. The last is a judgement: it holds the common Corderships
/// together, and a wider one would more often take in what does not belong.
const MARGINS: [i64; 5] = [REACH, 4, 8, 16, 32];

/// A board as objects and other cells.
#[derive(Default)]
pub(super) struct Decomposition {
    pub(super) parts: Vec<BoardPart>,
    /// The ships that fly inside an oscillator, as from a gun to an eater. Their cells belong to its part.
    pub(super) inner_ships: Vec<Object>,
}

/// Takes boards of one rule apart, and remembers the shapes that it has run.
pub(super) struct Decomposer<'a> {
    pub(super) orbits: OrbitCache,
    /// The parts of each shape of cluster.
    clusters: HashMap<CellList, Vec<BoardPart>>,
    /// The shapes of the groups that did not repeat.
    aperiodic: HashSet<CellList>,
    /// The universe whose limits apply.
    life: &'a Universe,
    reservation: Reservation,
    /// The cells of all the shapes that are remembered.
    remembered_cells: usize,
}

impl<'a> Decomposer<'a> {
    pub(super) fn new(rule: Rule, life: &'a Universe) -> Self {
        Self {
            orbits: OrbitCache::new(rule),
            clusters: HashMap::new(),
            aperiodic: HashSet::new(),
            life,
            reservation: life.control().reserve(0.0),
            remembered_cells: 0,
        }
    }

    fn grid(&self) -> Grid {
        self.orbits.stepper.rule.grid()
    }

    pub(super) fn decompose(&mut self, board: &CellList) -> Result<Decomposition> {
        let _lists = reserve_room(self.life.control(), BYTES_PER_CELL * board.cells.len() as f64)?;
        let mut parts = Vec::new();
        for cluster in clusters(board, self.grid()) {
            self.add_parts_of(cluster, &mut parts)?;
        }
        // Most of a glider machine is far from anything unexplained, and needs no second look.
        let (near, far) = split_off_far(parts);
        let mut found = Decomposition { parts: near, inner_ships: Vec::new() };
        for margin in MARGINS {
            for takes_ships in [false, true] {
                self.join_groups(&mut found, Grouping { margin, takes_ships }, board.is_odd)?;
            }
        }
        found.parts.extend(far);
        Ok(found)
    }

    /// Step 1, for one cluster.
    fn add_parts_of(&mut self, cluster: CellList, parts: &mut Vec<BoardPart>) -> Result<()> {
        self.life.require_not_cancelled()?;
        let (shape, corner) = self.shape_of(cluster);
        if let Some(known) = self.clusters.get(&shape) {
            parts.extend(known.iter().map(|part| part.shifted(corner)));
            return Ok(());
        }
        self.make_room_for(&shape)?;
        let found = parts_of(&shape, CLUSTER_WATCH, &mut self.orbits, self.life.control())?;
        parts.extend(found.iter().map(|part| part.shifted(corner)));
        self.clusters.insert(shape, found);
        Ok(())
    }

    /// Step 2, for one way of grouping. Each group that repeats is replaced by the objects that it is.
    fn join_groups(&mut self, board: &mut Decomposition, grouping: Grouping, is_odd: bool) -> Result<()> {
        let Decomposition { parts, inner_ships } = board;
        let mut is_joined = vec![false; parts.len()];
        let mut joined = Vec::new();
        for mut members in grouping.groups(parts) {
            // An object between two groups is in both.
            members.retain(|&index| !is_joined[index]);
            let cells = in_reading_order(members.iter().flat_map(|&index| &parts[index].cells).copied());
            let Some(objects) = self.objects_of_group(CellList { cells, is_odd })? else { continue };
            for index in members {
                is_joined[index] = true;
                if !objects[0].motion().is_moving() {
                    inner_ships.extend(parts[index].ship().cloned());
                }
            }
            joined.extend(objects.into_iter().map(|object| BoardPart::of(object, self.grid())));
        }
        let mut is_joined = is_joined.into_iter();
        parts.retain(|_| is_joined.next() == Some(false));
        parts.extend(joined);
        Ok(())
    }

    /// The objects that a group is, if it repeats. Only ships are separated from one another.
    fn objects_of_group(&mut self, group: CellList) -> Result<Option<Vec<Object>>> {
        let (shape, corner) = self.shape_of(group);
        if self.aperiodic.contains(&shape) {
            return Ok(None);
        }
        let Some(whole) = self.life.object_from(&shape, limits::SHIP_PERIOD, &mut self.orbits)? else {
            self.make_room_for(&shape)?;
            self.aperiodic.insert(shape);
            return Ok(None);
        };
        let ships = if whole.motion().is_moving() {
            objects_of_periodic(&shape, whole.motion().period, &mut self.orbits, self.life.control())?
        } else {
            None
        };
        Ok(Some(ships.unwrap_or(vec![whole]).iter().map(|object| object.shifted(corner)).collect()))
    }

    /// The cells as they are remembered, and the move that takes them back. On a bounded grid their place
    /// matters, so they stay there.
    fn shape_of(&self, cells: CellList) -> (CellList, Cell) {
        if self.grid().is_bounded() { (cells, (0, 0)) } else { cells.at_origin() }
    }

    fn make_room_for(&mut self, shape: &CellList) -> Result<()> {
        self.orbits.trim();
        self.remembered_cells += shape.cells.len();
        self.reservation.resize((2 * size_of::<Cell>() * self.remembered_cells) as f64);
        require_room(self.life.control(), BYTES_PER_CELL * shape.cells.len() as f64)
    }
}

/// A way to group the unexplained parts with those around them.
#[derive(Clone, Copy)]
struct Grouping {
    margin: i64,
    /// Whether ships are taken in, as still lifes and oscillators always are.
    takes_ships: bool,
}

impl Grouping {
    /// The indices of the parts in each group. A group spreads through unexplained parts, and ends at objects.
    fn groups(self, parts: &[BoardPart]) -> Vec<Vec<usize>> {
        let mut unexplained = (0..parts.len()).filter(|&index| parts[index].object.is_none()).peekable();
        if unexplained.peek().is_none() {
            return Vec::new();
        }
        let hull_of = |part: &BoardPart| Hull::of(&part.cells);
        let hulls = CollisionIndex::new(parts.iter().map(|part| (hull_of(part), Motion::REST)), Grid::PLANE);
        // For each part, the first part of the latest group that took it in.
        let mut group_of = vec![None; parts.len()];
        let mut groups = Vec::new();
        for first in unexplained {
            if group_of[first].is_some() {
                continue;
            }
            group_of[first] = Some(first);
            let mut members = vec![first];
            let mut pending = vec![first];
            while let Some(index) = pending.pop() {
                let around = hull_of(&parts[index]).widened(self.margin - REACH);
                hulls.for_each_companion(&around, Motion::REST, |other| {
                    let is_wanted = self.takes_ships || parts[other].ship().is_none();
                    if is_wanted && group_of[other].replace(first) != Some(first) {
                        members.push(other);
                        pending.extend(parts[other].object.is_none().then_some(other));
                    }
                });
            }
            groups.push(members);
        }
        groups
    }
}

/// The parts that some grouping takes in, and the others.
fn split_off_far(parts: Vec<BoardPart>) -> (Vec<BoardPart>, Vec<BoardPart>) {
    let widest = Grouping { margin: MARGINS[MARGINS.len() - 1], takes_ships: true };
    let mut is_near = vec![false; parts.len()];
    for index in widest.groups(&parts).into_iter().flatten() {
        is_near[index] = true;
    }
    let mut is_near = is_near.into_iter();
    parts.into_iter().partition(|_| is_near.next() == Some(true))
}
