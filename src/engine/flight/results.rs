//! The hash table from a block to its result.
//!
//! A look-up in a large table is a cache miss, and a step is little else. So an entry is half a cache line, lies in
//! the table itself, and can be prefetched from its hash alone. Collisions are resolved by linear probing.

use bytemuck::Zeroable;

use super::leaves::LeafId;
use crate::engine::hashing::hash_pair;
use crate::error::Result;
use crate::kernel::{GenerationSpan, prefetch_element};
use crate::system::Pages;

/// The entries of a new table. Any small power of two will do.
const MIN_ENTRIES: usize = 256;

/// The index of an envelope in the memo.
pub(super) type EnvelopeId = u32;
/// The envelope of a square that had no live cell.
pub(super) const NO_ENVELOPE: EnvelopeId = 0;

/// Four leaves: NW, NE, SW and SE.
pub(super) type Block = [LeafId; 4];

/// What the centre of a block becomes, and where it has live cells on the way.
#[derive(Clone, Copy, Default, PartialEq, Eq, Zeroable)]
pub(super) struct BlockResult {
    pub(super) leaf: LeafId,
    pub(super) envelope: EnvelopeId,
}

#[derive(Clone, Copy, Zeroable)]
#[repr(align(32))]
struct Entry {
    block: Block,
    /// The [code](span_code) of the span, or 0 if the entry is vacant.
    span: u32,
    result: BlockResult,
}

pub(super) struct ResultTable {
    entries: Pages<Entry>,
    len: usize,
}

#[inline]
fn span_code(span: GenerationSpan) -> u32 {
    span.generations << 1 | u32::from(span.starts_odd)
}

impl ResultTable {
    pub(super) fn new() -> Result<Self> {
        Ok(Self { entries: Pages::zeroed(MIN_ENTRIES)?, len: 0 })
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&self.entries[..])
    }

    #[inline]
    pub(super) fn reader(&self, span: GenerationSpan) -> ResultReader<'_> {
        ResultReader { entries: &self.entries, span: span_code(span) }
    }

    /// Remembers a result, unless the table is full and the system has no memory for a larger one.
    pub(super) fn insert(&mut self, block: Block, span: GenerationSpan, result: BlockResult) {
        let is_full = 4 * self.len >= 3 * self.entries.len();
        if !is_full || self.grow().is_ok() {
            self.put(Entry { block, span: span_code(span), result });
        }
    }

    fn put(&mut self, entry: Entry) {
        let reader = ResultReader { entries: &self.entries, span: entry.span };
        let index = reader.position(entry.block, reader.first_slot(entry.block));
        self.len += usize::from(self.entries[index].span == 0);
        self.entries[index] = entry;
    }

    #[cold]
    fn grow(&mut self) -> Result<()> {
        let larger = Self { entries: Pages::zeroed(2 * self.entries.len())?, len: 0 };
        let old = std::mem::replace(self, larger);
        for &entry in old.entries.iter().filter(|entry| entry.span != 0) {
            self.put(entry);
        }
        Ok(())
    }
}

/// The table, for looking up the results of one span.
#[derive(Clone, Copy)]
pub(super) struct ResultReader<'a> {
    entries: &'a [Entry],
    span: u32,
}

impl ResultReader<'_> {
    #[inline]
    fn first_slot(self, block: Block) -> usize {
        let [north, south]: [u64; 2] = bytemuck::cast(block);
        hash_pair([north, south ^ u64::from(self.span).rotate_right(8)]) as usize & (self.entries.len() - 1)
    }

    /// Starts to load the slot at which the search for `block` begins, and returns that slot.
    #[inline]
    pub(super) fn prefetch(self, block: Block) -> u32 {
        let slot = self.first_slot(block);
        prefetch_element(self.entries, slot);
        slot as u32
    }

    /// The slot of the entry for `block`, or of the vacancy where it belongs.
    #[inline]
    fn position(self, block: Block, mut slot: usize) -> usize {
        loop {
            let entry = &self.entries[slot];
            let is_same = bytemuck::cast::<_, u128>(entry.block) == bytemuck::cast(block);
            if (is_same & (entry.span == self.span)) || entry.span == 0 {
                return slot;
            }
            slot = (slot + 1) & (self.entries.len() - 1);
        }
    }

    /// The result of `block`, given the slot that [`Self::prefetch`] returned for it.
    #[inline]
    pub(super) fn get(self, block: Block, slot: u32) -> Option<BlockResult> {
        let entry = &self.entries[self.position(block, slot as usize)];
        (entry.span != 0).then_some(entry.result)
    }
}
