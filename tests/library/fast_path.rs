//! `fate` on its fast paths, against the prover alone.

use lifeplane::analysis::Fate;
use lifeplane::{BigInt, BigUint, Engine, ErrorKind, Options, Orientation, Pattern, Universe, limits};

/// Only the automatic engine takes a fast path.
pub(crate) fn prover_alone(pattern: Pattern) -> Universe {
    let engine = if pattern.rule().grid_size().is_some() { Engine::Dense } else { Engine::Tiles };
    Universe::with_options(pattern, Options::new().engine(engine).threads(1)).unwrap()
}

/// Compares the answers, the ash in its place, and the boards that are left. Returns whether the pattern
/// settles.
fn compare(pattern: &Pattern, limit: Option<u64>) -> bool {
    let [fast, slow] = [Universe::new(pattern.clone()), prover_alone(pattern.clone())].map(|mut life| {
        let fate = life.fate(limit).unwrap();
        let ash = if let Fate::Settled(settlement) = &fate { Some(settlement.ash.clone()) } else { None };
        (fate, ash, life.generation(), life.to_pattern())
    });
    assert_eq!(fast, slow, "{pattern:?} within {limit:?}");
    fast.1.is_some()
}

fn soup(random: &mut fastrand::Rng, rule: &str) -> Pattern {
    let cells = (0..random.usize(5..60)).map(|_| (random.i64(-5..5), random.i64(-5..5)));
    Pattern::from_iter(cells).with_rule(rule.parse().unwrap())
}

fn named(name: &str) -> Pattern {
    Pattern::named(name).unwrap()
}

#[test]
fn small_soups_at_any_place_and_generation() {
    let mut random = fastrand::Rng::with_seed(1);
    for rule in ["B3/S23", "B36/S125", "B3/S2-i34q", "B2/S34H", "B3/S12V", "B013468/S02"] {
        let is_settled = |_: &u32| {
            let far = BigInt::from(random.i64(-9..9)) << random.u32(0..100);
            let pattern = soup(&mut random, rule).move_to(far, random.i64(-99..99)).unwrap();
            compare(&pattern.with_generation(random.u64(0..4)), Some(20_000))
        };
        assert!((0..40).filter(is_settled).count() >= 35, "{rule}");
    }
}

/// Ships that hit, graze and miss one another and a block, some of them only after a long flight.
#[test]
fn salvos() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..300 {
        let mut pattern = named("block");
        for _ in 0..random.usize(1..5) {
            let mut glider = Universe::new("bo$2bo$3o!".parse().unwrap());
            glider.advance(random.u64(0..4)).unwrap();
            let distance = if random.bool() { random.i64(8..20) } else { random.i64(20..150) };
            let placed = glider.to_pattern().shift(random.i64(-9..9) - distance, -distance);
            pattern = pattern.union(&placed.orient(random.choice(Orientation::ALL).unwrap()));
        }
        compare(&pattern, None);
        compare(&pattern, Some(700));
    }
}

#[test]
fn well_known_patterns_with_and_without_a_limit() {
    let names = [
        "block",
        "glider",
        "pulsar",
        "pentadecathlon",
        "lwss",
        "diehard",
        "r-pentomino",
        "acorn",
        "gosper-gun",
    ];
    for pattern in names.map(named).iter().chain([&Pattern::new()]) {
        for limit in [None, Some(700), Some(3000)] {
            compare(pattern, limit);
        }
    }
}

/// The gliders on their way from the gun to the eater are part of an oscillator, yet may be tracked as ships.
#[test]
fn a_gun_with_an_eater_at_any_distance() {
    let eater: Pattern = "2o$obo$2bo$2b2o!".parse().unwrap();
    let gun = named("gosper-gun").move_to(0, 0).unwrap();
    let is_settled = |&distance: &i64| compare(&gun.union(&eater.shift(distance + 14, distance)), Some(3000));
    assert!((12..60).step_by(3).filter(is_settled).count() >= 10);
}

#[test]
fn a_limit_is_exact() {
    let r_pentomino = named("r-pentomino");
    assert!(!compare(&r_pentomino, Some(0)) && !compare(&r_pentomino, Some(1102)));
    let settled = Universe::new(r_pentomino).settle(Some(1103)).unwrap();
    assert_eq!(settled.unwrap().lifespan, 1103);
}

#[test]
fn no_lifespan_lies_past_the_last_generation() {
    let last = BigUint::from(1u8) << limits::GENERATION_BITS;
    let late = named("r-pentomino").with_generation(last - 100u8);
    assert_eq!(Universe::new(late).fate(None).unwrap_err().kind(), ErrorKind::OutOfRange);
}

#[test]
fn explosions_are_handed_over() {
    let mut random = fastrand::Rng::with_seed(3);
    assert!(!compare(&soup(&mut random, "B2/S"), Some(600)));
}

#[test]
fn small_finite_grids() {
    let mut random = fastrand::Rng::with_seed(4);
    for rule in ["B3/S23", "B36/S23", "B013468/S02"] {
        for grid in ["T12,12", "T24,16", "T20+3,20", "P14,20", "K16*,14", "C14,14", "S14"] {
            let rule = format!("{rule}:{grid}");
            let is_settled =
                |_: &u32| compare(&soup(&mut random, &rule).with_generation(random.u64(0..2)), Some(20_000));
            assert!((0..12).filter(is_settled).count() >= 9, "{rule}");
        }
    }
}
