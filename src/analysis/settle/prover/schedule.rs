//! Decides at each stop of a [`Prover`] whether a proof is worth an attempt, and how much it may cost.
//!
//! Building an [`ObjectModel`] means watching the board cell by cell, which is far slower than running it. So
//! the board is watched when something cheap suggests that it has settled: a periodic population, or a cycle
//! of the whole board. A board that shows neither, and is not plainly growing, is watched briefly now and
//! then regardless. One that keeps growing is checked for a regular population, which suggests a period for a
//! [`Growth`].
//!
//! The numbers here are judgements, not measurements. Too generous a budget slows down a board that is still
//! active, and too mean a one delays the answer or misses a long period. None of them can make an answer
//! wrong.

use super::Prover;
use crate::analysis::Snapshot;
use crate::analysis::cycle::CycleSearch;
use crate::analysis::growth::{Growth, PopulationSample, regular_period, steady_period};
use crate::count::Count;
use crate::error::Result;
use crate::limits;
use crate::objects::memory::{BYTES_PER_CELL, room};
use crate::objects::object_model::{ObjectModel, watch_for};
use crate::objects::topology::turns_ships;

// The budget for a watch, in live cells summed over its generations.

/// Any watch may take this many cells, which lets small ash be watched for long periods from the start.
const BASE_WATCH_BUDGET: f64 = 16_384.0;
/// Each active generation adds this many cells to the budget, so that watching keeps in proportion to
/// running.
const WATCH_BUDGET_PER_GENERATION: f64 = 2.0;
/// The first board, which may be a finished oscillator, adds enough to the budget to be watched for this
/// long.
const FIRST_BOARD_WATCH: f64 = 256.0;
/// No more of the first board's cells than this add to the budget.
const MAX_FIRST_BOARD_CELLS: f64 = 4096.0;

// The length of a watch, in generations.

/// A board with a periodic population is watched for this long, doubled for each failed model, if the budget
/// allows.
const FIRST_WATCH: u64 = 8;
/// The watch is doubled at most this many times.
const MAX_WATCH_DOUBLINGS: u32 = 20;
/// A board that shows no period is watched for this long, plus a share of its active time, if the budget
/// allows.
const BLIND_WATCH: u64 = 64;
/// That share is the active time divided by this.
const BLIND_WATCH_DIVISOR: u64 = 8;
/// A board that shows no period is not watched at all if the budget allows fewer generations than this.
const MIN_BLIND_WATCH: u64 = 16;
/// The engine is restarted to free its memory if a census needs more than this share of what is left for it.
const LARGE_CENSUS_SHARE: f64 = 0.125;

// The single steps that look for a period of the population.

/// Each stop takes at least this many steps, which show periods of up to half as many.
const MIN_PROBE_STEPS: u64 = 32;
/// Each stop takes at most this many steps.
const MAX_PROBE_STEPS: u64 = 1 << 12;
/// One more step is taken for each this many active generations.
const GENERATIONS_PER_PROBE_STEP: u64 = 32;
/// Steps beyond the minimum are taken only up to this many live cells, summed over the steps.
const MAX_PROBE_CELLS: f64 = 2e7;
/// A periodic population is expected to vary by at most this many cells, plus [`SWING_SHARE`] of itself.
const SWING_CELLS: f64 = 256.0;
/// The share of itself by which a periodic population is expected to vary.
const SWING_SHARE: f64 = 0.125;

// The search for a cycle of the whole board.

/// The first search is due at this age.
pub(super) const FIRST_CYCLE_SEARCH: u64 = 1 << 12;
/// Each later search is due at this many times the age of the one before.
const CYCLE_SEARCH_SPACING: u64 = 4;
/// A search may step this many live cells for each generation of the run's limit.
const CYCLE_CELLS_PER_GENERATION: f64 = 16.0;
/// After this many models have failed in a row, the period of the population is not trusted.
const MAX_FAILURES_TRUSTED: u32 = 8;
/// A board stays in place if its width plus height grows by fewer cells than this a generation. An escaping
/// glider adds 1/2.
const MAX_SPREADING_SPEED: f64 = 1.0 / 16.0;

// The search for regular growth.

/// The first search is due at this age.
pub(super) const FIRST_GROWTH_CHECK: u64 = 1 << 11;
/// A growing population is recorded for at least this many single steps, within [`MAX_GROWTH_CELLS`].
const MIN_GROWTH_STEPS: u64 = 1 << 10;
/// A growing population is recorded for at most this many single steps.
const MAX_GROWTH_STEPS: u64 = 1 << 17;
/// A growing population is recorded for at most this many live cells, summed over the steps.
const MAX_GROWTH_CELLS: f64 = 4e8;
/// Under a lowered limit, it is recorded for at most that limit divided by this, or the minimum.
const LOWERED_GROWTH_DIVISOR: u64 = 16;
/// Growth is steady if its fastest recent rate is less than this many times its slowest.
const MAX_RATE_SPREAD: f64 = 1.5;

