//! Listing the ships on a board, with their lanes and timings.

use crate::common::{oracle, orientations, pattern, ships_in_other_rules};
use lifeplane::{Coord, Count, ErrorKind, Options, Pattern, Ship, Universe};

fn rebuilt(ships: &[Ship]) -> Pattern {
    let placed = |ship: &Ship| pattern(&ship.rle).move_to(&ship.bounds.x, &ship.bounds.y).unwrap();
    assert!(ships.iter().all(|ship| ship.pattern() == placed(ship)));
    ships.iter().fold(Pattern::new(), |all, ship| all | ship.pattern())
}

fn numbers(ships: &[Ship]) -> Vec<(&str, Option<&str>, &Coord, &Coord)> {
    ships.iter().map(|ship| (&*ship.apgcode, ship.motion.direction(), &ship.lane, &ship.timing)).collect()
}

fn only_ship(board: &Pattern) -> Ship {
    let [ship] = board.ships().unwrap().try_into().unwrap_or_else(|_| panic!("{board:?}"));
    ship
}

#[test]
fn a_gliders_lane_is_that_of_its_leading_cell() {
    for (cells, (x, y), direction, lane) in [
        ("bo$2bo$3o!", (2, 2), "SE", 7 - 3),
        ("3o$o$bo!", (0, 0), "NW", 7 - 3),
        ("3o$2bo$bo!", (2, 0), "NE", 7 + 3),
        ("bo$o$3o!", (0, 2), "SW", 7 + 3),
    ] {
        let glider = only_ship(&pattern(cells).shift(7 - x, 3 - y));
        assert_eq!((glider.motion.direction(), glider.lane), (Some(direction), lane.into()));
    }
}

#[test]
fn an_orthogonal_lane_is_the_ships_axis() {
    let west = pattern("lwss").shift(0, 10);
    let swept = (0..4).fold(Pattern::new(), |swept, time| swept | west.advance(time).unwrap());
    let axis = swept.bounds().unwrap().center().1;
    for ship in [west.clone(), west.flip_horizontal(), west.rotate_counterclockwise()] {
        assert_eq!(only_ship(&ship).lane, axis);
    }
}

#[test]
fn the_timing_is_when_a_ship_first_reaches_the_axis() {
    for ship in
        ["glider", "lwss", "weekender", "sir-robin"].iter().flat_map(|name| orientations(&pattern(name)))
    {
        let motion = only_ship(&ship).motion;
        let start = ship.shift(-90 * motion.dx, -90 * motion.dy);
        let has_arrived = |generation: u64| {
            let mut cells = start.advance(generation).unwrap().cells().unwrap();
            cells.any(|(x, y)| if motion.dy == 0 { x * motion.dx >= 0 } else { y * motion.dy >= 0 })
        };
        let timing = only_ship(&start).timing.to_i64().unwrap() as u64;
        assert!(has_arrived(timing) && !(timing - 8..timing).any(has_arrived), "{ship:?}");
    }
}

#[test]
fn every_ship_is_found_whole_and_keeps_its_numbers_in_every_phase() {
    let names =
        ["glider", "hwss", "loafer", "copperhead", "schick-engine", "ecologist", "2-engine-cordership"];
    for start in names.map(pattern).into_iter().chain(ships_in_other_rules()) {
        let first = [only_ship(&start)];
        assert_eq!(Some(&first[0].apgcode), start.apgcode().unwrap().as_ref());
        for generation in 1..=first[0].motion.period + 1 {
            let later = oracle(&start, generation);
            let ships = later.ships().unwrap();
            assert_eq!(numbers(&ships), numbers(&first), "{start:?} at {generation}");
            assert_eq!(rebuilt(&ships), later);
        }
    }
}

#[test]
fn ships_are_told_from_ash_and_reactions_at_any_distance() {
    let start = pattern("r-pentomino");
    assert_eq!(start.advance(300).unwrap().ships().unwrap().len(), 5);
    let settled = start.advance(1103).unwrap().ships().unwrap();
    let far = start.advance(Count::power_of_two(200)).unwrap();
    let ships = far.ships().unwrap();
    assert_eq!((ships.len(), numbers(&ships)), (6, numbers(&settled)));
    assert_eq!((far - rebuilt(&ships)).population(), 116 - 6 * 5);
}

