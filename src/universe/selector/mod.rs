//! Decides from measured times when a run on the infinite plane should change its engine.
//!
//! No engine is the fastest on every pattern, and a pattern changes as it runs. So the [`Selector`] tracks
//! each engine's *cost*, in seconds per generation, and spends a small share of the run on trying the other
//! engines. [`plane`](super::plane) makes the first choice, carries out the decisions and handles a lack of
//! memory.
//!
//! # Two kinds of engine
//!
//! - A **direct** engine (tiles, the window) computes every generation, so its cost is quick to measure and
//!   changes slowly. It is measured by a **probe**: a short run on a copy of the board, which is then thrown
//!   away.
//! - A **memoising** engine (HashLife, flight) may start a few times slower and end a billion times
//!   faster, so a short run says nothing. It is given a **trial**: it takes over the real board, and keeps it
//!   until it has fallen a *time budget* behind the *baseline*, which at first is the engine that it
//!   replaced. The generations that it ran are kept either way.
//!
//! ```text
//!    a probe finds the other
//!    direct engine 15% cheaper
//!        +-------+
//!        |       v          a trial starts
//!      +-----------+ -----------------------------> +-----------+
//!      |  direct   |                                | memoising |
//!      +-----------+ <----------------------------- +-----------+
//!                      the trial fails: back to       |       ^
//!                      a direct baseline              +-------+
//!                                           between HashLife and flight,
//!                                           when a trial starts or fails
//! ```
//!
//! # When a probe or a trial starts
//!
//! The running engine is *reviewed* at intervals that grow with the run. A review measures its cost, and
//! forecasts how long the rest of the run would take at that cost. The first other engine that passes its
//! test is then tried, provided that it suits the board. [`alternatives`] has the tests:
//!
//! - A direct engine is due for a probe each time that the run's time doubles. The probe is skipped if that
//!   engine was far slower when last measured, or if it would take too large a share of the run so far or of
//!   the rest.
//! - A memoising engine gets a trial if the budget on offer is large enough to give its memos a chance, and
//!   the rest of the run is long enough to repay it.
//!
//! ```text
//! budget   = 8% of expected - the time lost to earlier trials and switches
//! expected = elapsed + min(forecast, 1000 * elapsed)    if a direct engine or flight runs
//!            elapsed + min(forecast, 3 * elapsed)       if HashLife runs
//!            elapsed / 4                                if the board may be dying down
//! ```
//!
//! A board counts as dying down, as a young soup is, unless its population and activity held up between the
//! running engine's last two samples.
//!
//! # How a trial is judged
//!
//! ```text
//! at the start:      remaining  = time budget
//! after each slice:  remaining += generations gained * baseline's cost - time taken
//! the trial fails:   remaining + generations in the step under way * baseline's cost <= 0
//! ```
//!
//! A *slice* is the running between two decisions, at most about 20 ms. A *step* is one of HashLife's, whose
//! 2^k generations all arrive when it ends. A trial is never won: an engine that is faster than its baseline
//! simply never runs out.
//!
//! Probes go on during a trial, but never cause a switch. They keep a direct baseline's cost up to date. If
//! the probed engine is cheaper than the baseline, or there is no baseline yet, it becomes the baseline, and
//! the running engine's trial restarts.
//!
//! A failed trial returns the board to the baseline. In two cases it is *renewed* instead, with a budget of a
//! quarter of the time so far:
//!
//! - The board has grown fourfold since the baseline was measured, so its cost is out of date.
//! - A direct baseline cannot hold the board, or moving it there and back would take more than twice the time
//!   so far.
//!
//! # What bounds the time lost
//!
//! - A failed trial loses its budget, the baseline's time for one step, and the two switches.
//! - Those losses come off every later budget, so together they stay near 8% of the expected time of the run.
//! - An engine is tried again only with three times its last budget, so the number of its trials is
//!   logarithmic in the length of the run.
//! - `remaining` is capped at the budget or a quarter of the time so far, whichever is more. So a pattern
//!   that turns chaotic cannot spend all that HashLife saved earlier.
//! - A trial that is renewed or restarted gets a quarter of the time so far, whatever is left of the 8%.
//!   There is no limit on renewals, and only the last budget counts as lost.
//! - A probe is allowed 3% to 12% of the time so far, and each engine gets at most one each time that
//!   doubles.
//!
//! These bounds rest on measured costs and on a forecast, so they are not guarantees. A wrong decision costs
//! only time, since every engine computes the same cells.
//!
//! The selector is told times and never reads a clock, and it compares times only with one another. So it
//! needs no tuning for the machine's speed, and its tests run on a simulated clock. The ratios are judgements
//! unless their comments say otherwise. `docs/performance.md` measures the outcome, under "Auto against a
//! forced engine".
//!
//! # Prior art
//!
//! This is online *algorithm selection* (Rice, 1976). Probes are the sampling phases of *dynamic feedback*
//! (Diniz and Rinard, 1997). `remaining` is a *token bucket* that progress fills and time drains. Retrying
//! with geometrically growing budgets is the *doubling* technique of online algorithms.

