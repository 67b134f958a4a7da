//! The inner loop of the dense engine: a bit-sliced rectangle of cells, the *slab*, stepped in place.
//!
//! # Bit slicing
//!
//! If a word held 64 adjacent cells, each step would have to shift it to line them up with their neighbours.
//! Here the 512 cells of a vector lie far apart instead. The 64 bits of a word belong to 64 vertical strips
//! of the slab (see [`Columns`]), and the 8 lanes of a vector to 8 horizontal strips. So the eight neighbours
//! of a cell are the same bit and lane of the eight vectors around it, and the inner loop has no shifts at
//! all. Stencil codes know this layout as a dimension-lifted transposition.
//!
//! Only at the end of a strip is a neighbour in another bit or lane. Copies fill those gaps: a *ghost* vector
//! at both ends of each row, and *halo* rows above and below.
//!
//! ```text
//!  row -halo..0       g h h h h h g      h: in each lane, the last rows of the strip above
//!  row 0              g v v v v v g
//!   :                 g v v v v v g      v: 8 lanes x 64 bits of cells    g: ghost vectors
//!  row rows - 1       g v v v v v g
//!  row rows..         g h h h h h g      h: in each lane, the first rows of the strip below
//! ```
//!
//! # Stepping in place
//!
//! The next state of row y needs rows y - 1, y and y + 1. Going downwards, nothing needs row y - 1 after
//! that, so the result overwrites it. Each generation thus moves the slab up by one *slot*. The slots form a
//! ring buffer, so only the index of the top row has to change.
//!
//! # Temporal blocking
//!
//! One generation at a time, a large slab would be limited by the speed of memory. So a *pass* runs several
//! generations together as a wavefront. Each follows two slots behind the one before, and reads rows that are
//! still in the cache. A row is fetched from memory once a pass, not once a generation.
//!
//! ```text
//!  slots, top first:   3 3 3 3 3 3 2 2 1 1 0 0 0 0 0 0      the generation that each slot holds,
//!                                  `--v--'                  midway through a pass of three
//!                                 wavefront ->
//! ```
//!
//! The halo is not refilled during a pass, so each generation has one valid row fewer at either end than the
//! one before. A pass of n generations therefore needs n halo rows on either side.
//!
//! A slab that is only one word wide has neither a ring nor a wavefront: `narrow` steps it.

use std::ops::Range;

use super::block::GenerationSpan;
use super::circuit::{Circuit, Lines};
use super::columns::Columns;
use super::narrow::advance_narrow;
use super::simd::Simd;
use super::vector::{Lanes, Vector};
use super::{Kernel, prefetch};

/// A slab of more than this many bytes is prefetched. The size is a judgement: a smaller slab stays in some
/// cache of any processor, and on a larger one, prefetching costs little even where it is not needed.
const CACHED_BYTES: usize = 1 << 20;

/// The shape of a slab, and the position of its rows in the ring buffer. The caller owns the vectors.
#[derive(Clone, Debug)]
pub(crate) struct Slab {
    columns: Columns,
    /// The number of rows without the halo, which is the height of each lane's strip.
    rows: usize,
    /// The number of halo rows on either side.
    halo: usize,
    /// The slot of the topmost halo row.
    top: usize,
    /// For each row from the topmost halo row down, a mask of the lanes that lie just beyond a dead edge.
    /// They are cleared after every generation, so that nothing is born there.
    dead_lanes: Vec<u8>,
}

impl Slab {
    /// A slab of `rows` rows, and `halo` more on either side. `is_dead(row, lane)` says whether that lane of
    /// that row lies just beyond a dead edge.
    pub(crate) fn new(
        columns: Columns,
        rows: usize,
        halo: usize,
        is_dead: impl Fn(isize, usize) -> bool,
    ) -> Self {
        let dead_lanes_of = |row| (0..8).map(|lane| u8::from(is_dead(row, lane)) << lane).sum();
        let dead_lanes = (-(halo as isize)..(rows + halo) as isize).map(dead_lanes_of).collect();
        Self { columns, rows, halo, top: 0, dead_lanes }
    }

