//! Decides at a review whether another engine is worth a probe or a trial.
//!
//! The [parent module](super) explains both. The ratios here are judgements, and each comment gives the
//! trade-off.

use std::time::Duration;

use super::trial::Trial;
use super::{BoardStats, EngineDecision, Selector};
use crate::engine::Engine;

/// The share of a run's expected time that trials and switches may lose in all. A chaotic pattern pays this
/// for nothing. With less, memos that are slow to pay off would not get the time that they need.
const TRIAL_SHARE: f64 = 0.08;
/// A trial's budget must be worth this many generations of the running engine, if that is direct. A smaller
/// budget is gone before any memo has been used again: such trials always failed, and cost a short run a
/// tenth of its time.
const MIN_TRIAL_GENERATIONS: f64 = 256.0;
/// When a direct engine runs, a trial's budget must also be worth this many round trips of the board, so that
/// moving the board is the smaller part of what a failure costs.
const MIN_TRIAL_ROUND_TRIPS: f64 = 2.0;
/// When a memoising engine runs, a trial's budget must be worth this many times the last switch.
const MIN_TRIAL_SWITCHES: f64 = 4.0;
/// An engine is tried again only with this many times its last budget. With a similar budget it would fail
/// again.
const RETRY_BUDGET_FACTOR: f64 = 3.0;
/// A direct engine is interrupted for a trial only if the rest of the run would take this many times the
/// budget, or this many times the run so far if the board is dying down. A run that is nearly over has little
/// to gain.
const MIN_TRIAL_PAYOFF: f64 = 2.0;

/// The share of a run's expected time that one probe may take. More would give steadier timings, at the run's
/// expense.
const PROBE_SHARE: f64 = 0.03;
/// For a probe, the expected time counts only up to this many times the run so far. Unlike a trial, a probe
/// gains nothing from being long.
const MAX_PROBE_HORIZON: f64 = 4.0;
/// A probe is made only if the rest of the run would take this many times as long as the probe may.
const MIN_PROBE_PAYOFF: f64 = 4.0;
/// An engine is probed again only when the run's time has grown by this factor, so its probes form a
/// geometric series.
const PROBE_BACKOFF: f64 = 2.0;
/// An engine whose last cost was this many times the running engine's is too far behind to be worth a probe.
const HOPELESS_COST_RATIO: f64 = 16.0;
/// The same ratio when a memoising engine runs a board that is not dying down. The last cost is then unlikely
/// to have fallen, while the memos only get better.
const SUSTAINED_HOPELESS_COST_RATIO: f64 = 3.0;

/// A steady cost is trusted to hold for this many times as long as the run has taken so far. Without
/// a limit, a run of 10^12 generations would grant a practically endless trial on the strength of its first
/// few.
const STEADY_HORIZON: f64 = 1000.0;
/// The same limit for an engine whose cost can collapse at any step.
const LEAPING_HORIZON: f64 = 3.0;
/// While the board is dying down, this share of the time so far stands in for the expected time, to keep
/// trials short.
const DYING_DOWN_SHARE: f64 = 1.0 / 4.0;

/// The trend is sampled again when the run's time has grown by this factor. Closer samples would hide a slow
/// decline.
const TREND_INTERVAL: f64 = 1.25;
/// A board is dying down if it keeps less than these shares of its population or its activity from one sample
/// to the next. Nearer to 1, mere fluctuation would count as a decline. Further from it, a soup's slow
/// decline would not.
const SUSTAINED_POPULATION: f64 = 0.96;
const SUSTAINED_ACTIVITY: f64 = 0.92;

/// Tracks whether the board is dying down.
///
/// A soup that is dying down is the worst case for memos, and its present cost says little about the rest of
/// the run.
#[derive(Default)]
pub(super) struct ActivityTrend {
    last_sample: Option<TrendSample>,
    /// Whether population and activity held up between the last two samples. It is false until there are two.
    is_sustained: bool,
}

#[derive(Clone, Copy)]
struct TrendSample {
    population: f64,
    activity: f64,
    /// How many seconds the run had taken.
    taken_at: f64,
}

impl ActivityTrend {
    /// Takes a sample, if one is due now that the run has taken `elapsed` seconds.
    pub(super) fn update(&mut self, stats: &BoardStats, elapsed: f64) {
        if self.last_sample.is_some_and(|last| elapsed < TREND_INTERVAL * last.taken_at) {
            return;
        }
        self.is_sustained = self.last_sample.is_some_and(|last| {
            stats.population >= SUSTAINED_POPULATION * last.population
                && stats.activity >= SUSTAINED_ACTIVITY * last.activity
        });
        self.last_sample =
            Some(TrendSample { population: stats.population, activity: stats.activity, taken_at: elapsed });
    }
}

/// The estimates on which a review decides, in seconds.
struct TimeEstimates {
    /// The rest of the run, at the running engine's cost.
    rest_of_run: f64,
    /// The whole run, as far as the forecast is trusted. Trials and probes get a share of this.
    expected_total: f64,
    /// Moving the board to another engine and back.
    round_trip: f64,
}

impl Selector {
    /// Asks for a probe or a trial of the first other engine that is worth one.
    pub(super) fn consider_alternatives(
        &mut self,
        stats: &BoardStats,
        suits: impl Fn(Engine) -> bool,
    ) -> EngineDecision {
        let estimates = self.estimate_times(stats);
        for index in 0..self.records.len() {
            if index == self.running {
                continue;
            }
            let decision = if self.records[index].has_memos {
                self.consider_trial(index, &estimates, &suits)
            } else {
                self.consider_probe(index, &estimates, &suits)
            };
            if let Some(decision) = decision {
                return decision;
            }
        }
        EngineDecision::Stay
    }

