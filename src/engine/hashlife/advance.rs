//! Gosper's recursion, which computes the results of a batch of squares from the results of smaller ones.
//!
//! The parent module's header draws the recursion. Here each of its stages is done for the whole batch, so a
//! list of n squares becomes flat lists of 9n, 4n and n ids, in the order of the batch.

use std::sync::atomic::Ordering::Release;

use super::node::{BLOCK_LEVEL, Id};
use super::pause::Pause;
use super::store::LEAF_WORDS;
use super::value::TableValue;
use super::worker::StepWorker;
use crate::kernel::{GenerationSpan, SmallLeaf, SmallLeafBatch, prefetch, prefetch_element};
use crate::pattern::tree::quad;

impl StepWorker<'_> {
    /// Computes the result of each node in `batch`, and stores it in the node's memo.
    pub(super) fn advance(&mut self, batch: &[Id], level: u32) -> Result<(), Pause> {
        let store = self.context.store;
        let mut unpacked = self.new_list();
        let mut results = self.new_list();
        let squares = if self.is_full_speed(level) {
            batch
        } else {
            // The batch holds key nodes, whose first children are the squares.
            unpacked.extend(batch.iter().map(|&key_node| store.children(key_node)[0]));
            &unpacked
        };
        if level == BLOCK_LEVEL {
            self.advance_blocks(squares, &mut results)?;
        } else {
            self.advance_branches(squares, level, &mut results)?;
        }
        for (&node, &result) in batch.iter().zip(&results) {
            store.memo(node).store(result, Release);
        }
        self.return_lists([unpacked, results]);
        Ok(())
    }

    /// The recursive case: sets `out` to the results of `squares`, which are larger than blocks.
    fn advance_branches(&mut self, squares: &[Id], level: u32, out: &mut Vec<Id>) -> Result<(), Pause> {
        let mut nines = self.new_list();
        let mut results = self.new_list();
        let mut fours = self.new_list();
        // A closure, so that a pause in any stage reaches the pinning below.
        let mut run_stages = || {
            if self.is_full_speed(level) {
                self.overlapping_squares(squares, &mut results, &mut nines)?;
                self.results_of(&nines, level - 1, &mut results)?;
            } else {
                // The second round alone covers the step, so the first only cuts out the centres.
                self.overlapping_centres(squares, level - 1, &mut results)?;
            }
            self.join_nines(bytemuck::cast_slice(&results), &mut fours)?;
            self.results_of(&fours, level - 1, &mut results)?;
            self.join_all(results.as_chunks().0, out)
        };
        let outcome = run_stages();
        if outcome.is_err() {
            self.state.pinned.extend(nines.iter().chain(&fours));
        }
        self.return_lists([nines, results, fours]);
        outcome
    }

    /// Sets `out` to the four overlapping 2 x 2 squares of each 3 x 3 grid.
    #[inline(never)]
    fn join_nines(&mut self, nines: &[[[Id; 3]; 3]], out: &mut Vec<Id>) -> Result<(), Pause> {
        self.join_filled(4 * nines.len(), out, |_, quads| {
            for (four, nine) in quads.as_chunks_mut().0.iter_mut().zip(nines) {
                *four = [quad(nine, 0, 0), quad(nine, 1, 0), quad(nine, 0, 1), quad(nine, 1, 1)];
            }
        })
    }

    /// Sets `out` to the nine overlapping half-size squares of each square, row by row. `joined` is scratch.
    #[inline(never)]
    fn overlapping_squares(
        &mut self,
        squares: &[Id],
        joined: &mut Vec<Id>,
        out: &mut Vec<Id>,
    ) -> Result<(), Pause> {
        let store = self.context.store;
        self.prefetch_children(squares);
        // The four corners are the square's own children, so only the other five need a look-up.
        self.join_filled(5 * squares.len(), joined, |_, quads| {
            for (five, &square) in quads.as_chunks_mut().0.iter_mut().zip(squares) {
                let grid = store.grid(store.children(square));
                *five = [
                    quad(&grid, 1, 0),
                    quad(&grid, 0, 1),
                    quad(&grid, 1, 1),
                    quad(&grid, 2, 1),
                    quad(&grid, 1, 2),
                ];
            }
        })?;
        out.clear();
        for (&square, &[north, west, centre, east, south]) in squares.iter().zip(joined.as_chunks().0) {
            let [nw, ne, sw, se] = store.children(square);
            out.extend_from_slice(&[nw, north, ne, west, centre, east, sw, south, se]);
        }
        Ok(())
    }

    #[inline(always)]
    fn prefetch_children(&self, squares: &[Id]) {
        let branches = &*self.context.store.branches.values;
        for &square in squares {
            for child in branches[square as usize].key() {
                prefetch_element(branches, child as usize);
            }
        }
    }

    /// Sets `out` to the present centres of the nine overlapping half-size squares of each square. `level` is
    /// that of the half-size squares.
    #[inline(never)]
    fn overlapping_centres(&mut self, squares: &[Id], level: u32, out: &mut Vec<Id>) -> Result<(), Pause> {
        let store = self.context.store;
        self.prefetch_children(squares);
        let grids = squares.iter().map(|&square| store.grid(store.children(square)));
        // This is consumed with `for_each`, which turns a `flat_map` into plain nested loops.
        let nines = grids.flat_map(|grid| (0..9).map(move |i| quad(&grid, i % 3, i / 3)));
        if level > BLOCK_LEVEL {
            return self.join_filled(9 * squares.len(), out, |_, quads| {
                nines.enumerate().for_each(|(i, quadrants)| quads[i] = quad(&store.grid(quadrants), 1, 1));
            });
        }
        // The centre of a block is a leaf, which has to be cut out of the cells.
        self.state.leaves.clear();
        nines.for_each(|quadrants| {
            let centre = SmallLeaf::centre_of(&store.block_cells(quadrants));
            self.state.leaves.push(bytemuck::cast(centre));
        });
        self.add_leaves(9 * squares.len(), out)
    }

    /// The generations by which this step advances a block.
    fn block_span(&self) -> GenerationSpan {
        GenerationSpan {
            generations: 1 << self.context.exponent.min(BLOCK_LEVEL - 2),
            starts_odd: self.context.starts_odd,
        }
    }

    /// The base case: sets `out` to the results of `blocks`, which the kernel computes.
    #[inline(never)]
    fn advance_blocks(&mut self, blocks: &[Id], out: &mut Vec<Id>) -> Result<(), Pause> {
        let store = self.context.store;
        let span = self.block_span();
        let state = &mut *self.state;
        for &block in blocks {
            for leaf in store.children(block) {
                prefetch(store.stored_leaf(leaf));
            }
        }
        state.leaves.resize(state.leaves.len().max(blocks.len()), [0; LEAF_WORDS]);
        let centres: &mut [SmallLeaf] = bytemuck::cast_slice_mut(&mut state.leaves[..blocks.len()]);
        for (blocks, centres) in
            blocks.chunks(SmallLeafBatch::LEN).zip(centres.chunks_mut(SmallLeafBatch::LEN))
        {
            for (&block, quadrants) in blocks.iter().zip(&mut state.blocks.squares) {
                for (leaf, id) in quadrants.iter_mut().zip(store.children(block)) {
                    *leaf = store.leaf(id);
                }
            }
            self.context.kernel.advance_small_leaves(&mut state.blocks, span, centres);
        }
        self.add_leaves(blocks.len(), out)
    }
}
