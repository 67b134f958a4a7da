//! The proof that a board grows periodically for ever, as a gun, a rake or a puffer does.
//!
//! **Claim.** After every whole number of periods, the board equals a model that is made of:
//!
//! - some [`Core`]s, each of which gives itself back after a period, moved, together with some periodic
//!   *products*;
//! - the *streams* of those products, which gain one copy in each period;
//! - other periodic objects.
//!
//! ```text
//! start               [core] a b              [block]
//! one period later    [core] n a b            [block]      n, a and b are copies of one product
//! two periods later   [core] n n a b          [block]
//! ```
//!
//! **Proof.** apgsearch gives a `yl` code to whatever has a regular population. Here that only suggests a
//! period, as a stream may yet hit something.
//!
//! 1. [`population`] finds a period in which the population always gains the same.
//! 2. [`discover`] guesses a model with that period, and checks each [`Core`] by running it alone.
//! 3. Everything in the model moves steadily, so [`horizon`] can compute a time by which all that can ever
//!    meet has met in every way that it will.
//! 4. The real board is run past that horizon, and compared with the model cell for cell. If it still equals
//!    the model, none of those meetings changed anything, and it always will.
//!
//! **Invariant.** The period and the guess need not be right. A wrong one fails a later step, and gives no
//! answer rather than a false one. [`emitter`] describes a model that has passed.

mod core;
mod discover;
mod emitter;
mod horizon;
mod population;

pub(super) use discover::periodic_parts;
pub use emitter::Emitter;
pub use population::Trend;
pub(super) use population::{
    LINEAR_CODE_SPAN, PopulationSample, irregular_code, irregular_sample_age, linear_code, regular_from,
    regular_period, steady_period,
};

use hashbrown::HashMap;

use self::core::Core;
use super::Snapshot;
use crate::error::Result;
use crate::objects::census::{CensusEntry, census};
use crate::objects::memory::{BYTES_PER_CELL, reserve_room};
use crate::objects::orbit::Object;
use crate::pattern::Pattern;
use crate::rule::{Cell, Grid};
use crate::universe::Universe;

// The limits below are judgements. Higher ones prove more growth, and cost more time and memory when a proof
// fails.

/// The largest population that is modelled, at the start or at the horizon.
const MAX_POPULATION: f64 = (1 << 22) as f64;
/// No model is sought if the first period to try is longer than this.
const MAX_PERIOD: u64 = 1 << 24;
/// A model is given up if confirming it takes more than this many generations and more than
/// [`MAX_CONFIRMED_PERIODS`].
const MAX_CONFIRMED_GENERATIONS: u64 = 1 << 20;
/// However long its period, a model may be run for this many periods to confirm it.
const MAX_CONFIRMED_PERIODS: u64 = 64;
/// The multiples of the population's period that are tried, in this order. An engine's period is often such a
/// multiple, as when it flips over halfway.
const PERIOD_MULTIPLES: [u64; 6] = [1, 2, 4, 3, 6, 8];
/// A model is confirmed for this many periods past its horizon, as a margin.
const PERIODS_PAST_HORIZON: u64 = 2;

/// A model of a board that grows for ever. Its times are counted from `start`.
pub(super) struct Growth {
    start: Snapshot,
    /// A period of every core, which need not be the least.
    period: u64,
    cores: Vec<Core>,
    /// The copies of products that the cores had emitted by the start.
    emitted: Vec<Object>,
    /// The objects that belong to no core or stream.
    others: Vec<Object>,
    /// For how many periods the model is compared with the real board.
    confirmed_periods: u64,
}

impl Growth {
    /// Tries to prove the growth of a board on the plane whose population has this regular period.
    pub(super) fn prove(start: &Snapshot, population_period: u64, life: &Universe) -> Result<Option<Self>> {
        Self::prove_with_any_of(&PERIOD_MULTIPLES.map(|multiple| multiple * population_period), start, life)
    }

