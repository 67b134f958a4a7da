//! Enumerating collisions, against published counts and against trying every placement.

use std::collections::{BTreeMap, BTreeSet};

use crate::common::{at_origin, in_rule, oracle, orientations, pattern, ships_in_other_rules};
use lifeplane::engine::Sparse;
use lifeplane::{Pattern, Universe};

/// The board when its two parts first interact, in the orientation that sorts first, and the parity of that
/// generation if the rule cares.
fn impact(ship: &Pattern, target: &Pattern, within: u64) -> Option<(Vec<(i64, i64)>, bool)> {
    let mut runs = [ship, target, &(ship | target)].map(|start| Sparse::new(start).unwrap());
    for generation in 0..within {
        let before = runs[2].to_pattern();
        let [ship, target, both] = runs.each_mut().map(|run| {
            run.advance(1).unwrap();
            run.to_pattern()
        });
        if both != ship | target {
            let images =
                orientations(&before).into_iter().map(|image| at_origin(&image).cells().unwrap().collect());
            return Some((images.min().unwrap(), before.rule().alternates() && generation % 2 == 1));
        }
    }
    None
}

#[test]
fn two_gliders_give_the_lexicons_collisions() {
    let glider = pattern("glider");
    let mut outcomes: BTreeMap<String, u32> = BTreeMap::new();
    for collision in glider.collisions(&glider).unwrap() {
        let census = Universe::new(collision).settle(None).unwrap().unwrap().census;
        let entries = census.iter().map(|entry| format!("{} {}", entry.count, entry.name.unwrap_or("")));
        *outcomes.entry(Vec::from_iter(entries).join(", ")).or_default() += 1;
    }
    assert_eq!(outcomes.values().sum::<u32>(), 71);
    let counts =
        ["", "1 block", "4 beehive", "1 blinker", "1 glider", "1 pond", "1 boat"].map(|ash| outcomes[ash]);
    assert_eq!(counts, [28, 6, 5, 3, 2, 2, 1]);
}

#[test]
fn the_collisions_are_those_of_every_placement() {
    let glider = pattern("glider");
    let flashing = in_rule("xq4_27", "B012567/S345");
    for (ship, target) in [
        (&glider, &pattern("boat")),
        (&glider, &pattern("toad")),
        (&pattern("lwss"), &pattern("blinker")),
        (&pattern("lwss"), &glider),
        (&flashing, &flashing),
    ] {
        let mut wanted = BTreeSet::new();
        for turned in orientations(ship) {
            let heading = turned.ships().unwrap()[0].motion;
            let drift = target.ships().unwrap().first().map_or((heading.dx, heading.dy), |other| {
                (heading.dx - other.motion.dx, heading.dy - other.motion.dy)
            });
            // Each approach passes through a band that lies across the drift, well before the target.
            let is_along_x = drift.0.abs() >= drift.1.abs();
            let stride = drift.0.abs().max(drift.1.abs());
            let periods = if stride == 0 { continue } else { 12 / stride + 1 };
            for phase in (0..4).step_by(if ship.rule().alternates() { 2 } else { 1 }) {
                let start = at_origin(&oracle(&turned, phase)).shift(-periods * drift.0, -periods * drift.1);
                for (along, across) in
                    (0..stride).flat_map(|along| (-13..=13).map(move |across| (along, across)))
                {
                    let placed =
                        if is_along_x { start.shift(along, across) } else { start.shift(across, along) };
                    wanted.extend(impact(&placed, target, 8 * periods as u64));
                }
            }
        }
        let collisions = ship.collisions(target).unwrap();
        let found = collisions.iter().map(|start| impact(&(start - target), target, 200).unwrap());
        assert_eq!(BTreeSet::from_iter(found), wanted, "{ship:?} {target:?}");
        assert_eq!(collisions.len(), wanted.len());
    }
}

#[test]
fn each_collision_starts_with_the_target_as_given_and_a_free_ship() {
    for ship in ships_in_other_rules() {
        let target = ship.advance(2).unwrap().shift(1 << 40, -7);
        let collisions = ship.collisions(&target).unwrap();
        assert!(collisions.len() > 5);
        for start in collisions {
            assert_eq!((&start & &target, start.rule()), (target.clone(), ship.rule()));
            assert_eq!(pattern(&start.to_rle_line().unwrap()).ships().unwrap().len(), 2, "{start:?}");
        }
    }
}

#[test]
fn the_parts_of_a_constellation_may_be_far_apart() {
    let block = pattern("block");
    let hits = |target: Pattern| pattern("glider").collisions(&target).unwrap().len();
    assert_eq!(hits(&block | block.shift(1_000_000, 0)), 24);
    // On a diagonal, each block also shields the other from one side.
    assert_eq!(hits(&block | block.shift(1_000_000, 1_000_000)), 18);
}

#[test]
fn a_refusal_names_its_cause() {
    let glider = pattern("glider");
    for (ship, target, words) in [
        (&glider, &pattern("r-pentomino"), "the target is not periodic"),
        (&glider, &pattern("2o$o!"), "the target is not periodic"),
        (&glider, &Pattern::new(), "the target has no live cell"),
        (&pattern("blinker"), &glider, "the blinker is not a spaceship"),
        (&in_rule("glider", "B36/S23"), &in_rule("block", "B38/S23"), "the target follows B38/S23"),
    ] {
        let message = ship.collisions(target).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
    let highlife = in_rule("block", "B36/S23");
    assert_eq!(glider.collisions(&highlife).unwrap()[0].rule(), highlife.rule());
}
