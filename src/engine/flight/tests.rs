//! Salvos that hit, graze and miss, checked against the hash set and HashLife; and what the engine may cost.

use proptest::prelude::*;

use super::area::Cut;
use super::*;
use crate::engine::tests::{advance, assert_agrees, config, play, run_with_pauses};
use crate::engine::{Board, HashLife, Sparse};
use crate::error::ErrorKind;
use crate::objects::cell_list::{CellList, in_reading_order};
use crate::objects::orbit::{Object, OrbitCache};
use crate::pattern::{Orientation, Pattern};
use crate::rule::{Cell, Grid, Rule};
use crate::system::Control;

const GLIDER: &str = "bo$2bo$3o!";
const LWSS: &str = "o2bo$4bo$o3bo$b4o!";
/// A rule that was made up to have a (2,1)c/7 ship.
const KNIGHT_RULE: &str =
    "MAPAUAkoCM4wCAAIEAAAIAAAACAgAAIgICAAIAAAAAAAAAEAAiAgAAAAEAAgAAAAAAAAAAAAACAAACAgAAAAAAAAA";

/// Rules with their ships: of several speeds, hexagonal, with B0, and oblique.
const FLEETS: [(&str, &[&str]); 7] = [
    ("Life", &[GLIDER]),
    ("Life", &[GLIDER, LWSS, "mwss", "hwss", "loafer"]),
    ("B3/S2-i34q", &[GLIDER, "xq5_27"]),
    ("B2-a/S12", &["xq6_15", "xq6_30d"]),
    ("B2o/S2m34H", &["xq4_3oe"]),
    ("B012567/S345", &["xq4_27"]),
    (KNIGHT_RULE, &["2bo$bo$bo!"]),
];

fn pattern(text: &str) -> Pattern {
    Pattern::named(text).unwrap_or_else(|| text.parse().unwrap())
}

/// The ship in each of its orientations.
fn headings(ship: &str, rule: Rule) -> Vec<Object> {
    let object = |orientation: Orientation| {
        let cells =
            in_reading_order(pattern(ship).orient(orientation).move_to(0, 0).unwrap().cells().unwrap());
        let first = CellList { cells, is_odd: false };
        OrbitCache::new(rule).object(&first, 32, &Control::default()).unwrap().expect("it is a ship")
    };
    Orientation::ALL.into_iter().filter(|orientation| orientation.is_symmetry_of(rule)).map(object).collect()
}

/// Ships that pass `target` at the times in `arrivals`.
fn stream(ship: &Object, target: Cell, arrivals: impl IntoIterator<Item = i64>) -> Pattern {
    let ship = ship.shifted(target);
    arrivals.into_iter().flat_map(|time| ship.cells_at(-time, Grid::PLANE).collect::<Vec<_>>()).collect()
}

/// A stream of gliders with irregular gaps, heading south-east for `target`.
fn tape(target: Cell, gliders: usize, seed: u64) -> Pattern {
    let mut random = fastrand::Rng::with_seed(seed);
    let gaps = std::iter::repeat_with(|| random.i64(30..200));
    let arrivals = gaps.take(gliders).scan(0, |time, gap| {
        *time += gap;
        Some(*time)
    });
    stream(&headings(GLIDER, Rule::LIFE)[0], target, arrivals)
}

/// A few short streams, which come near (0, 0) within about `time` generations, and some other objects there.
fn salvo((rule, ships): (&str, &[&str]), time: i64, seed: u64) -> Pattern {
    let rule: Rule = rule.parse().unwrap();
    let ships: Vec<Object> = ships.iter().flat_map(|ship| headings(ship, rule)).collect();
    let mut random = fastrand::Rng::with_seed(seed);
    let spread = [6, 14, 40][random.usize(..3)];
    let mut board = Pattern::new().with_rule(rule);
    for _ in 0..random.usize(2..7) {
        let ship = &ships[random.usize(..ships.len())];
        let target = (random.i64(-spread..spread), random.i64(-spread..spread));
        let gap = random.i64(14..70);
        let first = time + random.i64(0..40);
        let evenness = if rule.alternates() { !1 } else { !0 };
        board =
            board.union(&stream(ship, target, (0..random.i64(1..5)).map(|i| (first + i * gap) & evenness)));
    }
    // In another rule, these may never stop growing.
    let others = if rule.is_life() || time < 200 { random.usize(..3) } else { 0 };
    for _ in 0..others {
        let object = ["block", "blinker", "beehive", "pulsar", "b2o$2o$bo!"][random.usize(..5)];
        board = board.union(&pattern(object).shift(random.i64(-60..60), random.i64(-60..60)));
    }
    board
}

fn load(start: &Pattern, memory: usize) -> Flight {
    let setup = Setup::new(start.rule(), 1, Some(memory));
    Flight::from_tree(&start.tree, start.generation().is_odd(), &setup).unwrap()
}

