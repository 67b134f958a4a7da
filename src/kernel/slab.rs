//! A bit-sliced rectangle of cells, stepped in place without a single shift in the inner loop.
//!
//! The 64 bits of a word belong to 64 vertical strips of the board, and the 8 lanes of a vector to 8
//! horizontal ones. So all eight neighbours of a vector's cells are simply the vectors around it. Only
//! at the end of a strip is the neighbour in another bit or lane: each row has a ghost vector at both
//! ends for that, and each slab has halo rows.
//!
//! A new row overwrites the old row above it, which nothing needs any more. Rows therefore sit in a
//! ring that turns by one slot a generation. A pass runs its generations as a wavefront, each two
//! slots behind the one before, so a row is fetched from memory once a pass, not once a generation.

use std::ops::Range;

use fearless_simd::{prelude::*, u64x8};

use super::circuit::{Circuit, Line, is_avx512};
use super::columns::Columns;
use super::{Kernel, Lanes, prefetch};

/// A slab larger than this is assumed to come from main memory.
const CACHED_BYTES: usize = 4 << 20;
const UNROLLED: usize = 4;

/// The shape of a slab and the turn of its ring. The vectors themselves are the caller's.
#[derive(Clone, Debug)]
pub(crate) struct Slab {
    columns: Columns,
    rows: usize,
    halo: usize,
    /// The slot of the topmost halo row.
    top: usize,
    /// From the topmost halo row down: the lanes that lie just beyond a dead edge.
    dead_lanes: Vec<u8>,
}

impl Slab {
    /// `rows` of vectors and `halo` more on either side. `is_dead` takes a row and a lane.
    pub(crate) fn new(
        columns: Columns,
        rows: usize,
        halo: usize,
        is_dead: impl Fn(isize, usize) -> bool,
    ) -> Self {
        let dead_lanes = |row| (0..8).map(|lane| u8::from(is_dead(row, lane)) << lane).sum();
        let dead_lanes = (-(halo as isize)..(rows + halo) as isize).map(dead_lanes).collect();
        Self { columns, rows, halo, top: 0, dead_lanes }
    }

    /// Where a row lies among the slab's vectors, ghosts included. Rows above 0 are halo.
    #[inline(always)]
    pub(crate) fn row(&self, row: isize) -> Range<usize> {
        let slots = self.rows + 2 * self.halo;
        let slot = (self.top + self.halo).wrapping_add_signed(row);
        let start = if slot >= slots { slot - slots } else { slot } * self.columns.stride();
        start..start + self.columns.stride()
    }

    /// Fills `depth` halo rows on either side as if the eight lanes were a whole torus.
    pub(crate) fn wrap_lanes(&self, kernel: &Kernel, vectors: &mut [Lanes], depth: usize) {
        with_simd!(kernel.vectors, simd => {
            let rows = self.rows as isize;
            for d in 0..depth as isize {
                let [above, last] = disjoint(vectors, [self.row(-1 - d), self.row(rows - 1 - d)]);
                for (to, from) in above.iter_mut().zip(last) {
                    to.0 = *u64x8::load_array(simd, from.0).rotate_elements_right::<1>();
                }
                let [below, first] = disjoint(vectors, [self.row(rows + d), self.row(d)]);
                for (to, from) in below.iter_mut().zip(first) {
                    to.0 = *u64x8::load_array(simd, from.0).rotate_elements_left::<1>();
                }
            }
        })
    }

    /// Advances by `generations`. That many halo rows must have been filled.
    pub(crate) fn pass(&mut self, kernel: &Kernel, vectors: &mut [Lanes], generations: usize) {
        with_circuit!(kernel, circuit => self.wavefront(circuit, vectors, generations));
        let slots = self.rows + 2 * self.halo;
        self.top = (self.top + slots - generations) % slots;
    }