    /// Tries to prove the growth of a board on the plane, with the first of `periods` that gives a model.
    pub(super) fn prove_with_any_of(
        periods: &[u64],
        start: &Snapshot,
        life: &Universe,
    ) -> Result<Option<Self>> {
        if start.pattern.rule().grid().is_bounded()
            || start.population() > MAX_POPULATION
            || periods[0] > MAX_PERIOD
            || start.require_in_range().is_err()
        {
            return Ok(None);
        }
        let Some(mut growth) = discover::discover(start, periods, life)? else { return Ok(None) };
        let stream_lengths = growth.collect_streams();
        let Some(generations) = horizon::horizon(&growth, &stream_lengths) else { return Ok(None) };
        growth.confirmed_periods = generations.div_ceil(growth.period) + PERIODS_PAST_HORIZON;
        Ok(growth.matches_real_run(life)?.then_some(growth))
    }

    /// Moves the copies of each product that were emitted before the start from `others` to `emitted`, going
    /// back one period at a time until a copy is missing. Returns how many there were, by core and then by
    /// product.
    fn collect_streams(&mut self) -> Vec<Vec<i64>> {
        let cells_of_others = self.others.iter().map(|object| object.cells_at(0, Grid::PLANE).collect());
        let mut by_cells: HashMap<Vec<Cell>, usize> = cells_of_others.zip(0..).collect();
        let mut is_emitted = vec![false; self.others.len()];
        let mut stream_length = |core: &Core, product: &Object| {
            let mut length = 0;
            loop {
                let older_copy: Vec<Cell> = core.copy_of(product, -(length + 1), 0).collect();
                let Some(index) = by_cells.remove(&older_copy) else { return length };
                is_emitted[index] = true;
                length += 1;
            }
        };
        let mut lengths = Vec::new();
        for core in &self.cores {
            lengths.push(core.products.iter().map(|product| stream_length(core, product)).collect());
        }
        for (object, is_emitted) in std::mem::take(&mut self.others).into_iter().zip(is_emitted) {
            if is_emitted {
                self.emitted.push(object);
            } else {
                self.others.push(object);
            }
        }
        lengths
    }

    /// Whether the real board equals the model after `confirmed_periods`. It is also compared after 1, 2, 4
    /// and so on, so that a wrong model fails early.
    fn matches_real_run(&self, life: &Universe) -> Result<bool> {
        let products = self.cores.iter().flat_map(|core| &core.products);
        let gain_per_period: u64 = products.map(|product| product.population_at(0)).sum();
        let last_population =
            self.start.population() + gain_per_period as f64 * self.confirmed_periods as f64;
        let max_periods = MAX_CONFIRMED_PERIODS.max(MAX_CONFIRMED_GENERATIONS / self.period);
        if self.confirmed_periods > max_periods || last_population > MAX_POPULATION {
            return Ok(false);
        }
        let _model_memory = reserve_room(life.control(), BYTES_PER_CELL * last_population)?;
        let mut run = self.start.run(life);
        for doublings in 0..=self.confirmed_periods.next_power_of_two().ilog2() {
            let periods = self.confirmed_periods.min(1 << doublings);
            let time = periods * self.period;
            let objects = self.emitted.iter().chain(&self.others);
            let object_cells = objects.flat_map(|object| object.cells_at(time as i64, Grid::PLANE));
            let core_cells = self.cores.iter().flat_map(|core| core.cells_after(periods));
            let model: Pattern = object_cells.chain(core_cells).collect();
            if run.advance_to(self.start.age + time)?.life.to_pattern() != model {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// For how long the model was compared with the real board. Nothing new happens after that.
    pub(super) fn confirmed_generations(&self) -> u64 {
        self.confirmed_periods * self.period
    }

    /// The census of the objects that are neither cores nor their regular output.
    pub(super) fn census_at(&self, age: u64) -> Vec<CensusEntry> {
        census(&self.others, (age - self.start.age) as i64)
    }
}
