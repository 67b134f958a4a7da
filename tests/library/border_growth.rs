//! The window grows, moves or changes to the hash set before activity reaches its border, and an array grows
//! to hold every cell.

use std::sync::{Arc, Mutex};

use crate::common::{oracle, orientations, pattern};
use lifeplane::engine::{Sparse, Window};
use lifeplane::{ArrayStep, Edges, ErrorKind, GrownArray, Options, Pattern, Rule, step_growing};

/// Compares the two after each of `strides`, and returns the window.
fn compare(start: &Pattern, strides: impl IntoIterator<Item = u64>) -> Window {
    let mut window = Window::new(start).unwrap();
    let mut sparse = Sparse::new(start).unwrap();
    for generations in strides {
        window.advance(generations).unwrap();
        sparse.advance(generations).unwrap();
        assert_eq!(window.to_pattern(), sparse.to_pattern(), "generation {}", sparse.generation());
    }
    window
}

#[test]
fn ships_cross_every_edge_and_corner_at_every_phase_and_offset() {
    for (name, generations) in [("glider", 150), ("lwss", 80)] {
        for ship in orientations(&pattern(name)) {
            for ship in (0..4).map(|phase| oracle(&ship, phase)) {
                let bounds = ship.bounds().unwrap();
                let later = oracle(&ship, 4).bounds().unwrap();
                let x = bounds.x.to_i64().unwrap();
                let y = bounds.y.to_i64().unwrap();
                let dx = (later.x - x).to_i64().unwrap().signum();
                let dy = (later.y - y).to_i64().unwrap().signum();
                // A block behind the ship sets the window's size, so the ship meets the border at each bit of a word.
                for offset in 10..74 {
                    let start = ship.union(&pattern("block").shift(x - dx * offset, y - dy * offset));
                    let first = Window::new(&start).unwrap().rect();
                    assert_ne!(compare(&start, [generations]).rect(), first);
                }
            }
        }
    }
}

#[test]
fn growth_at_light_speed_stays_inside_and_is_amortised() {
    let seeds = pattern("x = 2, y = 2, rule = B2/S\n2o$2o!");
    assert!(compare(&seeds, [1; 100]).times_grown() >= 2);
    let mut window = compare(&seeds, [201]);
    assert_eq!(window.population(), 17_652);
    window.advance(800).unwrap();
    assert!(window.times_grown() <= 16, "grew {} times", window.times_grown());
    assert_eq!(window.bounds().unwrap().width, 2004);
}

#[test]
fn one_glider_keeps_a_small_window() {
    let mut window = Window::new(&pattern("glider")).unwrap();
    window.advance(100_000).unwrap();
    assert_eq!(window.to_pattern(), pattern("glider").shift(25_000, 25_000));
    let rect = window.rect().unwrap();
    assert!(rect.width < 100 && rect.height < 100 && window.times_grown() == 0);
}

#[test]
fn ships_that_part_go_to_the_hash_set_and_ships_that_meet_come_back() {
    let glider = pattern("glider");
    let opposite = glider.rotate_clockwise().rotate_clockwise();
    let parting = compare(&glider.union(&opposite.shift(-9, -9)), [100, 1000, 10_000]);
    assert_eq!(parting.rect(), None);

    let meeting = glider.union(&opposite.shift(1020, 1000));
    assert_eq!(Window::new(&meeting).unwrap().rect(), None);
    assert!(compare(&meeting, [1000, 1050]).rect().is_some());
}

#[test]
fn the_window_shrinks_when_cells_die() {
    let start = pattern("diehard").union(&Pattern::soup(100, 100, 1.0, 0).unwrap().shift(300, 300));
    let wide = Window::new(&start).unwrap().rect().unwrap();
    let mut window = compare(&start, [3]);
    for (x, y) in window.to_pattern().cells().unwrap().filter(|cell| cell.0 > 100) {
        window.set(x, y, false).unwrap();
    }
    window.advance(1).unwrap();
    assert!(window.rect().unwrap().width * 4 < wide.width);
}

#[test]
fn a_cell_can_be_set_beyond_the_window() {
    let mut window = compare(&pattern("block"), [1]);
    (0..3).for_each(|x| window.set(1 << 40 | x, -5, true).unwrap());
    window.advance(1).unwrap();
    assert!(window.get(1 << 40 | 1, -6) && window.population() == 7);
}

#[test]
fn ships_meet_the_edges_of_tubes_and_vast_grids() {
    for (edges, width, height) in
        [(Edges::Wrap, 0, 20), (Edges::Wrap, 150, 0), (Edges::Dead, 0, 100), (Edges::Wrap, 200, 300)]
    {
        for ship in orientations(&pattern("glider")) {
            compare(&ship.with_rule(Rule::LIFE.with_grid(edges, width, height).unwrap()), [100; 8]);
        }
    }
    for edges in [Edges::Wrap, Edges::Dead] {
        let rule = Rule::LIFE.with_grid(edges, 2_000_000_000, 2_000_000_000).unwrap();
        compare(&pattern("glider").shift(999_999_900, 999_999_890).with_rule(rule), [100; 10]);
    }
}

