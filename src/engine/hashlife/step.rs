//! Gosper's recursion: a square's centre, 2^exponent generations on.
//!
//! Nine overlapping half-size squares give nine results, which make four squares, whose results make
//! the answer. Below full speed, the first nine are only cut out and not advanced.
//!
//! Taken one square at a time, that is a chain of cache misses. So each stage is done for a whole batch
//! of squares before the next, and their misses overlap.

use std::time::Instant;

use super::store::{Id, PENDING, Pause, Store, UNKNOWN};
use super::table::positions_where;
use crate::kernel::{Kernel, LEAF_LEVEL, LEAF_SIDE, Leaf, prefetch};
use crate::pattern::tree::quad;

/// Four leaves, which the kernel advances in registers.
pub(super) const BLOCK_LEVEL: u32 = LEAF_LEVEL + 1;
/// The most squares in a batch: enough to keep memory busy, and few enough to stay in the cache.
const BATCH: usize = 96;

/// Lists that are used again and again, so that a step does not allocate.
#[derive(Default)]
pub(super) struct Scratch {
    spare_lists: Vec<Vec<Id>>,
    quads: Vec<[Id; 4]>,
    joined: Vec<Id>,
    leaves: Vec<Leaf>,
}

pub(super) struct Step<'a> {
    pub(super) store: &'a mut Store,
    pub(super) scratch: &'a mut Scratch,
    pub(super) kernel: &'a Kernel,
    pub(super) exponent: u32,
    pub(super) deadline: Instant,
}

