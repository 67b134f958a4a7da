//! Finds the periodic objects on a board that has not settled, such as a synthesis or a glider machine.
//!
//! The objects need only be there now. They may collide a few generations later, so the whole board cannot be
//! watched as it is for a census. Instead, small pieces of it are run alone:
//!
//! 1. The board is split into *clusters* of cells that share neighbours. Each is watched alone for a few
//!    generations, which separates its parts and recognises the commonest objects. A part that is none may be
//!    objects about to collide, so it is [split](Splitting) further. Nearly all clusters are copies of a few
//!    shapes, so the answers are remembered.
//! 2. A part that is still *unexplained* may have a longer period, or be a piece of a larger object. So it is
//!    run together with the parts around it, within ever wider margins, until such a [group](grouping)
//!    repeats.
//! 3. A group may fail only because it has taken in a bystander. So the widest groups are watched, to see
//!    which of their parts belong together.
//!
//! ```text
//!    a   a        Margin 2:  each half `a` of a pentadecathlon is run alone, and does not repeat.
//!                 Margin 8:  the halves repeat together. The glider `g` is not taken in, as they
//!      g                     are tried without ships first.
//! ```
//!
//! **Invariant.** Each cell belongs to one part, and a part with an object is exactly that object at time 0.

mod grouping;

use hashbrown::{HashMap, HashSet};

use self::grouping::{Grouping, split_off_far};
use crate::error::Result;
use crate::limits;
use crate::objects::Motion;
use crate::objects::cell_list::{CellList, in_reading_order, position_in};
use crate::objects::memory::{BYTES_PER_CELL, require_room, reserve_room};
use crate::objects::orbit::{Object, OrbitCache};
use crate::objects::parts::{BoardPart, parts_of};
use crate::objects::separate::{Separation, clusters, islands};
use crate::objects::topology::is_torus;
use crate::rule::{Cell, Grid};
use crate::system::Reservation;
use crate::universe::Universe;

/// A cluster is watched for the period of the glider and of the light, middle and heavyweight spaceships.
const CLUSTER_WATCH: u64 = 4;
/// A group is watched for this many generations, if it has no more cells than the number that follows. Both
/// are judgements: watching is slow, and most groups are reactions.
const GROUP_WATCH: u64 = 32;
const MAX_WATCHED_CELLS: usize = 1 << 12;

/// How finely the cells of objects that are about to collide are split.
#[derive(Clone, Copy)]
pub(super) enum Splitting {
    /// Into parts that do not affect one another in the next generation.
    Independent,
    /// Into parts that do not touch.
    Islands,
}

/// A board as objects and other cells.
pub(super) struct Decomposition {
    pub(super) parts: Vec<BoardPart>,
    /// The ships that fly inside an oscillator, as from a gun to an eater. Their cells belong to its part.
    pub(super) inner_ships: Vec<Object>,
}

