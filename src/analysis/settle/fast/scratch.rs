//! The experiments that prove a ship or a period. Each runs on a batch of scratch boards, which are clear
//! before and after it.

use crate::kernel::soup::{BoardBatch, Phases, Shape, SoupBoard};
use crate::objects::Motion;

/// A cluster that has not come back after this many rounds is not taken for a ship. This is a judgement: a
/// larger limit finds ships of longer periods, but spends longer on every cluster that is not a ship.
const MAX_SHIP_ROUNDS: usize = 128;

/// The shape of each even generation of a period, and where its top left is.
pub(super) type PlacedShapes = Vec<(Shape, (i32, i32))>;

/// Runs a shape alone. If it comes back displaced, returns its phases and its motion.
pub(super) fn run_alone(first: &Shape, scratch: &mut BoardBatch) -> Option<(PlacedShapes, Motion)> {
    let size = first.area_at((0, 0));
    let start = scratch.board(0).middle(size.width(), size.height());
    scratch.board(0).set(first, start.corner(), true);
    let mut phases = vec![(first.clone(), (0, 0))];
    let mut area = start;
    let mut motion = None;
    while phases.len() <= MAX_SHIP_ROUNDS && !scratch.board(0).is_outgrown() {
        scratch.run(1);
        let board = scratch.board(0);
        // Nothing travels faster than two cells a round.
        area = board.extent(area.grown(2), Phases::Even);
        if area.is_empty() || board.is_asleep() {
            break;
        }
        let mut shape = Shape::default();
        board.read(area, &mut shape);
        let (dx, dy) = (area.left - start.left, area.top - start.top);
        if shape == *first {
            motion = Some(Motion { period: 2 * phases.len() as u64, dx: dx.into(), dy: dy.into() });
            break;
        }
        phases.push((shape, (dx, dy)));
    }
    scratch.board(0).clear();
    Some((phases, motion.filter(Motion::is_moving)?))
}

/// Runs a copy of `board` for up to `rounds`. If the copy comes back to the board's cells, returns after how
/// many generations.
///
/// Either way the board's odd buffer gains every cell that was alive meanwhile, so the board cannot run on.
pub(super) fn prove_period(board: &mut SoupBoard, rounds: u64, scratch: &mut BoardBatch) -> Option<u64> {
    let number = board.number();
    let mut period = None;
    scratch.board(number).paste(&board.copy());
    for round in 1..=rounds {
        if scratch.board(number).is_outgrown() {
            break;
        }
        scratch.run(1);
        let has_repeated = board.overlay(&scratch.board(number));
        if has_repeated {
            period = Some(2 * round);
            break;
        }
    }
    scratch.board(number).clear();
    period
}
