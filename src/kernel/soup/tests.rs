//! Checks a batch of boards against the textbook stepper, on every instruction set.

use hashbrown::HashSet;

use super::{Area, BOARDS, BoardBatch, Phases, SoupBoard};
use crate::engine::textbook::next_generation;
use crate::kernel::{InstructionSet, Kernel, set_bits};
use crate::rule::{Cell, Rule};

fn live_cells(board: &SoupBoard) -> HashSet<Cell> {
    let area = board.interior();
    let cells = board.cells(area, Phases::Even).into_iter();
    cells.map(|(x, y)| (x + i64::from(area.left), y + i64::from(area.top))).collect()
}

/// Puts a random soup near the middle, at a random offset from the tiles, and returns its cells.
fn place_soup(board: &mut SoupBoard, random: &mut fastrand::Rng) -> HashSet<Cell> {
    let area = board.middle(20, 20).shifted((random.i32(0..28), random.i32(0..16)));
    let mut cells = HashSet::new();
    for y in area.top..area.bottom {
        let row = random.u32(..1 << 20);
        board.set_row((area.left, y), row, true);
        cells.extend(set_bits(row.into()).map(|bit| (i64::from(area.left) + bit as i64, i64::from(y))));
    }
    board.wake(area);
    cells
}

#[test]
fn boards_step_like_the_textbook() {
    let lopsided =
        "MAPARYXfhZofugWaH7oaIDogBZofuhogOiAaIDogIAAgAAWaH7oaIDogGiA6ICAAIAAaIDogIAAgACAAIAAAAAAAQ";
    let rules = ["B3/S23", "B36/S23", "B2-a/S12", "B2/S34H", "B026/S1", &lopsided.replacen("fh", "fx", 1)];
    for rule in rules {
        for instruction_set in InstructionSet::available() {
            compare_with_textbook(rule.parse().unwrap(), instruction_set);
        }
    }
}

fn compare_with_textbook(rule: Rule, instruction_set: InstructionSet) {
    let mut batch = BoardBatch::new(Kernel::new(rule, instruction_set)).unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    // The second time shows that clearing leaves nothing behind.
    for _ in 0..2 {
        let soups: Vec<_> =
            (0..BOARDS).map(|board| place_soup(&mut batch.board(board), &mut random)).collect();
        assert_eq!(batch.run(15), 15);
        for (board, soup) in soups.into_iter().enumerate() {
            let expected = (0..30).fold(soup, |live, age| next_generation(&live, rule, age % 2 == 1));
            assert_eq!(live_cells(&batch.board(board)), expected, "{rule} on {}", instruction_set.name());
            batch.board(board).clear();
        }
        assert!(batch.buffers.iter().all(|lanes| lanes.0 == [0; 8]));
    }
}

#[test]
fn a_glider_stops_at_a_watched_cell_and_then_at_the_edge() {
    for instruction_set in InstructionSet::available() {
        let mut batch = BoardBatch::new(Kernel::new(Rule::LIFE, instruction_set)).unwrap();
        let mut board = batch.board(1);
        let start = board.middle(3, 3);
        for (y, row) in (start.top..).zip([0b010, 0b100, 0b111]) {
            board.set_row((start.left, y), row, true);
        }
        board.wake(start);
        let watched = Area::new((start.left + 60, start.top + 60), 1, 1);
        board.watch(watched);
        assert!((60..120).contains(&batch.run(1000)));
        assert!(batch.board(1).is_active(watched) && !batch.board(1).is_outgrown());

        batch.board(1).watch_only_edge();
        assert!(batch.run(1000) < 1000 && batch.board(1).is_outgrown());
        let glider = live_cells(&batch.board(1));
        let (dx, dy) = batch.board(1).recentre();
        assert_eq!(batch.run(20), 20);
        let flown = glider.iter().map(|(x, y)| (x + i64::from(dx) + 10, y + i64::from(dy) + 10));
        assert_eq!(glider.len(), 5);
        assert_eq!(live_cells(&batch.board(1)), flown.collect());
        assert!(batch.board(0).is_asleep() && batch.board(2).is_asleep());
    }
}
