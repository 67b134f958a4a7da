//! One board of a batch between runs: its geometry, edits to its cells, and what its tiles' flags tell.

use std::ops::Range;

use smallvec::SmallVec;

use super::{
    Area, BANDS, BOARD_STRIPS, CellBuffer, HALO, OWN, Phases, STRIDE, Shape, TileFlags, WIDTH, interior_of,
    row_index,
};
use crate::kernel::{InstructionSet, set_bits};

/// The edge tiles of each strip of a board. They are always watched, and their own cells stay dead.
const EDGE: [u64; BOARD_STRIPS] = {
    let mut edge = [1 | 1 << (BANDS - 1); BOARD_STRIPS];
    edge[0] = u64::MAX;
    edge[BOARD_STRIPS - 1] = u64::MAX;
    edge
};

/// One board, borrowed from its batch.
///
/// Cells are counted from (0, 0) at the board's top left, but strips are numbered across the whole batch.
pub(crate) struct SoupBoard<'a> {
    /// The batch's even buffer, then its odd one.
    pub(super) buffers: &'a mut [CellBuffer; 2],
    pub(super) flags: &'a mut TileFlags,
    pub(super) instruction_set: InstructionSet,
    /// The base-2 logarithm of the rows in a band.
    pub(super) band_level: u32,
    pub(super) first_strip: usize,
}