    /// The range of a row among the slab's vectors, ghosts included. The upper halo has negative row numbers.
    #[inline(always)]
    pub(crate) fn row(&self, row: isize) -> Range<usize> {
        let slots = self.rows + 2 * self.halo;
        let slot = (self.top + self.halo).wrapping_add_signed(row);
        let slot = if slot >= slots { slot - slots } else { slot };
        let start = slot * self.columns.stride();
        start..start + self.columns.stride()
    }

    /// Fills `depth` halo rows on either side from the neighbouring strips, by rotating the lanes.
    ///
    /// This treats the slab as if its bottom joined its top. The caller corrects the lanes where it does not.
    pub(crate) fn wrap_lanes(&self, kernel: &Kernel, vectors: &mut [Lanes], depth: usize) {
        with_simd!(kernel.instruction_set, _simd => {
            let rows = self.rows as isize;
            for i in 0..depth as isize {
                let [above, last] = disjoint(vectors, [self.row(-1 - i), self.row(rows - 1 - i)]);
                for (to, &mut Lanes([a, b, c, d, e, f, g, h])) in above.iter_mut().zip(last) {
                    to.0 = [h, a, b, c, d, e, f, g];
                }
                let [below, first] = disjoint(vectors, [self.row(rows + i), self.row(i)]);
                for (to, &mut Lanes([a, b, c, d, e, f, g, h])) in below.iter_mut().zip(first) {
                    to.0 = [b, c, d, e, f, g, h, a];
                }
            }
        })
    }

    /// Updates the ghosts of every row but the halo, after edits.
    pub(crate) fn refresh_ghosts(&self, kernel: &Kernel, vectors: &mut [Lanes]) {
        with_simd!(kernel.instruction_set, simd => {
            for row in 0..self.rows as isize {
                self.columns.fill_ghosts(simd, &mut vectors[self.row(row)]);
            }
        })
    }

    /// Advances by `span`. The caller must have filled one halo row on either side for each generation.
    pub(crate) fn pass(&mut self, kernel: &Kernel, vectors: &mut [Lanes], span: GenerationSpan) {
        debug_assert!(span.generations as usize <= self.halo);
        if self.columns.words() == 1 {
            // The narrow sweep leaves each row in its slot, so `top` stays 0.
            let unused_halo = self.halo - span.generations as usize;
            let used = unused_halo..self.dead_lanes.len() - unused_halo;
            let rows = &mut vectors.as_chunks_mut().0[used.clone()];
            let dead_lanes = &self.dead_lanes[used];
            return with_circuit!(kernel, circuit => {
                advance_narrow(circuit, self.columns, rows, dead_lanes, span)
            });
        }
        with_circuit!(kernel, circuit => self.wavefront(circuit, vectors, span));
        let slots = self.rows + 2 * self.halo;
        self.top = (self.top + slots - span.generations as usize) % slots;
    }

    /// Moves the wavefront down the slab, two rows at a time. Slots are numbered by the rows that they held
    /// when the pass began.
    #[inline(always)]
    fn wavefront<S: Simd, C: Circuit<S>>(&self, circuit: &C, vectors: &mut [Lanes], span: GenerationSpan) {
        let generations = span.generations as usize;
        // The first generation computes the slab's rows, and all but the outermost of the filled halo rows.
        let total_rows = self.rows + 2 * generations - 2;
        let prefetch_share = self.columns.stride().div_ceil(generations);
        let is_beyond_cache = size_of_val(vectors) > CACHED_BYTES;
        for front in (0..total_rows).step_by(2) {
            let leading_slot = front as isize - generations as isize;
            // One more generation joins at each step, when the one before it has written enough rows.
            for generation in 0..generations.min(front / 2 + 1) {
                if is_beyond_cache && front + 3 < total_rows {
                    // The next step reads two new rows. Each generation prefetches its share of them.
                    for row in [leading_slot + 4, leading_slot + 5] {
                        let upcoming = vectors[self.row(row)].iter();
                        upcoming.skip(generation * prefetch_share).take(prefetch_share).for_each(prefetch);
                    }
                }
                let slot = leading_slot - 2 * generation as isize;
                let is_odd = span.is_odd_after(generation);
                // Two rows at once take four rows of loads, where one after the other they take six.
                if C::TAKES_TWO_TRACKS && front + 1 < total_rows {
                    self.sweep::<S, 2, 4>(circuit, vectors, slot, generation, is_odd);
                } else {
                    for slot in slot..slot + (total_rows - front).min(2) as isize {
                        self.sweep::<S, 1, 3>(circuit, vectors, slot, generation, is_odd);
                    }
                }
            }
        }
    }

