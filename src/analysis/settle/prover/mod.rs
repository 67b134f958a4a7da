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

mod head_start;
mod lifespan;
mod schedule;

pub(crate) use head_start::HeadStart;

use super::fate::{Fate, Obstacle, Settlement, Unsettled};
use super::limit::{MIN_INTERVAL, SettleLimit, interval_after};
use crate::analysis::growth::{Growth, PopulationSample, Trend, irregular_sample_age, periodic_parts};
use crate::analysis::snapshot::{MAX_AGE, Snapshot, origin_of};
use crate::error::Result;
use crate::geometry::Point;
use crate::limits;
use crate::objects::census::census;
use crate::objects::memory::room;
use crate::objects::object_model::{NextInteraction, ObjectModel};
use crate::objects::orbit::OrbitCache;
use crate::pattern::Pattern;
use crate::universe::Universe;
use lifespan::board_at_lifespan;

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

/// How a [`Prover`]'s run ended.
pub(super) enum Ending {
    Settles(Box<Settlement>),
    Grows(Box<Growth>),
    /// Neither could be proved.
    Stops(Obstacle),
}

pub(super) struct Prover<'a> {
    life: &'a mut Universe,
    /// The point from which the snapshots count their positions.
    origin: Point,
    age: u64,
    limit: SettleLimit,
    /// The age at which to give up. Fast-forwarding may put it off.
    last_age: u64,
    /// The first board and some of the latest, from which the search for the lifespan starts.
    pub(super) history: Vec<Snapshot>,
    /// The population at each stop.
    populations: Vec<PopulationSample>,
    /// If a trend may need a code, the populations at the ages that [`irregular_sample_age`] gives, as far as
    /// the run has passed through them without a gap.
    code_samples: Vec<f64>,
    /// The board before the first such gap.
    before_gap: Option<Snapshot>,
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
        Self {
            origin: origin_of(life),
            age: 0,
            limit,
            last_age: limit.generations,
            history: Vec::new(),
            populations: Vec::new(),
            code_samples: Vec::new(),
            before_gap: None,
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
        let end = age.min(self.last_age).max(self.age);
        while let Some(due) = self.next_code_sample().filter(|due| (self.age..=end).contains(due)) {
            self.life.advance(due - std::mem::replace(&mut self.age, due))?;
            self.code_samples.push(self.life.population().to_f64());
        }
        self.life.advance(end - std::mem::replace(&mut self.age, end))
    }

    fn next_code_sample(&self) -> Option<u64> {
        irregular_sample_age(self.code_samples.len()).filter(|_| self.limit.is_full_search())
    }

    /// The populations that were sampled for a code, and a board from which to take the rest.
    pub(super) fn into_code_samples(mut self) -> (Vec<f64>, Snapshot) {
        let board = self.before_gap.take().unwrap_or_else(|| self.snapshot());
        (self.code_samples, board)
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
    fn restart_at(&mut self, board: &Snapshot) {
        *self.life = self.life.restarted_at(board.pattern.shifted_by(&self.origin));
        self.age = board.age;
    }

    /// Goes on from `head_start` until a proof succeeds or the limit is reached. A board that settles is left
    /// at its lifespan. Under an exact limit, any other is left at that limit.
    pub(super) fn run(&mut self, head_start: &HeadStart) -> Result<Ending> {
        let first = self.snapshot();
        match head_start {
            HeadStart::Settled { model, lifespan } => {
                let ending = self.settle_at(&first.modelled_at(*lifespan, model), model);
                self.history.push(first);
                return Ok(ending);
            }
            HeadStart::Handover { populations, boards, .. } => {
                self.populations.clone_from(populations);
                let mut present = first;
                for (age, cells) in boards {
                    let later = present.with_cells_at(*age, cells);
                    self.restart_at(&later);
                    self.history.push(std::mem::replace(&mut present, later));
                }
            }
        }
        let settles_too_late = matches!(head_start, HeadStart::Handover { settles_too_late: true, .. });
        let ending = self.run_to_ending(settles_too_late)?;
        if self.limit.is_exact() && !matches!(ending, Ending::Settles(_)) {
            self.advance_to(self.last_age)?;
        }
        Ok(ending)
    }

    /// Describes a settled board, and takes the universe to `first`, the board at its lifespan.
    fn settle_at(&mut self, first: &Snapshot, model: &ObjectModel) -> Ending {
        self.restart_at(first);
        let time = model.time_at(first.age);
        let resting = model.objects.iter().filter(|object| !object.orbit.census_motion.is_moving());
        let ash: Pattern = resting.flat_map(|object| object.cells_at(time, model.grid)).collect();
        Ending::Settles(Box::new(Settlement {
            lifespan: first.pattern.generation(),
            population: first.pattern.population(),
            census: census(&model.objects, time),
            ash: first.pattern.with_tree(ash.tree.shifted(&self.origin)),
        }))
    }

    /// Adds to an ending what is known of a board that did not settle.
    pub(super) fn fate(&self, ending: Ending) -> Result<Fate> {
        Ok(match ending {
            Ending::Settles(settlement) => Fate::Settled(*settlement),
            Ending::Grows(growth) => Fate::Unsettled(Unsettled {
                obstacle: Obstacle::Growth,
                emitters: growth.emitters(&self.origin, self.life)?,
                trend: None,
                census: growth.census_at(self.age),
            }),
            Ending::Stops(obstacle) => {
                let trend = Trend::of(&self.populations);
                let last = self.snapshot();
                let has_census = trend.is_some() && last.population() <= limits::SURVEYED_CELLS as f64;
                let objects = if has_census { periodic_parts(&last, self.life)? } else { Vec::new() };
                Fate::Unsettled(Unsettled {
                    obstacle,
                    emitters: Vec::new(),
                    trend,
                    census: census(&objects, 0),
                })
            }
        })
    }

    fn run_to_ending(&mut self, settles_too_late: bool) -> Result<Ending> {
        loop {
            let start = self.snapshot();
            start.require_in_range()?;
            self.remember(&start);
            let is_last = self.age >= self.last_age || self.limit.is_outgrown_at(&self.populations);
            if is_last && settles_too_late {
                return Ok(Ending::Stops(Obstacle::Limit));
            }
            if let Some(growth) = self.try_growth(&start, is_last)? {
                return Ok(Ending::Grows(Box::new(growth)));
            }
            let next_stop = self.age + interval_after(self.active_time());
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
                        return Ok(self.settle_at(&first, &model));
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

    /// Takes the board to `age` without running it, as the model of `start` shows that nothing interacts
    /// until then. Unless the limit counts flight, the jump counts as at most one short interval.
    fn fast_forward(&mut self, model: &ObjectModel, start: &Snapshot, age: u64) {
        if !self.limit.counts_flight() {
            let uncounted = (age - self.age).saturating_sub(MIN_INTERVAL);
            self.last_age = (self.last_age + uncounted).min(MAX_AGE);
        }
        let arrival = age.min(self.last_age);
        if self.next_code_sample().is_some_and(|due| (self.age..arrival).contains(&due)) {
            self.before_gap = Some(self.snapshot());
        }
        self.active_since = arrival;
        self.restart_at(&start.modelled_at(arrival, model));
    }

    /// Runs the board towards the age `end`, and returns whether ships that circle a torus miss everything
    /// until then.
    fn survives_lap(&mut self, model: &ObjectModel, start: &Snapshot, end: u64) -> Result<bool> {
        self.advance_to(model.age)?;
        let mut after_last_jump: Option<Snapshot> = None;
        while self.age < end.min(self.last_age) {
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
