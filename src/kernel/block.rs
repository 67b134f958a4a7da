//! A 64 x 64 block that is stepped in registers: a tile with its halo, or HashLife's base case.
//!
//! Lane k of vector j holds row 8k + j, so vertical neighbours are other registers and a generation
//! needs only four lane rotations. Each generation spoils one more ring of cells at the border.

use fearless_simd::{prelude::*, u64x8};

use super::circuit::{Circuit, Line, Sum};

#[derive(Clone, Copy)]
pub(super) struct Block<S: Simd>([u64x8<S>; 8]);

impl<S: Simd> Block<S> {
    /// Takes 64 rows in order, eight to a vector.
    #[inline(always)]
    pub(super) fn from_rows(rows: [u64x8<S>; 8]) -> Self {
        Self(transpose(rows))
    }

    #[inline(always)]
    pub(super) fn to_rows(self) -> [u64x8<S>; 8] {
        transpose(self.0)
    }

    #[inline(always)]
    pub(super) fn step(self, circuit: &impl Circuit<S>) -> Self {
        let [v0, v1, v2, v3, v4, v5, v6, v7] = self.0;
        let [l0, l1, l2, l3, l4, l5, l6, l7] =
            [line(v0), line(v1), line(v2), line(v3), line(v4), line(v5), line(v6), line(v7)];
        let above = Sum {
            low: l7.sum.low.rotate_elements_right::<1>(),
            high: l7.sum.high.rotate_elements_right::<1>(),
        };
        let below = Sum {
            low: l0.sum.low.rotate_elements_left::<1>(),
            high: l0.sum.high.rotate_elements_left::<1>(),
        };
        Self([
            circuit.next(l1.sum, l0, above),
            circuit.next(l0.sum, l1, l2.sum),
            circuit.next(l1.sum, l2, l3.sum),
            circuit.next(l2.sum, l3, l4.sum),
            circuit.next(l3.sum, l4, l5.sum),
            circuit.next(l4.sum, l5, l6.sum),
            circuit.next(l5.sum, l6, l7.sum),
            circuit.next(l6.sum, l7, below),
        ])
    }

    /// Whether the two agree everywhere but on the outermost ring.
    #[inline(always)]
    pub(super) fn same_inside(self, other: Self) -> bool {
        let (simd, all) = (self.0[0].simd, u64::MAX);
        let below_top = u64x8::load_array(simd, [0, all, all, all, all, all, all, all]);
        let above_bottom = u64x8::load_array(simd, [all, all, all, all, all, all, all, 0]);
        let mut changes = (self.0[0] ^ other.0[0]) & below_top | (self.0[7] ^ other.0[7]) & above_bottom;
        for j in 1..7 {
            changes |= self.0[j] ^ other.0[j];
        }
        is_zero(changes & (all << 2 >> 1))
    }
}

#[inline(always)]
fn line<S: Simd>(rows: u64x8<S>) -> Line<S> {
    // An addition is a left shift that runs on more of the processor's ports.
    Line::new(rows + rows, rows, rows >> 1)
}

#[inline(always)]
pub(super) fn is_zero<S: Simd>(vector: u64x8<S>) -> bool {
    vector.simd_eq(0).all_true()
}

/// Three perfect shuffles swap the roles of vector and lane.
#[inline(always)]
fn transpose<S: Simd>(vectors: [u64x8<S>; 8]) -> [u64x8<S>; 8] {
    shuffle(shuffle(shuffle(vectors)))
}

#[inline(always)]
fn shuffle<S: Simd>(vectors: [u64x8<S>; 8]) -> [u64x8<S>; 8] {
    let mut shuffled = vectors;
    for i in 0..4 {
        (shuffled[2 * i], shuffled[2 * i + 1]) = vectors[i].interleave(vectors[i + 4]);
    }
    shuffled
}
