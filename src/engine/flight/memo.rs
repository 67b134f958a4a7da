//! The memo of the ground: what the centre of each distinct block becomes, and whether it touches a ship.
//!
//! This is HashLife's base case without the levels above it. A machine sends signals through the same parts again
//! and again, so nearly every block has been seen before.

use hashbrown::HashMap;

use super::envelope::Envelope;
use super::leaves::{LeafId, LeafStore, PackedShip};
use super::results::{Block, BlockResult, EnvelopeId, NO_ENVELOPE, ResultTable};
use super::squares::SquareId;
use crate::error::Result;
use crate::kernel::{BLOCK_BATCH, GenerationSpan, Kernel, Leaf, LeafBatch, prefetch};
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
    centres: [Leaf; BLOCK_BATCH],
    envelopes: [Leaf; BLOCK_BATCH],
}

pub(super) struct GroundMemo {
    pub(super) leaves: LeafStore,
    pub(super) results: ResultTable,
    envelopes: Vec<Envelope>,
    /// The answers of [`Self::touches`] that took a run of the kernel.
    contacts: HashMap<(Block, GenerationSpan, PackedShip), bool>,
    kernel: Kernel,
    scratch: Box<Scratch>,
}

impl GroundMemo {
    pub(super) fn new(kernel: Kernel) -> Result<Self> {
        Ok(Self {
            leaves: LeafStore::new(),
            results: ResultTable::new()?,
            envelopes: vec![Envelope::EMPTY],
            contacts: HashMap::new(),
            kernel,
            scratch: Box::default(),
        })
    }

    pub(super) fn bytes(&self) -> usize {
        self.leaves.bytes()
            + self.results.bytes()
            + size_of_val(&self.envelopes[..])
            + self.contacts.allocation_size()
    }

    /// Forgets everything, which makes every id invalid. Returns the leaves that it had.
    pub(super) fn clear(&mut self) -> Result<LeafStore> {
        Ok(std::mem::replace(self, Self::new(self.kernel.clone())?).leaves)
    }

    #[inline]
    pub(super) fn envelope(&self, id: EnvelopeId) -> &Envelope {
        &self.envelopes[id as usize]
    }

    /// Starts to load what [`Self::compute`] will read.
    #[inline]
    pub(super) fn prefetch_for(&self, miss: &Miss) {
        for id in miss.block.into_iter().chain([miss.result.leaf]) {
            prefetch(self.leaves.cells(id));
        }
        prefetch(self.envelope(miss.result.envelope));
    }

    /// Computes and memoises the result of each block.
    #[inline(never)]
    pub(super) fn compute(&mut self, misses: &mut [Miss], span: GenerationSpan, catalogue: &ShipCatalogue) {
        let Scratch { batch, centres, envelopes } = &mut *self.scratch;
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
                // Most changes to a block do not reach its centre, so the square's old contents are tried first.
                if centres[i] != *self.leaves.cells(result.leaf) {
                    result.leaf = self.leaves.intern(&centres[i], catalogue);
                }
                let envelope = Envelope::of(&envelopes[i]);
                if envelope == Envelope::EMPTY {
                    result.envelope = NO_ENVELOPE;
                } else if envelope != self.envelopes[result.envelope as usize] {
                    result.envelope = self.envelopes.len() as EnvelopeId;
                    self.envelopes.push(envelope);
                }
                self.results.insert(*block, span, *result);
            }
        }
    }

    /// Whether a cell in the centre of `block` is within reach of `ship` in any generation of `span`.
    ///
    /// The centre becomes `result`. The ship is at time 0, and its position counts from the corner of the centre.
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
            || *self.contacts.entry((block, span, PackedShip::new(ship))).or_insert_with(|| {
                let quadrants = block.map(|id| *self.leaves.cells(id));
                let history = self.kernel.centre_history(&quadrants, span);
                (0..).zip(history).any(|(time, centre)| kind.touches(ship, time, &centre))
            })
    }
}
