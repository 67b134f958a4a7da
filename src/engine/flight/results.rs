//! The hash table from a block to its result.
//!
//! A look-up in a large table is a cache miss, and a step is little else. So an entry is half a cache line, lies in
//! the table itself, and can be prefetched from its hash alone. Collisions are resolved by linear probing.

use bytemuck::Zeroable;

use super::envelope::CoarseMap;
use super::leaves::LeafId;
use crate::engine::hashing::hash_pair;
use crate::error::Result;
use crate::kernel::{GenerationSpan, prefetch_element};
use crate::system::Pages;

/// The entries of a new table. Any small power of two will do.
const MIN_ENTRIES: usize = 256;

/// The index of a fine map in the memo.
pub(super) type FineMapId = u32;
/// The fine map of a square that had no live cell.
pub(super) const EMPTY_MAP: FineMapId = 0;

/// Four leaves: NW, NE, SW and SE.
pub(super) type Block = [LeafId; 4];

/// What the centre of a block becomes, and where it has live cells on the way.
#[derive(Clone, Copy, Default, PartialEq, Eq, Zeroable)]
pub(super) struct BlockResult {
    pub(super) leaf: LeafId,
    /// Its envelope, at both resolutions.
    pub(super) fine: FineMapId,
    pub(super) coarse: CoarseMap,
}

/// A block, with a span in the top two bits of its ids, which no id uses. No key is all zeros.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Zeroable)]
pub(super) struct Key([u64; 2]);

impl Key {
    const VACANT: Self = Self([0; 2]);

    #[inline]
    pub(super) fn new(block: Block, span: GenerationSpan) -> Self {
        let code = span.generations << 1 | u32::from(span.starts_odd);
        let bits = |i: u32| u64::from(code >> (2 * i) & 3) << 30;
        let [north, south]: [u64; 2] = bytemuck::cast(block);
        Self([north | bits(0) | bits(1) << 32, south | bits(2)])
    }

    pub(super) fn block(self) -> Block {
        bytemuck::cast(self.0.map(|ids| ids & 0x3fff_ffff_3fff_ffff))
    }
}

#[derive(Clone, Copy, Zeroable)]
#[repr(align(32))]
struct Entry {
    key: Key,
    result: BlockResult,
}

pub(super) struct ResultTable {
    /// Their number is a power of two.
    entries: Pages<Entry>,
    len: usize,
}

impl ResultTable {
    pub(super) fn new() -> Result<Self> {
        Ok(Self { entries: Pages::zeroed(MIN_ENTRIES)?, len: 0 })
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&self.entries[..])
    }

    #[inline]
    pub(super) fn prefetch(&self, key: Key) {
        prefetch_element(&self.entries, self.first_slot(key));
    }

    #[inline]
    fn first_slot(&self, key: Key) -> usize {
        hash_pair(key.0) as usize & (self.entries.len() - 1)
    }

    /// The slot of the entry for `key`, or of the vacancy where it belongs.
    #[inline]
    fn slot(&self, key: Key) -> usize {
        let mut slot = self.first_slot(key);
        while self.entries[slot].key != key && self.entries[slot].key != Key::VACANT {
            slot = (slot + 1) & (self.entries.len() - 1);
        }
        slot
    }

    #[inline]
    pub(super) fn get(&self, key: Key) -> Option<BlockResult> {
        let entry = &self.entries[self.slot(key)];
        (entry.key == key).then_some(entry.result)
    }

    /// Remembers a result, unless the table is full and the system has no memory for a larger one.
    pub(super) fn insert(&mut self, key: Key, result: BlockResult) {
        let is_full = 4 * self.len >= 3 * self.entries.len();
        if !is_full || self.grow().is_ok() {
            let slot = self.slot(key);
            self.len += usize::from(self.entries[slot].key == Key::VACANT);
            self.entries[slot] = Entry { key, result };
        }
    }

    #[cold]
    fn grow(&mut self) -> Result<()> {
        let larger = Self { entries: Pages::zeroed(2 * self.entries.len())?, len: 0 };
        let old = std::mem::replace(self, larger);
        for entry in old.entries.iter().filter(|entry| entry.key != Key::VACANT) {
            self.insert(entry.key, entry.result);
        }
        Ok(())
    }
}
