//! The choice among simulated engines, on a simulated clock.

use super::alternatives::readable_time;
use super::*;
use crate::engine::Engine::{Flight, HashLife, Tiles, Window};

/// An engine's seconds per generation, given the generation and how long that engine has run so far.
type CostModel = fn(f64, f64) -> f64;

/// The size of the simulated board, and the time to move it between engines.
const LEAVES: f64 = 1000.0;
const SWITCH_SECONDS: f64 = 0.001;
/// About how long a simulated memoising engine runs between decisions.
const STEP_SECONDS: f64 = 0.005;

/// Runs `generations`, starting on the first of the `engines`. Returns the time taken and the last engine.
///
/// The selector is told every time multiplied by `slowdown`, as if on another machine. The time returned is
/// not.
fn simulate(engines: &[(Engine, CostModel)], generations: f64, slowdown: f64) -> (f64, Engine) {
    let has_memos = |engine| matches!(engine, HashLife | Flight);
    let duration = |seconds: f64| Duration::from_secs_f64(seconds * slowdown);
    let candidates: Vec<_> = engines
        .iter()
        .map(|&(engine, _)| CandidateEngine {
            engine,
            has_memos: has_memos(engine),
            may_leap: engine == HashLife,
        })
        .collect();
    let mut selector = Selector::new(&candidates);
    let mut spent = vec![0.0; engines.len()];
    let mut running = 0;
    let mut generation = 0.0;
    let mut clock = SWITCH_SECONDS;
    selector.record_switch(engines[0].0, duration(SWITCH_SECONDS), LEAVES);

    while generation < generations {
        let (engine, cost_model) = engines[running];
        let cost = cost_model(generation, spent[running]);
        let wanted = if has_memos(engine) {
            (STEP_SECONDS / cost).ceil()
        } else {
            selector.generations_until_review() as f64
        };
        let gained = wanted.min(generations - generation);
        generation += gained;
        clock += gained * cost;
        spent[running] += gained * cost;
        selector.record_run(gained, duration(gained * cost));

        let generations_left = generations - generation;
        let stats = || BoardStats { population: 1.0, activity: 1.0, leaves: LEAVES, generations_left };
        let mut decision = selector.decide(0.0, stats, |_| true);
        if let EngineDecision::Probe(engine, time_limit) = decision {
            let (_, cost_model) = engines[selector.index_of(engine)];
            let cost = cost_model(generation, 0.0);
            decision = selector.record_probe(engine, cost * slowdown, LEAVES, time_limit);
            clock += time_limit.as_secs_f64() / slowdown;
        }
        if let EngineDecision::Switch(engine, reason) = decision {
            assert!(!reason.is_empty());
            running = selector.index_of(engine);
            clock += SWITCH_SECONDS;
            selector.record_switch(engine, duration(SWITCH_SECONDS), LEAVES);
        }
    }
    (clock, engines[running].0)
}

const TILES: (Engine, CostModel) = (Tiles, |_, _| 1e-4);

#[test]
fn steady_chaos_loses_little_to_trials_on_any_machine() {
    let engines: [(Engine, CostModel); 4] =
        [TILES, (Window, |_, _| 2e-4), (HashLife, |_, _| 5e-4), (Flight, |_, _| 2e-3)];
    for (generations, slowdown) in [(1e3, 1.0), (1e4, 0.01), (1e4, 100.0), (1e6, 1.0)] {
        let (time, last) = simulate(&engines, generations, slowdown);
        assert!(time < 1.2 * generations * 1e-4 && last == Tiles, "{time} for {generations}");
    }
}

#[test]
fn the_cheapest_direct_engine_is_found() {
    let (time, last) = simulate(&[TILES, (Window, |_, _| 5e-5), (HashLife, |_, _| 5e-4)], 1e5, 1.0);
    assert!(time < 1.2 * 5.0 && last == Window, "{time}");
}

#[test]
fn memos_that_pay_off_late_get_their_chance() {
    let (time, last) =
        simulate(&[TILES, (HashLife, |_, spent| if spent < 2.0 { 5e-4 } else { 1e-14 })], 1e12, 1.0);
    assert!(time < 3.0 && last == HashLife, "{time}");
}

#[test]
fn a_pattern_that_turns_chaotic_goes_back() {
    let (time, last) = simulate(
        &[TILES, (HashLife, |generation, _| if generation < 1e6 { 1e-6 } else { 1e-3 })],
        1.1e6,
        1.0,
    );
    assert!(time < 1.0 + 2.0 * 10.0 && last == Tiles, "{time}");
}

#[test]
fn one_memoising_engine_replaces_another_only_if_it_is_faster() {
    let plain: (Engine, CostModel) = (HashLife, |_, _| 1e-6);
    let (time, last) =
        simulate(&[plain, TILES, (Flight, |_, spent| if spent < 0.5 { 4e-6 } else { 1e-7 })], 1e8, 1.0);
    assert!(time < 25.0 && last == Flight, "{time}");
    let (time, last) = simulate(&[plain, TILES, (Flight, |_, _| 4e-6)], 1e8, 1.0);
    assert!(time < 1.15 * 100.0 && last == HashLife, "{time}");
}

#[test]
fn times_are_shown_in_everyday_units() {
    let cases = [
        (0.000_25, "0.25 ms"),
        (0.04, "40 ms"),
        (22.0, "22 s"),
        (90.0, "1.5 min"),
        (36_000.0, "10 h"),
        (302_400.0, "3.5 days"),
        (1e10, "317 years"),
        (1e300, "over a million years"),
    ];
    for (seconds, text) in cases {
        assert_eq!(readable_time(seconds), text);
    }
}
