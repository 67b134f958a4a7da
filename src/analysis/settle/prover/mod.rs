//! Runs a board until an [`ObjectModel`] proves that it has settled, or a [`Growth`] proves that it never
//! will.
//!
//! The run stops at intervals that grow with its age, so that the stops are few however long it lasts. At
//! each stop, [`schedule`] decides whether either proof is worth an attempt:
//!
//! ```text
//! growth is proved                                 -> the board grows for ever
//! the board is periodic objects, which
//!     never interact again                         -> it has settled: find the lifespan
//!     circle a torus                               -> run a lap, and it has settled if nothing changes
//!     cannot interact until after the next stop    -> fast-forward to then, by moving the objects
//! otherwise                                        -> run to the next stop
//! ```
//!
//! No decision depends on a clock, so a run can be repeated exactly.

mod schedule;

use super::lifespan::board_at_lifespan;
use crate::analysis::growth::{Growth, PopulationSample, Trend};
use crate::analysis::snapshot::{MAX_AGE, origin_of};
use crate::analysis::{MAX_AREA_PER_CELL, Obstacle, Snapshot};
use crate::error::Result;
use crate::geometry::Point;
use crate::limits;
use crate::objects::memory::room;
use crate::objects::object_model::{NextInteraction, ObjectModel};
use crate::objects::orbit::OrbitCache;
use crate::universe::Universe;

// The default limits are judgements, meant to end a hopeless run within seconds. Higher ones settle more
// boards.

/// The default limit on an infinite grid, in generations that are not fast-forwarded.
const DEFAULT_GENERATIONS: u64 = 1_000_000;
/// By default, a run on an infinite grid ends once its population is above this and has grown by
/// [`DEFAULT_GROWTH`].
const DEFAULT_POPULATION: f64 = 150_000.0;
/// The factor by which a large board's population may grow by default.
const DEFAULT_GROWTH: f64 = 4.0;
/// Above this population, quadratic growth is taken for an explosion.
const EXPLODING_POPULATION: f64 = 20_000.0;
/// The default limit on a finite board, in cell updates.
const DEFAULT_UPDATES: f64 = 2e12;
/// However large a finite board is, its default limit is at least this many generations.
const MIN_FINITE_GENERATIONS: u64 = 1 << 15;
/// However small a finite board is, its default limit is at most this many generations.
const MAX_FINITE_GENERATIONS: u64 = 1 << 24;

// The spacing of the stops is a judgement. Closer ones cost more, and further ones overshoot the lifespan by
// more.

/// The run stops at intervals of at least this many generations.
const MIN_INTERVAL: u64 = 64;
/// An interval is the time for which the board has been active, divided by this.
const INTERVAL_DIVISOR: u64 = 4;

// The length of the history is a judgement. A longer one takes more memory, and saves running when the
// lifespan is sought.

/// The most snapshots that the history holds: the first, and those of the latest 16 stops.
const MAX_HISTORY: usize = 1 + 16;
/// The history is not cut to fewer snapshots than this to save memory.
const MIN_HISTORY: usize = 3;
/// The share of the memory for a census that the history may take.
const HISTORY_SHARE: f64 = 0.25;
/// An estimate of what a snapshot takes for each occupied leaf.
const BYTES_PER_LEAF: f64 = 256.0;

/// When a [`Prover`] gives up.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum SettleLimit {
    /// After a number of generations that suits the grid, or at a large population. Generations that are
    /// fast-forwarded do not count.
    Default,
    /// As the default, but after this many generations, and as soon as the board is plainly exploding.
    ForSoup(u64),
    /// At this age.
    Exactly(u64),
}

/// How a [`Prover`]'s run ended.
pub(super) enum Ending {
    /// The board settles. This holds the model that proves it, and the board at its lifespan.
    Settles(ObjectModel, Snapshot),
    Grows(Growth),
    /// Neither could be proved.
    Stops(Obstacle),
}

