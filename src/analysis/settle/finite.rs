//! The fast path for small finite grids, such as tori and boxes.
//!
//! No ship escapes from such a grid, so a board has settled only once it repeats as a whole. The lifespan is
//! then the age at which it enters that cycle.
//!
//! 1. The dense engine runs the board, and a hash of its cells is noted at short intervals. The first hash
//!    that comes back shows the interval in which the board entered its cycle.
//! 2. That interval is run again from a frame, one generation at a time, up to the first board whose hash is
//!    among those of the cycle.
//! 3. That board is taken apart into objects, which proves cell for cell that it repeats. The board before it
//!    is not in the cycle, as equal boards have equal hashes.
//!
//! If the cycle is long, as when a ship circles a torus, step 3 is left to the prover. A collision of hashes
//! would make that step fail, and not change the answer.

use hashbrown::{HashMap, HashSet};

use super::limit::SettleLimit;
use super::prover::HeadStart;
use crate::analysis::growth::PopulationSample;
use crate::analysis::snapshot::Snapshot;
use crate::engine::{Dense, Fingerprinted};
use crate::error::Result;
use crate::objects::list_stepper::background_period;
use crate::objects::object_model::ObjectModel;
use crate::objects::orbit::{Object, OrbitCache};
use crate::objects::parts::objects_of_periodic;
use crate::objects::topology::turns_ships;
use crate::universe::Universe;

// The numbers below are judgements, and affect only speed.

/// On a grid of more cells than this, running takes so long that the prover's own costs do not matter.
const MAX_AREA: u64 = 128 * 128;
/// A board that has not repeated by this age is left to the prover.
const MAX_AGE: u64 = 1 << 16;
/// The generations from one hash to the next. It is even, as a B0 rule may alternate.
const HASH_INTERVAL: u64 = 16;
/// The first frame after the start is kept at this age, and each later one at twice the age of the last.
const FIRST_FRAME: u64 = 128;
/// A cycle of up to this many generations is taken apart here. The prover has cheaper ways with longer ones.
const MAX_PERIOD: u64 = 16;

/// Takes the board of `life`, whose grid is bounded, to where it begins to repeat.
pub(super) fn head_start(life: &Universe, limit: SettleLimit) -> Result<HeadStart> {
    let grid = life.rule().grid();
    // A limit on the population is checked at the prover's stops, which this would skip.
    if grid.rect().is_none_or(|board| board.area() > MAX_AREA) || limit.population.is_some() {
        return Ok(HeadStart::NONE);
    }
    let first = Snapshot::of(life, 0);
    let mut run = DenseRun::from(&first)?;
    let mut frames = vec![first.clone()];
    let mut age_by_hash = HashMap::new();
    let in_cycle = loop {
        if let Some(earlier) = age_by_hash.insert(run.hash(), run.age) {
            break earlier;
        } else if run.age + HASH_INTERVAL > limit.generations.min(MAX_AGE) {
            return Ok(HeadStart::NONE);
        } else if run.age >= FIRST_FRAME && run.age.is_power_of_two() {
            frames.push(run.snapshot(&first));
        }
        run.advance(HASH_INTERVAL)?;
    };
    let mut cycle = HashSet::new();
    while cycle.insert(run.hash()) {
        run.advance(1)?;
    }

    let before_cycle = in_cycle.saturating_sub(HASH_INTERVAL);
    let mut replay = DenseRun::from(&frames[frames.partition_point(|frame| frame.age <= before_cycle) - 1])?;
    replay.advance(before_cycle - replay.age)?;
    let before = replay.snapshot(&first);
    while !cycle.contains(&replay.hash()) && replay.age < in_cycle {
        replay.advance(1)?;
    }
    let entry = replay.snapshot(&first);

    let period = cycle.len() as u64;
    if let Some(objects) = resting_objects(&entry, period, life)? {
        let model = ObjectModel::of(objects, grid, entry.age, life.control());
        return Ok(HeadStart::Settled { model, lifespan: entry.age });
    }
    // The heading of a ship that the grid turns depends on where the prover meets it.
    if entry.age == 0 || turns_ships(grid) {
        return Ok(HeadStart::NONE);
    }
    Ok(HeadStart::Handover {
        populations: vec![PopulationSample { age: 0, population: first.population() }],
        boards: [before, entry].map(|board| (board.age, board.pattern)).into(),
        settles_too_late: false,
    })
}

/// The objects on `board`, if they are proved to be back in their places after a short `period`.
fn resting_objects(board: &Snapshot, period: u64, life: &Universe) -> Result<Option<Vec<Object>>> {
    if period > MAX_PERIOD {
        return Ok(None);
    }
    let mut orbits = OrbitCache::new(life.rule());
    let objects = objects_of_periodic(&board.cell_list(life)?, period, &mut orbits, life.control())?;
    let is_back = |object: &Object| {
        !object.orbit.census_motion.is_moving() && period.is_multiple_of(object.motion().period)
    };
    Ok(objects.filter(|objects| objects.iter().all(is_back)))
}

/// A run in the dense engine itself, which has less to do at each call than a universe has.
struct DenseRun {
    board: Dense,
    age: u64,
    background_period: u64,
}

impl DenseRun {
    fn from(start: &Snapshot) -> Result<Self> {
        let background_period = background_period(start.pattern.rule());
        Ok(Self { board: Dense::new(&start.pattern)?, age: start.age, background_period })
    }

    fn advance(&mut self, generations: u64) -> Result<()> {
        self.age += generations;
        self.board.advance(generations)
    }

    /// A hash of the cells, and the phase of the background, on which their future also depends.
    fn hash(&self) -> (u64, u64) {
        (self.board.fingerprint(), self.age % self.background_period)
    }

    /// The present board. `first` is the board at age 0.
    fn snapshot(&self, first: &Snapshot) -> Snapshot {
        first.with_cells_at(self.age, &self.board.to_pattern())
    }
}