impl SoupBoard<'_> {
    /// The number of this board in its batch.
    pub(crate) fn number(&self) -> usize {
        self.first_strip / BOARD_STRIPS
    }

    /// The board without its edge tiles. Only cells in this area may be alive.
    #[inline(always)]
    pub(crate) fn interior(&self) -> Area {
        interior_of(self.band_level)
    }

    /// An area of this size near the middle of the board.
    ///
    /// It is centred in the fewest tiles that leave it room to grow for a round without activating any
    /// others.
    pub(crate) fn middle(&self, width: i32, height: i32) -> Area {
        // On each side: one round of growth, and the distance at which that activates a tile.
        const MARGIN: i32 = 2 * HALO;
        let centred = |length: i32, tile_length: i32, tiles: usize| {
            let spanned = (length + 2 * MARGIN + tile_length - 1) / tile_length;
            let first_tile = (tiles as i32 - spanned) / 2;
            first_tile * tile_length + (spanned * tile_length - length) / 2
        };
        let left = centred(width, WIDTH, BOARD_STRIPS);
        let top = centred(height, 1 << self.band_level, BANDS);
        Area::new((left, top), width, height)
    }

    /// All the strips of this board.
    #[inline(always)]
    pub(super) fn strips(&self) -> Range<usize> {
        self.first_strip..self.first_strip + BOARD_STRIPS
    }

    /// The strips that `area` overlaps.
    #[inline(always)]
    pub(super) fn strips_of(&self, area: Area) -> Range<usize> {
        let strip = |x: i32| self.first_strip + x as usize / WIDTH as usize;
        strip(area.left)..strip(area.right - 1) + 1
    }

    /// The x coordinate of a strip's first own cell.
    #[inline(always)]
    pub(super) fn left_of(&self, strip: usize) -> i32 {
        (strip - self.first_strip) as i32 * WIDTH
    }

    /// A mask of the own cells of a strip's rows that lie in the columns of `area`.
    #[inline(always)]
    pub(super) fn columns_of(&self, strip: usize, area: Area) -> u32 {
        let bits_before = |x: i32| (1_u32 << (x - self.left_of(strip) + HALO).clamp(0, 31)) - 1;
        (bits_before(area.right) ^ bits_before(area.left)) & OWN
    }

    /// A mask of the bands that `area` overlaps.
    fn bands_of(&self, area: Area) -> u64 {
        let first = area.top >> self.band_level;
        let last = (area.bottom - 1) >> self.band_level;
        (u64::MAX << first) & (u64::MAX >> (63 - last))
    }

    /// The part of a strip from the first of `bands` to the last.
    #[inline(always)]
    pub(super) fn area_of(&self, strip: usize, bands: u64) -> Area {
        let top = bands.trailing_zeros() << self.band_level;
        let bottom = (64 - bands.leading_zeros()) << self.band_level;
        Area::new((self.left_of(strip), top as i32), WIDTH, (bottom - top) as i32)
    }

    /// The strips of this board that may have an active tile.
    fn active_strips(&self) -> impl Iterator<Item = usize> + use<> {
        let own_strips = ((1 << BOARD_STRIPS) - 1) << self.first_strip;
        set_bits(self.flags.active_strips & own_strips)
    }

    /// The *used* tiles of a strip: those that are active or have been stepped. All others are empty.
    #[inline(always)]
    pub(super) fn used(&self, strip: usize) -> u64 {
        self.flags.stepped[strip] | self.flags.active[strip]
    }

    /// The indexes in a buffer of the rows from a strip's first used tile to its last.
    #[inline(always)]
    pub(super) fn used_rows(&self, strip: usize) -> Range<usize> {
        let bands = self.used(strip);
        if bands == 0 {
            return 0..0;
        }
        let area = self.area_of(strip, bands);
        row_index(strip, area.top as usize)..row_index(strip, area.bottom as usize)
    }

    /// An area that holds every cell that has been alive since the board was cleared.
    pub(crate) fn used_area(&self) -> Area {
        let used = self.strips().filter(|&strip| self.used(strip) != 0);
        used.map(|strip| self.area_of(strip, self.used(strip))).fold(Area::EMPTY, Area::union)
    }

    /// Activates the tiles within two cells of `area`, which must be in the interior.
    pub(crate) fn wake(&mut self, area: Area) {
        debug_assert!(self.interior().encloses(area));
        let affected = area.grown(HALO);
        let bands = self.bands_of(affected);
        for strip in self.strips_of(affected) {
            self.flags.active[strip] |= bands;
            self.flags.active_strips |= 1 << strip;
        }
    }

    /// Makes up to 28 cells alive or dead: those whose bits are set in `cells`, from (`x`, `y`) rightwards.
    ///
    /// The caller must [`wake`](Self::wake) the edited area before the next run.
    #[inline]
    pub(crate) fn set_row(&mut self, (x, y): (i32, i32), cells: u32, is_alive: bool) {
        let at = row_index(self.first_strip + (x / WIDTH) as usize, y as usize);
        let cells = u64::from(cells) << (x % WIDTH + HALO);
        // The cells may straddle two strips, and be copied in the halos of the strips on either side of
        // those.
        let parts = [cells << WIDTH, cells, cells >> WIDTH, cells >> (2 * WIDTH)];
        for (i, part) in parts.into_iter().enumerate() {
            let row = &mut self.buffers[0][at - STRIDE + i * STRIDE];
            *row = if is_alive { *row | part as u32 } else { *row & !(part as u32) };
        }
    }

    /// Makes the cells of `shape` alive or dead, with its corner at (`left`, `top`), and wakes the area.
    pub(crate) fn set(&mut self, shape: &Shape, (left, top): (i32, i32), is_alive: bool) {
        for ((x, y), cells) in shape.rows() {
            self.set_row((left + x, top + y), cells, is_alive);
        }
        self.wake(shape.area_at((left, top)));
    }

    /// Returns the board to its first state: empty, with no tile used and only the edge watched.
    pub(crate) fn clear(&mut self) {
        for strip in self.strips() {
            let rows = self.used_rows(strip);
            if !rows.is_empty() {
                for buffer in self.buffers.iter_mut() {
                    buffer[rows.clone()].fill(0);
                }
            }
        }
        let strips = self.strips();
        for tiles in [&mut self.flags.active, &mut self.flags.stepped, &mut self.flags.seen] {
            tiles[strips.clone()].fill(0);
        }
        self.watch_only_edge();
    }

    /// Whether no tile is active. The board is then the same as a round ago, and will repeat for ever.
    pub(crate) fn is_asleep(&self) -> bool {
        self.flags.active[self.strips()].iter().fold(0, |any, bands| any | bands) == 0
    }

    /// Whether an edge tile is active. The board must then be recentred or cleared before the next run.
    pub(crate) fn is_outgrown(&self) -> bool {
        let active = &self.flags.active[self.strips()];
        active.iter().zip(EDGE).fold(0, |any, (bands, edge)| any | bands & edge) != 0
    }

    /// Whether a watched tile is active, which an edge tile is if the board is outgrown.
    pub(crate) fn is_watched_tile_active(&self) -> bool {
        let active = &self.flags.active[self.strips()];
        active
            .iter()
            .zip(&self.flags.watched[self.strips()])
            .fold(0, |any, (bands, watched)| any | bands & watched)
            != 0
    }

    /// Whether `area` overlaps an active tile of the interior, so that one of its cells may change next
    /// round.
    pub(crate) fn is_active(&self, area: Area) -> bool {
        let area = area.intersection(self.interior());
        let is_active = |strip: usize| self.flags.active[strip] & self.bands_of(area) != 0;
        !area.is_empty() && self.strips_of(area).any(is_active)
    }

    /// Whether no cell of `area` is alive.
    pub(crate) fn is_clear(&self, area: Area) -> bool {
        let area = area.intersection(self.interior());
        // The flags are cheaper to read than the cells, so they go first.
        let is_unused = |strip| self.used(strip) & self.bands_of(area) == 0;
        area.is_empty() || self.strips_of(area).all(is_unused) || self.extent(area, Phases::Even).is_empty()
    }

    /// Makes a run stop before any round, other than its first, in which a cell of `area` could change.
    pub(crate) fn watch(&mut self, area: Area) {
        let area = area.intersection(self.interior());
        if !area.is_empty() {
            let bands = self.bands_of(area);
            for strip in self.strips_of(area) {
                self.flags.watched[strip] |= bands;
            }
        }
    }

    /// Undoes every call of [`watch`](Self::watch).
    pub(crate) fn watch_only_edge(&mut self) {
        let strips = self.strips();
        self.flags.watched[strips].copy_from_slice(&EDGE);
    }

    /// Lists the newly active tiles, which may be escaping ships.
    ///
    /// A tile is newly active if no earlier call has seen it in use. Each area is a whole
    /// vertical run of active tiles in one strip, of which at least one is new.
    pub(crate) fn newly_active(&mut self) -> SmallVec<[Area; 8]> {
        let mut found = SmallVec::new();
        for strip in self.active_strips() {
            let mut active = self.flags.active[strip];
            let used = self.used(strip);
            let unseen = !std::mem::replace(&mut self.flags.seen[strip], used);
            while active & unseen != 0 {
                // Adding the lowest set bit carries through the lowest run of ones, and clears just that run.
                let run = active & !active.wrapping_add(1 << active.trailing_zeros());
                if run & unseen != 0 {
                    found.push(self.area_of(strip, run));
                }
                active ^= run;
            }
        }
        found
    }

    /// Makes the next call of [`newly_active`](Self::newly_active) report every active tile.
    pub(crate) fn forget_seen_tiles(&mut self) {
        let strips = self.strips();
        self.flags.seen[strips].fill(0);
    }

    /// A hash of the positions and cells of the active tiles.
    pub(crate) fn fingerprint(&self) -> u64 {
        // A multiplicative hash: 2^64 divided by the golden ratio, with a rotation to bring high bits down.
        const MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;
        const ROTATION: u32 = 23;
        let mix = |hash: u64, word: u64| (hash.rotate_left(ROTATION) ^ word).wrapping_mul(MULTIPLIER);
        let mut hash = 0;
        for strip in self.active_strips() {
            for band in set_bits(self.flags.active[strip]) {
                let at = row_index(strip, band << self.band_level);
                let (row_pairs, _) = self.buffers[0][at..][..1 << self.band_level].as_chunks::<2>();
                let tile_hash = row_pairs.iter().map(|&pair| bytemuck::cast(pair)).fold(at as u64, mix);
                hash = mix(hash, tile_hash);
            }
        }
        hash
    }
}