/// Which of the latest stops a test of the population looks at.
#[derive(Clone, Copy)]
struct RecentStops {
    count: usize,
    /// With a spacing of 1 the stops are consecutive.
    spacing: usize,
}

impl RecentStops {
    /// Whether a run has made all these stops, and the population rose from each to the next.
    fn have_risen(self, populations: &[PopulationSample]) -> bool {
        let latest_first = populations.iter().rev().step_by(self.spacing).take(self.count);
        latest_first.len() == self.count
            && latest_first.is_sorted_by(|later, earlier| later.population > earlier.population)
    }
}

/// A population that rises at each of these stops is plainly growing, as a gun's is.
const SHORT_TERM: RecentStops = RecentStops { count: 5, spacing: 1 };
/// These stops show growth that a long period hides from one stop to the next.
const LONG_TERM: RecentStops = RecentStops { count: 4, spacing: 3 };
/// The rates of growth are measured between these stops.
const RATE_STOPS: RecentStops = RecentStops { count: 4, spacing: 2 };

/// Whether the populations at the stops so far suggest growth.
pub(super) fn is_rising(populations: &[PopulationSample]) -> bool {
    SHORT_TERM.have_risen(populations) || LONG_TERM.have_risen(populations)
}

impl Prover<'_> {
    /// Models `start`, the board at this stop, as periodic objects, if that is worth an attempt and succeeds.
    pub(super) fn try_model(&mut self, start: &Snapshot, is_last: bool) -> Result<Option<ObjectModel>> {
        let watch = self.choose_watch(start.population(), is_last)?;
        let Some(watch) = watch.filter(|_| start.population() <= limits::SURVEYED_CELLS as f64) else {
            self.failed_models = 0;
            return Ok(None);
        };
        if BYTES_PER_CELL * start.population() > room(self.life.control()) * LARGE_CENSUS_SHARE {
            self.restart_at(&self.snapshot());
        }
        let model = start.model(watch, &mut self.orbits, self.life)?;
        self.failed_models = if model.is_none() { self.failed_models + 1 } else { 0 };
        Ok(model)
    }

    /// Chooses for how many generations to watch the board at this stop, if at all. Deciding advances the
    /// universe by some single steps.
    fn choose_watch(&mut self, population: f64, is_last: bool) -> Result<Option<u64>> {
        let active_time = self.active_time();
        let is_growing = SHORT_TERM.have_risen(&self.populations);
        let affordable = (self.watch_budget() / population.max(1.0)) as u64;
        let probe_steps = if is_growing || self.has_swung() {
            MIN_PROBE_STEPS
        } else {
            let wanted = MIN_PROBE_STEPS + active_time / GENERATIONS_PER_PROBE_STEP;
            wanted.min((MAX_PROBE_CELLS / population) as u64).clamp(MIN_PROBE_STEPS, MAX_PROBE_STEPS)
        };
        let Some(populations) = self.probe(probe_steps)? else { return Ok(None) };
        let population_period = steady_period(&populations);

        let is_search_due =
            !is_growing && (self.age >= self.next_cycle_search || is_last) && !self.is_cut_short();
        // A ship on a grid that turns it repeats far more slowly than its population does, and so may a long
        // glider loop.
        let may_be_lapping = turns_ships(self.life.rule().grid()) && self.failed_models > 0;
        let is_period_doubtful = may_be_lapping || self.failed_models >= MAX_FAILURES_TRUSTED;
        if is_search_due && (population_period.is_none() || is_period_doubtful) {
            self.next_cycle_search = CYCLE_SEARCH_SPACING * self.age;
            if let Some(period) = self.whole_board_period(population, active_time)? {
                return Ok(Some(2 * period));
            }
        }

        if let Some(period) = population_period {
            let wanted = FIRST_WATCH << self.failed_models.min(MAX_WATCH_DOUBLINGS);
            // The watch is rounded up to whole periods, even if that passes the budget.
            return Ok(Some(wanted.min(affordable).max(1).next_multiple_of(watch_for(period))));
        }
        let blind_watch = affordable.min(BLIND_WATCH + active_time / BLIND_WATCH_DIVISOR);
        Ok((is_search_due && blind_watch >= MIN_BLIND_WATCH).then_some(blind_watch))
    }

    /// The live cells, summed over the generations, that a watch may take at this stop.
    fn watch_budget(&self) -> f64 {
        let for_time_run = WATCH_BUDGET_PER_GENERATION * self.active_time() as f64;
        let for_first_board = FIRST_BOARD_WATCH * self.populations[0].population.min(MAX_FIRST_BOARD_CELLS);
        BASE_WATCH_BUDGET + for_time_run + for_first_board
    }

    /// Advances by single `steps`, and returns the populations on the way. Under a lowered limit it gives up
    /// as soon as they swing more widely than those of a soup's ash do.
    fn probe(&mut self, steps: u64) -> Result<Option<Vec<Count>>> {
        let mut populations = vec![self.life.population()];
        for _ in 0..steps.min(self.last_age - self.age) {
            self.advance_to(self.age + 1)?;
            let population = self.life.population();
            if self.limit.is_lowered() && is_swing(populations[0].to_f64(), population.to_f64()) {
                return Ok(None);
            }
            populations.push(population);
        }
        Ok(Some(populations))
    }

    /// Searches for a cycle of the whole board, if the grid turns ships, or if it is the plane and the board
    /// stays in place. Returns the period.
    fn whole_board_period(&self, population: f64, active_time: u64) -> Result<Option<u64>> {
        let stays_in_place = |[before, now]: &[Snapshot; 2]| {
            now.half_perimeter() - before.half_perimeter()
                < (now.age - before.age) as f64 * MAX_SPREADING_SPEED
        };
        let grid = self.life.rule().grid();
        let is_promising = turns_ships(grid)
            || (!grid.is_bounded() && self.history.last_chunk().is_some_and(stays_in_place));
        if !is_promising {
            return Ok(None);
        }
        let affordable = (CYCLE_CELLS_PER_GENERATION * self.last_age as f64 / population) as u64;
        CycleSearch::new(self.life).period_within(affordable.min(active_time))
    }

    /// Proves that `start`, the board at this stop, grows for ever, if that is worth an attempt and succeeds.
    pub(super) fn try_growth(&mut self, start: &Snapshot, is_last: bool) -> Result<Option<Growth>> {
        // Under a lowered limit, erratic growth such as a replicator's is checked only at the end.
        let is_promising = !self.limit.is_lowered() || self.gains_steadily();
        let is_too_young = self.is_cut_short() && self.age < FIRST_GROWTH_CHECK;
        let is_due = (self.age >= self.next_growth_check && is_promising) || (is_last && !is_too_young);
        if self.life.rule().grid().is_bounded() || !is_rising(&self.populations) || !is_due {
            return Ok(None);
        }
        // The wait until the next check, and the record of a promising population, are both half as long as
        // the run.
        let half_active_time = self.active_time() / 2;
        self.next_growth_check = self.age + half_active_time;
        let is_last_chance = is_last && self.limit.is_exact();
        let wanted = if self.gains_steadily() || is_last_chance { half_active_time } else { 0 };
        let affordable = (MAX_GROWTH_CELLS / start.population()) as u64;
        let longest = if self.limit.is_lowered() { self.last_age / LOWERED_GROWTH_DIVISOR } else { u64::MAX };
        let steps = wanted.min(longest).clamp(MIN_GROWTH_STEPS, MAX_GROWTH_STEPS).min(affordable);
        match regular_period(&start.run(self.life).populations(steps)?) {
            Some(period) => Growth::prove(start, period, self.life),
            None => Ok(None),
        }
    }

    /// Whether the population has passed a lowered limit. Many soups may do that, so only the cheapest proofs
    /// are tried.
    fn is_cut_short(&self) -> bool {
        self.limit.is_lowered() && self.limit.is_outgrown_at(&self.populations)
    }

    /// Whether the population has lately risen at an even rate, which is worth recording for long.
    fn gains_steadily(&self) -> bool {
        let latest_first: Vec<_> =
            self.populations.iter().rev().step_by(RATE_STOPS.spacing).take(RATE_STOPS.count).collect();
        let mut slowest = f64::MAX;
        let mut fastest = f64::MIN;
        for (later, earlier) in latest_first.iter().zip(latest_first.iter().skip(1)) {
            let rate = (later.population - earlier.population) / (later.age - earlier.age) as f64;
            slowest = slowest.min(rate);
            fastest = fastest.max(rate);
        }
        fastest < MAX_RATE_SPREAD * slowest
    }

    /// Whether the population has changed so much since the previous stop that it is unlikely to be periodic.
    fn has_swung(&self) -> bool {
        self.populations.last_chunk().is_some_and(|[before, now]| is_swing(before.population, now.population))
    }
}

/// Whether two populations differ by more than those of a periodic board are expected to.
fn is_swing(a: f64, b: f64) -> bool {
    (a - b).abs() > SWING_CELLS + a.min(b) * SWING_SHARE
}
