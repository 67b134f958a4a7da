//! A set of tiles, each with some of its stripes, that is quick to add to and is drained in memory order.
//!
//! It has two levels: a byte for each tile, and a bit for each group of 64 tiles. Inserting needs no branch
//! and cannot make a duplicate, and draining skips the groups that are empty.

use crate::kernel::tile::Stripes;
use crate::kernel::{gather_low_bits, set_bits};

/// The tiles in a group, as many as a word has bits.
const GROUP: usize = 64;

/// A bit for each group of tiles.
#[derive(Default)]
pub(super) struct GroupBits(Vec<u64>);

impl GroupBits {
    /// Clears every bit, and makes room for all the groups of `set`.
    pub(super) fn reset_for(&mut self, set: &TileSet) {
        self.0.clear();
        self.0.resize(set.groups.0.len(), 0);
    }

    /// Sets the bit of the group that `tile` is in.
    #[inline]
    pub(super) fn mark(&mut self, tile: u32) {
        let group = tile as usize / GROUP;
        self.0[group / 64] |= 1 << (group % 64);
    }
}

#[derive(Default)]
pub(super) struct TileSet {
    /// The stripes of each tile. A tile that has none is not in the set.
    tiles: Vec<[Stripes; GROUP]>,
    /// The groups that may have a tile in the set.
    groups: GroupBits,
}

impl TileSet {
    /// Makes room for the tile numbers below `tiles`.
    pub(super) fn reserve(&mut self, tiles: usize) {
        if tiles > self.tiles.len() * GROUP {
            self.tiles.resize(tiles.div_ceil(GROUP), [0; GROUP]);
            self.groups.0.resize(self.tiles.len().div_ceil(64), 0);
        }
    }

    /// Adds `stripes` to those of `tile`.
    #[inline]
    pub(super) fn insert(&mut self, tile: u32, stripes: Stripes) {
        self.tiles.as_flattened_mut()[tile as usize] |= stripes;
        self.groups.mark(tile);
    }

    /// The stripes of each tile, for threads to share out. The groups of the tiles that they add must then be
    /// passed to [`Self::include_groups`].
    pub(super) fn stripes_mut(&mut self) -> &mut [Stripes] {
        self.tiles.as_flattened_mut()
    }

    pub(super) fn include_groups(&mut self, groups: &GroupBits) {
        for (own, added) in self.groups.0.iter_mut().zip(&groups.0) {
            *own |= added;
        }
    }

    pub(super) fn contains(&self, tile: u32) -> bool {
        self.tiles.as_flattened()[tile as usize] != 0
    }

    pub(super) fn remove(&mut self, tile: u32) {
        self.tiles.as_flattened_mut()[tile as usize] = 0;
    }

    /// Empties the set, and passes each tile and its stripes to `each`, in ascending order.
    #[inline]
    pub(super) fn drain(&mut self, mut each: impl FnMut(u32, Stripes)) {
        for (i, groups) in self.groups.0.iter_mut().enumerate() {
            for group in set_bits(std::mem::take(groups)).map(|offset| 64 * i + offset) {
                let tiles = std::mem::replace(&mut self.tiles[group], [0; GROUP]);
                for offset in nonzero(&tiles) {
                    each((group * GROUP + offset) as u32, tiles[offset]);
                }
            }
        }
    }
}

/// The positions of the bytes that are not 0. No byte may be above 127.
#[inline]
fn nonzero(bytes: &[u8; GROUP]) -> impl Iterator<Item = usize> + use<> {
    const EACH_BYTE: u64 = 0x0101_0101_0101_0101;
    // Adding 127 sets the top bit of a byte unless it is 0, and never carries into the next byte.
    let is_nonzero = |eight_bytes: u64| ((eight_bytes + 127 * EACH_BYTE) >> 7) & EACH_BYTE;
    let words: [u64; 8] = bytemuck::cast(*bytes);
    set_bits(gather_low_bits(words.map(is_nonzero)))
}
