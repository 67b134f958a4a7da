//! The memo of the ground: what the centre of each distinct block becomes, and whether it touches a ship.
//!
//! This is HashLife's base case without the levels above it. A machine sends signals through the same parts
//! again and again, so nearly every block has been seen before.

use hashbrown::HashMap;

use super::envelope::FineMap;
use super::leaves::{LeafId, LeafStore, PackedShip};
use super::results::{Block, BlockResult, EMPTY_MAP, FineMapId, Key, ResultTable};
use super::squares::SquareId;
use crate::error::Result;
use crate::kernel::{BLOCK_BATCH, GenerationSpan, Kernel, Leaf, LeafBatch, LeafHistory, prefetch};
use crate::objects::ship::Ship;
use crate::objects::ship_catalogue::ShipCatalogue;

/// A square whose block has no memoised result.
pub(super) struct Miss {
    pub(super) square: SquareId,
    pub(super) block: Block,
    /// The square's contents of two steps ago, until they are replaced by the block's result.
    pub(super) result: BlockResult,
}

/// The kernel's inputs and outputs.
#[derive(Default)]
struct Scratch {
    batch: LeafBatch,
    history: LeafHistory,
    centres: [Leaf; BLOCK_BATCH],
    envelopes: [Leaf; BLOCK_BATCH],
}

pub(super) struct GroundMemo {
    pub(super) leaves: LeafStore,
    pub(super) results: ResultTable,
    fine_maps: Vec<FineMap>,
    /// The answers of [`Self::touches`] that took a run of the kernel.
    contacts: HashMap<(Key, PackedShip), bool>,
    kernel: Kernel,
    scratch: Box<Scratch>,
}

impl GroundMemo {
    pub(super) fn new(kernel: Kernel) -> Result<Self> {
        Ok(Self {
            leaves: LeafStore::new(),
            results: ResultTable::new()?,
            fine_maps: vec![FineMap::EMPTY],
            contacts: HashMap::new(),
            kernel,
            scratch: Box::default(),
        })
    }

    pub(super) fn bytes(&self) -> usize {
        self.leaves.bytes()
            + self.results.bytes()
            + size_of_val(&self.fine_maps[..])
            + self.contacts.allocation_size()
    }

    /// Forgets everything, which makes every id invalid. Returns the leaves that it had.
    pub(super) fn clear(&mut self) -> Result<LeafStore> {
        Ok(std::mem::replace(self, Self::new(self.kernel.clone())?).leaves)
    }

    #[inline]
    pub(super) fn fine_map(&self, id: FineMapId) -> &FineMap {
        &self.fine_maps[id as usize]
    }

    /// Starts to load the leaf and the fine map of a result.
    #[inline]
    pub(super) fn prefetch_result(&self, result: BlockResult) {
        prefetch(self.leaves.cells(result.leaf));
        prefetch(self.fine_map(result.fine));
    }

    /// Starts to load what [`Self::compute`] will read.
    #[inline]
    pub(super) fn prefetch_for(&self, miss: &Miss) {
        miss.block.into_iter().for_each(|id| prefetch(self.leaves.cells(id)));
        self.prefetch_result(miss.result);
    }

    /// Computes and memoises the result of each block.
    #[inline(never)]
    pub(super) fn compute(&mut self, misses: &mut [Miss], span: GenerationSpan, catalogue: &ShipCatalogue) {
        let Scratch { batch, centres, envelopes, .. } = &mut *self.scratch;
        for misses in misses.chunks_mut(BLOCK_BATCH) {
            for (miss, quadrants) in misses.iter().zip(&mut batch.quadrants) {
                for (leaf, id) in quadrants.iter_mut().zip(miss.block) {
                    *leaf = *self.leaves.cells(id);
                }
            }
            self.kernel.trace_leaves(
                batch,
                span,
                &mut centres[..misses.len()],
                &mut envelopes[..misses.len()],
            );
            for (i, Miss { block, result, .. }) in misses.iter_mut().enumerate() {
                // Most changes to a block do not reach its centre, so the square's old contents are tried
                // first.
                if centres[i] != *self.leaves.cells(result.leaf) {
                    result.leaf = self.leaves.intern(&centres[i], catalogue);
                }
                let fine = FineMap::of(&envelopes[i]);
                result.coarse = fine.coarse();
                if fine == FineMap::EMPTY {
                    result.fine = EMPTY_MAP;
                } else if fine != self.fine_maps[result.fine as usize] {
                    result.fine = self.fine_maps.len() as FineMapId;
                    self.fine_maps.push(fine);
                }
                self.results.insert(Key::new(*block, span), *result);
            }
        }
    }

    /// Whether a cell in the centre of `block` is within reach of `ship` in any generation of `span`.
    ///
    /// The centre becomes `result`. The ship is at time 0, and its position counts from the corner of the
    /// centre.
    pub(super) fn touches(
        &mut self,
        (block, result): (Block, LeafId),
        span: GenerationSpan,
        ship: Ship,
        catalogue: &ShipCatalogue,
    ) -> bool {
        let kind = &catalogue.kinds()[ship.kind];
        // A ship that hits something is usually still in contact at the end.
        kind.touches(ship, span.generations.into(), self.leaves.cells(result))
            || *self.contacts.entry((Key::new(block, span), PackedShip::new(ship))).or_insert_with(|| {
                let quadrants = block.map(|id| *self.leaves.cells(id));
                let history = self.kernel.centre_history(&mut self.scratch.history, &quadrants, span);
                (0..).zip(history).any(|(time, centre)| kind.touches(ship, time, centre))
            })
    }
}
