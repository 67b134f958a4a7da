//! The choice among made-up engines, on a made-up clock.

use super::*;
use crate::engine::Engine::{HashLife, StreamLife, Tiles, Window};

/// Seconds for one generation, given the generation and how long the engine has run so far.
type Price = fn(f64, f64) -> f64;

/// Runs `generations` from the first entry on, with all times in `unit`s. Returns the time and the last engine.
fn race(entries: &[(Engine, Price)], generations: f64, unit: f64) -> (f64, Engine) {
    let is_steady = |engine| matches!(engine, Tiles | Window);
    let contestants: Vec<_> =
        entries.iter().map(|&(engine, _)| Contestant { engine, is_steady: is_steady(engine) }).collect();
    let (mut ledger, mut spent) = (Ledger::new(&contestants), vec![0.0; entries.len()]);
    let (mut running, mut generation, mut clock) = (0, 0.0, SWITCH);
    let duration = |time: f64| Duration::from_secs_f64(time * unit);
    const SWITCH: f64 = 0.001;
    ledger.record_switch(entries[0].0, duration(SWITCH), 1000.0);
    while generation < generations {
        let (engine, price) = (entries[running].0, entries[running].1(generation, spent[running]));
        let wanted = if is_steady(engine) { ledger.span() as f64 } else { (0.005 / price).ceil() };
        let gained = wanted.min(generations - generation);
        (generation, clock, spent[running]) =
            (generation + gained, clock + gained * price, spent[running] + gained * price);
        ledger.record(gained, duration(gained * price));
        let reading =
            || Reading { population: 1.0, activity: 1.0, size: 1000.0, remaining: generations - generation };
        let mut verdict = ledger.review(0.0, reading, |_| true);
        if let Verdict::Audit(engine, allowed) = verdict {
            let (price, time) =
                (entries[ledger.index_of(engine)].1(generation, 0.0), allowed.as_secs_f64() / unit);
            (verdict, clock) = (ledger.record_audit(engine, price * unit, 1000.0, allowed), clock + time);
        }
        if let Verdict::Switch(engine, reason) = verdict {
            assert!(!reason.is_empty());
            (running, clock) = (ledger.index_of(engine), clock + SWITCH);
            ledger.record_switch(engine, duration(SWITCH), 1000.0);
        }
    }
    (clock, entries[running].0)
}

const TILES: (Engine, Price) = (Tiles, |_, _| 1e-4);

#[test]
fn steady_chaos_loses_little_to_trials_on_any_machine() {
    let losers: [(Engine, Price); 4] =
        [TILES, (Window, |_, _| 2e-4), (HashLife, |_, _| 5e-4), (StreamLife, |_, _| 2e-3)];
    for (generations, unit) in [(1e3, 1.0), (1e4, 0.01), (1e4, 100.0), (1e6, 1.0)] {
        let (time, last) = race(&losers, generations, unit);
        assert!(time < 1.2 * generations * 1e-4 && last == Tiles, "{time} for {generations}");
    }
}

#[test]
fn the_cheapest_steady_engine_is_found() {
    let (time, last) = race(&[TILES, (Window, |_, _| 5e-5), (HashLife, |_, _| 5e-4)], 1e5, 1.0);
    assert!(time < 1.2 * 5.0 && last == Window, "{time}");
}

#[test]
fn memos_that_pay_off_late_get_their_chance() {
    let (time, last) =
        race(&[TILES, (HashLife, |_, spent| if spent < 2.0 { 5e-4 } else { 1e-14 })], 1e12, 1.0);
    assert!(time < 3.0 && last == HashLife, "{time}");
}

#[test]
fn a_pattern_that_turns_chaotic_goes_back() {
    let (time, last) =
        race(&[TILES, (HashLife, |generation, _| if generation < 1e6 { 1e-6 } else { 1e-3 })], 1.1e6, 1.0);
    assert!(time < 1.0 + 2.0 * 10.0 && last == Tiles, "{time}");
}

#[test]
fn one_engine_with_memos_replaces_another_only_if_it_is_faster() {
    let plain: (Engine, Price) = (HashLife, |_, _| 1e-6);
    let (time, last) =
        race(&[plain, TILES, (StreamLife, |_, spent| if spent < 0.5 { 4e-6 } else { 1e-7 })], 1e8, 1.0);
    assert!(time < 25.0 && last == StreamLife, "{time}");
    let (time, last) = race(&[plain, TILES, (StreamLife, |_, _| 4e-6)], 1e8, 1.0);
    assert!(time < 1.15 * 100.0 && last == HashLife, "{time}");
}
