//! The inner loop, which advances the active tiles of a batch by rounds of two generations.
//!
//! A round has three passes:
//!
//! 1. The active tiles move from their bit set to a flat list of [`TileAddress`]es.
//! 2. [`ToOdd`] steps each listed tile from the even buffer to the odd one.
//! 3. [`ToEven`] steps each tile back. It compares the result with the cells that it replaces, copies the
//!    changes into the halos on either side, and activates the tiles within two cells of a change.
//!
//! A tile's rows lie two to a 64-bit lane. Each generation loses one bit at each end of a row, because that
//! bit lacks a neighbour, so after a round exactly the row's own cells are right:
//!
//! ```text
//!   bit            0  1  2  3  ...  28 29 30 31
//!   even, before   h  h  o  o  ...   o  o  h  h      o  an own cell
//!   odd            ?  h  o  o  ...   o  o  h  ?      h  a halo cell
//!   even, after    ?  ?  o  o  ...   o  o  ?  ?      ?  wrong, and never used
//!                        |  |        |  |
//!       to bits 30, 31 of the        to bits 0, 1 of the
//!       strip to the left            strip to the right
//! ```
//!
//! Neither stepping pass branches on the cells, so the processor can overlap the work on successive tiles.

use bytemuck::{Pod, Zeroable};

use super::{BANDS, BoardBatch, CellBuffer, HALO, OWN, STRIDE, STRIPS, TileBits, TileFlags, WIDTH};
use super::{as_buffers, band_rows, in_both_rows, register_rows, row_index};
use crate::kernel::circuit::{Circuit, Patches};
use crate::kernel::set_bits;
use crate::kernel::simd::Simd;
use crate::kernel::vector::Vector;

/// The active tiles of one round. Addresses are written eight at a time, so there are eight spare entries.
pub(super) type TileList = [TileAddress; STRIPS * BANDS + 8];

/// Where a tile is, in the form that the inner loop uses.
///
/// ```text
///   bit  31         24 23         16 15                               0
///       +-------------+-------------+----------------------------------+
///       |  strip - 1  |  band - 1   |  row_index(strip - 1, top) / 2   |
///       +-------------+-------------+----------------------------------+
///         left_strip    band_above              half_left_index
/// ```
///
/// A step affects the 3 x 3 tiles around this one, so each field counts from that block's left or top. Edge
/// tiles are never stepped, so no field is negative. The fields are narrow, which lets the compiler prove
/// that every index made from them is in bounds.
///
/// Each field is linear in the strip and the band. So an address, read as a little-endian `u32`, is
/// `FIRST_TILE + strip * ONE_STRIP + band * one_band()` in wrapping arithmetic.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C, align(4))]
pub(super) struct TileAddress {
    /// Half the index of the top row of the tile to the left. That index is even, and needs 17 bits.
    half_left_index: u16,
    band_above: u8,
    left_strip: u8,
}

/// The lowest bits of `band_above` and of `left_strip` in an address.
const BAND_BIT: u32 = 1 << 16;
const STRIP_BIT: u32 = 1 << 24;

/// The address of band 0 of strip 0, where both of those fields are -1.
const FIRST_TILE: u32 = 0u32.wrapping_sub(BAND_BIT | STRIP_BIT);

/// What an address gains from a tile to the one on its right.
const ONE_STRIP: u32 = STRIDE as u32 / 2 + STRIP_BIT;

/// What an address gains from a tile to the one below it.
const fn one_band<S: Simd>() -> u32 {
    band_rows::<S>() as u32 / 2 + BAND_BIT
}

/// A table that expands a byte, taken as a set of the top eight bands of strip 0, into their addresses.
///
/// The addresses are packed to the front: the entry for `0b0010_0110` starts with those of bands 1, 2 and 5.
const fn address_table<S: Simd>() -> [[u32; 8]; 256] {
    let mut table = [[0; 8]; 256];
    let mut byte = 0;
    while byte < 256 {
        let mut count = 0;
        let mut band = 0;
        while band < 8 {
            if byte >> band & 1 == 1 {
                table[byte][count] = FIRST_TILE.wrapping_add(band * one_band::<S>());
                count += 1;
            }
            band += 1;
        }
        byte += 1;
    }
    table
}

