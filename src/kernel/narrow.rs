//! The step of a slab that is only one word wide, as small tori and the windows of ships are.
//!
//! A sweep along such a row would end after one vector. But the row's three vectors, its ghosts and its
//! cells, are just what a circuit reads as a line. So one sweep goes down all the rows instead, in place.

use super::block::GenerationSpan;
use super::circuit::{Circuit, Lines};
use super::columns::Columns;
use super::simd::Simd;
use super::vector::{Lanes, Vector};

/// Advances `rows` by `span`. Each generation leaves one more row at either end behind.
///
/// `dead_lanes` has a mask for each row, of the lanes in which nothing may be born.
#[inline(always)]
pub(super) fn advance_narrow<S: Simd>(
    circuit: &impl Circuit<S>,
    columns: Columns,
    rows: &mut [[Lanes; 3]],
    dead_lanes: &[u8],
    span: GenerationSpan,
) {
    for done in 0..span.generations as usize {
        let valid = done..rows.len() - done;
        for register in 0..S::REGISTERS_PER_GROUP {
            let rows = &mut rows[valid.clone()];
            let dead_lanes = &dead_lanes[valid.clone()];
            let mut lines = NarrowRows { simd: circuit.simd(), columns, rows, dead_lanes, register };
            circuit.sweep::<1>(&mut lines, span.is_odd_after(done));
        }
    }
}

/// One register's worth of the lanes of consecutive rows, for a circuit to sweep down.
struct NarrowRows<'a, S> {
    simd: S,
    columns: Columns,
    rows: &'a mut [[Lanes; 3]],
    dead_lanes: &'a [u8],
    register: usize,
}

impl<S: Simd> Lines<S> for NarrowRows<'_, S> {
    const ARE_COLUMNS: bool = false;

    #[inline(always)]
    fn inner_len(&self) -> usize {
        self.rows.len() - 2
    }

    #[inline(always)]
    fn read(&self, y: usize) -> [[Vector<S>; 3]; 1] {
        let [west, cells, east] = &self.rows[y];
        let Self { simd, register, .. } = *self;
        [[
            Vector::load(simd, west, register),
            Vector::load(simd, cells, register),
            Vector::load(simd, east, register),
        ]]
    }

    #[inline(always)]
    fn write(&mut self, y: usize, [mut cells]: [Vector<S>; 1]) {
        if self.dead_lanes[y] != 0 {
            cells &= Vector::load(self.simd, &Lanes::all_but(self.dead_lanes[y]), self.register);
        }
        for (vector, lanes) in self.columns.with_ghosts(cells).into_iter().zip(&mut self.rows[y]) {
            vector.store(lanes, self.register);
        }
    }

    #[inline(always)]
    fn slice(&mut self, start: usize, length: usize) -> impl Lines<S> {
        NarrowRows {
            rows: &mut self.rows[start..][..length],
            dead_lanes: &self.dead_lanes[start..][..length],
            ..*self
        }
    }
}
