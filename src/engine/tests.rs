//! Every engine, on every vector level, against the hash set.

use std::time::{Duration, Instant};

use num_bigint::BigUint;
use num_traits::Zero;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::error::Result;
use crate::kernel::{Kernel, Vectors};
use crate::pattern::Pattern;
use crate::pattern::tree::Tree;
use crate::rule::{Cell, Edges, Rule};
use crate::system::Workers;

fn config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

fn rules() -> impl Strategy<Value = Rule> {
    let digits = |bits: u16| (0..9).filter(|n| bits >> n & 1 == 1).map(|n| n.to_string()).collect::<String>();
    let any = (0u16..256, 0u16..512).prop_map(move |(b, s)| format!("B{}/S{}", digits(b << 1), digits(s)));
    prop_oneof![Just(Rule::LIFE), any.prop_map(|rule| rule.parse().unwrap())]
}

fn setups(rule: Rule, threads: usize) -> impl Iterator<Item = Setup> {
    let workers = Workers::exactly(threads);
    Vectors::available().map(move |vectors| Setup {
        rule,
        kernel: Kernel::new(rule, vectors),
        workers,
        memory: 1 << 30,
    })
}

fn advance(stepper: &mut dyn Stepper, generations: u64) -> Result<()> {
    let mut remaining = BigUint::from(generations);
    while !remaining.is_zero() {
        // So short that most steps are paused and taken up again.
        stepper.run(&mut remaining, Instant::now() + Duration::from_micros(200))?;
    }
    Ok(())
}

fn assert_agrees(board: &dyn Stepper, oracle: &Sparse) {
    assert_eq!(Pattern::from_tree(board.tree()), Pattern::from_tree(oracle.tree()), "{}", board.engine());
    assert_eq!((board.live_cells(), board.bounding_box()), (oracle.live_cells(), oracle.bounding_box()));
}

/// Each move is some generations, then a cell to flip.
fn play(mut boards: Vec<Box<dyn Stepper>>, start: &Pattern, moves: &[(u64, Cell)]) {
    let mut oracle = Sparse::new(start).unwrap();
    for &(generations, cell) in moves {
        oracle.advance(generations).unwrap();
        let cell = start.rule().grid().locate(cell).unwrap_or((0, 0));
        for board in &mut boards {
            advance(&mut **board, generations).unwrap();
            assert_agrees(&**board, &oracle);
            assert_eq!(board.is_alive(cell), oracle.is_alive(cell));
            board.edit(cell, !oracle.is_alive(cell)).unwrap();
        }
        oracle.edit(cell, !oracle.is_alive(cell)).unwrap();
    }
}

fn plane_engines(tree: &Tree, setup: &Setup) -> [Box<dyn Stepper>; 3] {
    [
        Box::new(Window::from_tree(tree, setup).unwrap()),
        Box::new(Tiles::from_tree(tree, setup).unwrap()),
        Box::new(HashLife::from_tree(tree, setup).unwrap()),
    ]
}

fn moves(most: u64) -> impl Strategy<Value = Vec<(u64, Cell)>> {
    prop::collection::vec((0..most, (-70i64..70, -70i64..70)), 1..6)
}

proptest! {
    #![proptest_config(config(40))]

    #[test]
    fn plane_engines_agree(rule in rules(), size in (1u32..70, 1u32..70), at in (-70i64..9, -70i64..9), seed: u64, moves in moves(24)) {
        let start = Pattern::soup(size.0, size.1, 0.35, seed).unwrap().shift(at.0, at.1).with_rule(rule);
        play(setups(rule, 1).flat_map(|setup| plane_engines(&start.tree, &setup)).collect(), &start, &moves);
    }

    #[test]
    fn sleepers_wake_when_the_step_or_a_cell_changes(seed: u64, moves in prop::collection::vec((prop_oneof![1u64..10, 100u64..300], (-9i64..30, -9i64..30)), 12)) {
        let start = Pattern::soup(12, 12, 0.4, seed).unwrap();
        play(plane_engines(&start.tree, &Setup::new(Rule::LIFE, 1, None)).into(), &start, &moves);
    }

    #[test]
    fn bounded_engines_agree(
        rule in rules(),
        width in prop_oneof![1u32..5, 60u32..70, 126u32..132, 1u32..400],
        height in prop_oneof![1u32..20, 1u32..90],
        edges in prop_oneof![Just(Edges::Dead), Just(Edges::Wrap)],
        seed: u64,
        moves in moves(9),
    ) {
        let start = Pattern::soup(width, height, 0.35, seed).unwrap().with_rule(rule).with_edges(edges).unwrap();
        let engines = |setup: Setup| -> [Box<dyn Stepper>; 2] {
            [Box::new(Dense::from_tree(&start.tree, &setup).unwrap()), Box::new(Window::from_tree(&start.tree, &setup).unwrap())]
        };
        play(setups(start.rule(), 1).flat_map(engines).collect(), &start, &moves);
    }
}