mod alternatives;
#[cfg(test)]
mod tests;
mod trial;

use std::time::Duration;

use crate::engine::Engine;
use alternatives::ActivityTrend;
use trial::Trial;

/// The generations that a direct engine runs before it is timed. At first all of its board is awake and its
/// memory is cold, which overstates its cost.
pub(super) const WARM_UP_GENERATIONS: u64 = 16;
/// A direct engine's review interval doubles whenever it took less than this share of the run so far. Shorter
/// intervals would notice a change sooner, but their timings are noisier and each review counts the
/// population.
const DIRECT_REVIEW_SHARE: f64 = 1.0 / 8.0;
/// A memoising engine is reviewed once this share of the run has passed since its last review. Its steps vary
/// widely in cost, so it is averaged over longer than a direct engine.
const MEMOISING_REVIEW_SHARE: f64 = 1.0 / 4.0;
/// To review HashLife, its board is exported, which takes about as long as a switch. So its reviews are at
/// least this many switches apart. No probe or trial is affordable much sooner.
const LEAPING_REVIEW_SWITCHES: f64 = 12.0;
/// The review interval stops doubling here, well short of overflow.
const MAX_REVIEW_INTERVAL: u64 = 1 << 50;
/// One direct engine replaces another only below this share of its cost, so that noise does not make them
/// take turns.
const CLEARLY_CHEAPER: f64 = 0.85;
/// Smaller boards count as this many leaves: an estimate of the fixed cost of starting an engine.
const MIN_LEAVES: f64 = 128.0;
/// Sizes of boards and of steps are capped here, so that their products with times stay finite.
const MAX_SIZE: f64 = 1e100;
/// The generations of one run are capped here, so that their sums stay finite.
const MAX_GENERATIONS: f64 = 1e200;

/// An engine that the selector may choose.
#[derive(Clone, Copy)]
pub(super) struct CandidateEngine {
    pub(super) engine: Engine,
    /// Whether it is a memoising engine, as opposed to a direct one.
    pub(super) has_memos: bool,
    /// Whether its cost may fall a billionfold at any step, as HashLife's may, so that no forecast holds for
    /// long.
    pub(super) may_leap: bool,
}

/// What a review needs to know about the board.
pub(super) struct BoardStats {
    pub(super) population: f64,
    /// How much of the board is awake, in any unit, or 0 if the engine cannot tell.
    pub(super) activity: f64,
    /// The board's size, in leaves of the quadtree.
    pub(super) leaves: f64,
    pub(super) generations_left: f64,
}

/// What the selector asks its caller to do next.
#[derive(Debug, PartialEq)]
pub(super) enum EngineDecision {
    /// Keep the running engine.
    Stay,
    /// Time this engine on a copy of the board, within this time limit, and call [`Selector::record_probe`].
    Probe(Engine, Duration),
    /// Move the board to this engine, and call [`Selector::record_switch`]. The text is the reason shown to
    /// the user.
    Switch(Engine, String),
}