#[test]
fn the_end_of_i64_is_an_error_with_a_true_generation_in_hand() {
    let start = pattern("glider").shift(i64::MAX - 200, 0);
    let mut window = Window::new(&start).unwrap();
    let mut sparse = Sparse::new(&start).unwrap();
    assert_eq!(window.advance(1000).unwrap_err().kind(), ErrorKind::OutOfRange);
    assert_eq!(sparse.advance(1000).unwrap_err().kind(), ErrorKind::OutOfRange);
    let reached = sparse.generation().to_u64().unwrap();
    assert!(reached > 780 && window.generation() == reached);
    assert_eq!(window.to_pattern(), oracle(&pattern("glider"), reached).shift(i64::MAX - 200, 0));
}

/// The live cells of a grown array, where they lie on the plane.
fn placed(grown: &GrownArray<u8>) -> Pattern {
    Pattern::from_rows(&grown.rows()).unwrap().shift(grown.left, grown.top)
}

fn r_pentomino_in_10_by_10() -> Vec<Vec<u8>> {
    let cells = pattern("b2o$2o$bo!").shift(4, 4);
    (0..10).map(|y| (0..10).map(|x| cells.get(x, y).into()).collect()).collect()
}

#[test]
fn an_array_grows_on_the_sides_that_a_ship_crosses() {
    for ship in ["glider", "lwss"].into_iter().flat_map(|name| orientations(&pattern(name))) {
        let board = ship.to_rows::<u8>().unwrap();
        let start = Pattern::from_rows(&board).unwrap();
        for generations in [0, 1, 2, 3, 130, 263] {
            let grown = step_growing(&board, generations).unwrap();
            let wanted = oracle(&start, generations);
            assert_eq!(placed(&grown), wanted);
            let covered = wanted.bounds().unwrap().union(&start.bounds().unwrap());
            assert!(covered.x == grown.left && covered.width == grown.width as u64);
            assert!(covered.y == grown.top && covered.height == grown.height as u64);
        }
    }
}

#[test]
fn a_fixed_array_tells_of_the_cells_that_a_growing_one_keeps() {
    let mut board = r_pentomino_in_10_by_10();
    let grown = step_growing(&board, 100).unwrap();
    assert_eq!(placed(&grown), oracle(&Pattern::from_rows(&board).unwrap(), 100));
    assert_eq!(placed(&grown).population(), 121);

    let warnings = Arc::new(Mutex::new(Vec::new()));
    let noted = warnings.clone();
    let step =
        ArrayStep::new().edges(Edges::Grow).on_cells_outside(move |cells| noted.lock().unwrap().push(cells));
    step.apply(&mut board.clone()).unwrap();
    step.generations(100).apply(&mut board).unwrap();
    assert_eq!(board.concat().iter().sum::<u8>(), 23);
    assert_eq!(*warnings.lock().unwrap(), [121 - 23]);
}

#[test]
fn growing_step_by_step_keeps_up_with_light_speed() {
    let start = pattern("x = 2, y = 2, rule = B2/S\n2o$2o!");
    let step = ArrayStep::new().rule(start.rule());
    let mut rows = start.to_rows::<u8>().unwrap();
    for _ in 0..70 {
        let grown = step.apply_growing(&rows).unwrap();
        assert_eq!((grown.left, grown.top), (-1, -1));
        rows = grown.rows().into_iter().map(<[u8]>::to_vec).collect();
    }
    assert_eq!(rows, oracle(&start, 70).to_rows::<u8>().unwrap());
}

#[test]
fn an_array_that_would_grow_too_large_points_to_the_universe() {
    let board = r_pentomino_in_10_by_10();
    let limited = ArrayStep::new().generations(10_000).options(Options::new().memory(8 << 20));
    for (outcome, kind) in [
        (step_growing(&board, 1 << 60), ErrorKind::TooLarge),
        (limited.apply_growing(&board), ErrorKind::OutOfMemory),
    ] {
        let error = outcome.unwrap_err();
        assert!(error.kind() == kind && error.message().contains("Universe"), "{error}");
    }
}

#[test]
fn only_a_sound_array_on_the_plane_grows() {
    assert_eq!(step_growing(&[[0u8; 0]; 2], 5).unwrap().rows(), [[0u8; 0]; 2]);
    assert_eq!(step_growing(&[[1u8, 0]], 5).unwrap().rows(), [[0, 0]]);
    assert!(step_growing(&[vec![1, 1], vec![1]], 1).is_err() && step_growing(&[[1, 2]], 1).is_err());
    assert!(ArrayStep::new().edges(Edges::Wrap).apply_growing(&[[1]]).is_err());
    assert!(ArrayStep::new().rule("Life:T1,1".parse().unwrap()).apply_growing(&[[1]]).is_err());
}