/// Small soups along the edges, and across the seams of lanes and slabs, of a large and mostly empty board.
fn scattered(width: u32, height: u32, edges: Edges) -> Pattern {
    let rule = Rule::LIFE.with_grid(edges, width, height).unwrap();
    let (left, top) = rule.grid().corner();
    let strips = [(0, 0, 6, height), (0, 0, width, 5), (width - 6, 0, 6, height), (0, height - 5, width, 5)];
    let soup = |(x, y, w, h): (u32, u32, u32, u32)| {
        Pattern::soup(w, h, 0.3, (x + y).into()).unwrap().shift(left + i64::from(x), top + i64::from(y))
    };
    strips.map(soup).iter().fold(Pattern::new().with_rule(rule), |all, soup| all.union(soup))
}

#[test]
fn deep_passes_and_threads_agree_on_large_boards() {
    for (width, height, threads) in [(70, 4100, 1), (1030, 2051, 2), (4200, 777, 3), (1024, 1024, 2)] {
        for edges in [Edges::Dead, Edges::Wrap] {
            let start = scattered(width, height, edges);
            let dense = |setup: Setup| Box::new(Dense::from_tree(&start.tree, &setup).unwrap()) as _;
            play(setups(start.rule(), threads).map(dense).collect(), &start, &[(21, (0, 0)), (3, (5, 5))]);
        }
    }
}

#[test]
fn threaded_tiles_agree() {
    let soup = Pattern::soup(1200, 1200, 0.4, 7).unwrap();
    let mut window = Window::new(&soup).unwrap();
    window.advance(301).unwrap();
    for threads in [2, 3] {
        let mut tiles = Tiles::from_tree(&soup.tree, &setups(Rule::LIFE, threads).next().unwrap()).unwrap();
        advance(&mut tiles, 301).unwrap();
        assert_eq!(Pattern::from_tree(tiles.tree()), window.to_pattern());
    }
}

#[test]
fn tiles_sleep_and_are_freed() {
    let blinkers: Pattern = (0..40).flat_map(|i| (0..3).map(move |x| (-100 * i + x, 500))).collect();
    let start = blinkers.union(&Pattern::named("glider").unwrap());
    let mut tiles = Tiles::from_tree(&start.tree, &Setup::new(Rule::LIFE, 1, None)).unwrap();
    let at_first = tiles.tile_count();
    advance(&mut tiles, 100_000).unwrap();
    assert!(tiles.activity() <= 9 && tiles.tile_count() <= 2 * at_first);
    (0..10).for_each(|_| advance(&mut tiles, 1).unwrap());
    assert!(tiles.activity() <= 9, "blinkers sleep in single steps too");
}

proptest! {
    #![proptest_config(config(6))]

    #[test]
    fn hashlife_is_right_under_a_tiny_memory_limit(seed: u64, generations in 2000u64..6000) {
        let soup = Pattern::soup(150, 150, 0.4, seed).unwrap();
        let mut tiles = Tiles::from_tree(&soup.tree, &Setup::new(Rule::LIFE, 1, None)).unwrap();
        let mut life = HashLife::from_tree(&soup.tree, &Setup::new(Rule::LIFE, 1, Some(600 << 10))).unwrap();
        advance(&mut tiles, generations).unwrap();
        advance(&mut life, generations).unwrap();
        prop_assert!(life.bytes() < 600 << 10);
        prop_assert_eq!(Pattern::from_tree(life.tree()), Pattern::from_tree(tiles.tree()));
    }
}
