//! When to try HashLife, and when to give it up.
//!
//! The cost of tiles is easy to measure and changes slowly. HashLife's cannot be foreseen: it starts a
//! few times slower and may end a billion times faster. So it is given a *stake*, a small share of what
//! the whole run would cost on tiles. Each generation that it gains earns what tiles would have charged,
//! and its own time is taken off. It runs for as long as the stake lasts. Times are in seconds.

use std::time::Duration;

/// The share of a run that trials may lose.
const TRIAL_SHARE: f64 = 0.125;
/// However long the run looks, trials may lose no more than this, and twice what tiles have had.
const FIRST_STAKE_LIMIT: f64 = 1.0;
/// Moving a tile or a leaf to the other engine and back, and starting an engine at all.
const SWITCH_COST_PER_TILE: f64 = 1e-6;
const SWITCH_COST: f64 = 100e-6;
/// A generation of one leaf on tiles, until that has been measured.
const GUESSED_COST_PER_LEAF: f64 = 5e-9;
/// Readings are taken at doubling spans of generations, until a span takes this long.
const FIRST_SPAN: u64 = 16;
const LONG_SPAN: f64 = 0.05;

/// The state of the tiles at the end of a span.
pub(super) struct TileReading {
    pub(super) population: f64,
    pub(super) activity: f64,
    pub(super) tiles: f64,
    pub(super) remaining: f64,
}

#[derive(Default)]
pub(super) struct Ledger {
    generations: f64,
    /// Those of the calls that have ended.
    earlier_generations: f64,
    time: f64,
    time_on_tiles: f64,
    /// For one generation.
    tile_cost: f64,
    span: u64,
    span_generations: u64,
    span_time: f64,
    /// The population and activity at the last doubling of the time on tiles, and that time.
    landmark: (f64, f64, f64),
    cooling: bool,
    stake: f64,
    /// What is left of the stake, winnings included.
    balance: f64,
    lost: f64,
}

fn switch_cost(tiles: f64) -> f64 {
    SWITCH_COST + tiles * SWITCH_COST_PER_TILE
}

impl Ledger {
    pub(super) fn new(population: f64, leaves: f64) -> Self {
        let (tile_cost, landmark) = ((leaves * GUESSED_COST_PER_LEAF).min(1e6), (population, 0.0, 0.0));
        Self {
            tile_cost,
            span: FIRST_SPAN,
            landmark,
            balance: switch_cost(leaves).min(1e6),
            ..Self::default()
        }
    }

    /// Generations until the next reading.
    pub(super) fn span(&self) -> u64 {
        self.span - self.span_generations
    }

    pub(super) fn end_call(&mut self) {
        self.earlier_generations = self.generations;
    }

    pub(super) fn record_switch(&mut self, time: Duration) {
        self.time += time.as_secs_f64();
    }

    /// Returns whether to try HashLife now.
    pub(super) fn record_tiles(
        &mut self,
        gained: u64,
        time: Duration,
        read: impl FnOnce() -> TileReading,
    ) -> bool {
        let time = time.as_secs_f64();
        self.generations += gained as f64;
        self.span_generations += gained;
        for total in [&mut self.time, &mut self.time_on_tiles, &mut self.span_time] {
            *total += time;
        }
        if self.span_generations < self.span {
            return false;
        }
        self.tile_cost = self.span_time / self.span as f64;
        if self.span_time < LONG_SPAN && self.span < 1 << 62 {
            self.span *= 2;
        }
        (self.span_generations, self.span_time) = (0, 0.0);
        self.consider_trial(&read())
    }

    fn consider_trial(&mut self, now: &TileReading) -> bool {
        // A soup that is dying down is HashLife's worst case, and its cost today says little of the rest.
        let (population, activity, time) = self.landmark;
        if self.time_on_tiles >= 1.5 * time {
            self.cooling = now.population < 0.95 * population || now.activity < 0.9 * activity;
            self.landmark = (now.population, now.activity, self.time_on_tiles);
        }
        // A caller who has asked for many generations, a few at a time, will likely ask for as many again.
        let forecast = (now.remaining + self.earlier_generations) * self.tile_cost;
        let basis = if self.cooling { self.time / 4.0 } else { self.time + forecast };
        let stake = (TRIAL_SHARE * basis).min(FIRST_STAKE_LIMIT + 2.0 * self.time_on_tiles) - self.lost;
        let worthwhile =
            stake >= (2.0 * switch_cost(now.tiles)).max(2.0 * self.stake) && forecast > 2.0 * stake;
        if worthwhile {
            (self.stake, self.balance) = (stake, stake);
        }
        worthwhile
    }

    pub(super) fn record_hashlife(&mut self, gained: f64, time: Duration) {
        let time = time.as_secs_f64();
        self.generations += gained;
        self.time += time;
        // Old winnings are capped, so that a pattern which turns chaotic does not stay for long.
        self.balance = (self.balance + gained * self.tile_cost - time).min(self.stake.max(self.time / 4.0));
    }

    /// How much longer HashLife may run without gaining a generation, while it is on a `step` of so many.
    pub(super) fn patience(&self, step: f64) -> Duration {
        Duration::from_secs_f64((self.balance + step.min(1e100) * self.tile_cost).clamp(0.0, 1e6))
    }

    /// The stake is used up. Returns whether to go back to tiles; if not, HashLife is staked again.
    pub(super) fn end_trial(&mut self, leaves: f64, fits_in_tiles: bool) -> bool {
        let go_back = fits_in_tiles && switch_cost(leaves) <= self.time;
        if go_back {
            self.lost += self.stake;
        } else {
            self.balance = self.time;
        }
        go_back
    }
}
