//! When to try HashLife, and when to give it up.
//!
//! The cost of tiles is easy to measure and changes slowly. HashLife's cannot be foreseen: it starts a
//! few times slower and may end a billion times faster. So it is given a *stake*, a small share of what
//! the whole run would cost on tiles. Each generation that it gains earns what tiles would have charged,
//! and its own time is taken off. It runs for as long as the stake lasts. While the race is close, an
//! *audit* on a copy of the board keeps the tiles' price up to date. Times are in seconds.

use std::time::Duration;

/// The share of a run that trials may lose.
const TRIAL_SHARE: f64 = 0.1;
/// However long the run looks, trials may lose no more than this, and twice what tiles have had.
const FIRST_STAKE_LIMIT: f64 = 1.0;
/// The share of the time so far that an audit may take. There is one each time that doubles.
const AUDIT_SHARE: f64 = 0.04;
/// HashLife is not audited while it is this many times faster.
const CLEAR_LEAD: f64 = 16.0;
/// Moving a tile or a leaf to the other engine and back, and starting an engine at all.
const SWITCH_COST_PER_TILE: f64 = 1e-6;
const SWITCH_COST: f64 = 100e-6;
/// A generation of one leaf on tiles, until that has been measured.
const GUESSED_COST_PER_LEAF: f64 = 5e-9;
/// Generations in which new tiles are all awake and their memory is cold. They are not measured.
pub(super) const WARM_UP: u64 = 16;
/// Readings are taken at doubling spans of generations, until a span takes this long.
const LONG_SPAN: f64 = 0.05;

/// The state of the tiles at the end of a span.
pub(super) struct TileReading {
    pub(super) population: f64,
    pub(super) activity: f64,
    pub(super) tiles: f64,
    pub(super) remaining: f64,
}

/// Some generations, and the time that they took.
#[derive(Clone, Copy, Default)]
struct Stretch {
    generations: f64,
    time: f64,
}

impl Stretch {
    fn add(&mut self, generations: f64, time: Duration) {
        self.generations += generations;
        self.time += time.as_secs_f64();
    }
}

#[derive(Default)]
pub(super) struct Ledger {
    total: Stretch,
    /// The generations of the calls that have ended.
    earlier_generations: f64,
    time_on_tiles: f64,
    /// For one generation.
    tile_cost: f64,
    /// The tiles, or leaves, that the board had when that was measured.
    priced_size: f64,
    /// Generations from one reading of the tiles to the next, and what has been run of them.
    span: u64,
    since_reading: Stretch,
    /// The population, the activity and the time on tiles when `is_cooling` was last judged.
    landmark: (f64, f64, f64),
    is_cooling: bool,
    stake: f64,
    /// What is left of the stake, winnings included.
    balance: f64,
    lost: f64,
    since_audit: Stretch,
}

fn switch_cost(tiles: f64) -> f64 {
    SWITCH_COST + tiles.min(1e12) * SWITCH_COST_PER_TILE
}

impl Ledger {
    pub(super) fn new(population: f64, leaves: f64) -> Self {
        let (tile_cost, landmark) = (leaves.min(1e12) * GUESSED_COST_PER_LEAF, (population, 0.0, 0.0));
        Self { tile_cost, span: WARM_UP, landmark, balance: switch_cost(leaves), ..Self::default() }
    }

    /// Generations until the next reading.
    pub(super) fn span(&self) -> u64 {
        self.span.saturating_sub(self.since_reading.generations as u64)
    }

    pub(super) fn end_call(&mut self) {
        self.earlier_generations = self.total.generations;
    }

    pub(super) fn record_switch(&mut self, time: Duration) {
        self.total.add(0.0, time);
    }

    /// Returns whether to try HashLife now.
    pub(super) fn record_tiles(
        &mut self,
        gained: u64,
        time: Duration,
        read: impl FnOnce() -> TileReading,
    ) -> bool {
        self.total.add(gained as f64, time);
        self.since_reading.add(gained as f64, time);
        self.time_on_tiles += time.as_secs_f64();
        if self.span() > 0 {
            return false;
        }
        let (stretch, was_warming_up) = (std::mem::take(&mut self.since_reading), self.span == WARM_UP);
        self.tile_cost = stretch.time / stretch.generations;
        if was_warming_up || stretch.time < LONG_SPAN && self.span < 1 << 50 {
            self.span *= 2;
        }
        !was_warming_up && self.consider_trial(&read())
    }