/// Loads a board with a cut near (0, 0) and narrow halos, so that reactions cross the cut. The halves may be
/// joined at any time, or never.
fn load_in_halves(start: &Pattern, seed: u64) -> Flight {
    let mut random = fastrand::Rng::with_seed(seed);
    let (left, top) = start.tree.trimmed().origin.to_i64().unwrap();
    let axis = random.usize(..2);
    let cut = Cut { axis, position: random.i64(-40..40) - [left, top][axis] };
    let credit = if random.bool() { 1 << 40 } else { random.i64(0..1000) };
    let halves = Halves::new(cut, STEP * random.i64(1..9), credit);
    Flight::from_tree_cut_by(&start.tree, false, &Setup::new(start.rule(), 2, None), |_| Some(halves))
        .unwrap()
}

fn by_hashlife(start: &Pattern, generations: u64) -> Pattern {
    let mut life = HashLife::from_tree(&start.tree, &Setup::new(start.rule(), 1, None)).unwrap();
    advance(&mut life, generations).unwrap();
    Pattern::from_tree(life.tree())
}

/// Runs `start`, checks it against HashLife, and returns the engine.
fn checked_run(start: &Pattern, generations: u64) -> Flight {
    let mut flight = load(start, 1 << 30);
    advance(&mut flight, generations).unwrap();
    assert!(Pattern::from_tree(flight.tree()) == by_hashlife(start, generations), "after {generations}");
    flight
}