pub(super) struct Prover<'a> {
    life: &'a mut Universe,
    /// The point from which the snapshots count their positions.
    pub(super) origin: Point,
    pub(super) age: u64,
    /// The age at which to give up.
    limit: u64,
    /// Whether the user set the limit. If not, fast-forwarding extends it, and a large population ends the
    /// run.
    is_limit_exact: bool,
    stops_at_explosion: bool,
    /// The first board and some of the latest, from which the search for the lifespan starts.
    pub(super) history: Vec<Snapshot>,
    /// The population at each stop.
    populations: Vec<PopulationSample>,
    orbits: OrbitCache,
    /// The age at which the latest fast-forward ended, or else 0.
    active_since: u64,
    /// The age from which the next search for a cycle of the whole board is due.
    next_cycle_search: u64,
    /// The age from which the next attempt to prove growth is due.
    next_growth_check: u64,
    /// How many attempts at a model have failed at the latest stops in a row.
    failed_models: u32,
}

impl<'a> Prover<'a> {
    pub(super) fn new(life: &'a mut Universe, limit: SettleLimit) -> Self {
        let generations = match (limit, life.rule().grid().rect()) {
            (SettleLimit::ForSoup(generations) | SettleLimit::Exactly(generations), _) => generations,
            (SettleLimit::Default, None) => DEFAULT_GENERATIONS,
            (SettleLimit::Default, Some(board)) => {
                let updates_per_generation =
                    board.area().to_f64().min(MAX_AREA_PER_CELL * life.population().to_f64());
                let affordable = (DEFAULT_UPDATES / updates_per_generation) as u64;
                affordable.clamp(MIN_FINITE_GENERATIONS, MAX_FINITE_GENERATIONS)
            }
        };
        Self {
            origin: origin_of(life),
            age: 0,
            limit: generations.min(MAX_AGE),
            is_limit_exact: matches!(limit, SettleLimit::Exactly(_)),
            stops_at_explosion: matches!(limit, SettleLimit::ForSoup(_)),
            history: Vec::new(),
            populations: Vec::new(),
            orbits: OrbitCache::new(life.rule()),
            active_since: 0,
            next_cycle_search: schedule::FIRST_CYCLE_SEARCH,
            next_growth_check: schedule::FIRST_GROWTH_CHECK,
            failed_models: 0,
            life,
        }
    }

    /// Advances to `age`, but not past the limit. It does nothing if that age has been passed.
    fn advance_to(&mut self, age: u64) -> Result<()> {
        let generations = age.min(self.limit).saturating_sub(self.age);
        self.age += generations;
        self.life.advance(generations)
    }

    /// The generations since the start or the latest fast-forward. Intervals and budgets grow with this and
    /// not with the age, as a collision after a long flight is a new, small reaction.
    fn active_time(&self) -> u64 {
        self.age - self.active_since
    }

    pub(super) fn snapshot(&self) -> Snapshot {
        Snapshot::of(self.life, self.age).relative_to(&self.origin)
    }

    /// Makes the universe start afresh from a board, which frees its engine's memory.
    pub(super) fn restart_at(&mut self, board: &Snapshot) {
        *self.life = self.life.restarted_at(board.pattern.shifted_by(&self.origin));
        self.age = board.age;
    }

    pub(super) fn trend(&self) -> Option<Trend> {
        Trend::of(&self.populations)
    }

    /// Runs until a proof succeeds or the limit is reached. Under an exact limit, a board that does not
    /// settle is left at that limit.
    pub(super) fn run(&mut self) -> Result<Ending> {
        let ending = self.run_to_ending()?;
        if self.is_limit_exact && !matches!(ending, Ending::Settles(..)) {
            self.advance_to(self.limit)?;
        }
        Ok(ending)
    }

