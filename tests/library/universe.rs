//! `Universe`: any duration, any engine, limits and cancelling.

use std::sync::{Arc, Mutex};

use crate::common::{after, on, oracle, pattern, table};
use lifeplane::{CancelToken, Count, Edges, Engine, ErrorKind, Options, Pattern, Rect, Rule, Universe};
use proptest::prelude::*;

const PLANE_ENGINES: [Engine; 7] = [
    Engine::Auto,
    Engine::Sparse,
    Engine::Window,
    Engine::Tiles,
    Engine::HashLife,
    Engine::StreamLife,
    Engine::Flight,
];

#[test]
fn matches_bgolly() {
    for row in table("runs.tsv") {
        let start = pattern(&row["source"].replace("\\n", "\n"));
        let generations = row["generations"].parse::<Count>().unwrap();
        let engines = match start.rule().edges() {
            Edges::Grow if generations > 5000 => &[Engine::Auto, Engine::HashLife][..],
            Edges::Grow => &PLANE_ENGINES,
            _ => &[Engine::Auto, Engine::Sparse, Engine::Window, Engine::Dense],
        };
        for &engine in engines {
            let mut life = on(engine, &start);
            life.advance(&generations).unwrap();
            let bounds =
                life.bounds().map_or("none".into(), |b| format!("{},{},{},{}", b.x, b.y, b.width, b.height));
            assert_eq!(life.population().to_string(), row["population"], "{} on {engine}", row["name"]);
            assert!(row["bounds"] == "-" || row["bounds"] == bounds, "{} on {engine}", row["name"]);
        }
    }
}

#[test]
fn reaches_the_last_generation_and_no_further() {
    let mut life = Universe::new(pattern("glider"));
    life.advance(Count::power_of_two(1024)).unwrap();
    let far = Count::power_of_two(1022);
    assert_eq!(life.bounds(), Some(Rect::new(&far, &far, 3, 3)));
    assert_eq!(life.advance(1).unwrap_err().kind(), ErrorKind::OutOfRange);

    life.set(0, 0, true).unwrap();
    let saved = life.to_pattern().to_string();
    assert!(saved.starts_with("[M2]") && pattern(&saved) == life.to_pattern() && life.get(0, 0));
}

#[test]
fn a_finite_board_skips_its_cycles() {
    let torus =
        pattern("glider").union(&pattern("blinker").shift(9, -9)).with_rule("B3/S23:T40,40".parse().unwrap());
    let mut life = Universe::new(torus.clone());
    life.advance("1e30".parse::<Count>().unwrap() + 7).unwrap();
    assert_eq!(life.to_pattern(), oracle(&torus, 7));

    for gap in [20, 90_000] {
        let vast = pattern("pulsar")
            .union(&pattern("blinker").shift(gap, gap))
            .with_rule("B3/S23:P200000,200000".parse().unwrap());
        assert_eq!(after(&vast, 6_000_000_000_001), oracle(&vast, 1));
    }
}

#[test]
fn tiles_put_period_3_to_sleep() {
    let pulsar = pattern("pulsar");
    let generations = 3_000_000_000_002_u64;
    let mut life = on(Engine::Tiles, &pulsar);
    life.advance(generations).unwrap();
    assert_eq!(life.to_pattern(), oracle(&pulsar, 2));
}

#[test]
fn tiles_stay_exact_while_they_try_other_lengths_of_visit() {
    for rule in ["Just Friends", "B2/S34H", "B013568/S01"] {
        let soup = Pattern::soup(100, 100, 0.4, 1).unwrap().with_rule(rule.parse().unwrap());
        let [tiles, window] = [Engine::Tiles, Engine::Window].map(|engine| {
            let mut life = on(engine, &soup);
            life.advance(2001).unwrap();
            life.to_pattern()
        });
        assert_eq!(tiles, window, "{rule}");
    }
}