fn fleets() -> impl Strategy<Value = (&'static str, &'static [&'static str])> {
    prop::sample::select(FLEETS.to_vec())
}

proptest! {
    #![proptest_config(config(96))]

    #[test]
    fn salvos_agree_with_the_hash_set_through_edits(
        fleet in fleets(),
        seed: u64,
        moves in prop::collection::vec((prop_oneof![1u64..20, 20u64..160], (-40i64..40, -40i64..40)), 3..7),
    ) {
        let start = salvo(fleet, 150, seed);
        play(vec![Box::new(load(&start, 1 << 30)), Box::new(load_in_halves(&start, seed))], &start, &moves);
    }

    #[test]
    fn salvos_from_afar_agree_with_hashlife(fleet in fleets(), seed: u64, time in 300i64..900) {
        // Reactions in the other rules may never stop growing.
        let (time, afterwards) = if fleet.0 == "Life" { (30 * time, 5000) } else { (time, 300) };
        checked_run(&salvo(fleet, time, seed), time as u64 + afterwards);
    }

    #[test]
    fn salvos_that_cross_a_cut_agree_with_hashlife(fleet in fleets(), seed: u64, time in 300i64..900) {
        let start = salvo(fleet, time, seed);
        let mut flight = load_in_halves(&start, seed);
        advance(&mut flight, time as u64 + 300).unwrap();
        prop_assert!(Pattern::from_tree(flight.tree()) == by_hashlife(&start, time as u64 + 300));
    }

    #[test]
    fn a_saved_board_goes_on_in_the_same_way(fleet in fleets(), seed: u64, runs in prop::collection::vec(1u64..150, 4)) {
        let mut saved = salvo(fleet, 150, seed);
        let mut oracle = Sparse::new(&saved).unwrap();
        for generations in runs {
            let mut flight = load(&saved, 1 << 30);
            run_with_pauses(&mut flight, Countdown::new(&saved.generation(), generations.into())).unwrap();
            oracle.advance(generations).unwrap();
            assert_agrees(&flight, &oracle);
            saved = saved.with_tree(flight.tree()).with_generation(oracle.generation());
        }
    }
}

#[test]
fn the_ships_of_every_rule_are_learned_and_fly_for_nothing() {
    for (rule, ships) in FLEETS {
        let rule = rule.parse().unwrap();
        for ship in ships.iter().flat_map(|ship| headings(ship, rule)) {
            let flight = checked_run(&stream(&ship, (0, 0), [0, 600]).with_rule(rule), 1 << 40);
            assert!(flight.ships() == 2 && flight.work() < 100, "{rule}: {}", flight.work());
        }
    }
}

#[test]
fn every_pair_of_lanes_and_timings_agrees() {
    for (first, second) in [(GLIDER, GLIDER), (GLIDER, LWSS), (LWSS, "loafer")] {
        let first = &headings(first, Rule::LIFE)[0];
        for second in headings(second, Rule::LIFE) {
            // Each pair has a place of its own, so one run tests them all.
            let pairs = (-12..=12).flat_map(|offset| (0..48).step_by(7).map(move |delay| (offset, delay)));
            let mut cells = Vec::new();
            for (i, (offset, delay)) in (0..).zip(pairs) {
                let (x, y) = (1000 * i, 3001 * i);
                cells.extend(first.shifted((x, y)).cells_at(-224, Grid::PLANE));
                cells.extend(second.shifted((x + offset, y)).cells_at(-200 - delay, Grid::PLANE));
            }
            checked_run(&Pattern::from_cells(cells), 330);
        }
    }
}

#[test]
fn a_reaction_that_spreads_into_a_lane_stops_the_ships_on_it() {
    for seed in 0..6 {
        let start = tape((400, 400), 60, seed).union(&pattern("b2o$2o$bo!").shift(30 + seed as i64, 0));
        let flight = checked_run(&start, 9000);
        let untouched = by_hashlife(&tape((400, 400), 60, seed), 9000);
        assert!(!untouched.difference(&Pattern::from_tree(flight.tree())).is_empty());
    }
}

#[test]
fn an_edit_finds_the_cells_of_a_ship_in_flight() {
    let start = tape((0, 0), 8, 1);
    let cells: Vec<Cell> = by_hashlife(&start, 101).cells().unwrap().collect();
    for &cell in cells.iter().step_by(3) {
        play(
            vec![Box::new(load(&start, 1 << 30))],
            &start,
            &[(101, cell), (90, (cell.0 + 24, cell.1 + 20)), (300, cell)],
        );
    }
}

#[test]
fn the_work_follows_the_reactions_and_not_the_tape() {
    let eater = pattern("2o$obo$2bo$2b2o!").shift(4, 4);
    let opposed = |gliders| tape((10, 0), gliders, 2).orient(Orientation::Rotate180).shift(-600, -610);
    let work_with = |gliders| {
        let flight = checked_run(&tape((0, 0), gliders, 1).union(&eater).union(&opposed(gliders)), 8192);
        assert!((100..2 * gliders - 50).contains(&flight.ships()), "some are eaten");
        flight.work()
    };
    assert!(work_with(3000) < 2 * work_with(150));
}

#[test]
fn two_busy_ends_run_in_halves_until_time_can_be_skipped() {
    let eater = pattern("2o$obo$2bo$2b2o!").shift(4, 4);
    let oscillators = pattern("pulsar").shift(90, 0).union(&pattern("pentadecathlon").shift(0, 90));
    let one_way = tape((0, 0), 2000, 1).union(&eater).union(&oscillators);
    let start = one_way.union(&one_way.orient(Orientation::Rotate180).shift(-40_000, -41_000));
    let setup = Setup { workers: Workers::exactly(2), ..Setup::new(Rule::LIFE, 2, None) };
    let mut flight = Flight::from_tree(&start.tree, false, &setup).unwrap();
    advance(&mut flight, 100_000).unwrap();
    assert!(flight.halves.is_some_and(|halves| halves.are_both_busy));
    assert!(Pattern::from_tree(flight.tree()) == by_hashlife(&start, 100_000));

    advance(&mut flight, 1 << 40).unwrap();
    assert!(flight.halves.is_none() && flight.ships() == 0);
    assert!(Pattern::from_tree(flight.tree()) == by_hashlife(&start, 100_000 + (1 << 40)));
}

#[test]
fn a_tight_stream_lands_one_ship_at_a_time() {
    let gliders = stream(&headings(GLIDER, Rule::LIFE)[0], (0, 0), (1..2000).map(|i| 30 * i));
    let flight = checked_run(&gliders.union(&pattern("2o$obo$2bo$2b2o!").shift(4, 4)), 3000);
    assert!(flight.ships() > 1890 && flight.work() < 10_000, "{}", flight.work());
}

#[test]
fn time_in_which_nothing_meets_is_skipped() {
    let ash = pattern("pulsar")
        .union(&pattern("pentadecathlon").shift(40, 0))
        .union(&pattern("block").shift(0, 90));
    let glider = stream(&headings(GLIDER, Rule::LIFE)[0], (0, 90), [1 << 40]);
    let flight = checked_run(&ash.union(&glider), (1 << 44) + 12_345);
    assert!(flight.work() < 100_000, "{}", flight.work());
}

#[test]
fn a_ship_that_is_born_during_the_run_is_learned() {
    let flight = checked_run(&pattern("b2o$2o$bo!"), 1 << 40);
    assert_eq!(flight.ships(), 6);
}

#[test]
fn a_small_memory_limit_changes_nothing_until_the_board_outgrows_it() {
    let soup = Pattern::soup(100, 100, 0.4, 1).unwrap();
    let mut flight = load(&soup, 1 << 20);
    advance(&mut flight, 6000).unwrap();
    assert!(flight.bytes() < f64::from(1 << 20));
    assert_eq!(Pattern::from_tree(flight.tree()), by_hashlife(&soup, 6000));

    let gun = pattern("gosper-gun");
    let mut flight = load(&gun, 1 << 20);
    let mut countdown = Countdown::new(&0.into(), 1_000_000u32.into());
    let error =
        flight.run(&mut countdown, Instant::now() + std::time::Duration::from_secs(3600)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::OutOfMemory);
    assert_eq!(Pattern::from_tree(flight.tree()), by_hashlife(&gun, 1_000_000 - countdown.up_to(u64::MAX)));
}

#[test]
fn it_suits_a_tape_but_not_a_gun_or_a_soup() {
    let suits = |board: &Pattern| Flight::suits(&board.tree, false, &Setup::new(Rule::LIFE, 1, None));
    assert!(suits(&tape((0, 0), 1000, 1)));
    assert!(!suits(&by_hashlife(&pattern("gosper-gun"), 1 << 24)));
    assert!(!suits(&by_hashlife(&Pattern::soup(700, 700, 0.4, 1).unwrap(), 2000)));
}
