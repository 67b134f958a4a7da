//! What is it, when does it settle, and what is left.

mod common;

use std::collections::BTreeMap;

use common::{after, on, orientations, pattern, table};
use lifeplane::analysis::{Identity, Kind, Settlement};
use lifeplane::{Count, Edges, Engine, Pattern, Universe};

fn identify(pattern: &Pattern) -> Identity {
    Universe::new(pattern.clone()).identify(Some(2000)).unwrap()
}

fn settle(pattern: &Pattern) -> Settlement {
    Universe::new(pattern.clone()).settle(None).unwrap().unwrap_or_else(|| panic!("{pattern} did not settle"))
}

fn counts(settlement: &Settlement) -> BTreeMap<&str, u64> {
    settlement.census.iter().map(|entry| (entry.apgcode.as_str(), entry.count)).collect()
}

fn under(rule: &str, pattern: Pattern) -> Pattern {
    pattern.with_rule(rule.parse().unwrap())
}

#[test]
fn known_objects_are_identified_and_stay_whole() {
    for row in table("objects.tsv") {
        let (object, name) = (pattern(&row["rle"]), &row["name"]);
        let found = identify(&object);
        let (motion, code) = (found.motion.unwrap(), found.apgcode.unwrap());
        assert_eq!(
            format!("{} {} {}", motion.period, motion.dx, motion.dy),
            format!("{} {} {}", row["period"], row["dx"], row["dy"]),
            "{name}"
        );
        assert!(row["apgcode"] == "-" || row["apgcode"] == code, "{name}: {code}");
        for turned in orientations(&pattern(&code)) {
            assert_eq!(identify(&turned).apgcode.as_ref(), Some(&code), "{name}");
        }
        assert_eq!(counts(&settle(&object)), [(code.as_str(), 1)].into(), "{name}");
    }
}

#[test]
fn speeds_are_written_as_people_write_them() {
    let speed = |name: &str| {
        let row = table("objects.tsv").into_iter().find(|row| row["name"] == name).unwrap();
        identify(&pattern(&row["rle"])).motion.unwrap().speed()
    };
    let speeds = ["glider", "LWSS", "Sir Robin"].map(|name| speed(name).unwrap());
    assert_eq!(
        (speeds, speed("pulsar")),
        (["c/4 diagonal", "c/2 orthogonal", "(2,1)c/6"].map(String::from), None)
    );
}

#[test]
fn identify_says_from_which_generation() {
    let summary = |pattern: Pattern| {
        let found = identify(&pattern);
        (found.kind, found.generation.to_u64().unwrap())
    };
    assert_eq!(summary(pattern("diehard")), (Kind::Dies, 130));
    assert_eq!(summary(Pattern::new()), (Kind::Dies, 0));
    assert_eq!(summary(pattern("3o$obo$obo!").with_generation(1000)), (Kind::Oscillator, 1173));
    assert_eq!(summary(pattern("r-pentomino")), (Kind::Unknown, 2000));
    assert_eq!(summary(under("B3/S23:T8,6", pattern("glider"))), (Kind::Spaceship, 0));
    assert_eq!(summary(under("B3/S23:P20,20", pattern("glider"))).0, Kind::StillLife);
    let far = pattern("glider").move_to(Count::power_of_two(300), 0).unwrap();
    assert_eq!(identify(&far).name, Some("glider"));
}

#[test]
fn methuselahs_have_their_published_lifespans_and_censuses() {
    for row in table("methuselahs.tsv") {
        let (found, name) = (settle(&pattern(&row["rle"])), &row["name"]);
        assert_eq!(
            [&found.lifespan, &found.population].map(Count::to_string),
            [&*row["lifespan"], &row["population"]],
            "{name}"
        );
        let entries = row["census"].split(", ").filter_map(|entry| entry.split_once(' '));
        assert_eq!(
            counts(&found),
            entries.map(|(count, code)| (code, count.parse().unwrap())).collect(),
            "{name}"
        );
    }
}

#[test]
fn pseudo_objects_are_separated() {
    assert_eq!(counts(&settle(&pattern("2ob2o$2ob2o!"))), [("xs4_33", 2)].into());
    assert_eq!(counts(&settle(&pattern("3o$bo!"))), [("xp2_7", 4)].into());
    let shuttle = "xp30_w33z8kqrqk8zzzx33";
    assert_eq!(
        counts(&settle(&pattern(shuttle).union(&pattern("pentadecathlon").shift(30, 0)))),
        [(shuttle, 1), ("xp15_4r4z4r4", 1)].into()
    );
}