#[test]
fn a_soup_starts_on_tiles_and_says_why() {
    let reports = Arc::new(Mutex::new(Vec::new()));
    let seen = reports.clone();
    let options = Options::new()
        .on_progress(move |life| seen.lock().unwrap().push((life.engine(), life.engine_reason().to_owned())));
    let soup = Pattern::soup(200, 200, 0.5, 1).unwrap();
    let mut life = Universe::with_options(soup.clone(), options).unwrap();
    life.advance(1 << 40).unwrap();
    let reports = reports.lock().unwrap();
    assert!(reports[0].0 == Engine::Tiles && reports.iter().all(|(_, reason)| !reason.is_empty()));
    let mut forced = on(Engine::HashLife, &soup);
    forced.advance(1 << 40).unwrap();
    assert_eq!((life.to_pattern(), forced.engine_reason()), (forced.to_pattern(), "it was asked for"));
}

/// A tape of gliders with irregular gaps that runs into an eater.
fn tape_and_eater() -> Pattern {
    let mut random = fastrand::Rng::with_seed(1);
    let glider: Vec<_> = pattern("bo$2bo$3o!").cells().unwrap().collect();
    let mut distance = 0;
    let mut cells = Vec::new();
    for _ in 0..1000 {
        distance += random.i64(10..60);
        cells.extend(glider.iter().map(|(x, y)| (x - distance, y - distance)));
    }
    Pattern::from_cells(cells).union(&pattern("2o$obo$2bo$2b2o!").shift(4, 4))
}

#[test]
fn a_tape_starts_in_flight_and_goes_on_past_its_range() {
    let mut life = Universe::new(tape_and_eater());
    life.advance(100).unwrap();
    assert_eq!((life.engine(), life.engine_reason()), (Engine::Flight, "the board is mostly ships"));
    life.advance(Count::power_of_two(100)).unwrap();
    assert_eq!(life.to_pattern(), pattern("2o$obo$2bo$2b2o!").shift(4, 4));

    let mut forced = on(Engine::Flight, &tape_and_eater());
    assert_eq!(forced.advance(Count::power_of_two(100)).unwrap_err().kind(), ErrorKind::OutOfRange);
    assert_eq!((forced.generation(), forced.population()), (Count::power_of_two(46), 7.into()));
}

#[test]
fn streamlife_keeps_its_name_and_takes_a_gun_to_any_generation() {
    let mut life = on(Engine::StreamLife, &pattern("gosper-gun"));
    life.advance(1_000_000_000_000).unwrap();
    assert_eq!((life.engine(), life.population()), (Engine::StreamLife, 166_666_666_713u64.into()));
}

/// Without memos this would take days.
#[test]
fn many_small_advances_also_reach_hashlife() {
    let mut life = Universe::new(pattern("gosper-gun"));
    (0..1000).for_each(|_| life.advance(300_000).unwrap());
    assert_eq!(life.population(), 50_000_036);
}

#[test]
fn a_pattern_2_to_the_1000_wide_takes_small_steps_on_a_small_stack() {
    let far = pattern("glider").move_to(Count::power_of_two(1000), 0).unwrap();
    let run = move || {
        let mut life = Universe::new(pattern("blinker").union(&far));
        life.advance(3).map(|()| life.population())
    };
    assert_eq!(
        std::thread::Builder::new().stack_size(1 << 20).spawn(run).unwrap().join().unwrap().unwrap(),
        8
    );
}

#[test]
fn a_board_that_does_not_fit_stops_at_a_true_generation() {
    let explosion = Pattern::soup(20, 20, 0.3, 1).unwrap().with_rule("B2/S".parse().unwrap());
    for engine in PLANE_ENGINES {
        let mut life =
            Universe::with_options(explosion.clone(), Options::new().engine(engine).memory(1 << 20)).unwrap();
        assert_eq!(life.advance(1 << 30).unwrap_err().kind(), ErrorKind::OutOfMemory, "{engine}");
        let reached = life.generation().to_u64().unwrap();
        assert!(reached > 10, "{engine}");
        assert_eq!(life.to_pattern(), after(&explosion, reached), "{engine}");
    }
}

#[test]
fn engines_and_grids_must_suit_each_other() {
    let torus = Rule::LIFE.with_grid(Edges::Wrap, 8, 8).unwrap();
    let refusal = |engine, rule| {
        Universe::with_options(pattern("glider").with_rule(rule), Options::new().engine(engine))
            .unwrap_err()
            .kind()
    };
    assert_eq!(
        [refusal(Engine::Dense, Rule::LIFE), refusal(Engine::HashLife, torus)],
        [ErrorKind::Unsupported; 2]
    );

    let mut outside = Universe::new(pattern("glider").shift(9, 0).with_rule(torus));
    assert_eq!(outside.advance(1).unwrap_err().kind(), ErrorKind::InvalidInput);
    assert!(outside.set(4, 0, true).is_err() && outside.set(-4, 0, true).is_ok());
}

