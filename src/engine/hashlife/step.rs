//! Gosper's recursion: a square's centre, 2^exponent generations on.
//!
//! Nine overlapping half-size squares give nine results, which make four squares, whose results make
//! the answer. Below full speed, the first nine are only cut out and not advanced.

use super::store::{EMPTY, Id, Pause, Store, UNKNOWN};
use super::table::Interned;
use crate::kernel::{Kernel, LEAF_LEVEL, LEAF_SIDE, Leaf, prefetch, set_bits};
use crate::pattern::tree::quad;

/// Four leaves, which the kernel advances in registers.
pub(super) const BLOCK_LEVEL: u32 = LEAF_LEVEL + 1;

pub(super) struct Step<'a> {
    store: &'a mut Store,
    kernel: &'a Kernel,
    exponent: u32,
    /// A batch of new leaves with their hashes, on their way into the store.
    fresh: [(Leaf, u64); 9],
}

impl<'a> Step<'a> {
    pub(super) fn new(store: &'a mut Store, kernel: &'a Kernel, exponent: u32) -> Self {
        Self { store, kernel, exponent, fresh: [(Leaf::EMPTY, 0); 9] }
    }

    /// The result of each square. On a pause, they and their results so far are pinned.
    #[inline(always)]
    pub(super) fn results<const N: usize>(&mut self, ids: [Id; N], level: u32) -> Result<[Id; N], Pause> {
        let (mut results, mut missing) = ([UNKNOWN; N], 0u64);
        for i in 0..N {
            results[i] = self.recall(ids[i], level);
            missing |= u64::from(results[i] == UNKNOWN) << i;
        }
        if missing != 0 {
            if level == BLOCK_LEVEL {
                self.advance_blocks(&ids, &mut results, missing);
            } else {
                self.advance_branches(&ids, &mut results, missing, level)?;
            }
        }
        Ok(results)
    }

    #[inline(always)]
    fn is_full_speed(&self, level: u32) -> bool {
        level - 2 <= self.exponent
    }

    #[inline(always)]
    fn recall(&self, id: Id, level: u32) -> Id {
        if self.is_full_speed(level) || id == EMPTY {
            return self.store.branch(id).result;
        }
        self.store.slow_results.get(&(id, self.exponent)).copied().unwrap_or(UNKNOWN)
    }

    #[inline(always)]
    fn remember(&mut self, id: Id, level: u32, result: Id) {
        if self.is_full_speed(level) {
            self.store.branches.values[id as usize].result = result;
        } else {
            self.store.slow_results.insert((id, self.exponent), result);
        }
    }

    #[inline(always)]
    fn advance_branches(
        &mut self,
        ids: &[Id],
        results: &mut [Id],
        missing: u64,
        level: u32,
    ) -> Result<(), Pause> {
        for i in set_bits(missing) {
            self.store.branch(ids[i]).children.iter().for_each(|&child| prefetch(self.store.branch(child)));
        }
        for i in set_bits(missing) {
            results[i] = self.advance(ids[i], level).inspect_err(|_| self.pin(&[ids, results]))?;
        }
        Ok(())
    }

    #[inline(never)]
    fn advance(&mut self, id: Id, level: u32) -> Result<Id, Pause> {
        self.store.spend()?;
        let [nw, ne, sw, se] = self.store.branch(id).children;
        let grid = self.store.grid([nw, ne, sw, se]);
        let (overlapping, inner);
        if self.is_full_speed(level) {
            let between = [(1, 0), (0, 1), (1, 1), (2, 1), (1, 2)].map(|(x, y)| quad(&grid, x, y));
            let [north, west, centre, east, south] = self.store.join_all(between);
            overlapping = [nw, north, ne, west, centre, east, sw, south, se];
            inner = self.results(overlapping, level - 1)?;
        } else {
            overlapping = [EMPTY; 9];
            inner = self.centres(&grid, level - 1);
        }
        let inner: [[Id; 3]; 3] = bytemuck::cast(inner);
        let quadrants =
            self.store.join_all([(0, 0), (1, 0), (0, 1), (1, 1)].map(|(x, y)| quad(&inner, x, y)));
        let results = self.results(quadrants, level - 1).inspect_err(|_| self.pin(&[&overlapping]))?;
        let result = self.store.join(results);
        self.remember(id, level, result);
        Ok(result)
    }

    /// The centres of the nine overlapping squares of `level` in a grid.
    #[inline(never)]
    fn centres(&mut self, grid: &[[Id; 4]; 4], level: u32) -> [Id; 9] {
        let squares: [[Id; 4]; 9] = std::array::from_fn(|i| quad(grid, i % 3, i / 3));
        if level > BLOCK_LEVEL {
            return self.store.join_all(squares.map(|square| quad(&self.store.grid(square), 1, 1)));
        }
        squares.map(|square| {
            let centre = Leaf::cut_from(square.map(|id| self.store.leaf(id)), LEAF_SIDE / 2, LEAF_SIDE / 2);
            self.store.add_leaf(&centre)
        })
    }

    /// Computes all the new leaves before it looks any up, so that the kernel hides the cache misses.
    #[inline(never)]
    fn advance_blocks<const N: usize>(&mut self, ids: &[Id; N], results: &mut [Id; N], missing: u64) {
        let generations = 1 << self.exponent.min(BLOCK_LEVEL - 2);
        for i in set_bits(missing) {
            for child in self.store.branch(ids[i]).children {
                prefetch_leaf(self.store.leaf(child));
            }
        }
        let mut previous = None;
        for i in set_bits(missing) {
            let (store, fresh) = (&*self.store, &mut self.fresh[i]);
            let quadrants = store.branch(ids[i]).children.map(|child| store.leaf(child));
            self.kernel.advance_leaves(quadrants, generations, &mut fresh.0);
            fresh.1 = fresh.0.hash();
            store.leaves.prefetch_slot(fresh.1);
            if let Some(hash) = previous.replace(fresh.1) {
                prefetch_leaf(store.leaves.candidate(hash));
            }
        }
        for i in set_bits(missing) {
            results[i] = self.store.add_hashed_leaf(&self.fresh[i].0, self.fresh[i].1);
            self.remember(ids[i], BLOCK_LEVEL, results[i]);
        }
    }

    #[cold]
    fn pin(&mut self, lists: &[&[Id]]) {
        self.store.pinned.extend(lists.iter().copied().flatten().filter(|&&id| id != UNKNOWN));
    }
}

#[inline(always)]
fn prefetch_leaf(leaf: &Leaf) {
    prefetch(&leaf.0[0]);
    prefetch(&leaf.0[LEAF_SIDE / 2]);
}
