//! One thread's visits in a round.

use smallvec::SmallVec;

use super::atlas::Record;
use crate::kernel::{
    ALL_STRIPES, BLOCK_BATCH, Block, Direction, Kernel, Stride, Stripes, Tile, Visit, prefetch,
};

const STRIPES: usize = ALL_STRIPES.count_ones() as usize;
/// Jobs that are sorted together: enough to fill batches of each height, and few enough to stay in the cache.
const SORTED_AT_ONCE: usize = 256;

/// A tile that is awake, and the stripes of its result that may be out of date.
#[derive(Clone, Copy)]
pub(super) struct Job {
    pub(super) tile: u32,
    pub(super) stripes: Stripes,
}

impl Job {
    /// From the first of the stripes to the last.
    pub(super) fn height(self) -> usize {
        (Stripes::BITS - self.stripes.leading_zeros() - self.stripes.trailing_zeros()) as usize
    }

    /// The first of `height` stripes that cover them.
    fn top(self, height: usize) -> usize {
        (self.stripes.trailing_zeros() as usize).min(STRIPES - height)
    }
}

/// Blocks are stepped in batches of one height, so those of like height should follow one another.
fn sort_by_height(jobs: &mut [Job]) {
    let mut next = [0; STRIPES + 2];
    jobs.iter().for_each(|job| next[job.height() + 1] += 1);
    (1..next.len()).for_each(|height| next[height] += next[height - 1]);
    for job in SmallVec::<[Job; SORTED_AT_ONCE]>::from_slice(jobs) {
        jobs[next[job.height()]] = job;
        next[job.height()] += 1;
    }
}

/// What all the visits of a round have in common.
pub(super) struct Round<'a> {
    pub(super) kernel: &'a Kernel,
    pub(super) records: &'a [Record],
    pub(super) current: &'a [Tile],
    pub(super) phase: usize,
    pub(super) stride: Stride,
    pub(super) is_probing: bool,
}

impl Round<'_> {
    fn neighbours(&self, tile: u32) -> [&Tile; 3] {
        self.records[tile as usize].neighbours[self.phase].map(|neighbour| &self.current[neighbour as usize])
    }

    fn prefetch(&self, tile: u32, result: &Tile) {
        let [beside, vertical, diagonal] = self.neighbours(tile);
        [&self.current[tile as usize], beside, result].into_iter().for_each(prefetch);
        for part in [vertical, diagonal] {
            part.0[4 * self.phase..][..2].iter().for_each(prefetch);
        }
    }
}

/// One thread's part of a round. Tiles are listed in order, so its results are a slice of their own.
pub(super) struct Share<'a> {
    pub(super) work: &'a mut [Job],
    pub(super) visits: &'a mut [Visit],
    pub(super) results: &'a mut [Tile],
    /// The number of the tile at the start of `results`.
    pub(super) first: usize,
}

impl Share<'_> {
    pub(super) fn visit(&mut self, round: &Round) {
        if self.work.len() > BLOCK_BATCH {
            self.work.chunks_mut(SORTED_AT_ONCE).for_each(sort_by_height);
        }
        let (kernel, direction) = (round.kernel, [Direction::SouthEast, Direction::NorthWest][round.phase]);
        // The blocks that wait to be stepped together, and their positions in the work.
        let (mut blocks, mut waiting) =
            ([Block::default(); BLOCK_BATCH], SmallVec::<[usize; BLOCK_BATCH]>::new());
        for (i, &Job { tile, .. }) in self.work.iter().enumerate() {
            if let Some(soon) = self.work.get(i + BLOCK_BATCH) {
                round.prefetch(soon.tile, &self.results[soon.tile as usize - self.first]);
            }
            let block = &mut blocks[waiting.len()];
            let blank =
                kernel.gather(direction, &round.current[tile as usize], round.neighbours(tile), block);
            if blank || round.is_probing && kernel.is_still(block) {
                let visit =
                    kernel.keep(direction, block, 0..STRIPES, &mut self.results[tile as usize - self.first]);
                self.visits[i] = Visit { still: true, blank, ..visit };
            } else {
                waiting.push(i);
            }
            if waiting.len() < BLOCK_BATCH && i + 1 < self.work.len() {
                continue;
            }
            let Some(height) = waiting.iter().map(|&i| self.work[i].height()).max() else { continue };
            let tops = std::array::from_fn(|lane| waiting.get(lane).map_or(0, |&i| self.work[i].top(height)));
            kernel.advance_tiles(&mut blocks[..waiting.len()], tops, height, round.stride);
            for ((i, block), top) in waiting.drain(..).zip(&blocks).zip(tops) {
                let result = &mut self.results[self.work[i].tile as usize - self.first];
                self.visits[i] = kernel.keep(direction, block, top..top + height, result);
            }
        }
    }
}
