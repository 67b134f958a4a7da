//! The state that all threads share: every distinct square, stored once, with its memos.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use super::node::{BranchNode, Id, LEAF, PENDING, UNKNOWN};
use super::pause::Pause;
use super::table::{Inserter, InternTable};
use super::value::{AtomicWords, TableValue};
use crate::kernel::{Leaf, SmallLeaf};
use crate::system::Workers;

/// The most values in a table. The top two bits of an [`Id`] mark leaves and literals, which leaves 30 for a
/// number.
const MAX_VALUES: usize = 1 << 30;

pub(super) const LEAF_WORDS: usize = size_of::<SmallLeaf>() / size_of::<u64>();

/// One thread's [`Inserter`] for each table of the store.
#[derive(Default)]
pub(super) struct Inserters {
    pub(super) branches: Inserter,
    pub(super) leaves: Inserter,
}

/// The hash-consing tables, and the memory that they may use.
pub(super) struct Store {
    /// The squares above the leaves, and the key nodes.
    pub(super) branches: InternTable<BranchNode>,
    pub(super) leaves: InternTable<AtomicWords<LEAF_WORDS>>,
    /// The most bytes that the store should use.
    pub(super) budget: usize,
}

impl Store {
    pub(super) fn new(budget: usize) -> crate::Result<Self> {
        Ok(Self { branches: InternTable::new(budget)?, leaves: InternTable::new(budget)?, budget })
    }

    /// The memory that will be in use once the tables that are full have grown.
    pub(super) fn bytes(&self) -> usize {
        self.branches.bytes() + self.leaves.bytes()
    }

    pub(super) fn is_over_budget(&self) -> bool {
        self.bytes() > self.budget
    }

    /// Grows the tables that are full. Fails if the budget, the supply of ids or the system does not allow
    /// that.
    pub(super) fn grow(&mut self) -> Result<(), Pause> {
        if self.is_over_budget() || self.branches.len().max(self.leaves.len()) >= MAX_VALUES {
            return Err(Pause::Full);
        }
        let branches = self.branches.grow_if_full();
        let leaves = self.leaves.grow_if_full();
        branches.and(leaves).map_err(|_| Pause::Full)
    }

    /// Rebuilds the tables' indexes, until `deadline`. Returns whether all are complete.
    pub(super) fn rebuild_indexes(&mut self, workers: Workers, deadline: Option<Instant>) -> bool {
        self.leaves.rebuild_index(workers, deadline) && self.branches.rebuild_index(workers, deadline)
    }

    /// Resets every pending memo to unknown, after a panic. No thread may be at work.
    #[cold]
    pub(super) fn release_claims(&self) {
        for branch in &self.branches.values[..self.branches.len()] {
            if branch.result.load(Relaxed) == PENDING {
                branch.result.store(UNKNOWN, Relaxed);
            }
        }
    }

    /// The children of a branch: NW, NE, SW and SE.
    #[inline(always)]
    pub(super) fn children(&self, id: Id) -> [Id; 4] {
        self.branches.values[id as usize].key()
    }

    #[inline(always)]
    pub(super) fn memo(&self, id: Id) -> &AtomicU32 {
        &self.branches.values[id as usize].result
    }

    /// A leaf in its place in the table, for prefetching.
    #[inline(always)]
    pub(super) fn stored_leaf(&self, id: Id) -> &AtomicWords<LEAF_WORDS> {
        &self.leaves.values[(id & !LEAF) as usize]
    }

    #[inline(always)]
    pub(super) fn leaf(&self, id: Id) -> SmallLeaf {
        bytemuck::cast(self.stored_leaf(id).key())
    }

    /// The cells of the block that has these leaves, which is as large as a leaf of a pattern.
    #[inline(always)]
    pub(super) fn block_cells(&self, leaves: [Id; 4]) -> Leaf {
        SmallLeaf::join(&leaves.map(|id| self.leaf(id)))
    }

    /// The sixteen children of a square's four quadrants, as four rows of four.
    #[inline(always)]
    pub(super) fn grid(&self, [nw, ne, sw, se]: [Id; 4]) -> [[Id; 4]; 4] {
        let nw = self.children(nw);
        let ne = self.children(ne);
        let sw = self.children(sw);
        let se = self.children(se);
        [
            [nw[0], nw[1], ne[0], ne[1]],
            [nw[2], nw[3], ne[2], ne[3]],
            [sw[0], sw[1], se[0], se[1]],
            [sw[2], sw[3], se[2], se[3]],
        ]
    }
}