    fn estimate_times(&self, stats: &BoardStats) -> TimeEstimates {
        let cost = self.cost_of(self.running);
        let elapsed = self.total.seconds;
        // A caller who has asked for many generations, a few at a time, will likely ask for as many again.
        let rest_of_run = (stats.generations_left + self.earlier_generations) * cost;
        let horizon = if self.records[self.running].may_leap { LEAPING_HORIZON } else { STEADY_HORIZON };
        let expected_total = if self.trend.is_sustained {
            elapsed + rest_of_run.min(horizon * elapsed)
        } else {
            DYING_DOWN_SHARE * elapsed
        };
        TimeEstimates { rest_of_run, expected_total, round_trip: self.round_trip_seconds(stats.leaves) }
    }

    /// Asks for a probe of the direct engine at `index`, if one is due and worth its time.
    fn consider_probe(
        &mut self,
        index: usize,
        estimates: &TimeEstimates,
        suits: impl Fn(Engine) -> bool,
    ) -> Option<EngineDecision> {
        let elapsed = self.total.seconds;
        let running_cost = self.cost_of(self.running);
        let allowed = PROBE_SHARE * estimates.expected_total.clamp(elapsed, MAX_PROBE_HORIZON * elapsed);
        let is_sustained = self.trend.is_sustained && !self.is_running_direct();
        let hopeless_ratio = if is_sustained { SUSTAINED_HOPELESS_COST_RATIO } else { HOPELESS_COST_RATIO };
        let record = &mut self.records[index];

        let is_due = elapsed >= PROBE_BACKOFF * record.last_probe_at;
        let might_win = record.cost.is_none_or(|cost| cost < hopeless_ratio * running_cost);
        let is_affordable =
            allowed >= estimates.round_trip && estimates.rest_of_run > MIN_PROBE_PAYOFF * allowed;
        if !(is_due && might_win && is_affordable) {
            return None;
        }
        // An unsuitable engine backs off too, because `suits` may be slow.
        record.last_probe_at = elapsed;
        // Copying the board is half a round trip, so it fits in the other half of the time allowed.
        let time_limit = Duration::from_secs_f64(allowed / 2.0);
        suits(record.engine).then_some(EngineDecision::Probe(record.engine, time_limit))
    }

    /// Starts a trial of the memoising engine at `index`, if the budget gives it a chance and the run is long
    /// enough.
    fn consider_trial(
        &mut self,
        index: usize,
        estimates: &TimeEstimates,
        suits: impl Fn(Engine) -> bool,
    ) -> Option<EngineDecision> {
        let budget = TRIAL_SHARE * estimates.expected_total - self.seconds_lost;
        let retry_budget = RETRY_BUDGET_FACTOR * self.records[index].last_trial_budget;
        let engine = self.records[index].engine;
        if budget < self.min_trial_budget(estimates).max(retry_budget)
            || estimates.rest_of_run <= self.min_rest_of_run(budget)
            || !suits(engine)
        {
            return None;
        }
        self.records[index].last_trial_budget = budget;
        self.trial = Some(Trial::new(self.running, budget));
        let reason = format!(
            "trying it for up to {}, since the rest would take {} on {}",
            readable_time(budget),
            readable_time(estimates.rest_of_run),
            self.records[self.running].engine
        );
        Some(EngineDecision::Switch(engine, reason))
    }

    /// The smallest budget that gives a trial a fair chance against the running engine.
    fn min_trial_budget(&self, estimates: &TimeEstimates) -> f64 {
        if self.is_running_direct() {
            let for_moving = MIN_TRIAL_ROUND_TRIPS * estimates.round_trip;
            let for_memos = MIN_TRIAL_GENERATIONS * self.cost_of(self.running);
            for_moving.max(for_memos)
        } else {
            // HashLife loads only the distinct squares, so the board's size is no guide.
            MIN_TRIAL_SWITCHES * self.last_switch.seconds
        }
    }

    /// How long the rest of the run must be for a trial with this `budget` to be worth the risk.
    fn min_rest_of_run(&self, budget: f64) -> f64 {
        if !self.is_running_direct() {
            // The new engine's memos take a while to catch up with those of the running one.
            LEAPING_HORIZON * self.total.seconds
        } else if self.trend.is_sustained {
            MIN_TRIAL_PAYOFF * budget
        } else {
            MIN_TRIAL_PAYOFF * self.total.seconds
        }
    }
}

/// Formats a time in the unit that suits it, such as "0.25 ms", "22 s" or "3.5 days".
pub(super) fn readable_time(seconds: f64) -> String {
    const MINUTE: f64 = 60.0;
    const HOUR: f64 = 60.0 * MINUTE;
    const DAY: f64 = 24.0 * HOUR;
    const YEAR: f64 = 365.25 * DAY;
    let (number, unit) = match seconds {
        ..1.0 => (seconds * 1000.0, "ms"),
        ..MINUTE => (seconds, "s"),
        ..HOUR => (seconds / MINUTE, "min"),
        ..DAY => (seconds / HOUR, "h"),
        ..YEAR => (seconds / DAY, "days"),
        _ => (seconds / YEAR, "years"),
    };
    match number {
        ..1.0 => format!("{number:.2} {unit}"),
        ..10.0 => format!("{number:.1} {unit}"),
        ..1e6 => format!("{number:.0} {unit}"),
        _ => format!("over a million {unit}"),
    }
}
