//! Moves, copies and compares whole boards.

use super::{BANDS, BOARD_STRIPS, SoupBoard, WIDTH};

/// The used tiles of a board, set aside. They can be pasted on any board of the same instruction set.
#[derive(Default)]
pub(crate) struct BoardCopy {
    active: [u64; BOARD_STRIPS],
    stepped: [u64; BOARD_STRIPS],
    /// For each strip in turn, the used rows of the even buffer and then those of the odd one.
    rows: Vec<u32>,
}

impl SoupBoard<'_> {
    pub(crate) fn copy(&self) -> BoardCopy {
        let mut copy = BoardCopy::default();
        self.copy_into(&mut copy);
        copy
    }

    /// As [`Self::copy`], in the memory of an earlier copy.
    pub(crate) fn copy_into(&self, copy: &mut BoardCopy) {
        copy.active.copy_from_slice(&self.flags.active[self.strips()]);
        copy.stepped.copy_from_slice(&self.flags.stepped[self.strips()]);
        copy.rows.clear();
        for used in self.strips().map(|strip| self.used_rows(strip)).filter(|used| !used.is_empty()) {
            for buffer in self.buffers.iter() {
                copy.rows.extend_from_slice(&buffer[used.clone()]);
            }
        }
    }

    /// Puts a copy on this board, which must be clear.
    pub(crate) fn paste(&mut self, copy: &BoardCopy) {
        self.paste_moved(copy, 0, 0);
    }

    /// As [`Self::paste`], but moved by whole tiles, so that no row needs shifting. No used tile may leave
    /// the board.
    fn paste_moved(&mut self, copy: &BoardCopy, strips_right: i32, bands_down: i32) {
        let mut rows = &copy.rows[..];
        for from in (0..BOARD_STRIPS).filter(|&strip| copy.active[strip] | copy.stepped[strip] != 0) {
            let strip = (self.first_strip + from).strict_add_signed(strips_right as isize);
            // A rotation serves as a shift in either direction.
            self.flags.active[strip] = copy.active[from].rotate_left(bands_down.cast_unsigned());
            self.flags.stepped[strip] = copy.stepped[from].rotate_left(bands_down.cast_unsigned());
            self.flags.active_strips |= 1 << strip;
            let used = self.used_rows(strip);
            for buffer in self.buffers.iter_mut() {
                let (own, rest) = rows.split_at(used.len());
                buffer[used.clone()].copy_from_slice(own);
                rows = rest;
            }
        }
    }

    /// Moves the used tiles to the middle of the board, and returns how far in cells, as (`dx`, `dy`).
    /// Afterwards only the edge is watched.
    pub(crate) fn recentre(&mut self) -> (i32, i32) {
        let used = self.used_area();
        let band_rows = 1 << self.band_level;
        let strips_right = (BOARD_STRIPS as i32 - (used.left + used.right) / WIDTH) / 2;
        let bands_down = (BANDS as i32 - (used.top + used.bottom) / band_rows) / 2;
        let copy = self.copy();
        self.clear();
        self.paste_moved(&copy, strips_right, bands_down);
        (strips_right * WIDTH, bands_down * band_rows)
    }

    /// Adds the last two generations of `copy`, a copy of this board that has run on, to this board's odd
    /// buffer. Returns whether the copy has come back to this board's cells. It must have the same number in
    /// another batch.
    ///
    /// Called after each round of a period, this gathers the cells of every phase. The odd buffer then holds
    /// no single generation, so this board cannot be run any further.
    pub(crate) fn overlay(&mut self, copy: &SoupBoard) -> bool {
        debug_assert_eq!(self.first_strip, copy.first_strip);
        let [even, odd] = &*copy.buffers;
        let mut differences = 0;
        for strip in self.strips() {
            self.flags.stepped[strip] |= copy.used(strip);
            for at in self.used_rows(strip) {
                self.buffers[1][at] |= even[at] | odd[at];
                differences |= self.buffers[0][at] ^ even[at];
            }
        }
        differences == 0
    }
}
