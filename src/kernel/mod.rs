//! The rule as a bit circuit, run on vectors. This is the only code that knows an instruction set.
//!
//! Every routine is written once, over eight lanes of 64 bits, and compiled for AVX-512, AVX2 and the
//! target's baseline. Whatever runs under [`with_simd!`] must be `#[inline(always)]`, or it loses its
//! instruction set; that is also why the loops here are plain `for` loops.

/// Evaluates `$body` with `$simd` bound to the token of a [`Vectors`].
macro_rules! with_simd {
    ($vectors:expr, $simd:ident => $body:expr) => {{
        #[cfg(target_arch = "x86_64")]
        use fearless_simd::Simd as _;
        #[cfg(target_arch = "x86_64")]
        match $vectors {
            $crate::kernel::Vectors::Avx512($simd) => $simd.vectorize(#[inline(always)] || $body),
            $crate::kernel::Vectors::Avx2($simd) => $simd.vectorize(#[inline(always)] || $body),
            $crate::kernel::Vectors::Portable($simd) => $simd.vectorize(#[inline(always)] || $body),
        }
        #[cfg(not(target_arch = "x86_64"))]
        {
            let $crate::kernel::Vectors::Portable(level) = $vectors;
            fearless_simd::dispatch!(level, $simd => $body)
        }
    }};
}

/// Evaluates `$body` with `$circuit` bound to the [`Kernel`]'s circuit.
macro_rules! with_circuit {
    ($kernel:expr, $circuit:ident => $body:expr) => {
        if $kernel.is_life {
            with_simd!($kernel.vectors, simd => {
                let $circuit = &$crate::kernel::circuit::Life(simd);
                $body
            })
        } else {
            with_simd!($kernel.vectors, simd => {
                let $circuit = &$crate::kernel::circuit::AnyRule::new(simd, &$kernel.table);
                $body
            })
        }
    };
}

mod block;
mod circuit;
mod columns;
mod leaf;
mod rows;
mod slab;
mod tile;

use std::sync::OnceLock;

use bytemuck::{Pod, Zeroable};
use fearless_simd::Level;

pub(crate) use columns::Columns;
pub(crate) use leaf::{LEAF_LEVEL, LEAF_SIDE, Leaf};
pub(crate) use rows::{ArrayCell, ArrayRows, STRIP};
pub(crate) use slab::Slab;
pub(crate) use tile::{Direction, TILE_SIDE, TILE_STEP, Tile, Visit};

use crate::rule::Rule;

/// One vector in memory, on a cache line of its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Lanes(pub(crate) [u64; 8]);

/// An instruction set, with the proof that this processor has it.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Vectors {
    #[cfg(target_arch = "x86_64")]
    Avx512(fearless_simd::x86::Avx512),
    #[cfg(target_arch = "x86_64")]
    Avx2(fearless_simd::x86::Avx2),
    #[cfg(target_arch = "x86_64")]
    Portable(fearless_simd::x86::Sse2),
    #[cfg(not(target_arch = "x86_64"))]
    Portable(Level),
}

impl Vectors {
    /// Those that this processor has, widest first. The portable one is always there.
    pub(crate) fn available() -> impl Iterator<Item = Vectors> {
        let level = Level::new();
        #[cfg(target_arch = "x86_64")]
        let all = [
            level.as_avx512().map(Self::Avx512),
            level.as_avx2().map(Self::Avx2),
            level.as_sse2().map(Self::Portable),
        ];
        #[cfg(not(target_arch = "x86_64"))]
        let all = [Some(Self::Portable(level))];
        all.into_iter().flatten()
    }

    /// The widest. It never allocates, which reading the environment would.
    pub(crate) fn widest() -> Vectors {
        Self::available().next().expect("the baseline is always available")
    }

    /// The one that `LIFEPLANE_VECTORS` names, or else the widest.
    pub(crate) fn chosen() -> Vectors {
        static CHOSEN: OnceLock<Vectors> = OnceLock::new();
        *CHOSEN.get_or_init(|| {
            let wanted = std::env::var("LIFEPLANE_VECTORS").unwrap_or_default();
            Self::available().find(|vectors| vectors.name() == wanted).unwrap_or_else(Self::widest)
        })
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(_) => "avx512",
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => "avx2",
            Self::Portable(_) => "portable",
        }
    }
}

/// A rule, ready to run on one instruction set.
#[derive(Clone, Debug)]
pub(crate) struct Kernel {
    vectors: Vectors,
    is_life: bool,
    table: circuit::Table,
}

impl Kernel {
    pub(crate) fn new(rule: Rule, vectors: Vectors) -> Self {
        Self { vectors, is_life: rule.is_life(), table: circuit::Table::new(rule) }
    }
}

/// Starts loading `value` into the cache, as far as it is aligned to cache lines.
#[inline(always)]
pub(crate) fn prefetch<T>(value: &T) {
    #[cfg(target_arch = "x86_64")]
    {
        fearless_simd::kernel!(
            #[inline(always)]
            fn load(_sse2: Sse2, address: *const i8) {
                std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address);
            }
        );
        if let Some(sse2) = Level::baseline().as_sse2() {
            for offset in (0..size_of::<T>()).step_by(64) {
                load(sse2, std::ptr::from_ref(value).cast::<i8>().wrapping_add(offset));
            }
        }
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = value;
}

/// The positions of the set bits, lowest first.
#[inline(always)]
pub(crate) fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}
