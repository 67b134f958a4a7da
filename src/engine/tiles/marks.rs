//! A set of tile numbers that is quick to add to, and is emptied in memory order.

use crate::kernel::set_bits;

const GROUP: usize = 64;

/// A byte for each tile and one for each group of 64. Bytes rather than bits, because plain stores do
/// not wait for one another.
#[derive(Default)]
pub(super) struct Marks {
    tiles: Vec<[u8; GROUP]>,
    groups: Vec<[u8; GROUP]>,
}

impl Marks {
    pub(super) fn reserve(&mut self, tiles: usize) {
        if tiles > self.tiles.len() * GROUP {
            self.tiles.resize(tiles.div_ceil(GROUP), [0; GROUP]);
            self.groups.resize(self.tiles.len().div_ceil(GROUP), [0; GROUP]);
        }
    }

    /// Tile 0 stands for no tile and is never listed, so that this needs no branch.
    #[inline]
    pub(super) fn mark_if(&mut self, wanted: bool, tile: u32) {
        let tile = (tile & u32::from(wanted).wrapping_neg()) as usize;
        self.tiles.as_flattened_mut()[tile] = 1;
        self.groups.as_flattened_mut()[tile / GROUP] = 1;
    }

    pub(super) fn contains(&self, tile: u32) -> bool {
        self.tiles.as_flattened()[tile as usize] == 1
    }

    pub(super) fn remove(&mut self, tile: u32) {
        self.tiles.as_flattened_mut()[tile as usize] = 0;
    }

    /// Empties the set, in ascending order.
    #[inline]
    pub(super) fn drain(&mut self, mut visit: impl FnMut(u32)) {
        self.remove(0);
        for (i, groups) in self.groups.iter_mut().enumerate() {
            for group in take(groups).map(|offset| i * GROUP + offset) {
                take(&mut self.tiles[group]).for_each(|offset| visit((group * GROUP + offset) as u32));
            }
        }
    }
}

/// Clears the bytes, and lists those that were set.
#[inline]
fn take(bytes: &mut [u8; GROUP]) -> impl Iterator<Item = usize> + use<> {
    // The multiplication gathers the low bit of each of eight bytes into the top byte.
    let gather = |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    let bits = bytes.as_chunks().0.iter().rev().fold(0, |bits, eight| bits << 8 | gather(eight));
    *bytes = [0; GROUP];
    set_bits(bits)
}
