//! Checks every engine, on every instruction set that the processor has, against the hash set, and the
//! hash set against the textbook stepper.

use std::time::{Duration, Instant};

use hashbrown::HashSet;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::error::Result;
use crate::kernel::{GenerationSpan, InstructionSet, Kernel, SlicedStack};
use crate::pattern::Pattern;
use crate::pattern::tree::Tree;
use crate::rule::{Cell, Edges, Grid, Rule};
use crate::system::Workers;

/// Runs so many cases of a property, from a fixed seed, so that every run tests the same ones.
pub(crate) fn config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// Life, and random counting, isotropic and MAP rules in every neighbourhood. About half of those have B0.
fn rules() -> impl Strategy<Value = Rule> {
    let counting = |most: u32, suffix: &'static str| {
        let list = move || {
            prop::sample::subsequence(
                (0..=most).map(|n| n.to_string()).collect::<Vec<_>>(),
                0..=most as usize,
            )
        };
        (list(), list()).prop_map(move |(b, s)| format!("B{}/S{}{suffix}", b.concat(), s.concat()))
    };
    let list = "0?(1[ce])?(2-?[aceikn]{1,3})?(3-?[aceijknqry]{1,4})?(4-?[aceijknqrtwyz]{1,5})?(5[aceijknqry]{0,3})?6?(7e)?8?";
    let isotropic = (list, list).prop_map(|(b, s)| format!("B{b}/S{s}"));
    let map = "MAP([A-Za-z0-9+/]{86}|[A-Za-z0-9+/]{22}|[A-Za-z0-9+/]{6})";
    let texts = prop_oneof![2 => "Life", 2 => counting(8, ""), 1 => counting(6, "H"), 1 => counting(4, "V"), 2 => isotropic, 2 => map];
    texts.prop_map(|text| text.parse().unwrap())
}

/// The suffixes of finite grids, with `w`, `h` and `s` for the width, the height and the shift.
const GRID_FORMS: [&str; 11] =
    ["Pw,h", "Tw,h", "Tw,h", "Tws,h", "Tw,hs", "Kw*,h", "Kw,h*", "Kw*s,h", "Kw,h*s", "Cw,h", "Sh"];

fn grid_of(form: &str, width: u32, height: u32, shift: i32) -> Grid {
    let sized = form.replace('w', &width.to_string()).replace('h', &height.to_string());
    sized.replace('s', &format!("{shift:+}")).parse().unwrap()
}

/// A finite grid of every topology.
fn grids(
    widths: impl Strategy<Value = u32>,
    heights: impl Strategy<Value = u32>,
) -> impl Strategy<Value = Grid> {
    (prop::sample::select(GRID_FORMS.to_vec()), widths, heights, -9i32..9)
        .prop_map(|(form, width, height, shift)| grid_of(form, width, height, shift))
}

/// A soup in the top-left corner of `grid`, as large as the grid but at most `most` cells a side.
fn soup_on(grid: Grid, rule: Rule, most: u32, seed: u64) -> Pattern {
    let (width, height) = grid.size();
    let (x, y) = grid.corner();
    Pattern::soup(width.min(most), height.min(most), 0.35, seed)
        .unwrap()
        .shift(x, y)
        .with_rule(rule.on_grid(grid))
}

/// One setup for each instruction set that the processor has.
fn setups(rule: Rule, threads: usize) -> impl Iterator<Item = Setup> {
    let workers = Workers::exactly(threads);
    InstructionSet::available().map(move |instruction_set| Setup {
        rule,
        kernel: Kernel::new(rule, instruction_set),
        workers,
        memory: 1 << 30,
    })
}

pub(super) fn advance(stepper: &mut dyn Stepper, generations: u64) -> Result<()> {
    run_with_pauses(stepper, Countdown::new(&0.into(), generations.into()))
}

pub(super) fn run_with_pauses(stepper: &mut dyn Stepper, mut countdown: Countdown) -> Result<()> {
    while !countdown.is_done() {
        // The deadline is so near that most steps are paused and taken up again.
        stepper.run(&mut countdown, Instant::now() + Duration::from_micros(200))?;
    }
    Ok(())
}