/// The lifespan of a meeting grows by the time that the ships take to cover the added distance.
#[test]
fn a_glider_hits_a_block_far_away_and_two_gliders_meet_late() {
    let glider = pattern("glider");
    for (target, generations_per_cell) in
        [(pattern("block"), 4), (glider.rotate_clockwise().rotate_clockwise().shift(1, 0), 2)]
    {
        let near = settle(&glider.union(&target.shift(20, 20)));
        assert!(near.lifespan > 20);
        for distance in [100_000, 1_000_000_000_000] {
            let far = settle(&glider.union(&target.shift(20 + distance, 20 + distance)));
            assert_eq!(
                (&far.lifespan, &far.census),
                (&(&near.lifespan + generations_per_cell * distance as u64), &near.census)
            );
        }
    }
}

#[test]
fn a_near_miss_is_no_interaction() {
    let found = settle(&pattern("glider").union(&pattern("block").shift(5007, 5000)));
    assert_eq!((&found.lifespan, counts(&found)), (&0.into(), [("xs4_33", 1), ("xq4_153", 1)].into()));
    let ship = found.census.iter().find(|entry| entry.kind == Kind::Spaceship).unwrap();
    assert_eq!(
        ship.motions.iter().map(|(motion, count)| (motion.direction(), *count)).collect::<Vec<_>>(),
        [(Some("SE"), 1)]
    );
}

#[test]
fn a_gun_does_not_settle() {
    assert_eq!(Universe::new(pattern("gosper-gun")).settle(None).unwrap(), None);
    let mut life = Universe::new(pattern("acorn"));
    assert_eq!((life.settle(Some(3000)).unwrap(), life.generation()), (None, 3000.into()));
    assert_eq!(
        (life.settle(Some(3000)).unwrap().unwrap().lifespan, life.generation()),
        (5206.into(), 5206.into())
    );
}

#[test]
fn bounded_boards_settle_when_they_begin_to_repeat() {
    let boards = (0..24).map(|seed| {
        Pattern::soup(24, 20, 0.4, seed)
            .unwrap()
            .with_edges([Edges::Wrap, Edges::Dead][seed as usize % 2])
            .unwrap()
    });
    let lapping = under("B3/S23:T30,30", pattern("glider").union(&pattern("block").shift(10, -5)));
    let colliding = under("B3/S23:T30,31", lapping.clone());
    for board in boards.chain([lapping, colliding]) {
        let (found, repeats) = (settle(&board), on(Engine::Dense, &board).identify(Some(20_000)).unwrap());
        assert_eq!(found.lifespan, repeats.generation, "{board}");
        assert_eq!(found.population, found.census.iter().map(|entry| entry.population).sum::<u64>());
    }
}

#[test]
fn a_vast_board_settles_and_cells_beyond_reach_are_an_error() {
    assert_eq!(settle(&under("B3/S23:P20000,20000", pattern("glider").shift(-1, -1))).lifespan, 39_995);
    let mut far_apart = Universe::new(pattern("block").union(&pattern("block").shift(1 << 62, 0)));
    assert_eq!(far_apart.settle(None).unwrap_err().kind(), lifeplane::ErrorKind::OutOfRange);
}

#[test]
fn other_rules_settle() {
    for rule in ["B36/S23", "B3678/S34678", "B36/S125", "B3/S12345:T20,20"] {
        let soup = under(rule, Pattern::soup(16, 16, 0.5, 5).unwrap().shift(-8, -8));
        let found = settle(&soup);
        assert_eq!(
            after(&soup, found.lifespan.to_u64().unwrap()).population(),
            found.census.iter().map(|entry| entry.population).sum::<u64>()
        );
    }
}

#[test]
fn a_thousand_censuses_add_up_and_hold() {
    for seed in 0..1000 {
        let mut life = Universe::new(Pattern::soup(16, 16, 0.5, seed).unwrap());
        let found = life.settle(None).unwrap().unwrap_or_else(|| panic!("seed {seed}"));
        assert_eq!(
            life.population(),
            found.census.iter().map(|entry| entry.population).sum::<u64>(),
            "seed {seed}"
        );
        let mut later = on(Engine::HashLife, &life.to_pattern());
        later.advance(1_000_000).unwrap();
        let again = later.settle(None).unwrap().unwrap();
        assert_eq!(
            (&again.lifespan, counts(&again)),
            (&(&found.lifespan + 1_000_000), counts(&found)),
            "seed {seed}"
        );
    }
}
