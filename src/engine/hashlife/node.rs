//! The ids that name squares, and the nodes above the leaves.
//!
//! ```text
//! Id                      meaning
//! 0                       EMPTY, the empty square of every level
//! number                  a node in the table of branches
//! LEAF + number           a leaf in the table of leaves
//! LITERAL + n             the plain integer n, inside a key node
//! PENDING, UNKNOWN        the two states of a memo that has no result yet
//! ```
//!
//! The table of branches holds two sorts of node, which have the same layout:
//!
//! ```text
//!             children                                  memo
//! square      NW       NE      SW      SE               its result at full speed
//! key node    square   EMPTY   EMPTY   LITERAL + s      the square's result for this step
//! ```
//!
//! A *key node* gives a square a memo for a step that is less than full speed, which `s` encodes.
//! Hash-consing the key finds its memo, so no second cache is needed, and the memos of one step size outlive
//! a change to another.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use bytemuck::Zeroable;

use super::value::TableValue;
use crate::engine::hashing::hash_pair;
use crate::kernel::SMALL_LEAF_LEVEL;

/// The name of a square or a key node. The module's header gives the encoding.
pub(super) type Id = u32;
/// The empty square of every level. As a node it is all zeros, so its children and its result are empty too.
pub(super) const EMPTY: Id = 0;
/// The bit that marks the id of a leaf.
pub(super) const LEAF: Id = 1 << 31;
/// Ids from here up name no node, so the garbage collector neither follows nor renumbers them.
pub(super) const LITERAL: Id = 3 << 30;
/// A memo that no thread has claimed.
pub(super) const UNKNOWN: Id = Id::MAX;
/// A memo that a thread has claimed and is computing. Every result is less than this.
pub(super) const PENDING: Id = Id::MAX - 1;

/// The level of a *block*: a square of four leaves, which is the base case of the recursion.
pub(super) const BLOCK_LEVEL: u32 = SMALL_LEAF_LEVEL + 1;

/// The id of the leaf that has `number` in the table of leaves.
pub(super) fn leaf_id(number: u32) -> Id {
    if number == 0 { EMPTY } else { number | LEAF }
}

/// A square above the leaves, or a key node.
#[derive(Zeroable)]
#[repr(C)]
pub(super) struct BranchNode {
    /// NW, NE, SW and SE.
    children: [AtomicU32; 4],
    /// The memo: [`UNKNOWN`], [`PENDING`] or the id of the result.
    pub(super) result: AtomicU32,
}

impl TableValue for BranchNode {
    type Key = [Id; 4];

    #[inline(always)]
    fn key(&self) -> [Id; 4] {
        let [nw, ne, sw, se] = &self.children;
        [nw.load(Relaxed), ne.load(Relaxed), sw.load(Relaxed), se.load(Relaxed)]
    }

    #[inline(always)]
    fn has_key(&self, key: &[Id; 4]) -> bool {
        let own = self.key();
        (own[0] ^ key[0]) | (own[1] ^ key[1]) | (own[2] ^ key[2]) | (own[3] ^ key[3]) == 0
    }

    #[inline(always)]
    fn fill(&self, key: &[Id; 4]) {
        for (child, &id) in self.children.iter().zip(key) {
            child.store(id, Relaxed);
        }
        self.result.store(UNKNOWN, Relaxed);
    }

    #[inline(always)]
    fn hash(&children: &[Id; 4]) -> u64 {
        hash_pair(bytemuck::cast(children))
    }
}