/// A table that says which bands the changes in register `part` of a tile activate. It is indexed by the mask
/// of the register's lanes that did *not* change, which is what a comparison with zero gives.
///
/// A lane holds two rows, which is as far as a change can travel in a round. So only the tile's first lane
/// can affect the band above, and only its last lane the band below:
///
/// ```text
///   first lane changed  ->  bit 0: the band above
///   any lane changed    ->  bit 1: the tile's own band
///   last lane changed   ->  bit 2: the band below
/// ```
const fn activation_table<S: Simd>(part: usize) -> [u8; 256] {
    const { assert!(HALO == 2) };
    let last_lane = band_rows::<S>() / 2 - 1;
    let mut table = [0; 256];
    let mut unchanged = 0;
    while unchanged < 256 {
        let changed_in_register = !unchanged % (1 << S::LANES);
        let changed_in_tile = changed_in_register << (part * S::LANES);
        let above = changed_in_tile & 1;
        let own = (changed_in_tile != 0) as usize;
        let below = changed_in_tile >> last_lane;
        table[unchanged] = (above | own << 1 | below << 2) as u8;
        unchanged += 1;
    }
    table
}

impl BoardBatch {
    /// Advances every board by up to `rounds`, and returns how many it ran. It stops early after a round that
    /// leaves a watched tile active.
    ///
    /// The first round runs whatever is watched, so no board may be
    /// [outgrown](super::SoupBoard::is_outgrown).
    pub(crate) fn run(&mut self, rounds: u32) -> u32 {
        let buffers = as_buffers(&mut self.buffers);
        let flags = &mut self.flags;
        let list = &mut *self.list;
        with_circuit!(self.kernel, circuit => run(circuit, buffers, flags, list, rounds))
    }
}

#[inline(always)]
fn run<S: Simd>(
    circuit: &impl Circuit<S>,
    [even, odd]: &mut [CellBuffer; 2],
    flags: &mut TileFlags,
    list: &mut TileList,
    rounds: u32,
) -> u32 {
    let simd = circuit.simd();
    let mut done = 0;
    while done < rounds {
        let is_watched_tile_active = flags.scan(simd);
        if is_watched_tile_active && done > 0 {
            return done;
        }
        if flags.active_strips == 0 {
            return rounds;
        }
        let count = flags.take_active::<S>(list);
        let registers = TileRegisters { simd, tiles: &list[..count] };
        circuit.advance_patches(&mut ToOdd { registers, even, odd }, false);
        circuit.advance_patches(&mut ToEven { registers, even, odd, active: &mut flags.active }, true);
        done += 1;
    }
    // The boards read `active_strips` between runs.
    flags.scan(simd);
    done
}

impl TileFlags {
    /// Recomputes `active_strips`, and returns whether a watched tile is active.
    #[inline(always)]
    fn scan<S: Simd>(&mut self, simd: S) -> bool {
        let mut idle_strips = 0;
        let mut active_and_watched = Vector::splat(simd, 0);
        for first in (0..STRIPS).step_by(S::LANES) {
            let active = Vector::from_words(simd, &self.active[first..]);
            idle_strips |= u64::from(simd.zero_lanes(active.raw)) << first;
            active_and_watched |= active & Vector::from_words(simd, &self.watched[first..]);
        }
        self.active_strips = !idle_strips;
        !active_and_watched.is_zero()
    }

    /// Moves the active tiles to the front of `list`, and returns how many there are.
    #[inline(always)]
    fn take_active<S: Simd>(&mut self, list: &mut TileList) -> usize {
        let address_table = &const { address_table::<S>() };
        let mut count = 0;
        for strip in set_bits(self.active_strips) {
            let mut bands = std::mem::take(&mut self.active[strip]);
            self.stepped[strip] |= bands;
            // A loop over single bits would mispredict its branch. So each turn takes eight bands, always
            // writes eight addresses, and counts only the real ones. The next turn overwrites the rest.
            loop {
                // `bands` is never zero here. The remainder shows the compiler that the shifts are in range.
                let first = bands.trailing_zeros() % BANDS as u32;
                let eight_bands = (bands >> first) as u8;
                let offset = strip as u32 * ONE_STRIP + first * one_band::<S>();
                let mut addresses = address_table[usize::from(eight_bands)];
                for address in &mut addresses {
                    *address = address.wrapping_add(offset);
                }
                *list[count..].first_chunk_mut().expect("the list has room") =
                    bytemuck::cast::<_, [TileAddress; 8]>(addresses);
                count += eight_bands.count_ones() as usize;
                bands ^= u64::from(eight_bands) << first;
                if bands == 0 {
                    break;
                }
            }
        }
        count
    }
}

/// The listed tiles as one sequence of registers. A tile takes several if a register has fewer than eight
/// rows.
#[derive(Clone, Copy)]
struct TileRegisters<'a, S: Simd> {
    simd: S,
    tiles: &'a [TileAddress],
}

