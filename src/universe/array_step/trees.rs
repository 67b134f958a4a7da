//! Converts between rows of packed bits and trees, for the boards that run in a universe.

use crate::error::Result;
use crate::geometry::Rect;
use crate::kernel::LEAF_SIDE;
use crate::pattern::tree::{Builder, Strip, Tree};

/// Builds a tree of the cells in `rows`, each of which is `width` cells long. The first cell is at (0, 0).
pub(super) fn tree_of_rows(rows: &[u64], width: usize) -> Tree {
    let words = width.div_ceil(64);
    let mut builder = Builder::default();
    // The rows are handed over one leaf's height at a time, in columns of one word.
    for (top, band) in (0..).step_by(LEAF_SIDE).zip(rows.chunks(words * LEAF_SIDE)) {
        for word in 0..words {
            let column: [u64; LEAF_SIDE] =
                std::array::from_fn(|y| band.get(y * words + word).copied().unwrap_or(0));
            builder.rows(64 * word as i64, top, &column);
        }
    }
    builder.finish()
}

/// Fills `rows`, each of which is `width` cells long, with the cells of `tree` from the corner of `frame` on.
/// No cell may lie outside the frame.
pub(super) fn store_tree(tree: &Tree, frame: &Rect, width: usize, rows: &mut [u64]) -> Result<()> {
    let words = width.div_ceil(64);
    // The tree is realigned to the frame's corner, so that each row of a leaf is exactly half of a word.
    let level = width.max(rows.len() / words).max(LEAF_SIDE).next_power_of_two().ilog2();
    let aligned = tree.square_at(&frame.corner(), level);
    rows.fill(0);
    for Strip { y: top, nodes, .. } in aligned.strips(&frame.corner())? {
        for (x, node) in nodes {
            let first_word = top as usize * words + x as usize / 64;
            let column = rows[first_word..].iter_mut().step_by(words);
            for (word, row) in column.zip(node.leaf().0) {
                *word |= u64::from(row) << (x % 64);
            }
        }
    }
    Ok(())
}
