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

use super::circuit::{Circuit, Line};
use super::columns::Columns;
use super::{Kernel, Lanes};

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
        let columns = self.columns;
        for front in 0..self.rows + 2 * generations - 2 {
            for generation in 0..generations.min(front / 2 + 1) {
                let slot = (front - 2 * generation) as isize - generations as isize;
                let [above, middle, below] =
                    disjoint(vectors, [self.row(slot), self.row(slot + 1), self.row(slot + 2)]);
                step_row(circuit, above, middle, below);
                columns.seal(circuit.simd(), above);
                let dead_lanes = self.dead_lanes[(self.halo + generation + 1).wrapping_add_signed(slot)];
                if dead_lanes != 0 {
                    clear_lanes(circuit.simd(), above, dead_lanes);
                }
            }
        }
    }
}

#[inline(always)]
fn disjoint<const N: usize>(vectors: &mut [Lanes], rows: [Range<usize>; N]) -> [&mut [Lanes]; N] {
    vectors.get_disjoint_mut(rows).expect("different rows lie in different slots")
}

/// Writes the next state of `middle` over `above`, but for the ghosts.
#[inline(always)]
fn step_row<S: Simd>(circuit: &impl Circuit<S>, above: &mut [Lanes], middle: &[Lanes], below: &[Lanes]) {
    let simd = circuit.simd();
    let (middle, below) = (&middle[..above.len()], &below[..above.len()]);
    let mut behind = column(simd, &above[0], &middle[0], &below[0]).sum;
    let mut here = column(simd, &above[1], &middle[1], &below[1]);
    for x in 2..above.len() {
        let ahead = column(simd, &above[x], &middle[x], &below[x]);
        above[x - 1].0 = *circuit.next(behind, here, ahead.sum);
        (behind, here) = (here.sum, ahead);
    }
}

#[inline(always)]
fn column<S: Simd>(simd: S, above: &Lanes, middle: &Lanes, below: &Lanes) -> Line<S> {
    let (above, below) = (u64x8::load_array(simd, above.0), u64x8::load_array(simd, below.0));
    Line::new(above, u64x8::load_array(simd, middle.0), below)
}

#[inline(always)]
fn clear_lanes<S: Simd>(simd: S, row: &mut [Lanes], lanes: u8) {
    let lane_numbers = u64x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]);
    let kept = (u64x8::splat(simd, lanes.into()) >> lane_numbers & 1) - 1;
    for vector in row {
        vector.0 = *(kept & u64x8::load_array(simd, vector.0));
    }
}
