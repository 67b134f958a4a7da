//! The 32 x 32 leaf at the bottom of a pattern's quadtree, and the flight engine's step of four of them.
//!
//! ```text
//! +-------+-------+
//! | NW    |    NE |     Four leaves are joined into a 64 x 64 block. Each generation spoils one more ring
//! |   +---+---+   |     of cells at its border, so after 16 generations just the centre is still right.
//! +---| centre|---+     The centre is cut out as a new leaf.
//! |   +---+---+   |
//! | SW    |    SE |
//! +-------+-------+
//! ```

use bytemuck::{Pod, Zeroable};

use super::Kernel;
use super::block::{BLOCK_BATCH, Block, GenerationSpan};

/// A leaf has 2 to this power cells a side. A row of two leaves then fills one 64-bit word.
pub(crate) const LEAF_LEVEL: u32 = 5;
pub(crate) const LEAF_SIDE: usize = 1 << LEAF_LEVEL;

/// A square of 32 x 32 cells. Bit x of row y is the cell (x, y).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Leaf(pub(crate) [u32; LEAF_SIDE]);

impl Leaf {
    pub(crate) const EMPTY: Leaf = Leaf([0; LEAF_SIDE]);

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        // With no early exit, the loop can be vectorised.
        self.0.iter().fold(0, |any, row| any | row) == 0
    }

    pub(crate) fn population(&self) -> u32 {
        self.0.iter().map(|row| row.count_ones()).sum()
    }

    /// A bit for each column that has a live cell.
    pub(crate) fn columns(&self) -> u32 {
        self.0.iter().fold(0, |any, row| any | row)
    }

    /// A bit for each row that has a live cell.
    pub(crate) fn rows(&self) -> u32 {
        self.0.iter().rev().fold(0, |any, &row| any << 1 | u32::from(row != 0))
    }

    pub(crate) fn get(&self, x: usize, y: usize) -> bool {
        (self.0[y] >> x) & 1 == 1
    }

    pub(crate) fn set(&mut self, x: usize, y: usize, alive: bool) {
        self.0[y] = (self.0[y] & !(1 << x)) | (u32::from(alive) << x);
    }

    /// Its cells, each flipped where `other` has a live one.
    pub(crate) fn flipped_at(&self, other: &Leaf) -> Leaf {
        Leaf(std::array::from_fn(|y| self.0[y] ^ other.0[y]))
    }

    /// Its cells in a box: the least and greatest x, then the least and greatest y. The box may reach beyond
    /// it.
    #[inline]
    pub(crate) fn cropped(&self, sides: [(i64, i64); 2]) -> Leaf {
        let below = |position: i64| ((1u64 << position.clamp(0, LEAF_SIDE as i64)) - 1) as u32;
        let [columns, rows] = sides.map(|(least, most)| below(most + 1) & !below(least));
        Leaf(std::array::from_fn(|y| if rows >> y & 1 == 1 { self.0[y] & columns } else { 0 }))
    }

    /// Cuts out the leaf whose top-left cell is (`x`, `y`) in the square made of NW, NE, SW and SE.
    #[inline]
    pub(crate) fn cut_from([nw, ne, sw, se]: [&Leaf; 4], x: usize, y: usize) -> Leaf {
        let row =
            |west: &Leaf, east: &Leaf, y: usize| (u64::from(east.0[y]) << 32 | u64::from(west.0[y])) >> x;
        Leaf(std::array::from_fn(|i| match (y + i).checked_sub(LEAF_SIDE) {
            None => row(nw, ne, y + i) as u32,
            Some(y) => row(sw, se, y) as u32,
        }))
    }
}

/// The distance from a block's border to its centre leaf, and so the most generations that it can be
/// advanced.
pub(super) const MARGIN: usize = LEAF_SIDE / 2;

/// The input and the scratch space for one call of [`Kernel::trace_leaves`].
#[derive(Default)]
pub(crate) struct LeafBatch {
    /// The leaves of each square: NW, NE, SW and SE.
    pub(crate) quadrants: [[Leaf; 4]; BLOCK_BATCH],
    blocks: [Block; BLOCK_BATCH],
    envelopes: [Block; BLOCK_BATCH],
}

/// The scratch space and the output of [`Kernel::centre_history`].
#[derive(Default)]
pub(crate) struct LeafHistory {
    blocks: [Block; MARGIN],
    centres: [Leaf; MARGIN],
}

impl Kernel {
    /// Advances the first `centres.len()` squares of `batch` by `span`, which is at most 16 generations.
    /// Writes their centres, and each centre's *envelope*: the cells that are alive in any generation before
    /// the last.
    pub(crate) fn trace_leaves(
        &self,
        batch: &mut LeafBatch,
        span: GenerationSpan,
        centres: &mut [Leaf],
        envelopes: &mut [Leaf],
    ) {
        let blocks = &mut batch.blocks[..centres.len()];
        let traces = &mut batch.envelopes[..centres.len()];
        for (quadrants, block) in batch.quadrants.iter().zip(&mut *blocks) {
            self.join_leaves(quadrants, block);
        }
        self.trace_blocks(blocks, traces, span, MARGIN);
        self.cut_centres(blocks, centres);
        self.cut_centres(traces, envelopes);
    }

    /// The centre of four leaves in each generation of `span` but the last.
    pub(crate) fn centre_history<'a>(
        &self,
        history: &'a mut LeafHistory,
        quadrants: &[Leaf; 4],
        span: GenerationSpan,
    ) -> &'a [Leaf] {
        let generations = span.generations as usize;
        let mut block = Block::default();
        self.join_leaves(quadrants, &mut block);
        self.record_block(&mut block, &mut history.blocks[..generations], span);
        self.cut_centres(&history.blocks[..generations], &mut history.centres);
        &history.centres[..generations]
    }

    /// Copies four leaves into one block.
    pub(super) fn join_leaves(&self, [nw, ne, sw, se]: &[Leaf; 4], block: &mut Block) {
        with_simd!(self.instruction_set, _simd => {
            for (rows, (west, east)) in block.rows_mut().chunks_exact_mut(LEAF_SIDE).zip([(*nw, *ne), (*sw, *se)]) {
                for (y, row) in rows.iter_mut().enumerate() {
                    *row = u64::from(east.0[y]) << LEAF_SIDE | u64::from(west.0[y]);
                }
            }
        })
    }

    /// Copies the centre of each block into a leaf.
    fn cut_centres(&self, blocks: &[Block], centres: &mut [Leaf]) {
        with_simd!(self.instruction_set, _simd => {
            for (block, centre) in blocks.iter().zip(centres) {
                let mut rows = [0; LEAF_SIDE];
                for (row, wide) in rows.iter_mut().zip(&block.rows()[MARGIN..]) {
                    *row = (wide >> MARGIN) as u32;
                }
                centre.0 = rows;
            }
        })
    }
}