    fn run_to_ending(&mut self) -> Result<Ending> {
        loop {
            let start = self.snapshot();
            start.require_in_range()?;
            self.remember(&start);
            let is_last = self.age >= self.limit || self.has_outgrown_limit(start.population());
            if let Some(growth) = self.try_growth(&start, is_last)? {
                return Ok(Ending::Grows(growth));
            }
            let next_stop = self.age + (self.active_time() / INTERVAL_DIVISOR).max(MIN_INTERVAL);
            if let Some(model) = self.try_model(&start, is_last)? {
                let has_settled = match model.next_interaction() {
                    NextInteraction::Never => true,
                    NextInteraction::NeverIfNoneBy(end) => self.survives_lap(&model, &start, end)?,
                    NextInteraction::NotBefore(MAX_AGE..) => return Ok(Ending::Stops(Obstacle::Distance)),
                    NextInteraction::NotBefore(age) if age > next_stop.max(self.age) && !is_last => {
                        self.fast_forward(&model, &start, age);
                        continue;
                    }
                    NextInteraction::NotBefore(_) => false,
                };
                if has_settled {
                    let first = board_at_lifespan(&model, &self.history, &self.orbits.stepper, self.life)?;
                    if first.age <= start.age {
                        return Ok(Ending::Settles(model, first));
                    }
                    // The board settled during the watch, and objects that parted in that time count as one.
                    // So the census waits for the next stop, whose search for the lifespan must not run
                    // through a skipped lap.
                    if first.age < self.age {
                        self.history.push(first);
                    }
                }
            }
            if is_last {
                return Ok(Ending::Stops(self.obstacle(start.population())));
            }
            self.advance_to(next_stop)?;
        }
    }

    fn obstacle(&self, population: f64) -> Obstacle {
        if population > limits::SURVEYED_CELLS as f64 {
            Obstacle::Population
        } else if self.age >= MAX_AGE {
            Obstacle::Distance
        } else {
            Obstacle::Limit
        }
    }

    /// Adds a board to the history, and drops the oldest but the first while the history is too large.
    fn remember(&mut self, board: &Snapshot) {
        self.populations.push(PopulationSample { age: board.age, population: board.population() });
        self.history.push(board.clone());
        let bytes = |boards: &[Snapshot]| -> f64 {
            boards.iter().map(|board| BYTES_PER_LEAF * board.pattern.tree.root.leaf_count()).sum()
        };
        while self.history.len() > MAX_HISTORY
            || (self.history.len() > MIN_HISTORY
                && bytes(&self.history) > room(self.life.control()) * HISTORY_SHARE)
        {
            self.history.remove(1);
        }
    }

    /// Whether the population is too large for a run on an infinite grid without an exact limit.
    fn has_outgrown_limit(&self, population: f64) -> bool {
        if self.is_limit_exact || self.life.rule().grid().rect().is_some() {
            return false;
        }
        let is_large = population > DEFAULT_POPULATION.max(DEFAULT_GROWTH * self.populations[0].population);
        let is_exploding = || population > EXPLODING_POPULATION && self.trend() == Some(Trend::Quadratic);
        is_large || (self.stops_at_explosion && is_exploding())
    }

    /// Takes the board to `age` without running it, as the model of `start` shows that nothing interacts
    /// until then. Unless the limit is exact, the whole jump counts against it as at most one short interval.
    fn fast_forward(&mut self, model: &ObjectModel, start: &Snapshot, age: u64) {
        if !self.is_limit_exact {
            let uncounted = (age - self.age).saturating_sub(MIN_INTERVAL);
            self.limit = (self.limit + uncounted).min(MAX_AGE);
        }
        let arrival = age.min(self.limit);
        self.active_since = arrival;
        self.restart_at(&start.with_cells_at(arrival, &model.cells_at(arrival)));
    }

    /// Runs the board towards the age `end`, and returns whether ships that circle a torus miss everything
    /// until then.
    fn survives_lap(&mut self, model: &ObjectModel, start: &Snapshot, end: u64) -> Result<bool> {
        self.advance_to(model.age)?;
        let mut after_last_jump: Option<Snapshot> = None;
        while self.age < end.min(self.limit) {
            self.life.require_not_cancelled()?;
            // The strides double, so a collision is noticed soon after it happens and a long lap needs few
            // checks.
            let stride = (self.age - model.age.max(self.active_since)).max(MIN_INTERVAL);
            let free_flight = model.free_flight_on_torus(self.age);
            if free_flight > stride {
                self.fast_forward(model, start, end.min(self.age + free_flight));
                after_last_jump = Some(self.snapshot());
                continue;
            }
            self.advance_to(end.min(self.age + stride))?;
            if !self.snapshot().matches(model) {
                // The search for the lifespan must not run through what was skipped.
                if let Some(board) = after_last_jump {
                    self.remember(&board);
                }
                return Ok(false);
            }
        }
        Ok(self.age >= end && self.snapshot().matches(model))
    }
}
