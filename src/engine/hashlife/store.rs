//! Every distinct square, once, with what is known of its future.

use std::time::Instant;

use bytemuck::{Pod, Zeroable};
use hashbrown::HashMap;

use super::table::{Interned, Table, mix};
use crate::kernel::Leaf;

/// A square: [`EMPTY`] at any level, a leaf's number with [`LEAF`] set, or a branch's number.
pub(super) type Id = u32;
pub(super) const EMPTY: Id = 0;
pub(super) const LEAF: Id = 1 << 31;
/// A memo that is not known, and one that is being computed.
pub(super) const UNKNOWN: Id = Id::MAX;
pub(super) const PENDING: Id = Id::MAX - 1;

/// Squares that may be added between checks of the clock and the memory. No batch has more.
const FUEL: usize = 1024;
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
    type Key = [Id; 4];

    #[inline(always)]
    fn new(&children: &[Id; 4]) -> Self {
        Self { children, result: UNKNOWN }
    }

    #[inline(always)]
    fn key(&self) -> &[Id; 4] {
        &self.children
    }

    #[inline(always)]
    fn hash(&children: &[Id; 4]) -> u64 {
        let [north, south]: [u64; 2] = bytemuck::cast(children);
        mix(north ^ 0x9e37_79b9_7f4a_7c15, south ^ 0xd1b5_4a32_d192_ed03)
    }
}

impl Interned for Leaf {
    type Key = Leaf;

    #[inline(always)]
    fn new(leaf: &Leaf) -> Self {
        *leaf
    }

    #[inline(always)]
    fn key(&self) -> &Leaf {
        self
    }

    #[inline(always)]
    fn hash(&leaf: &Leaf) -> u64 {
        const KEY: u64 = 0x9e37_79b9_7f4a_7c15;
        let pairs: [[u64; 2]; 8] = bytemuck::cast(leaf);
        let key = |i: usize| KEY.wrapping_pow(i as u32 + 1);
        let mixed = |i: usize| mix(pairs[i][0] ^ key(2 * i), pairs[i][1] ^ key(2 * i + 1));
        mix((0..8).map(mixed).fold(0, u64::wrapping_add), KEY)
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
    /// Squares for which there is known to be room.
    pub(super) fuel: usize,
}

impl Store {
    pub(super) fn new(budget: usize) -> crate::Result<Self> {
        let (branches, leaves, slow_results) = (Table::new()?, Table::new()?, HashMap::new());
        Ok(Self { branches, leaves, slow_results, pinned: Vec::new(), budget, deadline: None, fuel: 0 })
    }

    pub(super) fn bytes(&self) -> usize {
        // The map holds its old table and the new one while it doubles.
        self.branches.bytes_with(FUEL)
            + self.leaves.bytes_with(FUEL)
            + 3 * self.slow_results.allocation_size()
    }

    #[inline(always)]
    fn spend(&mut self, squares: usize) -> Result<(), Pause> {
        if self.fuel < squares {
            self.refuel()?;
        }
        self.fuel -= squares;
        Ok(())
    }

    #[cold]
    fn refuel(&mut self) -> Result<(), Pause> {
        if self.bytes() > self.budget || self.branches.len().max(self.leaves.len()) > MOST_VALUES {
            return Err(Pause::Memory);
        }
        self.branches.reserve(FUEL).and_then(|()| self.leaves.reserve(FUEL)).map_err(|_| Pause::Memory)?;
        self.fuel = FUEL;
        if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            Err(Pause::Deadline)
        } else {
            Ok(())
        }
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

    #[inline(never)]
    pub(super) fn slow_result(&mut self, id: Id, exponent: u32) -> &mut Id {
        match id {
            EMPTY => &mut self.branches.values[0].result,
            _ => self.slow_results.entry((id, exponent)).or_insert(UNKNOWN),
        }
    }

    pub(super) fn join(&mut self, children: [Id; 4]) -> Result<Id, Pause> {
        self.spend(1).map(|()| self.branches.intern(&children))
    }

    pub(super) fn add_leaf(&mut self, leaf: &Leaf) -> Result<Id, Pause> {
        self.spend(1).map(|()| leaf_id(self.leaves.intern(leaf)))
    }

    /// Makes `ids` the square of each four children.
    pub(super) fn join_all(&mut self, quads: &[[Id; 4]], ids: &mut Vec<Id>) -> Result<(), Pause> {
        self.spend(quads.len()).map(|()| self.branches.intern_all(quads, ids))
    }

    /// Makes `ids` the square of each leaf.
    pub(super) fn add_leaves(&mut self, leaves: &[Leaf], ids: &mut Vec<Id>) -> Result<(), Pause> {
        self.spend(leaves.len())?;
        self.leaves.intern_all(leaves, ids);
        ids.iter_mut().for_each(|id| *id = leaf_id(*id));
        Ok(())
    }
}

fn leaf_id(number: u32) -> Id {
    if number == 0 { EMPTY } else { number | LEAF }
}
