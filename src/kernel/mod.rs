//! The kernel: a rule as a Boolean circuit, evaluated on a whole vector register of cells at once.
//!
//! # Bit slicing
//!
//! A cell is one bit, so a bitwise instruction is a logic gate applied to every cell in a register: 512 of
//! them with AVX-512. Neighbours are counted as hardware would count them, with adders. Each binary digit of
//! the count has a register of its own. Here a full adder sums each cell of a row with the two beside it.
//! Bit 0 is drawn on the left:
//!
//! ```text
//! left  = row << 1     0 0 1 1 1 0 0 1
//! row                  0 1 1 1 0 0 1 0
//! right = row >> 1     1 1 1 0 0 1 0 0
//!                      ---------------
//! sum                  1 2 3 2 1 1 1 1
//! its low bit          1 0 1 0 1 1 1 1     left ^ row ^ right
//! its high bit         0 1 1 1 0 0 0 0     the majority of the three
//! ```
//!
//! More adders combine the sums of three rows, and a few gates turn the total into the next state. No step
//! branches on a cell or looks one up in a table. Cryptographers know the method from Eli Biham's
//! implementation of DES. Tomas Rokicki's "Life Algorithms" compares it with the other ways to run Life, and
//! Adam Goucher's lifelib is built on it.
//!
//! # Layers
//!
//! 1. **The instruction set.** `simd` has the few operations that the kernel needs, for each kind of
//!    processor. No other code in the crate knows an instruction set. `vector` wraps a register in Rust's
//!    operators.
//! 2. **The circuit.** `circuit` defines how a circuit reads and writes cells, and has the gates of Life.
//!    `program` compiles any other rule to gates at run time, and interprets them.
//! 3. **The data layouts.** Each of these modules feeds a circuit from one arrangement of cells in memory:
//!
//! | Module | Cells | Used by |
//! |---|---|---|
//! | `rows` | The caller's array, one value a cell | `step_in_place` |
//! | `stack` | Many small boards, one in each bit of a register | `ArrayStep` |
//! | `slab`, `columns`, `slicing`, `narrow` | A rectangle, laid out so that the inner loop has no shifts | The dense and window engines |
//! | `block` | 64 x 64 squares, one in each 64-bit lane of a register | `tile`, `leaf` and `small_leaf` |
//! | `tile` | A 48 x 48 tile and its halo, as a block | The tile engine |
//! | `leaf` | Four 32 x 32 leaves, as a block | The flight engine |
//! | `small_leaf` | Two squares of four 16 x 16 leaves, as half a block | HashLife |
//! | `soup` | A few small boards, stepped only where they change | The fast path of `settle` |
//!
//! # Dispatch
//!
//! Each routine is written once, generic over the instruction set and the circuit. A [`Kernel`] holds the
//! choice of both, which is made at run time. `with_simd!` and `with_circuit!` branch on that choice once for
//! a whole batch of work, and each branch is a copy of the routine that was compiled for its case.
//!
//! # Invariants
//!
//! - Whatever runs under those macros must be `#[inline(always)]`, closures included. A function that is not
//!   inlined is compiled for the baseline processor: it gives the right cells, but each wide vector operation
//!   in it becomes a call. That is why the hot loops here are plain `for` loops.
//! - Every instruction set gives the same cells.
//! - Empty space stays empty. A rule with B0 arrives as two tables without B0, for even and for odd
//!   generations, which is why a circuit is told the parity of the generation.

/// Evaluates `$body` with `$simd` bound to the instruction set that a [`InstructionSet`] holds.
///
/// The body is compiled once for each instruction set, with that set's instructions enabled.
macro_rules! with_simd {
    ($instruction_set:expr, $simd:ident => $body:expr) => {{
        use $crate::kernel::simd::{InstructionSet, Simd};
        match $instruction_set {
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx512($simd) => Simd::enter(
                $simd,
                #[inline(always)]
                || $body,
            ),
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx2($simd) => Simd::enter(
                $simd,
                #[inline(always)]
                || $body,
            ),
            InstructionSet::Portable($simd) => Simd::enter(
                $simd,
                #[inline(always)]
                || $body,
            ),
            #[cfg(test)]
            InstructionSet::Emulated($simd) => Simd::enter(
                $simd,
                #[inline(always)]
                || $body,
            ),
        }
    }};
}

/// Evaluates `$body` with `$circuit` bound to a [`Kernel`]'s circuit, on that kernel's instruction set.
macro_rules! with_circuit {
    ($kernel:expr, $circuit:ident => $body:expr) => {
        match &$kernel.programs {
            None => with_simd!($kernel.instruction_set, simd => {
                let $circuit = &$crate::kernel::circuit::LifeCircuit(simd);
                $body
            }),
            Some(programs) => {
                let mut memory = $crate::kernel::program::SlotMemory::for_programs(programs);
                with_simd!($kernel.instruction_set, simd => {
                    let $circuit = &$crate::kernel::program::CompiledCircuit::new(simd, programs, &mut memory);
                    $body
                })
            }
        }
    };
}

mod block;
mod circuit;
mod columns;
mod interleave;
mod leaf;
mod narrow;
mod packing;
mod program;
mod rows;
mod simd;
mod slab;
mod slicing;
mod small_leaf;
pub(crate) mod soup;
mod stack;
pub(crate) mod tile;
mod transpose;
mod vector;

use std::sync::Arc;

pub(crate) use block::{BLOCK_BATCH, Block, GenerationSpan};
pub(crate) use columns::Columns;
pub(crate) use leaf::{LEAF_LEVEL, LEAF_SIDE, Leaf, LeafBatch, LeafHistory};
pub(crate) use packing::ArrayCell;
pub(crate) use rows::{ArrayRows, STRIP_WIDTH};
pub(crate) use simd::{InstructionSet, prefetch, prefetch_element};
pub(crate) use slab::Slab;
pub(crate) use small_leaf::{SMALL_LEAF_LEVEL, SmallLeaf, SmallLeafBatch};
pub(crate) use stack::SlicedStack;
pub(crate) use vector::Lanes;

use crate::rule::{Rule, Table};
use program::Program;

/// A rule, ready to run on one instruction set.
#[derive(Clone, Debug)]
pub(crate) struct Kernel {
    instruction_set: InstructionSet,
    /// The compiled rule for even and for odd generations, or `None` for Life, whose circuit is built in.
    programs: Option<[Arc<Program>; 2]>,
}

impl Kernel {
    pub(crate) fn new(rule: Rule, instruction_set: InstructionSet) -> Self {
        let tables = [false, true].map(|is_odd| rule.table(is_odd));
        let is_life = tables == [Table::LIFE; 2];
        let programs = if is_life { None } else { Some(tables.map(Program::of)) };
        Self { instruction_set, programs }
    }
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

/// A word whose lowest `count` bits are set. `count` must be from 1 to 64.
#[inline(always)]
fn low_bits(count: usize) -> u64 {
    u64::MAX >> (64 - count)
}

/// Packs 64 bytes, each 0 or 1, into 64 bits. The first byte becomes the lowest bit.
#[inline(always)]
pub(crate) fn gather_low_bits(words: [u64; 8]) -> u64 {
    // Multiplying by this adds up eight shifted copies of a word, which puts the low bit of byte i at bit
    // 56 + i. No two bits land on the same place, so nothing carries.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let mut bits = 0;
    for word in words.into_iter().rev() {
        bits = (bits << 8) | (word.wrapping_mul(GATHER) >> 56);
    }
    bits
}

#[cfg(target_endian = "big")]
compile_error!("the kernel takes bytes, half rows and words for one another in little-endian order");