#[test]
fn a_series_ends_on_the_last_generation() {
    let mut life = Universe::new(pattern("diehard").with_generation(5));
    let samples: Vec<_> = life.series(130, 50).map(Result::unwrap).collect();
    assert_eq!(samples.iter().map(|sample| sample.generation.clone()).collect::<Vec<_>>(), [5, 55, 105, 135]);
    assert_eq!((&samples[0].population, &samples[3].bounds), (&7.into(), &None));
    assert!(life.series(1, 0).next().unwrap().is_err() && life.advance_to(134).is_err());
}

#[test]
fn moves_between_threads() {
    let mut life = Universe::new(pattern("acorn"));
    life.advance(100).unwrap();
    let population = std::thread::spawn(move || life.advance_to(5206).map(|()| life.population()));
    assert_eq!(population.join().unwrap().unwrap(), 633);
}

proptest! {
    #![proptest_config(crate::common::seeded(12))]

    #[test]
    fn two_advances_equal_one(seed: u64, a in 0u64..700, b in 0u64..700) {
        let soup = Pattern::soup(14, 14, 0.4, seed).unwrap();
        let wanted = oracle(&soup, a + b);
        for engine in PLANE_ENGINES {
            let mut once = on(engine, &soup);
            let mut twice = on(engine, &soup);
            once.advance(a + b).and(twice.advance(a)).and(twice.advance(b)).unwrap();
            prop_assert_eq!((&once.to_pattern(), &twice.to_pattern()), (&wanted, &wanted));
            prop_assert_eq!(twice.generation(), a + b);
        }
    }

    #[test]
    fn two_vast_advances_equal_one(seed: u64, a: u64, b: u64) {
        let soup = Pattern::soup(14, 14, 0.4, seed).unwrap();
        let mut once = on(Engine::HashLife, &soup);
        let mut twice = Universe::new(soup);
        once.advance(Count::from(a) + b).and(twice.advance(a)).and(twice.advance(b)).unwrap();
        prop_assert_eq!(once.to_pattern(), twice.to_pattern());
    }

    #[test]
    fn a_cell_may_be_edited_anywhere_between_advances(seed: u64, far in prop_oneof![Just(20), Just(5000), Just(i64::MAX - 999)]) {
        let soup = Pattern::soup(14, 14, 0.4, seed).unwrap();
        let block = pattern("block").shift(far, 3);
        let wanted = oracle(&oracle(&soup, 50).union(&block), 70);
        for engine in [Engine::Auto, Engine::Sparse, Engine::Window, Engine::HashLife] {
            let mut life = on(engine, &soup);
            life.advance(50).unwrap();
            block.cells().unwrap().for_each(|(x, y)| life.set(x, y, true).unwrap());
            life.advance(70).unwrap();
            prop_assert_eq!(&life.to_pattern(), &wanted);
        }
    }
}

proptest! {
    #![proptest_config(crate::common::seeded(3))]

    #[test]
    fn a_cancelled_run_keeps_a_completed_generation_and_goes_on(seed: u64) {
        let explosion = Pattern::soup(20, 20, 0.3, seed).unwrap().with_rule("B2/S".parse().unwrap());
        for engine in PLANE_ENGINES {
            let token = CancelToken::new();
            let armed = CancelToken::new();
            let trigger = token.clone();
            let is_armed = armed.clone();
            let options = Options::new().engine(engine).cancel_token(token.clone()).on_progress(move |life| {
                if is_armed.is_cancelled() && life.generation() > 20 {
                    trigger.cancel();
                }
            });
            let mut life = Universe::with_options(explosion.clone(), options).unwrap();
            armed.cancel();
            prop_assert_eq!(life.advance(1 << 50).unwrap_err().kind(), ErrorKind::Cancelled);
            armed.reset();
            token.reset();
            life.advance(3).unwrap();
            let mut straight = on(Engine::Window, &explosion);
            straight.advance(life.generation()).unwrap();
            prop_assert_eq!(life.to_pattern(), straight.to_pattern());
        }
    }
}