pub(super) fn assert_agrees(board: &dyn Stepper, oracle: &Sparse) {
    assert_eq!(Pattern::from_tree(board.tree()), Pattern::from_tree(oracle.tree()), "{}", board.engine());
    assert_eq!((board.live_cells(), board.bounding_box()), (oracle.live_cells(), oracle.bounding_box()));
}

/// Plays the same moves on each board and on the hash set, and checks that they agree after each.
///
/// A move is a number of generations to run, and then a cell to flip.
pub(super) fn play(mut boards: Vec<Box<dyn Stepper>>, start: &Pattern, moves: &[(u64, Cell)]) {
    let mut oracle = Sparse::new(start).unwrap();
    for &(generations, cell) in moves {
        let countdown = Countdown::new(&oracle.generation(), generations.into());
        oracle.advance(generations).unwrap();
        let cell = start.rule().grid().locate(cell).unwrap_or((0, 0));
        for board in &mut boards {
            run_with_pauses(&mut **board, countdown.clone()).unwrap();
            assert_agrees(&**board, &oracle);
            assert_eq!(board.is_alive(cell), oracle.is_alive(cell));
            board.edit(cell, !oracle.is_alive(cell)).unwrap();
        }
        oracle.edit(cell, !oracle.is_alive(cell)).unwrap();
    }
}

fn by_hash_set(start: &Pattern, generations: u64) -> Pattern {
    let mut oracle = Sparse::new(start).unwrap();
    oracle.advance(generations).unwrap();
    oracle.to_pattern()
}

/// The cells of a finite grid in reading order, packed in lines of `length` that each begin a new word.
fn packed_lines(board: &Pattern, length: usize) -> Vec<u64> {
    let cells = board.to_rows::<bool>().unwrap().concat();
    let words = cells.chunks(length).flat_map(|line| line.chunks(64));
    words.map(|cells| cells.iter().rev().fold(0, |word, &cell| word << 1 | u64::from(cell))).collect()
}

fn plane_engines(tree: &Tree, setup: &Setup) -> [Box<dyn Stepper>; 4] {
    [
        Box::new(Window::from_tree(tree, setup).unwrap()),
        Box::new(Tiles::from_tree(tree, setup).unwrap()),
        Box::new(HashLife::from_tree(tree, setup).unwrap()),
        Box::new(Flight::from_tree(tree, false, setup).unwrap()),
    ]
}

fn moves(most: u64) -> impl Strategy<Value = Vec<(u64, Cell)>> {
    prop::collection::vec((0..most, (-70i64..70, -70i64..70)), 1..6)
}