/// Takes boards of one rule apart, and remembers the shapes that it has run.
pub(super) struct Decomposer<'a> {
    orbits: OrbitCache,
    splitting: Splitting,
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
    /// Only on a torus does a ship keep its motion across an edge, so any other grid is taken as the plane.
    pub(super) fn new(life: &'a Universe, splitting: Splitting) -> Self {
        let rule = if is_torus(life.rule().grid()) { life.rule() } else { life.rule().unbounded() };
        Self {
            orbits: OrbitCache::new(rule),
            splitting,
            clusters: HashMap::new(),
            aperiodic: HashSet::new(),
            life,
            reservation: life.control().reserve(0.0),
            remembered_cells: 0,
        }
    }

    /// The grid on which its objects move.
    pub(super) fn grid(&self) -> Grid {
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
        for grouping in Grouping::all() {
            let groups = grouping.groups(&found.parts);
            self.join_groups(&mut found, groups, board.is_odd)?;
        }
        let groups = self.watched_groups(&found.parts, board.is_odd)?;
        self.join_groups(&mut found, groups, board.is_odd)?;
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
        let mut found = Vec::new();
        for part in parts_of(&shape, CLUSTER_WATCH, &mut self.orbits, self.life.control())? {
            match part.object {
                Some(_) => found.push(part),
                None => found.extend(self.split(&CellList { cells: part.cells, is_odd: shape.is_odd })?),
            }
        }
        parts.extend(found.iter().map(|part| part.shifted(corner)));
        self.clusters.insert(shape, found);
        Ok(())
    }

    /// The pieces of a part that is no object, and those of them that are.
    fn split(&mut self, part: &CellList) -> Result<Vec<BoardPart>> {
        let control = self.life.control();
        let pieces = match self.splitting {
            Splitting::Independent => {
                Separation::of(part, 1, &self.orbits.stepper, control)?.first_parts(part)
            }
            Splitting::Islands => islands(part, self.grid()),
        };
        let recognise = |piece: CellList| {
            Ok(BoardPart { object: self.orbits.object(&piece, CLUSTER_WATCH, control)?, cells: piece.cells })
        };
        pieces.into_iter().map(recognise).collect()
    }

    /// Step 3: the groups of parts that repeat while they are watched, and have a part that is unexplained.
    fn watched_groups(&mut self, parts: &[BoardPart], is_odd: bool) -> Result<Vec<Vec<usize>>> {
        let mut groups = Vec::new();
        for members in Grouping::WIDEST.groups(parts) {
            let whole = cells_of(&members, parts, is_odd);
            if members.len() == 1 || whole.cells.len() > MAX_WATCHED_CELLS {
                continue;
            }
            let watched = parts_of(&whole, GROUP_WATCH, &mut self.orbits, self.life.control())?;
            for periodic in watched.iter().filter(|part| part.object.is_some()) {
                let is_inside =
                    |&index: &usize| position_in(&periodic.cells, parts[index].cells[0]).is_some();
                let group = Vec::from_iter(members.iter().copied().filter(is_inside));
                if group.iter().any(|&index| parts[index].object.is_none()) {
                    groups.push(group);
                }
            }
        }
        Ok(groups)
    }

    /// Replaces each group that repeats by the objects that it is. A group lists indices of parts.
    fn join_groups(
        &mut self,
        board: &mut Decomposition,
        groups: Vec<Vec<usize>>,
        is_odd: bool,
    ) -> Result<()> {
        let Decomposition { parts, inner_ships } = board;
        let mut is_joined = vec![false; parts.len()];
        let mut joined = Vec::new();
        for mut members in groups {
            // An object between two groups is in both.
            members.retain(|&index| !is_joined[index]);
            let Some(objects) = self.objects_of_group(cells_of(&members, parts, is_odd))? else { continue };
            let is_oscillator = objects.iter().all(|object| !object.motion().is_moving());
            for index in members {
                is_joined[index] = true;
                if is_oscillator {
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

    /// The objects that a group is, if it repeats: one oscillator, or ships that fly side by side.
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
        let objects = self.separate_ships(&shape, whole.motion())?.unwrap_or(vec![whole]);
        Ok(Some(objects.iter().map(|object| object.shifted(corner)).collect()))
    }

    /// The independent ships in cells that repeat with `motion`, if that is a ship's and they are all ships.
    fn separate_ships(&mut self, cells: &CellList, motion: Motion) -> Result<Option<Vec<Object>>> {
        if !motion.is_moving() {
            return Ok(None);
        }
        // A spark is linked to the ship that makes it only in the second period.
        let parts = parts_of(cells, 2 * motion.period, &mut self.orbits, self.life.control())?;
        let keeps_up = |ship: &Object| ship.motion().velocity() == motion.velocity();
        Ok(parts.into_iter().map(|part| part.object.filter(keeps_up)).collect())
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

fn cells_of(group: &[usize], parts: &[BoardPart], is_odd: bool) -> CellList {
    CellList { cells: in_reading_order(group.iter().flat_map(|&index| &parts[index].cells).copied()), is_odd }
}
