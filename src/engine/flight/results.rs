//! The hash table from a block to its result.
//!
//! The entries lie in the order in which they were added, and are found through an [`Index`]. Reading either
//! may be a cache miss, so a batch is looked up in three passes: [`prefetch`](ResultTable::prefetch),
//! [`guess`](ResultTable::guess) and [`get`](ResultTable::get).

use std::sync::atomic::AtomicU32;

use bytemuck::Zeroable;

use super::envelope::CoarseMap;
use super::leaves::LeafId;
use crate::engine::hashing::hash_pair;
use crate::engine::index::{Found, Index, slots_for};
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
    slots: Pages<AtomicU32>,
    /// The first `len` are in use, but for the very first, since the index has no number 0.
    entries: Pages<Entry>,
    len: usize,
}

impl ResultTable {
    pub(super) fn new() -> Result<Self> {
        Ok(Self {
            slots: Pages::zeroed(slots_for(MIN_ENTRIES))?,
            entries: Pages::zeroed(MIN_ENTRIES)?,
            len: 1,
        })
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&self.slots[..]) + size_of_val(&self.entries[..self.len])
    }

    #[inline]
    pub(super) fn prefetch(&self, key: Key) {
        Index::new(&self.slots).prefetch(hash_pair(key.0));
    }

    /// The likely number of the entry for `key`, which it starts to load.
    #[inline]
    pub(super) fn guess(&self, key: Key) -> u32 {
        let number = Index::new(&self.slots).guess(hash_pair(key.0));
        prefetch_element(&self.entries, number as usize);
        number
    }

    #[inline]
    fn is_at(&self, key: Key, number: u32) -> bool {
        self.entries.get(number as usize).is_some_and(|entry| entry.key == key)
    }

    fn search(&self, key: Key) -> Found<'_, AtomicU32> {
        Index::new(&self.slots).search(hash_pair(key.0), |number| self.is_at(key, number))
    }

    /// The result for `key`, if it is known. `guess` is tried first.
    #[inline]
    pub(super) fn get(&self, key: Key, guess: u32) -> Option<BlockResult> {
        if self.is_at(key, guess) {
            return Some(self.entries[guess as usize].result);
        }
        match self.search(key) {
            Found::Number(number) => Some(self.entries[number as usize].result),
            Found::Vacancy(_) => None,
        }
    }

    /// Remembers a result, unless the table is full and the system has no memory for a larger one.
    pub(super) fn insert(&mut self, key: Key, result: BlockResult) {
        let has_room = self.len < self.entries.len() || self.grow().is_ok();
        if has_room && let Found::Vacancy(vacancy) = self.search(key) {
            vacancy.take(self.len as u32, false);
            self.entries[self.len] = Entry { key, result };
            self.len += 1;
        }
    }

    #[cold]
    fn grow(&mut self) -> Result<()> {
        // The index grows first, since it may be larger than the entries need, but never smaller.
        let old_buckets = Index::new(&self.slots).buckets();
        self.slots.resize(slots_for(2 * self.len))?;
        let index = Index::new(&self.slots);
        let mut displaced = Vec::new();
        index.split(0..old_buckets, old_buckets, &mut displaced);
        for number in displaced {
            index.add_distinct(hash_pair(self.entries[number as usize].key.0), number, false);
        }
        self.entries.resize(2 * self.len)
    }
}