    fn consider_trial(&mut self, now: &TileReading) -> bool {
        self.priced_size = now.tiles;
        // A soup that is dying down is HashLife's worst case, and its cost today says little of the rest.
        let (population, activity, time) = self.landmark;
        if self.time_on_tiles >= 1.5 * time {
            self.is_cooling = now.population < 0.95 * population || now.activity < 0.9 * activity;
            self.landmark = (now.population, now.activity, self.time_on_tiles);
        }
        // A caller who has asked for many generations, a few at a time, will likely ask for as many again.
        let forecast = (now.remaining + self.earlier_generations) * self.tile_cost;
        let basis = if self.is_cooling { self.total.time / 4.0 } else { self.total.time + forecast };
        let stake = (TRIAL_SHARE * basis).min(FIRST_STAKE_LIMIT + 2.0 * self.time_on_tiles) - self.lost;
        let is_worthwhile = stake >= 2.0 * switch_cost(now.tiles).max(self.stake) && forecast > 2.0 * stake;
        if is_worthwhile {
            (self.stake, self.balance, self.since_audit) = (stake, stake, Stretch::default());
        }
        is_worthwhile
    }

    pub(super) fn record_hashlife(&mut self, gained: f64, time: Duration) {
        self.total.add(gained, time);
        self.since_audit.add(gained, time);
        // Old winnings are capped, so that a pattern which turns chaotic does not stay for long.
        let cap = self.stake.max(self.total.time / 4.0);
        self.balance = (self.balance + gained * self.tile_cost - time.as_secs_f64()).min(cap);
    }

    /// How much longer HashLife may run without gaining a generation, while it is on a `step` of so many.
    pub(super) fn patience(&self, step: f64) -> Duration {
        Duration::from_secs_f64((self.balance + step.min(1e100) * self.tile_cost).clamp(0.0, 1e6))
    }

    /// The time that an audit may take, if one is due, and the most leaves that it can afford.
    pub(super) fn audit_due(&mut self) -> Option<(Duration, f64)> {
        if self.since_audit.time < self.total.time / 2.0 {
            return None;
        }
        let (recent, allowed) = (std::mem::take(&mut self.since_audit), AUDIT_SHARE * self.total.time);
        let is_close = recent.time * CLEAR_LEAD > recent.generations * self.tile_cost;
        (is_close && allowed > 2.0 * SWITCH_COST)
            .then(|| (Duration::from_secs_f64(allowed / 2.0), allowed / SWITCH_COST_PER_TILE))
    }

    pub(super) fn record_audit(&mut self, gained: u64, time: Duration, leaves: f64) {
        let cost = time.as_secs_f64() / gained.max(1) as f64;
        // The stake was a share of a price that has turned out too high.
        let discount = (cost / self.tile_cost).min(1.0);
        if self.stake < FIRST_STAKE_LIMIT {
            (self.stake, self.balance) =
                (self.stake * discount, self.balance - self.stake * (1.0 - discount));
        }
        (self.tile_cost, self.priced_size) = (cost, leaves);
    }

    /// The stake is used up. Returns whether to go back to tiles; if not, HashLife is staked again.
    pub(super) fn end_trial(&mut self, leaves: f64, fits_in_tiles: bool) -> bool {
        if self.priced_size > 0.0 && leaves > 4.0 * self.priced_size {
            // The price is that of a far smaller board. What has been added may be awake or asleep.
            self.tile_cost *= (leaves / self.priced_size).min(1e12).sqrt();
            (self.priced_size, self.balance) = (leaves, self.total.time / 4.0);
            return false;
        }
        let go_back = fits_in_tiles && switch_cost(leaves) <= self.total.time;
        if go_back {
            self.lost += self.stake;
        } else {
            self.balance = self.total.time;
        }
        go_back
    }
}