impl Step<'_> {
    /// Makes `results` the result of each square. On a pause, the squares are pinned.
    pub(super) fn resolve(&mut self, squares: &[Id], level: u32, results: &mut Vec<Id>) -> Result<(), Pause> {
        results.clear();
        if self.is_full_speed(level) {
            let branches = &*self.store.branches.values;
            results.extend(squares.iter().map(|&square| branches[square as usize].result));
        } else {
            results.extend(squares.iter().map(|&square| *self.store.slow_result(square, self.exponent)));
        }
        let (mut gaps, mut missing) = (self.new_list(), self.new_list());
        positions_where(results, &mut gaps, |_, &result| result == UNKNOWN);
        for square in gaps.iter().map(|&gap| squares[gap as usize]) {
            // Marking it keeps a repeat out of the list.
            if std::mem::replace(self.memo(square, level), PENDING) == UNKNOWN {
                missing.push(square);
            }
        }
        for batch in missing.chunks(BATCH) {
            let outcome =
                if level == BLOCK_LEVEL { self.advance_blocks(batch) } else { self.advance(batch, level) };
            if outcome.is_err() {
                self.pin(squares, level);
                return outcome;
            }
        }
        for &gap in &gaps {
            results[gap as usize] = *self.memo(squares[gap as usize], level);
        }
        self.scratch.spare_lists.extend([gaps, missing]);
        Ok(())
    }

    fn is_full_speed(&self, level: u32) -> bool {
        level - 2 <= self.exponent
    }

    #[inline]
    fn memo(&mut self, square: Id, level: u32) -> &mut Id {
        if self.is_full_speed(level) {
            return &mut self.store.branches.values[square as usize].result;
        }
        self.store.slow_result(square, self.exponent)
    }

    fn new_list(&mut self) -> Vec<Id> {
        let mut list = self.scratch.spare_lists.pop().unwrap_or_default();
        list.clear();
        list
    }

    /// Fills in the memos of a batch of squares above the block level.
    fn advance(&mut self, batch: &[Id], level: u32) -> Result<(), Pause> {
        let (mut overlapping, mut results, mut quadrants) =
            (self.new_list(), self.new_list(), self.new_list());
        if self.is_full_speed(level) {
            self.overlapping_squares(batch, &mut overlapping)?;
            self.resolve(&overlapping, level - 1, &mut results)?;
        } else {
            self.overlapping_centres(batch, level - 1, &mut results)?;
        }
        if let Err(pause) = self.second_half(&mut results, &mut quadrants, level - 1) {
            self.pin(&overlapping, level - 1);
            self.pin(&quadrants, level - 1);
            return Err(pause);
        }
        self.remember(batch, level);
        self.scratch.spare_lists.extend([overlapping, results, quadrants]);
        Ok(())
    }

    /// Joins each nine `results` into four squares of `level`, and joins their results in turn.
    fn second_half(
        &mut self,
        results: &mut Vec<Id>,
        quadrants: &mut Vec<Id>,
        level: u32,
    ) -> Result<(), Pause> {
        self.join_nines(bytemuck::cast_slice(results), quadrants)?;
        self.resolve(quadrants, level, results)?;
        self.store.join_all(results.as_chunks().0, &mut self.scratch.joined)
    }

    #[inline(never)]
    fn join_nines(&mut self, nines: &[[[Id; 3]; 3]], out: &mut Vec<Id>) -> Result<(), Pause> {
        let quads = groups(&mut self.scratch.quads, nines.len());
        for (four, nine) in quads.iter_mut().zip(nines) {
            *four = [quad(nine, 0, 0), quad(nine, 1, 0), quad(nine, 0, 1), quad(nine, 1, 1)];
        }
        self.store.join_all(quads.as_flattened(), out)
    }

    /// The nine overlapping half-size squares of each square.
    #[inline(never)]
    fn overlapping_squares(&mut self, batch: &[Id], out: &mut Vec<Id>) -> Result<(), Pause> {
        let (Scratch { quads, joined, .. }, store) = (&mut *self.scratch, &*self.store);
        let quads = groups(quads, batch.len());
        for (five, &square) in quads.iter_mut().zip(batch) {
            let grid = store.grid(store.branch(square).children);
            *five = [
                quad(&grid, 1, 0),
                quad(&grid, 0, 1),
                quad(&grid, 1, 1),
                quad(&grid, 2, 1),
                quad(&grid, 1, 2),
            ];
        }
        self.store.join_all(quads.as_flattened(), joined)?;
        let between = batch.iter().zip(joined.as_chunks().0);
        for (nine, (&square, &[north, west, centre, east, south])) in
            groups(out, batch.len()).iter_mut().zip(between)
        {
            let [nw, ne, sw, se] = self.store.branch(square).children;
            *nine = [nw, north, ne, west, centre, east, sw, south, se];
        }
        Ok(())
    }

    /// The centres of those nine squares, which are of `level`.
    #[inline(never)]
    fn overlapping_centres(&mut self, batch: &[Id], level: u32, out: &mut Vec<Id>) -> Result<(), Pause> {
        let (Scratch { quads, leaves, .. }, store) = (&mut *self.scratch, &*self.store);
        let grids = batch.iter().map(|&square| store.grid(store.branch(square).children));
        let nines = grids.flat_map(|grid| (0..9).map(move |i| quad(&grid, i % 3, i / 3)));
        if level > BLOCK_LEVEL {
            quads.clear();
            nines.for_each(|square| quads.push(quad(&store.grid(square), 1, 1)));
            return self.store.join_all(quads, out);
        }
        leaves.clear();
        nines.for_each(|square| {
            leaves.push(Leaf::cut_from(square.map(|id| store.leaf(id)), LEAF_SIDE / 2, LEAF_SIDE / 2))
        });
        self.store.add_leaves(leaves, out)
    }

    #[inline(never)]
    fn advance_blocks(&mut self, batch: &[Id]) -> Result<(), Pause> {
        let generations = 1 << self.exponent.min(BLOCK_LEVEL - 2);
        let (Scratch { leaves, joined, .. }, store) = (&mut *self.scratch, &*self.store);
        let quadrants = |block: Id| store.branch(block).children.map(|child| store.leaf(child));
        let fetch = |&block: &Id| quadrants(block).into_iter().for_each(prefetch);
        leaves.resize(leaves.len().max(batch.len()), Leaf::EMPTY);
        batch.iter().take(2).for_each(fetch);
        for (i, (&block, centre)) in batch.iter().zip(&mut *leaves).enumerate() {
            batch.get(i + 2).into_iter().for_each(fetch);
            self.kernel.advance_leaves(quadrants(block), generations, centre);
        }
        self.store.add_leaves(&leaves[..batch.len()], joined)?;
        self.remember(batch, BLOCK_LEVEL);
        Ok(())
    }

    /// Takes the squares just joined as the results of `batch`.
    fn remember(&mut self, batch: &[Id], level: u32) {
        // Only now does the deadline count, so that a step gains something however soon it is paused.
        self.store.deadline = Some(self.deadline);
        for (i, &square) in batch.iter().enumerate() {
            *self.memo(square, level) = self.scratch.joined[i];
        }
    }

    /// Keeps squares and their results through a collection, and forgets that the rest were begun.
    #[cold]
    fn pin(&mut self, squares: &[Id], level: u32) {
        for &square in squares {
            let memo = self.memo(square, level);
            *memo = if *memo == PENDING { UNKNOWN } else { *memo };
            let pinned = [square, *memo];
            self.store.pinned.extend(pinned);
        }
    }
}

/// The start of `list` as `count` groups to fill in, which is quicker than pushing each value.
fn groups<T: Copy + Default, const N: usize>(list: &mut Vec<T>, count: usize) -> &mut [[T; N]] {
    list.resize(list.len().max(N * count), T::default());
    &mut list.as_chunks_mut().0[..count]
}