proptest! {
    #![proptest_config(config(32))]

    #[test]
    fn plane_engines_agree(rule in rules(), size in (1u32..70, 1u32..70), at in (-70i64..9, -70i64..9), seed: u64, moves in moves(24)) {
        let start = Pattern::soup(size.0, size.1, 0.35, seed).unwrap().shift(at.0, at.1).with_rule(rule);
        play(setups(rule, 1).flat_map(|setup| plane_engines(&start.tree, &setup)).collect(), &start, &moves);
    }

    #[test]
    fn sleeping_tiles_wake_when_the_round_length_or_a_cell_changes(rule in prop_oneof![3 => "Life", 1 => "B01245/S0125"], seed: u64, moves in prop::collection::vec((prop_oneof![1u64..10, 100u64..300], (-9i64..30, -9i64..30)), 12)) {
        let start = Pattern::soup(12, 12, 0.4, seed).unwrap().with_rule(rule.parse().unwrap());
        play(plane_engines(&start.tree, &Setup::new(start.rule(), 1, None)).into(), &start, &moves);
    }

    #[test]
    fn rows_that_are_skipped_as_still_wake_in_time(
        rule in prop_oneof!["B3/S2-i34q", "B2ein3cijn4cnrwy5cnq6e/S1c2-ai3acny4anqy5c6ek8"],
        seed: u64,
        moves in moves(40),
    ) {
        // A flat, thin soup leaves rows still in the blocks of all the lanes at once.
        let start = Pattern::soup(300, 14, 0.2, seed).unwrap().with_rule(rule.parse().unwrap());
        let engines = setups(start.rule(), 1).flat_map(|setup| plane_engines(&start.tree, &setup));
        play(engines.collect(), &start, &moves);
    }

    #[test]
    fn bounded_engines_agree(
        rule in rules(),
        grid in grids(prop_oneof![1u32..5, 60u32..70, 126u32..132, 1u32..400], prop_oneof![1u32..20, 1u32..90]),
        seed: u64,
        moves in moves(9),
    ) {
        let start = soup_on(grid, rule, 400, seed);
        let engines = |setup: Setup| -> [Box<dyn Stepper>; 2] {
            [Box::new(Dense::from_tree(&start.tree, &setup).unwrap()), Box::new(Window::from_tree(&start.tree, &setup).unwrap())]
        };
        play(setups(start.rule(), 1).flat_map(engines).collect(), &start, &moves);
    }

    #[test]
    fn a_dense_board_loads_and_stores_packed_rows(
        rule in rules(),
        grid in grids(prop_oneof![1u32..5, 62u32..66, 1u32..700], 1u32..20),
        seed: u64,
    ) {
        let starts = [seed, !seed].map(|seed| soup_on(grid, rule, 700, seed));
        let width = grid.size().0 as usize;
        for setup in setups(starts[0].rule(), 1) {
            let mut dense = Dense::empty(&setup).unwrap();
            for start in &starts {
                let mut rows = packed_lines(start, width);
                dense.load_rows(&rows);
                advance(&mut dense, 3).unwrap();
                dense.store_rows(&mut rows);
                prop_assert_eq!(rows, packed_lines(&by_hash_set(start, 3), width));
            }
        }
    }

    #[test]
    fn sliced_stacks_agree(rule in rules(), grid in grids(1u32..14, 1u32..14), seed: u64, generations in 0u32..6) {
        // The stack repeats a few boards, whose number is prime so that each meets many bits and lanes.
        let starts = [0, 1, 2, 3, 4, 5, 6].map(|i| soup_on(grid, rule, 14, seed ^ i));
        let area = (grid.size().0 * grid.size().1) as usize;
        let before = starts.each_ref().map(|start| packed_lines(start, area));
        let after = starts.each_ref().map(|start| packed_lines(&by_hash_set(start, generations.into()), area));
        for Setup { kernel, .. } in setups(rule, 1) {
            let mut stack = SlicedStack::new(&kernel, grid);
            for boards in [SlicedStack::capacity(&kernel), 9] {
                let stacked = |lines: &[Vec<u64>]| -> Vec<u64> { lines.iter().cycle().take(boards).flatten().copied().collect() };
                let mut packed = stacked(&before);
                stack.load(&packed, before[0].len());
                stack.advance(GenerationSpan { generations, starts_odd: false });
                stack.store(&mut packed, before[0].len());
                prop_assert!(packed == stacked(&after));
            }
        }
    }

    #[test]
    fn the_window_crosses_the_edges_of_a_large_grid(rule in rules(), grid in grids(150u32..200, 150u32..200), seed: u64, moves in moves(14)) {
        let start = soup_on(grid, rule, 12, seed).shift(seed as i64 & 63, 40);
        play(vec![Box::new(Window::from_tree(&start.tree, &Setup::new(start.rule(), 1, None)).unwrap())], &start, &moves);
    }
}

/// Runs `start` on the hash set in `runs` of so many generations, and compares with the textbook after each.
fn assert_follows_textbook(start: &Pattern, runs: &[u64]) {
    let mut sparse = Sparse::new(start).unwrap();
    let mut expected: HashSet<Cell> = start.cells().unwrap().collect();
    let mut generation = 0;
    for &run in runs {
        sparse.advance(run).unwrap();
        for _ in 0..run {
            expected = textbook::next_generation(&expected, start.rule(), generation % 2 == 1);
            generation += 1;
        }
        assert_eq!(sparse.cells().collect::<HashSet<_>>(), expected, "{} at {generation}", start.rule());
    }
}

/// Also rules with B1, in which a single cell shows every place from which it is seen.
fn rules_and_replicators() -> impl Strategy<Value = Rule> {
    let replicators = prop::sample::select(vec!["B1357/S1357", "B1/S", "B1e/S0", "B135/S135H"]);
    prop_oneof![3 => rules(), 1 => replicators.prop_map(|text| text.parse().unwrap())]
}