/// Some generations, and the time that they took.
#[derive(Clone, Copy, Default)]
struct TimedRun {
    generations: f64,
    seconds: f64,
}

/// One move of the board between engines, from which the cost of the next is estimated.
#[derive(Clone, Copy, Default)]
struct TimedSwitch {
    leaves: f64,
    seconds: f64,
}

/// What the selector has learned about one engine.
struct EngineRecord {
    engine: Engine,
    has_memos: bool,
    may_leap: bool,
    /// Seconds per generation, once that has been measured.
    cost: Option<f64>,
    /// The size of the board to which `cost` applies.
    leaves_at_cost: f64,
    /// The budget with which a review last gave this engine a trial, in seconds.
    last_trial_budget: f64,
    /// How many seconds the run had taken when this engine was last due for a probe.
    last_probe_at: f64,
}

/// The measurements of one run, from which its changes of engine are decided. All times are in seconds.
#[derive(Default)]
pub(super) struct Selector {
    records: Vec<EngineRecord>,
    /// The index of the running engine in `records`.
    running: usize,
    /// The running engine's trial. A direct engine never has one.
    trial: Option<Trial>,
    /// The time lost to failed trials and to switches.
    seconds_lost: f64,
    /// The run so far. Its time includes probes and switches.
    total: TimedRun,
    /// The generations of the calls to `advance` that have finished.
    earlier_generations: f64,
    last_switch: TimedSwitch,
    /// The generations from one review of a direct engine to the next.
    review_interval: u64,
    since_review: TimedRun,
    /// Whether the latest run gained any generation. A memoising engine gains them only when a step ends, so
    /// its cost can be measured only then.
    has_just_gained: bool,
    trend: ActivityTrend,
}

impl Selector {
    /// The `candidates` are considered in the order given. Call [`Self::record_switch`] with the first choice
    /// next.
    pub(super) fn new(candidates: &[CandidateEngine]) -> Self {
        let unmeasured = |&CandidateEngine { engine, has_memos, may_leap }| EngineRecord {
            engine,
            has_memos,
            may_leap,
            cost: None,
            leaves_at_cost: 0.0,
            last_trial_budget: 0.0,
            last_probe_at: 0.0,
        };
        Self { records: candidates.iter().map(unmeasured).collect(), ..Self::default() }
    }

    fn index_of(&self, engine: Engine) -> usize {
        self.records.iter().position(|record| record.engine == engine).expect("only candidates run")
    }

    fn is_running_direct(&self) -> bool {
        !self.records[self.running].has_memos
    }

    /// An engine's seconds per generation, or 0 if it has not been measured.
    fn cost_of(&self, index: usize) -> f64 {
        self.records[index].cost.unwrap_or(0.0)
    }

    /// Estimates the time to move a board of so many `leaves` to another engine and back.
    fn round_trip_seconds(&self, leaves: f64) -> f64 {
        2.0 * self.last_switch.seconds * leaves.clamp(MIN_LEAVES, MAX_SIZE) / self.last_switch.leaves
    }

    /// Records that `engine` has taken over, and that moving so many `leaves` into it took `time`.
    pub(super) fn record_switch(&mut self, engine: Engine, time: Duration, leaves: f64) {
        let seconds = time.as_secs_f64();
        self.running = self.index_of(engine);
        // After a lack of memory, the engine that takes over may not be the one that was to be tried.
        if self.is_running_direct() || self.trial.is_some_and(|trial| trial.baseline == self.running) {
            self.trial = None;
        }
        // Loading the first engine is no loss: any run has to do that.
        if self.total.seconds > 0.0 {
            self.seconds_lost += seconds;
        }
        self.total.seconds += seconds;
        self.last_switch = TimedSwitch { leaves: leaves.max(MIN_LEAVES), seconds };
        self.review_interval = WARM_UP_GENERATIONS;
        self.since_review = TimedRun::default();
        // Engines measure activity differently, so their samples cannot be compared.
        self.trend = ActivityTrend::default();
    }