    #[inline(always)]
    fn wavefront<S: Simd>(&self, circuit: &impl Circuit<S>, vectors: &mut [Lanes], generations: usize) {
        let (fronts, stride) = (self.rows + 2 * generations - 2, self.columns.stride());
        let is_beyond_cache = size_of_val(vectors) > CACHED_BYTES;
        for front in (0..fronts).step_by(2) {
            let first = front as isize - generations as isize;
            for generation in 0..generations.min(front / 2 + 1) {
                if is_beyond_cache && front + 3 < fronts {
                    // Each generation fetches its share of the two rows that the next front will need.
                    let share = stride.div_ceil(generations);
                    for row in [first + 4, first + 5] {
                        vectors[self.row(row)].iter().skip(generation * share).take(share).for_each(prefetch);
                    }
                }
                let slot = first - 2 * generation as isize;
                // Two rows at once halve the loads, but only AVX-512 has the registers for that.
                if front + 1 < fronts && is_avx512(circuit.simd()) {
                    self.sweep::<S, 2, 4>(circuit, vectors, slot, generation);
                } else {
                    for slot in slot..slot + (fronts - front).min(2) as isize {
                        self.sweep::<S, 1, 3>(circuit, vectors, slot, generation);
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
    ) {
        let mut rows = disjoint(vectors, std::array::from_fn::<_, READ, _>(|i| self.row(slot + i as isize)));
        step_rows::<S, WRITTEN, READ>(circuit, &mut rows, self.columns.stride());
        for (i, row) in rows[..WRITTEN].iter_mut().enumerate() {
            self.columns.seal(circuit.simd(), row);
            let dead_lanes = self.dead_lanes[(self.halo + generation + 1 + i).wrapping_add_signed(slot)];
            if dead_lanes != 0 {
                clear_lanes(circuit.simd(), row, dead_lanes);
            }
        }
    }
}

#[inline(always)]
fn disjoint<const N: usize>(vectors: &mut [Lanes], rows: [Range<usize>; N]) -> [&mut [Lanes]; N] {
    vectors.get_disjoint_mut(rows).expect("different rows lie in different slots")
}

/// Writes the next state of each inner row over the row above it, but for the ghosts.
#[inline(always)]
fn step_rows<S: Simd, const WRITTEN: usize, const READ: usize>(
    circuit: &impl Circuit<S>,
    rows: &mut [&mut [Lanes]; READ],
    stride: usize,
) {
    let mut behind = columns::<S, WRITTEN, READ>(circuit.simd(), rows, 0);
    let mut here = columns(circuit.simd(), rows, 1);
    let mut x = 1;
    // Unrolled, the sums pass from one column to the next without being copied between registers.
    while x + UNROLLED < stride {
        let mut rows = rows.each_mut().map(|row| &mut row[x..][..=UNROLLED]);
        for x in 0..UNROLLED {
            (behind, here) = (here, step_column(circuit, &mut rows, x, &behind, &here));
        }
        x += UNROLLED;
    }
    for x in x..stride - 1 {
        (behind, here) = (here, step_column(circuit, rows, x, &behind, &here));
    }
}

/// Steps column `x`, and returns the old column after it.
#[inline(always)]
fn step_column<S: Simd, const WRITTEN: usize, const READ: usize>(
    circuit: &impl Circuit<S>,
    rows: &mut [&mut [Lanes]; READ],
    x: usize,
    behind: &[Line<S>; WRITTEN],
    here: &[Line<S>; WRITTEN],
) -> [Line<S>; WRITTEN] {
    let ahead = columns::<S, WRITTEN, READ>(circuit.simd(), rows, x + 1);
    for y in 0..WRITTEN {
        rows[y][x].0 = *circuit.next(behind[y].sum, here[y], ahead[y].sum);
    }
    ahead
}

/// Each inner row's cell in column `x`, with those above and below it.
#[inline(always)]
fn columns<S: Simd, const WRITTEN: usize, const READ: usize>(
    simd: S,
    rows: &[&mut [Lanes]; READ],
    x: usize,
) -> [Line<S>; WRITTEN] {
    let mut cells = [u64x8::splat(simd, 0); READ];
    for y in 0..READ {
        cells[y] = u64x8::load_array(simd, rows[y][x].0);
    }
    let mut lines = [Line::new(cells[0], cells[1], cells[2]); WRITTEN];
    for y in 1..WRITTEN {
        lines[y] = Line::new(cells[y], cells[y + 1], cells[y + 2]);
    }
    lines
}

#[inline(always)]
fn clear_lanes<S: Simd>(simd: S, row: &mut [Lanes], lanes: u8) {
    let lane_numbers = u64x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]);
    let kept = (u64x8::splat(simd, lanes.into()) >> lane_numbers & 1) - 1;
    for vector in row {
        vector.0 = *(kept & u64x8::load_array(simd, vector.0));
    }
}
