//! Rewinding, against running the result forward on the hash set.

use crate::common::{in_rule, oracle, pattern, ships_in_other_rules};
use lifeplane::{Count, ErrorKind, Pattern};

fn assert_rewinds(board: &Pattern, generations: u64) {
    let earlier = board.rewind(generations).unwrap_or_else(|error| panic!("{board:?}: {error}"));
    assert_eq!(oracle(&earlier, generations), *board, "{generations}");
}

fn refusal(board: &Pattern, generations: u64) -> String {
    let error = board.rewind(generations).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidInput);
    error.to_string()
}

#[test]
fn every_phase_of_an_object_goes_back() {
    let names = ["block", "lwss", "pentadecathlon", "queen-bee-shuttle", "copperhead", "schick-engine"];
    for start in names.map(pattern).into_iter().chain(ships_in_other_rules()) {
        for phase in 0..16 {
            assert_rewinds(&oracle(&start, phase), 7);
        }
    }
}

#[test]
fn a_collision_goes_back_from_just_before_it_happens() {
    for target in ["glider", "blinker", "pentadecathlon", "queen-bee-shuttle", "copperhead"] {
        for collision in pattern("glider").collisions(&pattern(target)).unwrap().iter().step_by(23) {
            assert_rewinds(collision, 61);
        }
    }
}

#[test]
fn a_tight_synthesis_goes_back() {
    for synthesis in ["bo$o$3o$4b3o$4bo$5bo!", "obo$b2o$bo2$b2o$b2o!"] {
        assert_rewinds(&pattern(synthesis), 40);
    }
}

#[test]
fn an_oscillator_with_gliders_inside_goes_back_through_its_phases() {
    let gun = pattern("gosper-gun");
    let eater = pattern("2o$obo$2bo$2b2o!");
    let short = (&gun | eater.shift(40, 26)).advance(600).unwrap();
    let long = (&gun | eater.shift(140, 126)).advance(600).unwrap();
    assert_rewinds(&(short | pattern("glider").shift(-50, 50)), 100);
    assert_rewinds(&long, 100);
}

#[test]
fn objects_go_back_by_any_number_and_from_any_distance() {
    let synthesis =
        pattern("glider") | pattern("glider").flip_horizontal().shift(12, 3) | pattern("pulsar").shift(0, 30);
    let far = Count::power_of_two(100) + 3;
    let earlier = synthesis.rewind(&far).unwrap();
    assert_eq!(earlier.advance(&far).unwrap(), synthesis);
    assert_eq!(earlier.rewind(5).unwrap(), synthesis.rewind(far + 5).unwrap());
}

#[test]
fn the_generation_goes_back_too_but_not_below_zero() {
    let glider = pattern("glider").with_generation(10);
    assert_eq!([4, 15].map(|back| glider.rewind(back).unwrap().generation()), [6, 0]);
    assert_eq!(in_rule("xq4_27", "B012567/S345").rewind(3).unwrap().generation(), 1);
    assert_eq!(pattern("acorn").rewind(0).unwrap(), pattern("acorn"));
    assert!(Pattern::new().rewind(9).unwrap().is_empty());
}

#[test]
fn a_ship_goes_back_round_a_bounded_grid_but_not_through_a_wall() {
    for grid in ["T16,12", "T16+5,12", "T16,0", "K16*,12"] {
        for generation in (0..60).step_by(7) {
            assert_rewinds(&in_rule("glider", &format!("B3/S23:{grid}")).advance(generation).unwrap(), 101);
        }
    }
    for grid in ["C20,20", "S20"] {
        let glider = in_rule("glider", &format!("B3/S23:{grid}"));
        assert_rewinds(&glider, 9);
        assert!(glider.rewind(1 << 50).is_err());
    }
    let walled = in_rule("glider", "B3/S23:P30,30");
    assert_rewinds(&walled, 20);
    assert!(refusal(&walled, 200).contains("the glider at (0, 0)"));
}

#[test]
fn a_refusal_names_the_object() {
    let bystanders = pattern("glider").shift(-70, 0) | pattern("beehive").shift(9, -40);
    assert!(refusal(&(&bystanders | pattern("r-pentomino").shift(5, 7)), 1).contains("the cells at (5, 7)"));
    let past_a_block = bystanders | pattern("block") | pattern("glider").shift(20, 20);
    assert_rewinds(&past_a_block, 40);
    let message = refusal(&past_a_block, 200);
    assert!(
        message.contains("the glider at (20, 20)") && message.contains("the block at (0, 0)"),
        "{message}"
    );
}