    /// The generations that a direct engine should run before its next review.
    pub(super) fn generations_until_review(&self) -> u64 {
        self.review_interval.saturating_sub(self.since_review.generations as u64)
    }

    /// Records that the running engine has gained so many `generations` in `time`.
    pub(super) fn record_run(&mut self, generations: f64, time: Duration) {
        let generations = generations.min(MAX_GENERATIONS);
        let seconds = time.as_secs_f64();
        for run in [&mut self.total, &mut self.since_review] {
            run.generations += generations;
            run.seconds += seconds;
        }
        self.has_just_gained = generations > 0.0;
        self.update_trial(TimedRun { generations, seconds });
    }

    /// Records that a call to `advance` has run all of its generations.
    pub(super) fn record_finished_call(&mut self) {
        self.earlier_generations = self.total.generations;
    }

    /// Decides what to do after a run of the current engine.
    ///
    /// `step` is the generations in HashLife's next or unfinished step, and 0 for any other engine.
    /// `suits` says whether an engine is worth trying on this board. Both closures may be slow, so they are
    /// called only at need.
    pub(super) fn decide(
        &mut self,
        step: f64,
        stats: impl FnOnce() -> BoardStats,
        suits: impl Fn(Engine) -> bool,
    ) -> EngineDecision {
        if let Some(trial) = self.trial
            && self.trial_time_left(step).is_zero()
        {
            return self.end_or_renew_trial(trial, stats().leaves, suits);
        }
        if !self.is_review_due() {
            return EngineDecision::Stay;
        }

        let measured = std::mem::take(&mut self.since_review);
        let is_first_review = self.review_interval == WARM_UP_GENERATIONS;
        let was_brief = measured.seconds < DIRECT_REVIEW_SHARE * self.total.seconds;
        if is_first_review || (was_brief && self.review_interval < MAX_REVIEW_INTERVAL) {
            self.review_interval *= 2;
        }
        if is_first_review && self.is_running_direct() {
            // That was the warm-up, whose time says little.
            return EngineDecision::Stay;
        }

        let stats = stats();
        let record = &mut self.records[self.running];
        record.cost = Some(measured.seconds / measured.generations);
        record.leaves_at_cost = stats.leaves;
        self.trend.update(&stats, self.total.seconds);
        self.consider_alternatives(&stats, suits)
    }

    fn is_review_due(&self) -> bool {
        if self.is_running_direct() {
            return self.generations_until_review() == 0;
        }
        let mut interval = MEMOISING_REVIEW_SHARE * self.total.seconds;
        if self.records[self.running].may_leap {
            interval = interval.max(LEAPING_REVIEW_SWITCHES * self.last_switch.seconds);
        }
        self.has_just_gained && self.since_review.seconds >= interval
    }

    /// Records that a probe measured `engine` at `cost` on a board of so many `leaves`, and decides whether
    /// to switch. `time` is all that the probe took, copying included.
    pub(super) fn record_probe(
        &mut self,
        engine: Engine,
        cost: f64,
        leaves: f64,
        time: Duration,
    ) -> EngineDecision {
        let probed = self.index_of(engine);
        let running_cost = self.cost_of(self.running);
        let old_cost = self.records[probed].cost.replace(cost);
        self.records[probed].leaves_at_cost = leaves;
        self.total.seconds += time.as_secs_f64();

        if !self.is_running_direct() {
            // A memoising engine may yet speed up, so only a failed trial takes the board from it.
            self.update_baseline(probed, old_cost);
            EngineDecision::Stay
        } else if cost < CLEARLY_CHEAPER * running_cost {
            let speed_up = running_cost / cost;
            EngineDecision::Switch(
                engine,
                format!("it was {speed_up:.1} times as fast on a copy of the board"),
            )
        } else {
            EngineDecision::Stay
        }
    }
}
