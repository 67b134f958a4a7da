//! What the two test programs share. Each uses only some of it.

#![allow(dead_code)]

use std::collections::HashMap;
use std::path::PathBuf;

use lifeplane::engine::Sparse;
use lifeplane::{Engine, Options, Pattern, Universe};
use proptest::test_runner::{Config, RngSeed};

pub(crate) fn case(name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "tests", "cases", name].iter().collect()
}

/// The rows of a tab-separated file in tests/cases, by column name.
pub(crate) fn table(name: &str) -> Vec<HashMap<String, String>> {
    let text = std::fs::read_to_string(case(name)).unwrap();
    let mut rows = text.lines().map(|line| line.split('\t').map(str::to_owned).collect::<Vec<_>>());
    let header = rows.next().unwrap();
    rows.map(|row| header.iter().cloned().zip(row).collect()).collect()
}

pub(crate) fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

pub(crate) fn pattern(text: &str) -> Pattern {
    Pattern::named(text).unwrap_or_else(|| text.parse().unwrap_or_else(|error| panic!("{text:?}: {error}")))
}

pub(crate) fn in_rule(text: &str, rule: &str) -> Pattern {
    pattern(text).with_rule(rule.parse().unwrap())
}

/// A ship in each kind of rule: Life-like, isotropic, hexagonal, and with B0.
pub(crate) fn ships_in_other_rules() -> [Pattern; 4] {
    [
        in_rule("glider", "B36/S23"),
        in_rule("xq5_27", "B3/S2-i34q"),
        in_rule("xq4_3oe", "B2o/S2m34H"),
        in_rule("xq4_27", "B012567/S345"),
    ]
}

pub(crate) fn at_origin(pattern: &Pattern) -> Pattern {
    pattern.move_to(0, 0).unwrap()
}

/// The eight rotations and reflections.
pub(crate) fn orientations(pattern: &Pattern) -> Vec<Pattern> {
    let turns = std::iter::successors(Some(pattern.clone()), |last| Some(last.rotate_clockwise())).take(4);
    turns.flat_map(|turned| [turned.flip_horizontal(), turned]).collect()
}

/// The hash set's answer.
pub(crate) fn oracle(pattern: &Pattern, generations: u64) -> Pattern {
    let mut life = Sparse::new(pattern).unwrap();
    life.advance(generations).unwrap();
    life.to_pattern()
}

pub(crate) fn on(engine: Engine, pattern: &Pattern) -> Universe {
    Universe::with_options(pattern.clone(), Options::new().engine(engine)).unwrap()
}

pub(crate) fn after(pattern: &Pattern, generations: u64) -> Pattern {
    let mut life = Universe::new(pattern.clone());
    life.advance(generations).unwrap();
    life.to_pattern()
}

/// Random vertical stripes in a square of side 2^`level`. The tree is small, but not once it is crossed with its transpose.
pub(crate) fn stripes(level: u32) -> Pattern {
    let mut random = fastrand::Rng::with_seed(1);
    let row: Pattern = (0..1 << level).filter(|_| random.bool()).map(|x| (x, 0)).collect();
    (0..level).fold(row, |rows, doubling| &rows | rows.shift(0, 1 << doubling))
}
