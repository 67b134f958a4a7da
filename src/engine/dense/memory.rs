//! The memory of a slab: on the heap if it is small, and on pages of its own if it is large.

use std::ops::{Deref, DerefMut};

use crate::error::Result;
use crate::kernel::Lanes;
use crate::system::Pages;

/// Mapping pages and touching each for the first time takes longer than many generations of a small board.
/// A large board repays that, since it may get huge pages. The threshold is a judgement.
const MAPPED_FROM_BYTES: usize = 2 << 20;

/// The vectors of one slab.
pub(super) enum SlabMemory {
    Heap(Vec<Lanes>),
    Mapped(Pages<Lanes>),
}

impl SlabMemory {
    pub(super) fn zeroed(len: usize) -> Result<Self> {
        if len < MAPPED_FROM_BYTES / size_of::<Lanes>() {
            return Ok(Self::Heap(vec![Lanes::default(); len]));
        }
        Pages::zeroed(len).map(Self::Mapped)
    }
}

impl Deref for SlabMemory {
    type Target = [Lanes];

    #[inline]
    fn deref(&self) -> &[Lanes] {
        match self {
            Self::Heap(vectors) => vectors,
            Self::Mapped(vectors) => vectors,
        }
    }
}

impl DerefMut for SlabMemory {
    #[inline]
    fn deref_mut(&mut self) -> &mut [Lanes] {
        match self {
            Self::Heap(vectors) => vectors,
            Self::Mapped(vectors) => vectors,
        }
    }
}
