//! Every distinct square, once, with what is known of its future.

use std::time::Instant;

use bytemuck::{Pod, Zeroable};
use hashbrown::HashMap;

use super::table::{Interned, Table, mix};
use crate::kernel::{Leaf, prefetch};

/// A square: [`EMPTY`] at any level, a leaf's number with [`LEAF`] set, or a branch's number.
pub(super) type Id = u32;
pub(super) const EMPTY: Id = 0;
pub(super) const LEAF: Id = 1 << 31;
pub(super) const UNKNOWN: Id = Id::MAX;

/// Calls of [`Store::spend`] between checks of the clock and the memory.
const FUEL: u32 = 32;
/// The most leaves that can be made between checks: a step makes up to 13 at the lowest level.
const SPARE_LEAVES: usize = 16 * FUEL as usize;
/// Likewise for branches, with five more for each level that the recursion may return through.
const SPARE_BRANCHES: usize = 16 * FUEL as usize + 5 * (crate::limits::TREE_LEVELS as usize + 32);
/// Keeps numbers clear of [`LEAF`].
const MOST_VALUES: usize = 1 << 30;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Branch {
    /// NW, NE, SW and SE.
    pub(super) children: [Id; 4],
    /// The centre after a quarter of the side in generations, or [`UNKNOWN`].
    pub(super) result: Id,
}

impl Interned for Branch {
    #[inline(always)]
    fn hash(&self) -> u64 {
        let [north, south]: [u64; 2] = bytemuck::cast(self.children);
        mix(north ^ 0x9e37_79b9_7f4a_7c15, south ^ 0xd1b5_4a32_d192_ed03)
    }

    #[inline(always)]
    fn same(&self, other: &Self) -> bool {
        self.children == other.children
    }
}

impl Interned for Leaf {
    #[inline(always)]
    fn hash(&self) -> u64 {
        const KEY: u64 = 0x9e37_79b9_7f4a_7c15;
        let pairs: [[u64; 2]; 8] = bytemuck::cast(*self);
        let key = |i: usize| KEY.wrapping_pow(i as u32 + 1);
        let sum = (0..8).fold(0u64, |sum, i| {
            sum.wrapping_add(mix(pairs[i][0] ^ key(2 * i), pairs[i][1] ^ key(2 * i + 1)))
        });
        mix(sum, KEY)
    }

    #[inline(always)]
    fn same(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).fold(0, |differs, (a, b)| differs | a ^ b) == 0
    }
}

/// Why work was broken off. What it had found is kept, so taking it up again costs little.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Pause {
    Deadline,
    Memory,
}

pub(super) struct Store {
    pub(super) branches: Table<Branch>,
    pub(super) leaves: Table<Leaf>,
    /// The centre of a branch after 2^exponent generations, where that is less than full speed.
    pub(super) slow_results: HashMap<(Id, u32), Id>,
    /// What a paused step was working on, for a collection to keep.
    pub(super) pinned: Vec<Id>,
    /// In bytes.
    pub(super) budget: usize,
    pub(super) deadline: Option<Instant>,
    fuel: u32,
}

impl Store {
    pub(super) fn new(budget: usize) -> crate::Result<Self> {
        let (branches, leaves) = (Table::new()?, Table::new()?);
        Ok(Self {
            branches,
            leaves,
            slow_results: HashMap::new(),
            pinned: Vec::new(),
            budget,
            deadline: None,
            fuel: 0,
        })
    }

    pub(super) fn bytes(&self) -> usize {
        // The map holds its old table and the new one while it doubles.
        let slow_results = 3 * self.slow_results.allocation_size();
        self.branches.bytes_with(SPARE_BRANCHES) + self.leaves.bytes_with(SPARE_LEAVES) + slow_results
    }

    /// Must be called before each handful of new squares.
    #[inline(always)]
    pub(super) fn spend(&mut self) -> Result<(), Pause> {
        if self.fuel == 0 {
            self.refuel()?;
        }
        self.fuel -= 1;
        Ok(())
    }

    #[cold]
    fn refuel(&mut self) -> Result<(), Pause> {
        if self.bytes() > self.budget || self.branches.len().max(self.leaves.len()) > MOST_VALUES {
            return Err(Pause::Memory);
        }
        self.branches.reserve(SPARE_BRANCHES).map_err(|_| Pause::Memory)?;
        self.leaves.reserve(SPARE_LEAVES).map_err(|_| Pause::Memory)?;
        self.fuel = FUEL;
        if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            Err(Pause::Deadline)
        } else {
            Ok(())
        }
    }

    /// Makes the next [`Self::spend`] check for room.
    pub(super) fn drain_fuel(&mut self) {
        self.fuel = 0;
    }

    #[inline(always)]
    pub(super) fn branch(&self, id: Id) -> &Branch {
        &self.branches.values[id as usize]
    }

    #[inline(always)]
    pub(super) fn leaf(&self, id: Id) -> &Leaf {
        &self.leaves.values[(id & !LEAF) as usize]
    }

    /// The children of NW, NE, SW and SE, as four rows of four.
    #[inline(always)]
    pub(super) fn grid(&self, quadrants: [Id; 4]) -> [[Id; 4]; 4] {
        let [a, b, c, d] = quadrants.map(|id| self.branch(id).children);
        [
            [a[0], a[1], b[0], b[1]],
            [a[2], a[3], b[2], b[3]],
            [c[0], c[1], d[0], d[1]],
            [c[2], c[3], d[2], d[3]],
        ]
    }

    #[inline(always)]
    pub(super) fn join(&mut self, children: [Id; 4]) -> Id {
        let branch = Branch { children, result: UNKNOWN };
        if children == [EMPTY; 4] { EMPTY } else { self.branches.intern(&branch, branch.hash()) }
    }

    /// As [`Self::join`] for each, with their cache misses overlapped.
    #[inline(always)]
    pub(super) fn join_all<const N: usize>(&mut self, quads: [[Id; 4]; N]) -> [Id; N] {
        let mut hashes = [0; N];
        for i in 0..N {
            hashes[i] = Branch { children: quads[i], result: UNKNOWN }.hash();
            self.branches.prefetch_slot(hashes[i]);
        }
        for hash in hashes {
            prefetch(self.branches.candidate(hash));
        }
        let mut ids = [EMPTY; N];
        for i in 0..N {
            if quads[i] != [EMPTY; 4] {
                ids[i] = self.branches.intern(&Branch { children: quads[i], result: UNKNOWN }, hashes[i]);
            }
        }
        ids
    }

    #[inline(always)]
    pub(super) fn add_leaf(&mut self, leaf: &Leaf) -> Id {
        self.add_hashed_leaf(leaf, leaf.hash())
    }

    #[inline(always)]
    pub(super) fn add_hashed_leaf(&mut self, leaf: &Leaf, hash: u64) -> Id {
        if hash == Leaf::EMPTY.hash() && leaf.is_empty() {
            EMPTY
        } else {
            self.leaves.intern(leaf, hash) | LEAF
        }
    }
}
