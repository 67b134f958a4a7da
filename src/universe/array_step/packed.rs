//! The packed copy of the caller's cells, on which all the stepping is done.

use super::plan::ArrayPlan;
use crate::array::ArrayValue;
use crate::error::Result;
use crate::kernel::InstructionSet;
use crate::system::zeroed_vec;

/// A flat buffer is packed in pieces of about this many bytes. A piece is read twice, to check it and to pack
/// it, so it should stay in the first-level cache, of which the smallest hold 32 KiB.
const PIECE_BYTES: usize = 16 << 10;

/// The cells of a flat buffer that go in one piece, which is a whole number of lines.
pub(super) fn piece_length<T>(plan: &ArrayPlan) -> usize {
    (PIECE_BYTES / size_of::<T>()).next_multiple_of(plan.line_length())
}

/// Packs all the boards, which come in `pieces` of whole lines. Gives `None` if a value is neither 0 nor 1.
///
/// Each board is followed by room for its other frames.
pub(super) fn pack<'a, T: ArrayValue + 'a>(
    plan: &ArrayPlan,
    pieces: impl Iterator<Item = &'a [T]>,
) -> Result<Option<Vec<u64>>> {
    let length = plan.line_length();
    let mut starts = zeroed_vec(plan.shape.boards * plan.frame_words(), "the array")?;
    let mut rest = &mut starts[..];
    let paired =
        pieces.map_while(|cells| Some((cells, rest.split_off_mut(..words_for(cells.len(), length))?)));
    let workers = plan.packing_workers(plan.shape.boards * plan.shape.area());
    if !workers.all(paired, |(cells, words)| InstructionSet::chosen().pack_lines(cells, length, words)) {
        return Ok(None);
    }
    if plan.schedule.frames() == 1 {
        return Ok(Some(starts));
    }
    let mut frames = zeroed_vec(plan.shape.boards * plan.board_words(), "the array")?;
    for (board, start) in frames.chunks_mut(plan.board_words()).zip(starts.chunks(plan.frame_words())) {
        board[..start.len()].copy_from_slice(start);
    }
    Ok(Some(frames))
}

/// Writes every frame of every board to `pieces` of whole lines, unless it is told to stop part of the way.
pub(super) fn unpack<'a, T: ArrayValue + 'a>(
    plan: &ArrayPlan,
    mut frames: &[u64],
    pieces: impl Iterator<Item = &'a mut [T]>,
    must_stop: impl Fn() -> bool + Sync,
) {
    let length = plan.line_length();
    let paired = pieces.map_while(|cells| Some((frames.split_off(..words_for(cells.len(), length))?, cells)));
    let workers = plan.packing_workers(plan.shape.boards * plan.schedule.frames() * plan.shape.area());
    workers.all(paired, |(words, cells)| {
        InstructionSet::chosen().unpack_lines(words, length, cells);
        !must_stop()
    });
}

/// The words that hold so many `cells`, in lines of `length`.
fn words_for(cells: usize, length: usize) -> usize {
    cells / length * length.div_ceil(64)
}

/// The memory for so many `rows` of `width` cells, together with their packed copy.
pub(super) fn bytes_with_packed_copy<T>(width: f64, rows: f64) -> f64 {
    let packed_row = (width / 64.0).ceil() * size_of::<u64>() as f64;
    rows * (width * size_of::<T>() as f64 + packed_row)
}