    /// Reads the `READ` rows from `slot` on, and writes the next state of all but the outer two one slot up.
    #[inline(always)]
    fn sweep<S: Simd, const WRITTEN: usize, const READ: usize>(
        &self,
        circuit: &impl Circuit<S>,
        vectors: &mut [Lanes],
        slot: isize,
        generation: usize,
        is_odd: bool,
    ) {
        let simd = circuit.simd();
        let length = self.columns.stride();
        let mut rows = disjoint(vectors, std::array::from_fn::<_, READ, _>(|i| self.row(slot + i as isize)));
        for register in 0..S::REGISTERS_PER_GROUP {
            // Slices that are known to have one length can share their bounds checks.
            let rows = rows.each_mut().map(|row| &mut row[..length]);
            circuit.sweep::<WRITTEN>(&mut RowLanes { simd, rows, register }, is_odd);
        }
        for (i, row) in rows[..WRITTEN].iter_mut().enumerate() {
            self.columns.fill_ghosts(simd, row);
            // This generation's rows lie `generation + 1` slots above where they began the pass.
            let dead_lanes = self.dead_lanes[(self.halo + generation + 1 + i).wrapping_add_signed(slot)];
            if dead_lanes != 0 {
                clear_lanes(simd, row, dead_lanes);
            }
        }
    }
}

/// Borrows several different rows at once.
#[inline(always)]
fn disjoint<const N: usize>(vectors: &mut [Lanes], rows: [Range<usize>; N]) -> [&mut [Lanes]; N] {
    vectors.get_disjoint_mut(rows).expect("different rows lie in different slots")
}

/// One register's worth of the lanes of `READ` consecutive rows, for a circuit to sweep along.
///
/// Each row but the outer two is a track of the sweep, and its next state overwrites the row above it.
struct RowLanes<'a, S, const READ: usize> {
    simd: S,
    rows: [&'a mut [Lanes]; READ],
    register: usize,
}

impl<S: Simd, const WRITTEN: usize, const READ: usize> Lines<S, WRITTEN> for RowLanes<'_, S, READ> {
    const ARE_COLUMNS: bool = true;

    #[inline(always)]
    fn inner_len(&self) -> usize {
        self.rows[0].len().saturating_sub(2)
    }

    #[inline(always)]
    fn read(&self, x: usize) -> [[Vector<S>; 3]; WRITTEN] {
        let mut columns = [[Vector::splat(self.simd, 0); 3]; WRITTEN];
        for (y, column) in columns.iter_mut().enumerate() {
            for (dy, cells) in column.iter_mut().enumerate() {
                *cells = Vector::load(self.simd, &self.rows[y + dy][x], self.register);
            }
        }
        columns
    }

    #[inline(always)]
    fn write(&mut self, x: usize, cells: [Vector<S>; WRITTEN]) {
        for (row, cells) in self.rows.iter_mut().zip(cells) {
            cells.store(&mut row[x], self.register);
        }
    }

    #[inline(always)]
    fn slice(&mut self, start: usize, length: usize) -> impl Lines<S, WRITTEN> {
        RowLanes {
            simd: self.simd,
            rows: self.rows.each_mut().map(|row| &mut row[start..start + length]),
            register: self.register,
        }
    }
}

/// Kills every cell of `row` in the lanes whose bits are set in `lanes`.
#[inline(always)]
fn clear_lanes<S: Simd>(simd: S, row: &mut [Lanes], lanes: u8) {
    let kept = Lanes::all_but(lanes);
    for vector in row {
        for register in 0..S::REGISTERS_PER_GROUP {
            (Vector::load(simd, &kept, register) & Vector::load(simd, vector, register))
                .store(vector, register);
        }
    }
}
