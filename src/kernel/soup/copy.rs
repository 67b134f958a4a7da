//! Moves and copies whole boards.

use super::{BANDS, BOARD_STRIPS, Board, STRIDE, WIDTH};

impl Board<'_> {
    /// Moves everything by whole units to the middle, and gives by how many cells. Fences are removed.
    pub(crate) fn recentre(&mut self) -> (i32, i32) {
        let (used, band) = (self.used_area(), 1 << self.band_level);
        let strips = (BOARD_STRIPS as i32 - (used.left + used.right) / WIDTH) / 2;
        let bands = (BANDS as i32 - (used.top + used.bottom) / band) / 2;
        let contents = |strip: usize| {
            let rows = self.used_rows(strip);
            let cells = self.planes.each_ref().map(|plane| plane[rows.clone()].to_vec());
            (strip, rows.start, cells, self.marks.due[strip], self.marks.touched[strip])
        };
        let moving: Vec<_> = self.strips().filter(|&strip| self.used(strip) != 0).map(contents).collect();
        self.clear();
        for (strip, start, cells, due, touched) in moving {
            let start = start.strict_add_signed((strips * STRIDE as i32 + bands * band) as isize);
            for (plane, cells) in self.planes.iter_mut().zip(cells) {
                plane[start..][..cells.len()].copy_from_slice(&cells);
            }
            let strip = strip.strict_add_signed(strips as isize);
            self.marks.due[strip] = due.rotate_left(bands.cast_unsigned());
            self.marks.touched[strip] = touched.rotate_left(bands.cast_unsigned());
            self.marks.busy_strips |= 1 << strip;
        }
        (strips * WIDTH, bands * band)
    }

    /// Takes the cells of the same board of another tray. This one must be clear.
    pub(crate) fn copy(&mut self, other: &Board) {
        debug_assert_eq!(self.first, other.first);
        for strip in self.strips() {
            let rows = other.used_rows(strip);
            for (own, theirs) in self.planes.iter_mut().zip(&*other.planes) {
                own[rows.clone()].copy_from_slice(&theirs[rows.clone()]);
            }
            self.marks.due[strip] = other.marks.due[strip];
            self.marks.touched[strip] = other.marks.touched[strip];
        }
        self.marks.busy_strips = other.marks.busy_strips;
    }

    /// Adds both generations of a later [`copy`](Self::copy) to the odd plane, after which this board cannot be
    /// run. Gives whether the copy has come back to this board's cells.
    pub(crate) fn trace(&mut self, copy: &Board) -> bool {
        let mut differences = 0;
        for strip in self.strips() {
            self.marks.touched[strip] |= copy.used(strip);
            let ([even, odd], rows) = (&*copy.planes, self.used_rows(strip));
            for at in rows {
                self.planes[1][at] |= even[at] | odd[at];
                differences |= self.planes[0][at] ^ even[at];
            }
        }
        differences == 0
    }
}
