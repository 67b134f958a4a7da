//! Loose matches, masks of dead cells, and replacing what was found.

use std::collections::BTreeSet;

use crate::common::pattern;
use lifeplane::{Count, Orientation, Pattern, Surroundings};

#[test]
fn loose_matches_and_masks_agree_with_trying_every_place() {
    let soup = Pattern::soup(60, 60, 0.3, 4).unwrap().shift(-30, 9);
    let needle = pattern("2o$2bo!").shift(5, -3);
    let mask = Pattern::from_cells([(2, -3), (5, -3), (7, 2)]);
    for (surroundings, dead) in
        [(Surroundings::Loose, Pattern::new()), (Surroundings::Dead(&mask), &mask - &needle)]
    {
        let mut wanted = BTreeSet::new();
        for turn in Orientation::ALL {
            let live: Vec<_> = needle.orient(turn).cells().unwrap().collect();
            for (dx, dy) in soup.cells().unwrap().map(|(x, y)| (x - live[0].0, y - live[0].1)) {
                let is_alive = |(x, y): (i64, i64)| soup.get(x + dx, y + dy);
                if live.iter().copied().all(is_alive) && !dead.orient(turn).cells().unwrap().any(is_alive) {
                    wanted.insert(Vec::from_iter(live.iter().map(|(x, y)| (x + dx, y + dy))));
                }
            }
        }
        let matches = soup.find_with(&needle, surroundings).unwrap();
        let found = matches.iter().map(|found| found.pattern().cells().unwrap().collect());
        assert!(wanted.len() > 100);
        assert_eq!(found.collect::<BTreeSet<Vec<_>>>(), wanted);
    }
}

#[test]
fn a_mask_tells_the_orientations_of_a_symmetric_needle_apart() {
    let block = pattern("block");
    let board = &block | block.shift(3, 0);
    let right_side = pattern("3bo$3bo!");
    let matches = board.find_with(&block, Surroundings::Dead(&right_side)).unwrap();
    assert_eq!(matches.count(), 6);
}

#[test]
fn a_replacement_is_advanced_and_turned_like_the_needle() {
    let glider = pattern("glider").shift(-40, 7);
    let flock = Orientation::ALL
        .iter()
        .zip(0..)
        .fold(Pattern::new(), |flock, (&turn, phase)| flock | glider.advance(phase).unwrap().orient(turn));
    let matches = flock.find(&glider).unwrap();
    assert_eq!(flock.replace(&matches, &glider.advance(9).unwrap()).unwrap(), flock.advance(9).unwrap());
    assert_eq!(flock.replace(&matches, &glider).unwrap(), flock);
    assert!(flock.replace(&matches, &Pattern::new()).unwrap().is_empty());
}

#[test]
fn more_matches_than_can_be_listed_are_replaced() {
    let block = pattern("block");
    let board = (3..40).fold(block.clone(), |board, level| &board | board.shift(1 << level, 0));
    let replaced = board.replace(&board.find(&block).unwrap(), &pattern("pond").shift(-1, -1)).unwrap();
    assert_eq!(replaced.population(), Count::power_of_two(37) * 8);
}

#[test]
fn matches_and_replacements_cross_the_edges_of_a_torus() {
    for grid in ["T16,12", "T16+5,12", "T16,0"] {
        let glider = pattern("glider");
        let start = glider.clone().with_rule(format!("B3/S23:{grid}").parse().unwrap());
        for generation in (0..70).step_by(3) {
            let board = start.advance(generation).unwrap();
            let matches = board.find(&glider).unwrap();
            assert_eq!(matches.iter().next().unwrap().pattern(), board, "{grid} {generation}");
            let replaced = board.replace(&matches, &glider.advance(13).unwrap()).unwrap();
            assert_eq!(replaced, board.advance(13).unwrap(), "{grid} {generation}");
        }
        let refusal = start.replace(&start.find(&glider).unwrap(), &glider.shift(99, 0)).unwrap_err();
        assert!(refusal.message().contains("larger than the torus"));
    }
}