#[test]
fn ships_that_share_neighbours_are_listed_if_they_leave_each_other_alone() {
    let glider = pattern("glider");
    let tight = &glider | glider.advance(14).unwrap() | glider.advance(28).unwrap();
    assert_eq!(tight.ships().unwrap().len(), 3);
    let loafer = pattern("loafer");
    let across = loafer.bounds().unwrap().height.to_u64().unwrap() as i64 + 3;
    assert_eq!((&loafer | loafer.shift(0, across)).ships().unwrap().len(), 2);
}

#[test]
fn a_ship_is_free_until_the_generation_in_which_it_is_hit() {
    for (ship, target) in [("glider", "glider"), ("glider", "boat"), ("lwss", "block")] {
        let target = pattern(target);
        for start in pattern(ship).collisions(&target).unwrap() {
            let ship = &start - &target;
            for generation in 0.. {
                let [board, ship, target] = [&start, &ship, &target].map(|cells| oracle(cells, generation));
                let touches = (0..9).any(|i| !(ship.shift(i % 3 - 1, i / 3 - 1) & &target).is_empty());
                let is_free = !touches && oracle(&board, 1) == oracle(&ship, 1) | oracle(&target, 1);
                let is_listed = board.ships().unwrap().iter().any(|found| found.pattern() == ship);
                assert_eq!(is_listed, is_free, "{board:?}");
                if !is_free {
                    break;
                }
            }
        }
    }
}

#[test]
fn a_large_ship_is_told_from_a_bystander() {
    for ship in ["copperhead", "sidecar", "weekender", "schick-engine", "ecologist"].map(pattern) {
        let [alone] = ship.ships().unwrap().try_into().unwrap();
        let swept = (0..32).fold(Pattern::new(), |swept, time| swept | oracle(&ship, time)).bounds().unwrap();
        let block = if alone.motion.dx == 0 {
            pattern("block").move_to(swept.x - 4, &alone.bounds.y)
        } else {
            pattern("block").move_to(&alone.bounds.x, swept.y - 4)
        };
        assert_eq!((ship | block.unwrap()).ships().unwrap(), [alone]);
    }
}

#[test]
fn the_gliders_between_a_gun_and_an_eater_are_listed() {
    let eaten = (pattern("gosper-gun") | pattern("2o$obo$2bo$2b2o!").shift(40, 26)).advance(300).unwrap();
    assert_eq!(eaten.find(&pattern("glider")).unwrap().count(), eaten.ships().unwrap().len() as u64);
    assert!(!eaten.ships().unwrap().is_empty());
}

#[test]
fn a_ship_is_listed_across_the_edge_of_a_torus_but_not_against_a_wall() {
    let on = |grid: &str| pattern("glider").with_rule(format!("B3/S23:{grid}").parse().unwrap());
    for generation in 0..70 {
        let board = on("T16,12").advance(generation).unwrap();
        assert_eq!(only_ship(&board).pattern(), board, "{generation}");
    }
    for grid in ["P16,12", "K16*,12"] {
        assert_eq!(on(grid).ships().unwrap().len(), 1);
        assert_eq!(on(grid).shift(0, 3).ships().unwrap().len(), 0);
    }
    assert_eq!(only_ship(&on("T16,0").move_to(0, Count::power_of_two(80)).unwrap()).bounds.x, 0);
}

#[test]
fn a_list_of_ships_keeps_to_the_memory_limit() {
    let fleet = (3..18).fold(pattern("glider"), |fleet, level| &fleet | fleet.shift(1 << level, 0));
    let life = Universe::with_options(fleet, Options::new().memory(4 << 20)).unwrap();
    assert_eq!(life.ships().unwrap_err().kind(), ErrorKind::OutOfMemory);
}