/// A coordinate near the origin, anywhere, or near an end of `i64`, with room for a small soup to grow.
fn coordinates() -> impl Strategy<Value = i64> {
    let least = i64::MIN + 20;
    let most = i64::MAX - 40;
    prop_oneof![-20i64..9, least..most, least..least + 9, most - 9..most]
}

fn runs() -> impl Strategy<Value = Vec<u64>> {
    prop::collection::vec(1u64..4, 1..4)
}

proptest! {
    #![proptest_config(config(256))]

    #[test]
    fn the_hash_set_follows_the_textbook_on_the_plane(
        rule in rules_and_replicators(),
        size in (1u32..16, 1u32..16),
        at in (coordinates(), coordinates()),
        seed: u64,
        runs in runs(),
    ) {
        let soup = Pattern::soup(size.0, size.1, 0.35, seed).unwrap();
        assert_follows_textbook(&soup.shift(at.0, at.1).with_rule(rule), &runs);
    }

    #[test]
    fn the_hash_set_follows_the_textbook_on_finite_grids(
        rule in rules_and_replicators(),
        grid in grids(prop_oneof![1u32..4, 1u32..27], prop_oneof![1u32..4, 1u32..27]),
        most in prop_oneof![2u32..6, Just(27)],
        seed: u64,
        runs in runs(),
    ) {
        assert_follows_textbook(&soup_on(grid, rule, most, seed), &runs);
    }

    #[test]
    fn the_hash_set_follows_the_textbook_on_tubes_and_strips(
        rule in rules_and_replicators(),
        form in prop::sample::select(vec!["Tn,0", "T0,n", "Pn,0", "P0,n"]),
        side in prop_oneof![1u32..4, 1u32..16],
        along in coordinates(),
        seed: u64,
        runs in runs(),
    ) {
        let grid: Grid = form.replace('n', &side.to_string()).parse().unwrap();
        let (left, top) = grid.corner();
        let soup = match grid.size() {
            (0, _) => Pattern::soup(12, side, 0.35, seed).unwrap().shift(along, top),
            _ => Pattern::soup(side, 12, 0.35, seed).unwrap().shift(left, along),
        };
        assert_follows_textbook(&soup.with_rule(rule.on_grid(grid)), &runs);
    }
}

#[test]
fn the_hash_set_shows_a_lone_cell_to_all_its_neighbours_on_every_small_grid() {
    // A cell is alive next if it sees an odd number of live cells, so each sighting counts.
    let parity: Rule = "B1357/S02468".parse().unwrap();
    let sizes = (1..=4).flat_map(|width| (1..=4).map(move |height| (width, height)));
    for (width, height) in sizes {
        let grids = GRID_FORMS.map(|form| [-1, 1, 2].map(|shift| grid_of(form, width, height, shift)));
        for grid in grids.into_iter().flatten().collect::<HashSet<_>>() {
            let cells = (-2..2).flat_map(|x| (-2..2).map(move |y| (x, y)));
            for cell in cells.filter(|&cell| grid.contains(cell)) {
                assert_follows_textbook(&Pattern::from_cells([cell]).with_rule(parity.on_grid(grid)), &[1]);
            }
        }
    }
}

/// Small soups along the edges, and across the boundaries of lanes and slabs, of a large and mostly empty
/// board.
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
    for (width, height, threads) in
        [(40, 4100, 1), (70, 4100, 1), (1030, 2051, 2), (4200, 777, 3), (1024, 1024, 2)]
    {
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
    let at_first = tiles.estimated_leaves();
    advance(&mut tiles, 100_000).unwrap();
    // The last round of that may have been a short one, which wakes the blinkers.
    advance(&mut tiles, 48).unwrap();
    assert!(tiles.awake_area() <= 9.0 * 48.0 * 48.0 && tiles.estimated_leaves() <= 2.0 * at_first);
    for _ in 0..10 {
        advance(&mut tiles, 1).unwrap();
    }
    assert!(tiles.awake_area() <= 9.0 * 48.0 * 48.0, "blinkers sleep in single steps too");
}