impl<S: Simd> TileRegisters<'_, S> {
    const PER_TILE: usize = band_rows::<S>() / register_rows::<S>();

    #[inline(always)]
    fn count(self) -> usize {
        self.tiles.len() * Self::PER_TILE
    }

    /// The tile that register `i` is part of, and the row of that tile at which the register starts.
    #[inline(always)]
    fn locate(&self, i: usize) -> (&TileAddress, usize) {
        (&self.tiles[i / Self::PER_TILE], i % Self::PER_TILE * register_rows::<S>())
    }

    /// The index in a buffer of the first row of register `i`.
    #[inline(always)]
    fn index(self, i: usize) -> usize {
        let (tile, row) = self.locate(i);
        let at = 2 * usize::from(tile.half_left_index) + STRIDE + row;
        debug_assert_eq!(at, {
            let strip = usize::from(tile.left_strip) + 1;
            let band = usize::from(tile.band_above) + 1;
            row_index(strip, band * band_rows::<S>() + row)
        });
        at
    }

    /// Loads register `i` three times: from one row higher, as it is, and from one row lower.
    #[inline(always)]
    fn read(self, buffer: &CellBuffer, i: usize) -> [Vector<S>; 3] {
        let at = self.index(i);
        [self.load(buffer, at - 1), self.load(buffer, at), self.load(buffer, at + 1)]
    }

    #[inline(always)]
    fn load(self, buffer: &CellBuffer, at: usize) -> Vector<S> {
        Vector::from_halves(self.simd, &buffer[at..])
    }
}

/// The first generation of a round. It stores whole rows, since the second needs only their inner 30 bits.
struct ToOdd<'a, S: Simd> {
    registers: TileRegisters<'a, S>,
    even: &'a CellBuffer,
    odd: &'a mut CellBuffer,
}

impl<S: Simd> Patches<S> for ToOdd<'_, S> {
    #[inline(always)]
    fn count(&self) -> usize {
        self.registers.count()
    }

    #[inline(always)]
    fn read(&self, i: usize) -> [Vector<S>; 3] {
        self.registers.read(self.even, i)
    }

    #[inline(always)]
    fn write(&mut self, i: usize, cells: Vector<S>) {
        cells.to_halves(&mut self.odd[self.registers.index(i)..]);
    }
}

/// The second generation of a round. It updates the rows' own cells and the halos that copy them, and
/// activates the tiles that the next round must step.
struct ToEven<'a, S: Simd> {
    registers: TileRegisters<'a, S>,
    even: &'a mut CellBuffer,
    odd: &'a CellBuffer,
    active: &'a mut TileBits,
}

impl<S: Simd> ToEven<'_, S> {
    /// Flips the `changes` in the register at index `at`, which starts at `row` of its tile. Returns the
    /// bands that this activates, as the three bits of [`activation_table`].
    #[inline(always)]
    fn toggle(&mut self, at: usize, row: usize, changes: Vector<S>) -> u64 {
        (self.registers.load(self.even, at) ^ changes).to_halves(&mut self.even[at..]);
        // A tile is at most four registers, when each has a single lane.
        let tables = &const {
            [
                activation_table::<S>(0),
                activation_table::<S>(1),
                activation_table::<S>(2),
                activation_table::<S>(3),
            ]
        };
        let table = &tables[row / register_rows::<S>()];
        table[usize::from(self.registers.simd.zero_lanes(changes.raw))].into()
    }
}

impl<S: Simd> Patches<S> for ToEven<'_, S> {
    #[inline(always)]
    fn count(&self) -> usize {
        self.registers.count()
    }

    #[inline(always)]
    fn read(&self, i: usize) -> [Vector<S>; 3] {
        self.registers.read(self.odd, i)
    }

    #[inline(always)]
    fn write(&mut self, i: usize, cells: Vector<S>) {
        let (&TileAddress { band_above, left_strip, .. }, row) = self.registers.locate(i);
        let at = self.registers.index(i);
        let changes = (cells ^ self.registers.load(self.even, at)) & in_both_rows(OWN);
        // A shift by the width moves the two outermost own cells to the neighbouring strip's halo, and drops
        // all the others. So a neighbour is activated exactly when its halo changes.
        let for_left_strip = changes.shift_halves_left(WIDTH as u32);
        let for_right_strip = changes.shift_halves_right(WIDTH as u32);
        for (side, changes) in [for_left_strip, changes, for_right_strip].into_iter().enumerate() {
            let activated = self.toggle(at - STRIDE + side * STRIDE, row, changes);
            self.active[usize::from(left_strip) + side] |= activated.wrapping_shl(band_above.into());
        }
    }
}
