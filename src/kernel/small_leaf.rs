//! HashLife's 16 x 16 leaves, and its base case, which advances four of them.
//!
//! Four small leaves make a square of 32 x 32 cells. Each generation spoils one more ring of cells at its
//! border, so after 8 generations just the centre is still right, and that is cut out as a new small leaf.
//!
//! A row of a [`Block`] has 64 cells, so two squares are stepped side by side in its upper half. Each is the
//! other's neighbour there, which spoils only the rings that are lost anyway.
//!
//! ```text
//! bit 0      16      32      48      64
//!     +-------+-------+-------+-------+
//!     | NW    |    NE | NW    |    NE |
//!     |   +---+---+   |   +---+---+   |
//!     +---| centre|---+---| centre|---+
//!     |   +---+---+   |   +---+---+   |
//!     | SW    |    SE | SW    |    SE |
//!     +-------+-------+-------+-------+
//! ```

use bytemuck::{Pod, Zeroable};

use super::Kernel;
use super::block::{BLOCK_BATCH, Block, GenerationSpan};
use super::leaf::{LEAF_LEVEL, LEAF_SIDE, Leaf};

/// A small leaf has 2 to this power cells a side, so it is a quadrant of a pattern's [`Leaf`].
pub(crate) const SMALL_LEAF_LEVEL: u32 = LEAF_LEVEL - 1;
const SIDE: usize = 1 << SMALL_LEAF_LEVEL;
/// The distance from a square's border to its centre, and so the most generations that it can be advanced.
const MARGIN: usize = SIDE / 2;

/// A square of 16 x 16 cells. Bit x of row y is the cell (x, y).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct SmallLeaf([u16; SIDE]);

impl SmallLeaf {
    /// The quadrants of `leaf`: NW, NE, SW and SE.
    pub(crate) fn quadrants_of(leaf: &Leaf) -> [SmallLeaf; 4] {
        [(0, 0), (SIDE, 0), (0, SIDE), (SIDE, SIDE)].map(|(x, y)| Self::cut_from(leaf, x, y))
    }

    pub(crate) fn centre_of(leaf: &Leaf) -> SmallLeaf {
        Self::cut_from(leaf, MARGIN, MARGIN)
    }

    /// The cells of `leaf` from (`left`, `top`) on.
    #[inline]
    fn cut_from(leaf: &Leaf, left: usize, top: usize) -> SmallLeaf {
        SmallLeaf(std::array::from_fn(|y| (leaf.0[top + y] >> left) as u16))
    }

    /// The reverse of [`Self::quadrants_of`].
    #[inline]
    pub(crate) fn join([nw, ne, sw, se]: &[SmallLeaf; 4]) -> Leaf {
        let mut leaf = Leaf::EMPTY;
        for (rows, (west, east)) in leaf.0.chunks_exact_mut(SIDE).zip([(nw, ne), (sw, se)]) {
            for (y, row) in rows.iter_mut().enumerate() {
                *row = u32::from(east.0[y]) << SIDE | u32::from(west.0[y]);
            }
        }
        leaf
    }
}

/// The input and the scratch space for one call of [`Kernel::advance_small_leaves`].
#[derive(Default)]
pub(crate) struct SmallLeafBatch {
    /// The quadrants of each square: NW, NE, SW and SE.
    pub(crate) squares: [[SmallLeaf; 4]; SmallLeafBatch::LEN],
    blocks: [Block; BLOCK_BATCH],
}

impl SmallLeafBatch {
    /// The most squares in a batch.
    pub(crate) const LEN: usize = 2 * BLOCK_BATCH;
}

impl Kernel {
    /// Advances the first `centres.len()` squares of `batch` by `span`, which is at most 8 generations, and
    /// writes their centres to `centres`.
    pub(crate) fn advance_small_leaves(
        &self,
        batch: &mut SmallLeafBatch,
        span: GenerationSpan,
        centres: &mut [SmallLeaf],
    ) {
        // An odd square out is paired with a stale one, whose result is dropped.
        let blocks = &mut batch.blocks[..centres.len().div_ceil(2)];
        with_simd!(self.instruction_set, _simd => {
            for (pair, block) in batch.squares.as_chunks().0.iter().zip(&mut *blocks) {
                place_side_by_side(pair, block);
            }
        });
        self.advance_short_blocks(blocks, LEAF_SIDE, span, MARGIN);
        with_simd!(self.instruction_set, _simd => {
            for (pair, block) in centres.chunks_mut(2).zip(&*blocks) {
                pair[0] = centre_at(block, 0);
                if let Some(second) = pair.get_mut(1) {
                    *second = centre_at(block, LEAF_SIDE);
                }
            }
        });
    }
}

/// Copies two squares into the upper half of `block`.
#[inline(always)]
fn place_side_by_side([left, right]: &[[SmallLeaf; 4]; 2], block: &mut Block) {
    let rows: &mut [[u16; 4]] = bytemuck::cast_slice_mut(&mut block.rows_mut()[..LEAF_SIDE]);
    for (rows, west) in rows.chunks_exact_mut(SIDE).zip([0, 2]) {
        let across = [left[west], left[west + 1], right[west], right[west + 1]];
        for (y, row) in rows.iter_mut().enumerate() {
            *row = [across[0].0[y], across[1].0[y], across[2].0[y], across[3].0[y]];
        }
    }
}

/// The centre of the square that starts in column `left` of `block`.
#[inline(always)]
fn centre_at(block: &Block, left: usize) -> SmallLeaf {
    let mut rows = [0; SIDE];
    for (row, wide) in rows.iter_mut().zip(&block.rows()[MARGIN..]) {
        *row = (wide >> (left + MARGIN)) as u16;
    }
    SmallLeaf(rows)
}
