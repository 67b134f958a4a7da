//! One thread's visits in a round.
//!
//! The kernel steps a batch of blocks side by side, one in each lane, so all the blocks of a batch have the
//! height of the tallest. Tiles are therefore sorted by the height that they need before they are batched.

use std::ops::Range;

use smallvec::SmallVec;

use super::ownership::{ChunkReport, OwnedTiles};
use super::tile_map::TileRecord;
use crate::kernel::tile::{Direction, STRIPES, Stripes, Tile, VisitInput, VisitOutcome};
use crate::kernel::{BLOCK_BATCH, Block, GenerationSpan, Kernel, prefetch};

/// How many tiles are sorted together. The number is a judgement: enough to fill batches of each height, and
/// few enough that their cells stay in the cache.
const SORTED_AT_ONCE: usize = 256;

/// A tile that a round must visit, and the stripes of its result that may be out of date.
#[derive(Clone, Copy)]
pub(super) struct AwakeTile {
    pub(super) tile: u32,
    pub(super) stripes: Stripes,
}

impl AwakeTile {
    /// The number of stripes from the first awake one to the last.
    pub(super) fn height(self) -> usize {
        (Stripes::BITS - self.stripes.leading_zeros() - self.stripes.trailing_zeros()) as usize
    }

    /// A range of `height` stripes within the tile that includes all the awake ones.
    fn covering_stripes(self, height: usize) -> Range<usize> {
        let top = (self.stripes.trailing_zeros() as usize).min(STRIPES - height);
        top..top + height
    }
}

/// A counting sort by [`AwakeTile::height`].
fn sort_by_height(tiles: &mut [AwakeTile]) {
    // `next[h]` becomes the number of tiles lower than h, which is where the first tile of height h belongs.
    let mut next = [0; STRIPES + 2];
    for awake in &*tiles {
        next[awake.height() + 1] += 1;
    }
    for height in 1..next.len() {
        next[height] += next[height - 1];
    }
    for awake in SmallVec::<[AwakeTile; SORTED_AT_ONCE]>::from_slice(tiles) {
        tiles[next[awake.height()]] = awake;
        next[awake.height()] += 1;
    }
}

/// What all the visits of a round read.
pub(super) struct RoundContext<'a> {
    pub(super) kernel: &'a Kernel,
    pub(super) records: &'a [TileRecord],
    /// Every tile's square in the current phase.
    pub(super) current: &'a [Tile],
    pub(super) phase: usize,
    pub(super) span: GenerationSpan,
    /// Whether the visits also test their tiles for being still.
    pub(super) checks_stillness: bool,
}

impl RoundContext<'_> {
    fn direction(&self) -> Direction {
        [Direction::SouthEast, Direction::NorthWest][self.phase]
    }

    #[inline(always)]
    fn input(&self, tile: u32) -> VisitInput<'_> {
        let square = |tile: u32| &self.current[tile as usize];
        let [horizontal, vertical, diagonal] = self.records[tile as usize].neighbours[self.phase];
        VisitInput::new(
            self.direction(),
            square(tile),
            [square(horizontal), square(vertical), square(diagonal)],
        )
    }

    /// Sets the flags of `outcome` that depend on the tile's whole block, and not just on its awake stripes.
    fn check_whole_block(&self, tile: u32, scratch: &mut Block, outcome: &mut VisitOutcome) {
        outcome.is_blank = self.kernel.gather_block(&self.input(tile), 0..STRIPES, scratch);
        outcome.is_still = outcome.is_blank || (self.checks_stillness && self.kernel.is_still(scratch));
    }
}

/// The part of a round that one thread takes at a time.
pub(super) struct RoundChunk<'a> {
    pub(super) tiles: &'a mut [AwakeTile],
    /// A range of tiles that includes those.
    pub(super) owned: OwnedTiles<'a>,
    pub(super) report: &'a mut ChunkReport,
}

impl RoundChunk<'_> {
    /// Visits every tile of the chunk, and may reorder them.
    pub(super) fn visit(&mut self, round: &RoundContext) {
        if self.tiles.len() > BLOCK_BATCH {
            for tiles in self.tiles.chunks_mut(SORTED_AT_ONCE) {
                sort_by_height(tiles);
            }
        }
        let mut blocks = [Block::default(); BLOCK_BATCH];
        for start in (0..self.tiles.len()).step_by(BLOCK_BATCH) {
            self.visit_batch(round, start..self.tiles.len().min(start + BLOCK_BATCH), &mut blocks);
        }
    }

    /// Gathers a block for each tile of the batch, advances the blocks together, and writes them back.
    fn visit_batch(&mut self, round: &RoundContext, batch: Range<usize>, blocks: &mut [Block; BLOCK_BATCH]) {
        let kernel = round.kernel;
        let tiles = &self.tiles[batch.clone()];
        let upcoming = &self.tiles[batch.end..];
        let height = tiles.iter().map(|awake| awake.height()).fold(1, usize::max);

        let mut gathered_blank = [false; BLOCK_BATCH];
        for (i, (awake, block)) in tiles.iter().zip(&mut *blocks).enumerate() {
            // The next batch's cells are fetched while this one is computed. After sorting, its height is
            // probably the same.
            if let Some(next) = upcoming.get(i) {
                let stripes = next.covering_stripes(height);
                round.input(next.tile).prefetch(stripes.clone());
                for stripe in &self.owned.result(next.tile).0[stripes] {
                    prefetch(stripe);
                }
            }
            gathered_blank[i] =
                kernel.gather_block(&round.input(awake.tile), awake.covering_stripes(height), block);
        }

        kernel.advance_tiles(&mut blocks[..tiles.len()], height, round.span);

        for (i, awake) in tiles.iter().enumerate() {
            let result = self.owned.result(awake.tile);
            let mut outcome =
                kernel.write_back(round.direction(), &blocks[i], awake.covering_stripes(height), result);
            if gathered_blank[i] || round.checks_stillness {
                round.check_whole_block(awake.tile, &mut blocks[i], &mut outcome);
            }
            let neighbours = round.records[awake.tile as usize].neighbours[round.phase];
            self.owned.record(awake.tile, neighbours, outcome, self.report);
        }
    }
}
