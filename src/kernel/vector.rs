//! [`Vector`], one register of the processor's own width with Rust's operators, and [`Lanes`], its form in
//! memory.
//!
//! A register is divided into 64-bit *lanes*, and shifts never carry a bit from one lane to the next. Data in
//! memory has the same shape on every processor: groups of eight lanes. A narrower processor takes a group as
//! several registers.
//!
//! ```text
//! lane           0   1   2   3   4   5   6   7
//! AVX-512      [          register 0           ]
//! AVX2         [  register 0   |  register 1   ]
//! SSE2, NEON   [   0   |   1   |   2   |   3   ]
//! ```

use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, BitXorAssign, Not, Shl, Shr};

use bytemuck::{Pod, Zeroable};

use super::simd::Simd;

/// Eight 64-bit lanes in memory, aligned so that they fill one cache line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Lanes(pub(crate) [u64; 8]);

impl Lanes {
    /// Zeros in the lanes whose bits are set in `lanes`, and ones in the others.
    #[inline(always)]
    pub(super) fn all_but(lanes: u8) -> Self {
        // Subtracting 1 turns a set bit into a mask of zeros, and a clear bit into a mask of ones.
        Self(std::array::from_fn(|lane| u64::from(lanes >> lane & 1).wrapping_sub(1)))
    }
}

/// One register. It carries its instruction set, which takes no space, so that operators can be used on it.
#[derive(Clone, Copy)]
pub(super) struct Vector<S: Simd> {
    pub(super) simd: S,
    pub(super) raw: S::Raw,
}

/// Views `memory` as a slice of registers.
#[inline(always)]
pub(super) fn registers<S: Simd>(memory: &[Lanes]) -> &[S::Raw] {
    bytemuck::cast_slice(memory)
}

#[inline(always)]
pub(super) fn registers_mut<S: Simd>(memory: &mut [Lanes]) -> &mut [S::Raw] {
    bytemuck::cast_slice_mut(memory)
}

impl<S: Simd> Vector<S> {
    #[inline(always)]
    pub(super) fn new(simd: S, raw: S::Raw) -> Self {
        Self { simd, raw }
    }

    /// A register with `word` in every lane.
    #[inline(always)]
    pub(super) fn splat(simd: S, word: u64) -> Self {
        Self::new(simd, simd.splat(word))
    }

    #[inline(always)]
    pub(super) fn load(simd: S, lanes: &Lanes, register: usize) -> Self {
        Self::new(simd, registers::<S>(std::slice::from_ref(lanes))[register])
    }

    #[inline(always)]
    pub(super) fn store(self, lanes: &mut Lanes, register: usize) {
        registers_mut::<S>(std::slice::from_mut(lanes))[register] = self.raw;
    }

    /// Loads a register from the start of `words`, which need not be aligned.
    #[inline(always)]
    pub(super) fn from_words(simd: S, words: &[u64]) -> Self {
        Self::new(simd, bytemuck::pod_read_unaligned(bytemuck::cast_slice(&words[..S::LANES])))
    }

    /// Loads a register from the start of `halves`, with two 32-bit values in each lane.
    #[inline(always)]
    pub(super) fn from_halves(simd: S, halves: &[u32]) -> Self {
        let mut raw = [simd.splat(0)];
        bytemuck::cast_slice_mut(&mut raw).copy_from_slice(&halves[..2 * S::LANES]);
        Self::new(simd, raw[0])
    }

    /// Stores the register at the start of `halves`.
    #[inline(always)]
    pub(super) fn to_halves(self, halves: &mut [u32]) {
        halves[..2 * S::LANES].copy_from_slice(bytemuck::cast_slice(self.words()));
    }

    #[inline(always)]
    pub(super) fn nonzero_halves(self) -> u32 {
        self.simd.nonzero_halves(self.raw)
    }

    #[inline(always)]
    pub(super) fn shift_halves_left(self, bits: u32) -> Self {
        Self::new(self.simd, self.simd.shift_halves_left(self.raw, bits))
    }

    #[inline(always)]
    pub(super) fn shift_halves_right(self, bits: u32) -> Self {
        Self::new(self.simd, self.simd.shift_halves_right(self.raw, bits))
    }

    #[inline(always)]
    pub(super) fn words(&self) -> &[u64] {
        bytemuck::cast_slice(std::slice::from_ref(&self.raw))
    }

    #[inline(always)]
    pub(super) fn is_zero(self) -> bool {
        self.simd.is_zero(self.raw)
    }

    /// Applies the three-input gate with the truth table `TABLE`. See [`Simd::ternary`].
    #[inline(always)]
    pub(super) fn ternary<const TABLE: i32>(self, b: Self, c: Self) -> Self {
        Self::new(self.simd, self.simd.ternary::<TABLE>(self.raw, b.raw, c.raw))
    }
}

macro_rules! operators {
    ($($operator:ident $method:ident, $assign:ident $assign_method:ident => $operation:ident;)*) => {$(
        impl<S: Simd> $operator for Vector<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self::new(self.simd, self.simd.$operation(self.raw, other.raw))
            }
        }

        /// The word is applied to every lane.
        impl<S: Simd> $operator<u64> for Vector<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, word: u64) -> Self {
                self.$method(Self::splat(self.simd, word))
            }
        }

        impl<S: Simd> $assign for Vector<S> {
            #[inline(always)]
            fn $assign_method(&mut self, other: Self) {
                *self = self.$method(other);
            }
        }
    )*};
}

operators! {
    BitAnd bitand, BitAndAssign bitand_assign => and;
    BitOr bitor, BitOrAssign bitor_assign => or;
    BitXor bitxor, BitXorAssign bitxor_assign => xor;
}

impl<S: Simd> Not for Vector<S> {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        self ^ u64::MAX
    }
}

impl<S: Simd> Shl<u32> for Vector<S> {
    type Output = Self;

    #[inline(always)]
    fn shl(self, bits: u32) -> Self {
        Self::new(self.simd, self.simd.shift_left(self.raw, bits))
    }
}

impl<S: Simd> Shr<u32> for Vector<S> {
    type Output = Self;

    #[inline(always)]
    fn shr(self, bits: u32) -> Self {
        Self::new(self.simd, self.simd.shift_right(self.raw, bits))
    }
}
