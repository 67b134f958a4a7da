//! Stacks of boards, and trajectories.

use std::sync::{Arc, Mutex};

use lifeplane::{ArrayStep, CancelToken, Count, Edges, Engine, ErrorKind, Options, Pattern, Rule};
use proptest::prelude::*;

use crate::common::{oracle, seeded};

fn random_cells(count: usize, seed: u64) -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..count).map(|_| random.u8(0..2)).collect()
}

/// One board's cells after `generations`, by the hash set.
fn by_hash_set(board: &[u8], width: usize, rule: Rule, edges: Edges, generations: u64) -> Vec<u8> {
    let height = board.len() / width;
    let rows: Vec<&[u8]> = board.chunks(width).collect();
    let start = Pattern::from_rows(&rows).unwrap().with_rule(rule).with_edges(edges).unwrap();
    let end = oracle(&start, generations);
    // A bounded grid is centred on the origin.
    let [left, top] = [width, height].map(|side| if edges == Edges::Grow { 0 } else { -(side as i64 / 2) });
    (0..board.len()).map(|i| end.get(left + (i % width) as i64, top + (i / width) as i64).into()).collect()
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn each_board_and_frame_matches_the_hash_set(
        rule in prop::sample::select(&["Life", "tlife", "B2/S34H", "B013568/S01"][..]),
        edges in prop::sample::select(Edges::ALL),
        size in prop_oneof![(1usize..12, 1usize..12), (60usize..70, 1usize..4)],
        boards in prop_oneof![1usize..4, 10usize..20],
        generations in 0u64..8,
        every in 1u64..4,
        seed: u64,
    ) {
        let rule: Rule = rule.parse().unwrap();
        let width = if edges == Edges::Sphere { size.1 } else { size.0 };
        let height = size.1;
        let start = random_cells(boards * width * height, seed);
        let wanted_at = |kept: Vec<u64>| -> Vec<u8> {
            let frames_of = |board| kept.iter().flat_map(move |&age| by_hash_set(board, width, rule, edges, age));
            start.chunks(width * height).flat_map(frames_of).collect()
        };
        let step = ArrayStep::new().rule(rule).edges(edges).generations(generations);

        let mut stepped = start.clone();
        step.apply_stack(&mut stepped, width, height).unwrap();
        prop_assert_eq!(stepped, wanted_at(vec![generations]));
        let frames = step.trajectory(&start, width, height, every).unwrap();
        prop_assert_eq!(frames, wanted_at((0..=generations).step_by(every as usize).collect()));
    }
}

#[test]
fn threads_batches_and_engines_change_nothing() {
    for (boards, width, height) in [(3001, 27, 26), (5, 700, 650), (1, 1500, 1501)] {
        let start = random_cells(boards * width * height, 1);
        let step = ArrayStep::new().edges(Edges::Wrap).generations(5);
        let mut wanted = start.clone();
        let in_universes = step.clone().options(Options::new().engine(Engine::Dense).threads(1));
        in_universes.apply_stack(&mut wanted, width, height).unwrap();

        let mut floats: Vec<f32> = start.iter().map(|&cell| cell.into()).collect();
        step.apply_stack(&mut floats, width, height).unwrap();
        assert!(floats.iter().zip(&wanted).all(|(&float, &cell)| float == f32::from(cell)));
        let frames = step.trajectory(&start, width, height, 5).unwrap();
        assert!(frames.chunks(width * height).skip(1).step_by(2).eq(wanted.chunks(width * height)));
    }
}

#[test]
fn a_far_stack_skips_each_board_s_own_cycles() {
    let boards = [(0..64).map(|i| u8::from([1, 10, 16, 17, 18].contains(&i))).collect(), vec![0; 64]];
    let mut far = boards.concat().repeat(20);
    let mut near = far.clone();
    let step = ArrayStep::new().edges(Edges::Wrap);
    step.clone().generations("32e30".parse::<Count>().unwrap() + 5).apply_stack(&mut far, 8, 8).unwrap();
    step.generations(5).apply_stack(&mut near, 8, 8).unwrap();
    assert!(far == near && far[..64] != boards[0]);
}

#[test]
fn a_bad_cell_is_named_with_its_board_and_nothing_changes() {
    let mut cells = random_cells(40_000 * 64, 2);
    cells[39_998 * 64 + 8 * 6 + 7] = 2;
    let before = cells.clone();
    let step = ArrayStep::new();
    for error in
        [step.apply_stack(&mut cells, 8, 8).unwrap_err(), step.trajectory(&cells, 8, 8, 1).unwrap_err()]
    {
        assert_eq!(error.message(), "board 39998, row 6, column 7: 2 is neither 0 nor 1");
    }
    assert!(cells == before);
}

#[test]
fn a_buffer_must_hold_whole_boards() {
    let step = ArrayStep::new();
    for (width, height) in [(3, 3), (0, 4), (4, 0), (usize::MAX, usize::MAX)] {
        assert!(step.apply_stack(&mut [1u8; 8], width, height).is_err());
        assert!(step.trajectory(&[1u8; 8], width, height, 1).is_err());
        assert!(step.apply_stack::<u8>(&mut [], width, height).is_ok());
        assert!(step.trajectory::<u8>(&[], width, height, 1).unwrap().is_empty());
    }
    assert!(step.trajectory(&[1u8; 4], 2, 2, 0).is_err());
    assert!(step.trajectory_into(&[1u8; 4], 2, 2, 1, &mut [0; 7]).is_err());
}

#[test]
fn a_trajectory_too_large_for_memory_is_refused() {
    let cells = [0u8; 10_000];
    let limited = ArrayStep::new().options(Options::new().memory(8 << 20));
    for step in
        [limited.clone().generations(1000), ArrayStep::new().generations("1e40".parse::<Count>().unwrap())]
    {
        assert_eq!(step.trajectory(&cells, 100, 100, 1).unwrap_err().kind(), ErrorKind::OutOfMemory);
    }
    assert_eq!(limited.generations(1000).trajectory(&cells, 100, 100, 10).unwrap().len(), 101 * cells.len());
}

#[test]
fn a_long_run_reports_and_stops_with_the_stack_untouched() {
    let token = CancelToken::new();
    let reports = Arc::new(Mutex::new(Vec::new()));
    let noted = reports.clone();
    let options = Options::new().threads(1).cancel_token(token.clone());
    let step = ArrayStep::new().generations(30_000).options(options).on_progress(move |generations| {
        noted.lock().unwrap().push(generations);
        token.cancel();
    });
    let start = random_cells(10_000 * 900, 3);
    let mut cells = start.clone();
    assert_eq!(step.apply_stack(&mut cells, 30, 30).unwrap_err().kind(), ErrorKind::Cancelled);
    assert!(cells == start && matches!(&reports.lock().unwrap()[..], [reached] if *reached < 30_000));
}
