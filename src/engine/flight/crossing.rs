//! An index of the ships of one kind by their position along one axis at time 0.
//!
//! It is a hash table with chaining, whose buckets are short ranges of positions. Ships that are lifted one
//! after another have similar positions, so neighbouring buckets are kept together in memory.

use super::fleet::ShipId;
use crate::engine::hashing::GOLDEN_RATIO;
use crate::objects::hull::{Hull, reach};
use crate::objects::ship::{Ship, ShipKind, Span, dot, span_of};
use crate::rule::Cell;

/// The end of a chain.
const NO_ENTRY: u32 = u32::MAX;
/// 2 to this power neighbouring buckets are kept together. It is a judgement: with more, ships at regular
/// distances would collide more often.
const RUN_BITS: u32 = 6;

#[derive(Clone, Copy)]
struct Entry {
    /// The position of the ship's origin along the axis.
    position: i64,
    ship: ShipId,
    next: u32,
}

pub(super) struct CrossingIndex {
    pub(super) axis: Cell,
    /// What a ship's hull may cover along the axis, counted from its origin.
    hull: Span,
    /// A bucket covers 2 to this power positions.
    bucket_bits: u32,
    /// The first entry of each chain. Their number is a power of two.
    heads: Vec<u32>,
    entries: Vec<Entry>,
    /// The chain of the entries that are not in use.
    unused: u32,
}

impl CrossingIndex {
    pub(super) fn new(axis: Cell, kind: &ShipKind) -> Self {
        let hull = kind.span_in_any_phase(axis);
        // A search for a ship of the same size then reads two or three buckets.
        let bucket_bits = (hull.1 - hull.0 + reach(axis) as i64).ilog2() + 1;
        Self {
            axis,
            hull,
            bucket_bits,
            heads: vec![NO_ENTRY; 1 << RUN_BITS],
            entries: Vec::new(),
            unused: NO_ENTRY,
        }
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&self.heads[..]) + size_of_val(&self.entries[..])
    }

    #[inline]
    fn chain_of(&self, bucket: i64) -> usize {
        let start_of_run = ((bucket >> RUN_BITS) as u64).wrapping_mul(GOLDEN_RATIO) >> 32;
        start_of_run.wrapping_add(bucket as u64) as usize & (self.heads.len() - 1)
    }

    fn link(&mut self, index: u32) {
        let chain = self.chain_of(self.entries[index as usize].position >> self.bucket_bits);
        self.entries[index as usize].next = std::mem::replace(&mut self.heads[chain], index);
    }

    pub(super) fn insert(&mut self, id: ShipId, ship: Ship) {
        let entry = Entry { position: dot(self.axis, ship.origin), ship: id, next: NO_ENTRY };
        if self.unused != NO_ENTRY {
            let index = self.unused;
            self.unused = std::mem::replace(&mut self.entries[index as usize], entry).next;
            return self.link(index);
        }
        if 2 * self.entries.len() >= self.heads.len() {
            self.heads = vec![NO_ENTRY; 2 * self.heads.len()];
            (0..self.entries.len() as u32).for_each(|index| self.link(index));
        }
        self.entries.push(entry);
        self.link(self.entries.len() as u32 - 1);
    }

    /// Removes a ship, which must be in the index.
    pub(super) fn remove(&mut self, id: ShipId, ship: Ship) {
        let chain = self.chain_of(dot(self.axis, ship.origin) >> self.bucket_bits);
        let mut previous = None;
        let mut index = self.heads[chain];
        while self.entries[index as usize].ship != id {
            previous = Some(index);
            index = self.entries[index as usize].next;
        }
        let next = std::mem::replace(&mut self.entries[index as usize].next, self.unused);
        self.unused = index;
        match previous {
            Some(previous) => self.entries[previous as usize].next = next,
            None => self.heads[chain] = next,
        }
    }

    /// Some ships, among which are all that are within reach of `hull` along the axis.
    #[inline]
    pub(super) fn near(&self, hull: &Hull) -> impl Iterator<Item = ShipId> {
        let (rear, front) = span_of(hull, self.axis);
        let least = rear - reach(self.axis) as i64 - self.hull.1;
        let most = front + reach(self.axis) as i64 - self.hull.0;
        let buckets = least >> self.bucket_bits..(most >> self.bucket_bits) + 1;
        let entries = buckets.flat_map(|bucket| {
            let first = self.entries.get(self.heads[self.chain_of(bucket)] as usize);
            std::iter::successors(first, |entry| self.entries.get(entry.next as usize))
        });
        entries.filter(move |entry| (least..=most).contains(&entry.position)).map(|entry| entry.ship)
    }
}
